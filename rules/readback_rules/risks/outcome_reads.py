"""Finds one case's outcome by reading the record. A read that gives no clear answer raises `Doubt`."""

from collections.abc import Callable
from typing import NamedTuple

from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource, text
from readback_rules.fhir.resources import patient_of
from readback_rules.orders.schedules import DAY
from readback_rules.risks import outcomes
from readback_rules.risks.outcomes import Outcome
from readback_rules.risks.predictions import STAY
from readback_rules.verdicts import reading, searches
from readback_rules.verdicts.case import Case, Doubt, Steps
from readback_rules.verdicts.reading import Seen

_MAX_NESTING = 5


class OutcomeQuery(NamedTuple):
    patient: str
    encounter: str
    name: str
    since: float


class CustomOutcome(NamedTuple):
    """A custom outcome, which the user defines with a FHIRPath condition."""

    name: str
    predicted_as: tuple[str, ...]
    resource_type: str
    holds: Callable[[Resource, Resource | None], bool]  # takes a resource and the case's encounter
    days: float | None
    where: str  # the FHIRPath source of `holds`


def find_outcome(case: Case, query: OutcomeQuery, custom: CustomOutcome | None) -> Steps[Outcome | None]:
    now, patient = case.sent_at, query.patient
    if custom and custom.days and query.since + custom.days * DAY > now:
        return None
    if query.encounter:
        encounter: Resource | None = yield from _whole_stay(case, query.encounter, patient)
    else:
        encounter = outcomes.stay_at((yield from _of_patient(case, "Encounter", patient)), query.since)
    if custom:
        if encounter is None and "%encounter" in custom.where:
            return None
        found = yield from _of_patient(case, custom.resource_type, patient)
        # A cancelled operation may itself be the outcome, but only if the condition names that status.
        not_voided = [one for one in found if all(status in custom.where for status in outcomes.voided_as(one))]
        since, ward = query.since, query.encounter
        return outcomes.occurrence(
            not_voided, lambda one: custom.holds(one, encounter), encounter, since, custom.days, now, ward
        )
    if encounter is None:
        return None
    if long_stay := STAY.fullmatch(query.name):
        return outcomes.long_stay(encounter, int(long_stay[1]), now)
    [person] = yield from _of_patient(case, "Patient", patient)
    return outcomes.death(person, encounter)


def _whole_stay(case: Case, encounter_id: str, patient: str) -> Steps[Resource]:
    """Follow `partOf` up to the admission, since a transfer ends a ward's encounter but not the stay."""
    for _ in range(_MAX_NESTING):
        encounter = yield from _read(case, "Encounter", encounter_id)
        if patient_of(encounter) not in (None, patient):
            raise Doubt("the assessment's encounter is another patient's")
        if "partOf" not in encounter:
            return encounter
        if not (whole := parse_address(text(encounter, "partOf", "reference") or "")):
            break
        encounter_id = whole.resource_id
    raise Doubt("the encounter's partOf does not lead to an admission")


def _read(case: Case, resource_type: str, resource_id: str) -> Steps[Resource]:
    if not isinstance(seen := (yield from reading.read(case, resource_type, resource_id)), Seen):
        raise Doubt(f"the record has no such {resource_type}")
    return seen.resource


def _of_patient(case: Case, resource_type: str, patient: str) -> Steps[list[Resource]]:
    patient_id = patient.removeprefix("Patient/")
    if resource_type == "Patient":
        return [(yield from _read(case, "Patient", patient_id))]
    hits = yield from searches.of_patient(case, resource_type, f"Patient/{patient_id}", None)
    return [seen.resource for seen in hits if patient_of(seen.resource) == patient]
