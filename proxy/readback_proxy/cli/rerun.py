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
from readback_proxy.cli.options import (
    LOCAL,
    SERVER,
    Command,
    caller_flags,
    examples,
    json_flag,
    print_json,
    with_settings,
)
from readback_proxy.cli.render import reports as presenting
from readback_proxy.config.settings import Settings
from readback_rules.fhir.bodies import dump

if TYPE_CHECKING:
    from readback_proxy.credentials.caller import Credential
    from readback_proxy.replay.journal import Past
    from readback_proxy.replay.trial import Plan, Side, Trial


def _trial_flags(command: Command) -> Command:
    flags: tuple[Callable[[Command], Command], ...] = (
        click.option(
            "--tasks", "tasks_file", required=True, type=Path, metavar="FILE", help="JSON lines, each with an `id`."
        ),
        click.option(
            "--runs", type=click.IntRange(1, 10_000), default=5, metavar="K", help="Runs of each.  [default: 5]"
        ),
        click.option(
            "--parallel", type=click.IntRange(1, 256), default=4, metavar="N", help="Runs at once.  [default: 4]"
        ),
        click.option(
            "--timeout",
            type=click.FloatRange(0, 86400, min_open=True),
            default=600,
            metavar="SECONDS",
            help="How long one run may take.  [default: 600]",
        ),
        click.option("--fresh", is_flag=True, help="Start over, and do not resume."),
        presenting.html_flag,
        json_flag,
        caller_flags,
        with_settings(*LOCAL, *SERVER, "read_rate", "synonyms_file"),
        click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- COMMAND..."),
    )
    for flag in reversed(flags):
        command = flag(command)
    return command


@click.command(
    context_settings={"allow_interspersed_args": False},
    epilog=examples("rerun --upstream https://fhir.example.org/r4 --tasks tasks.jsonl -- python agent.py"),
)
@click.option("--grader", metavar="'COMMAND'", help="Run after each run; it exits with 0 for a pass and 1 for a fail.")
@click.option("--workflow", metavar="PACK", help="Or a pack of rules as the grader: a run passes if it breaks none.")
@click.option("--against", metavar="'COMMAND'", help="Another agent or version, to compare with.")
@presenting.gate_flag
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
    """Run an agent several times for each task, and measure how far its orders differ. The server is only read.

    Each run gets FHIR_BASE_URL, READBACK_TASK and READBACK_RERUN. The agent must take its base from the first, where
    it finds a frozen chart plus its own writes. After an interruption, the same command resumes.
    """
    from readback_proxy.config import packs as pack_files
    from readback_proxy.replay import journal, tasks
    from readback_proxy.replay.trial import AGAINST, Plan, Side
    from readback_rules.replay import measures

    listed, agents = tasks.read(tasks_file), {"": _program("COMMAND", command)}
    agents |= {AGAINST: _program("--against", against)} if against is not None else {}
    plan = Plan(
        given["runs"], given["parallel"], given["timeout"], () if grader is None else _program("--grader", grader)
    )
    if workflow is not None:
        if grader is not None or len(packs := pack_files.read([workflow])) != 1:
            raise Problem("--workflow: give one pack, and no --grader beside it")
        plan = plan._replace(workflow=packs[0])
    gate, known = presenting.gate_of(fail_above, bool(against)), presenting.vocabulary_of(settings)
    presenting.check_writable(page)

    async def sides(_: "Trial") -> list["Side"]:
        return [Side(task, name, agent) for task in listed for name, agent in agents.items()]

    trial = _perform(settings, plan, sides, [listed, agents], given)
    places = {task.id: place for place, task in enumerate(listed)}
    done = sorted(trial.done, key=lambda one: (places[one.run.task], one.detail.number))
    ours, others = ([one.run for one in done if one.detail.side == side] for side in ("", AGAINST))
    report = measures.report(ours, known, {task.id: task.title for task in listed})
    report.against = measures.against(ours, others, known) if against else None
    return presenting.present(report, gate, page, as_json, *journal.about(trial))


