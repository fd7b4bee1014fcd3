"""Verdicts are revised, and findings settle by themselves, when the record changes."""

import time

import pytest
from aiohttp import web

from readback_rules.fhir.values import iso
from support.fhir import STOP, bundle, entry, order
from support.product import in_process, readback, until
from support.servers import outcome

CREATE = "POST MedicationRequest"
LOSE, TENFOLD = {"X-Sandbox-Fault": "lose"}, {"X-Sandbox-Fault": "tenfold"}


def hidden(request):
    return web.json_response(bundle("searchset")) if request.query else outcome(404)


async def recheck(proxy, number=0):
    [item] = (await proxy.api(f"writes/{(await proxy.writes())[number]['id']}/recheck", {})).json["items"]
    return item


async def becomes(proxy, states):
    async def has_become():
        return await proxy.states() == states

    await until(has_become)


async def test_an_order_that_turns_up_in_the_middle_of_a_read_is_not_taken_for_a_second_one(start, ehr):
    proxy, ehr.on_read = await start(ehr.base), hidden
    await proxy.fhir(CREATE, order())
    await proxy.idle()
    before = len(ehr.reads)
    await recheck(proxy)
    searches = [place for place, read in enumerate(ehr.reads[before:], len(ehr.reads)) if "?" in read]
    ehr.on_read = lambda request: hidden(request) if len(ehr.reads) <= searches[0] + 1 else None
    await recheck(proxy)
    assert (await proxy.states(), await proxy.verdicts()) == (["not_stored retracted"], ["confirmed"])


async def test_a_recheck_retracts_the_finding_of_an_order_that_turned_up(start, ehr):
    proxy = await start(ehr.base, later_looks=(0.05,))
    ehr.on_read = hidden
    await proxy.fhir(CREATE, order())
    assert await proxy.states() == ["not_stored open"]
    ehr.on_read = None
    await becomes(proxy, ["not_stored retracted"])
    assert await proxy.verdicts() == ["confirmed"]
    assert await proxy.metric("open_findings") == 0
    assert await proxy.metric("writes_total", verdict="confirmed") == 0
    assert await proxy.metric("revised_verdicts_total", was="not_stored", verdict="confirmed") == 1


async def test_rechecks_go_on_after_a_restart(ehr, folder):
    ehr.on_read = hidden
    async with in_process(ehr.base, folder) as proxy:
        await proxy.fhir(CREATE, order())
        await proxy.idle()
    ehr.on_read = None
    async with in_process(ehr.base, folder) as proxy:
        await becomes(proxy, ["not_stored retracted"])


async def test_an_order_that_turns_up_changed_raises_the_new_finding(proxy, ehr):
    ehr.on_read = hidden
    await proxy.fhir(CREATE, order(), TENFOLD)
    await proxy.idle()
    ehr.on_read = None
    item = await recheck(proxy)
    assert (item["was"], [old["verdict"] for old in item["verdicts"]]) == ("not_stored", ["not_stored", "altered"])
    assert await proxy.states() == ["not_stored retracted", "altered open"]


async def test_an_order_that_turns_up_beside_its_retry_is_a_duplicate_also_after_a_restart(ehr, folder):
    async with in_process(ehr.base, folder) as proxy:
        ehr.on_read, ehr.on_answer = hidden, lambda response: outcome(504)
        await proxy.fhir(CREATE, order())
        await proxy.idle()
        ehr.on_read = ehr.on_answer = None
        await proxy.fhir(CREATE, order())
        assert await proxy.verdicts() == ["rejected", "confirmed"]
    async with in_process(ehr.base, folder) as proxy:
        await becomes(proxy, ["stored_despite_error open", "duplicate_order open"])


async def test_a_retry_is_never_taken_for_the_failed_write(ehr, folder, monkeypatch):
    monkeypatch.setattr("readback_proxy.checks.resumption.WINDOW", 0)  # as if the retry were long forgotten
    async with in_process(ehr.base, folder) as proxy:
        ehr.on_write = lambda request: outcome(503) if len(ehr.writes) == 1 else None
        for _ in range(2):
            await proxy.fhir(CREATE, order())
            await proxy.idle()
    async with in_process(ehr.base, folder) as proxy:
        assert (await recheck(proxy))["verdict"] == "rejected"
        assert await proxy.states() == []


