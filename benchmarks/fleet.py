"""What one hub can store and judge, and how soon a finding reaches it.

The method is in docs/measurements/performance.md.
"""

import asyncio
import contextlib
import itertools
import json
import random
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import aiohttp
import uvloop

import large_ledger
import load
from processes import AS_ADMIN, ROOT, fetch, free_port, started
from readback_proxy.config.settings import Settings
from readback_proxy.fleet.protocol import Channel, Parcel
from readback_proxy.ledger.hub.sidecars import Heartbeat
from readback_proxy.ledger.storage.chain import Chain, new_id
from readback_proxy.ledger.storage.schema import new_origin
from readback_rules import events

sys.path.append(str(ROOT / "tests"))

from support.fleet_servers import PostgresServer, redis_server

READBACK = (sys.executable, "-m", "readback_proxy")
FINDINGS, PACE = 40, 3000  # and the events a second that other sidecars ship meanwhile
numbers = itertools.count(1)


def parcels(wire: Channel, sidecars: int, writes: int, count: int, make=None) -> list[tuple[bytes, int]]:
    """Each holds so many writes of one sidecar. With its number of events."""
    chains, chance, made = [Chain(new_origin()) for _ in range(sidecars)], random.Random(1), []
    for place, chain in zip(range(count), itertools.cycle(chains)):
        now = time.time()
        its = (one for _ in range(writes) for one in (make or of_a_write)(next(numbers), now, chance))
        sealed = [chain.seal(event, now) for event in its]
        beat = Heartbeat(committed=chain.sequence, number=place + 1, is_last=place >= count - sidecars)
        made.append((wire.pack(Parcel(chain.origin, beat, [(one.envelope, one.blobs) for one in sealed])), len(sealed)))
    return made


def of_a_write(number: int, at: float, chance: random.Random) -> Iterator[events.Event]:
    """No two are the same order."""
    return large_ledger.of_a_write(number, at, chance, dose=number)


def of_a_run(number: int, at: float, chance: random.Random) -> Iterator[events.Event]:
    """One order, with its call, its result and a claim."""
    written = list(of_a_write(5 * number + 1, at, chance))
    run, whose = new_id(), written[0].detail.patients
    claim = events.Claim(stance="done", act="order", what="lisinopril", quote="I ordered it.", force="own")
    yield events.Opened(subject=run, through="model", since=at - 1, detail=events.RunDetail(run=run))
    detail = events.CallDetail(patients=whose, tool="create", key=run, is_unique=True)
    yield events.Called(subject=f"{run}.1", through="model", since=at - 1, detail=detail, body=written[0].body)
    yield from written
    yield events.Returned(subject=f"{run}.1", through="model", reported="success", until=at, body=b"Created.")
    yield events.Claimed(subject=f"{run}.2", is_note=False, at=at, detail=events.ClaimsDetail(claims=[claim]))
    yield events.Ended(subject=run, by="answer", detail=events.Detail(patients=whose))
    weights = dict.fromkeys((f"{run}.1", f"{run}.2.0"), "borne_out")
    yield events.Referred(subject=run, weights=weights, detail=events.Detail(patients=whose))
    yield events.Closed(subject=run)


def metric(admin: int, name: str) -> float:
    return sum(map(float, re.findall(rf"^readback_{name}(?:{{.*}})? (\S+)", fetch(admin, "/metrics"), re.M)))


async def drain(wire: Channel, admin: int, made: list[tuple[bytes, int]]) -> tuple[float, float]:
    """Seconds until all is stored, and until the leader has been through it too."""
    goal, began = metric(admin, "hub_stored_events_total") + sum(count for _, count in made), time.perf_counter()
    for start in range(0, len(made), 100):
        pipeline = wire.redis.pipeline(False)
        for packed, _ in made[start : start + 100]:
            pipeline.xadd(wire.stream, {"parcel": packed})
        await pipeline.execute()
    while await wire.redis.xlen(wire.stream) > 3:
        await asyncio.sleep(0.05)
    stored = time.perf_counter() - began
    while json.loads(fetch(admin, "/api/v1/status"))["pending"]:
        await asyncio.sleep(0.2)
    if metric(admin, "hub_stored_events_total") != goal:
        sys.exit("Not every event was stored once, so the figures are void.")
    return stored, time.perf_counter() - began


async def findings(wire: Channel, admin: int, port: int, others: list[tuple[bytes, int]]) -> list[float]:
    """From the moment at which the agent sends an order that is stored wrongly, until the hub's API has the finding."""

    async def ship() -> None:
        due = time.perf_counter()
        for packed, count in others:
            await wire.redis.xadd(wire.stream, {"parcel": packed})
            await asyncio.sleep((due := due + count / PACE) - time.perf_counter())

    waits, shipping = [], asyncio.create_task(ship())
    headers = {"Content-Type": "application/fhir+json", "X-Sandbox-Fault": "tenfold"}
    async with aiohttp.ClientSession(raise_for_status=True) as http:
        while len(waits) < FINDINGS and not (others and shipping.done()):
            began, patient = time.perf_counter(), next(numbers) + 10**6
            await http.post(
                f"http://127.0.0.1:{port}/fhir/MedicationRequest", data=load.BODY % patient, headers=headers
            )
            listed = f"http://127.0.0.1:{admin}/api/v1/findings?patient=p{patient}"
            while not (await (await http.get(listed, headers=AS_ADMIN)).json())["items"]:
                await asyncio.sleep(0.02)
            waits.append(time.perf_counter() - began)
            await asyncio.sleep(random.uniform(0.1, 0.3))
    await shipping
    return waits


