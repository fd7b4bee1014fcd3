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
_FOR = re.compile(r"(?i)\b(?:for|x)\s?(\d{1,4})\s?(hour|day|week|month|dose)s?\b")
_AS_NEEDED = re.compile(r"(?i)\b(?:prn|as needed|when needed|if needed)\b")
_WHEN = {
    "HS": r"bedtime|\bq?hs\b|night",
    "MORN": r"morning|\bqam\b",
    "EVE": r"evening|\bqpm\b",
    "C": "with (?:food|meal)",
}
_PIECES = re.compile(r"(?i)(?<![\w.])(\d{1,2}(?:\.\d+)?) ?(?:tablet|tab|capsule|cap)s?\b")
_STEPPED = re.compile(r"(?i)\b(?:then|taper|up to|max|except|alternat|sliding)")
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
    lines = dicts(resource.get("dosageInstruction")) or dicts(resource.get("dosage"))
    lines = sorted(lines, key=lambda line: str(line.get("sequence", "")).zfill(9))
    is_drug = str(resource.get("resourceType")).startswith("Medication")
    lines = lines or [{"timing": resource.get("occurrenceTiming")} | _as_needed(resource)]
    steps = [_of_line(line, label if is_drug else "") for line in lines]
    found = {name: " then ".join(step[name] for step in steps) for name in steps[0] if any(s[name] for s in steps)}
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
            found[name] = _coded(given_nodes[0], given_nodes)
    return {name: words for name, words in found.items() if words}


def amount_of(particulars: Particulars) -> tuple[float, float | None, str] | None:
    """A plain dose, how many times a day it is given, and its unit."""
    if not (dose := re.fullmatch(r"([\d.]+) (\S+)", particulars.get("dose") or particulars.get("rate", ""))):
        return None
    often = re.fullmatch(r"(once|twice|[\d.]+)(?: times)? a day|every ([\d.]+) days", particulars.get("frequency", ""))
    per_day = often and (1 / float(often[2]) if often[2] else float({"once": 1, "twice": 2}.get(often[1], often[1])))
    return float(dose[1]), per_day, dose[2]


def _of_line(line: dict[str, Any], label: str) -> Particulars:
    """The line's words count for what its structure leaves unsaid."""
    holders, repeat = dicts(line.get("doseAndRate")) or [line], next(iter(dicts(dig(line, "timing", "repeat"))), {})
    dose, rate = (
        ", ".join(filter(None, (_quantity(one[name]) for one in holders for name in one if name.startswith(kind))))
        for kind in ("dose", "rate")
    )
    named = line.get("timing") if isinstance(line.get("timing"), str) else dig(line, "timing", "code")
    coded = text(named, "coding", "code") or amounts.concept(named) or ""
    frequency = _frequency(repeat) or _often(doses.read(coded).per_day) or coded.lower()
    written = "" if dose and frequency else (text(line, "text") or "")[:2000]
    said, lasting = doses.read(written), _FOR.search(written)
    dose = dose or " and ".join(f"{one} tablet" for one in _PIECES.findall(written)[:1]) or _amounts(written)
    times = [str(one) for name in ("when", "timeOfDay", "dayOfWeek") for one in _listed(repeat.get(name))]
    is_unread = written and (_STEPPED.search(written) or not (dose or rate or said.per_day))
    return {
        "dose": _with_strength(dose, label),
        "rate": rate,
        "route": _route(line.get("route")) or _route_in(text(line, "text") or "") or _route_in(label),
        "frequency": frequency or _often(said.per_day),
        "duration": _span(repeat.get("boundsDuration"))
        or (f"{repeat['count']} doses" if repeat.get("count") else "")
        or (_span({"value": int(lasting[1]), "unit": lasting[2]}) if lasting else ""),
        "given over": _span({"value": repeat.get("duration"), "unit": repeat.get("durationUnit")}),
        "time of day": ", ".join(
            sorted(times or (k for k, words in _WHEN.items() if re.search(words, written.lower())))
        ),
        "as needed": "as needed" if any(_as_needed(line).values()) or _AS_NEEDED.search(written) else "",
        "maximum": ", ".join(_quantity(line[name]) for name in sorted(line) if name.startswith("maxDose")),
        "instructions": " ".join(re.findall(r"\d+(?:\.\d+)?|[^\W\d]+", written.lower())) if is_unread else "",
    }


def _as_needed(node: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in node.items() if name.startswith("asNeeded")}


def _with_strength(dose: str, label: str) -> str:
    """Two tablets of 5 mg are 10 mg."""
    strengths, pieces = doses.amounts(label[:500]), _PIECES.fullmatch(dose)
    if len(strengths) == 1 and pieces:
        return _quantity({"value": strengths[0].value * float(pieces[1]), "unit": strengths[0].unit})
    is_mass = any(dose.endswith(f" {strength.unit}") for strength in strengths)
    return dose if not strengths or is_mass else " of ".join(filter(None, (dose, _amounts(label[:500]))))


def _amounts(written: str) -> str:
    return ", ".join(dict.fromkeys(_quantity({"value": one.value, "unit": one.unit}) for one in doses.amounts(written)))


def _quantity(node: Any) -> str:
    """A quantity, a range or a ratio. Its unit's code comes before its label."""
    if not isinstance(node, dict):
        return (_amounts(node) or node.strip().lower()) if isinstance(node, str) else ""
    if "low" in node or "high" in node:
        return f"{_quantity(node.get('low'))} to {_quantity(node.get('high'))}".strip()
    above, below = (node["numerator"], node.get("denominator")) if "numerator" in node else (node, None)
    (value, unit), (per, per_unit) = _measured(above), _measured(below)
    if value is None:
        return ""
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
    return _route_in(codes) or _route_in(label) or _coded(node, node)


def _route_in(written: str) -> str:
    found = {list(_ROUTES)[(match.lastindex or 1) - 1] for match in _ROUTE.finditer(written[:2000])}
    return " or ".join(sorted(found))


def _value(holder: dict[str, Any]) -> str:
    for name, value in holder.items():
        if name.startswith("value"):
            whose = "" if "resourceType" in holder else f"{min(meanings(holder.get('code')), default='')} "
            plain = "".join(value.lower().split()) if isinstance(value, str) else _quantity(value)
            return whose.rpartition("|")[2] + (plain or _coded(value, value))
    return ""


def _coded(shown: Any, compared: Any) -> str:
    """Its label is left out of the comparison, since its code may be the same under another."""
    first = next(iter(_listed(shown)), None)
    return (
        f"{amounts.concept(first) or amounts.quantity(first) or first}"[:120]
        + CODED
        + dump(orders.meaning(compared)).decode()
    )


def _listed(node: Any) -> list[Any]:
    return node if isinstance(node, list) else [node] if node else []
