"""A pool of connections to an upstream. It sends what it is given, once, and can reach no other origin.

aiohttp's client took a third of a request's time, and a proxy has to turn off most of what it does: it resends, follows
redirects, keeps cookies, adds headers, decompresses and re-encodes.
"""

import asyncio
import functools
import math
import socket
import ssl
from typing import Any

import aiohappyeyeballs
from multidict import CIMultiDict
from yarl import URL

from readback_proxy.net.headers import request_head
from readback_proxy.net.upstream_connection import Connection, Response, UpstreamFailed
from readback_rules.events import Failure

# This is shorter than the 5 s after which Node and uvicorn close an idle connection. A write that meets such a
# close cannot be sent again.
KEEP_ALIVE = 4.0
_ADDRESSES_KEPT = 10.0  # seconds
_SENT_AT_ONCE = 2**14  # bytes
_WITHOUT_BODY = ("GET", "HEAD", "OPTIONS", "TRACE")

FAILURES = (UpstreamFailed, OSError)


def failure_of(error: BaseException) -> Failure:
    if isinstance(error, UpstreamFailed):
        return error.failure
    return "timeout" if isinstance(error, TimeoutError) else "dropped"


class Upstream:
    def __init__(
        self,
        url: str,
        tls: ssl.SSLContext | bool,
        *,
        total: float = math.inf,
        connect: float = math.inf,
        idle: float = math.inf,
    ) -> None:
        """The timeouts are for a whole exchange, for connecting, and for the server's silence."""
        origin = URL(url)
        self._host, self._port, self._authority = origin.raw_host or "", origin.port, origin.host_port_subcomponent
        self._tls = tls if origin.scheme == "https" else False
        self._total, self._connect, self._idle = total, connect, idle
        self._open: set[Connection] = set()
        self._unused: dict[Connection, float] = {}  # when each became idle, the latest last
        self._sweep: asyncio.TimerHandle | None = None
        self._addresses: tuple[float, list[Any]] = -math.inf, []

    async def send(self, method: str, target: str, headers: CIMultiDict[str], body: bytes = b"") -> Response:
        """Return the response once its head has come, or raise `UpstreamFailed`. The caller must release it."""
        if target[:1] in ("", "?"):  # The base is at the root of its host.
            target = f"/{target}"
        length = f"\r\nContent-Length: {len(body)}" if body or method not in _WITHOUT_BODY else ""
        head = request_head(f"{method} {target} HTTP/1.1", f"Host: {self._authority}{length}", headers)
        now = asyncio.get_running_loop().time()
        deadline, connection = now + self._total, self._reused(now)
        may_be_stale = connection is not None and method in ("GET", "HEAD")
        while True:
            connection = connection or await self._connected(deadline)
            response = Response(connection, method != "HEAD", self._idle, deadline)
            try:
                connection.transport.writelines((head, body))
                await response.head()
                # A server may refuse a body unread, and over TLS nothing shows that some of it is still unsent.
                response.is_last = len(body) > _SENT_AT_ONCE and response.status >= 300
                return response
            except UpstreamFailed as error:
                response.release()
                if not may_be_stale or response.received or error.failure != "dropped":
                    raise
            except BaseException:
                response.release()
                raise
            connection, may_be_stale = None, False  # A read that met the close of an idle connection is sent again.

    async def close(self) -> None:
        if self._sweep:
            self._sweep.cancel()
        for connection in list(self._open):
            connection.transport.abort()
        await asyncio.sleep(0)

    def _reused(self, now: float) -> Connection | None:
        while self._unused:
            connection, since = self._unused.popitem()
            if now - since < KEEP_ALIVE and not connection.transport.is_closing():
                return connection
            connection.transport.abort()
        return None

    async def _connected(self, deadline: float) -> Connection:
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout_at(min(deadline, loop.time() + self._connect)):
                if loop.time() - self._addresses[0] > _ADDRESSES_KEPT:
                    found = await loop.getaddrinfo(self._host, self._port, type=socket.SOCK_STREAM)
                    self._addresses = loop.time(), list(found)
                plain = await aiohappyeyeballs.start_connection(self._addresses[1], happy_eyeballs_delay=0.25)
                plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                tls = _system_roots() if self._tls is True else self._tls or None
                _, connection = await loop.create_connection(
                    lambda: Connection(self._put_back, self._forget),
                    sock=plain,
                    ssl=tls,
                    server_hostname=self._host.rstrip(".") if tls else None,
                )
        except (OSError, UnicodeError) as error:
            raise UpstreamFailed("unreachable") from error
        if connection.transport.is_closing():
            raise UpstreamFailed("unreachable")
        self._open.add(connection)
        return connection

    def _put_back(self, connection: Connection) -> None:
        loop = asyncio.get_running_loop()
        self._unused[connection] = loop.time()
        self._sweep = self._sweep or loop.call_later(KEEP_ALIVE, self._close_unused)

    def _forget(self, connection: Connection) -> None:
        self._open.discard(connection)
        self._unused.pop(connection, None)

    def _close_unused(self) -> None:
        loop = asyncio.get_running_loop()
        for connection in [one for one, since in self._unused.items() if loop.time() - since >= KEEP_ALIVE]:
            del self._unused[connection]
            connection.transport.close()
        self._sweep = loop.call_later(KEEP_ALIVE, self._close_unused) if self._unused else None


@functools.cache
def _system_roots() -> ssl.SSLContext:
    return ssl.create_default_context()
