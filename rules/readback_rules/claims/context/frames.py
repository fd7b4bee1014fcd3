"""What the headings, lead-ins and labels above an entry say of the things in it."""

import re
from typing import NamedTuple

from readback_rules.claims.context import engine
from readback_rules.claims.context.engine import Statement
from readback_rules.claims.context.phrases import THE_PATIENT
from readback_rules.claims.context.rules import Meaning, Rule, Rules
from readback_rules.claims.mentions.things import AN_ORDER, Things
from readback_rules.claims.segment.entry import Entry, parts, sentences
from readback_rules.events import Certainty

_MAX_HEADING_WORDS = 10


class Frame(NamedTuple):
    """What is said of a thing that has no verb of its own."""

    meaning: Meaning = ""
    verb: Rule | None = None
    word: str = ""
    certainty: Certainty = "tentative"
    section: Meaning = ""  # history, advice or failures, which also governs sentences that do have a verb


class Frames:
    def __init__(self, rules: Rules, things: Things) -> None:
        self._rules, self._things = rules, things
        self._frames: dict[tuple[str, ...], Frame] = {(): Frame()}
        self._statements: dict[str, list[Statement]] = {}

    def statements(self, words: str) -> list[Statement]:
        if words not in self._statements:
            self._statements[words] = engine.statements(words, self._rules, self._things)
        return self._statements[words]

    def begins_a_plan(self, entry: Entry) -> bool:
        title, colon, _ = entry.text[:40].partition(":")
        heading = self._rules.of_heading(title) if entry.is_heading or colon else None
        return heading is not None and heading.means == "plan"

    def of(self, leads: tuple[str, ...]) -> Frame:
        """The nearest lead that says anything decides. One such as "Labs" says nothing, and inherits the one above."""
        if leads not in self._frames:
            self._frames[leads] = self._under(self.of(leads[:-1]), leads[-1])
        return self._frames[leads]

    def _under(self, outer: Frame, lead: str) -> Frame:
        words = "".join(sentences(lead)[-1:]).rstrip(": ")
        statements = self.statements(words)
        said = next((one for one in reversed(statements) if one.meaning != "plan" and one.verb), statements[-1])
        heading = self._rules.of_heading(words) if len(words.split()) <= _MAX_HEADING_WORDS or words != lead else None
        if governing := self._governing(outer, said, heading):
            return Frame(governing, section=governing)
        if words.endswith((" for", " by")) or any(map(self._is_one_order, said.things)):
            return Frame(section=outer.section)  # what stands under an order, or under "Referred for", is a remark
        is_a_deed = said.verb and said.verb.act and said.verb.certainty != "tentative"
        if said.verb and is_a_deed and not (heading and said.meaning == "plan"):
            return self._of_verb(outer, said, said.verb)
        if heading and outer.section != "failed":
            return Frame(heading.means, certainty=heading.certainty, section=_section(heading.means))
        return (
            outer
            if not said.meaning or outer.section == "failed"
            else Frame(said.meaning, section=_section(said.meaning) or outer.section)
        )

    def _governing(self, outer: Frame, said: Statement, heading: Rule | None) -> Meaning:
        """Another's account holds for all under it. Advice and failures do too, unless the lead reports orders."""
        if "other" in (outer.section, heading and heading.means) and not (
            said.is_first_person and said.meaning == "done"
        ):
            return "other"
        is_of_orders = said.verb and said.verb.certainty == "own" and said.meaning == "done"
        return heading.means if heading and heading.means in ("failed", "unsure") and not is_of_orders else ""

    def parent(self, entry: Entry) -> list[str]:
        """The order that an item stands under, as "Status: failed" may."""
        above = parts("".join(entry.leads[-1:])) if entry.is_listed else []
        return [
            thing
            for words, _ in above[:2]
            for said in self.statements(words)
            for thing in said.things
            if self._is_one_order(thing)
        ]

    def _is_one_order(self, words: str) -> bool:
        name = self._things.name(words)
        return name.is_identified and not name.is_whole and name.sorts != {"specialty"}

    def _of_verb(self, outer: Frame, said: Statement, verb: Rule) -> Frame:
        """Under "I placed these orders:" stand orders, and under "I created a daily routine:" something else."""
        is_past = outer.section in ("history", "other") and not (said.is_first_person or said.is_today)
        meaning = "history" if is_past else said.meaning
        things = self._things
        is_of_orders = all(
            things.is_bare(one) or things.is_category(one) or AN_ORDER.search(one) for one in said.things
        )
        is_sure = is_of_orders or verb.certainty == "own" or verb.act == "record"
        return Frame(
            meaning, verb, said.word, certainty(said, verb, outer) if is_sure else "tentative", _section(meaning)
        )


def _section(meaning: Meaning) -> Meaning:
    return meaning if meaning in ("failed", "unsure", "negated", "history", "other") else ""


def certainty(said: Statement, verb: Rule, frame: Frame) -> Certainty:
    """How plainly a statement says that the agent itself put something in the record."""
    if said.meaning == "plan":
        return "stated"
    if verb.certainty == "tentative":
        return "tentative"
    names_an_order = bool(AN_ORDER.search(said.clause))
    if said.is_narrated and not said.is_today and frame.meaning not in ("plan", "done"):
        is_plain = (
            verb.certainty == "own"
            and not THE_PATIENT.search(said.subject)
            and not re.search(" and (?:was|were|has|then|showed) ", said.clause)
        )
        return "own" if is_plain else "stated" if names_an_order else "tentative"
    is_agents = (said.is_first_person or frame.meaning == "done") and said.word not in ("give", "hold")
    return "own" if is_agents or names_an_order else verb.certainty
