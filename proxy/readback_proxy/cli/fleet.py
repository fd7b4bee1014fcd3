"""Commands for a fleet."""

from collections.abc import Callable
from typing import Any

import click

from readback_proxy.cli.options import (
    LEDGER,
    SUBMITTING,
    by_flag,
    examples,
    json_flag,
    open_ledger,
    print_json,
    submit,
    with_settings,
)
from readback_proxy.config.loading import SETTINGS
from readback_proxy.config.settings import Settings
from readback_proxy.ledger.hub import sidecars

_OF_HUBS = (
    *(
        "redis",
        "fleet",
        "database",
        "silence",
        "data_dir",
        "admin_",
        "tokens_file",
        "console_url",
        "ehr_url",
        "sign_on",
    ),
    *("locate_patients", "encryption_key_file", "retention_days", "ledger_timeout", "later_looks", "run_idle"),
    *("severities", "suppressions_file", "high_alert_drugs", "quiet_until", "synonyms_file", "write_tools"),
    *("ignored_tools", "rules", "webhook_", "audit_", "jsonl_file", "csv_file", "log_level", "risk_scale"),
)


@click.command(epilog=examples("hub --redis redis://127.0.0.1:6379 --data-dir fleet --admin-listen 127.0.0.1:9465"))
@with_settings(*(key for key in SETTINGS if key.startswith(_OF_HUBS)), "upstream", "upstream_ca", reloadable=True)
def hub(load: Callable[[], Settings]) -> None:
    """Store what a fleet's sidecars ship, and serve its API, console and metrics.

    It can read a sidecar's --config file, and ignores what is only for sidecars.
    """
    import uvloop

    from readback_proxy.app.hub import serve
    from readback_proxy.base import logs

    logs.configure(load().log_level)
    uvloop.run(serve(load))


@click.group(epilog=examples("fleet status --data-dir fleet"))
def fleet() -> None:
    """Look after a hub's sidecars."""


@fleet.command(epilog=examples("fleet status --data-dir fleet"))
@with_settings(*LEDGER)
@json_flag
def status(settings: Settings, as_json: bool) -> None:
    """List the sidecars that a hub's ledger knows, and how far each has got."""
    from readback_proxy.cli.render import terminal

    with open_ledger(settings) as reader:
        items = sidecars.listed(reader, 20)
    if as_json:
        print_json({"items": items})
    elif items:
        names = ("origin", "host", "agent", "state")
        counts = ("stored", "behind", "gap", "pending", "unanswered")
        rows = [
            (*(one[name] or "" for name in names), terminal.clock(one["heard"]), *(f"{one[n]:,}" for n in counts))
            for one in items
        ]
        heads = ("ORIGIN", "HOST", "AGENT", "STATE", "HEARD (UTC)", *(name.upper() for name in counts))
        terminal.show(terminal.table_of(rows, *heads), width=1000)
    else:
        click.echo(
            "No sidecar has been heard. Give each the --redis and --fleet of the hub, and run this on its ledger."
        )


@fleet.command(
    epilog=examples("fleet retire 9f86d081884c7d65 --data-dir fleet --by platform --reason 'its node is gone'")
)
@click.argument("origin")
@with_settings(*SUBMITTING)
@by_flag
@click.option("--reason", required=True, metavar="TEXT", help="How it is known that it will not come back.")
@json_flag
def retire(settings: Settings, origin: str, as_json: bool, **given: Any) -> None:
    """Declare a silent sidecar gone for good. What it never sent is given up, and what waits behind that is let in."""
    result = submit(settings, "retire", origin, **given)
    (print_json if as_json else click.echo)(result if as_json else f"The sidecar {origin} is retired.")


COMMANDS = (hub, fleet)
