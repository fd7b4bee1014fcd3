"""Amounts, schedules and routes in words, in units that can be compared."""

import math
import re
from typing import NamedTuple

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+|\d{1,9}(?:\.\d{1,6})?|\.\d{1,6})"
# A spelling; what it measures; its size.
_UNITS = (
    (r"mcg|[uµμ]g|micrograms?", "mg", 0.001),
    (r"mgs?|milligrams?", "mg", 1),
    (r"g|gm|grams?", "mg", 1000),
    (r"ml|cc|millilit(?:er|re)s?", "ml", 1),
    (r"l|lit(?:er|re)s?", "ml", 1000),
    (r"meq|milliequivalents?", "meq", 1),
    (r"mmol|millimoles?", "mmol", 1),
    (r"million (?:units?|iu)", "unit", 1e6),
    (r"(?:international )?units?|\[?iu\]?|u", "unit", 1),
    (r"%", "%", 1),
)
_UNIT = "|".join(spelling for spelling, _, _ in _UNITS)
_PER = rf"(?:\s?(?:/|\bper\b)\s?(?:{_NUMBER}\s?)?(?:kg|m2|m²|ml|dl|l|hr?|hours?|min|minute|day|d|dose|actuat\w*)\b)*"
AMOUNT = re.compile(
    rf"(?<![\w.])({_NUMBER}(?:\s?(?:/|-|to)\s?{_NUMBER}){{0,2}})[\s-]?({_UNIT})(?![^\W\d]|-[a-z])({_PER})", re.I
)
_WORDS = {"half": 0.5, "1/2": 0.5, "½": 0.5, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_PIECES = re.compile(
    rf"(?<![\w/])({'|'.join(_WORDS)}|{_NUMBER})(?:\s(?:of\s)?an?)?\s?\{{?(?:tab|cap|pill|puff|spray|patch|tbl|"
    r"inhalation|film|lozenge|packet|supposit)",
    re.I,
)
_ANY = re.compile(
    r"(?i)\d|ly\b|day|week|month|hour|\b(?:q|[bt]i?d|po\b|oral|by m|i[vm]|intra|s[cqu]|tab|cap|pill|pen|vial|str|pack)"
)
_FORM = re.compile(r"\b(?:tab|cap|pill|pen\b|vial|strength|pack)", re.I)
_MOST_PIECES = 12  # in one dose; more are what is dispensed
_A_COUNT = re.compile(r"(?i)\b(?:half|two|three|four|five|six|[2-6](?! ?(?:day|week|month|refill)))\b|½")
_IN_ALL = re.compile(r"(?i)\b(?:divided|total)\b")
_EVERY = re.compile(
    r"\b(?:q|every\s)\s?(\d{1,3}|two|three|four|six|eight|twelve|other)?(\s?(?:-|to)\s?\d{1,3})?\s?"
    r"(h|hrs?|hours?|d|days?|wks?|weeks?|months?)\b",
    re.I,
)
_TIMES = re.compile(
    r"\b(?:(once|twice|(?:\d|one|two|three|four|five|six)\s?(?:times?|x))[\s-](?:(?:a|per|each|every)\s)?"
    r"(day|week|month)|(?:(once|twice|(?:\d|one|two|three|four|five|six)\s?(?:times?|x))[\s-])?(dai|week|month)ly)\b",
    re.I,
)
_LATIN = re.compile(r"\b(?:(qd|qday|nightly)|(bid|bd)|(tid|tds)|(qid|qds))\b", re.I)
_IRREGULAR = re.compile(
    r"\b(?:then|taper\w*|divided|total|max\w*|up to|except|alternat\w*|followed|on (?:mon|tue))", re.I
)
_COUNTS = _WORDS | {"once": 1, "twice": 2, "other": 2, "eight": 8, "twelve": 12}
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}
_ROUTES = {
    "by mouth": re.compile(r"\b(?:po|oral|orally|by mouth)\b", re.I),
    "intravenous": re.compile(r"\b(?:iv|ivpb|intravenous(?:ly)?)\b", re.I),
    "by injection": re.compile(r"\b(?:im|intramuscular(?:ly)?|sc|sq|subq|subcut\w*)\b", re.I),
    "intrathecal": re.compile(r"\bintrathecal(?:ly)?\b", re.I),
    "epidural": re.compile(r"\bepidural(?:ly)?\b", re.I),
}


class Amount(NamedTuple):
    value: float
    unit: str  # such as "mg", "mg/kg" or "ml/h"

    def equals(self, other: "Amount") -> bool:
        return self.unit == other.unit and math.isclose(self.value, other.value, rel_tol=0.015)


class Dosing(NamedTuple):
    amounts: tuple[Amount, ...] = ()
    per_day: float | None = None  # None unless there is one plain schedule
    route: str | None = None
    strengths: tuple[Amount, ...] = ()  # of a tablet, where the dose is another
    names_a_form: bool = False  # so its amount may be a strength


class Line(NamedTuple):
    """One of an order's dosages."""

    structured: str  # its doses and rates
    text: str


def amounts(text: str) -> list[Amount]:
    found = []
    for numbers, unit, per in AMOUNT.findall(text):
        measure, size = next((m, size) for spelling, m, size in _UNITS if re.fullmatch(spelling, unit, re.I))
        for count, below in re.findall(rf"(?:/|per)\s?({_NUMBER})?\s?([^\W\d]\w*)", per.lower()):
            if not below.startswith(("actuat", "dose", "day")) and below != "d":
                measure += "/" + ("h" if below[0] == "h" else below[:3])
                size /= (_number(count) or 1) if count else 1
        values = [_number(number) * size for number in re.findall(_NUMBER, numbers)]
        values += [sum(values)] if len(values) > 1 and "to" not in numbers else []  # a combination goes by both
        found += [Amount(value, measure) for value in values]
    return found


