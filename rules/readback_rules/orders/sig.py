"""The sig of an order, which is its dosage as text: amounts, counts of tablets, how often, and for how long."""

import re
from decimal import Decimal

from readback_rules.orders import schedules, units
from readback_rules.orders.units import Amount


def _pattern(spellings: list[str]) -> str:
    """A spelling with a capital matches only as written."""
    return "|".join(re.escape(one) if one == one.lower() else f"(?-i:{re.escape(one)})" for one in spellings)


_NUMBER = r"(?:\d{1,3}(?:,\d{3})+|\d{1,9}(?:\.\d{1,6})?|\.\d{1,6})"
_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_NUMBER_WORDS = {word: Decimal(number) for number, word in enumerate(_SMALL.split(), 1)}
_NUMBER_WORDS |= {"thirty": Decimal(30), **dict.fromkeys(("half", "1/2", "½"), Decimal("0.5"))}
COUNT = rf"(?:{'|'.join(_NUMBER_WORDS)}|{_NUMBER})"

# NG is a nasogastric tube, and what is given in ng/mL or mIU/mL is a lab result. Neither is a dose.
UNIT = rf"(?!(?-i:NG)|(?:ng|mi?u)\s?/\s?ml)(?:{_pattern(units.spellings(*units.MEASURES, '%'))})"
_BELOW = _pattern([one for one in units.spellings("kg", "m2", "ml", "h", "dose", "puff") if one not in ("a", "s")])
_PER = rf"\s?(?:/|\bper\b)\s?({_NUMBER})?\s?({_BELOW})\b"
# Its three groups are the numbers, the unit, and all that stands below the line.
AMOUNT = re.compile(
    rf"(?i)(?<![\w.])({_NUMBER}(?:\s?(?:/|-|to)\s?{_NUMBER}){{0,2}})[\s-]?({UNIT})(?![^\W\d]|-[a-z])"
    rf"((?:\s?(?:/|\bper\b)\s?(?:{_NUMBER}\s?)?(?:{_BELOW})\b)*)"
)
PIECES = re.compile(rf"(?i)(?<![\w/])({COUNT})(?:\sof)?(?:\san?)?\s?\{{?({_pattern(units.spellings(*units.PIECES))})\b")
DURATION = re.compile(rf"(?i)\b(?:for|x) ?({COUNT}) ?(hour|day|week|month|dose)s?\b")
AS_NEEDED = re.compile(r"(?i)\b(?:prn|as needed|when needed|if needed)\b")
EVERY = re.compile(
    rf"(?i)\b(?:q|every\s)\s?({COUNT}|other)?(\s?(?:-|to)\s?\d{{1,3}})?\s?(h|hrs?|hours?|d|days?|wks?|weeks?|months?)\b"
)
_SO_OFTEN = r"(once|twice|\d|one|two|three|four|five|six)(?:(?<=ce)|\s?(?:times?|x))[\s-]"
TIMES = re.compile(
    rf"(?i)\b(?:{_SO_OFTEN}(?:(?:a|per|each|every)\s)?(day|week|month)|(?:{_SO_OFTEN})?(dai|night|week|month)ly)\b"
)
IRREGULAR = re.compile(r"(?i)\b(?:then|taper\w*|divided|total|max\w*|up to|except|alternat\w*|followed|on (?:mon|tue))")
_NAMED = re.compile(rf"(?i)\b(?:{'|'.join(schedules.NAMED)})\b")


def amounts(text: str) -> list[Amount]:
    """A combination such as 5/325 mg gives each part, and their sum."""
    found = []
    for numbers, unit, below in AMOUNT.findall(text):
        values = [_count(number) for number in re.findall(_NUMBER, numbers)]
        values += [sum(values, Decimal(0))] if len(values) > 1 and "to" not in numbers else []
        for divisor, name in re.findall(_PER, below, re.I):
            if not _is_no_rate(name):
                values, unit = [value / (_count(divisor) or 1) for value in values], f"{unit}/{name}"
        found += [as_dose(units.amount(value, unit)) for value in values]
    return found


def as_dose(amount: Amount) -> Amount:
    """As a text would give it: "10 mg/day" is 10 mg, and a rate is for an hour."""
    above, *below = amount.unit.split("/")
    amount = Amount(amount.value, "/".join([above, *(name for name in below if not _is_no_rate(name))]))
    return amount.per_base_unit() if amount.unit.endswith("/min") else amount


def pieces(text: str) -> list[Amount]:
    """Such as "two tablets" or "half a patch"."""
    return [units.amount(_count(number), unit) for number, unit in PIECES.findall(text)]


def duration(text: str) -> Amount | None:
    """In hours, or in doses."""
    found = DURATION.search(text)
    return units.amount(_count(found[1]), found[2]) if found else None


def per_day(text: str) -> float | None:
    """How many doses a day. None unless the text gives one plain schedule."""
    rates = {named.per_day for name in _NAMED.findall(text) if (named := schedules.NAMED.get(name.lower()))}
    for number, upper_end, unit in EVERY.findall(re.sub(r"(?i)(?<=daily) every day", "", text)):
        if upper_end:
            return None
        rates.add(1 / (float(_count(number) or 1) * _days_in(unit)))
    for number, unit, adverbs_number, adverb in TIMES.findall(text):
        rates.add(float(_count(number or adverbs_number) or 1) / _days_in(unit or adverb))
    rates = {round(rate, 3) for rate in rates}
    return rates.pop() if len(rates) == 1 and not IRREGULAR.search(text) else None


def _count(word: str) -> Decimal:
    """A number in digits or in words. Where a text gives none, as in "every day", it is 1."""
    if re.fullmatch(_NUMBER, word):
        return Decimal(word.replace(",", ""))
    return _NUMBER_WORDS.get(word.lower()) or Decimal(2 if word.lower() in ("twice", "other") else 1)


def _is_no_rate(below: str) -> bool:
    """Texts write "10 mg/day", "10 mg per dose" and "90 mcg/puff" for plain doses."""
    unit = units.find(below)
    return unit is not None and (unit.base in ("dose", "puff") or (unit.base == "h" and unit.size >= 24))


def _days_in(unit: str) -> float:
    """The stems of "daily" and "nightly" are no units, and count as a day."""
    return (units.seconds_in(unit) or schedules.DAY) / schedules.DAY
