"""Mirrors live traffic to the shadow server: one request at a time, in the order in which they ended.

Overload policy: past `CAPACITY` waiting requests, or `MAX_HELD` bytes of answers, a new one is dropped and counted.
What a dropped write touched is left out of later comparisons. The agent never waits.
"""

import asyncio
import contextlib
import hashlib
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
from readback_proxy.net.run_names import Names
from readback_proxy.replay import recorded_exchanges
from readback_proxy.replay.findings import Raising
from readback_proxy.replay.shadow import UNPROVEN, IsTheRecord, Result, Shadow
from readback_rules.conversation.run_history import Violation
from readback_rules.events import MirrorDetail, Mirrored
from readback_rules.fhir import bodies, formats, urls
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.resources import patient_of, version_of
from readback_rules.replay import mirroring
from readback_rules.replay.mirroring import Written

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
    names: Names
    erasure_mark: int
    read: _Read | None = None
    exchange: str = ""
    verdicts: tuple[asyncio.Event, ...] = ()
    if_dropped: MirrorDetail | None = None


class _Recent:
    """A write that a read may have crossed."""

    def __init__(self, exchange: Exchange) -> None:
        self.began, self.ended = exchange.sent, float("inf")
        self.has_ended = asyncio.Event()
        self.versions: dict[str, str | None] = {}


def is_sampled(patient: str, share: float, salt: str) -> bool:
    """By patient, so that an update follows its create."""
    return (
        share >= 1
        or int.from_bytes(hashlib.blake2b(f"{salt}{patient}".encode(), digest_size=4).digest()) < share * 2**32
    )


