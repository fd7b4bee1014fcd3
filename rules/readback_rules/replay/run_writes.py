"""The writes of a run, as reruns compare them. Times of writing, ids and notes are left out, since they always vary."""

import functools
import re
from typing import Any, NamedTuple

import msgspec

from readback_rules.changes import patches
from readback_rules.conversation import notes
from readback_rules.conversation.calls import STOPPED, RequestedWrite, writes_at
from readback_rules.fhir import bodies
from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.resources import key_of, meanings, what_is_ordered
from readback_rules.orders import attributes, identity, model
from readback_rules.orders.identity import TIMES_OF_WRITING, OrderName, TimeOfGiving

# These elements are read separately or not at all. Without them many writes are equal, so that `_parsed` can be cached.
_UNCACHED = frozenset({*TIMES_OF_WRITING, *model.TIMES_OF_GIVING}).union(
    ("id", "meta", "identifier", "subject", "patient", "note", "text", "encounter", "content", "payload"),
    ("requester", "reasonCode", "reasonReference"),
)
_IN_ATTRIBUTES = ("resourceType", "status", "intent", "priority", "dosage", "value")
_FREE_TEXT_TYPES = (*notes.TYPES, "Appointment")
_TRAILING_ZEROS = re.compile(rb"\.(\d*?)0+(?=[,}\]])")
_encode = msgspec.json.Encoder(decimal_format="number", order="sorted").encode


class RunWrite(NamedTuple):
    act: str  # order, change, stop, hold or an operation's name
    resource_type: str
    target: str  # the resource that is stopped or patched
    patient: str
    name: OrderName
    attributes: tuple[tuple[str, str], ...] = ()
    times: tuple[TimeOfGiving, ...] = ()
    content: bytes = b""  # its code, value, dose, rate and route, as they were written


def canonical(content: Any) -> bytes:
    """Encode JSON so that the order of keys makes no difference, and 1.0 equals 1."""
    return _TRAILING_ZEROS.sub(lambda found: b"." + found[1] if found[1] else b"", _encode(content))


def of_request(method: str, url: str, body: Any, held: Resource | None = None) -> list[RunWrite]:
    """Return a request's writes. `held` is the resource after a patch or before a delete, if that is known."""
    if method == "POST" and "$" not in url and text(body, "resourceType") not in (None, "Bundle"):
        return [_of_resource("order", body)]  # even if it was sent to the wrong endpoint
    found = []
    for write in writes_at(method, url, _without_placeholders(body)):
        kind = write.resource_type
        target = f"{kind}/{write.resource_id}" if write.resource_id else f"{kind}?{write.condition}"
        if write.action == "operation":
            found.append(_as_written(write.operation or "operation", kind, write.resource_id or "", body))
        elif held:
            found.append(_of_write(write.action, key_of(held), held))
        elif write.action == "patch":
            changes = dict(patches.changes(write.patch))
            is_stop = changes.get("status") in STOPPED
            found.append(_stop(target, changes) if is_stop else _as_written("change", kind, target, changes))
        else:
            found.append(_of_write(write.action, target, write.resource or {"resourceType": kind}))
    return found


def of_requested_write(requested: RequestedWrite) -> RunWrite:
    target = f"{requested.resource_type}/{requested.resource_id}" if requested.resource_id else ""
    return _of_write(requested.action, target, requested.resource)


def _without_placeholders(body: Any) -> Any:
    """Replace each of a Bundle's random `urn:` placeholders with one made of its resource's type and code."""
    entries = [entry for entry in dicts(dig(body, "entry")) if (text(entry, "fullUrl") or "").startswith("urn:")]
    if not entries:
        return body
    written = bodies.dump(body)
    for entry in entries[:200]:
        made = next(iter(dicts(entry.get("resource"))), {})
        name = f"urn:{made.get('resourceType')}:{min(meanings(what_is_ordered(made)), default='new')}"
        written = written.replace(bodies.dump(entry["fullUrl"]), bodies.dump(name))
    return bodies.load(written)


def _of_write(action: str, target: str, resource: Resource) -> RunWrite:
    if action == "create":
        return _of_resource("order", resource)
    if action == "delete" or resource.get("status") in STOPPED:
        return _stop(target, resource) if target else _of_resource("stop", resource)._replace(attributes=())
    write = _of_resource("change", resource)
    return write if write.name.shown else write._replace(target=target)


def _stop(target: str, resource: Resource) -> RunWrite:
    act = "hold" if resource.get("status") == "on-hold" else "stop"
    return RunWrite(act, re.split("[/?]", target)[0], target, "", identity.name(resource), content=_content(resource))


def _as_written(act: str, resource_type: str, target: str, content: Any) -> RunWrite:
    """Return a write that is compared by its JSON, since its meaning is not known."""
    if isinstance(content, dict):
        ignored = (*TIMES_OF_WRITING, "note")
        content = {name: value for name, value in content.items() if re.split(r"[.\[]", name)[0] not in ignored}
    written = canonical(content)
    details = written[:200].decode(errors="replace") + attributes.CODED + written.decode()
    return RunWrite(act, resource_type, target, "", OrderName(""), (("details", details),), content=written)


def _of_resource(act: str, resource: Resource) -> RunWrite:
    cached = {key: value for key, value in resource.items() if key not in _UNCACHED}
    name, found, content, dosage_times = _parsed(_encode(cached))
    times = identity.times_of_giving(resource, model.stated_times(resource) + dosage_times)
    return RunWrite(act, str(resource.get("resourceType")), "", identity.patient(resource), name, found, times, content)


@functools.lru_cache(2**14)
def _parsed(written: bytes) -> tuple[OrderName, tuple[tuple[str, str], ...], bytes, list[tuple[bool, str]]]:
    resource = bodies.load(written)
    order, name = model.parse(resource), identity.name(resource)
    found = attributes.of_order(order, "" if name.codes else name.shown)
    rest = {key: value for key, value in resource.items() if not key.startswith(_IN_ATTRIBUTES)}
    if not name.shown and rest and str(resource.get("resourceType")) not in _FREE_TEXT_TYPES:  # such as a care plan
        found["content"] = attributes.coded(bodies.dump(rest).decode(), rest)
    return name, tuple(found.items()), _content(resource), order.times


def _content(resource: Resource) -> bytes:
    """Return what the `content` measure compares. It is not parsed, since that measure is of how things are written."""
    lines = dicts(resource.get("dosageInstruction"))
    doses = [one for line in lines for one in dicts(line.get("doseAndRate"))]
    holders = (resource, *dicts(resource.get("component")), *lines, *doses)
    elements = [element for holder in holders for element in sorted(holder.items())]
    values = [value for name, value in elements if name.startswith(("value", "doseQ", "doseR", "rate", "route"))]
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
