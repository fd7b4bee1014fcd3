"""Describes orders and differences in words that a clinician can read and act on without knowing FHIR."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from readback_rules.changes import patches, values_in_words, wholes
from readback_rules.changes.fhirpath_patch import Inapplicable
from readback_rules.changes.wholes import Leaf
from readback_rules.events import Difference
from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.resources import what_is_ordered
from readback_rules.fhir.types import ORDERS
from readback_rules.fhir.writes import Write
from readback_rules.orders import describing

_MAX_LENGTH = 120
_MAX_PARTS = 3
_MAX_WHOLES = 50  # Beyond these, which nobody is shown, differences are only counted.
_SIDES = ("sent", "the record holds")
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
        (r"^dosage.*\.method\b", "method"),
        (r"^dosage.*\.site\b", "site"),
        (r"^dosage|^patientInstruction", "instructions"),
        (r"^(subject|patient)\b", "patient"),
        (r"^medication", "drug"),
        (r"^occurrence", "time"),
        (r"^value|^component", "value"),
    )
]


class Contrast(NamedTuple):
    """One element in words, as it was sent and as it is stored."""

    name: str
    sent: str
    stored: str
    clinical: bool
    paths: list[str]  # of its differences

    def in_words(self, names: tuple[str, str] = _SIDES) -> str:
        return f"{self.name}: {names[0]} {self.sent}, {names[1]} {self.stored}"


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
            f"{element_name(path)} {'removed' if value is None else f'to {_new_value(value, path, earlier)}'}"
            for path, value in patches.changes(write.patch)
        ]
        return f"a change ({listed(changes)}) to {what}" if changes else f"a change to {what}"
    return f"the deletion of {what}" if write.action == "delete" else what


def as_patched(patch: Any, earlier: Resource | None, stored: Resource | None) -> Resource | None:
    """Return the resource that a patch asked for, if that can be worked out."""
    try:
        return patches.apply(patch, earlier, stored or {}) if earlier and isinstance(patch, dict | list) else None
    except Inapplicable:
        return None


def describe_differences(
    differences: Sequence[Difference], sent: Resource | None, stored: Resource | None, names: tuple[str, str] = _SIDES
) -> str:
    """Return a text such as "Dose: sent 10 mg, the record holds 100 mg", with the clinical differences first."""
    said = listed([one.in_words(names) for one in contrasts(differences, sent, stored)])
    return said[:1].upper() + said[1:]


def contrasts(differences: Sequence[Difference], sent: Resource | None, stored: Resource | None) -> list[Contrast]:
    """Describe each whole element that differs, once. Without the resources, only the leaves can be described."""
    groups: dict[tuple[wholes.Path, str], list[tuple[wholes.Path, Difference]]] = {}
    for number, one in enumerate(sorted(differences, key=lambda one: not one.clinical)):
        path = wholes.around(one, sent, stored) if number < _MAX_WHOLES else wholes.steps(one.path)
        groups.setdefault((path[:-1], wholes.stem(str(path[-1])) if path else ""), []).append((path, one))
    found: dict[tuple[str, str, str], Contrast] = {}
    for number, group in enumerate(groups.values()):
        contrast = _contrast(group, sent, stored) if number < _MAX_WHOLES else _contrast(group, None, None)
        first = found.setdefault(contrast[:3], contrast)
        if first is not contrast:
            first.paths.extend(contrast.paths)
    return list(found.values())


def _contrast(group: list[tuple[wholes.Path, Difference]], sent: Resource | None, stored: Resource | None) -> Contrast:
    was: dict[wholes.Path, list[Leaf]] = {}  # It has two paths if a choice element changed its type.
    now: dict[wholes.Path, list[Leaf]] = {}
    for path, one in group:
        rest = wholes.steps(one.path)[len(path) :]
        was.setdefault(path, []).append(Leaf(rest, one.sent, one.stored))
        now.setdefault(path, []).append(Leaf(rest, one.stored, one.sent))
    left, right = _whole(was, sent, stored), _whole(now, stored, sent)
    is_recoded = any(".coding[" in one.path and one.path.endswith(".code") for _, one in group)
    shares_a_name = bool(set(left.lower().split(" / ")) & set(right.lower().split(" / ")))
    if left == right or (is_recoded and shares_a_name):  # The words leave out what differs, such as a name's code.
        left, right = (
            f"{_shortened(words)} ({_shortened(_leaves(side, True))})" for words, side in ((left, was), (right, now))
        )
    else:
        left, right = _from_where_they_part(left, right)
    whole = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in group[0][0]).removeprefix(".")
    return Contrast(element_name(whole), left, right, group[0][1].clinical, [one.path for _, one in group])


def _whole(side: dict[wholes.Path, list[Leaf]], resource: Resource | None, other: Resource | None) -> str:
    for path, leaves in side.items():
        if (node := wholes.find(resource, path, leaves, other)) is not None:
            return values_in_words.describe(node, _field(path))
    if all(leaf.value is None and not leaf.path for leaves in side.values() for leaf in leaves):
        return values_in_words.describe(wholes.in_place_of(resource, next(iter(side))))
    return _leaves(side, False)


def _leaves(side: dict[wholes.Path, list[Leaf]], with_names: bool) -> str:
    said = []
    for path, leaves in side.items():
        for leaf in leaves:
            name = _field((*path, *leaf.path))
            if with_names and name == "data" and len(leaves) > 1:
                continue  # The document's words have been given already.
            if leaf.value is None:
                said += [f"no {_spaced(name)}"] * with_names
            elif with_names and (code := text(leaf.value, "code") or text(leaf.value, "coding", "code")):
                said.append(f"code {code}")
            else:
                is_named = with_names or (name == "code" and "coding" in (*path, *leaf.path))
                said.append(f"{_spaced(name)} " * is_named + values_in_words.describe(leaf.value, name))
    return ", ".join(dict.fromkeys(said)) or "nothing"


def _field(path: wholes.Path) -> str:
    return next((step for step in reversed(path) if isinstance(step, str)), "")


def _from_where_they_part(left: str, right: str) -> tuple[str, str]:
    """Shorten two texts so that the first place where they differ is still shown."""
    pairs = enumerate(zip(left, right, strict=False))
    shared = next((place for place, (one, other) in pairs if one != other), min(len(left), len(right)))
    if max(len(left), len(right)) > _MAX_LENGTH and shared > _MAX_LENGTH // 2:
        start = shared - _MAX_LENGTH // 3
        start = left.find(" ", start, shared) + 1 or start
        left, right = f"…{left[start:]}", f"…{right[start:]}"
    return _shortened(left), _shortened(right)


def element_name(path: str) -> str:
    for pattern, name in _ELEMENTS:
        if pattern.search(path):
            return name
    return _spaced(re.split(r"[.\[]", path)[0])


def listed(parts: list[str], separator: str = "; ") -> str:
    more = len(parts) - _MAX_PARTS
    return separator.join(parts[:_MAX_PARTS]) + (f"; and {more} more" if more > 0 else "")


def _new_value(value: Any, path: str, earlier: Resource | None) -> str:
    """Describe what a patch sets. A bare number takes the unit that the element had."""
    holder: Any = earlier
    for name, index in re.findall(r"(\w+)|\[(\d{1,9})\]", path.removesuffix(".value")):
        holder = dig(holder, name) if name else next(iter(dicts(holder)[int(index) :]), None)
    if path.endswith(".value") and isinstance(holder, dict):
        value = holder | {"value": value}
    return _shortened(values_in_words.describe(value, _field(wholes.steps(path))))


def _spaced(name: str) -> str:
    return _shortened(values_in_words.spaced(name))


def _shortened(words: str) -> str:
    words = " ".join(words[: 4 * _MAX_LENGTH].split())
    return words if len(words) <= _MAX_LENGTH else words[: _MAX_LENGTH - 1] + "…"
