"""The client: it acts out a story through the proxy, believes what it is told, and may try again after an error."""

import asyncio
import contextlib
import math
import re
import time

import aiohttp
import wire
from circumstances import TOKEN_EXPIRES
from faults import HANGS_UP
from meaning import patient_of
from messages import Attempt, Reply
from yarl import URL


class Agent:
    def __init__(self, http, base, token, record, attempts):
        self._http, self._base, self._token, self._record, self._attempts = http, base, token, record, attempts
        self._own, self._ids, self.renewals = [], {}, []

    async def act(self, story):
        for step in story:
            for write in (write for request in step for write in request.writes if write.follows):
                write.id = self._ids.get(write.follows)
                if write.id is None:
                    return
            await asyncio.gather(*map(self._request, step))

    async def _request(self, request):
        request.decided_at = time.time()
        if request.circumstance == TOKEN_EXPIRES and request.outage < math.inf:
            self.renewals.append(asyncio.create_task(self._come_back(request)))
        for write in (write for write in request.writes if write.overtaken_by):
            await self._read_and_be_overtaken(request, write)
        await asyncio.sleep(request.pause)
        handed = await self._attempt(Attempt(request, 0))
        if request.retries and (handed is None or handed.status >= 500 or handed.status == 424):
            await asyncio.sleep(request.pause)
            handed = await self._attempt(Attempt(request, 1))
        if handed and handed.status < 300:
            self._ids[request.writes[0]] = id_in(handed, request.writes[0].type)

    async def _read_and_be_overtaken(self, request, write):
        write.basis = await self._read(request, write.key, self._token)
        if write.names_its_version:
            write.if_match = f'W/"{write.basis["meta"]["versionId"]}"'
        await self._record.server.put(write.overtaken_by)

    async def _come_back(self, request):
        """Go on with the run under a new token, by reading the patient."""
        await asyncio.sleep(request.outage_ends - time.time())
        patients = (patient_of(write.resource) for write in request.writes)
        key = next((patient for patient in patients if patient.startswith("Patient/")), "Practitioner/prescriber")
        await self._read(request, key, f"{self._token}-renewed")

    async def _read(self, request, key, token):
        headers = {"Authorization": f"Bearer {token}", "X-Readback-Run": request.name}
        async with self._http.get(f"{self._base}/{key}", headers=headers) as answer:
            reply = await Reply.of(answer)
        assert reply.status == 200, reply
        return reply.resource

    async def _attempt(self, attempt):
        writes = attempt.request.writes
        doomed = [write.key for write in writes if write.action == "delete"]
        if doomed:
            await self._server_is_done()
        for key in (write.key for write in writes if write.key):
            attempt.before[key] = await self._record.now(key, with_history=key in doomed)
        self._attempts[attempt.id], attempt.began = attempt, time.time()
        self._own.append(attempt)

        sending = asyncio.create_task(self._send(attempt))
        if attempt.request.fault == HANGS_UP:
            stalling = asyncio.create_task(attempt.is_stalling.wait())
            await asyncio.wait((sending, stalling), return_when=asyncio.FIRST_COMPLETED)
            stalling.cancel()
            attempt.hung_up = sending.cancel()
        if not attempt.hung_up:
            attempt.handed = _in_request_order(attempt, await sending)

        if doomed:
            await self._server_is_done()
        for key in doomed:
            attempt.after[key] = await self._record.now(key)
        return attempt.handed

    async def _send(self, attempt):
        method, path, headers, body = wire.encode(wire.whole(attempt.request), attempt.request.form)
        headers |= {
            "Authorization": f"Bearer {self._token}",
            "X-Readback-Run": attempt.request.name,
            "X-Correlation-Id": attempt.id,
        }
        url = URL(self._base + path, encoded=True)
        with contextlib.suppress(aiohttp.ClientError):
            async with self._http.request(method, url, headers=headers, data=body, allow_redirects=False) as answer:
                reply = await Reply.of(answer)
            assert reply.status != 202 or "Content-Location" in reply.headers, f"no job for {attempt.request}: {reply}"
            attempt.was_handed_a_job = reply.status == 202
            return await self._result(reply.headers["Content-Location"]) if reply.status == 202 else reply
        return None

    async def _result(self, job):
        while True:
            await asyncio.sleep(0.1)
            async with self._http.get(job, headers={"Authorization": f"Bearer {self._token}"}) as answer:
                reply = await Reply.of(answer)
            if reply.status == 200:
                [entry] = reply.content["entry"]
                headers = {"Location": location} if (location := entry["response"].get("location")) else {}
                return Reply(int(entry["response"]["status"]), entry.get("resource"), headers)

    async def _server_is_done(self):
        await finished(self._own)


def _in_request_order(attempt, handed):
    """This agent knows its server's order. An answer that the proxy has corrected is in the request's order already."""

    def outline(reply):
        responses = (entry["response"] for entry in wire.leaves(reply.resource))
        return [
            (response["status"], re.sub(r"^.*?/(?=[A-Z][a-z])", "", response.get("location", "")))
            for response in responses
        ]

    return attempt.said if handed and attempt.shuffled and outline(handed) == outline(attempt.shuffled) else handed


async def finished(attempts):
    while working := [attempt.work for attempt in attempts if attempt.work and not attempt.work.done()]:
        await asyncio.wait(working, timeout=0.1)


def id_in(reply, kind):
    for name in ("Location", "Content-Location"):
        if found := re.search(rf"\b{kind}/([^/]+)", reply.headers.get(name, "")):
            return found[1]
    return reply.resource.get("id") if reply.resource.get("resourceType") == kind else None
