"""What may have become of one write: it made a version, found its change already made, or did nothing."""

import contextlib
import math

from msgspec import Struct
from msgspec.structs import replace

from readback_rules.changes.fhirpath_patch import Inapplicable
from readback_rules.events import Difference
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import version_number, version_of
from readback_rules.verdicts import assumptions, matching
from readback_rules.verdicts.case import Case, ConcurrentWrite, Doubt, FindOwner, Holds, Observation, Steps
from readback_rules.verdicts.reading import GREY_ZONE, last_updated
from readback_rules.verdicts.timeline import Shown, Timeline, Version

OVERTAKEN = "the resource was changed again before it could be read back"
_DELETED = "the resource was deleted before it could be read back"
_VANISHED = "the resource could be read before the write, and no longer can; some servers hide what has ended"
_STILL_THERE = "the resource is there, but it has changed: it was marked instead of deleted, or written again"
_NO_BASE = "the patch took effect, but the versions do not show whether it changed more"
_ONLY_THE_PATCH = "only what it changes was compared: no earlier state was read"


class Fate(Struct, frozen=True):
    cost: float
    result: Observation | str  # what the record then holds of the write, or why that cannot be seen
    place: int | None = None  # of the version that it made or kept
    has_made_it: bool = False
    is_exact: bool = False  # that version is just what the write would have made
    brings_the_change: bool = False  # that version has the write's change, and the one before it does not
    # A patch can be judged only against the version just before its own. These say what is assumed of a gap there.
    empty_gap: int | None = None
    filled_gap: int | None = None

    def costlier(self, by: float) -> "Fate":
        return replace(self, cost=self.cost + by)

    @property
    def made(self) -> int | None:
        return self.place if self.has_made_it else None

    @property
    def is_its_very_own(self) -> bool:
        return self.is_exact and self.brings_the_change


def of_write(write: ConcurrentWrite, timeline: Timeline) -> Steps[list[Fate]]:
    case, prior = write.case, timeline.place_of(write.case.prior_state)
    fates: list[Fate] = []
    for place in range(0 if prior is None else prior + 1, len(timeline.versions)):
        fates += yield from if_it_made(write, timeline, place)
    if prior is not None and case.before and case.answer.accepted:
        fates += yield from _if_its_prior_state_was_a_phantom(write, timeline, prior)
    kept = yield from _if_nothing_was_to_do(write, timeline, prior or 0)
    if kept and case.answer.accepted:  # Then the record holds what the agent wanted, whatever became of this write.
        return [*fates, *kept, replace(kept[0], cost=assumptions.LOSES, place=None)]
    return [*fates, *kept, (yield from _if_it_did_nothing(case, timeline))]


def if_it_made(write: ConcurrentWrite, timeline: Timeline, place: int) -> Steps[list[Fate]]:
    case, version = write.case, timeline.versions[place]
    cost = assumptions.of_storing(case.answer, case.write.entry is not None) + _cost_of_place(write, timeline, place)
    cost += assumptions.LAGS_PAST_THE_SETTLE_TIME if write.was_lost else 0
    if case.write.action == "patch" and case.prior_state and not case.prior_state.resources:
        # A patch makes no resource. A slow replica is likely to have hidden one only if that was just made.
        cost += 0 if (yield FindOwner(timeline.key or "")) else assumptions.PRIOR_STATE_WAS_STALE
    if version.is_a_gap:
        if case.write.action == "delete" and timeline.ends_in_absence:
            return []  # The deletion that was seen is the simpler guess.
        return [Fate(cost, _why_hidden(case, timeline), place, True)]
    if case.write.action == "delete":
        if version.shown is Shown.DELETION:
            return [Fate(cost, Observation(Holds.WHAT_WAS_SENT), place, True, True, True)]
        is_marked = case.answer.accepted and version.is_certain
        return [Fate(cost + assumptions.MARKS_INSTEAD_OF_DELETING, _STILL_THERE, place, True)] if is_marked else []
    if version.resource is None:
        return []
    return [fate.costlier(cost) for fate in (yield from _by_content(case, timeline, place))]


