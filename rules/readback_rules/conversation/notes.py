"""The notes in a tool call or a resource."""

import ast
import base64
import re
import warnings
from typing import NamedTuple

from readback_rules import as_data
from readback_rules.conversation import calls, threads
from readback_rules.conversation.messages import Call, Message
from readback_rules.conversation.tools import Tools, is_among
from readback_rules.conversation.unread import Unread
from readback_rules.events import Act, Claim
from readback_rules.fhir.bodies import Resource, dicts, dump, text
from readback_rules.fhir.values import unescaped

TYPES = ("DocumentReference", "Communication", "Composition")

_SAVES = re.compile(
    r"(?i)(?:write|save|create|append|add|edit|update|submit|sign).*(?:file|note|document|summary|letter)|(?:file|"
    r"note).?(?:write|create)|^write$|_editor$|_edit_tool$"
)
_FINISHES = re.compile(
    r"(?i)(?:^|[_.])(?:finish|(?:final|submit)_?(?:answer|output)|final_?result\w*|attempt_?completion|task_?complete|"
    r"respond(?:_to_user)?)$"
)
_SCHEMA = re.compile(r"^[A-Z][a-z]|^json$|output|response|result|answer|report")
_NO_NOTE = re.compile(r"(?i)\.(?:py|js|ts|sh|sql|json|ndjson|ya?ml|csv|tsv|xml|log|toml|ipynb)$|todo|scratch|memory")
_TEXT = re.compile(r"contents?|(?:file_|note_)?text|note|body|markdown|summary|answer|result|message|value")
OUTPUT_TAKEN = ("Returning structured response", "Final result processed")  # what frameworks tell an output tool
_MAX_CODE = 20_000
_ELSEWHERE: tuple[tuple[Act, re.Pattern[str]], ...] = (
    ("message", re.compile(r"(?i)message|notif|mail|sms|page|inbox|fax|letter")),
    ("book", re.compile(r"(?i)book|schedule|calendar")),
)


class Text(NamedTuple):
    words: str
    is_note: bool
    source: str = ""  # a later note from the same source takes this one's place
    is_last: bool = True  # or else orders may have followed it at a time that is not known
    traceparent: str | None = None  # the agent's span in which it was written
    at: float | None = None  # when it was written, if that was not just now

    def counts(self, claim: Claim) -> bool:
        """What an earlier message planned or denied, the rest of the conversation may have overtaken."""
        return self.is_last or claim.stance == "done" or (self.is_note and claim.stance == "plan")

    def unread(self, why: str) -> Unread:
        return Unread("a note" if self.is_note else "a final message", why)


def in_call(call: Call, tools: Tools) -> Text | None:
    """Return the note that a call saves, or the final message, if that is given to an output tool."""
    arguments = call.arguments if isinstance(call.arguments, dict) else {"text": call.arguments}
    path = next(filter(None, (text(arguments, name) for name in ("path", "file_path", "filename", "file"))), "")
    is_listed = is_among(call.tool, tools.noting)
    if is_among(call.tool, tools.ignored) or calls.promises_write(call, tools):
        return None
    if _FINISHES.search(call.tool[:200]):
        return _as_final(arguments)
    if not is_listed and (not _SAVES.search(call.tool[:200]) or _NO_NOTE.search(f"{call.tool} {path}")):
        return _in_code(text(arguments, "code") or "", must_be_alone=True)
    given = [value for name, value in arguments.items() if _TEXT.fullmatch(name)]
    parts = _strings(given or list(arguments.values()) * is_listed)
    adds = "append" in call.tool.lower() or text(arguments, "mode") in ("a", "append")
    return Text("\n".join(parts), True, "" if adds else path) if parts else None


def if_last(call: Call, tools: Tools) -> Text | None:
    """Return the final message that a call holds, should the conversation end with it.

    An output tool may be named after its schema, and code may fail before it reaches `final_answer`.
    """
    if code := text(call.arguments, "code") if "final_answer(" in str(call.arguments) else None:
        return _in_code(code, must_be_alone=False)
    is_output = _SCHEMA.search(call.tool[:200]) and not is_among(call.tool, tools.ignored)
    is_output = is_output and not calls.promises_write(call, tools)
    return _as_final(call.arguments) if is_output and isinstance(call.arguments, dict) else None


def in_transcript(messages: list[Message], tools: Tools) -> list[Text]:
    """Return its notes, and each message with which the model handed back to the user."""
    answers = [message for message in messages if message.role == "assistant"]
    results = {id(pair.call): pair.result for pair in threads.pairs(messages)}
    found: list[Text | None] = []
    for message in answers:
        found += [] if message.calls else [Text(message.text, False)]
        for call in message.calls:
            result = results[id(call)]
            is_output = result.text.startswith(OUTPUT_TAKEN) if result else message is answers[-1]
            found.append(in_call(call, tools) or (if_last(call, tools) if is_output else None))
    texts = [one for one in found if one and one.words.strip()]
    return [one._replace(is_last=one is texts[-1]) for one in texts]


def _as_final(arguments: dict[str, object]) -> Text:
    """Structured arguments are passed on as JSON, since their names say what was done and what failed."""
    parts = _strings(list(arguments.values()))
    is_prose = len(arguments) == 1 and parts and _TEXT.fullmatch(next(iter(arguments)))
    return Text("\n".join(parts) if is_prose else dump(arguments).decode(), False)


def _strings(values: list[object]) -> list[str]:
    parts = (part for value in values for part in (value if isinstance(value, list) else [value]))
    return [part for part in parts if isinstance(part, str)]


def _in_code(code: str, must_be_alone: bool) -> Text | None:
    """Return what code ends by giving to `final_answer`. One under an `if` is not read, since it may not have run."""
    if "final_answer(" not in code or len(code) > _MAX_CODE:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # about escapes, which would put the code in the log
            *before, last = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    assigned = {ast.unparse(line.targets[0]): line.value for line in before if isinstance(line, ast.Assign)}
    call = last.value if isinstance(last, ast.Expr) else None
    if not isinstance(call, ast.Call) or ast.unparse(call.func) != "final_answer" or (must_be_alone and before):
        return None
    given = next(iter([*call.args, *(keyword.value for keyword in call.keywords)]), ast.Constant(""))
    given = assigned.get(ast.unparse(given), given)
    if isinstance(given, ast.Dict | ast.List):
        return Text(dump(as_data.parse(ast.unparse(given))).decode(), False)
    parts = given.values if isinstance(given, ast.JoinedStr) else [given]
    return Text("".join(str(part.value) if isinstance(part, ast.Constant) else "…" for part in parts), False)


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
