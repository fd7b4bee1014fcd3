"""Parses and applies the steps of a FHIRPath Patch.

No FHIRPath engine is used. A patch needs an element's location, while engines return only its value, and an agent's
expression must not be able to stall the proxy. So this reads the forms that patches use: names, indexes, `first()`,
`last()`, `ofType()`, `extension()`, and `where()` with equalities. Any other path raises `Inapplicable`.
"""

import copy
import re
from typing import Any, NamedTuple

from readback_rules.changes.compare import compare
from readback_rules.fhir.bodies import Resource, as_list, dicts, dump, text
from readback_rules.fhir.references import References

_STRING = r"'(?:[^'\\]|\\.)*'"
_SEGMENT = re.compile(rf"\s*+(?:\.?\s*+`?(\w++)`?(?:\(((?:[^()']|{_STRING})*+)\))?|\[(\d{{1,9}})\])")
_EQUALITY = re.compile(rf"\s*+([\w.]++)\s*+=\s*+({_STRING}|[\w.-]+)\s*+(?:and\b|$)")
_CHOICE_TYPE = re.compile(
    "Address|Age|Annotation|Attachment|Base64Binary|Boolean|Canonical|Code|CodeableConcept|Coding|Date|DateTime|"
    "Decimal|Duration|Identifier|Instant|Integer|Markdown|Money|Period|PositiveInt|Quantity|Range|Ratio|Reference|"
    "SampledData|String|Time|Timing|UnsignedInt|Uri|Url"
)


class Inapplicable(Exception):
    """The effect of a patch cannot be worked out. The message completes the sentence "the patch ..."."""


class PatchStep(NamedTuple):
    kind: str
    path: str
    parts: dict[str, dict[str, Any]]

    def number(self, name: str) -> int:
        value = self.parts.get(name, {}).get("valueInteger")
        if not isinstance(value, int) or not 0 <= value < 2**31:
            raise Inapplicable(f"has a step without its {name}")
        return value

    def change(self) -> tuple[str, Any]:
        name, value = (_value(self.parts.get(part, {}), {})[1] for part in ("name", "value"))
        path = f"{self.path}.{name}" if self.kind == "add" else self.path
        return re.sub(r"^[A-Z]\w*\.", "", path.strip()), value


class _Node(NamedTuple):
    value: Any
    parent: dict[str, Any]
    name: str
    place: int | None  # its index, if it is in a list


def steps(patch: Resource) -> list[PatchStep]:
    found = []
    for parameter in dicts(patch.get("parameter")):
        parts = {str(part.get("name")): part for part in dicts(parameter.get("part"))}
        kind, path = (_value(parts.get(name, {}), {})[1] for name in ("type", "path"))
        if kind not in ("add", "insert", "delete", "replace", "move") or not isinstance(path, str):
            raise Inapplicable("has a step without a known type and a path")
        found.append(PatchStep(kind, path, parts))
    return found


def apply_step(step: PatchStep, resource: Resource, stored: Resource) -> None:
    nodes = _select(step.path, resource)
    suffix, value = _value(step.parts.get("value", {}), stored)
    if step.kind == "delete" and not nodes:
        return
    if not nodes or (step.kind in ("add", "delete", "replace") and len(nodes) > 1):
        raise Inapplicable("has a path that does not name one element")
    node = nodes[0]
    if step.kind == "add":
        name = _value(step.parts.get("name", {}), {})[1]
        if not isinstance(node.value, dict) or not isinstance(name, str):
            raise Inapplicable("adds to something that has no such element")
        _add(node.value, _json_name(name, suffix, stored), value)
    elif not node.name:
        raise Inapplicable("changes the resource as a whole")
    elif step.kind in ("insert", "move"):
        _reorder(step, node, value)
    elif node.place is not None:
        node.parent[node.name][node.place : node.place + 1] = [value] if step.kind == "replace" else []
    else:
        del node.parent[node.name]
        if step.kind == "replace":
            stem = re.findall(r"\w+", re.sub(r"\.(ofType|as)\(\w+\)$", "", step.path))[-1]
            is_choice = node.name != stem and node.name.startswith(stem) and suffix
            node.parent[stem + suffix if is_choice else node.name] = value


