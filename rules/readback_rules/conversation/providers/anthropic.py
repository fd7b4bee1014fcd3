"""Anthropic's Messages."""

from typing import Any

from readback_rules.conversation.messages import Answer, Call, Message, Question, Result, parsed, setter, words
from readback_rules.conversation.providers import openai_chat, parts
from readback_rules.conversation.providers.dialect import Body, Dialect, Prompt
from readback_rules.fhir.bodies import dicts, dig, text

_MAX_ANSWER_TOKENS = 4096  # the API requires a limit
_WHOLE = (None, "end_turn", "stop_sequence", "tool_use")
_UNFINISHED = ("max_tokens", "pause_turn", "model_context_window_exceeded", "server_timeout", "compaction")
_TO_DISCARD = ("refusal", "schema_enforcement_failed")
_CALLS, _RESULTS = ("tool_use", "mcp_tool_use"), ("tool_result", "mcp_tool_result")
_EVENTS = ("ping", "error", "content_block_stop", "message_delta", "message_stop")  # those that may hold nothing
_DELTAS = ("text_delta", "input_json_delta", "citations_delta", "thinking_delta", "signature_delta", "compaction_delta")


def question(body: dict[str, Any]) -> Question:
    system = [Message("system", prompt)] if (prompt := words(body.get("system"))) else []
    follows = text(body, "thread", "previous_message_id") or ""
    return Question([*system, *map(message, dicts(body.get("messages")))], text(body, "model") or "", follows)


def answer(body: dict[str, Any]) -> Answer | None:
    """A reason to stop that is not known may be one more after which the answer is to be discarded."""
    if not isinstance(body.get("content"), list):
        return None
    reason, blocks = body.get("stop_reason"), dicts(body["content"])
    if reason != "tool_use":  # the calls of a model that gave way to another get no result
        given_up = max((place for place, block in enumerate(blocks) if block.get("type") == "fallback"), default=0)
        blocks = [block for place, block in enumerate(blocks) if place >= given_up or block.get("type") != "tool_use"]
    said = message({"role": "assistant", "content": blocks})
    found = Answer(said, text(body, "id") or "", text(body, "model") or "", reason in _WHOLE)
    if reason == "tool_use" and not said.calls:
        said.unread = said.unread or parts.NO_CALL
    elif reason not in (*_WHOLE, *_UNFINISHED, *_TO_DISCARD):
        said.unread = parts.UNKNOWN_END
    return found if reason in (*_WHOLE, *_UNFINISHED) else found.discarded()


def message(said: dict[str, Any]) -> Message:
    """The provider's own calls to an MCP server come with their results."""
    found = Message("assistant" if said.get("role") == "assistant" else "user", replace=setter(said, "content"))
    blocks = dicts(said.get("content"))
    found.text = words([block for block in blocks if block.get("type") == "text"] if blocks else said.get("content"))
    found.unread = parts.unknown_in(said.get("content"), _CALLS + _RESULTS)
    for block in blocks:
        if block.get("type") in _CALLS:
            found.calls.append(Call(text(block, "id") or "", text(block, "name") or "", parsed(block.get("input"))))
        elif block.get("type") in _RESULTS:
            replace = setter(block, "content", "is_error") if found.role == "user" else None
            is_error = block["is_error"] is True if "is_error" in block else None
            found.results.append(
                Result(text(block, "tool_use_id") or "", words(block.get("content")), is_error, replace)
            )
    return found


class Stream:
    """The first event may hold whole blocks, and the reason to stop, as when the provider's code calls a tool."""

    def __init__(self) -> None:
        self._head: dict[str, Any] = {}
        self._blocks: dict[str, tuple[dict[str, Any], list[str]]] = {}
        self._first_blocks: list[dict[str, Any]] = []
        self._unread = ""

    def take(self, event: Any) -> Answer | None:
        kind, index = dig(event, "type"), str(dig(event, "index"))
        if kind == "message_start":
            self._head = {name: text(event, "message", name) for name in ("id", "model", "stop_reason")}
            self._first_blocks = dicts(dig(event, "message", "content"))
        elif kind == "content_block_start":
            self._blocks[index] = next(iter(dicts(event.get("content_block"))), {}), []
        elif kind == "content_block_delta" and index in self._blocks and text(event, "delta", "type") in _DELTAS:
            self._blocks[index][1].append(text(event, "delta", "text") or text(event, "delta", "partial_json") or "")
        elif kind == "message_delta" and (reason := text(event, "delta", "stop_reason")):
            self._head["stop_reason"] = reason
            return self.so_far()
        elif kind == "message_stop" and self._head:
            self._head["stop_reason"] = self._head["stop_reason"] or "end_turn"
            return self.so_far()
        elif kind not in _EVENTS:
            self._unread = parts.UNKNOWN_PART
        return None

    def so_far(self) -> Answer:
        blocks = list(self._first_blocks)
        for block, pieces in self._blocks.values():
            more = "".join(pieces)
            blocks.append(block | ({"text": (text(block, "text") or "") + more, "input": more} if more else {}))
        found = answer(self._head | {"content": blocks, "stop_reason": self._head.get("stop_reason") or "max_tokens"})
        assert found is not None
        found.message.unread = found.message.unread or self._unread
        return found


def _prompt(asked: Body, prompt: Prompt) -> Body:
    """Vertex AI and Bedrock take the model from the path, and the API's version from the body."""
    kept = {name: asked[name] for name in ("model", "anthropic_version") if name in asked}
    said = [{"role": "user", "content": prompt.text}]
    return kept | {"system": prompt.instructions, "messages": said, "max_tokens": _MAX_ANSWER_TOKENS}


def _transcript(items: list[Body]) -> list[Message] | None:
    blocks = {str(block.get("type")) for item in items for block in dicts(item.get("content"))}
    if not blocks & {"tool_use", "tool_result", "mcp_tool_use"}:
        return None
    return [openai_chat.message(one) if one.get("role") == "system" else message(one) for one in items]


DIALECT = Dialect(
    "anthropic", "/messages|:rawPredict|:streamRawPredict", question, answer, Stream, _prompt, _transcript, "X-Api-Key"
)
