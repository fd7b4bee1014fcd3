"""Which run each piece of traffic belongs to, and when a run has ended.

A run that has ended is remembered for an hour, since its conversation may go on. Overload policy: past `MAX_RUNS`,
the run that has been silent longest is ended and forgotten.
"""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Iterable
from typing import Literal

from readback_proxy.base import overload
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.ledger.queries import run_history
from readback_proxy.ledger.storage.chain import new_id
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.net.run_names import RunNames
from readback_proxy.runs.corrections import Corrections
from readback_proxy.runs.evaluator import Evaluator
from readback_proxy.runs.recent_traffic import LIFETIME, RecentTraffic
from readback_proxy.runs.run import Correction, Run
from readback_rules import servers
from readback_rules.bounded_map import BoundedMap
from readback_rules.conversation.threads import hearing
from readback_rules.conversation.unread import Unread
from readback_rules.events import Detail, Ended, Through, exchange_of

MAX_RUNS = 5000
MAX_RUN_LENGTH = 200  # calls and texts, after which reusing the name of an ended run begins a new run
_MAX_LINKS = 48
_MAX_RESUMED = 200  # findings
_NEVER_FETCHED = "it was to be fetched later, and never came through the tap"

log = logging.getLogger("readback.runs")


class RunRegistry:
    def __init__(
        self,
        config: RuntimeConfig,
        ledger: Ledger,
        reader: Reader,
        traffic: RecentTraffic,
        evaluator: Evaluator,
        corrections: Corrections,
    ) -> None:
        self._config, self._ledger, self._reader = config, ledger, reader
        self._traffic, self._evaluator, self._corrections = traffic, evaluator, corrections
        self._idle = config.settings.run_idle
        self._all: BoundedMap[str, Run] = BoundedMap(MAX_RUNS, self._end_early)  # the longest silent comes first
        self._named: dict[str, Run] = {}
        self._links: dict[str, deque[Run]] = {}
        self._open: dict[str, Run] = {}
        # A run with a finding is resumed too, since it may yet place the missing order.
        with_findings = reader.runs_with_findings(time.time() - LIFETIME, _MAX_RESUMED)
        self._to_resume = list(dict.fromkeys([*with_findings, *reader.open_runs()]))
        self.is_resumed, evaluator.orders.awaited.is_resuming = asyncio.Event(), bool(self._to_resume)
        if not self._to_resume:
            self.is_resumed.set()

    @property
    def open(self) -> int:
        return len(self._open)

    def find(self, names: RunNames, links: Iterable[str], through: Through, since: float) -> Run:
        """Return the run for some traffic, or a new one. Links outrank a trace id, which may change per request."""
        linked = next(filter(None, map(self._links.get, links)), None)
        if names.is_named or not linked:
            run = self._named.get(names.run or "")
            if run and run.count > MAX_RUN_LENGTH and not run.is_open and not (linked and run in linked):
                run = None
        else:  # identical reruns wait on the same link, and each is as good as the other
            run = linked.popleft() if len(linked) > 1 else linked[0]
        run = run or self.index_by_name(self._add(Run(new_id(), names, through, since)))
        run.traceparent = names.traceparent or run.traceparent
        return run

    def named(self, name: str | None) -> Run | None:
        return self._named.get(name) if name else None

    def with_id(self, run_id: str) -> Run | None:
        return self._all.get(run_id)

    def linked(self, links: Iterable[str]) -> Run | None:
        return next((waiting[-1] for link in links if (waiting := self._links.get(link))), None)

    async def resume(self, run_id: str) -> Run | None:
        """Return a run, from the ledger if it is not in memory, or None if the ledger no longer has it."""
        return self._all.get(run_id) or await self._restore(run_id)

    def open_for(self, server: str, patient: str) -> Run | None:
        about = (run for run in reversed(self._open.values()) if patient in run.patients)
        return next((run for run in about if servers.on(server, patient) in self._traffic.patients_of(run)), None)

    def owed(self, answer: str) -> Run | None:
        """Return the run that waits for the background answer with this id."""
        return next((run for run in self._links.get(answer, ()) if answer in run.owed_answers), None)

    def link(self, run: Run, links: Iterable[str]) -> None:
        for link in links:
            if run not in (waiting := self._links.setdefault(link, deque())):
                waiting.append(run)
            run.links = [*(one for one in run.links if one != link), link]  # a conversation's id must not grow old
        self._unlink(run, old := [link for link in run.links[:-_MAX_LINKS] if link not in run.owed_answers])
        run.links = [link for link in run.links if link not in old]

    def touch(self, run: Run) -> None:
        run.last_seen = time.monotonic()
        if run.id not in self._all:
            self.index_by_name(self._add(run))
        self._all.move_to_end(run.id)

    def keep_open(self, run: Run, model_info: tuple[str, str] | None = None) -> None:
        """Note activity in a run. The ledger is told if that opens the run, or if its model or prompt has changed."""
        self.touch(run)
        if not run.is_open or model_info not in (None, run.model_info):
            run.is_open, run.model_info = True, model_info or run.model_info
            self._open[run.id] = run
            self._evaluator.of_talk.append(run.opened())

    def end(self, run: Run, by: Literal["answer", "transcript", "silence", "stop"]) -> None:
        if self._open.pop(run.id, None):
            if run.last_words and by in ("silence", "stop"):
                self._evaluator.extract_claims(run, run.last_words[1])
            if run.is_cut_off and by in ("silence", "stop"):
                self._evaluator.report(run, [Unread("a final message", "it was cut off, and nothing followed it")])
            run.last_words, run.is_cut_off = None, False
            run.is_open, run.ended, run.wants_recheck = False, time.monotonic(), True
            patients = tuple(self._traffic.patients_of(run))
            self._ledger.append(Ended(subject=run.id, by=by, unread=len(run.texts), detail=Detail(patients=patients)))
            self._evaluator.ended(run)

    def end_all(self) -> None:
        for run in self._all.values():
            self._give_up(run)
        for run in list(self._open.values()):
            self.end(run, "stop")

    def _give_up(self, run: Run) -> None:
        """What was to be fetched later may have reached the agent by another way."""
        if run.owed_results:
            self._evaluator.report(run, [Unread("a tool result", _NEVER_FETCHED)])
        if run.owed_answers:
            self._evaluator.report(run, [Unread("a message of the model", _NEVER_FETCHED)])

    def erase(self, patient: str, subjects: set[str]) -> None:
        self._traffic.forget(patient)
        self._corrections.erase(subjects)
        for run_id in self._all.keys() & set(map(exchange_of, subjects)):
            self._forget(self._all[run_id])

    async def recheck(self, run_id: str) -> bool:
        """Evaluate a run's findings again. Return False if the ledger no longer has the run."""
        if (run := await self.resume(run_id)) is None:
            return False
        run.wants_recheck = True
        self._evaluator.wake(run)
        await asyncio.wait(filter(None, [run.evaluation_task]))
        return True

    async def watch(self) -> None:
        """Resume the runs of the previous process. Then keep ending runs that fall silent, and forgetting old ones."""
        for run_id in self._to_resume:
            try:
                if run := await self._restore(run_id):
                    self.link(self.index_by_name(run), list(run.by_key))
                    self._evaluator.wake(run)
            except Exception:
                log.exception("a run could not be resumed", extra={"run_id": run_id})
        self.is_resumed.set()
        self._evaluator.orders.awaited.is_resuming = False
        while True:
            await asyncio.sleep(min(self._idle / 4, 1))
            now = time.monotonic()
            for run in list(self._open.values()):
                if now - run.last_seen > self._idle and not run.in_flight:
                    self.end(run, "silence")
                elif run.due is not None and now > run.due:
                    self._evaluator.wake(run)
            while self._all and now - (oldest := next(iter(self._all.values()))).last_seen > LIFETIME + self._idle:
                self._give_up(oldest)
                self._forget(oldest)
            self._traffic.expire()

    async def _restore(self, run_id: str) -> Run | None:
        await self._ledger.durable()
        history = await asyncio.to_thread(run_history.read_history, self._reader, run_id, self._config.tools)
        if (opened := history.opened) is None or (detail := opened.detail) is None or run_id in self._all:
            return self._all.get(run_id)
        run = Run.of(opened, detail)
        run.count, run.unread = history.count, history.left_unread
        run.seen |= history.spans_of_texts
        run.mention(
            dict.fromkeys(servers.bare(detail.patients), False) | dict.fromkeys(servers.bare(history.patients), True)
        )
        run.charted = history.patients
        for subject, step in history.steps.items():
            tracked = run.track(history.keys[subject], step)
            if subject not in history.weights | history.referred:
                self._evaluator.orders.awaited.expect(step)
            if step.reported:
                tracked.told_through, tracked.result_digest = {"model", "transcript"}, hearing(step.result)
            if subject in history.corrections:
                tracked.correction = Correction(history.corrections[subject], step.reported == "success")
            # A call with an id of its own may have been corrected by another sidecar.
            has_unique_id = history.keys[subject] in history.unique_keys
            tracked.is_first_hand = bool(tracked.correction or (step.reported and not has_unique_id))
        if history.unread > 0 and not history.is_closed:
            self._evaluator.report(run, [Unread("a run", "Readback was killed while a note or a message waited")])
        if not history.ended_by:
            run.is_open, self._open[run.id] = True, run
        return self._add(run)

    def index_by_name(self, run: Run) -> Run:
        if run.names.run and run.id in self._all:
            self._named[run.names.run] = run
            run.known_as.add(run.names.run)
        return run

    def _add(self, run: Run) -> Run:
        self._all[run.id] = run
        return run

    def _end_early(self, _run_id: str, run: Run) -> None:
        if run.is_open:
            overload.count("open_runs")
            self._evaluator.report(run, [Unread("a run", "it was ended early, since too many went on")])
        self._give_up(run)
        self._forget(run)

    def _forget(self, run: Run) -> None:
        run.last_words, run.is_cut_off = None, False  # it may have been erased
        self.end(run, "silence")
        self._all.pop(run.id, None)
        self._unlink(run, run.links)
        for name in run.known_as:
            if self._named.get(name) is run:
                del self._named[name]

    def _unlink(self, run: Run, links: list[str]) -> None:
        for link in links:
            if run in (waiting := self._links.get(link, deque())):
                waiting.remove(run)
            if not waiting:
                self._links.pop(link, None)
