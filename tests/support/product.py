"""The product as its users meet it: over HTTP, and as a command."""

import asyncio
import contextlib
import json
import os
import re
import subprocess
import sys
from types import SimpleNamespace
from urllib.parse import urlsplit

import aiohttp
from yarl import URL

from readback_proxy.app import sidecar as app
from readback_proxy.config import own_token
from readback_proxy.config.settings import Settings

COMMAND = (sys.executable, "-m", "readback_proxy")
TIMEOUT = 60  # for what must happen; no test waits this long unless it fails
ANY_PORT = "127.0.0.1:0"


async def until(condition):
    async with asyncio.timeout(TIMEOUT):
        while not (result := await found if asyncio.iscoroutine(found := condition()) else found):
            await asyncio.sleep(0.01)
    return result


class Proxy:
    def __init__(self, http, origin, admin, upstream, folder):
        self.http, self.origin, self.admin, self.folder = http, origin, admin, folder
        self.base = origin + urlsplit(upstream).path
        self.own_token = own_token.read(folder) if folder else ""
        self.admin_headers = {"Authorization": f"Bearer {self.own_token}"} if self.own_token else {}

    async def call(self, method, url, body=None, headers=None):
        data = json.dumps(body).encode() if isinstance(body, dict | list) else body
        request = self.http.request(method, URL(url, encoded=True), data=data, headers=headers, allow_redirects=False)
        async with request as answer:
            raw = await answer.read()
        content = (
            json.loads(raw) if raw and "json" in answer.content_type.replace("ndjson", "") and raw[:1] == b"{" else None
        )
        return SimpleNamespace(status=answer.status, headers=answer.headers, body=raw, json=content)

    async def fhir(self, request, body=None, headers=None):
        method, _, path = request.partition(" ")
        headers = {"Content-Type": "application/fhir+json"} | (headers or {})
        return await self.call(method, f"{self.base}/{path}" if path else self.base, body, headers)

    async def api(self, route, body=None):
        headers = self.admin_headers | {"Content-Type": "application/json"}
        return await self.call("GET" if body is None else "POST", f"{self.admin}/api/v1/{route}", body, headers)

    async def idle(self):
        async def is_idle():
            return (await self.api("status")).json["pending"] == 0

        await until(is_idle)

    async def items(self, route):
        found = []
        while route:
            page = (await self.api(route)).json
            found, route = found + page["items"], page["next"] and page["next"].removeprefix("/api/v1/")
        return found

    async def writes(self):
        await self.idle()
        return await self.items("writes")

    async def verdicts(self):
        return [write["verdict"] for write in await self.writes()]

    async def findings(self):
        await self.idle()
        return await self.items("findings")

    async def states(self):
        return [f"{finding['kind']} {finding['state']}" for finding in await self.findings()]

    async def alarms(self):
        return sorted(f"{finding['severity']} {finding['kind']}" for finding in await self.findings())

    async def submit(self, transcript, run="run-1", **headers):
        headers = {"Content-Type": "application/json"} | ({"X-Readback-Run": run} if run else {}) | headers
        return await self.call("POST", f"{self.origin}/_readback/transcripts", transcript, headers)

    async def run_story(self):
        await self.idle()
        [run] = await self.items("runs")
        return (await self.api(f"runs/{run['id']}")).json

    async def metrics(self):
        return (await self.call("GET", f"{self.admin}/metrics")).body.decode()

    async def metric(self, name, **labels):
        """The sum of a metric's series that have these labels; there must be one."""
        series = re.findall(rf"^readback_{name}(\{{.*\}})? (\S+)$", await self.metrics(), re.M)
        values = [float(value) for held, value in series if all(f'{k}="{v}"' in held for k, v in labels.items())]
        assert values, f"there is no series {name} {labels}"
        return sum(values)

    async def connect(self):
        return await asyncio.open_connection("127.0.0.1", urlsplit(self.origin).port, limit=2**20)

    async def raw(self, request):
        """Send bytes on a connection that the proxy is to close, and give the answer's head and body."""
        reader, writer = await self.connect()
        with contextlib.closing(writer):
            writer.write(request)
            head, _, body = (await asyncio.wait_for(reader.read(), TIMEOUT)).partition(b"\r\n\r\n")
        return head + b"\r\n", body

    def bytes_on_disk(self):
        """Read by another process, since closing a ledger's file in this one would drop SQLite's locks on it."""
        files = [path for path in self.folder.rglob("*") if path.is_file()]
        return subprocess.run(["cat", os.devnull, *files], stdout=subprocess.PIPE, check=True).stdout


def session():
    return aiohttp.ClientSession(
        auto_decompress=False,
        cookie_jar=aiohttp.DummyCookieJar(),
        skip_auto_headers=("Accept-Encoding", "Content-Type"),
        connector=aiohttp.TCPConnector(force_close=True),
        timeout=aiohttp.ClientTimeout(total=TIMEOUT),
    )


@contextlib.asynccontextmanager
async def in_process(upstream, folder, **settings):
    given = {"settle": 0, "listen": ANY_PORT, "admin_listen": ANY_PORT, "ledger_timeout": TIMEOUT}
    # Each of these has its own tests, and acts at any moment.
    given |= {"locate_patients": False, "rules": ("none",), "follow": ()} | settings
    async with app.running(lambda: Settings(upstream=upstream, data_dir=folder, **given)) as sidecar, session() as http:
        proxy = Proxy(http, sidecar.address.url, sidecar.admin_address.url, upstream, folder)
        proxy.sidecar, proxy.settings = sidecar, given
        if token := sidecar.config.own_token:  # which has no file if the folder cannot be written
            proxy.own_token, proxy.admin_headers = token, {"Authorization": f"Bearer {token}"}
        yield proxy


def environment(**more):
    return {name: value for name, value in os.environ.items() if not name.startswith(("READBACK_", "OTEL_"))} | more


@contextlib.asynccontextmanager
async def started(*arguments, command=COMMAND, **options):
    options = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.PIPE, "env": environment()} | options
    process = await asyncio.create_subprocess_exec(*command, *map(str, arguments), limit=2**24, **options)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


@contextlib.asynccontextmanager
async def as_process(upstream, folder, *flags, **options):
    log = folder.with_name("log")
    arguments = ("--upstream", upstream, "--data-dir", folder, "--listen", ANY_PORT)
    arguments += () if "--admin-listen" in flags else ("--admin-listen", ANY_PORT)
    with log.open("wb") as sink:
        async with started("serve", *arguments, *flags, stdout=sink, stderr=sink, **options) as process:
            ready = await until(lambda: re.search('.*"ready".*\n', log.read_text()) or process.returncode is not None)
            assert process.returncode is None, log.read_text()
            where = json.loads(ready[0])
            async with session() as http:
                proxy = Proxy(http, where["listen"], where["admin"], upstream, folder)
                proxy.process, proxy.log = process, log
                yield proxy


async def readback(*arguments, **options):
    async with started(*arguments, **options) as process:
        out, errors = await asyncio.wait_for(process.communicate(), TIMEOUT)
    result = SimpleNamespace(code=process.returncode, out=out.decode(), errors=errors.decode())
    result.json = json.loads(out) if "--json" in arguments and out else None
    return result
