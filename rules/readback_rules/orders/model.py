"""An order, parsed from a resource of any FHIR version: what, for whom, how much, how, when and how urgently.

Agents send malformed resources. What cannot be parsed is kept as written, so that no comparison overlooks it.
"""

import re
from decimal import Decimal
from typing import Any

from msgspec import Struct

from readback_rules.fhir import code_systems
from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.resources import meanings, patient_of, what_is_ordered
from readback_rules.orders import routes, schedules, sig, units
from readback_rules.orders.routes import Route
from readback_rules.orders.schedules import Schedule
from readback_rules.orders.units import Amount

_SNOMED = "http://snomed.info/sct|"
TIMES_OF_GIVING = ("occurrenceDateTime", "occurrencePeriod", "effectiveDosePeriod", "executionPeriod", "start", "end")
SCHEDULE = ("frequency", "frequencyMax", "period", "periodMax", "periodUnit")  # the elements of a Timing's `repeat`
DURATION = ("duration", "durationMax", "durationUnit")
_UNITS_OF_RATES = [units.amount(Decimal(1), unit).reduced() for unit in ("min", "h", "d")]
_NUMBER = re.compile(r"-?(?:\d{1,19}(?:\.\d{1,19})?|\.\d{1,19})")


class Measure(Struct, frozen=True):
    """A FHIR Quantity, Range or Ratio. `low` and `high` are equal unless it is a range."""

    low: Amount | None
    high: Amount | None
    per: Amount | None  # a ratio's denominator
    comparator: str
    is_parsed: bool  # every number in it could be read
    written: Any

    @property
    def amounts(self) -> list[Amount]:
        """The one amount, or both ends of a range. A ratio is divided out, so 60 mg per 2 h is 30 mg/h."""
        ends = [end for end in dict.fromkeys((self.low, self.high)) if end]
        if self.per and self.per.value:
            return [Amount(end.value / self.per.value, f"{end.unit}/{self.per.unit}") for end in ends]
        return ends

    @property
    def is_only_a_rate(self) -> bool:
        """Whether it says no more than how fast. A ratio such as 2 g in 2 hours may also say how much."""
        return self.per is None or self.per.reduced() in _UNITS_OF_RATES

    @property
    def meaning(self) -> tuple[str, tuple[Amount | None, ...]]:
        """What is equal for equal measures. A ratio is divided out, and an open end of a range is None."""
        amounts = [amount.reduced() for amount in self.amounts]
        return self.comparator, (amounts[0] if self.low else None, amounts[-1] if self.high else None)


class Dosage(Struct, frozen=True):
    """One line of an order's dosage."""

    doses: list[Measure]
    rates: list[Measure]
    route: Route | None
    schedule: Schedule | None
    is_as_needed: bool
    text: str
    repeat: dict[str, Any]  # the `timing.repeat` element, as written
    written: dict[str, Any]


class Order(Struct, frozen=True):
    """What a resource asks to be given or done."""

    what: Any  # the concept or reference that names the drug or test
    patient: str | None
    dosages: list[Dosage]
    is_urgent: bool
    written: Resource

    @property
    def times(self) -> list[tuple[bool, str]]:
        """The dates and instants at which the order is to be given, each as (whether it is an end, its text)."""
        timings = [*(dosage.written.get("timing") for dosage in self.dosages), self.written.get("occurrenceTiming")]
        bounds = [dig(timing, *path) for timing in timings for path in (("event",), ("repeat", "boundsPeriod"))]
        bounds.append(dig(self.written, "dispenseRequest", "validityPeriod", "start"))
        return stated_times(self.written) + [end for bound in bounds for end in _ends(bound)]


def parse(resource: Resource) -> Order:
    lines = listed(resource.get("dosageInstruction") or resource.get("dosage"))
    dosages = [dosage(line if isinstance(line, dict) else {"text": str(line)}) for line in lines]
    is_urgent = resource.get("priority") in ("stat", "asap", "urgent")
    return Order(what_is_ordered(resource), patient_of(resource), dosages, is_urgent, resource)


def dosage(line: dict[str, Any]) -> Dosage:
    entries, timing = dicts(line.get("doseAndRate")), line.get("timing")
    doses: list[Measure] = []
    rates: list[Measure] = []
    is_as_needed = False
    for holder in (line, *entries):  # STU3 has the dose in the line itself
        for name, value in holder.items():
            if not name.startswith(("dose", "rate", "asNeeded")) or value in (None, []):
                continue
            if name.startswith("asNeeded"):
                is_as_needed |= bool(value)
            elif name != "doseAndRate" or not entries:
                (doses if name.startswith("dose") else rates).append(measure(value))
    route = route_of(line["route"]) if "route" in line else None
    repeat = repeat_of(timing)
    given = schedule(timing, repeat) if timing else None
    return Dosage(doses, rates, route, given, is_as_needed, text(line, "text") or "", repeat, line)


