"""OpenAI's Responses."""

from typing import Any

from readback_rules.conversation.messages import Answer, Call, Message, Question, Result, parsed, setter, words
from readback_rules.conversation.providers import openai_chat
from readback_rules.conversation.providers.dialect import Body, Dialect, Prompt
from readback_rules.fhir.bodies import dicts, dig, text

_ENDS = ("response.completed", "response.incomplete", "response.failed")


def question(body: dict[str, Any]) -> Question:
    system = [Message("system", prompt)] if (prompt := words(body.get("instructions"))) else []
    given = body.get("input")
    said = [Message("user", given, replace=setter(body, "input"))] if isinstance(given, str) else messages(dicts(given))
    follows = text(body, "previous_response_id") or text(body, "conversation") or text(body, "conversation", "id")
    return Question(system + said, text(body, "model") or "", follows or "")


def answer(body: dict[str, Any]) -> Answer | None:
    if not isinstance(body.get("output"), list):
        return None
    said = [message for message in messages(dicts(body["output"])) if message.role == "assistant"]
    is_whole = body.get("status", "completed") == "completed"
    return Answer(
        said[-1] if said else Message("assistant"), text(body, "id") or "", text(body, "model") or "", is_whole
    )


def messages(items: list[dict[str, Any]]) -> list[Message]:
    """The items of one answer become one message."""
    found: list[Message] = []
    for said in filter(None, map(_message, items)):
        if found and said.role == found[-1].role == "assistant":
            found[-1].text = "\n".join(filter(None, (found[-1].text, said.text)))
            found[-1].calls += said.calls
            found[-1].results += said.results
        else:
            found.append(said)
    return found


def _message(item: dict[str, Any]) -> Message | None:
    kind, named = text(item, "type") or "message", text(item, "call_id") or text(item, "id") or ""
    if kind == "message":
        return openai_chat.message(item)
    if kind.endswith("_output"):
        return Message("tool", results=[Result(named, words(item.get("output")), None, setter(item, "output"))])
    if not kind.endswith("_call") and kind != "mcp_approval_request":
        return None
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
        return self.so_far() if kind in _ENDS else None

    def so_far(self) -> Answer:
        whole = {"status": "in_progress", **self._head, "output": dicts(self._head.get("output")) or self._items}
        return answer(whole) or Answer(Message("assistant"))


def _prompt(asked: Body, prompt: Prompt) -> Body:
    said = [{"role": "user", "content": prompt.text}]
    return {"model": asked.get("model"), "instructions": prompt.instructions, "input": said, "store": False}


def _transcript(items: list[Body]) -> list[Message] | None:
    return messages(items) if any(str(one.get("type")).endswith(("_call", "_call_output")) for one in items) else None


DIALECT = Dialect("responses", "/responses", question, answer, Stream, _prompt, _transcript)
