"""The tables that make events quick to find. They hold no patient data, and can be made again from the events."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Iterable

from readback_proxy.ledger.batches import insert
from readback_proxy.ledger.chain import Row
from readback_rules.events import (
    OF_REPLAYS,
    UNSETTLED,
    Cleared,
    Closed,
    DecisionReplayed,
    Entry,
    Intended,
    Joined,
    Judged,
    Named,
    Opened,
    Raised,
    ReadDetail,
    RequestDetail,
    Reviewed,
    RunDetail,
    WatchEnded,
)

TABLES = ("patients", "writes", "findings", "finding_writes", "runs", "finding_links", "task_runs", "tallies")
DAY = 86400

# What extends a finding is news, and opens it again. The names of the urgencies sort in the order of their rank.
_RAISE = """INSERT INTO findings VALUES (?,?,?,?,?,?,?,?,?,?,?,?,NULL,NULL)
    ON CONFLICT (id) DO UPDATE SET state = excluded.state, urgency = min(urgency, excluded.urgency)"""
# A finding is settled once all its writes are cleared, and retracted only if each of them is.
_SETTLE = """UPDATE findings SET state = (SELECT min(cleared) FROM finding_writes WHERE finding = ?1)
    WHERE id = ?1 AND state IN ('open', 'acknowledged')
    AND (SELECT count(*) > 0 AND count(*) = count(cleared) FROM finding_writes WHERE finding = ?1)"""
_OPEN = "INSERT INTO runs VALUES (?,?,?,1) ON CONFLICT (id) DO UPDATE SET run = excluded.run, open = 1"
_SAID = "UPDATE findings SET review = ?, reached = coalesce(?, reached) WHERE id = ?"
_TALLY = "INSERT INTO tallies VALUES {} ON CONFLICT DO UPDATE SET count = count + excluded.count"
_REVIEW = "UPDATE findings SET state = ?1 WHERE id = ?2 AND (?1 != 'acknowledged' OR state = 'open')"


class Index:
    """Turns the name of a run or patient into the keyed hash under which projections file it."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def __call__(self, name: str) -> bytes:
        return hashlib.blake2b(name.encode(errors="replace"), key=self._key, digest_size=12).digest()


def project(db: sqlite3.Connection, index: Index, entries: Iterable[Entry]) -> None:
    patients: set[tuple[str, str]] = set()
    writes: list[Row] = []
    task_runs: list[Row] = []
    tallies = Counter[tuple[int, str, str, str]]()
    rare: list[tuple[str, Row]] = []
    for entry in entries:
        event, day = entry.event, int(entry.time // DAY)
        if (detail := event.detail) is not None:
            patients.update((patient, event.subject) for patient in detail.patients)
            if isinstance(detail, ReadDetail | RequestDetail | RunDetail) and detail.task and detail.run:
                task_runs.append((index(detail.task), index(detail.run), event.subject, entry.position))
        if isinstance(event, DecisionReplayed):
            tallies[day, event.agent, event.agent_version, event.outcome] += 1
        if isinstance(event, Intended):
            run = event.detail and event.detail.run
            writes.append((entry.position, event.subject, index(run) if run else None, None, True))
        elif isinstance(event, Judged):
            writes.append((entry.position, event.subject, None, event.verdict, event.watched))
            tallies[day, event.agent, event.agent_version, event.verdict] += event.revises is None
        elif isinstance(event, WatchEnded):
            rare.append(("UPDATE writes SET open = 0 WHERE id = ?", (event.subject,)))
        elif isinstance(event, Raised):
            state = "suppressed" if event.suppressed_by else "open"
            facts = (event.kind, event.severity, event.layer, event.agent, event.cause, event.urgency, state)
            run = event.detail.run if event.detail and event.kind in OF_REPLAYS else None
            rare.append(
                (_RAISE, (entry.position, event.subject, *facts, index(run) if run else None, event.agent_version, day))
            )
            rare.append(("INSERT OR REPLACE INTO finding_writes VALUES (?,?,NULL)", (event.write, event.subject)))
            rare += [
                ("INSERT OR IGNORE INTO finding_links VALUES (?,?)", (write, event.subject))
                for write in event.about or ()
            ]
        elif isinstance(event, Opened):
            rare.append((_OPEN, (entry.position, event.subject, event.detail and index(event.detail.run))))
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

    insert(db, "INSERT OR IGNORE INTO patients VALUES {}", [(index(name), subject) for name, subject in patients])
    upsert = (
        "INSERT INTO writes VALUES {} ON CONFLICT (id) DO UPDATE SET verdict = excluded.verdict, open = excluded.open"
    )
    insert(db, upsert, writes)
    insert(db, "INSERT OR IGNORE INTO task_runs VALUES {}", task_runs)
    insert(db, _TALLY, [(*key, count) for key, count in tallies.items() if count])
    for statement, values in rare:
        db.execute(statement, values)


def rebuild(db: sqlite3.Connection, index: Index, pages: Iterable[list[Entry]]) -> None:
    """Make every projection again, in one transaction."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        for table in TABLES:
            db.execute(f"DELETE FROM {table}")
        for entries in pages:
            project(db, index, entries)
