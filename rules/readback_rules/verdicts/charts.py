"""Searches the chart for the resources that a write may have made, where the server's answer gives no id."""

import re
from datetime import UTC, datetime
from math import inf

from readback_rules.events import Difference
from readback_rules.fhir import urls
from readback_rules.fhir.bodies import Resource, text
from readback_rules.fhir.resources import (
    ORDERED_ITEM_FIELDS,
    SUBJECT_FIELDS,
    identifiers,
    key_of,
    labels_of,
    meanings,
    patient_of,
    subject_of,
    version_number,
    version_of,
    what_is_ordered,
)
from readback_rules.fhir.types import RESOURCE_TYPES
from readback_rules.fhir.values import http_date
from readback_rules.verdicts import assumptions, decide, matching, observe, reading, searches
from readback_rules.verdicts.case import Case, Doubt, FindOwner, Holds, Observation, Steps
from readback_rules.verdicts.reading import Age, NoRoute, Refused, Seen
from readback_rules.verdicts.timeline import HIDDEN, LAGGING, Timeline, Version

# How far back a search reaches. A patient's chart can be long, and a type's even longer; a day allows for a
# server whose clock is in the wrong zone.
PATIENT_WINDOW = 86400
TYPE_WINDOW = 600
MAX_CANDIDATES = 8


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
        if timeline := (yield from _candidates(case, sent, hits)):
            observation = yield from decide.among(case, timeline, settled)
            if observation.holds is not Holds.NOTHING_NEW:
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
    return bool(numbers & set(identifiers(hit))) if numbers else bool(_is_alike(case, sent | {"identifier": []}, hit))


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


def _candidates(case: Case, sent: Resource, hits: list[Seen]) -> Steps[Timeline | None]:
    """Return the first version of each recent hit that is like the write, and is not known to be another write's."""
    ranked, has_hidden = [], False
    for hit in hits:
        is_alike = hit.age is not Age.OLDER and key_of(hit.resource) != case.key and _is_alike(case, sent, hit.resource)
        if is_alike is False or (yield FindOwner(key_of(hit.resource))):
            continue
        first = yield from _first_version(case, hit)
        is_old = first.age is Age.OLDER
        first = hit if is_old else first
        differences = yield from matching.differences(case, first.resource)
        if is_old and differences:  # If an old resource now holds just what was sent, the write may have replaced it.
            continue
        if not is_alike and any(_shows_another_resource(sent, difference) for difference in differences):
            continue
        if differences and first is hit and (version_number(version_of(hit.resource)) or 0) > 1:
            has_hidden = True  # It has been edited, and may have begun as anything, at any time.
        else:
            ranked.append((assumptions.of_altering(differences), first))
    ranked.sort(key=lambda candidate: (candidate[0], candidate[1].age is not Age.NEW))
    versions = [Version.of(seen) for _, seen in ranked[:MAX_CANDIDATES]]
    if has_hidden and not case.answer.refused:
        versions.append(HIDDEN)
    return Timeline(None, (*versions, LAGGING)) if versions else None


def _first_version(case: Case, hit: Seen) -> Steps[Seen]:
    """An edit makes an old order look new, and a new one look altered."""
    if version_of(hit.resource) in (None, "0", "1"):
        return hit
    listed = yield from observe.history(case, str(hit.resource["id"]))
    return listed[0] if listed else hit


def _is_alike(case: Case, sent: Resource, hit: Resource) -> bool | None:
    """Whether a hit could be this write, even if the server altered it. None if only a full comparison can tell."""
    own, theirs = set(identifiers(sent)), set(identifiers(hit))
    if own & theirs:
        return True
    if {system for system, _ in own} & {system for system, _ in theirs}:
        return False  # They are numbered by the same hand, and differently.
    ordered, held = what_is_ordered(sent), what_is_ordered(hit)
    is_same_thing = bool(meanings(ordered) & meanings(held) or set(labels_of(ordered)) & set(labels_of(held)))
    if not is_same_thing and ordered and held and not (text(ordered, "reference") or text(held, "reference")):
        return False
    is_same_patient = case.patient is not None and case.patient == patient_of(hit)
    return True if is_same_patient and (is_same_thing or not ordered) else None


def _shows_another_resource(sent: Resource, difference: Difference) -> bool:
    """Whether a difference is in what a resource is and for whom, which for one with no patient is all of it.

    A server may drop an element, or leave a placeholder as it was sent.
    """
    element = re.split(r"[.\[]", difference.path)[0]
    is_defining = subject_of(sent) is None or element in (*SUBJECT_FIELDS, *ORDERED_ITEM_FIELDS, "participant")
    return is_defining and difference.stored not in (None, difference.sent)
