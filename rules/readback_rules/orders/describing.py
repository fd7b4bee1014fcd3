"""Concepts, quantities and dosages in words. What the words leave out of a dosage, they say that they leave out."""

from decimal import Decimal
from typing import Any

from readback_rules.fhir.bodies import dicts, dig, text
from readback_rules.orders import units

_TIMES = {"1": "once", "2": "twice"}
_LABELS = {"id", "extension", "sequence", "type", "text", "patientInstruction"}
_SAID = _LABELS | {"doseAndRate", "route", "timing", "asNeeded", "asNeededBoolean", "asNeededCodeableConcept"}
_SAID_OF_REPEAT = _LABELS | {"frequency", "frequencyMax", "period", "periodMax", "periodUnit"}
_LISTED_OF_REPEAT = {"dayOfWeek": "on", "timeOfDay": "at", "when": "at"}


def concept(node: Any) -> str | None:
    if isinstance(node, str):
        return node
    if not node:
        return None
    words = text(node, "text") or text(node, "coding", "display") or text(node, "display")
    return words or text(node, "coding", "code") or text(node, "reference")


def number(value: Any) -> str:
    """With no trailing zero, since 5.0 is misread as 50."""
    if isinstance(value, Decimal) and abs(value.adjusted()) < 20:
        digits = f"{value:f}"
        return digits.rstrip("0").rstrip(".") if "." in digits else digits
    return str(value)


def quantity(node: Any) -> str | None:
    """A quantity, a range or a ratio."""
    if not isinstance(node, dict):
        return None
    if "low" in node or "high" in node:
        return f"{_plain(node.get('low')) or 'up'} to {_plain(node.get('high')) or 'any amount'}"
    if "numerator" in node:
        return f"{_plain(node['numerator'])} per {_plain(node.get('denominator'))}"
    return _plain(node)


def dosage(line: dict[str, Any]) -> str:
    """Such as "10 mg oral once a day"."""
    holder = next(iter(dicts(line.get("doseAndRate"))), line)  # STU3 has the dose in the line itself
    amounts = {
        name: found for name in holder if name.startswith(("dose", "rate")) and (found := quantity(holder[name]))
    }
    route = (concept(line.get("route")) or "").removesuffix(" route")
    schedule, is_whole = _schedule(line.get("timing"))
    parts = [
        *(found if name.startswith("dose") else f"at {found}" for name, found in sorted(amounts.items())),
        route.lower() if route.istitle() else route,
        schedule,
        "as needed" if any(name.startswith("asNeeded") and line[name] for name in line) else None,
    ]
    if (written := text(line, "text")) and not (amounts and schedule):
        parts.append(f'"{written}"')
    if not is_whole or line.keys() - _SAID - amounts.keys() or len(dicts(line.get("doseAndRate"))) > 1:
        parts.append("with further instructions")
    return " ".join(filter(None, parts))


def _plain(node: Any) -> str | None:
    if not isinstance(node, dict) or node.get("value") is None:
        return None
    unit = text(node, "unit") or text(node, "code") or ""
    return f"{text(node, 'comparator') or ''}{number(node['value'])} {unit}".strip()


def _schedule(timing: Any) -> tuple[str, bool]:
    """The words, and whether they say all."""
    if not isinstance(timing, dict):
        return concept(timing) or "", True
    repeat = next(iter(dicts(timing.get("repeat"))), {})
    unit, said = units.word_for_time(text(repeat, "periodUnit") or ""), _LABELS | {"boundsDuration", *_LISTED_OF_REPEAT}
    parts = [concept(timing.get("code"))]
    if unit:
        frequency, period = _span(repeat, "frequency"), _span(repeat, "period")
        times, said = _TIMES.get(frequency, f"{frequency} times"), said | _SAID_OF_REPEAT
        often = f"{times} {'an' if unit == 'hour' else 'a'} {unit}"
        parts = [often if period == "1" else f"{times} every {period} {unit}s".removeprefix("once ")]
    for name, word in _LISTED_OF_REPEAT.items():
        if values := repeat.get(name):
            listed = ", ".join(map(str, values if isinstance(values, list) else [values]))
            parts.append(f"on {listed.title()} ONLY" if word == "on" else f"{word} {listed}")
    if duration := quantity(dig(repeat, "boundsDuration")):
        parts.append(f"for {duration}")
    return " ".join(filter(None, parts)), not (repeat.keys() - said or timing.get("event"))


def _span(repeat: dict[str, Any], name: str) -> str:
    least, most = number(repeat.get(name) or 1), repeat.get(f"{name}Max")
    return f"{least} to {number(most)}" if most else least
