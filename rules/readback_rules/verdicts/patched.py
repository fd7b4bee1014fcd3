"""Whether a patch did to its resource what it says, and no more.

Only the version just before the patch's own can show that, since any other change may be another write's. Where
versions are numbered and the prior state was read, that is at hand. Otherwise it is read here, but only if
something else has changed, another write may lie between, or the prior state is not known.
"""

from itertools import pairwise

from msgspec.structs import replace

from readback_rules.changes.fhirpath_patch import Inapplicable
from readback_rules.events import Difference
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, version_number, version_of
from readback_rules.verdicts import matching, reading
from readback_rules.verdicts.case import Case, ConcurrentWrite, Doubt, FindConcurrent, Observation, PriorState, Steps
from readback_rules.verdicts.reading import Age, Refused, Seen
from readback_rules.verdicts.versions import claim

_UNCLEAR = "the patch took effect, but the versions do not show whether it changed more"


def observe_at_the_rest(case: Case, observation: Observation) -> Steps[Observation]:
    stored, before = observation.stored, case.before
    if stored is None or matching.is_next_version(before, stored):
        return observation
    changed = _faults(case, before, stored) if before else None
    # A server that patches a stale copy wipes out the write between, and the prior state shows no trace of that.
    is_raced = changed == [] and (yield from _is_raced(stored))
    if changed == [] and not is_raced and not _skips_a_number(before, stored):
        return observation
    try:
        own = yield from _own_version(case, stored)
    except Refused:
        own = [], stored
    if own is None:
        return observation
    earlier, version = own
    found = [faults for one in earlier if (faults := _faults(case, one, version)) is not None]
    if not found:  # no version shows what the patch was applied to
        seemed_absent = case.prior_state is not None and not case.prior_state.resources  # so reads lag
        if is_raced or seemed_absent or any(difference.clinical for difference in changed or ()):
            raise Doubt(_UNCLEAR)
        return (
            observation
            if before
            else replace(observation, note="only what it changes was compared: no earlier state was read")
        )
    faults = min(found, key=len)
    may_lag = not any(matching.is_next_version(one, version) for one in earlier)  # a version between may yet show
    return replace(Observation.of(version, faults), may_lag=may_lag) if faults else observation


def reconsider(case: Case, observation: Observation) -> Steps[Observation]:
    """A patch seems to have gone wrong, but what it was applied to is not known, or a version may lie between."""
    stored = observation.stored or {}
    is_named = case.answer.version is not None and version_of(stored) == case.answer.version
    if not is_named or matching.is_next_version(case.before, stored):
        return observation
    try:
        own = yield from _own_version(case, stored)
    except Doubt:
        return observation
    return (
        Observation.of(stored, []) if own and any(_faults(case, one, stored) == [] for one in own[0]) else observation
    )


def _is_raced(stored: Resource) -> Steps[bool]:
    concurrent: list[ConcurrentWrite] = yield FindConcurrent(key_of(stored))
    return any(not (other.came_after or other.answer.refused) for other in concurrent)


def _skips_a_number(before: Resource | None, stored: Resource) -> bool:
    return version_number(version_of(stored)) not in (None, version_number(version_of(before)))


def _faults(case: Case, earlier: Resource, stored: Resource) -> list[Difference] | None:
    try:
        return matching.patch_faults(case, earlier, stored)
    except Inapplicable:
        return None


def _own_version(case: Case, stored: Resource) -> Steps[tuple[list[Resource], Resource] | None]:
    """The version that the patch made, and the one before it, if it shows: several, where stamps leave it open."""
    kind, resource_id = case.write.resource_type, str(stored["id"])
    is_named = case.answer.version is not None and version_of(stored) == case.answer.version
    if is_named and (number := version_number(case.answer.version) or 0) > 1:
        seen = yield from reading.read(case, kind, resource_id, str(number - 1))
        if isinstance(seen, Seen) and matching.is_next_version(seen.resource, stored):
            return [seen.resource], stored
    history = yield from reading.history(case, kind, resource_id)
    versions = [seen.resource for seen in history]
    if version_of(stored) not in map(version_of, versions):
        raise Doubt(_UNCLEAR)
    if is_named:
        own: Resource | None = stored
    else:
        new = [(one.resource, next_.resource) for one, next_ in pairwise(history) if next_.age is not Age.OLDER]
        own = next((after for earlier, after in reversed(new) if _brings_it(case, earlier, after)), None)
        if own and (yield from _is_raced(stored)):
            yield from _rule_out_a_like_patch(case, new[[after for _, after in new].index(own) + 1 :])
    if own is None:
        return None
    place, stamp = [*map(version_of, versions)].index(version_of(own)), reading.last_updated(own)
    older = [one for one in versions[:place] if stamp is None or reading.last_updated(one) != stamp]
    tied = [one for one in versions if one is not versions[place] and stamp and reading.last_updated(one) == stamp]
    return older[-1:] + tied, own


def _rule_out_a_like_patch(case: Case, later: list[tuple[Resource, Resource]]) -> Steps[None]:
    """A racing write may have brought the same change first, and then the patch's own version is a later one."""
    for earlier, version in later:
        if _faults(case, earlier, version) and (yield from claim(version, keep=False)):
            raise Doubt(_UNCLEAR)


def _brings_it(case: Case, earlier: Resource, version: Resource) -> bool:
    """Whether this is the version in which the patch's change appears."""
    alone = replace(case, prior_state=PriorState([earlier | {"meta": {}}]))
    try:
        return bool(matching.local_differences(alone, earlier)) and not matching.local_differences(alone, version)
    except Doubt:
        return False
