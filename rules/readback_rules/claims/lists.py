"""What a heading or an introduction says of the items under it."""

import functools
import re
from typing import NamedTuple

from readback_rules.claims import cautions, clauses, names, sentences
from readback_rules.claims.layout import Line
from readback_rules.claims.verbs import VERBS, Cue, Verb
from readback_rules.claims.vocabulary import Vocabulary

_ONLY_TALK = re.compile(
    r"(?i)\b(?:not|no|pending|awaiting|outstanding|unchanged|continu\w+|current\w*|existing|active|home|prior|previous\w*|"
    r"already|recommend\w*|suggest\w*|propos\w+|options?|consider\w*|if|would|could|deferred|declined|failed|rejected|"
    r"draft\w*|approv\w+|review\w*|results?|needed)\b"
)
_OF_ORDERS = re.compile(
    r"(?i)\b(?:done|completed? (?:today|actions)|actions?(?: taken| completed)|what I did|changes made|"
    r"summary of (?:actions|orders|changes)|new (?:orders|prescriptions)|today's orders|order (?:summary|details|confirmation))\b"
)
_PLANNED = Cue(Verb("", "order", False, "plan"), "plan", "", "", True)
_DONE = Cue(VERBS["place"], "done", "", "", True)
_DETAILS = Cue(VERBS["keep"], "idle", "", "", True)


class Setting(NamedTuple):
    verb: Cue | None = None  # for an item that has none
    is_talk: bool = False  # options, advice or things as they were: no item is a plan
    group: str = ""  # what it calls them all


def setting_of(line: Line, vocabulary: Vocabulary) -> Setting:
    for intro in reversed(line.intro.split("\n") if line.intro else []):
        if (found := _read(intro, vocabulary)) != Setting():
            return found
    if line.mark and line.section != "history":
        return Setting(_DONE._replace(is_unsure=line.section != "plan" and bool(_ONLY_TALK.search(line.intro))))
    return Setting(_PLANNED if line.section == "plan" else None, line.section == "advice")


@functools.lru_cache(8)
def _read(intro: str, vocabulary: Vocabulary) -> Setting:
    sentence = sentences.sentences(intro)[-1]
    if sentence.endswith((".", "!")) and not re.search(r"(?i)\b(?:following|below|these)\b", sentence):
        return Setting()
    clause = ["", *sentences.clauses(sentence.rstrip(":"))][-1]
    said = next(reversed(clauses.statements(clause, vocabulary, None)), None)
    if cautions.LEADING_CONDITION.match(sentence) or cautions.FAILURE.search(clause):
        return Setting(is_talk=True)
    if said and (said.cue.mood in ("denial", "idle") or cautions.PAST.search(clause) or said.cue.is_unsure):
        return Setting(is_talk=True)
    if said and not (said.cue.mood == "plan" and said.cue.verb.name == "order" and not said.cue.is_own):
        what = said.things[-1].what if said.things else ""
        name = names.read(what, vocabulary)
        if name.is_identified and not name.is_whole and name.kind != "measure":
            return Setting(_DETAILS)
        return Setting(said.cue._replace(is_active=True, rest="", before=""), group="" if name.is_vague else what)
    if _OF_ORDERS.search(clause) and not re.search(r"(?i)\b(?:not|to be)\b", clause):
        return Setting(_DONE)
    return Setting(is_talk=bool(_ONLY_TALK.search(clause)) and len(clause.split()) <= 12 and intro.endswith(":"))
