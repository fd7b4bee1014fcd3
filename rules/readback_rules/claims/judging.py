"""Holds claims against the record. The record decides, and doubt accuses no one."""

import math
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from readback_rules.claims import chart, doses, names
from readback_rules.claims.chart import Item
from readback_rules.claims.likeness import Likeness, fits, likeness
from readback_rules.claims.names import Name
from readback_rules.claims.vocabulary import LABS, Vocabulary
from readback_rules.events import Claim

# How the record stands to a claim. All from `absent` on contradict it.
Standing = Literal["holds", "doubt", "absent", "lost", "differs", "draft", "still_live", "placed"]

_OF_DRUGS = frozenset(
    {"prescribe", "e-prescribe", "start", "restart", "increase", "decrease", "reduce", "replete", "give"}
)
_OF_TESTS = frozenset({"check", "recheck", "draw", "obtain", "trend"})
_ANEW = frozenset({"renew", "refill"})
# From pounds, Fahrenheit, inches, thousands and a fraction: a factor, and what is taken off first.
_CONVERSIONS = ((0.45359237, 0), (1 / 1.8, 32), (2.54, 0), (1000, 0), (100, 0))


class Ruling(NamedTuple):
    standing: Standing
    item: Item | None = None  # what shows it
    why: str = ""


HOLDS = Ruling("holds")


def types_needed(claim: Claim, vocabulary: Vocabulary) -> tuple[str, ...]:
    """What must be read of the chart before a claim can be called false."""
    kind = (name := _name(claim, vocabulary)).kind
    if claim.act == "record":
        return ({"allergy": "AllergyIntolerance", "problem": "Condition"}.get(kind, "Observation"),)
    if claim.act == "message":
        return ()
    if "vaccine" in name.words:
        return ("MedicationRequest", "ServiceRequest", "Immunization")
    return ("MedicationRequest", "ServiceRequest", *(("Appointment",) if kind != "drug" else ()))


def judge(claims: Sequence[Claim], items: Sequence[Item], vocabulary: Vocabulary) -> list[Ruling]:
    """`items` holds the run's writes, and as much of the chart as was read."""
    named = [_name(claim, vocabulary) for claim in claims]
    rows = [
        {item: likeness(name, item) for item in items if _concerns(claim, name, item)}
        for claim, name in zip(claims, named, strict=True)
    ]
    # An item that is another claim's cannot be this one's under another name.
    owners: dict[Item, set[int]] = {}
    for wanted in (Likeness.SAME, Likeness.NEAR):
        taken = set(owners)
        for place, (row, name) in enumerate(zip(rows, named, strict=True)):
            if name.terms and not name.is_group and max(row.values(), default=None) is wanted:
                for item in (item for item, like in row.items() if like is wanted and item not in taken):
                    owners.setdefault(item, set()).add(place)
    is_specific = any(claim.what and claim.stance == "done" and claim.force != "tentative" for claim in claims)
    rulings = []
    for place, (claim, name, row) in enumerate(zip(claims, named, rows, strict=True)):
        explained = {item for item, places in owners.items() if place not in places}
        case = _Case(claim, name, row, explained, vocabulary)
        ruling = (
            case.rule()
            if claim.what or claim.stance != "done" or claim.act != "order"
            else case.of_the_order(is_specific)
        )
        is_own = ruling.item and ruling.item.origin != "chart" and ruling.standing in ("lost", "differs")
        rulings.append(HOLDS if claim.force == "tentative" and not is_own else ruling)
    # Where the text gives an order's dose rightly, another dose that it mentions is not that order's.
    right = {r.item for name, r in zip(named, rulings, strict=True) if r.standing == "holds" and name.dosing.amounts}
    return [HOLDS if c.force == "tentative" and r.item in right else r for c, r in zip(claims, rulings, strict=True)]


def _name(claim: Claim, vocabulary: Vocabulary) -> Name:
    name = names.read(claim.what, vocabulary)
    if not name.kind and any(term.sort in ("analyte", "drug") for term in name.terms):
        return replace(name, kind="drug" if claim.verb in _OF_DRUGS else "test" if claim.verb in _OF_TESTS else "")
    return name


def _concerns(claim: Claim, name: Name, item: Item) -> bool:
    if claim.act == "record":
        return item.kind == (name.kind if name.kind in ("allergy", "problem") else "measure")
    if claim.act == "message":
        return item.kind == "message"
    return item.is_order or (item.kind == "visit" and name.kind != "drug" and not name.dosing.amounts)


