"""Follow-up reads of a resource that is there, after the server gave an error or no answer."""

from msgspec.structs import replace

from readback_rules.changes.compare import compare
from readback_rules.events import Difference
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, version_number, version_of
from readback_rules.verdicts import matching
from readback_rules.verdicts.case import (
    Attribute,
    Case,
    ConcurrentWrite,
    Doubt,
    FindConcurrent,
    Holds,
    Observation,
    Steps,
)
from readback_rules.verdicts.reading import Age, Seen, is_stamped_within, last_updated
from readback_rules.verdicts.versions import (
    OVERTAKEN,
    claim,
    confirm,
    followers,
    is_unchanged,
    read_version,
    rule_out_a_phantom,
    versions_since,
)

_UNKNOWN_BEFORE = "the record matches what was sent, but it may already have done so before"


def observe(case: Case, current: Seen) -> Steps[Observation]:
    """The write is in the record only if a new version is its own."""
    stored, answer = current.resource, case.answer
    if (
        case.write.action == "patch"
        and answer.status in (404, 410)
        and case.prior_state
        and not case.prior_state.resources
    ):
        return Observation.nothing(stored)  # a patch makes no resource
    if case.prior_state and not case.prior_state.resources and not (yield Attribute(key_of(stored), keep=False)):
        case = replace(case, prior_state=None)  # another write made the resource, so the earlier read may have lagged
    unchanged = is_unchanged(case, current)
    if unchanged and answer.told != "unknown":
        return Observation.nothing(stored)
    differences = yield from matching.differences(case, stored)
    if answer.told == "unknown" and not differences:
        yield from confirm(case, stored)
        return Observation.of(stored, [])
    if unchanged:
        return Observation.nothing(stored, differences)
    held, was = version_number(version_of(stored)), version_number(version_of(case.before))
    if held and was and held < was and current.is_dated_before:
        return Observation.nothing(stored)  # a replica lags, or a cache gave the prior state

    concurrent: list[ConcurrentWrite] = yield FindConcurrent(key_of(stored))
    is_believed = (
        answer.refused and not followers(case, concurrent) and all(other.answer.refused for other in concurrent)
    )
    if not _carries_the_change(case, differences):
        if is_believed and case.before is None:
            return Observation.nothing(stored)
        return (yield from _in_history(case, stored, is_believed))

    if case.prior_state is None and current.age is Age.UNCLEAR:
        raise Doubt(_UNKNOWN_BEFORE)
    yield from confirm(case, stored)
    yield from _rule_out_unnamed(case, stored)
    if (yield from claim(stored, keep=current.age is not Age.LATER)):
        if current.age is Age.LATER and answer.is_complete:
            raise Doubt("the record matches what was sent, but changed well after the error, perhaps by another hand")
        return Observation.of(stored, differences)
    observation = yield from _in_history(case, stored, is_believed)
    if observation.holds is Holds.NOTHING_NEW:
        yield from _rule_out_a_false_owner(current)
    return observation


def _in_history(case: Case, stored: Resource, is_believed: bool) -> Steps[Observation]:
    """The current version is not this write's, but one before it may be."""
    if matching.is_next_version(case.before, stored) and not (yield from _may_have_made(case, stored)):
        for plainly_read in () if case.answer.refused else (case.before, stored):
            seen, _ = yield from read_version(case, str(stored["id"]), version_of(plainly_read) or "")
            rule_out_a_phantom(plainly_read, seen)
        return Observation.nothing(stored)  # the only new version is another write's
    try:
        versions = yield from versions_since(case, stored)
    except Doubt:
        if is_believed:
            return Observation.nothing(stored)
        raise Doubt(OVERTAKEN) from None
    return (yield from _among(case, versions, stored))