async def time_hub(folder: Path, database: str) -> None:
    admin, server, port, its_admin = (free_port() for _ in range(4))
    (key := folder / "fleet.key").write_text("ab" * 32)
    async with redis_server(folder) as redis, contextlib.AsyncExitStack() as stack:
        stack.push_async_callback((wire := Channel(Settings(redis=redis.url, fleet_key_file=key))).close)
        fleet = ("--redis", redis.url, "--fleet-key-file", key, "--encryption-key-file", key)
        place = ("--data-dir", folder / "hub", "--admin-listen", f"127.0.0.1:{admin}", "--database", database)
        hub = stack.enter_context(started(admin, *READBACK, "hub", *fleet, *place))
        await drain(wire, admin, parcels(wire, 1, 1, 1, of_a_run))  # which loads the vocabulary
        for name, made in (
            ("10 sidecars, 100 writes a parcel", parcels(wire, 10, 100, 200)),
            ("1,000 sidecars, 1 write a parcel", parcels(wire, 1000, 1, 15_000)),
        ):
            count, cpu = sum(count for _, count in made), sum(hub.cpu_times()[:2])
            stored, judged = await drain(wire, admin, made)
            spent = (sum(hub.cpu_times()[:2]) - cpu) / count * 1e6
            print(f"  {name}: {count / stored:,.0f} events/s stored, {count / judged:,.0f} judged, {spent:.0f} µs each")
        print(f"  heartbeats alone: {20_000 / (await drain(wire, admin, parcels(wire, 1000, 0, 20_000)))[0]:,.0f}/s")
        print(f"  runs weighed: {1000 / (await drain(wire, admin, parcels(wire, 10, 10, 100, of_a_run)))[1]:,.0f}/s")
        each = metric(admin, "ledger_size_bytes") / metric(admin, "ledger_position")
        print(f"  {hub.memory_info().rss / 2**20:.0f} MiB resident, {each:,.0f} bytes stored an event")

        stack.enter_context(started(server, *READBACK, "sandbox", "--listen", f"127.0.0.1:{server}"))
        listeners = ("--listen", f"127.0.0.1:{port}", "--admin-listen", f"127.0.0.1:{its_admin}", "--settle", 0)
        serve = ("serve", "--upstream", f"http://127.0.0.1:{server}/fhir", "--data-dir", folder / "sidecar")
        stack.enter_context(started(port, *READBACK, *serve, *listeners, *fleet))
        for name, others in (("idle", []), (f"beside {PACE:,} events/s", parcels(wire, 100, 5, 2600))):
            waits = await findings(wire, admin, port, others)
            print(f"  a finding, {name}: median {statistics.median(waits):.2f} s, slowest {max(waits):.2f} s")


async def time_sidecar(folder: Path) -> None:
    """One connection's writes, with no Redis, with one and a hub, and with one that has stopped answering."""
    server, admin = free_port(), free_port()
    async with redis_server(folder) as redis, redis_server(folder) as frozen, contextlib.AsyncExitStack() as stack:
        frozen.freeze()
        stack.enter_context(started(server, sys.executable, ROOT / "benchmarks/upstream.py", server))
        place = ("--data-dir", folder / "hub", "--admin-listen", f"127.0.0.1:{admin}")
        stack.enter_context(started(admin, *READBACK, "hub", "--redis", redis.url, *place))
        ports, waits = {}, {}
        for name, url in (("no Redis", ""), ("Redis", redis.url), ("a frozen Redis", frozen.url)):
            ports[name], waits[name] = free_port(), []
            serve = ("serve", "--upstream", f"http://127.0.0.1:{server}/fhir", "--data-dir", folder / name)
            listeners = ("--listen", f"127.0.0.1:{ports[name]}", "--admin-listen", "127.0.0.1:0")
            stack.enter_context(started(ports[name], *READBACK, *serve, *listeners, "--redis", url))
        for _, name in itertools.product(range(5), ports):  # in turns, so that a noisy moment falls on all
            waits[name] += await load.run(ports[name], load.write, 1, 2, pause=0.01)
        for name, its in waits.items():
            p99 = statistics.quantiles(its, n=100)[98]
            print(f"A write with {name}: median {statistics.median(its) * 1e3:.2f} ms, p99 {p99 * 1e3:.1f} ms")


def main() -> None:
    with contextlib.ExitStack() as stack:

        def scratch(inside: Path | str = ROOT / ".parts") -> Path:
            return Path(stack.enter_context(tempfile.TemporaryDirectory(dir=inside)))

        print("One hub on SQLite")
        uvloop.run(time_hub(scratch(), ""))
        postgres = PostgresServer(scratch("/var/tmp"), free_port(), is_durable=True)  # which its own user can enter
        stack.callback(postgres.kill)
        postgres.start()
        print("One hub on PostgreSQL")
        uvloop.run(time_hub(scratch(), postgres.new_database()))
        uvloop.run(time_sidecar(scratch()))


if __name__ == "__main__":
    main()
