"""Reads a file of JSON that holds one document or several, and says where and why any of them is invalid."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from readback_rules.conversation.messages import mended
from readback_rules.fhir import bodies

_decoder = json.JSONDecoder(parse_float=Decimal, parse_constant=str, strict=False)
_SPACE = re.compile(r"[\s\ufeff]*")
_NEXT_DOCUMENT = re.compile(r"\n[{\[]")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_COMMON_MISTAKES = (
    (("//", "/*", "#"), "JSON has no comments"),
    (("'", "“", "”", "‘"), "its quotes must be straight and double"),
    (("True", "False", "None"), "it has Python's words for true, false or null"),
)


class Broken(NamedTuple):
    why: str


class Document(NamedTuple):
    line: int
    content: Any  # a `Broken` if it could not be parsed
    written: str = ""


def documents(written: str) -> Iterator[Document]:
    """Yield each document. After an invalid one, go on at the next line that begins a document."""
    at, line = 0, 1
    while (start := _skip(_SPACE, written, at)) < len(written):
        line += written.count("\n", at, start)
        try:
            content, at = _decoded(written, start)
            yield Document(line, content, written[start:at])
        except (ValueError, ArithmeticError, RecursionError) as error:
            at = found.start() if (found := _NEXT_DOCUMENT.search(written, start)) else len(written)
            fault = min(getattr(error, "pos", start), start + len(written[start:at].rstrip()))
            cause = _cause(written, error) if isinstance(error, json.JSONDecodeError) else "a number is out of range"
            why = "it is nested too deeply" if isinstance(error, RecursionError) else f"it is not valid JSON ({cause})"
            is_code_fence = written.startswith("```", start) and "\n" not in written[start:at].strip()
            if not is_code_fence:
                yield Document(line + written.count("\n", start, fault), Broken(why))
        line += written.count("\n", start, at)


def records(written: str) -> Iterator[Document]:
    """Yield each document, but for a list yield its items, each with its own line number."""
    for document in documents(written):
        if not isinstance(document.content, list):
            yield document
            continue
        at, line, listed = 1, document.line, document.written
        for content in document.content:
            start = _skip(_BETWEEN_ITEMS, listed, at)
            line += listed.count("\n", at, start)
            at = _decoder.raw_decode(listed, start)[1]
            yield Document(line, content, listed[start:at])
            line += listed.count("\n", start, at)


def _cause(written: str, error: json.JSONDecodeError) -> str:
    before, here = written[max(0, error.pos - 200) : error.pos], written[error.pos : error.pos + 200]
    if re.match(r",\s*[]}]", here) or (here[:1] in ("]", "}") and before.rstrip().endswith(",")):
        return "a comma stands before a closing bracket"
    return next((words for marks, words in _COMMON_MISTAKES if here.startswith(marks)), error.msg.lower())


def _decoded(written: str, start: int) -> tuple[Any, int]:
    end = found if (found := written.find("\n", start)) >= 0 else len(written)
    try:  # most documents are one line, and this decoder is several times faster
        return bodies.load(written[start:end].encode()), end
    except (bodies.Unreadable, UnicodeError):
        content, end = _decoder.raw_decode(written, start)
    whole = mended(written[start:end])
    return (content if whole == written[start:end] else _decoder.decode(whole)), end


def _skip(pattern: re.Pattern[str], written: str, at: int) -> int:
    return found.end() if (found := pattern.match(written, at)) else at
