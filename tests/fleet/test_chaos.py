"""The real commands, around a real Redis, PostgreSQL and FHIR server, while parts of the fleet are killed."""

import asyncio
import contextlib
import itertools
import json
import re
import signal

import aiohttp
import psycopg
import pytest

from support import parts
from support.fhir import numbered, order
from support.product import ANY_PORT, Proxy, as_process, readback, session, started, until

STORED = ("confirmed", "stored_despite_error")


@contextlib.asynccontextmanager
async def hub_process(folder, *flags):
    log = folder.with_suffix(".log")
    with log.open("wb") as sink:
        arguments = ("hub", "--data-dir", folder, "--admin-listen", ANY_PORT, *flags)
        async with started(*arguments, stdout=sink, stderr=sink) as process, session() as http:
            ready = await until(lambda: re.search('.*"ready".*\n', log.read_text()) or process.returncode is not None)
            assert process.returncode is None, log.read_text()
            hub = Proxy(http, "", json.loads(ready[0])["admin"], "", folder)
            hub.process, hub.log = process, log
            yield hub


class Agents:
    """Each places distinct orders through one sidecar, and never repeats one."""

    def __init__(self, sidecars):
        self.sidecars, self.answered, self.failed, self.is_done = sidecars, [], [], False
        self._numbers = itertools.count(1)

    async def work(self, place):
        while not self.is_done:
            number = next(self._numbers)
            resource = order(number, subject={"reference": f"Patient/p{number % 40}"}, **numbered(str(number)))
            try:
                answer = await self.sidecars[place].fhir("POST MedicationRequest", resource)
                self.answered.append(answer.status)
            except aiohttp.ClientError:
                self.failed.append(place)
            await asyncio.sleep(0.05)

    async def place_more(self):
        goal = len(self.answered) + 60
        await until(lambda: len(self.answered) >= goal)


async def kill_in_mid_batch(hubs, database):
    """The one that has inserted a batch's events, and waits to index its writes. Return its index."""
    waits = """SELECT application_name FROM pg_stat_activity WHERE datname = current_database()
        AND wait_event = 'relation' AND backend_xid IS NOT NULL AND query LIKE 'INSERT INTO writes%'"""
    with psycopg.connect(database) as holder, psycopg.connect(database, autocommit=True) as watcher:
        await asyncio.to_thread(holder.execute, "LOCK TABLE writes IN SHARE MODE")
        place = int((await until(lambda: watcher.execute(waits).fetchone()))[0])
        hubs[place].process.kill()
        await hubs[place].process.wait()
    return place


@pytest.mark.parametrize("store", ["postgres"])
async def test_the_fleets_ledger_equals_the_servers_own_list(tmp_path, redis, database):
    async with contextlib.AsyncExitStack() as stack:
        server, enter = stack.enter_context(parts.medplum(tmp_path)), stack.enter_async_context

        def sidecar(place):
            (tmp_path / f"pod-{place}").mkdir(exist_ok=True)
            flags = ("--settle", 1, "--redis", redis.url)
            return enter(as_process(server, tmp_path / f"pod-{place}/data", *flags))

        def hub(place):
            flags = ("--redis", redis.url, "--database", f"{database}?application_name={place}")
            return enter(hub_process(tmp_path / f"hub-{place}", *flags))

        hubs = await asyncio.gather(hub(0), hub(1))
        agents = Agents(await asyncio.gather(*map(sidecar, range(3))))
        load = asyncio.gather(*(agents.work(place) for place in (0, 1, 2) * 2))
        stack.callback(load.cancel)
        await agents.place_more()

        for one in hubs:  # so that Redis takes entries with it
            one.process.send_signal(signal.SIGSTOP)
        await agents.place_more()
        await redis.kill()
        for one in hubs:
            one.process.send_signal(signal.SIGCONT)
        await agents.place_more()
        await redis.start()
        await agents.place_more()

        left = hubs[1 - await kill_in_mid_batch(hubs, database)]
        await agents.place_more()
        assert agents.failed == []
        agents.sidecars[0].process.kill()
        await agents.place_more()
        agents.sidecars[0] = await sidecar(0)
        await agents.place_more()
        agents.is_done = True
        await load
        for one in agents.sidecars:
            one.process.terminate()
        assert [await one.process.wait() for one in agents.sidecars] == [0] * 3

        writes = await left.writes()
        theirs = (await left.call("GET", f"{server}/MedicationRequest?_count=100000")).json["entry"]
        assert sorted(write["resource_id"] for write in writes if write["verdict"] in STORED) == sorted(
            entry["resource"]["id"] for entry in theirs
        )
        assert (set(agents.answered), set(agents.failed)) == ({201}, {0})
        assert len(agents.answered) <= len(theirs) <= len(writes) <= len(agents.answered) + 2
        assert len({write["description"] for write in writes}) == len(writes)
        assert [alarm for alarm in await left.alarms() if "critical" in alarm] == []
        assert [(one["state"], one["behind"]) for one in await left.items("sidecars")] == [("stopped", 0)] * 3
        assert await left.metric("hub_leader") == 1
        await until(lambda: has_taken_over(left))
        assert (await readback("ledger", "verify", "--database", database, "--json")).json["intact"]
        assert [
            log for log in tmp_path.rglob("*log") if log.name != "node.log" and "Traceback" in log.read_text()
        ] == []


async def has_taken_over(hub):
    return await hub.metric("hub_taken_over_entries_total") > 0
