"""Readback beside other proxies, on the same upstream and load. The method is in docs/measurements/performance.md."""

import argparse
import contextlib
import platform
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import psutil
import uvloop

import contenders
import load
import processes
from contenders import Door
from processes import cpu, fetch, free_port, until_idle


class Traffic(NamedTuple):
    name: str
    request: Callable[[], bytes]
    rate: int  # a second, for the latencies
    writes: int = 0
    connections: int = 32
    most: int = sys.maxsize  # in a round


TRAFFIC = (
    Traffic("Read", load.read, 200),
    Traffic("Write", load.write, 200, writes=1),
    # Observe mode answers before it checks, so without an end this would only measure the cap on open checks.
    Traffic("Bundle of 100", load.bundle, 5, writes=100, connections=4, most=40),
    Traffic("Model stream", load.turn, 50),
)


class Results:
    def __init__(self) -> None:
        self.rates, self.cpus, self.latencies = [], [], []
        self.requests = self.served = 0
        self.memory = 0.0

    def take(self, door: Door, traffic: Traffic, server: int, seconds: float) -> None:
        """Time and CPU run on until every check has ended and is counted."""
        served = int(fetch(server, "/count"))
        began, used = time.perf_counter(), door.process and cpu(door.process)
        count = len(uvloop.run(load.run(door.port, traffic.request, traffic.connections, seconds, most=traffic.most)))
        self._rest(door)
        self.rates.append(count / (time.perf_counter() - began))
        self.cpus.append((cpu(door.process) - used) / count if door.process else 0)
        self.latencies += (paced := uvloop.run(load.at_rate(door.port, traffic.request, traffic.rate, seconds)))
        self._rest(door)
        self.requests += count + len(paced)
        self.served += int(fetch(server, "/count")) - served

    def _rest(self, door: Door) -> None:
        if door.admin:
            until_idle(door.admin)
        if door.process:
            self.memory = max(self.memory, door.process.memory_info().rss / 2**20)

    def row(self) -> str:
        centiles = statistics.quantiles(self.latencies, n=100, method="inclusive")
        figures = (
            f"{statistics.median(self.rates):,.0f}",
            f"{statistics.median(self.cpus) * 1e6:,.0f}" if self.memory else "",
            f"{centiles[49] * 1e3:.2f}",
            f"{centiles[98] * 1e3:.1f}",
            f"{self.memory:.0f}" if self.memory else "",
            f"{(self.served - self.requests) / self.requests:.3g}",
        )
        return " | ".join(figures)


def side_by_side(server: int, folder: Path, rounds: int, seconds: float, chosen: list[Traffic]) -> None:
    results, written = defaultdict(Results), Counter()
    with contextlib.ExitStack() as stack:
        doors = list(contenders.all_of_them(stack, server, folder))
        time.sleep(5)  # for the tap's vocabulary
        for traffic in chosen:
            for _ in range(rounds):  # in turns, so that a noisy moment falls on all
                for name, of_fhir, of_model in doors:
                    door = of_model if traffic.request is load.turn else of_fhir
                    results[traffic.name, name].take(door, traffic, server, seconds)
            written.update({name: results[traffic.name, name].requests * traffic.writes for name, _, _ in doors})
        for name, door, _ in doors:
            if door.admin and (found := processes.verdicts(door.admin)) != +Counter(confirmed=written[name]):
                sys.exit(f"{name} had {written[name]} writes, and its verdicts are {found}, so the figures are void.")

    print("| Traffic | Through | A second | CPU, µs | p50, ms | p99, ms | MiB | Extra reads |")
    print("|---|---|---:|---:|---:|---:|---:|---:|")
    for (traffic, name), result in results.items():
        print(f"| {traffic * (name == 'direct')} | {name} | {result.row()} |")
    for traffic in (one.name for one in chosen if one.name in ("Read", "Write")):
        direct, theirs, ours = (results[traffic, name] for name in ("direct", "mitmproxy", "Readback, observe"))
        ratios = sorted(one / other for one, other in zip(ours.rates, theirs.rates, strict=True))
        added = (statistics.median(ours.latencies) - statistics.median(direct.latencies)) * 1e3
        print(
            f"{traffic}s: {statistics.median(ratios):.2f} times mitmproxy's ({ratios[0]:.2f} to {ratios[-1]:.2f})",
            end="",
        )
        print(f", and {added:.2f} ms added at the median")


def starting(server: int, folder: Path) -> None:
    ready, helped = [], []
    for number in range(9):
        began, admin = time.perf_counter(), free_port()
        with processes.readback(server, free_port(), admin, folder / f"start-{number}"):
            fetch(admin, "/readyz")
            ready.append(time.perf_counter() - began)
        began = time.perf_counter()
        subprocess.run([*processes.READBACK, "--help"], stdout=subprocess.DEVNULL, check=True)
        helped.append(time.perf_counter() - began)
    print(f"Ready in {statistics.median(ready):.2f} s; `readback --help` in {statistics.median(helped):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2, help="the length of one round")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=[traffic.name for traffic in TRAFFIC], help="one kind of traffic")
    options = parser.parse_args()
    print(f"{psutil.cpu_count()} cores, Python {platform.python_version()}")
    with processes.folder() as folder, processes.upstream(server := free_port()):
        chosen = [traffic for traffic in TRAFFIC if options.only in (None, traffic.name)]
        side_by_side(server, Path(folder), options.rounds, options.seconds, chosen)
        if not options.only:
            starting(server, Path(folder))


if __name__ == "__main__":
    main()
