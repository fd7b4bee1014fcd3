"""Fifteen minutes of reads, writes, faults, named runs and model traffic, with resident memory sampled.

What the proxy remembers is capped, and at a ward's pace takes hours to fill. So a warm-up fills the caps on runs,
orders and changed orders at speed, and the slope is judged after it.
"""

import asyncio
import statistics
import time

from accounts import settle
from rig import rigged

from readback_proxy.runs.registry import MAX_RUNS
from readback_rules.verdicts.recent import CAPACITY

MINUTES, RATE = 15, 20
STEEPEST = 0.2  # MiB a minute
LOOKS = ("--later-looks", "20,60")


async def run(share):
    async with rigged("observe", *LOOKS) as rig:
        sidecar, agent = rig.sidecar, rig.agent
        await sidecar.start()
        cold, usual = sidecar.memory(), (agent.talking, agent.stopping)
        episodes = 1.2 * (CAPACITY + MAX_RUNS)  # each either stops its order or talks, unless it meets a fault
        agent.talking, agent.stopping = MAX_RUNS / (CAPACITY + MAX_RUNS), 1
        await asyncio.gather(*(_one_by_one(agent, round(episodes * share / 48)) for _ in range(48)))
        await sidecar.idle()
        (agent.talking, agent.stopping), began, cpu, samples = usual, time.monotonic(), sidecar.cpu(), []
        async with agent.working(RATE):
            while (minutes := (time.monotonic() - began) / 60) < MINUTES * share:
                samples.append((minutes, sidecar.memory()))
                await sidecar.get("/metrics")
                await asyncio.sleep(5)
        load, descriptors = (sidecar.cpu() - cpu) / (time.monotonic() - began), sidecar.descriptors()
        slope, sizes = statistics.linear_regression(*zip(*samples, strict=True)).slope, [size for _, size in samples]
        result = await settle(rig, f"observe, {MINUTES * share:g} minutes", most_in_doubt=0.001)
        result.require(slope < STEEPEST, "memory grows")
        result.figures.append(f"{cold:.0f} MiB cold, then {' '.join(f'{size:.1f}' for size in sizes[::22])}")
        result.figures.append(f"{slope:+.2f} MiB a minute; {load:.0%} of a core; {descriptors} descriptors")
        yield result


async def _one_by_one(agent, episodes):
    for _ in range(episodes):
        await agent.episode()
