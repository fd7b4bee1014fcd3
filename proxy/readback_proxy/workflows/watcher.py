"""Follows the ledger, and evaluates the rules on each write and each finished run. No request waits for this.

A run is finished when its conversation has been checked, or after `run_idle` without a request. The saved cursor stays
before every unfinished run, so that the next process picks those up. Overload policy: with more than `MAX_OPEN` open
runs, the one that has been silent longest is treated as finished.
"""

import asyncio
import contextlib
import logging
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from readback_proxy.base import overload
from readback_proxy.base.errors import Problem
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.ledger.queries import run_history, run_steps
from readback_proxy.ledger.queries.run_steps import RunKey
from readback_proxy.ledger.storage.follower import INTERVAL
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.store import Store
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.workflows import rule_events
from readback_proxy.workflows.time_limit import in_thread, time_limit
from readback_rules.bounded_map import BoundedMap
from readback_rules.events import Closed, Entry, Event, Followed, FollowedDetail, Judged, ReadDetail, ReadRelayed
from readback_rules.verdicts.duplicates import STORED
from readback_rules.workflows import grading, references

CURSOR = "rules"
MAX_OPEN = 20_000
_SAVE_INTERVAL = 5.0
_MAX_IDLE_PERIODS = 5  # a run that lasts this many times `run_idle` has its rejections evaluated before it ends
_HURRY_TIMEOUT = 0.25
_MAX_PATIENTS, _MAX_RUNS_PER_PATIENT = 1000, 50  # how many runs with a broken rule are remembered
_RETRY_DELAY = 1.0  # seconds until a run that waits for a verdict is tried again

LookUp = Callable[[str, str | None, list[str]], Awaitable[dict[str, bool | None]]]  # by server and patient

log = logging.getLogger("readback.rules")


@dataclass
class _OpenRun:
    position: int  # the ledger position of its first event
    at: float  # the time of its latest event
    due: float  # when to evaluate it
    has_ended: bool = False
    evaluated_at: float = field(default_factory=time.time)  # when its rejections were last evaluated


