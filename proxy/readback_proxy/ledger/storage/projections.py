"""The projections: tables that make events quick to find. They hold no patient data, and can be rebuilt."""

import hashlib
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Sequence

from readback_proxy.ledger.storage.batches import insert
from readback_proxy.ledger.storage.chain import Row
from readback_proxy.ledger.storage.database import Connection
from readback_proxy.ledger.storage.dialect import dialect_of, json_list
from readback_rules import events, servers
from readback_rules.events import UNSETTLED, Entry
from readback_rules.findings import of_writes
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
    "orders",
)
DAY = 86400

# A finding that is raised for a further write opens again. Urgencies sort by name, the most urgent first.
_RAISE = """INSERT INTO findings VALUES (?,?,?,?,?,?,?,?,?,?,?,?,NULL,NULL)
    ON CONFLICT (id) DO UPDATE SET state = excluded.state,
    urgency = CASE WHEN findings.urgency < excluded.urgency THEN findings.urgency ELSE excluded.urgency END"""
# A finding is settled once all its writes are cleared, and retracted only if each of them is.
_SETTLE = """UPDATE findings SET state = (SELECT min(cleared) FROM finding_writes WHERE finding = ?1)
    WHERE id = ?1 AND state IN ('open', 'acknowledged')
    AND (SELECT count(*) > 0 AND count(*) = count(cleared) FROM finding_writes WHERE finding = ?1)"""
_OPEN = "INSERT INTO runs VALUES (?,?,?,1) ON CONFLICT (id) DO UPDATE SET run = excluded.run, open = 1"
_SET_REVIEW = "UPDATE findings SET review = ?, reached = coalesce(?, reached) WHERE id = ?"
_TALLY = """INSERT INTO tallies VALUES {} ON CONFLICT (day, agent, agent_version, what)
    DO UPDATE SET count = tallies.count + excluded.count"""
_WRITES = "INSERT INTO writes VALUES {} ON CONFLICT (id) DO UPDATE SET verdict = excluded.verdict, open = excluded.open"
_ADD_WRITE = "INSERT INTO finding_writes VALUES (?,?,NULL) ON CONFLICT (write, finding) DO UPDATE SET cleared = NULL"
_ORDERS = "INSERT INTO orders VALUES {} ON CONFLICT DO NOTHING"
# An order with no chart was erased, and is followed no further.
_SET_ORDER = """UPDATE orders SET outcome = coalesce(?, outcome),
    due = CASE WHEN chart IS NOT NULL THEN CAST(? AS BIGINT) END, resource = coalesce(?, resource),
    is_stat = coalesce(?, is_stat), milestones = milestones || ?, signed_after = coalesce(signed_after, ?)
    WHERE id = ? AND is_hubs = coalesce(?, is_hubs)"""
_SET_STATE = "UPDATE findings SET state = ?1 WHERE id = ?2 AND (?1 != 'acknowledged' OR state = 'open')"