async def test_doubt_is_settled_once_reads_work(proxy, ehr):
    ehr.on_read = lambda request: outcome(403)
    await proxy.fhir(CREATE, order(), LOSE)
    assert "403" in (await recheck(proxy))["obstacle"]
    ehr.on_read = None
    assert (await recheck(proxy))["verdict"] == "not_stored"
    assert await proxy.states() == ["unverifiable retracted", "not_stored open"]


@pytest.mark.parametrize(
    ("change", "state"),
    [
        (STOP, "resolved"),
        ([{"op": "replace", "path": "/dosageInstruction/0/doseAndRate/0/doseQuantity/value", "value": 5}], "resolved"),
        ([{"op": "replace", "path": "/status", "value": "completed"}], "open"),
        ([{"op": "add", "path": "/note", "value": [{"text": "seen"}]}], "open"),
    ],
    ids=["stopped", "corrected", "given", "only annotated"],
)
async def test_a_wrong_dose_is_resolved_once_it_is_stopped_or_corrected(proxy, ehr, change, state):
    created = await proxy.fhir(CREATE, order(), TENFOLD)
    await proxy.idle()
    await proxy.fhir(f"PATCH MedicationRequest/{created.json['id']}", change)
    assert (await proxy.verdicts(), await proxy.states()) == (["altered", "confirmed"], [f"altered {state}"])


async def test_a_stop_that_a_clinician_makes_in_the_ehr_is_noticed(start, ehr):
    proxy = await start(ehr.base, later_looks=(0.05,))
    await proxy.fhir(CREATE, order(), TENFOLD)
    [finding] = await proxy.findings()
    await proxy.api(f"findings/{finding['id']}/acknowledge", {"by": "a", "reason": "on it"})
    ehr.seed(ehr.orders()[0] | {"status": "stopped"}, long_ago=False)
    await becomes(proxy, ["altered resolved"])
    assert (await proxy.findings())[0]["history"][-1]["reason"].endswith("is now stopped")


async def test_an_order_that_the_server_itself_cancelled_stays_open(proxy, ehr):
    ehr.store.edit = lambda resource: resource.update(status="cancelled")
    await proxy.fhir(CREATE, order())
    await proxy.idle()
    ehr.seed(ehr.orders()[0] | {"note": [{"text": "touched"}]})
    await recheck(proxy)
    assert await proxy.states() == ["altered open"]


@pytest.mark.parametrize(("again", "state"), [(order(), "resolved"), (order(50), "open")])
async def test_a_lost_order_is_resolved_only_by_the_same_order(proxy, again, state):
    await proxy.fhir(CREATE, order(), LOSE)
    await proxy.idle()
    await proxy.fhir(CREATE, again)
    assert (await proxy.verdicts(), await proxy.states()) == (["not_stored", "confirmed"], [f"not_stored {state}"])


async def test_a_lost_stop_is_resolved_by_its_retry_and_stays_lost(proxy, ehr):
    ehr.seed(order(id="o1"))
    for headers in (LOSE, {}):
        await proxy.fhir("PATCH MedicationRequest/o1", STOP, headers)
        await proxy.idle()
    assert (await proxy.verdicts(), await proxy.states()) == (["not_stored", "confirmed"], ["not_stored resolved"])


async def test_a_finding_for_several_writes_stands_until_all_are_mended(proxy):
    await proxy.fhir("POST", bundle("batch", entry(order(1)), entry(order(2))), LOSE)
    for mg, state in ((1, "open"), (2, "resolved")):
        await proxy.idle()
        await proxy.fhir(CREATE, order(mg))
        assert await proxy.states() == [f"not_stored {state}"]


async def test_a_duplicate_is_resolved_when_one_order_is_left(proxy, ehr):
    for _ in range(3):
        await proxy.fhir(CREATE, order())
        await proxy.idle()
    assert "is live 3 times" in (await proxy.findings())[0]["summary"]
    for stored, state in zip(ehr.orders(), ("open", "resolved"), strict=False):
        await proxy.fhir(f"PATCH MedicationRequest/{stored['id']}", STOP)
        assert await proxy.states() == [f"duplicate_order {state}"]


async def test_recheck_says_what_the_record_holds_now_and_never_unsays_a_stored_write(proxy, ehr, folder):
    await proxy.fhir(CREATE, order())
    [write] = await proxy.writes()
    ehr.on_read = hidden
    result = await readback("recheck", write["id"], "--data-dir", folder)
    assert (result.code, await proxy.states()) == (0, [])
    assert "The verdict is still confirmed.\n  The record now holds nothing at MedicationRequest/" in result.out


