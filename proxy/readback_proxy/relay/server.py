"""One request's way through the proxy."""

import asyncio
import re
import time
from collections.abc import Callable

from aiohttp import HttpVersion11, web

from readback_proxy.live import Live
from readback_proxy.relay import headers as header_rules
from readback_proxy.relay import naming
from readback_proxy.relay.delivery import Delivery, outcome
from readback_proxy.relay.forwarding import Arrival, Forwarder
from readback_proxy.relay.links import Links
from readback_proxy.relay.recorder import Recorder
from readback_proxy.relay.upstream import FAILURES, LONGEST_LINE, MOST_HEADERS
from readback_rules.events import Failure
from readback_rules.fhir.addresses import Base, split_origin
from readback_rules.fhir.writes import ACTIONS, is_sign_in

_HOST = re.compile(r"[\w.:\[\]-]{1,255}", re.ASCII)

OnRequest = Callable[[str, int | None, float], None]  # "read", "write" or "other"; the status handed; seconds


class Relay:
    def __init__(self, live: Live, forwarder: Forwarder, recorder: Recorder | None, on_request: OnRequest) -> None:
        """With no `recorder` it can only pass requests through."""
        self.in_flight = 0
        self.closing = False
        self._live, self._settings, self._forwarder, self._recorder = live, live.settings, forwarder, recorder
        self._base = Base(live.settings.upstream, live.settings.upstream_aliases)
        self._origins = {split_origin(name)[0] for name in self._base.names}
        self._on_request, self._limit = on_request, live.settings.max_body_mib * 2**20
        header_rules.keep_all_bytes()

    def server(self) -> web.Server:
        return web.Server(
            self._handle,
            access_log=None,
            auto_decompress=False,
            max_line_size=LONGEST_LINE,
            max_field_size=LONGEST_LINE,
            max_headers=MOST_HEADERS,
        )

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        prefix, target = naming.split_prefix(split_origin(request.raw_path)[1])
        if request.method == "CONNECT" or target.startswith("/_readback/"):
            return outcome(404, "not-found", "Readback has no such route.")
        if self.closing:  # on a connection that was already open
            refusal = outcome(503, "transient", "Readback is stopping. The request was not sent.")
            refusal.force_close()
            return refusal
        began = time.perf_counter()
        self.in_flight += 1
        try:
            traffic, delivery = await self._relay(request, prefix, target)
        finally:
            self.in_flight -= 1
        self._on_request(traffic, delivery.handed, time.perf_counter() - began)
        return delivery.response

    async def _relay(self, request: web.BaseRequest, prefix: str, target: str) -> tuple[str, Delivery]:
        path, _, query = header_rules.storable(target).partition("?")
        route, headers = self._base.route(path), header_rules.for_upstream(request.headers)
        body, refusal = await self._read_body(request) if request.body_exists else (b"", None)
        host = request.headers.get("Host", "")
        origin = f"http://{host if _HOST.fullmatch(host) else self._settings.listen}"
        if (asked := headers.popone(header_rules.INTERCEPTED, None)) in self._origins:
            origin = asked
        links = Links(self._base, origin + header_rules.storable(prefix), route)
        arrival, mode = Arrival(request, prefix, target, headers, body, refusal, links), self._live.mode
        if route is not None and is_sign_in(route, body):
            route = None
        if route is not None:
            self._forwarder.take_over_signing(arrival)

        recorder = self._recorder if route is not None and mode != "passthrough" else None
        if recorder and request.method in ACTIONS and (delivery := await recorder.write(arrival, mode)):
            return "write", delivery
        delivery = Delivery(request, links, self._settings.upstream_timeout)
        await self._forwarder.forward(arrival, delivery)
        if recorder is None or route is None:
            return "other", delivery
        recorder.read(arrival, route, query, delivery.status or 0)
        return "read", delivery

    async def _read_body(self, request: web.BaseRequest) -> tuple[bytes, Failure | None]:
        if (request.content_length or 0) > self._limit:
            return b"", "too_large"
        chunks, size, content = [], 0, request.content
        try:
            if content.is_eof():
                body = content.read_nowait()
                return (body, None) if len(body) <= self._limit else (b"", "too_large")
            if request.version >= HttpVersion11 and request.headers.get("Expect", "").lower() == "100-continue":
                await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
                request.writer.output_size = 0
            async with asyncio.timeout(self._settings.upstream_timeout):
                while chunk := await content.readany():
                    chunks.append(chunk)
                    if (size := size + len(chunk)) > self._limit:
                        return b"", "too_large"
        except (*FAILURES, web.RequestPayloadError):
            return b"".join(chunks), "incomplete"
        return b"".join(chunks), None
