"""Later looks at what went wrong: on a schedule, on request, and when another write touches the same order.

A revisit works from the ledger, so it also serves the writes of an earlier process.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Coroutine, Iterable
from typing import Any
from weakref import WeakValueDictionary

from readback_proxy.checks import restoring
from readback_proxy.checks.checker import Checker
from readback_proxy.checks.conclusions import TOLD_THE_AGENT
from readback_proxy.checks.exchange import Check, Exchange
from readback_proxy.checks.recheck_plans import RecheckPlans
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.credentials.caller import Credential
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Filter, Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.events import Entry, Finished, Judged, Raised, exchange_of
from readback_rules.fhir.resources import key_of, patient_of
from readback_rules.findings import resolving
from readback_rules.findings.building import Finding
from readback_rules.verdicts import rechecks
from readback_rules.verdicts.case import Judgement
from readback_rules.verdicts.check import check as read_back
from readback_rules.verdicts.duplicates import STORED

MAX_AT_ONCE = 4
_MAX_AT_START = 2000
_MAX_OF_PATIENT = 500
_MAX_OVERLAP = 5  # seconds by which a write that ended after another may have begun before it

log = logging.getLogger("readback.checks")


class Rechecker:
    def __init__(self, config: RuntimeConfig, ledger: Ledger, reader: Reader, checker: Checker) -> None:
        self.pending = 0  # those that a write has set off
        self._config, self._ledger, self._reader, self._checker = config, ledger, reader, checker
        self._later = config.settings.later_looks
        self._plans = RecheckPlans(self._later, checker.callers, lambda writes: self._queue(writes, is_pending=False))
        self._queued: dict[str, set[str]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._slots = asyncio.Semaphore(MAX_AT_ONCE)
        self._is_stopped = False

    async def resume(self) -> None:
        """Plan again what an earlier process had planned, beginning with a look."""
        await self._checker.has_resumed.wait()
        try:
            self._queue(await asyncio.to_thread(self._unfinished_writes) if self._later else [], is_pending=False)
        except Exception:
            log.exception("later looks could not be read from the ledger")

    async def stop(self) -> None:
        self._is_stopped = True
        self._plans.drop_all()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    @contextlib.asynccontextmanager
    async def restored(self, name: str, caller: Credential | None = None) -> AsyncIterator[Exchange | None]:
        """An exchange as the ledger has it, which nothing else revisits meanwhile."""
        async with self._locks.setdefault(name, asyncio.Lock()):
            mark = self._ledger.erasures.mark()
            await self._ledger.durable()
            entries = self._ledger.by_the_present_clock(await asyncio.to_thread(self._reader.exchange, name))
            self._ledger.unredacted.restore(entries)
            caller = caller or self._plans.credential(name)
            settle = self._config.settle("observe")
            if exchange := restoring.restored(self._checker, entries, settle, self._ledger.last_gap, caller):
                exchange.erasure_mark = mark
            yield exchange

    async def _recheck(self, check: Check, is_second: bool = False) -> str:
        """Revise a write's verdict and settle its findings, as far as the record allows. Say what stood in the way."""
        standing, case, conclusions = check.judgement, check.case, self._checker.conclusions
        if standing is None:
            return "its first check has not ended"
        findings, obstacle, is_outage = await asyncio.to_thread(self._standing_findings, check.id), "", False
        if case.answer.heard and case.answer.told == "success" and resolving.is_mended_by_telling(standing):
            for finding in [finding for finding in findings if finding.kind == "stored_despite_error"]:
                conclusions.clear(finding.subject, check.id, "resolved", TOLD_THE_AGENT)
                findings.remove(finding)
        if check.exchange.credential is None:
            self._plan(check, findings, is_outage)
            return "the caller's credential is no longer at hand, and Readback has none of its own"
        if not check.repeats and rechecks.may_change(case, standing):
            later = await asyncio.to_thread(self._later_writes, check, case.patient)
            restoring.remember(self._checker.recent, self._ledger.by_the_present_clock(later))
            if not check.exchange.was_job_followed:
                check.exchange.was_job_followed = True
                await self._ask_job(check.exchange)
            rechecks.treat_424_as_error(case, standing)
            settled = time.monotonic() - (check.exchange.ended or 0) >= check.exchange.settle
            fresh = await self._checker.executor.run(check, read_back(case, settled), settled)
            obstacle, is_outage = fresh.reason if fresh.verdict == "unverifiable" else "", fresh.passing
            is_news = rechecks.is_news(case, standing, fresh)
            if is_news and rechecks.revises(case, standing, fresh, await self._is_overwritten(check, fresh)):
                self._queue([check.id], is_pending=True)  # which plans for the findings that stand from now on
                if self._meets_an_erasure(check):
                    check.judgement = fresh
                    return "an erasure is under way; try again"
                for finding in (finding for finding in findings if finding.kind == standing.verdict):
                    conclusions.clear(finding.subject, check.id, "retracted", f"a later look found it {fresh.verdict}")
                if duplicates := conclusions.conclude(check, fresh):
                    self._start(conclusions.watch(check, duplicates), is_pending=True)
                return ""

        for finding in list(findings):
            resources = finding.detail.resources if finding.detail else ()
            why = await self._checker.executor.run(check, resolving.look(case, standing, finding.kind, resources))
            if why and finding.kind == "not_stored" and not is_second:  # it may be this very write, just turned up
                return await self._recheck(check, is_second=True)
            if why and self._meets_an_erasure(check):
                self._queue([check.id], is_pending=False)
            elif why:
                conclusions.clear(finding.subject, check.id, "resolved", why)
                findings.remove(finding)
        self._plan(check, findings, is_outage)
        return obstacle

    async def recheck(self, check: Check) -> tuple[str, str | None]:
        """A revisit that a person asked for. Also say what the record holds now, where that can be read."""
        if obstacle := await self._recheck(check):
            return obstacle, None
        assert check.judgement is not None
        return await self._checker.executor.run(check, rechecks.holds_now(check.case, check.judgement))

    async def disown(self, check: Check, owner: str) -> bool:
        """Look again for a create whose search found a resource that another sidecar's write made."""
        standing, conclusions = check.judgement, self._checker.conclusions
        if not (standing and standing.stored and rechecks.was_found_by_search(check.case, standing)):
            return False
        findings = await asyncio.to_thread(self._standing_findings, check.id)
        self._checker.recent.release(key := key_of(standing.stored), check.id)
        self._checker.recent.attribute(key, owner)
        fresh = await self._checker.executor.run(check, read_back(check.case, True), True)
        if fresh.verdict == "unverifiable" or self._meets_an_erasure(check):
            return False
        for finding in (finding for finding in findings if finding.kind == standing.verdict != fresh.verdict):
            conclusions.clear(finding.subject, check.id, "retracted", "what was found is another write's")
        if duplicates := conclusions.conclude(check, fresh):
            self._start(conclusions.watch(check, duplicates), is_pending=True)
        return True

    def recheck_soon(self, write: str) -> None:
        self._queue([write], is_pending=True)

    def _plan(self, check: Check, findings: list[Raised], is_outage: bool) -> None:
        if check.exchange.detail.upstream == self._checker.base.url:
            about = (key for finding in findings if finding.detail for key in finding.detail.resources)
            self._plans.update(check, about, [finding.severity for finding in findings], is_outage)

    async def _ask_job(self, exchange: Exchange) -> None:
        """Take in the result that a restored exchange's job has by now."""
        waiting, jobs = next((check for check in exchange.checks if check.case.answer.job), None), self._checker.jobs
        if waiting and isinstance(found := await jobs.ask(waiting), Finished):
            if not self._meets_an_erasure(waiting):
                jobs.record(exchange, found)
            exchange.finish(found)

    async def _is_overwritten(self, check: Check, fresh: Judgement) -> bool:
        """Whether another write through the proxy may have made what a later look found.

        Open writes are asked first and the ledger after, so that one which ends meanwhile is in one of them.
        """
        key = key_of(fresh.stored) if fresh.stored else check.case.key or ""
        actions = [
            other.action for other in await self._checker.concurrent_writes.concurrent(check, key) if other.came_after
        ]
        await self._ledger.durable()
        later = await asyncio.to_thread(self._later_writes, check, check.case.patient or patient_of(fresh.stored))
        for entry in self._ledger.by_the_present_clock(later):
            if isinstance(event := entry.event, Judged) and event.verdict in (*STORED, "unverifiable") and event.detail:
                is_later = entry.time - event.seconds > check.case.sent_at
                actions += [event.action] * (is_later and f"{event.resource_type}/{event.detail.resource_id}" == key)
        return "create" in actions if check.case.write.action == "create" else bool(actions)

    def _meets_an_erasure(self, check: Check) -> bool:
        """What was read before an erasure ended must not be written back."""
        return not self._ledger.erasures.none_since(check.exchange.erasure_mark)

    def on_conclusion(self, check: Check, findings: list[Finding]) -> None:
        if self._is_stopped:
            return
        verdict = check.judgement and check.judgement.verdict
        if verdict in STORED and (affected := self._plans.affected_by(check)):
            self._queue(affected, is_pending=True)
        if findings or verdict == "rejected":
            standing = [finding for finding in findings if not finding.suppressed_by]
            about = (key for finding in standing for key in finding.resources)
            self._plans.update(
                check,
                about,
                [finding.severity for finding in standing],
                bool(check.judgement and check.judgement.passing),
            )
            if standing and verdict == "not_stored" and self._later:  # the agent may have noticed meanwhile
                self._queue([check.id], is_pending=True)

    def _queue(self, writes: Iterable[str], is_pending: bool) -> None:
        for write in list(writes):
            if (exchange := exchange_of(write)) not in self._queued:
                self._queued[exchange] = set()
                self._start(self._work(exchange), is_pending)
            self._queued[exchange].add(write)

    def _start(self, work: Coroutine[Any, Any, None], is_pending: bool) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            self.pending -= is_pending
            if not task.cancelled() and (error := task.exception()):
                log.error("a later look failed", exc_info=error)

        self.pending += is_pending
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(finished)

    async def _work(self, name: str) -> None:
        async with self._slots:
            await self._ledger.durable_at_last()  # or else the look would find no write, and be given up
            await self._ledger.erasures.wait()
            writes = self._queued.pop(name)
            async with self.restored(name) as exchange:
                for check in exchange.checks if exchange else ():
                    if check.id in writes:
                        await self._recheck(check)
        if exchange is None:
            self._plans.drop(name)

    def _unfinished_writes(self) -> list[str]:
        reader = self._reader
        since = reader.position_before(time.time() - 2 * max(self._later), reader.last_position())
        writes = reader.unsettled_writes(("critical", "warning"), _MAX_AT_START)
        for verdict in ("not_stored", "rejected", "unverifiable"):
            found = reader.writes(Filter(equal=(("verdict", verdict),)), since, _MAX_AT_START, newest=True)
            writes += [write for _, write in found]
        return writes

    def _standing_findings(self, write: str) -> list[Raised]:
        entries = self._reader.about([finding for _, finding in self._reader.uncleared([write])])
        raised = {e.event.subject: e.event for e in entries if isinstance(e.event, Raised) and e.event.write == write}
        return list(raised.values())

    def _later_writes(self, check: Check, patient: str | None) -> list[Entry]:
        """The verdicts on the patient's other writes, of which memory may have forgotten some."""
        if patient is None:
            return []
        found = self._reader.writes(Filter(patient=patient), 0, _MAX_OF_PATIENT, newest=True)
        others = [
            write
            for _, write in found
            if write != check.id and int(write[:8], 16) >= int(check.id[:8], 16) - _MAX_OVERLAP
        ]
        return [entry for entry in self._reader.about(others, WITH_BLOBS) if isinstance(entry.event, Judged)]
