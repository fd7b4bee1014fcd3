"""Takes each write from its request to its verdict and findings.

Overload policy: while more than `MAX_OPEN` writes or `MAX_BYTES` of requests await a verdict, further writes are still
recorded and forwarded, but are `unverifiable` at once.
"""

import asyncio
import logging
import time
from collections.abc import Coroutine, Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace

from readback_proxy.base import overload
from readback_proxy.base.offload import LARGE, offload
from readback_proxy.checks import check_events
from readback_proxy.checks.bundles import Bundles
from readback_proxy.checks.conclusions import Conclusions, Hub, Observers
from readback_proxy.checks.concurrent_writes import ConcurrentWrites
from readback_proxy.checks.exchange import Check, Exchange, Hold
from readback_proxy.checks.executor import Executor
from readback_proxy.checks.jobs import Jobs
from readback_proxy.checks.profile import ProfileLearner
from readback_proxy.checks.reads import Reads
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.credentials.callers import Callers
from readback_proxy.credentials.credential import Credential
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.changes import words
from readback_rules.events import Answered, Mode, Requested
from readback_rules.fhir import urls
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.answers import Answer
from readback_rules.fhir.bodies import dump
from readback_rules.fhir.writes import ACTIONS, READ_ONLY_OPERATIONS, Intent, Write, read_intent
from readback_rules.verdicts import lag, prior_state, rechecks, schedule
from readback_rules.verdicts.case import Judgement
from readback_rules.verdicts.check import judge, likely_reads, without_a_read
from readback_rules.verdicts.lost_updates import ServedVersions
from readback_rules.verdicts.recent import RecentWrites

PRIOR_STATE_TIMEOUT = 0.25
MAX_OPEN = 20_000
MAX_BYTES = 256 * 2**20

log = logging.getLogger("readback.checks")


def unverifiable(reason: str) -> Judgement:
    return Judgement("unverifiable", reason, layer="proxy")


