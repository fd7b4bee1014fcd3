"""Keeps enforce mode from doubling an order.

A caller that was not handed a success for a create may send it again. Then the first is looked for, and if it is
stored it answers for the repeat. A create that follows a success is meant, and is sent.
"""

import asyncio
import contextlib
import itertools
import logging
import time
from collections.abc import Collection, Mapping
from typing import NamedTuple

from readback_proxy.checks.checker import Checker
from readback_proxy.checks.exchange import Check, Exchange
from readback_proxy.checks.looks import without_reads
from readback_proxy.checks.revisits import Revisits
from readback_proxy.credentials.caller import Credential
from readback_proxy.ledger.writer import Ledger
from readback_proxy.live import Live
from readback_proxy.relay.attempts import Attempt, Attempts
from readback_rules.events import Heard
from readback_rules.fhir.answers import content_of
from readback_rules.verdicts import repeats, schedule
from readback_rules.verdicts.case import Judgement, Steps
from readback_rules.verdicts.honest import Honest

_SHORTEST_LOOK = 2.0

log = logging.getLogger("readback.relay")


class First(NamedTuple):
    """An earlier write that answers for its repeat."""

    attempt: Attempt
    check: Check
    honest: Honest
    judgement: Judgement  # on the repeat
    live: Check | None  # the same write, if its exchange is still being checked


