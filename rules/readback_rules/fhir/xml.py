"""Converts between FHIR's XML and JSON forms (FHIR R4, 2.6.1 and 2.6.2).

Content that is not valid FHIR is kept, because that is just what a server may silently drop.
"""

import contextlib
import re
from decimal import Decimal
from typing import Any
from xml.parsers import expat

from readback_rules.fhir import bodies, structure
from readback_rules.fhir.bodies import MAX_DEPTH, MAX_VALUES, TOO_DEEP, TOO_MANY, Resource, TooLarge, Unreadable
from readback_rules.fhir.types import RESOURCE_TYPES

MAX_SIZE = 16 * 2**20  # expat takes quadratic time over one long attribute

_FHIR, _XHTML = "http://hl7.org/fhir", "http://www.w3.org/1999/xhtml"
_SLICE = 2**20  # a large body is parsed in slices, so that other threads can run in between
_NUMBER = re.compile(r"[+-]?\d{1,40}(\.\d{1,40})?([eE][+-]?\d{1,4})?", re.ASCII)
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*", re.ASCII)
_ILLEGAL_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_IN_ATTRIBUTE = _IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"})


def read(body: bytes, charset: str | None = None) -> Resource:
    """Parse FHIR XML into its JSON form, or raise `Unreadable`."""
    if len(body) > MAX_SIZE:
        raise TooLarge(f"is XML of more than {MAX_SIZE >> 20} MiB")
    if body.count(b"<") > 2 * MAX_VALUES:  # far quicker than finding that out by parsing
        raise TooLarge(TOO_MANY)
    is_utf8 = charset is not None and charset.lower() in ("utf8", "utf_8")  # expat accepts only "utf-8"
    parser, builder = expat.ParserCreate("utf-8" if is_utf8 else charset, " "), _ResourceBuilder()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.text, _refuse_doctype
    try:
        for start in range(0, len(body) or 1, _SLICE):
            parser.Parse(body[start : start + _SLICE], start + _SLICE >= len(body))
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise Unreadable("is not well-formed XML") from error
    return builder.resource


def _refuse_doctype(*declared: object) -> None:
    raise Unreadable("is HTML, or XML with a DOCTYPE, which FHIR forbids")


class _OpenElement:
    """An element whose end tag is still to come."""

    __slots__ = ("children", "fields", "name", "type", "value", "words")

    def __init__(self, name: str, kind: str, attributes: dict[str, str]) -> None:
        self.name, self.type, self.value = name, kind, attributes.pop("value", None)
        self.fields: dict[str, Any] = {key: value for key, value in attributes.items() if " " not in key}
        self.children: dict[str, list[tuple[Any, Any]]] = {}  # each child's values for JSON's `name` and `_name`
        self.words: list[str] = []

    def closed(self) -> tuple[Any, Any]:
        """Return the values for JSON's `name` and `_name`. The second holds a primitive's id and extensions."""
        fields = self.fields
        for name, found in self.children.items():
            if name[0].isupper() and len(self.children) == len(found) == 1:
                return found[0]  # this element only wraps a resource
            is_list = len(found) > 1 or structure.element(self.type, name).repeats
            for key, items in zip((name, f"_{name}"), zip(*found, strict=True), strict=True):
                if any(item is not None for item in items):
                    fields[key] = list(items) if is_list else items[0]
        if self.name[0].isupper():
            return {"resourceType": self.name, **fields}, None
        # FHIR has no text between tags, skip a model may write a value there, and a server then drops it.
        value = self.value if self.value is not None else ("".join(self.words).strip() or None)
        if value is not None:
            return _typed(value, self.type), fields or None
        is_primitive = self.type in ("", "number", "boolean") and "extension" in fields
        return (None, fields) if is_primitive and fields.keys() <= {"id", "extension"} else (fields or None, None)


