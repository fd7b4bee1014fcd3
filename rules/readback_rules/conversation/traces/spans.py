"""The spans and events in an OTLP export, as its JSON form has them."""

import base64
import contextlib
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from readback_rules.conversation.traces import conventions, gen_ai
from readback_rules.fhir.bodies import dicts, dig, dump, text

_SIGNALS = (("resourceSpans", "scopeSpans", "spans"), ("resourceLogs", "scopeLogs", "logRecords"))
_NAMES = ("readback.run", "readback.task", "readback.agent", "readback.agent_version")
_MAX_NAME_LENGTH = 256
_TIME = re.compile(r"[1-9]\d{0,19}", re.ASCII)


class Span(Struct, kw_only=True):
    """An event stands for the span that it was sent in."""

    trace: str
    id: str
    start: float  # by the agent's clock
    end: float
    attributes: bytes = b""  # as JSON, which takes far less memory while it waits; empty if not about a model or a tool
    names: dict[str, str] = {}  # of its run, task and agent, as baggage has them
    is_event: bool = False
    is_root: bool = False
    error: str | None = None  # its status message, if it failed
    lacks_attributes: bool = False  # the sender dropped some

    @property
    def traceparent(self) -> str:
        return f"00-{self.trace}-{self.id}-01"

    def moved(self, seconds: float) -> "Span":
        return replace(self, start=self.start + seconds, end=self.end + seconds)


class Export(NamedTuple):
    spans: list[Span]  # those about a model or a tool, and those that end or name a trace
    ignored: int  # how many are not about a model or a tool
    malformed: int  # how many are, but have no usable ids or times


def is_export(content: Any) -> bool:
    return isinstance(content, dict) and any(signal[0] in content for signal in _SIGNALS)


def read(content: dict[str, Any]) -> Export:
    spans, ignored, malformed = [], 0, 0
    for record, is_event, names in _records(content):
        attributes = _of_event(record) if is_event else _of_span(record)
        is_wanted = conventions.of(attributes) is not None
        span = _span(record, is_event, names | _names(attributes))
        ignored, malformed = ignored + (not is_wanted), malformed + (is_wanted and not span)
        if span and (is_wanted or span.is_root or (span.names and not is_event)):
            span.attributes = dump(attributes) if is_wanted else b""
            spans.append(span)
    return Export(spans, ignored, malformed)


def _records(content: dict[str, Any]) -> Iterator[tuple[dict[str, Any], bool, dict[str, str]]]:
    for resources, scopes, records in _SIGNALS:
        for resource in dicts(content.get(resources)):
            names = _names(_pairs(dig(resource, "resource", "attributes")))
            for scope in dicts(resource.get(scopes)):
                yield from ((record, records == "logRecords", names) for record in dicts(scope.get(records)))


def _of_span(span: dict[str, Any]) -> dict[str, Any]:
    attributes = _pairs(span.get("attributes"))
    for event in dicts(span.get("events")):
        attributes |= _pairs(event.get("attributes")) if event.get("name") == gen_ai.EVENT else {}
    return attributes


def _of_event(record: dict[str, Any]) -> dict[str, Any]:
    attributes = _pairs(record.get("attributes"))
    if gen_ai.EVENT not in (record.get("eventName"), attributes.get("event.name")):
        return {}
    return _pairs(dig(record, "body", "kvlistValue", "values")) | attributes


def _span(record: dict[str, Any], is_event: bool, names: dict[str, str]) -> Span | None:
    trace, own = _id(record.get("traceId"), 16), _id(record.get("spanId"), 8)
    start, end = _time(record.get("startTimeUnixNano")), _time(record.get("endTimeUnixNano"))
    if is_event:
        start = end = _time(record.get("timeUnixNano")) or _time(record.get("observedTimeUnixNano"))
    if not (trace and own and 0 < start <= end):
        return None
    span = Span(trace=trace, id=own, start=start, end=end, names=names, is_event=is_event)
    span.is_root = not (is_event or _id(record.get("parentSpanId"), 8))
    span.lacks_attributes = record.get("droppedAttributesCount") not in (None, 0, "0")
    if dig(record, "status", "code") in (2, "STATUS_CODE_ERROR"):
        span.error = (text(record, "status", "message") or "")[:2000]
    return span


def _names(attributes: dict[str, Any]) -> dict[str, str]:
    return {name: value[:_MAX_NAME_LENGTH] for name in _NAMES if (value := text(attributes, name))}


def _id(written: Any, size: int) -> str:
    """OTLP has it in hex. Tools that use protobuf's own JSON mapping write base64."""
    with contextlib.suppress(ValueError, TypeError):
        raw = bytes.fromhex(written) if len(written) == 2 * size else base64.b64decode(written, validate=True)
        return raw.hex() if len(raw) == size and any(raw) else ""
    return ""


def _time(written: Any) -> float:
    if isinstance(written, int | Decimal):
        return float(written) / 1e9 if 0 < written < 2**64 else 0
    return int(written) / 1e9 if isinstance(written, str) and _TIME.fullmatch(written) else 0


def _pairs(listed: Any) -> dict[str, Any]:
    return {key: _value(pair.get("value")) for pair in dicts(listed) if isinstance(key := pair.get("key"), str)}


def _value(held: Any) -> Any:
    if not isinstance(held, dict):
        return None
    if "arrayValue" in held:
        return [_value(item) for item in dicts(dig(held, "arrayValue", "values"))]
    if "kvlistValue" in held:
        return _pairs(dig(held, "kvlistValue", "values"))
    if isinstance(number := held.get("intValue"), str) and re.fullmatch(r"-?\d{1,19}", number):
        return int(number)
    return next((held[kind] for kind in ("stringValue", "intValue", "doubleValue", "boolValue") if kind in held), None)
