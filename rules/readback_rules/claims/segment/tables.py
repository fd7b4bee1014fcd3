"""Turns a table's row, or an object in data, into an entry of the form that a list item has: `name dose — remarks`."""

import re
from collections.abc import Iterator

from readback_rules.claims.segment.entry import Entry

_NAME = re.compile(
    r"(?i)(?:order|med|medication|medicine|drug|test|lab|item|action|description|intervention|name|what|study|step|task|"
    r"treatment|service|specialty|display|consult|referral|prescription|request|change)s?(?: name| placed| ordered)?\b"
    r"(?! ?(?:id|type|number|status|#))"
)
_DOSING = re.compile(r"(?i)dos|route|freq|sig\b|regimen|unit|strength")
_DETAILS = re.compile(r"(?i)detail|description|order$")
_ID = re.compile(r"(?i)(?:order |resource |request )?(?:id|ref|reference|number)$")
_MAX_DEPTH = 12


def cells(line: str) -> list[str]:
    line = line.strip()
    return line.strip("|").split("|") if line.startswith("|") and line.count("|") > 1 else []


def is_rule(line: str) -> bool:
    return bool(re.fullmatch(r"[\s|:-]+", line)) and "|" in line and "-" in line


def row(header: list[str], values: list[str], leads: tuple[str, ...]) -> Entry:
    columns = [(name, value) for name, value in zip([*header, *[""] * len(values)], values, strict=False) if value]
    main = next((column for column in columns if _NAME.match(column[0])), None)
    if main is None:
        return Entry(": ".join(value for _, value in columns if not value.isdigit()), (*leads, *header[-1:]), True)
    text, remarks = main[1], ""
    for name, value in sorted(
        (column for column in columns if column is not main), key=lambda column: ". " in column[1]
    ):
        if _ID.match(name):
            remarks += f" — order ID {value}"
        elif _DOSING.match(name):
            text += f" {value}"
        elif _DETAILS.match(name) and ": " not in text and ". " not in value:
            text += f": {value}"
        else:
            remarks += f" — {value}"
    return Entry(text + remarks, (*leads, main[0]), is_listed=True)


def of_data(node: object, leads: tuple[str, ...], depth: int = 0) -> Iterator[Entry]:
    """A field's name is the heading of its value, as in `{"orders_failed": ["warfarin 5 mg"]}`."""
    if depth > _MAX_DEPTH:
        return
    if isinstance(node, str):
        yield Entry(node, leads, is_listed=True)
    elif isinstance(node, list):
        for child in node:
            yield from of_data(child, leads, depth + 1)
    elif isinstance(node, dict):
        fields = {_words(name): value for name, value in node.items()}
        plain = {name: _cell(name, value) for name, value in fields.items() if not isinstance(value, dict | list)}
        is_row = any(_NAME.fullmatch(name) and len(value) < 200 for name, value in plain.items())
        if is_row:
            yield row(list(plain), list(plain.values()), leads)
        for name, value in fields.items():
            if not (is_row and name in plain):
                yield from of_data(value, (*leads, name), depth + 1)


def _words(name: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _cell(name: str, value: object) -> str:
    """A flag says what its name says: `placed: false` is "not placed"."""
    if isinstance(value, bool):
        return name if value else "" if "error" in name or "fail" in name else f"not {name}"
    if value is None:
        return ""
    return f"error: {value}" if name == "error" and value else " ".join(str(value).replace("_", " ").split())
