"""The admin port's routes, and who may call them. Probes and metrics are open, and hold no patient data."""

import asyncio
import hmac

from aiohttp import web
from aiohttp.typedefs import Handler

from readback_exporters.prometheus import Metrics, State
from readback_proxy.admin.api import Api, error
from readback_proxy.checks.checker import Checker
from readback_proxy.errors import Problem
from readback_proxy.ledger.follower import Follower
from readback_proxy.ledger.reader import Reader
from readback_proxy.ledger.writer import Ledger
from readback_proxy.relay.server import Relay
from readback_proxy.settings import Address

_OPEN = ("/", "/healthz", "/readyz", "/metrics")
_INDEX = """Readback's admin port

/healthz /readyz /metrics
/api/v1/status
/api/v1/writes
/api/v1/findings
"""
_READ_PATIENCE = 5.0


class Admin:
    def __init__(
        self,
        token: str,
        ledger: Ledger,
        reader: Reader,
        follower: Follower,
        metrics: Metrics,
        checker: Checker,
        relay: Relay,
    ) -> None:
        self.ready = False
        self._token = token.encode(errors="surrogateescape")
        self._ledger, self._reader, self._follower = ledger, reader, follower
        self._metrics, self._checker, self._relay = metrics, checker, relay

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._guard], client_max_size=2**16)
        app.router.add_get("/", self._index)
        app.router.add_get("/healthz", self._healthz)
        app.router.add_get("/readyz", self._readyz)
        app.router.add_get("/metrics", self._scrape)
        app.router.add_get("/api/v1/status", self._status)
        app.router.add_routes(Api(self._ledger, self._reader).routes())
        return app

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path not in _OPEN and (refusal := self._refusal(request)) is not None:
            return refusal
        try:
            return await handler(request)
        except web.HTTPClientError as refused:
            return error(refused.status, refused.text or refused.reason)
        except Problem as problem:
            return error(503, str(problem))

    def _refusal(self, request: web.Request) -> web.Response | None:
        if not self._token:
            # A web page can point a name of its own at 127.0.0.1, and would then be the API's own origin.
            host = request.headers.get("Host", "localhost")
            host = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
            return (
                None if Address(host, 0).is_loopback else error(403, "with no admin token, call the API as localhost")
            )
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(
            given.strip().encode(errors="surrogateescape"), self._token
        ):
            return None
        refusal = error(401, "send the admin token as `Authorization: Bearer TOKEN`")
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    async def _index(self, request: web.Request) -> web.Response:
        return web.Response(text=_INDEX)

    async def _healthz(self, request: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def _readyz(self, request: web.Request) -> web.Response:
        return web.Response(text="ready\n") if self.ready else web.Response(status=503, text="not ready\n")

    async def _status(self, request: web.Request) -> web.Response:
        pending = self._checker.pending
        if not await self._ledger.durable():  # a verdict shows in the API only once it is committed
            pending += self._ledger.uncommitted
        return web.json_response({"pending": pending, "ledger_healthy": self._ledger.healthy})

    async def _scrape(self, request: web.Request) -> web.Response:
        ledger, open_findings, size = self._ledger, None, 0
        try:
            async with asyncio.timeout(_READ_PATIENCE):
                await self._follower.catch_up()
                open_findings, size = await asyncio.to_thread(
                    lambda: (self._reader.open_findings(), self._reader.size())
                )
        except (Problem, TimeoutError):
            pass  # which the scrape reports, as an unhealthy ledger
        state = State(
            open_findings=open_findings,
            pending_checks=self._checker.pending,
            requests_in_flight=self._relay.in_flight,
            ledger_healthy=ledger.healthy and open_findings is not None,
            ledger_position=ledger.committed,
            ledger_uncommitted=ledger.uncommitted,
            ledger_failures=ledger.failures,
            ledger_dropped=ledger.dropped,
            ledger_bytes=size,
        )
        body, media_type = self._metrics.render(state, request.headers.get("Accept", ""))
        return web.Response(body=body, headers={"Content-Type": media_type})
