"""A whole sidecar, with its real ledger, between an agent and a server in simulated time.

Three things differ from a real one. They talk HTTP over pairs of sockets, where nothing is ever on its way when the
clock jumps. The ledger commits on the event loop. And of the background work only following runs, since the rest polls.
"""

import asyncio
import contextlib
import json
import socket
from types import SimpleNamespace
from unittest import mock

from aiohttp import web
from multidict import CIMultiDict

from readback_proxy.app import process, sidecar
from readback_proxy.config.settings import Settings
from readback_proxy.following import follower
from readback_proxy.ledger.storage import writer
from readback_proxy.net.upstream import Upstream
from readback_proxy.net.upstream_connection import Connection
from support.product import ANY_PORT

_AT_ONCE = SimpleNamespace(SimpleQueue=lambda: SimpleNamespace(put=lambda job: job and job(), get=lambda: None))


@contextlib.asynccontextmanager
async def running(handler, folder, **settings):
    """Give the sidecar, and a function that sends a resource through it to `handler` and returns the answer's."""
    servers, loop = {"ehr.invalid": web.Server(handler, access_log=None)}, asyncio.get_running_loop()

    async def connected(upstream, deadline):
        ours, theirs = socket.socketpair()
        await loop.connect_accepted_socket(servers[upstream._host], theirs)
        _, connection = await loop.create_connection(
            lambda: Connection(upstream._put_back, upstream._forget), sock=ours
        )
        upstream._open.add(connection)
        return connection

    def start_work(stack, config, services, *_):
        config.start(services.ledger.append)
        services.servers[""].checker.has_resumed.set()
        process.begin(stack, services.follower.resume)

    async def send(method, path, resource, headers):
        headers = CIMultiDict({"Content-Type": "application/fhir+json"} | headers)
        async with await agent.send(method, f"/fhir/{path}", headers, json.dumps(resource).encode()) as answer:
            assert answer.status < 300
            return json.loads(await answer.read(2**20))

    given = {"upstream": "http://ehr.invalid/fhir", "listen": ANY_PORT, "admin_listen": ANY_PORT, "data_dir": folder}
    with (
        mock.patch.object(Upstream, "_connected", connected),
        mock.patch.object(follower, "_MAX_SLEEP", 86400),  # Nobody sets this clock.
        mock.patch.object(writer, "queue", _AT_ONCE),
        mock.patch.object(process, "start_background_work", start_work),
    ):
        async with sidecar.running(lambda: Settings(**given, **settings)) as running:
            servers["sidecar.invalid"], agent = running.listeners[0].server, Upstream("http://sidecar.invalid", False)
            yield running, send
            await agent.close()
