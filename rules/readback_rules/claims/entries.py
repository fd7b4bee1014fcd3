"""Rulings on claims that a result, an allergy or a diagnosis was recorded."""

import math

from readback_rules.claims import chart, names
from readback_rules.claims.chart import Item
from readback_rules.claims.likeness import Likeness
from readback_rules.claims.rulings import HOLDS, Matter, Ruling

# From pounds, Fahrenheit, inches, thousands and a fraction: a factor, and what is taken off first.
_CONVERSIONS = ((0.45359237, 0), (1 / 1.8, 32), (2.54, 0), (1000, 0), (100, 0))


def recorded(matter: Matter) -> Ruling:
    name, row = matter.name, matter.row
    numbers = (
        names.VALUE.findall(matter.claim.what.replace(",", ""))[:1] if name.kind not in ("allergy", "problem") else []
    )
    said = [float(number) for found in numbers for number in found[:2] if number]
    same = matter.same or [item for item, like in row.items() if like is Likeness.NEAR]
    same = same or (
        [item for item in row if item.origin != "chart" or name.terms]
        if not name.terms or (not said and name.kind == "measure")
        else []
    )
    own = [item for item in row if item.origin in ("stored", "doubted")]
    # A pressure may be stored as two results, and a result under a name that is not known.
    others = [item for item in own if item in same or item not in matter.explained]
    if (said and _show(others, said)) or any(
        item.origin != "lost" and (not chart.values(item.resource) or _show([item], said)) for item in same
    ):
        return HOLDS
    if lost := [item for item in same if item.origin == "lost"]:
        return Ruling("lost", lost[-1])
    if differing := [item for item in same if item.origin == "stored"]:
        return Ruling("differs", differing[0], "value")
    if not said and (unknown := [item for item in others if row[item] is not Likeness.OTHER]):
        return Ruling("doubt", unknown[0], "the record has an entry that may be this one")
    return Ruling("absent")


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
