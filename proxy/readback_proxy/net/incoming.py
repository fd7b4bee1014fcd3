"""What every listener does with a request before it decides anything."""

import asyncio
import re
from collections.abc import Awaitable, Callable

from aiohttp import HttpVersion11, web
from aiohttp.http import HttpProcessingError

from readback_proxy.net import aiohttp_internals
from readback_proxy.net.connections import Connections
from readback_proxy.net.upstream_connection import MAX_HEADERS, MAX_LINE_LENGTH
from readback_rules.events import Failure

_HOST = re.compile(r"[\w.:\[\]-]{1,255}", re.ASCII)

Handler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]


def server(handler: Handler, connections: Connections, ends_with_caller: bool = False) -> web.Server:
    aiohttp_internals.keep_all_bytes()
    return connections.server(
        handler,
        access_log=None,
        auto_decompress=False,
        handler_cancellation=ends_with_caller,
        max_line_size=MAX_LINE_LENGTH,
        max_field_size=MAX_LINE_LENGTH,
        max_headers=MAX_HEADERS,
    )


def origin_of(request: web.BaseRequest, listen: str) -> str:
    """Return the listener's origin, as the agent addressed it."""
    host = request.headers.get("Host", "")
    return f"http://{host if _HOST.fullmatch(host) else listen}"


async def read_body(request: web.BaseRequest, limit: int, timeout: float) -> tuple[bytes, Failure | None]:
    if not request.body_exists:
        return b"", None
    if (request.content_length or 0) > limit:
        return b"", "too_large"
    chunks, size, content = [], 0, request.content
    try:
        if content.is_eof():
            body = content.read_nowait()
            return (body, None) if len(body) <= limit else (b"", "too_large")
        if request.version >= HttpVersion11 and request.headers.get("Expect", "").lower() == "100-continue":
            await aiohttp_internals.send_100_continue(request)
        async with asyncio.timeout(timeout):
            while chunk := await content.readany():
                chunks.append(chunk)
                if (size := size + len(chunk)) > limit:
                    return b"", "too_large"
    except (OSError, HttpProcessingError, web.RequestPayloadError):
        return b"".join(chunks), "incomplete"
    return b"".join(chunks), None
