"""Makes follow-up reads. They go only to the upstream, use their own connections, and respect its rate limits."""

import asyncio
import contextlib
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from typing import Any, TypeVar
from urllib.parse import quote

from readback_proxy.base.header_text import storable
from readback_proxy.checks.known_server import KnownServer
from readback_proxy.config.settings import Settings
from readback_proxy.credentials.credential import Credential
from readback_proxy.credentials.from_settings import own_credential
from readback_proxy.credentials.own import NoCredential, OwnCredential
from readback_proxy.net.tls import tls_context
from readback_proxy.net.upstream import FAILURES, Upstream, failure_of
from readback_rules.fhir.bodies import MAX_DECOMPRESSED
from readback_rules.verdicts.case import Case, Read, Reply, Steps
from readback_rules.verdicts.schedule import retry_after

MAX_IN_FLIGHT = 16

_BUSY_FOR = 2.0  # seconds after a check's read
_KEPT_HEADERS = ("content-type", "content-encoding", "date", "etag", "location", "retry-after")
_ACCESS_DENIED = (302, 401, 403)
_FAILED = {"unreachable": "could not reach the server", "timeout": "timed out", "dropped": "lost its connection"}

T = TypeVar("T")
OnRead = Callable[[str, int], None]  # It is given "earlier" or "follow_up", and the status or 0.