class Index:
    """Turns the name of a run or patient into the keyed hash that the projections hold in its place."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def __call__(self, name: str) -> bytes:
        return hashlib.blake2b(name.encode(errors="replace"), key=self._key, digest_size=12).digest()


def project(db: Connection, index: Index, entries: Sequence[Entry], is_of_fleet: bool = False) -> None:
    """Bring the projections up to date with new entries."""
    if is_of_fleet:
        entries = _without_late_presumed_verdicts(db, entries)
        _project_hub_tables(db, index, entries)
    _project_names(db, index, entries)
    _project_writes(db, index, entries)
    _project_orders(db, index, entries)
    _project_tallies(db, entries)
    _project_risks(db, index, entries)
    for entry in entries:  # these events are rare, so each gets statements of its own
        if isinstance(entry.event, events.Raised | events.Cleared | events.Reviewed):
            if not (is_of_fleet and _is_raised_again(db, entry.event)):
                _project_finding(db, index, entry)
        else:
            _project_run(db, index, entry, is_of_fleet)


def _project_names(db: Connection, index: Index, entries: Sequence[Entry]) -> None:
    """File events under the patients, tasks and runs that they name."""
    patients: set[tuple[str, str]] = set()
    task_runs: list[Row] = []
    run_reads: list[Row] = []
    for entry in entries:
        subject, detail = entry.event.subject, entry.event.detail
        if detail is None:
            continue
        patients.update((patient, subject) for patient in detail.patients)
        if (
            isinstance(detail, events.ReadDetail | events.RequestDetail | events.RunDetail)
            and detail.task
            and detail.run
        ):
            task_runs.append((index(detail.task), index(detail.run), subject, entry.position))
        if isinstance(detail, events.ReadDetail) and detail.run:
            run_reads.append((entry.position, index(detail.run)))
    filed = [(index(name), subject) for name, subject in patients]
    insert(db, "INSERT INTO patients VALUES {} ON CONFLICT DO NOTHING", filed)
    insert(db, "INSERT INTO task_runs VALUES {} ON CONFLICT DO NOTHING", task_runs)
    insert(db, "INSERT INTO run_reads VALUES {}", run_reads)


def _project_writes(db: Connection, index: Index, entries: Sequence[Entry]) -> None:
    writes: dict[str, Row] = {}
    for entry in entries:
        event = entry.event
        if isinstance(event, events.Intended):
            run = event.detail and event.detail.run
            writes[event.subject] = entry.position, event.subject, index(run) if run else None, None, 1
        elif isinstance(event, events.Judged):
            known = writes.get(event.subject, (entry.position, event.subject, None))
            writes[event.subject] = *known[:3], event.verdict, int(event.watched)
    insert(db, _WRITES, list(writes.values()))


def _project_orders(db: Connection, index: Index, entries: Sequence[Entry]) -> None:
    """`milestones` holds each of an order's milestones with a space after it."""
    begun: list[Row] = []
    changed: list[Row | str] = []  # a bare id is of an order that the hub takes over
    for entry in entries:
        event, order = entry.event, entry.event.subject
        if isinstance(event, events.Ordered) and not event.is_change:
            facts = event.source, event.resource_type, event.outcome, event.agent, event.agent_version, int(event.at)
            due = _milliseconds(event.due) if event.detail else None
            first = "" if event.choice and event.choice[1] else event.outcome  # A card's first choice stands for all.
            rest = int(event.is_stat), 0, "", None, first, event.decided_by, event.followed_until
            begun.append((entry.position, order, *facts, *_order_keys(index, event), due, *rest))
        elif isinstance(event, events.Ordered):
            resource = _order_keys(index, event)[2]
            changed.append(
                (event.outcome, _milliseconds(event.due), resource, int(event.is_stat), "", None, order, None)
            )
        elif isinstance(event, events.FeedbackGiven):
            changed.append((None, _milliseconds(event.due), None, None, "", None, order, None))
        elif isinstance(event, events.OrderRead):
            resource = _resource_key(index, event.detail)
            reached = "".join(f"{milestone} " for milestone in event.reached)
            waited = None if event.signed_after is None else round(event.signed_after)
            whose = order, int(event.is_hubs)  # Only the looks of the one who follows it count.
            changed.append((event.outcome, _milliseconds(event.due), resource, None, reached, waited, *whose))
        elif isinstance(event, events.TakenOver):
            changed.append(order)
    insert(db, _ORDERS, begun)
    if begun:  # An order's write may have been joined to another run already.
        run = "coalesce((SELECT run FROM writes WHERE writes.id = orders.id), run)"
        db.execute(f"UPDATE orders SET run = {run} WHERE position >= ?", (begun[0][0],))
    for is_taken_over, some in itertools.groupby(changed, lambda one: isinstance(one, str)):
        rows = [(one,) if isinstance(one, str) else one for one in some]
        db.executemany("UPDATE orders SET is_hubs = 1 WHERE id = ?" if is_taken_over else _SET_ORDER, rows)


def _order_keys(index: Index, event: events.Ordered) -> tuple[bytes | None, ...]:
    """Return an order's run, chart, resource and card."""
    if (detail := event.detail) is None:
        return None, None, None, None
    chart = f"{event.resource_type} {next(iter(detail.patients), event.subject)}"
    run, card = (index(name) if name else None for name in (detail.run, detail.card))
    return run, index(chart), _resource_key(index, detail), card


