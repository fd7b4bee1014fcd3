"""Applies erasures, retention cuts, and a hub's skips and retirements, in the transaction that stores their events.

A blob is destroyed by overwriting it in place. Deleting its row would make SQLite move its neighbours, and a moved row
can leave a copy in a page's free space, where a later erasure cannot reach it. So only retention deletes rows, and only
those whose neighbours are all zeros already.
"""

import sqlite3
from collections.abc import Sequence
from typing import Any

import msgspec

from readback_proxy.ledger.storage.database import Connection
from readback_proxy.ledger.storage.dialect import dialect_of, json_list
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.projections import Index
from readback_proxy.ledger.storage.schema import ERASED
from readback_rules.events import Cut, Detail, Entry, Erased, Retired, Skipped

# The projections whose rows are keyed by an event's position, and go when that event is erased or cut.
_BY_POSITION = ("calls", "run_reads", "risks", "run_inputs")
_MARGIN = 1000  # overwritten rows that a cut leaves in place, which is more than three pages hold


def apply(db: Connection, keys: Keys, index: Index, entry: Entry) -> None:
    event = entry.event
    if isinstance(event, Erased):
        _erase(db, keys, index, event, entry.position)
    elif isinstance(event, Cut):
        _cut(db, keys, index, event.position)
    elif isinstance(event, Skipped):
        skip = "UPDATE sidecars SET sequence = ?, hash = ? WHERE origin = ? AND sequence = ?"
        db.execute(skip, (event.head.sequence, event.head.hash, event.subject, event.after))
    elif isinstance(event, Retired):
        db.execute("UPDATE sidecars SET state = 'retired' WHERE origin = ?", (event.subject,))


def _erase(db: Connection, keys: Keys, index: Index, event: Erased, position: int) -> None:
    sql, subjects = dialect_of(db), json_list(event.subjects)
    earlier = f"subject {sql.in_list} AND position < ?"
    _destroy(db, keys, index, earlier, (subjects, position))
    _destroy(db, keys, index, f"{earlier} AND {sql.skip_index}type = 'reviewed'", (json_list(event.reviews), position))
    for table in ("writes", "runs", "findings"):
        db.execute(f"UPDATE {table} SET run = NULL WHERE id {sql.in_list}", (subjects,))
    forget = "run = NULL, chart = NULL, resource = NULL, card = NULL, due = NULL"
    db.execute(f"UPDATE orders SET {forget} WHERE id {sql.in_list}", (subjects,))
    db.execute(f"DELETE FROM task_runs WHERE subject {sql.in_list}", (subjects,))
    positions = f"SELECT position FROM events WHERE subject {sql.in_list}"
    for table in _BY_POSITION:
        db.execute(f"DELETE FROM {table} WHERE position IN ({positions})", (subjects,))


def _cut(db: Connection, keys: Keys, index: Index, position: int) -> None:
    end = (position,)
    _destroy(db, keys, index, "position <= ?", end)
    for table in ("finding_writes", "finding_links"):
        db.execute(f"DELETE FROM {table} WHERE finding IN (SELECT id FROM findings WHERE position <= ?)", end)
    db.execute("DELETE FROM presumed WHERE write IN (SELECT id FROM writes WHERE position <= ?)", end)
    for table in ("events", "writes", "findings", "runs", "orders", "task_runs", "questions", *_BY_POSITION):
        db.execute(f"DELETE FROM {table} WHERE position <= ?", end)
    oldest_day = f"SELECT {dialect_of(db).event_time} / 86400000000 FROM events ORDER BY position LIMIT 1"
    db.execute(f"DELETE FROM tallies WHERE day < ({oldest_day})")
    delete = "DELETE FROM blobs WHERE position <= ?1"
    if isinstance(db, sqlite3.Connection):
        last = "SELECT rowid FROM blobs WHERE position <= ?1 ORDER BY position DESC LIMIT 1"
        delete += f" AND rowid <= ({last}) - {_MARGIN}"
    db.execute(delete, end)


def _destroy(db: Connection, keys: Keys, index: Index, events: str, values: Sequence[Any]) -> None:
    """Overwrite the blobs of the events that match a condition, and remove them from the index of patients."""
    details = f"""SELECT subject, salt, key_id, content FROM events JOIN blobs USING (position)
        WHERE {events} AND name = 'detail' AND codec != '{ERASED}'"""
    filed = [
        (index(patient), subject)
        for subject, *blob in db.execute(details, values).fetchall()
        for patient in _patients(keys, blob)
    ]
    db.executemany("DELETE FROM patients WHERE patient = ? AND subject = ?", filed)
    db.execute(
        f"""UPDATE blobs SET {dialect_of(db).wipe_blob}, codec = '{ERASED}'
        WHERE position IN (SELECT position FROM events WHERE {events}) AND codec != '{ERASED}'""",
        values,
    )


def _patients(keys: Keys, blob: list[Any]) -> tuple[str, ...]:
    try:
        return msgspec.json.decode(keys.decrypt(*blob)[1], type=Detail).patients
    except Exception:  # a damaged blob must not fail the commit, which would be retried for ever
        return ()
