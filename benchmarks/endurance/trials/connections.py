"""1,000 agents at once, each with a connection of its own; then more requests at once than the proxy takes."""

import asyncio

from accounts import settle
from agent import an_order
from rig import MODES, rigged

from readback_proxy.net.connections import MAX_CONNECTIONS

AGENTS, EPISODES = 1000, 5


async def run(share):
    for mode in MODES:
        async with rigged(mode) as rig:
            await rig.sidecar.start()
            rig.record.is_awake.clear()
            agents = asyncio.gather(*(_one_by_one(rig.agent) for _ in range(AGENTS)))
            await _until(rig.sidecar, AGENTS, "requests_in_flight")
            rig.record.is_awake.set()
            await agents
            result = await settle(rig, f"{mode}, {AGENTS:,} connections")
            unanswered = sum(attempt.status in (None, 503) for attempt in rig.agent.attempts.values())
            result.require(not unanswered, f"{unanswered} writes got no answer")
            result.figures.append(f"{rig.sidecar.memory('VmHWM'):.0f} MiB at most")
            yield result
    yield await _too_many()


async def _too_many():
    async with rigged("observe") as rig:
        await rig.sidecar.start()
        rig.record.is_awake.clear()
        patients, writes = [f"p{number}" for number in range(MAX_CONNECTIONS + 500)], []
        for patient in patients:
            writes.append(asyncio.create_task(rig.agent.write(patient, "POST", "MedicationRequest", an_order(patient))))
            await asyncio.sleep(0.001)
        await _until(rig.sidecar, 500, "overload_total", "connections")
        rig.record.is_awake.set()
        refused = sum(attempt.status == 503 for attempt, _ in await asyncio.gather(*writes))
        result = await settle(rig, f"observe, {len(patients):,} writes at once")
        result.require(refused + len(rig.record.received) == len(patients), "a write was neither sent nor refused")
        result.require(refused == await rig.sidecar.metric("overload_total", "connections"), "the count is wrong")
        result.figures.append(f"{refused} refused with 503 and counted; {rig.sidecar.memory('VmHWM'):.0f} MiB at most")
        return result


async def _one_by_one(agent):
    for _ in range(EPISODES):
        await agent.episode()


async def _until(sidecar, least, *metric):
    async with asyncio.timeout(60):
        while await sidecar.metric(*metric) < least:
            await asyncio.sleep(0.1)
