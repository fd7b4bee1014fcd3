"""Follows the job of an exchange that was answered with 202, and records its result."""

import asyncio
import time

from readback_proxy.checks.concurrent_writes import ConcurrentWrites
from readback_proxy.checks.exchange import Check, Exchange
from readback_proxy.checks.executor import Executor
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.events import Finished
from readback_rules.fhir import urls
from readback_rules.verdicts import jobs, schedule


class Jobs:
    def __init__(self, ledger: Ledger, executor: Executor, other_writes: ConcurrentWrites, timeout: float) -> None:
        self._ledger, self._executor, self._other_writes, self._timeout = ledger, executor, other_writes, timeout

    async def follow(self, check: Check) -> None:
        """Poll the job until it ends, cannot be followed, or times out. One of a Bundle's checks polls for all."""
        exchange = check.exchange
        async with exchange.job_lock:
            polls, deadline = 0, (exchange.ended or 0) + self._timeout
            while not exchange.was_job_followed and isinstance(found := await self.ask(check), jobs.Running):
                if (left := deadline - time.monotonic()) <= 0:
                    break
                asked_for = schedule.retry_after(found.retry_after, time.time())
                polls += 1
                await asyncio.sleep(min(schedule.job_pause(polls, asked_for), left))
            if exchange.was_job_followed:
                return
            exchange.was_job_followed = True
            if isinstance(found, Finished):
                self.record(exchange, found)
                self._apply_result(exchange, found)
            else:
                for other in exchange.checks:
                    other.case.answer.why_no_result = found.why

    async def ask(self, check: Check) -> Finished | jobs.Running | jobs.NoResult:
        job = check.case.answer.job or ""
        if urls.is_redacted(job):  # The server's refusal of a redacted address would be taken for the job's result.
            return jobs.NoResult("a part of its job's address could be a credential, and was not kept")
        return await self._executor.run(check, jobs.ask(check.case.base, check.exchange.intent, job))

    def record(self, exchange: Exchange, finished: Finished) -> None:
        """Record a job's result, less any token that it quotes from the write or from the polls."""
        finished.subject = exchange.id
        for credential in exchange.credentials:
            finished.body = finished.body and credential.scrubbed(finished.body)
        self._ledger.append(finished)

    def _apply_result(self, exchange: Exchange, finished: Finished) -> None:
        exchange.finish(finished)
        self._other_writes.answered(exchange)
        for check in exchange.checks:
            if check.repeats or check.judgement:
                self._other_writes.judged(check)