def measure(node: Any) -> Measure:
    if not isinstance(node, dict):
        return Measure(None, None, None, "", False, node)
    if "low" in node or "high" in node:
        parts = [node.get("low"), node.get("high"), None]
    elif "numerator" in node:
        parts = [node["numerator"], node["numerator"], node.get("denominator")]
    else:
        found = _amount(node)
        return Measure(found, found, None, text(node, "comparator") or "", found is not None, node)
    low, high, per = amounts = [_amount(part) for part in parts]
    is_parsed = all(amount or not part for amount, part in zip(amounts, parts, strict=True))
    comparator = text(parts[0], "comparator") or text(parts[1], "comparator") or ""
    return Measure(low, high, per, comparator, is_parsed, node)


def schedule(timing: Any, repeat: dict[str, Any]) -> Schedule | None:
    """Parse a schedule from the numbers in a Timing's `repeat`, or else from the Timing's name, such as BID."""
    frequency, period = positive(repeat.get("frequency", 1)), positive(repeat.get("period", 1))
    if not (frequency and period and (seconds := units.seconds_in(str(repeat.get("periodUnit"))))):
        return None if "frequency" in repeat or "period" in repeat else named_schedule(timing)
    longest = positive(repeat.get("periodMax"))
    return Schedule(frequency, period * seconds, positive(repeat.get("frequencyMax")), longest and longest * seconds)


def duration(repeat: dict[str, Any]) -> tuple[Decimal, Decimal | None] | None:
    """Return for how many seconds each dose runs, and for how many at most."""
    usual, longest = positive(repeat.get("duration")), positive(repeat.get("durationMax"))
    seconds = units.seconds_in(str(repeat.get("durationUnit")))
    return (usual * seconds, longest and longest * seconds) if usual and seconds else None


def repeat_of(timing: Any) -> dict[str, Any]:
    return found[0] if timing and (found := dicts(dig(timing, "repeat"))) else {}


def named_schedule(timing: Any) -> Schedule | None:
    """Return the schedule that a Timing's code names, as BID and "every 6 hours" do."""
    name = schedule_name(timing)
    return schedules.CODED.get(name.lower()) or (sig.schedule(name) if name else None)


def schedule_name(timing: Any) -> str:
    code = timing if isinstance(timing, str) else dig(timing, "code")
    return text(code, "coding", "code") or text(code, "text") or text(code, "coding", "display") or text(code) or ""


def stated_times(resource: Resource) -> list[tuple[bool, str]]:
    """Return the entries of `Order.times` that come from top-level elements, such as `occurrenceDateTime`."""
    return [end for name in TIMES_OF_GIVING if name in resource for end in _ends(resource[name], name == "end")]


def number(value: Any) -> Decimal | None:
    """Parse a number, or a string of digits. A huge exponent is refused, since arithmetic on it would raise."""
    if type(value) is int or isinstance(value, Decimal) or (isinstance(value, str) and _NUMBER.fullmatch(value)):
        found = Decimal(value)
        return found if -20 < found.adjusted() < 20 else None
    return None


def positive(value: Any) -> Decimal | None:
    return found if value and (found := number(value)) and not found.is_signed() else None


def listed(node: Any) -> list[Any]:
    return node if isinstance(node, list) else [node] if node else []


def _amount(quantity: Any) -> Amount | None:
    """Parse a Quantity. Its unit is its `code`, unless that is local or is UCUM's "1" and `unit` is a known unit."""
    if not isinstance(quantity, dict) or (value := number(quantity.get("value"))) is None:
        return None
    code, label = str(quantity.get("code") or ""), str(quantity.get("unit") or "")
    is_ucum = code != "1" and "unitsofmeasure" in (code_systems.canonical(quantity.get("system")) or "unitsofmeasure")
    return units.amount(value, code if code and (is_ucum or not all(map(units.find, label.split("/")))) else label)


def preferred_codes(concept: Any) -> list[str]:
    """Return a concept's SNOMED CT codes, or else all its codes. A local code beside a standard one may come and go."""
    codes = sorted(meanings(concept))
    return [code for code in codes if code.startswith(_SNOMED)] or codes


def route_of(concept: Any) -> Route | None:
    """Return the route that a concept names, or None if its codes name none or several."""
    found = {route for code in preferred_codes(concept) if (route := routes.find(code.rpartition("|")[2]))}
    return found.pop() if len(found) == 1 else None


def _ends(node: Any, is_end: bool = False) -> list[tuple[bool, str]]:
    if isinstance(node, dict):
        return _ends(text(node, "start")) + _ends(text(node, "end"), True)
    return [(is_end, one) for one in listed(node) if isinstance(one, str)]
