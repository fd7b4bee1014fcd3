"""The proxy's wall clock jumps by minutes, hours and a year, both ways, while the server's does not.

It needs libfaketime, which is loaded into the proxy's process alone.
"""

import asyncio
import os
from pathlib import Path

from accounts import Result, settle
from rig import MODES, rigged

OFFSETS = ("+2h", "+0", "-2h", "+15m", "-1y", "+1y", "+0", "-30", "+0")
# Under libfaketime 0.9.10, `time.sleep` raises EINVAL.
_SLEEP = "import select, time\ntime.sleep = lambda seconds: select.select([], [], [], seconds) and None\n"


async def run(share):
    library = next(Path("/usr").glob("lib*/**/faketime/libfaketimeMT.so.1"), None)
    if library is None:
        yield Result("not run", faults=["libfaketime is not installed; on Debian, apt-get install libfaketime"])
        return
    for mode in MODES:
        async with rigged(mode) as rig:
            _set(offset := rig.folder / "offset", "+0")
            faking = {"FAKETIME_TIMESTAMP_FILE": str(offset), "FAKETIME_CACHE_DURATION": "1"}
            rig.sidecar.environment |= faking | {"LD_PRELOAD": str(library), "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
            (rig.folder / "sitecustomize.py").write_text(_SLEEP)
            paths = [str(rig.folder), *filter(None, [os.environ.get("PYTHONPATH")])]
            rig.sidecar.environment |= {"FAKETIME_FORCE_MONOTONIC_FIX": "0", "PYTHONPATH": os.pathsep.join(paths)}
            rig.agent.faulty, rig.agent.talking, rig.record.delay = 0.3, 0.3, 0.1
            await rig.sidecar.start()
            async with rig.agent.working(15):
                for value in OFFSETS:
                    await asyncio.sleep(3)
                    _set(offset, value)
                await asyncio.sleep(3)
            result = await settle(rig, f"{mode}, {len(OFFSETS)} jumps", most_in_doubt=0.05)
            years = {write["time"][:4] for write in await rig.sidecar.items("writes")}
            result.require(len(years) >= 3, "the clock did not jump")
            yield result


def _set(file, offset):
    (new := file.with_suffix(".new")).write_text(offset)
    new.replace(file)
