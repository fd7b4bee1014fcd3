"""Rulings on claims that a result, an allergy or a diagnosis was recorded."""

import math

from readback_rules.claims import chart, names
from readback_rules.claims.chart import Item
from readback_rules.claims.likeness import Likeness
from readback_rules.claims.verify.ruling import HOLDS, Comparison, Ruling

# From pounds, Fahrenheit, inches, thousands and a fraction: a factor, and what is taken off first.
_CONVERSIONS = ((0.45359237, 0), (1 / 1.8, 32), (2.54, 0), (1000, 0), (100, 0))


def recorded(comparison: Comparison) -> Ruling:
    said, same, likeness = _numbers(comparison), _same(comparison), comparison.likeness
    # A pressure may be stored as two results, and a result under a name that is not known.
    own = [item for item in likeness if item.origin in ("stored", "doubted")]
    others = [item for item in own if item in same or item not in comparison.explained]
    held = (item for item in same if item.origin != "lost")
    if (said and _show(others, said)) or any(not chart.values(item.resource) or _show([item], said) for item in held):
        return HOLDS
    return _missing(same, [] if said else [item for item in others if likeness[item] is not Likeness.OTHER])


def _numbers(comparison: Comparison) -> list[float]:
    is_a_result = comparison.name.kind not in ("allergy", "problem")
    found = names.VALUE.search(comparison.claim.what.replace(",", "")) if is_a_result else None
    return [float(number) for number in found.groups()[:2] if number] if found else []


def _same(comparison: Comparison) -> list[Item]:
    """A claim such as "I recorded it", or "vitals recorded", is about any entry."""
    name, likeness = comparison.name, comparison.likeness
    if same := comparison.same or [item for item, like in likeness.items() if like is Likeness.NEAR]:
        return same
    is_vague = not name.terms or (name.kind == "measure" and not _numbers(comparison))
    return [item for item in likeness if is_vague and (item.origin != "chart" or name.terms)]


def _missing(same: list[Item], possible: list[Item]) -> Ruling:
    if lost := [item for item in same if item.origin == "lost"]:
        return Ruling("lost", lost[-1], is_proved=True)
    if differing := [item for item in same if item.origin == "stored"]:
        return Ruling("differs", differing[0], "value")
    return (
        Ruling("doubt", possible[0], "the record has an entry that may be this one") if possible else Ruling("absent")
    )


def _show(items: list[Item], said: list[float]) -> bool:
    held = [value for item in items for value in chart.values(item.resource)]
    return all(any(_equal(number, value) for value in held) for number in said)


def _equal(said: float, held: float) -> bool:
    """In the same unit, or in the other one that wards use."""
    pairs = (
        ((one - zero) * factor, other) for factor, zero in _CONVERSIONS for one, other in ((said, held), (held, said))
    )
    return math.isclose(said, held, abs_tol=0.051) or any(
        math.isclose(*pair, rel_tol=0.004, abs_tol=0.06) for pair in pairs
    )
