"""Reads log files: one JSON document, or one a line."""

import json
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from readback_proxy.errors import Problem
from readback_proxy.files import read_text
from readback_rules.conversation import logs
from readback_rules.conversation.logs import Logged

_UNKNOWN = (
    "it holds no conversation that Readback knows: OpenAI or Anthropic messages, a MedAgentBench run, or a HAR log"
)
_decoder = json.JSONDecoder(parse_float=Decimal, parse_constant=str, strict=False)


class Place(NamedTuple):
    file: str
    line: int | None


def read(path: Path) -> Iterator[tuple[Place, Logged | str]]:
    """Each conversation, or what is wrong at its place."""
    try:
        written = read_text("FILE", path)
    except Problem as problem:
        yield Place(str(path), None), str(problem).removeprefix("FILE: ")
        return
    loose: list[tuple[int, Any]] = []  # in a file that has a message a line
    is_empty = True
    for line, content in _documents(written):
        is_empty = False
        inner = content.get("message") if isinstance(content, dict) else None
        if isinstance(content, _Broken):
            yield Place(str(path), line), content.why
        elif logs.is_a_message(content) or logs.is_a_message(inner):
            loose.append((line, inner if logs.is_a_message(inner) else content))
        else:
            yield from ((Place(str(path), line), found) for found in _conversations(content))
    if loose:
        yield from (
            (Place(str(path), loose[0][0]), found) for found in _conversations([message for _, message in loose])
        )
    if is_empty:
        yield Place(str(path), None), "it is empty"


class _Broken(NamedTuple):
    why: str


def _conversations(content: Any) -> list[Logged | str]:
    try:
        return [*logs.conversations(content)] or [_UNKNOWN]
    except RecursionError:
        return ["it is nested too deeply"]


def _documents(written: str) -> Iterator[tuple[int, Any]]:
    """After a fault it goes on at the next line that begins a document."""
    at, line = 0, 1
    while True:
        start = at
        while start < len(written) and (written[start].isspace() or written[start] == "\ufeff"):
            start += 1
        line += written.count("\n", at, start)
        if start == len(written):
            return
        try:
            content, at = _decoder.raw_decode(written, start)
            yield line, content
        except (ValueError, ArithmeticError, RecursionError) as error:
            at = min((found for mark in "{[" if (found := written.find(f"\n{mark}", start)) >= 0), default=len(written))
            fault = min(getattr(error, "pos", start), len(written[:at].rstrip()))
            why = (
                "it is nested too deeply"
                if isinstance(error, RecursionError)
                else f"it is not valid JSON ({getattr(error, 'msg', 'a number is out of range').lower()})"
            )
            if not written.startswith("```", start) or written[start:at].count("\n") > 1:
                yield line + written.count("\n", start, fault), _Broken(why)
        line += written.count("\n", start, at)
