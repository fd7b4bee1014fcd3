"""Merges flags, the environment and the YAML file into `Settings`. A flag wins, and then a variable."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import msgspec

from readback_proxy.base import user_files
from readback_proxy.base.errors import Problem
from readback_proxy.config.settings import KIND_OF, OWN_SETTINGS, UPSTREAM_NAME, Settings, as_mapping

PREFIX = "READBACK_"

_DURATION = re.compile(r"(\d+(?:\.\d+)?)\s*(ms|s|min|m|h|d)")
_NAMED = re.compile(r"(?:([\w-]{1,64})=)?(.*)", re.DOTALL)
_NEXT_VALUE = r",(?=\s*(?:[\w-]+=|https?://))"  # Any other comma is part of a URL or a path.
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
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


_FIELDS = (field for field in msgspec.structs.fields(Settings) if field.name not in ("named", "server"))
SETTINGS = {field.name: _describe(field) for field in _FIELDS}


class _Given(NamedTuple):
    key: str
    values: Sequence[Any]  # several if its flag is repeated
    source: str
    folder: Path = Path()


def load(
    flags: Mapping[str, str | Sequence[str] | None],
    environment: Mapping[str, str],
    only: Collection[str] = SETTINGS,
    defaults: Mapping[str, Any] | None = None,
) -> Settings:
    """`only` names the settings that the command uses. A mistake in the file's other settings does not stop it."""
    config = flags.get("config") or environment.get(f"{PREFIX}CONFIG")
    given = [*(_from_file(Path(str(config)).expanduser(), only) if config else ()), *_from_environment(environment)]
    for key, value in flags.items():
        if key in SETTINGS and value is not None:
            given.append(_Given(key, [value] if isinstance(value, str) else value, f"--{key.replace('_', '-')}"))
    by_name: dict[str, dict[str, Any]] = {"": {}}
    for one in sorted(given, key=lambda one: one.key not in OWN_SETTINGS):  # The upstreams bring the names.
        names = [name for name, its in by_name.items() if name and KIND_OF.get(one.key) in its]
        for name, value in _by_name(one, names).items():
            by_name.setdefault(name, {})[one.key] = _convert(one.key, value, one.source, one.folder)
    for key, value in (defaults or {}).items():
        for name, its in by_name.items():
            if KIND_OF[key] in its if key in KIND_OF else not name:
                its.setdefault(key, value)
    return Settings(**by_name.pop(""), named=by_name)


def _by_name(given: _Given, names: Collection[str]) -> dict[str, Any]:
    """Sort a setting's values by the upstream that each is for. If none has a name, a value may hold a `=`."""
    key, is_list = given.key, isinstance(SETTINGS[given.key].default, tuple | dict)
    found: dict[str, list[Any]] = {}
    for value in given.values:
        for name, one in _pairs(value, is_list) if names or key in OWN_SETTINGS else [("", value)]:
            if name and key in OWN_SETTINGS and not UPSTREAM_NAME.fullmatch(name):
                fix = "use up to 32 lower-case letters, digits and _, and begin with a letter"
                raise Problem(f"{key}: {name!r} ({given.source}) cannot be a name; {fix}")
            if name and key not in OWN_SETTINGS and name not in names:
                raise Problem(f"{key}: no {KIND_OF[key]} is named {name!r} ({given.source}); use {' or '.join(names)}")
            found.setdefault(name, []).append(one)
    for name, values in found.items():
        if values[1:] and not is_list:
            fix = "keep one, or give each upstream its own, as in NAME=VALUE" if key in KIND_OF else "keep one"
            raise Problem(f"{key}: it is given twice{f' for {name}' * bool(name)} ({given.source}); {fix}")
    return {name: ",".join(map(str, values)) if values[1:] else values[0] for name, values in found.items()}


def _pairs(value: Any, is_list: bool) -> list[tuple[str, Any]]:
    """Read `[NAME=]VALUE`, a mapping of names to values, or several of these in a list or with commas between."""
    if isinstance(value, dict):
        return [(name, one) for name, one in value.items() if one not in (None, "")]
    if isinstance(value, list):
        return [pair for one in value for pair in _pairs(one, is_list)]
    found = (_NAMED.fullmatch(one.strip()) for one in re.split("," if is_list else _NEXT_VALUE, str(value)))
    return [(one[1] or "", one[2]) for one in found if one]


def _from_environment(environment: Mapping[str, str]) -> Iterator[_Given]:
    for name, value in environment.items():
        key = name.removeprefix(PREFIX).lower()
        if not name.startswith(PREFIX) or not value or _SERVICE_LINK.fullmatch(name):
            continue
        if key in SETTINGS:
            yield _Given(key, [value], name)
        elif near := difflib.get_close_matches(key, SETTINGS, 1, cutoff=0.8):  # Any other name may be the agent's.
            raise Problem(f"{name}: there is no such setting; did you mean {PREFIX}{near[0].upper()}?")


def _from_file(path: Path, only: Collection[str]) -> list[_Given]:
    if (root := user_files.read_yaml("config", path)) is None:
        return []
    if not user_files.is_mapping(root):
        raise Problem(f"config: {path} holds no settings; write one to a line, as in `settle: 30`")
    found = user_files.fields(root, path, only, "setting", lenient=len(only) < len(SETTINGS))
    return [_Given(key, [value], where, path.parent) for key, value, where in found]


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
