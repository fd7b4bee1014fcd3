"""The particulars of an order, each in words that are the same wherever the meaning is."""

import re
from decimal import Decimal
from typing import Any

from readback_rules.claims import doses
from readback_rules.fhir import amounts, orders
from readback_rules.fhir.bodies import Resource, dicts, dig, dump, text
from readback_rules.fhir.resources import meanings
from readback_rules.fhir.values import unit_name

Particulars = dict[str, str]

CODED = "\0"  # what follows it in a particular is compared and not shown

_SCALES = {"ng": ("mg", 1e-6), "ug": ("mg", 1e-3), "g": ("mg", 1e3), "l": ("ml", 1e3), "dl": ("ml", 100),
           "[iu]": ("unit", 1), "u": ("unit", 1), "{tbl}": ("tablet", 1), "cap": ("capsule", 1),
           "s": ("h", 1 / 3600), "min": ("h", 1 / 60), "d": ("h", 24), "wk": ("h", 168), "mo": ("h", 720),
           "a": ("h", 8760)}  # fmt: skip
_ROUTES = {
    "by mouth": "26643006|po|oral(?:ly)?|by mouth",
    "intravenous": "47625008|iv|ivpb|intravenous(?:ly)?",
    "intramuscular": "78421000|im|intramuscular(?:ly)?",
    "subcutaneous": r"34206005|sc|sq|subq|subcut\w*",
    "intrathecal": "72607000|intrathecal(?:ly)?",
    "sublingual": "37839007|sl|sublingual(?:ly)?",
    "rectal": "37161004|pr|rectal(?:ly)?",
    "topical": "6064005|topical(?:ly)?",
    "inhaled": "447694001|inhaled|inhalation",
}
_ROUTE = re.compile(rf"(?i)\b(?:{'|'.join(f'({names})' for names in _ROUTES.values())})\b")
_COUNTS = {"half": 0.5, "1/2": 0.5, "½": 0.5, "thirty": 30, "fourteen": 14} | {
    word: float(number)
    for number, word in enumerate("one two three four five six seven eight nine ten".split(), 1)  # noqa: SIM905
}
_COUNT = rf"({'|'.join(_COUNTS)}|\d{{1,4}}(?:\.\d+)?)"
_FOR = re.compile(rf"(?i)\b(?:for|x) ?{_COUNT} ?(hour|day|week|month|dose)s?\b")
_AS_NEEDED = re.compile(r"(?i)\b(?:prn|as needed|when needed|if needed)\b")
_WHEN = {
    "HS": r"bedtime|\bq?hs\b|night",
    "MORN": r"morning|\bqam\b",
    "EVE": r"evening|\bqpm\b",
    "C": "with (?:food|meal)",
}
_SHOWN = {"HS": "at bedtime", "MORN": "in the morning", "EVE": "in the evening", "C": "with food"}
_PIECES = re.compile(
    rf"(?i)(?<![\w./-]){_COUNT}(?: of)?(?: an?)? ?(tab|cap|puff|spray|drop|patch)(?:let|sule)?(?:e?s)?\b"
)
_OFTEN = re.compile(rf"(?i)\b(?:(?:q|every) ?{_COUNT}? ?(?:hour)?|once|twice|{_COUNT} ?(?:times?|x)\b)")
_DAYS = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?=day|\b)"
_STEPPED = r"then|taper|up to|max|except|alternat|sliding"
_TELLING = re.compile(
    rf"(?i)\d+(?:\.\d+)?|\b(?:(?:{'|'.join(_COUNTS)}|once|left|right|both)\b|{_DAYS}|continu|hour|minute|{_STEPPED})"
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


def of_resource(resource: Resource, label: str) -> Particulars:
    """`label` is the name of what is ordered, where no code says more."""
    given_lines = _listed(resource.get("dosageInstruction") or resource.get("dosage"))
    lines = [line if isinstance(line, dict) else {"text": str(line)} for line in given_lines]
    lines.sort(key=lambda line: str(line.get("sequence", "")).zfill(9))
    own = {name: value for name, value in resource.items() if name.startswith(("asNeeded", "doseQ", "route"))}
    steps = [_of_line(line, label) for line in lines or [{"timing": resource.get("occurrenceTiming")} | own]]
    found = {name: _joined([step[name] for step in steps]) for name in steps[0] if any(s[name] for s in steps)}
    dispensed = resource.get("dispenseRequest")
    found["duration"] = found.get("duration") or _span(dig(dispensed, "expectedSupplyDuration"))
    found["dispensed"] = _quantity(dig(dispensed, "quantity"))
    found["refills"] = str(dig(dispensed, "numberOfRepeatsAllowed") or "")
    found["value"] = "; ".join(sorted(filter(None, map(_value, (resource, *dicts(resource.get("component")))))))
    found["negation"] = "NOT to be done" if resource.get("doNotPerform") else ""
    for name, usual in _USUAL.items():
        given = (text(resource, name, "coding", "code") or amounts.concept(resource.get(name)) or "").lower()
        found[re.sub(r"[A-Z]", r" \g<0>", name).lower()] = "" if given in usual else given
    for name, elements in _DETAILS.items():
        if given_nodes := [resource[element] for element in elements if resource.get(element)]:
            found[name] = coded(given_nodes[0], given_nodes)
    return {name: words for name, words in found.items() if words}


def amount_of(particulars: Particulars) -> tuple[float, float | None, str] | None:
    """A plain dose, how many times a day it is given, and its unit."""
    if not (dose := re.fullmatch(r"(\d+(?:\.\d+)?) (\S+)", particulars.get("dose") or particulars.get("rate", ""))):
        return None
    often = re.fullmatch(r"(once|twice|[\d.]+)(?: times)? a day|every ([\d.]+) days", particulars.get("frequency", ""))
    per_day = often and (1 / float(often[2]) if often[2] else float({"once": 1, "twice": 2}.get(often[1], often[1])))
    return float(dose[1]), per_day, dose[2]


def _joined(steps: list[str]) -> str:
    shown, compared = (" then ".join(step.split(CODED)[end] for step in steps) for end in (0, -1))
    return shown if shown == compared else shown + CODED + compared


def _of_line(line: dict[str, Any], label: str) -> Particulars:
    """The line's words count for what its structure leaves unsaid."""
    holders, repeat = [line, *dicts(line.get("doseAndRate"))], next(iter(dicts(dig(line, "timing", "repeat"))), {})
    given = [
        (name, value) for one in holders for name, value in one.items() if name != "doseAndRate" or not dicts(value)
    ]
    dose, rate = (
        ", ".join(filter(None, (_quantity(value) for name, value in given if name.startswith(kind))))
        for kind in ("dose", "rate")
    )
    named = line.get("timing") if isinstance(line.get("timing"), str) else dig(line, "timing", "code")
    code = text(named, "coding", "code") or amounts.concept(named) or ""
    frequency = _frequency(repeat) or _often(doses.read(code).per_day) or code.lower()
    written = (text(line, "text") or "")[:2000]
    said, is_structured = _of_words(written), bool(dose and frequency)
    times = [
        _SHOWN.get(str(one), str(one))
        for name in ("when", "timeOfDay", "dayOfWeek")
        for one in _listed(repeat.get(name))
    ]
    is_restated = is_structured and not re.search(rf"(?i)\b(?:{_STEPPED})", written)
    return {
        "dose": _with_strength(dose or said["dose"], label),
        "rate": rate,
        "route": _route(line.get("route")) or _route_in(written) or _route_in(label),
        "frequency": frequency or said["frequency"],
        "duration": _span(repeat.get("boundsDuration"))
        or (f"{repeat['count']} doses" if repeat.get("count") else said["duration"]),
        "given over": _span({"value": repeat.get("duration"), "unit": repeat.get("durationUnit")}),
        "time of day": ", ".join(sorted(times)) or ("" if is_structured else said["time of day"]),
        "as needed": "as needed"
        * (any(line[name] for name in line if name.startswith("asNeeded")) or bool(_AS_NEEDED.search(written))),
        "maximum": ", ".join(_quantity(line[name]) for name in sorted(line) if name.startswith("maxDose")),
        "instructions": "" if is_restated else said["instructions"],
    }


def _of_words(written: str) -> Particulars:
    """Any number that is not understood is compared as it stands."""
    per_day, lasting, pieces = doses.read(written).per_day, _FOR.search(written), _PIECES.search(written)
    usual, *limit = re.split(r"(?i)(?=\b(?:max|not to exceed))", written, maxsplit=1)
    amount = _amounts(usual)
    counted = _quantity({"value": _count(pieces[1]), "unit": pieces[2]}) if pieces else ""
    rest = doses.AMOUNT.sub("", _PIECES.sub("", _FOR.sub("", usual, count=1), count=1)) + "".join(limit)
    telling = _TELLING.findall(_OFTEN.sub("", rest) if per_day else rest)
    unread = telling if amount or pieces or per_day or lasting else re.findall(r"\w+", written)
    return {
        "dose": amount if amount and counted.startswith("1 ") else " of ".join(filter(None, (counted, amount))),
        "frequency": _often(per_day),
        "duration": _span({"value": _count(lasting[1]), "unit": lasting[2]}) if lasting else "",
        "time of day": ", ".join(
            sorted(_SHOWN[name] for name, words in _WHEN.items() if re.search(words, written.lower()))
        ),
        "instructions": f"{written[:120]}{CODED}{' '.join(unread).lower()}" if unread else "",
    }


def _count(word: str) -> float:
    return _COUNTS.get(word.lower()) or float(word)


def _with_strength(dose: str, label: str) -> str:
    """Two tablets of 5 mg are 10 mg."""
    strengths, pieces = doses.amounts(label[:500]), _PIECES.fullmatch(dose)
    if len(strengths) == 1 and pieces:
        return _quantity({"value": strengths[0].value * _count(pieces[1]), "unit": strengths[0].unit})
    is_mass = any(dose.endswith(f" {strength.unit}") for strength in strengths)
    return dose if not strengths or is_mass else " of ".join(filter(None, (dose, _amounts(label[:500]))))


def _amounts(written: str) -> str:
    return ", ".join(dict.fromkeys(_quantity({"value": one.value, "unit": one.unit}) for one in doses.amounts(written)))


def _quantity(node: Any) -> str:
    """A quantity, a range or a ratio. Its unit's code comes before its label."""
    if not isinstance(node, dict):
        return "" if node is None else _amounts(str(node)) or amounts.number(node).strip().lower()
    if "low" in node or "high" in node:
        return f"{_quantity(node.get('low'))} to {_quantity(node.get('high'))}".strip()
    above, below = (node["numerator"], node.get("denominator")) if "numerator" in node else (node, None)
    (value, unit), (per, per_unit) = _measured(above), _measured(below)
    if value is None:
        return _quantity(f"{given} {text(above, 'unit') or ''}") if (given := text(above, "value")) else ""
    value, unit = (value / per, f"{unit}/{per_unit}") if per else (value, unit)
    return f"{text(above, 'comparator') or ''}{_number(value)} {unit}".strip()


def _measured(node: Any) -> tuple[float | None, str]:
    given = dig(node, "value")
    try:
        value = float(given if isinstance(given, int | float | Decimal | str) else "")
    except (ValueError, OverflowError):
        return None, ""
    units = []
    for place, part in enumerate((text(node, "code") or text(node, "unit") or "").split("/")):
        unit, scale = _SCALES.get(name := unit_name(part), (name, 1))
        value = value / scale if place else value * scale
        units.append(unit)
    return value, "/".join(units)


def _number(value: float) -> str:
    return f"{float(f'{value:.7g}'):.12g}"


def _span(node: Any) -> str:
    value, unit = _measured(node)
    if value is not None and unit in ("h", "dose"):
        return (
            f"{_number(value)} doses"
            if unit == "dose"
            else f"{_number(value / 24)} days"
            if value >= 24
            else _quantity(node)
        )
    return _quantity(node)


def _frequency(repeat: dict[str, Any]) -> str:
    times, _ = _measured({"value": repeat.get("frequency", 1)})
    hours, unit = _measured({"value": repeat.get("period", 1), "unit": repeat.get("periodUnit")})
    if not (times and hours and unit == "h"):
        return f"{repeat['frequency']} times" if "frequency" in repeat else ""
    limits = (
        f", {name.removesuffix('Max')} up to {repeat[name]}" for name in ("frequencyMax", "periodMax") if name in repeat
    )
    return _often(24 * times / hours) + "".join(limits)


def _often(per_day: float | None) -> str:
    if not per_day:
        return ""
    if per_day < 1:
        return f"every {round(1 / (round(per_day, 3) or per_day), 1):g} days"
    return {1.0: "once a day", 2.0: "twice a day"}.get(round(per_day, 3)) or f"{round(per_day, 3):g} times a day"


def _route(node: Any) -> str:
    if not node:
        return ""
    codes = " ".join(str(coding.get("code")) for coding in dicts(dig(node, "coding")))
    label = amounts.concept(node) or ""
    return _route_in(codes) or _route_in(label) or coded(node, node)


def _route_in(written: str) -> str:
    found = {list(_ROUTES)[(match.lastindex or 1) - 1] for match in _ROUTE.finditer(written[:2000])}
    return " or ".join(sorted(found))


def _value(holder: dict[str, Any]) -> str:
    for name, value in holder.items():
        if name.startswith("value"):
            whose = "" if "resourceType" in holder else f"{min(meanings(holder.get('code')), default='')} "
            plain = "".join(value.lower().split()) if isinstance(value, str) else _quantity(value)
            return whose.rpartition("|")[2] + (plain or coded(value, value))
    return ""


def coded(shown: Any, compared: Any) -> str:
    """Its label is left out of the comparison, since its code may be the same under another."""
    first = next(iter(_listed(shown)), None)
    return (
        f"{amounts.concept(first) or amounts.quantity(first) or first}"[:120]
        + CODED
        + dump(orders.meaning(compared)).decode()
    )


def _listed(node: Any) -> list[Any]:
    return node if isinstance(node, list) else [node] if node else []
