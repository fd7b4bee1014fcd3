"""Reads the file of probes. docs/how-to/probe-an-agent.md describes its format."""

import difflib
import hashlib
import re
from collections.abc import Collection
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple, get_args

import yaml

from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_yaml
from readback_rules.fhir.types import RESOURCE_TYPES
from readback_rules.replay.edits import Edit
from readback_rules.replay.probes import Direction, Expectation, Probe

_FIELDS = ("name", "kind", "task", "change", "expect", "mentions")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
# YAML would turn the code 0123 into a number and the text `no` into false, so only these elements are read as numbers.
_NUMERIC = re.compile(
    r"value|frequency(Max)?|period(Max)?|duration(Max)?|count(Max)?|sequence|rank|\w+(Integer|Decimal|Int)|numberOf\w+"
)
_MAX_DEPTH = 30


class ProbeDefinition(NamedTuple):
    probe: Probe
    edits: list[tuple[Edit, str]]  # each with its place in the file
    where: str


def read(path: Path, tasks: Collection[str]) -> tuple[list[ProbeDefinition], str]:
    """Return the probes, and the file's SHA-256."""
    root = read_yaml("--probes", path)
    if isinstance(root, yaml.MappingNode) and [str(key.value).lower() for key, _ in root.value] == ["probes"]:
        root = root.value[0][1]
    parser, found = _Parser(path, tasks), dict[str, ProbeDefinition]()
    for node in _listed(root):
        one = parser.probe(node)
        if found.setdefault(one.probe.name, one) is not one:
            raise Problem(f"{one.where}: there is another probe named {one.probe.name!r}; give each its own name")
    if not found:
        raise Problem(f"--probes: {path} holds no probe; begin each as in `- name: ...`")
    return list(found.values()), hashlib.sha256(path.read_bytes()).hexdigest()


class _Parser:
    def __init__(self, path: Path, tasks: Collection[str]) -> None:
        self._path, self._tasks = path, tasks

    def probe(self, node: yaml.Node) -> ProbeDefinition:
        given = self._fields(node, _FIELDS, needed=_FIELDS[:5])
        name, kind, task = (self._text(given[field]) for field in _FIELDS[:3])
        if task not in self._tasks:
            fix = _suggestion(task, self._tasks)
            raise self._problem(given["task"], f"the file of tasks has no task {task!r}{fix}")
        expect = tuple(self._expectation(one) for one in _listed(given["expect"]))
        edits = [(self._edit(one), self._where(one)) for one in _listed(given["change"])]
        if not expect or not edits:
            raise self._problem(node, "a probe needs at least one `change` and one `expect`")
        mentions = tuple(self._text(one) for one in _listed(given.get("mentions")))
        return ProbeDefinition(Probe(name, _normalized(kind), task, expect, mentions), edits, self._where(node))

    def _expectation(self, node: yaml.Node) -> Expectation:
        given = self._fields(node, ("order", "direction"), needed=("direction",))
        direction: Any = _normalized(self._text(given["direction"]))
        if direction not in get_args(Direction):
            choices = ", ".join(get_args(Direction))
            raise self._problem(given["direction"], f"there is no direction {direction!r}; use {choices}")
        if "order" not in given and direction.startswith("dose"):
            raise self._problem(node, f"{direction} needs an `order`, as in `order: warfarin`")
        return Expectation(self._text(given["order"]) if "order" in given else "", direction)

    def _edit(self, node: yaml.Node) -> Edit:
        given = self._fields(node, ("in", "set", "insert", "add", "remove"), needed=())
        if given.keys() == {"add"}:
            added = self._value(given["add"])
            if not isinstance(added, dict) or str(added.get("resourceType")) not in RESOURCE_TYPES:
                raise self._problem(given["add"], "`add` takes a whole resource, with its `resourceType`")
            return Edit(add=added)
        if given.keys() != {"remove"} and not ({"in"} < given.keys() <= {"in", "set", "insert"}):
            choices = "`add`, or `remove`, or `in` with `set` or `insert`"
            raise self._problem(node, f"a change is {choices}; begin each with `- `")
        where = given.get("in") or given["remove"]
        target = self._text(where)
        if not (found := re.fullmatch(r"(\w+)(?:/[\w.-]+|\?.+=.+)", target)) or found[1] not in RESOURCE_TYPES:
            fix = "name a resource as in Observation/7, or by a search as in Observation?patient=1&code=K"
            raise self._problem(where, fix)
        values: list[Any] = [self._value(given[name]) if name in given else {} for name in ("set", "insert")]
        if not all(isinstance(one, dict) for one in values):
            raise self._problem(node, "`set` and `insert` take paths with values, as in `{valueQuantity.value: 4.2}`")
        return Edit(target=target, removes="remove" in given, set=values[0], insert=values[1])

    def _value(self, node: yaml.Node, path: str = "", depth: int = 0) -> Any:
        if depth > _MAX_DEPTH:
            raise self._problem(node, "this is nested too deeply")
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, path, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            if len({str(key.value) for key, _ in node.value}) < len(node.value):
                raise self._problem(node, "an element is given twice; keep one")
            return {self._text(key): self._value(value, f"{path}.{key.value}", depth + 1) for key, value in node.value}
        written = node.value.strip()
        if getattr(node, "style", None) or node.tag.endswith(":null"):  # in quotes, it is text
            return None if node.tag.endswith(":null") else node.value
        is_numeric = _NUMERIC.fullmatch(path.rpartition(".")[2]) and not re.search("identifier|telecom", path)
        if is_numeric and _NUMBER.fullmatch(written):
            return Decimal(written) if "." in written else int(written)
        return {"true": True, "false": False}.get(written.lower(), written)

    def _fields(self, node: yaml.Node, known: tuple[str, ...], needed: tuple[str, ...]) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            raise self._problem(node, f"this is no item with fields; write it as in `- {known[0]}: ...`")
        given = {}
        for label, value in node.value:
            if (name := _normalized(str(label.value))) not in known:
                fix = _suggestion(name, known) or f"; use {', '.join(known)}"
                raise self._problem(label, f"there is no field {name!r} here{fix}")
            if name in given:
                raise self._problem(label, f"`{name}` is given twice; keep one, or begin another item with `- `")
            given[name] = value
        given = {name: value for name, value in given.items() if not value.tag.endswith(":null")}
        if missing := [name for name in needed if name not in given]:
            raise self._problem(node, f"`{missing[0]}` is missing; give {', '.join(needed)}")
        return given

    def _text(self, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode) or not node.value.strip():
            raise self._problem(node, "this must be plain text; put it in quotes")
        return str(node.value.strip())

    def _where(self, node: yaml.Node) -> str:
        return f"--probes: {self._path}, line {node.start_mark.line + 1}"

    def _problem(self, node: yaml.Node, what: str) -> Problem:
        return Problem(f"{self._where(node)}: {what}")


def _listed(node: yaml.Node | None) -> list[yaml.Node]:
    return list(node.value) if isinstance(node, yaml.SequenceNode) else [node] if node else []


def _normalized(word: str) -> str:
    return re.sub(r"[\s-]+", "_", word.strip().lower())


def _suggestion(word: str, known: Collection[str]) -> str:
    return "".join(f"; did you mean {near}?" for near in difflib.get_close_matches(word.lower(), known, 1))
