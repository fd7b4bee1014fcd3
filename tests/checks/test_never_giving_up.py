"""A check outlasts a renewed token, a restart and an outage."""

import asyncio

import jwt
import pytest
from aiohttp import web

from readback_proxy.checks import checker
from support.fhir import PATIENT, STOP, bundle, entry, numbered, order
from support.product import TIMEOUT, in_process, until
from support.servers import outcome

CREATE, LOSE = "POST MedicationRequest", {"X-Sandbox-Fault": "lose"}
CHART, ELSEWHERE = f"GET MedicationRequest?patient={PATIENT}", "GET MedicationRequest?patient=Patient/another"


def bearer(token, **headers):
    return {"Authorization": f"Bearer {token}"} | {name.replace("_", "-"): value for name, value in headers.items()}


def signed(subject, number):
    return jwt.encode(
        {"iss": "https://ehr.example", "sub": subject, "jti": number}, "an invented key of enough length."
    )


def accept_only(ehr, headers):
    ehr.on_read = lambda request: None if request.headers["Authorization"] == headers["Authorization"] else outcome(401)


async def becomes(proxy, verdicts):
    async def has_become():
        return await proxy.verdicts() == verdicts

    await until(has_become)


SAME_CALLER = {
    "the same run": (bearer("old", X_Readback_Run="r"), bearer("new", X_Readback_Run="r"), ELSEWHERE),
    "the same patient": (bearer("old"), bearer("new"), CHART),
    "the same account": (bearer(signed("agent", 1)), bearer(signed("agent", 2)), ELSEWHERE),
}
ANOTHER_CALLER = {
    "nothing in common": (bearer("old"), bearer("new"), ELSEWHERE),
    "a read that failed": (bearer("old"), bearer("new"), f"GET {PATIENT}"),
    "another agent": (bearer("old", X_Readback_Agent="a"), bearer("new", X_Readback_Agent="b"), CHART),
    "another tenant": (bearer("old", X_Tenant="1"), bearer("new", X_Tenant="2"), CHART),
    "another account": (bearer(signed("agent", 1)), bearer(signed("nurse", 2)), CHART),
}


@pytest.mark.parametrize(("old", "new", "read"), SAME_CALLER.values(), ids=SAME_CALLER)
async def test_a_lost_order_pages_as_soon_as_its_callers_new_token_passes(proxy, ehr, old, new, read):
    accept_only(ehr, new)
    await proxy.fhir(CREATE, order(), old | LOSE)
    assert await proxy.verdicts() == ["unverifiable"]
    await proxy.fhir(read, None, new)
    await becomes(proxy, ["not_stored"])
    assert await proxy.states() == ["unverifiable retracted", "not_stored open"]


@pytest.mark.parametrize(("old", "new", "read"), ANOTHER_CALLER.values(), ids=ANOTHER_CALLER)
async def test_another_callers_token_is_never_borrowed(proxy, ehr, old, new, read):
    accept_only(ehr, new)
    await proxy.fhir(CREATE, order(), old | LOSE)
    await proxy.fhir(read, None, new)
    [item] = (await proxy.api(f"writes/{(await proxy.writes())[0]['id']}/recheck", {})).json["items"]
    assert item["verdict"] == "unverifiable"


async def test_a_caller_that_may_not_read_borrows_from_nobody(proxy, ehr):
    ehr.on_read = lambda request: outcome(403) if request.headers["Authorization"] == "Bearer write-only" else None
    await proxy.fhir(CHART, None, bearer("another"))
    await proxy.fhir(CREATE, order(), bearer("write-only") | LOSE)
    await proxy.fhir(CHART, None, bearer("another"))
    await proxy.api(f"writes/{(await proxy.writes())[0]['id']}/recheck", {})
    assert await proxy.verdicts() == ["unverifiable"]


async def test_a_new_token_that_reads_the_order_serves_a_stop_whose_patient_is_not_known(proxy, ehr):
    ehr.seed(order(id="o1"))
    accept_only(ehr, bearer("new"))
    await proxy.fhir("PATCH MedicationRequest/o1", STOP, bearer("old", X_Gateway="7") | LOSE)
    await proxy.idle()
    await proxy.fhir("GET MedicationRequest/o1", None, bearer("new"))
    await becomes(proxy, ["not_stored"])
    assert ehr.requests[-1].headers["X-Gateway"] == "7"


async def test_an_open_check_goes_on_with_the_new_token(start, ehr):
    proxy, (old, new, read) = await start(ehr.base, settle=TIMEOUT), SAME_CALLER["the same run"]
    accept_only(ehr, new)
    await proxy.fhir(CREATE, order(), old)
    await proxy.fhir(read, None, new)
    assert (await proxy.verdicts(), await proxy.findings()) == (["confirmed"], [])


KEY = bearer("an-invented-key-that-never-changes")


@pytest.mark.parametrize(
    ("old", "new", "read"), [*SAME_CALLER.values(), (KEY, KEY, ELSEWHERE)], ids=[*SAME_CALLER, "key"]
)
async def test_a_lost_order_pages_after_a_restart_in_its_check(ehr, folder, old, new, read):
    async with in_process(ehr.base, folder, settle=3600) as proxy:
        await proxy.fhir(CREATE, order(), old | LOSE)
    async with in_process(ehr.base, folder) as proxy:
        assert await proxy.verdicts() == ["unverifiable"]
        await proxy.fhir(read, None, new)
        await becomes(proxy, ["not_stored"])


