"""A server that stores writes and then says nothing for 15 s, and one that goes down and up for 20 s."""

import asyncio
import random

from accounts import settle
from rig import MODES, rigged


async def run(share):
    for mode in MODES:
        for name, trouble in (("hung", _hang), ("flapping", _flap)):
            async with rigged(mode, "--upstream-timeout", 3, "--read-timeout", 2, "--later-looks", "10,25") as rig:
                rig.record.delay = 0.02
                await rig.sidecar.start()
                async with rig.agent.working(20):
                    await asyncio.sleep(2)
                    await trouble(rig.record)
                    await asyncio.sleep(2)
                await rig.sidecar.idle()
                at_first = await rig.sidecar.metric("writes_total", "unverifiable")
                await asyncio.sleep(26)  # for the later looks
                result = await settle(rig, f"{mode}, {name}", most_in_doubt=0.02, was_blind=True)
                result.require(failed := await rig.sidecar.metric("requests_total", "5xx"), "no failure was counted")
                result.figures.append(f"{at_first} unverifiable before the later looks; {failed} answers of 5xx")
                yield result


async def _hang(record):
    record.is_awake.clear()
    await asyncio.sleep(15)
    record.is_awake.set()


async def _flap(record):
    for _ in range(20):
        record.down()
        await asyncio.sleep(random.uniform(0.1, 0.9))
        await record.up()
        await asyncio.sleep(random.uniform(0.1, 0.9))
