"""Reads the rows of a CSV file, allowing for the titles, blank rows and delimiters that spreadsheets save."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import DELIMITERS, delimiter_of, read_text

_BETWEEN_CELLS = re.compile(f"[{DELIMITERS}]")
_MAX_TITLE_ROWS = 30  # above the header
_MAX_HEADING_LENGTH = 500
_YES, _NO = ("true", "yes", "y", "t"), ("false", "no", "n", "f")
_UNKNOWN = ("", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "pending", "-", "?")
_ZERO_OR_ONE = re.compile(r"([01])(?:[.,]0*)?(?:e[+-]?0+)?")


class Sheet:
    """Yields each row's cells by column. `columns` lists the headings that each column may have, best first."""

    def __init__(self, path: Path, columns: Mapping[str, Sequence[str]], needed: Sequence[str]) -> None:
        self._path, self._row, self._indexes = path, 0, dict[str, int]()
        text = unicodedata.normalize("NFKC", read_text("FILE", path))
        if text.startswith("PK\x03\x04") or "\0" in text:
            raise Problem(f"{path} is not CSV text; save it as CSV UTF-8")
        self._rows = self._numbered(text, _delimiter(text, {name for known in columns.values() for name in known}))
        for cells in itertools.islice(self._rows, _MAX_TITLE_ROWS):
            names = [_heading(cell) for cell in cells]
            found = {column: next((name for name in known if name in names), "") for column, known in columns.items()}
            if all(found[column] for column in needed):
                if twice := next((name for name in found.values() if name and names.count(name) > 1), None):
                    raise self.problem(f"two columns are called {twice}; rename one")
                self._indexes = {column: names.index(name) for column, name in found.items() if name}
                self.headings, self._header = {one: cells[at] for one, at in self._indexes.items()}, cells
                return
        raise Problem(f"{path} has no header with the columns {' and '.join(needed)}; name them in its first row")

    def __iter__(self) -> Iterator[dict[str, str]]:
        width = len(self._header)
        for cells in self._rows:
            if len(cells) < width and "".join(cells).startswith(("# ", "```")):
                continue
            if "".join(cells[width:]).strip():
                raise self.problem("it has more cells than the header; put quotes round a value such as 0,8")
            cells += [""] * (width - len(cells))
            row = {column: cells[place].strip() for column, place in self._indexes.items()}
            if any(row.values()) and cells != self._header:
                yield row

    @property
    def place(self) -> str:
        return f"{self._path}, row {self._row}"

    def problem(self, what: str) -> Problem:
        return Problem(f"{self.place}: {what}")

    def outcome(self, written: str) -> bool | None:
        word = written.casefold().removeprefix("'")
        if word in _UNKNOWN:
            return None
        if number := _ZERO_OR_ONE.fullmatch(word):
            return number[1] == "1"
        if word not in _YES and word not in _NO:
            raise self.problem(f"the outcome {written[:40]!r} is not 1 or 0; leave it empty if it is not known")
        return word in _YES

    def _numbered(self, text: str, delimiter: str) -> Iterator[list[str]]:
        """Yield the rows, and number them as a spreadsheet does, counting blank rows and the header."""
        lines, self._row, taken = io.StringIO(text).readlines(), 0, 0
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            for self._row, cells in enumerate(rows, 1):
                # An unclosed quote swallows the rows after it. Parsing such a row strictly turns that into an error.
                if self._indexes and (rows.line_num > taken + 1 or (cells and cells[-1].endswith("\n"))):
                    its_lines = lines[taken : rows.line_num]
                    list(csv.reader(its_lines, delimiter=delimiter, skipinitialspace=True, strict=True))
                taken = rows.line_num
                yield cells
        except csv.Error as error:
            raise self.problem("a quote here, or in the next row, is never closed; close it") from error


def _delimiter(text: str, headings: set[str]) -> str:
    """Return the delimiter in Excel's `sep=` line, or else sniff it from the line with the most headings."""
    if declared := re.match(r'"?sep=([^"\n])', text, re.IGNORECASE):
        return declared[1]
    lines = filter(_BETWEEN_CELLS.search, text.split("\n", _MAX_TITLE_ROWS)[:_MAX_TITLE_ROWS])
    header = max(lines, key=lambda line: len(headings & {*map(_heading, _BETWEEN_CELLS.split(line))}), default="")
    return delimiter_of(header)


def _heading(cell: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"\(.*\)|\[.*\]", "", cell[:_MAX_HEADING_LENGTH]).casefold()))
