"""When to recheck a write, and when a recheck changes its verdict.

The record moves on, so a recheck proves less than the first check. It can show that a missing write has turned up, or
settle a doubt. It never shows that a write which was seen in the record was not stored.
"""

import math
from collections.abc import Iterable, Sequence

from readback_rules.changes import words
from readback_rules.events import Entry, Judged
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, patient_of, version_of
from readback_rules.verdicts import reading, told
from readback_rules.verdicts.case import Case, ConcurrentWrite, Doubt, Judgement, Steps
from readback_rules.verdicts.check import without_a_read
from readback_rules.verdicts.duplicates import STORED

TURNED_AWAY = (401, 403, 429)  # A server gives these statuses before it begins any work.
_AFTER_A_424 = (3, 6, 12, 30)  # Seconds. If the write was only slow, further 424s must stop as soon as it appears.
_MARGIN = 0.05  # This keeps a recheck at the settle time from beginning just before it.


def may_change(case: Case, standing: Judgement) -> bool:
    """Whether a recheck could revise this verdict."""
    if standing.is_hopeless or without_a_read(case):
        return False
    if standing.verdict == "rejected":
        # A server may finish a write that it reported as failed. Deletes are left out: a deleted resource has no date,
        # so a later delete would be taken for this one.
        may_land_late = case.write.action != "delete" and not case.answer.refused
        return may_land_late or case.answer.told == "success" or is_unconfirmed_refusal(case, standing)
    return standing.verdict in ("not_stored", "unverifiable")


def is_unconfirmed_refusal(case: Case, standing: Judgement) -> bool:
    """Whether a refusal was believed after one read. A slow replica could have misled that, so it gets one recheck."""
    answer = case.answer
    return standing.verdict == "rejected" and answer.refused and answer.status not in TURNED_AWAY


def times(
    case: Case, standing: Judgement, age: float, settle: float, usual: Sequence[float], was_denied: bool
) -> list[float]:
    """Return when to recheck a write that was sent `age` seconds ago, in seconds after it was sent."""
    if is_unconfirmed_refusal(case, standing):
        return [math.ceil(max(age, case.lasted) + settle)] if settle else []
    pauses: list[float] = list(_AFTER_A_424) if was_denied else []
    if age < case.lasted + settle:  # The check ended early, at a 424 or for want of a credential.
        pauses.append(settle + _MARGIN)
    return [*usual, *(case.lasted + pause for pause in pauses)]


def treat_424_as_error(case: Case, standing: Judgement) -> None:
    if case.corrected and standing.verdict == "not_stored":
        case.corrected, case.answer = False, told.after_a_424(case.answer)


def is_news(case: Case, standing: Judgement, fresh: Judgement) -> bool:
    """Whether a recheck says something new. An `unverifiable` one does so only if it casts suspicion on a refusal."""
    if fresh.verdict == "unverifiable":
        return fresh.is_suspect and is_unconfirmed_refusal(case, standing)
    return fresh.final and fresh.verdict != standing.verdict


def is_overwritten(case: Case, key: str, concurrent: Iterable[ConcurrentWrite], verdicts: Iterable[Entry]) -> bool:
    """Whether a later write through the proxy may have made the resource `key`, as a recheck found it."""
    actions = [other.case.write.action for other in concurrent if other.began > case.lasted]
    for entry in verdicts:
        event = entry.event
        if isinstance(event, Judged) and event.verdict in (*STORED, "unverifiable") and event.detail:
            is_later = entry.time - event.seconds > case.sent_at
            if is_later and f"{event.resource_type}/{event.detail.resource_id}" == key:
                actions.append(event.action)
    return "create" in actions if case.write.action == "create" else bool(actions)


def revision(case: Case, standing: Judgement, fresh: Judgement, is_overwritten: bool) -> Judgement | None:
    """Return the verdict that replaces the standing one after a recheck, if any."""
    if not is_news(case, standing, fresh):
        return None
    if _revises(case, standing, fresh, is_overwritten):
        return fresh
    if is_unconfirmed_refusal(case, standing) and fresh.verdict in STORED:
        return Judgement("unverifiable", "the record matches what was sent, but a later write may have put it there")
    return None


