"""The one form into which model traffic, MCP calls and transcripts are read."""

import re
from collections import deque
from collections.abc import Callable
from typing import Any, Literal, Protocol

from msgspec import Struct, structs

from readback_rules.fhir import bodies, formats, xml
from readback_rules.fhir.bodies import dicts, dump, text

Role = Literal["system", "user", "assistant", "tool"]

_SURROGATE = re.compile(r"(?i)(\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\ud[89a-f][0-9a-f]{2}")


class Call(Struct):
    id: str
    tool: str
    arguments: Any  # parsed, where they are JSON


class Result(Struct):
    call: str  # its id
    text: str
    is_error: bool | None = None  # where the API has such a flag
    replace: Callable[[str, bool], None] | None = None  # puts other words, and that flag, into the body it came from
    tool: str = ""  # where the API names it


class Message(Struct):
    role: Role
    text: str = ""
    calls: list[Call] = []
    results: list[Result] = []
    replace: Callable[[str, bool], None] | None = None
    unread: str = ""  # why it may hold calls that were not found
    items: tuple[str, ...] = ()  # the ids under which the provider keeps it, and by which a history may refer to it

    def as_kept(self) -> dict[str, Any]:
        results = [{"call": result.call, "text": result.text} for result in self.results]
        return {"role": self.role, "text": self.text, "calls": self.calls, "results": results}


class Question(Struct):
    """A request to a model."""

    messages: list[Message]
    model: str = ""
    follows: str = ""  # the answer or conversation whose history the provider keeps
    is_background: bool = False  # later requests may fetch its answer

    @property
    def system(self) -> str:
        return "\n".join(message.text for message in self.messages if message.role == "system")


class Answer(Struct):
    message: Message
    id: str = ""
    model: str = ""
    is_whole: bool = True  # and not cut off, or paused
    is_pending: bool = False  # the model is still at work on it

    def discarded(self) -> "Answer":
        """What is left of an answer that the agent must not use: the calls that the provider has run itself."""
        said, ran = self.message, {result.call for result in self.message.results}
        left = structs.replace(said, text="", calls=[call for call in said.calls if call.id in ran])
        return Answer(left, self.id, self.model, is_whole=False)


class Assembly(Protocol):
    """Puts a streamed answer together."""

    def take(self, event: Any) -> Answer | None:
        """The answer, once this event completes it."""

    def so_far(self) -> Answer: ...


def paired(messages: list[Message]) -> list[Message]:
    """Give each result to its call, in an API whose ids are optional: by id, else by the tool's name, else in order.

    Clients drop those ids, or make up their own. So the ids are then replaced, by ones that tie no request to another.
    """
    waiting: dict[tuple[str, str], deque[str]] = {}
    answered: set[str] = set()
    for message in messages:
        if message.calls:
            waiting, answered = {}, set()
        for place, call in enumerate(message.calls):
            given, call.id = call.id, f"functions.{call.tool}:{place}"
            for key in (("id", given), ("tool", call.tool), ("tool", "")):
                waiting.setdefault(key, deque()).append(call.id)
        for result in message.results:
            queue = (result.call and waiting.get(("id", result.call))) or waiting.get(("tool", result.tool), deque())
            while queue and queue[0] in answered:
                queue.popleft()
            result.call = queue.popleft() if queue else f"functions.{result.tool}"
            answered.add(result.call)
    return messages


def words(content: Any) -> str:
    """The text of a message's content, which is a string or a list of parts."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and all(isinstance(part, str) or text(part, "type") for part in content):
        parts = (
            part if isinstance(part, str) else text(part, "text") or text(part, "resource", "text") for part in content
        )
        return "\n".join(filter(None, parts))
    return text(dicts(content), "text") or dump(content).decode()


def mended(written: str) -> str:
    """Half a surrogate pair, as JavaScript leaves when it cuts a string, could be neither stored nor printed."""
    return _SURROGATE.sub(lambda found: found[1] or r"\ufffd", written)


def load(body: bytes, content_type: str = "") -> Any:
    """Raises `Unreadable`."""
    try:
        return bodies.load(body, content_type)
    except bodies.Unreadable:
        if b"\\ud" not in body and b"\\uD" not in body:
            raise
    return bodies.load(mended(body.decode("latin-1")).encode("latin-1"), content_type)


def parsed(arguments: Any) -> Any:
    if not isinstance(arguments, str):
        return arguments
    written = arguments.encode(errors="replace")
    try:
        return xml.read(written.lstrip(), "utf-8") if formats.is_xml(written) else load(written)
    except bodies.Unreadable:
        return arguments


def setter(holder: dict[str, Any], key: str, flag: str = "") -> Callable[[str, bool], None]:
    def replace(new: str, is_error: bool) -> None:
        holder[key] = new
        if flag:
            holder[flag] = is_error

    return replace
