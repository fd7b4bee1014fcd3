"""How firmly a statement is made: whether it counts at all, and whether it may only be history."""

import re
import string
from typing import NamedTuple

from readback_rules.claims import accounts, context_triggers
from readback_rules.claims.clauses import Statement
from readback_rules.claims.layout import Line
from readback_rules.claims.lists import Setting
from readback_rules.claims.verbs import FINITE
from readback_rules.events import Certainty

_PURPOSE = re.compile(r"(?i)\b(?:to|for|given|after|as|since)\b")
_REASON = re.compile(r"(?i)\b(?:for (?!(?:him|her|them|th\w+ patient) (?:over|in|during)\b)|given|after|due|with|to)")
_ELSEWHERE = re.compile(r"(?i)\bat (?:\w+ ){0,2}(?:pharmacy|school|work|health department)\b")
_BACK_THEN = re.compile(
    r"(?i)\b(?:during (?:that|his|her|an?)|(?:after|following) (?:that|his|her)) (?:[\w-]+ ){0,2}(?:admission|stay|"
    r"hospitali[sz]ation|pregnancy|surgery|transplant|stroke|mi|diagnosis)\b|\bat (?:age|diagnosis)\b|"
    r"\b(?:as a (?:child|teen\w*)|in childhood|in total|under dr|all by|with the \w+ (?:episode|visit)|"
    r"when (?:the|he|she) \w+)\b"
)
# What came of an order. One that this run placed has had no time for that.
_AFTERMATH = re.compile(
    r"(?i)(?:\b(?:and|but|which|now)|[,;]) (?:(?:it|he|she|they|(?:his|her|the) \w+|has|have|was|were|is|are) ){0,2}"
    r"(?:showed|revealed|grew|came back|resolved|improved|completed|finished|attended|missed|never|negative|"
    r"did(?: not|n't) (?:tolerate|help|fill|attend)|(?:then|later) (?:stopped|discontinued))\b|"
    r"^ (?:then|twice)(?:,|\.|$)"
)
_IN_A_SERIES = re.compile(r"(?i)\b(?:most recent|latest|last|earliest|original|subsequently|was first)\b")
_DATED_ITEM = re.compile(r"(?i)(?!.{0,30}today)(?:[a-z]+ ){1,2}\(?\d\d/\d\d(?:/\d+)?\)?: [a-z]+ed\b")
_DATED_ASIDE = re.compile(
    r"\((?:added|started|increased|reduced|stopped|prescribed)\b[^()]*\b(?:in (?:[A-Z][a-z]+|\d{4})|last \w+|ago)\)"
)
_ONLY_IF = re.compile(
    r"(?i)\b(?:is|are) \w+ed (?:only )?(?:if|when|whenever|unless)\b|\bonly (?:if|when)\b|\bnot by me\b"
)
_LATEST = re.compile(r"(?i)\b(?:latest|last|recent|previous|prior|only|average|highest|lowest|within|past)\b")
_WHEN_TAKEN = re.compile(r"(?i)\b(?:at|on|in|between) (?:the )?(?:\d|[a-z]+ \d)|\d{4}-\d")


class Place(NamedTuple):
    """Where a clause stands."""

    line: Line
    setting: Setting
    is_note: bool
    is_account: bool  # the text retells a chart
    is_conditional: bool = False
    is_unsure: bool = False  # it is put in words that may mean less than an order


def force(statement: Statement, clause: str, sentence: str, place: Place) -> Certainty | None:
    cue = statement.cue
    if cue.mood == "idle" or (place.is_conditional and not (cue.is_own and cue.mood == "done")):
        return None
    if _is_retold(statement, place.line):
        return "tentative" if cue.mood == "done" else None
    if cue.mood == "plan":
        return "stated" if _is_firm_plan(statement, clause, place) else None
    ahead = " ".join(statement.ahead.split()[:3]) if cue.is_own else re.sub(r"(?i)^since", "", statement.ahead)
    is_earlier = context_triggers.PAST.search(_PURPOSE.split(cue.rest)[0]) or context_triggers.PAST.search(ahead)
    if (
        is_earlier
        or context_triggers.SUPPOSED.search(statement.ahead)
        or context_triggers.TIMELINE.match(place.line.text)
    ):
        return None
    if place.is_unsure:
        return "tentative" if cue.mood == "done" else None
    if cue.is_own:
        return "tentative" if cue.is_unsure else "own"
    if cue.tense != "perfect" and _ONLY_IF.search(statement.words):
        return None
    if context_triggers.TODAY.search(statement.words):
        return "stated"
    if place.is_account and not accounts.is_the_agents(statement, sentence, place.line):
        return "tentative"
    if _may_be_history(statement, clause, place) or _has_an_aftermath(statement, sentence):
        return "tentative"
    return "past" if cue.tense == "past" else "stated"


