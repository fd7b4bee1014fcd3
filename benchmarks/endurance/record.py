"""The server of the trials: the sandbox, with its own list of the writes that it received. It also plays a model."""

import asyncio
import contextlib
import json
import secrets
import time
from collections import defaultdict
from dataclasses import dataclass

from aiohttp import web

from readback_proxy.sandbox import server
from readback_proxy.sandbox.rest import RestApi
from readback_proxy.sandbox.store import MemoryStore
from readback_rules.fhir.addresses import segments

WRITE_ID = "X-Request-Id"


@dataclass(slots=True)
class Received:
    fault: str
    status: int
    is_stored: bool


class _Charts(MemoryStore):
    """A search for one patient reads only their chart, so that the server stays quick as it fills."""

    def __init__(self):
        super().__init__()
        self.names, self.asked_for = defaultdict(set), None

    def put(self, kind, name, resource, lag=0.0):
        self.names[resource["subject"]["reference"].rpartition("/")[2]].add(name)
        return super().put(kind, name, resource, lag)

    def all(self, kind):
        return self.chart(self.asked_for, kind) if self.asked_for else super().all(kind)

    def chart(self, patient, kind="MedicationRequest"):
        return [found for name in self.names.get(patient, ()) if (found := self.current(kind, name))]


class Record:
    def __init__(self):
        self.store, self.received = _Charts(), defaultdict(list)
        self.delay = 0.0
        self.is_awake = asyncio.Event()  # while it is not, every answer waits
        self.is_awake.set()
        self.lifetime = None  # of tokens; with None, any will do
        self.signs_in, self.refusals = True, 0
        self._tokens, self._port, self._listener = {}, 0, None
        self._server = web.Server(self._handle, access_log=None, auto_decompress=False)

    @property
    def origin(self):
        return f"http://127.0.0.1:{self._port}"

    async def up(self):
        loop = asyncio.get_running_loop()
        self._listener = await loop.create_server(self._server, "127.0.0.1", self._port, backlog=8192)
        self._port = self._listener.sockets[0].getsockname()[1]

    def down(self):
        self._listener.close()
        for connection in self._server.connections:
            if connection.transport:
                connection.transport.abort()

    def new_token(self):
        self._tokens[token := secrets.token_hex(16)] = time.monotonic() + (self.lifetime or 0)
        return token

    async def _handle(self, request):
        try:
            body = b"".join([chunk async for chunk in request.content.iter_any()])
        except ConnectionError:
            return web.Response(status=400)
        if request.path == "/token":
            granted = {"access_token": self.new_token(), "expires_in": 3600}  # which the server does not honour
            return web.json_response(granted) if self.signs_in else web.Response(status=503)
        if request.path.startswith("/v1/"):
            return await _model(request)
        if request.path == "/mcp":
            return web.json_response({"jsonrpc": "2.0", "id": 1, "result": {"content": []}})
        if request.path.startswith("/fhir/Binary/"):
            return web.Response(body=bytes(2**23))
        fault = "none" if request.method == "GET" else request.headers.get(server.FAULT_HEADER, "none")
        mark = self.store.mark()
        response = self._answer(request, body, fault)
        if request.method != "GET":
            self.received[request.headers[WRITE_ID]].append(Received(fault, response.status, self.store.mark() > mark))
        await self.is_awake.wait()
        await asyncio.sleep(self.delay)
        if fault == "disconnect" and request.transport:
            request.transport.abort()
        return response

    def _answer(self, request, body, fault):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.lifetime and self._tokens.get(token, 0) < time.monotonic():
            self.refusals += 1
            return web.Response(status=401)
        self.store.asked_for = (request.query.get("patient") or request.query.get("subject") or "").rpartition("/")[2]
        route, query = segments(request.rel_url.raw_path)[1:], request.rel_url.raw_query_string
        asked = server.parse_request(request.method, route, query, request.headers, body)
        return server.to_http_response(server.answer(RestApi(self.store, self.origin + server.PATH, fault), asked))


async def _model(request):
    """It streams the message that the request's `X-Say` header holds."""
    said = json.loads(request.headers["X-Say"])
    pieces = [{"content": word + " "} for word in said["content"].split()] if "content" in said else [said]
    choices = [*({"delta": piece} for piece in pieces), {"delta": {}, "finish_reason": "stop"}]
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    with contextlib.suppress(ConnectionError):
        await response.prepare(request)
        for choice in choices:
            await response.write(b"data: %b\n\n" % json.dumps({"choices": [choice]}).encode())
        await response.write_eof(b"data: [DONE]\n\n")
    return response
