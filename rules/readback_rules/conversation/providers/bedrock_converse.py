"""Amazon Bedrock's Converse and ConverseStream."""

from typing import Any

from readback_rules.conversation.messages import Answer, Call, Message, Question, Result, Role, parsed
from readback_rules.conversation.providers.dialect import Body, Dialect, Prompt
from readback_rules.conversation.providers.parts import NO_CALL, UNKNOWN_END, unknown_among
from readback_rules.fhir.bodies import dicts, dig, dump, text

_FINISHED = ("end_turn", "tool_use", "stop_sequence")
_UNFINISHED = ("max_tokens", "model_context_window_exceeded", "guardrail_intervened", "content_filtered", None)
_TO_DISCARD = ("malformed_model_output", "malformed_tool_use")
_BLOCKS = {"text", "json", "toolUse", "toolResult", "toolAddition", "toolRemoval", "reasoningContent", "guardContent"}
_BLOCKS |= {"image", "document", "video", "audio", "cachePoint", "citation", "citationsContent", "searchResult"}


def question(body: Body) -> Question:
    system = [Message("system", prompt)] if (prompt := _text(body.get("system"))) else []
    return Question([*system, *map(message, dicts(body.get("messages")))])


def answer(body: Body) -> Answer | None:
    if not isinstance(said := dig(body, "output", "message"), dict):
        return None
    return _ended(message({**said, "role": "assistant"}), body.get("stopReason", "end_turn"))


def _ended(said: Message, reason: Any) -> Answer:
    if reason == "tool_use" and not said.calls:
        said.unread = said.unread or NO_CALL
    elif reason not in (*_FINISHED, *_UNFINISHED, *_TO_DISCARD):
        said.unread = UNKNOWN_END
    found = Answer(said, is_whole=reason in _FINISHED)
    return found.discarded() if reason in _TO_DISCARD else found


def message(said: Body) -> Message:
    """A tool that Bedrock runs itself comes with its result."""

    def replace(new: str, _: bool) -> None:
        said["content"] = [{"text": new}]

    role: Role = said["role"] if said.get("role") in ("assistant", "system") else "user"
    found = Message(role, _text(said.get("content")), replace=replace)
    found.unread = unknown_among(dicts(said.get("content")), _BLOCKS)
    for block in dicts(said.get("content")):
        for use in dicts(block.get("toolUse")):
            found.calls.append(Call(text(use, "toolUseId") or "", text(use, "name") or "", parsed(use.get("input"))))
        found.results += (_result(given, role == "user") for given in dicts(block.get("toolResult")))
    return found


def _result(given: Body, is_the_agents: bool) -> Result:
    def replace(new: str, is_error: bool) -> None:
        given["content"] = [{"text": new}]
        if "status" in given:  # which only some models take
            given["status"] = "error" if is_error else "success"

    is_error = given["status"] == "error" if "status" in given else None
    said = _text(given.get("content"))
    return Result(text(given, "toolUseId") or "", said, is_error, replace if is_the_agents else None)


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(filter(None, map(_of_block, dicts(content))))


def _of_block(block: Body) -> str | None:
    if "json" in block:
        return block["json"] if isinstance(block["json"], str) else dump(block["json"]).decode()
    cited = "".join(text(one, "text") or "" for one in dicts(dig(block, "citationsContent", "content")))
    return text(block, "text") or text(block, "guardContent", "text", "text") or cited


def is_its_form(items: list[Body]) -> bool:
    """Other APIs give each block of a message a type."""
    blocks = [block for item in items if isinstance(item.get("content"), list) for block in dicts(item["content"])]
    return bool(blocks) and not any("type" in block for block in blocks)


class Stream:
    def __init__(self) -> None:
        self._blocks: dict[str, tuple[Body, list[Any]]] = {}  # how each began, and its pieces

    def take(self, event: Any) -> Answer | None:
        for step in dicts(event.get("contentBlockDelta") or event.get("contentBlockStart")):
            start, pieces = self._blocks.setdefault(str(step.get("contentBlockIndex")), ({}, []))
            start.update(*dicts(step.get("start"))[:1])
            pieces.append(step.get("delta"))
        return self.so_far(dig(event, "messageStop", "stopReason")) if "messageStop" in event else None

    def so_far(self, reason: Any = None) -> Answer:
        blocks: list[Body] = []
        for start, pieces in self._blocks.values():
            given = "".join(text(piece, "toolUse", "input") or "" for piece in pieces)
            results = [one for piece in pieces for one in dicts(dig(piece, "toolResult"))]
            blocks.append({"text": "".join(text(piece, "text") or "" for piece in pieces)})
            blocks += ({"toolUse": use | {"input": given or {}}} for use in dicts(start.get("toolUse")))
            blocks += ({"toolResult": one | {"content": results}} for one in dicts(start.get("toolResult")))
        said = message({"role": "assistant", "content": blocks})
        steps = [step for start, pieces in self._blocks.values() for step in (start, *pieces)]
        said.unread = unknown_among(dicts(steps), _BLOCKS)
        return _ended(said, reason)


def _prompt(_: Body, prompt: Prompt) -> Body:
    return {
        "system": [{"text": prompt.instructions}],
        "messages": [{"role": "user", "content": [{"text": prompt.text}]}],
    }


def _transcript(items: list[Body]) -> list[Message] | None:
    return list(map(message, items)) if is_its_form(items) else None


DIALECT = Dialect("converse", "/model/.+/converse(?:-stream)?", question, answer, Stream, _prompt, _transcript)
