"""Puts `readback serve` through trials, and holds its ledger against the server. See docs/measurements/endurance.md."""

import argparse
import resource
import sys
import traceback

import uvloop
from trials import clock, connections, disk, kills, limits, parsers, scaling, slow_clients, soak, tokens, upstream

TRIALS = {
    "kills": kills.run,
    "disk": disk.run,
    "upstream": upstream.run,
    "slow-clients": slow_clients.run,
    "clock": clock.run,
    "tokens": tokens.run,
    "connections": connections.run,
    "scaling": scaling.run,
    "limits": limits.run,
    "parsers": parsers.run,
    "soak": soak.run,
}


async def passes(name: str, share: float) -> bool:
    has_passed = True
    try:
        async for result in TRIALS[name](share):
            print(f"{'FAIL' if result.faults else 'ok':4}  {name}, {result.case}: {'; '.join(result.figures)}")
            for fault in result.faults[:10]:
                print(f"      {fault}")
            has_passed &= not result.faults
    except Exception:
        print(f"FAIL  {name}: it could not be run to its end\n{traceback.format_exc()}")
        return False
    return has_passed


def main() -> int:
    parser = argparse.ArgumentParser(prog="python benchmarks/endurance", description=__doc__)
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=f"{', '.join(TRIALS)}; all by default")
    parser.add_argument(
        "--share", type=float, default=1, help="of the kills, and of the time of parsers and soak, as in 0.1"
    )
    given = parser.parse_args()
    if unknown := set(given.trials) - TRIALS.keys():
        parser.error(f"there is no trial {min(unknown)}; there are {', '.join(TRIALS)}")
    sys.stdout.reconfigure(line_buffering=True)
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    passed = [uvloop.run(passes(name, given.share)) for name in given.trials or TRIALS]
    return 0 if all(passed) else 1


sys.exit(main())
