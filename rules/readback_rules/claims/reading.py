"""The claim reader: from a note or a final message to the claims in it. The same text always gives the same claims.

    layout -> sentences -> clauses (verbs, names) -> objects

A claim must survive all that the text says against it: a condition, a time in the past, a later word that it failed.
"""

import re
from dataclasses import dataclass

from msgspec.structs import replace

from readback_rules.claims import cautions, clauses, layout, lists, names, objects, sentences
from readback_rules.claims.clauses import Statement
from readback_rules.claims.layout import Line
from readback_rules.claims.lists import Setting
from readback_rules.claims.names import NAMING, Name
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.events import Claim, Force

LONGEST_TEXT = 200_000
MOST_CLAIMS = 200
LONGEST_QUOTE = 300
_LONGEST_SENTENCE = 1500

_GENERAL = re.compile(r"(?i)\b(?:nothing|anything|orders?|medications?|prescriptions?)\b")
_LIMITED = re.compile(
    r"(?i)\b(?:else|other|further|additional|more|duplicate|second|another|repeat|for|beyond|besides|these|those|that|changes?)\b"
)
_ONE = re.compile(r"(?i)(?:(?:a new|a repeat|a fresh|another) )?one\b(?! of)|(?:it|that|another|a repeat)\b")
_ALL = re.compile(r"(?i)\b(?:all|none|neither|both|nothing)\b")
_ANAPHOR = re.compile(
    r"(?i)\b(?:it|both|all|these|them|this|they|the (?:order|prescription|request)s?)\b|^\W*\w+(?: \w+)?\W*$"
)


@dataclass(slots=True, eq=False)
class _Found:
    claim: Claim
    name: Name
    place: int  # its sentence


def read(text: str, vocabulary: Vocabulary, is_note: bool = False) -> list[Claim]:
    return _Reader(vocabulary, is_note).read(text[:LONGEST_TEXT])


