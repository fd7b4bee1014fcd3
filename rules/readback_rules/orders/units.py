"""The table of units, and amounts in them. A unit that the table lacks is compared by its spelling."""

import math
from decimal import Context, Decimal
from fractions import Fraction
from typing import NamedTuple

# Each row has the base unit, how many of those make this unit, and its spellings, with its UCUM code if it has one.
# Only units with the same base are converted. mEq and mmol have different bases, since their ratio depends on the ion.
# A spelling with a capital matches only as written: MU is a million units, and mU a thousandth of one.
_TABLE = (
    ("mg", "1e-6", "ng, nanogram"),
    ("mg", "1e-3", "ug, mcg, µg, μg, microgram"),
    ("mg", "1", "mg, mgs, milligram"),
    ("mg", "1e3", "g, gm, gram"),
    ("ml", "1", "ml, cc, milliliter, millilitre"),
    ("ml", "100", "dl, deciliter, decilitre"),
    ("ml", "1e3", "l, liter, litre"),
    ("meq", "1", "meq, milliequivalent"),
    ("meq", "1e3", "eq"),
    ("mmol", "1e-3", "umol, µmol, μmol, micromole"),
    ("mmol", "1", "mmol, millimole"),
    ("mmol", "1e3", "mol"),
    ("unit", "1e-3", "mU, mIU, m[iU], m[IU], milliunit"),
    ("unit", "1", "u, [iu], iu, unit, international unit"),
    ("unit", "1e6", "MU, MIU, M[iU], M[IU], million unit, million iu"),
    ("%", "1", "%"),
    ("kg", "1", "kg, kilogram"),
    ("m2", "1", "m2, m²"),
    ("mm[hg]", "1", "mm[hg], mmhg"),
    ("h", "1/3600", "s, sec, second"),
    ("h", "1/60", "min, minute"),
    ("h", "1", "h, hr, hrs, hour"),
    ("h", "24", "d, day"),
    ("h", "168", "wk, wks, week"),
    ("h", "720", "mo, month"),
    ("h", "8760", "a, year"),
    ("dose", "1", "dose"),
    ("tablet", "1", "tbl, tab, pill, caplet, tablet"),
    ("capsule", "1", "cap, capsule"),
    ("puff", "1", "actuat, actuation, inhalation, puff"),
    ("spray", "1", "spray"),
    ("drop", "1", "[drp], drop"),
    ("patch", "1", "patches, patch"),
    ("film", "1", "film"),
    ("lozenge", "1", "lozenge"),
    ("packet", "1", "packet"),
    ("suppository", "1", "suppositories, suppository"),
)
# Results and body measurements use these too. No dose is read from a text in them, so they are not in the table above.
# Each row has a base unit, how many of those make this unit, and its spellings in lower case.
_OTHER_UNITS = (
    ("mg", "1e-9", "pg"),
    ("mg", "1e6", "kg"),
    ("mg", "453592.37", "[lb_av], lb, lbs, pound, pounds"),
    ("mg", "28349.523125", "[oz_av]"),
    ("ml", "1e-12", "fl"),
    ("ml", "1e-3", "ul, µl, μl, mm3"),
    ("mmol", "1e-9", "pmol"),
    ("mmol", "1e-6", "nmol"),
    ("unit", "1e-6", "u[iu], uiu, µiu, uu"),
    ("unit", "1e3", "ku, k[iu], kiu"),
    ("cm", "0.1", "mm"),
    ("cm", "100", "m"),
    ("cm", "2.54", "[in_i], in, inch, inches"),
    ("cm", "30.48", "[ft_i], ft"),
    ("mm[hg]", "1000000/133322", "kpa"),
    *(("", f"1e{power}", f"10*{power}, 10^{power}") for power in (3, 6, 9, 12)),
    ("", "1", "1, beat, beats, breath, breaths, cell, cells, count"),
    ("cel", "1", "°c, degc"),
    ("[degf]", "1", "°f, degf"),
)
MEASURES = ("mg", "ml", "meq", "mmol", "unit")  # the bases in which a drug is measured out
PIECES = ("tablet", "capsule", "puff", "spray", "drop", "patch", "film", "lozenge", "packet", "suppository")


class Unit(NamedTuple):
    base: str
    size: Fraction  # how many base units make one of this unit
    spellings: tuple[str, ...]  # the first is its code, and the last is its name in words


_UNITS = [Unit(base, Fraction(size), tuple(spellings.split(", "))) for base, size, spellings in _TABLE]
_BY_SPELLING = {spelling: unit for unit in _UNITS for spelling in unit.spellings}
_BY_SPELLING |= {f"{word}s": unit for word, unit in _BY_SPELLING.items() if len(word) > 2 and word[-1] not in "s]"}
_SECONDS = {spelling: int(unit.size * 3600) for spelling, unit in _BY_SPELLING.items() if unit.base == "h"}
_FIGURES = Context(prec=15)  # as many as a double keeps
_OTHERS = {name: Unit(base, Fraction(size), ()) for base, size, names in _OTHER_UNITS for name in names.split(", ")}


