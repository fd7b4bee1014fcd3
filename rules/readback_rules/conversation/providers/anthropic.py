"""Anthropic's Messages."""

from typing import Any

from readback_rules.conversation.messages import Answer, Call, Message, Question, Result, parsed, setter, words
from readback_rules.conversation.providers import openai_chat
from readback_rules.conversation.providers.dialect import Body, Dialect, Prompt
from readback_rules.fhir.bodies import dicts, dig, text

_MAX_ANSWER_TOKENS = 4096  # the API requires a limit
_UNFINISHED = ("max_tokens", "pause_turn", "refusal", "model_context_window_exceeded")


def question(body: dict[str, Any]) -> Question:
    system = [Message("system", prompt)] if (prompt := words(body.get("system"))) else []
    return Question([*system, *map(message, dicts(body.get("messages")))], text(body, "model") or "")


def answer(body: dict[str, Any]) -> Answer | None:
    if not isinstance(body.get("content"), list):
        return None
    is_whole = body.get("stop_reason") not in _UNFINISHED
    return Answer(message({**body, "role": "assistant"}), text(body, "id") or "", text(body, "model") or "", is_whole)


def message(said: dict[str, Any]) -> Message:
    """The provider's own calls to an MCP server come with their results."""
    found = Message("assistant" if said.get("role") == "assistant" else "user", replace=setter(said, "content"))
    blocks = dicts(said.get("content"))
    found.text = words([block for block in blocks if block.get("type") == "text"] if blocks else said.get("content"))
    for block in blocks:
        if block.get("type") in ("tool_use", "mcp_tool_use"):
            found.calls.append(Call(text(block, "id") or "", text(block, "name") or "", parsed(block.get("input"))))
        elif block.get("type") in ("tool_result", "mcp_tool_result"):
            replace = setter(block, "content", "is_error") if found.role == "user" else None
            is_error = block["is_error"] is True if "is_error" in block else None
            found.results.append(
                Result(text(block, "tool_use_id") or "", words(block.get("content")), is_error, replace)
            )
    return found


class Stream:
    def __init__(self) -> None:
        self._head: dict[str, Any] = {"stop_reason": "max_tokens"}
        self._blocks: dict[str, tuple[dict[str, Any], list[str]]] = {}

    def take(self, event: Any) -> Answer | None:
        kind, index = dig(event, "type"), str(dig(event, "index"))
        if kind == "message_start":
            self._head |= {name: text(event, "message", name) for name in ("id", "model")}
        elif kind == "content_block_start":
            self._blocks[index] = next(iter(dicts(event.get("content_block"))), {}), []
        elif kind == "content_block_delta" and index in self._blocks:
            self._blocks[index][1].append(text(event, "delta", "text") or text(event, "delta", "partial_json") or "")
        elif kind == "message_delta" and (reason := text(event, "delta", "stop_reason")):
            self._head["stop_reason"] = reason
            return self.so_far()
        return None

    def so_far(self) -> Answer:
        blocks = []
        for block, pieces in self._blocks.values():
            more = "".join(pieces)
            blocks.append(block | ({"text": (text(block, "text") or "") + more, "input": more} if more else {}))
        return answer(self._head | {"content": blocks}) or Answer(Message("assistant"))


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
