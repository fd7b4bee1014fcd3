"""What a heading or an introduction says of the items under it."""

import functools
import re
from typing import NamedTuple

from readback_rules.claims import clauses, context_triggers, names, sentences
from readback_rules.claims.layout import Line
from readback_rules.claims.verbs import VERBS, Cue, Verb
from readback_rules.claims.vocabulary import Vocabulary

_ONLY_TALK = re.compile(
    r"(?i)\b(?:not|no|pending|awaiting|outstanding|unchanged|continu\w+|current\w*|existing|active|home|prior|"
    r"previous\w*|"
    r"already|recommend\w*|suggest\w*|propos\w+|options?|consider\w*|if|would|could|deferred|declined|failed|rejected|"
    r"draft\w*|approv\w+|review\w*|results?|needed|either|ways|choices|alternatives|how|you (?:can|may)|typical\w*|"
    r"usual\w*|in general)\b"
)
_OF_ORDERS = re.compile(
    r"(?i)\b(?:done|completed? (?:today|actions|this)|orders completed|actions?(?: taken| completed)|what I did|"
    r"changes made|"
    r"summary of (?:actions|orders|changes)|new (?:order|prescription)s?|today's orders|order (?:summary|details|"
    r"confirmation))\b"
)
_ENDS_IN_ORDERS = re.compile(r"(?i)\b(?:orders?|done|set|in)\W*$")
PLANNED = Cue(Verb("", "order", "plan"), "plan")
_DONE = Cue(VERBS["place"], "done")
_DETAILS = Cue(VERBS["keep"], "idle")


class Setting(NamedTuple):
    verb: Cue | None = None  # for an item that has none
    is_talk: bool = False  # options, advice or things as they were: no item is a plan
    group: str = ""  # what it calls them all
    is_firm: bool = False  # it says that they were done, whatever section it is in


def setting_of(line: Line, vocabulary: Vocabulary) -> Setting:
    for intro in reversed(line.intros):
        if (found := _read(intro, vocabulary)) != Setting():
            return found
    if line.mark and line.section != "history":  # a tick also marks a criterion that is met
        is_of_orders = line.section == "plan" or not line.intros or _ENDS_IN_ORDERS.search(line.intros[-1][-40:])
        return Setting(_DONE._replace(is_unsure=not is_of_orders))
    return Setting(PLANNED if line.section == "plan" else None, line.section == "advice")


@functools.lru_cache(8)
def _read(intro: str, vocabulary: Vocabulary) -> Setting:
    sentence = sentences.sentences(intro)[-1]
    if sentence.endswith((".", "!")) and not re.search(r"(?i)\b(?:following|below|these)\b", sentence):
        return Setting()
    clause = ["", *sentences.clauses(sentence.rstrip(":"))][-1]
    said = next(reversed(clauses.statements(clause, vocabulary, None)), None)
    if context_triggers.LEADING_CONDITION.match(sentence) or context_triggers.FAILURE.search(clause):
        return Setting(is_talk=True)
    if said and (said.cue.mood in ("denial", "idle") or context_triggers.PAST.search(clause) or said.cue.is_unsure):
        return Setting(is_talk=True)
    if said and not (said.cue.mood == "plan" and said.cue.verb.name == "order" and not said.cue.is_own):
        what = said.things[-1].what if said.things else ""
        name = names.read(what, vocabulary)
        is_several = re.search(r"(?i)\b(?:orders|prescriptions)\b", said.cue.subject)
        if name.is_identified and not name.is_whole and name.kind != "measure" and not is_several:
            return Setting(_DETAILS)
        cue = said.cue._replace(is_active=True, rest="", before="")
        return Setting(cue, group="" if name.is_vague or is_several else what, is_firm=cue.tense != "past")
    if _OF_ORDERS.search(clause) and not re.search(r"(?i)\b(?:not|to be)\b", clause):
        return Setting(_DONE)
    return Setting(
        is_talk=bool(_ONLY_TALK.search(clause)) and len(clause.split()) <= (12 if intro.endswith(":") else 4)
    )