class Reads:
    def __init__(
        self,
        upstream: Upstream,
        own: OwnCredential[Any] | None,
        rate: float,
        on_read: OnRead,
        server: KnownServer | None = None,
    ) -> None:
        self.own, self._server = own, server or KnownServer()
        self._upstream, self._on_read = upstream, on_read
        self._rate = rate
        self._interval = 1 / rate if rate else 0.0
        self._next_start = 0.0
        self._free_slots = MAX_IN_FLIGHT
        self._waiting: deque[asyncio.Future[None]] = deque()
        self.checked_at = -math.inf  # when a write's check last made a read
        self._lane, self._lane_opens = asyncio.Lock(), 0.0
        self._paused: dict[tuple[str, ...], float] = {}  # Retry-After applies to each credential separately.

    def as_the_caller(self) -> "Reads":
        """Return reads that see only what the caller may. If Readback signs for the caller, they use its credential."""
        own = self.own if self.own and self.own.signs_forwarded else None
        return Reads(self._upstream, own, self._rate, self._on_read, self._server)

    def of_server(self, server: KnownServer) -> "Reads":
        """Return reads that go by this server's profile, and add to it."""
        return Reads(self._upstream, self.own, self._rate, self._on_read, server)

    def inform(self, case: Case, credential: Credential | None) -> None:
        """Give a case the current profile. Call this before each round of its reads, and `learn` afterwards."""
        self._server.inform(case, self._caller(credential))

    def learn(self, case: Case, credential: Credential | None) -> None:
        if case.lessons:
            self._server.learn(case, self._caller(credential))

    async def get(self, target: str, credential: Credential, since: float, urgent: bool = False) -> Reply:
        """`since` is when the write was sent. An `urgent` read delays a write, so it goes to the head of the queue."""
        if not target.isascii() or " " in target or not target.isprintable():  # A server's links may be unescaped.
            target = quote(target, safe="%/?&=+:,;@$!*'()|[]")
        if urgent and self.own and self.own.is_stuck:
            return Reply(failure="has no credential", has_no_credential=True)
        try:
            secret = self.own and await self.own.secret()  # Sign in first, so that a slow sign-in holds no slot.
            reply = await self._get_in_turn(target, credential, since, urgent)
            if self.own and reply.status == (403 if self.own.signs_forwarded else 401):
                self.own.refused()
                if await self.own.secret() != secret:
                    reply = await self._get_in_turn(target, credential, since, urgent)
            elif (
                not self.own and reply.status in _ACCESS_DENIED and (fuller := credential.with_spares(target)) != target
            ):
                reply = await self._get_in_turn(fuller, credential, since, urgent)
        except NoCredential as why:
            return Reply(failure=f"has no credential: {why}", has_no_credential=True)
        if self.own and reply.status in (200, 404, 410):
            self.own.is_healthy = True
        return reply

    @contextlib.asynccontextmanager
    async def giving_way(self) -> AsyncIterator[None]:
        """Hold reads that can wait to one connection and half the time, for as long as writes are being checked.

        Searches are costly, and on a slow server they would make those checks time out.
        """
        if time.monotonic() - self.checked_at > _BUSY_FOR:
            yield
            return
        async with self._lane:
            await asyncio.sleep(self._lane_opens - time.monotonic())
            began = time.monotonic()
            yield
            self._lane_opens = time.monotonic() + min(time.monotonic() - began, _BUSY_FOR)

    async def follow(self, case: Case, steps: Steps[T], credential: Credential) -> tuple[T, bool]:
        """Run a case's steps, which only read. Return their result, and whether the server was in trouble."""
        began = time.monotonic() - (time.time() - case.sent_at)
        reply, is_outage = None, False
        self.inform(case, credential)
        try:
            while True:
                command = steps.send(reply)
                assert isinstance(command, Read)
                reply = await self.get(command.target, credential, began)
                is_outage |= reply.status in (0, 408, 429) or reply.status >= 500
        except StopIteration as end:
            return end.value, is_outage
        finally:
            self.learn(case, credential)

    def pause_for(self, credential: Credential) -> float:
        """Return for how many more seconds the server has asked to be left alone by this credential."""
        return self._paused.get(self._account(credential), 0) - time.monotonic()

    async def _get_in_turn(self, target: str, credential: Credential, since: float, urgent: bool) -> Reply:
        await self._acquire_slot(urgent)
        while self._paused and (pause := self.pause_for(credential)) > 0:
            self._release_slot()
            await asyncio.sleep(pause)
            await self._acquire_slot(urgent)
        try:
            if self._interval:
                await self._pace(urgent)
            began = time.monotonic()
            reply = await self._get(target, credential)
        finally:
            self._release_slot()
        reply.began, reply.ended = began - since, time.monotonic() - since
        self._on_read("earlier" if urgent else "follow_up", reply.status)
        return reply

    async def _get(self, target: str, credential: Credential) -> Reply:
        if self.own:
            headers = credential.replaced_by(await self.own.headers("GET", target))
        else:
            target, headers = credential.sign(target), credential.headers
        try:
            async with await self._upstream.send("GET", target, headers) as answer:
                body = await answer.read(MAX_DECOMPRESSED)
        except FAILURES as error:
            return Reply(failure=_FAILED[failure_of(error)])
        if len(body) > MAX_DECOMPRESSED:
            return Reply(failure="was too large")
        if answer.status in (429, 503) and (pause := retry_after(answer.headers.get("Retry-After", ""), time.time())):
            now = time.monotonic()
            self._paused = {key: until for key, until in self._paused.items() if until > now}
            self._paused[self._account(credential)] = now + pause
        kept = {name: storable(value) for name in _KEPT_HEADERS if (value := answer.headers.get(name))}
        return Reply(status=answer.status, headers=kept, body=body)

    def _account(self, credential: Credential) -> tuple[str, ...]:
        return () if self.own else credential.secrets

    def _caller(self, credential: Credential | None) -> int:
        """Stand for what decides the server's replies: the secrets, and the FHIR version that is asked for."""
        return hash(credential and (self.own is None, credential.secrets, credential.headers.get("Accept")))

    async def _pace(self, urgent: bool) -> None:
        """Keep to the read rate. An urgent read cannot wait, so the reads after it wait longer instead."""
        while not urgent and (pause := self._next_start - time.monotonic()) > 0:
            await asyncio.sleep(pause)
        self._next_start = max(self._next_start, time.monotonic()) + self._interval

    async def _acquire_slot(self, urgent: bool) -> None:
        if self._free_slots:
            self._free_slots -= 1
            return
        turn = asyncio.get_running_loop().create_future()
        (self._waiting.appendleft if urgent else self._waiting.append)(turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self._release_slot()
            raise

    def _release_slot(self) -> None:
        while self._waiting:
            if not (turn := self._waiting.popleft()).done():
                turn.set_result(None)
                return
        self._free_slots += 1


def open_reads(stack: contextlib.AsyncExitStack, settings: Settings) -> Reads:
    """Set up reads for a command that only reads the server. `stack` closes them."""
    settings.check_for_upstream()
    upstream = Upstream(settings.upstream, tls_context(settings), total=settings.read_timeout)
    stack.push_async_callback(upstream.close)
    if own := own_credential(settings):
        stack.push_async_callback(own.close)
    return Reads(upstream, own, settings.read_rate, lambda purpose, status: None)
