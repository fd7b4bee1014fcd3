"""Reads the user's local names of drugs and tests: a list, or a spreadsheet with a header."""

import csv
import itertools
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from readback_proxy.base import user_files
from readback_proxy.base.errors import Problem
from readback_rules.claims.vocabulary import key

Synonyms = tuple[tuple[str, ...], ...]

_MAX_TITLE_LINES = 30  # A spreadsheet may have so many lines of titles above its header.
_AS_COMMAS = dict.fromkeys(map(ord, ";\t=:"), ",")
_NAME_HEADING = re.compile(r"(\w+ )?(name|synonym|term|alias|aliases|abbreviation|drug|test|generic|brand)s? ?\d*")
_SURE_HEADING = re.compile(r"(\w+ )?(name|synonym|alias|aliases|abbreviation)s? ?\d*|(term|drug|test|generic|brand)s?")
_REMARK_HEADING = re.compile(r"(comment|note|remark|description|reason|source|owner|author|date|id)s?|\w+ (by|on|at)")


def read_synonyms(path: Path | None) -> Synonyms:
    """Each line lists the names of one drug or test, separated by commas, semicolons, tabs or equals signs."""
    text = unicodedata.normalize("NFC", user_files.read_text("synonyms_file", path)) if path else ""
    groups = []
    try:
        for number, row in _rows(text.split("\n")):
            if len(group := _names(row)) == 1:
                fix = "write its names with commas between them, as in `furosemide, water pill`"
                raise Problem(f"synonyms_file: {path}, line {number} has one name only; {fix}")
            if group:
                groups.append(group)
    except csv.Error as error:
        raise Problem(f"synonyms_file: {path} is not valid CSV ({error}); close each quote") from error
    return tuple(groups)


def _names(row: str) -> tuple[str, ...]:
    written = row.partition("#")[0].translate(_AS_COMMAS)
    return tuple(name.strip(" \xa0\"'[]-") for name in written.split(",") if key(name))


def _rows(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Yield each row of names with its line number. The header, titles and columns of remarks are left out."""
    lines = ["" if line.lstrip().startswith(("#", "```", "sep=")) else line for line in lines]
    start, delimiter, is_remark = _header(lines)
    for number, line in enumerate(lines[:start], 1):
        if number < start:
            cells = next(csv.reader([line], delimiter=delimiter))
            if len([cell for cell in cells if cell.strip()]) > 1:  # A title fills only one cell.
                yield number, line
    if not any(is_remark):
        yield from enumerate(lines[start:], start + 1)
        return
    sheet = csv.reader((f"{line}\n" for line in lines[start:]), delimiter=delimiter, skipinitialspace=True, strict=True)
    for cells in sheet:  # Cells beyond the header's width belong to its last column.
        named = (cell for place, cell in enumerate(cells) if not is_remark[min(place, len(is_remark) - 1)])
        yield start + sheet.line_num, ",".join(named)


def _header(lines: list[str]) -> tuple[int, str, list[bool]]:
    """Return the header's line number (0 if there is none), its delimiter, and whether each column holds remarks."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if _names(line))
    for above, (number, line) in enumerate(itertools.islice(filled, _MAX_TITLE_LINES)):
        delimiter = user_files.delimiter_of(line, ",;\t")
        headings = [" ".join(re.findall(r"[^\W_]+", cell.casefold())) for cell in line.split(delimiter)]
        is_name = [bool(_NAME_HEADING.fullmatch(heading)) for heading in headings]
        is_remark = [bool(_REMARK_HEADING.fullmatch(heading)) for heading in headings]
        # After line one, `pregnancy test, hCG test` or a lone `Tests` is no header, or earlier names would be lost.
        is_sure = not above or (len(headings) > 1 and any(map(_SURE_HEADING.fullmatch, headings)))
        if is_sure and any(is_name) and (any(is_remark) or sum(is_name) == sum(map(bool, headings))):
            return number, delimiter, is_remark
    return 0, ",", []
