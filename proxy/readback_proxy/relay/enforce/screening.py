"""Finds out, before a request is sent, which of its writes are retries, and which of those to withhold."""

import asyncio
import itertools
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.relay.enforce.attempts import Attempts, GuardedRequest
from readback_proxy.relay.enforce.originals import Assessment, Originals
from readback_rules.events import exchange_of
from readback_rules.verdicts import retries
from readback_rules.verdicts.retries import Attempt, Decision, Record

HANG_UP_POLL = 0.02  # aiohttp does not tell a handler that its caller has hung up, so that is polled for.
HANG_UP_GRACE = 0.25  # A retry can arrive before the news that its original's caller has hung up.
_MIN_TIMEOUT = 0.1
_MAX_PAUSE = 0.5

log = logging.getLogger("readback.relay")


@dataclass
class Screening:
    """What the guard has found out about a request. Writes go by their index in the request."""

    guarded: GuardedRequest
    withheld: dict[int, Assessment] = field(default_factory=dict)
    # These writes are forwarded although they may duplicate an order. Each has the last attempt of its chain.
    unchecked: dict[int, str] = field(default_factory=dict)
    after_a_424: set[int] = field(default_factory=set)
    waited: float = 0.0
    missed_other_sidecars: bool = False  # Their attempts could not be read from Redis.
    watching: asyncio.Task[None] | None = None  # This task waits for the caller to hang up.

    def stop_watching(self) -> None:
        if self.watching:
            self.watching.cancel()


class Screener:
    def __init__(self, config: RuntimeConfig, attempts: Attempts, originals: Originals) -> None:
        self._config, self._attempts, self._originals = config, attempts, originals

    async def fill_in(self, screening: Screening, is_caller_there: Callable[[], bool]) -> None:
        guarded = screening.guarded
        self._attempts.save_all(guarded)
        screening.watching = asyncio.create_task(self._watch_the_caller(guarded, is_caller_there))
        try:
            if previous := await self._find_previous(screening):
                await self._decide(screening, previous, is_caller_there)
        except Exception:
            log.exception("an earlier write could not be looked for", extra={"exchange": guarded.requested.subject})
        screening.missed_other_sidecars = not self._attempts.is_complete

    async def _find_previous(self, screening: Screening) -> dict[int, str]:
        """Return, for each write that is a retry, the attempt that it follows."""
        guarded = screening.guarded
        deadline = time.monotonic() + HANG_UP_GRACE
        previous: dict[int, str] = {}
        undecided = list(guarded.keys)
        while undecided:
            known = await self._originals.attempts_at(guarded, undecided)
            undecided = []
            for index, attempts in known.items():
                key, attempt = guarded.keys[index], guarded.attempts[index]
                others = [one for one in attempts.values() if exchange_of(one.write) != guarded.requested.subject]
                for last in retries.open_to_a_retry(others, attempt):
                    if await self._attempts.claim(key, last.write, attempt.write) == attempt.write:
                        previous[index] = attempt.follows = last.write
                        self._attempts.save(key, attempt)
                        break
                unclear = [] if index in previous else retries.may_be_unacknowledged(others, attempt)
                if any(one.state == "waiting" for one in unclear) and time.monotonic() < deadline:
                    undecided.append(index)
                elif unclear:
                    screening.unchecked[index] = unclear[0].write
            if undecided:
                await asyncio.sleep(HANG_UP_POLL)
        return previous

    async def _decide(self, screening: Screening, waiting: dict[int, str], is_caller_there: Callable[[], bool]) -> None:
        """Search for the originals until each retry is withheld or forwarded. `waiting` has the attempt it follows."""
        guarded, began, hold = screening.guarded, time.monotonic(), self._config.hold
        known = await self._originals.attempts_at(guarded, waiting)
        chains = {index: list(retries.chain(known[index], last)) for index, last in waiting.items()}
        screening.after_a_424 = {index for index, chain in chains.items() if any(one.was_denied for one in chain)}
        timeouts = (retries.search_timeout(one, guarded.attempts[i], hold) for i in chains for one in chains[i])
        timeout = left = max(min(timeouts, default=0), _MIN_TIMEOUT)

        def may_wait(original: Attempt, own: Attempt, record: Record) -> bool:
            return retries.may_wait(original, own, record, hold, is_caller_there(), time.time())

        for rounds in itertools.count():
            assessments = await self._originals.decide(guarded, waiting, left, may_wait)
            for index, assessment in assessments.items():
                if assessment.decision is Decision.WITHHOLD:
                    screening.withheld[index] = assessment
                elif assessment.decision is Decision.FORWARD_AND_PAGE:
                    screening.unchecked[index] = waiting[index]
            waiting = {index: waiting[index] for index, one in assessments.items() if one.decision is Decision.WAIT}
            if not waiting:
                return
            pause = min(HANG_UP_POLL * 2 ** min(rounds, 8), _MAX_PAUSE, timeout / 4)
            left = began + timeout - time.monotonic()
            # Once a retry has waited beyond the timeout, each further search gets the whole timeout again.
            left = timeout if left < 0 else max(left - pause, _MIN_TIMEOUT)
            await asyncio.sleep(pause)

    async def _watch_the_caller(self, guarded: GuardedRequest, is_caller_there: Callable[[], bool]) -> None:
        while is_caller_there():
            await asyncio.sleep(HANG_UP_POLL)
        for attempt in guarded.attempts.values():
            attempt.state, attempt.gave_up_after = "unacknowledged", time.time() - attempt.began
        self._attempts.save_all(guarded)