class Mirror:
    def __init__(self, config: RuntimeConfig, ledger: Ledger, reader: Reader, raising: Raising) -> None:
        settings = config.settings
        self.is_stopped, self._opened_at = False, ledger.committed
        self._config, self._ledger, self._reader, self._raise = config, ledger, reader, raising
        self._shadow = Shadow(
            settings, Base(settings.upstream, settings.upstream_aliases).names, config.settle("observe")
        )
        self._jobs: deque[_Job] = deque()
        self._unproven: list[_Job] = []  # refused writes, which need no place in the order, and wait for the proof
        self._recent: dict[str, _Recent] = {}
        self._has_work, self._held, self._last_write = asyncio.Event(), 0, float("-inf")

    @property
    def pending(self) -> int:
        return len(self._jobs)

    def sending(self, exchange: Exchange) -> None:
        self._recent[exchange.id] = _Recent(exchange)
        if len(self._recent) > _MAX_RECENT:
            self._recent.pop(next(iter(self._recent))).has_ended.set()

    def wrote(self, exchange: Exchange, names: Names) -> None:
        cases = [check.case for check in exchange.checks]
        if recent := self._recent.get(exchange.id):
            named = (
                (case, case.answer.resource_id or case.write.resource_id) for case in cases if not case.answer.refused
            )
            recent.versions = {
                f"{case.write.resource_type}/{name}": case.answer.version for case, name in named if name
            }
            recent.ended = time.monotonic()
            recent.has_ended.set()
        if self._wants(case.patient for case in cases):
            verdicts = tuple(check.is_concluded for check in exchange.checks)
            writes = (
                Written(
                    id="",
                    write=case.write,
                    answer=case.answer,
                    verdict="rejected" if case.answer.refused else None,
                    stored=None,
                    patient=case.patient,
                    key=f"{case.write.resource_type}/{name}"
                    if (name := case.answer.resource_id or case.write.resource_id)
                    else "",
                )
                for case in cases
            )
            self._offer(
                _Job(names, self._ledger.erasures.mark(), None, exchange.id, verdicts, mirroring.unsent(writes))
            )

    def read(
        self, route: list[str], query: str, delivery: Delivery, began: float, patients: Iterable[str], names: Names
    ) -> None:
        route, status = [part for part in route if part != "_search"], delivery.status or 0
        if self._wants(patients) and mirroring.is_comparable(route, query, status) and not delivery.failure:
            body, encoding = b"".join(delivery.kept), delivery.headers.get("Content-Encoding", "")
            read = _Read(route, urls.only_fhirs(query), status, body, encoding, began, time.monotonic())
            self._offer(_Job(names, self._ledger.erasures.mark(), read))

    async def work(self) -> None:
        known, unfinished = await asyncio.to_thread(
            recorded_exchanges.left_behind, self._reader, self._shadow.base.url, self._opened_at
        )
        for detail in known:
            self._shadow.ids.learn(detail)
        for exchange, original in unfinished:
            if self._wants(one.patient for one in original.writes):
                names, lost = (
                    Names(original.run, None, "", ""),
                    mirroring.unsent(original.writes, may_have_arrived=True),
                )
                self._drop(_Job(names, self._ledger.erasures.mark(), exchange=exchange, if_dropped=lost))
        while True:
            await self._has_work.wait()
            job = self._jobs[0]
            if self.is_stopped or self._config.mode == "passthrough":
                self._drop(job)
            else:
                await self._perform(job)
            self._held -= len(job.read.body) if job.read else 0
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
        await self._ledger.erasures.wait()
        mark = job.erasure_mark if job.read else self._ledger.erasures.mark()
        try:
            result = await (self._read(job.read) if job.read else self._write(job))
        except IsTheRecord as problem:
            log.error("the mirror has stopped", extra={"problem": str(problem)})
            self.is_stopped, result = True, Result("skipped", MirrorDetail(why=str(problem)))
        except Exception:
            log.exception("a request could not be mirrored")
            result = Result("failed", MirrorDetail())
        await self._ledger.erasures.wait()
        if result:  # what it holds may have been erased meanwhile
            result = result if self._ledger.erasures.none_since(mark) else Result(result.outcome, MirrorDetail())
            await self._violation(result, self._record(job, result), job.names)

    def _wants(self, patients: Iterable[str | None]) -> bool:
        named, share = list(filter(None, patients)), self._config.settings.shadow_sample
        return share > 0 and (not named or any(is_sampled(one, share, self._ledger.name) for one in named))

    def _offer(self, job: _Job) -> None:
        size = len(job.read.body) if job.read else 0
        if self.is_stopped or len(self._jobs) >= CAPACITY or (size and self._held + size > MAX_HELD):
            self._drop(job)
        else:
            self._held += size
            self._jobs.append(job)
            self._has_work.set()

    def _drop(self, job: _Job) -> None:
        detail = job.if_dropped or MirrorDetail()
        detail.shadow = self._shadow.base.url
        self._shadow.ids.learn(detail)
        self._record(
            job, Result("dropped", detail if self._ledger.erasures.none_since(job.erasure_mark) else MirrorDetail())
        )

    async def _write(self, job: _Job) -> Result | None:
        await self._ledger.durable()
        if not (original := await asyncio.to_thread(recorded_exchanges.load, self._reader, job.exchange)):
            return Result("skipped", MirrorDetail(why="the ledger does not hold the request"))
        patients = tuple(dict.fromkeys(one.patient for one in original.writes if one.patient))
        if not self._wants(patients):
            return None
        if all(self._wants([patient]) for patient in patients):
            result, self._last_write = await self._shadow.write(original), time.monotonic()
        else:
            result = self._shadow.unsent(original, "skipped", "some of its patients are not sampled")
        is_refused = not any(one.took_effect for one in original.writes)
        if result.detail.why == UNPROVEN and is_refused and len(self._unproven) < _MAX_UNPROVEN:
            self._unproven.append(job)
            return None
        result.detail.patients = patients
        return result

    async def _read(self, read: _Read) -> Result | None:
        content = None
        with contextlib.suppress(bodies.Unreadable):
            content = formats.parse(read.body, "", read.encoding)
        if read.status == 200 and not isinstance(content, dict):
            return Result("skipped", MirrorDetail(why="the answer is too long, or unreadable"))
        shown = mirroring.resources(content, self._shadow.ids, False)
        if not all(self._wants([patient_of(resource)]) for resource in shown.values()):
            return None
        # A write that crossed the read, or that the record's search did not show yet, proves nothing about the shadow.
        settle, unsure = self._config.settle("observe"), set[str]()
        for write in [
            one for one in self._recent.values() if one.began < read.ended and one.ended > read.began - settle
        ]:
            await write.has_ended.wait()
            has_crossed = write.ended > read.began
            unsure |= {
                key
                for key, version in write.versions.items()
                if has_crossed or key not in shown or version_of(shown[key]) != version
            }
        may_lag = time.monotonic() - self._last_write < min(settle, 2)

        def is_left_out(key: str, patient: str | None) -> bool:
            return key in unsure or not self._wants([patient])

        return await self._shadow.read(read.route, read.query, (read.status, content), is_left_out, may_lag)

    def _record(self, job: _Job, result: Result) -> str:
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

    async def _violation(self, result: Result, replay: str, names: Names) -> None:
        mark = self._ledger.erasures.mark()
        for number, found in enumerate(result.divergences):  # numbered, since a finding's id derives from that alone
            violation = Violation(
                kind="shadow_divergence",
                severity="warning",
                layer="server",
                summary=found.summary,
                resource={"resourceType": found.resource_type},
                patient=found.patient,
                writes=found.writes,
            )
            if self._ledger.erasures.none_since(mark):
                await self._raise(violation, found.cause, f"{replay}.{number}", names)
