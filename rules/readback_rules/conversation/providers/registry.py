"""Which API a request to a model speaks, and its answer from bytes as they come."""

from collections.abc import Callable
from typing import Any, NamedTuple

from readback_rules.conversation import limits, textual
from readback_rules.conversation.messages import Answer, Assembly, Message, Question, load
from readback_rules.conversation.providers import anthropic, openai_chat, openai_responses
from readback_rules.conversation.server_sent_events import Event, Splitter
from readback_rules.fhir import bodies
from readback_rules.fhir.bodies import dicts


class Dialect(NamedTuple):
    name: str
    question: Callable[[dict[str, Any]], Question]
    answer: Callable[[dict[str, Any]], Answer | None]
    stream: Callable[[], Assembly]


CHAT = Dialect("chat", openai_chat.question, openai_chat.answer, openai_chat.Stream)
RESPONSES = Dialect("responses", openai_responses.question, openai_responses.answer, openai_responses.Stream)
ANTHROPIC = Dialect("anthropic", anthropic.question, anthropic.answer, anthropic.Stream)


def of_path(path: str) -> Dialect | None:
    """Under any base. Vertex AI gives Anthropic's API a path of its own."""
    path = path.rstrip("/")
    if path.endswith(("/messages", ":rawPredict", ":streamRawPredict")) and "/threads/" not in path:
        return ANTHROPIC
    return CHAT if path.endswith("/chat/completions") else RESPONSES if path.endswith("/responses") else None


def question(dialect: Dialect, body: Any) -> Question | None:
    """Raises `TooLarge`."""
    if isinstance(body, dict):
        limits.check_messages(dicts(body.get("messages") or body.get("input")))
    if found := question_of_any_size(dialect, body):
        limits.check_calls(found.messages)
    return found


def question_of_any_size(dialect: Dialect, body: Any) -> Question | None:
    if not isinstance(body, dict) or not ((found := dialect.question(body)).messages or found.follows):
        return None
    textual.find_calls(found.messages)
    return found


_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_OTHER_NAMES = dict.fromkeys(("agent", "ai", "model", "bot"), "assistant") | dict.fromkeys(
    ("human", "environment", "observation"), "user"
)


def transcript(items: list[Any]) -> list[Message]:
    """Messages as any of the APIs keeps them. Raises `Unreadable`."""
    if any("parts" in message and "content" not in message for message in dicts(items)):  # Gemini's form
        return []
    said = [one | {"role": _role(one["role"])} if "role" in one else one for one in dicts(items)]
    blocks = {str(block.get("type")) for message in said for block in dicts(message.get("content"))}
    if any(str(item.get("type")).endswith(("_call", "_call_output")) for item in said):
        found = openai_responses.messages(said)
    elif blocks & {"tool_use", "tool_result", "mcp_tool_use"}:
        found = [openai_chat.message(one) if one.get("role") == "system" else anthropic.message(one) for one in said]
    else:
        found = [openai_chat.message(one) for one in said if "role" in one]
    textual.find_calls(found)
    return found


def _role(written: Any) -> str:
    """To take an unknown one for the user's would leave what the agent said unchecked."""
    name = str(written).strip().lower()
    if (role := _OTHER_NAMES.get(name, name)) not in _ROLES:
        raise bodies.Unreadable(f"has a message whose role is none of {', '.join(_ROLES)}; rename it")
    return role


class Listener:
    """Is fed an answer's bytes, and gives the answer once, as soon as it is complete."""

    def __init__(self, dialect: Dialect, is_stream: bool, content_encoding: str = "") -> None:
        self._dialect, self._is_stream, self._encoding = dialect, is_stream, content_encoding
        self._splitter, self._stream = Splitter(), dialect.stream()
        self._kept: list[bytes] = []
        self._size = 0
        self.is_done = False

    def feed(self, chunk: bytes) -> Answer | None:
        """Raises `TooLarge`, and then reads no more."""
        if self.is_done:
            return None
        self._size += len(chunk)
        if self._size > limits.LARGEST:
            self.is_done, self._kept, self._splitter = True, [], Splitter()
            limits.check_size(self._size)
        if self._is_stream and not self._encoding:
            return self._take(self._splitter.feed(chunk))
        self._kept.append(chunk)
        return None

    def end(self) -> Answer | None:
        """Raises `Unreadable` if no answer was given, and none can be."""
        if self.is_done:
            return None
        body = bodies.decompress(b"".join(self._kept), self._encoding)
        if self._is_stream:
            found = self._take(self._splitter.feed(body) + self._splitter.end())
            if not found and ((part := self._stream.so_far()).message.calls or part.message.text):
                found = self._done(part)
        else:
            content = load(limits.checked(body))
            found = self._done(self._dialect.answer(content) if isinstance(content, dict) else None)
        if found is None:
            raise bodies.Unreadable("is no answer of a model")
        return found

    def _take(self, events: list[Event]) -> Answer | None:
        for event in events:
            if event.data.strip() == b"[DONE]" and self._dialect is CHAT:  # from a server that gives no reason
                found = self._stream.so_far()
                return self._done(Answer(found.message, found.id, found.model))
            try:
                content = event.data and load(limits.checked(event.data))
                if isinstance(content, dict) and (whole := self._stream.take(content)):
                    return self._done(whole)
            except bodies.TooLarge:
                self.is_done = True
                raise
            except bodies.Unreadable:
                continue
        return None

    def _done(self, answer: Answer | None) -> Answer | None:
        self.is_done = True
        if answer:
            textual.find_calls([answer.message])
            limits.check_calls([answer.message])
        return answer
