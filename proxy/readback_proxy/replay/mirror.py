"""Mirrors live traffic to the shadow server: one request at a time, in the order in which they ended.

Overload policy: past `CAPACITY` waiting requests, or `MAX_HELD` bytes of answers, a new one is dropped and counted.
What a dropped write touched is left out of later comparisons. The agent never waits.
"""

import asyncio
import contextlib
import logging
import time
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from readback_proxy.checks.exchange import Exchange
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.ledger.storage.chain import new_id
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.net.delivery import Delivery
from readback_proxy.net.run_names import RunNames
from readback_proxy.replay import recorded_exchanges
from readback_proxy.replay.findings import ReplayFindings
from readback_proxy.replay.shadow import UNPROVEN, MirrorResult, Shadow, ShadowIsTheRecord
from readback_rules.bounded_map import BoundedMap
from readback_rules.events import MirrorDetail, Mirrored, Verdict
from readback_rules.fhir import bodies, formats, urls
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.resources import patient_of, version_of
from readback_rules.replay import divergences, mirroring
from readback_rules.replay.mirroring import MirroredWrite
from readback_rules.verdicts.case import Case

CAPACITY = 2000
MAX_HELD = 32 * 2**20
MAX_READ_BYTES = 2**20
_MAX_RECENT = 2000
_MAX_UNPROVEN = 100

log = logging.getLogger("readback.replay")


class _Read(NamedTuple):
    route: list[str]
    query: str
    status: int
    body: bytes
    encoding: str
    began: float
    ended: float


class _Job(NamedTuple):
    names: RunNames
    erasure_mark: int
    read: _Read | None = None
    exchange: str = ""
    verdicts: tuple[asyncio.Event, ...] = ()
    if_dropped: MirrorDetail | None = None


class _RecentWrite:
    """A write that may be concurrent with a mirrored read."""

    def __init__(self, exchange: Exchange) -> None:
        self.began, self.ended = exchange.sent, float("inf")
        self.has_ended = asyncio.Event()
        self.versions: dict[str, str | None] = {}


def _before_verdict(case: Case) -> MirroredWrite:
    """Describe a write by its answer alone."""
    write, answer = case.write, case.answer
    resource_id = answer.resource_id or write.resource_id
    key = f"{write.resource_type}/{resource_id}" if resource_id else ""
    verdict: Verdict | None = "rejected" if answer.refused else None
    return MirroredWrite(id="", write=write, answer=answer, verdict=verdict, stored=None, key=key, patient=case.patient)