def read(text: str) -> Dosing:
    if not _ANY.search(text):
        return Dosing()
    routes, found = [route for route, pattern in _ROUTES.items() if pattern.search(text)], amounts(text)
    found += [Amount(amount.value * count, amount.unit) for amount in found[:1] for count in _counts(text)]
    route = routes[0] if len(routes) == 1 else None
    per_day = _per_day(text)
    return Dosing(tuple(found), per_day, route, names_a_form=_names_a_product(text, per_day))


def of_order(name: str, instructions: str, lines: list[Line]) -> Dosing:
    """Every amount by which an order might fairly be called. `instructions` is all of `lines` in words."""
    strengths, given = list(dict.fromkeys(amounts(name))), read(instructions)  # a name is often there twice
    if is_combination := len(strengths) > 1 and len({strength.unit for strength in strengths}) == 1:
        strengths.append(Amount(sum(strength.value for strength in strengths), strengths[0].unit))
    doses = [dose for line in lines for dose in _of_line(line, strengths)]
    # An inhaler and a combination go by their strength, however many puffs or tablets make a dose.
    is_counted = is_combination or bool(re.search(r"(?i)puff|spray|inhal", instructions))
    is_its_name = is_counted and any(_is_made_of(dose, strength) for dose in doses for strength in strengths)
    stated = set() if is_its_name else {dose.unit for dose in doses}
    doses += [strength for strength in strengths if strength.unit not in stated]
    per_day = given.per_day if instructions else _per_day(name)
    return Dosing(tuple(doses), per_day, given.route, tuple(strengths))


def differ(said: Dosing, held: Dosing) -> str | None:
    """Which of dose, schedule and route certainly differs."""
    held = held._replace(amounts=held.amounts + held.strengths) if said.names_a_form else held
    shared = {amount.unit for amount in said.amounts} & {amount.unit for amount in held.amounts}
    if shared and not any(one.equals(other) for one in said.amounts for other in held.amounts):
        is_total = said.per_day in (None, 1) and held.per_day and held.per_day > 1
        totals = [Amount(dose.value * (held.per_day or 0), dose.unit) for dose in held.amounts if is_total]
        return None if any(one.equals(other) for one in said.amounts for other in totals) else "dose"
    if said.per_day and held.per_day and not math.isclose(said.per_day, held.per_day, rel_tol=0.1):
        return "schedule"
    return "route" if said.route and held.route and said.route != held.route else None


def _of_line(line: Line, strengths: list[Amount]) -> list[Amount]:
    """The text adds to the structured dose, as a taper's does. Where it says another, the structured one holds."""
    liquids = [amount for amount in amounts(line.text) if amount.unit.endswith("/ml")]
    structured, written = (_doses(words, strengths + liquids * (words is line.structured)) for words in line)
    if not structured:  # but it may count the tablets whose strength the text gives
        return written + [Amount(one.value * n, one.unit) for one in written[:1] for n in _counts(line.structured)]
    units = {dose.unit for dose in structured}
    agrees = any(one.equals(other) for one in written for other in structured)
    if _IN_ALL.search(line.text) or (agrees and _IRREGULAR.search(line.text)):
        return structured + written
    others = [dose for dose in written if dose.unit not in units or (agrees and dose not in strengths)]
    return structured + others


def _doses(words: str, strengths: list[Amount]) -> list[Amount]:
    given, counts = read(words).amounts, [count for count in _counts(words) if count <= _MOST_PIECES]
    doses = [*given, *(Amount(one.value * count, one.unit) for one in strengths for count in counts)]
    for volume in (dose.value for dose in given if dose.unit == "ml"):
        liquids = (amount for amount in (*strengths, *given) if amount.unit.endswith("/ml"))
        doses += [Amount(liquid.value * volume, liquid.unit.removesuffix("/ml")) for liquid in liquids]
    return doses


def _is_made_of(dose: Amount, strength: Amount) -> bool:
    halves = round(2 * dose.value / strength.value) if strength.value else 0
    return dose.equals(Amount(strength.value * halves / 2, strength.unit))


def _names_a_product(text: str, per_day: float | None) -> bool:
    """As "5 mg tablets" does. But "a 5 mg tablet daily" and "5 mg, 1 tablet" say how much is taken."""
    if not _FORM.search(text) or any(count <= _MOST_PIECES for count in _counts(text)):
        return False
    rest = _EVERY.sub(" ", _TIMES.sub(" ", AMOUNT.sub(" ", text)))
    return not per_day or bool(_A_COUNT.search(rest))


def _per_day(text: str) -> float | None:
    rates = {float(place + 1) for groups in _LATIN.findall(text) for place, word in enumerate(groups) if word}
    for count, span, unit in _EVERY.findall(re.sub(r"(?i)(?<=daily) every day", "", text)):
        if span:
            return None
        rates.add(1 / ((_count(count) or 1) * _DAYS[unit[0].lower()]))
    for count, unit, other_count, other_unit in _TIMES.findall(text):
        rates.add((_count(count or other_count) or 1) / _DAYS[(unit or other_unit)[0].lower()])
    rates = {round(rate, 3) for rate in rates}
    return rates.pop() if len(rates) == 1 and not _IRREGULAR.search(text) else None


def _counts(text: str) -> list[float]:
    return [_COUNTS.get(word.lower()) or _number(word) for word in _PIECES.findall(text)]


def _count(words: str) -> float:
    first = re.match(r"\d+|[a-z]+", words.lower())
    return (_COUNTS.get(first[0]) or (int(first[0]) if first[0].isdigit() else 0)) if first else 0


def _number(digits: str) -> float:
    return float(digits.replace(",", ""))
