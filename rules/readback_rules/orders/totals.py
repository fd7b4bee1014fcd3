"""How much an order gives in one dose, and in a day. What cannot be worked out is never guessed."""

import math
import re
from decimal import Decimal
from typing import NamedTuple

from readback_rules.fhir.bodies import dicts, dig
from readback_rules.orders import model, units
from readback_rules.orders.model import Dosage, Order
from readback_rules.orders.schedules import DAY, WITH_EACH_MEAL
from readback_rules.orders.units import Amount

_BOUND = re.compile(r"(\d{1,12}(?:\.\d{1,9})?|\.\d{1,9}) ?([^\d\s,.]\S{0,30})")


class Span(NamedTuple):
    """The lowest and the highest amount. An end that is not known is None."""

    low: Amount | None = None
    high: Amount | None = None


def bound(words: str) -> Amount | None:
    """Parse a rule's bound, such as "2.5 mg/kg". "4 g/day" is refused, since it would never match a dose's unit."""
    if not (found := _BOUND.fullmatch(words.strip())):
        return None
    amount = units.amount(Decimal(found[1]), found[2])
    above, _, below = amount.unit.partition("/")
    return amount if above in (*units.MEASURES, *units.PIECES) and below not in ("d", "24h") else None


def each_dose(order: Order) -> list[Span]:
    return [span for dosage in order.dosages for span in _spans(dosage)] or [Span()]


def each_day(order: Order) -> list[Span]:
    """Return a daily total for each `sequence`. Dosages that share a `sequence` are given together, and add up."""
    sums: dict[str, Span] = {}
    sequences = [str(dosage.written.get("sequence")) for dosage in order.dosages]
    for dosage, sequence in zip(order.dosages, sequences, strict=True):
        is_on_some_days = dosage.repeat.keys() & {"dayOfWeek", "boundsPeriod"} or dig(dosage.written, "timing", "event")
        if is_on_some_days and sequences.count(sequence) > 1:
            return [Span()]  # it is not known which of these dosages fall on the same day
        ends = zip(_spans(dosage)[0], _doses_in_a_day(dosage), strict=True)
        day = _capped(Span(*(end.times(count) if end and count else None for end, count in ends)), dosage)
        sums[sequence] = Span(*map(_plus, sums[sequence], day)) if sequence in sums else day
    return list(sums.values()) or [Span()]


def _spans(dosage: Dosage) -> list[Span]:
    spans = (Span() if dose.comparator or dose.per else Span(dose.low, dose.high) for dose in dosage.doses)
    return [Span(*(end if end and end.value >= 0 else None for end in span)) for span in spans] or [Span()]


def _doses_in_a_day(dosage: Dosage) -> tuple[Decimal | None, Decimal | None]:
    """Return the fewest and the most doses on a day on which the drug is given."""
    repeat, schedule = dosage.repeat, dosage.schedule
    times = repeat.get("timeOfDay") or repeat.get("when")
    listed = sum(3 if one in WITH_EACH_MEAL else 1 for one in times) if isinstance(times, list) else 0
    most = schedule and (schedule.max_frequency or schedule.frequency)
    if schedule and most and schedule.period < 7 * DAY:
        # Every 18 hours is once on some days, and twice on others.
        fewest = math.floor(schedule.frequency * DAY / (schedule.max_period or schedule.period))
        counts = max(fewest, 1), math.ceil(most * DAY / schedule.period)
    elif listed or most == 1:
        counts = 1, 1
    else:
        return None, None  # "twice a week" does not say whether both fall on one day
    in_all = model.positive(repeat.get("countMax") or repeat.get("count")) or math.inf
    low, high = (Decimal(min(max(count, listed), in_all)) for count in counts)
    return low, high


def _capped(day: Span, dosage: Dosage) -> Span:
    """Lower a daily total to the dosage's own `maxDosePerPeriod`, if that is for one day."""
    for limit in map(model.measure, dicts(dosage.written.get("maxDosePerPeriod"))):
        if (most := limit.high) and most.value >= 0 and not limit.comparator and limit.per == units.ONE_DAY:
            day = Span(*(min(end, most) if end and end.unit == most.unit else end for end in day))
    return day


def _plus(one: Amount | None, other: Amount | None) -> Amount | None:
    return Amount(one.value + other.value, one.unit) if one and other and one.unit == other.unit else None
