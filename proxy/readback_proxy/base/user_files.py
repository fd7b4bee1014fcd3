"""Reads the text, CSV and YAML files that users write, in the forms in which people really save them."""

import csv
import difflib
import functools
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from readback_proxy.base.errors import Problem

if TYPE_CHECKING:
    import yaml

DELIMITERS = ",;\t|"

_CODE_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
_MAX_DEPTH = 3
_MAX_HEADER_LENGTH = 2000  # the sniffer's time grows with the square of this
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "mac_roman"]  # Mac Roman decodes any bytes, so no file is refused


def read_text(key: str, path: Path) -> str:
    """Return a file's text, with Unix line ends. `key` is the setting or flag that an error message names."""
    from charset_normalizer import from_bytes

    try:
        raw = path.read_bytes()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise Problem(f"{key}: cannot read {path} ({cause}); check the path and its permissions") from error
    # The library usually samples the text, and prefers the encoding that makes it look most like prose. That would
    # change the characters of a password. With no sample, it goes by the byte order mark and by what decodes.
    text = str(from_bytes(raw, cp_isolation=_ENCODINGS, steps=1, chunk_size=0, preemptive_behaviour=False).best())
    return text.rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def read_token(key: str, path: Path) -> str:
    token = read_text(key, path).strip()
    if not token or not token.isprintable():
        raise Problem(f"{key}: {path} must hold the secret alone, on one line")
    return token


def delimiter_of(header: str, possible: str = DELIMITERS) -> str:
    """Detect a CSV's delimiter from its header alone, since decimal commas and remarks in rows would mislead."""
    sniffer = csv.Sniffer()
    sniffer.preferred = sorted(possible, key=header.count, reverse=True)
    return sniffer.sniff(f"{header[:_MAX_HEADER_LENGTH]},", possible).delimiter  # the comma serves a one-cell header


def read_yaml(key: str, path: Path) -> "yaml.Node | None":
    """Return a file's root node, or None if the file is empty."""
    import yaml

    try:
        root = _composed(read_text(key, path))
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        fix = "indent with spaces, and quote a value that holds a colon or starts with a sign such as * or @"
        raise Problem(f"{key}: {where} is not valid YAML; {fix}") from error
    return None if root is None or root.tag.endswith(":null") else root


@functools.lru_cache(8)  # a running proxy reads its files every few seconds
def _composed(text: str) -> "yaml.Node | None":
    import yaml

    pasted = _CODE_FENCE.sub("", text).replace("\xa0", " ")  # text pasted from a chat or a web page has these
    root: yaml.Node | None = yaml.compose(pasted, yaml.SafeLoader)
    return root


def is_mapping(node: "yaml.Node") -> bool:
    return type(node).__name__ == "MappingNode"


def fields(
    node: "yaml.Node", path: Path, known: Collection[str], what: str, lenient: bool = False
) -> Iterator[tuple[str, Any, str]]:
    """Yield the name, value and location of each field of a mapping, except for fields with no value."""
    seen = set()
    for label, value in node.value:
        name, where = str(label.value).strip().lower().replace("-", "_"), f"{path}, line {label.start_mark.line + 1}"
        if name not in known and lenient:
            continue
        if name not in known:
            near = difflib.get_close_matches(name, known, 1)
            others = "`readback serve --help` lists them" if len(known) > 12 else f"use {', '.join(known)}"
            fix = f"did you mean {near[0]}?" if near else others
            shown = f"{name!r}: " if near or what == "setting" else ""  # a stray word may be a secret
            raise Problem(f"{where}: {shown}there is no such {what}; {fix}")
        if name in seen:
            raise Problem(f"{name}: it is set twice ({where}); keep one")
        seen.add(name)
        if (plain := _as_python(value, path)) not in (None, ""):
            yield name, plain, where


def read_records(key: str, path: Path, known: Collection[str]) -> Iterator[tuple[dict[str, Any], str]]:
    """Yield each item of a file's list, which may be under one heading, with a prefix for its error messages."""
    root = read_yaml(key, path)
    if root is not None and is_mapping(root) and len(root.value) == 1 and root.value[0][0].value not in known:
        root = root.value[0][1]
    if root is None or root.tag.endswith(":null"):
        return
    for item in [root] if is_mapping(root) or isinstance(root.value, str) else root.value:
        where = f"{key}: {path}, line {item.start_mark.line + 1}"
        if not is_mapping(item):
            raise Problem(f"{where}: this is no item with fields; begin each as in `- {next(iter(known))}: ...`")
        yield {name: value for name, value, _ in fields(item, path, known, "field")}, where


def _as_python(node: "yaml.Node", path: Path, depth: int = 0) -> Any:
    """Convert a node to lists, dicts and strings. Scalars stay text, since YAML would read 1.10 as 1.1."""
    if node.tag.endswith(":null") or depth >= _MAX_DEPTH:
        return None
    if isinstance(node.value, str):
        return node.value.strip()
    if not is_mapping(node):
        return [_as_python(item, path, depth + 1) for item in node.value]
    found = {}
    for key, value in node.value:
        if str(key.value) in found:
            raise Problem(f"{path}, line {key.start_mark.line + 1}: this key is set twice; keep one")
        found[str(key.value)] = _as_python(value, path, depth + 1)
    return found
