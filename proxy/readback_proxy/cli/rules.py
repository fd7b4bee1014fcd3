"""Commands for packs of rules."""

from datetime import datetime

import click

from readback_proxy.cli.options import LEDGER, examples, json_flag, open_ledger, print_json, since_flag, with_settings
from readback_proxy.config.settings import Settings


@click.group(epilog=examples("rules show potassium > ours.yaml", "rules test ours.yaml"))
def rules() -> None:
    """Check, test and try packs of rules. A PACK is a .yaml file, or the name of a shipped one."""


@rules.command(epilog=examples("rules check ours.yaml"))
@click.argument("chosen", nargs=-1, required=True, metavar="PACK...")
@json_flag
def check(chosen: tuple[str, ...], as_json: bool) -> None:
    """Check that packs can be loaded. An error names the file, the line and the rule.

    It warns of a name in FHIRPath that no release of FHIR has in that place.
    """
    from readback_proxy.config import packs as pack_files
    from readback_rules.workflows.packs import doubts

    packs = pack_files.read(chosen)
    warnings = list(dict.fromkeys(doubt for pack in packs for doubt in doubts(pack)))
    rules = {pack.pack: [rule.id for rule in pack.rules] for pack in packs}
    if as_json:
        return print_json({"ok": True, "packs": rules, "warnings": warnings})
    for name, ids in rules.items():
        click.echo(f"{name} {'can be loaded' if warnings else 'is in order'}: {', '.join(ids)}.")
    for warning in warnings:
        click.echo(f"Warning: {warning}")
    return None


@rules.command(epilog=examples("rules test ours.yaml"))
@click.argument("chosen", nargs=-1, metavar="[PACK]...")
@json_flag
def test(chosen: tuple[str, ...], as_json: bool) -> int:
    """Hold each rule to its examples. With no PACK, those of the shipped packs."""
    from readback_proxy.config import packs as pack_files
    from readback_proxy.workflows.time_limit import time_limit
    from readback_rules.workflows import judging, steps

    named = [(p.name_of(r), r) for p in pack_files.read(chosen or pack_files.shipped()) for r in p.rules]
    results = [
        {"rule": name, "example": number, "expected": example.expect, "got": judging.standing(found)}
        | {"why": next((one.why for one in found if one.why), None)}
        for name, rule in named
        for number, example in enumerate(rule.examples, 1)
        for found in [judging.in_time(time_limit, name, rule, steps.of_example(example))]
    ]
    failed = [one for one in results if one["got"] != one["expected"]]
    untested = [name for name, rule in named if not rule.examples]
    if as_json:
        print_json({"ok": not failed, "passed": len(results) - len(failed), "failed": failed, "untested": untested})
        return int(bool(failed))
    for one in failed:
        why = f": {one['why']}" if one["why"] else ""
        click.echo(f"{one['rule']}, example {one['example']}: {one['got']}, and not {one['expected']}{why}.")
    if untested:
        click.echo(f"These have no examples: {', '.join(untested)}.")
    click.echo(f"{len(results) - len(failed)} of {len(results)} examples hold, for {len(named)} rules.")
    return int(bool(failed))


@rules.command("dry-run", epilog=examples("rules dry-run hygiene ours.yaml --since 2026-10-01"))
@click.argument("chosen", nargs=-1, required=True, metavar="PACK...")
@with_settings(*LEDGER)
@since_flag
@json_flag
def dry_run(settings: Settings, chosen: tuple[str, ...], since: datetime | None, as_json: bool) -> None:
    """Show what packs would find in the ledger. It raises nothing, and reads no server."""
    from readback_exporters.pages import figures
    from readback_proxy.cli.render import terminal
    from readback_proxy.config import packs as pack_files
    from readback_proxy.workflows import dry_run

    packs = pack_files.read(chosen)
    with open_ledger(settings) as reader:
        start = reader.position_before(since.timestamp(), reader.last_position()) if since else 0
        report = dry_run.report(reader, packs, start)
    if as_json:
        return print_json(report)
    rows = [(one["rule"], *(f"{one[name]:,}" for name in ("kept", "broken", "unknown"))) for one in report["rules"]]
    terminal.show(terminal.table_of(rows, "RULE", "KEPT", "BROKEN", "UNKNOWN"))
    for one in report["rules"]:
        for why, count in one["not_judged"].items():
            click.echo(f"{one['rule']} was not judged in {count:,} of its unknown cases: {why}.")
    done = [
        (
            one["workflow"],
            one["agent"] or "",
            *(f"{figures.exact(one[n])} of {one[n].of:,}" for n in ("steps", "whole")),
        )
        for one in report["workflows"]
    ]
    broken = [
        (one["rule"], it["write"] or it["run"] or "", it["why"]) for one in report["rules"] for it in one["examples"]
    ]
    for table, heads in (
        (done, ("WORKFLOW", "AGENT", "STEPS DONE", "WHOLE TASKS")),
        (broken, ("RULE", "WRITE OR RUN", "WHY")),
    ):
        if table:
            terminal.show("", terminal.table_of(table, *heads))
    return None


@rules.command(epilog=examples("rules show potassium > ours.yaml"))
@click.argument("name", required=False)
def show(name: str | None) -> None:
    """Print a shipped pack, to begin one of your own from it. With no NAME, list them."""
    from readback_proxy.config import packs as pack_files

    if name is None:
        for pack in pack_files.read(pack_files.shipped()):
            click.echo(f"{pack.pack}: {pack.about}")
    elif name in pack_files.shipped():
        click.echo((pack_files.SHIPPED / f"{name}.yaml").read_text(), nl=False)
    else:
        raise click.UsageError(f"There is no shipped pack {name!r}; use {', '.join(pack_files.shipped())}.")


@rules.command(epilog=examples("rules schema > pack.schema.json"))
def schema() -> None:
    """Print the JSON Schema of a pack, for editors."""
    import msgspec

    from readback_rules.workflows.packs import Pack

    content = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | msgspec.json.schema(Pack)
    click.echo(msgspec.json.format(msgspec.json.encode(content), indent=1))


COMMANDS = (rules,)
