"""The fault campaign passes a proxy that works, and fails one that does not."""

import asyncio
import re
import subprocess
import sys

from support import parts
from support.product import environment

CAMPAIGN = parts.ROOT / "benchmarks/campaign"


def campaign(*flags):
    command = (sys.executable, CAMPAIGN, "--writes", "40", "--only", "dropped", "--", *flags)
    result = subprocess.run(command, capture_output=True, text=True, check=False, env=environment())
    rows = [
        line.strip("| ").split(" | ") for line in result.stdout.splitlines() if re.match(r"\| (Server|\*\*All)", line)
    ]
    assert rows, result.stderr
    return result, {name: int(cell) for name, cell in zip(*rows, strict=True) if cell.isdigit()}


async def test_a_blinded_proxy_fails_it_and_the_real_one_passes():
    parts.need((parts.PARTS / "sekmet/bin/sekmet").exists(), "the FHIR server sekmet: run `make parts`")
    (real, counts), (blinded, its_counts) = await asyncio.gather(
        asyncio.to_thread(campaign),
        asyncio.to_thread(campaign, "--severities", "not_stored=warning,altered=critical"),
    )
    assert (real.returncode, counts["Misses"], counts["False pages"], counts["Paged"] > 0) == (0, 0, 0, True), (
        real.stderr
    )
    assert (blinded.returncode, its_counts["Misses"] > 0, its_counts["False pages"] > 0) == (1, True, True)


def test_its_oracle_imports_nothing_of_readback():
    imported = parts.run(sys.executable, "-c", "import sys, oracle, scoring; print(*sys.modules)", cwd=CAMPAIGN).split()
    assert ("oracle" in imported, [name for name in imported if name.startswith("readback")]) == (True, [])
