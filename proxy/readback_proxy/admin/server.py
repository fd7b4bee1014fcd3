"""The admin port's routes, and who may call them. Probes and metrics are open, and hold no patient data."""

from functools import partial

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from readback_proxy.admin import access
from readback_proxy.admin.access import Caller
from readback_proxy.admin.api import Api, error, reply
from readback_proxy.admin.desk import ACTIONS, Action, Desk
from readback_proxy.admin.health import Health
from readback_proxy.console.server import Console
from readback_proxy.errors import Conflict, Problem, Unknown
from readback_proxy.live import Live

_OPEN = ("/healthz", "/readyz", "/metrics")


class Admin:
    def __init__(self, live: Live, health: Health, desk: Desk, api: Api | None, console: Console) -> None:
        self._console = console
        self.ready = False
        self._live, self._health, self._desk, self._api = live, health, desk, api

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._guard], client_max_size=2**16)
        app.router.add_routes(self._console.routes())
        app.router.add_get("/healthz", self._healthz)
        app.router.add_get("/readyz", self._readyz)
        app.router.add_get("/metrics", self._scrape)
        app.router.add_get("/api/v1/status", self._status)
        app.router.add_routes(self._api.routes() if self._api else [])
        for action in ACTIONS.values():
            for route in action.routes:
                app.router.add_post(f"/api/v1/{route}", partial(self._perform, action))
        return app

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path not in _OPEN and not request.path.startswith("/api/"):
            return await self._console.guard(request, handler)
        if request.path not in _OPEN and self._caller(request) is None:
            if not self._live.callers:
                return error(403, "with no admin token, call the API as localhost")
            refusal = error(401, "send a token as `Authorization: Bearer TOKEN`")
            refusal.headers["WWW-Authenticate"] = "Bearer"
            return refusal
        try:
            return await handler(request)
        except web.HTTPClientError as refused:
            return error(refused.status, refused.text or refused.reason)
        except Problem as problem:
            return error(409 if isinstance(problem, Conflict) else 503, str(problem))

    def _caller(self, request: web.Request) -> Caller | None:
        if not self._live.callers:
            return access.ADMIN if access.is_local(request.headers.get("Host", "localhost")) else None
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        return self._live.callers.get(access.digest(given.strip())) if scheme.lower() == "bearer" else None

    async def _perform(self, action: Action, request: web.Request) -> web.Response:
        if not (caller := self._caller(request)) or not caller.may(action.role):
            return error(403, f"this needs a token with the role {action.role}")
        if request.content_type != "application/json":  # which another site's form cannot send
            return error(415, "send the body as application/json")
        try:
            content = msgspec.json.decode(await request.read() or b"{}")
            return reply(await action.perform(self._desk, request.match_info.get("id", ""), content, caller))
        except Unknown as problem:
            return error(404, str(problem))
        except (ValueError, RecursionError) as problem:
            return error(400, str(problem))

    async def _healthz(self, request: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def _readyz(self, request: web.Request) -> web.Response:
        return web.Response(text="ready\n") if self.ready else web.Response(status=503, text="not ready\n")

    async def _status(self, request: web.Request) -> web.Response:
        return reply(await self._health.status())

    async def _scrape(self, request: web.Request) -> web.Response:
        body, media_type = await self._health.scrape(request.headers.get("Accept", ""))
        return web.Response(body=body, headers={"Content-Type": media_type})
