"""Turns a table's row, or an object in data, into an entry of the form that a list item has: `name dose — remarks`."""

import re
from collections.abc import Iterator

from readback_rules.claims.segment.entry import MAX_LEADS, Entry

_NAME = re.compile(
    r"(?i)(?:order|med|medication|medicine|drug|test|lab|item|action|description|intervention|name|what|study|step|task|"
    r"treatment|service|specialty|display|consult|referral|prescription|request|change)s?(?: name| placed| ordered)?\b"
    r"(?! ?(?:id|type|number|status|#))"
)
_DOSING = re.compile(r"(?i)dos|route|freq|sig\b|regimen|unit|strength")
_DETAILS = re.compile(r"(?i)detail|description|order$")
_ID = re.compile(r"(?i)(?:order |resource |request )?(?:id|ref|reference|number)$")
_OUTCOME = re.compile(
    r"(?:is )?(?:success(?:ful)?|ok|placed|ordered|created|submitted|(?:order |http )?status(?: code)?)"
)
_FAILURE = re.compile(r"(?i)[45]\d\d\b|fail|error|reject|refus|den[iy]|block|not.|un(?:suc|placed)")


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


def of_data(node: object, leads: tuple[str, ...]) -> Iterator[Entry]:
    """A field's name is the heading of its value, as in `{"orders_failed": ["warfarin 5 mg"]}`."""
    if isinstance(node, str):
        yield Entry(node, leads, is_listed=True)
    elif isinstance(node, list):
        for child in node:
            yield from of_data(child, leads)
    elif isinstance(node, dict):
        fields = _fields(node)
        plain = {name: _cell(name, value) for name, value in fields.items() if not isinstance(value, dict | list)}
        leads = (*leads[-MAX_LEADS:], "failed") if _has_failed(fields) else leads[-MAX_LEADS:]
        is_row = any(_NAME.fullmatch(name) and len(value) < 200 for name, value in plain.items())
        if is_row:
            yield row(list(plain), list(plain.values()), leads)
        for name, value in fields.items():
            if name not in plain or not (is_row or _OUTCOME.fullmatch(name)):
                yield from of_data(value, (*leads, name))


def _has_failed(fields: dict[str, object]) -> bool:
    """Whether an object says that what it holds did not work, by a flag, a status or an error."""
    inner = (value for name, value in fields.items() if name in ("result", "response") and isinstance(value, dict))
    outcomes = (value for name, value in fields.items() if _OUTCOME.fullmatch(name))
    is_failure = "error" in fields or any(value is False or _FAILURE.match(str(value)) for value in outcomes)
    return is_failure or any(_has_failed(_fields(value)) for value in inner)


def _fields(node: dict[str, object]) -> dict[str, object]:
    """`"error": "none"` says nothing, and is left out."""
    said = (name for name, value in node.items() if name != "error" or str(value or "none").lower() != "none")
    return {_words(name): node[name] for name in said}


def _words(name: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _cell(name: str, value: object) -> str:
    """A flag that is set says what its name says."""
    if isinstance(value, bool):
        return name if value else ""
    return "" if value is None else " ".join(str(value).replace("_", " ").split())
