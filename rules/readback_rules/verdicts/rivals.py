"""Chooses the concurrent writes that can make a difference to a write's verdict, and finds their fates."""

import math
from typing import NamedTuple

from readback_rules.verdicts import fates, matching
from readback_rules.verdicts.case import ConcurrentWrite, Doubt, Steps
from readback_rules.verdicts.fates import Fate
from readback_rules.verdicts.reading import Unanswered
from readback_rules.verdicts.timeline import Timeline

MAX_COMPARISONS = 400  # of a concurrent write with a version
CROWDED = "too many writes sent at the same time may have made what the record holds"
_NEAREST = 3  # How many writes may have made one hit of a search. They are those that are most like it.


class Rival(NamedTuple):
    write: ConcurrentWrite
    fates: list[Fate]


def of(
    write: ConcurrentWrite, own: list[Fate], others: list[ConcurrentWrite], timeline: Timeline
) -> Steps[list[Rival]]:
    """`own` holds the fates of `write`, without those that would take a finished write's version."""
    if timeline.key is None:
        others = _nearest([other for other in others if not _is_interchangeable(other, write)], timeline)
    if len(others) <= MAX_COMPARISONS and (yield from _has_an_uncontested_version(own, others, timeline)):
        return []
    if len(others) * len(timeline.versions) > MAX_COMPARISONS:
        raise Doubt(CROWDED)
    rivals = []
    for other in others:
        rival = Rival(other, (yield from _unless_unreadable(fates.of_write(other, timeline))))
        if not _gives_way(rival, Rival(write, own)):
            rivals.append(rival)
    return rivals


def _is_twin(other: ConcurrentWrite, write: ConcurrentWrite) -> bool:
    one, own = other.case.write, write.case.write
    return (one.action, one.resource, one.patch) == (own.action, own.resource, own.patch)


def _is_interchangeable(other: ConcurrentWrite, write: ConcurrentWrite) -> bool:
    """Nothing tells equal entries of one Bundle apart, so each takes the first resource that is free."""
    return other.began == 0 and other.case.answer == write.case.answer and _is_twin(other, write)


def _nearest(others: list[ConcurrentWrite], timeline: Timeline) -> list[ConcurrentWrite]:
    chosen = set[int]()
    for hit in (version.resource for version in timeline.versions if version.resource):
        distances = [matching.distance(other.case.write.resource or {}, hit) for other in others]
        chosen.update(sorted(range(len(others)), key=distances.__getitem__)[:_NEAREST])
    return [others[index] for index in sorted(chosen)]


def _gives_way(rival: Rival, own: Rival) -> bool:
    """If a write and its retry both failed and one is stored, that is a misreport either way.

    So that one of them pages, the less likely gives way, or in a tie the later.
    """
    if rival.write.case.answer.accepted or own.write.case.answer.accepted or not _is_twin(rival.write, own.write):
        return False
    theirs, ours = (min((fate.cost for fate in one.fates if fate.is_exact), default=math.inf) for one in (rival, own))
    return ours < theirs or (ours == theirs and rival.write.began > 0)


def _has_an_uncontested_version(own: list[Fate], others: list[ConcurrentWrite], timeline: Timeline) -> Steps[bool]:
    """Whether a version brings exactly this write's change, and no other's. The others then make no difference."""
    for fate in [fate for fate in own if fate.is_its_very_own][:2]:
        for other in others:
            theirs = yield from _unless_unreadable(fates.if_it_made(other, timeline, fate.place or 0))
            if any(one.is_exact for one in theirs):
                break
        else:
            return fate.empty_gap is None
    return False


def _unless_unreadable(steps: Steps[list[Fate]]) -> Steps[list[Fate]]:
    """Another write that cannot be compared counts as an outsider's."""
    try:
        return (yield from steps)
    except Unanswered:
        raise
    except Doubt:
        return []
