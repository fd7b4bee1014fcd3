"""Runs an agent several times for each task, each time on its own overlay: a private copy of the chart."""

import asyncio
import contextlib
import functools
import itertools
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from readback_proxy.base.errors import Problem
from readback_proxy.checks.reads import Reads
from readback_proxy.config.settings import Settings
from readback_proxy.credentials.credential import Credential
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.of_server import ledger_of
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.store import Store
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.replay import child_processes, overlay
from readback_proxy.replay.chart import FrozenChart
from readback_proxy.replay.journal import Journal
from readback_proxy.replay.overlay import Overlay, Overlays
from readback_proxy.replay.overlay_store import Changes
from readback_proxy.replay.tasks import Task
from readback_proxy.runs.chart_searches import ChartSearches
from readback_proxy.workflows.time_limit import time_limit
from readback_rules.events import RerunDetail
from readback_rules.fhir import bodies
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.writes import ACTIONS
from readback_rules.replay.runs import RunRequest
from readback_rules.workflows import grading, references
from readback_rules.workflows.packs import Pack
from readback_rules.workflows.steps import RunStep

AGAINST = "against"  # names the side that runs the second agent, given with `--against`
_LEDGER_TIMEOUT = 60


class Plan(NamedTuple):
    runs: int
    parallel: int
    timeout: float
    grader: Sequence[str] = ()
    is_probe: bool = False
    keeps_output: bool = False
    workflow: Pack | None = None


class Side(NamedTuple):
    """One arm of a trial: a task, an agent and a chart. It is run `Plan.runs` times."""

    task: Task
    name: str
    command: Sequence[str]
    seeds: Changes | None = None  # the resources as a probe changed them, which the overlay starts with


