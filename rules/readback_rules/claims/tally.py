"""The claims of a text so far, and what the text takes back."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from readback_rules.claims import context_triggers, names, sentences
from readback_rules.claims.names import NAMING, Name
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.events import Claim

MENTION = "mention"  # the verb of a claim that has none that the reader knows
MAX_CLAIMS = 500
MAX_MENTIONS = 1000  # counted apart, so that a table of results leaves room for the claims after it
TOO_MANY_CLAIMS = f"only its first {MAX_CLAIMS} claims are checked"
ALL = re.compile(r"(?i)\b(?:all|none|neither|both|nothing)\b")
_THE_REST = re.compile(
    r"(?i)\b(?:else|other|further|additional|more|duplicate|second|another|repeat|beyond|besides|changes?)\b"
)
_OF_THE_CHART = re.compile(r"(?i)^\W*no \w|\b(?:allerg\w+|interactions?|contraindications?|history)\b")


@dataclass(slots=True, eq=False)
class Found:
    claim: Claim
    name: Name
    sentence: int
    telling: frozenset[str]  # the words by which the text can take it back


class Tally:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.found: list[Found] = []
        self.sentences: list[str] = []
        self.whose: Callable[[str], list[str]] = lambda what: [""]  # a thing is, in the clause that is being read
        self.has_an_order = False  # the text has said that one was placed
        self.unread: dict[str, None] = {}  # why something was left out
        self._vocabulary = vocabulary
        self._firm = 0
        self._mentions = Counter[tuple[str, str]]()  # by thing and patient
        self._disclaimed: set[str] = set()
        self._has_failure = False

    def add(self, claim: Claim, name: Name) -> None:
        self.has_an_order |= (claim.stance, claim.act) == ("done", "order") and claim.force in ("own", "stated")
        for patient in self.whose(claim.what):
            if self._takes(own := replace(claim, patient=patient)):
                self.found.append(Found(own, name, len(self.sentences), _telling(name)))

    def _takes(self, claim: Claim) -> bool:
        """Count it, if there is room. To leave out a thing that has been mentioned before loses nothing."""
        if claim.force != "tentative":
            self._firm += 1
            if self._firm > MAX_CLAIMS:
                self.unread[TOO_MANY_CLAIMS] = None
            return self._firm <= MAX_CLAIMS
        mention = claim.what, claim.patient
        if has_room := self._mentions.total() < MAX_MENTIONS:
            self._mentions[mention] += 1
        elif mention not in self._mentions:
            self.unread[f"only its first {MAX_MENTIONS:,} mentions of drugs and tests are checked"] = None
        return has_room

    def is_named_here(self, word: str) -> bool:
        return any(word in found.name.words for found in self.found[-20:] if found.sentence == len(self.sentences))

    def carry_out(self, words: str, quote: str) -> None:
        """With "Both are ordered", the plans before it become deeds."""
        for found in self.found:
            if found.claim.stance == "plan" and (found.sentence >= len(self.sentences) - 1 or ALL.search(words)):
                found.claim = replace(found.claim, stance="done", quote=f"{found.claim.quote} {quote}")

    def fail(self, clause: str, earlier: int) -> None:
        """What a clause says has failed is no longer claimed. What it claims after that stands. `earlier` is how many
        claims came before it."""
        pieces, self._has_failure = [piece.text for piece in sentences.pieces(clause)] or [clause], True
        place = next((place for place, piece in enumerate(pieces) if context_triggers.FAILURE.search(piece)), 0)
        later, own = " ".join(pieces[place + 1 :]), self.found[earlier:]
        kept = [found for found in own if found.claim.what and found.claim.what[:15] in later]
        self.found = [found for found in self.found if found not in kept]
        words = pieces[place] if self._names_something(pieces[place]) else " ".join(pieces[: place + 1])
        self.disclaim(words, bool(context_triggers.OF_AN_ORDER.search(clause) or own) or len(clause.split()) <= 3)
        self.found += kept

    def deny(self, words: str, is_a_choice: bool) -> None:
        """Leaving a drug alone does not take back its level, and "no allergies are listed" takes back nothing."""
        name = names.read(words, self._vocabulary)
        other = {"drug": "test", "test": "drug"}.get(name.kind) if is_a_choice else None
        kept = [found for found in self.found if found.name.kind == other]
        is_of_the_chart = _OF_THE_CHART.search(words) and not context_triggers.OF_AN_ORDER.search(words)
        before = self.found
        self.disclaim(words, is_failure=not (is_a_choice or is_of_the_chart))
        self.found = [found for found in before if found in kept or found in self.found] if kept else self.found

    def disclaim(self, words: str, is_failure: bool) -> None:
        """A failure that names nothing is that of what was claimed just before."""
        terms = {term.text for term in self._vocabulary.terms(words) if term.sort not in ("site", "class")}
        self._disclaimed |= terms
        standing, is_named = [one for one in self.found if one.claim.stance != "denial"], self._names_something(words)
        gone = [
            one for one in standing if one.telling & terms or ("referral" in terms & one.name.words and not is_named)
        ]
        if standing and not gone and is_failure and not is_named and not _THE_REST.search(words):
            last = standing[-1].sentence
            gone = [one for one in standing if ALL.search(words) or one.sentence == last >= len(self.sentences) - 2]
        self.found = [found for found in self.found if found not in gone]

    def claims(self, awaits_a_word: bool) -> list[Claim]:
        return list(dict.fromkeys(found.claim for found in self.found if self._stands(found, awaits_a_word)))

    def _stands(self, found: Found, awaits_a_word: bool) -> bool:
        claim, others = found.claim, (other for other in self.found if other is not found)
        is_doubted = awaits_a_word or bool(found.telling & self._disclaimed)
        if claim.stance == "plan":
            return not is_doubted
        if claim.force == "tentative":
            is_only_planned = any(
                other.claim.stance != "done" and other.name.words & found.name.words for other in others
            )
            return not (is_doubted or self._has_failure or is_only_planned)
        if claim.what:
            return True
        if claim.stance == "denial":
            return not any(other.claim.stance == "done" and other.claim.force != "tentative" for other in others)
        return not self._has_failure

    def _names_something(self, words: str) -> bool:
        return any(term.sort in (*NAMING, "method") for term in self._vocabulary.terms(words))


def _telling(name: Name) -> frozenset[str]:
    known = frozenset(term.text for term in name.terms if term.sort in (*NAMING, "method"))
    return known or frozenset(term.text for term in name.terms if term.sort in ("word", "procedure")) or name.words
