"""OTLP in protobuf, turned into its JSON form.

The protobuf library parses a whole message at once, with no cap on the number of its parts, so a small request could
take gigabytes. This reader counts the fields, and skips those that say nothing of a conversation.
"""

import struct
from collections.abc import Callable
from typing import Any, NamedTuple

from readback_rules.fhir.bodies import MAX_DEPTH, TOO_DEEP, TooLarge, Unreadable

MAX_FIELDS = 1_000_000

_NUMBER, _FIXED_64, _SIZED, _FIXED_32 = 0, 1, 2, 5  # the wire types
_BROKEN = "is not OTLP in protobuf"


class _Field(NamedTuple):
    name: str
    holds: str  # a key of `_MESSAGES` or of `_SCALARS`
    repeats: bool = False


_SCALARS: dict[str, tuple[int, Callable[[Any], Any]]] = {
    "text": (_SIZED, lambda raw: raw.decode(errors="replace")),
    "id": (_SIZED, bytes.hex),
    "number": (_NUMBER, lambda raw: raw - 2**64 if raw >= 2**63 else raw),
    "flag": (_NUMBER, bool),
    "time": (_FIXED_64, lambda raw: int.from_bytes(raw, "little")),
    "double": (_FIXED_64, lambda raw: struct.unpack("<d", raw)[0]),
}
_ATTRIBUTES, _RESOURCE = _Field("attributes", "pair", True), _Field("resource", "resource")
_DROPPED = _Field("droppedAttributesCount", "number")
_MESSAGES: dict[str, dict[int, _Field]] = {
    "traces": {1: _Field("resourceSpans", "resource's spans", True)},
    "resource's spans": {1: _RESOURCE, 2: _Field("scopeSpans", "scope's spans", True)},
    "scope's spans": {2: _Field("spans", "span", True)},
    "span": {
        1: _Field("traceId", "id"),
        2: _Field("spanId", "id"),
        4: _Field("parentSpanId", "id"),
        7: _Field("startTimeUnixNano", "time"),
        8: _Field("endTimeUnixNano", "time"),
        9: _ATTRIBUTES,
        10: _DROPPED,
        11: _Field("events", "event", True),
        15: _Field("status", "status"),
    },
    "event": {2: _Field("name", "text"), 3: _ATTRIBUTES},
    "status": {2: _Field("message", "text"), 3: _Field("code", "number")},
    "logs": {1: _Field("resourceLogs", "resource's logs", True)},
    "resource's logs": {1: _RESOURCE, 2: _Field("scopeLogs", "scope's logs", True)},
    "scope's logs": {2: _Field("logRecords", "record", True)},
    "record": {
        1: _Field("timeUnixNano", "time"),
        5: _Field("body", "value"),
        6: _ATTRIBUTES,
        7: _DROPPED,
        9: _Field("traceId", "id"),
        10: _Field("spanId", "id"),
        11: _Field("observedTimeUnixNano", "time"),
        12: _Field("eventName", "text"),
    },
    "resource": {1: _ATTRIBUTES},
    "pair": {1: _Field("key", "text"), 2: _Field("value", "value")},
    "value": {
        1: _Field("stringValue", "text"),
        2: _Field("boolValue", "flag"),
        3: _Field("intValue", "number"),
        4: _Field("doubleValue", "double"),
        5: _Field("arrayValue", "values"),
        6: _Field("kvlistValue", "pairs"),
    },
    "values": {1: _Field("values", "value", True)},
    "pairs": {1: _Field("values", "pair", True)},
}


def decode(body: bytes, signal: str) -> dict[str, Any]:
    """`signal` is `traces` or `logs`. Raises `Unreadable`."""
    try:
        return _Decoder(body).message(signal, 0, len(body), 0)
    except IndexError:
        raise Unreadable(_BROKEN) from None


class _Decoder:
    def __init__(self, body: bytes) -> None:
        self._body, self._fields_left = body, MAX_FIELDS

    def message(self, kind: str, at: int, end: int, depth: int) -> dict[str, Any]:
        if depth > MAX_DEPTH:
            raise TooLarge(TOO_DEEP)
        found: dict[str, Any] = {}
        while at < end:
            self._fields_left -= 1
            if self._fields_left < 0:
                raise TooLarge(f"has more than {MAX_FIELDS:,} fields")
            tag, at = self._number(at)
            wire = tag & 7
            number, start = self._number(at) if wire in (_NUMBER, _SIZED) else (8 if wire == _FIXED_64 else 4, at)
            at = start if wire == _NUMBER else start + number
            field = _MESSAGES[kind].get(tag >> 3)
            scalar = field and _SCALARS.get(field.holds)
            allowed = (_NUMBER, _FIXED_64, _SIZED, _FIXED_32) if not field else (scalar[0] if scalar else _SIZED,)
            if at > end or tag < 8 or wire not in allowed:
                raise Unreadable(_BROKEN)
            if field and scalar:
                found[field.name] = scalar[1](number if wire == _NUMBER else self._body[start:at])
            elif field and field.repeats:
                found.setdefault(field.name, []).append(self.message(field.holds, start, at, depth + 1))
            elif field:
                found[field.name] = self.message(field.holds, start, at, depth + 1)
        return found

    def _number(self, at: int) -> tuple[int, int]:
        value = shift = 0
        while (byte := self._body[at]) & 0x80:
            value, shift, at = value | (byte & 0x7F) << shift, shift + 7, at + 1
            if shift > 63:
                raise Unreadable(_BROKEN)
        return (value | byte << shift) & (2**64 - 1), at + 1
