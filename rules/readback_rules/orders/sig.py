"""Reads a sig, which is a dosage written as text: amounts, counts of tablets, how often, and for how long."""

import re
from decimal import Decimal

from readback_rules.orders import schedules, units
from readback_rules.orders.schedules import Schedule
from readback_rules.orders.units import Amount


def _pattern(spellings: list[str]) -> str:
    """Return a pattern for any of the spellings. One with a capital letter is matched case-sensitively."""
    return "|".join(re.escape(one) if one == one.lower() else f"(?-i:{re.escape(one)})" for one in spellings)


NUMBER = r"(?:\d{1,3}(?:,\d{3})+|\d{1,9}(?:\.\d{1,6})?|\.\d{1,6})"
_ONE_TO_FOURTEEN = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_NUMBER_WORDS = {word: Decimal(number) for number, word in enumerate(_ONE_TO_FOURTEEN.split(), 1)}
_NUMBER_WORDS |= {"thirty": Decimal(30), **dict.fromkeys(("half", "1/2", "½"), Decimal("0.5"))}
COUNT = rf"(?:{'|'.join(_NUMBER_WORDS)}|{NUMBER})"

# NG is a nasogastric tube, and what is given in ng/mL or mIU/mL is a lab result. Neither is a dose.
UNIT = rf"(?!(?-i:NG)|(?:ng|mi?u)\s?/\s?ml)(?:{_pattern(units.spellings(*units.MEASURES, '%'))})"
_PER_UNIT = _pattern([one for one in units.spellings("kg", "m2", "ml", "h", "dose", "puff") if one not in ("a", "s")])
PER = rf"\s?(?:/|\bper\b)\s?({NUMBER})?\s?({_PER_UNIT})\b"
# The three groups are the numbers, the unit, and the denominators, such as "/kg/h".
AMOUNT = re.compile(
    rf"(?i)(?<![\w.])({NUMBER}(?:\s?(?:/|-|to)\s?{NUMBER}){{0,2}})[\s-]?({UNIT})(?![^\W\d]|-[a-z])"
    rf"((?:\s?(?:/|\bper\b)\s?(?:{NUMBER}\s?)?(?:{_PER_UNIT})\b)*)"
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
_TIME = _pattern([one for one in units.spellings("h") if one not in ("a", "s")])
_UP_TO = rf"(?:\s?(?:-|to|or)\s?({COUNT}))?"
# One whole schedule, such as "twice daily", "q4-6h" or "BID". Unlike `EVERY` and `TIMES`, it leaves no word unread.
SCHEDULE = re.compile(
    rf"(?i)\b(?:(?:(once|twice)|({COUNT}){_UP_TO}\s?(?:times?|x))[\s-]?)?"
    rf"(?:(?:q\s?|every\s|each\s|(?<=[esx]\s)(?:a|an|per)\s|(?<=[esx])/)(?:({COUNT}|other){_UP_TO}\s?)?({_TIME})"
    rf"|(hour|dai|week|month)ly|({'|'.join(schedules.NAMED)}))\b"
)

EXACT_PIECES = re.compile(rf"(?<![.-]){PIECES.pattern.removeprefix('(?i)')}", re.I)  # "1-2 tablets" is not 2 tablets
_FREQUENCY = re.compile(rf"(?i)\b(?:(?:q|every) ?{COUNT}? ?(?:hour)?|once|twice|{COUNT} ?(?:times?|x)\b)")
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?=day|\b)"
_VARYING = r"then|taper|up to|max|except|alternat|sliding"
_SIGNIFICANT = re.compile(
    rf"(?i)\d+(?:\.\d+)?|\b(?:(?:{COUNT}|once|left|right|both)\b|{_WEEKDAY}|continu|hour|minute|{_VARYING})"
)


def amounts(text: str) -> list[Amount]:
    """Return the amounts in a text. A combination such as 5/325 mg yields each part, and their sum."""
    found = []
    for numbers, unit, below in AMOUNT.findall(text):
        values = [count(number) for number in re.findall(NUMBER, numbers)]
        if len(values) > 1 and "to" not in numbers:
            values.append(sum(values, Decimal(0)))
        for divisor, name in re.findall(PER, below, re.I):
            if not _is_plain_dose(name):
                values = [value / (count(divisor) or 1) for value in values]
                unit = f"{unit}/{name}"
        found += [as_dose(units.amount(value, unit)) for value in values]
    return found


