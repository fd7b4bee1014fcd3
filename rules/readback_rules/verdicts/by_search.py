"""Follow-up reads for a new resource whose id is not known."""

from datetime import UTC, datetime
from enum import IntEnum
from math import inf

from readback_rules.changes.compare import compare
from readback_rules.events import Difference
from readback_rules.fhir import urls
from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.resources import identifiers, key_of, meanings, patient_of, version_of, what_is_ordered
from readback_rules.fhir.types import RESOURCE_TYPES
from readback_rules.fhir.values import http_date
from readback_rules.verdicts import by_id, matching, reading, searches
from readback_rules.verdicts.case import Attribute, Case, ConcurrentWrite, Doubt, FindConcurrent, Observation, Steps
from readback_rules.verdicts.reading import Age, NoRoute, Refused, Seen

# How far back a search reaches. A patient's chart can be long, and a type's even longer; a day allows for a
# server whose clock is in the wrong zone.
PATIENT_WINDOW = 86400
TYPE_WINDOW = 600
_EXACT = (0, 0)  # as a distance


class _Kinship(IntEnum):
    EXACT = 0
    CLOSE = 1  # the same identifier, or the same order but for what is not clinical
    SIMILAR = 2  # perhaps this write, changed; perhaps another


def observe(case: Case, settled: bool) -> Steps[Observation]:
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
        if observation := (yield from _attribute(case, sent, hits, lenient=settled or case.answer.refused)):
            return observation
    if doubt:
        raise doubt
    if refusal and not searched and not _has_no_such_type(case, refusal):
        if isinstance(refusal, NoRoute):
            raise refusal
        raise Refused(f"the server's answer gives no id, and {refusal}", refusal.status)
    if not case.answer.date and case.ahead > TYPE_WINDOW / 2 >= was_ahead:  # the search began in the server's future
        return (yield from observe(case, settled))
    if not case.answer.refused and urls.is_redacted(str((identifiers(sent), what_is_ordered(sent)))):
        raise Doubt(reading.NOT_KEPT.format("what identifies the resource"), final=True, layer="proxy")
    return Observation.nothing()


def observe_by_condition(case: Case, settled: bool) -> Steps[Observation]:
    """For a conditional update or patch of which neither the prior state nor the answer names the resource."""
    hits = yield from reading.search(case, case.write.resource_type, reading.as_sent(case.write.condition or ""))
    if len(hits) == 1:
        return (yield from by_id.observe(case, str(hits[0].resource["id"])))
    if case.answer.refused:
        return Observation.nothing()
    if not hits and case.write.action == "update":
        return (yield from observe(case, settled))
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
    return bool(numbers & set(identifiers(hit))) if numbers else _may_be(case, sent, hit)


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


def _attribute(case: Case, sent: Resource, hits: list[Seen], lenient: bool) -> Steps[Observation | None]:
    """Attribute the best hit to this write. Only a `lenient` search settles for less than an exact match, so that
    a write that matches the hit exactly has had the time to take it."""
    kin: list[tuple[_Kinship, Seen, list[Difference]]] = []
    for hit in hits:
        if hit.age is not Age.OLDER and _may_be(case, sent, hit.resource):
            differences = yield from matching.differences(case, hit.resource)
            if (kinship := _kinship(sent, hit.resource, differences)) is not None:
                kin.append((kinship, hit, differences))
                continue
        if lenient and (differences := _if_miscoded(case, hit)):
            kin.append((_Kinship.SIMILAR, hit, differences))
    kin.sort(key=lambda found: (found[0], found[1].age is Age.UNCLEAR, len(found[2])))

    doubt = None
    for kinship, hit, differences in kin:
        if kinship is not _Kinship.EXACT and not lenient:
            break
        # What is neither exact nor numbered alike is this write's only if no other equivalent resource could be.
        is_sure = kinship is _Kinship.EXACT or bool(set(identifiers(sent)) & set(identifiers(hit.resource)))
        rivals = [] if is_sure else (yield from _closer_rivals(case, sent, hit))
        if _EXACT in rivals:
            continue
        others = [] if is_sure else [other for _, other, _ in kin if other is not hit and other.is_of_exchange]
        is_alone = is_sure or not (rivals or hit.is_dated_before or (yield from _any_free(others)))
        if is_alone and _is_proof(case, kinship, hit):
            if (yield Attribute(key_of(hit.resource))):
                return Observation.of(hit.resource, differences)
        elif doubt is None and (yield Attribute(key_of(hit.resource), keep=False)):
            doubt = "the record has a similar entry, but someone else may have made it"
    if doubt:
        raise Doubt(doubt)
    if kin and not lenient:
        return Observation.nothing()
    return None


