"""When a later look changes a verdict.

The record moves on, so a later look proves less than the first. It can show that a missing write has turned up, or
settle a doubt. It never shows that a write which was seen in the record was not stored.
"""

from readback_rules.changes import words
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, patient_of
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Case, Doubt, Judgement, Steps
from readback_rules.verdicts.check import without_a_look
from readback_rules.verdicts.duplicates import STORED

TURNED_AWAY = (401, 403, 429)  # at the door, before any work began


def may_change(case: Case, standing: Judgement) -> bool:
    """Whether a later look could revise this verdict."""
    if standing.is_hopeless or without_a_look(case):
        return False
    if standing.verdict == "rejected":
        # A server may finish what it failed at. A deleted resource has no date, so a later delete would pass for that.
        may_land_late = case.write.action != "delete" and not case.answer.refused
        return may_land_late or case.answer.told == "success" or is_unconfirmed_refusal(case, standing)
    return standing.verdict in ("not_stored", "unverifiable")


def is_unconfirmed_refusal(case: Case, standing: Judgement) -> bool:
    """A refusal is believed after one look, which a slow replica could have misled. So it gets one more."""
    answer = case.answer
    return standing.verdict == "rejected" and answer.refused and answer.status not in TURNED_AWAY


def treat_424_as_error(case: Case, standing: Judgement) -> None:
    """An agent that got a 424 believes that the write failed, so if it turns up, it was stored despite an error."""
    if case.corrected and standing.verdict == "not_stored":
        case.corrected, case.answer.told, case.answer.was_denied = False, "error", True


def is_news(case: Case, standing: Judgement, fresh: Judgement) -> bool:
    """A later look that cannot tell changes nothing, unless it has seen cause to distrust a refusal."""
    if fresh.verdict == "unverifiable":
        return fresh.is_suspect and is_unconfirmed_refusal(case, standing)
    return fresh.final and fresh.verdict != standing.verdict


def revises(case: Case, standing: Judgement, fresh: Judgement, is_overwritten: bool) -> bool:
    """`is_overwritten` says that another write through the proxy has since stored the resource in question."""
    stored = fresh.stored
    if not is_news(case, standing, fresh):
        return False
    if "unverifiable" in (standing.verdict, fresh.verdict):
        if (
            fresh.verdict == "stored_despite_error"
            and case.write.action != "create"
            and not _is_dated_soon(case, stored)
        ):
            return False  # someone made the same change later
        return not is_overwritten or fresh.verdict == "confirmed"
    if fresh.verdict == "not_stored":  # once a repeat was told that the write is stored
        return case.answer.told == "success"
    if fresh.verdict not in STORED or (stored and patient_of(stored) not in (None, case.patient) and case.patient):
        return False  # a server can give the id of a lost write to another patient's
    if case.write.action == "create" and stored and case.key == key_of(stored):
        return not is_overwritten
    if case.answer.was_denied and not is_surely_its_own(case, stored):
        return False  # the agent was told to try again, and that may have passed another sidecar
    if fresh.differences and case.write.action != "create":
        return False  # a version that lacks the change is no sign of it
    if is_unconfirmed_refusal(case, standing) and reading.is_stamped_within(case, stored):
        return True  # it was stored before the refusal came, so whatever followed is no matter
    # A server may finish what it failed at, but not what it refused. A slow replica changes no stamp.
    was_refused = case.write.action == "create" and is_unconfirmed_refusal(case, standing)
    slack = reading.GREY_ZONE - case.ahead if was_refused else reading.OWN_STAMP
    return _is_dated_soon(case, stored, slack) and not is_overwritten


def is_surely_its_own(case: Case, stored: Resource | None) -> bool:
    """Whether what has turned up late is this write, and not its retry or someone's repair. A lag changes no stamp."""
    if stored and case.write.action == "create" and case.key == key_of(stored):
        return True
    return reading.last_updated(stored) is not None and _is_dated_soon(
        case, stored, 2 * reading.CLOCK_SLACK - case.ahead
    )


def _is_dated_soon(case: Case, stored: Resource | None, slack: float = reading.OWN_STAMP) -> bool:
    return (reading.last_updated(stored) or 0) <= case.sent_at + case.lasted + slack


def was_found_by_search(case: Case, standing: Judgement) -> bool:
    """Then what it found may be another write's, which its own sidecar cannot know."""
    is_create = case.write.action == "create" and standing.verdict in STORED
    return is_create and standing.stored is not None and case.key != key_of(standing.stored)


def contested_resource(case: Case, judgement: Judgement) -> str | None:
    """The resource for which a write is about to page, if its agent's retry could have made that as well."""
    is_open = judgement.verdict == "stored_despite_error" and not case.corrected and case.patient
    return key_of(judgement.stored) if is_open and judgement.stored and was_found_by_search(case, judgement) else None


def holds_now(case: Case, standing: Judgement) -> Steps[tuple[str, str | None]]:
    """Why the write's resource cannot be read, or else what it is now, in words."""
    key = key_of(standing.stored) if standing.stored else case.key
    if key is None or case.write.action == "operation":
        return "", None
    try:
        seen = yield from reading.read(case, case.write.resource_type, key.partition("/")[2])
    except Doubt as doubt:
        return str(doubt), None
    return "", f"nothing at {key}" if isinstance(seen, reading.Absent) else f"{words.describe(seen.resource)} ({key})"
