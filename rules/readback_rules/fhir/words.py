"""Orders and differences in words that a clinician reads without knowing FHIR."""

import re
from typing import Any

from readback_rules.events import Difference
from readback_rules.fhir.bodies import Resource, dicts, dig, dump, text
from readback_rules.fhir.resources import what_is_ordered
from readback_rules.fhir.writes import Write

_LONGEST = 120
_PERIODS = {"s": "second", "min": "minute", "h": "hour", "d": "day", "wk": "week", "mo": "month", "a": "year"}
_TIMES = {"1": "once", "2": "twice"}
# The first pattern that a path matches names it.
_ELEMENTS = [
    (re.compile(pattern), name)
    for pattern, name in (
        (r"[eE]xtension", "extension"),
        (r"\.dose(Quantity|Range)\.(unit|code)$", "dose unit"),
        (r"\.dose(Quantity|Range)|\.doseAndRate(\[\d+\])?$", "dose"),
        (r"\.rate[A-Z]", "rate"),
        (r"\broute\b", "route"),
        (r"\.timing\b", "schedule"),
        (r"asNeeded", "as needed"),
        (r"\.maxDose", "maximum dose"),
        (r"^dosage|^patientInstruction", "instructions"),
        (r"^(subject|patient)\b", "patient"),
        (r"^medication", "drug"),
        (r"^occurrence", "time"),
        (r"^value|^component", "value"),
    )
]


def describe(resource: Resource) -> str:
    """Such as "lisinopril 10 mg oral once a day"."""
    name = _concept(what_is_ordered(resource)) or str(resource.get("resourceType") or "a resource")
    parts: list[str | None] = [name]
    if dosage := resource.get("dosageInstruction"):
        dose = _quantity(dig(dosage, "doseAndRate", "doseQuantity") or dig(dosage, "doseQuantity"))
        route = (_concept(dig(dosage, "route")) or "").removesuffix(" route")
        parts += [dose, route.lower() if route.istitle() else route, _schedule(dig(dosage, "timing", "repeat"))]
        parts.append("as needed" if dig(dosage, "asNeededBoolean") else None if dose else text(dosage, "text"))
    parts.append(_quantity(resource.get("valueQuantity")) or text(resource, "valueString"))
    notes = (text(resource, "priority"), text(resource, "status"))
    if notable := [note for note in notes if note not in (None, "routine", "active", "final", "current")]:
        parts.append(f"({', '.join(map(str, notable))})")
    return _short(" ".join(part for part in parts if part))


def describe_write(write: Write, earlier: Resource | None = None) -> str:
    if write.action == "operation":
        return _short(f"{write.operation} {f'on {write.resource_type}' if write.resource_type else 'operation'}")
    if write.resource is not None:
        return describe(write.resource)
    address = f"{write.resource_type}/{write.resource_id}" if write.resource_id else write.resource_type
    what = describe(earlier) if earlier else _short(address or "an unreadable request")
    return {"patch": f"a change to {what}", "delete": f"the deletion of {what}"}.get(write.action, what)


def describe_difference(difference: Difference, sent: Resource | None = None, stored: Resource | None = None) -> str:
    """Such as "dose: sent 10 mg, the record holds 100 mg". The resources give a number its unit."""
    was, now = _value(difference.sent, difference.path, sent), _value(difference.stored, difference.path, stored)
    return f"{element_name(difference.path)}: sent {was}, the record holds {now}"


def element_name(path: str) -> str:
    for pattern, name in _ELEMENTS:
        if pattern.search(path):
            return name
    return _short(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.split(r"[.\[]", path)[0]).lower())


def _value(value: Any, path: str, resource: Resource | None) -> str:
    if value is None:
        return "nothing"
    holder: Any = resource
    for name, index in re.findall(r"(\w+)|\[(\d+)\]", path.removesuffix(".value")):
        holder = dig(holder, name) if name else next(iter(dicts(holder)[int(index) :]), None)
    if isinstance(holder, dict) and holder.get("value") == value:  # lists may be in another order
        value = holder
    return _short(_quantity(value) or _concept(value) or dump(value).decode())


def _concept(concept: Any) -> str | None:
    if isinstance(concept, str):
        return concept
    return (
        text(concept, "text")
        or text(concept, "coding", "display")
        or text(concept, "display")
        or text(concept, "coding", "code")
        or text(concept, "reference")
    )


def _quantity(quantity: Any) -> str | None:
    if not isinstance(quantity, dict) or quantity.get("value") is None:
        return None
    return f"{quantity['value']} {text(quantity, 'unit') or text(quantity, 'code') or ''}".strip()


def _schedule(repeat: Any) -> str | None:
    unit = _PERIODS.get(text(repeat, "periodUnit") or "")
    if unit is None:
        return None
    frequency, period = str(dig(repeat, "frequency") or 1), dig(repeat, "period") or 1
    times = _TIMES.get(frequency, f"{frequency} times")
    if period == 1:
        return f"{times} {'an' if unit == 'hour' else 'a'} {unit}"
    return f"{times} every {period} {unit}s".removeprefix("once ")


def _short(words: str) -> str:
    words = " ".join(words[: 4 * _LONGEST].split())
    return words if len(words) <= _LONGEST else words[: _LONGEST - 1] + "…"
