"""`readback rerun` and `readback probe`."""

import asyncio
import contextlib
import os
import shlex
import shutil
import signal
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from readback_proxy.base.errors import Problem
from readback_proxy.cli import options
from readback_proxy.cli.common import UNDECIDED, print_result, run_async
from readback_proxy.cli.options import LOCAL, SERVER, Command, caller_flags, json_flag, number_flag, with_settings
from readback_proxy.cli.render import reports
from readback_proxy.config.settings import Settings
from readback_rules.fhir.bodies import dump

if TYPE_CHECKING:
    from readback_proxy.replay.journal import TrialRecord
    from readback_proxy.replay.trial import Plan, Side, Trial


def _trial_flags(command: Command) -> Command:
    flags: tuple[Callable[[Command], Command], ...] = (
        click.option(
            "--tasks", "tasks_file", required=True, type=Path, metavar="FILE", help="The tasks: JSON Lines, with `id`s."
        ),
        number_flag("--runs", click.IntRange(1, 10_000), 5, "How many times to run each task."),
        number_flag("--parallel", click.IntRange(1, 256), 4, "How many runs may go on at once."),
        number_flag("--timeout", click.FloatRange(0, 86400, min_open=True), 600, "The time limit of a run.", "SECONDS"),
        click.option("--fresh", is_flag=True, help="Start over, instead of resuming an interrupted trial."),
        reports.html_flag,
        json_flag,
        caller_flags,
        with_settings(*LOCAL, *SERVER, "read_rate", "synonyms_file"),
        options.command_argument,
    )
    for flag in reversed(flags):
        command = flag(command)
    return command


@options.wrapping_command("rerun --upstream https://fhir.example.org/r4 --tasks tasks.jsonl -- python agent.py")
@click.option("--grader", metavar="'COMMAND'", help="A command that grades each run: exit 0 passes, and 1 fails.")
@click.option("--workflow", metavar="PACK", help="Grade with a pack of rules: a run passes if it breaks none.")
@click.option("--against", metavar="'COMMAND'", help="The command of another agent or version, to compare with.")
@reports.gate_flag
@_trial_flags
def rerun(
    settings: Settings,
    command: tuple[str, ...],
    tasks_file: Path,
    grader: str | None,
    workflow: str | None,
    against: str | None,
    fail_above: str | None,
    page: Path | None,
    as_json: bool,
    **given: Any,
) -> int:
    """Run an agent several times for each task, and measure how much its orders differ. The server is only read.

    Each run gets FHIR_BASE_URL, READBACK_TASK and READBACK_RERUN. The agent must use FHIR_BASE_URL, which serves a
    frozen copy of the chart plus the run's own writes. After an interruption, run the same command again to resume.
    """
    from readback_proxy.config import packs
    from readback_proxy.replay import tasks
    from readback_proxy.replay.trial import AGAINST, Plan, Side
    from readback_rules.replay import measures

    listed = tasks.read(tasks_file)
    agents = {"": _program("COMMAND", command)}
    if against is not None:
        agents[AGAINST] = _program("--against", against)
    grading = () if grader is None else _program("--grader", grader)
    plan = Plan(given["runs"], given["parallel"], given["timeout"], grading)
    if workflow is not None:
        if grader is not None or len(chosen := packs.read([workflow])) != 1:
            raise Problem("--workflow: give one pack, and no --grader beside it")
        plan = plan._replace(workflow=chosen[0])
    gate, known = reports.gate_of(fail_above, bool(against)), reports.vocabulary_of(settings)
    reports.check_writable(page)

    async def sides(_: "Trial") -> list["Side"]:
        return [Side(task, name, agent) for task in listed for name, agent in agents.items()]

    trial = _run_trial(settings, plan, sides, [listed, agents], given)
    places = {task.id: place for place, task in enumerate(listed)}
    done = sorted(trial.done, key=lambda one: (places[one.run.task], one.detail.number))
    ours, others = reports.sides_of(done)
    report = measures.report(ours, known, {task.id: task.title for task in listed})
    report.against = measures.against(ours, others, known) if against else None
    return reports.present(report, gate, page, as_json, trial)


