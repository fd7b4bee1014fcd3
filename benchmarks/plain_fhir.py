"""FHIR as a plain tree of names and values, for `examples.py`. It knows no schema, and imports nothing of Readback."""

import contextlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from fractions import Fraction
from itertools import zip_longest
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

Leaf = tuple[str, str]  # a path with no list positions, such as dosageInstruction.route.text, and its value

_FHIR, _XHTML = "http://hl7.org/fhir", "http://www.w3.org/1999/xhtml"
_SERVERS_OWN = re.compile(r"id|meta\.(versionId|lastUpdated|source)")
_HOLD_A_RESOURCE = ("contained", "resource", "outcome", "issues")
_INSTANT = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)")
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d{1,3})?")


def read(body: bytes) -> Element:
    """The tree of a resource in XML or JSON. A number keeps the digits that it was written with."""
    if body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        root = ElementTree.fromstring(body)
        for element in root.iter():
            element.tag = element.tag.removeprefix(f"{{{_FHIR}}}")
        return root
    return _resource(json.loads(body, parse_float=str, parse_int=str))


def as_xml(resource: Element) -> bytes:
    root = Element(resource.tag, xmlns=_FHIR)
    root.extend(resource)
    text = ElementTree.tostring(root, encoding="unicode").replace(f' xmlns:html="{_XHTML}"', "", 1)
    # A narrative must have XHTML as its default namespace, where ElementTree gives it a prefix.
    return re.sub(r"<(/?)html:", r"<\1", text.replace("<html:div", f'<html:div xmlns="{_XHTML}"')).encode()


def lost(sent: Element, stored: Element) -> list[Leaf]:
    """Each value that was sent more often than it is stored at the same path. Order and additions do not count."""
    missing = Counter(_leaves(sent)) - Counter(_leaves(stored))
    return [leaf for leaf in missing if not _SERVERS_OWN.fullmatch(leaf[0]) and not _is_only_longer(leaf, stored)]


def is_bookkeeping(leaf: Leaf, stored: Element) -> bool:
    """Whether it is in `meta`, or only a reference's version, or the id of an entry that its fullUrl still holds."""
    path, value = leaf
    if path.startswith("meta."):
        return True
    if path.endswith(".reference") and "/_history/" in value:
        return (path, value.partition("/_history/")[0]) in _leaves(stored)
    return path == "entry.resource.id" and ("entry.fullUrl", f"urn:uuid:{value}") in _leaves(stored)


def _is_only_longer(leaf: Leaf, stored: Element) -> bool:
    """HAPI's XML parser spills some of a narrative's attributes into its text, which adds to it and loses nothing."""
    if not leaf[0].endswith(".div"):
        return False
    narratives = (iter(text) for path, text in _leaves(stored) if path == leaf[0])
    return any(all(character in rest for character in leaf[1]) for rest in narratives)


def _resource(content: dict[str, Any]) -> Element:
    element = Element(content["resourceType"])
    _fill(element, {name: value for name, value in content.items() if name != "resourceType"}, attributes=())
    return element


def _fill(element: Element, content: dict[str, Any], attributes: tuple[str, ...]) -> None:
    for name in dict.fromkeys(name.removeprefix("_") for name in content):
        if name in attributes and name in content:
            element.set(name, content[name])
        elif name == "div":
            element.append(ElementTree.fromstring(content[name]))
        else:
            for value, extras in zip_longest(_items(content.get(name)), _items(content.get(f"_{name}"))):
                _add(element, name, value, extras or {})


def _add(parent: Element, name: str, value: Any, extras: dict[str, Any]) -> None:
    child = SubElement(parent, name)
    if isinstance(value, dict) and "resourceType" in value and name in _HOLD_A_RESOURCE:
        child.append(_resource(value))
    elif isinstance(value, dict):
        _fill(child, value, ("id", "url") if name in ("extension", "modifierExtension") else ("id",))
    else:
        if value is not None:
            child.set("value", value if isinstance(value, str) else json.dumps(value))
        _fill(child, extras, ("id",))


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _plain(name: str, value: str) -> str:
    if name == "data":  # base64, which may be wrapped anywhere
        return "".join(value.split())
    if _INSTANT.fullmatch(value):
        with contextlib.suppress(ValueError, OverflowError):
            return datetime.fromisoformat(value).astimezone(UTC).isoformat()
    is_decimal = name != "code" and _NUMBER.fullmatch(value)
    return str(Fraction(value)) if is_decimal else value


def _leaves(element: Element, path: tuple[str, ...] = ()) -> Iterator[Leaf]:
    for name, value in element.attrib.items():
        if value.strip() and not name.startswith("{"):
            where = path if name == "value" else (*path, name)
            yield ".".join(where), _plain(where[-1], value)
    for child in element:
        if child.tag == f"{{{_XHTML}}}div":
            yield ".".join((*path, "div")), "".join("".join(child.itertext()).split())
        else:  # an inner resource's type is no step of a path
            yield from _leaves(child, path if child.tag[0].isupper() else (*path, child.tag))
