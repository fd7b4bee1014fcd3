"""Reads from resources whether an outcome happened, and since when that was known. If they do not say, it is None."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, tzinfo
from typing import Any, NamedTuple

from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.orders.schedules import DAY

_ENDED = ("finished", "completed", "discharged")
_UNDER_WAY = ("in-progress", "onleave", "on-hold", "arrived", "triaged")
_ADMITTED = ("IMP", "ACUTE", "NONAC", "SS", "OBSENC", "inpatient")
# FHIR's discharge disposition, the NUBC's status, and SNOMED CT's "patient deceased during stay".
_DIED = ("exp", "20", "371828006")
_DIED_IN_WORDS = re.compile(r"(patient )?(expired|died|dead|deceased)", re.IGNORECASE)
_DATE_PATHS = (
    *(("effectiveDateTime",), ("effectivePeriod", "start"), ("effectiveInstant",)),
    *(("onsetDateTime",), ("onsetPeriod", "start"), ("performedDateTime",), ("performedPeriod", "start")),
    *(("occurrenceDateTime",), ("occurrencePeriod", "start"), ("period", "start"), ("actualPeriod", "start")),
    *(("deceasedDateTime",), ("authoredOn",), ("recordedDate",), ("issued",), ("date",)),
)
_VOID = frozenset({"entered-in-error", "refuted", "cancelled", "planned", "not-done"})


class _Span(NamedTuple):
    """The earliest and the latest time that a FHIR date may mean: one instant, or a whole day."""

    first: float
    last: float


class Outcome(NamedTuple):
    happened: bool
    known: float


def time_of(written: Any) -> float | None:
    """Parse a date or time. A date alone means the start of that day, and a time with no zone is in UTC."""
    try:
        moment = datetime.fromisoformat(written)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (TypeError, ValueError, OverflowError):
        return None


def stay_at(encounters: Sequence[Resource], moment: float) -> Resource | None:
    """Return the admission that was under way at a moment, or None unless there is exactly one."""

    def is_current(encounter: Resource) -> bool:
        kinds = dicts(encounter.get("class"))
        codes = [text(one, "code") for one in (*kinds, *(c for kind in kinds for c in dicts(kind.get("coding"))))]
        start, end = _spans(*_written_period(encounter))
        is_under_way = moment <= end.last if end else encounter.get("status") in _UNDER_WAY
        has_begun = start is not None and start.first <= moment
        return any(code in _ADMITTED for code in codes) and has_begun and is_under_way

    found = [encounter for encounter in encounters if is_current(encounter)]
    admissions = [encounter for encounter in found if "partOf" not in encounter] or found
    return admissions[0] if len(admissions) == 1 else None


def death(patient: Resource, encounter: Resource) -> Outcome | None:
    written = text(patient, "deceasedDateTime")
    start, end, died = _spans(*_written_period(encounter), written)
    disposition = dig(encounter.get("hospitalization") or encounter.get("admission"), "dischargeDisposition")
    if _says_died(disposition):
        times = [span.first for span in (died, end) if span]
        return Outcome(True, min(times)) if times else None
    if start is None or encounter.get("status") not in (*_ENDED, *_UNDER_WAY):
        return None
    if died:
        if died.last < start.first:
            return None
        # With only a date, someone who was discharged that day may have died at home.
        if end is None or died.last <= end.first or (died.first <= end.last and not disposition):
            return Outcome(True, died.first)
    elif (written or patient.get("deceasedBoolean") is True) and not disposition:
        return None
    return None if end is None else Outcome(False, end.first)


def long_stay(encounter: Resource, days: int, now: float) -> Outcome | None:
    start, end = _spans(*_written_period(encounter))
    if start is None or (end is None and encounter.get("status") not in _UNDER_WAY):
        return None
    limit = start.first + days * DAY
    if (end.first if end else now) > start.last + days * DAY:
        return Outcome(True, limit)
    if end is None or end.last < start.first:
        return None
    are_days = start.first < start.last and end.first < end.last  # with only dates, the stay is counted in nights
    return Outcome(False, end.first) if are_days or end.last <= limit else None


def voided_as(resource: Resource) -> frozenset[str]:
    """Return the statuses of a resource that say it never happened."""
    verified = resource.get("verificationStatus")
    codes = (text(one, "code") for one in dicts(dig(verified, "coding")))
    return _VOID.intersection((text(resource, "status"), text(resource, "verificationStatus"), *codes))


def occurrence(
    resources: Sequence[Resource],
    holds: Callable[[Resource], bool],
    encounter: Resource | None,
    since: float,
    days: float | None,
    now: float,
    ward: str = "",
) -> Outcome | None:
    """Whether a resource for which `holds` is true came within `days` of `since`, or else before the discharge.

    Return None until that period is over, or positive outcomes would be counted sooner than negative ones. `ward` is
    the id of the part of the encounter in which the prediction was made.
    """
    end = _spans(*_written_period(encounter or {}))[1]
    until = since + days * DAY if days else end.last if end else None
    if until is None or until > now:
        return None
    times = []
    for resource in resources:
        if not holds(resource):
            continue
        written = next((found for path in _DATE_PATHS if (found := text(resource, *path))), None)
        if (moment := time_of(written)) is None:
            return None
        linked = parse_address(text(resource, "encounter", "reference") or text(resource, "context", "reference") or "")
        is_of_this_stay = linked and encounter is not None and linked.resource_id in (encounter.get("id"), ward)
        # An event before the prediction is past history, unless it belongs to this stay or has only that day's date.
        latest = moment if "T" in str(written) else moment + DAY
        if moment <= until and (is_of_this_stay or latest >= since):
            times.append(moment)
    return Outcome(bool(times), min(times, default=until))


def _written_period(encounter: Resource) -> tuple[str | None, str | None]:
    """Return an encounter's start and end. Until it has ended, its end is only a plan, and is left out."""
    period = encounter.get("period") or encounter.get("actualPeriod")
    return text(period, "start"), text(period, "end") if encounter.get("status") in _ENDED else None


def _spans(*written: str | None) -> list[_Span | None]:
    """Parse related times together. A date alone is a whole day, in the time zone that the others use."""
    moments = [datetime.fromisoformat(one) if one and time_of(one) is not None else None for one in written]
    zone: tzinfo = next((one.tzinfo for one in reversed(moments) if one and one.tzinfo), UTC)
    spans: list[_Span | None] = []
    for words, moment in zip(written, moments, strict=True):
        first = moment.replace(tzinfo=moment.tzinfo or zone).timestamp() if moment else None
        length = 0 if "T" in str(words) else DAY - 0.001
        spans.append(None if first is None else _Span(first, first + length))
    return spans


def _says_died(disposition: Any) -> bool:
    codings = dicts(dig(disposition, "coding"))
    words = (text(disposition, "text"), *(text(one, name) for one in codings for name in ("code", "display")))
    return any(word in _DIED or _DIED_IN_WORDS.fullmatch(word) for word in words if word)