class _ResourceBuilder:
    def __init__(self) -> None:
        self.resource: Resource = {}
        self._open: list[_OpenElement] = []
        self._xhtml: list[str] = []
        self._xhtml_depth = self._count = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        space, _, name = tag.rpartition(" ")
        self._count += 1 + len(attributes) // 2
        if self._count > MAX_VALUES:
            raise TooLarge(TOO_MANY)
        if len(self._open) + self._xhtml_depth >= MAX_DEPTH // 2:  # in JSON, one element may take two levels
            raise TooLarge(TOO_DEEP)
        if not self._open and not (name[0].isupper() if space == _FHIR else not space and name in RESOURCE_TYPES):
            raise Unreadable("is XML or HTML, and no FHIR resource")
        if self._xhtml_depth or name == "div":
            given = {} if self._xhtml_depth else {"xmlns": _XHTML}
            given |= {("xml:" if " " in key else "") + key.rpartition(" ")[2]: attributes[key] for key in attributes}
            self._xhtml.append(f"<{name}{_attributes(given)}>")
            self._xhtml_depth += 1
        else:
            kind = name if name[0].isupper() else structure.element(self._open[-1].type, name).type
            self._open.append(_OpenElement(name, kind, attributes))

    def text(self, words: str) -> None:
        if self._xhtml_depth:
            self._xhtml.append(words.translate(_IN_TEXT))
        elif self._open[-1].words or not words.isspace():
            self._open[-1].words.append(words)

    def end(self, tag: str) -> None:
        name = tag.rpartition(" ")[2]
        if self._xhtml_depth:
            self._xhtml.append(f"</{name}>")
            self._xhtml_depth -= 1
            if self._xhtml_depth:
                return
        closed: tuple[Any, Any] = ("".join(self._xhtml), None) if self._xhtml else self._open.pop().closed()
        self._xhtml.clear()
        if self._open:
            self._open[-1].children.setdefault(name, []).append(closed)
        else:
            self.resource = closed[0]


def _typed(value: str, kind: str) -> Any:
    if kind == "number" and (number := _NUMBER.fullmatch(value.strip())):
        return Decimal(number[0]) if number[1] or number[2] else int(number[0])
    return value.strip() == "true" if kind == "boolean" and value.strip() in ("true", "false") else value


def write(resource: Resource) -> bytes:
    """Serialise a resource as XML. What XML cannot hold, such as an element with a space in its name, is left out."""
    kind = _type_of(resource) or "Resource"
    written = f'<?xml version="1.0" encoding="UTF-8"?><{kind} xmlns="{_FHIR}">{_children(resource, kind)}</{kind}>'
    return _ILLEGAL_CHARACTERS.sub("\ufffd", written).encode()


def _children(fields: dict[str, Any], kind: str, skip: tuple[str, ...] = ("resourceType",)) -> str:
    names = dict.fromkeys(name.removeprefix("_") for name in fields if name not in skip)
    written = []
    for name in dict.fromkeys([*(name for name in structure.elements_of(kind) if name in names), *names]):
        values, extras = bodies.as_list(fields.get(name)), bodies.as_list(fields.get(f"_{name}"))
        for place in range(max(len(values), len(extras))) if _NAME.fullmatch(name) else ():
            value, extra = (items[place] if place < len(items) else None for items in (values, extras))
            written.append(_element(name, structure.element(kind, name).type, value, extra))
    return "".join(written)


def _element(name: str, kind: str, value: Any, extra: Any) -> str:
    if name == "div" and isinstance(value, str):
        return _narrative(value)
    if inner := _type_of(value):
        return f"<{name}><{inner}>{_children(value, inner)}</{inner}></{name}>"
    fields = value if isinstance(value, dict) else extra if isinstance(extra, dict) else {}
    attribute_names = ("id", "url") if kind == "Extension" else ("id",)
    given = {key: fields[key] for key in attribute_names if isinstance(fields.get(key), str)}
    if isinstance(value, str | int | float | Decimal):
        given["value"] = str(value).lower() if isinstance(value, bool) else str(value)
    children = _children(fields, kind, attribute_names)
    return f"<{name}{_attributes(given)}>{children}</{name}>" if children else f"<{name}{_attributes(given)}/>"


def _narrative(div: str) -> str:
    """Parse a narrative and serialise it again, so that no text in it can close the element around it."""
    with contextlib.suppress(Unreadable):
        if isinstance(again := read(f"<Basic>{div}</Basic>".encode(errors="replace")).get("div"), str):
            return again if again.startswith("<div") else _as_text(again)
    return _as_text(div)


def _as_text(words: str) -> str:
    return f'<div xmlns="{_XHTML}">{words.translate(_IN_TEXT)}</div>'


def _type_of(node: Any) -> str | None:
    kind = node.get("resourceType") if isinstance(node, dict) else None
    return kind if isinstance(kind, str) and _NAME.fullmatch(kind) else None


def _attributes(given: dict[str, str]) -> str:
    return "".join(f' {name}="{value.translate(_IN_ATTRIBUTE)}"' for name, value in given.items())
