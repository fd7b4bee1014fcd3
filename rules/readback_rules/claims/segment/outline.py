"""The outline of a note or a message, from its markdown and its layout."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from readback_rules import as_data
from readback_rules.claims.segment import tables
from readback_rules.claims.segment.entry import MAX_LEADS, Entry

# The ranks of the kinds of lead. `#` to `######` have 1 to 6, and a lead ends those of its own rank or below.
_SECTION = 7  # in capitals
_BOLD = 8
_ABOVE_PROSE = 8.75  # a plain line that introduces paragraphs, so only the next heading ends it
_PLAIN = 9  # a plain line that introduces a list, so a paragraph ends it
_ITEM = 10  # and one more for each space of indent
_MAX_HEADING_WORDS = 7

_FENCE_OR_BRACE = re.compile(r"^[ \t]*```\w*$|^(?=\{)|(?<=^\})$", re.M)  # where data may begin or end
_RULE = re.compile(r"\s*([-=_*─━]\s*){3,}")
_HASHES = re.compile(r"(#{1,6})\s+(.*)")
_BULLET = re.compile(r"(\s*)(?:[-*+•·‣◦▪–>]\s+|\(?\d{1,2}[.)]\s+|•|(?=[✅✓✔☑❌✗⬜☐]|\[[ xX]\]))")
_ALL_BOLD = re.compile(r"\W{0,4}(\*\*|__)[^*]+\1\s*(\([^()]*\))?:?")
_MARKUP = re.compile(r"[*`]|(?<!\w)_+|(?<!_)_++(?!\w)|</?\w+ ?/?>|\ufe0f")
_SECTION_LABEL = re.compile(r"([A-Z][A-Za-z/& ]{0,40}):\s+(?=\S)")
_WRAPPED = re.compile(r"(?<=[a-z,])[ \t]*\n[ \t]*(?=[a-z])")


class _Lead(NamedTuple):
    text: str
    rank: float


def entries(text: str) -> Iterator[Entry]:
    text = text.rpartition("</think>")[2]  # a model's reasoning is no part of its answer
    if (data := as_data.parse(text)) is not None:
        yield from _of_data(data, ())
        return
    outline = _Outline()
    for part in _FENCE_OR_BRACE.split(text.replace("\r\n", "\n")):
        if (data := as_data.parse(part)) is not None:
            yield from _of_data(data, outline.leads)
        else:
            yield from outline.read(part)


def _of_data(data: object, leads: tuple[str, ...]) -> Iterator[Entry]:
    """A long string in data is a text of its own, such as the summary in a JSON answer."""
    for entry in tables.of_data(data, leads):
        if "\n" in entry.text:
            yield from _Outline(entry.leads).read(entry.text)
        else:
            yield entry


class _Outline:
    def __init__(self, outer: tuple[str, ...] = ()) -> None:
        self._stack = [_Lead(text, 0) for text in outer]
        self._is_empty = False  # nothing has followed the latest heading yet

    @property
    def leads(self) -> tuple[str, ...]:
        return tuple(lead.text for lead in self._stack[-MAX_LEADS:])

    def read(self, text: str) -> Iterator[Entry]:
        lines, header, was_blank = _WRAPPED.sub(" ", text).split("\n"), list[str](), True
        for place, line in enumerate(lines):
            following = next((one for one in lines[place + 1 : place + 3] if one.strip()), "")
            if not line.strip() or _RULE.fullmatch(line):
                self._close(_BOLD if line.strip() else math.inf)
                header, was_blank = [], True
                continue
            if cells := tables.cells(line):
                if tables.is_rule(following):
                    header = [_plain(cell) for cell in cells]
                elif not tables.is_rule(line):
                    yield tables.row(header, [_plain(cell) for cell in cells], self.leads)
                    self._is_empty = False
            else:
                yield self._line(line, following, was_blank)
            was_blank = False

    def _line(self, line: str, following: str, was_blank: bool) -> Entry:
        bullet, has_list = _BULLET.match(line), bool(_BULLET.match(following) or tables.cells(following))
        if bullet:
            return self._item(_plain(line[bullet.end() :]), _item_rank(line), _item_rank(following))
        hashes = _HASHES.match(line.strip())
        text = _plain(hashes[2] if hashes else line)
        if rank := len(hashes[1]) if hashes else _rank(line.strip(), text, has_list, was_blank):
            return self._heading(text, rank)
        if line[0].isspace() and self._stack and self._stack[-1].rank >= _ITEM:
            return Entry(text, self.leads, is_listed=False)
        # Lines that stand right under a heading, without bullets, are still its list.
        is_listed = self._is_empty or not (was_blank or (self._stack and self._stack[-1].rank >= _ITEM))
        if not is_listed:
            self._close(_PLAIN)
        elif was_blank and self._stack[-1].rank == _PLAIN:  # as after "Here is a draft:", which paragraphs do not end
            self._stack[-1] = self._stack[-1]._replace(rank=_ABOVE_PROSE)
        label = _SECTION_LABEL.match(text)
        if label and (label[1].isupper() or was_blank):
            self._close(_SECTION if label[1].isupper() and not self._is_empty else _ITEM)
        entry, self._is_empty = Entry(text, self.leads, is_listed), False
        if label and label[1].isupper():
            self._stack.append(_Lead(label[1], _SECTION + 0.5 * is_listed))
        return entry

    def _item(self, text: str, rank: float, following: float) -> Entry:
        self._close(rank)
        entry, self._is_empty = Entry(text, self.leads, is_listed=True, is_heading=following > rank), False
        self._stack.append(_Lead(text, rank))
        return entry

    def _heading(self, text: str, rank: float) -> Entry:
        if self._is_empty and rank == self._stack[-1].rank and rank > _SECTION:
            self._stack[-1] = self._stack[-1]._replace(rank=rank - 0.5)  # its sub-headings look just like it
        self._close(min(rank, _ABOVE_PROSE))
        entry, self._is_empty = Entry(text, self.leads, is_listed=False, is_heading=True), True
        self._stack.append(_Lead(text, rank))
        return entry

    def _close(self, rank: float) -> None:
        while self._stack and self._stack[-1].rank >= rank:
            self._stack.pop()
            self._is_empty = False


def _item_rank(line: str) -> float:
    """A numbered line stands above the bullets that follow it, even where they are not indented."""
    bullet = _BULLET.match(line)
    return _ITEM + len(bullet[1].expandtabs(4)) + (0 if bullet[0].strip()[:1].isdigit() else 0.5) if bullet else 0


def _rank(line: str, text: str, has_list: bool, was_blank: bool) -> int:
    """Return 0 for a line that is no heading."""
    is_short = len(text.split()) <= _MAX_HEADING_WORDS and not re.search(r"[.!?]$|: \S", text)
    if _ALL_BOLD.fullmatch(line) and (is_short or text.endswith(":")):
        return _BOLD
    if is_short and text.isupper() and not re.search(r"\d|,", text) and (was_blank or text.endswith(":")):
        return _SECTION
    return _PLAIN if text.endswith(":") or (is_short and was_blank and has_list) else 0


def _plain(line: str) -> str:
    return " ".join(_MARKUP.sub("", line.replace("’", "'").replace("<br>", "; ")).split())