class Guard:
    def __init__(self, live: Live, ledger: Ledger, checker: Checker, revisits: Revisits) -> None:
        self._live, self._ledger, self._checker, self._revisits = live, ledger, checker, revisits
        self.attempts = Attempts()

    async def look_first(self, attempt: Attempt, credential: Credential) -> dict[int, First]:
        """The earlier writes that answer for this request's, by their places. Begin it without a pause after."""
        await self._checker.remembers.wait()
        found: dict[int, First] = {}
        tried: set[tuple[Attempt, int]] = set()
        # While one is awaited, another repeat may go ahead, so this goes on until nothing new has come.
        while earlier := self.attempts.earlier(attempt, found, tried):
            attempt.has_waited = True
            for other, places in earlier.items():
                left = {place: its for place, its in places.items() if place not in found}
                try:
                    found |= await self._look(attempt, other, left, credential)
                except Exception:
                    log.exception("an earlier write could not be looked for", extra={"exchange": other.id})
        return found

    def jobs_handed(self, attempt: Attempt, exchange: Exchange, firsts: Collection[First]) -> set[Attempt]:
        """The attempts whose running job the caller was handed for this one: its own, or those that it repeats."""
        if not exchange.caller_has_job:
            return set()
        own = [attempt] * any(check.case.answer.job for check in exchange.checks)
        return {*own, *(first.attempt for first in firsts if first.honest.job)}

    def told(self, attempt: Attempt, exchange: Exchange, firsts: Collection[First]) -> None:
        """The caller has now been told that these writes are in the record, or has been handed their job."""
        for first in firsts:
            heard = Heard(subject=first.check.id, through=exchange.id, is_job=exchange.caller_has_job)
            heard.is_whole = exchange.was_heard_whole and attempt.is_same_request(first.attempt)
            self._ledger.append(heard)
            if first.live:  # whose check may still be open
                first.live.case.answer.hear(heard)
        self._revisits.told([first.check for first in firsts])

    async def _look(
        self, attempt: Attempt, other: Attempt, places: Mapping[int, int], credential: Credential
    ) -> dict[int, First]:
        has_job = other.caller_has_job()
        if has_job and not (places := await self._failed_in_job(attempt, other, places, credential)):
            return {}
        is_sure = other.is_caller_known or (not has_job and await self._may_follow_job(other, credential))
        sent = other.exchange()
        live = sent.checks if sent else []
        if sent and live:
            await sent.has_ended.wait()
            # What the server accepted can answer without its verdict. For anything else, only the verdict tells,
            # and under load that takes far longer than the settle time.
            is_accepted = not has_job and all(live[its].case.answer.accepted for its in places.values())
            patience = self._live.hold + (0 if is_accepted else sent.settle + self._live.settings.upstream_timeout)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(patience):
                    for its_place in places.values():
                        await live[its_place].is_concluded.wait()
        async with self._revisits.restored(other.id, credential) as exchange:
            if exchange is None:
                return {}
            exchange.was_job_followed = not other.is_caller_known  # a refusal of this caller would pass for the job's
            pairs = ((exchange.checks[its], live[its] if live else None) for its in places.values())
            found = await asyncio.gather(*(self._stand_in(other, *pair, is_sure) for pair in pairs))
        firsts = zip(places, found, strict=True)
        return {place: first for place, first in firsts if first and not (has_job and first.honest.job)}

    async def _failed_in_job(
        self, attempt: Attempt, other: Attempt, places: Mapping[int, int], credential: Credential
    ) -> Mapping[int, int]:
        """The places that may have failed. The caller can learn of the job's end first, so the job is asked now."""
        live = other.exchange()
        async with self._revisits.restored(other.id, credential) as exchange:
            if exchange is None or await self._is_running(exchange, live, other.is_caller_known):
                return {}
            failed = repeats.failed_in_job(exchange.intent, [check.case for check in exchange.checks])
        if failed and attempt.is_same_request(other):  # a batch that failed in part is sent again whole
            return places
        return {place: its for place, its in places.items() if its in failed}

    async def _may_follow_job(self, other: Attempt, credential: Credential) -> bool:
        """Whether the server tells this caller that the other's job runs, which shows as much as a read would."""
        live = other.exchange()
        async with self._revisits.restored(other.id, credential) as exchange:
            return exchange is not None and await self._is_running(exchange, live, records=False)

    async def _is_running(self, exchange: Exchange, live: Exchange | None, records: bool) -> bool:
        """Whether the server itself says so of the job."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(max(self._live.hold, _SHORTEST_LOOK)):
                for polls in itertools.count(1):
                    running = await self._revisits.ask_job(exchange, live, records)
                    if running is None or running.is_said:
                        return running is not None
                    asked_for = schedule.retry_after(running.retry_after, time.time())
                    await asyncio.sleep(schedule.job_pause(polls, asked_for))
        return False

    async def _stand_in(self, attempt: Attempt, check: Check, live: Check | None, is_sure: bool) -> First | None:
        exchange, case, settle = check.exchange, check.case, self._live.settle("enforce")
        if check.repeats or case.answer.never_left:
            return None
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(settle + max(self._live.hold, _SHORTEST_LOOK)):
                await self._look_again(check, settle)
        if check.judgement and check.judgement.stored and self._checker.recent.has_ended(check.judgement.stored):
            return None

        def steps() -> Steps[Honest | None]:
            echo, settled = (
                exchange.answered and content_of(exchange.answered),
                time.monotonic() - (exchange.ended or 0) > settle,
            )
            return repeats.stands_in(case, check.judgement, echo, settled, is_sure)

        try:
            async with asyncio.timeout(max(self._live.hold, _SHORTEST_LOOK)):
                honest = await self._checker.looks.run(check, steps())
        except TimeoutError:
            honest = without_reads(steps())
        verdict = check.judgement.verdict if check.judgement else "pending"
        return First(attempt, check, honest, repeats.judgement_of(check.id, verdict, honest), live) if honest else None

    async def _look_again(self, check: Check, settle: float) -> None:
        """What the server accepted may only be slow, so it gets a second settle time before its repeat is sent."""
        last, answer = (check.exchange.ended or 0) + 2 * settle, check.case.answer
        if check.judgement and check.judgement.verdict == "unverifiable" and not (answer.accepted or answer.refused):
            await asyncio.sleep(last - settle - time.monotonic())  # its check gave up early, and the server may go on
        while check.judgement and check.judgement.verdict in ("not_stored", "rejected", "unverifiable"):
            left = last - time.monotonic()
            await self._revisits.revisit(check)
            if left <= 0 or not check.case.answer.accepted or check.judgement.verdict not in ("not_stored", "rejected"):
                break
            await asyncio.sleep(min(settle / 4, last - time.monotonic()))
