"""Decides from FHIR's definitions which elements are clinical, which means that a change to one can harm a patient.

The first rule that applies to an element decides. Everything inside a datatype follows the element that has that type,
except for its labels. A backbone element is only a group, so each of its own elements is judged by these rules.

    clinical    it is a modifier, or describes a task or a part of a care plan
    clinical    it says who the patient is, what is meant, in which state, how urgent, or when
    clinical    it can hold an amount, a dosage, a schedule or a document
    not         it says who wrote or witnessed the resource, when, where or why, or how it is filed
    clinical    it is coded, a span of dates, or a link to a result or a site, and is in a resource about care, or else
                is among a resource's top-level summary elements

An element that can name the patient among others, as an appointment's participant does, is clinical when it does.
"""

import functools
import re
from typing import Any, NamedTuple

from readback_rules.fhir import structure, types
from readback_rules.fhir.bodies import as_list, text
from readback_rules.fhir.resources import SUBJECT_FIELDS
from readback_rules.fhir.structure import Element

WITHDRAWN = ("cancelled", "entered-in-error", "revoked", "stopped")
ENDED = (*WITHDRAWN, "completed", "ended")

_CLINICAL_ROLES = ("subject", "what", "status", "grade", "planned", "init", "done")
_CLINICAL_TYPES = {"Age", "Count", "Distance", "Duration", "Quantity", "Range", "Ratio", "SampledData"}
_CLINICAL_TYPES |= {"Attachment", "base64Binary", "Dosage", "Timing"}
_PLAIN_TYPES = {"boolean", "code", "CodeableConcept", "CodeableReference", "Coding", "date", "Period"}
_PLAIN_TYPES |= {"decimal", "integer", "positiveInt", "unsignedInt"}
_PLAIN_TYPES |= {f"Reference>{to}" for to in ("BodyStructure", "Medication", "Observation", "Patient", "Specimen")}
# FHIR files Consent under security, but it says what may be done to a patient.
_ABOUT_CARE = types.CLINICAL | {"Consent"}
# The definitions do not mark these. The first are read and acted on, and the second only explain or file a resource.
_ACTED_ON = re.compile(r"\w*[iI]nstructions?|conclusion|priority")
_PAPERWORK = re.compile(
    r"(?!dataAbsent)\w*[rR]eason\w*|category|courseOfTherapyType|language|(?:performer|reported|rendered)\w*"
)
_PLANS = ("CarePlan", "Task")  # their descriptions say what someone is to do
# Inside a datatype, these only describe it.
_LABELS = re.compile(r"id|extension|_\w+|version|title|creation|language|size|hash")
# These say how something is given, or what is allowed. Any addition to them changes that.
_INSTRUCTION = re.compile(r"dos(?:age|e(?!Form|Number|Status))\w*|rate\w*|asNeeded\w*")
_INSTRUCTION_BACKBONES = ("NutritionOrder.", "VisionPrescription.", "Consent.provision")
# Other contained resources are only background, such as the prescriber or the diagnosis that is the reason.
_CLINICAL_CONTAINED = types.ORDERS | {"Device", "Medication", "NutritionProduct", "Patient", "Substance"}


