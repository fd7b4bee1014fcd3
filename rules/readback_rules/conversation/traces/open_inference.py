"""OpenInference, which flattens each message into attributes of its own."""

from readback_rules.conversation.messages import Call, Message, parsed, words
from readback_rules.conversation.traces.reading import (
    Attributes,
    ToolRun,
    Turn,
    flat_message,
    tool_run,
    unflattened,
    unknown_among,
)
from readback_rules.fhir.bodies import text

_KIND = "openinference.span.kind"


def is_its(attributes: Attributes) -> bool:
    return attributes.get(_KIND) in ("LLM", "TOOL")


def read(attributes: Attributes) -> Turn | ToolRun:
    if attributes[_KIND] == "TOOL":
        call_id = attributes.get("tool.id") or attributes.get("tool_call.id")
        return tool_run(call_id, *map(attributes.get, ("tool.name", "input.value", "output.value")))
    asked = [_message(one, one.get("message.role")) for one in unflattened(attributes, "llm.input_messages")]
    said = [_message(one, "assistant") for one in unflattened(attributes, "llm.output_messages")]
    return Turn(asked, said, text(attributes, "llm.model_name"), attributes.get("llm.finish_reason"))


def _message(one: Attributes, role: object) -> Message:
    parts = (part for part in unflattened(one, "message.contents") if part.get("message_content.type") != "reasoning")
    content = words(one.get("message.content")) or "\n".join(words(part.get("message_content.text")) for part in parts)
    calls = [
        Call(
            words(call.get("tool_call.id")),
            words(call.get("tool_call.function.name")),
            parsed(call.get("tool_call.function.arguments")),
        )
        for call in unflattened(one, "message.tool_calls")
    ]
    if older := text(one, "message.function_call_name"):
        calls.append(Call("", older, parsed(one.get("message.function_call_arguments_json"))))
    found = flat_message(role or "assistant", content, calls, one.get("message.tool_call_id"))
    kinds = (part.get("message_content.type") for part in unflattened(one, "message.contents"))
    found.unread = unknown_among(kinds, ("tool_use",) if calls else ())  # A call may be given in both places.
    return found
