"""Whether a name in a text and an item of the record are the same thing."""

from enum import IntEnum

from readback_rules.claims.chart import Item
from readback_rules.claims.lexicon import tests, words
from readback_rules.claims.names import NAMING, Name
from readback_rules.claims.vocabulary import Term

_PANELS = {panel: frozenset(members.split()) for panel, members in tests.PANELS.items()}
_REGIONS = {region: frozenset(parts.split()) for region, parts in words.REGIONS.items()}
_OPPOSITES = [frozenset(row.split()) for row in words.OPPOSITES]
_OPPOSED = frozenset().union(*_OPPOSITES)
_SIDES = frozenset({"left", "right", "bilateral"})
_PLAIN = frozenset({*NAMING, "head", "class"})
_UNKNOWN = ("word", "procedure")
_ALWAYS_WHOLE = ("bmp", "cmp", "cbc")
_OFTEN_ALONE = {"creatinine", "potassium", "calcium", "albumin"}
_BY_SPECIMEN = {"osmolality", "sodium", "potassium", "calcium", "creatinine", "glucose", "electrolyte", "cortisol"}
_SHARED = frozenset({"insulin", "vaccine", "iron"})  # which several things have in their names


class Likeness(IntEnum):
    OTHER = 0  # both are known, and differ
    UNLIKE = 1  # they have nothing in common, and one may be an unknown name for the other
    NEAR = 2
    SAME = 3


def likeness(name: Name, item: Item) -> Likeness:
    if not fits(name, item) or _is_plainly_other(name, item):
        return Likeness.OTHER
    if name.specimen and item.name.specimen not in ("", name.specimen) and not name.words.isdisjoint(_BY_SPECIMEN):
        return Likeness.OTHER
    found = _of_terms(name, item)
    # What stands in brackets is another name for it, or a remark.
    is_alias = any(alias.is_known and _of_terms(alias, item) is Likeness.SAME for alias in name.aliases)
    return Likeness.SAME if is_alias and (found is not Likeness.OTHER or name.kind == "drug") else found


def fits(name: Name, item: Item) -> bool:
    """A drug is no test. But a drug may be ordered as a service, and a level of it may not."""
    if name.kind == "drug" and not name.is_identified and not name.dosing.amounts:
        return True  # it has only a form, such as "foam", to go by
    is_a_test = name.kind == "test" or item.name.kind == "test" or "analyte" in item.name.sorts
    return not ({name.kind, item.kind} == {"drug", "test"} and is_a_test)


def _is_plainly_other(name: Name, item: Item) -> bool:
    """A short cut for most pairs: both are known, and nothing links them."""
    held = item.name
    if name.aliases or not name.sorts <= _PLAIN or name.sorts.isdisjoint(NAMING) or held.sorts.isdisjoint(NAMING):
        return False
    is_linked = name.words & (held.words | item.remarks) or not _PANELS.keys().isdisjoint(name.words | held.words)
    return (
        not is_linked
        and item.kind != "visit"
        and "referral" not in name.words | held.words
        and not _spells(held.terms, name)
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
    unknown = {term for term in mine if term.sort in _UNKNOWN}
    around = (name.context - name.words) & held if name.kind != "drug" else set()
    if shared == set(mine) or named & shared or (not named and unknown and unknown <= shared):
        return Likeness.SAME
    if _spells(theirs, name) or (named and {term.text for term in named} <= item.remarks):
        return Likeness.SAME
    if not named and any(term.sort == "method" for term in shared):
        return Likeness.SAME if _sites(mine) or not unknown or around else Likeness.NEAR
    if named and any(term.sort in NAMING for term in theirs) and not unknown & shared:
        return Likeness.OTHER
    if unknown & shared or (shared and not (named and item.name.is_identified)) or around:
        return Likeness.NEAR
    return Likeness.OTHER if name.is_identified and item.name.is_identified else Likeness.UNLIKE


def _is_among(term: Term, held: set[str], item: Item) -> bool:
    word = term.text
    if word in held:
        return True
    if term.sort not in _UNKNOWN:
        is_member = any(word in _PANELS.get(other, ()) for other in held)
        has_member = word not in _ALWAYS_WHOLE and not _PANELS.get(word, frozenset()).isdisjoint(held - _OFTEN_ALONE)
        return item.kind != "drug" and (is_member or has_member)
    is_clipped = any(
        (len(word) >= 3 and other.startswith(word)) or (len(other) > 4 and word.startswith(other)) for other in held
    )
    is_clipped |= term.sort == "procedure" and any(other.endswith(word) for other in held)  # adenotonsillectomy
    return is_clipped or any(_share_a_root(word, other) for other in held) or _is_acronym(word, item.name.initials)


def _share_a_root(word: str, other: str) -> bool:
    length = max(5, round(0.7 * max(len(word), len(other))))
    return len(word) >= length and word[:length] == other[:length]


def _spells(theirs: tuple[Term, ...], name: Name) -> bool:
    return any(term.sort == "word" and _is_acronym(term.text, name.initials) for term in theirs)


def _is_acronym(word: str, initials: str) -> bool:
    letters = word.strip("0123456789")
    return 2 <= len(letters) <= 6 and (
        (letters in initials if len(letters) > 2 else letters in initials.split(";"))
        or (len(letters) > 3 and (letters[:-1] in initials or letters[1:] in initials))
    )


def _conflict(mine: tuple[Term, ...], theirs: tuple[Term, ...]) -> bool:
    said, held = {term.text for term in mine}, {term.text for term in theirs}
    methods = [{term.text for term in side if term.sort == "method"} for side in (mine, theirs)]
    if all(methods) and not methods[0] & methods[1] and methods[0] | methods[1] != {"echo", "ultrasound"}:
        return True
    if not said.isdisjoint(_OPPOSED) and any(row & said and row & held and not row & said & held for row in _OPPOSITES):
        return True
    if not methods[0] & methods[1]:
        return False
    if "angiogram" in said - held and held.isdisjoint(("chest", "heart")):  # a CT for an embolism is one
        return True
    here, there = _sites(mine), _sites(theirs)
    wider = [side.union(*(_REGIONS.get(site, ()) for site in side)) for side in (here, there)]
    return bool(here and there) and not (wider[0] & there or wider[1] & here)


def _sites(terms: tuple[Term, ...]) -> set[str]:
    """The "spine" of "lumbar spine" adds nothing."""
    sites = {term.text for term in terms if term.sort == "site"} - _SIDES
    return sites - {"spine"} if sites & _REGIONS["spine"] else sites


def _as_referred(terms: tuple[Term, ...]) -> tuple[Term, ...]:
    if any(term.sort in ("specialty", "method", "test") for term in terms):
        return terms
    return tuple(Term(words.REFERRED[t.text], "specialty") if t.text in words.REFERRED else t for t in terms)
