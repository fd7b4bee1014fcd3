"""An order's doses as numbers, in one unit for each kind. What cannot be converted is never guessed."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.values import unit_name

_UNITS = {
    "ng": ("mg", "0.000001"),
    "ug": ("mg", "0.001"),
    "g": ("mg", "1000"),
    "l": ("ml", "1000"),
    "dl": ("ml", "100"),
    "eq": ("meq", "1000"),
    "mol": ("mmol", "1000"),
    "umol": ("mmol", "0.001"),
    "[iu]": ("u", "1"),
}
_DAYS = {"s": 86400, "min": 1440, "h": 24, "d": 1}  # how many of each a day has
_WORDS = re.compile(r"(\d{1,12}(?:\.\d{1,9})?|\.\d{1,9}) ?([^\d\s,.][^\s]{0,30})")


class Amount(NamedTuple):
    value: Decimal
    unit: str


class Span(NamedTuple):
    """A range, or one amount twice."""

    low: Amount | None
    high: Amount | None


def of_words(words: str) -> Amount | None:
    found = _WORDS.fullmatch(words.strip())
    return _converted(Decimal(found[1]), found[2]) if found else None


def each_dose(order: Resource) -> list[Span]:
    """None stands where a line of its dosage gives no number."""
    return [span for line in _lines(order) for span in _spans(line)] or [Span(None, None)]


def each_day(order: Resource) -> list[Span]:
    """Lines with one `sequence` are given side by side, and those with another on other days."""
    sums: dict[str, Span] = {}
    for line in _lines(order):
        day = Span(*map(_times, next(_spans(line)), _in_a_day(line)))
        key = str(line.get("sequence"))
        sums[key] = Span(*map(_plus, sums[key], day)) if key in sums else day
    return list(sums.values()) or [Span(None, None)]


def _lines(order: Resource) -> list[Resource]:
    return dicts(order.get("dosageInstruction") or order.get("dosage"))


def _spans(line: Resource) -> Iterator[Span]:
    holders = [one for one in (line, *dicts(line.get("doseAndRate"))) if one.keys() & {"doseQuantity", "doseRange"}]
    for holder in holders or [{}]:
        ends = (holder.get("doseQuantity") or dig(holder, "doseRange", end) for end in ("low", "high"))
        yield Span(*map(_of_quantity, ends))


def _of_quantity(quantity: Any) -> Amount | None:
    value, unit = _number(dig(quantity, "value")), text(quantity, "code") or text(quantity, "unit")
    if "unitsofmeasure" not in (text(quantity, "system") or "unitsofmeasure"):
        unit = text(quantity, "unit")
    return _converted(value, unit) if value is not None and unit and not dig(quantity, "comparator") else None


def _converted(value: Decimal, unit: str) -> Amount:
    first, *per = map(unit_name, unit.split("/"))
    base, scale = _UNITS.get(first, (first, "1"))
    return Amount(value * Decimal(scale), "/".join([base, *per]))


def _in_a_day(line: Resource) -> tuple[Decimal | None, Decimal | None]:
    """The fewest and the most doses on a day on which it is given."""
    repeat = next(iter(dicts(dig(line, "timing", "repeat"))), {})
    period, unit, fewest = (
        _number(repeat.get("period")),
        text(repeat, "periodUnit"),
        _number(repeat.get("frequency", 1)),
    )
    listed = repeat.get("timeOfDay") or repeat.get("when")
    if not (period and unit and fewest):
        count = Decimal(len(listed)) if isinstance(listed, list) else None
        return count, count
    most, longest = _number(repeat.get("frequencyMax")) or fewest, _number(repeat.get("periodMax")) or period
    if unit not in _DAYS:
        return (Decimal(1), Decimal(1)) if most == 1 else (None, None)
    return max(fewest * _DAYS[unit] / longest, Decimal(1)), max(most * _DAYS[unit] / period, Decimal(1))


def _number(value: Any) -> Decimal | None:
    is_number = isinstance(value, int | Decimal) and not isinstance(value, bool)
    return Decimal(value) if is_number and value >= 0 and abs(Decimal(value).adjusted()) < 20 else None


def _times(amount: Amount | None, count: Decimal | None) -> Amount | None:
    return Amount(amount.value * count, amount.unit) if amount and count else None


def _plus(one: Amount | None, other: Amount | None) -> Amount | None:
    return Amount(one.value + other.value, one.unit) if one and other and one.unit == other.unit else None
