"""Calls that a model writes as text: `POST url` and then JSON, bare or tagged JSON, `Action:`, and code."""

import itertools
import json
import re
from decimal import Decimal
from typing import Any

from readback_rules.conversation.messages import Call, Message, Result, mended, parsed
from readback_rules.fhir.bodies import dig, text

HTTP = "http"  # the tool of a request that is written out
CODE = "python_interpreter"  # the tool of a block of code, as smolagents names it

_REQUEST = re.compile(
    r"^[ \t`]*(?:Action: ?)?(GET|POST|PUT|PATCH|DELETE) +((?:https?://|/|\{|[A-Z])[^\s`]*)[^\n{]*", re.M
)
_BEFORE_BODY = re.compile(r"(?:\s|```\w*|[A-Z][\w-]+: [^\n{]*\n)*(?=[\[{])")
_TAGGED = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.S)
_ACTION = re.compile(r"^Action: *([\w.-]+)\s*^Action Input: *(.*)", re.M | re.S)
_CODE = re.compile(r"(?:^<code>|^Code:\s*```py\w*)(.*?)(?:</code>|```|\Z)", re.M | re.S)
_PROPOSES = re.compile(r"(?i)\?|\b(?:would|could|propos\w+|suggest\w*|example|confirm|approv\w+|draft)\b")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_LONGEST = 2**20
_MAX_CALLS = 50


def find_calls(messages: list[Message]) -> None:
    """The user's message that follows such a call is its result."""
    for message, following in zip(messages, [*messages[1:], None], strict=False):
        if message.role == "assistant" and not message.calls and len(message.text) > _LONGEST:
            message.unread = f"it has more than {_LONGEST:,} characters, and was not searched for calls"
        elif message.role == "assistant" and not message.calls:
            found = _calls(mended(message.text) if "\\u" in message.text else message.text)
            message.calls = found[:_MAX_CALLS]
            if len(found) > _MAX_CALLS:
                message.unread = f"only its first {_MAX_CALLS} calls are read"
            if following and following.role == "user" and not following.results:
                # After prose, a person may be answering, and their words are never replaced.
                tool = message.calls[0].tool if len(message.calls) == 1 else CODE  # whose output is kept too
                replace = None if tool == CODE or (tool == HTTP and _prose(message.text)) else following.replace
                following.results = [Result("", following.text, None, replace) for _ in message.calls]


def _calls(said: str) -> list[Call]:
    """It stops one past the limit."""
    if "<tool_call>" in said:
        tagged = (parsed(content.strip()) for content in _TAGGED.findall(said))
        named = (Call("", tool, parsed(dig(call, "arguments"))) for call in tagged if (tool := text(call, "name")))
        return list(itertools.islice(named, _MAX_CALLS + 1))
    if said.lstrip(" \n`").removeprefix("json").lstrip()[:1] == "{" and '"name"' in said:
        call = parsed(said.strip(" \n`").removeprefix("json"))
        given = dig(call, "arguments") if dig(call, "arguments") is not None else dig(call, "parameters")
        if (tool := text(call, "name")) and isinstance(parsed(given), dict):
            return [Call("", tool, parsed(given))]
    if "Action Input:" in said and (action := _ACTION.search(said)):
        given = action[2].lstrip(" \n`").removeprefix("json")
        return [Call("", action[1], _body(given, 0)[0] or given.strip(" \n`"))]
    if ("<code>" in said or "```" in said) and (code := _CODE.search(said)):
        return [Call("", CODE, {"code": code[1].strip()})]
    return _requests(said)


def _requests(said: str) -> list[Call]:
    if not any(method in said for method in _METHODS):  # far quicker to find
        return []
    calls, end = list[Call](), 0
    while len(calls) <= _MAX_CALLS and (request := _REQUEST.search(said, end)):
        body, end = _body(said, request.end()) if request[1] not in ("GET", "DELETE") else (None, request.end())
        calls.append(Call("", HTTP, {"method": request[1], "url": request[2], "body": body}))
    # A message that proposes a request, or goes on after it, only shows it to the reader.
    goes_on = len(calls) <= _MAX_CALLS and said[end:].strip(" \t\r\n`")
    is_shown = (prose := _prose(said)) and (goes_on or _PROPOSES.search(prose))
    return [] if is_shown else calls


def _prose(said: str) -> str:
    """What stands before the first request, less a model's thoughts."""
    before = said[: request.start()] if (request := _REQUEST.search(said)) else said
    return "" if "Thought:" in before else re.sub(r"```\w*", "", before.rpartition("</think>")[2]).strip(" \t\r\n`")


def _body(said: str, start: int) -> tuple[Any, int]:
    if not (gap := _BEFORE_BODY.match(said, start)):
        return None, start
    try:
        return json.JSONDecoder(parse_float=Decimal, parse_constant=str, strict=False).raw_decode(said, gap.end())
    except (ValueError, ArithmeticError, RecursionError):
        return said[gap.end() :], len(said)