def _if_its_prior_state_was_a_phantom(write: ConcurrentWrite, timeline: Timeline, prior: int) -> Steps[list[Fate]]:
    """A cache may have served a failed attempt at the same write. Only an exact date would show that."""
    made = [] if timeline.versions[prior].is_dated_finely else (yield from if_it_made(write, timeline, prior))
    return [fate.costlier(assumptions.PRIOR_STATE_WAS_ROLLED_BACK) for fate in made if fate.brings_the_change]


def _by_content(case: Case, timeline: Timeline, place: int) -> Steps[list[Fate]]:
    base, gap = timeline.before(place)
    if case.write.action != "patch":
        return [(yield from _on_top_of(case, None if case.write.action == "create" else base, timeline, place))]
    fates = []
    for one in _possible_bases(timeline, place):
        try:
            fates.append(replace((yield from _on_top_of(case, one, timeline, place)), empty_gap=gap))
        except Inapplicable:
            continue
    if gap is not None or not fates:
        fate = yield from _without_a_base(case, timeline, place)
        fates.append(replace(fate, filled_gap=gap) if fates else fate)
    return fates


def _without_a_base(case: Case, timeline: Timeline, place: int) -> Steps[Fate]:
    """Only the elements that a patch names can be compared. That has to do on a server that keeps no history."""
    fate = yield from _on_top_of(case, None, timeline, place)
    may_have_versions = timeline.has_history or timeline.ends_in_absence or case.profile.has_history
    is_all_there_is = case.prior_state is None and not (timeline.before(place)[0] or may_have_versions)
    if not (fate.is_exact and isinstance(fate.result, Observation)):
        return replace(fate, brings_the_change=False)
    if is_all_there_is:
        return replace(fate, result=replace(fate.result, note=_ONLY_THE_PATCH))
    return replace(fate, result=_NO_BASE if case.answer.accepted else OVERTAKEN, brings_the_change=False)


def _possible_bases(timeline: Timeline, place: int) -> list[Resource]:
    """Return the version before a place, and any with the same date, which a server may list in either order."""
    (base, _), stored = timeline.before(place), timeline.versions[place].resource
    others = [one.resource for one in timeline.versions if one.resource and one.resource is not stored]
    is_ordered = (version_of(stored) or "0").isdigit() or last_updated(stored) is None
    tied = [] if is_ordered else [one for one in others if last_updated(one) == last_updated(stored)]
    return [base, *tied] if base else tied


def _on_top_of(case: Case, base: Resource | None, timeline: Timeline, place: int) -> Steps[Fate]:
    version = timeline.versions[place]
    stored = version.resource or {}
    result = Observation.of(stored, (yield from matching.comparison(case, stored, base)), version.since)
    found = result.differences
    if base is None:
        brings_the_change = not any(one.clinical or None not in (one.sent, one.stored) for one in found)
        return Fate(assumptions.of_altering(found), result, place, True, not found, brings_the_change)

    wanted, left = (yield from _lacking(case, base)), {one.path for one in found}
    has_mended = any(one.path not in left for one in wanted)
    has_harmed = any(one.clinical and one not in wanted for one in found)
    if not (has_mended or has_harmed or _may_follow_a_deletion(base, stored)):  # It is new in name only.
        if not found:
            result = replace(result, holds=Holds.NO_CHANGE_NEEDED)
        elif not case.answer.accepted:
            result = Observation.nothing(stored)
    # An edit by anyone would keep a change that a hidden version had brought.
    may_be_inherited = bool(found) and timeline.versions[place - 1].shown is Shown.HIDDEN
    is_whole = not any(one.clinical and one.path in left for one in wanted)
    brings_the_change = has_mended and is_whole and not may_be_inherited
    return Fate(assumptions.of_altering(found), result, place, True, not found, brings_the_change)


def _may_follow_a_deletion(base: Resource, stored: Resource) -> bool:
    """A history lists no content for a deletion, which leaves a gap in the numbers."""
    before, now = version_number(version_of(base)), version_number(version_of(stored))
    return before is not None and now is not None and now > before + 1


def _lacking(case: Case, held: Resource) -> Steps[list[Difference]]:
    """Return what the write would change in a version."""
    with contextlib.suppress(Inapplicable):
        return (yield from matching.comparison(case, held, held)).differences
    return (yield from matching.comparison(case, held, None)).differences


