"""One request's way through the proxy.

A write is recorded durably, goes upstream once, and is seen through even if the agent hangs up. Nothing that goes
wrong in recording or checking fails a request.
"""

import asyncio
import logging
import re
import time
from collections.abc import Callable

from aiohttp import HttpVersion11, web
from multidict import CIMultiDict

from readback_proxy.checks.checker import Checker
from readback_proxy.checks.credentials import Credential, redacted
from readback_proxy.checks.exchange import Exchange
from readback_proxy.ledger.writer import Ledger
from readback_proxy.relay import headers as header_rules
from readback_proxy.relay import naming, recording
from readback_proxy.relay.delivery import Delivery, outcome
from readback_proxy.relay.links import Links
from readback_proxy.relay.upstream import FAILURES, LONGEST_LINE, MOST_HEADERS, Upstream, failure_of
from readback_proxy.settings import Settings
from readback_rules.events import Failure, RequestDetail, Requested
from readback_rules.fhir.addresses import split_origin
from readback_rules.fhir.writes import ACTIONS, is_sign_in

_HOST = re.compile(r"[\w.:\[\]-]{1,255}", re.ASCII)

log = logging.getLogger("readback.relay")

OnRequest = Callable[[str, int | None, float], None]  # "read", "write" or "other"; the status handed; seconds


class Relay:
    def __init__(
        self, settings: Settings, upstream: Upstream, ledger: Ledger, checker: Checker, on_request: OnRequest
    ) -> None:
        self.in_flight = 0
        self.closing = False
        self._settings, self._upstream, self._ledger, self._checker = settings, upstream, ledger, checker
        self._on_request, self._base, self._limit = on_request, checker.base, settings.max_body_mib * 2**20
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
        links = Links(self._base, origin + header_rules.storable(prefix), route)
        if route is not None and is_sign_in(route, body):
            route = None

        exchange = None
        if route is not None and request.method in ACTIONS:
            await self._ledger.room()
            exchange = self._open(request, prefix, origin, target, headers, body)
        delivery = Delivery(request, links, self._settings.upstream_timeout, self._limit if exchange else 0)
        if exchange is None:
            await self._forward(request.method, target, headers, body, refusal, delivery)
            if route is not None:
                query = body[:LONGEST_LINE].decode("latin-1") + "&" + query if route[-1:] == ["_search"] else query
                run = naming.run_of(request.headers, prefix)
                self._ledger.append(recording.read(route, query, run, delivery.status or 0))
            return "other" if route is None else "read", delivery

        try:
            await self._checker.prepare(exchange, will_be_sent=refusal is None)
            await self._forward(request.method, target, headers, body, refusal, delivery)
        finally:
            if delivery.status is None:  # also when a stop that ran out of time cancels this
                delivery.failure = delivery.failure or "dropped"
            assert exchange.credential is not None
            self._checker.answered(exchange, recording.answered(exchange.id, delivery, exchange.credential))
        return "write", delivery

    def _open(
        self, request: web.BaseRequest, prefix: str, origin: str, target: str, headers: CIMultiDict[str], body: bytes
    ) -> Exchange | None:
        names = naming.names_of(request.headers, prefix, self._settings.agent, self._settings.agent_version)
        credential = Credential.of_caller(headers, target)
        requested = Requested(
            subject=recording.new_id(),
            method=request.method,
            credentialed=credential.is_needed,
            agent=names.agent,
            agent_version=names.agent_version,
            detail=RequestDetail(
                upstream=self._base.url,
                proxy=origin + header_rules.storable(prefix),
                target=redacted(header_rules.storable(target)),
                headers=recording.kept_headers(headers, recording.REQUEST_HEADERS),
                run=names.run,
                task=names.task,
            ),
            body=body or None,
        )
        return self._checker.open(requested, credential)

    async def _forward(
        self,
        method: str,
        target: str,
        headers: CIMultiDict[str],
        body: bytes,
        refusal: Failure | None,
        delivery: Delivery,
    ) -> None:
        if refusal:
            await delivery.fail(refusal)
            return
        try:
            # aiohttp's own timeout starts once the body is sent, which a server that reads nothing prevents.
            if len(body) > 2**15:
                async with asyncio.timeout(self._settings.connect_timeout + self._settings.upstream_timeout):
                    answer = await self._upstream.send(method, target, headers, body)
            else:
                answer = await self._upstream.send(method, target, headers, body)
        except FAILURES as error:
            log.warning("the upstream failed", extra={"failure": failure_of(error), "error": type(error).__name__})
            await delivery.fail(failure_of(error))
        else:
            await delivery.relay(answer)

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
