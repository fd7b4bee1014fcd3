"""The ledger's disk fills under load, and is freed again; and the same with a kill while it is full.

The disk is a small tmpfs. Where none may be mounted, a limit on the size of the proxy's files stands in.
"""

import asyncio
import contextlib
import resource
import subprocess

from accounts import settle
from rig import MODES, rigged

from readback_proxy.ledger.maintenance.verify import verify


async def run(share):
    for mode in MODES:
        for is_killed in (False, True):
            async with rigged(mode) as rig, _small_disk(rig.sidecar) as disk:
                yield await _trial(rig, disk, is_killed)


async def _trial(rig, disk, is_killed):
    sidecar, received = rig.sidecar, rig.record.received
    await sidecar.start()
    async with rig.agent.working(30):
        await asyncio.sleep(3)
        before = set(received)
        async with asyncio.timeout(60):
            while await sidecar.metric("ledger_healthy"):
                disk.fill()  # again, to take what the ledger gives up of its reserve
                await asyncio.sleep(0.1)
        disk.fill()
        await asyncio.sleep(6)
        failures = await sidecar.metric("ledger_failures_total")
        if is_killed:
            await sidecar.kill()
            await asyncio.sleep(0.2)
        meanwhile = received.keys() - before
        disk.free()
        if is_killed:
            await sidecar.start()
        await asyncio.sleep(3)
    is_lossy = is_killed and sidecar.mode == "observe"
    case = f"{sidecar.mode}, {disk.name}{', killed while full' * is_killed}"
    result = await settle(rig, case, meanwhile if is_lossy else (), most_in_doubt=0.02)
    refused = sum(attempt.status == 503 for attempt in rig.agent.attempts.values())
    result.require(failures, "no failed commit was counted")
    result.require(bool(refused) == (sidecar.mode == "enforce"), f"{refused} writes were refused")
    gaps = [gap.cause for gap in verify(sidecar.data).gaps if gap.cause != "killed"]
    result.require(gaps == ["unwritten"] * is_killed, f"the ledger lists the gaps {gaps}")
    result.figures.append(f"{refused} refused with 503")
    return result


class _Tmpfs:
    name = "a full tmpfs"

    def __init__(self, sidecar):
        self._ballast = sidecar.data.with_name("ballast")

    def fill(self):
        with contextlib.suppress(OSError), self._ballast.open("ab", buffering=0) as file:
            for _ in range(2**14):  # twice the disk
                file.write(bytes(4096))

    def free(self):
        self._ballast.unlink()


class _SizeLimit:
    name = "a limit on file size"

    def __init__(self, sidecar):
        self._sidecar = sidecar

    def fill(self):
        self._limit(2**16)

    def free(self):
        self._limit(resource.RLIM_INFINITY)

    def _limit(self, size):
        if self._sidecar.process.returncode is None:
            resource.prlimit(self._sidecar.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@contextlib.asynccontextmanager
async def _small_disk(sidecar):
    (place := sidecar.data.with_name("disk")).mkdir()
    sidecar.data = place / "data"
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", place], capture_output=True).returncode:
        yield _SizeLimit(sidecar)
        return
    try:
        yield _Tmpfs(sidecar)
    finally:
        await sidecar.kill()
        subprocess.run(["umount", place], check=True)
