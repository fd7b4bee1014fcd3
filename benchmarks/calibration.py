"""How long `readback calibration` takes over 100,000 invented predictions, from start to exit."""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

PREDICTIONS = 100_000
AIM = 10.0
INPUTS = ("notes", "labs", "notes+labs", "notes+labs+imaging")


def rows(agents: int, digits: int) -> Iterator[str]:
    chance = random.Random(1)
    yield "probability,outcome" + ",agent,case,inputs" * (agents > 1)
    for case in range(PREDICTIONS // agents):
        risk = chance.betavariate(1, 4)
        happened = int(chance.random() < risk)
        for agent in range(agents):
            row = f"{risk ** chance.uniform(0.5, 1.2):.{digits}f},{happened}"
            yield row + f",agent-{agent},{case},{chance.choice(INPUTS)}" * (agents > 1)


def seconds(path: Path) -> float:
    began = time.perf_counter()
    command = (sys.executable, "-m", "readback_proxy", "calibration", str(path), "--json")
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert report["used"] == PREDICTIONS
    return time.perf_counter() - began


def main() -> None:
    print(f"| {PREDICTIONS:,} predictions | Seconds | Aim |\n|---|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for title, agents, digits in (
            ("Probabilities of two digits", 1, 2),
            ("All distinct", 1, 12),
            ("Two digits, with every breakdown", 4, 2),
            ("All distinct, with every breakdown", 4, 12),
        ):
            (path := Path(folder) / "predictions.csv").write_text("\n".join(rows(agents, digits)))
            print(f"| {title} | {seconds(path):.1f} | {AIM:.0f} |", flush=True)


if __name__ == "__main__":
    main()
