"""Writes that meet: duplicates, retries and overlaps."""

import asyncio
import random
from types import SimpleNamespace

import pytest
from aiohttp import web

from readback_proxy.checks import bundles, checker
from support.fhir import STOP, bundle, dosage, edited, entry, lab, order
from support.product import TIMEOUT, until
from support.servers import outcome


async def test_repeats_of_one_order_are_one_page(proxy):
    for _ in range(7):
        await proxy.fhir("POST MedicationRequest", order())
    [finding] = await proxy.findings()
    assert (finding["kind"], finding["severity"], finding["layer"]) == ("duplicate_order", "critical", "agent")
    assert len(finding["writes"]) == 6


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (lab(occurrenceDateTime="2026-03-01T06:00:00Z"), lab(occurrenceDateTime="2026-03-01T12:00:00Z")),
        (order(10), order(5)),
        (order(), order(priority="stat")),
        (order(), order(subject={"reference": "Patient/other"})),
        (order(), order(status="draft")),
        (order(), edited(order(), lambda r: dosage(r).update(asNeededBoolean=True))),
    ],
    ids=["serial labs", "taper", "stat dose", "two patients", "draft", "as needed"],
)
async def test_orders_that_only_look_alike_are_no_duplicates(proxy, first, second):
    for resource in (first, second):
        await proxy.fhir(f"POST {resource['resourceType']}", resource)
    assert await proxy.alarms() == []


async def test_an_order_placed_again_after_it_was_stopped_is_no_duplicate(proxy):
    first = await proxy.fhir("POST MedicationRequest", order())
    await proxy.fhir(f"PATCH MedicationRequest/{first.json['id']}", STOP)
    await proxy.fhir("POST MedicationRequest", order())
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed"] * 3, [])


async def test_a_retry_after_an_honest_error_is_not_credited_to_the_failed_write(proxy, ehr):
    retried = asyncio.Event()
    ehr.on_write = lambda request: outcome(503) if len(ehr.writes) == 1 else None

    async def after_the_retry(request):
        await retried.wait()

    ehr.on_read = after_the_retry
    for _ in range(2):
        await proxy.fhir("POST MedicationRequest", order())
    retried.set()
    assert (await proxy.verdicts(), await proxy.alarms()) == (["rejected", "confirmed"], [])


async def test_a_retry_after_a_false_error_doubles_the_order(proxy, ehr):
    ehr.on_answer = lambda response: outcome(504) if len(ehr.writes) == 1 else None
    for _ in range(2):
        await proxy.fhir("POST MedicationRequest", order())
    assert await proxy.verdicts() == ["stored_despite_error", "confirmed"]
    assert await proxy.alarms() == ["critical duplicate_order", "critical stored_despite_error"]


async def test_one_resource_is_credited_to_one_write(proxy, ehr):
    ehr.on_answer = lambda response: web.Response(status=201)
    await proxy.fhir("POST MedicationRequest", order())
    await proxy.idle()
    ehr.fault = "lose"
    await proxy.fhir("POST MedicationRequest", order())
    assert await proxy.verdicts() == ["confirmed", "not_stored"]


@pytest.mark.parametrize("has_versions", [True, False])
async def test_racing_updates_of_one_order_page_nobody(proxy, ehr, has_versions):
    chance = random.Random(1)

    async def jitter(request):
        await asyncio.sleep(chance.random() / 100)
        return outcome(404) if "_history" in request.path and not has_versions else None

    ehr.seed(order(id="o1"))
    ehr.on_read = ehr.on_write = jitter
    await asyncio.gather(*(proxy.fhir("PUT MedicationRequest/o1", order(10 + n, id="o1")) for n in range(20)))
    assert set(await proxy.verdicts()) <= ({"confirmed"} if has_versions else {"confirmed", "unverifiable"})


async def test_an_order_deleted_before_it_is_read_back_is_not_lost(proxy, ehr):
    deleted = asyncio.Event()

    async def no_versions_and_slow(request):
        if "_history" in request.path:
            await deleted.wait()
            return outcome(404)
        return None

    ehr.on_read = no_versions_and_slow
    created = await proxy.fhir("POST MedicationRequest", order())
    await proxy.fhir(f"DELETE MedicationRequest/{created.json['id']}")
    deleted.set()
    assert await proxy.verdicts() == ["unverifiable", "confirmed"]


async def test_a_write_does_not_wait_for_an_prior_state_that_never_comes(proxy, ehr, monkeypatch):
    monkeypatch.setattr(checker, "PRIOR_STATE_TIMEOUT", 0.05)

    async def until_written(request):
        await until(lambda: ehr.writes)

    ehr.seed(order(id="o1"))
    ehr.on_read = until_written
    assert (await proxy.fhir("PATCH MedicationRequest/o1", STOP)).status == 200
    assert await proxy.verdicts() == ["confirmed"]


async def test_an_overloaded_checker_still_records_and_says_that_it_cannot_tell(proxy, ehr, monkeypatch):
    monkeypatch.setattr(checker, "MAX_OPEN", 1)

    async def until_all_are_written(request):
        await until(lambda: proxy.sidecar.relays[0].in_flight == 0 and len(ehr.writes) == 3)

    ehr.on_read = until_all_are_written
    for mg in (1, 2, 3):
        await proxy.fhir("POST MedicationRequest", order(mg))
    writes = await proxy.writes()
    assert [write["verdict"] for write in writes] == ["confirmed", "confirmed", "unverifiable"]
    assert writes[2]["reason"] == "too many checks were waiting"
    assert await proxy.metric("overload_total", cap="open_checks") == 1


@pytest.mark.logs_an_exception
@pytest.mark.parametrize(("module", "part"), [(bundles, "read_back"), (checker, "read_intent")])
async def test_a_bug_in_a_check_fails_no_request(proxy, monkeypatch, module, part):
    monkeypatch.setattr(module, part, lambda *arguments: 1 / 0)
    assert (await proxy.fhir("POST MedicationRequest", order())).status == 201
    assert await proxy.verdicts() == ["unverifiable"]


async def test_nothing_is_kept_of_a_failed_bundle_whose_entries_share_a_chart(start, ehr, monkeypatch):
    concurrent_writes = checker.ConcurrentWrites(checker.RecentWrites())
    monkeypatch.setattr(checker, "ConcurrentWrites", lambda recent: concurrent_writes)
    proxy, ehr.on_write = await start(ehr.base), lambda request: outcome(503)
    await proxy.fhir("POST", bundle("transaction", *[entry(lab())] * 20))
    assert await proxy.verdicts() == ["rejected"] * 20
    assert [held for held in vars(concurrent_writes).values() if isinstance(held, dict | set) and held] == []


async def test_a_stop_does_not_blame_a_write_for_an_order_that_the_hub_says_is_anothers(proxy, ehr):
    checking, is_reading_again, may_answer = (
        proxy.sidecar.services.servers[""].checker,
        asyncio.Event(),
        asyncio.Event(),
    )

    async def hang(request):
        is_reading_again.set()
        await may_answer.wait()

    async def owner_of(check, key):
        ehr.on_read = hang
        return "a write of another sidecar"

    checking._hub, ehr.on_answer = SimpleNamespace(owner_of=owner_of), lambda response: outcome(500)
    await proxy.fhir("POST MedicationRequest", order(), {"Authorization": "Bearer kept-in-memory-only"})
    await asyncio.wait_for(is_reading_again.wait(), TIMEOUT)
    await checking.stop()
    may_answer.set()
    assert await proxy.verdicts() == ["unverifiable"]