def as_dose(amount: Amount) -> Amount:
    """Normalize an amount for comparing with a text: "10 mg/day" becomes 10 mg, and a rate a minute one an hour."""
    above, *below = amount.unit.split("/")
    amount = Amount(amount.value, "/".join([above, *(name for name in below if not _is_plain_dose(name))]))
    return amount.per_base_unit() if amount.unit.endswith("/min") else amount


def pieces(text: str) -> list[Amount]:
    """Return the counts in a text, such as "two tablets" or "half a patch"."""
    return [units.amount(count(number), unit) for number, unit in PIECES.findall(text)]


def duration(text: str) -> Amount | None:
    """Return how long a text says to go on, in hours or in doses."""
    found = DURATION.search(text)
    return units.amount(count(found[1]), found[2]) if found else None


def per_day(text: str) -> float | None:
    """Return the number of doses a day, or None unless the text gives exactly one regular schedule."""
    rates = {named.per_day for name in _NAMED.findall(text) if (named := schedules.NAMED.get(name.lower()))}
    for number, upper_end, unit in EVERY.findall(re.sub(r"(?i)(?<=daily) every day", "", text)):
        if upper_end:
            return None
        rates.add(1 / (float(count(number) or 1) * _days_in(unit)))
    for number, unit, adverbs_number, adverb in TIMES.findall(text):
        rates.add(float(count(number or adverbs_number) or 1) / _days_in(unit or adverb))
    rates = {round(rate, 3) for rate in rates}
    return rates.pop() if len(rates) == 1 and not IRREGULAR.search(text) else None


def schedule(text: str) -> Schedule | None:
    """Parse a text that is one schedule and nothing else."""
    if len(text) > 60 or not (found := SCHEDULE.fullmatch(text.strip())):
        return None
    word, times, most_times, period, longest, unit, adverb, name = (part or "" for part in found.groups())
    if name:
        return None if word or times else schedules.NAMED.get(name.lower())
    seconds = units.seconds_in(unit or adverb) or schedules.DAY
    frequency, most = count(word or times), count(most_times) if most_times else None
    if not (frequency and count(period)):
        return None
    return Schedule(frequency, count(period) * seconds, most, count(longest) * seconds if longest else None)


def varies(text: str) -> bool:
    """Whether a text has a taper, a limit or an exception, which one dose and one frequency cannot express."""
    return bool(re.search(rf"(?i)\b(?:{_VARYING})", text))


def split_off_limit(text: str) -> tuple[str, str]:
    """Split a text where a limit such as "max 4 g a day" begins, so that the limit is not read as the dose."""
    usual, *limit = re.split(r"(?i)(?=\b(?:max|not to exceed))", text, maxsplit=1)
    return usual, "".join(limit)


def unparsed_words(text: str) -> list[str]:
    """Return the numbers and significant words that were not understood, or every word if nothing was."""
    usual, limit = split_off_limit(text)
    has_frequency = per_day(text)
    if not (has_frequency or amounts(usual) or EXACT_PIECES.search(text) or duration(text)):
        return re.findall(r"\w+", text)
    rest = AMOUNT.sub("", EXACT_PIECES.sub("", DURATION.sub("", usual, count=1), count=1)) + limit
    return _SIGNIFICANT.findall(_FREQUENCY.sub("", rest) if has_frequency else rest)


def count(word: str) -> Decimal:
    """Parse a number in digits or in words. If there is none, as in "every day", return 1."""
    if re.fullmatch(NUMBER, word):
        return Decimal(word.replace(",", ""))
    return _NUMBER_WORDS.get(word.lower()) or Decimal(2 if word.lower() in ("twice", "other") else 1)


def _is_plain_dose(below: str) -> bool:
    """Whether a denominator leaves a dose a plain dose, as in "10 mg/day", "10 mg per dose" and "90 mcg/puff"."""
    unit = units.find(below)
    return unit is not None and (unit.base in ("dose", "puff") or (unit.base == "h" and unit.size >= 24))


def _days_in(unit: str) -> float:
    """Return the length of a unit in days. The stems "dai" and "night", of "daily" and "nightly", count as one."""
    return (units.seconds_in(unit) or schedules.DAY) / schedules.DAY
