"""A dosage may be worded or laid out anew, if nothing that it said is lost or contradicted."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from readback_rules.changes.rewrites.ruling import Pair, Ruling
from readback_rules.fhir.bodies import Resource, dicts, text
from readback_rules.fhir.resources import labels_of, what_is_ordered
from readback_rules.orders import instructions, model, sig, units
from readback_rules.orders.instructions import TEXTS, Term
from readback_rules.orders.units import Amount

_AMOUNTS = ("doseQuantity", "doseRange", "rateQuantity", "rateRange", "rateRatio")
_UNDERSTOOD_IN_REPEAT = {*model.SCHEDULE, "boundsDuration", "count", "duration", "durationUnit", "when"}
_ROUNDING = Decimal("0.1")  # a dose may be rounded this much, to what can be measured out
_ANY_ROUTE = ("administer", "give", "take", "use")
_METHODS = {
    "apply": ("topical",),
    "infuse": ("intravenous",),
    "inhale": ("inhaled",),
    "inject": ("intramuscular", "intravenous", "subcutaneous"),
    "swallow": ("by mouth",),
}


def moved_dose(pair: Pair) -> Iterator[Ruling]:
    """STU3 has the dose in the dosage itself, and later releases have it in `doseAndRate`."""
    if not _is_dosage(pair):
        return
    sent, stored = pair.sent, pair.stored
    if ("doseAndRate" in sent) != ("doseAndRate" in stored):
        was, now = _amounts(sent), _amounts(stored)
        if was and now and not pair.differences("doseAndRate", was, now):
            yield Ruling("structure", ["doseAndRate", *_AMOUNTS])
    elif len(entries := dicts(stored.get("doseAndRate"))) > 1 and (was := _amounts(sent)):
        # An EHR may repeat the dose: as it was ordered, as it was calculated, and as it is given.
        repeats = [not pair.differences("doseAndRate", was, _amounts(entry)) for entry in entries]
        others = [entry for entry, is_repeat in zip(entries, repeats, strict=True) if not is_repeat]
        if any(repeats) and not _units(sent) & _units({"doseAndRate": others}):
            doses, drug = instructions.in_structure(was), _drug(pair.context.resources[0])
            given = [instructions.in_structure(entry) for entry in others]
            if not any(_belies(fact, doses, drug) for facts in given for fact in facts):
                is_settled = all(facts and all(_is_among(fact, doses, drug) for fact in facts) for facts in given)
                yield Ruling("structure", ["doseAndRate"], is_settled=is_settled)


def counted_dose(pair: Pair) -> Iterator[Ruling]:
    """Two tablets are 10 mg, if the name of the drug says that each has 5 mg. A volume is counted likewise."""
    if "doseQuantity" in pair.sent and "doseQuantity" in pair.stored:
        one, other = (
            instructions.in_structure({"doseQuantity": side["doseQuantity"]}) for side in (pair.sent, pair.stored)
        )
        drug = _drug(pair.context.resources[0])
        if any(_is_among(fact, other, drug) for fact in one):
            yield Ruling("unit", ["doseQuantity"])


def same_text(pair: Pair) -> Iterator[Ruling]:
    sent, stored = pair.sent, pair.stored
    if not _is_dosage(pair) or all(sent.get(name) == stored.get(name) for name in TEXTS):
        return
    drug = _drug(pair.context.resources[0])
    if (gained := text(stored, "patientInstruction")) and gained not in (sent.get(name) for name in TEXTS):
        read = instructions.of_dosage({"text": gained}, drug)
        is_a_rendering = bool(read.facts) or set(read.terms) <= set(instructions.of_dosage(sent, drug).terms)
        if "patientInstruction" not in sent and (
            gained == text(pair.earlier, "patientInstruction") or not is_a_rendering
        ):
            return  # The write took this instruction away, or it is a new one. It does not put the dosage into words.
    was, now = instructions.of_dosage(sent, drug), instructions.of_dosage(stored, drug)
    if was.has_steps or now.has_steps:
        if was.terms == now.terms:
            yield Ruling("dosage_text", TEXTS)
        return
    lost, added = _unsaid(sent, stored, drug), _unsaid(stored, sent, drug)
    known = _facts(sent, drug)
    added = {phrase for phrase in added if not _is_the_dose_in_pieces(phrase[0], now.facts & known, drug)}
    contradicts = any(phrase[0].kind in {fact.kind for fact in known} - {"time of day"} for phrase in added)
    # Among other amounts and unknown words, a count may be the supply, and a volume the water to take it with.
    is_plain = not now.remarks or sum(bool(_amount(fact)) for fact in now.facts) == 1
    contradicts |= is_plain and any(_belies(phrase[0], known, drug) for phrase in added)
    instructs = added - now.remarks
    # If the dosage has had no text, then words that instruct nothing are only the server's label for it.
    has_had_a_text = was.terms or any(text(pair.earlier, name) for name in TEXTS)
    if not (lost or contradicts or (has_had_a_text and instructs)):
        yield Ruling("dosage_text", TEXTS, is_settled=not (added if has_had_a_text else instructs))


def restated_structure(pair: Pair) -> Iterator[Ruling]:
    """A server may put into codes and numbers what the text that was sent says in words."""
    if not _is_dosage(pair) or not (added := pair.stored.keys() - pair.sent.keys() - set(TEXTS)):
        return
    said = instructions.of_dosage(pair.sent, _drug(pair.context.resources[0]))
    for name in added if not said.has_steps else ():
        part = {name: pair.stored[name]}
        facts, limits = instructions.in_structure(part), instructions.limits(part)
        concepts = instructions.of_concepts(part)
        is_said = facts | concepts.facts <= instructions.implied(said.facts) and limits <= said.conditions
        is_said = is_said and all(map(said.says, concepts.remarks | concepts.conditions))
        if is_said and (facts or limits or concepts.terms) and _is_understood(part):
            is_given_a_reason = name.startswith("asNeeded") and pair.sent.get("asNeededBoolean") is True
            yield Ruling("structure", [name, "asNeededBoolean"] if is_given_a_reason else [name])


def plain_method(pair: Pair) -> Iterator[Ruling]:
    """A server may add a method that is only the usual verb for the route, such as "Take"."""
    if not _is_dosage(pair) or "method" in pair.sent or not (labels := labels_of(pair.stored.get("method"))):
        return
    facts = _facts(pair.sent, [])
    verbs = {verb for verb, routes in _METHODS.items() if any(Term("route", route) in facts for route in routes)}
    if {label.casefold().partition(" - dosing instruction")[0] for label in labels} <= {*verbs, *_ANY_ROUTE}:
        yield Ruling("structure", ["method"])


def _is_dosage(pair: Pair) -> bool:
    return pair.at.type == "Dosage" or pair.at.name == "dosage"


def _amounts(line: dict[str, Any]) -> dict[str, Any]:
    holders = dicts(line.get("doseAndRate")) or [line]
    return {name: holders[0][name] for name in _AMOUNTS if name in holders[0]} if len(holders) == 1 else {}


def _units(line: dict[str, Any]) -> set[str]:
    return {fact.kind for fact in instructions.in_structure({name: line[name] for name in line if "dose" in name})}


def _drug(resource: Resource) -> list[str]:
    return [label[:500] for label in labels_of(what_is_ordered(resource))[:20]]


def _facts(line: dict[str, Any], drug: list[str]) -> frozenset[Term]:
    in_words = instructions.of_dosage(line, drug).facts | instructions.of_concepts(line).facts
    return instructions.implied(in_words | instructions.in_structure(line))


def _unsaid(line: dict[str, Any], other: dict[str, Any], drug: list[str]) -> set[instructions.Phrase]:
    """Return what the text of one dosage says, and the other says nowhere. A fact is a phrase of one term."""
    said, texts = (
        instructions.of_dosage(line, drug),
        (instructions.of_dosage(other, drug), instructions.of_concepts(other)),
    )
    phrases = (said.remarks | said.conditions) - instructions.limits(other)
    unsaid = {phrase for phrase in phrases if not any(words.says(phrase) for words in texts)}
    known = _facts(other, drug)
    return unsaid | {(fact,) for fact in said.facts - known if not _is_among(fact, known, drug)}


def _is_the_dose_in_pieces(term: Term, agreed: frozenset[Term], drug: list[str]) -> bool:
    """Whether a count stands beside the dose, as in "1 tablet (10 mg)", and the drug's strength does not belie it."""
    count, doses = _amount(term), {fact for fact in agreed if fact.kind.startswith("amount in ")}
    if count is None or count.unit not in units.PIECES:
        return False
    totals = {instructions.amount([total]) for total in _in_all(count, drug)}
    return bool(doses & totals if totals else doses)


