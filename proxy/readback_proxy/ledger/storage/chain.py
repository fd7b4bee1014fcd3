"""Events to rows and back: the envelope, its hash, and the salted blobs."""

import functools
import hashlib
import itertools
import os
import re
import time
from decimal import Decimal
from typing import Any, NamedTuple

import msgspec

from readback_proxy.base.errors import Problem
from readback_proxy.ledger.storage.encryption import SALT
from readback_rules.events import FORMAT, TYPES, Entry, Envelope, Event
from readback_rules.fhir import links
from readback_rules.fhir.bodies import dump

CODEC = "raw"

_envelopes = msgspec.json.Decoder(Envelope)
_details = {
    name: msgspec.json.Decoder(
        next(field.type for field in msgspec.structs.fields(kind) if field.name == "detail"), float_hook=Decimal
    )
    for name, kind in TYPES.items()
}

_NAME = re.compile(r"[ -~]{1,200}")
_NAMES = (b"run", b"task")  # fields of a detail by which events are found, however like a link they look
_unused: list[bytes] = []
os.register_at_fork(after_in_child=_unused.clear)

Row = tuple[Any, ...]
Blob = tuple[str, bytes, bytes]  # name, salt and content
Salted = tuple[bytes, bytes, str]  # content, salt and digest


class Sealed(NamedTuple):
    """An event that is ready to be stored, and so has no position yet."""

    origin: str
    sequence: int
    type: str
    subject: str
    envelope: str
    hash: str
    previous: str
    blobs: list[Blob]
    entry: Entry | None  # None for a type that this release does not know
    is_cut: bool = False  # its blobs lack something that `entry` has

    @property
    def size(self) -> int:
        size = len(self.envelope)
        for blob in self.blobs:
            size += len(blob[2])
        return size


class Chain:
    """The end of one origin's chain."""

    def __init__(self, origin: str, sequence: int = 0, head: str = "") -> None:
        self.origin, self.sequence, self.head = origin, sequence, head
        self.ahead: dict[int, tuple[bytes, Salted]] = {}  # by the content's id, which holding it keeps from reuse

    def seal(self, event: Event, now: float) -> Sealed:
        sequence, previous = self.sequence + 1, self.head
        subject, detail, body = event.subject, event.detail, event.body
        facts = {name: value for name, usual in _facts(type(event)) if (value := getattr(event, name)) != usual}
        digests, blobs, is_cut = {}, [], False
        for name, content in (("detail", None if detail is None else dump(detail)), ("body", body)):
            if content is not None:
                _, ready = self.ahead.pop(id(content), (None, None))
                kept, salt, digests[name] = ready or as_blob(content, _NAMES if name == "detail" else ())
                blobs.append((name, salt, kept))
                is_cut |= kept is not content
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
                previous=previous,
            )
        )
        self.sequence, self.head = sequence, hashlib.sha256(envelope).hexdigest()
        entry = Entry(0, now, event, f"{self.origin}-{sequence}")
        filed = self.origin, sequence, event.TYPE, subject
        return Sealed(*filed, envelope.decode(), self.head, previous, blobs, entry, is_cut)


def received(stored: str, blobs: list[Blob]) -> Sealed:
    """An event that another ledger sealed. Raises ValueError unless it is whole; a blob may have been erased."""
    envelope, content = read_envelope(stored), {name: content for name, _, content in blobs}
    if len(content) < len(blobs) or any(envelope.blobs.get(name) != digest(*blob) for name, *blob in blobs):
        raise ValueError("a blob is not the one that its event names")
    if not _NAME.fullmatch(envelope.subject + envelope.type) or not 0 <= envelope.time < 2**57:
        raise ValueError("an envelope is not one of Readback's")
    entry = _entry(0, envelope, content.get("detail"), content.get("body"))
    filed = (envelope.origin, envelope.sequence, envelope.type, envelope.subject)
    return Sealed(*filed, stored, hashlib.sha256(stored.encode()).hexdigest(), envelope.previous, blobs, entry)


def is_unbroken(origin: str, events: list[Sealed]) -> bool:
    follow = all((b.sequence, b.previous) == (a.sequence + 1, a.hash) for a, b in itertools.pairwise(events))
    return follow and all(one.origin == origin and 0 < one.sequence < 2**62 for one in events)


@functools.cache
def _facts(kind: type[Event]) -> list[tuple[str, Any]]:
    """An event's own fields, and their defaults."""
    return [(f.name, f.default) for f in msgspec.structs.fields(kind) if f.name not in Event.__struct_fields__]


def new_id() -> str:
    """Unique across a fleet, and roughly in order of time, which keeps the ledger's indexes compact."""
    return f"{int(time.time()):08x}{_random()[:6].hex()}"


def _random() -> bytes:
    """`SALT` bytes. Asking the system each time would hand the interpreter's lock to the ledger's thread."""
    while True:
        try:
            return _unused.pop()
        except IndexError:
            block = os.urandom(256 * SALT)
            _unused.extend([block[start : start + SALT] for start in range(0, len(block), SALT)])


def as_blob(content: bytes, spared: tuple[bytes, ...] = ()) -> Salted:
    """Every blob passes here, so no event can bring a credential into the ledger in a link."""
    kept = links.cut(content, spared)
    return kept, (salt := _random()), digest(salt, kept)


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
        return _entry(position, read_envelope(stored), detail, body)
    except ValueError as error:
        raise Problem(f"the ledger's event {position} cannot be read; run `readback ledger verify`") from error


def _entry(position: int, envelope: Envelope, detail: bytes | None, body: bytes | None) -> Entry | None:
    if envelope.type not in TYPES:
        return None
    event = msgspec.convert({**envelope.facts, "subject": envelope.subject}, TYPES[envelope.type])
    event.detail, event.body = _details[envelope.type].decode(detail) if detail else None, body
    return Entry(position, envelope.time / 1e6, event, f"{envelope.origin}-{envelope.sequence}")
