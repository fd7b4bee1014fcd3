"""Plays crowded, faulty writes in simulated time. The method is in docs/measurements/accuracy.md."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.simulation import ward


def main():
    parser = argparse.ArgumentParser(prog="python benchmarks/races.py", description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=2000, help="each is one story of about two writes")
    given = parser.parse_args()
    play = partial(ward.play, seeds=range(given.first_seed, given.first_seed + given.seeds))
    print("| Server with | Writes | Misreports | Paged | Misses | False pages | Unverifiable |\n|---|" + "--:|" * 6)
    with ProcessPoolExecutor() as pool:
        for name, (counts, failed) in zip(ward.SERVERS, pool.map(play, ward.SERVERS.values()), strict=True):
            writes, misreports = counts["write"], counts["misreport"]
            cells = (f"{writes:,}", f"{misreports:,}", f"{counts['paged'] / misreports:.0%}", counts["miss"])
            cells += (counts["false page"], f"{counts['unverifiable'] / writes:.0%}")
            print(f"| {name} | {' | '.join(map(str, cells))} |")
            if failed:
                print(f"{name}: failing seeds {failed}", file=sys.stderr)


if __name__ == "__main__":
    main()