@options.wrapping_command(
    "probe --upstream https://fhir.example.org/r4 --tasks tasks.jsonl --probes probes.yaml -- python agent.py"
)
@click.option("--probes", "probes_file", required=True, type=Path, metavar="FILE", help="Chart changes, in YAML.")
@_trial_flags
def probe(
    settings: Settings,
    command: tuple[str, ...],
    tasks_file: Path,
    probes_file: Path,
    page: Path | None,
    as_json: bool,
    **given: Any,
) -> int:
    """Change a fact in a copy of the chart, and check that the agent's orders change with it. The server is only read.

    It runs the agent as `rerun` does. It exits with 3 if a probe could not be scored.
    """
    from readback_proxy.cli.render import replays
    from readback_proxy.replay import journal, probing, tasks
    from readback_proxy.replay.probes_file import read as read_probes
    from readback_proxy.replay.trial import Plan, Side

    listed = {task.id: task for task in tasks.read(tasks_file)}
    agent = _program("COMMAND", command)
    registered, sha256 = read_probes(probes_file, listed)
    known = reports.vocabulary_of(settings)
    reports.check_writable(page)

    async def sides(trial: "Trial") -> list["Side"]:
        found = [Side(listed[task], "", agent) for task in dict.fromkeys(one.probe.task for one in registered)]
        for one in registered:
            seeds = await probing.seeds(one, trial.overlay(one.probe.task, {}))
            found.append(Side(listed[one.probe.task], probing.side_of(one.probe), agent, seeds))
        return found

    keeps_output = any(one.probe.mentions for one in registered)
    plan = Plan(given["runs"], given["parallel"], given["timeout"], is_probe=True, keeps_output=keeps_output)
    trial = _run_trial(settings, plan, sides, [listed, agent, sha256], given)
    report = probing.report([one.probe for one in registered], trial.done, sha256, known)
    more, notes = journal.about(trial)
    if page:
        from readback_exporters.pages.reports import of_probes

        reports.write_page(page, of_probes(report, notes))
    print_result(msgspec.structs.asdict(report) | more, as_json, lambda _: replays.sensitivity(report, notes))
    return UNDECIDED if any(one.unscored for one in report.probes) else 0


def _program(flag: str, given: str | Sequence[str]) -> list[str]:
    try:
        words = shlex.split(given) if isinstance(given, str) else list(given)
    except ValueError as error:
        raise Problem(f"{flag}: a quotation mark is not closed; write it as in 'python agent.py'") from error
    if not words or not shutil.which(words[0]):
        is_quoted = len(words) == 1 and " " in words[0]
        fix = "leave out the quotation marks" if is_quoted else "there is no shell, so set variables with `env`"
        raise Problem(f"{flag}: there is no program {''.join(words[:1])!r} to run; {fix}")
    return words


def _run_trial(
    settings: Settings,
    plan: "Plan",
    sides: Callable[["Trial"], Awaitable[list["Side"]]],
    inputs: list[Any],
    given: dict[str, Any],
) -> "TrialRecord":
    """Run a trial, or resume an interrupted one that had the same plan and `inputs`."""
    from readback_proxy.checks.reads import open_reads
    from readback_proxy.cli import agent_environment
    from readback_proxy.cli.render.terminal import progress
    from readback_proxy.replay import trial as trials
    from readback_proxy.replay.journal import TrialRecord

    async def perform() -> "TrialRecord":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, (asyncio.current_task() or asyncio.Future()).cancel)
        key = dump([settings.upstream, str(Path.cwd()), plan.runs, plan.grader, plan.workflow, inputs])
        async with contextlib.AsyncExitStack() as stack:
            reads = open_reads(stack, settings)
            opening = trials.opened(settings, reads, given["caller"], key, given["fresh"], plan.is_probe)
            trial = await stack.enter_async_context(opening)
            listed = await sides(trial)
            done = len(trial.journal.done)
            state = f"resumes after {done:,} runs; if the agent has changed, use --fresh" if done else "begins"
            click.echo(f"readback: trial {trial.journal.id} {state}", err=True)
            environment = agent_environment.for_rerun(os.environ, settings, trial.overlays.address)
            with progress("Runs", len(trial.left(listed, plan))) as advance:
                await trial.run(listed, plan, environment, advance)
            return TrialRecord(trial.journal.id, trial.journal.done, has_ended=True)

    settings.check_for_upstream()
    try:
        return run_async(perform(), log_level="error")
    except asyncio.CancelledError:
        click.echo("readback: stopped; the runs that ended are kept, and the same command resumes", err=True)
        raise click.Abort from None
