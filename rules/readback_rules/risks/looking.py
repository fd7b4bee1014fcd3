"""The reads that tell what came of one case. A read that proves nothing raises `Doubt`."""

from collections.abc import Callable
from typing import NamedTuple

from readback_rules.fhir.addresses import Base, parse_address
from readback_rules.fhir.bodies import Resource, text
from readback_rules.fhir.resources import patient_of
from readback_rules.risks import outcomes
from readback_rules.risks.outcomes import Result
from readback_rules.risks.predictions import STAY
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Case, Doubt, Steps, of_no_write
from readback_rules.verdicts.reading import Seen

_MAX_PARTS = 5


class Question(NamedTuple):
    patient: str
    encounter: str
    name: str
    since: float


class Definition(NamedTuple):
    """An outcome of the user's own."""

    name: str
    predicted_as: tuple[str, ...]
    resource_type: str
    holds: Callable[[Resource, Resource | None], bool]  # of a resource, and the case's encounter
    days: float | None
    where: str  # the words of `holds`


def look(base: Base, question: Question, own: Definition | None, now: float) -> Steps[Result | None]:
    if own and own.days and question.since + own.days * outcomes.DAY > now:
        return None
    case, patient = of_no_write(base, now), question.patient
    if question.encounter:
        encounter: Resource | None = yield from _whole_stay(case, question.encounter, patient)
    else:
        encounter = outcomes.stay_at((yield from _of_patient(case, "Encounter", patient)), question.since)
    if own:
        if encounter is None and "%encounter" in own.where:
            return None
        found = yield from _of_patient(case, own.resource_type, patient)
        # A cancelled operation may be the very outcome, but then the condition says so.
        real = [one for one in found if all(status in own.where for status in outcomes.voided_as(one))]
        return outcomes.occurrence(
            real, lambda one: own.holds(one, encounter), encounter, question.since, own.days, now, question.encounter
        )
    if encounter is None:
        return None
    if long_stay := STAY.fullmatch(question.name):
        return outcomes.long_stay(encounter, int(long_stay[1]), now)
    [person] = yield from _of_patient(case, "Patient", patient)
    return outcomes.death(person, encounter)


def _whole_stay(case: Case, encounter_id: str, patient: str) -> Steps[Resource]:
    """A transfer ends a ward's encounter, and not the admission of which that is a part."""
    for _ in range(_MAX_PARTS):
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
    hits = yield from reading.search(case, resource_type, reading.query(("patient", patient_id)))
    return [seen.resource for seen in hits if patient_of(seen.resource) == patient]
