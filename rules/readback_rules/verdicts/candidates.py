"""Decides which of a search's hits a write made, where the server's answer gives no id."""

import re
from typing import NamedTuple

from readback_rules.events import Difference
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
from readback_rules.verdicts import assumptions, decide, matching, observe
from readback_rules.verdicts.case import (
    Case,
    ConcurrentWrite,
    Doubt,
    FindConcurrent,
    FindOwner,
    Holds,
    Observation,
    Steps,
)
from readback_rules.verdicts.reading import CLOCK_SLACK, Age, Seen
from readback_rules.verdicts.rivals import CROWDED
from readback_rules.verdicts.timeline import HIDDEN, LAGGING, Timeline, Version

MAX_CANDIDATES = 8


class _Candidate(NamedTuple):
    seen: Seen
    differences: list[Difference]


def among(case: Case, hits: list[Seen], settled: bool) -> Steps[Observation | None]:
    """Return what the write made, or None if it made none of the hits."""
    ranked = yield from _likest_first(case, hits)
    while True:
        free: list[_Candidate] = []
        for candidate in ranked:
            if len(free) <= MAX_CANDIDATES and not (yield FindOwner(key_of(candidate.seen.resource))):
                free.append(candidate)
        if not (timeline := (yield from _timeline(case, free[:MAX_CANDIDATES]))):
            return None
        try:
            observation = yield from decide.among(case, timeline, settled)
        except decide.Taken:
            continue
        if observation.holds is not Holds.NOTHING_NEW:
            return observation
        if len(free) > MAX_CANDIDATES and not case.answer.refused:
            raise Doubt(CROWDED)  # Absence cannot be concluded from some of the hits.
        return None


def may_be_the_same(case: Case, sent: Resource, hit: Resource) -> bool:
    """Whether a hit is plainly the same order for the same patient, even if the server altered it."""
    if set(identifiers(sent)) & set(identifiers(hit)):
        return True
    is_same_patient = case.patient is not None and case.patient == patient_of(hit)
    return is_same_patient and (_is_same_thing(sent, hit) or not what_is_ordered(sent))


def _likest_first(case: Case, hits: list[Seen]) -> Steps[list[_Candidate]]:
    """Return the recent hits that could be this write, and are not known to be another's."""
    sent = case.write.resource or {}
    recent = [hit for hit in hits if hit.age is not Age.OLDER and key_of(hit.resource) != case.key]
    alike = [hit for hit in recent if not _is_plainly_another(sent, hit.resource)]
    others: list[ConcurrentWrite] = (yield FindConcurrent(case.chart)) if len(alike) > 1 else []
    # A write of another request that sent the same may have made the exact hit, and this one an altered hit.
    has_a_twin = any(other.case.write.resource == sent and other.began != 0 for other in others)
    found, exact_at = [], None
    for distance, hit in sorted(
        ((matching.distance(sent, hit.resource), hit) for hit in alike), key=lambda one: one[0]
    ):
        if exact_at is not None and distance > exact_at and not has_a_twin:
            break
        if (yield FindOwner(key_of(hit.resource))):
            continue
        differences = yield from matching.differences(case, hit.resource)
        if may_be_the_same(case, sent, hit.resource) or not any(_shows_another(sent, one) for one in differences):
            found.append(_Candidate(hit, differences))
            exact_at = distance if not differences and hit.age is Age.NEW else exact_at
    return sorted(found, key=lambda one: (assumptions.of_altering(one.differences), one.seen.age is not Age.NEW))


def _timeline(case: Case, candidates: list[_Candidate]) -> Steps[Timeline | None]:
    """An edit makes an old order look new, and a new one look altered. So each counts as it was first stored."""
    versions, has_hidden = [], False
    for hit, differences in candidates:
        version = version_of(hit.resource)
        listed = [] if version in (None, "0", "1") else (yield from observe.history(case, str(hit.resource["id"])))
        if listed and listed[0].age is not Age.OLDER:
            versions.append(Version.of(listed[0]))
        elif not differences:  # If it is old and now holds just what was sent, the write may have replaced it.
            versions.append(Version.of(hit))
        elif not listed:
            is_edited = 1 < (version_number(version) or 0) <= observe.MAX_USUAL_VERSION
            is_later = version not in ("0", "1") and (hit.since or 0) > case.lasted + CLOCK_SLACK
            has_hidden |= is_edited or is_later
            versions += [] if is_edited else [Version.of(hit)]
    if has_hidden and not case.answer.refused:
        versions.append(HIDDEN)
    return Timeline(None, (*versions, LAGGING)) if versions else None


def _is_same_thing(sent: Resource, hit: Resource) -> bool:
    ordered, held = what_is_ordered(sent), what_is_ordered(hit)
    return bool(meanings(ordered) & meanings(held) or set(labels_of(ordered)) & set(labels_of(held)))


def _is_plainly_another(sent: Resource, hit: Resource) -> bool:
    own, theirs = set(identifiers(sent)), set(identifiers(hit))
    if own & theirs:
        return False
    if {system for system, _ in own} & {system for system, _ in theirs}:
        return True  # They are numbered by the same hand, and differently.
    ordered, held = what_is_ordered(sent), what_is_ordered(hit)
    is_by_reference = text(ordered, "reference") or text(held, "reference")
    return bool(ordered and held) and not (is_by_reference or _is_same_thing(sent, hit))


def _shows_another(sent: Resource, difference: Difference) -> bool:
    """Whether a difference is in what a resource is and for whom, which for one with no patient is all of it.

    A server may drop an element, or leave a placeholder as it was sent.
    """
    element = re.split(r"[.\[]", difference.path)[0]
    is_defining = subject_of(sent) is None or element in (*SUBJECT_FIELDS, *ORDERED_ITEM_FIELDS, "participant")
    return is_defining and difference.stored not in (None, difference.sent)
