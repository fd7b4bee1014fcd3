"""Merges flags, the environment and the YAML file, in that precedence, into `Settings`."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_origin

import msgspec

from readback_proxy.errors import Problem
from readback_proxy.settings import Settings, read_text

PREFIX = "READBACK_"

_DURATION = re.compile(r"(\d+(?:\.\d+)?)\s*(ms|s|m|h)")
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_SEVERITIES = "critical, warning or info"
# Kubernetes gives a pod such variables for every Service, and one may well be called readback.
_SERVICE_LINK = re.compile(r".*_(SERVICE_HOST|PORT)(_.*)?")


class Setting(NamedTuple):
    key: str
    type: Any
    meta: msgspec.Meta
    default: Any


def _describe(field: msgspec.structs.FieldInfo) -> Setting:
    default = field.default_factory() if field.default is msgspec.NODEFAULT else field.default
    return Setting(field.name, *get_args(field.type), default)  # type: ignore[call-arg]


SETTINGS = {field.name: _describe(field) for field in msgspec.structs.fields(Settings)}


def load(flags: Mapping[str, str | None], environment: Mapping[str, str]) -> Settings:
    config = flags.get("config") or environment.get(f"{PREFIX}CONFIG")
    values = _from_file(Path(config).expanduser()) if config else {}
    values |= _from_environment(environment)
    for key, value in flags.items():
        if key in SETTINGS and value is not None:
            values[key] = _convert(key, value, f"--{key.replace('_', '-')}")
    return Settings(**values)


def _from_environment(environment: Mapping[str, str]) -> dict[str, Any]:
    values = {}
    for name, value in environment.items():
        key = name.removeprefix(PREFIX).lower()
        if not name.startswith(PREFIX) or not value or _SERVICE_LINK.fullmatch(name):
            continue
        if key in SETTINGS:
            values[key] = _convert(key, value, name)
        elif near := difflib.get_close_matches(key, SETTINGS, 1, cutoff=0.8):  # the rest may be the agent's own
            raise Problem(f"{name}: there is no such setting; did you mean {PREFIX}{near[0].upper()}?")
    return values


def _from_file(path: Path) -> dict[str, Any]:
    import yaml

    try:
        root = yaml.compose(read_text("config", path).rstrip("\x1a"), yaml.SafeLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        fix = "indent with spaces, and quote a value that starts with a sign such as * or @"
        raise Problem(f"config: {where} is not valid YAML; {fix}") from error

    # Scalars stay text until the setting's type is known, since YAML would read a version of 1.10 as 1.1.
    def plain(node: yaml.Node, depth: int = 0) -> Any:
        if isinstance(node, yaml.ScalarNode) or depth > 2:
            return None if node.tag.endswith(":null") or depth > 2 else node.value
        if isinstance(node, yaml.SequenceNode):
            return [plain(item, depth + 1) for item in node.value]
        return {str(key.value): plain(value, depth + 1) for key, value in node.value}

    if root is None or root.tag.endswith(":null"):
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise Problem(f"config: {path} holds no settings; write one to a line, as in `settle: 30`")
    values: dict[str, Any] = {}
    for name, node in root.value:
        key, where = str(name.value).strip().lower().replace("-", "_"), f"{path}, line {name.start_mark.line + 1}"
        if key not in SETTINGS:
            near = difflib.get_close_matches(key, SETTINGS, 1)
            fix = f"did you mean {near[0]}?" if near else "`readback serve --help` lists them"
            raise Problem(f"{key!r}: there is no such setting ({where}); {fix}")
        if key in values:
            raise Problem(f"{key}: it is set twice ({where}); keep one")
        values[key] = None if (value := plain(node)) in (None, "") else _convert(key, value, where, path.parent)
    return {key: value for key, value in values.items() if value is not None}


def _convert(key: str, value: Any, source: str, folder: Path = Path()) -> Any:
    setting = SETTINGS[key]
    try:
        if isinstance(value, str):
            if Path in (setting.type, *get_args(setting.type)):
                return folder / Path(value.strip()).expanduser()
            value = _parse(value.strip(), setting)
        return msgspec.convert(value, Settings.__annotations__[key], strict=False)
    except (ValueError, RuntimeError) as error:
        shown = "the value" if key in ("admin_token", "upstream") else repr(value)
        raise Problem(f"{key}: {shown} ({source}) is not valid; give {_expected(setting)}") from error


def _parse(value: str, setting: Setting) -> Any:
    items = [item.strip() for item in value.split(",") if item.strip()]
    if get_origin(setting.type) is tuple:
        return items
    if get_origin(setting.type) is dict:
        return {key.strip(): severity.strip() for key, severity in (item.split("=") for item in items)}
    if setting.meta.title == "SECONDS" and (duration := _DURATION.fullmatch(value)):
        return float(duration[1]) * _SECONDS[duration[2]]
    if setting.type is float:
        return float(value)
    return value.lower() if setting.meta.title in ("MODE", "LEVEL") else value


def _expected(setting: Setting) -> str:
    meta = setting.meta
    if meta.title in ("MODE", "LEVEL"):
        return " or ".join(get_args(setting.type))
    if setting.type in (int, float):
        what = {"SECONDS": "seconds"}.get(meta.title or "", "a whole number" if setting.type is int else "a number")
        least = f"from {meta.ge:g}" if meta.ge is not None else f"above {meta.gt:g} and up"
        return f"{what} {least} to {meta.le:.0f}"
    if get_origin(setting.type) is dict:
        return f"{_SEVERITIES} for each key, as in altered:Observation=warning"
    return f"it as {meta.title}"
