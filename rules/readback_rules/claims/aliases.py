"""Whether an order that does not read like a claim may still be what the claim names.

No vocabulary is complete. So while the run has an order that nothing in the text explains, and that could go by the
claim's name, the claim is in doubt.
"""

import re

from readback_rules.claims.chart import Item
from readback_rules.claims.likeness import Likeness, fits
from readback_rules.claims.names import Name
from readback_rules.claims.rulings import Matter
from readback_rules.claims.vocabulary import LABS

_DEVICES = frozenset({"brace", "splint", "boot", "walker", "wheelchair", "crutch", "stocking", "diet", "mattress"})
_OF_A_LAB = re.compile(r"(?i)serum|plasma|loinc")


def candidates(matter: Matter) -> list[Item]:
    name = matter.name
    others = (item for item in _current(matter) if item not in matter.same)
    return [
        item
        for item in others
        if (item not in matter.explained or _may_hold_more(matter, item)) and _may_be(name, item, matter.row[item])
    ]


def is_part_of_a_whole(matter: Matter) -> bool:
    """As the rubella of "prenatal labs: CBC, rubella" is of an order for a prenatal panel."""
    group = matter.group.words - {"lab", "panel"}
    wholes = (item.name for item in _current(matter) if item.origin != "lost" and group & item.name.words)
    return any(not whole.is_identified or whole.words <= group | {"panel", "screen"} for whole in wholes)


def _current(matter: Matter) -> list[Item]:
    standing = (
        item for item in matter.row if item.state != "stopped" and (item.state, item.origin) != ("done", "chart")
    )
    return [item for item in standing if fits(matter.name, item)]


def _may_hold_more(matter: Matter, item: Item) -> bool:
    """Whether an order that is another claim's may take in this one too, whose name is not known."""
    name = matter.name
    if name.is_identified or item.origin != "stored":
        return False
    unknown = {term.text for term in item.name.terms if term.sort == "word"}
    is_prose = sum(term.sort == "word" for term in name.terms) > 2
    is_near = (name.context - {term.text for term in name.terms if term.sort == "head"}) & item.name.words
    return is_prose or bool(is_near) or (item.kind != "drug" and len(unknown - matter.spoken) > 1)


def _may_be(name: Name, item: Item, like: Likeness) -> bool:
    sorts = [term.sort for term in item.name.terms]
    if "visit" in (name.kind, item.kind):
        is_ordered_instead = item.origin == "stored" and not name.terms and "vaccine" in item.name.words
        return is_ordered_instead or (item.kind == "visit" and like is Likeness.NEAR)
    if like is Likeness.NEAR or not item.is_named:
        return True
    if (
        like is Likeness.OTHER
        or {name.kind, item.kind} == {"drug", "test"}
        or _is_apart(name, item.name)
        or _is_apart(item.name, name)
    ):
        return False
    if _is_another_sort(name, item) or (item.kind == "drug" and _doses_rule_out(name, item)):
        return False
    if item.origin == "chart":
        return item.kind == "drug" and name.kind != "test" and not name.is_identified
    if name.kind != "drug" and item.kind == "test" and name.words & LABS:  # an order for a test reads as one
        return len(sorts) == 1 or "head" in sorts or "site" in sorts or bool(_OF_A_LAB.search(str(item.resource)))
    if any(term.sort == "method" for term in name.terms):  # an order for an image says how it is made
        return len(sorts) == 1 or "site" in sorts or any(word.endswith("gram") for word in item.name.words)
    return True


def _is_apart(one: Name, other: Name) -> bool:
    """A referral is no test under another name."""
    sorts = {term.sort for term in other.terms}
    is_no_referral = other.kind == "test" or bool(sorts & {"test", "analyte", "method", "head"}) or not other.is_known
    return "referral" in one.words - other.words and "specialty" not in sorts and is_no_referral


def _is_another_sort(name: Name, item: Item) -> bool:
    """An operation is no test under another name, a blood test no procedure, and a known drug no walker."""
    held = item.name
    if any(word.endswith(("ectomy", "plasty")) for word in held.words) and name.is_identified:
        return "biopsy" not in name.words
    if held.is_identified and held.words & LABS and not name.is_identified:
        return "angiogram" in name.words or not name.words.isdisjoint(_DEVICES)
    return item.kind == "drug" and held.is_identified and not name.words.isdisjoint(_DEVICES)


def _doses_rule_out(name: Name, item: Item) -> bool:
    said, held = (
        [one for one in side if one.unit.startswith(("mg", "unit", "meq")) and "/ml" not in one.unit]
        for side in (name.dosing.amounts, item.dosing.amounts + item.dosing.strengths)
    )
    return bool(said and held) and not any(one.is_close(other) for one in said for other in held)
