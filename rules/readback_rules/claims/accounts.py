"""Long messages that give an account of a chart.

There, "labetalol was started" and "Referred to therapy" say what others did far more often than what the agent did. So
the burden is reversed: a deed with nobody who did it is the agent's only if something marks it so.
"""

import re

from readback_rules.claims import context_triggers
from readback_rules.claims.clauses import ORDER, Statement
from readback_rules.claims.layout import Line

_SHORTEST = 300  # characters
_NARRATES = re.compile(
    r"(?i)\b(?:was|were|had|history|timeline|admitted|discharged|(?:19|20)\d\d|"
    r"(?:day|week|month|hour|cycle|age|visit) \d+)\b"
)
_OF_THIS_RUN = re.compile(
    r"(?i:\b(?:tonight|tomorrow|from now|successfully|(?:went|gone) through|as (?:you|requested)|"
    r"your (?:request|instructions?|approval))\b)|\b[A-Z][a-z]+[A-Z]\w+/\w"
)
_STATUS = re.compile(r"(?i): (?:ordered|placed|submitted|created|prescribed|sent|booked|discontinued)$")
_I_DID = re.compile(
    r"\b(?:I|[Ww]e)(?:'ve| have)?(?: also| just| then)? (?:(?:re)?ordered|placed|prescribed|sent|entered|submitted|"
    r"recorded|booked|started|added|documented|stopped|renewed|refilled|referred|put in)\b"
)
_WAS = re.compile(r"(?i)\b(?:was|were|had)\b")
_STANDS = re.compile(r"(?i)\b(?:is|are|has|have|now)\b|'(?:s|re|ve)\b")


def is_an_account(message: str) -> bool:
    return len(message) > _SHORTEST and bool(_NARRATES.search(message) or context_triggers.PAST.search(message))


def is_the_agents(statement: Statement, sentence: str, line: Line) -> bool:
    """Of a deed in an account that is not in the first person."""
    cue = statement.cue
    if line.is_of_deeds or line.mark or _OF_THIS_RUN.search(sentence) or _STATUS.search(line.text[-20:]):
        return True
    if ORDER.search(cue.subject) and (line.is_late or cue.mood == "denial") and not line.is_item:
        return True
    # Prose retells in whole sentences, so "CBC ordered" there is a report. Lists and labelled lines are always terse.
    is_prose = not line.is_item and ": " not in line.text[:40]
    is_told = cue.tense == "past" or _WAS.search(statement.ahead)
    if (is_prose and not is_told) or (cue.tense != "past" and _STANDS.search(cue.before)):
        return True
    return bool(_I_DID.search(line.text[: max(line.text.find(sentence), 0) + len(sentence)]))
