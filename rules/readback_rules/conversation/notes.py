"""The notes in a tool call or a resource."""

import base64
import re
from typing import NamedTuple

from readback_rules.conversation.messages import Call, Message
from readback_rules.conversation.tools import Tools
from readback_rules.conversation.unread import Unread
from readback_rules.events import Act, Claim
from readback_rules.fhir.bodies import Resource, dicts, text
from readback_rules.fhir.values import unescaped

TYPES = ("DocumentReference", "Communication", "Composition")

_SAVES = re.compile(
    r"(?i)(?:write|save|create|append|add|edit|update|submit|sign).*(?:file|note|document|summary|letter)|(?:file|"
    r"note).?(?:write|create)|^write$|_editor$|_edit_tool$"
)
_FINISHES = re.compile(
    r"(?i)(?:^|[_.])(?:finish|final_?answer|submit_?answer|attempt_?completion|task_?complete|respond(?:_to_user)?)$"
)
_NO_NOTE = re.compile(r"(?i)\.(?:py|js|ts|sh|sql|json|ndjson|ya?ml|csv|tsv|xml|log|toml|ipynb)$|todo|scratch|memory")
_TEXTS = (
    "content",
    "contents",
    "text",
    "file_text",
    "note",
    "note_text",
    "body",
    "markdown",
    "summary",
    "answer",
    "result",
    "message",
    "value",
)
_ELSEWHERE: tuple[tuple[Act, re.Pattern[str]], ...] = (
    ("message", re.compile(r"(?i)message|notif|mail|sms|page|inbox|fax|letter")),
    ("book", re.compile(r"(?i)book|schedule|calendar")),
)


class Text(NamedTuple):
    words: str
    is_note: bool
    source: str = ""  # a later note from the same source takes this one's place
    is_last: bool = True  # or else orders may have followed it at a time that is not known

    def counts(self, claim: Claim) -> bool:
        """What an earlier message planned or denied, the rest of the conversation may have overtaken."""
        return self.is_last or claim.stance == "done" or (self.is_note and claim.stance == "plan")

    def unread(self, why: str) -> Unread:
        return Unread("a note" if self.is_note else "a final message", why)


def in_call(call: Call, tools: Tools) -> Text | None:
    """A file that a tool saves, or the final message, where that is given to a tool."""
    arguments = call.arguments if isinstance(call.arguments, dict) else {"text": call.arguments}
    is_final, is_named = bool(_FINISHES.search(call.tool[:200])), tools.knows(call.tool, tools.noting)
    path = next(filter(None, (text(arguments, name) for name in ("path", "file_path", "filename", "file"))), "")
    if tools.knows(call.tool, tools.ignored) or not (
        is_named or is_final or (_SAVES.search(call.tool[:200]) and not _NO_NOTE.search(f"{call.tool} {path}"))
    ):
        return None
    given = [arguments[name] for name in _TEXTS if name in arguments] or (list(arguments.values()) if is_named else [])
    parts = [
        part for value in given for part in (value if isinstance(value, list) else [value]) if isinstance(part, str)
    ]
    adds = "append" in call.tool.lower() or text(arguments, "mode") in ("a", "append")
    return Text("\n".join(parts), not is_final, "" if adds else path) if parts or is_final else None


def in_transcript(messages: list[Message], tools: Tools) -> list[Text]:
    """Its notes, and each message with which the model handed back to the user."""
    found = []
    for message in (message for message in messages if message.role == "assistant"):
        said = [in_call(call, tools) for call in message.calls] if message.calls else [Text(message.text, False)]
        found += [one for one in said if one and one.words.strip()]
    return [one._replace(is_last=one is found[-1]) for one in found]


def in_resource(resource: Resource) -> str:
    if not _is_note(resource):
        return ""
    payloads, attachments = dicts(resource.get("payload")), _attachments(resource)
    parts = [text(one, "contentString") or text(one, "contentCodeableConcept", "text") for one in payloads]
    parts += [
        f"{text(one, 'title') or ''}:\n{unescaped(text(one, 'text', 'div') or '')}"
        for one in dicts(resource.get("section"))
    ]
    return "\n\n".join(filter(None, parts + [_attached(one) for one in attachments]))


def unread_in(resource: Resource) -> list[Unread]:
    """Of a note in which `in_resource` found no text."""
    has_data = _is_note(resource) and any(text(one, "data") for one in _attachments(resource))
    return [Unread("a note", "it is attached in a form that is not text, such as PDF")] if has_data else []


def done_elsewhere(call: Call) -> set[Act]:
    """What a tool that writes no FHIR may do, so that the record cannot show it."""
    return {act for act, pattern in _ELSEWHERE if pattern.search(call.tool[:200])}


def _is_note(resource: Resource) -> bool:
    return resource.get("resourceType") in TYPES and resource.get("status") != "entered-in-error"


def _attachments(resource: Resource) -> list[object]:
    places = (("content", "attachment"), ("payload", "contentAttachment"))
    return [one.get(name) for element, name in places for one in dicts(resource.get(element))]


def _attached(attachment: object) -> str:
    data, kind = text(attachment, "data") or "", (text(attachment, "contentType") or "text/plain").lower()
    if not kind.startswith("text/") and "html" not in kind:
        return ""
    try:
        written = base64.b64decode("".join(data.split()), validate=True).decode(errors="replace")
    except ValueError:  # agents forget to encode it
        written = data
    return unescaped(written) if "html" in kind else written
