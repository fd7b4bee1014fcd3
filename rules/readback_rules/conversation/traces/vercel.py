"""The telemetry of Vercel's AI SDK."""

from typing import Any

from readback_rules.conversation.messages import Call, Message, Result, parsed, words
from readback_rules.conversation.traces.reading import (
    Attributes,
    ToolRun,
    Turn,
    listed,
    message,
    tool_run,
    unknown_among,
)
from readback_rules.fhir.bodies import dig, text

_OPERATION = "ai.operationId"
_OTHER_PARTS = ("tool-call", "tool-result", "tool-approval-request", "tool-approval-response", "redacted-reasoning")


def is_its(attributes: Attributes) -> bool:
    """The span around a whole `generateText` repeats what the spans of its steps hold."""
    operation = text(attributes, _OPERATION) or ("ai.toolCall" if "ai.toolCall.name" in attributes else "")
    return operation.endswith((".doGenerate", ".doStream", "ai.toolCall")) or "ai.prompt.messages" in attributes


def read(attributes: Attributes) -> Turn | ToolRun:
    if "ai.toolCall.name" in attributes:
        return tool_run(*(attributes.get(f"ai.toolCall.{name}") for name in ("id", "name", "args", "result")))
    content = attributes.get("ai.response.text", attributes.get("ai.response.object"))
    calls = list(map(_call, listed(attributes.get("ai.response.toolCalls"))))
    said = [Message("assistant", words(content), calls)] if calls or content is not None else []
    asked = list(map(_message, listed(attributes.get("ai.prompt.messages"))))
    return Turn(asked, said, text(attributes, "ai.model.id"), attributes.get("ai.response.finishReason"))


def _message(one: dict[str, Any]) -> Message:
    content = one.get("content")
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else listed(content)
    found = message(
        one.get("role"),
        "\n".join(words(part.get("text")) for part in parts if part.get("type") == "text"),
        [_call(part) for part in parts if part.get("type") == "tool-call"],
        [_result(part) for part in parts if part.get("type") == "tool-result"],
    )
    found.unread = unknown_among((part.get("type") for part in parts), _OTHER_PARTS)
    return found


def _call(part: dict[str, Any]) -> Call:
    """Before version 5, the SDK had `args` for `input`, and a bare `result` for `output`."""
    return Call(words(part.get("toolCallId")), words(part.get("toolName")), parsed(part.get("input", part.get("args"))))


def _result(part: dict[str, Any]) -> Result:
    told = dig(part, "output", "value") if "output" in part else part.get("result")
    is_error = dig(part, "output", "type") in ("error-text", "error-json", "execution-denied") or part.get("isError")
    return Result(words(part.get("toolCallId")), words(told), True if is_error else None)
