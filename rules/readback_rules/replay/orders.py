"""An order by its meaning: who gets what, how much, how and when. The time of writing and all notes are left out."""

import functools
import re
from datetime import UTC
from typing import Any, NamedTuple

import msgspec

from readback_rules.changes import patches
from readback_rules.conversation import notes
from readback_rules.conversation.calls import STOPPED, RequestedWrite, writes_at
from readback_rules.fhir import bodies
from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.resources import key_of, meanings, subject_of, what_is_ordered
from readback_rules.fhir.values import moment
from readback_rules.orders import describing, model
from readback_rules.replay import order_attributes

CLOSE = 300  # seconds within which two times of giving are the same, since agents work them out from their clock

_WRITTEN = ("authoredOn", "recordedDate", "recorded", "created", "issued", "sent", "date", "effectiveDateTime")
# These are read apart from the rest, or not at all, so that the rest is the same in many orders.
_APART = frozenset({*_WRITTEN, *model.TIMES_OF_GIVING, "id", "meta", "identifier", "subject", "patient", "note", "text",
                    "encounter", "content", "payload", "requester", "reasonCode", "reasonReference"})  # fmt: skip
_OF_ATTRIBUTES = ("resourceType", "status", "intent", "priority", "dosage", "value")
_NAMELESS = (*notes.TYPES, "Appointment")
_TRAILING_ZEROS = re.compile(rb"\.(\d*?)0+(?=[,}\]])")
_encode = msgspec.json.Encoder(decimal_format="number", order="sorted").encode


class Name(NamedTuple):
    shown: str
    codes: frozenset[str] = frozenset()
    labels: frozenset[str] = frozenset()


class Time(NamedTuple):
    is_end: bool
    shown: str
    instant: float | None  # None for a date
    is_now: bool  # it is the time of writing


class Order(NamedTuple):
    act: str  # order, change, stop or an operation's name
    resource_type: str
    target: str  # of a stop or a patch
    patient: str
    name: Name
    attributes: tuple[tuple[str, str], ...] = ()
    times: tuple[Time, ...] = ()
    content: bytes = b""  # its code, value, dose, rate and route, as they were written


def canonical(content: Any) -> bytes:
    """The same for JSON that differs in the order of keys, or as 1 does from 1.0."""
    return _TRAILING_ZEROS.sub(lambda found: b"." + found[1] if found[1] else b"", _encode(content))


def of_request(method: str, url: str, body: Any, held: Resource | None = None) -> list[Order]:
    """`held` is what a patch made of a resource, or what a delete took, where that is known."""
    if method == "POST" and "$" not in url and text(body, "resourceType") not in (None, "Bundle"):
        return [_of_resource("order", body)]  # wherever it was sent
    found = []
    for write in writes_at(method, url, _without_placeholders(body)):
        kind = write.resource_type
        target = f"{kind}/{write.resource_id}" if write.resource_id else f"{kind}?{write.condition}"
        if write.action == "operation":
            found.append(_as_written(write.operation or "operation", kind, write.resource_id or "", body))
        elif write.action == "patch" and not held:
            changes = dict(patches.changes(write.patch))
            is_stop = changes.get("status") in STOPPED
            found.append(_stop(target, changes) if is_stop else _as_written("change", kind, target, changes))
        else:
            found.append(
                _of_write(
                    write.action, key_of(held) if held else target, held or write.resource or {"resourceType": kind}
                )
            )
    return found


def of_requested_write(requested: RequestedWrite) -> Order:
    return _of_write(
        requested.action,
        requested.resource_id and f"{requested.resource_type}/{requested.resource_id}",
        requested.resource,
    )


def _without_placeholders(body: Any) -> Any:
    """A Bundle's placeholders are random. Each gives way to what it stands for."""
    entries = [entry for entry in dicts(dig(body, "entry")) if (text(entry, "fullUrl") or "").startswith("urn:")]
    if not entries:
        return body
    written = bodies.dump(body)
    for entry in entries[:200]:
        made = next(iter(dicts(entry.get("resource"))), {})
        name = f"urn:{made.get('resourceType')}:{min(meanings(what_is_ordered(made)), default='new')}"
        written = written.replace(bodies.dump(entry["fullUrl"]), bodies.dump(name))
    return bodies.load(written)


