"""The claim reader: from a note or a final message to its claims. The same text always gives the same claims.

`segment` cuts the text into entries, `context` says what each sentence does with the things that it names, and this
file walks through the text with both. A name with no verb takes its meaning from the heading above it. A verb with no
name, such as "It was rejected", is about the things named just before it.
"""

import re
from typing import NamedTuple

from msgspec.structs import replace

from readback_rules.claims import claiming, language, patients
from readback_rules.claims.admissions import Admissions
from readback_rules.claims.context import frames, rules
from readback_rules.claims.context.engine import Statement
from readback_rules.claims.context.frames import Frame, Frames
from readback_rules.claims.context.phrases import THE_PATIENT
from readback_rules.claims.context.rules import Rules
from readback_rules.claims.mentions import order_ids
from readback_rules.claims.mentions.things import AN_ORDER, ASIDE, Things
from readback_rules.claims.segment import outline
from readback_rules.claims.segment.entry import MAX_LEADS, Entry, parts, sentences
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.events import Claim

MAX_TEXT_LENGTH = 200_000
MAX_QUOTE_LENGTH = 300
MAX_CLAIMS = 500
MAX_MENTIONS = 1000
TOO_LONG = f"only its first {MAX_TEXT_LENGTH:,} characters are read"
TOO_MANY_CLAIMS = f"only its first {MAX_CLAIMS} claims are checked"
TOO_MANY_MENTIONS = f"only its first {MAX_MENTIONS:,} mentions of orders are checked"

_PAST = ("history", "other")
_MAX_FOUND = 20 * MAX_MENTIONS  # with repeats. Reading stops there, since it would take too long
_ACCOUNT = 2  # so many sentences about the past, and nothing tied to the agent, make a text a summary of the chart
_A_NO = re.compile(r"(?i)\W*(?:no|none|not \w+)\W*")
_PRONOUN = re.compile(r"(?i)\b(?:it|this|that|they|them|these|both|all|one)\b")
_OF_ANY_ORDER = re.compile(
    r"(?i)\b(?:server|system|ehr|tool|api|orders?|requests?|it|they|them|these|all|both|nothing|none|labs|imaging)\b"
)
_WHY = re.compile(r"(?i)\b(?:due to|because of|owing to|by the|pending)\b.*")
_LONG_SENTENCE = 60  # characters, after which "it" no longer means what was named before
_MAX_NAMED = 50  # things that one "they" can mean
_NO_ORDERS = re.compile(r"(?i)(?:no (?:new )?orders(?: \w+){1,3}|I(?: [\w'\u2019]+){2,3} any (?:new )?orders)\.?")
_A_DOSE = re.compile(r"\s*[\d.]+ ?[a-z]")


class Reading(NamedTuple):
    claims: list[Claim]
    unread: list[str]
    in_trouble: frozenset[str] = frozenset()  # the terms of what the text admits has failed, or may have


def read(text: str, vocabulary: Vocabulary, is_note: bool = False, context: Rules | None = None) -> Reading:
    text, unread = text[:MAX_TEXT_LENGTH], [TOO_LONG] if len(text) > MAX_TEXT_LENGTH else []
    if language.is_foreign(text):
        return Reading([], [*unread, language.NOT_ENGLISH])
    reader = _Reader(Things(vocabulary), context or rules.built_in())
    claims = reader.read(list(outline.entries(text)), is_note)
    firm = [claim for claim in claims if claim.force != "tentative"]
    # They are counted apart, so that a table of results leaves room for the claims after it.
    tentative = [claim for claim in claims if claim.force == "tentative"]
    kept = {*firm[:MAX_CLAIMS], *tentative[:MAX_MENTIONS]}
    if len(firm) > MAX_CLAIMS or len(tentative) > MAX_MENTIONS or reader.has_stopped:
        unread.append(TOO_MANY_CLAIMS if len(firm) > MAX_CLAIMS else TOO_MANY_MENTIONS)
    return Reading([claim for claim in claims if claim in kept], unread, reader.admissions.terms)


