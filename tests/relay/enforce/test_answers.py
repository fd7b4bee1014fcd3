"""In enforce mode the agent hears what an honest server would have said."""

import asyncio
import sqlite3

import pytest
from aiohttp import web

from readback_proxy.ledger.storage.store import Store
from support.fhir import STOP, bundle, dose, entry, order
from support.product import TIMEOUT, until
from support.servers import outcome


@pytest.fixture
async def proxy(start, ehr):
    return await start(ehr.base, mode="enforce", hold=TIMEOUT)


def statuses(answer):
    return [int(item["response"]["status"].split()[0]) for item in answer.json["entry"]]


@pytest.mark.parametrize(
    ("fault", "status", "verdict", "states"),
    [
        ("none", 201, "confirmed", []),
        ("reject", 422, "rejected", []),
        ("lose", 424, "not_stored", ["not_stored open"]),
        ("tenfold", 201, "altered", ["altered open"]),
        ("fail-after-store", 201, "stored_despite_error", ["stored_despite_error resolved"]),
        ("disconnect", 201, "stored_despite_error", ["stored_despite_error resolved"]),
        ("write-only", 201, "unverifiable", ["unverifiable open"]),
    ],
)
async def test_a_create_is_answered_by_its_verdict(proxy, ehr, fault, status, verdict, states):
    ehr.fault = fault
    answer = await proxy.fhir("POST MedicationRequest", order())
    assert (answer.status, answer.headers["X-Readback-Verdict"], len(ehr.writes)) == (status, verdict, 1)
    assert (await proxy.verdicts(), await proxy.states()) == ([verdict], states)
    if status == 201:
        [stored] = ehr.orders()
        assert answer.json == stored
        assert answer.headers["Location"] == f"{proxy.base}/MedicationRequest/{stored['id']}/_history/1"
    else:
        assert (answer.json["resourceType"], answer.headers.get("Location")) == ("OperationOutcome", None)


async def test_a_lost_stop_says_what_the_record_holds_and_the_ledger_has_both_answers(proxy, ehr):
    ehr.seed(order(id="o1"))
    answer = await proxy.fhir("PATCH MedicationRequest/o1", STOP, {"X-Sandbox-Fault": "lose"})
    assert "still holds warfarin 5 mg oral once a day" in answer.json["issue"][0]["diagnostics"]
    await proxy.idle()
    story = (await proxy.api(f"writes/{answer.headers['X-Readback-Id']}")).json
    assert (story["answer"]["status"], story["answer"]["handed"]) == (200, 424)
    assert story["answer"]["hold"]["body"] == answer.json
    assert story["findings"][0]["summary"].endswith("Readback told the agent so.")


@pytest.mark.parametrize(("method", "body"), [("PUT", order(7, id="o1")), ("PATCH", STOP), ("DELETE", None)])
async def test_a_change_that_was_stored_despite_an_error_gets_200(proxy, ehr, method, body):
    ehr.seed(order(id="o1"))
    ehr.on_answer = lambda response: outcome(500, **{"Retry-After": "1", "Set-Cookie": "a=1"})
    answer = await proxy.fhir(f"{method} MedicationRequest/o1", body)
    assert (answer.status, answer.headers.get("Retry-After"), answer.headers["Set-Cookie"]) == (200, None, "a=1")


async def test_an_altered_write_that_was_answered_without_a_body_gets_one(proxy, ehr):
    ehr.seed(order(id="o1"))
    ehr.fault, ehr.on_answer = "tenfold", lambda response: web.Response(status=204)
    answer = await proxy.fhir("PUT MedicationRequest/o1", order(7, id="o1"))
    assert (answer.status, dose(answer.json)["value"]) == (200, 70)


async def test_when_the_hold_runs_out_the_answer_passes_and_the_check_goes_on(start, ehr):
    proxy, answered = await start(ehr.base, mode="enforce", hold=0.05), asyncio.Event()

    async def too_late(request):
        await answered.wait()

    ehr.fault, ehr.on_read = "lose", too_late
    answer = await proxy.fhir("POST MedicationRequest", order())
    answered.set()
    assert (answer.status, answer.headers["X-Readback-Verdict"]) == (201, "pending")
    assert (await proxy.findings())[0]["summary"].startswith("The agent was told")
    assert await proxy.metric("holds_total", outcome="ran_out") == 1


async def test_a_refused_credential_holds_up_no_answer(start, ehr):
    proxy = await start(ehr.base, mode="enforce", settle=3000, hold=3600)
    ehr.on_read = lambda request: outcome(401)
    assert (await proxy.fhir("POST MedicationRequest", order())).headers["X-Readback-Verdict"] == "unverifiable"
    assert "has expired or is refused" in (await proxy.writes())[0]["reason"]


@pytest.mark.parametrize("kind", ["batch", "transaction"])
async def test_each_entry_of_a_bundle_is_answered_by_its_own_verdict(proxy, ehr, kind):
    ehr.store.edit = lambda resource: dose(resource)["value"] == 2 and dose(resource).update(value=20)
    ehr.on_answer = lambda response: ehr.store.undo(ehr.store.mark() - 1)
    read = entry(None, "GET", "MedicationRequest?_count=1")
    answer = await proxy.fhir("POST", bundle(kind, entry(order(1)), entry(order(2)), entry(order(3)), read))
    assert (answer.status, statuses(answer)) == (200, [201, 201, 424, 200])
    assert answer.headers["X-Readback-Verdict"] == "not_stored"
    assert dose(answer.json["entry"][1]["resource"])["value"] == 20
    assert answer.json["entry"][2]["response"].keys() == {"status", "outcome"}


async def test_a_transaction_that_was_lost_whole_fails_whole(proxy, ehr):
    ehr.fault = "lose"
    answer = await proxy.fhir("POST", bundle("transaction", entry(order(1)), entry(order(2))))
    assert (answer.status, answer.json["resourceType"]) == (424, "OperationOutcome")


@pytest.mark.parametrize(
    ("kind", "lost", "status", "entries"),
    [("transaction", 0, 200, [201, 201]), ("batch", 1, 200, [201, 500]), ("transaction", 1, 500, None)],
)
async def test_a_bundle_that_failed_and_was_stored_says_what_is_there(proxy, ehr, kind, lost, status, entries):
    ehr.on_answer = lambda response: ehr.store.undo(ehr.store.mark() - lost) or outcome(500)
    answer = await proxy.fhir("POST", bundle(kind, entry(order(1)), entry(order(2))))
    assert answer.status == status
    if entries:
        assert statuses(answer) == entries
    else:
        assert f"entry[0] (MedicationRequest/{ehr.orders()[0]['id']}" in answer.json["issue"][0]["diagnostics"]


async def test_a_write_that_cannot_be_recorded_is_refused_and_a_read_is_not(proxy, ehr, monkeypatch):
    def full(store, batch):
        raise sqlite3.OperationalError("database or disk is full")

    await proxy.idle()
    with monkeypatch.context() as patch:
        patch.setattr(Store, "commit", full)
        assert [(await proxy.fhir("POST MedicationRequest", order())).status for _ in range(2)] == [503, 503]
        assert (await proxy.fhir("GET metadata")).status == 200
    await until(lambda: proxy.sidecar.services.ledger.healthy)
    assert (await proxy.verdicts(), ehr.writes) == (["rejected"] * 2, [])
