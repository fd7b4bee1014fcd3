"""Turns words into terms, so that two spellings of one thing have the same terms."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from readback_rules.claims.lexicon import drugs, tests, words

Sort = Literal[
    "test", "analyte", "method", "head", "specialty", "measure", "drug", "class", "site", "local", "procedure", "word"
]
Lookup = Callable[[str], str | None]  # a drug's name, as `key` spells it -> its ingredients, spelled alike

# Before ingredients, it marks a name of a drug that may be in no use. Such names are often codes or everyday words.
UNSURE = "?"

_WORD = re.compile(r"[^\W_]+")
_BRITISH = re.compile(r"[ao]e(?=[a-z]{2})")
_TABLES: tuple[tuple[Sort, str], ...] = (
    ("site", words.SITES),
    ("class", drugs.CLASSES),
    ("head", tests.HEADS),
    ("measure", tests.MEASURES),
    ("specialty", tests.SPECIALTIES),
    ("method", tests.METHODS),
    ("test", tests.LABS),
    ("test", tests.STUDIES),
    ("test", tests.CARE),
    ("analyte", tests.ANALYTES),
    ("drug", drugs.DRUGS),
)
# In capitals these are names, and otherwise they are small words or units.
_CAPITALS = {"US": ("ultrasound",), "PT": ("physical_therapy", "inr"), "FIT": ("occult_blood",), "ID": ()}
_DRUG_STEM = re.compile(rf"[a-z]{{3,}}(?:{'|'.join(drugs.STEMS.split())})|ce(?:f|ph)[a-z]{{4,}}(?:in|ime|one|ir|ine)")
_TEST_STEM = re.compile(r"[a-z]{3,}(?:gram|scopy|metry|centesis|ectomy|otomy|ostomy|plasty|pheresis)")
_NO_PROCEDURE = ("program", "milligram", "kilogram", "microgram", "diagram", "anatomy", "symmetry", "asymmetry")
_SPECIALTY_STEM = re.compile(r"[a-z]{3,}(?:ology|iatry|iatric)|surgery")


class Term(NamedTuple):
    text: str
    sort: Sort


@functools.lru_cache(4096)
def stem(word: str) -> str:
    word = word.lower()
    if not word.isascii():
        word = "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
    word = _BRITISH.sub("e", word).replace("sulph", "sulf")
    if len(word) > 4 and word.endswith(("ies", "ches", "xes")):
        word = word[:-3] + "y" if word.endswith("ies") else word[:-2]
    elif len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    return re.sub(r"graph(?:y|ic)?$", "gram", word) or "_"


def key(phrase: str) -> str:
    return " ".join(map(stem, _WORD.findall(phrase)))


FORMS = frozenset(map(stem, words.FORMS.split()))
_SILENT = FORMS | frozenset(map(stem, words.FILLERS.split()))
_SALTS = frozenset(map(stem, drugs.SALTS.split()))


def _entries(table: str) -> Iterator[tuple[list[str], list[str]]]:
    for entry in filter(str.strip, re.split(r"[;\n]", table)):
        terms, _, spellings = entry.partition("=")
        yield terms.split(), [key(spelling) for spelling in spellings.split(",") if spelling.strip()]


LABS = frozenset(term for table in (tests.LABS, tests.ANALYTES) for terms, _ in _entries(table) for term in terms)
CARE = frozenset(term for terms, _ in _entries(tests.CARE) for term in terms)


@functools.cache
def _built_in() -> dict[str, tuple[Term, ...]]:
    entries = [(sort, *entry) for sort, table in _TABLES for entry in _entries(table)]
    sorts: dict[str, Sort] = {}
    for sort, terms, _ in sorted(entries, key=lambda entry: len(entry[1]) > 1):
        for term in terms:
            sorts.setdefault(term, sort if term == terms[0] or sort == "drug" else "word")
    sorts |= dict.fromkeys(("chloride", "sulfate", "carbonate", "regular", "sucrose"), "word")
    phrases: dict[str, tuple[Term, ...]] = {key(term): (Term(term, sort),) for term, sort in sorts.items()}
    for _, terms, spellings in entries:
        phrases |= dict.fromkeys(spellings, tuple(Term(term, sorts[term]) for term in terms))
    return phrases


def _longest_by_first_word(phrases: Iterable[str]) -> dict[str, int]:
    return {phrase.partition(" ")[0]: phrase.count(" ") + 1 for phrase in sorted(phrases, key=lambda p: p.count(" "))}


@functools.lru_cache(4096)
def _by_its_shape(word: str) -> tuple[Term, ...]:
    if len(word) == 1 or re.fullmatch(r"[qx]\d+\w?", word):
        return ()
    if _DRUG_STEM.fullmatch(word):
        return (Term(word, "drug"),)
    sort: Sort = "procedure" if _TEST_STEM.fullmatch(word) and word not in _NO_PROCEDURE else "word"
    return (Term(word, "specialty" if _SPECIALTY_STEM.fullmatch(word) else sort),)


class Vocabulary:
    def __init__(self, lookup: Lookup = lambda name: None, synonyms: Iterable[Sequence[str]] = ()) -> None:
        """Each group of `synonyms` holds the names of one thing."""
        self._lookup, self._phrases = lookup, _built_in()
        self._longest = _longest_by_first_word(self._phrases)
        local: dict[str, tuple[Term, ...]] = {}
        for group in synonyms:
            known = [term for name in group for term in self.terms(name) if term.sort not in ("word", "head")]
            terms = tuple(dict.fromkeys(known)) if any(term.sort != "site" for term in known) else ()
            local |= dict.fromkeys(map(key, group), terms or (Term(key(group[0]).replace(" ", "_"), "local"),))
        self._phrases = self._phrases | local
        self._longest = _longest_by_first_word(self._phrases)

    def terms(self, phrase: str) -> list[Term]:
        """The longest spelling wins. Words that say nothing are left out."""
        if not (written := _WORD.findall(phrase)):
            return []
        stems, found, at = [stem(word) for word in written], list[Term](), 0
        while at < len(stems):
            length, terms = self._at(stems, at)
            if length == 1 and written[at] in _CAPITALS:
                terms = tuple(term for name in _CAPITALS[written[at]] for term in self._phrases[key(name)])
            elif stems[at] == "ir" and found and found[-1].sort == "drug":  # immediate release, and no specialty
                terms = ()
            found += terms
            at += length
        if any(term.sort == "drug" for term in found) and not any(term.sort in ("test", "head") for term in found):
            found = [term for term in found if term.text not in _SALTS]
        return list(dict.fromkeys(found))

    def _at(self, stems: list[str], at: int) -> tuple[int, tuple[Term, ...]]:
        for length in range(self._longest.get(stems[at], 0), 0, -1):
            if at + length <= len(stems) and (terms := self._phrases.get(" ".join(stems[at : at + length]))):
                return length, terms
        if stems[at] in _SILENT or stems[at][0].isdigit():
            return 1, ()
        for span in filter(self._may_be_drug, (stems[at:end] for end in range(min(at + 3, len(stems)), at, -1))):
            if ingredients := self._lookup(" ".join(span)):
                terms = self._ingredients(ingredients.removeprefix(UNSURE))
                is_unsure = ingredients.startswith(UNSURE) and not _DRUG_STEM.fullmatch(span[0])
                return len(span), tuple(Term(term.text, "word") for term in terms) if is_unsure else terms
        return 1, _by_its_shape(stems[at])

    def _may_be_drug(self, stems: list[str]) -> bool:
        """An outside vocabulary also lists what is an everyday word, or a salt."""
        if len(stems) == 1:
            return len(stems[0]) > 3 and stems[0] not in _SILENT and stems[0] not in _SALTS
        return stems[0] not in _SILENT and stems[-1] not in _SILENT and not any(s in self._phrases for s in stems)

    def _ingredients(self, name: str) -> tuple[Term, ...]:
        stems, found, at = name.split(), list[Term](), 0
        while at < len(stems):
            length = next((n for n in (3, 2, 1) if " ".join(stems[at : at + n]) in self._phrases), 0)
            if length:
                found += self._phrases[" ".join(stems[at : at + length])]
            elif stems[at] not in _SILENT and stems[at] not in _SALTS and len(stems[at]) > 3 and stems[at].isalpha():
                found.append(Term(self._usual(stems[at]), "drug"))
            at += length or 1
        return tuple(found) or (Term(name, "drug"),)

    def _usual(self, ingredient: str) -> str:
        """Of two spellings, the vocabulary may list each as the other's."""
        other = (self._lookup(ingredient) or "").removeprefix(UNSURE)
        if not other.isalpha():
            return ingredient
        return min(ingredient, other) if (self._lookup(other) or "").removeprefix(UNSURE) == ingredient else other
