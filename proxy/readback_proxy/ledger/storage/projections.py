"""The tables that make events quick to find. They hold no patient data, and can be made again from the events."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence

from readback_proxy.ledger.storage.batches import insert
from readback_proxy.ledger.storage.chain import Row
from readback_proxy.ledger.storage.database import Connection
from readback_proxy.ledger.storage.dialect import dialect_of, json_list
from readback_rules.events import (
    UNSETTLED,
    Asked,
    Called,
    Cleared,
    Closed,
    Corrected,
    CorrectionEnded,
    DecisionReplayed,
    Entry,
    Graded,
    Intended,
    Joined,
    Judged,
    Named,
    Opened,
    OutcomeKnown,
    Raised,
    ReadDetail,
    ReadRelayed,
    Replied,
    RequestDetail,
    Reviewed,
    RunDetail,
    WatchEnded,
)
from readback_rules.findings import building
from readback_rules.stats import scorecards

TABLES = (
    "patients",
    "writes",
    "findings",
    "finding_writes",
    "runs",
    "finding_links",
    "task_runs",
    "run_reads",
    "risks",
    "run_inputs",
    "tallies",
    "questions",
    "presumed",
    "calls",
)
DAY = 86400

# What extends a finding is news, and opens it again. The names of the urgencies sort in the order of their rank.
_RAISE = """INSERT INTO findings VALUES (?,?,?,?,?,?,?,?,?,?,?,?,NULL,NULL)
    ON CONFLICT (id) DO UPDATE SET state = excluded.state,
    urgency = CASE WHEN findings.urgency < excluded.urgency THEN findings.urgency ELSE excluded.urgency END"""
# A finding is settled once all its writes are cleared, and retracted only if each of them is.
_SETTLE = """UPDATE findings SET state = (SELECT min(cleared) FROM finding_writes WHERE finding = ?1)
    WHERE id = ?1 AND state IN ('open', 'acknowledged')
    AND (SELECT count(*) > 0 AND count(*) = count(cleared) FROM finding_writes WHERE finding = ?1)"""
_OPEN = "INSERT INTO runs VALUES (?,?,?,1) ON CONFLICT (id) DO UPDATE SET run = excluded.run, open = 1"
_SAID = "UPDATE findings SET review = ?, reached = coalesce(?, reached) WHERE id = ?"
_TALLY = """INSERT INTO tallies VALUES {} ON CONFLICT (day, agent, agent_version, what)
    DO UPDATE SET count = tallies.count + excluded.count"""
_WRITES = "INSERT INTO writes VALUES {} ON CONFLICT (id) DO UPDATE SET verdict = excluded.verdict, open = excluded.open"
_STANDS = "INSERT INTO finding_writes VALUES (?,?,NULL) ON CONFLICT (write, finding) DO UPDATE SET cleared = NULL"
_REVIEW = "UPDATE findings SET state = ?1 WHERE id = ?2 AND (?1 != 'acknowledged' OR state = 'open')"


class Index:
    """Turns the name of a run or patient into the keyed hash under which projections file it."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def __call__(self, name: str) -> bytes:
        return hashlib.blake2b(name.encode(errors="replace"), key=self._key, digest_size=12).digest()