class Position(NamedTuple):
    """The element that a comparison has reached in a resource."""

    path: str = ""
    name: str = ""
    type: str = ""  # a line of the table in `fhir/structure.py`; empty for a string, or if it is not known
    element: Element = Element()
    top: bool = True  # this is the root of a resource
    clinical: bool = True  # a change here can harm a patient; in a resource or a backbone, a change to some element can
    is_instruction: bool = False

    @property
    def is_group(self) -> bool:
        return self.top or ("." in self.type and self.type.partition(".")[0] in types.RESOURCE_TYPES)

    def field(self, name: str) -> "Position":
        path = f"{self.path}.{name}" if self.path else name
        if self.is_group:
            element, clinical = _judged(self.type, name)
        else:
            element, clinical = structure.elements_of(self.type).get(name, Element()), not _LABELS.fullmatch(name)
        clinical = (clinical and self.clinical) or name == "modifierExtension"
        is_instruction = clinical and (self.is_instruction or _is_instruction(name, element))
        return Position(path, name, element.type, element, False, clinical, is_instruction)

    def item(self, index: int) -> "Position":
        return self._replace(path=f"{self.path}[{index}]")

    def resource(self, resource: dict[str, Any]) -> "Position":
        """Return the position of the root of a resource, which may lie inside another."""
        kind = text(resource, "resourceType") or ""
        return Position(self.path, self.name, kind, clinical=self.name != "contained" or kind in _CLINICAL_CONTAINED)

    def is_clinical(self, value: Any) -> bool:
        """Whether it can harm a patient if this value is gained or lost here."""
        if isinstance(value, list):
            return any(map(self.is_clinical, value))
        if isinstance(value, dict) and "resourceType" in value:
            return self.resource(value).clinical
        if self.clinical and self.is_group and isinstance(value, dict):
            return any(self.field(name).is_clinical(inner) for name, inner in value.items())
        return self.clinical or self.names_a_patient(value)

    def names_a_patient(self, value: Any) -> bool:
        if self.is_group and isinstance(value, dict):
            return any(self.field(name).names_a_patient(one) for name in value for one in as_list(value[name]))
        is_patient = text(value, "type") == "Patient" or "Patient" in re.split("[/?]", text(value, "reference") or "")
        return self.element.may_name_the_patient and is_patient


@functools.lru_cache(maxsize=4096)
def _judged(parent: str, name: str) -> tuple[Element, bool]:
    """Return an element of a resource or a backbone, and whether it is clinical.

    Agents put elements where FHIR has none, such as `dosage` in a MedicationRequest, and lenient servers drop them.
    Such an element is judged as it is in the resources that do have it.
    """
    if found := structure.elements_of(parent).get(name):
        return found, _is_clinical(parent, name, found)
    for other in ("Dosage", "MedicationRequest", "ServiceRequest", *sorted(_ABOUT_CARE)):
        for own, found in structure.elements_of(other).items():
            if name in (own, found.choice) and name != "text":
                return found, _is_clinical(other, own, found) or (other == "Dosage" and not _LABELS.fullmatch(name))
    return Element(), bool(re.match(r"(?:dos|medication|occur|value)", name))


def _is_clinical(parent: str, name: str, element: Element) -> bool:
    may_be = set(element.alternatives or element.types[:1])
    if element.is_modifier or name in SUBJECT_FIELDS or (name == "description" and parent.startswith(_PLANS)):
        return True
    if element.role in _CLINICAL_ROLES or may_be & _CLINICAL_TYPES:
        return not _PAPERWORK.fullmatch(name)
    if element.role not in ("", "class") or _PAPERWORK.fullmatch(name):
        return False
    if "." in element.type or _ACTED_ON.fullmatch(name):
        return True
    is_about_care = parent.partition(".")[0] in _ABOUT_CARE
    return bool(may_be & _PLAIN_TYPES) and (is_about_care or (element.is_summary and "." not in parent))


def _is_instruction(name: str, element: Element) -> bool:
    return (
        element.type in ("Dosage", "Timing")
        or element.type.startswith(_INSTRUCTION_BACKBONES)
        or bool(_INSTRUCTION.fullmatch(name))
    )


def path_is_clinical(path: str, resource_type: str = "") -> bool:
    """Whether a difference at a path is clinical, whatever its values. Without a type, any order's is assumed."""
    at = Position(type=resource_type)
    for name in without_indexes(path).split("."):
        at = at.field(name)
    return at.clinical


def without_indexes(path: str) -> str:
    return re.sub(r"\[\d+\]", "", path)


def is_within(path: str, outer: str) -> bool:
    return path.startswith(outer) and path[len(outer) : len(outer) + 1] in ("", ".", "[")
