"""All that a dosage says, in a form that does not depend on how it is worded.

`sig` picks facts out of a text and ignores the rest. Here no word is ignored, unless it is known to say nothing:

    Take 10 mg PO daily with water; hold if SBP < 100
         facts: 10 mg, by mouth, once a day    remark: water    condition: hold sbp < 100

A fact may move within the text, or into the dosage's structure. A remark is a run of words that were not understood.
A condition runs from a word such as "hold", "max" or "not" to the end of its clause, and keeps its facts to itself.
"""

import functools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import groupby
from typing import Any, NamedTuple

from readback_rules.fhir.bodies import as_list, dig
from readback_rules.fhir.resources import labels_of
from readback_rules.orders import model, routes, sig, units
from readback_rules.orders.schedules import DAY, Schedule
from readback_rules.orders.units import Amount

MAX_LENGTH = 4000  # a longer text is one condition, so it is only ever the same as itself
TEXTS = ("text", "patientInstruction")
_CONCEPTS = ("additionalInstruction", "asNeededCodeableConcept", "asNeededFor", "method", "site")


class Term(NamedTuple):
    kind: str  # of a fact, such as "route" or "amount in mg"; or "word", "number", "condition" or "break"
    value: str = ""


Phrase = tuple[Term, ...]

AS_NEEDED, _BREAK = Term("as needed"), Term("break")
_OPEN_ENDED = Term("course", "until discontinued")
_DAILY = Schedule(Decimal(1), Decimal(DAY))
_FILLERS = {
    *"""
    take takes give given administer use apply inject infuse inhale instill place a an the of by via route at in on to
    for with and dose doses total sig please is =
    """.split(),  # noqa: SIM905
    *units.spellings(*units.PIECES),
}
# Each row has the term, and a pattern for the ways in which it is written.
_WORDINGS = (
    (Term("condition", "max"), r"max(?:imum)?(?: of)?|(?:do )?not (?:to )?exceed|no more than"),
    (Term("condition", "hold"), r"(?:with)?hold(?: (?:if|when|for))?"),
    (Term("condition", "not"), r"do not|don['’]t|never|not|no"),
    (Term("condition", "<"), r"below|under|less than|lower than"),
    (Term("condition", ">"), r"above|greater than|more than|higher than"),
    (Term("condition", "to"), r"(?:up|down) to|to(?= \d)"),  # "increase to 10 mg" is not "increase by 10 mg"
    (_OPEN_ENDED, r"until (?:discontinued|further notice)"),
    (AS_NEEDED, r"prn|(?:as|when|if) (?:needed|required)"),
    (Term("word", "sbp"), r"systolic(?: blood pressure| bp)?"),
    (Term("word", "dbp"), r"diastolic(?: blood pressure| bp)?"),
    (Term("word", "hr"), r"heart rate|pulse"),
    (Term("time of day", "HS"), r"bedtime|q?hs|nightly|(?:every )?night"),
    (Term("time of day", "MORN"), r"(?:every )?morning|qam"),
    (Term("time of day", "EVE"), r"(?:every )?evening|qpm"),
    (Term("time of day", "C"), r"with (?:food|meals?)"),
    (Term("time of day", "AC"), r"before (?:food|meals?)|ac"),
    (Term("time of day", "PC"), r"after (?:food|meals?)|pc"),
)
_CONDITIONS = """
    if when unless until except only then after before over may stop skip avoid without increase decrease reduce
    double taper titrate repeat alternate or once twice stat now left right both each per < > <= >= ≤ ≥
""".split()  # noqa: SIM905
_DATE = r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4}"
_RANGE = rf"{sig.COUNT}(?:\s?(?:/|-|to|or)\s?{sig.COUNT}){{0,2}}"
_PIECE = "|".join(map(re.escape, units.spellings(*units.PIECES)))
_SPAN = rf"({sig.COUNT})\s?(minute|min|hour|hr|h|day|d|week|wk|month|dose)s?"
_READERS = {
    # An EHR prints the supply and the dates beside a sig. They are not a dose, or a condition.
    "supply": rf"(?:#|\bdisp(?:ense)?\b[:-]?)\s?\d+(?: (?:{_PIECE}|ml)\b)?|\b\d+ refills?\b|\brefills?:? \d+"
    rf"|\b(?:starting|until)(?: on)?(?: [a-z]{{3}})? (?:{_DATE})",
    "schedule": sig.SCHEDULE.pattern.removeprefix("(?i)"),
    "course": rf"\b(?:for|x)\s?{_SPAN}\b",
    "given over": rf"\bover {_SPAN}\b",
    "amount": rf"(?<![\w.])({_RANGE})[\s-]?({sig.UNIT}|{_PIECE})(?![^\W\d])((?:{sig.PER})*)",
    "route": routes.PATTERN,
    "wording": rf"\b(?:{'|'.join(f'({pattern})' for _, pattern in _WORDINGS)})\b",
    "number": sig.NUMBER,
    "break": r"[;,.()\n]",
    "word": r"[^\W\d]+|[<>]=?|[^\w\s:\"'’-]|(?<!\w)-(?=\d)",
}
_SPELT_OUT = re.compile(rf"(?i)(?<![\w.])({sig.NUMBER}) \(({sig.COUNT})\)")  # "2 (two) times"
_RESPELLINGS = (
    (re.compile(r"[^\S\n]+"), " "),
    (re.compile(r"\(s\)"), "s"),
    (re.compile(r"(?i)\b([abpqt])\.([a-z])\.(?:([a-z])\b\.?)?"), r"\1\2\3 "),  # b.i.d.
    (re.compile(r"(?i) in (?:a day|24 ?h(?:ours|rs?)?)\b"), "/day"),
)


