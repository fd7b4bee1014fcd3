"""The sandbox over HTTP."""

import contextlib
from collections.abc import AsyncIterator, Mapping

from aiohttp import web

from readback_proxy.config.settings import Address
from readback_proxy.net.delivery import media_type_for
from readback_proxy.net.listeners import listen
from readback_proxy.sandbox import bundles
from readback_proxy.sandbox.faults import FAULTS
from readback_proxy.sandbox.rest import RestApi, RestError, RestRequest, RestResponse
from readback_proxy.sandbox.store import MemoryStore
from readback_rules.fhir import bodies, formats
from readback_rules.fhir.addresses import segments
from readback_rules.fhir.resources import version_of

PATH = "/fhir"
FAULT_HEADER = "X-Sandbox-Fault"


class Sandbox:
    def __init__(self, fault: str) -> None:
        self.store = MemoryStore()
        self.fault = fault
        self.base = ""  # It is known once the server listens.

    async def switch(self, request: web.Request) -> web.Response:
        self.fault = _checked_fault(request.match_info.get("name", self.fault))
        return web.json_response({"fault": self.fault, "faults": FAULTS})

    async def handle(self, request: web.Request) -> web.Response:
        fault = _checked_fault(request.headers.get(FAULT_HEADER, self.fault))
        rest = RestApi(self.store, f"http://{request.host}{PATH}", fault)
        route, query = segments(request.rel_url.raw_path)[1:], request.rel_url.raw_query_string
        try:
            body = await request.read()
        except web.RequestPayloadError:
            return to_http_response(RestError(400, "The body is not compressed as its Content-Encoding says.").response)
        response = answer(rest, parse_request(request.method, route, query, request.headers, body))
        if fault == "disconnect" and request.method != "GET" and request.transport:
            request.transport.abort()
        return to_http_response(response, media_type_for(request))


def parse_request(method: str, route: list[str], query: str, headers: Mapping[str, str], body: bytes) -> RestRequest:
    content = None
    if route[-1:] == ["_search"]:
        query = f"{query}&{body.decode(errors='replace')}".strip("&")
    elif body:
        with contextlib.suppress(bodies.Unreadable):
            content = formats.parse(body, headers.get("Content-Type", ""))
    return RestRequest(method, route, query, content, headers)


def answer(rest: RestApi, request: RestRequest) -> RestResponse:
    try:
        return bundles.answer(rest, request)
    except RecursionError:
        return RestError(400, "The body is nested too deeply.").response


def _checked_fault(fault: str) -> str:
    if fault not in FAULTS:
        raise web.HTTPBadRequest(text=f"There is no such fault. There are: {', '.join(FAULTS)}.\n")
    return fault


def to_http_response(response: RestResponse, media_type: str = formats.JSON) -> web.Response:
    if response.content is None:
        return web.Response(status=response.status)
    version = version_of(response.content)
    given = {"Location": response.location, "ETag": version and f'W/"{version}"'}
    headers = {name: value for name, value in given.items() if value}
    body = formats.serialise(response.content, media_type)
    return web.Response(status=response.status, body=body, headers=headers, content_type=media_type)


@contextlib.asynccontextmanager
async def running(address: Address, fault: str = "none") -> AsyncIterator[Sandbox]:
    sandbox, app = Sandbox(fault), web.Application(client_max_size=2**27)
    app.router.add_get("/_sandbox/fault", sandbox.switch)
    app.router.add_put("/_sandbox/fault/{name}", sandbox.switch)
    app.router.add_route("*", PATH + "{route:(/.*)?}", sandbox.handle)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    try:
        sandbox.base = (await listen(runner, "listen", address)).url + PATH
        yield sandbox
    finally:
        await runner.cleanup()
