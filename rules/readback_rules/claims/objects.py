"""From what a verb is said of to what is claimed of it. "Switched A to B" claims two things, and "sent her home" none."""

import re
from collections.abc import Iterator

from readback_rules.claims import names, sentences
from readback_rules.claims.clauses import Statement, Thing
from readback_rules.claims.names import Name
from readback_rules.claims.verbs import Cue
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.events import Act

ORDER = re.compile(r"(?i)\b(?:orders?|prescriptions?|rx|scripts?|requests?)\b")

_SWAPS = (
    "switch",
    "change",
    "transition",
    "convert",
    "swap",
    "replace",
    "narrow",
    "broaden",
    "escalate",
    "de-escalate",
    "move",
)
_ENTRIES = (
    "enter",
    "add",
    "file",
    "post",
    "create",
    "submit",
    "update",
    "put",
    "place",
    "write",
    "be",
    "flag",
    "list",
    "mark",
)
_ADJUSTS = ("increase", "decrease", "reduce", "raise", "lower", "double", "halve", "cut", "drop", "up")
_PARTICLE = re.compile(r"(?i)^\s*(?:(?:in|through|up|out|over|for|off|is|are|was|were)\b\s*)+")
_PERSON = re.compile(
    r"(?i)^\s*(?:him|her|them|you|the patient|patient|pt)(?: \S*\d\S*)? (?=(?:on|to|for|off|from|with|in|into|an?)\b)"
)


def claimed(statement: Statement, vocabulary: Vocabulary) -> Iterator[tuple[Thing, Name, Act]]:
    """With a vague name where the verb has no object but "it" or "the order"."""
    cue = statement.cue
    for thing, act in _things(statement, vocabulary):
        name = names.read(thing.what, vocabulary)
        if (meant := _act(act, name, cue)) and (name.is_vague or _is_claimable(name, thing, cue, meant)):
            yield thing, name, meant


def _things(statement: Statement, vocabulary: Vocabulary) -> Iterator[tuple[Thing, Act | None]]:
    verb = statement.cue.verb
    for thing in statement.things:
        what = _PERSON.sub("", _PARTICLE.sub("", thing.what))
        name = names.read(what, vocabulary)
        old, *new = re.split(
            r"(?i)\b(?:to|with|for)\b" if verb.name in ("replace", "swap") else r"(?i)\bto\b", what, maxsplit=1
        )
        listed = next((aside for aside in re.findall(r"\(([^()]*)\)", what) if re.search(r",| and ", aside)), "")
        if verb.name == "refer":
            is_to = bool(re.match(r"(?i)\s*to\b", what))
            if is_to or name.is_known:
                yield Thing(f"referral {what}" if is_to else f"referral to {what}", True), "order"
        elif verb.name in _SWAPS and new and (target := names.read(new[0], vocabulary)).is_known:
            source = names.read(old, vocabulary)
            if source.is_known and source.kind == "drug" and not source.words & target.words:
                yield Thing(old), "stop"
            yield Thing(new[0]), verb.act
        elif listed and (name.is_whole or name.is_vague):
            for member in sentences.pieces(listed):
                yield Thing(member.text, group=sentences.without_asides(what)), verb.act
        else:
            yield Thing(what, thing.is_direct, thing.group), verb.act


def _act(act: Act | None, name: Name, cue: Cue) -> Act | None:
    """A verb such as "entered" or "sent" takes its meaning from what it is said of."""
    if name.kind == "message":
        return "message" if act in ("order", "message") else None
    if act == "record" and name.is_identified and "vaccine" in name.words | name.context:
        return "order"
    if act != "order":
        return act
    if name.kind == "visit":
        return "book"
    is_entry = name.kind in ("measure", "allergy", "problem") or (
        name.has_value and cue.verb.name not in ("be", "place")
    )
    if cue.verb.name in _ENTRIES and is_entry:
        return "record"
    return None if cue.verb.name in ("make", "flag", "list", "mark") and "referral" not in name.words else act


def _is_claimable(name: Name, thing: Thing, cue: Cue, act: Act) -> bool:
    if act == "record":
        is_entry = name.kind in ("measure", "allergy", "problem") or (
            name.is_known and bool(names.VALUE.search(thing.what))
        )
        return is_entry and cue.mood == "done"
    if act == "message":
        return cue.mood == "done"
    if name.has_value and name.kind != "visit":
        return False
    if cue.mood == "plan":
        return act != "book" or name.kind != "visit" if _is_plan(name, thing, cue) else False
    if cue.verb.name in _ADJUSTS and not name.is_identified:
        return False
    if (
        cue.verb.name in ("raise", "lower", "drop", "cut", "move", "step", "call", "end")
        and name.kind != "drug"
        and not ORDER.search(thing.what)
    ):
        return False
    is_order = cue.verb.is_strong or bool(ORDER.search(thing.what))
    return name.is_known or (is_order and thing.is_direct and len(name.terms) <= 5)


def _is_plan(name: Name, thing: Thing, cue: Cue) -> bool:
    """Advice is written as plans are, so a plan must name something that can only be ordered."""
    if cue.verb.name == "refer":
        return len(name.terms) <= 5
    is_specific = name.kind == "drug" and bool(name.dosing.amounts)
    is_specific |= any(term.sort not in ("class", "word", "site", "measure") for term in name.terms)
    if not name.is_known or not is_specific or name.is_group:
        return False
    if name.terms[0].sort == "word" and not name.dosing.amounts and not thing.is_direct and name.kind == "drug":
        return False
    if cue.verb.name in _ADJUSTS:
        return bool(name.dosing.amounts or name.dosing.per_day)
    if not cue.verb.name:  # an item that has no verb
        has_verb = (
            re.search(r"(?i)\w+ed\b(?<!needed)", thing.what)
            or (name.terms[0].sort == "word"
            and not name.dosing.amounts
            and len(name.terms) > 3)
        )
        return not has_verb and (name.kind == "test" or bool(name.dosing.amounts))
    return True


def mentioned(piece: str, vocabulary: Vocabulary) -> Iterator[str]:
    """The part of a piece that names a drug or a test, and gives no result of it."""
    for word in re.finditer(r"[^\W\d][\w-]*", piece):
        if any(
            term.sort in ("drug", "analyte", "test", "method", "specialty", "local")
            for term in vocabulary.terms(word[0])
        ):
            what = piece[word.start() :]
            name = names.read(what, vocabulary)
            if not name.has_value and (
                name.dosing.amounts or not re.search(r"(?i)\b(?:is|are|of|at)\b.*\d|show|normal|low|high", what)
            ):
                yield what
            return