class Instructions(NamedTuple):
    facts: frozenset[Term]
    remarks: frozenset[Phrase]
    conditions: frozenset[Phrase]
    terms: Phrase  # all of them, in the order of the text

    @property
    def has_steps(self) -> bool:
        """Whether it has two doses, say, so that the order of its words tells which belongs to what."""
        kinds = [fact.kind for fact in self.facts if fact.kind != "time of day"]
        return len(set(kinds)) < len(kinds)

    @property
    def meaning(self) -> Any:
        """What is equal for two texts that say the same."""
        return self.terms if self.has_steps else [sorted(part) for part in (self.facts, self.remarks, self.conditions)]

    def says(self, phrase: Phrase) -> bool:
        if phrase in self.conditions:
            return True
        starts = (start for start, term in enumerate(self.terms) if term == phrase[0])
        return any(self.terms[start : start + len(phrase)] == phrase for start in starts)


def of_dosage(line: dict[str, Any], drug: Iterable[str] = ()) -> Instructions:
    """Read a dosage's texts. The words of the `drug`'s names add nothing to its order."""
    texts = dict.fromkeys(str(line[name]) for name in TEXTS if line.get(name))
    return read("; ".join(texts), drug)


def of_concepts(line: dict[str, Any]) -> Instructions:
    """Read the labels of a dosage's coded instructions, such as the reason for a dose that is given as needed."""
    concepts = (concept for name in _CONCEPTS for concept in as_list(line.get(name)))
    return read("; ".join(label for concept in concepts for label in labels_of(concept)))


def read(text: str, drug: Iterable[str] = ()) -> Instructions:
    terms = list(_terms(unicodedata.normalize("NFC", text))) if len(text) <= MAX_LENGTH else [Term("condition", text)]
    named = {Term("word", word) for name in drug for word in re.findall(r"[^\W\d]{3,}", name.casefold())}
    terms = [term for term in terms if term not in named]
    facts, remarks, conditions = set[Term](), set[Phrase](), set[Phrase]()
    for clause in (tuple(run) for is_break, run in groupby(terms, _BREAK.__eq__) if not is_break):
        start = next((place for place, term in enumerate(clause) if term.kind == "condition"), len(clause))
        for is_fact, run in groupby(clause[:start], lambda term: term.kind not in ("word", "number")):
            if is_fact:
                facts.update(run)
            else:
                remarks.add(tuple(run))
        if condition := clause[start:]:
            conditions.add(_in_usual_order(condition))
    return Instructions(
        frozenset(facts), frozenset(remarks), frozenset(conditions), tuple(filter(_BREAK.__ne__, terms))
    )


