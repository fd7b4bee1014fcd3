"""A failing disk, a crash and a stop lose no record."""

import asyncio
import json
import signal
import sqlite3
import threading

import pytest

from readback_proxy.checks.checker import Checker
from readback_proxy.ledger.maintenance.verify import verify
from readback_proxy.ledger.storage import writer
from readback_proxy.ledger.storage.store import Store
from support.fhir import order
from support.ledgers import sql
from support.product import as_process, in_process, until


@pytest.fixture
def disk(monkeypatch):
    class Disk:
        trouble = None

    def commit(store, batch, usual=Store.commit):
        if Disk.trouble:
            Disk.trouble(lambda: usual(store, batch))
        usual(store, batch)

    monkeypatch.setattr(Store, "commit", commit)
    monkeypatch.setattr(writer, "RETRY", 0.01)
    return Disk


def full(commit):
    raise sqlite3.OperationalError("database or disk is full")


async def test_a_request_is_on_disk_before_the_server_sees_it(proxy, ehr, folder):
    seen = []
    ehr.on_write = lambda request: seen.extend(sql(folder, "SELECT content FROM blobs WHERE name = 'body'"))
    await proxy.fhir("POST MedicationRequest", order())
    assert [json.loads(body) for (body,) in seen] == [order()]


async def test_a_failing_disk_fails_no_request_shows_in_metrics_and_loses_nothing(disk, proxy, folder):
    disk.trouble = full
    assert (await proxy.fhir("POST MedicationRequest", order())).status == 201
    assert await proxy.metric("ledger_healthy") == 0
    assert (await proxy.api("status")).json["pending"] > 0
    disk.trouble = None
    assert await proxy.verdicts() == ["confirmed"]
    assert (await proxy.metric("ledger_healthy"), verify(folder).intact) == (1, True)


async def test_a_stalled_disk_holds_up_no_request(disk, start, ehr):
    proxy, freed = await start(ehr.base, ledger_timeout=0.05), threading.Event()
    disk.trouble = lambda commit: freed.wait()
    assert (await proxy.fhir("POST MedicationRequest", order())).status == 201
    freed.set()
    assert await proxy.verdicts() == ["confirmed"]


async def test_events_that_cannot_be_held_leave_a_counted_gap(disk, proxy, folder, monkeypatch):
    monkeypatch.setattr(writer, "MAX_HELD", 20_000)
    disk.trouble = full
    for mg in range(1, 10):
        assert (await proxy.fhir("POST MedicationRequest", order(mg))).status == 201
    await until(lambda: not proxy.sidecar.services.pending)
    disk.trouble = None
    await proxy.writes()
    report = verify(folder)
    assert report.intact
    assert report.lost == await proxy.metric("ledger_dropped_events_total") > 0


@pytest.mark.parametrize(
    ("fault", "headers", "verdict", "reason"),
    [
        ("none", {}, "confirmed", "what the agent was told is not known"),
        ("lose", {}, "unverifiable", "the record holds nothing new"),
        ("none", {"Authorization": "Bearer x"}, "unverifiable", "kept in memory only"),
    ],
)
async def test_a_check_resumes_after_a_kill_before_the_answer(ehr, folder, fault, headers, verdict, reason):
    async def kill(response):
        proxy.process.kill()
        await proxy.process.wait()

    ehr.fault, ehr.on_answer = fault, kill
    async with as_process(ehr.base, folder) as proxy:
        await asyncio.gather(proxy.fhir("POST MedicationRequest", order(), headers), return_exceptions=True)
    async with in_process(ehr.base, folder) as proxy:
        [write] = await proxy.writes()
    assert (write["verdict"], len(ehr.writes), verify(folder).intact) == (verdict, 1, True)
    assert reason in write["reason"]


async def test_a_misreport_and_a_duplicate_are_found_across_a_restart(ehr, folder):
    async with in_process(ehr.base, folder, settle=3600) as proxy:
        await proxy.fhir("POST MedicationRequest", order())
        await proxy.idle()
        ehr.fault = "lose"
        await proxy.fhir("POST MedicationRequest", order(1))
    ehr.fault = "none"
    async with in_process(ehr.base, folder) as proxy:
        await proxy.fhir("POST MedicationRequest", order())
        assert await proxy.alarms() == ["critical duplicate_order", "critical not_stored"]
    async with in_process(ehr.base, folder) as proxy:
        assert await proxy.metric("open_findings", severity="critical") == 2


@pytest.mark.logs_an_exception
async def test_a_check_that_cannot_be_resumed_says_so(ehr, folder, monkeypatch):
    ehr.fault = "lose"
    async with in_process(ehr.base, folder, settle=3600) as proxy:
        await proxy.fhir("POST MedicationRequest", order())
    monkeypatch.setattr(Checker, "intent_of", lambda *arguments: 1 / 0)
    async with in_process(ehr.base, folder) as proxy:
        assert (await proxy.verdicts(), await proxy.alarms()) == (["unverifiable"], ["warning unverifiable"])


async def test_sigterm_lets_a_request_and_its_check_end(ehr, folder):
    async def stop_meanwhile(request):
        proxy.process.send_signal(signal.SIGTERM)
        await until(lambda: "stopping" in proxy.log.read_text())

    ehr.fault, ehr.on_write = "lose", stop_meanwhile
    async with as_process(ehr.base, folder, "--settle", "0.2") as proxy:
        assert (await proxy.fhir("POST MedicationRequest", order(), {"Authorization": "Bearer x"})).status == 201
        assert await proxy.process.wait() == 0
    assert sql(folder, "SELECT verdict FROM writes") == [("not_stored",)]


async def test_a_working_disk_drops_nothing_however_much_waits(proxy, monkeypatch):
    monkeypatch.setattr(writer, "MAX_HELD", 100)
    await asyncio.gather(*(proxy.fhir("POST MedicationRequest", order(mg)) for mg in range(1, 21)))
    assert await proxy.verdicts() == ["confirmed"] * 20
