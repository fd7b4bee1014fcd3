"""Gemini's generateContent, also on Vertex AI. It takes each field's name in camel case or with underscores."""

import re
from typing import Any

from readback_rules.conversation.messages import Answer, Call, Message, Question, Result, paired, parsed
from readback_rules.conversation.providers.dialect import Body, Dialect, Prompt
from readback_rules.conversation.providers.parts import UNKNOWN_END, unknown_among
from readback_rules.fhir.bodies import dicts, dig, dump, text

# The names under which Google's clients and others wrap what a tool returned, since a response must be an object.
_WRAPPERS = ("result", "output", "content", "return_value", "error")
_UNFINISHED = re.compile(
    r"MAX_TOKENS|CONTINUATION|SAFETY|RECITATION|LANGUAGE|BLOCKLIST|PROHIBITED_CONTENT|SPII|MODEL_ARMOR|MALFORMED_\w+"
    r"|IMAGE_\w+|NO_IMAGE|UNEXPECTED_TOOL_CALL|TOO_MANY_TOOL_CALLS|MISSING_THOUGHT_SIGNATURE"
)
_STEP = re.compile(r"\.([^.\[]+)|\['([^']*)'\]|\[(\d{1,6})\]")
_VALUES = ("stringValue", "numberValue", "boolValue")
_PARTS = {"text", "thought", "thoughtSignature", "functionCall", "functionResponse", "inlineData", "fileData"}
_PARTS |= {"executableCode", "codeExecutionResult", "toolCall", "toolResponse"}  # of tools that Google runs itself
_PARTS |= {re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name) for name in _PARTS}


def question(body: Body) -> Question:
    prompt = _text(dicts(dig(body.get("systemInstruction") or body.get("system_instruction"), "parts")), "\n")
    return Question([Message("system", prompt)] * bool(prompt) + messages(dicts(body.get("contents"))))


def answer(body: Body) -> Answer | None:
    if "candidates" not in body and "promptFeedback" not in body:
        return None
    stream = Stream()
    return stream.take(body) or stream.so_far(is_whole=bool(body.get("candidates")))


def messages(contents: list[Body]) -> list[Message]:
    """Google's clients keep each piece of a streamed answer as a content of its own, so those are joined again."""
    turns: list[tuple[Any, list[Body]]] = []
    for content in contents:
        role = "assistant" if content.get("role") == "model" else content.get("role")
        if not (turns and role == turns[-1][0] == "assistant"):
            turns.append((role, []))
        turns[-1][1].extend(_parts(content))
    return paired([_message(role, parts) for role, parts in turns])


def _parts(content: Any) -> list[Body]:
    parts = dig(content, "parts")
    return dicts([{"text": one} if isinstance(one, str) else one for one in parts] if type(parts) is list else parts)


def _message(role: Any, parts: list[Body]) -> Message:
    def replace(new: str, _: bool) -> None:
        for place, part in enumerate(part for part in parts if "text" in part):
            part["text"] = "" if place else new

    found = Message(role if role in ("assistant", "system") else "user", replace=replace)
    found.text = _text(parts, "" if role == "assistant" else "\n")
    found.unread = unknown_among(parts, _PARTS)
    for call in _calls(parts):
        found.calls.append(Call(text(call, "id") or "", text(call, "name") or "", parsed(call.get("args") or {})))
    for part in parts:
        found.results += map(_result, dicts(part.get("functionResponse") or part.get("function_response")))
    return found


def _text(parts: list[Body], gap: str) -> str:
    return gap.join(said for part in parts if not part.get("thought") and (said := text(part, "text")))


