"""The table of routes. A route that the table lacks is compared by its code, or by its words."""

import re
from typing import NamedTuple


class Route(NamedTuple):
    name: str
    snomed: str
    spellings: str  # a regular expression


_TABLE = (
    Route("by mouth", "26643006", "po|oral(?:ly)?|by mouth"),
    Route("intravenous", "47625008", "iv|ivpb|intravenous(?:ly)?"),
    Route("intramuscular", "78421000", "im|intramuscular(?:ly)?"),
    Route("subcutaneous", "34206005", r"sc|sq|subq|subcut\w*"),
    Route("intrathecal", "72607000", "intrathecal(?:ly)?"),
    Route("epidural", "404820008", "epidural(?:ly)?"),
    Route("sublingual", "37839007", "sl|sublingual(?:ly)?"),
    Route("rectal", "37161004", "pr|rectal(?:ly)?"),
    Route("topical", "6064005", "topical(?:ly)?"),
    Route("inhaled", "447694001", "inhaled|inhalation"),
)
_BY_CODE = {route.snomed: route for route in _TABLE}
PATTERN = rf"\b(?:{'|'.join(f'({route.snomed}|{route.spellings})' for route in _TABLE)})\b(?: route)?"
_ANY = re.compile(PATTERN, re.IGNORECASE)


def find(spelling: str) -> Route | None:
    """Look a route up by its code or its whole label. "IV push" says more than a route, so it is not found."""
    return _BY_CODE.get(spelling) or (_matched(match) if (match := _ANY.fullmatch(spelling)) else None)


def in_text(text: str) -> set[Route]:
    return set(map(_matched, _ANY.finditer(text)))


def _matched(match: re.Match[str]) -> Route:
    return _TABLE[(match.lastindex or 1) - 1]