def _is_among(term: Term, facts: Iterable[Term], drug: list[str]) -> bool:
    """Whether an amount is one of these facts in another measure, by the one strength in the drug's names."""
    one, others = _amount(term), filter(None, map(_amount, facts))
    return one is not None and any(_in_all(one, drug) == {other} or _in_all(other, drug) == {one} for other in others)


def _belies(term: Term, facts: Iterable[Term], drug: list[str]) -> bool:
    """Whether a count or a volume is not the dose among these facts.

    Only a name that has the form shows the strength: in "metoprolol 50 mg", the amount may be the dose.
    """
    if (portion := _amount(term)) is None:
        return False
    forms = {"oral"} if portion.unit == "ml" else set(units.spellings(portion.unit))
    totals = _in_all(portion, [label for label in drug if forms.intersection(re.findall(r"\w+", label.casefold()))])
    if len(totals) > 1:  # the dose of a combination may be that of all its parts
        totals.add(Amount(sum((total.value for total in totals), Decimal(0)), min(totals).unit))
    pairs = [(dose, total) for dose in map(_amount, facts) for total in totals if dose and dose.unit == total.unit]
    return bool(pairs) and all(abs(dose.value - total.value) > dose.value * _ROUNDING for dose, total in pairs)


def _amount(term: Term) -> Amount | None:
    """Return the amount that a fact gives, unless it is a range."""
    is_one = term.kind.startswith("amount in ") and " to " not in term.value
    return Amount(Decimal(term.value), term.kind.removeprefix("amount in ")) if is_one else None


def _in_all(portion: Amount, drug: list[str]) -> set[Amount]:
    """Return what so many pieces or millilitres hold, by each strength in the drug's names."""
    if portion.unit != "ml" and portion.unit not in units.PIECES:
        return set()
    per = "ml" if portion.unit == "ml" else ""
    strengths = (strength.reduced() for label in drug for strength in sig.amounts(label))
    parts = ((strength.value, *strength.unit.partition("/")[::2]) for strength in strengths)
    return {Amount(value * portion.value, unit).reduced() for value, unit, below in parts if below == per}


def _is_understood(part: dict[str, Any]) -> bool:
    """Whether `instructions.in_structure` reads all that is in this part of a dosage."""
    dosage, timing = model.dosage(part), part.get("timing", {})
    measures = (*dosage.doses, *dosage.rates)
    return (
        all(one.is_parsed and one.low and one.high and not one.comparator for one in measures)
        and isinstance(timing, dict)
        and timing.keys() <= {"code", "repeat"}
        and dosage.repeat.keys() <= _UNDERSTOOD_IN_REPEAT
        and (
            dosage.schedule is not None or not (text(timing, "code", "coding", "code") or "frequency" in dosage.repeat)
        )
    )
