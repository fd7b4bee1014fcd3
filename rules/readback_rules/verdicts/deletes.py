"""Follow-up reads for a delete, plain or conditional."""

from urllib.parse import parse_qsl

from readback_rules.fhir import searching
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of
from readback_rules.fhir.values import iso
from readback_rules.verdicts import decide, reading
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
from readback_rules.verdicts.observe import timeline as observe_versions
from readback_rules.verdicts.reading import GREY_ZONE, Absent, Age, Refused
from readback_rules.verdicts.timeline import deletion_key, key_of_version

MAX_MATCHES = 100

_UNKNOWN_BEFORE = "it is not in the record now, but Readback could not read whether it ever was"


def observe(case: Case, settled: bool) -> Steps[Observation]:
    prior = case.prior_state
    if prior is None or not prior.resources:
        return (yield from _with_nothing_known(case, settled))
    if len(prior.resources) > MAX_MATCHES:
        raise Doubt(f"the condition matched more than {MAX_MATCHES} resources", final=True, layer="proxy")

    removed, remaining = list[Observation](), list[Observation]()
    for before in prior.resources:
        timeline = yield from observe_versions(case, str(before["id"]), None, before)
        observation = yield from decide.among(case, timeline, settled)
        (remaining if observation.holds is Holds.NOTHING_NEW else removed).append(observation)
        if observation.holds is Holds.WHAT_WAS_SENT and case.answer.told in ("error", "nothing"):
            yield from _rule_out_a_cache(case, before)
    # A success must have removed all that the condition matched, and a failure none of it.
    return (remaining + removed if case.answer.accepted else removed + remaining)[0]


def _rule_out_a_cache(case: Case, before: Resource) -> Steps[None]:
    """A cache that served a write which was rolled back forgets it too, and that would look like this delete's work."""
    if case.sent_at - (reading.last_updated(before) or 0) >= GREY_ZONE:
        return
    owner = (yield FindOwner(key_of_version(before) or "")) or (yield FindOwner(key_of(before)))
    others: list[ConcurrentWrite] = yield FindConcurrent(key_of(before))
    if owner and not any(other.id == owner.write and not other.has_found for other in others):
        return
    now = yield from reading.read(case, case.write.resource_type, str(before["id"]))
    if isinstance(now, Absent) and not now.deleted:
        raise Suspicion("the resource is gone, but it was only just written, and may have existed only in a cache")


def _with_nothing_known(case: Case, settled: bool) -> Steps[Observation]:
    """The prior state could not be read, or showed nothing."""
    write, earlier, answer = case.write, case.prior_state, case.answer
    if write.resource_id:
        seen = yield from reading.read(case, write.resource_type, write.resource_id)
        present, deleted = ([], seen.deleted) if isinstance(seen, Absent) else ([seen], False)
    else:
        present = yield from reading.search(case, write.resource_type, reading.as_sent(write.condition or ""))
        deleted = False

    if present:
        newest = max(present, key=lambda seen: seen.since or 0).resource
        timeline = yield from observe_versions(case, str(newest["id"]), None, None)
        return (yield from decide.among(case, timeline, settled))
    if deleted and answer.accepted and (earlier is None or not earlier.deleted):
        return Observation(Holds.WHAT_WAS_SENT)
    has_failed = not answer.accepted or answer.told in ("error", "nothing")
    if earlier is not None and not earlier.deleted and has_failed and answer.status not in (404, 410):
        is_recent = write.resource_id and (yield FindOwner(case.key or ""))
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
