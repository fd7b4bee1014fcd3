"""Reads a tool's result or a model's answer as data, if that is what it is: JSON, a Python repr, or XML."""

import ast
import contextlib
import re
import warnings
from typing import Any
from xml.etree import ElementTree

from readback_rules.fhir import bodies

_MAX_REPR_LENGTH = 100_000  # Python's parser is slow, and needs much memory
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# pydantic prints a model's fields without commas (`ok=False id=None`), and an enum as `<Status.OK: 'ok'>`.
_PYDANTIC = re.compile(rf"({_QUOTED})|<[\w.]+: ({_QUOTED}|\d+)>|(?<![,(\s])\s++(?=\w+=)")
_CONSTANTS = {"true": True, "false": False, "null": None}


def parse(text: str) -> dict[str, Any] | list[Any] | None:
    """Return None for prose, and for data that is cut short."""
    if (text := text.strip()).startswith("```") and text.endswith("```"):
        text = text[:-3].partition("\n")[2].strip()
    with contextlib.suppress(bodies.Unreadable, SyntaxError, ValueError, RecursionError, MemoryError):
        if text.startswith("<") and "<!DOCTYPE" not in text:  # which could declare entities that expand without end
            root = ElementTree.fromstring(text)
            return {_tag(root): _from_xml(root)}
        if text.startswith(("{", "[")):
            with contextlib.suppress(bodies.Unreadable):
                content: dict[str, Any] | list[Any] = bodies.load(text.encode(errors="replace"))
                return content
        if len(text) <= _MAX_REPR_LENGTH and re.match(r"[{\[]|[\w.]+[=(]", text):
            return _from_repr(text)
    return None


def _from_repr(text: str) -> dict[str, Any] | list[Any] | None:
    source = _PYDANTIC.sub(lambda found: found[1] or found[2] or ", ", text)
    with warnings.catch_warnings(action="ignore"):  # about escapes, which would put the text in the log
        tree = ast.parse(f"dict({source})" if re.match(r"\w+=", text) else source, mode="eval")
    content = _from_python(tree.body)
    return content if isinstance(content, dict | list) else None


def _from_python(node: ast.expr | None) -> Any:
    """Nothing is run. `Order(id=1)` is read as its fields, and `ValueError('no')` as its name with its arguments."""
    match node:
        case ast.Dict(keys, values):
            return {str(_from_python(key)): _from_python(value) for key, value in zip(keys, values, strict=True)}
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return [_from_python(item) for item in items]
        case ast.Call(name, arguments, keywords):
            unnamed = {ast.unparse(name): [_from_python(argument) for argument in arguments]} if arguments else {}
            return unnamed | {str(keyword.arg): _from_python(keyword.value) for keyword in keywords}
        case ast.Constant(str() | int() | float() | None as value):
            str(value)  # which raises for a number too long to print
            return value
    written = ast.unparse(node) if node else ""
    return _CONSTANTS.get(written, written)


def _from_xml(element: ElementTree.Element, depth: int = 0) -> Any:
    if depth > bodies.MAX_DEPTH:
        raise ValueError(bodies.TOO_DEEP)
    fields: dict[str, list[Any]] = {name: [_scalar(value)] for name, value in element.attrib.items()}
    for child in element:
        fields.setdefault(_tag(child), []).append(_from_xml(child, depth + 1))
    text = " ".join(filter(None, [element.text, *(child.tail for child in element)])).strip()
    if not fields:
        return _scalar(text)
    content = {name: values if len(values) > 1 else values[0] for name, values in fields.items()}
    return content | {"text": text} if text else content


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _scalar(text: str) -> Any:
    return _CONSTANTS.get(text.lower(), text)
