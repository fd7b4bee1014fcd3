"""Commands that look after the ledger, or add to it."""

import contextlib
from urllib.parse import quote

import click

from readback_proxy.cli.options import json_flag, print_json, with_settings
from readback_proxy.errors import Problem
from readback_proxy.ledger import schema, views
from readback_proxy.ledger.reader import Reader
from readback_proxy.ledger.selecting import acknowledgement
from readback_proxy.ledger.store import InUse, Store
from readback_proxy.ledger.verify import verify as verify_ledger
from readback_proxy.settings import Settings


@click.command()
@click.argument("finding")
@with_settings("data_dir", "admin_token", "admin_token_file")
@click.option("--by", required=True, metavar="NAME", help="Who takes charge of it.")
@click.option("--reason", required=True, metavar="TEXT", help="What was done, or why nothing need be.")
@json_flag
def ack(settings: Settings, finding: str, by: str, reason: str, as_json: bool) -> None:
    """Acknowledge a finding, which ends its page."""
    from readback_proxy.admin.client import post
    from readback_proxy.cli import screens

    with Reader(settings.data_dir) as reader:
        try:
            event = acknowledgement(reader, finding, by, reason)
        except (LookupError, ValueError) as error:
            raise Problem(str(error.args[0])) from error
        if event is not None:
            try:
                with contextlib.closing(Store(settings.data_dir)) as store:
                    store.append(event)
            except InUse as holder:
                route = f"/api/v1/findings/{quote(finding, safe='')}/acknowledge"
                post(holder, route, {"by": by, "reason": reason}, settings.token())
        [item] = views.findings(reader, [finding])
    if as_json:
        print_json(item)
    else:
        screens.findings([item], has_older=False)


@click.group()
def ledger() -> None:
    """Check or repair the ledger."""


@ledger.command()
@with_settings("data_dir")
@json_flag
def verify(settings: Settings, as_json: bool) -> int:
    """Check that no event was changed, removed or reordered."""
    report = verify_ledger(settings.data_dir)
    if as_json:
        print_json(report)
    elif report.intact:
        click.echo(f"The ledger is intact: {report.events:,} events.")
        if report.lost:
            click.echo(f"It records that {report.lost:,} more were dropped while it could not be written.")
    else:
        click.echo("The ledger is NOT intact. Keep a copy of its folder as it is.")
        for fault in report.faults:
            click.echo(f"  event {fault.position}: {fault.problem}" if fault.position else f"  {fault.problem}")
    return 0 if report.intact else 1


@ledger.command()
@with_settings("data_dir")
def rebuild(settings: Settings) -> None:
    """Bring the ledger to this release's format, and make its indexes again. Stop the proxy first."""
    schema.require(settings.data_dir)
    with contextlib.closing(Store(settings.data_dir)) as store:
        store.rebuild()
        click.echo(f"The indexes were made again from {store.chain.position:,} events.")


COMMANDS = (ack, ledger)
