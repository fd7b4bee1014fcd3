"""Ollama's own chat API."""

from typing import Any

from readback_rules.conversation.messages import Answer, Message, Question, paired
from readback_rules.conversation.providers import openai_chat
from readback_rules.conversation.providers.dialect import Body, Dialect, Prompt
from readback_rules.conversation.providers.parts import UNKNOWN_END
from readback_rules.fhir.bodies import dicts, dig, text


def question(body: Body) -> Question:
    """A request with no messages only loads or unloads the model."""
    said = [Message("system")] if body.get("messages") in (None, []) else messages(dicts(body["messages"]))
    return Question(said, text(body, "model") or "")


def answer(body: Body) -> Answer | None:
    if not isinstance(body.get("message"), dict):
        return None
    stream = Stream()
    return stream.take(body) or stream.so_far(is_whole="done" not in body)


def messages(items: list[Body]) -> list[Message]:
    """They are OpenAI's, but a result names its tool, and may have no id.

    A stream gives each call in a message of its own, and an agent may keep them so.
    """
    found: list[Message] = []
    for item in items:
        message = openai_chat.message(item)
        for result in message.results:
            result.tool = text(item, "tool_name") or text(item, "name") or ""
        if found and found[-1].calls and message.calls:
            found[-1].calls += message.calls
            found[-1].text, found[-1].unread = found[-1].text + message.text, found[-1].unread or message.unread
        else:
            found.append(message)
    return paired(found)


class Stream:
    def __init__(self) -> None:
        self._model = ""
        self._text: list[str] = []
        self._calls: list[Body] = []

    def take(self, event: Any) -> Answer | None:
        self._model = text(event, "model") or self._model
        self._text.append(text(event, "message", "content") or "")
        self._calls += dicts(dig(event, "message", "tool_calls"))
        if dig(event, "done") is not True:
            return None
        found = self.so_far(is_whole=(reason := text(event, "done_reason")) in (None, "stop", "load", "unload"))
        if not (found.is_whole or reason == "length"):
            found.message.unread = UNKNOWN_END
        return found

    def so_far(self, is_whole: bool = False) -> Answer:
        (said,) = messages([{"role": "assistant", "content": "".join(self._text), "tool_calls": self._calls}])
        return Answer(said, "", self._model, is_whole)


def _prompt(asked: Body, prompt: Prompt) -> Body:
    said = [{"role": "system", "content": prompt.instructions}, {"role": "user", "content": prompt.text}]
    return {"model": asked.get("model"), "messages": said, "format": prompt.schema, "stream": False}


def _transcript(items: list[Body]) -> list[Message] | None:
    has_no_id = any(item.get("role") == "tool" and not item.get("tool_call_id") for item in items)
    return messages(items) if has_no_id else None


DIALECT = Dialect("ollama", "/api/chat", question, answer, Stream, _prompt, _transcript)
