"""The admin port's routes, and who may call them. Probes and metrics are open, and hold no patient data."""

from functools import partial

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from readback_proxy.admin.api import Api, Reply, error, reply
from readback_proxy.app.health import Health
from readback_proxy.base.errors import Conflict, Problem, Unknown
from readback_proxy.config import tokens
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.config.tokens import Caller
from readback_proxy.console.server import Console
from readback_proxy.review.actions import ACTIONS, Action, Actions
from readback_proxy.review.view_log import ViewLog, shown_in
from readback_rules.events import ReasonDetail

_OPEN = ("/healthz", "/readyz", "/metrics")


class Admin:
    def __init__(
        self,
        config: RuntimeConfig,
        health: Health,
        actions: Actions,
        api: Api | None,
        console: Console,
        views: ViewLog | None,
    ) -> None:
        self._console, self._views = console, views
        self.ready = False
        self.console_url = ""  # known once the port is bound
        self._config, self._health, self._actions, self._api = config, health, actions, api

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._guard], client_max_size=2**16)
        app.router.add_routes(self._console.routes())
        app.router.add_get("/healthz", self._healthz)
        app.router.add_get("/readyz", self._readyz)
        app.router.add_get("/metrics", self._scrape)
        app.router.add_get("/api/v1/status", self._status)
        app.router.add_post("/api/v1/sign-in", self._sign_in)
        app.router.add_routes(self._api.routes() if self._api else [])
        for action in ACTIONS.values():
            for route in action.routes:
                app.router.add_post(f"/api/v1/{route}", partial(self._perform, action))
        return app

    def sign_in_link(self, token: str) -> str:
        """It signs one browser in to the console, as the token's holder."""
        return self._console.sign_in.link(self.console_url, token)

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path in _OPEN:
            return await handler(request)
        if not request.path.startswith("/api/"):
            return await self._console.guard(request, handler)
        if (caller := self._caller(request)) is None:
            refusal = error(401, "send a token as `Authorization: Bearer TOKEN`")
            refusal.headers["WWW-Authenticate"] = "Bearer"
            return refusal
        try:
            response = await handler(request)
        except web.HTTPClientError as refused:
            return error(refused.status, refused.text or refused.reason)
        except Problem as problem:
            return error(409 if isinstance(problem, Conflict) else 503, str(problem))
        if self._views and isinstance(response, Reply) and (shown := list(shown_in(response.content))):
            who, collection = ReasonDetail(reason="", by=caller.shown_as, token=caller.name), request.path.split("/")[3]
            await self._views.record(who, request.path, "api", collection, shown)
        return response

    def _caller(self, request: web.Request) -> Caller | None:
        token = _bearer_token(request)
        return self._config.callers.get(tokens.digest(token)) if token else None

    async def _sign_in(self, request: web.Request) -> web.Response:
        return reply({"url": self.sign_in_link(_bearer_token(request))})

    async def _perform(self, action: Action, request: web.Request) -> web.Response:
        if not (caller := self._caller(request)) or not caller.may(action.role):
            return error(403, f"this needs a token with the role {action.role}")
        if request.content_type != "application/json":  # which another site's form cannot send
            return error(415, "send the body as application/json")
        try:
            content = msgspec.json.decode(await request.read() or b"{}")
            return reply(await action.perform(self._actions, request.match_info.get("id", ""), content, caller))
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


def _bearer_token(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""
