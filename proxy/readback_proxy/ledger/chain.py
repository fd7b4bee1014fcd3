"""Events to rows and back: the envelope, its hash, and the salted blobs."""

import hashlib
import os
from decimal import Decimal
from typing import Any, NamedTuple

import msgspec

from readback_proxy.errors import Problem
from readback_rules.events import FORMAT, TYPES, Entry, Envelope, Event
from readback_rules.fhir.bodies import dump

CODEC = "raw"
_SALT = 16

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
        facts = msgspec.structs.asdict(event)
        subject, detail, body = facts.pop("subject"), facts.pop("detail"), facts.pop("body")
        digests, blobs, size = {}, [], 0
        for name, content in (("detail", None if detail is None else dump(detail)), ("body", body)):
            if content is not None:
                salt = os.urandom(_SALT)
                digests[name] = digest(salt, content)
                blobs.append((position, name, salt, CODEC, None, content))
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
        return Sealed(Entry(position, now, event), row, blobs, size + len(envelope))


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
    return Entry(position, envelope.time / 1e6, event)
