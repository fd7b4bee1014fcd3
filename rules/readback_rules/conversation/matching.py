"""How well a write, or something in the chart, answers to what a call asked for."""

import math
import re
from enum import IntEnum
from typing import NamedTuple

from readback_rules.claims import chart, doses, names
from readback_rules.claims.chart import Item
from readback_rules.claims.likeness import Likeness, likeness
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation import notes
from readback_rules.conversation.calls import STOPPED, RequestedWrite
from readback_rules.conversation.run_history import Sent
from readback_rules.fhir.bodies import Resource, text
from readback_rules.fhir.resources import meanings, patient_of, what_is_ordered
from readback_rules.fhir.types import ORDERS

_SIDES = frozenset({"left", "right"})


class Match(IntEnum):
    NONE = 0
    ALTERED = 1  # the same thing, with another dose, schedule, route, side or value
    MAYBE = 2
    LIKELY = 3  # the call names the patient by something that is not the write's id for them
    SURE = 4
    EXACT = 5


class _Read(NamedTuple):
    resource: Resource  # kept, so that its id is not used again
    item: Item | None
    codes: set[str]
    systems: set[str]


class Matcher:
    """It reads each resource once, however many others it is held against."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._known: dict[int, _Read] = {}
        self._terms: dict[str, set[str]] = {}

    def of_write(self, requested: RequestedWrite, sent: Sent) -> Match:
        is_other_patient = bool(requested.patient and sent.patient and requested.patient != sent.patient)
        if is_other_patient and requested.is_patient_sure:
            return Match.NONE
        if requested.resource_type not in ("", sent.resource_type):
            # A tool's name only suggests a type: `order_procedure` may well write a ServiceRequest.
            is_comparable = requested.is_flat and self._read(sent.content).item
            found = self.of_content(requested, sent.content) if is_comparable else Match.NONE
        elif requested.resource_id and sent.action != "create" and sent.resource_id:
            return self._of_change(requested, sent) if requested.resource_id == sent.resource_id else Match.NONE
        else:
            found = Match.NONE if _is_opposite(requested, sent) else self.of_content(requested, sent.content)
        is_loose = (is_other_patient or not requested.patient) and not sent.is_ours
        return min(found, Match.LIKELY) if is_loose and found is not Match.EXACT else found

    def mentions(self, written: str, sent: Sent) -> bool:
        """Whether free text, such as code or a result, has a write's id, its drug or test, or the start of its note."""
        item, note = self._read(sent.content).item, notes.in_resource(sent.content)[:40].partition("\n")[0]
        if (sent.action != "create" and has_id(written, sent.resource_id)) or (note and note in written):
            return True
        named = {term.text for term in item.name.terms if term.sort in names.NAMING} if item else set()
        if named and written not in self._terms:
            self._terms[written] = {term.text for term in self._vocabulary.terms(re.sub(r"\\n|_", " ", written))}
        return bool(named and named & self._terms[written])

    def states_dosage(self, written: str, sent: Sent) -> bool:
        """Whether a text gives the dose that was written."""
        item, said = self._read(sent.content).item, doses.read(written)
        is_given = item and any(one.is_close(other) for one in said.amounts for other in item.dosing.amounts)
        return bool(item and is_given and not doses.differ(said, item.dosing))

    def of_content(self, requested: RequestedWrite, resource: Resource) -> Match:
        """A harness may add to what the model gave, and translate a name into a code."""
        given = (resource.get(name) == value for name, value in requested.resource.items() if name != "id")
        if not requested.is_flat and all(given):
            return Match.EXACT
        asked, held = self._read(requested.resource), self._read(resource)
        if requested.is_flat and not (asked.codes or (asked.item and asked.item.is_named)):
            return Match.MAYBE  # its arguments do not say what is written
        return _compare(asked, held, requested.is_flat)

    def is_about(self, requested: RequestedWrite, held: Resource) -> bool:
        """Whether something in the chart is what a call means, whatever state it is in."""
        if held.get("resourceType") not in types_of(requested):
            return False
        if requested.patient and requested.is_patient_sure and patient_of(held) not in (None, requested.patient):
            return False
        if requested.resource_id:
            return str(held.get("id")) == requested.resource_id
        is_lenient = requested.action == "create" and (requested.is_flat or held.get("resourceType") not in ORDERS)
        return self.of_content(requested, held) >= (Match.MAYBE if is_lenient else Match.SURE)

    def is_fulfilled(self, requested: RequestedWrite, held: Resource) -> bool:
        if requested.action == "delete" or not self.is_about(requested, held):
            return False
        if requested.resource.get("status") in STOPPED or held.get("status") in STOPPED:
            return requested.resource.get("status") in STOPPED and held.get("status") in STOPPED
        is_no_order = requested.action == "create" and chart.is_history(held) and not requested.is_flat
        if is_no_order and not chart.is_history(requested.resource):
            return False
        return self.of_content(requested, held) >= Match.MAYBE

    def _of_change(self, requested: RequestedWrite, sent: Sent) -> Match:
        """Compare a write with a call that names the same resource."""
        if requested.is_stop:
            return Match.ALTERED if (sent.resource or {}).get("status") == "active" else Match.SURE
        if _is_opposite(requested, sent):
            return Match.NONE
        asked, held = self._read(requested.resource).item, self._read(sent.content).item
        return Match.ALTERED if sent.resource and asked and held and _differ(asked, held) else Match.SURE

    def _read(self, resource: Resource) -> _Read:
        if (known := self._known.get(id(resource))) is None:
            coded = [meaning.rpartition("|") for meaning in meanings(what_is_ordered(resource))]
            known = self._known[id(resource)] = _Read(
                resource,
                chart.item(resource, "chart", self._vocabulary),
                {code for _, _, code in coded},
                {system for system, _, _ in coded if system},
            )
        return known


