"""OpenAI's Chat Completions."""

from typing import Any

from readback_rules.conversation.messages import Answer, Call, Message, Question, Result, Role, parsed, setter, words
from readback_rules.conversation.providers import parts
from readback_rules.conversation.providers.dialect import Body, Dialect, Prompt
from readback_rules.fhir.bodies import dicts, dig, text

_ROLES: dict[str, Role] = {"system": "system", "developer": "system", "assistant": "assistant", "agent": "assistant"}
_CUT_OFF = ("length", "content_filter", "error", "abort")


def question(body: dict[str, Any]) -> Question:
    return Question([message(one) for one in dicts(body.get("messages"))], text(body, "model") or "")


def answer(body: dict[str, Any]) -> Answer | None:
    """Of several choices, agents go on with the first."""
    if not isinstance(said := dig(body, "choices", "message"), dict):
        return None
    found = Answer(message({**said, "role": "assistant"}), text(body, "id") or "", text(body, "model") or "")
    return _ended(found, dig(body, "choices", "finish_reason"))


def _ended(found: Answer, reason: Any) -> Answer:
    """Servers that copy this API have many words for a plain stop, so an answer is read whatever the word is."""
    found.is_whole = reason not in _CUT_OFF
    if reason in ("tool_calls", "function_call") and not found.message.calls:
        found.message.unread = parts.NO_CALL
    return found


def message(said: dict[str, Any]) -> Message:
    role, content, replace = text(said, "role") or "", words(said.get("content")), setter(said, "content")
    if role in ("tool", "function"):
        return Message("tool", results=[Result(text(said, "tool_call_id") or "", content, None, replace)])
    calls = list(map(_call, _calls_in(said)))
    found = Message(_ROLES.get(role, "user"), content, calls, replace=replace, unread=_unread(said))
    if role not in _ROLES and role != "user":
        found.unread = "it has a role that Readback does not know"
    elif not all(call.tool for call in calls):
        found.unread = parts.NO_CALL
    return found


def _unread(said: Any) -> str:
    """Of a message, or of a streamed piece of one."""
    return "it is spoken" if dig(said, "audio") else parts.unknown_in(dig(said, "content"))


def _calls_in(said: Any) -> list[Body]:
    if not isinstance(said, dict) or not (said.get("tool_calls") or said.get("function_call")):
        return []
    return dicts(said.get("tool_calls")) + [{"function": older} for older in dicts(said.get("function_call"))]


def _call(call: dict[str, Any]) -> Call:
    tool = call.get("function") or call.get("custom")
    arguments = dig(tool, "arguments") or dig(tool, "input")
    return Call(text(call, "id") or "", text(tool, "name") or "", parsed(arguments))


class Stream:
    def __init__(self) -> None:
        self._id = self._model = ""
        self._text: list[str] = []
        self._unread = ""
        self._calls: list[tuple[Any, str, list[str], list[str]]] = []  # index, id, pieces of name and arguments

    def take(self, event: Any) -> Answer | None:
        self._id, self._model = text(event, "id") or self._id, text(event, "model") or self._model
        for choice in dicts(event.get("choices")):
            if choice.get("index"):
                continue
            delta = choice.get("delta")
            self._text.append(words(dig(delta, "content")))
            is_elsewhere = delta is None and (choice.get("message") or choice.get("text"))
            self._unread = self._unread or (parts.UNKNOWN_PART if is_elsewhere else _unread(delta))
            for call in _calls_in(delta):
                self._take_call(call)
            if reason := choice.get("finish_reason"):
                return _ended(self.so_far(), reason)
        return None

    def so_far(self) -> Answer:
        calls = [Call(named, "".join(tool), parsed("".join(pieces))) for _, named, tool, pieces in self._calls]
        unread = self._unread if all(call.tool for call in calls) else parts.NO_CALL
        said = Message("assistant", "".join(self._text), calls, unread=unread)
        return Answer(said, self._id, self._model, is_whole=False)

    def _take_call(self, piece: dict[str, Any]) -> None:
        """Some servers give every call the index 0, or none, so a new id also begins a new call."""
        index, named, tool = piece.get("index"), text(piece, "id") or "", piece.get("function") or piece.get("custom")
        known = (call for call in reversed(self._calls) if call[0] == index and named in ("", call[1]))
        if (call := next(known, None)) is None:
            self._calls.append((index, named, [], []))
            call = self._calls[-1]
        if (name := text(tool, "name")) and name != "".join(call[2]):
            call[2].append(name)
        call[3].append(words(dig(tool, "arguments") or dig(tool, "input")))


def _prompt(asked: Body, prompt: Prompt) -> Body:
    schema = {"name": "answer", "strict": True, "schema": prompt.schema}
    return {
        "model": asked.get("model") or "",
        "messages": [{"role": "system", "content": prompt.instructions}, {"role": "user", "content": prompt.text}],
        "response_format": {"type": "json_schema", "json_schema": schema},
    }


DIALECT = Dialect("chat", "/chat/completions", question, answer, Stream, _prompt)
