"""Checks that no event or blob was changed, removed or reordered."""

import contextlib
import hashlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from readback_proxy.ledger import chain, schema

_MOST_FAULTS = 20


class Fault(Struct):
    position: int | None
    problem: str


class Head(Struct):
    sequence: int
    hash: str


class Report(Struct):
    intact: bool = True
    events: int = 0
    lost: int = 0  # events that the proxy itself recorded as dropped
    heads: dict[str, Head] = {}  # by origin
    faults: list[Fault] = []


def verify(folder: Path) -> Report:
    report = Report()
    try:
        with contextlib.closing(schema.open_for_reading(folder)) as db:
            db.execute("BEGIN")  # one snapshot, however much is appended meanwhile
            for fault in _faults(db, report):
                report.faults.append(fault)
                if len(report.faults) == _MOST_FAULTS:
                    break
    except sqlite3.DatabaseError as error:
        report.faults.append(Fault(None, f"the database cannot be read: {error}"))
    report.intact = not report.faults
    return report


def _faults(db: sqlite3.Connection, report: Report) -> Iterator[Fault]:
    columns = "position, origin, sequence, type, subject, CAST(envelope AS BLOB), hash"
    position = 0
    for position, *row in db.execute(f"SELECT {columns} FROM events ORDER BY position"):
        report.events += 1
        for problem in _problems(db, position, row, report):
            yield Fault(position, problem)
    for table in ("blobs", "writes", "findings"):
        if db.execute(f"SELECT 1 FROM {table} WHERE position > ? LIMIT 1", (position,)).fetchone():
            yield Fault(position + 1, "events were cut off the end")
            break


def _problems(db: sqlite3.Connection, position: int, row: list[Any], report: Report) -> Iterator[str]:
    origin, sequence, kind, subject, stored, recorded = row
    head, report.heads[origin] = report.heads.get(origin, Head(0, "")), Head(sequence, recorded)
    if hashlib.sha256(stored).hexdigest() != recorded:
        yield "the event was changed"
        return
    try:
        envelope = chain.read_envelope(stored)
    except ValueError:
        yield "the event is no envelope"
        return
    if (envelope.origin, envelope.sequence, envelope.type, envelope.subject) != (origin, sequence, kind, subject):
        yield "the event is filed under another name than its own"
    if envelope.sequence != head.sequence + 1:
        yield f"sequence {envelope.sequence} follows {head.sequence}: events were removed or reordered"
    elif envelope.previous != head.hash:
        yield "the event before this one was replaced"
    if envelope.type == "lost":
        report.lost += envelope.facts.get("count", 0)

    found = "SELECT name, CAST(salt AS BLOB), CAST(content AS BLOB) FROM blobs WHERE position = ?"
    digests = {name: chain.digest(salt, content) for name, salt, content in db.execute(found, (position,))}
    for name in sorted(digests.keys() | envelope.blobs.keys()):
        if digests.get(name) != envelope.blobs.get(name):
            yield f"its {name} was {'removed' if name not in digests else 'changed'}"
