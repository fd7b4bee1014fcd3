"""Commands for a fleet: several proxies (sidecars), and the hub that collects their ledgers."""

from collections.abc import Callable
from typing import Any

import click

from readback_proxy.cli.common import open_ledger, print_json, print_result, run_async, submit
from readback_proxy.cli.options import LEDGER, SUBMITTING, by_flag, examples, json_flag, with_settings
from readback_proxy.config.loading import SETTINGS
from readback_proxy.config.settings import Settings
from readback_proxy.ledger.hub import sidecars

_HUB_PREFIXES = (
    "redis", "fleet", "database", "silence", "data_dir", "admin_", "tokens_file", "console_url", "ehr_url", "sign_on",
    "locate_patients", "encryption_key_file", "retention_days", "ledger_timeout", "later_looks", "run_idle",
    "severities", "suppressions_file", "high_alert_drugs", "quiet_until", "synonyms_file", "write_tools",
    "ignored_tools", "rules", "webhook_", "audit_", "jsonl_file", "csv_file", "log_level", "risk_scale",
    "phoenix_", "langfuse_",
)  # fmt: skip


@click.command(epilog=examples("hub --redis redis://127.0.0.1:6379 --data-dir fleet --admin-listen 127.0.0.1:9465"))
@with_settings(*(key for key in SETTINGS if key.startswith(_HUB_PREFIXES)), "upstream", "upstream_ca", reloadable=True)
def hub(load: Callable[[], Settings]) -> None:
    """Collect the records of several proxies (sidecars), and serve one API, console and set of metrics for all.

    It can read a sidecar's --config file, and ignores the settings that only sidecars use.
    """
    from readback_proxy.app.hub import serve

    settings = load()
    run_async(serve(load), settings.log_level)


@click.group(epilog=examples("fleet status --data-dir fleet"))
def fleet() -> None:
    """List or retire the proxies (sidecars) that report to a hub."""


@fleet.command(epilog=examples("fleet status --data-dir fleet"))
@with_settings(*LEDGER)
@json_flag
def status(settings: Settings, as_json: bool) -> None:
    """List the sidecars that a hub's ledger knows, and how many of each one's events have arrived."""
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
        click.echo("No sidecar has reported. Give each the hub's --redis and --fleet, and use the hub's ledger here.")


@fleet.command(
    epilog=examples("fleet retire 9f86d081884c7d65 --data-dir fleet --by platform --reason 'its node is gone'")
)
@click.argument("origin")
@with_settings(*SUBMITTING)
@by_flag
@click.option("--reason", required=True, metavar="TEXT", help="How you know that the sidecar will not come back.")
@json_flag
def retire(settings: Settings, origin: str, as_json: bool, **given: Any) -> None:
    """Declare a silent sidecar gone for good. The hub stops waiting for its missing events, and stores later ones."""
    result = submit(settings, "retire", origin, **given)
    print_result(result, as_json, f"The sidecar {origin} is retired.")
