"""Merges flags, the environment and the YAML file into `Settings`. A flag wins, and then a variable."""

import difflib
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import msgspec

from readback_proxy.base import user_files
from readback_proxy.base.errors import Problem
from readback_proxy.config.settings import Settings, as_mapping

PREFIX = "READBACK_"

_DURATION = re.compile(r"(\d+(?:\.\d+)?)\s*(ms|s|min|m|h)")
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600}
_MAY_HOLD_A_SECRET = ("admin_token", "upstream", "_url", "redis", "database")  # Errors never quote such a key's value.
# Kubernetes gives a pod such variables for every Service, and one may well be called readback.
_SERVICE_LINK = re.compile(r".*_(SERVICE_HOST|PORT)(_.*)?")


class Setting(NamedTuple):
    key: str
    type: Any
    meta: msgspec.Meta
    default: Any


def _describe(field: msgspec.structs.FieldInfo) -> Setting:
    default = field.default_factory() if field.default is msgspec.NODEFAULT else field.default
    kind, meta = get_args(field.type)
    return Setting(field.name, get_args(kind)[0] if default is None else kind, meta, default)


SETTINGS = {field.name: _describe(field) for field in msgspec.structs.fields(Settings)}


def load(
    flags: Mapping[str, str | None],
    environment: Mapping[str, str],
    only: Collection[str] = SETTINGS,
    defaults: Mapping[str, Any] | None = None,
) -> Settings:
    """`only` names the settings that the command uses. A mistake in the file's other settings does not stop it."""
    config = flags.get("config") or environment.get(f"{PREFIX}CONFIG")
    values = _from_file(Path(config).expanduser(), only) if config else {}
    values |= _from_environment(environment)
    for key, value in flags.items():
        if key in SETTINGS and value is not None:
            values[key] = _convert(key, value, f"--{key.replace('_', '-')}")
    return Settings(**{**(defaults or {}), **values})


def _from_environment(environment: Mapping[str, str]) -> dict[str, Any]:
    values = {}
    for name, value in environment.items():
        key = name.removeprefix(PREFIX).lower()
        if not name.startswith(PREFIX) or not value or _SERVICE_LINK.fullmatch(name):
            continue
        if key in SETTINGS:
            values[key] = _convert(key, value, name)
        elif near := difflib.get_close_matches(key, SETTINGS, 1, cutoff=0.8):  # Any other name may be the agent's.
            raise Problem(f"{name}: there is no such setting; did you mean {PREFIX}{near[0].upper()}?")
    return values


def _from_file(path: Path, only: Collection[str]) -> dict[str, Any]:
    if (root := user_files.read_yaml("config", path)) is None:
        return {}
    if not user_files.is_mapping(root):
        raise Problem(f"config: {path} holds no settings; write one to a line, as in `settle: 30`")
    found = user_files.fields(root, path, only, "setting", lenient=len(only) < len(SETTINGS))
    return {key: _convert(key, value, where, path.parent) for key, value, where in found}


def _convert(key: str, value: Any, source: str, folder: Path = Path()) -> Any:
    setting = SETTINGS[key]
    try:
        if isinstance(value, str):
            if setting.type is Path:
                return folder / Path(value.strip()).expanduser()
            value = _parse(value.strip(), setting)
        if setting.meta.title == "PACK,..." and isinstance(value, list):
            value = [str(folder / Path(one).expanduser()) if "." in str(one) else one for one in value]
        if setting.meta.title == "SECONDS,...":
            value = [] if value == ["none"] else [_seconds(str(item)) for item in value]
        return msgspec.convert(value, Annotated[setting.type, setting.meta], strict=False)
    except (ValueError, RuntimeError) as error:
        shown = "the value" if key.endswith(_MAY_HOLD_A_SECRET) else repr(value)
        raise Problem(f"{key}: {shown} ({source}) is not valid; give {_describe_valid_values(setting)}") from error


def _parse(value: str, setting: Setting) -> Any:
    items = [item.strip() for item in value.split(",") if item.strip()]
    if get_origin(setting.type) is tuple:
        return items
    if get_origin(setting.type) is dict:
        return as_mapping(setting.key, ((key.strip(), to.strip()) for key, to in (item.split("=") for item in items)))
    if setting.meta.title == "SECONDS":
        return _seconds(value)
    if setting.type is float:
        return float(value.removesuffix("d") if setting.meta.title == "DAYS" else value)
    if setting.type is bool:
        return {"yes": True, "on": True, "no": False, "off": False}.get(value.lower(), value)
    return value.lower() if setting.meta.title in ("MODE", "LEVEL") else value


def _seconds(value: str) -> float:
    duration = _DURATION.fullmatch(value)
    return float(duration[1]) * _SECONDS[duration[2]] if duration else float(value)


def _describe_valid_values(setting: Setting) -> str:
    meta = setting.meta
    if meta.title in ("MODE", "LEVEL"):
        return " or ".join(get_args(setting.type))
    if setting.type in (int, float):
        least = f"from {meta.ge:g}" if meta.ge is not None else f"above {meta.gt:g} and up"
        if meta.title == "SECONDS":
            return f"seconds {least} to {meta.le:.0f}, or a time such as 250ms or 5m"
        what = "days" if meta.title == "DAYS" else "a whole number" if setting.type is int else "a number"
        return f"{what} {least} to {meta.le:.0f}"
    if setting.type is bool:
        return "true or false"
    if get_origin(setting.type) is dict:
        return "critical, warning or info for each key, as in altered:Observation=warning"
    return f"it as {meta.title}"
