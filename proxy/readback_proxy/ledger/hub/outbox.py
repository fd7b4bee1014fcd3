"""Reads from a sidecar's ledger what it has to ship to a hub. Everything here blocks."""

from collections import defaultdict
from collections.abc import Collection

from readback_proxy.ledger.storage import chain, schema
from readback_proxy.ledger.storage.chain import Blob
from readback_proxy.ledger.storage.dialect import json_list
from readback_proxy.ledger.storage.reader import Reader
from readback_rules.events import Head

MAX_EVENTS = 500
MAX_BYTES = 2**20  # unless one event is larger

_OF_ORIGIN = "origin = ? AND sequence > ? AND sequence <= ?"


def chains(reader: Reader) -> dict[str, int]:
    """Return each origin with its last sequence number. A ledger that was restored has several origins."""
    found, origin = {}, ""
    while rows := reader.rows("SELECT origin FROM events WHERE origin > ? ORDER BY origin LIMIT 1", (origin,)):
        origin = rows[0][0]
        found[origin] = reader.number("SELECT max(sequence) FROM events WHERE origin = ?", (origin,))
    return found


def events(reader: Reader, origin: str, after: int, end: int) -> tuple[list[tuple[str, list[Blob]]], int]:
    """Return an origin's next events with their blobs decrypted, and the sequence number of the last."""
    span = origin, after, min(end, after + MAX_EVENTS)
    sizes = f"""SELECT sequence, envelope,
        (SELECT total(length(content)) FROM blobs WHERE position = events.position)
        FROM events WHERE {_OF_ORIGIN} ORDER BY sequence"""
    envelopes, size = dict[int, str](), 0
    for sequence, envelope, length in reader.rows(sizes, span):
        if sequence != after + len(envelopes) + 1 or ((size := size + length) > MAX_BYTES and envelopes):
            break
        envelopes[sequence] = envelope
    blobs, last = defaultdict[int, list[Blob]](list), after + len(envelopes)
    rows = f"""SELECT sequence, name, salt, key_id, content FROM events JOIN blobs USING (position)
        WHERE {_OF_ORIGIN} AND codec != '{schema.ERASED}'"""
    for sequence, name, *stored in reader.rows(rows, (origin, after, last)):
        if plain := reader.decrypt(*stored):
            blobs[sequence].append((name, *plain))
    return [(envelope, blobs[sequence]) for sequence, envelope in envelopes.items()], last


def first(reader: Reader, origin: str, after: int) -> tuple[int, float, Head] | None:
    """Return the position and time of the next event that is still stored, and the head before it."""
    rows = reader.rows(
        f"SELECT position, envelope FROM events WHERE {_OF_ORIGIN} ORDER BY sequence LIMIT 1", (origin, after, 2**62)
    )
    if not rows:
        return None
    envelope = chain.read_envelope(rows[0][1])
    return rows[0][0], envelope.time / 1e6, Head(envelope.sequence - 1, envelope.previous)


def holds(reader: Reader, origin: str, head: Head) -> bool:
    """Tell whether the head that a hub has for this origin belongs to this ledger's chain."""
    later = "SELECT sequence, hash FROM events WHERE origin = ? AND sequence >= ? ORDER BY sequence LIMIT 1"
    rows = reader.rows(later, (origin, head.sequence))
    return bool(rows) and (rows[0][0] > head.sequence or rows[0][1] == head.hash)


def unsettled(
    reader: Reader, after: int, before: float, but: Collection[str]
) -> list[tuple[str, str, str, str, str, str, int]]:
    """Count as `Reader.unsettled_findings` does, but only findings after a position and raised before a time."""
    sql = reader.sql
    counts = f"""SELECT {schema.FINDING_GROUP}, count(*) FROM findings JOIN events USING (position)
        WHERE position > ? AND {sql.skip_index}{schema.IS_UNSETTLED} AND {sql.event_time} < ?
        AND NOT (id {sql.in_list}) GROUP BY {schema.FINDING_GROUP}"""
    return reader.rows(counts, (after, int(before * 1e6), json_list(but)))