def _revises(case: Case, standing: Judgement, fresh: Judgement, is_overwritten: bool) -> bool:
    if "unverifiable" in (standing.verdict, fresh.verdict):
        is_failed_change = fresh.verdict == "stored_despite_error" and case.write.action != "create"
        if is_failed_change and not _is_dated_soon(case, fresh.stored):
            return False  # Someone made the same change later.
        is_lost_change = fresh.verdict == "not_stored" and case.before is not None
        is_no_find = is_lost_change or fresh.verdict in ("confirmed", "unverifiable")
        return is_no_find or _is_its_own(case, fresh) or not is_overwritten
    if fresh.verdict == "not_stored":  # This matters once a retry has been told that the write is stored.
        return case.answer.told == "success"
    return fresh.verdict in STORED and _has_landed_late(case, standing, fresh, is_overwritten)


def _is_its_own(case: Case, fresh: Judgement) -> bool:
    """Whether what was found is named in the answer or dated within the exchange, whatever came after."""
    is_named = case.answer.version is not None and case.answer.version == version_of(fresh.stored)
    return (is_named and case.write.action != "create") or reading.is_stamped_within(case, fresh.stored)


def _has_landed_late(case: Case, standing: Judgement, fresh: Judgement, is_overwritten: bool) -> bool:
    """Whether what a recheck found is the work of this write, which had seemed to have no effect."""
    stored = fresh.stored
    if stored and case.patient and patient_of(stored) not in (None, case.patient):
        return False  # A server can give the id of a lost write to another patient's resource.
    if _is_named_by_its_create(case, stored):
        return not is_overwritten
    if case.answer.was_denied and not is_surely_its_own(case, stored):
        return False  # The agent was told to try again, and its retry may have gone through another sidecar.
    if is_unconfirmed_refusal(case, standing) and _is_its_own(case, fresh):
        return True
    if fresh.differences and case.write.action != "create":
        return False  # A version that lacks the change is no sign of this write.
    return _is_dated_soon(case, stored) and not is_overwritten


def is_surely_its_own(case: Case, stored: Resource | None) -> bool:
    """Whether a resource that turned up late is this write's, and not a retry's or a repair's, which is dated later."""
    if _is_named_by_its_create(case, stored):
        return True
    slack = 2 * reading.CLOCK_SLACK - case.ahead
    return reading.last_updated(stored) is not None and _is_dated_soon(case, stored, slack)


def _is_named_by_its_create(case: Case, stored: Resource | None) -> bool:
    return bool(stored and case.write.action == "create" and case.key == key_of(stored))


def _is_dated_soon(case: Case, stored: Resource | None, slack: float = reading.OWN_STAMP) -> bool:
    return (reading.last_updated(stored) or 0) <= case.sent_at + case.lasted + slack


def was_found_by_search(case: Case, standing: Judgement) -> bool:
    """Whether a create's resource was found by a search. If so, another sidecar's write may really have made it."""
    is_create = case.write.action == "create" and standing.verdict in STORED
    return is_create and standing.stored is not None and case.key != key_of(standing.stored)


def contested_resource(case: Case, judgement: Judgement) -> str | None:
    """Return the resource for which a write is about to page, if the agent's retry could have made it instead."""
    is_open = judgement.verdict == "stored_despite_error" and not case.corrected and case.patient
    return key_of(judgement.stored) if is_open and judgement.stored and was_found_by_search(case, judgement) else None


def holds_now(case: Case, standing: Judgement) -> Steps[tuple[str, str | None]]:
    """Return why the write's resource cannot be read, or else an empty string and a description of it as it is now."""
    key = key_of(standing.stored) if standing.stored else case.key
    if key is None or case.write.action == "operation":
        return "", None
    try:
        seen = yield from reading.read(case, case.write.resource_type, key.partition("/")[2])
    except Doubt as doubt:
        return str(doubt), None
    return "", f"nothing at {key}" if isinstance(seen, reading.Absent) else f"{words.describe(seen.resource)} ({key})"