def _if_miscoded(case: Case, hit: Seen) -> list[Difference]:
    """The differences of a hit that was written during an accepted exchange, and has its labels under other codes."""
    sent = case.write.resource or {}
    if not (case.answer.accepted and hit.is_of_exchange and _labels(sent) & _labels(hit.resource)):
        return []
    differences = matching.local_differences(case, hit.resource)
    return differences if all(".coding[" in difference.path for difference in differences) else []


def _labels(resource: Resource) -> set[str]:
    what = what_is_ordered(resource)
    labels = (text(what, "text"), *(text(coding, "display") for coding in dicts(dig(what, "coding"))))
    return set(filter(None, labels))


def _closer_rivals(case: Case, sent: Resource, hit: Seen) -> Steps[list[tuple[int, int]]]:
    """Its distance from each other write with no id that it is more like, whose own search may be slower."""
    concurrent: list[ConcurrentWrite] = yield FindConcurrent(case.chart)
    own, closer = _distance(case, sent, hit), []
    for other in concurrent:
        if other.sent and not other.has_found:
            theirs = _distance(case, other.sent, hit)
            is_unlikely = other.answer.refused or (other.came_after and hit.is_of_exchange)
            if theirs == _EXACT or (theirs < own and not is_unlikely and _may_be(case, other.sent, hit.resource)):
                closer.append(theirs)
    return closer


def _distance(case: Case, sent: Resource, hit: Seen) -> tuple[int, int]:
    """The number of values that were changed, which servers seldom do, and then that of all differences."""
    differences = compare(sent, hit.resource, case.references)
    return sum(d.clinical and d.stored is not None for d in differences), len(differences)


def _any_free(hits: list[Seen]) -> Steps[bool]:
    for hit in hits:
        if (yield Attribute(key_of(hit.resource), keep=False)):
            return True
    return False


def _may_be(case: Case, sent: Resource, hit: Resource) -> bool:
    if set(identifiers(sent)) & set(identifiers(hit)):
        return True
    if sent["resourceType"] != "Patient" and case.patient not in (None, patient_of(hit)):
        return False
    ordered = meanings(what_is_ordered(sent))
    by_reference = "reference" in str(what_is_ordered(sent))  # which the server may have resolved
    return not ordered or by_reference or bool(ordered & meanings(what_is_ordered(hit))) or not what_is_ordered(hit)


def _kinship(sent: Resource, hit: Resource, differences: list[Difference]) -> _Kinship | None:
    differences = [d for d in differences if d.sent != d.stored]  # a reference left unresolved is still this write's
    if not differences:
        return _Kinship.EXACT
    ordered = meanings(what_is_ordered(sent))
    same_thing = bool(ordered & meanings(what_is_ordered(hit)))
    if set(identifiers(sent)) & set(identifiers(hit)):
        return _Kinship.CLOSE if same_thing or not ordered else _Kinship.SIMILAR
    if any(d.path.partition(".")[0] in ("subject", "patient") and d.clinical for d in differences):
        return None
    if any(
        d.path.startswith("identifier") and d.path.endswith(".value") and _shares_system(sent, hit) for d in differences
    ):
        return None  # numbered by the same hand, and differently
    if same_thing:
        return _Kinship.SIMILAR if any(difference.clinical for difference in differences) else _Kinship.CLOSE
    only_dropped = all(difference.stored is None for difference in differences)
    return _Kinship.SIMILAR if only_dropped or (not ordered and patient_of(sent) and "subject" in sent) else None


def _shares_system(sent: Resource, hit: Resource) -> bool:
    return bool({system for system, _ in identifiers(sent)} & {system for system, _ in identifiers(hit)})


def _is_proof(case: Case, kinship: _Kinship, hit: Seen) -> bool:
    if kinship is _Kinship.SIMILAR:
        # After a success, the write was either changed or lost, so someone must look in any case. After an
        # error it takes more: that the equivalent order was written in the very moment of the exchange.
        is_likely = case.answer.told == "success" or (hit.is_of_exchange and not case.answer.refused)
        return is_likely and hit.age is Age.NEW and version_of(hit.resource) in (None, "0", "1")
    return hit.age is Age.NEW or (hit.age is Age.LATER and kinship is _Kinship.EXACT)
