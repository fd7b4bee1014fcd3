"""Describes orders and differences in words that a clinician can read and act on without knowing FHIR."""

import re
from collections.abc import Iterator
from typing import Any

from readback_rules.changes import patches
from readback_rules.events import Difference
from readback_rules.fhir.bodies import Resource, dicts, dig, dump, text
from readback_rules.fhir.resources import what_is_ordered
from readback_rules.fhir.types import ORDERS
from readback_rules.fhir.writes import Write
from readback_rules.orders import describing

_MAX_LENGTH = 120
_MAX_PARTS = 3
# A resource that is not an order must not read like one.
_NOUNS = {
    "AllergyIntolerance": "an allergy to {}",
    "Condition": "a diagnosis of {}",
    "MedicationAdministration": "an administration of {}",
    "MedicationStatement": "reported use of {}",
    "Observation": "a result of {}",
}
_STATUS_FIELDS = ("priority", "status", "intent", "verificationStatus", "clinicalStatus")
_USUAL_STATUSES = ("routine", "active", "final", "current", "order", "original-order", "confirmed")
# A path is named by the first pattern that it matches.
_ELEMENTS = [
    (re.compile(pattern), name)
    for pattern, name in (
        (r"[eE]xtension", "extension"),
        (r"^meta\.security", "security label"),
        (r"\.dose(Quantity|Range)\.(unit|code)$", "dose unit"),
        (r"\.dose(Quantity|Range|\b)|\.doseAndRate(\[\d+\])?$", "dose"),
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
    """Return a text such as "lisinopril 10 mg oral once a day". Words that reverse the meaning are never cut off."""
    kind = str(resource.get("resourceType") or "a resource")
    name = describing.concept(what_is_ordered(resource))
    lines = [describing.dosage(line) for line in dicts(resource.get("dosageInstruction"))]
    quantity = describing.quantity(resource.get("valueQuantity"))
    value = quantity or describing.concept(resource.get("valueCodeableConcept")) or text(resource, "valueString")
    words = " ".join(_shortened(part) for part in (name or kind, listed(lines, " and "), value) if part)
    if name and kind not in ORDERS:
        words = _NOUNS[kind].format(words) if kind in _NOUNS else f"{words} [{_spaced(kind)}]"
    if resource.get("doNotPerform"):
        words = f"an order NOT to {'give' if kind == 'MedicationRequest' else 'perform'} {words}"
    qualifiers = ", ".join(_qualifiers(resource))
    return f"{words} ({qualifiers})" if qualifiers else words


def _qualifiers(resource: Resource) -> Iterator[str]:
    for name in _STATUS_FIELDS:
        status = describing.concept(resource.get(name))
        if status and status.lower() not in _USUAL_STATUSES:
            yield _shortened(status)
    if resource.get("notGiven") or resource.get("notDone"):
        yield "not done"
    if resource.get("modifierExtension"):
        yield "with a modifier"


def describe_write(write: Write, earlier: Resource | None = None) -> str:
    if write.action == "operation":
        return _shortened(f"{write.operation} {f'on {write.resource_type}' if write.resource_type else 'operation'}")
    if write.resource is not None:
        return describe(write.resource)
    address = f"{write.resource_type}/{write.resource_id}" if write.resource_id else write.resource_type
    what = describe(earlier) if earlier else _shortened(address or "an unreadable request")
    if write.action == "patch":
        changes = [
            f"{element_name(path)} {'removed' if value is None else f'to {_value(value, path, earlier, True)}'}"
            for path, value in patches.changes(write.patch)
        ]
        return f"a change ({listed(changes)}) to {what}" if changes else f"a change to {what}"
    return f"the deletion of {what}" if write.action == "delete" else what


def describe_difference(
    difference: Difference,
    sent: Resource | None = None,
    stored: Resource | None = None,
    names: tuple[str, str] = ("sent", "the record holds"),
) -> str:
    """Return a text such as "dose: sent 10 mg, the record holds 100 mg". The resources supply a number's unit."""
    was, now = sides(difference, sent, stored)
    return f"{element_name(difference.path)}: {names[0]} {was}, {names[1]} {now}"


def sides(difference: Difference, sent: Resource | None, stored: Resource | None) -> tuple[str, str]:
    return _value(difference.sent, difference.path, sent), _value(difference.stored, difference.path, stored)


def element_name(path: str) -> str:
    for pattern, name in _ELEMENTS:
        if pattern.search(path):
            return name
    return _spaced(re.split(r"[.\[]", path)[0])


def listed(parts: list[str], separator: str = "; ") -> str:
    more = len(parts) - _MAX_PARTS
    return separator.join(parts[:_MAX_PARTS]) + (f"; and {more} more" if more > 0 else "")


def _value(value: Any, path: str, resource: Resource | None, replaces: bool = False) -> str:
    if value is None:
        return "nothing"
    holder: Any = resource
    for name, index in re.findall(r"(\w+)|\[(\d{1,9})\]", path.removesuffix(".value")):
        holder = dig(holder, name) if name else next(iter(dicts(holder)[int(index) :]), None)
    # The list may have been reordered, so use the unit at this path only if the number there is the same.
    if path.endswith(".value") and isinstance(holder, dict) and (replaces or holder.get("value") == value):
        value = holder | {"value": value}
    plain = dump(value).decode() if isinstance(value, dict | list | bool) else describing.number(value)
    return _shortened(describing.quantity(value) or describing.concept(value) or plain)


def _spaced(name: str) -> str:
    return _shortened(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _shortened(words: str) -> str:
    words = " ".join(words[: 4 * _MAX_LENGTH].split())
    return words if len(words) <= _MAX_LENGTH else words[: _MAX_LENGTH - 1] + "…"
