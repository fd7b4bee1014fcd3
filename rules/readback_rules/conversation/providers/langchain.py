"""LangChain's messages, as `messages_to_dict`, `dumpd` and `model_dump` write them."""

from readback_rules.conversation.messages import Call, Message, Result, parsed, words
from readback_rules.conversation.providers import openai_chat, parts
from readback_rules.conversation.providers.dialect import Body
from readback_rules.fhir.bodies import as_list, dicts, dig, text

_KINDS = ("human", "ai", "system", "tool", "function", "chat")
_CALLS_AGAIN = ("tool_use", "tool_call", "tool_call_chunk", "invalid_tool_call", "function_call")  # among the content


def opened(item: Body) -> Body | None:
    """A message's fields, with its kind as its `role`. None if it is no message of LangChain's."""
    kind, fields = item.get("type"), item.get("data", item)
    if kind == "constructor" and "lc" in item:
        fields = item.get("kwargs")
        kind = text(fields, "type") or "".join(map(str, as_list(item.get("id"))[-1:]))
    kind = str(kind).removesuffix("Chunk").removesuffix("Message").lower()
    if kind not in _KINDS or not isinstance(fields, dict) or "content" not in fields:
        return None
    return None if "role" in item and kind != "chat" else {"role": kind} | fields


def message(said: Body) -> Message:
    """`tool_calls` has the calls in one form for all providers. Older dumps have only OpenAI's, among the extras."""
    if said.get("role") == "tool":
        is_error = said.get("status") == "error" or None  # "success" is the default, and says nothing
        return Message("tool", results=[Result(text(said, "tool_call_id") or "", words(said.get("content")), is_error)])
    extras = {name: dig(said, "additional_kwargs", name) for name in ("tool_calls", "function_call")}
    own = [call for call in dicts(said.get("tool_calls")) + dicts(said.get("invalid_tool_calls")) if "args" in call]
    found = openai_chat.message(extras | {name: value for name, value in said.items() if value})
    if own:
        found.unread = parts.unknown_in(said.get("content"), _CALLS_AGAIN)
        found.calls = [Call(text(call, "id") or "", text(call, "name") or "", parsed(call["args"])) for call in own]
    return found
