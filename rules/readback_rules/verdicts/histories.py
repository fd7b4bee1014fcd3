"""Who made which version: the ways in which this write, the concurrent ones and outsiders explain a timeline.

Only this write's fate needs deciding. So for each of its fates, this finds the cheapest way to explain the rest.
"""

import math
from typing import NamedTuple

from msgspec.structs import replace

from readback_rules.verdicts import assumptions, fates
from readback_rules.verdicts.case import (
    Case,
    ConcurrentWrite,
    Doubt,
    FindConcurrent,
    FindOwner,
    Steps,
)
from readback_rules.verdicts.fates import Fate
from readback_rules.verdicts.reading import GREY_ZONE, Unanswered
from readback_rules.verdicts.timeline import Shown, Timeline

MAX_COMPARISONS = 400  # of a concurrent write with a version
MAX_HISTORIES = 2000

_CROWDED = "too many writes sent at the same time may have made what the record holds"


class History(NamedTuple):
    cost: float
    fate: Fate  # this write's
    needs_lag: bool  # it holds only if the reads do not show this write, or the one before it, yet


class _Rival(NamedTuple):
    write: ConcurrentWrite
    fates: list[Fate]


def likeliest_first(case: Case, timeline: Timeline) -> Steps[list[History]]:
    write = ConcurrentWrite("", case, 0, case.lasted)
    others: list[ConcurrentWrite] = yield FindConcurrent(timeline.key or case.chart)
    if timeline.key is None:
        others = [other for other in others if not other.has_found]
    settled = yield from _made_by_finished_writes(timeline, others)
    own = yield from fates.of_write(write, timeline)
    own = [_costlier(fate, assumptions.WAS_MISATTRIBUTED) if fate.made in settled else fate for fate in own]
    rivals = yield from _rivals(write, own, others, timeline, settled)

    # It would be a coincidence if the server had altered one write into just what another had sent.
    exact = {fate.made for one in (own, *(rival.fates for rival in rivals)) for fate in one if fate.is_its_very_own}
    own, *theirs = (
        [
            _costlier(fate, assumptions.ALTERS_INTO_ANOTHER_WRITE) if fate.made in exact and not fate.is_exact else fate
            for fate in one
        ]
        for one in (own, *(rival.fates for rival in rivals))
    )
    same = {fate.made for fate in own if fate.brings_the_change}
    new = _new_places([write, *(other for other in others if other.began > 0)], timeline)
    histories = []
    for fate in own:
        outsiders = [
            0 if place in settled else _cost_of_an_outsider(case, timeline, place, fate, place in same, place in new)
            for place in range(len(timeline.versions))
        ]
        choices = [
            [one for one in its if _can_go_with(one, rival.write, fate, write, timeline)]
            for rival, its in zip(rivals, theirs, strict=True)
        ]
        rests_on = fate.place if fate.filled_gap is None else fate.filled_gap
        needs_lag = rests_on is not None and timeline.versions[rests_on].shown is Shown.LAGGING
        histories.append(History(fate.cost + _cheapest(choices, outsiders, timeline), fate, needs_lag))
    # In a tie this write takes the blame, which leaves the other writes' checks the kinder explanation.
    return sorted(histories, key=lambda history: (history.cost, -history.fate.cost))


def _rivals(
    write: ConcurrentWrite, own: list[Fate], others: list[ConcurrentWrite], timeline: Timeline, settled: set[int]
) -> Steps[list[_Rival]]:
    """Return the concurrent writes that can make a difference to this write's verdict."""
    if timeline.key is None:  # Nothing tells equal entries of one Bundle apart, so each takes the first that is free.
        others = [
            one
            for one in others
            if not (_is_twin(one, write) and one.began == 0 and one.case.answer == write.case.answer)
        ]
    if (yield from _has_an_uncontested_version(own, others, timeline, settled)):
        return []
    if len(others) * len(timeline.versions) > MAX_COMPARISONS:
        raise Doubt(_CROWDED)
    rivals = []
    for other in others:
        theirs = yield from _unless_unreadable(fates.of_write(other, timeline))
        # If a write and its retry both failed and one is stored, that is a misreport either way. The likelier pages.
        has_failed_too = _is_twin(other, write) and not (other.case.answer.accepted or write.case.answer.accepted)
        if not (has_failed_too and (_cost_as_sent(own), 0) < (_cost_as_sent(theirs), other.began)):
            rivals.append(_Rival(other, theirs))
    return rivals


def _is_twin(other: ConcurrentWrite, write: ConcurrentWrite) -> bool:
    one, own = other.case.write, write.case.write
    return (one.action, one.resource, one.patch) == (own.action, own.resource, own.patch)


def _cost_as_sent(of_one_write: list[Fate]) -> float:
    return min((fate.cost for fate in of_one_write if fate.is_exact), default=math.inf)


