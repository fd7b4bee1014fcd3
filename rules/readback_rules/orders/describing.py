"""Puts concepts, quantities and dosages into words for a person to read."""

from decimal import Decimal
from typing import Any

from readback_rules.fhir.bodies import dicts, dig, text
from readback_rules.orders import units
from readback_rules.orders.model import listed

_LABELS = {"id", "extension", "sequence", "type", "text", "patientInstruction"}
_DESCRIBED = _LABELS | {"doseAndRate", "route", "timing", "asNeeded", "asNeededBoolean", "asNeededCodeableConcept"}
_DESCRIBED_IN_REPEAT = _LABELS | {"frequency", "frequencyMax", "period", "periodMax", "periodUnit"}
_LISTS_IN_REPEAT = {"dayOfWeek": "on", "timeOfDay": "at", "when": "at"}


def concept(node: Any) -> str | None:
    if isinstance(node, str):
        return node
    if not node:
        return None
    words = text(node, "text") or text(node, "coding", "display") or text(node, "display")
    return words or text(node, "coding", "code") or text(node, "reference")


def number(value: Any) -> str:
    """Write a number with no trailing zero, since 5.0 is misread as 50."""
    if isinstance(value, Decimal) and abs(value.adjusted()) < 20:
        digits = f"{value:f}"
        return digits.rstrip("0").rstrip(".") if "." in digits else digits
    return str(value)


def times_in_words(count: str) -> str:
    return {"1": "once", "2": "twice"}.get(count, f"{count} times")


def quantity(node: Any) -> str | None:
    """Describe a FHIR Quantity, Range or Ratio."""
    if not isinstance(node, dict):
        return None
    if "low" in node or "high" in node:
        return f"{_simple_quantity(node.get('low')) or 'up'} to {_simple_quantity(node.get('high')) or 'any amount'}"
    if "numerator" in node:
        return f"{_simple_quantity(node['numerator'])} per {_simple_quantity(node.get('denominator'))}"
    return _simple_quantity(node)


def dosage(line: dict[str, Any]) -> str:
    """Describe a dosage, as in "10 mg oral once a day". If that leaves something out, the description says so."""
    holder = next(iter(dicts(line.get("doseAndRate"))), line)  # STU3 has the dose in the line itself
    amounts = {
        name: found for name in holder if name.startswith(("dose", "rate")) and (found := quantity(holder[name]))
    }
    route = (concept(line.get("route")) or "").removesuffix(" route")
    schedule, is_complete = _schedule(line.get("timing"))
    parts = [
        *(found if name.startswith("dose") else f"at {found}" for name, found in sorted(amounts.items())),
        route.lower() if route.istitle() else route,
        schedule,
        "as needed" if any(name.startswith("asNeeded") and line[name] for name in line) else None,
    ]
    if (written := text(line, "text")) and not (amounts and schedule):
        parts.append(f'"{written}"')
    if not is_complete or line.keys() - _DESCRIBED - amounts.keys() or len(dicts(line.get("doseAndRate"))) > 1:
        parts.append("with further instructions")
    return " ".join(filter(None, parts))


def _simple_quantity(node: Any) -> str | None:
    if not isinstance(node, dict) or node.get("value") is None:
        return None
    unit = text(node, "unit") or text(node, "code") or ""
    return f"{text(node, 'comparator') or ''}{number(node['value'])} {unit}".strip()


def _schedule(timing: Any) -> tuple[str, bool]:
    """Return a Timing in words, and whether those words cover all of it."""
    if not isinstance(timing, dict):
        return concept(timing) or "", True
    repeat = next(iter(dicts(timing.get("repeat"))), {})
    described = _LABELS | {"boundsDuration", *_LISTS_IN_REPEAT}
    parts = [concept(timing.get("code"))]
    if unit := units.word_for_time(text(repeat, "periodUnit") or ""):
        described |= _DESCRIBED_IN_REPEAT
        frequency, period = _number_or_range(repeat, "frequency"), _number_or_range(repeat, "period")
        times = times_in_words(frequency)
        often = f"{times} {'an' if unit == 'hour' else 'a'} {unit}"
        parts = [often if period == "1" else f"{times} every {period} {unit}s".removeprefix("once ")]
    for name, word in _LISTS_IN_REPEAT.items():
        if values := repeat.get(name):
            joined = ", ".join(map(str, listed(values)))
            parts.append(f"on {joined.title()} ONLY" if word == "on" else f"{word} {joined}")
    if duration := quantity(dig(repeat, "boundsDuration")):
        parts.append(f"for {duration}")
    return " ".join(filter(None, parts)), not (repeat.keys() - described or timing.get("event"))


def _number_or_range(repeat: dict[str, Any], name: str) -> str:
    least, most = number(repeat.get(name) or 1), repeat.get(f"{name}Max")
    return f"{least} to {number(most)}" if most else least
