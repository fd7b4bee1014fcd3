"""Flags that several commands share."""

import functools
import os
import sys
from collections.abc import Callable
from typing import Any

import click

from readback_proxy import loading
from readback_rules.fhir.bodies import dump

Command = Callable[..., Any]

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def print_json(content: Any) -> None:
    sys.stdout.buffer.write(dump(content) + b"\n")
    sys.stdout.flush()


def with_settings(*keys: str) -> Callable[[Command], Command]:
    """Give a command `--config` and a flag for each of these settings. It is called with the merged `Settings`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def call(config: str | None, **given: Any) -> Any:
            flags = {key: ",".join(v) or None if isinstance(v := given.pop(key), tuple) else v for key in keys}
            return command(loading.load(flags | {"config": config}, os.environ), **given)

        for key in reversed(keys):
            call = _flag(loading.SETTINGS[key])(call)  # type: ignore[assignment]
        return click.option("--config", metavar="FILE", help="A YAML file of settings.")(call)

    return decorate


def _flag(setting: loading.Setting) -> Callable[[Command], Command]:
    default = f"  [default: {setting.default}]" if setting.default else ""
    return click.option(
        f"--{setting.key.replace('_', '-')}",
        metavar=setting.meta.title,
        multiple=isinstance(setting.default, tuple | dict),
        help=f"{setting.meta.description}{default}",
    )