class Amount(NamedTuple):
    """A value in a base unit, which may be divided by other units."""

    value: Decimal
    unit: str  # such as "mg", "mg/kg" or "ml/min"

    def times(self, factor: Decimal) -> "Amount":
        return Amount(self.value * factor, self.unit)

    def is_close(self, other: "Amount") -> bool:
        """Whether two amounts differ by no more than rounding in a text would explain."""
        return self.unit == other.unit and math.isclose(self.value, other.value, rel_tol=0.015)

    def per_base_unit(self) -> "Amount":
        """Convert the denominators to base units too, so that 1 mg/min becomes 60 mg/h."""
        if "/" not in self.unit:
            return self
        value, (above, *below) = self.value, self.unit.split("/")
        for unit in map(_unit, below):
            value, above = _scaled(value, 1 / unit.size), f"{above}/{unit.base}"
        return Amount(value, above)

    def reduced(self) -> "Amount":
        """Return the form in which equal amounts are equal in any units, as 3.5 kg and 3500 g are."""
        if self.unit in MEASURES:  # a fast path, since this runs for each write's fingerprint
            return Amount(_FIGURES.normalize(self.value), self.unit)
        value, unit = self.per_base_unit()
        above, *below = (_OTHERS.get(name.strip("{}")) or Unit(name, Fraction(1), ()) for name in unit.split("/"))
        value = _scaled(value, above.size / math.prod(part.size for part in below))
        if above.base == "[degf]" and not below:
            value, above = (value - 32) * 5 / 9, _OTHERS["°c"]
        return Amount(_FIGURES.normalize(value), "/".join([above.base, *sorted(part.base for part in below)]))


ONE_DAY = Amount(Decimal(24), "h")


def find(spelling: str) -> Unit | None:
    """Look a unit up by its spelling. Braces are ignored, since UCUM writes a counted thing as `{tbl}`."""
    spelling = spelling.strip(" {}")
    return _BY_SPELLING.get(spelling) or _BY_SPELLING.get(spelling.lower())


def spellings(*bases: str) -> list[str]:
    """Return all spellings of units with these bases, longest first, so that a pattern matches whole words."""
    return sorted((spelling for spelling, unit in _BY_SPELLING.items() if unit.base in bases), key=len, reverse=True)


def amount(value: Decimal, unit: str) -> Amount:
    """Convert a value to its base unit, so that 0.5 g/kg becomes 500 mg/kg."""
    if known := _BY_SPELLING.get(unit):  # a fast path, since this runs for each write's fingerprint
        return Amount(value if unit == known.base else _scaled(value, known.size), known.base)
    if unit.endswith(")"):  # UCUM may write ug/kg/min as ug/(kg.min)
        above_the_line, _, product = unit[:-1].partition("/(")
        unit = "/".join([above_the_line, *product.split(".")]) if product else unit
    above, *below = map(_unit, unit.split("/"))
    return Amount(_scaled(value, above.size), "/".join([above.base, *(part.spellings[0] for part in below)]))


def seconds_in(spelling: str) -> int | None:
    """Return the length of a unit of time in seconds, or None for any other spelling."""
    return _SECONDS.get(spelling.lower())


def word_for_time(spelling: str) -> str | None:
    """Return the name of a unit of time, such as "week" for `wk`, or None for any other spelling."""
    unit = find(spelling)
    return unit.spellings[-1] if unit and unit.base == "h" else None


def are_different(one: object, other: object) -> bool:
    """Whether two spellings certainly name different units. In doubt they do not, since a difference pages."""
    if not (isinstance(one, str) and isinstance(other, str) and all(map(find, f"{one}/{other}".split("/")))):
        return False
    first, second = sorted(amount(Decimal(1), unit).reduced() for unit in (one, other))
    are_counts = first.unit in PIECES and second.unit in PIECES  # one site's puff is another's spray
    is_in_capitals = first.times(Decimal("1e9")) == second  # as when a lab prints mIU/L as MIU/L
    return first != second and not (are_counts or is_in_capitals or "dose" in first.unit + second.unit)


def _unit(spelling: str) -> Unit:
    return find(spelling) or Unit(name := spelling.strip().lower(), Fraction(1), (name,))


def _scaled(value: Decimal, size: Fraction) -> Decimal:
    """Multiply by a fraction. Dividing last keeps 60 minutes at exactly one hour."""
    return value * size.numerator / size.denominator
