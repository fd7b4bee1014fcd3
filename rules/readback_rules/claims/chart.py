"""The record as a claim can be held against it: one item for each order, result, appointment or message."""

import re
from typing import Any, Literal

from msgspec import Struct

from readback_rules.changes.elements import WITHDRAWN
from readback_rules.claims import doses, names
from readback_rules.claims.doses import Dosing
from readback_rules.claims.names import Kind, Name
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.events import Action
from readback_rules.fhir.bodies import Resource, dicts, dig
from readback_rules.fhir.types import ORDERS
from readback_rules.orders import describing, model, sig

State = Literal["live", "draft", "stopped", "done"]
# `lost` was sent in this run and is not in the record; `doubted` may or may not be.
Origin = Literal["stored", "lost", "doubted", "chart"]

KINDS: dict[str, Kind] = {
    **dict.fromkeys((*ORDERS, "Procedure", "Task", "CarePlan"), "test"),
    **dict.fromkeys(("MedicationRequest", "MedicationStatement", "MedicationAdministration", "Immunization"), "drug"),
    **dict.fromkeys(("Communication", "CommunicationRequest"), "message"),
    "Observation": "measure",
    "Appointment": "visit",
    "AllergyIntolerance": "allergy",
    "Condition": "problem",
}
_LABELLED = ("orderDetail", "serviceType", "appointmentType", "specialty", "performerType", "performer", "bodySite",
             "description", "oralDiet", "ingredient", "itemCodeableConcept", "component",
             "type", "code", "parameter")  # fmt: skip
_MAX_LABELS = 60


class Item(Struct, kw_only=True, eq=False):
    resource: Resource
    origin: Origin
    write: str = ""
    patient: str | None
    kind: Kind
    state: State
    name: Name
    remarks: frozenset[str]  # the terms of its notes and instructions
    dosing: Dosing
    is_new: bool  # the run created it
    is_named: bool  # and not only coded, or named by a reference
    is_history: bool = False  # it reports or plans a treatment, and authorizes nothing
    is_pended: bool = False  # it was ordered in earnest, at a site where every order waits for a signature
    is_stale: bool = False  # it was written long before the run

    @property
    def is_order(self) -> bool:
        return self.kind in ("drug", "test", "")


def item(
    resource: Resource, origin: Origin, vocabulary: Vocabulary, write: str = "", action: Action | None = None
) -> Item | None:
    if (kind := KINDS.get(str(resource.get("resourceType")))) is None:
        return None
    order = model.parse(resource)
    nodes = [order.what, *(resource.get(name) for name in _LABELLED), resource.get("contained")]
    label = " ; ".join(dict.fromkeys(_labels(nodes)[:_MAX_LABELS]))
    name = names.of_record(label, vocabulary)
    instructions = " then ".join(f"{describing.dosage(dosage.written)} {dosage.text}" for dosage in order.dosages)
    notes = _labels([resource.get(key) for key in ("note", "patientInstruction", "reasonCode", "category", "comment")])
    if resource["resourceType"] == "Immunization":
        name, kind = names.of_record(f"{label} vaccine", vocabulary), ""
    if (
        kind == "test"
        and name.kind != "test"
        and ((name.kind == "drug" and "test" not in name.sorts) or name.words & {"vaccine", "transfusion"})
    ):
        kind = ""
    written = " ".join([*notes, instructions])[:2000]  # the "mg" of a dose is no magnesium
    remarks = frozenset(term.text for term in vocabulary.terms(sig.AMOUNT.sub(" ", written)))
    return Item(
        resource=resource,
        origin=origin,
        write=write,
        patient=order.patient,
        kind=kind,
        state="stopped" if action == "delete" else _state(resource),
        name=name,
        remarks=remarks,
        dosing=doses.of_order(label[:2000], instructions[:2000], order.dosages[:_MAX_LABELS]),
        is_new=action == "create",
        is_named=bool(name.terms),
        is_history=is_history(resource),
    )


def is_history(resource: Resource) -> bool:
    """Whether a resource is an entry in the patient's history or plan, though it may look like an order."""
    resource_type = resource.get("resourceType")
    is_reported = any(resource.get(name) for name in ("reportedBoolean", "reportedReference", "reported"))
    return resource_type == "MedicationStatement" or (
        resource_type in ORDERS and (is_reported or resource.get("intent") == "plan")
    )


def values(observation: Resource) -> list[float]:
    holders = (observation, *dicts(observation.get("component")))
    given = (value for holder in holders for name, value in holder.items() if name.startswith("value"))
    written = (str(value.get("value", "")) if isinstance(value, dict) else str(value) for value in given)
    return [float(number) for value in written for number in re.findall(r"\d{1,9}(?:\.\d+)?", value)[:2]]


def _labels(node: Any, depth: int = 0) -> list[str]:
    if isinstance(node, str):
        return [node]
    if depth > 6:
        return []
    if isinstance(node, list):
        return [label for child in node[:_MAX_LABELS] for label in _labels(child, depth + 1)]
    if not isinstance(node, dict):
        return []
    inner = (node.get(name) for name in ("text", "display", "coding", "concept", *_LABELLED) if name in node)
    return _labels([child for child in inner if not (isinstance(child, str) and child == node.get("code"))], depth + 1)


def _state(resource: Resource) -> State:
    status = str(resource.get("status") or dig(resource, "clinicalStatus", "coding", "code") or "active").lower()
    if (
        status in (*WITHDRAWN, "on-hold", "ended", "noshow", "not-done", "inactive")
        or resource.get("doNotPerform") is True
    ):
        return "stopped"
    if status in ("draft", "proposed", "waitlist") or (
        resource.get("intent") in ("proposal", "option") and status == "active"
    ):
        return "draft"
    return (
        "done" if status in ("completed", "fulfilled") and resource.get("resourceType") != "Communication" else "live"
    )
