"""Follow-up reads for a delete, plain or conditional."""

from urllib.parse import parse_qsl

from readback_rules.fhir import searching
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, version_of
from readback_rules.fhir.values import iso
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import (
    Attribute,
    Case,
    ConcurrentWrite,
    Doubt,
    FindConcurrent,
    Holds,
    Observation,
    Steps,
    Suspicion,
)
from readback_rules.verdicts.reading import GREY_ZONE, OWN_STAMP, Absent, Age, Refused, Seen
from readback_rules.verdicts.versions import deletion_key, version_key

MAX_MATCHES = 100

_UNKNOWN_BEFORE = "it is not in the record now, but Readback could not read whether it ever was"


def observe(case: Case) -> Steps[Observation]:
    write, earlier = case.write, case.prior_state
    if earlier is None or not earlier.resources:
        return (yield from _with_nothing_known(case))
    if len(earlier.resources) > MAX_MATCHES:
        raise Doubt(f"the condition matched more than {MAX_MATCHES} resources", final=True, layer="proxy")

    gone, remaining = [], []
    for before in earlier.resources:
        seen = yield from reading.read(case, write.resource_type, str(before["id"]))
        if isinstance(seen, Absent):
            if not (case.answer.refused and seen.at > case.lasted + OWN_STAMP):
                gone.append((before, seen))
        else:
            remaining.append((before, seen))
    if not case.answer.accepted:
        for before, absent in gone:
            if (yield from _is_own(case, before, absent)):
                return Observation(Holds.WHAT_WAS_SENT)
    for before, seen in remaining:
        if not case.answer.refused and not (yield from _is_untouched(before, seen)):
            raise Doubt("the resource is there, but it has changed: it was marked instead of deleted, or written again")
    if remaining or not case.answer.accepted:
        return Observation.nothing(remaining[0][1].resource if remaining else None)
    if case.answer.told in ("error", "nothing"):  # the server's success did not reach the agent
        _rule_out_a_cache(case, *gone[0])
    return Observation(Holds.WHAT_WAS_SENT)


def _is_own(case: Case, before: Resource, absent: Absent) -> Steps[bool]:
    """Whether it was this delete, which was not answered with success, that removed a resource."""
    concurrent: list[ConcurrentWrite] = yield FindConcurrent(key_of(before))
    rivals = [other for other in concurrent if other.action == "delete" and other.answer.accepted]
    found_it = any(other.prior_state and other.prior_state.resources for other in rivals)
    if case.answer.status in (404, 410) or (found_it and case.answer.refused):
        return False
    # Servers also accept a delete of what is gone, and a slow replica may still have shown it.
    if found_it or any(other.prior_state is None for other in rivals):
        raise Doubt("it is gone, but another delete sent at the same time may have removed it")
    _rule_out_a_cache(case, before, absent)
    return bool((yield Attribute(version_key(key_of(before), f"after {version_of(before)}"))))


def _rule_out_a_cache(case: Case, before: Resource, absent: Absent) -> None:
    if not absent.deleted and case.sent_at - (reading.last_updated(before) or 0) < reading.GREY_ZONE:
        raise Suspicion("the resource is gone, but it was only just written, and may have existed only in a cache")


def _is_untouched(before: Resource, seen: Seen) -> Steps[bool]:
    if version_of(before) is not None:
        return version_of(before) == version_of(seen.resource) and before.get("status") == seen.resource.get("status")
    concurrent: list[ConcurrentWrite] = yield FindConcurrent(key_of(before))
    return before == seen.resource and all(other.action == "delete" for other in concurrent)


def _with_nothing_known(case: Case) -> Steps[Observation]:
    """The prior state could not be read, or showed nothing."""
    write, earlier, answer = case.write, case.prior_state, case.answer
    if write.resource_id:
        seen = yield from reading.read(case, write.resource_type, write.resource_id)
        present, deleted = ([], seen.deleted) if isinstance(seen, Absent) else ([seen], False)
    else:
        present = yield from reading.search(case, write.resource_type, reading.as_sent(write.condition or ""))
        deleted = False

    if present:
        if answer.refused or all(seen.age is Age.OLDER for seen in present):
            return Observation.nothing(present[0].resource)
        concurrent: list[ConcurrentWrite] = yield FindConcurrent(key_of(present[0].resource))
        if not concurrent and all(seen.is_dated_before for seen in present):  # it was written just before the delete
            return Observation.nothing(present[0].resource)
        raise Doubt("the resource is there, but it may have been written after the delete")
    if deleted and answer.accepted and (earlier is None or not earlier.deleted):
        return Observation(Holds.WHAT_WAS_SENT)
    has_failed = not answer.accepted or answer.told in ("error", "nothing")
    if earlier is not None and not earlier.deleted and has_failed and answer.status not in (404, 410):
        is_recent = write.resource_id and not (yield Attribute(case.key or "", keep=False))
        if deleted or is_recent:  # then the earlier read may have lagged
            raise Suspicion(_UNKNOWN_BEFORE)
    if earlier is not None:
        return _nothing_to_delete()
    if answer.status in (404, 410):
        return Observation.nothing()
    try:
        return (
            yield from _by_history(case, write.resource_id, deleted) if write.resource_id else _by_type_history(case)
        )
    except (Refused, searching.UnsupportedParameter):
        raise Doubt(_UNKNOWN_BEFORE) from None


def _nothing_to_delete() -> Observation:
    return Observation(Holds.NO_CHANGE_LAWFULLY, note="there was nothing to delete", may_lag=True)


def _by_history(case: Case, resource_id: str, is_marked_deleted: bool) -> Steps[Observation]:
    """The resource is gone, and its prior state was not read. Its history may show until when it was there."""
    resource_type = case.write.resource_type
    try:
        ages = {deletion.age for deletion in (yield from reading.deletions(case, [resource_type, resource_id]))}
        existed = bool(is_marked_deleted or ages or (yield from reading.history(case, resource_type, resource_id)))
    except Refused:
        ages, existed = set(), is_marked_deleted
    if ages == {Age.OLDER}:
        return _nothing_to_delete()
    if existed and case.answer.accepted:
        return Observation(Holds.WHAT_WAS_SENT)
    may_be_its_own = existed and not case.answer.refused and (not ages or Age.NEW in ages)
    if may_be_its_own and (yield Attribute(deletion_key(f"{resource_type}/{resource_id}"))):
        return Observation(Holds.WHAT_WAS_SENT)
    raise Doubt(_UNKNOWN_BEFORE)


def _by_type_history(case: Case) -> Steps[Observation]:
    """Nothing meets a condition any more. Look for a resource that met it, and was deleted during the exchange."""
    resource_type, condition = case.write.resource_type, parse_qsl(case.write.condition or "")
    since = reading.query(("_since", iso(case.sent_at - max(case.ahead, 0) - GREY_ZONE)))
    deletions = yield from reading.deletions(case, [resource_type], f"?{since}")
    for deletion in [deletion for deletion in deletions if deletion.age is Age.NEW][-MAX_MATCHES:]:
        versions = yield from reading.history(case, resource_type, deletion.resource_id)
        if versions and searching.matches(versions[-1].resource, condition):
            return (yield from _by_history(case, deletion.resource_id, is_marked_deleted=True))
    raise Doubt(_UNKNOWN_BEFORE)
