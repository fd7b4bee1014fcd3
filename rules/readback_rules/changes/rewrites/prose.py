"""Words that a person acts on may be laid out anew, but none may be lost, changed or negated."""

import re
import unicodedata
from collections.abc import Iterator

from readback_rules.changes.names import NEGATIONS
from readback_rules.changes.rewrites.ruling import Pair, Ruling
from readback_rules.fhir.bodies import text
from readback_rules.orders import instructions

_LIST_NUMBER = re.compile(r"(?m)^[ \t]*\d\d?[.)][ \t]")
_WORD = re.compile(r"(?:(?<!\w)[-.])?\d+(?:[.,:/-]\d+)*|[^\W\d_]+|[<>≤≥=+%?↑↓]")


def same_description(pair: Pair) -> Iterator[Ruling]:
    was, now = text(pair.sent, "description"), text(pair.stored, "description")
    if not (pair.at.is_group and was and now and was != now):
        return
    is_kept = keeps(was, now)
    if is_kept is not False or instructions.read(was).terms == instructions.read(now).terms:
        yield Ruling("structure", ["description"], is_settled=bool(is_kept))


def keeps(sent: str, stored: str) -> bool | None:
    """Whether a text has the words of another. None means that it has them all in order, and others too."""
    was, now = _words(sent), _words(stored)
    if was == now:
        return True
    before, whole, _ = f" {' '.join(now)} ".partition(f" {' '.join(was)} ")
    if whole:  # it has gained only a heading or a footer
        return None if NEGATIONS.isdisjoint(before.split()[-1:]) else False
    place = 0
    for word in was:
        try:
            found = now.index(word, place)
        except ValueError:
            return False
        if found > place and now[found - 1] in NEGATIONS:
            return False
        place = found + 1
    return None


def _words(prose: str) -> list[str]:
    plain = re.sub("['’]", "", unicodedata.normalize("NFKC", prose).casefold())
    return _WORD.findall(_LIST_NUMBER.sub("", plain))
