"""Searches the chart for the resources that a write may have made, where the server's answer gives no id."""

from datetime import UTC, datetime
from math import inf

from readback_rules.fhir import urls
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import (
    identifiers,
    what_is_ordered,
)
from readback_rules.fhir.types import RESOURCE_TYPES
from readback_rules.fhir.values import http_date
from readback_rules.verdicts import candidates, decide, reading, searches
from readback_rules.verdicts.case import Case, Doubt, Observation, Steps
from readback_rules.verdicts.reading import NoRoute, Refused, Seen

# How far back a search reaches. A patient's chart can be long, and a type's even longer; a day allows for a
# server whose clock is in the wrong zone.
PATIENT_WINDOW = 86400
TYPE_WINDOW = 600


def observe_by_search(case: Case, settled: bool) -> Steps[Observation]:
    sent = case.write.resource
    if sent is None:
        raise Doubt(f"{case.write.flaw}, so there is nothing to search for", final=True, layer="agent")
    refusal, doubt, searched, was_ahead = None, None, False, case.ahead
    for is_conclusive, _, search in _searches(case, sent):
        try:
            hits, gap = yield from reading.as_far_as_listed(search)
        except Refused as refused:
            refusal = refused
            continue
        searched, doubt = searched or is_conclusive, gap if is_conclusive else doubt
        if observation := (yield from candidates.among(case, hits, settled)):
            return observation
    if doubt:
        raise doubt
    if refusal and not searched and not _has_no_such_type(case, refusal):
        if isinstance(refusal, NoRoute):
            raise refusal
        raise Refused(f"the server's answer gives no id, and {refusal}", refusal.status)
    if not case.answer.date and case.ahead > TYPE_WINDOW / 2 >= was_ahead:  # the search began in the server's future
        return (yield from observe_by_search(case, settled))
    if not case.answer.refused and urls.is_redacted(str((identifiers(sent), what_is_ordered(sent)))):
        raise Doubt(reading.NOT_KEPT.format("what identifies the resource"), final=True, layer="proxy")
    return Observation.nothing()


def observe_by_condition(case: Case, settled: bool) -> Steps[Observation]:
    """For a conditional update or patch of which neither the prior state nor the answer names the resource."""
    hits = yield from reading.search(case, case.write.resource_type, reading.as_sent(case.write.condition or ""))
    if len(hits) == 1:
        return (yield from decide.by_id(case, str(hits[0].resource["id"]), settled))
    if case.answer.refused:
        return Observation.nothing()
    if not hits and case.write.action == "update":
        return (yield from observe_by_search(case, settled))
    raise Doubt("the server's answer gives no id, and the request's search does not find exactly one entry")


def chart(case: Case, sent: Resource) -> Steps[list[Seen]]:
    """The patient's recent resources of this type, and perhaps others."""
    return (yield from _searches(case, sent)[-1][2])


def first_targets(case: Case, sent: Resource) -> list[str]:
    """What a check asks for first, in each of its searches."""
    return [target for _, target, _ in _searches(case, sent)]


def is_same_order(case: Case, sent: Resource, hit: Resource) -> bool:
    """For the hit of a condition, which the server may have ignored."""
    numbers = set(identifiers(sent) if "identifier" in (case.write.condition or "") else ())
    return bool(numbers & set(identifiers(hit))) if numbers else candidates.may_be_the_same(case, sent, hit)


def _searches(case: Case, sent: Resource) -> list[tuple[bool, str, Steps[list[Seen]]]]:
    """Searches to try: whether finding nothing by each shows absence, its first target, and its steps."""
    by_identifier = [reading.query(("identifier", reading.token(*one))) for one in identifiers(sent)[:1]]
    patient = None if case.write.resource_type in ("Patient", "Bundle") else case.patient
    # By the clock that is behind.
    sent_at = min(case.sent_at - max(case.ahead, 0), (http_date(case.answer.date) or inf) - case.lasted)
    kind, since = case.write.resource_type, max(sent_at - (PATIENT_WINDOW if patient else TYPE_WINDOW), 0)
    recent = reading.query(("_lastUpdated", f"ge{datetime.fromtimestamp(since, UTC):%FT%TZ}"), ("_count", "100"))
    path, queries = f"{case.base.path}/{reading.segment(kind)}", by_identifier or ([] if patient else [recent])
    # Some servers drop an order's identifier, so only the patient's chart shows that it is absent.
    first = [(patient is None, f"{path}?{query}", reading.search(case, kind, query)) for query in queries]
    if patient is None:
        return first
    of_patient = searches.first_target(case, kind, patient, since), searches.of_patient(case, kind, patient, since)
    return [*first, (True, *of_patient)]


def _has_no_such_type(case: Case, refusal: Refused) -> bool:
    invented = case.write.resource_type not in RESOURCE_TYPES
    return case.answer.refused and (refusal.status == case.answer.status == 404 or (invented and refusal.status != 401))
