"""An order's attributes, such as dose, route and frequency, in words that are equal whenever the meaning is."""

import re
from decimal import Decimal
from typing import Any

from readback_rules.fhir.bodies import dicts, dig, dump, text
from readback_rules.fhir.resources import meanings
from readback_rules.orders import describing, equivalence, model, routes, sig
from readback_rules.orders.model import Dosage, Measure, Order, listed
from readback_rules.orders.schedules import TIMES_OF_DAY
from readback_rules.orders.units import Amount

Attributes = dict[str, str]

CODED = "\0"  # In an attribute that has this mark, the part before it is shown, and the part after it is compared.

_TIME_OF_DAY = {code: words for code, words, _ in TIMES_OF_DAY}
# These values are the same as leaving the element out.
_USUAL = {
    "priority": ("routine",),
    "status": ("active", "final", "current", "completed", "booked", "requested"),
    "intent": ("order", "original-order"),
    "verificationStatus": ("confirmed",),
    "clinicalStatus": ("active",),
}
_DETAILS = {
    "site": ("bodySite", "bodyStructure"),
    "performer": ("performer", "performerType", "serviceType", "specialty"),
    "quantity": ("quantity", "quantityQuantity", "quantityRange", "quantityRatio"),
    "details": ("orderDetail", "parameter", "specimen", "oralDiet", "enteralFormula", "supplement", "criticality"),
}


def of_order(order: Order, label: str) -> Attributes:
    """Return the attributes that an order has. `label` is its name if it has no code, and may give a strength."""
    resource = order.written
    found = _of_dosages(order, label)
    dispensed = resource.get("dispenseRequest")
    found["duration"] = found.get("duration") or _span(dig(dispensed, "expectedSupplyDuration"))
    found["dispensed"] = _quantity(dig(dispensed, "quantity"))
    found["refills"] = str(dig(dispensed, "numberOfRepeatsAllowed") or "")
    found["value"] = "; ".join(sorted(filter(None, map(_value, (resource, *dicts(resource.get("component")))))))
    found["negation"] = "NOT to be done" if resource.get("doNotPerform") else ""
    for name, usual in _USUAL.items():
        given = (text(resource, name, "coding", "code") or describing.concept(resource.get(name)) or "").lower()
        found[re.sub(r"[A-Z]", r" \g<0>", name).lower()] = "" if given in usual else given
    for name, elements in _DETAILS.items():
        if nodes := [resource[element] for element in elements if resource.get(element)]:
            found[name] = coded(nodes[0], nodes)
    return {name: words for name, words in found.items() if words}


def dose_change(before: list[Attributes], after: list[Attributes]) -> float:
    """Return by how much the total dose of some orders rose, or 0 if the two sides cannot be compared.

    Daily totals are compared if every order has a frequency, and otherwise single doses.
    """
    old, new = ([dose for dose in map(_plain_dose, side) if dose] for side in (before, after))
    doses = old + new
    if not (old and new) or len(doses) < len(before) + len(after) or len({unit for _, unit, _ in doses}) > 1:
        return 0
    is_daily = all(per_day for _, _, per_day in doses)
    was, now = (sum(value * per_day if is_daily else value for value, _, per_day in side) for side in (old, new))
    return now - was


def _plain_dose(attributes: Attributes) -> tuple[float, str, float] | None:
    """Return a dose's value, its unit, and how many times a day it is given (0 if unknown). None if it is a range."""
    if not (dose := re.fullmatch(r"(\d+(?:\.\d+)?) (\S+)", attributes.get("dose") or attributes.get("rate", ""))):
        return None
    often = re.fullmatch(r"(once|twice|[\d.]+)(?: times)? a day|every ([\d.]+) days", attributes.get("frequency", ""))
    per_day = often and (1 / float(often[2]) if often[2] else float({"once": 1, "twice": 2}.get(often[1], often[1])))
    return float(dose[1]), dose[2], per_day or 0


def _of_dosages(order: Order, label: str) -> Attributes:
    """Join the attributes of an order's dosages in sequence, as in "40 mg then 20 mg"."""
    dosages = sorted(order.dosages, key=lambda one: str(one.written.get("sequence", "")).zfill(9))
    if not dosages:  # a test or a procedure has the same elements at its top level
        own = {name: value for name, value in order.written.items() if name.startswith(("asNeeded", "doseQ", "route"))}
        dosages = [model.dosage({"timing": order.written.get("occurrenceTiming")} | own)]
    steps = [_of_dosage(dosage, label) for dosage in dosages]
    return {name: _joined([step[name] for step in steps]) for name in steps[0] if any(step[name] for step in steps)}


def _joined(steps: list[str]) -> str:
    shown, compared = (" then ".join(step.split(CODED)[end] for step in steps) for end in (0, -1))
    return shown if shown == compared else shown + CODED + compared


def _of_dosage(dosage: Dosage, label: str) -> Attributes:
    """Return a dosage's attributes. Its free text fills in whatever its structure lacks."""
    line, repeat, written = dosage.written, dosage.repeat, dosage.text[:2000]
    dose, rate = (", ".join(filter(None, map(_measure, measures))) for measures in (dosage.doses, dosage.rates))
    frequency = _frequency(dosage)
    is_structured = bool(dose and frequency)
    unparsed = [] if is_structured and not sig.varies(written) else sig.unparsed_words(written)
    return {
        "dose": _with_strength(dose or _dose_in(written), label),
        "rate": rate,
        "route": _route(dosage) or _route_in(written) or _route_in(label),
        "frequency": frequency or _often(sig.per_day(written)),
        "duration": _course(repeat, written),
        "given over": _span({"value": repeat.get("duration"), "unit": repeat.get("durationUnit")}),
        "time of day": _times_of_day(repeat, "" if is_structured else written),
        "as needed": "as needed" if dosage.is_as_needed or sig.AS_NEEDED.search(written) else "",
        "maximum": ", ".join(_quantity(line[name]) for name in sorted(line) if name.startswith("maxDose")),
        "instructions": f"{written[:120]}{CODED}{' '.join(unparsed).lower()}" if unparsed else "",
    }


