"""Keeps enforce mode from doubling an order.

A caller that was not handed a success for a create may send it again. Then the first is looked for, and if it is
stored it answers for the repeat. A create that follows a success is meant, and is sent.

Overload policy: an attempt is remembered for `WINDOW` seconds, and at most `MOST_UNHEARD` of them.
"""

import asyncio
import contextlib
import logging
import math
import time
import weakref
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from aiohttp import web

from readback_proxy import overload
from readback_proxy.checks.checker import Checker
from readback_proxy.checks.exchange import Check, Exchange
from readback_proxy.checks.looks import without_reads
from readback_proxy.checks.revisits import Revisits
from readback_proxy.credentials.caller import Credential
from readback_proxy.live import Live
from readback_proxy.relay.delivery import is_listening
from readback_rules.events import Requested
from readback_rules.fhir.answers import content_of
from readback_rules.fhir.writes import Intent
from readback_rules.verdicts import repeats
from readback_rules.verdicts.case import Judgement, Steps
from readback_rules.verdicts.honest import Honest
from readback_rules.verdicts.recent import WINDOW

MOST_UNHEARD = 20_000
# A caller can time out at the very moment when it is handed its answer. So after a slow hold, an answer counts as
# unheard if a connection that was to stay open closes at once.
SLOW_HOLD = 0.25
CLOSE_CALL = 0.25
CLOSE_CALL_WINDOW = 10.0  # one-shot clients close like that too, so only a prompt repeat is taken for a retry
_SHORTEST_LOOK = 2.0
_MOST_FOR_ONE_KEY = 8

log = logging.getLogger("readback.relay")


class First(NamedTuple):
    """An earlier write that answers for its repeat."""

    check: Check
    honest: Honest
    judgement: Judgement  # on the repeat
    live: Check | None  # the same write, if its exchange is still being checked


@dataclass(eq=False)
class Attempt:
    id: str
    keys: list[tuple[bytes | None, bytes | None]]
    names: tuple[str, str | None]  # the agent and the run
    identity: bytes | None  # None where the credential died with an earlier process
    at: float = field(default_factory=time.monotonic)
    until: float = math.inf  # when a repeat no longer counts as one
    has_waited: bool = False
    exchange: Callable[[], Exchange | None] = lambda: None  # while it is in memory
    may_hear: Callable[[], bool] = lambda: False

    def is_from_caller_of(self, other: "Attempt") -> bool:
        """A named run is one caller, although its token may have been renewed."""
        is_same_run = self.names == other.names and (self.names[1] is not None or self.identity is None)
        return is_same_run or self.identity == other.identity