class RuleWatcher:
    def __init__(
        self,
        config: RuntimeConfig,
        ledger: Ledger,
        reader: Reader,
        position: int,
        look_up: LookUp | None,
        is_whole: Callable[[float], bool] | None,
    ) -> None:
        """In a fleet, each sidecar passes only `look_up`, and the hub only `is_whole`.

        With `look_up`, which reads references from the server, this evaluates writes. With `is_whole`, which says
        whether the ledger has every event from before a given time, it evaluates runs.
        """
        self._config, self._ledger, self._reader = config, ledger, reader
        self._look_up, self._is_whole = look_up, is_whole
        self._position = self._saved = max(position, reader.first_position() - 1)
        self._open: OrderedDict[RunKey, _OpenRun] = OrderedDict()
        # For each patient, the runs with a broken rule that a later write may repair, and a time when each was active.
        self._broken = BoundedMap[str, dict[RunKey, float]](_MAX_PATIENTS)
        for patient, key, at in run_steps.with_findings(reader, _MAX_PATIENTS) if is_whole else ():
            self._broken.setdefault(patient, {})[key] = at
        self._hurrying: asyncio.Task[None] | None = None
        self._lock = asyncio.Lock()
        self._saved_at = time.monotonic()

    @property
    def pending(self) -> int:
        return sum(run.has_ended for run in self._open.values())

    def skip_to(self, position: int) -> None:
        self._position = max(self._position, position)

    async def try_to_catch_up(self) -> int:
        """Try briefly to catch up, and return how much work is still pending."""
        if self._hurrying is None or self._hurrying.done():
            self._hurrying = asyncio.create_task(self.catch_up())
        end = self._ledger.committed
        _, unfinished = await asyncio.wait([self._hurrying], timeout=_HURRY_TIMEOUT)
        return self.pending + (bool(unfinished) or self._position < end)

    async def work(self) -> None:
        try:
            while True:
                await self.catch_up()
                if time.monotonic() - self._saved_at > _SAVE_INTERVAL:
                    await self.save()
                await asyncio.sleep(INTERVAL)
        finally:
            if self._hurrying:
                self._hurrying.cancel()

    async def catch_up(self, ends_all: bool = False) -> None:
        """Read the new events, and evaluate the runs that are due. `ends_all` treats every open run as finished."""
        async with self._lock:
            with contextlib.suppress(Problem):  # the ledger is failing, which its metrics already show
                end = self._ledger.committed
                while self._position < end and not self._ledger.erasures.is_running:
                    before = self._position
                    await self._read_page()
                    if self._position == before:
                        break
                for index, (key, run) in enumerate(list(self._open.items())):
                    is_too_many = index < len(self._open) - MAX_OPEN
                    overload.count("workflow_runs", is_too_many and not run.has_ended)
                    run.has_ended |= ends_all or is_too_many
                    due = min(run.due, run.evaluated_at + _MAX_IDLE_PERIODS * self._config.settings.run_idle)
                    if (run.has_ended or due <= time.time()) and self._is_whole and self._is_whole(due):
                        await self._evaluate_run(key, run)

    async def save(self) -> None:
        position = min([self._position, *(run.position - 1 for run in self._open.values())])
        self._saved_at = time.monotonic()
        if position != self._saved and await self._ledger.durable():
            with contextlib.suppress(Problem):
                await self._ledger.between_commits(partial(Store.move_cursor, name=CURSOR, position=position))
                self._saved = position

    async def _read_page(self) -> None:
        needs = self._config.needs
        types = (Judged.TYPE, Closed.TYPE, *([ReadRelayed.TYPE] if needs.follows_reads and self._is_whole else []))
        mark = self._ledger.erasures.mark()
        entries, end = await asyncio.to_thread(self._reader.after, self._position, types)
        verdicts = [entry.event for entry in entries if isinstance(entry.event, Judged)]
        if self._look_up and (ids := {event.subject for event in verdicts if needs.wants_write(event)}):
            for write in await asyncio.to_thread(run_steps.write_steps, self._reader, ids):
                if not await self._record(await self._evaluate_write(write, self._look_up), mark):
                    return  # an erasure came in between, so the page is read again
        relevant = [entry for entry in entries if self._may_affect_a_run(entry.event, bool(verdicts))]
        if self._is_whole and relevant:
            for key, entry, is_due in await asyncio.to_thread(self._affected_runs, relevant):
                self._schedule(key, entry, is_due)
        self._position = end

    def _may_affect_a_run(self, event: Event, page_has_verdicts: bool) -> bool:
        """A cheap test that saves loading the details of most events."""
        if isinstance(event, Judged):
            return bool(self._broken) or self._config.needs.wants_run(event)
        may_have_open_runs = bool(self._open) or page_has_verdicts or self._config.needs.follows_reads
        return may_have_open_runs or not isinstance(event, Closed)

    def _affected_runs(self, entries: list[Entry]) -> list[tuple[RunKey, Entry, bool]]:
        """Return the runs that these events affect, and whether each is to be evaluated at once. This blocks."""
        needs, found = self._config.needs, list[tuple[RunKey, Entry, bool]]()
        entries = self._reader.at([entry.position for entry in entries])
        wanted = {one.event.subject for one in entries if isinstance(one.event, Judged) and needs.wants_run(one.event)}
        keys = {write.step.id: write.key for write in run_steps.write_steps(self._reader, wanted)} if wanted else {}
        for entry in entries:
            event = entry.event
            if isinstance(event, Judged):
                if (own := keys.get(event.subject)) is not None:
                    found.append((own, entry, False))
                # The write's own run continues, so it is evaluated only when it ends.
                found += [(key, replace(entry, time=at), True) for key, at in self._may_repair(event) if key != own]
            elif isinstance(event.detail, ReadDetail) and event.detail.run:
                found.append((RunKey(event.detail.run), entry, False))
            elif isinstance(event, Closed) and (self._open or found):
                found += [(key, entry, True) for key in self._ended_by(event)]
        return found

    def _may_repair(self, event: Judged) -> list[tuple[RunKey, float]]:
        """Return the runs with a broken rule that this write may have repaired."""
        runs: dict[RunKey, float] = {}
        for patient in event.detail.patients if event.detail and event.verdict in STORED else ():
            runs |= self._broken.get(patient, {})
        return list(runs.items())

    def _ended_by(self, event: Closed) -> list[RunKey]:
        """Return the keys of a conversation's run, unless only a shutdown of Readback ended it."""
        history = run_history.read_history(self._reader, event.subject, self._config.tools)
        if not (history.opened and history.opened.detail) or history.ended_by == "stop":
            return []
        return [RunKey(history.opened.detail.run), *(RunKey(None, patient) for patient in history.patients)]

    def _schedule(self, key: RunKey, entry: Entry, is_due: bool) -> None:
        if not any(key) or (key not in self._open and isinstance(entry.event, Closed)):
            return
        run = self._open.setdefault(key, _OpenRun(entry.position, entry.time, 0))
        if is_due and run.due and isinstance(entry.event, Judged):
            return  # the repaired run is itself still active, so it is evaluated when it ends
        run.at, run.has_ended = entry.time, is_due
        run.due = time.time() if is_due else entry.time + self._config.settings.run_idle
        self._open.move_to_end(key)

    async def _evaluate_write(self, write: run_steps.WriteStep, look_up: LookUp) -> list[Event]:
        needs, step = self._config.needs, write.step

        def evaluate() -> list[Event]:
            steps = [*run_steps.with_a_broken_rule(self._reader, step), step]
            rulings = grading.of_write(needs.packs, steps, time_limit)
            # A rule that the new write keeps has no finding to resolve, so it needs no query.
            rulings = [one for one in rulings if one.result.standing != "kept" or one.result.step is not step]
            return rule_events.findings(self._reader, rulings, step.id, write.key, write.who, self._config.policy)

        events: list[Event] = []
        with _logging_bugs("the rules could not be evaluated on a write", write=step.id):
            find_references = partial(references.to_look_up, needs.packs, step, time_limit)
            if needs.looks_up and (wanted := await in_thread(find_references)):
                step.found = await look_up(step.server, next(iter(step.patients), None), wanted)
                detail = FollowedDetail(patients=step.patients, found=step.found)
                events.append(Followed(subject=step.id, detail=detail))
            events += await in_thread(evaluate)
        return events

    async def _evaluate_run(self, key: RunKey, run: _OpenRun) -> None:
        needs, idle = self._config.needs, self._config.settings.run_idle
        mark = self._ledger.erasures.mark()
        broken_for, is_over = set[str](), True

        def evaluate() -> list[Event]:
            nonlocal is_over
            history = run_steps.read_steps(self._reader, key, run.at, needs.has_reads)
            if history is None or not history.steps:
                return []
            now = time.time()
            is_over = not (history.is_pending or history.goes_on) and (run.has_ended or history.last + idle <= now)
            if not is_over:
                run.has_ended &= not history.goes_on
                run.due = run.due if run.has_ended else max(now + _RETRY_DELAY, history.last + idle)
                if run.evaluated_at + _MAX_IDLE_PERIODS * idle > now:
                    return []
                run.evaluated_at = now
            rulings, grades = rule_events.evaluate_run(needs.packs, history)
            if not is_over:  # a run name in constant use never ends, and must not hide a rejection
                rulings, grades = grading.rejections_before(rulings, now - idle), []
            broken_for.update(one.patient for one in rulings if one.result.standing == "broken" and one.patient)
            anchor = history.steps[0].id
            findings = rule_events.findings(self._reader, rulings, anchor, key, history.who, self._config.policy)
            return findings + rule_events.graded(self._reader, grades, history)

        if not await self._ledger.durable():
            return
        events: list[Event] = []
        with _logging_bugs("the rules could not be evaluated on a run"):
            events = await in_thread(evaluate)
        if await self._record(events, mark) and is_over:
            del self._open[key]
            self._remember_broken(key, run.at, broken_for)

    def _remember_broken(self, key: RunKey, at: float, patients: set[str]) -> None:
        """Note that this run now has a broken rule for these patients, and for no others."""
        for patient in [patient for patient, runs in self._broken.items() if key in runs and patient not in patients]:
            if self._broken[patient][key] > at - run_steps.MAX_PAUSE:  # otherwise it is an older run with this name
                del self._broken[patient][key]
            if not self._broken[patient]:
                del self._broken[patient]
        for patient in patients:
            latest = list(self._broken.get(patient, {}).items())[-_MAX_RUNS_PER_PATIENT:]
            self._broken[patient] = dict(latest) | {key: at}

    async def _record(self, events: list[Event], mark: int) -> bool:
        """Append the events, unless an erasure has run since `mark`: they could put erased data back."""
        if not self._ledger.erasures.none_since(mark):
            return False
        for event in events:
            self._ledger.append(event)
        if events:
            await self._ledger.durable()
        return True


@contextlib.contextmanager
def _logging_bugs(message: str, **extra: str) -> Iterator[None]:
    """Log an unexpected exception, so that one write or run cannot stop the rest. A failing ledger is retried."""
    try:
        yield
    except Problem:
        raise
    except Exception:
        log.exception(message, extra=extra)
