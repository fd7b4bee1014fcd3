"""Readback beside `mitmdump --mode reverse`, on the same upstream and load. The method is in docs/performance.md."""

import argparse
import contextlib
import json
import platform
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import psutil
import uvloop

import load

ROOT = Path(__file__).parent.parent
MITMDUMP = ROOT / ".parts/mitmproxy/bin/mitmdump"
CONNECTIONS = 32


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def started(port: int, *command):
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            else:
                sys.exit(f"{command[0]} did not start")
            yield psutil.Process(process.pid)
        finally:
            process.kill()


def fetch(port: int, route: str) -> str:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://127.0.0.1:{port}{route}") as answer:
        return answer.read().decode()


def measure(process: psutil.Process, port: int, request, seconds: float, admin: int | None) -> dict[str, float]:
    """Time and CPU run on until every check has ended and is counted."""
    began, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
    latencies = uvloop.run(load.run(port, request, CONNECTIONS, seconds))
    while admin and json.loads(fetch(admin, "/api/v1/status"))["pending"]:
        time.sleep(0.02)
    if admin:
        fetch(admin, "/metrics")
    return {
        "count": len(latencies),
        "rate": len(latencies) / (time.perf_counter() - began),
        "cpu": (sum(process.cpu_times()[:2]) - cpu) / len(latencies) * 1e6,
        "p99": statistics.quantiles(latencies, n=100)[98] * 1e3,
        "memory": process.memory_info().rss / 2**20,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5, help="the length of one round")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    server, ours, admin, theirs = (free_port() for _ in range(4))
    upstream, rounds = f"http://127.0.0.1:{server}", {}
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=ROOT / ".parts"))  # a disk, which /tmp may not be
        stack.enter_context(started(server, sys.executable, ROOT / "benchmarks/upstream.py", server))
        serve = ("serve", "--upstream", f"{upstream}/fhir", "--data-dir", folder, "--listen", f"127.0.0.1:{ours}")
        readback = (sys.executable, "-m", "readback_proxy", *serve, "--admin-listen", f"127.0.0.1:{admin}")
        mitmdump = (MITMDUMP, "-q", "--mode", f"reverse:{upstream}@127.0.0.1:{theirs}", "--set", f"confdir={folder}")
        proxies = {
            "Readback": (stack.enter_context(started(ours, *readback)), ours, admin),
            "mitmdump": (stack.enter_context(started(theirs, *mitmdump)), theirs, None),
        }
        for _ in range(options.rounds):  # in turns, so that a noisy moment falls on both
            for request in (load.read, load.write):
                for name, (process, port, status) in proxies.items():
                    result = measure(process, port, request, options.seconds, status)
                    rounds.setdefault((name, request.__name__), []).append(result)
        confirmed = re.findall(r'^readback_writes_total{.*verdict="confirmed".*} (\S+)', fetch(admin, "/metrics"), re.M)
    written = sum(result["count"] for result in rounds["Readback", "write"])
    if sum(map(float, confirmed)) != written:
        sys.exit(f"Only {sum(map(float, confirmed)):.0f} of {written} writes were confirmed, so the figures are void.")
    report(rounds, written)


def report(rounds: dict[tuple[str, str], list[dict[str, float]]], written: int) -> None:
    def median(name: str, traffic: str, figure: str) -> float:
        return statistics.median(result[figure] for result in rounds[name, traffic])

    version = subprocess.run([MITMDUMP, "--version"], capture_output=True, text=True).stdout.split()[1]
    machine = f"{psutil.cpu_count()} cores, Python {platform.python_version()}"
    print(f"{CONNECTIONS} connections, {machine}, mitmproxy {version}")
    print(f"{'medians':28}{'Readback':>10}{'mitmdump':>10}{'ratio':>8}")
    for traffic in ("read", "write"):
        for figure, unit in (("rate", "per second"), ("cpu", "CPU, µs each"), ("p99", "99th centile, ms")):
            ours, theirs = (median(name, traffic, figure) for name in ("Readback", "mitmdump"))
            print(f"{f'{traffic}s: {unit}':28}{ours:10,.0f}{theirs:10,.0f}{ours / theirs:8.2f}")
    ours, theirs = (max(result["memory"] for result in rounds[name, "write"]) for name in ("Readback", "mitmdump"))
    print(f"{'most memory seen, MiB':28}{ours:10,.0f}{theirs:10,.0f}{ours / theirs:8.2f}")
    print(f"Readback recorded, read back and confirmed all {written:,} of its writes; mitmdump only forwards.")


if __name__ == "__main__":
    main()
