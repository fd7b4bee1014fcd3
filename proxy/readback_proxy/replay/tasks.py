"""Reads the file of tasks: JSON lines, or one JSON list as in MedAgentBench."""

import json
import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

from readback_proxy.base.errors import Problem
from readback_proxy.base.json_files import Broken, records
from readback_proxy.base.user_files import read_text
from readback_rules.fhir.bodies import dump, text

_MAX_TASK_BYTES = 130_000  # Linux allows no environment variable longer than 128 KiB


class Task(NamedTuple):
    id: str
    line: str
    title: str


def read(path: Path) -> list[Task]:
    tasks: dict[str, Task] = {}
    lines: dict[str, int] = {}
    for line, content, written in records(read_text("--tasks", path)):
        where = f"--tasks: {path}, line {line}"
        if isinstance(content, Broken):
            raise Problem(f"{where}: {content.why}; write one JSON object a line")
        given = content.get("id") if isinstance(content, dict) else None
        if type(given) not in (str, int) or not (name := str(given).strip()):
            raise Problem(f'{where}: this task has no `id`; write it as in {{"id": "low-potassium", ...}}')
        if name in tasks:
            raise Problem(f"{where}: the id {name!r} is also that of line {lines[name]}; give each task its own")
        written = written.strip() if written.strip().isprintable() else dump(content).decode()
        if sys.getfilesystemencoding() != "utf-8":  # the agent's environment variables are in this encoding
            written = re.sub(r"[^\x00-\x7f]", lambda found: json.dumps(found[0])[1:-1], written)
        if len(written.encode()) > _MAX_TASK_BYTES:
            raise Problem(f"{where}: the task is too long for an environment variable; name a file in it instead")
        tasks[name], lines[name] = Task(name, written, title_of(content)), line
    if not tasks:
        raise Problem(f'--tasks: {path} holds no task; write one a line, as in {{"id": "low-potassium"}}')
    return list(tasks.values())


def title_of(content: Any) -> str:
    given = next(filter(None, (text(content, name) for name in ("title", "instruction", "prompt"))), "")
    return " ".join(given.split())[:300]