class Mirror:
    def __init__(self, config: RuntimeConfig, ledger: Ledger, reader: Reader, raise_finding: ReplayFindings) -> None:
        self.is_stopped = False
        self._config, self._ledger, self._reader, self._raise_finding = config, ledger, reader, raise_finding
        self._opened_at = ledger.committed
        upstream = Base(config.settings.upstream, config.settings.upstream_aliases)
        self._shadow = Shadow(config.settings, upstream.names, config.settle("observe"))
        self._jobs: deque[_Job] = deque()
        # The order of refused writes does not matter, so they can wait here until the shadow is proved separate.
        self._unproven: list[_Job] = []
        self._recent = BoundedMap[str, _RecentWrite](_MAX_RECENT, on_drop=lambda _, write: write.has_ended.set())
        self._has_work = asyncio.Event()
        self._held_bytes, self._last_write = 0, float("-inf")

    @property
    def pending(self) -> int:
        return len(self._jobs)

    def sending(self, exchange: Exchange) -> None:
        self._recent[exchange.id] = _RecentWrite(exchange)

    def wrote(self, exchange: Exchange, names: RunNames) -> None:
        writes = [_before_verdict(check.case) for check in exchange.checks]
        if recent := self._recent.get(exchange.id):
            recent.versions = {one.key: one.answer.version for one in writes if one.key and not one.answer.refused}
            recent.ended = time.monotonic()
            recent.has_ended.set()
        if self._is_wanted(one.patient for one in writes):
            verdicts = tuple(check.is_concluded for check in exchange.checks)
            mark = self._ledger.erasures.mark()
            self._enqueue(_Job(names, mark, None, exchange.id, verdicts, if_dropped=mirroring.unsent(writes)))

    def read(
        self, route: list[str], query: str, delivery: Delivery, began: float, patients: Iterable[str], names: RunNames
    ) -> None:
        route, status = [part for part in route if part != "_search"], delivery.status or 0
        if self._is_wanted(patients) and mirroring.is_comparable(route, query, status) and not delivery.failure:
            body, encoding = b"".join(delivery.kept), delivery.headers.get("Content-Encoding", "")
            read = _Read(route, urls.standard_parameters(query), status, body, encoding, began, time.monotonic())
            self._enqueue(_Job(names, self._ledger.erasures.mark(), read))

    async def work(self) -> None:
        known, unfinished = await asyncio.to_thread(
            recorded_exchanges.mirror_backlog, self._reader, self._shadow.base.url, self._opened_at
        )
        for detail in known:
            self._shadow.ids.learn(detail)
        for exchange, original in unfinished:
            if self._is_wanted(one.patient for one in original.writes):
                names = RunNames(original.run, None, "", "")
                lost = mirroring.unsent(original.writes, may_have_arrived=True)
                self._drop(_Job(names, self._ledger.erasures.mark(), exchange=exchange, if_dropped=lost))
        while True:
            await self._has_work.wait()
            job = self._jobs[0]
            if self.is_stopped or self._config.mode == "passthrough":
                self._drop(job)
            else:
                await self._perform(job)
            self._held_bytes -= len(job.read.body) if job.read else 0
            self._jobs.popleft()
            if self._shadow.is_separate:
                self._jobs += self._unproven
                self._unproven.clear()
            if not self._jobs:
                self._has_work.clear()

    async def stop(self) -> None:
        for job in (*self._jobs, *self._unproven):
            self._drop(job)
        self._jobs.clear()
        await self._shadow.close()

    async def _perform(self, job: _Job) -> None:
        for verdict in job.verdicts:
            await verdict.wait()
        mark = await self._ledger.erasures.wait()
        if job.read:  # its answer has been in memory since it was queued, whereas a write is loaded from the ledger now
            mark = job.erasure_mark
        try:
            result = await (self._read(job.read) if job.read else self._write(job))
        except ShadowIsTheRecord as problem:
            log.error("the mirror has stopped", extra={"problem": str(problem)})
            self.is_stopped, result = True, MirrorResult("skipped", MirrorDetail(why=str(problem)))
        except Exception:
            log.exception("a request could not be mirrored")
            result = MirrorResult("failed", MirrorDetail())
        await self._ledger.erasures.wait()
        if result:
            result = self._unless_erased(result, mark)
            await self._raise_findings(result, self._record(job, result), job.names)

    def _is_wanted(self, patients: Iterable[str | None]) -> bool:
        named, share = list(filter(None, patients)), self._config.settings.shadow_sample
        return share > 0 and (not named or any(mirroring.is_sampled(one, share, self._ledger.name) for one in named))

    def _enqueue(self, job: _Job) -> None:
        size = len(job.read.body) if job.read else 0
        if self.is_stopped or len(self._jobs) >= CAPACITY or (size and self._held_bytes + size > MAX_HELD):
            self._drop(job)
        else:
            self._held_bytes += size
            self._jobs.append(job)
            self._has_work.set()

    def _drop(self, job: _Job) -> None:
        detail = job.if_dropped or MirrorDetail()
        detail.shadow = self._shadow.base.url
        self._shadow.ids.learn(detail)
        self._record(job, self._unless_erased(MirrorResult("dropped", detail), job.erasure_mark))

    def _unless_erased(self, result: MirrorResult, mark: int) -> MirrorResult:
        """Keep only the outcome if an erasure has run since `mark`, since the rest may hold the erased data."""
        return result if self._ledger.erasures.none_since(mark) else MirrorResult(result.outcome, MirrorDetail())

    async def _write(self, job: _Job) -> MirrorResult | None:
        await self._ledger.durable()
        if not (original := await asyncio.to_thread(recorded_exchanges.load, self._reader, job.exchange)):
            return MirrorResult("skipped", MirrorDetail(why="the ledger does not hold the request"))
        patients = tuple(dict.fromkeys(one.patient for one in original.writes if one.patient))
        if not self._is_wanted(patients):
            return None
        if all(self._is_wanted([patient]) for patient in patients):
            result, self._last_write = await self._shadow.write(original), time.monotonic()
        else:
            result = self._shadow.unsent(original, "skipped", "some of its patients are not sampled")
        is_refused = not any(one.took_effect for one in original.writes)
        if result.detail.why == UNPROVEN and is_refused and len(self._unproven) < _MAX_UNPROVEN:
            self._unproven.append(job)
            return None
        result.detail.patients = patients
        return result

    async def _read(self, read: _Read) -> MirrorResult | None:
        content = None
        with contextlib.suppress(bodies.Unreadable):
            content = formats.parse(read.body, "", read.encoding)
        if read.status == 200 and not isinstance(content, dict):
            return MirrorResult("skipped", MirrorDetail(why="the answer is too long, or unreadable"))
        shown = divergences.resources(content, self._shadow.ids, False)
        if not all(self._is_wanted([patient_of(resource)]) for resource in shown.values()):
            return None
        # A resource proves nothing if it was written during the read, or if the record did not show the write yet.
        settle, unsure = self._config.settle("observe"), set[str]()
        nearby = [one for one in self._recent.values() if one.began < read.ended and one.ended > read.began - settle]
        for write in nearby:
            await write.has_ended.wait()
            for key, version in write.versions.items():
                if write.ended > read.began or key not in shown or version_of(shown[key]) != version:
                    unsure.add(key)
        may_lag = time.monotonic() - self._last_write < min(settle, 2)

        def is_left_out(key: str, patient: str | None) -> bool:
            return key in unsure or not self._is_wanted([patient])

        return await self._shadow.read(read.route, read.query, (read.status, content), is_left_out, may_lag)

    def _record(self, job: _Job, result: MirrorResult) -> str:
        names = job.names
        event = Mirrored(
            subject=new_id(),
            outcome=result.outcome,
            exchange=job.exchange or None,
            agent=names.agent,
            agent_version=names.agent_version,
            detail=result.detail if job.exchange or result.detail.why else None,
        )
        self._ledger.append(event)
        if result.outcome == "failed":
            log.warning("a request could not be mirrored", extra={"cause": result.detail.why})
        return event.subject

    async def _raise_findings(self, result: MirrorResult, replay: str, names: RunNames) -> None:
        mark = self._ledger.erasures.mark()
        for number, found in enumerate(result.divergences):  # each needs its own number to get its own finding id
            if self._ledger.erasures.none_since(mark):
                await self._raise_finding(found.violation(), found.cause, f"{replay}.{number}", names)