class Checker:
    def __init__(
        self,
        config: RuntimeConfig,
        ledger: Ledger,
        reads: Reads,
        profile: ProfileLearner,
        hub: Hub | None,
        observers: Observers,
    ) -> None:
        settings = config.settings
        self.base = Base(settings.upstream, settings.upstream_aliases)
        self.recent = RecentWrites()
        self.served = ServedVersions()
        self.has_resumed = asyncio.Event()  # This is set once `recent` knows the writes of earlier processes.
        self.pending = 0
        self.has_own_credential = reads.own is not None
        self.concurrent_writes = ConcurrentWrites(self.recent)
        self.callers = Callers()
        self.executor = Executor(reads, self.concurrent_writes, None if reads.own else self.callers)
        self.bundles = Bundles(config, self.executor, self.concurrent_writes, profile)
        self.jobs = Jobs(ledger, self.executor, self.concurrent_writes, settings.job_timeout)
        self.conclusions = Conclusions(
            config, ledger, self.recent, self.concurrent_writes, self.executor, profile, hub, observers
        )
        self._config, self._ledger, self._profile, self._hub = config, ledger, profile, hub
        self._read_only = READ_ONLY_OPERATIONS | {"$" + name.lstrip("$") for name in settings.read_only_operations}
        self._tasks: set[asyncio.Task[None]] = set()
        self._bytes = 0

    def intent_of(self, requested: Requested) -> Intent:
        assert requested.detail is not None
        path, _, query = requested.detail.target.partition("?")
        route, body = self.base.route(path) or [], requested.body or b""
        try:
            query = query and (urls.without_credentials(query) or query)
            intent = read_intent(
                requested.method, route, query, requested.detail.headers, body, self.base, self._read_only
            )
            for write in intent.writes:  # This is done here because a large Bundle is parsed off the event loop.
                write.description = words.describe_write(write)
            return intent
        except Exception:
            log.exception("a request could not be understood", extra={"exchange": requested.subject})
            return Intent([Write(action=ACTIONS[requested.method], resource_type="", flaw="the request is unreadable")])

    def open(
        self,
        requested: Requested,
        intent: Intent,
        credential: Credential,
        mode: Mode,
        repeats: Mapping[int, str] = {},
        follows: Mapping[int, str | None] = {},
    ) -> Exchange:
        """Record a request's writes. `Intended` explains `repeats` and `follows`, which go by each write's index."""
        exchange = Exchange(requested, intent, self.base, credential, time.time(), self._config.settle("observe"))
        exchange.hold = Hold(len(exchange.checks)) if mode == "enforce" else None
        self._ledger.append(requested)
        for index, check in enumerate(exchange.checks):
            check.repeats, check.follows = repeats.get(index), follows.get(index)
            if key := check.case.key:
                check.case.version_read = self.served.last(check.case.run, key, exchange.sent)
            self._ledger.append(check_events.intended(check))
        self.pending += len(exchange.checks)
        self.concurrent_writes.sent(exchange)
        return exchange

    async def prepare(self, exchange: Exchange, will_be_sent: bool) -> bool:
        """Wait until the request is on disk, and read the prior state meanwhile. Return False if it is not on disk."""
        needed = [check for check in exchange.checks if prior_state.is_needed(check.case.write) and will_be_sent]
        if not needed:
            return await self._ledger.durable()
        deadline = time.monotonic() + PRIOR_STATE_TIMEOUT
        reads = [asyncio.create_task(self._read_prior_state(check)) for check in needed]
        try:
            is_durable = await self._ledger.durable()
            await asyncio.wait(reads, timeout=max(deadline - time.monotonic(), 0))
        finally:
            for read in reads:
                read.cancel()  # A reply that came after the write could already show the write's effect.
        return is_durable

    def answered(
        self, exchange: Exchange, answered: Answered, answers: list[Answer] | None, known: Mapping[int, Judgement]
    ) -> None:
        """Record the server's answer, and start the checks. Without `answers`, the answer counts as lost.

        `known` holds the verdicts that need no follow-up read, by the index of their write.
        """
        self._ledger.append(answered)
        is_overloaded = self.pending - len(exchange.checks) > MAX_OPEN or self._bytes > MAX_BYTES
        exchange.end(answered if answers else None, answers=answers)
        self.concurrent_writes.answered(exchange)
        if is_overloaded:
            overload.count("open_checks", len(exchange.checks))
        for index, check in enumerate(exchange.checks):
            obstacle = unverifiable("too many checks were waiting") if is_overloaded else None
            self._start(check, self._judge(check, known.get(index), obstacle))

    def resume(self, exchange: Exchange, still_open: set[str]) -> None:
        """Go on with the writes that an earlier process had not yet judged, or was still watching for duplicates."""
        self.concurrent_writes.answered(exchange)
        obstacle = None
        if exchange.detail.upstream != self.base.url:
            obstacle = unverifiable("Readback restarted with another upstream")
        elif exchange.credential is None:
            obstacle = unverifiable("Readback restarted, and the caller's credential is kept in memory only")
        for check in exchange.checks:
            if check.id not in still_open or check.judgement:
                self.concurrent_writes.judged(check)
            if check.id in still_open:
                self.pending += 1
                work = self._watch_again(check) if check.judgement else self._judge(check, None, obstacle)
                self._start(check, work)

    def settle_of(self, check: Check) -> float:
        """Return a write's settle time. The measured lag is for accepted writes only: a failed one may land later."""
        if check.exchange.hold and check.case.answer.accepted:
            return self._config.settle("enforce", lag.lookup_of(check.case))
        return check.exchange.settle

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start(self, check: Check, work: Coroutine[Any, Any, None]) -> None:
        bytes_per_write = check.exchange.bytes_per_write

        def finished(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            self.pending -= 1
            self._bytes -= bytes_per_write
            check.is_concluded.set()
            check.exchange.check_ended()
            if not task.cancelled() and (error := task.exception()):
                log.error("a check failed", exc_info=error, extra={"write": check.id})

        self._bytes += bytes_per_write
        check.exchange.open_checks += 1
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(finished)

    async def _read_prior_state(self, check: Check) -> None:
        try:
            replies = await self.bundles.prior_replies(check)
            if found := await self.executor.run(
                check, prior_state.read_earlier(check.case), urgent=True, replies=replies
            ):
                self._ledger.append(check_events.read_earlier(check, found))
                check.case.prior_state = found
        except Exception:
            log.exception("the earlier state could not be understood", extra={"write": check.id})

    async def _judge(self, check: Check, known: Judgement | None, obstacle: Judgement | None) -> None:
        """Reach and record a write's verdict. `obstacle` is the verdict to give if the server must not be read."""
        hold = check.exchange.hold
        unconfirmed = None  # This is a verdict that only waits for the hub's word.
        try:
            judgement = await self._first_judgement(check, known, obstacle)
            if hold:
                judgement = await self._wait_for_the_hold(check, hold, judgement)
            while self._hub and (key := rechecks.contested_resource(check.case, judgement)):
                unconfirmed = judgement
                owner = await self._hub.owner_of(check, key)
                if not owner:
                    break
                unconfirmed = None
                self.recent.reattribute(key, check.id, owner)
                judgement = await self._read_until_final(check)
            duplicates = self.conclusions.conclude(check, judgement)
        except asyncio.CancelledError:
            # A check resumes at the next start, unless its credential is lost. A fleet's pod may never start again.
            loses_credential = check.exchange.requested.credentialed and not self.has_own_credential
            if loses_credential or self._config.settings.redis:
                judgement = unconfirmed or unverifiable("Readback was stopped before the check ended")
                self.conclusions.conclude(check, judgement)
            raise
        except Exception:
            log.exception("a check failed", extra={"write": check.id})
            judgement = unverifiable("Readback could not make sense of this write; its log has the cause")
            if hold:
                hold.offer(check.id, judgement)
            self.conclusions.conclude(check, judgement)
            return
        finally:
            self.concurrent_writes.judged(check)
            self._profile.forget(check)
        check.is_concluded.set()
        if duplicates:
            await self.conclusions.watch(check, duplicates)

    async def _first_judgement(self, check: Check, known: Judgement | None, obstacle: Judgement | None) -> Judgement:
        if not self.has_resumed.is_set():
            await self.has_resumed.wait()
        if check.case.answer.job and not (known or obstacle):
            await self.jobs.follow(check)
        judgement = known or without_a_read(check.case) or obstacle or await self._read_until_final(check)
        size = check.exchange.bytes_per_write
        if judgement.stored and size >= LARGE:  # Serializing and hashing it later would block the event loop.
            check.serialized = judgement.stored, await offload(size, partial(dump, judgement.stored))
            await self._ledger.prepare_body(check.serialized[1])
        return judgement

    async def _wait_for_the_hold(self, check: Check, hold: Hold, judgement: Judgement) -> Judgement:
        """Offer a verdict to enforce mode, and return the one that stands once it is known what the agent was told."""
        self.concurrent_writes.judged(check)
        hold.offer(check.id, judgement)
        await hold.is_over.wait()
        if judgement.observation and check.case.answer.hung_up:
            again = judge(check.case, judgement.observation)
            return replace(judgement, verdict=again.verdict, reason=again.reason, layer=again.layer)
        return judgement

    async def _read_until_final(self, check: Check) -> Judgement:
        """Make rounds of follow-up reads, with growing pauses, until a verdict stands."""
        case, hold = check.case, check.exchange.hold
        ended, settle = check.exchange.ended or 0, self.settle_of(check)
        rounds = 0
        while True:
            began = time.monotonic() - ended
            settled = began >= settle
            is_held = hold is not None and not hold.is_over.is_set()
            # On a slow server, reads that follow each other would outlast the hold.
            prefetch = likely_reads(case) if settled and rounds and is_held else ()
            judgement = await self.bundles.read_back(check, settled, prefetch)
            rounds += 1
            elapsed = time.monotonic() - ended
            pause = schedule.next_pause(judgement, rounds, elapsed, settle, elapsed - began if is_held else 0)
            if pause is None or (judgement.is_locked_out and hold):  # The agent never waits for a credential.
                self._profile.ended(check, judgement, began)
                return judgement
            if not (judgement.passing or judgement.is_locked_out):
                self._profile.missed(check)
            await asyncio.sleep(pause)

    async def _watch_again(self, check: Check) -> None:
        assert check.judgement is not None
        await self.has_resumed.wait()
        await self.conclusions.watch(check, self.conclusions.note_order(check, check.judgement))