def _may_have_made(case: Case, version: Resource) -> Steps[bool]:
    """A server that skips a write names the version that it holds, so another may be credited with this one's."""
    if (yield from claim(version, keep=False)):
        return True
    concurrent: list[ConcurrentWrite] = yield FindConcurrent(key_of(version))
    named = (other for other in concurrent if other.answer.version and other.answer.version == version_of(version))
    is_disputed = any(other.came_after or not (case.answer.refused or _sent(case, other, version)) for other in named)
    return is_disputed and is_stamped_within(case, version) and not (last_updated(version) or 0.0).is_integer()


def _sent(case: Case, other: ConcurrentWrite, version: Resource) -> bool:
    return other.sent is not None and not compare(other.sent, version, case.references)


def _rule_out_a_false_owner(current: Seen) -> Steps[None]:
    """A version is credited to the first write that names or finds it, which need not be the one that made it."""
    concurrent: list[ConcurrentWrite] = yield FindConcurrent(key_of(current.resource))
    named = [other for other in concurrent if other.answer.version == version_of(current.resource)]
    if any(map(_may_have_found_it, named)) or (current.is_of_exchange and not named):
        raise Doubt("the record matches what was sent, but that version seems to come from another write")


def _may_have_found_it(other: ConcurrentWrite) -> bool:
    """Whether the version that a write was given may have been there already. A server keeps it for a no-op."""
    before = other.prior_state.only if other.prior_state else None
    return not other.came_after or version_of(before) == other.answer.version


def _rule_out_unnamed(case: Case, stored: Resource) -> Steps[None]:
    """A write whose answer names no true version has claimed none. Ask after the last read, which one may precede."""
    concurrent: list[ConcurrentWrite] = yield FindConcurrent(key_of(stored))
    if any(_is_likelier(case, other, stored) for other in concurrent):
        raise Doubt("the record matches what was sent, but another write sent at the same time may have put it there")


def _is_likelier(case: Case, other: ConcurrentWrite, stored: Resource) -> bool:
    """A write that was accepted is likelier to be stored than one that got no answer, and that than one that failed."""
    before = other.prior_state.only if other.prior_state else None
    if version_of(before) == (version_of(stored) or "0") != "0" and last_updated(before) == last_updated(stored):
        return False  # it was there before that one was sent, and not only in a cache
    if other.answer.accepted:
        return other.answer.version in (None, "0")
    is_loose = case.answer.is_complete and not other.answer.is_complete
    return is_loose and not other.has_found and _sent(case, other, stored)


def _among(case: Case, versions: list[Seen], stored: Resource) -> Steps[Observation]:
    unexplained, previous = False, case.before
    for seen in versions:
        if (yield from _may_have_made(case, seen.resource)):
            differences = yield from matching.differences(case, seen.resource)
            if not differences and not (seen.age is Age.LATER and case.answer.is_complete):
                if case.prior_state is None and seen.age is Age.UNCLEAR:
                    raise Doubt(_UNKNOWN_BEFORE)
                yield from _rule_out_unnamed(case, seen.resource)
                if (yield from claim(seen.resource)):
                    return Observation.of(seen.resource, [])
            unexplained |= previous is None or _has_moved(matching.local_differences(case, previous), differences)
        previous = seen.resource
    if unexplained and not case.answer.refused:
        raise Doubt("the resource changed, but not into what was sent; this write or another one may have changed it")
    return Observation.nothing(stored)


def _has_moved(before: list[Difference], after: list[Difference]) -> bool:
    """Whether a version changed anything clinical that the write sent, or removed what it left out."""
    is_mended = any(difference.clinical and difference not in after for difference in before)
    return is_mended or any(d.clinical and d.sent is not None and d not in before for d in after)


def _carries_the_change(case: Case, remaining: list[Difference]) -> bool:
    """Whether the resource has what the write set out to change, even if the server also dropped something."""
    if not remaining or case.prior_state is None:
        return not remaining
    if case.before is None:
        return not case.answer.refused or not any(difference.clinical for difference in remaining)
    intended = matching.local_differences(case, case.before)
    clinical = {difference.path for difference in intended if difference.clinical}
    left = {difference.path for difference in remaining}
    return not clinical & left and bool({difference.path for difference in intended} - left)
