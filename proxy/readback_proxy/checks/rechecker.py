"""Rechecks writes that went wrong: on a schedule, on request, and when another write touches the same order.

A recheck works from the ledger, so it also serves the writes of an earlier process.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Iterable
from functools import partial
from weakref import WeakValueDictionary

from readback_proxy.base.background import BackgroundTasks
from readback_proxy.checks import restoring
from readback_proxy.checks.checker import Checker
from readback_proxy.checks.conclusions import TOLD_THE_AGENT
from readback_proxy.checks.exchange import Check, Exchange
from readback_proxy.checks.later_looks import LaterLooks
from readback_proxy.checks.recheck_plans import RecheckPlans
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.credentials.credential import Credential
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Filter, Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.events import Entry, Finished, Judged, Raised, exchange_of
from readback_rules.fhir.resources import key_of, patient_of
from readback_rules.findings import resolving
from readback_rules.findings.finding import Finding
from readback_rules.verdicts import rechecks
from readback_rules.verdicts.case import Judgement
from readback_rules.verdicts.duplicates import STORED

_MAX_AT_START = 2000
_MAX_OF_PATIENT = 500
_MAX_OVERLAP = 5  # A write that ended after another may have begun this many seconds before it.

log = logging.getLogger("readback.checks")


class Rechecker:
    def __init__(
        self, config: RuntimeConfig, ledger: Ledger, reader: Reader, checker: Checker, looks: LaterLooks
    ) -> None:
        self._config, self._ledger, self._reader, self._checker = config, ledger, reader, checker
        self._later, self._looks = config.settings.later_looks, looks
        self._plans = RecheckPlans(self._later, checker.callers, looks, partial(self._queue, is_pending=False))
        self._queued: dict[str, set[str]] = {}
        self._watches = BackgroundTasks(log, "a duplicate order could not be rechecked")
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @property
    def pending(self) -> int:
        return self._watches.pending

    async def resume(self) -> None:
        """Recheck the writes that an earlier process left unsettled, which also plans their further rechecks."""
        await self._checker.has_resumed.wait()
        try:
            self._queue(await asyncio.to_thread(self._unfinished_writes) if self._later else [], is_pending=False)
        except Exception:
            log.exception("rechecks could not be read from the ledger")

    async def stop(self) -> None:
        self._plans.drop_all()
        await self._watches.cancel()

    @contextlib.asynccontextmanager
    async def restored(self, name: str, caller: Credential | None = None) -> AsyncIterator[Exchange | None]:
        """Rebuild an exchange from the ledger, and keep other rechecks away from it meanwhile."""
        async with self._locks.setdefault(name, asyncio.Lock()):
            mark = self._ledger.erasures.mark()
            await self._ledger.durable()
            entries = self._ledger.with_corrected_times(await asyncio.to_thread(self._reader.exchange, name))
            self._ledger.unredacted.restore(entries)
            caller = caller or self._plans.credential(name)
            settle = self._config.settle("observe")
            if exchange := restoring.restore_exchange(self._checker, entries, settle, self._ledger.last_gap, caller):
                exchange.erasure_mark = mark
            yield exchange

    async def recheck(self, check: Check) -> tuple[str, str | None]:
        """Recheck a write at a person's request. Return any obstacle, and what the record holds now, if known."""
        if obstacle := await self._recheck(check):
            return obstacle, None
        assert check.judgement is not None
        return await self._checker.executor.run(check, rechecks.holds_now(check.case, check.judgement))

    async def disown(self, check: Check, owner: str) -> bool:
        """Recheck a create whose search found a resource that `owner`, a write of another sidecar, really made."""
        standing = check.judgement
        if not (standing and standing.stored and rechecks.was_found_by_search(check.case, standing)):
            return False
        findings = await asyncio.to_thread(self._standing_findings, check.id)
        self._checker.recent.reattribute(key_of(standing.stored), check.id, owner)
        fresh = await self._checker.bundles.read_back(check, settled=True)
        if fresh.verdict == "unverifiable" or self._meets_an_erasure(check):
            return False
        self._revise(check, standing, fresh, findings, "what was found is another write's")
        return True

    def recheck_soon(self, write: str) -> None:
        self._queue([write], is_pending=True)

    async def _recheck(self, check: Check, is_second: bool = False) -> str:
        """Revise a write's verdict and resolve its findings, as far as the record allows. Return any obstacle."""
        standing, case = check.judgement, check.case
        if standing is None:
            return "its first check has not ended"
        findings = await asyncio.to_thread(self._standing_findings, check.id)
        self._resolve_if_told(check, standing, findings)
        if check.exchange.credential is None:
            self._plan(check, findings, is_outage=False)
            return "the caller's credential is no longer at hand, and Readback has none of its own"

        obstacle, is_outage = "", False
        if not check.repeats and rechecks.may_change(case, standing):
            fresh = await self._read_again(check, standing)
            obstacle = fresh.reason if fresh.verdict == "unverifiable" else ""
            is_outage = fresh.passing
            is_overwritten = rechecks.is_news(case, standing, fresh) and await self._is_overwritten(check, fresh)
            if revised := rechecks.revision(case, standing, fresh, is_overwritten):
                self.recheck_soon(check.id)  # That recheck makes a plan for the new verdict's findings.
                if self._meets_an_erasure(check):
                    check.judgement = revised
                    return "an erasure is under way; try again"
                self._revise(check, standing, revised, findings, f"a recheck found it {revised.verdict}")
                return ""
            if fresh.stored and key_of(fresh.stored) != case.key:  # It is not taken for this write's after all.
                self._checker.recent.release(key_of(fresh.stored), check.id)

        for finding in list(findings):
            resources = finding.detail.resources if finding.detail else ()
            why = await self._checker.executor.run(
                check, resolving.why_resolved(case, standing, finding.kind, resources)
            )
            if not why:
                continue
            if finding.kind == "not_stored" and not is_second:  # What was found may be this very write, just turned up.
                return await self._recheck(check, is_second=True)
            if self._meets_an_erasure(check):
                self._queue([check.id], is_pending=False)
            else:
                self._checker.conclusions.clear(finding.subject, check.id, "resolved", why)
                findings.remove(finding)
        self._plan(check, findings, is_outage)
        return obstacle

    def _resolve_if_told(self, check: Check, standing: Judgement, findings: list[Raised]) -> None:
        """Resolve a false error, and take it out of `findings`, once a retry has brought the agent its success."""
        answer = check.case.answer
        if answer.heard and answer.told == "success" and resolving.is_mended_by_telling(standing):
            for finding in [finding for finding in findings if finding.kind == "stored_despite_error"]:
                self._checker.conclusions.clear(finding.subject, check.id, "resolved", TOLD_THE_AGENT)
                findings.remove(finding)

    async def _read_again(self, check: Check, standing: Judgement) -> Judgement:
        case, exchange = check.case, check.exchange
        later = await asyncio.to_thread(self._later_writes, check, case.patient)
        restoring.remember(self._checker.recent, self._ledger.with_corrected_times(later))
        if not exchange.was_job_followed:
            exchange.was_job_followed = True
            await self._ask_job(exchange)
        rechecks.treat_424_as_error(case, standing)
        settled = exchange.seconds_to_settle() <= 0
        return await self._checker.bundles.read_back(check, settled)

    def _revise(self, check: Check, standing: Judgement, fresh: Judgement, findings: list[Raised], why: str) -> None:
        """Retract the findings of the old verdict, and record the new one."""
        conclusions = self._checker.conclusions
        for finding in findings:
            if finding.kind == standing.verdict != fresh.verdict:
                conclusions.clear(finding.subject, check.id, "retracted", why)
        if duplicates := conclusions.conclude(check, fresh):
            self._watches.start(conclusions.watch(check, duplicates))

    def _plan(self, check: Check, findings: list[Raised], is_outage: bool) -> None:
        if check.exchange.detail.upstream == self._checker.base.url:
            about = (key for finding in findings if finding.detail for key in finding.detail.resources)
            self._plans.update(check, about, [finding.severity for finding in findings], is_outage)

    async def _ask_job(self, exchange: Exchange) -> None:
        """Ask once for the result of a restored exchange's job, and apply it if the job has ended."""
        jobs = self._checker.jobs
        waiting = next((check for check in exchange.checks if check.case.answer.job), None)
        if waiting and isinstance(found := await jobs.ask(waiting), Finished):
            if not self._meets_an_erasure(waiting):
                jobs.record(exchange, found)
            exchange.finish(found)

    async def _is_overwritten(self, check: Check, fresh: Judgement) -> bool:
        """Ask the open writes first and the ledger after, so that a write which ends meanwhile is in one of them."""
        key = key_of(fresh.stored) if fresh.stored else check.case.key or ""
        concurrent = await self._checker.concurrent_writes.concurrent(check, key)
        await self._ledger.durable()
        later = await asyncio.to_thread(self._later_writes, check, check.case.patient or patient_of(fresh.stored))
        return rechecks.is_overwritten(check.case, key, concurrent, self._ledger.with_corrected_times(later))

    def _meets_an_erasure(self, check: Check) -> bool:
        """Whether an erasure overlaps this recheck. What was read before the erasure ended must not be written back."""
        return not self._ledger.erasures.none_since(check.exchange.erasure_mark)

    def on_conclusion(self, check: Check, findings: list[Finding]) -> None:
        """Recheck the earlier writes that this one may have mended, and plan its own rechecks."""
        if self._looks.is_stopped:
            return
        verdict = check.judgement and check.judgement.verdict
        if verdict in STORED:
            self._queue(self._plans.affected_by(check), is_pending=True)
        if findings or verdict == "rejected":
            standing = [finding for finding in findings if not finding.suppressed_by]
            about = (key for finding in standing for key in finding.resources)
            is_outage = bool(check.judgement and check.judgement.passing)
            self._plans.update(check, about, [finding.severity for finding in standing], is_outage)
            if standing and verdict == "not_stored" and self._later:  # The agent may have ordered again meanwhile.
                self.recheck_soon(check.id)

    def _queue(self, writes: Iterable[str], is_pending: bool) -> None:
        for write in list(writes):
            self._queued.setdefault(exchange := exchange_of(write), set()).add(write)
            self._looks.now(exchange, partial(self._work, exchange), is_pending=is_pending)

    async def _work(self, name: str) -> None:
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
        return [finding for finding in raised.values() if not finding.is_of_order]  # Following sees to those.

    def _later_writes(self, check: Check, patient: str | None) -> list[Entry]:
        """Return the verdicts on the patient's later writes, some of which `Recent` may have forgotten."""
        if patient is None:
            return []
        since = int(check.id[:8], 16) - _MAX_OVERLAP  # An id begins with its Unix time, in hexadecimal.
        found = self._reader.writes(Filter(patient=patient), 0, _MAX_OF_PATIENT, newest=True)
        others = [write for _, write in found if write != check.id and int(write[:8], 16) >= since]
        return [entry for entry in self._reader.about(others, WITH_BLOBS) if isinstance(entry.event, Judged)]
