"""`readback profile`."""

import click

from readback_proxy.cli.common import open_ledger, print_json
from readback_proxy.cli.options import LEDGER, examples, json_flag, with_settings
from readback_proxy.cli.render.terminal import show, table_of
from readback_proxy.config.settings import Settings
from readback_proxy.ledger.queries import profiles


@click.command(epilog=examples("profile --data-dir readback-data"))
@with_settings(*LEDGER)
@json_flag
def profile(settings: Settings, as_json: bool) -> None:
    """Show what Readback has learnt of each server: what it supports, which searches it refuses, and how it lags."""
    with open_ledger(settings) as reader:
        if as_json:
            print_json({"items": profiles.items(reader)})
            return
        stored = profiles.latest(reader)
    for one in stored:
        show(f"{one.upstream or 'A server'}, as sidecar {one.origin} has seen it", "", table_of(one.rows), "")
    if not stored:
        show(profiles.NONE_YET)