def in_structure(line: dict[str, Any]) -> frozenset[Term]:
    """Return the facts that a dosage's coded elements give."""
    dosage = model.dosage(line)
    repeat, bounds = dosage.repeat, model.measure(dig(dosage.repeat, "boundsDuration"))
    measures = [one for one in (*dosage.doses, *dosage.rates) if one.low and one.high and not one.comparator]
    facts = [amount(measure.amounts) for measure in measures]
    facts += [Term("time of day", str(code)) for code in as_list(repeat.get("when"))]
    facts += [_span("course", span) for span in bounds.amounts]
    if count := model.positive(repeat.get("count")):
        facts.append(_span("course", Amount(count, "dose")))
    if end := dig(repeat, "boundsPeriod", "end"):
        facts.append(Term("course until", str(end)))
    if lasts := model.duration(repeat):
        facts.append(_span("given over", units.amount(lasts[0], "s")))
    if dosage.schedule:
        facts.append(_schedule(dosage.schedule))
    if dosage.route:
        facts.append(Term("route", dosage.route.name))
    return frozenset([*facts, AS_NEEDED] if dosage.is_as_needed else facts)


def limits(line: dict[str, Any]) -> frozenset[Phrase]:
    """Return a dosage's coded maximums, as the conditions that a text would have."""
    measures = (model.measure(one) for name in line if name.startswith("maxDosePer") for one in as_list(line[name]))
    return frozenset((Term("condition", "max"), amount(one.amounts)) for one in measures if one.amounts)


def implied(facts: frozenset[Term]) -> frozenset[Term]:
    """Add what goes without saying: a dose at bedtime, with no other schedule, is given once a day, and a
    course with no length goes on until it is discontinued."""
    if not any(fact.kind.startswith("course") for fact in facts):
        facts |= {_OPEN_ENDED}
    times = [fact for fact in facts if fact.kind == "time of day" and fact.value in ("HS", "MORN", "EVE")]
    is_daily = len(times) == 1 and not any(fact.kind == "schedule" for fact in facts)
    return facts | {_schedule(_DAILY)} if is_daily else facts


def _in_usual_order(condition: Phrase) -> Phrase:
    """Sort a condition with one limit, so that "below 100 systolic" is "systolic below 100"."""
    limits = [term for term in condition if term.kind != "word" and term.kind != "condition"]
    is_one_limit = len(limits) == 1 and sum(term.kind == "condition" for term in condition) <= 2
    return (condition[0], *sorted(condition[1:])) if is_one_limit else condition


@functools.cache
def _patterns() -> dict[str, re.Pattern[str]]:
    return {name: re.compile(pattern, re.IGNORECASE) for name, pattern in _READERS.items()}


def _terms(text: str) -> Iterator[Term]:
    for pattern, plain in _RESPELLINGS:
        text = pattern.sub(plain, text)
    text = _SPELT_OUT.sub(lambda found: found[1] if sig.count(found[1]) == sig.count(found[2]) else found[0], text)
    place = 0
    while place < len(text):
        for name, pattern in _patterns().items() if text[place] != " " else ():
            if found := pattern.match(text, place):
                yield from _read(name, found)
                place = found.end() - 1
                break
        place += 1


def _read(name: str, found: re.Match[str]) -> list[Term]:
    words = found[0].casefold()
    match name:
        case "schedule":
            return [_schedule(schedule) if (schedule := sig.schedule(found[0])) else Term("condition", words)]
        case "course" | "given over":
            return [_span(name, units.amount(sig.count(found[1]), found[2]))]
        case "amount":
            return [amount(_amounts(*found.group(1, 2, 3)))]
        case "route":
            return [Term("route", route.name) for route in routes.in_text(found[0])]
        case "wording":
            return [_WORDINGS[(found.lastindex or 1) - 1][0]]
        case "number":
            return [Term("number", str(sig.count(words).normalize()))]
        case "break":
            return [_BREAK]
    return [] if words in _FILLERS else [Term("condition" if words in _CONDITIONS else "word", words)]


def _amounts(numbers: str, unit: str, below: str) -> list[Amount]:
    values = [sig.count(number) for number in re.findall(rf"(?i)(?:{sig.COUNT})(?![\d.a-z])|{sig.NUMBER}", numbers)]
    for divisor, name in re.findall(sig.PER, below, re.IGNORECASE):
        values, unit = [value / (sig.count(divisor) or 1) for value in values], f"{unit}/{name}"
    return [units.amount(value, unit) for value in values]


def amount(ends: list[Amount]) -> Term:
    reduced = [end.reduced() for end in ends]
    return Term(f"amount in {reduced[0].unit}", " to ".join(dict.fromkeys(str(end.value) for end in reduced)))


def _span(kind: str, span: Amount) -> Term:
    return Term(f"{kind} in {span.unit}", str(span.reduced().value))


def _schedule(schedule: Schedule) -> Term:
    return Term("schedule", " ".join(str(part and part.normalize()) for part in schedule))
