"""Follow-up reads for a create, update or patch whose resource is known by id."""

from readback_rules.changes.compare import compare
from readback_rules.events import Difference
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, version_number, version_of
from readback_rules.verdicts import matching, not_accepted, patched, reading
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
from readback_rules.verdicts.reading import Absent, Age, Seen
from readback_rules.verdicts.versions import (
    OVERTAKEN,
    claim,
    confirm,
    confirm_by_search,
    followers,
    is_unchanged,
    read_version,
    versions_since,
)

_WRONG_ZONE = 26 * 3600  # the most by which a server that mistakes its zone misdates a write


def observe(case: Case, resource_id: str) -> Steps[Observation]:
    observation = yield from _observe(case, resource_id)
    is_changed = (
        observation.stored is not None and observation.holds is not Holds.NOTHING_NEW and case.write.action != "create"
    )
    if case.answer.was_denied and is_changed and not (yield from claim(observation.stored or {}, keep=False)):
        return Observation.nothing(observation.stored)  # the agent was told to try again, and did
    if case.write.action != "patch" or not case.answer.accepted:
        return observation
    if observation.holds is Holds.SOMETHING_ELSE:
        return (yield from patched.reconsider(case, observation))
    return (
        (yield from patched.observe_at_the_rest(case, observation))
        if observation.holds is Holds.WHAT_WAS_SENT
        else observation
    )


def _observe(case: Case, resource_id: str) -> Steps[Observation]:
    answer, resource_type = case.answer, case.write.resource_type
    version = answer.version if answer.accepted and answer.resource_id in (None, resource_id) else None
    has_vread = True
    if version:
        written, has_vread = yield from read_version(case, resource_id, version)
        if written:
            if observation := (yield from _written_version(case, written)):
                return observation
            version = None

    current = yield from reading.read(case, resource_type, resource_id)
    if isinstance(current, Absent):
        return (yield from _absent(case, current))
    if not answer.accepted:
        return (yield from not_accepted.observe(case, current))
    differences = yield from matching.differences(case, current.resource)
    if differences:
        return (yield from _mismatch(case, current, differences))
    if case.write.action == "create" and _is_superseded(case, current) and not (yield from _may_be_its_own([current])):
        return (yield from _from_history(case, current.resource, True))  # a later write may have mended it
    if version:
        yield from confirm_by_search(case, current.resource, has_vread)
    elif not is_unchanged(case, current):
        yield from confirm(case, current.resource)
    observation = _as_sent(case, current)
    # An update that changes nothing is borne out by the prior state, which a slow replica shows in any case.
    observation.may_lag |= is_unchanged(case, current) and version_of(current.resource) != answer.version
    return observation


def _written_version(case: Case, written: Seen) -> Steps[Observation | None]:
    """The version that the answer names is this write's, whatever came after."""
    differences = yield from matching.differences(case, written.resource)
    if not differences:
        return _as_sent(case, written)
    if is_unchanged(case, written) or _seems_unchanged(case, written, differences):
        return None  # the server skipped the write as a no-op, unless the current version says otherwise
    concurrent: list[ConcurrentWrite] = yield FindConcurrent(key_of(written.resource))
    if rivals := [other for other in concurrent if other.answer.version == case.answer.version]:
        if all(other.came_after for other in rivals) and matching.is_next_version(case.before, written.resource):
            return Observation.nothing(
                written.resource, differences
            )  # the version was still free, so it was never stored
        raise Doubt("the server gave the same version number to another write sent at the same time")
    if case.write.action == "create" and not (yield from claim(written.resource, keep=False)):
        raise Doubt("the server gave the same version number to another write")
    return Observation.of(written.resource, differences)


def _as_sent(case: Case, seen: Seen) -> Observation:
    if case.answer.told == "nothing" and is_unchanged(case, seen):
        return Observation.nothing(seen.resource)  # the agent missed the answer to an update that changed nothing
    sent = case.write.resource
    if seen.age is Age.OLDER and sent is not None:
        if case.write.action == "create":
            is_ancient = case.sent_at - (reading.last_updated(seen.resource) or 0) > _WRONG_ZONE
            if is_ancient or sent.get("id") == seen.resource["id"]:
                raise Doubt("the server's answer points to a similar entry that was already in the record")
        elif case.prior_state is None:  # what is older than the write is the prior state
            left = [d for d in compare(sent, seen.resource, case.references, seen.resource) if d.clinical]
            if left:
                return Observation.nothing(seen.resource, left)
    return Observation.of(seen.resource, [])


