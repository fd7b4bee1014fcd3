"""Flags that several commands share."""

import functools
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from readback_proxy.base.dates import read_date
from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_token
from readback_proxy.config.loading import SETTINGS, Setting, load
from readback_proxy.config.settings import KIND_OF

if TYPE_CHECKING:
    from readback_proxy.credentials.credential import Credential

Command = Callable[..., Any]

_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+):\s*([^\x00-\x1f\x7f]*)", re.ASCII)

# The settings that a command needs to open a ledger, to read the FHIR server, or to submit an action.
LOCAL = ("data_dir", "encryption_key_file")
LEDGER = (*LOCAL, "database", "database_password_file")
SERVER = ("read_timeout", "read_token_file", *(key for key in SETTINGS if re.match("upstream|oauth_|aws_", key)))
SUBMITTING = (*LEDGER, "admin_token", "admin_token_file")

by_flag = click.option("--by", default="", metavar="NAME", help="Your name.  [default: the name of your API token]")
command_argument = click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- COMMAND...")
json_flag = click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")


def date_flag(flag: str, about: str) -> Callable[[Command], Command]:
    return click.option(flag, type=lambda written: read_date(flag, written), metavar="DATE", help=about)


since_flag = date_flag("--since", "Only from the start of this day, in UTC.")


def number_flag(
    flags: str, kind: click.IntRange | click.FloatRange, default: int, about: str, metavar: str = "NUMBER"
) -> Callable[[Command], Command]:
    about = f"{about}  [default: {default}]"
    return click.option(*flags.split(), type=kind, default=default, metavar=metavar, help=about)


def examples(*commands: str) -> str:
    """Return the end of a help text. Click does not rewrap a paragraph that begins with a backspace."""
    return "\n".join(["\b", "Examples:" if commands[1:] else "Example:", *(f"  readback {one}" for one in commands)])


def wrapping_command(example: str) -> Callable[[Command], click.Command]:
    """Make a command that runs another program. The flags after that program's name are left to the program."""
    return click.command(context_settings={"allow_interspersed_args": False}, epilog=examples(example))


def caller_flags(command: Command) -> Command:
    """Add flags for the agent's credential, and pass it as `caller`. It is used unless Readback has its own."""

    @click.option("--token-file", type=Path, metavar="FILE", help="A file that holds the agent's bearer token.")
    @click.option("--header", multiple=True, metavar="'NAME: VALUE'", help="Another header that the agent sends.")
    @functools.wraps(command)
    def call(*arguments: Any, token_file: Path | None, header: tuple[str, ...], **given: Any) -> Any:
        return command(*arguments, caller=_credential(token_file, header), **given)

    return call


def _credential(token_file: Path | None, lines: tuple[str, ...]) -> "Credential":
    from multidict import CIMultiDict

    from readback_proxy.credentials.credential import Credential

    headers: CIMultiDict[str] = CIMultiDict()
    for line in lines:
        if not (header := _HEADER.fullmatch(line.strip())):
            raise Problem("--header: it is not a header; write it as in --header 'X-Api-Key: VALUE'")
        headers.add(header[1], header[2])
    if token_file:
        headers["Authorization"] = f"Bearer {read_token('--token-file', token_file).removeprefix('Bearer ')}"
    return Credential.of_caller(headers)


def with_settings(
    *keys: str, reloadable: bool = False, shown_defaults: Mapping[str, str] | None = None
) -> Callable[[Command], Command]:
    """Add `--config` and a flag for each of these settings. The command is called with the merged `Settings`, or, if it
    is `reloadable`, with a function that loads them. `shown_defaults` replace the usual defaults in its help."""

    uses_one_server = "upstream_aliases" in keys and not reloadable

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def call(config: str | None, **given: Any) -> Any:
            flags = {"config": config} | {key: given.pop(key) for key in keys}
            load_settings = functools.partial(load, flags, dict(os.environ), SETTINGS if reloadable else keys)
            if uses_one_server:
                return command(load_settings().of_server(given.pop("server")), **given)
            return command(load_settings if reloadable else load_settings(), **given)

        if uses_one_server:
            call = click.option("--server", metavar="NAME", help="Which FHIR upstream, if there are several.")(call)
        for key in reversed(keys):
            call = _flag(SETTINGS[key], (shown_defaults or {}).get(key))(call)  # type: ignore[assignment]
        return click.option("--config", metavar="FILE", help="A YAML file of settings. Flags override it.")(call)

    return decorate


def _flag(setting: Setting, shown: str | None) -> Callable[[Command], Command]:
    usual = ",".join(map(str, setting.default)) if isinstance(setting.default, tuple) else setting.default
    default = f"  [default: {shown or usual}]" if shown or usual else ""
    may_stand_alone: dict[str, Any] = {"is_flag": False, "flag_value": "true"} if setting.default is False else {}
    return click.option(
        f"--{setting.key.replace('_', '-')}",
        metavar=f"{'[NAME=]' * (setting.key in KIND_OF)}{setting.meta.title}",
        multiple=isinstance(setting.default, tuple | dict) or setting.key in KIND_OF,
        help=f"{setting.meta.description}{default}",
        **may_stand_alone,
    )
