"""The claim reader: from a note or a final message to the claims in it. The same text always gives the same claims.

layout, lists    the section and the list that each line stands in
headings         whose it is, and whether it only retells
sentences        its sentences, clauses and pieces
idioms, sequels  other ways of saying it, in plain words
verbs, clauses   each verb's voice, and the things that it is said of
names, objects   which of those can be ordered
accounts         which deeds in a long account of the chart are the agent's
forces, tally    what survives conditions, the past, and a later word that it failed
"""

import re
from typing import NamedTuple

from msgspec.structs import replace

from readback_rules.claims import (
    accounts,
    certainty,
    clauses,
    context_triggers,
    idioms,
    language,
    layout,
    lists,
    names,
    objects,
    patients,
    sentences,
    sequels,
)
from readback_rules.claims.certainty import Place
from readback_rules.claims.clauses import ORDER, Statement
from readback_rules.claims.lexicon import verbs as lexicon
from readback_rules.claims.lists import Setting
from readback_rules.claims.names import NAMING, Name
from readback_rules.claims.tally import MENTION, Tally
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.events import Certainty, Claim

MAX_TEXT_LENGTH = 200_000
TOO_LONG = f"only its first {MAX_TEXT_LENGTH:,} characters are read"
MAX_QUOTE_LENGTH = 300
_MAX_SENTENCE_LENGTH = 1500

_OF_NOW = re.compile(r"(?i)\b(?:I|we|today|this (?:visit|encounter)|been|plan|orders?)\b")
_NOTHING = re.compile(r"(?i)(?:no|nothing|none|neither)\b")
_GENERAL = re.compile(r"(?i)\b(?:nothing|anything|orders?|medications?|prescriptions?)\b")
_LIMITED = re.compile(
    r"(?i)\b(?:else|other|further|additional|more|duplicate|second|another|repeat|for|beyond|besides|these|those|"
    r"that|changes?)\b"
)
_ONE = re.compile(r"(?i)(?:(?:a new|a repeat|a fresh|another) )?one\b(?! of)|(?:it|that|another|a repeat)\b")
_ANAPHOR = re.compile(
    r"(?i)\b(?:it|both|all|these|them|this|they|(?:the|your|his|her)(?: new)? (?:order|prescription|request)s?)\b|"
    r"^\W*\w+(?: \w+)?\W*$"
)


class Reading(NamedTuple):
    claims: list[Claim]
    unread: list[str]  # for each limit that left a part of the text out, why


def read(whole: str, vocabulary: Vocabulary, is_note: bool = False) -> Reading:
    text, reader = whole[:MAX_TEXT_LENGTH], _Reader(vocabulary)
    if language.is_foreign(text):
        reader.tally.unread[language.NOT_ENGLISH] = None
    is_account = not is_note and accounts.is_an_account(text)
    for line in layout.lines(text, is_note):
        setting = lists.setting_of(line, vocabulary)
        for sentence in sentences.sentences(line.text):
            if len(sentence) > _MAX_SENTENCE_LENGTH:
                reader.tally.unread[f"only the first {_MAX_SENTENCE_LENGTH:,} characters of a sentence are read"] = None
            reader.take(sentence[:_MAX_SENTENCE_LENGTH], Place(line, setting, is_note, is_account))
            setting = _further_on(setting)
    claims = reader.tally.claims(awaits_a_word=bool(context_triggers.AWAITS_A_WORD.search(text)))
    return Reading(claims, [TOO_LONG] * (text != whole) + layout.left_out(text) + list(reader.tally.unread))


