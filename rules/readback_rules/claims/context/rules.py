"""Loads the context rules, and finds their triggers in a sentence."""

import functools
import re
import tomllib
from collections.abc import Iterator
from importlib import resources
from typing import Literal, NamedTuple

import msgspec

from readback_rules.events import Act, Certainty

Role = Literal["skip", "separator", "break", "auxiliary", "verb", "modifier", "heading"]
# The first that applies to a thing decides, so a failure outranks all else.
Meaning = Literal["failed", "topic", "unsure", "negated", "other", "history", "condition", "plan", "done", "today", ""]
Form = Literal["base", "past", "ing", "state"]


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    role: Role
    example: str
    reads: str
    pattern: str = ""
    verbs: str = ""
    means: Meaning = ""
    act: Act | Literal["change", ""] = ""
    certainty: Certainty = "stated"
    direction: Literal["forward", "both"] = "forward"
    scope: Literal["phrase", "clause", "sentence"] = "clause"


class Trigger(NamedTuple):
    rule: Rule
    start: int
    end: int
    word: str  # a verb's base form
    form: Form


class Rules:
    def __init__(self, rules: list[Rule]) -> None:
        self.all = rules
        self._headings = [(rule, re.compile(_pattern(rule), re.I)) for rule in rules if rule.role == "heading"]
        self._forms = {rule.id: dict(_forms(rule.verbs)) for rule in rules}
        inline = [(place, rule) for place, rule in enumerate(rules) if rule.role != "heading"]
        either = "|".join(f"(?P<r{place}>{_pattern(rule)})" for place, rule in inline)
        # A trigger never begins or ends inside a word, and "self-discontinued" or "add-on" is one word.
        self._any = re.compile(rf"(?:(?<![\w'-])|(?=\W|n't))(?:{either})(?:(?![\w'-])|(?<=\W)|(?=n't))", re.I)

    def triggers(self, sentence: str) -> Iterator[Trigger]:
        """Where two rules match at one place, the earlier rule wins."""
        for found in self._any.finditer(sentence):
            rule, written = self.all[int(str(found.lastgroup)[1:])], found[0].lower()
            word, form = self._forms[rule.id].get(written, (written, "state"))
            yield Trigger(rule, found.start(), found.end(), word, form)

    def of_heading(self, heading: str) -> Rule | None:
        return next((rule for rule, pattern in self._headings if pattern.search(heading)), None)


@functools.cache
def built_in() -> Rules:
    tables = tomllib.loads((resources.files("readback_rules.claims") / "data" / "context.toml").read_text("utf-8"))
    return Rules([msgspec.convert({"id": name, **table}, Rule) for name, table in tables.items()])


def _pattern(rule: Rule) -> str:
    if rule.verbs:
        return "|".join(sorted(dict(_forms(rule.verbs)), key=len, reverse=True))
    return re.sub(r"\s*\n\s*", "|", rule.pattern.strip())


def _forms(verbs: str) -> Iterator[tuple[str, tuple[str, Form]]]:
    """From `order`, `put_in:put` or `give:gave:given`, each written form with its base form."""
    for entry in verbs.split():
        base, *irregular = entry.split(":")
        verb, _, particle = base.partition("_")
        stem = irregular[0][:-2] if irregular and irregular[0].endswith("ed") else verb.removesuffix("e")
        past = irregular or [re.sub(r"(?<=[^aeiou])y$", "i", stem) + "ed"]
        forms: list[tuple[str, Form]] = [(verb, "base"), (f"{stem}ing", "ing"), *((one, "past") for one in past)]
        yield from ((f"{written} {particle}".strip(), (verb, form)) for written, form in forms)