def _dose_in(written: str) -> str:
    amount = _amounts(sig.split_off_limit(written)[0])
    pieces = sig.EXACT_PIECES.search(written)
    counted = _amount(sig.pieces(pieces[0])[0]) if pieces else ""
    return amount if amount and counted.startswith("1 ") else " of ".join(filter(None, (counted, amount)))


def _course(repeat: dict[str, Any], written: str) -> str:
    """Return for how long, or for how many doses, a drug is given."""
    if bounds := _span(repeat.get("boundsDuration")):
        return bounds
    if repeat.get("count"):
        return f"{repeat['count']} doses"
    return _duration(lasting) if (lasting := sig.duration(written)) else ""


def _times_of_day(repeat: dict[str, Any], written: str) -> str:
    codes = [str(one) for name in ("when", "timeOfDay", "dayOfWeek") for one in listed(repeat.get(name))]
    in_text = [words for _, words, pattern in TIMES_OF_DAY if re.search(pattern, written.lower())]
    return ", ".join(sorted([_TIME_OF_DAY.get(code, code) for code in codes] or in_text))


def _with_strength(dose: str, label: str) -> str:
    """Combine a dose with the strength in the drug's label, so that two tablets of 5 mg are 10 mg."""
    strengths = sig.amounts(label[:500])
    if len(strengths) == 1 and sig.EXACT_PIECES.fullmatch(dose):
        return _amount(strengths[0].times(sig.pieces(dose)[0].value))
    is_mass = any(dose.endswith(f" {strength.unit}") for strength in strengths)
    return dose if not strengths or is_mass else " of ".join(filter(None, (dose, _amounts(label[:500]))))


def _amounts(written: str) -> str:
    return ", ".join(dict.fromkeys(map(_amount, sig.amounts(written))))


def _amount(amount: Amount) -> str:
    value, unit = amount.per_base_unit()
    return f"{_number(value)} {unit}".strip()


def _quantity(node: Any) -> str:
    return "" if node is None else _measure(model.measure(node))


def _measure(measure: Measure) -> str:
    """Put a measure into words. One that could not be parsed is read as text, or else kept as it is written."""
    if measure.is_parsed and measure.low and measure.high:
        return measure.comparator + " to ".join(map(_amount, measure.amounts))
    if measure.is_parsed:
        return " to ".join(_amount(end) if end else "" for end in (measure.low, measure.high)).strip()
    node = measure.written
    written = (describing.quantity(node) or "") if isinstance(node, dict) else describing.number(node)
    return _amounts(written) or written.strip().lower()


def _number(value: Decimal) -> str:
    return describing.number(Decimal(f"{value:.7g}"))


def _span(node: Any) -> str:
    span = model.measure(node)
    return _duration(span.low) if span.low and span.low == span.high and not span.comparator else _quantity(node)


def _duration(amount: Amount) -> str:
    if amount.unit == "dose":
        return f"{_number(amount.value)} doses"
    return f"{_number(amount.value / 24)} days" if amount.unit == "h" and amount.value >= 24 else _amount(amount)


def _frequency(dosage: Dosage) -> str:
    repeat, name = dosage.repeat, model.schedule_name(dosage.written.get("timing"))
    if dosage.schedule is None:
        return f"{repeat['frequency']} times" if "frequency" in repeat else _often(sig.per_day(name)) or name.lower()
    limits = (
        f", {key.removesuffix('Max')} up to {repeat[key]}" for key in ("frequencyMax", "periodMax") if key in repeat
    )
    return _often(dosage.schedule.per_day) + "".join(limits)


def _often(per_day: float | None) -> str:
    if not per_day:
        return ""
    if per_day < 1:
        return f"every {round(1 / (round(per_day, 3) or per_day), 1):g} days"
    return describing.times_in_words(f"{round(per_day, 3):g}") + " a day"


def _route(dosage: Dosage) -> str:
    if dosage.route:
        return dosage.route.name
    node = dosage.written.get("route")
    return (_route_in(describing.concept(node) or "") or coded(node, node)) if node else ""


def _route_in(written: str) -> str:
    return " or ".join(sorted(route.name for route in routes.in_text(written[:2000])))


def _value(holder: dict[str, Any]) -> str:
    for name, value in holder.items():
        if name.startswith("value"):
            whose = "" if "resourceType" in holder else f"{min(meanings(holder.get('code')), default='')} "
            plain = "".join(value.lower().split()) if isinstance(value, str) else _quantity(value)
            return whose.rpartition("|")[2] + (plain or coded(value, value))
    return ""


def coded(shown: Any, compared: Any) -> str:
    """Return an attribute that is shown by its label and compared by its meaning, since one code has many labels."""
    first = next(iter(listed(shown)), None)
    label = str(describing.concept(first) or describing.quantity(first) or first)
    return label[:120] + CODED + dump(equivalence.meaning(compared)).decode()