def _of_write(action: str, target: str | None, resource: Resource) -> Order:
    if action == "create":
        return _of_resource("order", resource)
    if action == "delete" or resource.get("status") in STOPPED:
        return _stop(target, resource) if target else _of_resource("stop", resource)._replace(attributes=())
    order = _of_resource("change", resource)
    return order if order.name.shown else order._replace(target=target or "")


def _stop(target: str, resource: Resource) -> Order:
    act = "hold" if resource.get("status") == "on-hold" else "stop"
    name = _name(resource)
    return Order(act, re.split("[/?]", target)[0], target, "", name, content=_content(resource))


def _as_written(act: str, resource_type: str, target: str, content: Any) -> Order:
    if isinstance(content, dict):
        content = {
            name: value for name, value in content.items() if re.split(r"[.\[]", name)[0] not in (*_WRITTEN, "note")
        }
    written = canonical(content)
    shown = written[:200].decode(errors="replace") + order_attributes.CODED + written.decode()
    return Order(act, resource_type, target, "", Name(""), (("details", shown),), content=written)


def _of_resource(act: str, resource: Resource) -> Order:
    name, found, content, bounds = _read(_encode({key: value for key, value in resource.items() if key not in _APART}))
    given = model.stated_times(resource) + bounds
    written = next(filter(None, (_instant(resource.get(key)) for key in _WRITTEN)), None) if given else None
    times = tuple(
        Time(is_end, one, at := _instant(one), at is not None and written is not None and abs(at - written) < CLOSE)
        for is_end, one in given
    )
    return Order(act, str(resource.get("resourceType")), "", _patient(resource), name, found, times, content)


def _name(resource: Resource) -> Name:
    what = what_is_ordered(resource)
    codings = dicts(dig(what, "coding"))
    labels = (what, text(what, "text"), text(what, "display"), *(one.get("display") for one in codings))
    return Name(
        describing.concept(what) or "",
        meanings(what) if text(what, "reference") or any(one.get("code") for one in codings) else frozenset(),
        frozenset(" ".join(label.lower().split()) for label in labels if isinstance(label, str) and label.strip()),
    )


@functools.lru_cache(2**14)
def _read(written: bytes) -> tuple[Name, tuple[tuple[str, str], ...], bytes, list[tuple[bool, str]]]:
    order = model.parse(resource := bodies.load(written))
    name = _name(resource)
    found = order_attributes.of_order(order, "" if name.codes else name.shown)
    rest = {key: value for key, value in resource.items() if not key.startswith(_OF_ATTRIBUTES)}
    if not name.shown and rest and str(resource.get("resourceType")) not in _NAMELESS:  # such as a care plan
        found["content"] = order_attributes.coded(bodies.dump(rest).decode(), rest)
    return name, tuple(found.items()), _content(resource), order.times


def _content(resource: Resource) -> bytes:
    lines = dicts(resource.get("dosageInstruction"))
    holders = (
        resource,
        *dicts(resource.get("component")),
        *lines,
        *(one for line in lines for one in dicts(line.get("doseAndRate"))),
    )
    values = [
        value
        for holder in holders
        for name, value in sorted(holder.items())
        if name.startswith(("value", "doseQ", "doseR", "rate", "route"))
    ]
    unstructured = [line.get("text") for line in lines if not any(name.startswith("dose") for name in line)]
    return canonical(_without_displays([what_is_ordered(resource), values, unstructured]))


def _without_displays(node: Any) -> Any:
    if isinstance(node, list):
        return [_without_displays(item) for item in node]
    if not isinstance(node, dict):
        return node
    if "value" in node:
        return [node["value"], node.get("unit") or node.get("code")]
    return {name: _without_displays(value) for name, value in node.items() if name != "display"}


def _patient(resource: Resource) -> str:
    reference = (
        subject_of(resource) or text(resource, "subject") or text(resource, "subject", "identifier", "value") or ""
    )
    if reference.startswith("urn:"):
        return "a new patient"
    if reference.count("/") == 1 or not reference:
        return reference
    return address.key if (address := parse_address(reference)) else f"Patient/{reference}"


def _instant(value: Any) -> float | None:
    found = moment(value)
    return (found if found.tzinfo else found.replace(tzinfo=UTC)).timestamp() if found else None
