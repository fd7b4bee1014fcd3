"""Decides from fresh reads whether a finding has been put right. A read that proves nothing leaves it open."""

from readback_rules.changes.compare import TooComplex
from readback_rules.changes.elements import WITHDRAWN
from readback_rules.events import Kind
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, meanings, patient_of, version_of, what_is_ordered
from readback_rules.orders.equivalence import conflict, fingerprints, is_live
from readback_rules.verdicts import charts, duplicates, matching, observe, reading
from readback_rules.verdicts.case import Case, Doubt, Judgement, Steps
from readback_rules.verdicts.reading import Absent, Age

KINDS: tuple[Kind, ...] = ("not_stored", "altered", "no_effect", "stored_despite_error", "duplicate_order")
ONE_LEFT = "the order is no longer live twice"
_DIFFERS_ON_RETRY = ("identifier", "authoredOn", "created", "date", "issued", "recorded")


def why_resolved(case: Case, judgement: Judgement, kind: Kind, resources: tuple[str, ...]) -> Steps[str | None]:
    """Return the reason why a finding about this write is now resolved, or None if it is not."""
    try:
        if kind == "duplicate_order":
            return (yield from _one_left(case, resources) if resources else _one_in_the_chart(case))
        if kind in KINDS and resources and (reason := (yield from _changed(case, judgement, resources[0]))):
            return reason
        if kind in ("not_stored", "no_effect") and case.write.resource and is_new(case):
            return (yield from _placed_again(case, case.write.resource))
    except (Doubt, TooComplex):
        pass
    return None


def is_mended_by_telling(judgement: Judgement) -> bool:
    """Whether telling the agent that its write is stored leaves nothing wrong."""
    return judgement.verdict == "stored_despite_error" and not any(d.clinical for d in judgement.differences)


def is_new(case: Case) -> bool:
    """Whether a write was to add a resource, so that another one can take its place."""
    return case.write.action == "create" or (case.prior_state is not None and not case.prior_state.resources)


def reorder_keys(case: Case) -> list[str]:
    """Return keys by which a lost write is matched with a later one that may have placed the same order."""
    ordered = meanings(what_is_ordered(case.write.resource or {})) or [""]
    return [f"{case.write.resource_type} {case.patient} {meaning}" for meaning in ordered]


def _one_left(case: Case, resources: tuple[str, ...]) -> Steps[str | None]:
    """Only a withdrawal ends a duplicate: a completed order was given, and an edited one is still a second order."""
    left = 0
    for key in resources:
        resource_type, _, resource_id = key.partition("/")
        seen = yield from reading.read(case, resource_type, resource_id)
        left += not isinstance(seen, Absent) and seen.resource.get("status") not in WITHDRAWN
    return ONE_LEFT if left < 2 else None


def _one_in_the_chart(case: Case) -> Steps[str | None]:
    """Search the chart, since the ids are unknown if a retry was forwarded while the record could not be read."""
    sent = case.write.resource or {}
    if not (prints := set(fingerprints(sent))):
        return None
    hits = yield from charts.chart(case, sent)
    copies = [hit for hit in hits if duplicates.is_among(hit.resource | {"status": "active"}, prints)]
    return ONE_LEFT if sum(hit.resource.get("status") not in WITHDRAWN for hit in copies) == 1 else None


def _changed(case: Case, judgement: Judgement, key: str) -> Steps[str | None]:
    """Return how the misreported resource itself has been put right, if it has."""
    write, verdict, was = case.write, judgement.verdict, judgement.stored
    if write.action == "create" and was is None:
        return None
    seen = yield from reading.read(case, write.resource_type, key.partition("/")[2])
    # Deleting or withdrawing an order puts a wrong write right. It does nothing for a write that is missing.
    is_wrong = verdict == "altered" or (verdict == "stored_despite_error" and write.action == "create")
    is_lost_change = verdict == "not_stored" and write.action != "create"
    if isinstance(seen, Absent):
        was_meant = is_lost_change and write.action == "delete"
        return f"{key} was deleted" if was_meant or (is_wrong and seen.deleted) else None
    if isinstance(held := (yield from observe.confirmed(case, seen)), Absent):
        return None
    now = held.resource
    if was is not None and not _is_newer_version(case, was, now):
        return None
    is_withdrawn = now.get("status") in WITHDRAWN and was is not None and was.get("status") not in WITHDRAWN
    if is_withdrawn and (is_wrong or is_lost_change):
        return f"{key} is now {now['status']}"
    return f"{key} now holds what was sent" if (yield from _is_corrected(case, judgement, now)) else None


def _is_newer_version(case: Case, was: Resource, now: Resource) -> bool:
    if case.may_be_elsewhere and patient_of(now) != patient_of(was):  # another tenant's resource with the same id
        return False
    return now != was and not (version_of(now) and version_of(now) == version_of(was))


def _is_corrected(case: Case, judgement: Judgement, now: Resource) -> Steps[bool]:
    if case.write.action == "delete" or (judgement.verdict == "stored_despite_error" and not judgement.differences):
        return False
    left = yield from matching.differences(case, now)
    paths = {difference.path for difference in judgement.differences}
    was_clinical = any(difference.clinical for difference in judgement.differences)
    return not any(difference.clinical or (difference.path in paths and not was_clinical) for difference in left)


def _placed_again(case: Case, sent: Resource) -> Steps[str | None]:
    if case.patient is None:
        return None
    prints = set(fingerprints(sent))
    for hit in (yield from reading.as_far_as_listed(charts.chart(case, sent)))[0]:
        found = hit.resource
        if hit.age in (Age.NEW, Age.LATER) and patient_of(found) == case.patient:
            codes = (meanings(what_is_ordered(resource)) for resource in (sent, found))
            is_same = duplicates.is_among(found, prints) and not conflict(*codes)
            if not is_live(sent) and not is_same:
                is_same = all(
                    d.path.startswith(_DIFFERS_ON_RETRY) for d in (yield from matching.differences(case, found))
                )
            if is_same:
                return f"it was sent again, and is now in the record as {key_of(found)}"
    return None