def _cost_of_place(write: ConcurrentWrite, timeline: Timeline, place: int) -> float:
    """Return the cost of what speaks against a version being this write's: the name in its answer, and the date."""
    case, version = write.case, timeline.versions[place]
    named, of_date = _named_version(case), assumptions.of_date(version, case.answer, write.began, write.ended)
    if named and named == version_of(version.resource):
        return min(of_date, assumptions.CLOCKS_DIFFER)
    cost = 0.0
    if named and (version_of(version.resource) or named in (version_of(one.resource) for one in timeline.versions)):
        cost = assumptions.NAMES_ANOTHER_VERSION
    if case.write.action != "create" or timeline.key is None:
        if version.since is None or version.since >= write.began - GREY_ZONE:
            return cost + of_date
        # An old date on a version that follows the prior state is the clock's fault. Otherwise it is simply old.
        if case.prior_state is None:
            return math.inf
        return cost + (assumptions.CLOCKS_DIFFER if case.before else of_date)
    if timeline.is_first(place):  # The server gave this write the id, which says more than a date.
        return cost + min(of_date, assumptions.CLOCKS_DIFFER)
    return cost + of_date + assumptions.OVERWRITES_ON_CREATE


def _named_version(case: Case) -> str | None:
    return None if case.answer.version == "0" else case.answer.version  # Some servers call every version 0.


def _was_its_answer_lost(case: Case) -> bool:
    return case.answer.told == "unknown"


def _if_nothing_was_to_do(write: ConcurrentWrite, timeline: Timeline, start: int) -> Steps[list[Fate]]:
    """A server may make no version for a write that would change nothing."""
    case, fates = write.case, []
    if (
        case.write.action == "create"
        or timeline.key is None
        or not (case.answer.accepted or _was_its_answer_lost(case))
    ):
        return []
    shown = [(place, one) for place, one in enumerate(timeline.versions) if place >= start and not one.is_a_gap]
    for index, (place, version) in enumerate(shown):
        following = shown[index + 1][1] if index + 1 < len(shown) else None
        if following and following.since is not None and following.since + following.date_grain < write.began:
            continue
        if result := (yield from _as_wanted(case, version)):
            cost = assumptions.SKIPS_A_NO_OP
            if version.resource and _named_version(case) not in (None, version_of(version.resource)):
                cost = assumptions.LOSES
            elif version.since is not None and version.since > write.began:
                cost += assumptions.LOST_A_RACE_FOR_THE_SAME_CHANGE
            fates.append(Fate(cost, result, place))
    return fates


def _as_wanted(case: Case, version: Version) -> Steps[Observation | None]:
    if case.write.action == "delete":
        return Observation(Holds.NO_CHANGE_NEEDED) if version.shown is Shown.DELETION else None
    if version.resource is None:
        return None
    left = yield from _lacking(case, version.resource)
    # With no prior state, what the write left out may be something that the server adds each time.
    is_wanted = not any(one.clinical or one.sent is not None or case.prior_state for one in left)
    return Observation(Holds.NO_CHANGE_NEEDED, version.resource) if is_wanted else None


def _if_it_did_nothing(case: Case, timeline: Timeline) -> Steps[Fate]:
    cost = assumptions.of_storing_nothing(case.answer)
    shown = [version.resource for version in timeline.versions if not version.is_a_gap]
    held = shown[-1] if timeline.key and case.write.action != "create" else None
    if held is None or case.write.action == "delete" or not (case.answer.accepted or _was_its_answer_lost(case)):
        return Fate(cost, Observation.nothing(held))
    try:
        return Fate(cost, Observation.nothing(held, (yield from _lacking(case, held))))
    except Doubt:
        return Fate(cost, Observation.nothing(held))


def _why_hidden(case: Case, timeline: Timeline) -> str:
    if timeline.key is None:
        return "the record has a similar entry, but it has been changed since it was made"
    if timeline.ends_in_absence:
        return _DELETED if case.before is None or timeline.has_history else _VANISHED
    return _STILL_THERE if case.write.action == "delete" else OVERTAKEN
