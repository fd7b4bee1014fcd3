"""Where something was sent or put. A pharmacy is no part of an order's name, and a handout takes no orders."""

import re

from readback_rules.claims import names
from readback_rules.claims.lexicon import verbs as lexicon
from readback_rules.claims.verbs import VERBS, Verb
from readback_rules.claims.vocabulary import Vocabulary

_PLACE = re.compile(r"(?i)\b(to|at|with|into|via|through) (\S+).*?(?= for\b|$)")
_PHARMACY = re.compile(r"(?i)\b(?:pharmac(?:y|ies|ist)|chemist|drug ?store|cvs|walgreens)\b")
_DEFINITE = re.compile(r"(?i)\s*(?:the|your|his|her|this)\b")
_TEXTS = (
    r"(?:instructions?|directions|notes?|handouts?|leaflets?|summary|avs|letters?|comments?|sig|label|paperwork|"
    r"documentation|hand-?off|sign-?out|reminders?|checklist|materials|sheet|diary|warnings?|advice|guidance|list)"
)
_INTO_A_TEXT = re.compile(
    rf"(?i)\b(?:to|into|in|on) (?:(?!(?:for|with|per|as|and|to|in|on)\b)[\w'/-]+ ){{0,4}}{_TEXTS}\b"
    r"(?! (?:below|above))"
)
_OF_THE_CHART = re.compile(r"(?i)\b(?:allerg\w+|problem|orders?|wait(?:ing)?)[ -]list$")
_A_TEXT = re.compile(
    rf"(?i)\s*+(?:(?!(?:for|with|to|per|and)\b)[\w'-]+ ){{0,3}}{_TEXTS}(?: (?:about|on|for|to|that)\b|\W*$)"
)
_AN_AIM = re.compile(r"(?i)\s*(?:(?:an?|the|her|his|your) )?(?:\S+ )?(?:goal|target)\b")
_MORE_THAN_WORDS = re.compile(r"(?i)\b(?:orders?|prescriptions?|referrals?|with)\b|\([^)]*$")


def without_place(what: str, verb: Verb, vocabulary: Vocabulary) -> str:
    """Of "your prescription to the pharmacy", the first two words."""
    if not (place := _PLACE.search(what)) or not (before := what[: place.start()]).strip():
        return what
    sent, there = names.read(before, vocabulary), names.read(place[0], vocabulary)
    if not sent.words <= {"referral", "medication"} or place[2].lower() in VERBS or there.kind == "drug":
        return what
    if _PHARMACY.search(place[0]):
        is_a_place = "referral" not in sent.words
    elif not verb.is_among(lexicon.SENDING) or place[1].lower() == "with":
        is_a_place = False
    elif "referral" in sent.words:  # "a referral to the sleep clinic" has no other name
        is_a_place = bool(_DEFINITE.match(before)) and not there.is_known
    else:
        is_a_place = not there.is_known or (bool(_DEFINITE.match(before)) and there.sorts == {"specialty"})
    return before + what[place.end() :] if is_a_place else what


def only_written(things: list[str], verb: Verb) -> list[bool]:
    """Which of a verb's things are words that were put into a text. In "A and B to the note", both are."""
    if not verb.is_among(lexicon.WRITING):
        return [False] * len(things)
    found, is_shared = [], False
    for what in reversed(things):
        if into := _INTO_A_TEXT.search(what):
            is_shared = not _OF_THE_CHART.search(into[0]) and not _MORE_THAN_WORDS.search(what[: into.start()])
        is_words = is_shared and (bool(into) or not _MORE_THAN_WORDS.search(what))
        found.append(is_words or bool(_AN_AIM.match(what) or (_A_TEXT.match(what) and not into and "list" not in what)))
    return found[::-1]
