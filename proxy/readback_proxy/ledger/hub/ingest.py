"""Stores the events that sidecars have sent in a hub's ledger. Everything here blocks.

Batches may arrive twice, and in any order. An event is stored once all earlier events of its origin are; until then its
batch is *parked*. So a hub's ledger holds each chain whole, and its projections see each sidecar's events in order.
"""

import os
import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from readback_proxy.ledger.hub.sidecars import COLUMNS, Heartbeat, SidecarRecord, of_row
from readback_proxy.ledger.storage import chain
from readback_proxy.ledger.storage.batches import insert
from readback_proxy.ledger.storage.chain import Blob, Sealed
from readback_proxy.ledger.storage.database import Connection
from readback_proxy.ledger.storage.dialect import json_list
from readback_proxy.ledger.storage.encryption import SALT, DamagedBlob, Keys
from readback_proxy.ledger.storage.store import Store

_MAX_UNPARKED = 20  # batches of one sidecar in one transaction
_UPDATE_COLUMNS = ", ".join(f"{name} = excluded.{name}" for name in COLUMNS[1:])
_parked = msgspec.msgpack.Decoder(list[tuple[str, list[Blob]]])


class ReceivedBatch(NamedTuple):
    origin: str
    at: int  # by Redis's clock
    heartbeat: Heartbeat | None
    events: list[Sealed]  # consecutive events of that origin
    key_id: str | None = None  # the key that encrypted it in transit, which its sidecar therefore has


@dataclass
class IngestResult:
    sidecars: dict[str, SidecarRecord] = field(default_factory=dict)
    stored: list[Sealed] = field(default_factory=list)
    repeated: int = 0
    forked: list[ReceivedBatch] = field(default_factory=list)  # those that do not fit the chain that is stored


def store_batches(store: Store, arrivals: list[ReceivedBatch]) -> IngestResult:
    """Store arrivals in one transaction. An empty arrival makes its origin's parked batches be tried again."""
    taken, by_origin = IngestResult(), defaultdict[str, list[ReceivedBatch]](list)
    for arrival in arrivals:
        by_origin[arrival.origin].append(arrival)
    is_listed, origins = f"origin {store.sql.in_list}", (json_list(by_origin),)
    with store.transaction() as db:
        rows = db.execute(f"SELECT {', '.join(COLUMNS)} FROM sidecars WHERE {is_listed}", origins)
        known = {row[0]: of_row(row) for row in rows}
        with_parked = {row[0] for row in db.execute(f"SELECT DISTINCT origin FROM parked WHERE {is_listed}", origins)}
        for origin, its in by_origin.items():
            has_events = "SELECT 1 FROM events WHERE origin = ? LIMIT 1"
            if origin not in known and db.execute(has_events, (origin,)).fetchone():
                taken.forked += its  # this ledger is a copy of that sidecar's
                continue
            sidecar = taken.sidecars[origin] = known.get(origin) or SidecarRecord(origin)
            early = []
            for arrival in sorted(its, key=lambda one: one.events[0].sequence if one.events else 0):
                if not _admit(db, sidecar, arrival, taken):
                    early.append(arrival)
            for arrival in early:
                _park(db, store.keys, arrival)
            if origin in with_parked:
                _unpark(db, store.keys, sidecar, taken)
            for arrival in its:
                sidecar.hear(arrival.heartbeat, arrival.at)
        store.insert(taken.stored, are_own=False)
        upsert = f"INSERT INTO sidecars VALUES {{}} ON CONFLICT (origin) DO UPDATE SET {_UPDATE_COLUMNS}"
        insert(db, upsert, [sidecar.row() for sidecar in taken.sidecars.values()])
    return taken


def mark_silent(store: Store, before: int) -> list[str]:
    """Mark and return the sidecars that were last heard before a time, and did not report a clean stop."""
    silent = "UPDATE sidecars SET state = 'silent' WHERE state = 'live' AND heard < ? RETURNING origin"
    with store.transaction() as db:
        return [row[0] for row in db.execute(silent, (before,)).fetchall()]


def _admit(db: Connection, sidecar: SidecarRecord, arrival: ReceivedBatch, taken: IngestResult) -> bool:
    """Add an arrival's new events to `taken`. Return False if events before them are still missing."""
    events, end = arrival.events, sidecar.sequence
    if not events or events[0].sequence > end + 1:
        return not events
    old, new = events[: end + 1 - events[0].sequence], events[end + 1 - events[0].sequence :]
    if new:
        fits = new[0].previous == sidecar.hash
    else:  # the last hash covers the rest, and what retention has cut can no longer be compared
        stored = "SELECT hash FROM events WHERE origin = ? AND sequence = ?"
        fits = db.execute(stored, (arrival.origin, old[-1].sequence)).fetchone() in (None, (old[-1].hash,))
    if not fits:
        taken.forked.append(arrival)
        return True
    taken.repeated += len(old)
    taken.stored += new
    if new:
        sidecar.sequence, sidecar.hash = new[-1].sequence, new[-1].hash
    return True


def _park(db: Connection, keys: Keys, arrival: ReceivedBatch) -> None:
    content = msgspec.msgpack.encode([(one.envelope, one.blobs) for one in arrival.events])
    span = arrival.origin, arrival.events[0].sequence, arrival.events[-1].sequence, int(time.time())
    park = "INSERT INTO parked VALUES (?,?,?,?,?,?,?,?) ON CONFLICT DO NOTHING"
    db.execute(park, (*span, arrival.events[0].previous, *keys.encrypt(os.urandom(SALT), content)))


def _unpark(db: Connection, keys: Keys, sidecar: SidecarRecord, taken: IngestResult) -> None:
    due = "SELECT first, last, salt, key_id, content FROM parked WHERE origin = ? AND first <= ? ORDER BY 1, 2 LIMIT 1"
    for _ in range(_MAX_UNPARKED):
        if not (row := db.execute(due, (sidecar.origin, sidecar.sequence + 1)).fetchone()):
            return
        db.execute("DELETE FROM parked WHERE origin = ? AND first = ? AND last = ?", (sidecar.origin, *row[:2]))
        _admit(db, sidecar, ReceivedBatch(sidecar.origin, 0, None, _parked_events(keys, row[2:])), taken)


def _parked_events(keys: Keys, blob: tuple[bytes, str | None, bytes]) -> list[Sealed]:
    """Return a parked batch's events, or none if it is damaged, so that they count as not yet sent."""
    try:
        return [chain.received(*one) for one in _parked.decode(keys.decrypt(*blob)[1])]
    except (DamagedBlob, ValueError):
        return []
