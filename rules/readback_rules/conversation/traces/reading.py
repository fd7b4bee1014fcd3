"""What the reader of each convention gives, and the helpers that they share."""

from collections.abc import Container, Iterable
from typing import Any, NamedTuple

from readback_rules.conversation.messages import Call, Message, Result, parsed, words
from readback_rules.conversation.providers import parts
from readback_rules.fhir.bodies import Unreadable

Attributes = dict[str, Any]

_MAX_KEY_LENGTH = 200
_MEDIA = ("blob", "uri", "audio", "video", "binary")


class Turn(NamedTuple):
    """A request to a model, and its answer. A side that was not captured is empty."""

    asked: list[Message]
    said: list[Message]
    model: str | None
    reasons: Any  # for which the model stopped


class ToolRun(NamedTuple):
    call: Call
    result: Result | None


def tool_run(call_id: Any, tool: Any, arguments: Any, result: Any) -> ToolRun:
    """The arguments are None if they were not captured."""
    call, told = Call(words(call_id), words(tool), parsed(arguments)), parsed(result)
    is_quoted = isinstance(told, str)  # some write even a string as JSON
    return ToolRun(call, None if result is None else Result(call.id, words(told if is_quoted else result)))


def listed(value: Any) -> list[dict[str, Any]]:
    """Return a list of objects that is structured, or JSON text. Raises `Unreadable`."""
    items = [] if value is None else parsed(value)
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in map(parsed, items)):
        raise Unreadable("is no list of messages")
    return list(map(parsed, items))


def unflattened(attributes: Attributes, prefix: str) -> list[Attributes]:
    """Turn keys such as `prefix.0.role` into a list, whose items have the rest of each key."""
    items: dict[int, Attributes] = {}
    for key, value in attributes.items():
        if key.startswith(f"{prefix}.") and len(key) < _MAX_KEY_LENGTH:
            place, _, rest = key.removeprefix(f"{prefix}.").partition(".")
            if place.isdecimal():
                items.setdefault(int(place), {})[rest] = value
    return [items[place] for place in sorted(items)]


def message(role: Any, content: str, calls: list[Call], results: list[Result]) -> Message:
    """Raises `Unreadable` for an unknown role, since what the agent said could pass for the user's words."""
    match str(role).lower():
        case "assistant" | "model" | "ai":
            return Message("assistant", content, calls, results)
        case "user" | "human":
            return Message("user", content, results=results)
        case "system" | "developer":
            return Message("system", content)
        case "tool" | "function" | "tool-response":
            return Message("tool", results=results or [Result("", content)])
    raise Unreadable("has a message with an unknown role")


def unknown_among(kinds: Iterable[Any], read: Container[str]) -> str:
    """Why a message with parts of these types is not all read, if it is not."""
    return parts.unknown_in([{"type": kind} for kind in kinds if kind and kind not in _MEDIA], read)


def flat_message(role: Any, content: str, calls: list[Call], answers: Any) -> Message:
    """`answers` is the id of the call whose result the content is."""
    if answers:
        return Message("tool", results=[Result(words(answers), content)])
    return message(role, content, calls, [])