def _absent(case: Case, absent: Absent) -> Steps[Observation]:
    concurrent: list[ConcurrentWrite] = yield FindConcurrent(case.key or "")
    if case.answer.refused:
        is_deleted = case.write.action != "create" and any(o.action == "delete" for o in followers(case, concurrent))
        # What another write has made was there, though a slow replica may not have shown it.
        if not (is_deleted and (case.before or not (yield Attribute(case.key or "", keep=False)))):
            return Observation.nothing()
    was_deleted = case.prior_state is not None and case.prior_state.deleted
    if (absent.deleted and not was_deleted) or any(other.action == "delete" for other in concurrent):
        raise Doubt("the resource was deleted before it could be read back")
    if case.before is not None:
        raise Doubt("the resource could be read before the write, and no longer can; some servers hide what has ended")
    return Observation.nothing()


def _seems_unchanged(case: Case, seen: Seen, differences: list[Difference]) -> bool:
    """With no prior state, a date is weak evidence. It only chooses which of two critical verdicts to give."""
    is_unknown = case.write.action != "create" and case.prior_state is None
    return is_unknown and seen.is_dated_before and any(difference.clinical for difference in differences)


def _mismatch(case: Case, current: Seen, differences: list[Difference]) -> Steps[Observation]:
    """The server accepted the write, and the current version is not what was sent."""
    stored = current.resource
    concurrent: list[ConcurrentWrite] = yield FindConcurrent(key_of(stored))
    overlapped = any(not other.answer.refused for other in concurrent)
    named, held = version_number(case.answer.version), version_number(version_of(stored))
    if is_unchanged(case, current) and not (overlapped and reading.last_updated(stored) is None):
        return Observation.nothing(stored, differences)
    if _seems_unchanged(case, current, differences):
        return Observation.nothing(stored, differences)
    if named is not None and held is not None and held < named and case.write.action != "create":
        return Observation.nothing(stored, differences)
    if overlapped or _is_superseded(case, current):
        return (yield from _from_history(case, stored, overlapped))
    observation = Observation.of(stored, differences)
    observation.may_lag = case.write.action != "create" and version_of(stored) != case.answer.version
    return observation


def _is_superseded(case: Case, current: Seen) -> bool:
    version = version_of(current.resource)
    is_first = case.write.action == "create" or (case.prior_state is not None and case.before is None)
    if version in ("0", "1") and is_first:
        return False
    if version and case.answer.version:
        return version != case.answer.version
    if version_number(version) is not None:
        return not matching.is_next_version(case.before, current.resource)
    return current.age is Age.LATER


def _from_history(case: Case, stored: Resource, overlapped: bool) -> Steps[Observation]:
    try:
        versions = yield from versions_since(case, stored)
    except Doubt:
        raise Doubt(OVERTAKEN) from None
    named = [seen for seen in versions if version_of(seen.resource) == case.answer.version]
    is_unmade = case.write.action == "create" and case.answer.version not in (None, "0") and not named
    for seen in versions:
        if (yield from matching.differences(case, seen.resource)):
            continue
        if seen in named or (yield from _may_be_its_own([seen])):
            return Observation.of(seen.resource, [])
        # Another write's version stands for this one only if none is left that this one could have made.
        if not is_unmade and not (yield from _may_be_its_own(versions)):
            return Observation.of(seen.resource, [])
    if case.before is not None and not named and not (yield from _may_be_its_own(versions)):
        return Observation.nothing(stored, (yield from matching.differences(case, stored)))
    is_alone = len(versions) == 1 and not overlapped and case.answer.version is None and case.prior_state is not None
    own = named or (versions[:1] if case.write.action == "create" or is_alone else [])
    if not own or (overlapped and case.write.action != "create"):
        raise Doubt(OVERTAKEN)
    if (case.write.action == "create" or not named) and not (yield from _may_be_its_own(own)):
        raise Doubt(OVERTAKEN)  # an update can make the resource that a lost create named
    return Observation.of(own[0].resource, (yield from matching.differences(case, own[0].resource)))


def _may_be_its_own(versions: list[Seen]) -> Steps[bool]:
    """Whether any of these versions is not known to be another write's."""
    for seen in versions:
        if (yield from claim(seen.resource, keep=False)):
            return True
    return not versions
