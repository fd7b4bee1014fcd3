"""`readback divergence` and `readback replay`."""

import gc
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from readback_proxy.base.errors import Problem
from readback_proxy.cli.options import LEDGER, examples, json_flag, open_ledger, print_json, since_flag, with_settings
from readback_proxy.cli.render.reports import (
    FAILED,
    UNDECIDED,
    check_writable,
    gate_flag,
    gate_of,
    html_flag,
    present,
    vocabulary_of,
)
from readback_proxy.config.settings import Settings
from readback_proxy.ledger.storage.reader import Filter

if TYPE_CHECKING:
    from readback_proxy.replay.journal import Past
    from readback_rules.replay.runs import Run


@click.command(
    epilog=examples(
        "divergence monday.jsonl tuesday.jsonl --html report.html",
        "divergence --data-dir readback-data --agent-version 1.5 --against 1.4",
    )
)
@click.argument("files", nargs=-1, type=Path, metavar="[FILE]...")
@click.option("--against", multiple=True, metavar="FILE", help="Another agent's runs; for the ledger, another version.")
@click.option("--trial", metavar="ID", help="Report a `readback rerun` from the ledger again. `last` is the latest.")
@since_flag
@gate_flag
@html_flag
@json_flag
@with_settings(*LEDGER, "agent", "agent_version", "synonyms_file", "write_tools", "ignored_tools")
def divergence(
    settings: Settings,
    files: tuple[Path, ...],
    against: tuple[str, ...],
    trial: str | None,
    since: datetime | None,
    fail_above: str | None,
    page: Path | None,
    as_json: bool,
) -> int:
    """Measure how far the orders of a task's runs differ.

    It reads JSON lines of runs, or MedAgentBench's logs and task file. With no FILE, it reads the ledger's runs that
    name their task, of --agent and --agent-version if they are given, or else its last `rerun`.
    """
    from readback_proxy.replay import journal, sources
    from readback_rules.replay import measures

    if files and (trial or since):
        raise Problem("--trial and --since choose from the ledger; leave them out, or leave out FILE")
    check_writable(page)
    gc.disable()  # nothing here is garbage, and collecting would take a third of the time
    past = None
    if files:
        (ours, titles), others = sources.in_files(files, settings.tools()), list["Run"]()
        if against:
            others = sources.in_files([Path(name) for name in against], settings.tools(), titles)[0]
        if not ours or (against and not others):
            raise Problem(f"{against[0] if ours else files[0]} holds no run; give the agent's logs")
    else:
        (ours, others, past), titles = _in_ledger(settings, against, trial, since), {}
    gate, known = gate_of(fail_above, bool(others)), vocabulary_of(settings)
    report = measures.report(ours, known, titles)
    report.against = measures.against(ours, others, known) if others else None
    return present(report, gate, page, as_json, *(journal.about(past) if past else (None, ())))


@click.command(
    epilog=examples("replay --shadow-upstream https://staging.example.org/r4 --shadow-token-file staging.token")
)
@click.option("--run", metavar="NAME", help="Only this run's writes.")
@click.option("--patient", metavar="ID", help="Only this patient's.")
@since_flag
@json_flag
@with_settings(
    *LEDGER, "upstream", "upstream_aliases", "settle", "read_timeout",
    *("shadow_upstream", "shadow_token_file", "shadow_ca", "shadow_sample", "shadow_ignore"),
)  # fmt: skip
def replay(settings: Settings, run: str | None, patient: str | None, since: datetime | None, as_json: bool) -> int:
    """Send the ledger's writes to a shadow server, and compare what it stores. This copies patient data to it.

    It exits with 1 on a divergence, and else with 3 if a request failed or none could be compared.
    """
    import uvloop

    from readback_proxy.cli.render import replays
    from readback_proxy.cli.render.terminal import progress
    from readback_proxy.replay import from_ledger

    if not settings.shadow_upstream:
        raise Problem(
            "shadow_upstream: not set; give a second server, as in --shadow-upstream http://127.0.0.1:8090/fhir"
        )
    settings.check_for_shadow()
    with open_ledger(settings) as reader:
        where = Filter(run, patient and f"Patient/{patient.removeprefix('Patient/')}")
        exchanges = from_ledger.chosen(reader, where, _start(since))
        with progress("Replayed", len(exchanges)) as advance:
            report = uvloop.run(from_ledger.replay(settings, reader, exchanges, advance))
    if as_json:
        print_json(report)
    else:
        replays.replayed(report)
    return FAILED if report["diverged"] else UNDECIDED if report["failed"] or not report["agreed"] else 0


def _in_ledger(
    settings: Settings, against: Sequence[str], trial: str | None, since: datetime | None
) -> tuple[list["Run"], list["Run"], "Past | None"]:
    from readback_proxy.replay import journal, sources
    from readback_proxy.replay.trial import AGAINST

    with open_ledger(settings) as reader:
        live, known = [] if trial else sources.in_ledger(reader, _start(since)), journal.trials(reader)
        if trial or (known and not (live or since or against)):
            past = journal.past(reader, "".join(known[-1:]) if trial in (None, "last") else str(trial))
            if not past.done:
                raise Problem(f"--trial: {settings.home} has none such; it has {', '.join(known[-5:]) or 'none'}")
            click.echo(f"readback: this is trial {past.id}", err=True)
            of_this, of_other = ([one.run for one in past.done if one.detail.side == side] for side in ("", AGAINST))
            return of_this, of_other, past
    live = [one for one in live if settings.agent in ("", one.agent)]
    ours = [
        one for one in live if one.agent_version not in against and settings.agent_version in ("", one.agent_version)
    ]
    others = [one.run for one in live if one.agent_version in against]
    if not ours or (against and not others):
        what = f"no such runs{' of the other version' * bool(ours)}"
        raise Problem(f"{settings.home} holds {what}; a run counts if it sends X-Readback-Run and X-Readback-Task")
    if len(agents := sorted({f"{one.agent or 'unnamed'} {one.agent_version}".strip() for one in ours})) > 1:
        click.echo(
            f"readback: these runs are of {', '.join(agents[:5])}; choose with --agent and --agent-version", err=True
        )
    return [one.run for one in ours], others, None


def _start(since: datetime | None) -> float:
    return since.timestamp() if since else 0


COMMANDS = (divergence, replay)