async def test_recheck_without_a_credential_says_so(ehr, folder):
    async with in_process(ehr.base, folder) as proxy:
        await proxy.fhir(CREATE, order(), LOSE | {"Authorization": "Bearer x"})
        assert (await recheck(proxy))["obstacle"] is None
    async with in_process(ehr.base, folder) as proxy:
        assert "credential is no longer at hand" in (await recheck(proxy))["obstacle"]


async def test_a_duplicate_stays_open_when_one_order_only_gets_another_dose(proxy, ehr):
    for _ in range(2):
        created = await proxy.fhir(CREATE, order())
    await proxy.idle()
    await proxy.fhir(f"PUT MedicationRequest/{created.json['id']}", order(7, id=created.json["id"]))
    assert await proxy.states() == ["duplicate_order open"]


async def test_a_lost_change_is_not_mended_by_a_new_order(proxy, ehr):
    ehr.seed(order(id="o1"))
    ehr.on_read = lambda request: None if ehr.writes else outcome(503)
    await proxy.fhir("PUT MedicationRequest/o1", order(2, id="o1"), LOSE)
    await proxy.idle()
    await proxy.fhir(CREATE, order(2))
    await recheck(proxy)
    assert await proxy.states() == ["not_stored open"]


async def test_a_lost_goal_is_mended_only_by_the_same_goal(proxy):
    def goal(words):
        return {"resourceType": "Goal", "subject": order()["subject"], "description": {"text": words}}

    await proxy.fhir("POST Goal", goal("walk"), LOSE)
    for words, state in (("sleep", "open"), ("walk", "resolved")):
        await proxy.idle()
        await proxy.fhir("POST Goal", goal(words))
        assert await proxy.states() == [f"not_stored {state}"]


async def test_an_order_placed_by_hand_minutes_later_is_not_the_rejected_one(proxy, ehr):
    ehr.on_write = lambda request: outcome(503)
    await proxy.fhir(CREATE, order())
    await proxy.idle()
    ehr.seed(order(id="theirs"))
    ehr.orders()[0]["meta"]["lastUpdated"] = iso(time.time() + 240)
    assert (await recheck(proxy))["verdict"] == "rejected"


async def test_an_unrelated_order_costs_one_read_whatever_was_lost_before(proxy, ehr):
    await proxy.fhir(CREATE, order(), LOSE)
    await proxy.idle()
    before = len(ehr.reads)
    await proxy.fhir(CREATE, order(medicationCodeableConcept={"text": "aspirin"}))
    await proxy.idle()
    assert len(ehr.reads) == before + 1


async def test_a_404_from_what_may_be_another_tenant_clears_nothing(ehr, folder, tmp_path):
    (tmp_path / "token").write_text("t")
    ehr.seed(order(id="o1"))
    ehr.on_read = lambda request: None if "X-Tenant" in request.headers else hidden(request)
    async with in_process(ehr.base, folder, read_token_file=tmp_path / "token") as proxy:
        await proxy.fhir("DELETE MedicationRequest/o1", None, LOSE | {"X-Tenant": "1"})
        await proxy.idle()
    async with in_process(ehr.base, folder, read_token_file=tmp_path / "token") as proxy:
        assert "another tenant" in (await recheck(proxy))["obstacle"]
        assert await proxy.states() == ["not_stored open"]


async def test_a_recheck_does_not_call_lost_what_a_delete_in_doubt_may_have_removed(proxy, ehr):
    ehr.on_read = lambda request: outcome(403)
    created = await proxy.fhir("POST MedicationRequest", order())
    await proxy.fhir(f"DELETE MedicationRequest/{created.json['id']}", None, {"X-Sandbox-Fault": "fail-after-store"})
    write, _ = await proxy.writes()
    ehr.on_read = lambda request: None if request.query else outcome(404)  # It keeps no trace of what it deletes.
    await proxy.api(f"writes/{write['id']}/recheck", {})
    assert await proxy.verdicts() == ["unverifiable"] * 2


async def test_a_recheck_does_not_take_the_order_of_a_retry_that_is_in_doubt(proxy, ehr):
    ehr.on_read, ehr.on_write = lambda request: outcome(403), lambda request: outcome(503)
    await proxy.fhir("POST MedicationRequest", order())
    ehr.on_write, ehr.on_answer = None, lambda response: web.Response(status=201)
    await proxy.fhir("POST MedicationRequest", order())
    (original, _), ehr.on_read = await proxy.writes(), None
    await proxy.api(f"writes/{original['id']}/recheck", {})
    assert "critical stored_despite_error" not in await proxy.alarms()
