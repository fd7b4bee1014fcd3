"""Commands for packs of rules."""

from datetime import datetime
from typing import Any

import click

from readback_proxy.cli.common import FAILED, open_ledger, print_result
from readback_proxy.cli.options import LEDGER, examples, json_flag, since_flag, with_settings
from readback_proxy.config.settings import Settings


@click.group(epilog=examples("rules show potassium > ours.yaml", "rules test ours.yaml"))
def rules() -> None:
    """Validate, test and try out rules. A PACK is a .yaml file of rules, or the name of one shipped with Readback."""


@rules.command(epilog=examples("rules check ours.yaml"))
@click.argument("chosen", nargs=-1, required=True, metavar="PACK...")
@json_flag
def check(chosen: tuple[str, ...], as_json: bool) -> None:
    """Check that packs can be loaded. An error names the file, the line and the rule.

    It also warns if a FHIRPath expression names an element that no release of FHIR has.
    """
    from readback_proxy.config import packs
    from readback_rules.workflows.packs import spelling_warnings

    loaded = packs.read(chosen)
    warnings = list(dict.fromkeys(doubt for pack in loaded for doubt in spelling_warnings(pack)))
    rule_ids = {pack.pack: [rule.id for rule in pack.rules] for pack in loaded}
    state = "can be loaded" if warnings else "is in order"
    lines = [f"{name} {state}: {', '.join(ids)}." for name, ids in rule_ids.items()]
    lines += [f"Warning: {warning}" for warning in warnings]
    print_result({"ok": True, "packs": rule_ids, "warnings": warnings}, as_json, "\n".join(lines))


@rules.command(epilog=examples("rules test ours.yaml"))
@click.argument("chosen", nargs=-1, metavar="[PACK]...")
@json_flag
def test(chosen: tuple[str, ...], as_json: bool) -> int:
    """Check that each rule gives the expected result for its examples. With no PACK, test the shipped packs."""
    from readback_proxy.config import packs
    from readback_proxy.workflows.time_limit import time_limit
    from readback_rules.workflows import rule_checks, steps

    named = [(pack.name_of(rule), rule) for pack in packs.read(chosen or packs.shipped()) for rule in pack.rules]
    passed, failed, lines = 0, [], []
    for name, rule in named:
        for number, example in enumerate(rule.examples, 1):
            found = rule_checks.evaluate_with_limit(time_limit, name, rule, steps.of_example(example))
            got, why = rule_checks.standing(found), next((one.why for one in found if one.why), None)
            if got == example.expect:
                passed += 1
                continue
            failed.append({"rule": name, "example": number, "expected": example.expect, "got": got, "why": why})
            lines.append(f"{name}, example {number}: {got}, and not {example.expect}{f': {why}' if why else ''}.")
    if untested := [name for name, rule in named if not rule.examples]:
        lines.append(f"These have no examples: {', '.join(untested)}.")
    lines.append(f"{passed} of {passed + len(failed)} examples hold, for {len(named)} rules.")
    result = {"ok": not failed, "passed": passed, "failed": failed, "untested": untested}
    print_result(result, as_json, "\n".join(lines))
    return FAILED if failed else 0


@rules.command("dry-run", epilog=examples("rules dry-run hygiene ours.yaml --since 2026-10-01"))
@click.argument("chosen", nargs=-1, required=True, metavar="PACK...")
@with_settings(*LEDGER)
@since_flag
@json_flag
def dry_run(settings: Settings, chosen: tuple[str, ...], since: datetime | None, as_json: bool) -> None:
    """Show what these packs would have found in the ledger. It raises no findings, and does not read the server."""
    from readback_proxy.config import packs
    from readback_proxy.workflows import dry_run

    loaded = packs.read(chosen)
    with open_ledger(settings) as reader:
        start = reader.position_before(since.timestamp(), reader.last_position()) if since else 0
        report = dry_run.report(reader, loaded, start)
    print_result(report, as_json, _show_dry_run)


def _show_dry_run(report: dict[str, Any]) -> None:
    from readback_exporters.pages import figures
    from readback_proxy.cli.render import terminal

    rows = [(one["rule"], *(f"{one[name]:,}" for name in ("kept", "broken", "unknown"))) for one in report["rules"]]
    terminal.show(terminal.table_of(rows, "RULE", "KEPT", "BROKEN", "UNKNOWN"))
    for one in report["rules"]:
        for why, count in one["not_judged"].items():
            click.echo(f"{one['rule']} was not judged in {count:,} of its unknown cases: {why}.")
    workflows = []
    for one in report["workflows"]:
        shares = (f"{figures.exact(share)} of {share.of:,}" for share in (one["steps"], one["whole"]))
        workflows.append((one["workflow"], one["agent"] or "", *shares))
    if workflows:
        terminal.show("", terminal.table_of(workflows, "WORKFLOW", "AGENT", "STEPS DONE", "WHOLE TASKS"))
    broken = [(one["rule"], it["write"] or it["run"], it["why"]) for one in report["rules"] for it in one["examples"]]
    if broken:
        terminal.show("", terminal.table_of(broken, "RULE", "WRITE OR RUN", "WHY"))


@rules.command(epilog=examples("rules show potassium > ours.yaml"))
@click.argument("name", required=False)
def show(name: str | None) -> None:
    """Print a shipped pack, as a starting point for your own. With no NAME, list the shipped packs."""
    from readback_proxy.config import packs

    if name is None:
        for pack in packs.read(packs.shipped()):
            click.echo(f"{pack.pack}: {pack.about}")
    elif name in packs.shipped():
        click.echo((packs.SHIPPED / f"{name}.yaml").read_text(), nl=False)
    else:
        raise click.UsageError(f"There is no shipped pack {name!r}; use {', '.join(packs.shipped())}.")


@rules.command(epilog=examples("rules schema > pack.schema.json"))
def schema() -> None:
    """Print the JSON Schema of a pack, for editors."""
    import msgspec

    from readback_rules.workflows.packs import Pack

    content = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | msgspec.json.schema(Pack)
    click.echo(msgspec.json.format(msgspec.json.encode(content), indent=1))
