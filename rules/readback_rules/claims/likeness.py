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
_UNKNOWN = ("word", "procedure")
_ALWAYS_WHOLE = ("bmp", "cmp", "cbc")
_OFTEN_ALONE = {"creatinine", "potassium", "calcium", "albumin"}
_BY_SPECIMEN = {"osmolality", "sodium", "potassium", "calcium", "creatinine", "glucose", "electrolyte", "cortisol"}
_SHARED = frozenset({"insulin", "vaccine", "iron", "surgery"})  # which several things have in their names


class Likeness(IntEnum):
    OTHER = 0  # both are known, and differ
    UNLIKE = 1  # they have nothing in common, and one may be an unknown name for the other
    NEAR = 2
    SAME = 3


def likeness(name: Name, item: Item) -> Likeness:
    if not fits(name, item):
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


def _of_terms(name: Name, item: Item) -> Likeness:
    is_referral = "referral" in name.words | item.name.words or item.kind == "visit"
    mine, theirs = (_as_referred(side.terms) if is_referral else side.terms for side in (name, item.name))
    if _conflict(mine, theirs):
        return Likeness.OTHER
    held = {term.text for term in theirs}
    shared = {term for term in mine if _is_among(term, held, item)}
    if shared == set(mine) or _spells(theirs, name):
        return Likeness.SAME
    # The words around a test's name, such as the reason for it, may be in the record's name for it.
    is_hinted = name.kind != "drug" and not (name.context - name.words).isdisjoint(held)
    named = {term for term in mine if term.sort in NAMING and term.text not in _SHARED}
    return _of_known(name, item, named, shared, is_hinted) if named else _of_unknown(name, item, shared, is_hinted)


def _of_known(name: Name, item: Item, named: set[Term], shared: set[Term], is_hinted: bool) -> Likeness:
    """For a name with terms that say which thing it is."""
    if named & shared:
        return Likeness.SAME
    if any(term.sort in _UNKNOWN for term in shared):
        return Likeness.NEAR
    if item.name.is_identified:
        return Likeness.NEAR if is_hinted and item.name.sorts.isdisjoint(NAMING) else Likeness.OTHER
    is_in_its_note = name.kind == item.kind == "test" and name.words <= item.remarks  # as in an order for "labs"
    return Likeness.NEAR if shared or is_hinted or is_in_its_note else Likeness.UNLIKE


def _of_unknown(name: Name, item: Item, shared: set[Term], is_hinted: bool) -> Likeness:
    unknown = {term for term in name.terms if term.sort in _UNKNOWN}
    is_one_method = any(term.sort == "method" for term in shared)
    if (unknown and unknown <= shared) or (is_one_method and (_sites(name.terms) or not unknown or is_hinted)):
        return Likeness.SAME
    if shared or is_hinted:
        return Likeness.NEAR
    return Likeness.OTHER if name.is_identified and item.name.is_identified else Likeness.UNLIKE


def _is_among(term: Term, held: set[str], item: Item) -> bool:
    word = term.text
    if word in held:
        return True
    if term.sort not in _UNKNOWN:
        is_member = any(word in _PANELS.get(other, ()) for other in held)
        has_member = word not in _ALWAYS_WHOLE and not _PANELS.get(word, frozenset()).isdisjoint(held - _OFTEN_ALONE)
        return item.kind != "drug" and (
            is_member or has_member or (word in _ALWAYS_WHOLE[:2] and "metabolic_panel" in held)
        )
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
