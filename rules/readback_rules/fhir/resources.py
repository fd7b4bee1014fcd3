"""Reads the few fields that Readback needs from any resource, in any FHIR version, however malformed."""

from typing import Any

from readback_rules.fhir import code_systems
from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource, dicts, dig, text

SUBJECT_FIELDS = ("subject", "patient", "for", "beneficiary")
ORDERED_ITEM_FIELDS = ("medicationCodeableConcept", "medicationReference", "medication", "code", "codeCodeableConcept",
         "codeReference", "vaccineCode", "itemCodeableConcept", "itemReference", "item", "type")  # fmt: skip


def key_of(resource: Resource) -> str:
    return f"{resource.get('resourceType')}/{resource.get('id')}"


def version_of(resource: Resource | None) -> str | None:
    version = dig(resource, "meta", "versionId")
    return str(version) if isinstance(version, str | int) else None


def version_number(version: str | None) -> int | None:
    """Return a version as a number. Return None for an opaque version, since those cannot be ordered."""
    return int(version) if version and version.isascii() and version.isdigit() and len(version) < 20 else None


def entries_of(bundle: Resource) -> list[Resource]:
    return dicts([entry.get("resource") for entry in dicts(bundle.get("entry"))])


def subject_of(resource: Resource | None) -> str | None:
    """Return the reference to the resource's subject, as it is written."""
    if resource is None:
        return None
    if resource.get("resourceType") == "Bundle":
        inner = (subject_of(entry) for entry in entries_of(resource) if entry.get("resourceType") != "Bundle")
        return next(filter(None, inner), None)
    for name in SUBJECT_FIELDS:
        if name in resource and (reference := text(resource[name], "reference")):
            return reference
    actors = (text(participant, "actor", "reference") for participant in dicts(resource.get("participant")))
    return next((actor for actor in actors if actor and "Patient/" in actor), None)


def patient_of(resource: Resource | None) -> str | None:
    """Return `Patient/ID`, if the resource names its patient by id."""
    if resource is not None and resource.get("resourceType") == "Patient":
        return key_of(resource) if text(resource, "id") else None
    address = parse_address(subject_of(resource) or "")
    return address.key if address and address.resource_type == "Patient" else None


def identifiers(resource: Resource) -> list[tuple[str, str]]:
    found = ((text(item, "system") or "", text(item, "value")) for item in dicts(resource.get("identifier")))
    return [(system, value) for system, value in found if value]


def numbers_of(resource: Resource) -> list[str]:
    """Return the ids by which a tool may name a resource: its own, and the values of its identifiers."""
    return [str(resource.get("id")), *(value for _, value in identifiers(resource))]


def what_is_ordered(resource: Resource) -> Any:
    """Return the concept or reference that says what a resource is for: the drug, the test, the kind of note."""
    for name in ORDERED_ITEM_FIELDS:
        if (what := resource.get(name)) is not None:
            break
    if isinstance(what, dict) and "concept" not in what and "reference" not in what:
        return what
    what = dig(what, "concept") or what  # R5 wraps both forms in a CodeableReference
    reference = text(what, "reference") or text(what, "reference", "reference")
    if reference and reference.startswith("#"):
        contained = (item for item in dicts(resource.get("contained")) if item.get("id") == reference[1:])
        drug = next(contained, None)
        return dig(drug, "code") or {"text": text(what, "display")}
    return dig(what, "reference") if isinstance(dig(what, "reference"), dict) else what


def meanings(concept: Any) -> frozenset[str]:
    """Return what a concept or reference stands for: its codes, or else its target, or else its text."""
    if isinstance(concept, str):
        return frozenset({" ".join(concept.casefold().split())})
    codings = dicts(dig(concept, "coding"))
    if codes := frozenset([code_of(coding) for coding in codings if is_real_code(coding)]):
        return codes
    if reference := text(concept, "reference"):
        address = parse_address(reference)
        return frozenset({address.key if address else reference})
    words = text(concept, "text") or text(codings, "display") or text(concept, "display")
    return meanings(words) if words else frozenset()


def code_of(coding: dict[str, Any]) -> str:
    """Return `system|code`, with the system under its usual name."""
    return f"{code_systems.canonical(coding.get('system'))}|{coding.get('code')}"


def labels_of(concept: Any) -> list[str]:
    """Return the words that a concept or reference has for a reader: its text, and each display."""
    codings = dicts(dig(concept, "coding"))
    found = (concept, text(concept, "text"), text(concept, "display"), *(one.get("display") for one in codings))
    return [label for label in found if isinstance(label, str) and label.strip()]


def is_real_code(coding: dict[str, Any]) -> bool:
    """Exclude the code for "unknown", which US Core adds to concepts that have only text."""
    return bool(coding.get("code")) and not str(coding.get("system")).endswith(("NullFlavor", "data-absent-reason"))
