"""An order's doses as numbers, in one unit for each kind. What cannot be converted is never guessed."""

import math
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
_USUAL = ("mg", "ml", "meq", "mmol", "u", "tablet", "tablets", "capsule", "capsules", "puff", "puffs", "drop", "drops")
_DAYS = {"s": 86400, "min": 1440, "h": 24, "d": 1}  # how many of each a day has
_MEALS = dict.fromkeys(("C", "AC", "PC"), 3)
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
    amount = _converted(Decimal(found[1]), found[2]) if found else None
    return amount if amount and amount.unit.partition("/")[2] not in ("d", "day", "24h") else None


def is_usual(amount: Amount) -> bool:
    return amount.unit.partition("/")[0] in _USUAL


def each_dose(order: Resource) -> list[Span]:
    """None stands where a line of its dosage gives no number."""
    return [span for line in _lines(order) for span in _spans(line)] or [Span(None, None)]


def each_day(order: Resource) -> list[Span]:
    """Lines with one `sequence` are given side by side, and those with another on other days."""
    sums, lines = dict[str, Span](), _lines(order)
    for line in lines:
        day, key = _capped(Span(*map(_times, next(_spans(line)), _in_a_day(line))), line), str(line.get("sequence"))
        repeat = next(iter(dicts(dig(line, "timing", "repeat"))), {})
        is_on_some_days = "dayOfWeek" in repeat or "boundsPeriod" in repeat or dig(line, "timing", "event")
        if is_on_some_days and sum(str(other.get("sequence")) == key for other in lines) > 1:
            return [Span(None, None)]  # which of them fall on one day is not worked out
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
    if re.fullmatch(r"M(U|IU|\[iU\])", unit.partition("/")[0].strip()):  # a million, where `mU` is a thousandth
        first, value = "u", value * 10**6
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
    times = repeat.get("timeOfDay") or repeat.get("when")
    listed = sum(_MEALS.get(str(one), 1) for one in times) if isinstance(times, list) else 0
    most, longest = _number(repeat.get("frequencyMax")) or fewest, _number(repeat.get("periodMax")) or period
    if period and longest and fewest and most and unit in _DAYS:
        # Every 18 hours is once on some days, and twice on others.
        counts = max(math.floor(fewest * _DAYS[unit] / longest), 1), math.ceil(most * _DAYS[unit] / period)
    elif listed or (period and most == 1):
        counts = 1, 1
    else:
        return None, None
    in_all = _number(repeat.get("countMax") or repeat.get("count")) or math.inf
    low, high = (Decimal(min(max(count, listed), in_all)) for count in counts)
    return low, high


def _capped(day: Span, line: Resource) -> Span:
    """By the most that its own line allows in a day."""
    for ratio in dicts(line.get("maxDosePerPeriod")):
        most, per = _of_quantity(ratio.get("numerator")), _of_quantity(ratio.get("denominator"))
        if most and per and _DAYS.get(per.unit) == per.value:
            day = Span(*(min(end, most) if end and end.unit == most.unit else end for end in day))
    return day


def _number(value: Any) -> Decimal | None:
    is_number = isinstance(value, int | Decimal) and not isinstance(value, bool)
    return Decimal(value) if is_number and value >= 0 and abs(Decimal(value).adjusted()) < 20 else None


def _times(amount: Amount | None, count: Decimal | None) -> Amount | None:
    return Amount(amount.value * count, amount.unit) if amount and count else None


def _plus(one: Amount | None, other: Amount | None) -> Amount | None:
    return Amount(one.value + other.value, one.unit) if one and other and one.unit == other.unit else None