@click.command(
    context_settings={"allow_interspersed_args": False},
    epilog=examples(
        "probe --upstream https://fhir.example.org/r4 --tasks tasks.jsonl --probes probes.yaml -- python agent.py"
    ),
)
@click.option("--probes", "probes_file", required=True, type=Path, metavar="FILE", help="The changes, in YAML.")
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
    """Change a fact in the chart that reruns see, and check that the orders follow. The server is only read.

    It runs the agent as `rerun` does. It exits with 3 if a probe could not be scored.
    """
    from readback_proxy.cli.render import replays
    from readback_proxy.replay import journal, probing, tasks
    from readback_proxy.replay import probes_file as file
    from readback_proxy.replay.trial import Plan, Side

    listed, agent = {task.id: task for task in tasks.read(tasks_file)}, _program("COMMAND", command)
    (registered, sha256), known = file.read(probes_file, listed), presenting.vocabulary_of(settings)
    presenting.check_writable(page)

    async def sides(trial: "Trial") -> list["Side"]:
        found = [Side(listed[task], "", agent) for task in dict.fromkeys(one.probe.task for one in registered)]
        for one in registered:
            seeds = await probing.seeds(one, trial.overlay(one.probe.task, {}))
            found.append(Side(listed[one.probe.task], probing.side_of(one.probe), agent, seeds))
        return found

    plan = Plan(
        given["runs"],
        given["parallel"],
        given["timeout"],
        is_probe=True,
        keeps_output=any(one.probe.mentions for one in registered),
    )
    trial = _perform(settings, plan, sides, [listed, agent, sha256], given)
    report = probing.report([one.probe for one in registered], trial.done, sha256, known)
    more, notes = journal.about(trial)
    if page:
        from readback_exporters.pages import reports

        presenting.write_page(page, reports.of_probes(report, notes))
    if as_json:
        print_json(msgspec.structs.asdict(report) | more)
    else:
        replays.sensitivity(report, notes)
    return presenting.UNDECIDED * any(one.unscored for one in report.probes)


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


def _perform(
    settings: Settings,
    plan: "Plan",
    sides: Callable[["Trial"], Awaitable[list["Side"]]],
    asked: list[Any],
    given: dict[str, Any],
) -> "Past":
    import uvloop

    from readback_proxy.base import logs
    from readback_proxy.checks.reads import reading
    from readback_proxy.cli import agent_environment
    from readback_proxy.cli.render.terminal import progress
    from readback_proxy.doctor.diagnosis import credential
    from readback_proxy.replay import trial as trials
    from readback_proxy.replay.journal import Past

    async def perform(caller: "Credential") -> "Past":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, (asyncio.current_task() or asyncio.Future()).cancel)
        key = dump([settings.upstream, str(Path.cwd()), plan.runs, plan.grader, plan.workflow, asked])
        async with contextlib.AsyncExitStack() as stack:
            trial = await stack.enter_async_context(
                trials.opened(settings, reading(stack, settings), caller, key, given["fresh"], plan.is_probe)
            )
            listed = await sides(trial)
            done = len(trial.journal.done)
            state = f"resumes after {done:,} runs; if the agent has changed, use --fresh" if done else "begins"
            click.echo(f"readback: trial {trial.journal.id} {state}", err=True)
            environment = agent_environment.for_agent(os.environ, settings, trial.overlays.address, {}, Path())
            with progress("Runs", len(trial.left(listed, plan))) as advance:
                await trial.run(listed, plan, environment, advance)
            return Past(trial.journal.id, trial.journal.done, has_ended=True)

    logs.configure("error")
    settings.check_for_upstream()
    try:
        return uvloop.run(perform(credential(given["token_file"], given["headers"])))
    except asyncio.CancelledError:
        click.echo("readback: stopped; the runs that ended are kept, and the same command resumes", err=True)
        raise click.Abort from None


COMMANDS = (rerun, probe)
