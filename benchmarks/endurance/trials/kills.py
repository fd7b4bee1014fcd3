"""SIGKILL at random moments under load. One in five comes during start-up, or while open checks are resumed."""

import asyncio
import random
import time

from accounts import settle
from rig import MODES, rigged

KILLS = 100


async def run(share):
    for mode in MODES:
        async with rigged(mode) as rig:
            rig.record.delay, kills, start_up = 0.02, max(round(KILLS * share), 1), 1.0
            async with rig.agent.working(40):
                for number in range(kills):
                    began = time.monotonic()
                    if number % 5 == 4:
                        await rig.sidecar.launch()
                        await asyncio.sleep(random.uniform(0.5, 1.1) * start_up)
                    else:
                        await rig.sidecar.start()
                        start_up = time.monotonic() - began
                        await asyncio.sleep(random.uniform(0, 1.5))
                    await rig.sidecar.kill()
                await rig.sidecar.start()
            result = await settle(rig, f"{mode}, {kills} kills", most_in_doubt=0.1, was_blind=True)
            cut = sum(rig.agent.attempts[name].status is None for name in rig.record.received)
            result.figures.append(f"{cut} of them cut off by a kill")
            yield result