class Guard:
    def __init__(self, live: Live, checker: Checker, revisits: Revisits) -> None:
        self._live, self._checker, self._revisits = live, checker, revisits
        self._by_key: dict[bytes, list[tuple[Attempt, int]]] = {}  # with the write's place
        self._unheard: deque[Attempt] = deque()

    def attempt(self, requested: Requested, intent: Intent, credential: Credential | None) -> Attempt:
        assert requested.detail is not None
        keys = repeats.keys(intent, requested.detail.target, requested.body or b"")
        names, identity = (requested.agent, requested.detail.run), credential.identity if credential else None
        return Attempt(requested.subject, keys, names, identity)

    async def look_first(self, attempt: Attempt, credential: Credential) -> dict[int, First]:
        """The earlier writes that answer for this request's, by their places. Call `begin` without a pause after."""
        await self._checker.remembers.wait()
        found: dict[int, First] = {}
        tried: set[tuple[Attempt, int]] = set()
        # While one is awaited, another repeat may go ahead, so this goes on until nothing new has come.
        while earlier := self._earlier(attempt, found, tried):
            attempt.has_waited = True
            for other, places in earlier.items():
                try:
                    found |= await self._look(other, {p: q for p, q in places.items() if p not in found}, credential)
                except Exception:
                    log.exception("an earlier write could not be looked for", extra={"exchange": other.id})
        return found

    def begin(self, attempt: Attempt, exchange: Exchange, request: web.BaseRequest) -> None:
        # Until the server answers, a caller that is still there waits as it would without Readback.
        attempt.may_hear = lambda: exchange.ended is None and is_listening(request)
        self._file(attempt, exchange)

    def end(self, attempt: Attempt, successes: Sequence[bool], held: float, request: web.BaseRequest) -> None:
        """`successes` is empty if nothing was handed."""

        def settle(was_heard: bool) -> None:
            attempt.may_hear = lambda: False
            is_whole = was_heard and all(successes)
            for (of_request, of_create), success in zip(attempt.keys, successes if was_heard else (), strict=False):
                for key in (of_request if is_whole else None, of_create if success else None):
                    self._forget(
                        key,
                        lambda other: (
                            other.at <= attempt.at and other.is_from_caller_of(attempt) and not other.may_hear()
                        ),
                    )
            if not is_whole:
                self._keep(attempt)

        attempt.until = time.monotonic() + WINDOW
        if any(successes) and held >= SLOW_HOLD and request.keep_alive:
            attempt.until = time.monotonic() + (CLOSE_CALL_WINDOW if all(successes) else WINDOW)
            attempt.may_hear = lambda: is_listening(request)
            asyncio.get_running_loop().call_later(CLOSE_CALL, lambda: settle(is_listening(request)))
        else:
            settle(bool(successes))

    def told(self, firsts: Collection[First], through: str) -> None:
        """The caller has now been told that these writes are in the record."""
        for first in firsts:
            if first.live:  # whose check may still be open
                first.live.case.answer.heard()
        self._revisits.told([first.check for first in firsts], through)

    def remember(self, exchange: Exchange) -> None:
        """An exchange of an earlier process, whose caller may not have heard of its success."""
        if (exchange.answered is None or exchange.answered.held) and not exchange.was_heard:
            attempt = self.attempt(exchange.requested, exchange.intent, None)
            attempt.at = exchange.sent
            attempt.until = attempt.at + WINDOW
            self._file(attempt, exchange)
            self._keep(attempt)

    def _earlier(
        self, attempt: Attempt, found: Mapping[int, First], tried: set[tuple[Attempt, int]]
    ) -> dict[Attempt, dict[int, int]]:
        """For each earlier attempt, this request's places and the ones of that attempt which they repeat."""
        earlier: dict[Attempt, dict[int, int]] = {}
        now = time.monotonic()
        for place, keys in enumerate(attempt.keys):
            for key in () if place in found else keys:
                for other, its_place in self._by_key.get(key or b"", ()):
                    is_repeated = now < other.until and other.is_from_caller_of(attempt)
                    is_new = (other, its_place) not in tried and place not in earlier.get(other, ())
                    if is_repeated and is_new and (not other.may_hear() or (attempt.has_waited and other.has_waited)):
                        tried.add((other, its_place))
                        earlier.setdefault(other, {})[place] = its_place
        return earlier

    async def _look(self, other: Attempt, places: Mapping[int, int], credential: Credential) -> dict[int, First]:
        sent = other.exchange()
        live = sent.checks if sent else []
        if sent and live:
            await sent.has_ended.wait()
            # What the server accepted can answer without its verdict. For anything else, only the verdict tells,
            # and under load that takes far longer than the settle time.
            is_accepted = all(live[its_place].case.answer.accepted for its_place in places.values())
            patience = self._live.hold + (0 if is_accepted else sent.settle + self._live.settings.upstream_timeout)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(patience):
                    for its_place in places.values():
                        await live[its_place].is_concluded.wait()
        is_sure = other.identity is not None or other.names[1] is not None
        async with self._revisits.restored(other.id, credential) as exchange:
            if exchange is None:
                return {}
            pairs = ((exchange.checks[its], live[its] if live else None) for its in places.values())
            found = await asyncio.gather(*(self._stand_in(*pair, is_sure) for pair in pairs))
        return {place: first for place, first in zip(places, found, strict=True) if first}

    async def _stand_in(self, check: Check, live: Check | None, is_sure: bool) -> First | None:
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
        return First(check, honest, repeats.judgement_of(check.id, verdict, honest), live) if honest else None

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

    def _file(self, attempt: Attempt, exchange: Exchange) -> None:
        attempt.exchange = weakref.ref(exchange)
        for place, keys in enumerate(attempt.keys):
            for key in filter(None, keys) if not exchange.checks[place].repeats else ():
                filed = self._by_key.setdefault(key, [])
                filed.append((attempt, place))
                del filed[1:-_MOST_FOR_ONE_KEY]

    def _keep(self, attempt: Attempt) -> None:
        self._unheard.append(attempt)
        while len(self._unheard) > MOST_UNHEARD or (self._unheard and self._unheard[0].at < time.monotonic() - WINDOW):
            oldest = self._unheard.popleft()
            overload.count("unheard_creates", oldest.at >= time.monotonic() - WINDOW)
            for key in (key for keys in oldest.keys for key in keys):
                self._forget(key, lambda other: other is oldest)  # noqa: B023

    def _forget(self, key: bytes | None, is_done: Callable[[Attempt], bool]) -> None:
        if key in self._by_key:
            self._by_key[key] = [(other, place) for other, place in self._by_key[key] if not is_done(other)]
            if not self._by_key[key]:
                del self._by_key[key]
