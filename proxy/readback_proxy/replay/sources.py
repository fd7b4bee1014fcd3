"""Loads the runs to measure, from files or from the ledger. Everything here blocks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from readback_proxy.base.errors import Problem
from readback_proxy.base.json_files import Broken, records
from readback_proxy.base.user_files import read_text
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.replay import recorded_exchanges, tasks
from readback_rules import events
from readback_rules.conversation.tools import Tools
from readback_rules.fhir import bodies, nesting
from readback_rules.replay import runs
from readback_rules.replay.runs import InvalidRun, Run, RunRequest

Titles = dict[str, str]

_EVENT_TYPES = (events.ReadRelayed.TYPE, events.Requested.TYPE, events.Opened.TYPE)


class LiveRun(NamedTuple):
    run: Run
    agent: str
    agent_version: str


def in_files(paths: Sequence[Path], tools: Tools, known: Titles | None = None) -> tuple[list[Run], Titles]:
    """Read runs from files. A MedAgentBench task file among them supplies titles, and the id for each task's index."""
    found, titles, seen = list[Run](), dict(known or {}), Counter[tuple[str, str]]()
    for path in {path.resolve(): path for path in paths}.values():
        for run in _in_file(path, tools, titles):
            name = run.name or path.name.partition(".")[0]
            seen[run.task, name] += 1
            count = seen[run.task, name]
            found.append(run._replace(name=name if count == 1 else f"{name} ({count})"))
    by_index = {str(index): task for index, task in enumerate(titles) if str(index) not in titles}
    return [run._replace(task=by_index.get(run.task, run.task)) for run in found], titles


def _in_file(path: Path, tools: Tools, titles: Titles) -> Iterator[Run]:
    """Yield a file's runs, and add its tasks to `titles`."""
    lines: dict[tuple[str, str], int] = {}
    for line, content, _ in records(read_text("FILE", path)):
        try:
            if isinstance(content, Broken):
                raise InvalidRun(content.why)
            if runs.is_a_task(content):
                titles[str(content["id"])] = tasks.title_of(content)
                continue
            for run in runs.in_log(content, tools):
                first = lines.setdefault((run.task, run.name), line)
                if run.name and first != line:
                    which = f"run {run.name!r} of task {run.task!r}"
                    raise InvalidRun(f"{which} is also on line {first}; give each run one line")
                yield run
        except bodies.Unreadable as why:
            raise Problem(f"{path}, line {line}: it {why}") from why
        except InvalidRun as why:
            raise Problem(f"{path}, line {line}: {why}") from why
        except RecursionError as why:
            raise Problem(f"{path}, line {line}: it is nested too deeply") from why


def in_ledger(reader: Reader, since: float) -> list[LiveRun]:
    """Return the runs that gave a run name and a task. They have no read steps, since the ledger summarizes reads."""
    exchanges: dict[tuple[str, str], list[str]] = {}  # by task and run
    agents: dict[tuple[str, str], tuple[str, str]] = {}
    end = reader.last_position()
    position = max(reader.position_before(since, end), reader.first_position() - 1)
    while position < end:
        entries, position = reader.after(position, _EVENT_TYPES, ("detail",))
        for event in (entry.event for entry in entries):
            if not isinstance(event, events.Requested | events.Opened | events.ReadRelayed):
                continue
            if (detail := event.detail) and detail.task and detail.run:
                key = detail.task, detail.run
                exchanges.setdefault(key, []).extend([event.subject] if isinstance(event, events.Requested) else [])
                agents[key] = max(agents.get(key, ("", "")), detail.unlisted or (event.agent, event.agent_version))
    return [LiveRun(runs.of_requests(*key, requests(reader, ids)), *agents[key]) for key, ids in exchanges.items()]


def requests(reader: Reader, exchanges: list[str]) -> Iterator[RunRequest]:
    """Yield the writes that were not rejected. Ids that the server gave are replaced, since they differ by run."""
    stable_keys: dict[str, str] = {}
    for original in filter(None, (recorded_exchanges.load(reader, exchange) for exchange in exchanges)):
        if not (kept := [one for one in original.writes if one.verdict != "rejected" and not one.answer.never_left]):
            continue
        content, url = original.content, "/".join(original.route)
        if original.intent.bundle:
            listed = nesting.flatten(content)[0]
            content = content | {"entry": [listed[one.write.entry or 0] for one in kept]}
        written = bodies.dump(content)
        for key, name in stable_keys.items():
            written = written.replace(f'"{key}"'.encode(), f'"{name}"'.encode())
        url = stable_keys.get(url, url)
        content = bodies.load(written)
        if isinstance(content, dict) and url in stable_keys.values() and "id" in content:
            content["id"] = url.partition("/")[2]
        yield RunRequest(original.method, f"{url}?{original.query}".removesuffix("?"), content)
        for one in (one for one in kept if one.write.action == "create" and one.key):
            kind = one.write.resource_type
            stable_keys[one.key] = f"{kind}/own-{1 + sum(key.startswith(f'{kind}/') for key in stable_keys)}"
