"""The tables that make events quick to find. They hold no patient data, and can be made again from the events."""

import hashlib
import sqlite3
from collections.abc import Iterable

from readback_proxy.ledger import schema
from readback_proxy.ledger.batches import insert
from readback_proxy.ledger.chain import Row
from readback_rules.events import Acknowledged, Entry, Intended, Judged, Raised, WatchEnded

TABLES = ("patients", "writes", "findings", "finding_writes")


class Index:
    """Turns the name of a run or patient into the keyed hash under which projections file it."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._key = bytes.fromhex(schema.meta(db, "index_key"))

    def __call__(self, name: str) -> bytes:
        return hashlib.blake2b(name.encode(errors="replace"), key=self._key, digest_size=12).digest()


def project(db: sqlite3.Connection, index: Index, entries: Iterable[Entry]) -> None:
    patients: set[tuple[str, str]] = set()
    writes: list[Row] = []
    rare: list[tuple[str, Row]] = []
    for entry in entries:
        event = entry.event
        if event.detail is not None:
            patients.update((patient, event.subject) for patient in event.detail.patients)
        if isinstance(event, Intended):
            run = event.detail and event.detail.run
            writes.append((entry.position, event.subject, index(run) if run else None, None, True))
        elif isinstance(event, Judged):
            writes.append((entry.position, event.subject, None, event.verdict, event.watched))
        elif isinstance(event, WatchEnded):
            rare.append(("UPDATE writes SET open = 0 WHERE id = ?", (event.subject,)))
        elif isinstance(event, Raised):
            finding = (entry.position, event.subject, event.kind, event.severity, event.layer, event.agent)
            # What extends an acknowledged finding is news, and opens it again.
            upsert = "INSERT INTO findings VALUES (?,?,?,?,?,?,'open') ON CONFLICT (id) DO UPDATE SET state = 'open'"
            rare.append((upsert, finding))
            rare.append(("INSERT OR IGNORE INTO finding_writes VALUES (?,?)", (event.write, event.subject)))
        elif isinstance(event, Acknowledged):
            rare.append(("UPDATE findings SET state = 'acknowledged' WHERE id = ?", (event.subject,)))

    insert(db, "INSERT OR IGNORE INTO patients VALUES {}", [(index(name), subject) for name, subject in patients])
    upsert = (
        "INSERT INTO writes VALUES {} ON CONFLICT (id) DO UPDATE SET verdict = excluded.verdict, open = excluded.open"
    )
    insert(db, upsert, writes)
    for statement, values in rare:
        db.execute(statement, values)


def rebuild(db: sqlite3.Connection, pages: Iterable[list[Entry]]) -> None:
    """Make every projection again, in one transaction."""
    index = Index(db)
    with db:
        db.execute("BEGIN IMMEDIATE")
        for table in TABLES:
            db.execute(f"DELETE FROM {table}")
        for entries in pages:
            project(db, index, entries)
