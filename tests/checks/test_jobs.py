"""A write that the server puts off with 202 is followed to its result."""

import pytest
from aiohttp import web

from readback_proxy.ledger.storage.unredacted import Unredacted
from readback_proxy.sandbox.rest import RestApi
from readback_proxy.sandbox.server import answer
from support.fhir import STOP, bundle, dose, entry, lab, order
from support.jobs import LATER, Job
from support.product import TIMEOUT, in_process, until
from support.servers import outcome


@pytest.mark.parametrize("style", ["wrapped", "redirect"])
@pytest.mark.parametrize(("fault", "verdict"), [("none", "confirmed"), ("lose", "not_stored"), ("reject", "rejected")])
async def test_the_jobs_result_is_the_answer(proxy, ehr, style, fault, verdict):
    ehr.fault, _ = fault, Job(ehr, style)
    asynchronous = await proxy.fhir("POST MedicationRequest", order(), LATER)
    assert (asynchronous.status, asynchronous.headers["Content-Location"]) == (202, f"{proxy.base}/job/1")
    assert (await proxy.verdicts(), len(ehr.writes)) == ([verdict], 1)


@pytest.mark.parametrize("style", ["wrapped", "redirect", "bare", "medplum"])
async def test_a_bundles_job_is_polled_once_for_all_and_judged_by_entry(proxy, ehr, style):
    ehr.store.edit = lambda resource: "dosageInstruction" in resource and dose(resource).update(value=50)
    Job(ehr, style)
    await proxy.fhir("POST", bundle("batch", entry(lab()), entry(order()), entry(None, "PUT", "Patient/1")), LATER)
    assert await proxy.verdicts() == ["confirmed", "altered", "rejected"]
    assert ehr.reads.count("job/1") == 2


async def test_a_change_is_judged_once_its_job_has_made_it(proxy, ehr):
    ehr.seed(order(id="a"))
    Job(ehr)
    await proxy.fhir("PATCH MedicationRequest/a", STOP, LATER | {"Content-Type": "application/json-patch+json"})
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed"], [])


async def test_a_failed_job_pages_if_the_agent_had_asked_for_none(proxy, ehr):
    Job(ehr, refusal="422")
    await proxy.fhir("POST MedicationRequest", order())
    [write] = await proxy.writes()
    assert (write["verdict"], await proxy.alarms()) == ("not_stored", ["critical not_stored"])
    assert "its job ended with 422" in write["reason"]


@pytest.mark.parametrize(
    ("status", "content", "why"),
    [
        (500, {}, "got 500"),
        (403, {}, "got 403"),
        (200, {"state": "working"}, "not understand"),
        (202, {}, "job_timeout"),
    ],
)
async def test_a_poll_that_gives_no_result_never_makes_a_write_lost(start, ehr, status, content, why):
    proxy, _ = await start(ehr.base, job_timeout=0), Job(ehr)
    ehr.on_read = lambda request: web.json_response(content, status=status) if "/job/" in request.path else None
    await proxy.fhir("POST MedicationRequest", order(), LATER)
    [write] = await proxy.writes()
    assert (write["verdict"], why in write["reason"]) == ("unverifiable", True)


@pytest.mark.parametrize(("headers", "verdict"), [(LATER, "rejected"), ({}, "not_stored")])
async def test_an_async_job_in_error_has_failed(proxy, ehr, headers, verdict):
    failed, _ = {"resourceType": "AsyncJob", "status": "error"}, Job(ehr)
    ehr.on_read = lambda request: web.json_response(failed) if "/job/" in request.path else None
    await proxy.fhir("POST", bundle("batch", entry(order())), headers)
    assert await proxy.verdicts() == [verdict]


async def test_a_job_on_another_host_is_not_asked(proxy, ehr, wire):
    ehr.on_write = lambda request: web.Response(status=202, headers={"Content-Location": wire.base[:-5] + "/job/1"})
    await proxy.fhir("POST MedicationRequest", order(), LATER)
    assert (await proxy.verdicts(), wire.received) == (["unverifiable"], [])


async def test_a_job_that_outlasts_its_time_is_asked_again_by_a_recheck(start, ehr):
    proxy, ehr.fault, _ = await start(ehr.base, job_timeout=0), "lose", Job(ehr)
    await proxy.fhir("POST MedicationRequest", order(), LATER)
    [write] = await proxy.writes()
    await proxy.api(f"writes/{write['id']}/recheck", {})
    assert [write["verdict"], *await proxy.verdicts()] == ["unverifiable", "not_stored"]
    assert (await proxy.api(f"writes/{write['id']}")).json["answer"]["job"]["status"] == 201


async def test_a_job_is_followed_across_a_restart(ehr, folder):
    job = Job(ehr, polls=10**6)
    async with in_process(ehr.base, folder) as first:
        await first.fhir("POST MedicationRequest", order(), LATER)
        await until(lambda: ehr.reads)
    job.polls = 0
    async with in_process(ehr.base, folder) as second:
        assert await second.verdicts() == ["confirmed"]


async def test_enforce_answers_for_a_job_that_ends_within_the_hold(start, ehr):
    proxy, ehr.fault, _ = await start(ehr.base, mode="enforce", hold=TIMEOUT), "lose", Job(ehr)
    assert (await proxy.fhir("POST MedicationRequest", order(), LATER)).status == 424


async def test_enforce_keeps_a_failed_job_an_error_where_its_transaction_is_stored_in_part(start, ehr):
    proxy, job = await start(ehr.base, mode="enforce", hold=TIMEOUT), Job(ehr, refusal="409")

    async def asynchronous(request):
        ehr.seed(order(id="a"), long_ago=False)
        return await job.asynchronous(request)

    ehr.on_write = asynchronous
    handed = await proxy.fhir("POST", bundle("transaction", entry(order()), entry(lab())), LATER)
    assert (handed.status, await proxy.verdicts()) == (409, ["stored_despite_error", "rejected"])


