"""Servers for faults that real ones will not produce on demand."""

import asyncio
import contextlib
import copy
import inspect
import re

from aiohttp import web

from readback_proxy.sandbox.server import PATH, Sandbox
from readback_proxy.sandbox.store import MemoryStore


@contextlib.asynccontextmanager
async def serving(handler, tls=None):
    app = web.Application(client_max_size=2**28)
    app.router.add_route("*", "/{path:.*}", handler)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
    try:
        yield f"http{'s' if tls else ''}://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


@contextlib.asynccontextmanager
async def serving_asgi(app, port):
    """For a real server that is written for ASGI, as MCP's is."""
    import uvicorn

    server = uvicorn.Server(uvicorn.Config(app, port=port, log_config=None, timeout_graceful_shutdown=1))
    server.capture_signals = contextlib.nullcontext
    serving = asyncio.create_task(server.serve())
    try:
        while not (server.started or serving.done()):
            await asyncio.wait([serving], timeout=0.01)
        yield
    finally:
        server.should_exit = True
        await serving


def outcome(status, **headers):
    issue = {"severity": "error", "code": "processing"}
    return web.json_response({"resourceType": "OperationOutcome", "issue": [issue]}, status=status, headers=headers)


async def _settled(result):
    return await result if inspect.isawaitable(result) else result


class _Store(MemoryStore):
    edit = None

    def put(self, kind, name, resource, lag=0.0):
        if resource and self.edit:
            self.edit(resource := copy.deepcopy(resource))
        return super().put(kind, name, resource, lag)


class Ehr(Sandbox):
    """The sandbox, with hooks that a test sets. Each may be a coroutine.

    `store.edit(resource)` changes what is stored. `on_read(request)` and `on_write(request)` may answer in the
    server's stead. `on_answer(response)` runs once a write is stored, and may give another response.
    """

    on_read = on_write = on_answer = None

    def __init__(self):
        super().__init__("none")
        self.store, self.requests = _Store(), []

    @property
    def writes(self):
        return [request for request in self.requests if request.method != "GET"]

    @property
    def reads(self):
        return [request.path_qs.removeprefix(f"{PATH}/") for request in self.requests if request.method == "GET"]

    def seed(self, *resources, long_ago=True):
        for resource in resources:
            stored = MemoryStore.put(
                self.store, resource["resourceType"], resource["id"], copy.deepcopy(resource)
            ).resource
            if long_ago:
                stored["meta"]["lastUpdated"] = "2026-01-05T09:30:00.123Z"

    def orders(self, kind="MedicationRequest"):
        return list(self.store.all(kind))

    async def handle(self, request):
        self.requests.append(request)
        is_read = request.method == "GET"
        hook = self.on_read if is_read else self.on_write
        if hook and (response := await _settled(hook(request))) is not None:
            return response
        response = await super().handle(request)
        if not is_read and self.on_answer and (other := await _settled(self.on_answer(response))) is not None:
            return other
        return response


@contextlib.asynccontextmanager
async def ehr_server(tls=None):
    ehr = Ehr()
    async with serving(ehr.handle, tls) as origin:
        ehr.base = origin + PATH
        yield ehr


class Wire:
    """A server that keeps each request's bytes, and answers with `reply`: bytes, or a coroutine given the writer."""

    reply = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"

    def __init__(self):
        self.received, self._tasks = [], set()

    async def _serve(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        with (
            contextlib.closing(writer),
            contextlib.suppress(asyncio.IncompleteReadError, asyncio.CancelledError, OSError),
        ):
            while not writer.is_closing():
                head = await reader.readuntil(b"\r\n\r\n")
                length = re.search(rb"(?im)^content-length: *(\d+)", head)
                self.received.append((head, await reader.readexactly(int(length[1])) if length else b""))
                if isinstance(self.reply, bytes):
                    writer.write(self.reply)
                else:
                    await self.reply(writer)

    def sent(self, method):
        return [(head, body) for head, body in self.received if head.startswith(method.encode())]


@contextlib.asynccontextmanager
async def wire_server():
    wire = Wire()
    server = await asyncio.start_server(wire._serve, "127.0.0.1", 0, limit=2**20)
    wire.base = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}{PATH}"
    try:
        yield wire
    finally:
        server.close()
        for task in wire._tasks:
            task.cancel()
        await asyncio.gather(*wire._tasks, return_exceptions=True)