def project(db: Connection, index: Index, entries: Sequence[Entry], is_of_fleet: bool = False) -> None:
    if is_of_fleet:
        entries = _of_fleet(db, index, entries)
    patients: set[tuple[str, str]] = set()
    writes: dict[str, Row] = {}
    task_runs: list[Row] = []
    run_reads: list[Row] = []
    tallies = Counter[tuple[int, str, str, str]]()
    rare: list[tuple[str, Row]] = []
    for entry in entries:
        event, day = entry.event, int(entry.time // DAY)
        if (detail := event.detail) is not None:
            patients.update((patient, event.subject) for patient in detail.patients)
            if isinstance(detail, ReadDetail | RequestDetail | RunDetail) and detail.task and detail.run:
                task_runs.append((index(detail.task), index(detail.run), event.subject, entry.position))
            if isinstance(detail, ReadDetail) and detail.run:
                run_reads.append((entry.position, index(detail.run)))
        if isinstance(event, Graded):
            for counts, sign in ((event.counts, 1), (event.revises, -1)):
                for what, count in scorecards.of_workflow(event.workflow, *counts) if counts else ():
                    tallies[event.day, event.agent, event.agent_version, what] += sign * count
        if isinstance(event, DecisionReplayed):
            tallies[day, event.agent, event.agent_version, event.outcome] += 1
        if isinstance(event, Intended):
            run = event.detail and event.detail.run
            writes[event.subject] = entry.position, event.subject, index(run) if run else None, None, 1
        elif isinstance(event, Judged):
            known = writes.get(event.subject, (entry.position, event.subject, None))
            writes[event.subject] = *known[:3], event.verdict, int(event.watched)
            tallies[day, event.agent, event.agent_version, event.verdict] += event.revises is None
        elif isinstance(event, WatchEnded):
            rare.append(("UPDATE writes SET open = 0 WHERE id = ?", (event.subject,)))
        elif isinstance(event, Raised):
            state = "suppressed" if event.suppressed_by else "open"
            facts = (event.kind, event.severity, event.layer, event.agent, event.cause, event.urgency, state)
            run = event.detail.run if event.detail and event.is_filed_by_name else None
            rare.append(
                (_RAISE, (entry.position, event.subject, *facts, index(run) if run else None, event.agent_version, day))
            )
            rare.append((_STANDS, (event.write, event.subject)))
            rare += [
                ("INSERT INTO finding_links VALUES (?,?) ON CONFLICT DO NOTHING", (write, event.subject))
                for write in event.about or ()
            ]
        elif isinstance(event, Opened):
            rare.append((_OPEN, (entry.position, event.subject, event.detail and index(event.detail.run))))
        elif isinstance(event, Corrected) and event.detail and not is_of_fleet:
            rare.append(("INSERT INTO calls VALUES (?,?,?)", (entry.position, event.subject, index(event.detail.mark))))
        elif isinstance(event, CorrectionEnded) and event.detail and not is_of_fleet:
            rare.append(("DELETE FROM calls WHERE key = ?", (index(event.detail.mark),)))
        elif isinstance(event, Closed):
            rare.append(("UPDATE runs SET open = 0 WHERE id = ?", (event.subject,)))
        elif isinstance(event, Joined | Named) and event.detail:
            table = "writes" if isinstance(event, Joined) else "runs"
            rare.append((f"UPDATE {table} SET run = ? WHERE id = ?", (index(event.detail.run), event.subject)))
        elif isinstance(event, Cleared):
            mark = "UPDATE finding_writes SET cleared = ? WHERE write = ? AND finding = ?"
            rare += [(mark, (event.state, event.write, event.subject)), (_SETTLE, (event.subject,))]
        elif isinstance(event, Reviewed):
            rare += [
                (_REVIEW, (event.state, event.subject)),
                (_SAID, (event.state, event.reached_patient, event.subject)),
            ]
            if event.state == "open":
                rare.append(("UPDATE finding_writes SET cleared = NULL WHERE finding = ?", (event.subject,)))
            elif event.state not in UNSETTLED:
                mark = "UPDATE finding_writes SET cleared = ? WHERE finding = ? AND cleared IS NULL"
                rare.append((mark, (event.state, event.subject)))

    filed = [(index(name), subject) for name, subject in patients]
    insert(db, "INSERT INTO patients VALUES {} ON CONFLICT DO NOTHING", filed)
    insert(db, _WRITES, list(writes.values()))
    insert(db, "INSERT INTO task_runs VALUES {} ON CONFLICT DO NOTHING", task_runs)
    insert(db, "INSERT INTO run_reads VALUES {}", run_reads)
    insert(db, _TALLY, [(*key, count) for key, count in tallies.items() if count])
    _of_risks(db, index, entries)
    for statement, values in rare:
        db.execute(statement, values)


def _of_risks(db: Connection, index: Index, entries: Sequence[Entry]) -> None:
    risks: list[Row] = []
    firsts: dict[tuple[str, str], int] = {}
    for entry in entries:
        event = entry.event
        if isinstance(event, ReadRelayed) and event.detail and event.detail.run and event.status in (200, 304):
            for data in event.data or ("",):  # a run that read none of these differs from one whose reads are unknown
                firsts.setdefault((event.detail.run, data), entry.position)
        elif event.detail and (
            isinstance(event, OutcomeKnown) or (isinstance(event, Judged) and event.resource_type == "RiskAssessment")
        ):
            risks.append((entry.position,))
    insert(db, "INSERT INTO risks VALUES {}", risks)
    inputs = [(index(run), data, position) for (run, data), position in firsts.items()]
    insert(db, "INSERT INTO run_inputs VALUES {} ON CONFLICT DO NOTHING", inputs)


def _of_fleet(db: Connection, index: Index, entries: Sequence[Entry]) -> list[Entry]:
    """Keep the tables that only a hub has, and give the entries that count for the others.

    A sidecar that was taken for dead may come back. Its verdict then revises the one that was presumed.
    """
    judged = json_list(entry.event.subject for entry in entries if isinstance(entry.event, Judged))
    standing = f"SELECT write FROM presumed WHERE is_replaced = 0 AND write {dialect_of(db).in_list}"
    presumed, own, kept, calls = {row[0] for row in db.execute(standing, (judged,))}, set(), [], []
    for entry in entries:
        event = entry.event
        if isinstance(event, Judged) and event.presumed:
            verdict = "SELECT 1 FROM writes WHERE id = ? AND verdict IS NOT NULL"
            is_late = event.subject in own or bool(db.execute(verdict, (event.subject,)).fetchone())
            db.execute("INSERT INTO presumed VALUES (?,?) ON CONFLICT DO NOTHING", (event.subject, int(is_late)))
            if is_late:
                continue
            presumed.add(event.subject)
        elif isinstance(event, Judged):
            own.add(event.subject)
            if event.subject in presumed:
                event.revises = event.revises or "unverifiable"
                db.execute("UPDATE presumed SET is_replaced = 1 WHERE write = ?", (event.subject,))
        elif isinstance(event, Cleared) and event.subject == building.presumed_id(event.write):
            db.execute("DELETE FROM presumed WHERE write = ?", (event.write,))
        elif isinstance(event, Called) and event.detail:
            calls.append((entry.position, event.subject, index(event.detail.key)))
        elif isinstance(event, Opened) and event.detail:
            calls += [(entry.position, event.subject, index(key)) for key in set(event.detail.keys)]
        elif isinstance(event, Asked):
            db.execute("INSERT INTO questions VALUES (?,?,?)", (event.subject, entry.position, event.sidecar))
        elif isinstance(event, Replied):
            db.execute("DELETE FROM questions WHERE id = ?", (event.subject,))
        kept.append(entry)
    insert(db, "INSERT INTO calls VALUES {}", calls)
    return kept


def rebuild(db: Connection, index: Index, pages: Iterable[list[Entry]]) -> None:
    """Make every projection again, in one transaction."""
    with db:
        db.execute(dialect_of(db).begin_write)
        for table in TABLES:
            db.execute(f"DELETE FROM {table}")
        is_of_fleet = bool(db.execute("SELECT 1 FROM sidecars LIMIT 1").fetchone())
        for entries in pages:
            project(db, index, entries, is_of_fleet)
