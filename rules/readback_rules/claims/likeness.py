"""Whether a name in a text and an item of the record are the same thing."""

import re
from enum import IntEnum

from readback_rules.claims.chart import Item
from readback_rules.claims.lexicon import tests, words
from readback_rules.claims.names import NAMING, Name
from readback_rules.claims.vocabulary import Term

_PANELS = {panel: frozenset(members.split()) for panel, members in tests.PANELS.items()}
_REGIONS = {region: frozenset(parts.split()) for region, parts in words.REGIONS.items()}
_OPPOSITES = [frozenset(row.split()) for row in words.OPPOSITES]
_SIDES = frozenset({"left", "right", "bilateral"})
_SHARED = frozenset({"insulin", "vaccine", "iron"})  # which several things have in their names


class Likeness(IntEnum):
    OTHER = 0  # both are known, and differ
    UNLIKE = 1  # they have nothing in common, and one may be an unknown name for the other
    NEAR = 2
    SAME = 3


def likeness(name: Name, item: Item) -> Likeness:
    if not fits(name, item):
        return Likeness.OTHER
    found = _of_terms(name, item)
    # What stands in brackets is another name for it, or a remark.
    is_alias = any(alias.is_known and _of_terms(alias, item) is Likeness.SAME for alias in name.aliases)
    return Likeness.SAME if is_alias and (found is not Likeness.OTHER or name.kind == "drug") else found


def fits(name: Name, item: Item) -> bool:
    return not (
        {name.kind, item.kind} == {"drug", "test"}
        and (name.kind == "test" or item.name.kind == "test" or any(term.sort == "analyte" for term in item.name.terms))
    )


def _of_terms(name: Name, item: Item) -> Likeness:
    is_referral = "referral" in name.words | item.name.words or item.kind == "visit"
    mine, theirs = (_as_referred(side.terms) if is_referral else side.terms for side in (name, item.name))
    held = {term.text for term in theirs}
    if _conflict(mine, theirs):
        return Likeness.OTHER
    shared = {term for term in mine if _is_among(term, held, item)}
    named = {term for term in mine if term.sort in NAMING}
    named = {term for term in named if term.text not in _SHARED} or named
    if item.kind == "" and "vaccine" in held and "immunoglobulin" in name.words:
        return Likeness.OTHER
    telling = {
        term
        for term in mine
        if term.sort == "word" or (term.sort == "head" and len(term.text) > 9 and term.text not in ("transfusion",))
    }
    if shared == set(mine) or named & shared or (not named and telling & shared and telling <= shared):
        return Likeness.SAME
    if _spells(theirs, name) or (named and {term.text for term in named} <= item.remarks):
        return Likeness.SAME
    methods = {term for term in mine if term.sort == "method"}
    if not named and methods & shared:
        return Likeness.SAME if _sites(mine) or not telling or name.context & held - name.words else Likeness.NEAR
    if named and any(term.sort in NAMING for term in theirs) and not telling & shared:
        return Likeness.OTHER
    if (
        telling & shared
        or (shared and not (named and item.name.is_identified))
        or (name.kind != "drug" and (name.context - name.words) & held)
    ):
        return Likeness.NEAR
    return Likeness.OTHER if name.is_identified and item.name.is_identified else Likeness.UNLIKE


def _is_among(term: Term, held: set[str], item: Item) -> bool:
    word = term.text
    if word in held or (
        item.kind != "drug"
        and (
            any(word in _PANELS.get(other, ()) for other in held)
            or (
                word not in ("bmp", "cmp", "cbc")
                and bool(_PANELS.get(word, frozenset()) & held - {"creatinine", "potassium", "calcium", "albumin"})
            )
        )
    ):
        return True
    if term.sort not in ("word", "head"):
        return False
    is_clipped = any(
        min(len(word), len(other)) >= 3 and (other.startswith(word) or (len(other) > 4 and word.startswith(other)))
        for other in held
    )
    return is_clipped or any(_share_a_root(word, other) for other in held) or _is_acronym(word, item.name.initials)


def _share_a_root(word: str, other: str) -> bool:
    length = max(5, round(0.7 * max(len(word), len(other))))
    return len(word) >= length and word[:length] == other[:length]


def _spells(theirs: tuple[Term, ...], name: Name) -> bool:
    return any(term.sort == "word" and _is_acronym(term.text, name.initials) for term in theirs)


def _is_acronym(word: str, initials: str) -> bool:
    letters = re.sub(r"\d", "", word)
    return 2 <= len(letters) <= 6 and (
        (letters in initials if len(letters) > 2 else letters in initials.split(";"))
        or (len(letters) > 3 and (letters[:-1] in initials or letters[1:] in initials))
    )


def _conflict(mine: tuple[Term, ...], theirs: tuple[Term, ...]) -> bool:
    said, held = ({term.text for term in side} for side in (mine, theirs))
    methods = [{term.text for term in side if term.sort == "method"} for side in (mine, theirs)]
    if all(methods) and not methods[0] & methods[1] and methods[0] | methods[1] != {"echo", "ultrasound"}:
        return True
    if any(row & said and row & held and not row & said & held for row in _OPPOSITES):
        return True
    if (
        "transfusion" in said - held
        and not held & {"rbc", "ffp"}
        and said & held
        and any(t.sort == "test" for t in theirs)
        and "count" in held
    ):
        return True
    here, there = _sites(mine), _sites(theirs)
    is_placed = bool(methods[0] & methods[1]) or ("urine" in here | there and "blood" in here | there and all(methods))
    wider = [side.union(*(_REGIONS.get(site, ()) for site in side)) for side in (here, there)]
    return is_placed and bool(here and there) and not (wider[0] & there or wider[1] & here)


def _sites(terms: tuple[Term, ...]) -> set[str]:
    """The "spine" of "lumbar spine" adds nothing."""
    sites = {term.text for term in terms if term.sort == "site"} - _SIDES
    return sites - {"spine"} if sites & _REGIONS["spine"] else sites


def _as_referred(terms: tuple[Term, ...]) -> tuple[Term, ...]:
    return tuple(
        Term(words.REFERRED[t.text], "specialty")
        if t.text in words.REFERRED and not any(o.sort in ("specialty", "method") for o in terms)
        else t
        for t in terms
    )
