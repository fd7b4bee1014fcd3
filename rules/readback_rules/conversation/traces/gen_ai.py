"""OpenTelemetry's GenAI conventions. They are still in development, so the names that are read are all here."""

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
from readback_rules.fhir.bodies import Unreadable, dicts, dig, text

EVENT = "gen_ai.client.inference.operation.details"
RESPONSE_ID, OPERATION = "gen_ai.response.id", "gen_ai.operation.name"
INPUT, OUTPUT = "gen_ai.input.messages", "gen_ai.output.messages"
_OF_AGENTS = ("invoke_agent", "create_agent", "invoke_workflow")
_OF_TOOLS = ("tool_call", "tool_call_response", "server_tool_call", "server_tool_call_response")


def is_its(attributes: Attributes) -> bool:
    """An agent's own span repeats the messages of the model's spans within it."""
    if (operation := attributes.get(OPERATION)) in ("chat", "generate_content", "text_completion", "execute_tool"):
        return True
    return operation not in _OF_AGENTS and (INPUT in attributes or OUTPUT in attributes)


def read(attributes: Attributes) -> Turn | ToolRun:
    if attributes.get(OPERATION) == "execute_tool":
        names = ("call.id", "name", "call.arguments", "call.result")
        return tool_run(*(attributes.get(f"gen_ai.tool.{name}") for name in names))
    asked, said = listed(attributes.get(INPUT)), listed(attributes.get(OUTPUT))
    if any(_is_hollow(part) for one in asked + said for part in dicts(one.get("parts"))):
        return Turn([], [], model_of(attributes), None)
    if instructions := parsed(attributes.get("gen_ai.system_instructions")):
        asked.insert(0, {"role": "system", "parts": instructions if isinstance(instructions, list) else []})
    reasons = attributes.get("gen_ai.response.finish_reasons") or dig(said, "finish_reason")
    answers = [_message(one | {"role": "assistant"}) for one in said]
    return Turn(list(map(_message, asked)), answers, model_of(attributes), reasons)


def model_of(attributes: Attributes) -> str | None:
    return text(attributes, "gen_ai.response.model") or text(attributes, "gen_ai.request.model")


def _is_hollow(part: dict[str, Any]) -> bool:
    """With content capture off, some instrumentations still give the outline of each message."""
    is_content = part.get("type") in ("text", "tool_call_response")
    return is_content and part.keys().isdisjoint(("content", "text", "response", "result"))


def _message(one: dict[str, Any]) -> Message:
    if "parts" not in one:
        raise Unreadable("has a message with no parts")
    texts, calls, results = [], [], []
    for part in (parts := listed(one["parts"])):
        kind, call_id = part.get("type"), words(part.get("id"))
        if kind == "text":
            texts.append(words(part["content"] if "content" in part else part.get("text")))
        elif kind == "tool_call":
            calls.append(Call(call_id, words(part.get("name")), parsed(part.get("arguments"))))
        elif kind == "tool_call_response":  # earlier versions call it `result`
            results.append(Result(call_id, words(part["response"] if "response" in part else part.get("result"))))
        elif kind == "server_tool_call":
            ran = part.get(kind)
            arguments = dig(ran, "arguments") or dig(ran, "input")
            calls.append(Call(call_id, words(part.get("name")), parsed(arguments)))
            results.append(_hosted_result(call_id, ran))
        elif kind == "server_tool_call_response":
            ran = part.get(kind)
            results.append(_hosted_result(call_id, ran if isinstance(ran, dict) else {"output": ran}))
    found = message(one.get("role"), "\n".join(texts), calls, results)
    found.unread = unknown_among((part.get("type") for part in parts), _OF_TOOLS)
    return found


def _hosted_result(call_id: str, ran: Any) -> Result:
    """The provider ran the tool, and says how it went either with the call or in a part of its own."""
    told = next(filter(None, map(next(iter(dicts(ran)), {}).get, ("error", "output", "content", "result"))), None)
    return Result(call_id, words(told), True if dig(ran, "error") or dig(ran, "is_error") else None)
