"""Whether an appointment is plainly with somebody other than the one that a claim names."""

import re

from readback_rules.claims import names
from readback_rules.claims.chart import Item
from readback_rules.claims.lexicon import tests
from readback_rules.claims.vocabulary import Vocabulary

_KNOWN = frozenset(entry.partition("=")[0].strip() for entry in re.split(r"[;\n]", tests.SPECIALTIES.strip()))
_KIN = [frozenset(row.split()) for row in tests.KINDRED_SPECIALTIES]
_WITH = re.compile(r"(?i)\b(?:with|in|at) ((?:(?!(?:for|to|after|before|about|with)\b)\S+ ?){1,4})")


def specialties(what: str, vocabulary: Vocabulary) -> frozenset[str]:
    """Those that a claim's appointment may be in. That of "a visit to discuss the cardiology report" is not known."""
    hosts = {term.text for words in _WITH.findall(what) for term in vocabulary.terms(words)}
    said = _KNOWN & (names.read(what, vocabulary).words | hosts)
    return said.union(*(row for row in _KIN if row & said))


def is_elsewhere(item: Item, wanted: frozenset[str]) -> bool:
    return bool(wanted and _KNOWN & item.name.words) and wanted.isdisjoint(item.name.words | item.remarks)
