"""Events to rows and back: the envelope, its hash, and the salted blobs."""

import functools
import hashlib
import os
import time
from decimal import Decimal
from typing import Any, NamedTuple

import msgspec

from readback_proxy.errors import Problem
from readback_proxy.ledger.keys import SALT
from readback_rules.events import FORMAT, TYPES, Entry, Envelope, Event
from readback_rules.fhir.bodies import dump

CODEC = "raw"

_envelopes = msgspec.json.Decoder(Envelope)
_details = {
    name: msgspec.json.Decoder(
        next(field.type for field in msgspec.structs.fields(kind) if field.name == "detail"), float_hook=Decimal
    )
    for name, kind in TYPES.items()
}

Row = tuple[Any, ...]


class Sealed(NamedTuple):
    entry: Entry
    row: Row
    blobs: list[Row]
    size: int


class Chain:
    """The end of one origin's chain."""

    def __init__(self, origin: str, position: int, sequence: int, head: str) -> None:
        self.origin, self.position, self.sequence, self.head = origin, position, sequence, head

    def seal(self, event: Event, now: float) -> Sealed:
        position, sequence = self.position + 1, self.sequence + 1
        subject, detail, body = event.subject, event.detail, event.body
        facts = {name: value for name, usual in _facts(type(event)) if (value := getattr(event, name)) != usual}
        digests, blobs, size = {}, [], 0
        for name, content in (("detail", None if detail is None else dump(detail)), ("body", body)):
            if content is not None:
                salt = os.urandom(SALT)
                digests[name] = digest(salt, content)
                blobs.append((position, name, salt, content))
                size += len(content)
        envelope = dump(
            Envelope(
                format=FORMAT,
                origin=self.origin,
                sequence=sequence,
                time=int(now * 1e6),
                type=event.TYPE,
                subject=subject,
                facts=facts,
                blobs=digests,
                previous=self.head,
            )
        )
        self.position, self.sequence, self.head = position, sequence, hashlib.sha256(envelope).hexdigest()
        row = (position, self.origin, sequence, event.TYPE, subject, envelope.decode(), self.head)
        return Sealed(Entry(position, now, event, f"{self.origin}-{sequence}"), row, blobs, size + len(envelope))


@functools.cache
def _facts(kind: type[Event]) -> list[tuple[str, Any]]:
    """An event's own fields, and their defaults."""
    return [(f.name, f.default) for f in msgspec.structs.fields(kind) if f.name not in Event.__struct_fields__]


def new_id() -> str:
    """Unique across a fleet, and roughly in order of time, which keeps the ledger's indexes compact."""
    return f"{int(time.time()):08x}{os.urandom(6).hex()}"


def digest(salt: bytes, content: bytes) -> str:
    """With the salt gone, a digest cannot be matched against a guess at the content."""
    hashed = hashlib.sha256(salt)
    hashed.update(content)
    return hashed.hexdigest()


def read_envelope(stored: str | bytes) -> Envelope:
    return _envelopes.decode(stored)


def unseal(position: int, stored: str, detail: bytes | None = None, body: bytes | None = None) -> Entry | None:
    """None for an event of a type that this release does not know."""
    try:
        envelope = read_envelope(stored)
        if envelope.type not in TYPES:
            return None
        event = msgspec.convert({**envelope.facts, "subject": envelope.subject}, TYPES[envelope.type])
        event.detail, event.body = _details[envelope.type].decode(detail) if detail else None, body
    except ValueError as error:
        raise Problem(f"the ledger's event {position} cannot be read; run `readback ledger verify`") from error
    return Entry(position, envelope.time / 1e6, event, f"{envelope.origin}-{envelope.sequence}")
