"""The particulars of an order, each in words that are the same wherever the meaning is."""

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

CODED = "\0"  # what follows it in a particular is compared and not shown

_SHOWN = {code: words for code, words, _ in TIMES_OF_DAY}
_PIECES = re.compile(rf"(?<![.-]){sig.PIECES.pattern.removeprefix('(?i)')}", re.I)  # "1-2 tablets" is not 2
_OFTEN = re.compile(rf"(?i)\b(?:(?:q|every) ?{sig.COUNT}? ?(?:hour)?|once|twice|{sig.COUNT} ?(?:times?|x)\b)")
_DAYS = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?=day|\b)"
_STEPPED = r"then|taper|up to|max|except|alternat|sliding"
_TELLING = re.compile(
    rf"(?i)\d+(?:\.\d+)?|\b(?:(?:{sig.COUNT}|once|left|right|both)\b|{_DAYS}|continu|hour|minute|{_STEPPED})"
)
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
    """`label` is the name of what is ordered, where no code says more."""
    resource = order.written
    own = {name: value for name, value in resource.items() if name.startswith(("asNeeded", "doseQ", "route"))}
    dosages = sorted(order.dosages, key=lambda one: str(one.written.get("sequence", "")).zfill(9))
    dosages = dosages or [model.dosage({"timing": resource.get("occurrenceTiming")} | own)]
    steps = [_of_dosage(dosage, label) for dosage in dosages]
    found = {name: _joined([step[name] for step in steps]) for name in steps[0] if any(s[name] for s in steps)}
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
        if given_nodes := [resource[element] for element in elements if resource.get(element)]:
            found[name] = coded(given_nodes[0], given_nodes)
    return {name: words for name, words in found.items() if words}


def amount_of(attributes: Attributes) -> tuple[float, float | None, str] | None:
    """A plain dose, how many times a day it is given, and its unit."""
    if not (dose := re.fullmatch(r"(\d+(?:\.\d+)?) (\S+)", attributes.get("dose") or attributes.get("rate", ""))):
        return None
    often = re.fullmatch(r"(once|twice|[\d.]+)(?: times)? a day|every ([\d.]+) days", attributes.get("frequency", ""))
    per_day = often and (1 / float(often[2]) if often[2] else float({"once": 1, "twice": 2}.get(often[1], often[1])))
    return float(dose[1]), per_day, dose[2]


def _joined(steps: list[str]) -> str:
    shown, compared = (" then ".join(step.split(CODED)[end] for step in steps) for end in (0, -1))
    return shown if shown == compared else shown + CODED + compared


def _of_dosage(dosage: Dosage, label: str) -> Attributes:
    """Its text counts for what its structure leaves unsaid."""
    line, repeat, written = dosage.written, dosage.repeat, dosage.text[:2000]
    dose, rate = (", ".join(filter(None, map(_measure, measures))) for measures in (dosage.doses, dosage.rates))
    frequency, said = _frequency(dosage), _of_words(written)
    is_structured = bool(dose and frequency)
    times = [
        _SHOWN.get(str(one), str(one))
        for name in ("when", "timeOfDay", "dayOfWeek")
        for one in listed(repeat.get(name))
    ]
    is_restated = is_structured and not re.search(rf"(?i)\b(?:{_STEPPED})", written)
    return {
        "dose": _with_strength(dose or said["dose"], label),
        "rate": rate,
        "route": _route(dosage) or _route_in(written) or _route_in(label),
        "frequency": frequency or said["frequency"],
        "duration": _span(repeat.get("boundsDuration"))
        or (f"{repeat['count']} doses" if repeat.get("count") else said["duration"]),
        "given over": _span({"value": repeat.get("duration"), "unit": repeat.get("durationUnit")}),
        "time of day": ", ".join(sorted(times)) or ("" if is_structured else said["time of day"]),
        "as needed": "as needed" if dosage.is_as_needed or sig.AS_NEEDED.search(written) else "",
        "maximum": ", ".join(_quantity(line[name]) for name in sorted(line) if name.startswith("maxDose")),
        "instructions": "" if is_restated else said["instructions"],
    }


def _of_words(written: str) -> Attributes:
    """Any number that is not understood is compared as it stands."""
    per_day, lasting, pieces = sig.per_day(written), sig.duration(written), _PIECES.search(written)
    usual, *limit = re.split(r"(?i)(?=\b(?:max|not to exceed))", written, maxsplit=1)
    amount = _amounts(usual)
    counted = _amount(sig.pieces(pieces[0])[0]) if pieces else ""
    rest = sig.AMOUNT.sub("", _PIECES.sub("", sig.DURATION.sub("", usual, count=1), count=1)) + "".join(limit)
    telling = _TELLING.findall(_OFTEN.sub("", rest) if per_day else rest)
    unread = telling if amount or pieces or per_day or lasting else re.findall(r"\w+", written)
    return {
        "dose": amount if amount and counted.startswith("1 ") else " of ".join(filter(None, (counted, amount))),
        "frequency": _often(per_day),
        "duration": _duration(lasting) if lasting else "",
        "time of day": ", ".join(sorted(words for _, words, said in TIMES_OF_DAY if re.search(said, written.lower()))),
        "instructions": f"{written[:120]}{CODED}{' '.join(unread).lower()}" if unread else "",
    }


def _with_strength(dose: str, label: str) -> str:
    """Two tablets of 5 mg are 10 mg."""
    strengths = sig.amounts(label[:500])
    if len(strengths) == 1 and _PIECES.fullmatch(dose):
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
    """One that could not be parsed is read as text, or else compared as it stands."""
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
    return {1.0: "once a day", 2.0: "twice a day"}.get(round(per_day, 3)) or f"{round(per_day, 3):g} times a day"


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
    """Its label is left out of the comparison, since its code may be the same under another."""
    first = next(iter(listed(shown)), None)
    return (
        f"{describing.concept(first) or describing.quantity(first) or first}"[:120]
        + CODED
        + dump(equivalence.meaning(compared)).decode()
    )