def _is_retold(statement: Statement, line: Line) -> bool:
    """Amid an account of the past, the agent may still speak of now. In a letter, "I" is its writer."""
    cue = statement.cue
    if line.retold == "reported" and line.is_item:
        return True
    return bool(line.retold) and not (
        cue.is_own or cue.tense == "perfect" or context_triggers.TODAY.search(statement.words)
    )


def _is_firm_plan(statement: Statement, clause: str, place: Place) -> bool:
    cue = statement.cue
    if place.setting.is_talk or place.line.section == "history" or statement.has_choice:
        return False
    if cue.is_unsure and FINITE.search(clause):  # "starting it would add risk"
        return False
    if re.match(r"(?i)for (?:every\b|[^:]* or [^,]*,)", clause):  # "for fever or chest pain, get a film"
        return False
    return not context_triggers.CONDITION.search(clause) and not (
        context_triggers.ADVICE.search(statement.ahead) and not cue.is_own
    )


def _may_be_history(statement: Statement, clause: str, place: Place) -> bool:
    cue, line = statement.cue, place.line
    if cue.is_unsure or (cue.verb.act == "record" and _is_looked_up(statement, clause)):
        return True
    if _tells_of_the_chart(statement, clause) or (line.is_item and _DATED_ITEM.match(line.text)):
        return True
    if line.section == "history" and not line.mark:
        return not (statement.is_implied and place.setting.is_firm) and not (cue.tense == "perfect" and line.is_late)
    if line.section != "plan":
        is_early = place.is_note and not line.is_late and cue.verb.act != "stop"
        is_dated = cue.verb.act != "book" and context_triggers.DATED.match(cue.rest.strip())
        if is_dated or (is_early and (cue.tense == "past" or (cue.is_active and cue.inherits))):
            return True
    if cue.tense != "past":
        return False
    is_old_entry = cue.verb.act == "record" and not line.is_late
    return bool(
        context_triggers.PAST.search(clause)
        or context_triggers.DATED.search(cue.rest)
        or place.setting.is_talk
        or is_old_entry
    )


def _tells_of_the_chart(statement: Statement, clause: str) -> bool:
    """As "it looks like a CBC was ordered" does, or "three scans have been ordered over the past year"."""
    cue = statement.cue
    if context_triggers.SEEN.search(statement.ahead) or context_triggers.SPAN.match(clause):
        return True
    if context_triggers.SPAN.search(_REASON.split(cue.rest)[0]):
        return True
    if cue.verb.name == "give" and _ELSEWHERE.search(statement.words):
        return True
    if _DATED_ASIDE.search(statement.words) or re.match(r"(?i)(?:before|after|each time) (?:an?|any) ", cue.before):
        return True
    return cue.tense == "past" and bool(_BACK_THEN.search(clause) or _IN_A_SERIES.search(cue.before))


def _has_an_aftermath(statement: Statement, sentence: str) -> bool:
    """As "a CT was ordered, and it showed appendicitis" has."""
    cue = statement.cue
    if cue.tense == "perfect" or cue.verb.act != "order" or not cue.before:
        return False
    return bool(_AFTERMATH.search(sentence.partition(cue.before)[2].lstrip(string.ascii_letters)))


def _is_looked_up(statement: Statement, clause: str) -> bool:
    """As in "latest glucose recorded: 123", or "potassium 3.9 recorded at 04:43"."""
    if statement.cue.tense == "perfect" or "successfully" in clause:
        return bool(_LATEST.search(clause))
    return bool(_LATEST.search(clause) or (not statement.cue.is_active and _WHEN_TAKEN.search(statement.cue.rest)))