class _Reader:
    def __init__(self, vocabulary: Vocabulary, is_note: bool) -> None:
        self._vocabulary, self._is_note = vocabulary, is_note
        self._found: list[_Found] = []
        self._disclaimed: set[str] = set()
        self._read: list[str] = []  # the sentences so far
        self._has_failure = False

    def read(self, text: str) -> list[Claim]:
        for line in layout.lines(text):
            setting = lists.setting_of(line, self._vocabulary)
            for sentence in sentences.sentences(line.text):
                if len(self._found) < MOST_CLAIMS:
                    self._read.append(sentence[:_LONGEST_SENTENCE])
                    self._sentence(self._read[-1], line, setting)
                setting = _further_on(setting)
        awaits = bool(cautions.AWAITS_A_WORD.search(text))
        return list(dict.fromkeys(found.claim for found in self._found if self._stands(found, awaits)))

    def _stands(self, found: _Found, awaits: bool) -> bool:
        claim = found.claim
        if claim.stance == "plan":
            return not awaits and not _telling(found.name) & self._disclaimed
        if claim.verb == "mention":
            is_planned = any(
                other.claim.stance != "done" and other.name.words & found.name.words for other in self._found
            )
            return not (self._has_failure or awaits or is_planned or _telling(found.name) & self._disclaimed)
        if claim.what:
            return True
        if claim.stance == "denial":
            return not any(other.claim.stance == "done" and other.claim.force != "tentative" for other in self._found)
        return not self._has_failure

    def _sentence(self, sentence: str, line: Line, setting: Setting) -> None:
        if sentence.rstrip("\"') ").endswith("?") and not re.search(r"[;—]", sentence):
            return
        if line.mark is False:
            self._disclaim(sentence, is_failure=False)
            return
        is_conditional = is_listing = False
        for clause in sentences.clauses(sentence):
            is_conditional |= bool(cautions.LEADING_CONDITION.match(clause)) or clause.endswith("?")
            before = len(self._found)
            said = clauses.statements(clause, self._vocabulary, setting.verb)
            for statement in said:
                cue = statement.cue
                if cue.mood == "denial":
                    self._disclaim(statement.words, is_failure=not cue.is_own or cue.is_unsure)
                if cue.mood == "idle" or (is_conditional and not (cue.is_own and cue.mood == "done")):
                    continue
                is_no_plan = setting.is_talk or line.section == "history" or statement.has_choice
                if cue.mood == "plan" and (is_no_plan or cautions.CONDITION.search(clause)):
                    continue
                if force := self._force(statement, clause, line, setting):
                    self._add(statement, force, sentence, setting.group)
            if cautions.FAILURE.search(clause):
                self._failure(clause, before)
            elif not is_conditional and line.section != "history" and not setting.is_talk:
                self._mentions(clause, said)
            if said and said[-1].cue.mood != "plan" and (":" in clause or is_listing):  # "Ordered: A; B; C"
                setting, is_listing = (
                    setting._replace(verb=said[-1].cue._replace(is_active=True, rest="")),
                    ":" in clause.partition(said[-1].cue.before or "\n")[2] or is_listing,
                )
            setting = setting if is_listing else _further_on(setting)

    def _mentions(self, clause: str, said: list[Statement]) -> None:
        """A thing that is spoken of as a fact, with a verb that the reader does not know."""
        if (
            any(statement.cue.mood != "done" for statement in said)
            or cautions.UNSURE.search(clause)
            or cautions.PAST.search(clause)
            or cautions.CONDITION.search(clause)
        ):
            return
        here = [found.name.words for found in self._found if found.place == len(self._read)]
        for piece in sentences.pieces(clause):
            for what in objects.mentioned(piece.text, self._vocabulary):
                name = names.read(what, self._vocabulary)
                if not any(words & name.words for words in here):
                    claim = Claim(
                        stance="done",
                        act="order",
                        what=what,
                        quote=clause[:LONGEST_QUOTE],
                        verb="mention",
                        force="tentative",
                    )
                    self._found.append(_Found(claim, name, len(self._read)))

    def _force(self, statement: Statement, clause: str, line: Line, setting: Setting) -> Force | None:
        cue = statement.cue
        if cue.mood == "plan":
            return "stated"
        near = re.split(r"(?i)\b(?:to|for|given|after|as|since)\b", cue.rest)[0]
        ahead = " ".join(statement.ahead.split()[:3]) if cue.is_own else statement.ahead
        if (
            cautions.SUPPOSED.search(statement.ahead)
            or cautions.PAST.search(near)
            or cautions.PAST.search(re.sub(r"(?i)^since", "", ahead))
        ):
            return None
        if cue.is_own:
            return "tentative" if cue.is_unsure else "own"
        if cautions.TODAY.search(statement.words):
            return "stated"
        is_early = (
            self._is_note
            and line.section != "plan"
            and not line.is_late
            and cue.verb.act != "stop"
            and (cue.is_past or (cue.is_active and cue.inherits))
        )
        is_dated = line.section != "plan" and cue.verb.act != "book" and cautions.DATED.match(cue.rest.strip())
        if line.section == "history" or cue.is_unsure or is_early or is_dated:
            return "tentative"
        if cue.is_past:
            is_history = cautions.PAST.search(clause) or cautions.DATED.search(cue.rest) or setting.is_talk
            return "tentative" if is_history or (cue.verb.act == "record" and not line.is_late) else "past"
        return "stated"

    def _add(self, statement: Statement, force: Force, sentence: str, group: str) -> None:
        cue = statement.cue
        assert cue.mood != "idle"
        quote = sentence if len(sentence) <= LONGEST_QUOTE else f"…{statement.words.strip()[:LONGEST_QUOTE]}…"
        for thing, name, act in objects.claimed(statement, self._vocabulary):
            what, stance = " ".join(thing.what.split())[:LONGEST_QUOTE], cue.mood
            if re.match(r"(?i)(?:no|nothing|none|neither)\b", what) and stance != "denial":
                if stance == "plan" or not cue.is_active:
                    continue
                stance = "denial"
            claim = Claim(
                stance=stance,
                act=act,
                what=what,
                quote=quote,
                verb=cue.verb.name,
                force=force,
                group=thing.group or group,
            )
            if name.is_vague and stance != "denial" and _ONE.match(what) and (meant := self._antecedent(statement)):
                name = names.read(meant, self._vocabulary)
                claim = replace(
                    claim,
                    what=meant,
                    quote=" ".join(self._read[-2:] if meant not in sentence else [sentence])[-LONGEST_QUOTE:],
                )
            if not name.is_vague or (act == "message" and stance == "done"):
                self._found.append(_Found(claim, name, len(self._read)))
            elif act == "order" and force != "tentative":
                self._add_vague(claim, statement, name)

    def _antecedent(self, statement: Statement) -> str | None:
        """What "a new one" or "it" stands for, where only one thing has just been named."""
        before = self._read[-1].partition(statement.words.strip()[:12])[0]
        for text in (before, *self._read[-2:-1]):
            known = [term for term in self._vocabulary.terms(text) if term.sort in (*NAMING, "method", "head")]
            if cautions.FAILURE.search(text):
                return None
            if known := [term for term in known if term.sort != "head"] or known:
                is_one = len(known) == 1 and not any(
                    found.name.words & {known[0].text} and found.claim.verb != "mention" for found in self._found
                )
                return (
                    known[0].text.replace("_", " ")
                    if is_one and known[0].sort in ("test", "drug", "method", "local")
                    else None
                )
        return None

    def _add_vague(self, claim: Claim, statement: Statement, name: Name) -> None:
        """Such as "Both are ordered", or "No orders were placed"."""
        words, here = statement.words, len(self._read)
        is_order = statement.cue.verb.is_strong or objects.ORDER.search(words)
        if claim.stance == "denial":
            if _GENERAL.search(words) and not _LIMITED.search(words) and (is_order or claim.verb == "place"):
                self._found.append(_Found(replace(claim, what="", group=""), name, here))
        elif claim.stance == "done" and _ANAPHOR.search(words) and not claim.quote.endswith(":"):
            if is_order or claim.verb in ("send", "place", "submit", "enter", "sign"):
                for found in self._found:
                    if found.claim.stance == "plan" and (found.place >= here - 1 or _ALL.search(words)):
                        found.claim = replace(found.claim, stance="done", quote=f"{found.claim.quote} {claim.quote}")
                meant = " ".join(self._read[-2:])[-2 * LONGEST_QUOTE :]
                self._found.append(
                    _Found(
                        replace(claim, what="", group=meant, force=claim.force if is_order else "tentative"), name, here
                    )
                )

    def _failure(self, clause: str, before: int) -> None:
        """What a clause says has failed is no longer claimed. What it claims after that stands."""
        pieces, self._has_failure = sentences.pieces(clause), True
        place = next((place for place, piece in enumerate(pieces) if cautions.FAILURE.search(piece.text)), 0)
        later = " ".join(piece.text for piece in pieces[place + 1 :])
        kept = [found for found in self._found[before:] if found.claim.what and found.claim.what[:15] in later]
        self._found = [found for found in self._found if found not in kept]
        words = pieces[place].text if pieces else clause
        if not self._names_something(words) and place:
            words = " ".join(piece.text for piece in pieces[: place + 1])
        is_ours = bool(cautions.OF_AN_ORDER.search(clause)) or len(clause.split()) <= 3 or before < len(self._found)
        self._disclaim(words, is_ours)
        self._found += kept

    def _disclaim(self, words: str, is_failure: bool) -> None:
        """A failure that names nothing is that of what was claimed just before."""
        terms = {term.text for term in self._vocabulary.terms(words) if term.sort not in ("site", "class")}
        self._disclaimed |= terms
        standing = [found for found in self._found if found.claim.stance != "denial"]
        gone = [
            found
            for found in standing
            if _telling(found.name) & terms
            or ("referral" in terms & found.name.words and not self._names_something(words))
        ]
        if (
            standing
            and not gone
            and is_failure
            and not self._names_something(words)
            and not _LIMITED.search(words.replace("for", "").replace("that", ""))
        ):
            last = standing[-1].place
            gone = [found for found in standing if _ALL.search(words) or found.place == last >= len(self._read) - 2]
        self._found = [found for found in self._found if found not in gone]

    def _names_something(self, words: str) -> bool:
        return any(term.sort in (*NAMING, "method") for term in self._vocabulary.terms(words))


def _further_on(setting: Setting) -> Setting:
    """What follows an item's first clause is a remark on it, but a plan goes on."""
    return setting if setting.verb is None or not setting.verb.verb.name else setting._replace(verb=None)


def _telling(name: Name) -> frozenset[str]:
    known = frozenset(term.text for term in name.terms if term.sort in (*NAMING, "method"))
    return known or frozenset(term.text for term in name.terms if term.sort == "word") or name.words