async def test_a_new_token_brings_no_page_before_the_settle_time(ehr, folder):
    async with in_process(ehr.base, folder, settle=3600) as proxy:
        await proxy.fhir(CREATE, order(), KEY | LOSE)
    async with in_process(ehr.base, folder, settle=3600) as proxy:
        await proxy.fhir(CHART, None, KEY)
        [item] = (await proxy.api(f"writes/{(await proxy.writes())[0]['id']}/recheck", {})).json["items"]
        assert item["verdict"] == "unverifiable"


CHANGES = [("PUT", order(7, id="o1")), ("PATCH", STOP), ("DELETE", None)]


@pytest.mark.parametrize(("method", "body"), CHANGES)
@pytest.mark.parametrize("is_stored", [True, False])
async def test_a_change_that_met_an_outage_is_looked_for_until_that_ends(start, ehr, method, body, is_stored):
    proxy = await start(ehr.base, later_looks=(0.05,))
    ehr.seed(order(id="o1"))
    ehr.on_read, ehr.on_answer = lambda request: outcome(500), lambda response: outcome(504)
    await proxy.fhir(f"{method} MedicationRequest/o1", body, {} if is_stored else LOSE)
    assert await proxy.verdicts() == ["unverifiable"]
    reads = len(ehr.reads)
    await until(lambda: len(ehr.reads) > reads + 3)
    ehr.on_read = None
    await becomes(proxy, ["stored_despite_error" if is_stored else "rejected"])


@pytest.mark.parametrize(("method", "body"), CHANGES[:2])
async def test_a_failed_change_is_not_given_the_version_of_its_retry(proxy, ehr, method, body):
    ehr.seed(order(id="o1"))
    ehr.on_read = lambda request: outcome(403)
    ehr.on_write = lambda request: outcome(504) if len(ehr.writes) == 1 else web.Response(status=200)
    for _ in range(2):
        await proxy.fhir(f"{method} MedicationRequest/o1", body)
    ehr.seed(order(7, id="o1") if method == "PUT" else order(id="o1", status="stopped"), long_ago=False)
    failed, retry = await proxy.writes()
    ehr.on_read = None
    for write in (retry, failed) if method == "PATCH" else (failed,):
        await proxy.api(f"writes/{write['id']}/recheck", {})
    assert [alarm for alarm in await proxy.alarms() if "critical" in alarm] == []


def history(*entries):
    return web.json_response(bundle("history", *entries))


def deletion(when):
    return {"request": {"method": "DELETE", "url": "MedicationRequest/o1"}, "response": {"lastModified": when}}


@pytest.mark.parametrize(
    ("listed", "verdict"),
    [
        ([{"resource": order(id="o1")}], "confirmed"),
        ([deletion("2026-01-05T09:30:00.123Z"), {"resource": order(id="o1")}], "no_effect"),
        ([], "unverifiable"),
    ],
    ids=["it was there", "it went long ago", "no trace"],
)
async def test_the_history_settles_a_delete_whose_prior_state_was_not_read(proxy, ehr, listed, verdict):
    def read(request):
        return outcome(503) if not ehr.writes else history(*listed) if "_history" in request.path else outcome(404)

    ehr.on_read, ehr.on_write = read, lambda request: web.Response(status=204)
    await proxy.fhir("DELETE MedicationRequest/o1")
    assert await proxy.verdicts() == [verdict]


async def test_an_order_that_a_conditional_delete_removed_unseen_is_not_called_lost(proxy, ehr, monkeypatch):
    async def after_the_delete(request):
        await deleted.wait()
        return history() if request.query else outcome(404)

    monkeypatch.setattr(checker, "PRIOR_STATE_TIMEOUT", 0)
    ehr.on_read, deleted = after_the_delete, asyncio.Event()
    await proxy.fhir(CREATE, order(**numbered()))
    await proxy.fhir("DELETE MedicationRequest?identifier=n1")
    deleted.set()
    assert await proxy.verdicts() == ["unverifiable"] * 2


R5 = "application/fhir+json; fhirVersion=5.0"


@pytest.mark.parametrize(
    ("write", "body", "headers"),
    [
        (CREATE, order(), {"Content-Type": R5}),
        ("POST", bundle("batch", entry(order())), {"Content-Type": R5.replace("5.0", '"5.0"')}),
        ("PATCH MedicationRequest/o1", STOP, {"Content-Type": "application/json-patch+json", "Accept": R5}),
        ("DELETE MedicationRequest/o1", None, {"Accept": f"text/html, {R5};q=0.9"}),
    ],
)
async def test_follow_up_reads_name_the_writes_fhir_version_also_after_a_restart(ehr, folder, write, body, headers):
    ehr.seed(order(7, id="o1"))
    async with in_process(ehr.base, folder) as proxy:
        await proxy.fhir(write, body, headers | LOSE)
        await proxy.idle()
    reads = len(ehr.reads)
    async with in_process(ehr.base, folder):
        await until(lambda: len(ehr.reads) > reads)
    assert {request.headers["Accept"] for request in ehr.requests if request.method == "GET"} == {R5}
