"""Runs to measure, from files and from the ledger. Everything here blocks."""

from collections import Counter, defaultdict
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
from readback_rules.replay.runs import NoRun, Request, Run

Titles = dict[str, str]

_OF_RUNS = (events.ReadRelayed.TYPE, events.Requested.TYPE, events.Opened.TYPE)


class Live(NamedTuple):
    run: Run
    agent: str
    agent_version: str


def in_files(paths: Sequence[Path], tools: Tools, known: Titles | None = None) -> tuple[list[Run], Titles]:
    """A file of MedAgentBench's tasks among them gives titles, and ids to the runs that have only an index."""
    found, titles, seen = list[Run](), dict(known or {}), Counter[tuple[str, str]]()
    for path in {path.resolve(): path for path in paths}.values():
        own = dict[tuple[str, str], int]()
        for line, content, _ in records(read_text("FILE", path)):
            try:
                if isinstance(content, Broken):
                    raise NoRun(content.why)
                if runs.is_a_task(content):
                    titles[str(content["id"])] = tasks.title_of(content)
                    continue
                for run in runs.in_log(content, tools):
                    if run.name and (first := own.setdefault((run.task, run.name), line)) != line:
                        raise NoRun(
                            f"run {run.name!r} of task {run.task!r} is also on line {first}; give each run one line"
                        )
                    name = run.name or path.name.partition(".")[0]
                    seen[run.task, name] += 1
                    count = seen[run.task, name]
                    found.append(
                        run if run.name and count == 1 else run._replace(name=name + f" ({count})" * (count > 1))
                    )
            except bodies.Unreadable as why:
                raise Problem(f"{path}, line {line}: it {why}") from why
            except (NoRun, RecursionError) as why:
                raise Problem(
                    f"{path}, line {line}: {why if isinstance(why, NoRun) else 'it is nested too deeply'}"
                ) from why
    by_index = {str(index): task for index, task in enumerate(titles) if str(index) not in titles}
    return [run._replace(task=by_index[run.task]) if run.task in by_index else run for run in found], titles


def in_ledger(reader: Reader, since: float) -> list[Live]:
    """The runs that named themselves and their task. A read is kept as a summary, so it is no step."""
    exchanges, who = defaultdict[tuple[str, str], list[str]](list), dict[tuple[str, str], tuple[str, str]]()
    position, end = (
        max(reader.position_before(since, reader.last_position()), reader.first_position() - 1),
        reader.last_position(),
    )
    while position < end:
        entries, position = reader.after(position, _OF_RUNS, ("detail",))
        for event in (entry.event for entry in entries):
            detail = event.detail
            if (
                isinstance(detail, events.ReadDetail | events.RequestDetail | events.RunDetail)
                and detail.task
                and detail.run
            ):
                exchanges[key := (detail.task, detail.run)] += [event.subject] * isinstance(event, events.Requested)
                if isinstance(event, events.Requested | events.Opened | events.ReadRelayed):
                    who[key] = max(who.get(key, ("", "")), detail.unlisted or (event.agent, event.agent_version))
    return [Live(runs.of_requests(*key, requests(reader, its)), *who[key]) for key, its in exchanges.items()]


def requests(reader: Reader, exchanges: list[str]) -> Iterator[Request]:
    """Those that the server did not refuse. Its ids for what the run made differ from run to run, and are replaced."""
    own: dict[str, str] = {}
    for original in filter(None, (recorded_exchanges.load(reader, exchange) for exchange in exchanges)):
        if not (kept := [one for one in original.writes if one.verdict != "rejected" and not one.answer.never_left]):
            continue
        content, url = original.content, "/".join(original.route)
        if original.intent.bundle:
            listed = nesting.flat(content)[0]
            content = content | {"entry": [listed[one.write.entry or 0] for one in kept]}
        written = bodies.dump(content)
        for key, name in own.items():
            url, written = name if url == key else url, written.replace(f'"{key}"'.encode(), f'"{name}"'.encode())
        content = bodies.load(written)
        if isinstance(content, dict) and url in own.values() and "id" in content:
            content["id"] = url.partition("/")[2]
        yield Request(original.method, f"{url}?{original.query}".removesuffix("?"), content)
        for one in (one for one in kept if one.write.action == "create" and one.key):
            kind = one.write.resource_type
            own[one.key] = f"{kind}/own-{1 + sum(key.startswith(f'{kind}/') for key in own)}"
