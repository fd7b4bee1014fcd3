"""Agents that order until they are told of a success, before a server that fails as each one's script says.

A time-out is tied to a step of the exchange, and not to the clock, so that a script is the same in every mode.
"""

import asyncio
import random
import time
from collections import Counter
from dataclasses import dataclass

from aiohttp import web

from readback_proxy.sandbox.server import Sandbox
from support.fhir import order
from support.servers import outcome

FAULTS = ("none", "none", "lose", "fail-after-store", "disconnect", "reject", "unavailable", "gateway", "bare")
TIME_OUTS = ("never", "never", "before it is stored", "before the answer", "while it is read back")


@dataclass(frozen=True)
class Try:
    fault: str = "none"
    time_out: str = "never"
    pod: int = 0
    lag: float = 0
    renews_its_token: bool = False
    follows_a_restart: bool = False


@dataclass
class Agent:
    patient: str
    orders: list[list[Try]]  # the same order, as often as it is meant
    may_read: bool = True
    names_its_run: bool = False
    token: int = 0


def agents(seed, count, lags):
    chance = random.Random(seed)

    def one_try(**given):
        usual = {"fault": chance.choice(FAULTS), "time_out": chance.choice(TIME_OUTS), "lag": chance.choice(lags)}
        usual |= {"renews_its_token": chance.random() < 0.3, "follows_a_restart": chance.random() < 0.2}
        return Try(pod=chance.randrange(2), **usual | given)

    def tries():
        return [one_try(), one_try(), one_try(fault="none", time_out="never")]

    return [
        Agent(
            f"p{number}", [tries() for _ in range(chance.choice((1, 2)))], chance.random() < 0.8, chance.random() < 0.5
        )
        for number in range(count)
    ]


class Ward:
    def __init__(self, ehr, pods, restart):
        self.stored = Counter()  # by patient, and by which of its meant orders
        self.log = {}  # by patient, what each try was told
        self._ehr, self._pods, self._restart = ehr, pods, restart
        self._tries, self._arrived, self._busy, self._restarted = {}, set(), 0, asyncio.Event()
        ehr.on_write, ehr.on_read = self._write, self._read

    async def run(self, agents):
        """The pods restart once, when every agent has finished or has come to a try that follows the restart."""
        self._busy = len(agents)
        async with asyncio.TaskGroup() as tasks:
            for agent in agents:
                tasks.create_task(self._work(agent))
            while self._busy:
                await asyncio.sleep(0.01)
            if any(one.follows_a_restart for agent in agents for tries in agent.orders for one in tries):
                await self._restart()
                self._restarted.set()

    async def _work(self, agent):
        has_paused = False
        for meant, tries in enumerate(agent.orders):
            for number, script in enumerate(tries):
                if script.follows_a_restart and not has_paused:
                    self._busy, has_paused = self._busy - 1, True
                    await self._restarted.wait()
                if await self._send(agent, meant, number, script) in (200, 201):
                    break
        self._busy -= not has_paused

    async def _send(self, agent, meant, number, script):
        agent.token += script.renews_its_token
        name, at_the_server = (
            f"{agent.patient} {meant} {number}",
            {"gateway": "none", "bare": "none", "unavailable": "none"},
        )
        headers = {
            "Authorization": f"Bearer an-invented-token-of-{agent.patient}-{agent.token}",
            "X-Correlation-Id": name,
        }
        headers["X-Sandbox-Fault"] = at_the_server.get(script.fault, script.fault)
        headers |= {"X-Readback-Run": agent.patient} if agent.names_its_run else {}
        sent = order(subject={"reference": f"Patient/{agent.patient}"}, authoredOn=f"2026-03-01T08:0{meant}:0{number}Z")
        sending = asyncio.create_task(self._pods[script.pod].fhir("POST MedicationRequest", sent, headers))
        self._tries[name] = agent, meant, script, sending
        await asyncio.wait([sending])
        status = None if sending.cancelled() else sending.result().status
        self.log.setdefault(agent.patient, []).append((meant, script, name in self._arrived, status))
        return status

    async def _time_out(self, name, moment):
        _, _, script, sending = self._tries[name]
        if script.time_out == moment and name in self._arrived and sending.cancel():
            await asyncio.wait([sending])
            await asyncio.sleep(0.05)

    async def _write(self, request):
        name = request.headers["X-Correlation-Id"]
        agent, meant, script, _ = self._tries[name]
        await request.read()
        self._arrived.add(name)
        await self._time_out(name, "before it is stored")
        if script.fault == "unavailable":
            response = outcome(503)
        else:
            store, mark = self._ehr.store, self._ehr.store.mark()
            response = await Sandbox.handle(self._ehr, request)
            for versions in store._journal[mark:]:
                versions[-1] = versions[-1]._replace(visible_from=time.monotonic() + script.lag)
                self.stored[agent.patient, meant] += 1
        await self._time_out(name, "before the answer")
        return {"gateway": outcome(504), "bare": web.Response(status=201)}.get(script.fault, response)

    async def _read(self, request):
        name = request.headers["X-Correlation-Id"]
        agent = self._tries[name][0]
        if self._pods[0].settings["mode"] == "enforce":  # in observe mode the caller has its answer by now
            await self._time_out(name, "while it is read back")
        if not request.headers["Authorization"].endswith(f"-{agent.token}"):
            return outcome(401)
        return await Sandbox.handle(self._ehr, request) if agent.may_read else outcome(403)