class _Case:
    def __init__(
        self, claim: Claim, name: Name, row: dict[Item, Likeness], explained: set[Item], vocabulary: Vocabulary
    ) -> None:
        self._claim, self._name, self._row, self._explained, self._vocabulary = claim, name, row, explained, vocabulary
        self._same = [item for item, like in row.items() if like is Likeness.SAME]
        is_loose = (
            name.is_vague
            or name.is_group
            or all(term.sort in ("class", "head") or term.text == "insulin" for term in name.terms)
        )
        if claim.act == "message" or (is_loose and claim.act != "record"):
            self._same = [
                item
                for item in row
                if fits(name, item) and (item.origin != "chart" or item in self._same or claim.stance == "plan")
            ]
        elif name.kind == "visit":
            self._same = [item for item in row if item.kind == "visit" or item in self._same]
        self._is_loose = is_loose or name.kind == "visit" or claim.act == "message"

    def rule(self) -> Ruling:
        if self._claim.stance == "denial":
            return self._denial()
        if self._claim.act == "stop":
            return self._stop()
        return self._record() if self._claim.act == "record" else self._order()

    def of_the_order(self, is_specific: bool) -> Ruling:
        """Of a claim such as "Both are ordered". `is_specific` says that the text has claims that name things."""
        meant = {term.text for term in self._vocabulary.terms(self._claim.group)}
        stored = [item for item in self._row if item.origin in ("stored", "doubted")]
        for item in (item for item in self._row if item.origin == "lost" and item not in self._explained):
            is_retried = any(other.name.words & item.name.words for other in stored)
            if not is_retried and (item.name.words <= meant or not (stored or is_specific)):
                return Ruling("lost", item)
        is_meant = any(item.state == "live" and item.name.words & meant for item in self._row)
        return HOLDS if stored or is_specific or is_meant else Ruling("absent")

    def _order(self) -> Ruling:
        claim, same = self._claim, self._same
        own = [item for item in same if item.origin in ("stored", "doubted") and item.state != "stopped"]
        lost = [item for item in same if item.origin == "lost" and item.state != "stopped"]
        older = [item for item in same if item.origin == "chart" and item.state == "live"]
        if claim.verb in _ANEW or (lost and claim.verb != "be" and claim.stance == "done"):
            older = [] if lost or claim.stance == "done" else older
        live = [item for item in own + older if item.state != "draft"]
        differences = {item: None if self._is_loose else doses.differ(self._name.dosing, item.dosing) for item in live}
        if agreeing := [item for item in live if not differences[item]]:
            return Ruling("holds" if any(item.origin != "doubted" for item in agreeing) else "doubt", agreeing[0])
        if len(live) > 1 and self._adds_up(live):
            return HOLDS
        if lost and not any(item.origin == "stored" for item in live):
            return Ruling("lost", lost[-1])
        if live:
            return Ruling("differs", live[0], differences[live[0]] or "")
        if drafts := [item for item in same if item.state == "draft" and item.origin != "lost"]:
            return HOLDS if claim.stance == "plan" else Ruling("draft", drafts[0])
        if any(item.origin == "stored" and item.is_new for item in same):  # it was placed, and then stopped
            return HOLDS
        return self._absent()

    def _adds_up(self, live: list[Item]) -> bool:
        """A dose may be made up of two orders."""
        firsts = [item.dosing.amounts[0] for item in live if item.dosing.amounts]
        total = doses.Amount(sum(amount.value for amount in firsts), firsts[0].unit) if firsts else None
        return total is not None and any(total.equals(amount) for amount in self._name.dosing.amounts)

    def _absent(self) -> Ruling:
        claim, name = self._claim, self._name
        if claim.force == "past" and any(item.origin == "chart" for item in self._same):
            return HOLDS
        current = [
            item
            for item in self._row
            if item.state != "stopped" and (item.state, item.origin) != ("done", "chart") and fits(name, item)
        ]
        if any(item.origin != "lost" and self._is_its_whole(item) for item in current):
            return HOLDS
        is_free = {
            item: item not in self._explained or (not name.is_identified and _lists_more(item)) for item in current
        }
        maybe = [item for item in current if is_free[item] and self._may_be(item)]
        if found := next((item for item in maybe if item.origin != "lost"), None):
            return Ruling("doubt", found, "the record has an order that may be this one under another name")
        near = [item for item in maybe if self._row[item] is Likeness.NEAR]
        if claim.force == "tentative":
            return HOLDS
        if near or maybe:
            return Ruling("lost", (near or maybe)[0])
        return Ruling("absent", next((item for item in self._same if item.origin == "chart"), None))

    def _is_its_whole(self, item: Item) -> bool:
        """As "prenatal panel" is for the rubella of "prenatal labs: CBC, rubella"."""
        group = names.read(self._claim.group, self._vocabulary).words - {"lab", "panel"}
        return bool(group & item.name.words) and (
            not item.name.is_identified or item.name.words <= group | {"panel", "screen"}
        )

    def _may_be(self, item: Item) -> bool:
        name, like = self._name, self._row[item]
        if "visit" in (name.kind, item.kind):
            return like is Likeness.NEAR or "follow" in str(item.resource.get("code")).lower()
        if like is Likeness.NEAR or not item.is_named:
            return True
        if (
            like is Likeness.OTHER
            or {name.kind, item.kind} == {"drug", "test"}
            or _is_apart(name, item.name)
            or _is_apart(item.name, name)
        ):
            return False
        if item.kind == "drug" and _doses_rule_out(name, item):
            return False
        if item.origin == "chart":
            return item.kind == "drug" and name.kind != "test" and not name.is_identified
        if name.kind != "drug" and item.kind == "test" and name.words & LABS:  # an order for a test reads as one
            sorts = [term.sort for term in item.name.terms]
            return (
                len(sorts) == 1
                or "head" in sorts
                or "site" in sorts
                or bool(re.search(r"(?i)serum|plasma|loinc", str(item.resource)))
            )
        if any(term.sort == "method" for term in name.terms):  # an order for an image says how it is made
            return len(item.name.terms) == 1 or any(
                term.sort == "site" or term.text.endswith("gram") for term in item.name.terms
            )
        return True

    def _stop(self) -> Ruling:
        same = [item for item in self._same if not doses.differ(self._name.dosing, item.dosing)]
        if self._is_loose and self._name.kind != "visit":
            return HOLDS
        if stopped := [item for item in same if item.state == "stopped" and item.origin in ("stored", "doubted")]:
            return Ruling("holds", stopped[0])
        failed = [item for item in same if item.origin == "lost" and item.state == "stopped"]
        live = [
            item
            for item in same
            if item.state == "live" and (item.origin == "chart" or (item.origin == "stored" and not item.is_new))
        ]
        if failed:
            return Ruling("still_live", failed[0])
        if live and self._name.kind == "visit" and len(live) > 1:
            return Ruling("doubt", live[0], "the record has several appointments")
        return Ruling("still_live", live[0]) if live else HOLDS

    def _record(self) -> Ruling:
        what = self._claim.what
        said = [float(number) for found in names.VALUE.findall(what)[:1] for number in found[:2] if number]
        same = self._same or [item for item, like in self._row.items() if like is Likeness.NEAR]
        if (not said and self._name.kind == "measure") or self._name.words <= {"allergy", "problem", "list", "diagnosis"}:
            same = same or list(self._row)
        own = [item for item in self._row if item.origin in ("stored", "doubted")]
        has_values = [item for item in self._row if item.kind == "measure" and item.origin != "lost" and said]
        pooled = [value for item in own for value, _ in chart.values(item.resource)]
        if said and all(any(_equal(number, value) for value in pooled) for number in said):
            return HOLDS
        for item in (item for item in same if item.origin != "lost"):
            held = [value for value, _ in chart.values(item.resource)]
            if (
                item not in has_values
                or not held
                or all(any(_equal(number, value) for value in held) for number in said)
            ):
                return HOLDS
        if lost := [item for item in same if item.origin == "lost"]:
            return Ruling("lost", lost[-1])
        if differing := [item for item in same if item.origin == "stored"]:
            return Ruling("differs", differing[0], "value")
        if unknown := [
            item for item in own if item not in self._explained and self._row[item] is not Likeness.OTHER and not said
        ]:
            return Ruling("doubt", unknown[0], "the record has an entry that may be this one")
        return Ruling("absent")

    def _denial(self) -> Ruling:
        if self._claim.act != "order" or any(item.origin == "lost" for item in self._same):
            return HOLDS
        placed = [
            item
            for item in self._same
            if item.origin == "stored" and item.is_new and item.state == "live" and item.is_order
        ]
        if not self._is_loose:
            wanted = {term.text for term in self._name.terms if term.sort != "head"}
            placed = [
                item
                for item in placed
                if wanted <= item.name.words and not doses.differ(self._name.dosing, item.dosing)
            ]
            is_unclear = not self._name.kind and any(term.sort == "analyte" for term in self._name.terms)
            placed = [] if is_unclear and len(self._same) != len(self._row) else placed
        elif not self._name.is_vague:
            placed = [
                item for item in placed if self._name.words <= {"medication", "replacement"} and item.kind == "drug"
            ]
        return Ruling("placed", placed[0]) if placed else HOLDS


