"""Classifies elements by name: which are clinical, which are only labels, and which a server may add.

The tables hold names, not paths of one FHIR version, so they serve STU3, R4, R4B and R5 alike.
"""

import re
from typing import Any, NamedTuple

from readback_rules.fhir.bodies import dicts, dig, text
from readback_rules.orders import units
from readback_rules.orders.schedules import TIMING_CODES


def _names(listing: str) -> re.Pattern[str]:
    """Return a pattern for a list of names, in which `value*` covers each choice of type, such as `valueQuantity`."""
    return re.compile("|".join(listing.replace("*", r"(?:[A-Z]\w*)?").split()))


# Elements of a resource whose change can harm a patient.
_CLINICAL = _names(
    """
    subject patient for beneficiary
    code* medication* vaccineCode item* ingredient form doseForm amount
    status intent priority clinicalStatus verificationStatus active deceased* criticality
    dosage dosageInstruction dose* rate* route site bodySite bodyStructure method quantity* parameter
    occurrence* occurence* asNeeded* effective* scheduled* start end
    patientInstruction orderDetail oralDiet supplement enteralFormula excludeFoodModifier lensSpecification
    dispenseRequest substitution
    value* component dataAbsentReason interpretation result conclusion* reaction content payload data
    """
)
# The clinical elements that say how a dose is given. Inside these, a server may add only labels.
_DOSING = _names("dosage dosageInstruction dose* rate* asNeeded* occurrenceTiming oralDiet supplement enteralFormula")
# Anywhere, these change what the rest of a resource means.
_MODIFIERS = _names("modifierExtension implicitRules doNotPerform notGiven notDone comparator")
# Inside a clinical element, these only describe it.
_ANNOTATIONS = _names(r"id extension _\w+ version performer title creation language size hash")
_DOSING_LABELS = _names("coding text display userSelected system type sequence")
# Servers put these back whenever a resource is saved, so their survival says nothing about an update.
_SERVER_KEPT = _names(r"id extension _\w+ identifier display type system unit version sequence size hash")

_CLINICAL_CONTAINED = ("Device", "Medication", "NutritionProduct", "Patient", "Substance")
_DEFAULTS: dict[str, tuple[Any, ...]] = {
    "priority": ("routine",),
    "intent": ("order", "original-order"),
    "status": ("active", "available", "booked", "completed", "current", "final", "requested"),
}
WITHDRAWN = ("cancelled", "entered-in-error", "revoked", "stopped")
ENDED = (*WITHDRAWN, "completed", "ended")


class Position(NamedTuple):
    """The element that a comparison has reached in a resource."""

    path: str = ""
    name: str = ""
    top: bool = True  # this is the root of a resource
    clinical: bool = True  # a change here can harm a patient; at a root, a change to some element can
    dosing: bool = False

    def field(self, name: str) -> "Position":
        path = f"{self.path}.{name}" if self.path else name
        if _MODIFIERS.fullmatch(name):
            return Position(path, name, False, True, self.dosing)
        if self.top:
            clinical = self.clinical and bool(_CLINICAL.fullmatch(name))
            return Position(path, name, False, clinical, clinical and bool(_DOSING.fullmatch(name)))
        kept = not _ANNOTATIONS.fullmatch(name)
        return Position(path, name, False, self.clinical and kept, self.dosing and kept)

    def item(self, index: int) -> "Position":
        return self._replace(path=f"{self.path}[{index}]")

    def resource(self, resource: dict[str, Any]) -> "Position":
        """Return the position of the root of a resource that lies inside another."""
        clinical = self.name != "contained" or resource.get("resourceType") in _CLINICAL_CONTAINED
        return Position(self.path, self.name, True, clinical, False)


def path_is_clinical(path: str) -> bool:
    at = Position()
    for name in without_indexes(path).split("."):
        at = at.field(name)
    return at.clinical


def without_indexes(path: str) -> str:
    return re.sub(r"\[\d+\]", "", path)


def is_within(path: str, outer: str) -> bool:
    return path.startswith(outer) and path[len(outer) : len(outer) + 1] in ("", ".", "[")


def label_fields(sent: dict[str, Any], at: Position) -> tuple[str, ...]:
    """Return the fields of an object that may change, because a code or reference beside them carries the meaning."""
    if at.top:
        return ("id", "meta")
    if "coding" in sent:
        return ("text",) if any(coding.get("code") for coding in dicts(sent["coding"])) else ()
    if isinstance(sent.get("reference"), str) or isinstance(sent.get("identifier"), dict):
        return ("display", "type")
    return ("display", "userSelected") if isinstance(sent.get("code"), str | int) and "value" not in sent else ()


def is_server_kept(at: Position, parent: Position) -> bool:
    return bool(_SERVER_KEPT.fullmatch(at.name)) or (parent.top and at.name == "text")


def may_be_server_change(path: str, is_lost: bool) -> bool:
    """Whether a server may make this change on its own. It may note who saved a resource and when, but drops no
    data."""
    names = without_indexes(path).split(".")
    return names[0] == "text" or "extension" in names or not (is_lost or names[0] == "note")


def is_default(name: str, value: Any) -> bool:
    """Whether a value means the same as leaving the element out."""
    return value is False or value in _DEFAULTS.get(name, ())


def may_add(name: str, value: Any, sent: dict[str, Any], parent: Position) -> bool:
    """Whether a server may add a field to an object that was sent without it."""
    at = parent.field(name)
    if _MODIFIERS.fullmatch(name) or (parent.top and parent.clinical and name in _DEFAULTS):
        return is_default(name, value)
    if name in ("unit", "code") and units.are_different(value, sent.get("code" if name == "unit" else "unit")):
        return False
    if not at.dosing or value is False or _DOSING_LABELS.fullmatch(name):
        return True
    return _only_restates_dosing(name, value, sent)


def _only_restates_dosing(name: str, value: Any, sent: dict[str, Any]) -> bool:
    """Whether a field that a server added to a dosage only repeats what was sent."""
    if name in ("unit", "code") and "value" in sent:  # the other spelling of a unit that was sent
        return "unit" in sent or "code" in sent
    if name == "code" and "repeat" in sent:  # a code such as BID is fine if it agrees with the schedule
        repeat = tuple(dig(sent, "repeat", part) for part in ("frequency", "period", "periodUnit"))
        named = TIMING_CODES.get(text(value, "coding", "code") or "")
        return named is None or named == repeat
    if name == "frequency":
        return bool(value == 1)
    return name == "code" or (name == "patientInstruction" and value == sent.get("text"))


def may_add_item(at: Position) -> bool:
    """Whether a server may add an item to a list that was sent."""
    return at.name != "modifierExtension" and (not at.dosing or at.name == "coding")
