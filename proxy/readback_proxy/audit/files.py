"""Reads log files, which hold one JSON document, or one on each line."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from readback_proxy.base.errors import Problem
from readback_proxy.base.json_files import Broken, documents
from readback_proxy.base.user_files import read_text
from readback_rules.conversation import logs
from readback_rules.conversation.logs import Logged
from readback_rules.conversation.providers.transcripts import is_a_message
from readback_rules.conversation.traces import exports, spans
from readback_rules.fhir.bodies import Unreadable

_UNKNOWN = "it holds no conversation that Readback knows: a model's messages, a MedAgentBench run, HAR, or OTLP JSON"


class LogPosition(NamedTuple):
    file: str
    line: int | None


def read(path: Path) -> Iterator[tuple[LogPosition, Logged | str]]:
    """Yield each conversation in a file, or a description of what is wrong at that position."""
    try:
        written = read_text("FILE", path)
    except Problem as problem:
        yield LogPosition(str(path), None), str(problem).removeprefix("FILE: ")
        return
    messages: list[tuple[int, Any]] = []  # with their lines, if the file has one message on each
    traced: list[tuple[int, spans.Export]] = []  # one trace may be spread over several lines
    is_empty = True
    for line, content, _ in documents(written):
        is_empty = False
        inner = content.get("message") if isinstance(content, dict) else None
        if isinstance(content, Broken):
            yield LogPosition(str(path), line), content.why
        elif spans.is_export(content):
            traced.append((line, spans.read(content)))
        elif is_a_message(content) or is_a_message(inner):
            messages.append((line, inner if is_a_message(inner) else content))
        else:
            yield from ((LogPosition(str(path), line), found) for found in _conversations(content))
    if messages:
        for found in _conversations([message for _, message in messages]):
            yield LogPosition(str(path), messages[0][0]), found
    yield from ((LogPosition(str(path), line), found) for line, found in _in_traces(traced))
    if is_empty:
        yield LogPosition(str(path), None), "it is empty"


def _in_traces(traced: list[tuple[int, spans.Export]]) -> Iterator[tuple[int, Logged | str]]:
    lines = {span.trace: line for line, export in reversed(traced) for span in export.spans}
    yield from ((line, "it has spans with no usable ids or times") for line, export in traced if export.malformed)
    found = list(exports.conversations([span for _, export in traced for span in export.spans]))
    yield from ((lines[trace], logged) for trace, logged in found)
    if traced and not found:
        yield traced[0][0], "none of its spans is about a model or a tool"


def _conversations(content: Any) -> list[Logged | str]:
    try:
        return [*logs.conversations(content)] or [_UNKNOWN]
    except Unreadable as problem:
        return [f"it {problem}"]
    except RecursionError:
        return ["it is nested too deeply"]
