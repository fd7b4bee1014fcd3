"""`readback profile`."""

import click

from readback_proxy.cli.options import LEDGER, examples, json_flag, open_ledger, print_json, with_settings
from readback_proxy.config.settings import Settings
from readback_rules.events import Lag, Profiled
from readback_rules.fhir.values import iso
from readback_rules.verdicts import lag


@click.command(epilog=examples("profile --data-dir readback-data"))
@with_settings(*LEDGER)
@json_flag
def profile(settings: Settings, as_json: bool) -> None:
    """Show how long each server has taken to show a write, and when enforce mode would call a missing one lost."""
    with open_ledger(settings) as reader:
        changes = reader.exchange(Profiled.SUBJECTS, ("detail",))
    latest = {(entry.origin, one.subject): one for entry in changes if isinstance(one := entry.event, Profiled)}
    items = [
        {
            "upstream": one.detail and one.detail.upstream,
            "origin": origin,
            "read": _described(one.profile.read, lag.bound(one.profile, "read", None)),
            "search": _described(one.profile.search, lag.bound(one.profile, "search", None)),
            "wrong_424_at": iso(one.wrong_424_at) if one.wrong_424_at else None,
        }
        for (origin, _), one in latest.items()
    ]
    if as_json:
        print_json({"items": items})
        return
    for (origin, _), one in latest.items():
        click.echo(f"{one.detail.upstream if one.detail else 'A server'}, as sidecar {origin} has seen it")
        click.echo(f"  By id:     {_in_words(one.profile.read, lag.bound(one.profile, 'read', None))}")
        click.echo(f"  By search: {_in_words(one.profile.search, lag.bound(one.profile, 'search', None))}")
        if one.wrong_424_at:
            click.echo(f"  An order turned up after a 424 at {iso(one.wrong_424_at)}.")
    if not latest:
        click.echo("Nothing is known of the server yet. A write counts once it and all before it have their verdicts.")


def _described(seen: Lag, bound: float | None) -> dict[str, float | None]:
    return {"writes": seen.writes, "longest_lag": seen.longest, "lost_after": bound}


def _in_words(seen: Lag, bound: float | None) -> str:
    longest = f"The longest lag is {seen.longest:g} s. " if seen.writes or seen.longest else ""
    if bound is None:
        return f"{longest}{seen.writes} of the {lag.ENOUGH_WRITES} writes that it takes to bound it have shown."
    return f"{longest}With no `settle`, enforce mode answers 424 after {bound:g} s, if that is within `hold`."


COMMANDS = (profile,)
