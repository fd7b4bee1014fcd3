"""Which other writes bear on a write's check, and which resources an answer proves to be that write's."""

import math
from collections.abc import Iterable

from readback_rules.fhir import types
from readback_rules.fhir.answers import Answer
from readback_rules.verdicts.case import Case, ConcurrentWrite
from readback_rules.verdicts.recent import RecentWrites
from readback_rules.verdicts.versions import deletion_key, version_key


def attribute_what_is_named(case: Case, key: str, write: str, recent: RecentWrites, jobs: Iterable[Case]) -> None:
    """Attribute to an accepted create, update or patch the resource and version that it made.

    `jobs` are the writes whose jobs have not yet named a resource.
    """
    answer = case.answer
    if case.write.action == "create":
        if not (case.write.condition and answer.status == 200):
            case.already_attributed = not recent.attribute(key, write)
        return
    # The read of the prior state may have missed a job's work, which the agent can learn of before Readback does.
    was_absent = case.prior_state is not None and case.before is None
    kinds = (job.write.resource_type for job in jobs)
    if answer.status == 201 or (was_absent and case.write.resource_type not in kinds):
        recent.attribute(key, write)
    if answer.version:
        recent.attribute(version_key(key, answer.version), write)


def may_concern(other: Case, case: Case, key: str) -> bool:
    """Whether a write whose answer is still to come may turn out to be about this resource."""
    if other.write.resource_type != case.write.resource_type:
        return False
    if other.key is not None:
        return other.key == key
    patients = (other.patient, case.patient)
    return None in patients or patients[0] == patients[1]


def may_last_until(moment: float, case: Case, ended: float | None, is_open: bool) -> bool:
    """Whether the server may still have been working on a write at `moment`.

    It may go on with an asynchronous write, or one that a gateway gave up on, for as long as that write's check is
    open.
    """
    if case.answer.never_left:
        return False
    is_loose = not case.answer.is_complete or case.answer.is_asynchronous
    return ended is None or ended > moment or (is_open and is_loose)


def note_delete(case: Case, write: str, ended: float, recent: RecentWrites) -> None:
    """Note what a delete may have removed, once its answer has come."""
    if case.key and case.answer.accepted:
        recent.attribute(deletion_key(case.key), write)
    elif case.key is None and not (case.prior_state and case.prior_state.resources) and not case.answer.refused:
        recent.deletes_of_unknown_resources[types.label(case.write.resource_type)] = ended


def presumed(case: Case, key: str, sent: float, recent: RecentWrites) -> list[ConcurrentWrite]:
    """Return a stand-in for any delete that may have removed a resource, but is not filed under the resource's key.

    That is a conditional delete whose matches were not seen, or one that ended before a create's job named its
    resource.
    """
    is_deleted = case.answer.is_of_job and case.write.action == "create" and recent.may_be_deleted(key)
    if key == case.key and case.write.action != "delete":
        is_deleted |= recent.deletes_of_unknown_resources.get(types.label(case.write.resource_type), -math.inf) > sent
    return [ConcurrentWrite("delete", Answer(told="success", status=200), came_after=True)] if is_deleted else []