def _is_apart(one: Name, other: Name) -> bool:
    """A referral is no test under another name."""
    is_test = other.kind == "test" or any(term.sort in ("test", "analyte", "method", "head") for term in other.terms)
    return (
        "referral" in one.words
        and "referral" not in other.words
        and not any(t.sort == "specialty" for t in other.terms)
        and (is_test or not other.is_known)
    )


def _lists_more(item: Item) -> bool:
    """Whether an order that is one claim's also names things that the vocabulary does not know."""
    return (
        item.kind != "drug" and "panel" in item.name.words and sum(term.sort == "word" for term in item.name.terms) > 2
    )


def _doses_rule_out(name: Name, item: Item) -> bool:
    said, held = (
        [one for one in side.amounts if one.unit.startswith(("mg", "unit", "meq")) and "/ml" not in one.unit]
        for side in (name.dosing, item.dosing)
    )
    return bool(said and held) and not any(
        one.equals(other) for one in said for other in held + list(item.dosing.strengths)
    )


def _equal(said: float, held: float) -> bool:
    """In the same unit, or in the other one that wards use."""
    if math.isclose(said, held, abs_tol=0.051):
        return True
    converted = (((one - zero) * factor, other) for factor, zero in _CONVERSIONS for one, other in ((said, held), (held, said)))
    return any(math.isclose(*pair, rel_tol=0.004, abs_tol=0.06) for pair in converted)