def _resource_key(index: Index, detail: events.OrderDetail | events.OrderReadDetail | None) -> bytes | None:
    return index(servers.on(servers.of_detail(detail), detail.resource_id)) if detail and detail.resource_id else None


def _milliseconds(moment: float | None) -> int | None:
    return None if moment is None else math.ceil(moment * 1000)


def _project_tallies(db: Connection, entries: Sequence[Entry]) -> None:
    tallies = Counter[tuple[int, str, str, str]]()
    for entry in entries:
        event, day = entry.event, int(entry.time // DAY)
        if isinstance(event, events.Judged) and event.revises is None:
            tallies[day, event.agent, event.agent_version, event.verdict] += 1
        elif isinstance(event, events.DecisionReplayed):
            tallies[day, event.agent, event.agent_version, event.outcome] += 1
        elif isinstance(event, events.LeftUnread):
            tallies[day, event.agent, event.agent_version, scorecards.UNREAD_RUN] += event.is_first
        elif isinstance(event, events.Graded):
            for counts, sign in ((event.counts, 1), (event.revises, -1)):
                for what, count in scorecards.of_workflow(event.workflow, *counts) if counts else ():
                    tallies[event.day, event.agent, event.agent_version, what] += sign * count
    insert(db, _TALLY, [(*key, count) for key, count in tallies.items() if count])


def _is_raised_again(db: Connection, event: events.Event) -> bool:
    """A sidecar that was cut off may raise what the hub has raised in its stead, and a reviewer has closed since."""
    if not (isinstance(event, events.Raised) and event.is_of_order):
        return False
    known = "SELECT 1 FROM finding_writes WHERE write = ? AND finding = ?"
    return bool(db.execute(known, (event.write, event.subject)).fetchone())


def _project_finding(db: Connection, index: Index, entry: Entry) -> None:
    event, finding = entry.event, entry.event.subject
    clear = "UPDATE finding_writes SET cleared = ? WHERE finding = ?"
    if isinstance(event, events.Raised):
        state = "suppressed" if event.suppressed_by else "open"
        facts = (event.kind, event.severity, event.layer, event.agent, event.cause, event.urgency, state)
        run = index(event.detail.run) if event.detail and event.detail.run and event.is_filed_by_name else None
        db.execute(_RAISE, (entry.position, finding, *facts, run, event.agent_version, int(entry.time // DAY)))
        db.execute(_ADD_WRITE, (event.write, finding))
        for write in event.about or ():
            db.execute("INSERT INTO finding_links VALUES (?,?) ON CONFLICT DO NOTHING", (write, finding))
    elif isinstance(event, events.Cleared):
        db.execute(f"{clear} AND write = ?", (event.state, finding, event.write))
        db.execute(_SETTLE, (finding,))
    elif isinstance(event, events.Reviewed):
        db.execute(_SET_STATE, (event.state, finding))
        db.execute(_SET_REVIEW, (event.state, event.reached_patient, finding))
        if event.state == "open":
            db.execute(clear, (None, finding))
        elif event.state not in UNSETTLED:
            db.execute(f"{clear} AND cleared IS NULL", (event.state, finding))


def _project_run(db: Connection, index: Index, entry: Entry, is_of_fleet: bool) -> None:
    """Apply what happens to a run, or later to one of its writes or calls."""
    event = entry.event
    if isinstance(event, events.Opened):
        db.execute(_OPEN, (entry.position, event.subject, event.detail and index(event.detail.run)))
    elif isinstance(event, events.Closed | events.WatchEnded):
        table = "runs" if isinstance(event, events.Closed) else "writes"
        db.execute(f"UPDATE {table} SET open = 0 WHERE id = ?", (event.subject,))
    elif isinstance(event, events.Named | events.Joined) and event.detail:
        table = "runs" if isinstance(event, events.Named) else "writes"
        db.execute(f"UPDATE {table} SET run = ? WHERE id = ?", (index(event.detail.run), event.subject))
        if isinstance(event, events.Joined):
            db.execute("UPDATE orders SET run = ? WHERE id = ?", (index(event.detail.run), event.subject))
    elif isinstance(event, events.Corrected) and event.detail and not is_of_fleet:
        db.execute("INSERT INTO calls VALUES (?,?,?)", (entry.position, event.subject, index(event.detail.mark)))
    elif isinstance(event, events.CorrectionEnded) and event.detail and not is_of_fleet:
        db.execute("DELETE FROM calls WHERE key = ?", (index(event.detail.mark),))


def _project_risks(db: Connection, index: Index, entries: Sequence[Entry]) -> None:
    risks: list[Row] = []
    first_reads: dict[tuple[str, str], int] = {}
    for entry in entries:
        event = entry.event
        if isinstance(event, events.ReadRelayed) and event.detail and event.detail.run and event.status in (200, 304):
            for data in event.data or ("",):  # "" tells a run that read no such data from one whose reads are unknown
                first_reads.setdefault((event.detail.run, data), entry.position)
        elif event.detail and (
            isinstance(event, events.OutcomeKnown)
            or (isinstance(event, events.Judged) and event.resource_type == "RiskAssessment")
        ):
            risks.append((entry.position,))
    insert(db, "INSERT INTO risks VALUES {}", risks)
    inputs = [(index(run), data, position) for (run, data), position in first_reads.items()]
    insert(db, "INSERT INTO run_inputs VALUES {} ON CONFLICT DO NOTHING", inputs)


def _without_late_presumed_verdicts(db: Connection, entries: Sequence[Entry]) -> list[Entry]:
    """Keep the table `presumed`, and leave out each presumed verdict that comes after the sidecar's own.

    A hub presumes verdicts for a sidecar that seems dead. If the sidecar comes back, its own verdict revises them.
    """
    judged = json_list(entry.event.subject for entry in entries if isinstance(entry.event, events.Judged))
    standing = f"SELECT write FROM presumed WHERE is_replaced = 0 AND write {dialect_of(db).in_list}"
    presumed = {row[0] for row in db.execute(standing, (judged,))}
    judged_by_sidecar, kept = set(), []
    for entry in entries:
        event = entry.event
        if isinstance(event, events.Judged) and event.presumed:
            verdict = "SELECT 1 FROM writes WHERE id = ? AND verdict IS NOT NULL"
            is_late = event.subject in judged_by_sidecar or bool(db.execute(verdict, (event.subject,)).fetchone())
            db.execute("INSERT INTO presumed VALUES (?,?) ON CONFLICT DO NOTHING", (event.subject, int(is_late)))
            if is_late:
                continue
            presumed.add(event.subject)
        elif isinstance(event, events.Judged):
            judged_by_sidecar.add(event.subject)
            if event.subject in presumed:
                event.revises = event.revises or "unverifiable"
                db.execute("UPDATE presumed SET is_replaced = 1 WHERE write = ?", (event.subject,))
        elif isinstance(event, events.Cleared) and event.subject == of_writes.presumed_id(event.write):
            db.execute("DELETE FROM presumed WHERE write = ?", (event.write,))
        kept.append(entry)
    return kept


def _project_hub_tables(db: Connection, index: Index, entries: Sequence[Entry]) -> None:
    calls: list[Row] = []
    for entry in entries:
        event = entry.event
        if isinstance(event, events.Called) and event.detail:
            calls.append((entry.position, event.subject, index(event.detail.key)))
        elif isinstance(event, events.Opened) and event.detail:
            calls += [(entry.position, event.subject, index(key)) for key in set(event.detail.keys)]
        elif isinstance(event, events.Asked):
            db.execute("INSERT INTO questions VALUES (?,?,?)", (event.subject, entry.position, event.sidecar))
        elif isinstance(event, events.Replied):
            db.execute("DELETE FROM questions WHERE id = ?", (event.subject,))
    insert(db, "INSERT INTO calls VALUES {}", calls)


def rebuild(db: Connection, index: Index, pages: Iterable[list[Entry]]) -> None:
    """Rebuild every projection from the events, in one transaction."""
    with db:
        db.execute(dialect_of(db).begin_write)
        for table in TABLES:
            db.execute(f"DELETE FROM {table}")
        is_of_fleet = bool(db.execute("SELECT 1 FROM sidecars LIMIT 1").fetchone())
        for entries in pages:
            project(db, index, entries, is_of_fleet)
