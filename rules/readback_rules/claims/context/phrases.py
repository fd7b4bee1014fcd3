"""Cuts a sentence into clauses and phrases, and finds each phrase's verb and the thing that it is said of."""

import re
from dataclasses import dataclass, field

from readback_rules.claims.context.rules import Rules, Trigger
from readback_rules.claims.mentions.things import ASIDE, Things

FIRST_PERSON = re.compile(r"(?<![\w-])(?<!nin )(?:I|[Ww]e|^\s*i)\b")  # but not that of "CBT-I" or "troponin I"
THE_PATIENT = re.compile(r"(?i)\b(?:he|she|you|they|pt|patient|mr|mrs|ms)\b")

_BEFORE_A_COMMAND = re.compile(
    r"(?i)(?:^[^a-z]*|\b(?:to|will|then|also|please|now|let's|I|we|not|did)\W+|"
    r"(?:'ll|n't|'m|'re| am| are) )(?:\w+ly )?$"
)
_BEFORE_A_NOUN = re.compile(r"(?i)\b(?:the|an?|his|her|your|their|any|with|previously|newly)\s+$|/$")
_AFTER_A_NOUN = re.compile(r" (?:of|for) |\W*$")
_A_DESCRIBED_NOUN = re.compile(r"(?i)\s*(?:the|any\w*|his|her) (?!.*\b(?:to|that|it|I|we)\b)")
_COMPLETES = re.compile(r"\s*(?:to|at|from|as)?\s*\d|.*\blist\b")  # a dose, a value, or "to the problem list"
_MAX_BETWEEN = 3  # words from an auxiliary to its verb


@dataclass(slots=True, eq=False)
class Phrase:
    sentence: str
    start: int
    joiner: str  # the separator before it
    end: int = 0
    triggers: list[Trigger] = field(default_factory=list)
    verb: Trigger | None = None
    looks_back: bool = False  # its thing stands before its verb, as in "CBC ordered"
    thing: str = ""

    @property
    def before(self) -> str:
        return self.sentence[self.start : self.verb.start] if self.verb else ""

    @property
    def after(self) -> str:
        """What follows its verb, or all of it if it has none."""
        return self.sentence[self.verb.end if self.verb else self.start : self.end]

    @property
    def auxiliaries(self) -> list[str]:
        return [one.word for one in self.triggers if one.rule.role == "auxiliary"]

    @property
    def modifiers(self) -> list[Trigger]:
        return [one for one in self.triggers if one.rule.means and one.rule.role != "verb"]


def clauses(sentence: str, rules: Rules, things: Things) -> list[list[Phrase]]:
    found = [[Phrase(sentence, 0, "")]]
    for trigger in rules.triggers(ASIDE.sub(lambda aside: "\0" * len(aside[0]), sentence)):  # an aside is read apart
        if trigger.rule.role in ("break", "separator"):
            found[-1][-1].end = trigger.start
            found += [[]] if trigger.rule.role == "break" else []
            found[-1].append(Phrase(sentence, trigger.end, trigger.word.strip()))
        found[-1][-1].triggers.append(trigger)
    found[-1][-1].end = len(sentence)
    for phrase in (phrase for clause in found for phrase in clause):
        phrase.verb = _verb(phrase)
        _find_thing(phrase, things)
    return found


def _verb(phrase: Phrase) -> Trigger | None:
    """In "Repeat CBC was ordered" the first word is no command, and in "CBC was normal" the verb is "was"."""
    command = auxiliary = None
    verbs = [
        one
        for one in phrase.triggers
        if one.rule.role in ("verb", "auxiliary")
        and not _BEFORE_A_NOUN.search(phrase.sentence, phrase.start, one.start)
    ]
    for place, trigger in enumerate(verbs):
        before = phrase.sentence[phrase.start : trigger.start]
        if trigger.rule.role == "auxiliary":
            auxiliary = auxiliary or trigger
        elif auxiliary and len(phrase.sentence[auxiliary.end : trigger.start].split()) > _MAX_BETWEEN:
            break
        elif trigger.form in ("base", "ing"):
            is_noun = not before.strip() and _AFTER_A_NOUN.match(phrase.sentence, trigger.end, phrase.end)
            command = command or (trigger if _BEFORE_A_COMMAND.search(before) and not is_noun else None)
        elif auxiliary:
            return trigger
        else:
            return command if command and _is_remark(trigger, before) else _main_verb(phrase, verbs[place:])
    return command if command and (not auxiliary or auxiliary.start < command.start) else auxiliary


def _is_remark(verb: Trigger, before: str) -> bool:
    """Of a later verb in a command, as in "Start heparin if confirmed"."""
    return (
        not verb.rule.act
        or verb.rule.certainty == "tentative"
        or bool(re.search(r"\b(?:if|to|for) (?:\w+ )?$", before))
    )


def _main_verb(phrase: Phrase, verbs: list[Trigger]) -> Trigger:
    """In "The CT ordered last night showed a stone", the first verb only describes the CT."""
    later = (
        one for one in verbs[1:] if one.rule.role == "auxiliary" or one.word in ("showed", "shows", "grew", "came back")
    )
    return next((one for one in later if _A_DESCRIBED_NOUN.match(phrase.sentence, phrase.start, one.start)), verbs[0])


def _find_thing(phrase: Phrase, things: Things) -> None:
    ends = (
        one.start for one in phrase.triggers if one is phrase.verb or one.rule.role == "auxiliary" or one.word == "will"
    )
    subject, after = phrase.sentence[phrase.start : next(ends, phrase.start)].strip(), phrase.after
    phrase.thing = after.strip()
    if not phrase.verb or FIRST_PERSON.search(subject) or not re.search(r"\w", subject):
        return
    if things.is_name(subject) and not (_COMPLETES.match(after) or phrase.verb.rule.act == "change"):
        phrase.looks_back, phrase.thing = True, subject
    elif things.is_name(subject) or not (things.is_name(after) or THE_PATIENT.search(subject)):
        phrase.looks_back, phrase.thing = True, f"{subject} {phrase.thing}".strip()
