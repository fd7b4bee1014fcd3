"""Puts the value of any element into words. It goes by the value's shape, and never shows JSON or base64."""

import base64
import re
from typing import Any

from readback_rules.changes.wholes import stem
from readback_rules.fhir import urls
from readback_rules.fhir.bodies import dicts, text
from readback_rules.fhir.values import unescaped
from readback_rules.orders import describing, units

_MAX_DEPTH = 6
_MAX_ITEMS = 50
_UNSAID = ("id", "meta", "resourceType", "sequence", "system")
_HEADINGS = ("type", "code", "url")  # These say what the other fields are about.
_SELF_EVIDENT = ("dose", "value", "text")
_TARGETS = ("concept", "reference", "identifier")
_RATE = ("frequency", "frequencyMax", "period", "periodMax", "periodUnit")
_TIMES = ("dayOfWeek", "timeOfDay", "when", "boundsDuration")
_MARKUP = re.compile(r"<[^<>]*>")


def describe(value: Any, name: str = "", depth: int = 0) -> str:
    """`name` is that of the field which holds the value."""
    if value is None:
        return "nothing"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if depth > _MAX_DEPTH:
        return "…"
    if isinstance(value, list):
        items = [describe(item, name, depth + 1) for item in value[:_MAX_ITEMS]]
        return " and ".join(items + ["more"] * (len(value) > _MAX_ITEMS)) or "nothing"
    if isinstance(value, dict):
        return _object(value, name, depth + 1) or "an empty element"
    if name == "data" and isinstance(value, str):
        return _document(value, "")
    if name == "url" and isinstance(value, str):
        return urls.redact(value)
    return _without_markup(value) if name == "div" and isinstance(value, str) else describing.number(value)


def spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _object(node: dict[str, Any], name: str, depth: int) -> str:
    if "resourceType" in node:
        return _fields(node, depth)
    if amount := describing.quantity(node):
        is_mislabelled = units.are_different(node.get("unit"), node.get("code"))
        return f"{amount} (coded as {node['code']})" if is_mislabelled else amount
    if "coding" in node or node.keys() == {"text"}:
        return _concept(node)
    if text(node, "code") and node.keys() <= {"system", "version", "code", "display", "userSelected"}:
        return _concept({"coding": [node]})
    if isinstance(node.get("repeat"), dict):
        return _timing(node, depth)
    if node.keys() & {"reference", "concept"} or name in ("subject", "patient"):
        targets = (describe(node[field], "", depth) for field in _TARGETS if field in node)
        target, label = ", ".join(targets), text(node, "display")
        return f"{label} ({target})" if label and target else label or target
    if isinstance(node.get("data"), str):
        return _document(node["data"], text(node, "contentType") or "")
    if "contentType" in node and (url := text(node, "url")):
        return f"a link to {urls.redact(url)}"
    if node.keys() <= {"start", "end"}:
        ends = (("from", node.get("start")), ("until", node.get("end")))
        return " ".join(f"{word} {describe(end, '', depth)}" for word, end in ends if end)
    return (describing.dosage(node) if name.startswith("dosage") else "") or _fields(node, depth)


def _concept(node: dict[str, Any]) -> str:
    """Give each name that a concept has, since they may disagree. Give its codes only if it has no name."""
    codings = dicts(node.get("coding"))[:_MAX_ITEMS]
    names: dict[str, str] = {}
    for name in filter(None, (text(node, "text"), *(text(coding, "display") for coding in codings))):
        names.setdefault(name.lower(), name)
    return " / ".join(names.values() or (f"code {code}" for one in codings if (code := text(one, "code"))))


def _timing(node: dict[str, Any], depth: int) -> str:
    repeat = node["repeat"]
    has_a_rate = units.word_for_time(text(repeat, "periodUnit") or "")
    usual = {name: repeat[name] for name in (*(_RATE if has_a_rate else ()), *_TIMES) if name in repeat}
    rest = {name: value for name, value in (repeat | node).items() if name not in (*usual, "repeat")}
    named = describe(rest.pop("code"), "", depth) if "code" in rest else ""
    bounds = describe(rest.pop("boundsPeriod"), "", depth) if "boundsPeriod" in rest else ""
    schedule = describing.dosage({"timing": {"repeat": usual}})
    return ", ".join(filter(None, (named, schedule, bounds, _fields(rest, depth))))


def _fields(node: dict[str, Any], depth: int) -> str:
    said = {name: describe(node[name], name, depth) for name in list(node)[:_MAX_ITEMS] if name not in _UNSAID}
    headings = [said.pop(name) for name in _HEADINGS if name in said]
    rest = (words if stem(name) in _SELF_EVIDENT else f"{spaced(stem(name))} {words}" for name, words in said.items())
    return " ".join([*headings, ", ".join(rest)]).strip()


def _document(data: str, media_type: str) -> str:
    if data.startswith(("http:", "https:", "Binary/")):  # A difference in `data` may name where the document went.
        return f"a link to {urls.redact(data)}"
    try:
        words = " ".join(base64.b64decode("".join(data.split()), validate=True).decode().split())
    except ValueError:
        words = ""
    if not words or not words.isprintable() or words.startswith(("%PDF", "{\\rtf")):
        return f"a file of type {media_type}" if media_type else "a file"
    return f'"{_without_markup(words) if "html" in media_type else words}"'


def _without_markup(html: str) -> str:
    return " ".join(unescaped(_MARKUP.sub(" ", html)).split())