class Trial:
    def __init__(self, base: Base, reads: Reads, caller: Credential, journal: Journal, overlays: Overlays) -> None:
        self.journal, self.overlays = journal, overlays
        self._base, self._reads, self._caller = base, reads, caller
        self._server_address = base.pattern()  # hidden from the agent, so that it cannot write to the real server
        self._charts: dict[str, FrozenChart] = {}

    def overlay(self, task: str, seeds: Changes) -> Overlay:
        if task not in self._charts:
            self._charts[task] = FrozenChart(self._base, self._reads, functools.partial(self.journal.freeze, task))
            for target, page in self.journal.pages(task):
                self._charts[task].resume(target, page)
        return Overlay(self._charts[task], seeds, self._caller)

    def left(self, sides: Sequence[Side], plan: Plan) -> list[tuple[Side, int]]:
        """Return the runs still to do. A task's sides take turns, so that a model that drifts favours none."""
        done = {(one.detail.task, one.detail.side, one.detail.number) for one in self.journal.done}
        places = {task: place for place, task in enumerate(dict.fromkeys(side.task.id for side in sides))}
        every = itertools.product(sides, range(plan.runs))
        jobs = [(side, number) for side, number in every if (side.task.id, side.name, number) not in done]
        return sorted(jobs, key=lambda job: (places[job[0].task.id], job[1]))

    async def run(
        self, sides: Sequence[Side], plan: Plan, environment: Mapping[str, str], advance: Callable[[int], None]
    ) -> None:
        jobs = self.left(sides, plan)
        waiting, left = iter(jobs), Counter(side.task.id for side, _ in jobs)

        async def work() -> None:
            for side, number in waiting:
                await self._run_once(side, number, plan, environment)
                left[side.task.id] -= 1
                if not left[side.task.id]:
                    del self._charts[side.task.id]
                advance(1)

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(plan.parallel):
                    workers.create_task(work())
        except* Problem as problems:
            raise problems.exceptions[0] from None
        self.journal.end()

    async def _run_once(self, side: Side, number: int, plan: Plan, inherited: Mapping[str, str]) -> None:
        view = self.overlay(side.task.id, side.seeds or {})
        view.steps = [] if plan.workflow else None
        detail = RerunDetail(task=side.task.id, side=side.name, number=number)
        with self.overlays.serving(view) as base:
            redirected = functools.partial(self._server_address.sub, base)
            environment = {name: redirected(value) for name, value in inherited.items()}
            environment.update(FHIR_BASE_URL=base, READBACK_TASK=redirected(side.task.line), READBACK_RERUN=str(number))
            ended = await child_processes.run(list(map(redirected, side.command)), environment, plan.timeout)
            # Take these before the grader runs, since it uses the same overlay.
            requests, detail.refused = list(view.requests), tuple(view.rest.refused[:100])
            detail.has_read, detail.failed_searches = view.has_read, view.failed_searches
            detail.crash = view.failure or _crash(ended, plan)
            detail.output = ended.output if plan.keeps_output else ""
            if plan.grader and not detail.crash:
                stdin = _for_grader(detail, requests, ended.output)
                graded = await child_processes.run(list(map(redirected, plan.grader)), environment, plan.timeout, stdin)
                is_graded = graded.code in (0, 1) and not graded.has_traceback
                detail.ungraded = view.failure or ("" if is_graded else _crash(graded, plan))
                detail.passed = None if detail.ungraded else graded.code == 0
            elif plan.workflow and not detail.crash:
                await self._grade_by_workflow(plan.workflow, view.steps or [], detail)
        if not await self.journal.record(detail, requests):
            raise Problem("data_dir: the ledger cannot be written; check the disk, and run this again to resume")

    async def _grade_by_workflow(self, pack: Pack, steps: list[RunStep], detail: RerunDetail) -> None:
        """Set the grade in `detail`. If the workflow is limited to some tasks, the others get no grade."""
        if pack.when and pack.when.task and not fnmatchcase(detail.task, pack.when.task):
            return
        for step in steps:
            if wanted := await asyncio.to_thread(references.to_look_up, [pack], step, time_limit):
                step.found = await ChartSearches(self._base, self._reads).look_up(self._caller, wanted)
        grades = await asyncio.to_thread(grading.grade_rerun, pack, steps, time_limit)
        detail.passed = grading.is_complete(*map(sum, zip(*(grade.counts for grade in grades), strict=True)))
        if detail.passed is None:
            unknown = next(one for grade in grades for one in grade.rulings if one.result.standing == "unknown")
            detail.ungraded = f"{unknown.name} could not be judged: {unknown.result.why}"


@contextlib.asynccontextmanager
async def opened(
    settings: Settings, reads: Reads, caller: Credential, asked: bytes, is_fresh: bool, is_probe: bool
) -> AsyncIterator[Trial]:
    """Open a trial. Unless `is_fresh`, resume an unfinished one that was started with the same arguments (`asked`)."""
    store = Store(settings.data_dir, Keys.read(settings.encryption_key_file), adopt=True)
    ledger = Ledger(store, _LEDGER_TIMEOUT)
    try:
        with Reader(store.home, store.keys) as reader:
            async with overlay.listening() as overlays:
                base = Base(settings.upstream, settings.upstream_aliases)
                journal = Journal(ledger_of(ledger, settings.server), reader, asked, is_fresh, is_probe)
                yield Trial(base, reads, caller, journal, overlays)
    finally:
        await ledger.close(_LEDGER_TIMEOUT)


def _for_grader(detail: RerunDetail, requests: list[RunRequest], output: str) -> bytes:
    writes = [{"method": one.method, "url": one.url, "body": one.body} for one in requests if one.method in ACTIONS]
    return bodies.dump({"task": detail.task, "run": str(detail.number), "writes": writes, "output": output})


def _crash(ended: child_processes.Exit, plan: Plan) -> str:
    if ended.code is None:
        return f"it timed out after {plan.timeout:g} s"
    how = f"it exited with {ended.code}" if ended.code > 0 else f"it was ended by signal {-ended.code}"
    return f"{how}: {ended.last_error}".removesuffix(": ") if ended.code else ""
