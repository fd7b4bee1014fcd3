"""Flags that several commands share."""

import functools
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click

from readback_proxy.base.dates import read_date
from readback_proxy.config import loading
from readback_proxy.config.settings import Settings
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.reader import Reader
from readback_rules.fhir.bodies import dump

Command = Callable[..., Any]

LOCAL = ("data_dir", "encryption_key_file")
LEDGER = (*LOCAL, "database", "database_password_file")
SERVER = (
    "read_timeout",
    "read_token_file",
    *(key for key in loading.SETTINGS if key.startswith(("upstream", "oauth_", "aws_"))),
)
SUBMITTING = (*LEDGER, "admin_token", "admin_token_file")

by_flag = click.option("--by", default="", metavar="NAME", help="Who does this.  [default: the name of your token]")
json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def date_flag(flag: str, about: str) -> Callable[[Command], Command]:
    return click.option(flag, type=lambda written: read_date(flag, written), metavar="DATE", help=about)


since_flag = date_flag("--since", "From the start of this day, in UTC.")


def examples(*commands: str) -> str:
    """The end of a help text. Click leaves a paragraph that begins with a backspace as it is."""
    return "\n".join(["\b", "Examples:" if commands[1:] else "Example:", *(f"  readback {one}" for one in commands)])


def caller_flags(command: Command) -> Command:
    """The credential with which a command reads the server, unless Readback has its own."""
    token = click.option("--token-file", type=Path, metavar="FILE", help="A file that holds the agent's bearer token.")
    header = click.option(
        "--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="Any other header that it sends."
    )
    return token(header(command))


def print_json(content: Any) -> None:
    sys.stdout.buffer.write(dump(content) + b"\n")
    sys.stdout.flush()


def submit(settings: Settings, action: str, subject: str = "", **content: Any) -> dict[str, Any]:
    from readback_proxy.review import client

    return client.submit(settings, action, subject, **content)


def open_ledger(settings: Settings) -> Reader:
    return Reader(settings.home, Keys.read(settings.encryption_key_file))


def with_settings(
    *keys: str, reloadable: bool = False, shown: Mapping[str, str] | None = None
) -> Callable[[Command], Command]:
    """Give a command `--config` and a flag for each of these settings. It is called with the merged `Settings`, or if
    it is `reloadable`, with a function that merges them. `shown` are defaults of the command's own, for its help."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def call(config: str | None, **given: Any) -> Any:
            flags = {key: ",".join(v) or None if isinstance(v := given.pop(key), tuple) else v for key in keys}
            load = functools.partial(
                loading.load, flags | {"config": config}, dict(os.environ), loading.SETTINGS if reloadable else keys
            )
            return command(load if reloadable else load(), **given)

        for key in reversed(keys):
            call = _flag(loading.SETTINGS[key], (shown or {}).get(key))(call)  # type: ignore[assignment]
        return click.option("--config", metavar="FILE", help="A YAML file of settings.")(call)

    return decorate


def _flag(setting: loading.Setting, shown: str | None) -> Callable[[Command], Command]:
    usual = ",".join(map(str, setting.default)) if isinstance(setting.default, tuple) else setting.default
    default = f"  [default: {shown or usual}]" if shown or usual else ""
    may_stand_alone: dict[str, Any] = {"is_flag": False, "flag_value": "true"} if setting.default is False else {}
    return click.option(
        f"--{setting.key.replace('_', '-')}",
        metavar=setting.meta.title,
        multiple=isinstance(setting.default, tuple | dict),
        help=f"{setting.meta.description}{default}",
        **may_stand_alone,
    )
