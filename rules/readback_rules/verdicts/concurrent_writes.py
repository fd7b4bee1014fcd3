"""Which other writes bear on a write's check, and which resources an answer proves to be that write's."""

import math

from msgspec.structs import replace

from readback_rules.events import Verdict
from readback_rules.fhir import types
from readback_rules.fhir.answers import Answer
from readback_rules.fhir.resources import version_of
from readback_rules.fhir.writes import Write
from readback_rules.verdicts.case import Case, ConcurrentWrite, Owner
from readback_rules.verdicts.recent import RecentWrites
from readback_rules.verdicts.timeline import deletion_key, version_key


def attribute_what_is_named(case: Case, key: str, owner: Owner, recent: RecentWrites) -> None:
    """Attribute to an accepted create, update or patch the resource and version that its answer names."""
    answer = case.answer
    if case.write.action == "create":
        if not (case.write.condition and answer.status == 200):
            case.already_attributed = not recent.attribute(key, *owner)
        return
    if answer.status == 201:
        recent.attribute(key, *owner)
    if answer.version and answer.version != version_of(case.before):  # A server keeps the version for a no-op.
        recent.attribute(version_key(key, answer.version), *owner)


def release_what_was_not_found(case: Case, verdict: Verdict, write: str, recent: RecentWrites) -> None:
    """A server may give the id or the version of a write that it lost to the next one."""
    if case.key and verdict in ("not_stored", "unverifiable"):
        recent.release(version_key(case.key, case.answer.version or ""), write)
    if case.key and verdict == "not_stored":
        recent.release(case.key, write)


def may_concern(other: Case, case: Case, key: str) -> bool:
    """Whether a write whose answer is still to come may turn out to be about this resource."""
    if other.write.resource_type != case.write.resource_type:
        return False
    if other.key is not None:
        return other.key == key
    patients = (other.patient, case.patient)
    return None in patients or patients[0] == patients[1]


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
    if not is_deleted:
        return []
    write, answer = Write(action="delete", resource_type=case.write.resource_type), Answer(told="success", status=200)
    return [ConcurrentWrite("", replace(case, write=write, answer=answer, prior_state=None), math.inf, math.inf)]
