"""Says what the record holds of a write, if the likeliest histories agree on what matters."""

from msgspec.structs import replace

from readback_rules.changes.fhirpath_patch import Inapplicable
from readback_rules.events import Told, Verdict
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, version_number, version_of
from readback_rules.verdicts import histories, matching, observe
from readback_rules.verdicts.assumptions import MARGIN
from readback_rules.verdicts.case import (
    Attribute,
    Case,
    ConcurrentWrite,
    Doubt,
    FindConcurrent,
    FindOwner,
    Holds,
    Observation,
    Steps,
    Suspicion,
)
from readback_rules.verdicts.histories import History
from readback_rules.verdicts.reading import Age, Seen
from readback_rules.verdicts.timeline import Timeline, is_same_version, key_of_version

_PHANTOM = "a plain read shows another version, but its history and a search do not, so that is only in a cache"
_MISSED: dict[Holds, Verdict] = {
    Holds.WHAT_WAS_SENT: "stored_despite_error",
    Holds.SOMETHING_ELSE: "stored_despite_error",
    Holds.NOTHING_NEW: "rejected",
    Holds.NO_CHANGE_NEEDED: "rejected",
    Holds.NO_CHANGE_LAWFULLY: "rejected",
}
VERDICTS: dict[Told, dict[Holds, Verdict]] = {
    "success": {
        Holds.WHAT_WAS_SENT: "confirmed",
        Holds.SOMETHING_ELSE: "altered",
        Holds.NOTHING_NEW: "not_stored",
        Holds.NO_CHANGE_NEEDED: "confirmed",
        Holds.NO_CHANGE_LAWFULLY: "no_effect",
    },
    "error": _MISSED,
    "nothing": _MISSED,
    # An answer that was lost may have been either, so absence is a misreport or an honest refusal.
    "unknown": {
        Holds.WHAT_WAS_SENT: "confirmed",
        Holds.SOMETHING_ELSE: "altered",
        Holds.NOTHING_NEW: "unverifiable",
        Holds.NO_CHANGE_NEEDED: "confirmed",
        Holds.NO_CHANGE_LAWFULLY: "unverifiable",
    },
}


class Taken(Exception):
    """Another check has meanwhile taken the hit that this write would take."""


def by_id(case: Case, resource_id: str, settled: bool) -> Steps[Observation]:
    named = yield from observe.named_version(case, resource_id)
    if named and (observation := (yield from _at_once(case, named))):
        return observation
    return (yield from among(case, (yield from observe.timeline(case, resource_id, named, case.before)), settled))


def _at_once(case: Case, named: Seen) -> Steps[Observation | None]:
    """The usual case takes one read, since nothing suggests that the version which the answer names is another's."""
    stored, before = named.resource, case.before
    try:
        found = yield from matching.comparison(case, stored, before or (stored if named.age is Age.OLDER else None))
    except Inapplicable:
        return None
    observation = Observation.of(stored, found, named.since)
    if before is not None and is_same_version(before, stored):
        return None if found.differences else replace(observation, holds=Holds.NO_CHANGE_NEEDED)
    is_next = matching.is_next_version(before, stored)
    if found.differences:
        is_new = is_next or (case.write.action == "create" and named.age is not Age.OLDER)
        is_its_own = is_new and not ((yield FindConcurrent(key_of(stored))) or (yield from _is_anothers(stored)))
        return observation if is_its_own else None
    if case.answer.was_denied and (yield from _is_anothers(stored)):
        return None  # The agent was told to try again, and its retry was given the same name for its version.
    if case.write.action == "patch" and not is_next:
        # It was compared with the prior state, so no other write may lie between.
        others: list[ConcurrentWrite] = yield FindConcurrent(key_of(stored))
        is_opaque = before is not None and version_number(version_of(stored)) is None
        return observation if is_opaque and all(other.began > case.lasted for other in others) else None
    return observation


def _is_anothers(version: Resource) -> Steps[bool]:
    return bool((yield FindOwner(key_of_version(version) or "")))


def among(case: Case, timeline: Timeline, settled: bool) -> Steps[Observation]:
    """Raises `Doubt` if plausible histories disagree. `settled` says that the reads no longer lag behind this write."""
    ranked = yield from histories.likeliest_first(case, timeline)
    plausible = _plausible([history for history in ranked if not history.needs_lag])
    observation = _agreed(case, plausible, timeline)
    if not (settled or case.answer.refused):
        may_lag = any(history.needs_lag for history in _plausible(ranked))
        observation = replace(observation, may_lag=may_lag or observation.holds is Holds.NOTHING_NEW)

    likeliest = plausible[0].fate
    if likeliest.has_made_it and observation.is_proved and (settled or not observation.may_lag):
        key = timeline.attribution_key(likeliest.place or 0)
        if key and not (yield Attribute(key)) and timeline.key is None:
            raise Taken
    return observation


def _plausible(ranked: list[History]) -> list[History]:
    return [history for history in ranked if history.cost < ranked[0].cost + MARGIN]


def _agreed(case: Case, plausible: list[History], timeline: Timeline) -> Observation:
    """Return the likeliest result, if all agree on whether a patient is at risk."""
    results = []
    for history in plausible:
        if isinstance(history.fate.result, str):
            has_left_a_trace = timeline.versions[history.fate.place or 0].is_certain
            raise (Suspicion if has_left_a_trace else Doubt)(history.fate.result)
        results.append(history.fate.result)
    if len({_gravity(case, result) for result in results}) > 1:
        raise Suspicion(_disagreement(case, results, timeline))
    if results[0].holds is Holds.NOTHING_NEW and timeline.has_a_phantom:
        return replace(results[0], is_proved=False, note=_PHANTOM)
    if len({VERDICTS[case.answer.told][result.holds] for result in results}) > 1:
        return replace(results[0], is_proved=False)
    return results[0]


def _gravity(case: Case, result: Observation) -> str:
    verdict = VERDICTS[case.answer.told][result.holds]
    is_harmful = verdict == "altered" and any(difference.clinical for difference in result.differences)
    if is_harmful or verdict in ("not_stored", "stored_despite_error"):
        return "misreported"
    return "unknown" if verdict == "unverifiable" else "as told"


def _disagreement(case: Case, results: list[Observation], timeline: Timeline) -> str:
    if timeline.key is None:
        return "the record has a similar entry, but someone else may have made it"
    if case.write.action == "delete":
        return "it is gone, but another delete sent at the same time may have removed it"
    if any(result.holds is Holds.WHAT_WAS_SENT for result in results):
        return "the record matches what was sent, but another write may have put it there"
    return "the resource changed, but not into what was sent; this write or another one may have changed it"