def reapply_step(step: PatchStep, resource: Resource, stored: Resource) -> None:
    """Apply a step unless its effect is already there."""
    nodes = _select(step.path, resource)
    suffix, value = _value(step.parts.get("value", {}), stored)
    if step.kind == "move" or (step.kind == "delete" and nodes and nodes[0].place is not None and step.path[-1] != ")"):
        raise Inapplicable("has a step that cannot be judged without the earlier state")
    if step.kind == "insert" and contains([node.value for node in nodes], value):
        return
    if step.kind == "add" and len(nodes) == 1:
        name = _json_name(str(_value(step.parts.get("name", {}), {})[1]), suffix, stored)
        if contains([child.value for child in _children(nodes[0].value, name)], value):
            return
    apply_step(step, resource, stored)


def contains(items: list[Any], value: Any) -> bool:
    return any(not compare({"item": value}, {"item": item}, References()) for item in items)


def _reorder(step: PatchStep, node: _Node, value: Any) -> None:
    items = node.parent[node.name] = node.parent[node.name] if node.place is not None else [node.value]
    if step.kind == "insert":
        items.insert(step.number("index"), value)
    elif step.number("source") < len(items):
        items.insert(step.number("destination"), items.pop(step.number("source")))
    else:
        raise Inapplicable("moves an item that is not there")


def _add(parent: dict[str, Any], name: str, value: Any) -> None:
    """Add a value. It is not known here whether the element repeats, but `compare` treats one item as a list of one."""
    present = parent.get(name)
    parent[name] = [*as_list(present), value] if isinstance(present, list | dict) else value


def _json_name(name: str, suffix: str, stored: Resource) -> str:
    """Add the type suffix if the stored resource uses it: a patch's `occurrence` is JSON's `occurrenceDateTime`."""
    return name + suffix if suffix and dump(name + suffix) + b":" in dump(stored) else name


def _value(part: dict[str, Any], stored: Resource) -> tuple[str, Any]:
    """Return a part's type suffix and value. An element with no type of its own is built from nested parts."""
    for name, value in part.items():
        if name.startswith("value"):
            return name.removeprefix("value"), copy.deepcopy(value)
    if "resource" in part:
        return "", copy.deepcopy(part["resource"])
    built: dict[str, Any] = {}
    for inner in dicts(part.get("part")):
        suffix, value = _value(inner, stored)
        _add(built, _json_name(str(inner.get("name")), suffix, stored), value)
    return "", built or None


def _select(path: str, resource: Resource) -> list[_Node]:
    nodes, position, path = [_Node(resource, {}, "", None)], 0, path.strip()
    while position < len(path):
        segment = _SEGMENT.match(path, position)
        if not segment:
            raise Inapplicable("uses FHIRPath that Readback does not follow")
        name, argument, index = segment.groups()
        if index is not None:
            nodes = nodes[int(index) : int(index) + 1]
        elif argument is not None:
            nodes = _call(name, argument.strip(), nodes)
        elif position or name not in (resource.get("resourceType"), "Resource"):
            nodes = [child for node in nodes for child in _children(node.value, name)]
        position = segment.end()
    return nodes


def _children(parent: Any, name: str) -> list[_Node]:
    if not isinstance(parent, dict):
        return []
    choices = (key for key in parent if key.startswith(name) and _CHOICE_TYPE.fullmatch(key[len(name) :]))
    key = name if name in parent else next(choices, None)
    if key is None:
        return []
    if isinstance(parent[key], list):
        return [_Node(item, parent, key, place) for place, item in enumerate(parent[key])]
    return [_Node(parent[key], parent, key, None)]


def _call(function: str, argument: str, nodes: list[_Node]) -> list[_Node]:
    if function in ("first", "last") and not argument:
        return nodes[:1] if function == "first" else nodes[-1:]
    if function in ("ofType", "as"):
        return [node for node in nodes if node.name.lower().endswith(argument.lower())]
    if function == "extension":
        extensions = (child for node in nodes for child in _children(node.value, "extension"))
        return [node for node in extensions if text(node.value, "url") == _literal(argument)]
    tests = list(_EQUALITY.finditer(argument)) if len(argument) < 1000 else []
    if function != "where" or not tests or "".join(test[0] for test in tests) != argument:
        raise Inapplicable("uses FHIRPath that Readback does not follow")
    return [node for node in nodes if all(_equals(node.value, test[1], _literal(test[2])) for test in tests)]


def _equals(node: Any, path: str, literal: str) -> bool:
    values = [node]
    for name in path.split("."):
        values = [child.value for value in values for child in _children(value, name)]
    return any((value if isinstance(value, str) else dump(value).decode()) == literal for value in values)


def _literal(source: str) -> str:
    return re.sub(r"\\(.)", r"\1", source[1:-1]) if source.startswith("'") else source