async def test_a_job_whose_address_holds_a_secret_is_asked_with_it_and_never_without(proxy, ehr):
    ehr.on_write = lambda request: web.Response(status=202, headers={"Content-Location": f"{ehr.base}/job?token=a1"})
    ehr.on_read = lambda request: outcome(400) if request.query.get("token", "a1") != "a1" else None
    await proxy.fhir("POST MedicationRequest", order())
    assert await proxy.verdicts() == ["unverifiable"]
    proxy.sidecar.services.ledger.unredacted = Unredacted()  # as after a restart
    await proxy.api(f"writes/{(await proxy.writes())[0]['id']}/recheck", {})
    assert {read for read in ehr.reads if "job" in read} == {"job?token=a1"}
    assert (await proxy.verdicts(), b"token=a1" in proxy.bytes_on_disk()) == (["unverifiable"], False)


async def test_a_redirect_to_the_resource_does_not_say_which_version_the_job_made(proxy, ehr):
    def asynchronous(request):
        ehr.seed(order(id="a"), order(id="a", status="stopped"), long_ago=False)
        return web.Response(status=202, headers={"Content-Location": f"{ehr.base}/job/1"})

    done = web.Response(status=303, headers={"Location": f"{ehr.base}/MedicationRequest/a"})
    ehr.on_write, ehr.on_read = asynchronous, lambda request: done if "/job/" in request.path else None
    await proxy.fhir("POST MedicationRequest", order(), LATER)
    assert await proxy.verdicts() == ["confirmed"]


async def test_a_running_job_holds_up_no_other_orders_verdict(start, ehr):
    proxy, _ = await start(ehr.base, job_timeout=3600), Job(ehr, polls=10**6)
    await proxy.fhir("POST MedicationRequest", order(1), LATER)
    ehr.on_write, ehr.on_answer = None, lambda response: outcome(500)
    await proxy.fhir("POST MedicationRequest", order(2))
    await until(lambda: proxy.metric("writes_total", verdict="stored_despite_error"))


async def test_the_history_bears_out_a_jobs_refusal_after_the_agents_next_write_has_deleted_the_resource(start, ehr):
    ehr.seed(order(id="a"))
    proxy, job = await start(ehr.base, job_timeout=3600), Job(ehr, polls=10**6, refusal="409")
    await proxy.fhir("PUT MedicationRequest/a", order(7, id="a"), LATER)
    ehr.on_write = None
    await proxy.fhir("DELETE MedicationRequest/a")
    job.polls = 0
    assert await proxy.verdicts() == ["rejected", "confirmed"]


async def test_an_order_that_the_agent_deleted_before_its_jobs_result_came_is_not_called_lost(start, ehr):
    proxy, job = await start(ehr.base, job_timeout=3600), Job(ehr, polls=10**6)
    await proxy.fhir("POST MedicationRequest", order(), LATER)
    job.result = answer(RestApi(ehr.store, ehr.base, ehr.fault), job.request)
    ehr.on_write, [stored] = None, ehr.orders()
    await proxy.fhir(f"DELETE MedicationRequest/{stored['id']}")
    await until(lambda: proxy.metric("writes_total", verdict="confirmed"))
    ehr.on_read = lambda request: outcome(404) if stored["id"] in request.path else job.status(request)  # no trace
    job.polls = 0
    assert await proxy.verdicts() == ["unverifiable", "confirmed"]


@pytest.mark.parametrize("method", ["PATCH", "PUT"])
async def test_a_change_that_comes_before_the_jobs_result_does_not_take_the_order_from_its_create(start, ehr, method):
    proxy, job = await start(ehr.base, job_timeout=3600), Job(ehr, polls=10**6)
    await proxy.fhir("POST MedicationRequest", order(), LATER)
    job.result = answer(RestApi(ehr.store, ehr.base, ehr.fault), job.request)
    ehr.on_write, [stored] = None, ehr.orders()
    ehr.on_read = lambda request: job.status(request) or (outcome(404) if len(ehr.writes) == 1 else None)  # stale
    change = STOP if method == "PATCH" else stored | {"status": "stopped"}
    await proxy.fhir(f"{method} MedicationRequest/{stored['id']}", change)
    job.polls = 0
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed", "confirmed"], [])


async def test_a_failed_update_does_not_take_what_a_running_job_has_stored(start, ehr):
    def fail(request):
        ehr.seed(order(7, id="a"), long_ago=False)  # the job's work
        return outcome(500)

    ehr.seed(order(id="a"))
    proxy, _ = await start(ehr.base, job_timeout=3600), Job(ehr, polls=10**6)
    await proxy.fhir("PUT MedicationRequest/a", order(7, id="a"), LATER)
    ehr.on_write = fail
    await proxy.fhir("PUT MedicationRequest/a", order(7, id="a"))
    await until(lambda: proxy.metric("writes_total", verdict="unverifiable"))
    assert not await proxy.metric("writes_total", verdict="stored_despite_error")


@pytest.mark.parametrize("has_result", [True, False])
async def test_an_unread_transaction_at_bundle_is_called_filed_only_if_its_job_says_so(proxy, ehr, has_result):
    job = Job(ehr)
    ehr.on_read = lambda request: job.status(request) if has_result and "/job/" in request.path else outcome(403)
    await proxy.fhir("POST Bundle", bundle("transaction", entry(order())), LATER)
    assert await proxy.verdicts() == ["unverifiable"]
    assert ("critical unexecuted_bundle" in await proxy.alarms()) == has_result
