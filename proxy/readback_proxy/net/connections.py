"""Keeps slow, idle or too many clients from holding descriptors and memory without bound.

Overload policy: with `limit` connections open, a new one replaces the one that has been idle longest, or gets 503 if
none is idle. Past `MAX_HELD` bytes of unanswered requests, the largest request that is still arriving gets 503. A
connection is closed if its head is above `MAX_HEAD_BYTES`, or if it takes longer than `timeout` to send a head or to
read more of an answer. A request that has arrived whole is never dropped.
"""

import asyncio
import resource
from functools import partial
from typing import Any

from aiohttp import web
from aiohttp.streams import EMPTY_PAYLOAD, StreamReader

from readback_proxy.base import overload
from readback_proxy.net import aiohttp_internals
from readback_rules.fhir import bodies
from readback_rules.verdicts import honest

MAX_CONNECTIONS = 4096
MAX_HELD = 256 * 2**20
MAX_HEAD_BYTES = 2**19
TIMEOUT = 120.0
IDLE = 1.0  # For this many seconds, a connection that is new or was just answered may be about to send.
_SPARE_DESCRIPTORS = 512


def _refusal(status: str, code: str, why: str) -> bytes:
    body = bodies.dump(honest.outcome("error", code, f"{why} The request was not sent."))
    head = f"HTTP/1.1 {status}\r\nContent-Type: application/fhir+json\r\nContent-Length: {len(body)}\r\n"
    return f"{head}Connection: close\r\n\r\n".encode() + body


_TOO_MANY = _refusal("503 Service Unavailable", "throttled", "Readback has too many requests in flight.")
_TOO_LARGE = _refusal("431 Request Header Fields Too Large", "too-long", "The request's head is above 512 KiB.")
_TOO_SLOW = _refusal("408 Request Timeout", "timeout", "The request's head did not arrive within upstream_timeout.")


class Connections:
    """The open connections of a group of listeners that share their limits."""

    def __init__(self, timeout: float = TIMEOUT, limit: int = MAX_CONNECTIONS) -> None:
        descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        room = max((descriptors - _SPARE_DESCRIPTORS) // 2, descriptors // 4)  # Each may need a second one, upstream.
        self.timeout, self.limit = timeout, min(limit, room) if descriptors > 0 else limit
        self.open: set[_Connection] = set()
        self.held = 0

    def server(self, handler: Any, **options: Any) -> web.Server:
        return aiohttp_internals.Server(partial(_Connection, self), handler, **options)

    def admit(self, new: "_Connection", now: float) -> bool:
        if len(self.open) >= self.limit:
            idle = min((one for one in self.open if one.is_waiting), key=lambda one: one.idle_since, default=None)
            if idle is None or now - idle.idle_since < IDLE:
                overload.count("connections")
                return False
            idle.cut_off()
        self.open.add(new)
        return True

    def make_room(self) -> None:
        while self.held > MAX_HELD and self.open:
            if not (largest := max(self.open, key=lambda one: one.arriving)).arriving:
                return
            overload.count("request_bytes")
            largest.cut_off(_TOO_MANY)


class _Connection(aiohttp_internals.InspectableConnection):
    """A connection with limits. aiohttp alone waits an hour for a head of up to 32 MiB, and for ever for a reader."""

    def __init__(self, shared: Connections, server: web.Server, **options: Any) -> None:
        super().__init__(server, **options)
        self._event_loop: asyncio.AbstractEventLoop = options["loop"]
        self.arriving = 0  # bytes of a request that is not yet whole
        self._arrived = 0  # bytes of the requests that are whole, and await their answers
        self._answered = 0
        self.idle_since = self._event_loop.time()
        self._shared = shared
        self._body: StreamReader = EMPTY_PAYLOAD
        self._open_transport: asyncio.Transport | None = None  # aiohttp drops its own reference while bytes are unsent.
        self._head_timer: asyncio.TimerHandle | None = None
        self._read_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._open_transport = transport
        if not self._shared.admit(
            self, self._event_loop.time()
        ):  # A client that is refused before it has sent its request would see a reset, and not the 503.
            self._head_timer = self._event_loop.call_later(IDLE, self.cut_off, _TOO_MANY)

    def connection_lost(self, exc: BaseException | None) -> None:
        self._unregister()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self not in self._shared.open:
            self.cut_off(_TOO_MANY)
            return
        is_head, requests = self._body.is_eof(), self.heads_received
        super().data_received(data)
        if self.heads_received != requests:
            is_head, self._body = False, self.newest_body
            self._end_head()
        # These bytes are the rest of a refused request's body, and are thrown away.
        if not is_head and self.heads_received == self._answered:
            return
        self._shared.held += len(data)
        self.arriving += len(data)
        if is_head or not self._body.is_eof():
            self._enforce_limits(is_head)
        else:
            self._arrived, self.arriving = self._arrived + self.arriving, 0

    def log_access(self, *_: Any) -> None:
        """aiohttp calls this after each answer."""
        self._answered += 1
        self.idle_since = self._event_loop.time()
        if self.heads_received == self._answered and not self._body.is_eof():
            self._arrived, self.arriving = self._arrived + self.arriving, 0
        self._shared.held -= self._arrived
        self._arrived = 0

    def pause_writing(self) -> None:
        super().pause_writing()
        self._read_timer = self._event_loop.call_later(self._shared.timeout, self._time_out)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._read_timer:
            self._read_timer.cancel()

    def cut_off(self, refusal: bytes = b"") -> None:
        """Close the connection. The refusal is sent only if it cannot be taken for an earlier request's answer."""
        is_next = self.heads_received - self._answered == (0 if self._body.is_eof() else 1)
        if refusal and is_next and self._open_transport and not self._open_transport.is_closing():
            self._open_transport.write(refusal)
        self._unregister()
        if self._open_transport:
            self._open_transport.abort()

    def _enforce_limits(self, is_head: bool) -> None:
        if is_head and self.arriving > MAX_HEAD_BYTES:
            overload.count("request_bytes")
            self.cut_off(_TOO_LARGE)
        elif is_head and self.arriving and self._head_timer is None:
            self._head_timer = self._event_loop.call_later(self._shared.timeout, self._time_out, _TOO_SLOW)
        self._shared.make_room()

    def _time_out(self, refusal: bytes = b"") -> None:
        if refusal and not self.is_waiting:  # An earlier request on this connection is still being answered.
            self._head_timer = self._event_loop.call_later(self._shared.timeout, self._time_out, refusal)
            return
        overload.count("slow_clients")
        self.cut_off(refusal)

    def _end_head(self) -> None:
        if self._head_timer:
            self._head_timer.cancel()
            self._head_timer = None

    def _unregister(self) -> None:
        self._shared.open.discard(self)
        self._shared.held -= self.arriving + self._arrived
        self.arriving = self._arrived = 0
        self._end_head()
        if self._read_timer:
            self._read_timer.cancel()
