"""How long the console's pages take on a large ledger, and what they cost the agent.

The method is in docs/measurements/performance.md.
"""

import argparse
import asyncio
import itertools
import json
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import aiohttp
import uvloop

import large_ledger
import load
from processes import ROOT, TOKEN, fetch, free_port, started

LOADS = 20  # of each page
ROUNDS, SECONDS = 6, 5
VIEWERS, REFRESH = 10, 5.0  # each keeps a page open, which asks again after so many seconds


def pages(admin: int) -> dict[str, str]:
    def first(route: str) -> dict[str, str]:
        return json.loads(fetch(admin, f"/api/v1/{route}&limit=1"))["items"][0]

    finding, write = first("findings?state=open"), first("writes?patient=Patient/busy")
    return {
        "inbox": "/",
        "inbox, one cause": f"/?cause={finding['cause']}",
        "inbox, resolved": "/?state=resolved&agent=agent-1",
        "a finding": f"/findings/{finding['id']}",
        "a write": f"/writes/{write['id']}",
        "writes": "/writes",
        "writes, lost": "/writes?verdict=not_stored",
        "writes, pending": "/writes?verdict=pending",
        "the busiest patient": f"/patients/{write['id']}",
        "runs": "/runs",
        "a run": f"/runs/{first('runs?')['id']}",
        "reruns": "/reruns",
        "side by side": re.search(r'href="\.(/reruns/\w+)', fetch(admin, "/reruns"))[1],
        "scorecards": "/scorecards",
        "scorecards, a year": "/scorecards?days=365",
        "suppressions": "/suppressions",
    }


def time_pages(admin: int, routes: dict[str, str]) -> None:
    print(f"{'ms':24}{'first':>8}{'median':>8}{'slowest of the rest':>22}")
    for name, route in routes.items():
        waits = []
        for _ in range(LOADS):
            began = time.perf_counter()
            fetch(admin, route)
            waits.append((time.perf_counter() - began) * 1e3)
        print(f"{name:24}{waits[0]:8.0f}{statistics.median(waits):8.0f}{max(waits[1:]):22.0f}")


async def agent(port: int, admin: int, routes: list[str]) -> dict[str, list[float]]:
    """Its latencies, while these pages are asked for in turn."""

    async def view(http: aiohttp.ClientSession) -> None:
        await http.post(f"http://127.0.0.1:{admin}/sign-in", data={"token": TOKEN}, allow_redirects=False)
        for route in itertools.cycle(routes):
            async with asyncio.TaskGroup() as both:
                both.create_task(asyncio.sleep(REFRESH / VIEWERS))
                await (await http.get(f"http://127.0.0.1:{admin}{route}", raise_for_status=True)).read()

    waits: dict[str, list[float]] = {"read": [], "write": []}
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:
        viewing, end = asyncio.create_task(view(http)), time.perf_counter() + SECONDS
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while time.perf_counter() < end:
            for request in (load.read, load.write):
                began = time.perf_counter()
                writer.write(request())
                await reader.readexactly(int(load.LENGTH.search(await reader.readuntil(b"\r\n\r\n"))[1]))
                waits[request.__name__].append((time.perf_counter() - began) * 1e3)
                await asyncio.sleep(0.005)
        if viewing.done():
            viewing.result()
        viewing.cancel()
    return waits


def time_agent(port: int, admin: int, routes: list[str]) -> None:
    found: dict[tuple[str, str], list[float]] = {}
    for turn in range(ROUNDS):  # in turns, so that a noisy moment falls on both
        shown = routes[turn * VIEWERS % len(routes) :] + routes
        for name, viewed in (("no viewer", []), (f"{VIEWERS} viewers", shown)):
            for kind, waits in uvloop.run(agent(port, admin, viewed)).items():
                found.setdefault((kind, name), []).extend(waits)
    for (kind, name), waits in sorted(found.items()):
        p99 = statistics.quantiles(waits, n=100)[98]
        print(f"{kind}, {name}: median {statistics.median(waits):.2f} ms, p99 {p99:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writes", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="make the ledger here, or use the one that is here")
    options, (server, port, admin) = parser.parse_args(), (free_port() for _ in range(3))
    with tempfile.TemporaryDirectory(dir=ROOT / ".parts") as scratch:
        if not (folder := options.keep or Path(scratch, "data")).exists():
            large_ledger.fill(folder, options.writes)
        serve = ("serve", "--upstream", f"http://127.0.0.1:{server}/fhir", "--data-dir", folder)
        listeners = ("--listen", f"127.0.0.1:{port}", "--admin-listen", f"127.0.0.1:{admin}")
        with (
            started(server, sys.executable, ROOT / "benchmarks/upstream.py", server),
            started(port, sys.executable, "-m", "readback_proxy", *serve, *listeners),
        ):
            while json.loads(fetch(admin, "/api/v1/status"))["pending"]:
                time.sleep(0.1)
            fetch(admin, "/sign-in", f"token={TOKEN}".encode())
            time_pages(admin, routes := pages(admin))
            time_agent(port, admin, list(routes.values()))


if __name__ == "__main__":
    main()
