"""The conversations in a log: MedAgentBench's, a transcript of any of the APIs, or a HAR file."""

import base64
import contextlib
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from readback_rules.conversation import mcp, textual, threads
from readback_rules.conversation.calls import writes_at
from readback_rules.conversation.messages import Answer, Message, parsed, words
from readback_rules.conversation.providers import registry, transcripts
from readback_rules.conversation.providers.dialect import Dialect
from readback_rules.conversation.providers.listener import Listener
from readback_rules.conversation.providers.transcripts import is_a_message
from readback_rules.conversation.run_history import Sent
from readback_rules.conversation.server_sent_events import Splitter
from readback_rules.fhir import bodies
from readback_rules.fhir.addresses import split_origin
from readback_rules.fhir.bodies import dicts, dig, text
from readback_rules.fhir.resources import patient_of
from readback_rules.fhir.values import timestamp

_HISTORIES = ("messages", "history", "post_history", "conversation", "input", "contents")
_COLLECTIONS = ("results", "runs", "conversations", "transcripts", "data", "items")
_NAMES = ("run", "run_id", "task_id", "id", "index")


class Logged(Struct):
    messages: list[Message]
    name: str = ""
    writes: list[Sent] = []  # those that the log itself shows, with what the server answered


def conversations(content: Any) -> list[Logged]:
    """Raises `Unreadable`."""
    if isinstance(content, list) and any(map(is_a_message, content)):
        return [Logged(said)] if (said := transcripts.read(content)) else []
    if isinstance(content, list):
        return [found for item in content for found in conversations(item)]
    return _of_object(content) if isinstance(content, dict) else []


def _of_object(content: dict[str, Any]) -> list[Logged]:
    if isinstance(entries := dig(content, "log", "entries"), list):
        return _of_har(dicts(entries))
    name = next((str(content[key]) for key in _NAMES if isinstance(content.get(key), str | int)), "")
    for holder in (content, *dicts(content.get("output"))[:1], *dicts(content.get("request"))):
        history = next((holder[key] for key in _HISTORIES if isinstance(holder.get(key), list)), None)
        if history is not None and (not history or any(map(is_a_message, history))):
            said = transcripts.read(history)
            return [Logged(said + _last_answer(content), name)] if said or not history else []
    return [
        found for key in _COLLECTIONS if isinstance(content.get(key), list) for found in conversations(content[key])
    ]


def _last_answer(content: dict[str, Any]) -> list[Message]:
    """A log of a request keeps the answer beside it."""
    given = next(iter(dicts(content.get("response"))), content)
    answers = (dialect.answer(given) for dialect in registry.DIALECTS)
    said = [answer.message for answer in answers if answer][:1]
    textual.find_calls(said)
    return said or ([Message("assistant", last)] if (last := text(content, "answer")) else [])


def _of_har(entries: list[dict[str, Any]]) -> list[Logged]:
    found: list[Logged] = []
    by_link: dict[str, Logged] = {}
    tool_calls, writes = list[Message](), list[Sent]()
    for number, entry in enumerate(sorted(entries, key=lambda entry: timestamp(entry.get("startedDateTime")) or 0)):
        url, asked = text(entry, "request", "url") or "", parsed(text(entry, "request", "postData", "text"))
        dialect = registry.of_path(split_origin(url)[1].partition("?")[0])
        if not dialect or not (question := registry.question(dialect, asked)):
            tool_calls += _of_mcp(entry, asked, number)
            writes += _of_fhir(entry, url, asked, number)
            continue
        earlier = next(filter(None, map(by_link.get, threads.links_back(question))), None)
        if earlier is None:
            found.append(earlier := Logged([], _header(entry, "x-readback-run")))
        earlier.messages = [*(earlier.messages if question.follows else ()), *question.messages]
        if answer := _answer(dialect, entry):
            earlier.messages.append(answer.message)
            by_link |= dict.fromkeys(threads.links_on(question, answer), earlier)
    found = found or [Logged(tool_calls)] * bool(tool_calls)  # the model's traffic has the same calls
    return [Logged(one.messages, one.name, writes) for one in found]


def _answer(dialect: Dialect, entry: dict[str, Any]) -> Answer | None:
    listener = Listener(dialect, _media_type(entry))
    try:
        return listener.feed(_body(entry)) or listener.end()
    except bodies.TooLarge:
        raise
    except bodies.Unreadable:
        return None


def _of_mcp(entry: dict[str, Any], asked: Any, number: int) -> Iterator[Message]:
    for call, _ in mcp.calls(asked):
        splitter, body = Splitter(), _body(entry)
        sent = (
            [event.data for event in splitter.feed(body) + splitter.end()]
            if "event-stream" in _media_type(entry)
            else [body]
        )
        results = [
            one for data in sent for one in mcp.results(parsed(data.decode(errors="replace"))) if one.call == call.id
        ]
        call.id = f"{number}-{call.id}"
        for result in results:
            result.call = call.id
        yield from (Message("assistant", calls=[call]), Message("tool", results=results))


def _of_fhir(entry: dict[str, Any], url: str, asked: Any, number: int) -> Iterator[Sent]:
    written = re.fullmatch(r"(\d{3})(\.0*)?", str(dig(entry, "response", "status")).strip(), re.ASCII)
    status, method = int(written[1]) if written else 0, (text(entry, "request", "method") or "").strip().upper()
    is_refused = 400 <= status < 500
    for place, write in enumerate(writes_at(method, url, asked)):
        is_accepted = 200 <= status < 300 and write.entry is None
        yield Sent(
            id=f"entry {number + 1}.{place}",
            at=number + 1,
            action=write.action,
            resource_type=write.resource_type,
            resource_id=write.resource_id,
            resource=write.resource,
            patch=write.patch,
            patient=patient_of(write.resource),
            verdict="rejected" if is_refused else "confirmed" if is_accepted else "unverifiable",
            refusal=f"HTTP {status}",
        )


def _header(entry: dict[str, Any], name: str) -> str:
    headers = dicts(dig(entry, "request", "headers"))
    return next((words(header.get("value")) for header in headers if str(header.get("name")).lower() == name), "")


def _media_type(entry: dict[str, Any]) -> str:
    return text(entry, "response", "content", "mimeType") or ""


def _body(entry: dict[str, Any]) -> bytes:
    written = (text(entry, "response", "content", "text") or "").encode(errors="replace")
    with contextlib.suppress(ValueError):
        return base64.b64decode(written) if text(entry, "response", "content", "encoding") == "base64" else written
    return b""
