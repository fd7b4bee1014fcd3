"""One connection to an upstream, and the response that is arriving on it, parsed by llhttp through httptools.

A connection is reused only if its response had a well-formed head, ended exactly where the parser says, and was read to
that end.
"""

import asyncio
from collections.abc import Callable
from typing import Any, Self

import httptools
from multidict import CIMultiDict

from readback_proxy.net.response_heads import normalized
from readback_rules.events import Failure

MAX_LINE_LENGTH = 2**17  # Paging links and tokens run to many kB.
MAX_HEADERS = 256
_MAX_HEAD_BYTES = 2**20
_MAX_UNREAD = 2**18  # Beyond this many unread bytes, the server is made to wait.


class UpstreamFailed(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Connection(asyncio.Protocol):
    def __init__(self, on_idle: Callable[["Connection"], None], on_lost: Callable[["Connection"], None]) -> None:
        self.response: Response | None = None
        self.on_idle, self._on_lost = on_idle, on_lost

    def connection_made(self, transport: Any) -> None:
        self.transport: asyncio.Transport = transport
        # While reading is paused, uvloop's TLS reads ahead, and discards all that if it then meets the server's close.
        if hasattr(transport, "set_read_buffer_limits"):
            transport.set_read_buffer_limits(1, 0)

    def data_received(self, data: bytes) -> None:
        if self.response:
            self.response.feed(data)
        else:  # Bytes that nobody asked for would be taken for the next request's answer.
            self.transport.abort()

    def eof_received(self) -> None:
        """Report the loss now. asyncio waits until all is sent, which a server that answered early may not allow."""
        self.connection_lost(None)

    def connection_lost(self, error: Exception | None) -> None:
        self._on_lost(self)
        if self.response:
            self.response.cut_short(error)


class Response:
    """A response as it arrives. A wait for it raises `UpstreamFailed` after `idle` silent seconds or at `deadline`."""

    def __init__(self, connection: Connection, has_body: bool, idle: float, deadline: float) -> None:
        self.status = 0
        self.reason = ""
        self.headers: CIMultiDict[str] = CIMultiDict()
        self.has_arrived = False  # The whole response has been received.
        self.received = 0  # bytes
        self.is_last = False  # Its connection must not be reused.
        self._connection: Connection | None = connection
        self._has_body, self._idle, self._deadline = has_body, idle, deadline
        self._chunks: list[bytes] = []
        self._unread = 0
        self._is_reusable = False
        self._failure: UpstreamFailed | None = None
        self._waiter: asyncio.Future[None] | None = None
        self._before_status = b""  # the bytes received, until the parser has accepted the head
        self._is_malformed = False  # The parser has refused the head.
        self._parser: httptools.HttpResponseParser | None = self._new_parser()
        connection.response = self

    @property
    def is_read(self) -> bool:
        return self.has_arrived and not self._chunks

    @property
    def content_type(self) -> str:
        return self.headers.get("Content-Type", "").partition(";")[0].strip().lower()

    async def head(self) -> None:
        while not self.status:
            await self._wait()

    async def read_some(self) -> bytes:
        """Wait for more of the body, and return what has come. At the body's end, that is empty."""
        while self._failure or not (self._chunks or self.has_arrived):
            await self._wait()
        if self._unread > _MAX_UNREAD and self._connection and not self._connection.transport.is_closing():
            self._connection.transport.resume_reading()
        chunks, self._chunks, self._unread = self._chunks, [], 0
        return b"".join(chunks)

    async def read(self, limit: int) -> bytes:
        """Return the rest of the body, but stop as soon as there are more than `limit` bytes."""
        chunks, size = [], 0
        while not self.is_read and size <= limit:
            chunks.append(await self.read_some())
            size += len(chunks[-1])
        return b"".join(chunks)

    def release(self) -> None:
        connection, self._connection, self._parser = self._connection, None, None
        if connection:
            connection.response, transport = None, connection.transport
            is_done = self._is_reusable and self.is_read and not (self.is_last or self._is_malformed)
            if is_done and not (transport.is_closing() or transport.get_write_buffer_size()):
                connection.on_idle(connection)
            else:
                transport.abort()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        self.release()

    def feed(self, data: bytes) -> None:
        self.received += len(data)
        if self.has_arrived or self._failure or self._parser is None:
            self._is_reusable = False
            return
        try:
            if self.status:
                self._parser.feed_data(data)
            else:
                self._feed_head(self._parser, data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade, ValueError) as error:
            self._fail("dropped", error)
        if not self.status and self.received > _MAX_HEAD_BYTES:
            self._fail("dropped", None)
        if self._unread > _MAX_UNREAD and self._connection:
            self._connection.transport.pause_reading()
        self._wake()

    def cut_short(self, error: Exception | None) -> None:
        is_framed = "Content-Length" in self.headers or "chunked" in self.headers.get("Transfer-Encoding", "").lower()
        self.has_arrived |= bool(self.status) and not (is_framed or error or self._failure)  # RFC 9112, 6.3
        self._fail("dropped", error)

    def _new_parser(self) -> httptools.HttpResponseParser:
        parser = httptools.HttpResponseParser(self)
        parser.set_dangerous_leniencies(
            lenient_headers=True, lenient_optional_cr_before_lf=True, lenient_spaces_after_chunk_size=True
        )
        return parser

    def _feed_head(self, parser: httptools.HttpResponseParser, data: bytes) -> None:
        self._before_status += data
        try:
            if not self._is_malformed:
                parser.feed_data(data)
        except httptools.HttpParserError:
            if self.status:
                raise
            self._is_malformed = True
        if self._is_malformed and (rewritten := normalized(self._before_status)):
            self.reason, self.headers, self._parser = "", CIMultiDict(), self._new_parser()
            self._parser.feed_data(rewritten)
        if self.status:
            self._before_status = b""

    # The parser calls these.

    def on_status(self, reason: bytes) -> None:
        if not self.status:
            self.reason += reason.decode(errors="surrogateescape")

    def on_header(self, name: bytes, value: bytes) -> None:
        if self.status:  # This is a trailer, or belongs to a response that nobody asked for.
            return
        if len(self.headers) == MAX_HEADERS or len(value) > MAX_LINE_LENGTH:
            raise ValueError
        self.headers.add(name.decode("latin-1").strip(), value.decode(errors="surrogateescape").strip(" \t"))

    def on_headers_complete(self) -> None:
        assert self._parser is not None
        if self.status:
            return
        if (status := self._parser.get_status_code()) < 200:
            self.reason, self.headers = "", CIMultiDict()
            return
        if "Transfer-Encoding" in self.headers and not self._is_malformed and _is_framed_twice(self.headers):
            raise ValueError
        self.status = status
        if not self._has_body:
            self.has_arrived, self._is_reusable = True, False  # The parser does not know that the request was a HEAD.

    def on_body(self, chunk: bytes) -> None:
        if not self.has_arrived:
            self._chunks.append(chunk)
            self._unread += len(chunk)

    def on_message_begin(self) -> None:
        self._is_reusable = False

    def on_message_complete(self) -> None:
        assert self._parser is not None
        if self.status and not self.has_arrived:
            self.has_arrived, self._is_reusable = True, self._parser.should_keep_alive()

    async def _wait(self) -> None:
        if self._failure:
            raise UpstreamFailed(self._failure.failure) from self._failure.__cause__
        if self._connection is None:
            raise UpstreamFailed("dropped")
        loop, transport = asyncio.get_running_loop(), self._connection.transport
        unsent, self._waiter = transport.get_write_buffer_size(), loop.create_future()
        timer = loop.call_later(min(self._idle, self._deadline - loop.time()), self._time_out, transport, unsent)
        try:
            await self._waiter
        finally:
            timer.cancel()
            self._waiter = None

    def _time_out(self, transport: asyncio.Transport, unsent: int) -> None:
        """Fail with a timeout, unless the server is only silent because it is still receiving a large request."""
        is_taking = unsent > _MAX_UNREAD and transport.get_write_buffer_size() < unsent
        if not is_taking or asyncio.get_running_loop().time() >= self._deadline:
            self._fail("timeout", None)
        self._wake()

    def _fail(self, failure: Failure, cause: Exception | None) -> None:
        self._is_reusable = False
        if not (self.has_arrived or self._failure):
            self._failure = UpstreamFailed(failure)
            self._failure.__cause__ = cause
        self._wake()

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)


def _is_framed_twice(headers: CIMultiDict[str]) -> bool:
    return "Content-Length" in headers or ",".join(headers.getall("Transfer-Encoding")).lower() != "chunked"
