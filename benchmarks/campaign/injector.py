"""The fault injector: to the proxy it is the FHIR server, and behind it is a real one.

Each attempt has an `X-Correlation-Id`. Readback repeats it in its reads, which is how they meet the same circumstance.
"""

import asyncio
import codecs
import contextlib
import copy
import itertools
import re
import time
from collections import defaultdict

import circumstances
import wire
from aiohttp import web
from call import Call, as_entry
from circumstances import Read
from faults import FAULTS, LATE, CutShort
from messages import FHIR_JSON, Reply, dump, load


class Injector:
    def __init__(self, server):
        self.server, self.attempts, self.errors, self.base = server, {}, [], None
        self._lagging, self._cached, self._jobs = [], {}, {}
        self.last_read_at = 0.0
        self._reads = defaultdict(lambda: itertools.count(1))

    @contextlib.asynccontextmanager
    async def listening(self):
        runner = web.ServerRunner(web.Server(self._handle, access_log=None), shutdown_timeout=0.1)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            self.base = f"http://127.0.0.1:{runner.addresses[0][1]}{self.server.path}"
            yield self
        finally:
            await runner.cleanup()

    async def _handle(self, request):
        attempt = self.attempts.get(request.headers.get("X-Correlation-Id"))
        try:
            reply = await (self._read if request.method == "GET" else self._write)(request, attempt)
        except Exception as error:  # the campaign's own fault, which must not pass for the server's
            self.errors.append(error)
            reply = None
        return await self._send(request, reply)

    async def _write(self, request, attempt):
        if attempt.work:
            raise AssertionError(f"the proxy sent {attempt.id} twice")
        attempt.work, attempt.authorization = asyncio.current_task(), request.headers["Authorization"]
        call = Call(attempt, await _received(request, attempt.request), self.server)
        for write in call.writes:
            self._cached.pop(write.key, None)
        if circumstances.of(call.request).lags is not circumstances.PLAIN.lags:
            self._lagging.append(call)
        if "respond-async" in request.headers.get("Prefer", ""):
            attempt.work = self._jobs[attempt.id] = asyncio.create_task(self._carry_out(call, after=LATE))
            return Reply(202, headers={"Content-Location": f"{self.base}/job/{attempt.id}"})
        attempt.work = asyncio.create_task(self._carry_out(call))
        reply = await attempt.work
        if request.transport is None:  # A busy server took longer than the proxy waits.
            attempt.said = None
        return reply

    async def _carry_out(self, call, after=0):
        await asyncio.sleep(after)
        fault = FAULTS.get(call.request.fault) if call.attempt.number == 0 else None
        reply = await (fault.act(call) if fault else call.store())
        self._cached |= call.cached
        circumstance = circumstances.of(call.request)
        if reply and reply.status < 300:
            circumstance.answer(await circumstances.as_shown(call.request, reply, self.server), call.rng)
        call.attempt.said = None if isinstance(reply, CutShort) else reply
        if call.attempt.said and circumstance.shuffles:
            call.attempt.shuffled = circumstances.shuffled(reply, call.rng)
        return call.attempt.shuffled or reply

    def _job(self, name):
        """As in FHIR R5's asynchronous interaction pattern."""
        if not self._jobs[name].done():
            return Reply(202)
        return Reply(200, wire.bundle_of("batch-response", [as_entry(self._jobs[name].result())]))

    async def _read(self, request, attempt):
        route = request.path.removeprefix(self.server.path).strip("/").split("/")
        target = request.raw_path.removeprefix(self.server.path)
        caching = {"Cache-Control": asked} if (asked := request.headers.get("Cache-Control")) else {}

        async def fetch():
            if kind == "job":
                return copy.deepcopy(self._job(route[1]))
            reply = await self.server.send("GET", target, caching)
            if read.kind == "read" and read.key in self._cached:
                reply = Reply(200, self._cached[read.key])
            for call in reversed(self._lagging):
                reply = circumstances.as_before(call, read, reply)
            return copy.deepcopy(reply)

        kind = "job" if route[0] == "job" else ("search", "read", "history", "vread")[len(route) - 1]
        number = next(self._reads[attempt]) if attempt and attempt.work else 0
        began = self.last_read_at = time.time()
        read = Read(
            kind,
            "/".join(route[:2]),
            number,
            may_be_cached=kind == "search" and "no-cache" not in (asked or ""),
            parameters=set(request.query),
            is_in_outage=bool(attempt) and began < attempt.request.outage_ends,
            has_its_token=bool(attempt) and request.headers.get("Authorization") == attempt.authorization,
            fetch=fetch,
        )
        if attempt is None:
            return await fetch()
        reply = await circumstances.of(attempt.request).read(read)
        attempt.reads.append((began, target, reply and reply.status))
        # A job's result is an answer, which the facade has rewritten already.
        return reply if kind == "job" else await circumstances.as_shown(attempt.request, reply, self.server)

    async def _send(self, request, reply):
        if reply is not None:
            is_json = isinstance(reply.content, dict)
            body = dump(reply.content) if is_json else reply.content or b""
            body = body.replace(self.server.base.encode(), self.base.encode())
            headers = {name: value.replace(self.server.base, self.base) for name, value in reply.headers.items()}
            if body:
                headers.setdefault("Content-Type", FHIR_JSON if is_json else "text/html")
            if not isinstance(reply, CutShort):
                return web.Response(status=reply.status, headers=headers, body=body or None)
            if body and request.transport:
                response = web.StreamResponse(status=reply.status, headers=headers | {"Content-Length": str(len(body))})
                await response.prepare(request)
                await response.write(body[: len(body) // 2])
                await asyncio.sleep(0.05)
        if request.transport:
            request.transport.close()
        return web.Response()


async def _received(request, planned):
    """The request as an entry. It must be the agent's, but for entries of a Bundle that enforce mode keeps back."""
    whole = copy.deepcopy(wire.whole(planned))
    method, _, _, sent = wire.encode(whole, planned.form.replace("gzip", "json"))  # aiohttp has unpacked it
    body = await request.read()
    if (request.method, body) != (method, sent or b""):
        if not planned.bundle:
            raise AssertionError(f"the proxy changed {planned.name}")
        if planned.form != "XML":
            whole["resource"] = load(body.removeprefix(codecs.BOM_UTF8))
        else:
            whole["resource"]["entry"] = [entry for entry in whole["resource"]["entry"] if _is_in(entry, body)]
            _take_the_patient(whole["resource"], body)
    return whole


def _take_the_patient(bundle, xml):
    """Entries whose Patient was kept back refer to the stored one, and no longer to its placeholder."""
    for entry in wire.leaves(bundle):
        subject = entry.get("resource", {}).get("subject", {})
        if subject.get("reference", "").startswith("urn:") and subject["reference"].encode() not in xml:
            subject["reference"] = re.search(rb'"(Patient/[^"]+)"', xml)[1].decode()


def _is_in(entry, xml):
    first = next(wire.leaves({"entry": [entry]}))
    return first.get("fullUrl", first["request"]["url"]).encode() in xml
