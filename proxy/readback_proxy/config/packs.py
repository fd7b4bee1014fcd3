"""Reads packs of rules: the shipped ones by name, and users' files."""

import difflib
import functools
import re
from collections.abc import Sequence
from decimal import Decimal
from importlib.resources import files as resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from readback_proxy.base import user_files
from readback_proxy.base.errors import Problem
from readback_rules.workflows import packs
from readback_rules.workflows.packs import Pack

if TYPE_CHECKING:
    import yaml

DEFAULT = "hygiene/unrepaired-write"
SHIPPED = Path(str(resources("readback_rules.workflows") / "shipped"))

_MAX_NODES = 200_000  # This counts each YAML alias as if it were written out.
_MAX_DEPTH = 60
_FIELDS = sorted({name for kind in vars(packs).values() for name in getattr(kind, "__struct_fields__", ())})

Place = tuple[str | int, ...]  # The keys and indexes that lead to a value in a pack's file.


def shipped() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.yaml"))


def _is_file(chosen: str) -> bool:
    return "." in chosen or chosen.startswith("/")


def read(chosen: Sequence[str]) -> tuple[Pack, ...]:
    """Return the chosen packs. Each choice is a file, a shipped pack, its `PACK/RULE`, `default` or `none`."""
    wanted: dict[Path, set[str]] = {}  # The ids of each file's chosen rules, where "" stands for all.
    for choice in chosen:
        if _is_file(choice):
            wanted.setdefault(Path(choice).expanduser(), set()).add("")
        elif choice != "none":
            name, _, rule = (DEFAULT if choice == "default" else choice).partition("/")
            if name not in shipped():
                raise Problem(f"rules: there is no shipped pack {name!r}; use {', '.join(shipped())}, or a .yaml file")
            wanted.setdefault(SHIPPED / f"{name}.yaml", set()).add(rule)
    found: dict[str, Pack] = {}
    for path, rules in wanted.items():
        pack = _pack(path, user_files.read_text("rules", path), frozenset(() if "" in rules else rules))
        if found.setdefault(pack.pack, pack) is not pack:
            raise Problem(f"rules: {path}: another pack is named {pack.pack} too; give this one a name of its own")
    return tuple(found.values())


@functools.lru_cache(64)
def _pack(path: Path, text: str, only: frozenset[str]) -> Pack:
    """A running proxy reads its files each second. `text` is in the cache's key so that only a change is parsed."""
    if (root := user_files.read_yaml("rules", path)) is None or not user_files.is_mapping(root):
        raise Problem(f"rules: {path} holds no pack; begin it with `pack: NAME`, and list its `rules:`")
    document = _Document(path, root)
    try:
        pack = msgspec.convert(document.content, Pack, strict=False)
    except msgspec.ValidationError as error:
        raise document.problem(*_explain(str(error))) from None
    if wrong := sorted(only - {rule.id for rule in pack.rules}):
        raise Problem(f"rules: {pack.pack} has no rule {wrong[0]!r}; use {', '.join(one.id for one in pack.rules)}")
    if pack.when and (flaw := packs.flaw_in_when(pack.when)):
        raise document.problem(("when",), flaw)
    for place, rule in enumerate(pack.rules):
        if rule.id in (one.id for one in pack.rules[:place]):
            raise document.problem(("rules", place), "another rule has this id")
        if (not only or rule.id in only) and (flaw := packs.flaw(rule, pack)):
            check = next((name for name in packs.CHECKS if getattr(rule, name)), "id")
            raise document.problem(("rules", place, check), flaw)
    return replace(pack, rules=tuple(rule for rule in pack.rules if not only or rule.id in only), shared=None)


def _explain(message: str) -> tuple[Place, str]:
    """Turn msgspec's error message into the place of the mistake, and advice for the pack's author."""
    words, _, path = message.partition(" - at `$")
    place = tuple(int(index) if index else name for name, index in re.findall(r"\.(\w+)|\[(\d+)\]", path))
    if unknown := re.search("unknown field `(.*)`", words):
        near = difflib.get_close_matches(unknown[1], _FIELDS, 1)
        fix = f"did you mean {near[0]}?" if near and near[0] != unknown[1] else "`readback rules schema` lists them"
        return (*place, unknown[1]), f"{unknown[1]!r} is no field here; {fix}"
    if missing := re.search("missing required field `(.*)`", words):
        return place, f"it needs `{missing[1]}`"
    name = next((part for part in reversed(place) if isinstance(part, str)), "it")
    if "matching regex" in words:
        return place, f"{name} must be small letters, digits and hyphens, as in follow-up-lab"
    return place, f"{name} is not valid ({words[0].lower()}{words[1:]})"


class _Document:
    """A file's content, with the line of each part. Scalars stay text, except in the FHIR resources of examples."""

    def __init__(self, path: Path, root: "yaml.Node") -> None:
        self._path, self._lines = path, dict[Place, int]()
        self.content: Any = None  # `problem` reads this, and may be called during the conversion.
        self.content = self._convert(root, ())

    def problem(self, place: Place, words: str) -> Problem:
        line = next(self._lines[place[:end]] for end in range(len(place), -1, -1) if place[:end] in self._lines)
        rule = ""
        if place[:1] == ("rules",) and place[1:] and isinstance(number := place[1], int):
            given = self.content["rules"][number] if self.content else None
            rule = f", rule {given['id'] if isinstance(given, dict) and 'id' in given else number + 1}"
        return Problem(f"rules: {self._path}, line {line}{rule}: {words}")

    def _convert(self, node: "yaml.Node", place: Place) -> Any:
        self._lines.setdefault(place, node.start_mark.line + 1)
        if len(self._lines) > _MAX_NODES or len(place) > _MAX_DEPTH:
            raise self.problem(place, "its aliases make the file too large or too deep")
        if isinstance(node.value, str):
            if _is_in_example_resource(place):
                return _resource_scalar(node)
            return None if node.tag.endswith(":null") else node.value.strip()
        if not user_files.is_mapping(node):
            return [self._convert(item, (*place, number)) for number, item in enumerate(node.value)]
        found, own = dict[str, Any](), set[str]()
        # Merged mappings (`<<`) come first, so that the mapping's own keys override theirs.
        for key, value in sorted(node.value, key=lambda pair: pair[0].value != "<<"):
            name = str(key.value).strip()
            if name == "<<":
                if not user_files.is_mapping(value) or value is node:
                    raise self.problem(place, "`<<` takes one alias of a mapping")
                found |= self._convert(value, place)
                continue
            name = name if _is_in_example_resource(place) else name.lower().replace("-", "_")
            self._lines[(*place, name)] = key.start_mark.line + 1
            if name in own:
                raise self.problem((*place, name), f"{name} is set twice; keep one")
            own.add(name)
            found[name] = None if (place, name) == ((), "shared") else self._convert(value, (*place, name))
        return {name: value for name, value in found.items() if value is not None}


def _is_in_example_resource(place: Place) -> bool:
    return len(place) > 6 and place[2] == "examples" and place[6] != "times"


def _resource_scalar(node: "yaml.Node") -> Any:
    """Convert a scalar to its JSON type. Dates, and codes such as 0123 or 2823-3, stay text."""
    kind, text = node.tag.rpartition(":")[2], node.value
    if kind in ("int", "float") and re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", text):
        return int(text) if kind == "int" else Decimal(text)
    if kind == "bool" and text.lower() in ("true", "false"):
        return text.lower() == "true"
    return None if kind == "null" else text
