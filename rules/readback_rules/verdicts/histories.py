"""Who made which version: the ways in which this write, the concurrent ones and outsiders explain a timeline.

Only this write's fate needs deciding. So for each of its fates, this finds the cheapest way to explain the rest.
"""

import math
from typing import NamedTuple

from readback_rules.fhir.resources import version_number, version_of
from readback_rules.verdicts import assumptions, fates, rivals
from readback_rules.verdicts.case import (
    Case,
    ConcurrentWrite,
    Doubt,
    FindConcurrent,
    FindOwner,
    Steps,
)
from readback_rules.verdicts.fates import Fate
from readback_rules.verdicts.reading import GREY_ZONE
from readback_rules.verdicts.timeline import Shown, Timeline

MAX_HISTORIES = 2000


class History(NamedTuple):
    cost: float
    fate: Fate  # this write's
    needs_lag: bool  # it holds only if the reads do not show this write, or the one before it, yet


class _Known(NamedTuple):
    """What holds of each place in the timeline, whatever became of this write."""

    prior: int | None  # the place of its prior state
    of_finished_writes: set[int]
    new: set[int]  # These came after its prior state.
    with_its_change: set[int | None]


def likeliest_first(case: Case, timeline: Timeline) -> Steps[list[History]]:
    write = ConcurrentWrite("", case, 0, case.lasted)
    others: list[ConcurrentWrite] = yield FindConcurrent(timeline.key or case.chart)
    if timeline.key is None:
        others = [other for other in others if not other.has_found]
    taken = yield from _made_by_finished_writes(timeline, others)
    own = yield from fates.of_write(write, timeline)
    competing = yield from rivals.of(write, [fate for fate in own if fate.made not in taken], others, timeline)

    sent_by_someone = {fate.made for one in competing for fate in one.fates if fate.is_its_very_own}
    own = [fate.costlier(assumptions.WAS_MISATTRIBUTED) if fate.made in taken else fate for fate in own]
    own = _less_likely_if_altered_into(sent_by_someone, own)
    sent_by_someone |= {fate.made for fate in own if fate.is_its_very_own}
    competing = [one._replace(fates=_less_likely_if_altered_into(sent_by_someone, one.fates)) for one in competing]

    with_its_change = {fate.made for fate in own if fate.brings_the_change}
    known = _Known(timeline.place_of(case.prior_state), taken, _new_places(case, others, timeline), with_its_change)
    histories = []
    for fate in own:
        outsiders = [
            _cost_of_an_outsider(case, timeline, known, fate, place) for place in range(len(timeline.versions))
        ]
        choices = [
            [theirs for theirs in one.fates if _can_go_with(theirs, one.write, fate, write, timeline)]
            for one in competing
        ]
        rests_on = fate.place if fate.filled_gap is None else fate.filled_gap
        needs_lag = rests_on is not None and timeline.versions[rests_on].shown is Shown.LAGGING
        histories.append(History(fate.cost + _cheapest(choices, outsiders, timeline), fate, needs_lag))
    # In a tie this write takes the blame, which leaves the other writes' checks the kinder explanation.
    return sorted(histories, key=lambda history: (history.cost, -history.fate.cost))


def _less_likely_if_altered_into(places: set[int | None], of_one_write: list[Fate]) -> list[Fate]:
    """It would be a coincidence if the server had altered one write into just what another had sent."""
    by = assumptions.ALTERS_INTO_ANOTHER_WRITE
    return [fate.costlier(by) if fate.made in places and not fate.is_exact else fate for fate in of_one_write]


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


def _new_places(case: Case, others: list[ConcurrentWrite], timeline: Timeline) -> set[int]:
    """Return the places of the versions that are known, without their dates, to have come after the write was sent."""
    if timeline.key is None:
        return set()
    places = range(len(timeline.versions))
    if case.write.action == "create":
        return set(places)
    recent = (n for n in places if (timeline.versions[n].since or 0) > -GREY_ZONE and not timeline.versions[n].is_a_gap)
    first_recent = next(recent, len(places))  # This serves for a prior state that is not among the versions.
    later = (other.case for other in others if other.began > 0)
    priors = [timeline.place_of(one.prior_state) for one in (case, *later) if one.prior_state]
    new = set(places[min((first_recent if prior is None else prior + 1 for prior in priors), default=len(places)) :])
    if named := version_number(case.answer.version):
        new |= {n for n in places if (version_number(version_of(timeline.versions[n].resource)) or 0) > named}
    return new


def _cost_of_an_outsider(case: Case, timeline: Timeline, known: _Known, own: Fate, place: int) -> float:
    """Return the cost of assuming that no write through this sidecar made a version, given this write's fate."""
    version = timeline.versions[place]
    if place == own.filled_gap:
        return assumptions.OUTSIDER_SECONDS_AFTER
    is_after_own = timeline.key is not None and own.made is not None and place > own.made
    must_exist = version.is_certain or (is_after_own and not version.is_a_gap)
    was_there = known.prior is not None and place <= known.prior
    if place == own.made or place in known.of_finished_writes or was_there or not must_exist:
        return 0
    is_create, is_the_same = case.write.action == "create" or timeline.key is None, place in known.with_its_change
    if is_create and timeline.key and version.resource:
        is_the_same &= timeline.is_first(place)  # A later version holds the order in any case.
        is_overwritten = (own.made or 0) > place and (version.since or 0) < -GREY_ZONE
        if timeline.is_first(place) and not is_after_own:  # Nobody else knew the id, unless it was an old resource's.
            same = assumptions.OUTSIDER_PLACED_THE_SAME_ORDER if is_the_same else 0
            return 0 if is_overwritten else assumptions.OUTSIDER_MEANWHILE + same
    is_dated_before = version.since is not None and version.since + version.date_grain < 0
    if is_after_own and is_dated_before and place not in known.new:
        return assumptions.OUTSIDER_MEANWHILE  # Its date cannot be right, so it is no sign that it came earlier.
    is_new = is_after_own or place in known.new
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
            raise Doubt(rivals.CROWDED)
    return min(costs.values(), default=math.inf)
