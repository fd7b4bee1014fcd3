"""Remembers the creates whose caller was not handed a success, so that the guard knows a repeat of one.

Overload policy: an attempt is remembered for `WINDOW` seconds, and at most `MOST_UNHEARD` of them.
"""

import asyncio
import math
import time
import weakref
from collections import deque
from collections.abc import Callable, Container, Sequence, Set
from dataclasses import dataclass, field

from aiohttp import web

from readback_proxy import overload
from readback_proxy.checks.exchange import Exchange
from readback_proxy.credentials.caller import Credential
from readback_proxy.relay.delivery import is_listening
from readback_rules.events import Requested
from readback_rules.fhir import urls
from readback_rules.fhir.writes import Intent
from readback_rules.verdicts import repeats
from readback_rules.verdicts.recent import WINDOW

MOST_UNHEARD = 20_000
# A caller can time out at the very moment when it is handed its answer. So after a slow hold, an answer counts as
# unheard if a connection that was to stay open closes at once.
SLOW_HOLD = 0.25
CLOSE_CALL = 0.25
CLOSE_CALL_WINDOW = 10.0  # one-shot clients close like that too, so only a prompt repeat is taken for a retry
_MOST_FOR_ONE_KEY = 8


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
    caller_has_job: Callable[[], bool] = lambda: False  # which had not ended when it was handed over

    @property
    def is_caller_known(self) -> bool:
        return self.identity is not None or self.names[1] is not None

    def is_same_request(self, other: "Attempt") -> bool:
        own, theirs = (next((key for key, _ in one.keys if key), None) for one in (self, other))
        return own == theirs

    def is_from_caller_of(self, other: "Attempt") -> bool:
        """A named run is one caller, although its token may have been renewed."""
        is_same_run = self.names == other.names and (self.names[1] is not None or self.identity is None)
        return is_same_run or self.identity == other.identity


def attempt_of(requested: Requested, intent: Intent, credential: Credential | None) -> Attempt:
    assert requested.detail is not None
    keys = repeats.keys(intent, urls.cut(requested.detail.target), requested.body or b"")
    names, identity = (requested.agent, requested.detail.run), credential.identity if credential else None
    return Attempt(requested.subject, keys, names, identity)


def _hand_job(attempt: Attempt, close_call: web.BaseRequest | None) -> None:
    def settle(since: float) -> None:
        attempt.caller_has_job = lambda: time.monotonic() >= since

    if close_call is None:
        settle(0)
    else:
        attempt.caller_has_job, late = lambda: is_listening(close_call), time.monotonic() + CLOSE_CALL_WINDOW
        asyncio.get_running_loop().call_later(CLOSE_CALL, lambda: settle(0 if is_listening(close_call) else late))


class Attempts:
    def __init__(self) -> None:
        self._by_key: dict[bytes, list[tuple[Attempt, int]]] = {}  # with the write's place
        self._unheard: deque[Attempt] = deque()

    def begin(self, attempt: Attempt, exchange: Exchange, request: web.BaseRequest) -> None:
        # Until the server answers, a caller that is still there waits as it would without Readback.
        attempt.may_hear = lambda: exchange.ended is None and is_listening(request)
        self._file(attempt, exchange)

    def end(
        self, attempt: Attempt, successes: Sequence[bool], jobs: Set[Attempt], held: float, request: web.BaseRequest
    ) -> None:
        """`successes` is empty if nothing was handed. `jobs` are the attempts whose running job was handed instead."""
        is_close_call = held >= SLOW_HOLD and request.keep_alive
        for put_off in jobs:
            successes = ()
            _hand_job(put_off, request if is_close_call else None)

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
        if any(successes) and is_close_call:
            attempt.until = time.monotonic() + (CLOSE_CALL_WINDOW if all(successes) else WINDOW)
            attempt.may_hear = lambda: is_listening(request)
            asyncio.get_running_loop().call_later(CLOSE_CALL, lambda: settle(is_listening(request)))
        else:
            settle(bool(successes))

    def remember(self, exchange: Exchange) -> None:
        """An exchange of an earlier process, whose caller may not have heard of its success, or has only its job."""
        if (exchange.answered is None or exchange.answered.held) and not exchange.was_heard_whole:
            attempt = attempt_of(exchange.requested, exchange.intent, None)
            attempt.keys = [
                (of_request, None if check.id in exchange.successes else of_create)
                for check, (of_request, of_create) in zip(exchange.checks, attempt.keys, strict=True)
            ]
            if exchange.caller_has_job:
                _hand_job(attempt, None)
            attempt.at = exchange.sent
            attempt.until = attempt.at + WINDOW
            self._file(attempt, exchange)
            self._keep(attempt)

    def earlier(
        self, attempt: Attempt, found: Container[int], tried: set[tuple[Attempt, int]]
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
