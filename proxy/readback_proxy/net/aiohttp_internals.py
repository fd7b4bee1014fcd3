"""Every use of aiohttp's private parts. Check this file when you upgrade aiohttp."""

from collections.abc import Callable
from typing import Any

from aiohttp import http_writer, web
from aiohttp.streams import StreamReader
from multidict import CIMultiDict

from readback_proxy.net.headers import CONTROL_BYTES


class Server(web.Server):
    """A server whose connections are made by `new_connection`."""

    def __init__(self, new_connection: Callable[..., web.RequestHandler], handler: Any, **options: Any) -> None:
        super().__init__(handler, **options)
        self._new_connection = new_connection

    def __call__(self) -> web.RequestHandler:
        return self._new_connection(self, loop=self._loop, **self._kwargs)


class InspectableConnection(web.RequestHandler):
    @property
    def is_waiting(self) -> bool:
        """Whether it waits for a request's head, and has no request in progress."""
        return self._waiter is not None and not self._waiter.done()

    @property
    def heads_received(self) -> int:
        return self._request_count

    @property
    def newest_body(self) -> StreamReader:
        return self._messages[-1][1]


async def send_100_continue(request: web.BaseRequest) -> None:
    await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    request.writer.output_size = 0  # Otherwise aiohttp would think that the real answer has begun.


def keep_all_bytes() -> None:
    """Patch aiohttp so that it writes header bytes that are not UTF-8. It drops them, and has no setting for it."""
    usual = getattr(http_writer._serialize_headers, "usual", http_writer._serialize_headers)

    def serialize(status_line: str, headers: Any) -> bytes:
        try:
            head: bytes = usual(status_line, headers)
        except ValueError:  # aiohttp parses control bytes that it refuses to write, and a 201 must still get out.
            status_line = CONTROL_BYTES.sub(" ", status_line)
            headers = CIMultiDict((name, CONTROL_BYTES.sub(" ", value)) for name, value in headers.items())
            head = usual(status_line, headers)
        if status_line.isascii() and "".join(headers.values()).isascii():
            return head
        lines = (status_line, *(f"{name}: {value}" for name, value in headers.items()), "", "")
        return "\r\n".join(lines).encode(errors="surrogateescape")

    serialize.usual = usual  # type: ignore[attr-defined]
    http_writer._serialize_headers = serialize
