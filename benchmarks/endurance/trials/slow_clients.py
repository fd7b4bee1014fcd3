"""Beside a working agent: 5,000 clients that send nothing, and others that trickle a head or a body, or never read."""

import asyncio
import contextlib

from accounts import settle
from rig import MODES, rigged

from readback_proxy.net.connections import MAX_CONNECTIONS

IDLE, SLOW, DEAF = 5000, 300, 50
TIMEOUT = 5
HEAD = b"POST /fhir/MedicationRequest HTTP/1.1\r\nHost: a\r\n"


async def run(share):
    for mode in MODES:
        async with rigged(mode, "--upstream-timeout", TIMEOUT) as rig:
            await rig.sidecar.start()
            with contextlib.ExitStack() as stack:
                yield await _trial(rig, stack)


async def _trial(rig, stack):
    async def connect(listener="listen"):
        _, writer = await asyncio.open_connection(*sidecar.addresses[listener])
        stack.callback(lambda: writer.transport.abort())  # which keeps the writer from being collected
        return writer

    async def trickle(listener, begun):
        (writer := await connect(listener)).write(begun)
        while not writer.is_closing():
            writer.write(b"x")
            await asyncio.sleep(0.5)

    sidecar, most = rig.sidecar, 0
    for _ in range(IDLE):
        await connect()
    await asyncio.sleep(1.5)
    async with rig.agent.working(20):
        beginnings = [(listener, HEAD + b"X-Long: ") for listener in ("listen", "model-listen", "mcp-listen")]
        beginnings += [("listen", HEAD + b"Content-Length: 100000\r\n\r\n")]
        slow = [trickle(*beginning) for beginning in beginnings for _ in range(SLOW)]
        slow = asyncio.gather(*slow, *(trickle("admin-listen", HEAD + b"X-Long: ") for _ in range(100)))
        for _ in range(DEAF):
            (await connect()).write(b"GET /fhir/Binary/1 HTTP/1.1\r\nHost: a\r\n\r\n")
        async with asyncio.timeout(60):
            while not slow.done():
                most = max(most, sidecar.descriptors())
                await asyncio.sleep(0.5)
    result = await settle(rig, f"{sidecar.mode}, {IDLE:,} idle and {4 * SLOW + 100 + DEAF:,} slow")
    cut, stuck = await sidecar.metric("overload_total", "slow_clients"), await sidecar.metric("requests_in_flight")
    waits = [attempt.seconds for attempt in rig.agent.attempts.values() if attempt.status == 201]
    failed = sum(attempt.status in (None, 503) for attempt in rig.agent.attempts.values())
    result.require(not failed, f"{failed} of the agent's writes were refused")
    result.require(most < MAX_CONNECTIONS + 500, "it held too many descriptors")
    result.require(
        cut >= 3 * SLOW + 100 and not stuck, f"{cut} slow clients were counted, and {stuck} are still served"
    )
    result.figures.append(f"{most:,} descriptors and {sidecar.memory('VmHWM'):.0f} MiB at most")
    result.figures.append(f"the agent's median write took {sorted(waits)[len(waits) // 2] * 1000:.0f} ms")
    return result
