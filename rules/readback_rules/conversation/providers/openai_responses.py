"""OpenAI's Responses."""

import re
from typing import Any

from msgspec import structs

from readback_rules.conversation.messages import Answer, Call, Message, Question, Result, parsed, setter, words
from readback_rules.conversation.providers import openai_chat, parts
from readback_rules.conversation.providers.dialect import Body, Dialect, Prompt
from readback_rules.fhir.bodies import dicts, dig, text

_ENDS = ("response.completed", "response.incomplete", "response.failed", "response.cancelled")
_PENDING, _TO_DISCARD = ("queued", "in_progress"), ("failed", "cancelled")
# These hold no call, result or words of the agent's. A program's calls come as items of their own.
_INERT = {"reasoning", "reasoning_deadline", "current_time_reminder", "compaction", "compaction_trigger", "program"}
_INERT |= {"program_output", "additional_tools", "configuration_update", "mcp_list_tools", "mcp_approval_response"}
_MAX_ITEMS = 4  # of a message's ids, each of which ties a later request to its run
_FETCH = re.compile(r"/responses/([^/]+)(?:/cancel)?/?$")
_ITEMS = re.compile(r"/conversations(?:/([^/]+)/items)?/?$")


def fetched_by(path: str) -> str | None:
    """The id of the answer that a request fetches or cancels."""
    return found[1] if (found := _FETCH.search(path)) else None


def added_to_by(path: str) -> str | None:
    """The id of the conversation to which a request adds items. It is empty if the request begins one."""
    return found[1] or "" if (found := _ITEMS.search(path)) else None


def question(body: dict[str, Any]) -> Question:
    system = [Message("system", prompt)] if (prompt := words(body.get("instructions"))) else []
    given = body.get("input")
    said = [Message("user", given, replace=setter(body, "input"))] if isinstance(given, str) else messages(dicts(given))
    follows = text(body, "previous_response_id") or text(body, "conversation") or text(body, "conversation", "id")
    return Question(system + said, text(body, "model") or "", follows or "", body.get("background") is True)


def answer(body: dict[str, Any]) -> Answer | None:
    """The results in it are of tools that the provider ran."""
    status, output = body.get("status") or "completed", body.get("output")
    if not isinstance(output, list) and status not in _PENDING + _TO_DISCARD:
        return None
    said = Message("assistant")
    for part in messages(dicts(output)):
        _join(said, part)
    found = Answer(said, text(body, "id") or "", text(body, "model") or "", status == "completed", status in _PENDING)
    if status in ("completed", "incomplete", *_PENDING):
        return found
    said.unread = said.unread if status in _TO_DISCARD else parts.UNKNOWN_END
    return found.discarded()


def messages(items: list[dict[str, Any]]) -> list[Message]:
    """The items of one answer become one message."""
    found: list[Message] = []
    for item in items:
        if (said := _message(item)) is None:
            continue
        said.items = (named,) if (named := text(item, "id")) else ()
        if found and said.role == found[-1].role == "assistant":
            _join(found[-1], said)
        else:
            found.append(said)
    return found


def _join(said: Message, more: Message) -> None:
    said.text, said.unread = "\n".join(filter(None, (said.text, more.text))), said.unread or more.unread
    said.calls += more.calls
    said.results += [structs.replace(result, replace=None) for result in more.results]
    said.items = (*said.items, *more.items)[-_MAX_ITEMS:]


def _message(item: dict[str, Any]) -> Message | None:
    kind = text(item, "type") or ("message" if "role" in item else "item_reference")
    named = text(item, "call_id") or text(item, "id") or ""
    if kind == "message":
        return openai_chat.message({"role": "assistant"} | item)
    if kind == "item_reference" and named:  # what it stands for was read when the model gave it
        return Message("assistant")
    if kind in _INERT:
        return None
    if kind.endswith("_output"):
        return Message("tool", results=[Result(named, words(item.get("output")), None, setter(item, "output"))])
    if not kind.endswith("_call") and kind != "mcp_approval_request":
        return Message("tool", unread=parts.UNKNOWN_PART)
    call = Call(named, text(item, "name") or kind, parsed(item.get("arguments") or item.get("input")))
    if "call_id" in item or kind == "mcp_approval_request":
        return Message("assistant", calls=[call])
    result = Result(named, words(item.get("error") or item.get("output")), True if item.get("error") else None)
    return Message("assistant", calls=[call], results=[result])  # the provider ran it


class Stream:
    def __init__(self) -> None:
        self._head: dict[str, Any] = {}
        self._items: list[dict[str, Any]] = []

    def take(self, event: Any) -> Answer | None:
        kind = dig(event, "type")
        self._head = next(iter(dicts(dig(event, "response"))), self._head)
        if kind == "response.output_item.done":
            self._items += dicts(event.get("item"))
        if kind not in _ENDS:
            return None
        self._head.setdefault("status", kind.removeprefix("response."))
        return self.so_far()

    def so_far(self) -> Answer:
        whole = {"status": "in_progress", **self._head, "output": dicts(self._head.get("output")) or self._items}
        return answer(whole) or Answer(Message("assistant"), is_whole=False)


def _prompt(asked: Body, prompt: Prompt) -> Body:
    said = [{"role": "user", "content": prompt.text}]
    return {"model": asked.get("model"), "instructions": prompt.instructions, "input": said, "store": False}


def _transcript(items: list[Body]) -> list[Message] | None:
    return messages(items) if any(str(one.get("type")).endswith(("_call", "_call_output")) for one in items) else None


DIALECT = Dialect("responses", "/responses", question, answer, Stream, _prompt, _transcript)
# Items that are added to a conversation reach the model with its next request.
ITEMS = DIALECT._replace(
    question=lambda body: Question(messages(dicts(body.get("items")))),
    answer=lambda body: Answer(Message("assistant"), text(body, "id") or "", is_whole=False),
)
