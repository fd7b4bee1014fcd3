"""How long a report of many runs takes, and what a stalled shadow costs the agent.

The method is in docs/measurements/performance.md.
"""

import asyncio
import json
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import uvloop

from processes import ROOT, free_port, started
from readback_proxy.demo.ward import order

TASKS, RUNS = 20_000, 5
REQUESTS = 4000  # of each kind, so the mirror's queue fills and overflows


def report() -> None:
    """Each task has its own patient, and each run its own time of writing. One run in five errs."""
    chance, drugs = random.Random(1), [(f"drug {number}", str(1000 + number)) for number in range(200)]
    with tempfile.TemporaryDirectory() as folder:
        with (log := Path(folder, "runs.jsonl")).open("w") as file:
            for task in range(TASKS):
                drug, dose = chance.choice(drugs), chance.choice((5, 10, 20, 40))
                for run in range(RUNS):
                    doses = chance.choices(([dose], [2 * dose], [], [dose, dose]), (80, 10, 7, 3))[0]
                    written = {"authoredOn": f"2026-12-25T09:00:{run:02}.{task:06}Z"}
                    bodies = (order(f"p{task}", *drug, one, 2) | written for one in doses)
                    writes = [{"method": "POST", "url": "MedicationRequest", "body": body} for body in bodies]
                    print(json.dumps({"task": task, "run": run, "passed": bool(doses), "writes": writes}), file=file)
        began, command = time.perf_counter(), (sys.executable, "-m", "readback_proxy", "divergence", log, "--json")
        out = subprocess.run([*command, "--html", f"{folder}/report.html"], check=True, capture_output=True).stdout
        took = time.perf_counter() - began
    print(f"{json.loads(out)['runs']:,} runs, as JSON and HTML: {took:.1f} s")


async def latencies(ports: dict[str, int], request: bytes) -> dict[str, list[float]]:
    connections = {name: await asyncio.open_connection("127.0.0.1", port) for name, port in ports.items()}
    waits: dict[str, list[float]] = {name: [] for name in ports}
    for number in range(REQUESTS):  # in turns, so that a noisy moment falls on all
        for name, (reader, writer) in sorted(connections.items(), reverse=bool(number % 2)):
            began = time.perf_counter()
            writer.write(request.replace(b"NNNNNN", b"%06d" % number))
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
            waits[name].append((time.perf_counter() - began) * 1e3)
            await asyncio.sleep(0.002)
    return waits


def stalled_shadow() -> None:
    ports, upstream = {"no shadow": free_port(), "stalled shadow": free_port()}, free_port()
    body = json.dumps(order("pNNNNNN", "warfarin", "11289", 5, 1)).encode()
    requests = {
        "read": b"GET /fhir/MedicationRequest?patient=pNNNNNN HTTP/1.1\r\nHost: r\r\n\r\n",
        "write": b"POST /fhir/MedicationRequest HTTP/1.1\r\nHost: r\r\nContent-Length: %d\r\n\r\n%b"
        % (len(body), body),
    }

    def proxy(name: str, folder: str, *more: str):
        serve = ("serve", "--upstream", f"http://127.0.0.1:{upstream}/fhir", "--data-dir", f"{folder}/{name}")
        listeners = ("--listen", f"127.0.0.1:{ports[name]}", "--admin-listen", "127.0.0.1:0", "--drain-timeout", "0")
        return started(ports[name], sys.executable, "-m", "readback_proxy", *serve, *listeners, *more)

    with (
        tempfile.TemporaryDirectory(dir=ROOT / ".parts") as folder,
        socket.create_server(("127.0.0.1", 0)) as silent,  # it takes connections, and never answers
        started(upstream, sys.executable, ROOT / "benchmarks/upstream.py", upstream),
        proxy("no shadow", folder),
        proxy("stalled shadow", folder, "--shadow-upstream", f"http://127.0.0.1:{silent.getsockname()[1]}/fhir"),
    ):
        for kind, request in requests.items():
            for name, found in uvloop.run(latencies(ports, request)).items():
                p99 = statistics.quantiles(found, n=100)[98]
                print(f"{kind}, {name}: median {statistics.median(found):.2f} ms, p99 {p99:.2f} ms")


if __name__ == "__main__":
    report()
    stalled_shadow()
