"""Takes each write from its request to its verdict and findings.

Overload policy: with more than `MOST_OPEN` writes or `MOST_BYTES` of requests awaiting a verdict, further writes
are recorded and forwarded as ever, and are `unverifiable` at once, with that reason.
"""

import asyncio
import logging
import time
from collections.abc import Coroutine
from typing import Any, TypeVar

from readback_proxy.checks.credentials import Credential, without_secrets
from readback_proxy.checks.exchange import Check, Exchange
from readback_proxy.checks.reads import Reads
from readback_proxy.checks.rivals import Rivals
from readback_proxy.ledger.writer import Ledger
from readback_proxy.settings import Settings
from readback_rules.events import Answered, Requested, WatchEnded
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.writes import ACTIONS, READ_ONLY_OPERATIONS, Intent, Write, read_intent
from readback_rules.findings import raising
from readback_rules.findings.raising import Finding
from readback_rules.verdicts import duplicates, earlier, schedule
from readback_rules.verdicts.by_id import version_key
from readback_rules.verdicts.case import Claim, Judgement, Read, Reply, Steps
from readback_rules.verdicts.check import check as look
from readback_rules.verdicts.check import without_a_look
from readback_rules.verdicts.recent import Order, Recent

EARLIER_TIMEOUT = 0.25
MOST_OPEN = 20_000
MOST_BYTES = 256 * 2**20

T = TypeVar("T")
log = logging.getLogger("readback.checks")


def _doubt(reason: str) -> Judgement:
    return Judgement("unverifiable", reason, layer="proxy")


