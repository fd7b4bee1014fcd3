"""What the record says came of a case, and since when that was known. Where it does not say, there is no outcome."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, tzinfo
from typing import Any, NamedTuple

from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource, dicts, dig, text

DAY = 86400

_ENDED = ("finished", "completed", "discharged")
_UNDER_WAY = ("in-progress", "onleave", "on-hold", "arrived", "triaged")
_ADMITTED = ("IMP", "ACUTE", "NONAC", "SS", "OBSENC", "inpatient")
# FHIR's discharge disposition, the NUBC's status, and SNOMED CT's "patient deceased during stay".
_DIED = ("exp", "20", "371828006")
_DIED_IN_WORDS = re.compile(r"(patient )?(expired|died|dead|deceased)", re.IGNORECASE)
_DATED = (
    *(("effectiveDateTime",), ("effectivePeriod", "start"), ("effectiveInstant",)),
    *(("onsetDateTime",), ("onsetPeriod", "start"), ("performedDateTime",), ("performedPeriod", "start")),
    *(("occurrenceDateTime",), ("occurrencePeriod", "start"), ("period", "start"), ("actualPeriod", "start")),
    *(("deceasedDateTime",), ("authoredOn",), ("recordedDate",), ("issued",), ("date",)),
)
_VOID = frozenset({"entered-in-error", "refuted", "cancelled", "planned", "not-done"})


class _Span(NamedTuple):
    """A moment, or a whole day."""

    first: float
    last: float


class Result(NamedTuple):
    happened: bool
    known: float


def time_of(written: Any) -> float | None:
    """A date alone is the start of its day, and a time with no zone is in UTC."""
    try:
        moment = datetime.fromisoformat(written)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (TypeError, ValueError, OverflowError):
        return None


def stay_at(encounters: Sequence[Resource], moment: float) -> Resource | None:
    """The one admission that was under way. A transfer between wards is a part of it."""

    def is_it(encounter: Resource) -> bool:
        kinds = dicts(encounter.get("class"))
        codes = [text(one, "code") for one in (*kinds, *(c for kind in kinds for c in dicts(kind.get("coding"))))]
        start, end = _spans(*_written_period(encounter))
        is_under_way = moment <= end.last if end else encounter.get("status") in _UNDER_WAY
        has_begun = start is not None and start.first <= moment
        return any(code in _ADMITTED for code in codes) and has_begun and is_under_way

    found = [encounter for encounter in encounters if is_it(encounter)]
    wholes = [encounter for encounter in found if "partOf" not in encounter] or found
    return wholes[0] if len(wholes) == 1 else None


def death(patient: Resource, encounter: Resource) -> Result | None:
    written = text(patient, "deceasedDateTime")
    start, end, died = _spans(*_written_period(encounter), written)
    disposition = dig(encounter.get("hospitalization") or encounter.get("admission"), "dischargeDisposition")
    if _says_died(disposition):
        times = [span.first for span in (died, end) if span]
        return Result(True, min(times)) if times else None
    if start is None or encounter.get("status") not in (*_ENDED, *_UNDER_WAY):
        return None
    if died:
        if died.last < start.first:
            return None
        # With only a date, someone who was discharged that day may have died at home.
        if end is None or died.last <= end.first or (died.first <= end.last and not disposition):
            return Result(True, died.first)
    elif (written or patient.get("deceasedBoolean") is True) and not disposition:
        return None
    return None if end is None else Result(False, end.first)


def long_stay(encounter: Resource, days: int, now: float) -> Result | None:
    start, end = _spans(*_written_period(encounter))
    if start is None or (end is None and encounter.get("status") not in _UNDER_WAY):
        return None
    limit = start.first + days * DAY
    if (end.first if end else now) > start.last + days * DAY:
        return Result(True, limit)
    if end is None or end.last < start.first:
        return None
    are_days = start.first < start.last and end.first < end.last  # then the stay is counted in nights
    return Result(False, end.first) if are_days or end.last <= limit else None


def voided_as(resource: Resource) -> frozenset[str]:
    """The statuses by which a resource says that it never happened."""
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
) -> Result | None:
    """Whether a resource of the user's description came within some days, or with none given, before the discharge.

    Nothing is known until that time is over. Otherwise what happened would be counted sooner than what did not.
    `ward` is the id of the encounter's part in which the prediction was made.
    """
    end = _spans(*_written_period(encounter or {}))[1]
    until = since + days * DAY if days else end.last if end else None
    if until is None or until > now:
        return None
    times = []
    for resource in resources:
        if not holds(resource):
            continue
        written = next((found for path in _DATED if (found := text(resource, *path))), None)
        if (moment := time_of(written)) is None:
            return None
        its = parse_address(text(resource, "encounter", "reference") or text(resource, "context", "reference") or "")
        is_of_this_stay = its is not None and encounter is not None and its.resource_id in (encounter.get("id"), ward)
        # What came earlier is history, unless it is of this stay, or of this day with no time to tell.
        if moment <= until and (is_of_this_stay or moment + DAY * ("T" not in str(written)) >= since):
            times.append(moment)
    return Result(bool(times), min(times, default=until))


def _written_period(encounter: Resource) -> tuple[str | None, str | None]:
    """An end counts only once the encounter has ended, since it may be a plan."""
    period = encounter.get("period") or encounter.get("actualPeriod")
    return text(period, "start"), text(period, "end") if encounter.get("status") in _ENDED else None


def _spans(*written: str | None) -> list[_Span | None]:
    """A date alone is a whole day, in the zone of the times that stand beside it."""
    moments = [datetime.fromisoformat(one) if one and time_of(one) is not None else None for one in written]
    zone: tzinfo = next((one.tzinfo for one in reversed(moments) if one and one.tzinfo), UTC)
    spans: list[_Span | None] = []
    for words, moment in zip(written, moments, strict=True):
        first = moment.replace(tzinfo=moment.tzinfo or zone).timestamp() if moment else None
        spans.append(None if first is None else _Span(first, first + (DAY - 0.001) * ("T" not in str(words))))
    return spans


def _says_died(disposition: Any) -> bool:
    codings = dicts(dig(disposition, "coding"))
    words = (text(disposition, "text"), *(text(one, name) for one in codings for name in ("code", "display")))
    return any(word in _DIED or _DIED_IN_WORDS.fullmatch(word) for word in words if word)