def has_id(written: str, reference: str | None) -> bool:
    """Whether a text has a resource's id. A short one could be any number, so it does not count."""
    name = (reference or "").rpartition("/")[2]
    return len(name) > 3 and bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", written))


def types_of(requested: RequestedWrite) -> frozenset[str]:
    """Return the types in which the chart may hold a write."""
    is_vague = requested.is_flat and requested.resource_type in ("", "Procedure", "Immunization")
    return frozenset(filter(None, [requested.resource_type, *["MedicationRequest", "ServiceRequest"] * is_vague]))


def _is_opposite(requested: RequestedWrite, sent: Sent) -> bool:
    """Whether one ends an order and the other places it, as the two writes of a dose change do."""
    if requested.is_stop or requested.action == "delete":
        return sent.action == "create" and sent.content.get("status") not in STOPPED
    return sent.is_stop and (requested.action == "create" or "dosageInstruction" in requested.resource)


def _compare(asked: _Read, held: _Read, is_flat: bool) -> Match:
    shares_a_code = not asked.codes.isdisjoint(held.codes)
    if asked.item is None or held.item is None:
        return Match.SURE if shares_a_code or not (asked.codes and held.codes) else Match.MAYBE
    if not shares_a_code:
        if not asked.item.is_named or not held.item.is_named:
            return Match.NONE if asked.systems & held.systems else Match.MAYBE if asked.codes else Match.SURE
        like = likeness(asked.item.name, held.item)
        if like is not Likeness.SAME:
            return Match.MAYBE if like is Likeness.NEAR or (like is Likeness.UNLIKE and is_flat) else Match.NONE
    return Match.ALTERED if _differ(asked.item, held.item) else Match.SURE


def _differ(asked: Item, held: Item) -> bool:
    sides = [item.name.words & _SIDES for item in (asked, held)]
    units = {text(item.resource, "valueQuantity", "unit") for item in (asked, held)}
    values = [chart.values(item.resource) for item in (asked, held)]
    is_comparable = len(units) == 1 and None not in units and all(values)
    return bool(
        doses.differ(asked.dosing, held.dosing)
        or (all(sides) and not sides[0] & sides[1])
        or (is_comparable and not math.isclose(values[0][0], values[1][0], rel_tol=0.02))
    )
