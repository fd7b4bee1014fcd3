"""`readback profile`."""

import click

from readback_proxy.cli.common import open_ledger, print_json
from readback_proxy.cli.options import LEDGER, examples, json_flag, with_settings
from readback_proxy.config.settings import Settings
from readback_rules.events import Lag, Profile, Profiled
from readback_rules.fhir.values import iso
from readback_rules.verdicts import lag


@click.command(epilog=examples("profile --data-dir readback-data"))
@with_settings(*LEDGER)
@json_flag
def profile(settings: Settings, as_json: bool) -> None:
    """Show how long writes have taken to appear on each server, and when enforce mode would call a missing one lost."""
    with open_ledger(settings) as reader:
        changes = reader.exchange(Profiled.SUBJECTS, ("detail",))
    latest = {(entry.origin, one.subject): one for entry in changes if isinstance(one := entry.event, Profiled)}
    items = [
        {
            "upstream": one.detail and one.detail.upstream,
            "origin": origin,
            "read": _as_item(one.profile, "read"),
            "search": _as_item(one.profile, "search"),
            "wrong_424_at": iso(one.wrong_424_at) if one.wrong_424_at else None,
        }
        for (origin, _), one in latest.items()
    ]
    if as_json:
        print_json({"items": items})
        return
    for (origin, _), one in latest.items():
        click.echo(f"{one.detail.upstream if one.detail else 'A server'}, as sidecar {origin} has seen it")
        click.echo(f"  By id:     {_in_words(one.profile, 'read')}")
        click.echo(f"  By search: {_in_words(one.profile, 'search')}")
        if one.wrong_424_at:
            click.echo(f"  At {iso(one.wrong_424_at)}, an order that was reported as lost (424) appeared after all.")
    if not latest:
        click.echo("No lag is measured yet. A write counts once it and all earlier writes have their verdicts.")


def _as_item(profile: Profile, lookup: lag.Lookup) -> dict[str, float | None]:
    seen: Lag = getattr(profile, lookup)
    return {"writes": seen.writes, "longest_lag": seen.longest, "lost_after": lag.bound(profile, lookup, None)}


def _in_words(profile: Profile, lookup: lag.Lookup) -> str:
    seen, bound = getattr(profile, lookup), lag.bound(profile, lookup, None)
    longest = f"The longest lag is {seen.longest:g} s. " if seen.writes or seen.longest else ""
    if bound is None:
        return f"{longest}{seen.writes} of the {lag.ENOUGH_WRITES} writes needed to learn the lag have been measured."
    return f"{longest}With no `settle`, enforce mode answers 424 after {bound:g} s, if that is within `hold`."