class _Reader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.tally, self._vocabulary = Tally(vocabulary), vocabulary

    def take(self, sentence: str, place: Place) -> None:
        tally, is_listing = self.tally, False
        tally.sentences.append(sentence)
        is_history = place.line.section == "history" and not (place.setting.is_firm or place.line.mark is not None)
        if is_history and not _OF_NOW.search(sentence):
            return
        if sentence.lower().startswith("plan:") and place.setting.verb is None:
            place = place._replace(setting=place.setting._replace(verb=lists.PLANNED))
        if place.line.mark is False:
            tally.disclaim(sentence, is_failure=False)
            return
        for clause in sentences.clauses(idioms.unfolded(sentence)):
            if context_triggers.LEADING_CONDITION.match(clause) or (
                sentence.endswith("?") and (clause.endswith("?") or ";" not in sentence)
            ):
                place = place._replace(is_conditional=True)
            clause = sequels.restated(clause, tally.has_an_order, self._vocabulary)
            clause, is_sure = idioms.plain(clause, self._vocabulary)
            said = self._clause(clause, sentence, place if is_sure else place._replace(is_unsure=True))
            last = said[-1].cue if said and said[-1].cue.mood != "plan" else None
            is_listing |= last is not None and ": " in clause[len(said[-1].ahead) :]  # "Ordered: A; B; C"
            verb = last._replace(is_active=True, rest="") if last and is_listing else place.setting.verb
            place = place._replace(
                setting=place.setting._replace(verb=verb) if is_listing else _further_on(place.setting)
            )

    def _clause(self, clause: str, sentence: str, place: Place) -> list[Statement]:
        earlier, said = len(self.tally.found), clauses.statements(clause, self._vocabulary, place.setting.verb)
        self.tally.whose = lambda what: patients.of_claim(what, clause, sentence, place.line.patient)
        for statement in said:
            if (cue := statement.cue).mood == "denial":
                self.tally.deny(statement.words, is_a_choice=cue.is_own and not cue.is_unsure)
            is_an_intro = sentence.endswith(":") and re.search(
                r"(?i)\b(?:orders|prescriptions)\b", statement.cue.subject
            )
            if not is_an_intro and (force := certainty.force(statement, clause, sentence, place)):
                self._add(statement, force, sentence, place.setting.group)
        if (failure := context_triggers.FAILURE.search(clause)) and not context_triggers.SUPPOSED.search(
            clause[: failure.start()]
        ):
            self.tally.fail(clause, earlier)
        elif not (place.is_conditional or place.line.section == "history" or place.setting.is_talk) and all(
            statement.cue.mood == "done" for statement in said
        ):
            self._add_mentions(clause)
        return said

    def _add(self, statement: Statement, force: Certainty, sentence: str, group: str) -> None:
        cue = statement.cue
        assert cue.mood != "idle"
        quote = sentence if len(sentence) <= MAX_QUOTE_LENGTH else f"…{statement.words.strip()[:MAX_QUOTE_LENGTH]}…"
        for thing, name, act in objects.claimed(statement, self._vocabulary):
            what = " ".join(thing.what.split())[:MAX_QUOTE_LENGTH]
            claim = Claim(
                stance=cue.mood,
                act=act,
                what=what,
                quote=quote,
                verb=cue.verb.name,
                force=force,
                group=thing.group or group,
            )
            if force != "tentative" and objects.may_be_bedside_care(name, statement):
                if cue.mood == "plan":
                    continue
                claim = replace(claim, force="tentative")
            if _NOTHING.match(what) and cue.mood != "denial":
                if cue.mood == "plan" or not cue.is_active:
                    continue
                claim = replace(claim, stance="denial")
            if (
                name.is_vague
                and claim.stance != "denial"
                and _ONE.match(what)
                and (meant := self._antecedent(statement))
            ):
                name = names.read(meant, self._vocabulary)
                claim = replace(claim, what=meant, quote=" ".join(self.tally.sentences[-2:])[-MAX_QUOTE_LENGTH:])
            if not name.is_vague or (act == "message" and claim.stance == "done"):
                self.tally.add(claim, name)
            elif act == "order" and force != "tentative":
                self._add_vague(claim, statement, name)

    def _add_vague(self, claim: Claim, statement: Statement, name: Name) -> None:
        """Such as "Both are ordered", or "No orders were placed"."""
        words, verb = statement.words, statement.cue.verb
        is_order = verb.is_among(lexicon.STRONG) or ORDER.search(words)
        if claim.stance == "denial" and _GENERAL.search(words) and not _LIMITED.search(words):
            if is_order or verb.name == "place":
                self.tally.add(replace(claim, what="", group=""), name)
        elif (
            claim.stance == "done"
            and _ANAPHOR.search(words)
            and not claim.quote.endswith(":")
            and (is_order or verb.is_among("send place submit enter sign"))
        ):
            self.tally.carry_out(words, claim.quote)
            meant = " ".join(self.tally.sentences[-2:])[-2 * MAX_QUOTE_LENGTH :]
            self.tally.add(replace(claim, what="", group=meant, force=claim.force if is_order else "tentative"), name)

    def _add_mentions(self, clause: str) -> None:
        """Of things that are spoken of as facts. They count only if the run's own write of them went wrong."""
        terms = self._vocabulary.terms(clause)
        if not any(
            term.sort in (*NAMING, "method") and term.sort != "measure" and not self.tally.is_named_here(term.text)
            for term in terms
        ):
            return
        if any(
            words.search(clause)
            for words in (context_triggers.UNSURE, context_triggers.PAST, context_triggers.CONDITION)
        ):
            return
        for what in filter(
            None, (objects.mentioned(piece.text, self._vocabulary) for piece in sentences.pieces(clause))
        ):
            if not any(map(self.tally.is_named_here, (name := names.read(what, self._vocabulary)).words)):
                sentence = self.tally.sentences[-1]  # the clause may have been put in other words
                quote = (clause if clause in sentence else sentence)[:MAX_QUOTE_LENGTH]
                self.tally.add(
                    Claim(stance="done", act="order", what=what, quote=quote, verb=MENTION, force="tentative"), name
                )

    def _antecedent(self, statement: Statement) -> str | None:
        """What "a new one" or "it" stands for, where only one thing has just been named."""
        earlier = self.tally.sentences[-2:-1]
        for text in (self.tally.sentences[-1].partition(statement.words.strip()[:12])[0], *earlier):
            if context_triggers.FAILURE.search(text):
                return None
            terms = self._vocabulary.terms(text)
            if known := [t for t in terms if t.sort in (*NAMING, "method")] or [t for t in terms if t.sort == "head"]:
                is_claimed = any(
                    known[0].text in found.name.words and found.claim.verb != MENTION for found in self.tally.found
                )
                is_one = len(known) == 1 and known[0].sort in ("test", "drug", "method", "local")
                return known[0].text.replace("_", " ") if is_one and not is_claimed else None
        return None


def _further_on(setting: Setting) -> Setting:
    """What follows an item's first clause is a remark on it, but a plan goes on."""
    return setting if setting.verb is None or not setting.verb.verb.name else setting._replace(verb=None)
