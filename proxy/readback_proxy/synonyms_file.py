"""Reads the user's local names of drugs and tests: a list, or a spreadsheet with a header."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from readback_proxy import files
from readback_proxy.errors import Problem
from readback_rules.claims.vocabulary import key

Synonyms = tuple[tuple[str, ...], ...]

_AS_COMMAS = dict.fromkeys(map(ord, ";\t=:"), ",")
_OF_NAMES = re.compile(r"(\w+ )?(name|synonym|term|alias|aliases|abbreviation|drug|test|generic|brand)s? ?\d*")
_OF_REMARKS = re.compile(r"(comment|note|remark|description|reason|source|owner|author|date|id)s?|\w+ (by|on|at)")


def read_synonyms(path: Path | None) -> Synonyms:
    """One thing a line, with its names between commas, semicolons, tabs or equals signs."""
    text = unicodedata.normalize("NFC", files.read_text("synonyms_file", path)) if path else ""
    groups = []
    try:
        for number, row in _rows(text.split("\n")):
            if len(group := _names(row)) == 1:
                fix = "write its names with commas between them, as in `furosemide, water pill`"
                raise Problem(f"synonyms_file: {path}, line {number} has one name only; {fix}")
            groups += [group] if group else []
    except csv.Error as error:
        raise Problem(f"synonyms_file: {path} is not valid CSV ({error}); close each quote") from error
    return tuple(groups)


def _names(row: str) -> tuple[str, ...]:
    written = row.partition("#")[0].translate(_AS_COMMAS)
    return tuple(name.strip(" \xa0\"'[]-") for name in written.split(",") if key(name))


def _rows(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Each with its line's number, and without a header or its columns of remarks."""
    lines = ["" if line.lstrip().startswith(("#", "```", "sep=")) else line for line in lines]
    start, first = next(((number, line) for number, line in enumerate(lines, 1) if _names(line)), (0, ""))
    delimiter = max(",;\t", key=first.count)
    headings = [" ".join(re.findall(r"[^\W_]+", cell.casefold())) for cell in first.split(delimiter)]
    is_name, is_remark = ([bool(kind.fullmatch(one)) for one in headings] for kind in (_OF_NAMES, _OF_REMARKS))
    if not (any(is_name) and any(is_remark)):
        skipped = start if all(is_name) else 0
        yield from enumerate(lines[skipped:], skipped + 1)
        return
    sheet = csv.reader((f"{line}\n" for line in lines[start:]), delimiter=delimiter, skipinitialspace=True, strict=True)
    for cells in sheet:  # those beyond the header belong to its last column
        named = (cell for place, cell in enumerate(cells) if not is_remark[min(place, len(headings) - 1)])
        yield start + sheet.line_num, ",".join(named)