class Checker:
    def __init__(self, settings: Settings, ledger: Ledger, reads: Reads) -> None:
        self.base = Base(settings.upstream, settings.upstream_aliases)
        self.recent = Recent()
        self.remembers = asyncio.Event()  # set once `recent` holds what came before this process
        self.pending = 0
        self.severities = settings.severities
        self._settings, self._ledger, self._reads = settings, ledger, reads
        self._read_only = READ_ONLY_OPERATIONS | {"$" + name.lstrip("$") for name in settings.read_only_operations}
        self._rivals = Rivals(self.recent)
        self._tasks: set[asyncio.Task[None]] = set()
        self._bytes = 0

    def open(self, requested: Requested, credential: Credential) -> Exchange | None:
        """Record a request's writes; None if it holds none."""
        intent = self.intent_of(requested)
        if not intent.writes:
            return None
        exchange = Exchange(requested, intent, self.base, credential, time.time())
        self._ledger.append(requested)
        for check in exchange.checks:
            self._ledger.append(check.intended())
        self.pending += len(exchange.checks)
        self._rivals.sent(exchange)
        return exchange

    def intent_of(self, requested: Requested) -> Intent:
        assert requested.detail is not None
        path, _, query = requested.detail.target.partition("?")
        route, body = self.base.route(path) or [], requested.body or b""
        try:
            query = query and without_secrets(query)
            return read_intent(
                requested.method, route, query, requested.detail.headers, body, self.base, self._read_only
            )
        except Exception:
            log.exception("a request could not be understood", extra={"exchange": requested.subject})
            return Intent([Write(action=ACTIONS[requested.method], resource_type="", flaw="the request is unreadable")])

    async def prepare(self, exchange: Exchange, will_be_sent: bool) -> None:
        """Wait until the request is on disk, and the earlier state is read or has had its time."""
        needed = [check for check in exchange.checks if earlier.is_needed(check.case.write) and will_be_sent]
        if not needed:
            await self._ledger.durable()
            return
        deadline = time.monotonic() + EARLIER_TIMEOUT
        readings = [asyncio.create_task(self._read_earlier(check)) for check in needed]
        try:
            await self._ledger.durable()
            await asyncio.wait(readings, timeout=max(deadline - time.monotonic(), 0))
        finally:
            for reading in readings:
                reading.cancel()  # a reply that came after the write would show its effect

    def answered(self, exchange: Exchange, answered: Answered) -> None:
        self._ledger.append(answered)
        is_overloaded = self.pending - len(exchange.checks) > MOST_OPEN or self._bytes > MOST_BYTES
        self._end(exchange, answered)
        for check in exchange.checks:
            self._start(check, self._judge(check, "too many checks were waiting" if is_overloaded else None))

    def resume(
        self, exchange: Exchange, answered: Answered | None, ago: float, still_open: dict[str, Judgement | None]
    ) -> None:
        """Go on with the writes that an earlier process left open: to be judged, or to be watched for a twin."""
        self._end(exchange, answered, ago)
        obstacle = None
        if exchange.credential is None:
            obstacle = "Readback restarted, and the caller's credential is kept in memory only"
        if exchange.detail.upstream != self.base.url:
            obstacle, exchange.credential = "Readback restarted with another upstream", None
        for check in exchange.checks:
            if check.id not in still_open:
                self._rivals.judged(check)
                continue
            self.pending += 1
            judgement = still_open[check.id]
            self._start(check, self._watch_again(check, judgement) if judgement else self._judge(check, obstacle))

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _end(self, exchange: Exchange, answered: Answered | None, ago: float = 0.0) -> None:
        try:
            exchange.end(answered, ago)
        except Exception:
            log.exception("an answer could not be understood", extra={"exchange": exchange.id})
            exchange.end(None, ago)
        self._rivals.answered(exchange)

    def _start(self, check: Check, work: Coroutine[Any, Any, None]) -> None:
        share = len(check.exchange.requested.body or b"") // len(check.exchange.checks)

        def finished(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            self.pending -= 1
            self._bytes -= share
            if not task.cancelled() and (error := task.exception()):
                log.error("a check failed", exc_info=error, extra={"write": check.id})

        self._bytes += share
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(finished)

    async def _read_earlier(self, check: Check) -> None:
        try:
            if found := await self._run(check, earlier.read_earlier(check.case), urgent=True):
                self._ledger.append(check.read_earlier(found))
                check.case.earlier = found
        except Exception:
            log.exception("the earlier state could not be understood", extra={"write": check.id})

    async def _judge(self, check: Check, obstacle: str | None) -> None:
        try:
            if not self.remembers.is_set():
                await self.remembers.wait()
            judgement = without_a_look(check.case) or (_doubt(obstacle) if obstacle else await self._look(check))
            twins = self._conclude(check, judgement)
        except asyncio.CancelledError:
            if check.exchange.requested.credentialed:  # any other check is resumed at the next start
                self._conclude(check, _doubt("Readback was stopped before the check ended"))
            raise
        except Exception:
            log.exception("a check failed", extra={"write": check.id})
            self._conclude(check, _doubt("Readback could not make sense of this write; its log has the cause"))
            return
        finally:
            self._rivals.judged(check)
        if twins:
            await self._watch(check, judgement, twins)

    async def _look(self, check: Check) -> Judgement:
        ended, settle, looks = check.exchange.ended or 0, self._settings.settle, 0
        while True:
            settled = time.monotonic() - ended >= settle
            judgement, looks = await self._run(check, look(check.case, settled), settled), looks + 1
            pause = schedule.next_pause(judgement, looks, time.monotonic() - ended, settle)
            if pause is None:
                return judgement
            await asyncio.sleep(pause)

    def _conclude(self, check: Check, judgement: Judgement) -> list[Order]:
        """Record a verdict and its findings. They are appended without a pause, so one commit holds them all."""
        twins = self._place(check, judgement)
        findings = []
        if judgement.verdict != "confirmed" or check.case.write.resource_type == "Bundle":
            subject = check.exchange.subject_for(check)
            findings = raising.for_verdict(check.case, judgement, subject, self.severities)
        self._ledger.append(check.judged(judgement, watched=bool(twins)))
        for finding in findings:
            self._raise(check, finding, judgement)
        return twins

    def _place(self, check: Check, judgement: Judgement) -> list[Order]:
        case = check.case
        if judgement.verdict == "not_stored" and case.key:
            for key in (case.key, version_key(case.key, case.answer.version or "")):
                self.recent.release(key, check.id)
        return duplicates.place(self.recent, case.write.action, case.key, judgement, check.id, case.sent_at)

    def _raise(self, check: Check, finding: Finding, judgement: Judgement) -> None:
        is_first = self.recent.claim(finding.id, check.id)
        self._ledger.append(check.raised(finding, judgement, extends=not is_first))

    async def _watch(self, check: Check, judgement: Judgement, twins: list[Order]) -> None:
        assert judgement.stored is not None
        await asyncio.sleep((check.exchange.ended or 0) + self._settings.settle - time.monotonic())
        check.reads = 0
        live, seen = await self._run(check, duplicates.live_twins(check.case, judgement.stored, twins, self.recent))
        if live:
            self._raise(check, raising.for_duplicate(judgement.stored, live, seen, self.severities), judgement)
        self._ledger.append(WatchEnded(subject=check.id, reads=check.reads))

    async def _watch_again(self, check: Check, judgement: Judgement) -> None:
        self._rivals.judged(check)
        await self.remembers.wait()
        twins = self._place(check, judgement)
        await self._watch(check, judgement, twins)

    async def _run(self, check: Check, steps: Steps[T], settled: bool = False, urgent: bool = False) -> T:
        """Carry out the commands that a pure check yields."""
        result: Any = None
        while True:
            try:
                command = steps.send(result)
            except StopIteration as end:
                return end.value  # type: ignore[no-any-return]
            if isinstance(command, Read):
                result = await self._read(check, command.target, settled, urgent)
            elif isinstance(command, Claim):
                result = await self._rivals.claim(check, command.key, command.keep)
            else:
                result = await self._rivals.overlaps(check, command.key)

    async def _read(self, check: Check, target: str, settled: bool, urgent: bool) -> Reply:
        exchange = check.exchange
        if exchange.credential is None:
            return Reply(failure="has no credential")
        if urgent or len(exchange.checks) == 1:
            check.reads += 1
            return await self._reads.get(target, exchange.credential, exchange.sent, urgent)
        key = (target, settled)
        if key not in exchange.shared_reads:
            check.reads += 1
            exchange.shared_reads[key] = asyncio.create_task(
                self._reads.get(target, exchange.credential, exchange.sent)
            )
            exchange.shared_reads[key].add_done_callback(lambda _: exchange.shared_reads.pop(key))
        return await asyncio.shield(exchange.shared_reads[key])