def _made_by_finished_writes(timeline: Timeline, others: list[ConcurrentWrite]) -> Steps[set[int]]:
    """Return the places of the versions that are attributed to writes which are no longer open to question."""
    places, open_writes = set(), {other.id for other in others}
    for place in range(len(timeline.versions)):
        key = timeline.attribution_key(place)
        owner = key and (yield FindOwner(key))
        if not owner and timeline.key and timeline.is_surely_first(place):
            owner = yield FindOwner(timeline.key)
        if owner and owner.write not in open_writes:
            places.add(place)
    return places


def _new_places(writes: list[ConcurrentWrite], timeline: Timeline) -> range:
    """Return the places of the versions that one of these writes did not find in its prior state."""
    if timeline.key and writes[0].case.write.action == "create":
        return range(len(timeline.versions))
    recent = (
        place for place, one in enumerate(timeline.versions) if (one.since or 0) > -GREY_ZONE and not one.is_a_gap
    )
    unplaced = next(recent, len(timeline.versions))  # for a prior state that is not among the versions
    priors = [timeline.place_of(one.case.prior_state) for one in writes if one.case.prior_state and timeline.key]
    start = min((unplaced if prior is None else prior + 1 for prior in priors), default=len(timeline.versions))
    return range(start, len(timeline.versions))


def _costlier(fate: Fate, by: float) -> Fate:
    return replace(fate, cost=fate.cost + by)


def _has_an_uncontested_version(
    own: list[Fate], others: list[ConcurrentWrite], timeline: Timeline, settled: set[int]
) -> Steps[bool]:
    """Whether a version brings exactly this write's change, and no other's. The others then make no difference."""
    for fate in own:
        if fate.is_its_very_own and fate.place is not None and fate.place not in settled:
            for other in others:
                theirs = yield from _unless_unreadable(fates.if_it_made(other, timeline, fate.place))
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


def _cost_of_an_outsider(
    case: Case, timeline: Timeline, place: int, own: Fate, is_the_same: bool, is_new: bool
) -> float:
    version, prior = timeline.versions[place], timeline.place_of(case.prior_state)
    if place == own.filled_gap:
        return assumptions.OUTSIDER_SECONDS_AFTER
    is_after_own = timeline.key is not None and own.has_made_it and place > (own.place or 0)
    if own.has_made_it and place == own.place:
        return 0
    if not (version.is_certain or (is_after_own and not version.is_a_gap)) or (prior is not None and place <= prior):
        return 0
    is_create, is_new = case.write.action == "create" or timeline.key is None, is_new or is_after_own
    if is_create and timeline.key and version.resource and timeline.is_first(place):
        return assumptions.OUTSIDER_MEANWHILE  # Nobody else knew the id.
    if is_after_own and version.since is not None and version.since + version.date_grain < 0:
        return assumptions.OUTSIDER_MEANWHILE  # Its date cannot be right, so it is no sign that it came earlier.
    return assumptions.of_an_outsider(
        version, case.answer, case.lasted, is_create=is_create, is_new=is_new, is_the_same=is_the_same
    )


def _can_go_with(theirs: Fate, other: ConcurrentWrite, own: Fate, write: ConcurrentWrite, timeline: Timeline) -> bool:
    if theirs.place is None:
        return True
    version = timeline.versions[theirs.place]
    if theirs.has_made_it:
        if theirs.place == own.empty_gap or (own.has_made_it and theirs.place == own.place and not version.is_a_gap):
            return False
        if version.shown is Shown.LAGGING and not other.may_lag:
            return False
    if timeline.key is None or not own.has_made_it or own.place is None:
        return True
    is_earlier = theirs.place < own.place
    is_later = theirs.place > own.place or (theirs.place == own.place and not theirs.has_made_it)
    return not ((is_earlier and write.precedes(other)) or (is_later and other.precedes(write)))


def _cheapest(choices: list[list[Fate]], outsiders: list[float], timeline: Timeline) -> float:
    """Return the least cost of giving each other write one of its fates, and outsiders the versions that are left."""
    costs = {frozenset[int](): sum(outsiders)}  # by the places that are taken so far
    for fates_of_one in filter(None, choices):
        extended: dict[frozenset[int], float] = {}
        for taken, cost in costs.items():
            for fate in fates_of_one:
                more, place = fate.cost, fate.made
                if place in taken and not timeline.versions[place or 0].is_a_gap:
                    continue
                if place is not None and place not in taken:
                    more -= outsiders[place]
                now = taken if place is None else taken | {place}
                extended[now] = min(extended.get(now, math.inf), cost + more)
        if len(costs := extended) > MAX_HISTORIES:
            raise Doubt(_CROWDED)
    return min(costs.values(), default=math.inf)
