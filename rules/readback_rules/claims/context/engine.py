"""Applies the context rules to one sentence.

Breaks cut the sentence into clauses, and separators cut a clause into phrases. A phrase has at most one verb. A phrase
without one belongs to its neighbour's: "ordered A, B" or "A and B were ordered". Each verb, with the modifiers in whose
scope it stands, gives a `Statement` about those phrases.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple, get_args

from readback_rules.claims.context import phrases
from readback_rules.claims.context.phrases import FIRST_PERSON, THE_PATIENT, Phrase
from readback_rules.claims.context.rules import Meaning, Rule, Rules, Trigger
from readback_rules.claims.mentions.things import Things
from readback_rules.orders import routes

_PRECEDENCE = get_args(Meaning)
_PRESENT = ("has", "have", "'ve", "is", "are")
_PASSIVE = re.compile(r"(?i)\b(?:was|were|is|are|been|be|s?he's|it's|that's|\w+'re)\b")
# What may stand before a verb and be no subject: "Also ordered ...", "Patient given ...".
_NO_SUBJECT = re.compile(
    r"(?i)(?:\W|\b(?:\w+ly|also|then|just|now|today|stat|already|first|have|pt|(?:the )?patient)\b)*+"
)
_NO_OBJECT = re.compile(r"(?i)\s*+(?:$|\W|\d+(?::| ?h\b)|(?:on|to|for|with|at|in|as|by|today|now|stat)\b)")
_A_DOSE = re.compile(r"\s*[\d.]+ ?[a-zA-Z]")
_A_REASON = re.compile(r"\S.*?\b(?:for|to \w+|on|given|before|after|of the|from)\b(.*)")


class Statement(NamedTuple):
    """What one verb says of some things. With no `verb` they are only named, and a heading may say the rest."""

    things: list[str]
    verb: Rule | None
    word: str  # the verb's base form
    meaning: Meaning
    subject: str
    clause: str
    is_today: bool
    is_past: bool
    is_narrated: bool  # in the simple past passive, as a history is told: "she was started on ..."
    is_contrast: bool  # its clause begins with "but" or "however"
    is_reason: bool  # its things may only be part of the reason for the thing before

    @property
    def is_first_person(self) -> bool:
        return bool(FIRST_PERSON.search(self.subject))


def statements(sentence: str, rules: Rules, things: Things) -> list[Statement]:
    clauses, found = phrases.clauses(sentence, rules, things), list[Statement]()
    wide = [one for clause in clauses for phrase in clause for one in phrase.modifiers if one.rule.scope == "sentence"]
    opening: list[Trigger] = []
    for clause in clauses:
        reaching = wide + opening if clause[0].joiner == "," else wide
        found += _Clause(sentence[clause[0].start : clause[-1].end], clause, reaching, things).statements()
        opening = [] if any(phrase.verb for phrase in clause) else _times(clause)  # as in "Last week, I ordered ..."
    return found


def _times(some: list[Phrase]) -> list[Trigger]:
    return [
        one
        for phrase in some
        for one in phrase.modifiers
        if not phrase.verb and one.rule.means in ("history", "other", "today")
    ]


class _Clause:
    def __init__(self, text: str, members: list[Phrase], wide: list[Trigger], things: Things) -> None:
        """`wide` are the modifiers that reach it from anywhere in the sentence."""
        self._text, self._phrases, self._wide, self._is_name = text, members, wide, things.is_name

    def statements(self) -> list[Statement]:
        found: list[Statement] = []
        for head, members in self._groups():
            # In "I tried to order A and stop B", the second verb shares all that stands before the first.
            shared = found[-1] if head and found and found[-1].verb and not head.before.strip() else None
            for statement in self._statements(head, members, shared):
                if found and found[-1][1:] == statement[1:]:
                    found[-1].things.extend(statement.things)
                else:
                    found.append(statement)
        return found

    def _groups(self) -> list[tuple[Phrase | None, list[Phrase]]]:
        """Each phrase with a verb, and the phrases that belong to it. Those that belong to none have no head."""
        groups: list[tuple[Phrase | None, list[Phrase]]] = []
        waiting: list[Phrase] = []
        for phrase in [*self._phrases, None]:
            if phrase and not phrase.verb:
                waiting.append(phrase)
                continue
            last = groups[-1][0] if groups else None
            is_open = last is not None and not last.looks_back
            cut = self._start_of_subject(waiting, phrase, is_open) if phrase and phrase.looks_back else len(waiting)
            if last and waiting and (is_open or waiting[0].joiner not in (",", "and", ", and", "or")):
                groups[-1][1].extend(waiting[:cut])
            elif waiting[:cut]:
                groups.append((None, waiting[:cut]))
            groups += [(phrase, [*waiting[cut:], phrase])] if phrase else []
            waiting = []
        return groups

    def _start_of_subject(self, waiting: list[Phrase], head: Phrase, is_contested: bool) -> int:
        """Find C in "Ordered A and B, and C and D were refused", and in "No fever, C and D ordered"."""
        if is_contested:
            return next((place for place, one in enumerate(waiting) if one.joiner == ", and"), len(waiting))
        cut, is_list = len(waiting), False
        for phrase, following in zip(reversed(waiting), [head, *reversed(waiting)], strict=False):
            is_list |= following.joiner != ","
            is_opening = re.match(r"(?i)\s*(?:for|given|with|in|after|on|due|since|as|per|at)\b", phrase.after)
            is_member = self._is_name(phrase.after) or (is_list and len(phrase.after.split()) < 3)
            if following.joiner.startswith(",") and (is_opening or not is_member):
                break
            cut -= 1
        return cut

    def _statements(self, head: Phrase | None, members: list[Phrase], shared: Statement | None) -> Iterator[Statement]:
        verb, subject = head.verb if head else None, shared.subject if shared else head.before if head else ""
        of_all = self._of_verb(head, members, subject, shared) if head else set[Meaning]()
        is_narrated, last = bool(head and head.auxiliaries in (["was"], ["were"])), None
        for before, phrase in zip([None, *members], members, strict=False):
            if last and self._is_only_a_dose(phrase):
                last.things[-1] += f", {phrase.after.strip()}"
                continue
            meanings = of_all | (self._in_phrase(phrase) if head else self._in_scope(phrase, members))
            yield from [last] if last else []
            last = Statement(
                things=[phrase.thing],
                verb=verb.rule if verb else None,
                word=verb.word if verb else "",
                meaning=_strongest(meanings),
                subject=subject,
                clause=self._text,
                is_today="today" in meanings,
                is_past="today" not in meanings and not meanings.isdisjoint(("history", "other")),
                is_narrated=is_narrated,
                is_contrast=self._phrases[0].joiner.endswith(("but", "however")),
                is_reason=bool(before) and self._is_reason(phrase, before),
            )
        yield from [last] if last else []

    def _of_verb(self, head: Phrase, members: list[Phrase], subject: str, shared: Statement | None) -> set[Meaning]:
        assert head.verb is not None
        verb, auxiliaries = head.verb, head.auxiliaries
        meanings = self._in_scope(head, members) | {self._by_form(head, verb, subject)}
        if shared and (verb.form != "past" or head.joiner == "or" or shared.meaning in ("history", "other")):
            meanings |= {shared.meaning} - {"done"}
        if verb.rule.act == "book" or (verb.rule.act and auxiliaries[:1] and auxiliaries[0] in _PRESENT):
            meanings.discard("history")  # then a date is that of something else, such as the visit
        is_the_condition = any(one.rule.means == "condition" and one.start < verb.start for one in head.modifiers)
        if is_the_condition or (auxiliaries == ["be"] and "plan" not in meanings):
            return meanings - {"failed"} | {"unsure"}
        return meanings

    def _by_form(self, head: Phrase, verb: Trigger, subject: str) -> Meaning:
        if verb.rule.means or not verb.rule.act:
            return verb.rule.means or "topic"
        if verb.form != "past":
            return "done" if re.search(r"\b(?:did|able to|managed to) $", head.before) else "plan"
        if verb.word == "request" and THE_PATIENT.search(subject):
            return "other"
        if (
            _PASSIVE.search(subject)
            or _NO_OBJECT.match(head.after)
            or FIRST_PERSON.search(subject)
            or _NO_SUBJECT.fullmatch(subject)
        ):
            return "done"
        is_a_thing = (
            self._is_name(subject) and not self._is_name(head.after) and not re.match(" (?:the|an?) ", head.after)
        )
        return "done" if is_a_thing else "other"

    def _in_scope(self, head: Phrase, members: list[Phrase]) -> set[Meaning]:
        """The meanings of the modifiers that reach a verb, or a phrase that has none."""
        at = head.verb.start if head.verb else head.end - 1
        near = (one for phrase in members for one in phrase.modifiers if not head.verb or one.start < head.end)
        own = (one for one in near if one.rule.scope != "phrase" or one in head.modifiers)
        others = _times([phrase for phrase in self._phrases if phrase not in members])
        return {
            one.rule.means for one in (*own, *others, *self._wide) if one.rule.direction == "both" or one.start <= at
        }

    def _in_phrase(self, phrase: Phrase) -> set[Meaning]:
        """Modifiers between the verb and one of its things, as in "ordered no imaging" or "ordered A, not B"."""
        start = phrase.verb.end if phrase.verb and not phrase.looks_back else 0
        found = set[Meaning]()
        for one in (one for one in phrase.modifiers if one.start >= start):
            before, after = phrase.sentence[max(start, phrase.start) : one.start], phrase.sentence[one.end : phrase.end]
            is_before_the_name = not self._is_name(before) and (one.word == "no" or self._is_name(after))
            if is_before_the_name or (one.rule.direction == "both" and not phrase.verb):
                found.add(one.rule.means)
        return found

    def _is_only_a_dose(self, phrase: Phrase) -> bool:
        """Whether a phrase only goes on with a dosage, as in "epinephrine, 0.3 mg, IM"."""
        if phrase.joiner != "," or phrase.verb:
            return False
        is_a_dose = _A_DOSE.match(phrase.after) and not self._is_name(re.sub(r"\d", "", phrase.after))
        return bool(is_a_dose or routes.find(phrase.after.strip(" .")))

    def _is_reason(self, phrase: Phrase, before: Phrase | None) -> bool:
        """In "ordered an INR to monitor warfarin and amiodarone", the amiodarone belongs to the reason."""
        reason = (
            _A_REASON.match(before.after.strip())
            if before and not phrase.verb and phrase.joiner in ("and", "or")
            else None
        )
        if (
            not reason
            or not self._is_name(reason.string[: reason.start(1)])
            or re.search(r"^\s*an? |\d| for ", phrase.after)
        ):
            return False
        return self._is_name(reason[1]) or not self._is_name(phrase.after)


def _strongest(meanings: set[Meaning]) -> Meaning:
    """A condition unsettles a plan, but what was done stays done. And what happened today is not history."""
    left = meanings - {"today", "condition"} - ({"history"} if "today" in meanings else set())
    if "condition" in meanings and ("plan" in meanings or "done" not in meanings):
        left.add("unsure")
    return min(left, key=_PRECEDENCE.index, default="")
