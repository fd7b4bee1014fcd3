"""`readback divergence` and `readback replay`."""

import gc
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from readback_proxy.base.errors import Problem
from readback_proxy.cli.common import FAILED, UNDECIDED, open_ledger, print_result, run_async
from readback_proxy.cli.options import LEDGER, examples, json_flag, since_flag, with_settings
from readback_proxy.cli.render import reports
from readback_proxy.config.settings import Settings
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_rules import servers

if TYPE_CHECKING:
    from readback_proxy.replay.journal import TrialRecord
    from readback_proxy.replay.sources import LiveRun
    from readback_rules.replay.runs import Run


@click.command(
    epilog=examples(
        "divergence monday.jsonl tuesday.jsonl --html report.html",
        "divergence --data-dir readback-data --agent-version 1.5 --against 1.4",
    )
)
@click.argument("files", nargs=-1, type=Path, metavar="[FILE]...")
@click.option("--against", multiple=True, metavar="FILE", help="Runs to compare with. Without FILE, an agent version.")
@click.option("--trial", metavar="ID", help="Show the report of an earlier `readback rerun`, by its id or `last`.")
@since_flag
@reports.gate_flag
@reports.html_flag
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
    """Measure how much an agent's orders differ between runs of the same task.

    FILE holds runs as JSON Lines, or is one of MedAgentBench's logs or its task file. Without FILE, it reads the runs
    in the ledger that name their task, which --agent and --agent-version can narrow. If there are none, it shows the
    last `readback rerun`.
    """
    from readback_proxy.replay import journal, sources
    from readback_rules.replay import measures

    if files and (trial or since):
        raise Problem("--trial and --since choose from the ledger; leave them out, or leave out FILE")
    reports.check_writable(page)
    gc.disable()  # Nothing here becomes garbage, and collecting would take a third of the time.
    past, titles, others = None, dict[str, str](), list["Run"]()
    if files:
        ours, titles = sources.in_files(files, settings.tools())
        if against:
            others, _ = sources.in_files([Path(name) for name in against], settings.tools(), titles)
        if not ours or (against and not others):
            raise Problem(f"{against[0] if ours else files[0]} holds no run; give the agent's logs")
    else:
        with open_ledger(settings) as reader:
            live = [] if trial else sources.in_ledger(reader, _start(since))
            trials = journal.trials(reader)
            if trial or (trials and not (live or since or against)):
                past = _past_trial(settings, reader, trials, trial or "last")
        ours, others = reports.sides_of(past.done) if past else _choose_live_runs(settings, live, against)
    gate, known = reports.gate_of(fail_above, bool(others)), reports.vocabulary_of(settings)
    report = measures.report(ours, known, titles)
    report.against = measures.against(ours, others, known) if others else None
    return reports.present(report, gate, page, as_json, past)


@click.command(
    epilog=examples("replay --shadow-upstream https://staging.example.org/r4 --shadow-token-file staging.token")
)
@click.option("--run", metavar="NAME", help="Only this run's writes.")
@click.option("--patient", metavar="ID", help="Only this patient's writes.")
@since_flag
@json_flag
@with_settings(
    *LEDGER, "upstream", "upstream_aliases", "settle", "read_timeout",
    *("shadow_upstream", "shadow_token_file", "shadow_ca", "shadow_sample", "shadow_ignore"),
)  # fmt: skip
def replay(settings: Settings, run: str | None, patient: str | None, since: datetime | None, as_json: bool) -> int:
    """Send recorded writes to a second (shadow) server, and compare what it stores. This copies patient data to it.

    It exits with 1 if the two servers differ, or with 3 if a request failed or nothing could be compared.
    """
    from readback_proxy.cli.render import replays
    from readback_proxy.cli.render.terminal import progress
    from readback_proxy.ledger.storage.of_server import ServerReader
    from readback_proxy.replay import from_ledger

    if not settings.shadow_upstream:
        raise Problem("shadow_upstream: not set; give a second server, as in --shadow-upstream https://example.org/r4")
    settings.check_for_shadow()
    with open_ledger(settings) as whole:
        reader = ServerReader(whole, settings.server)
        where = Filter(run, patient and servers.as_typed(patient))
        exchanges = from_ledger.chosen(reader, where, _start(since))
        with progress("Replayed", len(exchanges)) as advance:
            report = run_async(from_ledger.replay(settings, reader, exchanges, advance))
    print_result(report, as_json, replays.replayed)
    return FAILED if report["diverged"] else UNDECIDED if report["failed"] or not report["agreed"] else 0


def _past_trial(settings: Settings, reader: Reader, trials: list[str], wanted: str) -> "TrialRecord":
    from readback_proxy.replay import journal

    past = journal.past(reader, trials[-1] if trials and wanted == "last" else wanted)
    if not past.done:
        raise Problem(f"--trial: {settings.home} has no such trial; it has {', '.join(trials[-5:]) or 'none'}")
    click.echo(f"readback: this is trial {past.id}", err=True)
    return past


def _choose_live_runs(
    settings: Settings, live: list["LiveRun"], against: Sequence[str]
) -> tuple[list["Run"], list["Run"]]:
    """Return the runs of the chosen agent and version, and those of the versions to compare them with."""
    live = [one for one in live if settings.agent in ("", one.agent)]
    others = [one.run for one in live if one.agent_version in against]
    ours = [one for one in live if one.agent_version not in against]
    ours = [one for one in ours if settings.agent_version in ("", one.agent_version)]
    if not ours or (against and not others):
        what = "no such runs of the other version" if ours else "no such runs"
        raise Problem(f"{settings.home} holds {what}; a run counts if it sends X-Readback-Run and X-Readback-Task")
    agents = sorted({f"{one.agent or 'unnamed'} {one.agent_version}".strip() for one in ours})
    if len(agents) > 1:
        named = ", ".join(agents[:5])
        click.echo(f"readback: these runs are of {named}; choose with --agent and --agent-version", err=True)
    return [one.run for one in ours], others


def _start(since: datetime | None) -> float:
    return since.timestamp() if since else 0
