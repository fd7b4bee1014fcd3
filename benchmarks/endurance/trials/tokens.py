"""Tokens die after 6 s without warning: the caller's, and Readback's own, whose endpoint also fails for a while."""

import asyncio
import functools
import time

from accounts import settle
from rig import MODES, rigged

LIFETIME = 6


async def run(share):
    for mode in MODES:
        for is_own in (False, True):
            async with rigged(mode, "--later-looks", "10,20", has_own_token=False) as rig:
                yield await _trial(rig, is_own)


async def _trial(rig, is_own):
    record, sidecar = rig.record, rig.sidecar
    record.lifetime, record.delay, of_period = LIFETIME, 0.05, functools.cache(lambda period: record.new_token())
    rig.agent.token = lambda: of_period(time.monotonic() // LIFETIME)  # so it is used to its last moment
    if is_own:
        (secret := rig.folder / "secret").write_text("client-secret-0123456789")
        sidecar.flags += ["--oauth-client-id", "readback", "--oauth-client-secret-file", secret]
        sidecar.flags += ["--oauth-token-url", f"{record.origin}/token"]
    await sidecar.start()
    async with rig.agent.working(20):
        await asyncio.sleep(8)
        record.signs_in = False
        await asyncio.sleep(2 * LIFETIME)
        is_shown = not await sidecar.metric("credential_healthy")
        record.signs_in = True
        await asyncio.sleep(8)
    if is_own:
        record.lifetime = None
        await asyncio.sleep(21)  # for the later looks
    case = f"{sidecar.mode}, of {'Readback' if is_own else 'the caller'}"
    result = await settle(rig, case, most_in_doubt=0.02 if is_own else 0.15, was_blind=True)
    result.require(record.refusals, "no token expired")
    result.require(is_shown == is_own, "readback_credential_healthy did not show it")
    result.figures.append(f"{record.refusals} answers of 401")
    return result
