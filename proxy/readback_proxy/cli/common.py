"""What many commands do: reach the ledger, run a coroutine, and print a result."""

import sys
from collections.abc import Callable, Collection, Coroutine, Iterator
from datetime import datetime
from typing import Any, TypeVar

import click

from readback_proxy.config.settings import Settings
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.reader import Reader
from readback_rules.events import Entry
from readback_rules.fhir.bodies import dump

FAILED, INVALID, UNDECIDED = 1, 2, 3  # Exit codes: a check failed, input was unusable, or a result is not known.

T = TypeVar("T")


def run_async(main: Coroutine[Any, Any, T], log_level: str = "") -> T:
    import uvloop

    from readback_proxy.base import logs

    if log_level:
        logs.configure(log_level)
    return uvloop.run(main)


def print_json(content: Any) -> None:
    sys.stdout.buffer.write(dump(content) + b"\n")
    sys.stdout.flush()


def print_result(result: T, as_json: bool, for_people: str | Callable[[T], None]) -> None:
    """`for_people` is the text to print without --json, or a function that prints the result."""
    if as_json:
        print_json(result)
    elif isinstance(for_people, str):
        click.echo(for_people)
    else:
        for_people(result)


def submit(settings: Settings, action: str, subject: str = "", **content: Any) -> dict[str, Any]:
    """Carry out an action through the running proxy, or directly on the ledger if none is running."""
    from readback_proxy.review import client

    return client.submit(settings, action, subject, **content)


def open_ledger(settings: Settings) -> Reader:
    return Reader(settings.home, Keys.read(settings.encryption_key_file))


def pages_since(reader: Reader, since: datetime | None, types: Collection[str]) -> Iterator[list[Entry]]:
    """Yield the events of some types a page at a time, since a ledger can be larger than memory."""
    end, position = reader.last_position(), reader.first_position() - 1
    if since:
        position = max(position, reader.position_before(since.timestamp(), end))
    while position < end:
        entries, position = reader.after(position, types, ("detail",))
        yield entries
