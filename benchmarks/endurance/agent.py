"""An agent that reads, orders, stops orders and talks to its model, and keeps what it was answered."""

import asyncio
import contextlib
import itertools
import json
import random
import secrets
import time
from dataclasses import dataclass

import aiohttp
from record import WRITE_ID

from readback_proxy.demo.ward import order
from readback_proxy.sandbox.server import FAULT_HEADER

FAULTS = ("lose", "tenfold", "fail-after-store", "disconnect", "reject")
FAILURES = (aiohttp.ClientError, OSError)


@dataclass(slots=True)
class Attempt:
    patient: str
    status: int | None = None
    seconds: float = 0.0

    @property
    def succeeded(self):
        return self.status is not None and self.status < 300


def an_order(patient):
    return order(patient, "lisinopril", "29046", 10, 1)


def a_call(resource):
    function = {"name": "create_resource", "arguments": json.dumps({"resource": resource})}
    return {"index": 0, "id": f"call_{secrets.token_hex(12)}", "type": "function", "function": function}


class Agent:
    """Each episode is a named run for a patient of its own."""

    def __init__(self, http, sidecar):
        self.attempts = {}  # by the id that the write carried
        self.faulty, self.talking, self.stopping = 0.05, 0.1, 0.2  # the shares of episodes
        self.retries = sidecar.mode == "enforce"  # which must then never double an order
        self.token = lambda: "trial-token-0123456789"
        self._http, self._sidecar, self._chance, self._numbers = http, sidecar, random.Random(1), itertools.count()
        self._is_working = False

    @contextlib.asynccontextmanager
    async def working(self, rate):
        """Begin `rate` episodes a second, however slowly they are answered."""

        async def begin():
            due = time.monotonic()
            while self._is_working:
                episodes.create_task(self.episode())
                due += 1 / rate
                await asyncio.sleep(max(due - time.monotonic(), 0))

        self._is_working = True
        async with asyncio.TaskGroup() as episodes:
            episodes.create_task(begin())
            yield
            self._is_working = False

    async def episode(self):
        patient, chance = f"p{next(self._numbers)}", self._chance
        fault = chance.choice(FAULTS) if chance.random() < self.faulty else "none"
        talks, stops = chance.random() < self.talking, chance.random() < self.stopping
        call = a_call(resource := an_order(patient))
        messages = [{"role": "user", "content": f"Please order lisinopril for Patient/{patient}."}]
        if not await self.read(patient):
            return
        if talks:
            await self.ask(patient, messages, {"tool_calls": [call]})
        attempt, stored = await self.write(patient, "POST", "MedicationRequest", resource, fault)
        for _ in range(20 if self.retries else 0):
            if not attempt.succeeded and attempt.status != 422:
                await asyncio.sleep(1)
                attempt, stored = await self.write(patient, "POST", "MedicationRequest", resource)
        if talks and attempt.succeeded and fault == "none":
            messages.append({"role": "assistant", "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(stored)})
            await self.ask(patient, messages, {"content": "I ordered lisinopril 10 mg by mouth once daily."})
        elif stops and attempt.succeeded and fault == "none":
            await asyncio.sleep(0.2)
            await self.write(patient, "PUT", f"MedicationRequest/{stored['id']}", stored | {"status": "stopped"})

    async def read(self, patient):
        return (await self.send(patient, "GET", f"{self._sidecar.fhir}/fhir/MedicationRequest?patient={patient}"))[0]

    async def write(self, patient, method, path, resource, fault="none"):
        name, began = secrets.token_hex(8), time.monotonic()
        self.attempts[name] = attempt = Attempt(patient)
        url, headers = f"{self._sidecar.fhir}/fhir/{path}", {WRITE_ID: name, FAULT_HEADER: fault}
        attempt.status, body = await self.send(patient, method, url, resource, headers)
        attempt.seconds = time.monotonic() - began
        return attempt, json.loads(body) if attempt.succeeded else None

    async def ask(self, patient, messages, reply):
        url, question = f"{self._sidecar.model}/v1/chat/completions", {"stream": True, "messages": messages}
        return (await self.send(patient, "POST", url, question, {"X-Say": json.dumps(reply)}))[0]

    async def send(self, patient, method, url, content=None, headers=()):
        """The status, or None if no whole answer came, and the body."""
        headers = {"Authorization": f"Bearer {self.token()}", "X-Readback-Run": f"run-{patient}", **dict(headers)}
        body = content if content is None or isinstance(content, bytes) else json.dumps(content).encode()
        try:
            async with self._http.request(method, url, data=body, headers=headers, middlewares=(_once,)) as answer:
                return answer.status, await answer.read()
        except (*FAILURES, _NoAnswer):
            return None, b""


class _NoAnswer(Exception):
    pass


async def _once(request, send):
    """aiohttp would send a PUT again when its connection drops."""
    try:
        return await send(request)
    except FAILURES as error:
        raise _NoAnswer from error