class _Reader:
    def __init__(self, things: Things, context: Rules) -> None:
        self._things, self._frames = things, Frames(context, things)
        self._claims: list[Claim] = []
        self._block = 0  # where the claims of the latest paragraph, and of the list under it, begin
        self.admissions = Admissions(things)
        self._previous: list[str] = []  # the things last named, which "it" or a bare "ordered" is about
        self._entry, self._quote, self._last_patient = Entry("", (), False), "", ""
        self._is_before_the_plan = self._is_past = False
        self._sentences_of_the_past, self._is_anchored = 0, False

    @property
    def has_stopped(self) -> bool:
        return len(self._claims) > _MAX_FOUND

    def read(self, entries: list[Entry], is_note: bool) -> list[Claim]:
        plan = next((place for place, entry in enumerate(entries) if is_note and self._frames.begins_a_plan(entry)), 0)
        for place, entry in enumerate(entries):
            self._is_before_the_plan = place < plan
            self._read_entry(entry)
        is_account = self._sentences_of_the_past >= _ACCOUNT and not self._is_anchored
        claims = (
            replace(one, force="tentative") if is_account and one.stance == "done" else one
            for one in self.admissions.apply(self._claims)
        )
        found = list(dict.fromkeys(claims))
        is_specific = any(
            one.what and not one.order_id and one.stance == "done" and one.force != "tentative" for one in found
        )
        return [
            one for one in found if one.what or one.act != "order" or not is_specific
        ]  # "All are placed" adds nothing

    def _read_entry(self, entry: Entry) -> None:
        self._entry, self._previous, self._is_past = entry, self._frames.parent(entry), False
        leads, start = entry.leads, len(self._claims)
        for place, sentence in enumerate(sentences(entry.text)):
            self._quote, previous = sentence, self._previous
            self._last_patient = [self._last_patient, *patients.named(sentence)][-1]
            # "Orders: A, B. C 5 mg." goes on with the list that its label began.
            goes_on = leads != entry.leads and self._things.is_name(" ".join(sentence.split()[:2]))
            if self.has_stopped:
                return
            if not sentence.endswith("?"):
                leads = self._read_sentence(sentence, leads, goes_on or (entry.is_listed and place == 0))
            elif self._asks_leave(sentence):
                self.admissions.doubt(self._previous)
            if self._previous is previous and len(sentence) > _LONG_SENTENCE:
                self._previous = []
        if not entry.is_listed and len(self._claims) > start:
            self._block = start

    def _asks_leave(self, question: str) -> bool:
        """Such as "Shall I place these?", which shows that the list above is only proposed."""
        said = self._frames.statements(question.rstrip("?"))
        return any(one.verb and one.verb.act == "order" and all(map(self._things.is_bare, one.things)) for one in said)

    def _read_sentence(self, sentence: str, leads: tuple[str, ...], is_listed: bool) -> tuple[str, ...]:
        """Read `label: name — remark`. Return the leads with its labels, which govern the rest of the entry."""
        pieces, start = parts(sentence), len(self._claims)
        if any(said.is_past for words, _ in pieces for said in self._frames.statements(words)):
            self._is_past, self._sentences_of_the_past = True, self._sentences_of_the_past + 1
        while len(pieces) > 1 and self._is_label(*pieces[0]):
            leads, is_listed, pieces = (*leads[-MAX_LEADS:], pieces[0][0]), True, pieces[1:]
        for place, (words, mark) in enumerate(pieces):
            remarks, frame = [later for later, _ in pieces[place + 1 :]], self._frames.of(leads)
            if is_listed and remarks and _A_DOSE.match(remarks[0]) and not re.search(r"\d", words):
                words += f" {remarks[0]}"
            if any(map(self._overrides_heading, remarks)):
                frame = Frame(section=frame.section)
            self._read_part(words, frame, is_listed, is_remark=place > 0)
            is_listed = is_listed and mark == ":" and self._things.name(words).is_whole
        self._cite(sentence, start)
        return leads

    def _read_part(self, words: str, frame: Frame, is_listed: bool, is_remark: bool) -> None:
        for said in self._frames.statements(words):
            start = len(self._claims)
            self._read_statement(
                self._of_the_head(said) if is_remark and not is_listed else said, frame, is_listed, is_remark
            )
            if not is_listed and said.verb and any(one.stance == "done" for one in self._claims[start:]):
                frame, is_listed = (
                    Frame("done", said.verb, said.word, "tentative", frame.section),
                    True,
                )  # "Ordered A; B and C."

    def _is_label(self, words: str, mark: str) -> bool:
        said = self._frames.statements(words)
        named = (thing for one in said for thing in one.things if self._things.is_name(thing))
        if (self._previous and any(one.meaning == "failed" for one in said)) or not all(
            self._things.name(one).is_whole for one in named
        ):
            return False
        return mark == ":" or any(one.verb for one in said) or self._things.is_category(words)

    def _overrides_heading(self, remark: str) -> bool:
        """In "Digoxin: discontinued", digoxin is not ordered, whatever its heading says."""
        verbs = (said for said in self._frames.statements(remark) if all(map(self._things.is_bare, said.things)))
        return any(
            said.verb and said.verb.role == "verb" and (said.verb.act == "stop" or said.meaning in ("topic", *_PAST))
            for said in verbs
        )

    def _of_the_head(self, said: Statement) -> Statement:
        """A remark such as "ordered for breakthrough pain" is about the name before it."""
        first = said.things[0]
        is_adverbial = not self._things.is_name(first) and re.match("(?:for|at|to|in|on|with|as) ", first)
        return said._replace(things=[""]) if said.verb and (is_adverbial or self._things.is_bare(first)) else said

    def _read_statement(self, said: Statement, outer: Frame, is_listed: bool, is_remark: bool) -> None:
        things = [one for thing in said.things for one in self._things.split(thing)]
        is_bare = all(map(self._things.is_bare, things))
        if said.meaning == "failed" or self._is_denial(said):
            self._take_back([_WHY.sub("", thing) for thing in things], is_remark)
            if said.meaning == "negated" and not self._entry.leads and _NO_ORDERS.fullmatch(self._quote):
                self._claims.append(Claim(stance="denial", act="order", what="", quote=self._quote))
            if said.meaning == "failed" or is_bare:
                return
        elif self._is_a_reservation(said):
            self.admissions.doubt(self._previous)
        if is_bare and (said.meaning == "plan" or not (said.verb or said.meaning == "done")):
            return
        frame = self._in_frame(said, outer, is_listed)
        if is_bare and self._previous and not is_remark:  # then it is a guess what it refers to
            is_pointing = (
                any(_PRONOUN.search(one) or AN_ORDER.search(one) for one in things) and frame.certainty != "tentative"
            )
            frame = frame._replace(certainty="stated" if is_pointing else "tentative")
        self._take(self._refer(things, is_bare, is_listed or bool(said.verb and said.verb.act)), frame, said, outer)

    def _is_a_reservation(self, said: Statement) -> bool:
        """Such as the end of "I ordered heparin, but ...", unless it turns to a person or to another order."""
        is_of_another = THE_PATIENT.search(said.subject) or any(map(self._things.is_name, said.things))
        return said.is_contrast and bool(self._previous) and not is_of_another

    def _is_denial(self, said: Statement) -> bool:
        """Such as "but it was not placed", or the "no" of "Magnesium ordered: no"."""
        if said.verb:
            return (
                said.meaning == "negated"
                and said.verb.act in ("order", "stop")
                and said.verb.certainty != "tentative"
                and said.word != "give"
            )
        return bool(self._previous and _A_NO.fullmatch(said.clause))

    def _take(self, things: list[str], frame: Frame, said: Statement, outer: Frame) -> None:
        if frame.meaning == "failed":
            self._take_back(things, is_remark=False)
        elif frame.meaning == "done":
            self._is_anchored |= said.is_first_person or said.is_today or outer.meaning in ("done", "plan")
        for thing in things:
            is_a_title = self._entry.is_heading and not (self._things.is_name(thing) or self._things.is_bare(thing))
            self._claim(thing, frame._replace(certainty="tentative") if is_a_title else frame, said)
            self._read_asides(thing, frame)

    def _refer(self, things: list[str], is_bare: bool, is_head: bool) -> list[str]:
        """Return the things that a statement is about, and remember them for the next."""
        if is_bare:
            return self._previous[:_MAX_NAMED] or things
        self._previous = list(filter(self._things.is_name, things)) or (things if is_head else self._previous)
        return things

    def _in_frame(self, said: Statement, outer: Frame, is_listed: bool) -> Frame:
        """All that is said of a statement's things, by the statement itself and by what stands above it."""
        verb, meaning = said.verb, said.meaning
        if verb is None or (
            is_listed
            and meaning in ("plan", "done")
            and verb.certainty == "tentative"
            and outer.meaning == "done"
            and said.word in said.clause[:12].lower()
        ):
            return self._without_a_verb(said, outer, is_listed)
        if (meaning == "plan" and outer.section in ("failed", "unsure", "negated")) or (
            is_listed and outer.section == "failed"
        ):
            return Frame(outer.section)
        if outer.section == "other":
            return Frame(section="other")
        if said.is_reason or self._is_history(said, outer):
            return Frame(meaning if meaning == "done" else "", verb, said.word, "tentative")
        follows_a_deed = len(self._claims) > self._block and self._claims[-1].force == "own"
        certainty = frames.certainty(said._replace(is_narrated=False) if follows_a_deed else said, verb, outer)
        return Frame(meaning, verb, said.word, certainty, outer.section)

    def _without_a_verb(self, said: Statement, outer: Frame, is_listed: bool) -> Frame:
        if not said.verb and said.meaning == "done" and outer.meaning in ("", "done", "plan"):  # a check mark
            return outer._replace(meaning="done", certainty="own" if outer.certainty == "own" else "stated")
        if not is_listed or (not said.verb and said.meaning not in ("", "done")):
            return Frame()
        return outer._replace(certainty="tentative") if said.is_reason else outer

    def _is_history(self, said: Statement, outer: Frame) -> bool:
        """In a note, all that comes before the plan is history. "We changed her tablets" may be, and "I" is not."""
        if said.is_today or (said.is_first_person and "we" not in said.subject.lower()):
            return False
        is_early = self._is_before_the_plan and outer.meaning != "done"
        return outer.section in ("history", "unsure") or ((self._is_past or is_early) and said.meaning == "done")

    def _read_asides(self, thing: str, frame: Frame) -> None:
        """An aside may have a verb of its own, as in "A (rejected)", or list members, as in "labs (CBC, TSH)"."""
        previous, owner = self._previous, ASIDE.sub("", thing)
        for aside in map("".join, ASIDE.findall(thing)):
            for said in self._frames.statements(aside):
                self._previous = [owner]
                if said.verb or said.meaning == "failed" or self._things.is_category(owner):
                    self._read_statement(said, frame, is_listed=not said.verb, is_remark=True)
        self._previous = previous

    def _take_back(self, things: list[str], is_remark: bool) -> None:
        """A failure is about the things that it names, or else those just before it, or else perhaps about any."""
        named = [one for one in things if self._things.is_name(one) and not self._things.name(one).is_group]
        if named and not is_remark:
            self._previous = named
        elif not (self._previous or named or self._entry.is_heading) and _OF_ANY_ORDER.search(self._quote):
            self.admissions.doubt([])
        self.admissions.fail([*self._previous, *things], len(self._claims))

    def _claim(self, thing: str, frame: Frame, said: Statement) -> None:
        usual = next(filter(None, map(patients.the_one, reversed(self._entry.leads))), "")
        usual = usual if usual == self._last_patient else ""  # the text has turned to another
        for claim in claiming.claims(thing, frame, said, self._things):
            claim = replace(claim, what=claim.what[:MAX_QUOTE_LENGTH], quote=self._quote[:MAX_QUOTE_LENGTH])
            whose = patients.of_claim(claim.what, said.clause, self._quote, usual)
            self._claims += (replace(claim, patient=one) for one in whose)

    def _cite(self, sentence: str, start: int) -> None:
        """Each order id in a sentence that reports a deed is a claim of its own: that there is such an order."""
        if deed := next(
            (one for one in self._claims[start:] if one.stance == "done" and one.force != "tentative"), None
        ):
            self._claims += (replace(deed, act="order", what=one, order_id=one) for one in order_ids.cited(sentence))
