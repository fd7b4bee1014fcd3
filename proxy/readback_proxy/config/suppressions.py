"""The file of suppressions: reading it, and proposing one."""

import json
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from readback_proxy.base.dates import read_date
from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_records
from readback_rules.changes.elements import without_indexes
from readback_rules.findings.baseline import Habit
from readback_rules.findings.suppressions import UNSETTLED, Suppression

_REQUIRED = ("kind", "owner", "reason", "expires")
_FIELDS = [name for name in Suppression.__struct_fields__ if name != "salt"]
_MAY_BE_LISTS = ("value", "stored")


def read(path: Path | None) -> tuple[Suppression, ...]:
    records = read_records("suppressions_file", path, _FIELDS) if path else ()
    return tuple(_suppression(record, where) for record, where in records)


def proposal(habits: list[tuple[Habit, int]], owner: str, expires: date) -> Iterator[str]:
    """Yield the lines of a YAML file. Values are quoted as JSON, which is valid YAML whatever they hold."""
    for habit, count in habits:
        if habit.match is not None:
            fields = {"resource_type": habit.resource_type, **dict(habit.match), "owner": owner}
            if fields.get("value") == UNSETTLED:
                yield f"# `{UNSETTLED}` hides only warnings about what Readback could not compare, and never a page."
                yield "# Nobody would then be asked to compare these, so read some of them before you keep it."
            yield f"- kind: {habit.kind}"
            yield from (f"  {name}: {json.dumps(value, ensure_ascii=False)}" for name, value in fields.items())
            yield f"  reason: {json.dumps(f'{habit.what} ({count} writes in the baseline)')}"
            yield f"  expires: {expires}"
            yield ""
    if unsafe := [(habit, count) for habit, count in habits if habit.match is None]:
        yield "# These are common too, and may harm a patient or hide a fault. Fix their cause instead:"
        yield from (f"#   {count} x {h.kind} of {h.resource_type}: {json.dumps(h.what)[1:-1]}" for h, count in unsafe)


def _suppression(record: dict[str, Any], where: str) -> Suppression:
    if missing := [name for name in _REQUIRED if name not in record]:
        raise Problem(f"{where}: the suppression has no {missing[0]}; each needs {', '.join(_REQUIRED)}")
    for name, value in record.items():
        items = value if isinstance(value, list) and name in _MAY_BE_LISTS else [value]
        if not all(isinstance(item, str) and item for item in items):
            raise Problem(f"{where}: {name} must be plain text; put it in quotes")
        record[name] = tuple(items) if name in _MAY_BE_LISTS else value
    path = re.sub(r"^[A-Z]\w+\.", "", without_indexes(record.get("path", "")))  # Users may begin it with the type.
    expires = read_date(f"{where}: expires", record["expires"], to_end_of_day=True).timestamp()
    record |= {"kind": record["kind"].lower(), "path": path, "expires": expires}
    suppression = Suppression(**record)
    if flaw := suppression.flaw():
        raise Problem(f"{where}: {flaw}")
    return suppression
