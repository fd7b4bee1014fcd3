"""OpenLLMetry's attributes from before it took up OpenTelemetry's messages: `gen_ai.prompt.N.*`."""

from readback_rules.conversation.messages import Call, Message, parsed, words
from readback_rules.conversation.traces import gen_ai
from readback_rules.conversation.traces.reading import Attributes, Turn, flat_message, unflattened
from readback_rules.fhir.bodies import dig, text


def is_its(attributes: Attributes) -> bool:
    is_chat = attributes.get("llm.request.type") in ("chat", "completion") and not gen_ai.is_its(attributes)
    return is_chat or "gen_ai.prompt.0.role" in attributes


def read(attributes: Attributes) -> Turn:
    asked = [_message(one, one.get("role", "user")) for one in unflattened(attributes, "gen_ai.prompt")]
    said = unflattened(attributes, "gen_ai.completion")
    answers = [_message(one, "assistant") for one in said]
    return Turn(asked, answers, gen_ai.model_of(attributes), dig(said, "finish_reason"))


def _message(one: Attributes, role: object) -> Message:
    calls = [
        Call(words(call.get("id")), words(call.get("name")), parsed(call.get("arguments")))
        for call in unflattened(one, "tool_calls")
    ]
    parts = parsed(content := one.get("content"))  # a list of parts is written as JSON
    is_parts = isinstance(parts, list) and text(parts, "type") == "text"
    return flat_message(role, words(parts if is_parts else content), calls, one.get("tool_call_id"))
