"""The unit in which a text is read, and its sentences."""

import re
from typing import NamedTuple

MAX_LEADS = 8  # the nearest are kept

_END = re.compile(r"""(?<=[.!?])(?<!\b[A-Z][rs]\.)(?<!\bMrs\.)(?<!\bvs\.)(?<!\b[a-z]\.[a-z]\.)["')]?\s+(?=[^a-z\s])""")
_QUOTATION = re.compile(r"""(?<=[a-z:,] )["“][^"“” ]*+ [^"“” ]*+ [^"“”]*+["”]""")
_MARK = re.compile(r"\([^()]*\)|(:(?:\s|$)|\s[-–]{1,2}\s|\s?—\s?)")
_MAX_SENTENCE_LENGTH = 1500


class Entry(NamedTuple):
    """A paragraph, a list item, a table row, a heading, or a field of data."""

    text: str
    leads: tuple[str, ...]  # the headings, lead-ins and parent items above it, the outermost first
    is_listed: bool  # so a name in it, with no verb, is whatever its leads say
    is_heading: bool = False  # or an item with items under it


def sentences(text: str) -> list[str]:
    """What the text quotes is left out. A sentence that is too long to read quickly is cut into several."""
    size, text = _MAX_SENTENCE_LENGTH, _QUOTATION.sub('"…"', text)
    return [whole[start : start + size] for whole in _END.split(text) for start in range(0, len(whole), size)]


def parts(sentence: str) -> list[tuple[str, str]]:
    """Cut a sentence at its colons and dashes. Return each part with the mark that ends it."""
    found, start = [], 0
    for mark in (mark for mark in _MARK.finditer(sentence) if mark[1]):
        found.append((sentence[start : mark.start()], mark[1].strip()))
        start = mark.end()
    return [*found, (sentence[start:], "")] if sentence[start:].strip() else found