def _calls(parts: list[Body]) -> list[Body]:
    """Vertex AI can stream a call's arguments, in further parts that have no name."""
    found: list[Body] = []
    for call in (one for part in parts for one in dicts(part.get("functionCall") or part.get("function_call"))):
        if call.get("name") or not found:
            found.append(call | {"args": {}} if call.get("willContinue") or call.get("partialArgs") else call)
        for piece in dicts(call.get("partialArgs")):
            steps = [
                int(at) if at else name or quoted for name, quoted, at in _STEP.findall(str(piece.get("jsonPath")))
            ]
            value = next((piece[kind] for kind in _VALUES if kind in piece), None)
            found[-1] = found[-1] | {"args": _with(found[-1].get("args"), steps[:32], value)}
    return found


def _with(node: Any, steps: list[Any], value: Any) -> Any:
    """Put a value at a path. The pieces of a string are joined."""
    if not steps:
        return node + value if isinstance(node, str) and isinstance(value, str) else value
    if isinstance(step := steps[0], int):
        items = node if isinstance(node, list) else []
        items[step : step + 1] = [_with(items[step] if step < len(items) else None, steps[1:], value)]
        return items
    fields = node if isinstance(node, dict) else {}
    fields[step] = _with(fields.get(step), steps[1:], value)
    return fields


def _result(given: Body) -> Result:
    def replace(new: str, is_error: bool) -> None:
        given["response"] = {"error" if is_error else "output": new}

    said, name, is_error = given.get("response"), text(given, "name") or "", None
    keys = [key for key in said if (key, said[key]) != ("name", name)] if isinstance(said, dict) else []
    if isinstance(said, dict) and len(keys) == 1 and keys[0] in _WRAPPERS and (keys[0] != "error" or said["error"]):
        said, is_error = said[keys[0]], keys[0] == "error" or None
    written = said if isinstance(said, str) else dump(said).decode()
    return Result(text(given, "id") or "", written, is_error, replace, name)


class Stream:
    def __init__(self) -> None:
        self._head: dict[str, str] = {}
        self._parts: list[Body] = []
        self._has_stopped = self._has_calls = False

    def take(self, event: Any) -> Answer | None:
        """Of several candidates, agents go on with the first.

        Some servers put STOP on every piece, and clients read on. So only a call, which is acted on at once, ends
        the answer before the stream does.
        """
        self._head |= {name: value for name in ("responseId", "modelVersion") if (value := text(event, name))}
        for candidate in (one for one in dicts(dig(event, "candidates")) if not one.get("index")):
            self._parts += (more := _parts(candidate.get("content")))
            self._has_calls |= any(part.get("functionCall") for part in more)
            reason = text(candidate, "finishReason")
            self._has_stopped = reason == "STOP" or (self._has_stopped and not (reason or more))
            if reason and reason != "FINISH_REASON_UNSPECIFIED" and (self._has_calls or not self._has_stopped):
                found = self.so_far()
                if not (found.is_whole or _UNFINISHED.fullmatch(reason)):
                    found.message.unread = UNKNOWN_END
                return found
            break
        return self.so_far() if text(event, "promptFeedback", "blockReason") else None

    def so_far(self, is_whole: bool = False) -> Answer:
        (said,) = paired([_message("assistant", self._parts)])
        named, model = self._head.get("responseId", ""), self._head.get("modelVersion", "")
        return Answer(said, named, model, is_whole or self._has_stopped)


def _prompt(_: Body, prompt: Prompt) -> Body:
    return {
        "systemInstruction": {"parts": [{"text": prompt.instructions}]},
        "contents": [{"role": "user", "parts": [{"text": prompt.text}]}],
        "generationConfig": {"responseMimeType": "application/json"},
    }


def _transcript(items: list[Body]) -> list[Message] | None:
    """Other forms have `parts` too, but give each a type."""
    parts = [part for item in items if "content" not in item for part in _parts(item)]
    return messages(items) if parts and not any("type" in part for part in parts) else None


DIALECT = Dialect(
    "gemini",
    ":(?:generateContent|streamGenerateContent)",
    question,
    answer,
    Stream,
    _prompt,
    _transcript,
    "X-Goog-Api-Key",
)
