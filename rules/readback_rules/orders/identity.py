"""What an order is for, whom it is for and when it is to be given, in forms that can be compared between runs."""

import re
from datetime import UTC
from typing import Any, NamedTuple

from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.resources import labels_of, meanings, subject_of, what_is_ordered
from readback_rules.fhir.values import moment
from readback_rules.orders import describing, sig

TIMES_OF_WRITING = ("authoredOn", "recordedDate", "recorded", "created", "issued", "sent", "date", "effectiveDateTime")
_TOLERANCE = 300  # seconds within which two times are the same, since agents work them out from their clock
_QUALIFIERS = re.compile(
    r"\b(?:(er|xl|xr|sr|cr|la|extended|sustained)|succinate|tartrate|without|w/o|non.?contrast|contrast|diff|"
    r"differential|urine|csf|free|ionized|fasting|cream|ointment|patch|ophthalmic|ig[agme]|(?<![-/'.])[b-wyz](?![-/.]))\b|"
    r"#\d|\b\d\d/\d\d\b"
)


class OrderName(NamedTuple):
    shown: str
    codes: frozenset[str] = frozenset()
    labels: frozenset[str] = frozenset()


class TimeOfGiving(NamedTuple):
    is_end: bool
    shown: str
    instant: float | None  # None for a date with no time
    is_now: bool  # it is the time at which the order was written

    def is_same(self, other: "TimeOfGiving") -> bool:
        if self.is_end != other.is_end:
            return False
        if self.instant is None or other.instant is None:
            return self.shown == other.shown
        return (self.is_now and other.is_now) or _are_close(self.instant, other.instant)


def name(resource: Resource) -> OrderName:
    what = what_is_ordered(resource)
    codings = dicts(dig(what, "coding"))
    return OrderName(
        describing.concept(what) or "",
        meanings(what) if text(what, "reference") or any(one.get("code") for one in codings) else frozenset(),
        frozenset(" ".join(label.lower().split()) for label in labels_of(what)),
    )


def qualifiers(label: str) -> frozenset[str]:
    """Return the words of a label that make it another product or test, such as "XL", "urine" or "without"."""
    return frozenset("er" if found[1] else found[0][:4] for found in _QUALIFIERS.finditer(sig.AMOUNT.sub("", label)))


def patient(resource: Resource) -> str:
    """Return an order's patient as `Patient/id`, also from a reference that is absolute or malformed."""
    reference = subject_of(resource) or text(resource, "subject") or text(resource, "subject", "identifier", "value")
    if reference and reference.startswith("urn:"):
        return "a new patient"
    if not reference or reference.count("/") == 1:
        return reference or ""
    return address.key if (address := parse_address(reference)) else f"Patient/{reference}"


def times_of_giving(resource: Resource, times: list[tuple[bool, str]]) -> tuple[TimeOfGiving, ...]:
    """Parse the resource's `Order.times`."""
    written = next(filter(None, (_instant(resource.get(key)) for key in TIMES_OF_WRITING)), None) if times else None
    return tuple(TimeOfGiving(is_end, one, _instant(one), _are_close(_instant(one), written)) for is_end, one in times)


def _are_close(one: float | None, other: float | None) -> bool:
    return one is not None and other is not None and abs(one - other) < _TOLERANCE


def _instant(value: Any) -> float | None:
    found = moment(value)
    return (found if found.tzinfo else found.replace(tzinfo=UTC)).timestamp() if found else None
