"""Turns events into rows and back.

An event is *sealed* into an envelope, which holds its facts, the hash of the previous envelope, and a digest of each
blob. The blobs hold the patient data, and are salted, so erasing them leaves the hash chain whole.
"""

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
_UNREDACTED_FIELDS = (b"run", b"task")  # events are looked up by these, so they are kept even if they look like links
_unused_salts: list[bytes] = []
os.register_at_fork(after_in_child=_unused_salts.clear)

Row = tuple[Any, ...]
Blob = tuple[str, bytes, bytes]  # name, salt and content
Salted = tuple[bytes, bytes, str]  # content, salt and digest


class Sealed(NamedTuple):
    """An event that is ready to be stored, and has no position yet."""

    origin: str
    sequence: int
    type: str
    subject: str
    envelope: str
    hash: str
    previous: str
    blobs: list[Blob]
    entry: Entry | None  # None for a type that this release does not know
    is_redacted: bool = False  # a credential in a link is in `entry`, but was removed from the blobs

    @property
    def size(self) -> int:
        size = len(self.envelope)
        for _, _, content in self.blobs:
            size += len(content)
        return size


class Chain:
    """The end of one origin's hash chain, to which events are added."""

    def __init__(self, origin: str, sequence: int = 0, head: str = "") -> None:
        self.origin, self.sequence, self.head = origin, sequence, head
        # These are keyed by `id(content)`. Each holds its content, so that the id cannot be reused.
        self.prepared_blobs: dict[int, tuple[bytes, Salted]] = {}

    def seal(self, event: Event, now: float) -> Sealed:
        sequence, previous = self.sequence + 1, self.head
        subject, detail, body = event.subject, event.detail, event.body
        facts = {
            name: value for name, default in _fact_defaults(type(event)) if (value := getattr(event, name)) != default
        }
        digests, blobs, is_redacted = {}, [], False
        for name, content in (("detail", None if detail is None else dump(detail)), ("body", body)):
            if content is not None:
                _, ready = self.prepared_blobs.pop(id(content), (None, None))
                kept, salt, digests[name] = ready or prepare_blob(
                    content, _UNREDACTED_FIELDS if name == "detail" else ()
                )
                blobs.append((name, salt, kept))
                is_redacted |= kept is not content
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
        return Sealed(*filed, envelope.decode(), self.head, previous, blobs, entry, is_redacted)


def received(stored: str, blobs: list[Blob]) -> Sealed:
    """Return an event that another ledger sealed. Raise ValueError if it is not intact, but allow erased blobs."""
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
def _fact_defaults(kind: type[Event]) -> list[tuple[str, Any]]:
    """Return the name and default of each field that goes into the envelope."""
    return [(f.name, f.default) for f in msgspec.structs.fields(kind) if f.name not in Event.__struct_fields__]


def time_of_id(ledger_id: str) -> int:
    """Return the second in which a run or an exchange began, with which its id starts."""
    return int(ledger_id[:8], 16)


def new_id() -> str:
    """Return an id that is unique across a fleet. It begins with the time, which keeps the indexes compact."""
    return f"{int(time.time()):08x}{_new_salt()[:6].hex()}"


def _new_salt() -> bytes:
    """Take a salt from a pool. A system call for each would hand the interpreter's lock to the ledger's thread."""
    while True:
        try:
            return _unused_salts.pop()
        except IndexError:
            block = os.urandom(256 * SALT)
            _unused_salts.extend([block[start : start + SALT] for start in range(0, len(block), SALT)])


def prepare_blob(content: bytes, spared: tuple[bytes, ...] = ()) -> Salted:
    """Redact, salt and hash content. Every blob passes here, so no link brings a credential into the ledger."""
    kept = links.redact(content, spared)
    return kept, (salt := _new_salt()), digest(salt, kept)


def digest(salt: bytes, content: bytes) -> str:
    """Hash content with its salt. Once the salt is erased, nobody can test a guess at the content against this."""
    hashed = hashlib.sha256(salt)
    hashed.update(content)
    return hashed.hexdigest()


def read_envelope(stored: str | bytes) -> Envelope:
    return _envelopes.decode(stored)


def unseal(position: int, stored: str, detail: bytes | None = None, body: bytes | None = None) -> Entry | None:
    """Return a stored event as an entry, or None if this release does not know its type."""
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
