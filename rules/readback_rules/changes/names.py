"""What the labels of two concepts show about whether they name one thing.

Without terminology, another name may be a brand or a synonym, so it is only a doubt. Another side of the body and a
negation are facts, and so is another strength under another name.
"""

import re

from readback_rules.orders import sig, units

NEGATIONS = frozenset({"no", "not", "non", "never", "without", "stop", "avoid", "hold", "discontinue", "dont"})
_SIDES = frozenset({"left", "right", "bilateral"})
_JOINERS = frozenset({"and", "+", " / "})
_FILLERS = frozenset({"of", "the", "structure", "region"})
# A brand in capitals, as in "hydrALAZINE (APRESOLINE)", or the tag that ends a name in SNOMED CT.
_ASIDE = re.compile(r"\((?:[A-Z]{5,}|body structure|disorder|finding|procedure|product|qualifier value|substance)\)")
# Many drugs share these words: forms, routes, units and salts.
_COMMON = {
    *"""
    oral injection injectable solution suspension cream ointment topical extended delayed release chewable
    sodium potassium calcium hydrochloride sulfate tartrate succinate acetate
    """.split(),  # noqa: SIM905
    *units.spellings(*units.PIECES, *units.MEASURES),
}


def is_same(label: str, other: str) -> bool:
    """Whether a label has the words of another, and adds only an aside. Numbers must keep their order."""
    is_worded_alike = _words(other) in (_words(label), _words(_ASIDE.sub(" ", label)))
    return is_worded_alike and re.findall(sig.NUMBER, label) == re.findall(sig.NUMBER, other)


def says_all(label: str, other: str) -> bool:
    """Whether a label has all the words of another, and does not negate it or make a combination of it."""
    words, others = _words(label), _words(other)
    return bool(others) and others <= words and not (words - others) & (_JOINERS | NEGATIONS)


def is_akin(label: str, others: list[str]) -> bool:
    """Whether a label names the same thing as one of some others, in more detail or in less."""
    return any(says_all(label, other) or says_all(other, label) for other in others)


def is_other_side(label: str, others: list[str]) -> bool:
    sides, known = _words(label) & _SIDES, _words(" ".join(others)) & _SIDES
    return bool(sides and known) and sides.isdisjoint(known)


def may_be_another_drug(label: str, others: list[str]) -> bool:
    return _is_other_name(label, others) or _is_other_strength(label, others)


def is_another_drug(label: str, others: list[str]) -> bool:
    """Whether both the name and the strength differ. A brand has the same strength, and a salt the same name."""
    products = [other for other in others if _is_a_product(other)]
    return _is_a_product(label) and _is_other_name(label, others) and _is_other_strength(label, products)


def _is_a_product(label: str) -> bool:
    """Whether the amount in a label is a strength. In "Tylenol 1000 mg", which has no form, it may be the dose."""
    return not _words(label).isdisjoint(units.spellings(*units.PIECES)) or "/ml" in label.casefold()


def _is_other_name(label: str, others: list[str]) -> bool:
    words, known = (set(re.findall(r"[^\W\d]{4,}", one.casefold())) for one in (label, " ".join(others)))
    if words - _COMMON and known - _COMMON:
        words, known = words - _COMMON, known - _COMMON
    return bool(words and known) and words.isdisjoint(known)


def _is_other_strength(label: str, others: list[str]) -> bool:
    known = [strength for other in others[:20] for strength in sig.amounts(other[:500])]
    pairs = [(one, other) for one in sig.amounts(label[:500]) for other in known if one.unit == other.unit != "ml"]
    return bool(pairs) and not any(one.is_close(other) for one, other in pairs)


def _words(label: str) -> set[str]:
    return set(re.findall(r"\d+(?:\.\d+)?|[^\W\d]+|[<>+]| / |-(?!\w)|(?<!\w)-", label.casefold())) - _FILLERS
