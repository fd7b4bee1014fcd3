"""A create that was put off with 202 is neither doubled by its repeat, nor keeps back an order that is meant."""

import contextlib
import json

import pytest
from aiohttp import web

from readback_proxy.relay import attempts
from support.fhir import bundle, entry, lab, order
from support.jobs import LATER, Job
from support.product import PATIENCE, in_process, until
from support.servers import outcome

CREATE, RUN = "POST MedicationRequest", {"X-Readback-Run": "r"}
BODY = json.dumps(order()).encode()
ENFORCE = {"mode": "enforce", "hold": 0.2, "job_timeout": 3600, "read_timeout": PATIENCE}


def raw(path=b"/MedicationRequest", body=BODY, run=b"X-Readback-Run: r\r\n"):
    head = b"POST /fhir%b HTTP/1.1\r\nHost: a\r\n%bPrefer: respond-async\r\n" % (path, run)
    return head + b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


def job_says(respond):
    return lambda request: respond(request) if "/job/" in request.path else None


def ask_in_an_hour(request):
    return web.Response(status=202, headers={"Retry-After": "3600"})


def stored_and(status):
    stored = {"response": {"status": "201", "location": "MedicationRequest/a/_history/1"}}
    return job_says(lambda _: web.json_response(bundle("batch-response", stored, {"response": {"status": status}})))


async def miss_the_job(proxy, ehr, job, *request):
    async def put_off(request):
        await until(lambda: gone and not proxy.sidecar.listener.server.connections[0].transport)
        return await job.put_off(request)

    (_, writer), ehr.on_write, gone = await proxy.connect(), put_off, []
    writer.write(raw(*request))
    await until(lambda: ehr.writes)
    gone.append(writer.close())
    await until(lambda: not proxy.sidecar.relay.in_flight)


@pytest.mark.parametrize(("refusal", "verdict"), [(None, "confirmed"), ("422", "rejected")])
async def test_a_repeat_of_a_running_job_is_given_that_job(start, ehr, refusal, verdict):
    proxy, job = await start(ehr.base, **ENFORCE), Job(ehr, polls=10**6, refusal=refusal)
    await miss_the_job(proxy, ehr, job)
    again = await proxy.fhir(CREATE, BODY, LATER | RUN)
    assert (again.status, again.headers["Content-Location"], len(ehr.writes)) == (202, f"{proxy.base}/job/1", 1)
    job.polls = 0
    await proxy.api(f"writes/{(await proxy.writes())[0]['id']}/recheck", {})
    assert ((await proxy.verdicts())[0], [one for one in await proxy.alarms() if "critical" in one]) == (verdict, [])


async def test_a_batch_that_is_sent_in_part_asks_for_no_job(start, ehr):
    """The job's result would have fewer entries than the agent sent."""
    proxy = await start(ehr.base, mode="enforce", hold=PATIENCE)
    ehr.on_answer, ehr.on_read = lambda response: outcome(500), lambda request: outcome(403)
    await proxy.fhir("POST", bundle("batch", entry(order())))
    ehr.on_answer = ehr.on_read = None
    prefer = {"Prefer": "respond-async, return=minimal"}
    await proxy.fhir("POST", bundle("batch", entry(order()), entry(lab())), prefer)
    assert (ehr.writes[-1].headers["Prefer"], len(ehr.orders())) == ("return=minimal", 1)


@pytest.mark.parametrize("job_timeout", [0, 3600])
@pytest.mark.parametrize(
    ("polls", "refusal", "is_stored", "sent"),
    [(0, "500", True, 1), (0, "500", False, 2), (0, None, False, 2), (10**6, None, False, 2)],
    ids=["stored and failed", "failed", "succeeded", "running"],
)
async def test_a_create_repeats_a_handed_job_only_once_that_has_failed(
    start, ehr, job_timeout, polls, refusal, is_stored, sent
):
    proxy = await start(ehr.base, mode="enforce", hold=0.2, job_timeout=job_timeout, read_timeout=PATIENCE)
    job = Job(ehr, polls=10**6, refusal=refusal)
    assert (await proxy.fhir(CREATE, order(), LATER)).status == 202
    ehr.seed(*[order(id="a")] * is_stored, long_ago=False)
    job.polls, ehr.on_write = polls, None
    assert ((await proxy.fhir(CREATE, order())).status, len(ehr.writes)) == (201, sent)


@pytest.mark.parametrize("job_timeout", [0, 3600])
@pytest.mark.parametrize("is_missed", [False, True], ids=["handed", "handed to a repeat"])
@pytest.mark.parametrize(("refusal", "sent"), [("500", 1), (None, 2)], ids=["stored and failed", "succeeded"])
async def test_a_handed_job_is_remembered_across_a_restart(ehr, folder, job_timeout, is_missed, refusal, sent):
    job = Job(ehr, polls=10**6, refusal=refusal)
    async with in_process(ehr.base, folder, **ENFORCE | {"job_timeout": job_timeout}) as first:
        if is_missed:
            await miss_the_job(first, ehr, job)
        assert (await first.fhir(CREATE, BODY, LATER | RUN)).status == 202
        if not job_timeout:
            await first.idle()
    ehr.seed(*[order(id="a")] * bool(refusal), long_ago=False)
    job.polls, ehr.on_write = 0, None
    async with in_process(ehr.base, folder, **ENFORCE) as second:
        assert ((await second.fhir(CREATE, BODY, RUN)).status, len(ehr.writes)) == (201, sent)


async def test_a_job_that_was_handed_to_a_repeat_is_still_guarded(start, ehr):
    proxy, job = await start(ehr.base, **ENFORCE), Job(ehr, polls=10**6, refusal="500")
    await miss_the_job(proxy, ehr, job)
    assert (await proxy.fhir(CREATE, BODY, LATER | RUN)).status == 202
    ehr.seed(order(id="a"), long_ago=False)
    job.polls, ehr.on_write = 0, None
    assert ((await proxy.fhir(CREATE, BODY, RUN)).status, len(ehr.writes)) == (201, 1)


async def test_a_caller_that_leaves_just_as_it_is_handed_a_job_may_not_have_it(start, ehr, monkeypatch):
    monkeypatch.setattr(attempts, "SLOW_HOLD", 0)
    monkeypatch.setattr(attempts, "CLOSE_CALL", PATIENCE)
    proxy, _ = await start(ehr.base, **ENFORCE), Job(ehr, polls=10**6)
    reader, writer = await proxy.connect()
    with contextlib.closing(writer):
        writer.write(raw())
        await reader.read(1)
    await until(lambda: not any(c.transport for c in proxy.sidecar.listener.server.connections))
    assert ((await proxy.fhir(CREATE, BODY, LATER | RUN)).status, len(ehr.writes)) == (202, 1)


@pytest.mark.parametrize(("second", "orders"), [("500", 1), ("201", 2)])
async def test_a_batch_whose_job_failed_in_part_comes_again_without_what_is_stored(start, ehr, second, orders):
    proxy, _ = await start(ehr.base, **ENFORCE), Job(ehr, polls=10**6)
    batch = bundle("batch", entry(order()), entry(lab()))
    assert (await proxy.fhir("POST", batch, LATER)).status == 202
    ehr.seed(order(id="a"), long_ago=False)
    ehr.on_write, ehr.on_read = None, stored_and(second)
    assert ((await proxy.fhir("POST", batch)).status, len(ehr.writes), len(ehr.orders())) == (200, 2, orders)


async def test_the_result_that_a_repeat_has_fetched_is_kept_and_ends_the_first_check(start, ehr):
    def once(request):
        if "/job/" not in request.path:
            return None
        if job.polls < 0:
            return outcome(404)
        response = job.status(request)
        response.headers["Retry-After"] = "3600"
        return response

    proxy, job = await start(ehr.base, **ENFORCE), Job(ehr, polls=10**6, refusal="422")
    ehr.on_read = once
    assert (await proxy.fhir(CREATE, order(), LATER)).status == 202
    await until(lambda: job.polls < 10**6)
    job.polls, ehr.on_write = 0, None
    assert ((await proxy.fhir(CREATE, order())).status, await proxy.verdicts()) == (201, ["rejected", "confirmed"])


async def test_a_batch_that_fails_in_part_again_is_still_guarded_after_a_restart(ehr, folder):
    batch, _ = bundle("batch", entry(order()), entry(lab())), Job(ehr, polls=10**6)
    async with in_process(ehr.base, folder, **ENFORCE) as first:
        assert (await first.fhir("POST", batch, LATER | RUN)).status == 202
        ehr.seed(order(id="a"), long_ago=False)
        failed = bundle("batch-response", {"response": {"status": "500"}})
        ehr.on_read, ehr.on_write = stored_and("500"), lambda request: web.json_response(failed)
        await first.fhir("POST", batch, RUN)
        await first.idle()
    ehr.on_write = None
    async with in_process(ehr.base, folder, **ENFORCE) as second:
        await second.fhir("POST", batch, RUN)
    assert (len(ehr.writes), len(ehr.orders())) == (3, 1)


async def test_a_job_that_fails_pages_if_its_repeat_could_not_be_handed_it(start, ehr):
    proxy, job = await start(ehr.base, **ENFORCE), Job(ehr, polls=10**6, refusal="422")
    batch = bundle("batch", entry(order()), entry(lab(id="l"), "PUT", "ServiceRequest/l"))
    await miss_the_job(proxy, ehr, job, b"", json.dumps(batch).encode())
    ehr.on_write = None
    assert (await proxy.fhir("POST", batch, LATER | RUN)).status == 200
    job.polls = 0
    assert ((await proxy.verdicts())[0], "critical not_stored" in await proxy.alarms()) == ("not_stored", True)


@pytest.mark.parametrize("is_stored", [True, False])
@pytest.mark.parametrize("status", [500, 404, 429])
async def test_where_the_job_does_not_say_how_it_ended_the_record_decides(start, ehr, status, is_stored):
    proxy, job = await start(ehr.base, **ENFORCE), Job(ehr, polls=0, refusal="500")
    ehr.on_read = job_says(ask_in_an_hour)
    assert (await proxy.fhir(CREATE, order(), LATER)).status == 202
    ehr.seed(*[order(id="a")] * is_stored, long_ago=False)
    passing = iter([outcome(429)])
    ehr.on_write = None
    ehr.on_read = job_says(lambda request: next(passing, job.status(request)) if status == 429 else outcome(status))
    again = await proxy.fhir(CREATE, order())
    assert (again.status, len(ehr.writes), len(ehr.orders())) == (201, 2 - is_stored, 1)


async def test_a_result_that_a_renewed_token_fetches_does_not_keep_the_old_one(start, ehr):
    old, new = ({"Authorization": f"Bearer {age}-invented-token"} for age in ("old", "new"))
    proxy, _ = await start(ehr.base, **ENFORCE), Job(ehr)
    ehr.on_read = job_says(ask_in_an_hour)
    write = (await proxy.fhir(CREATE, order(), LATER | RUN | old)).headers["X-Readback-Id"]
    said = {"resourceType": "OperationOutcome", "issue": [{"diagnostics": "old-invented-token has expired"}]}
    result = bundle("batch-response", {"response": {"status": "401", "outcome": said}})
    ehr.on_write, ehr.on_read = None, job_says(lambda request: web.json_response(result))
    await proxy.fhir(CREATE, order(), RUN | new)
    await proxy.idle()
    kept = b"".join(entry.event.body or b"" for entry in proxy.sidecar.books.reader.exchange(write))
    assert (b"has expired" in kept, b"invented-token" in kept) == (True, False)


async def test_a_refusal_of_a_caller_who_may_be_another_is_not_the_jobs_result(ehr, folder):
    Job(ehr, polls=10**6)
    async with in_process(ehr.base, folder, **ENFORCE | {"job_timeout": 0}) as first:
        await first.fhir(CREATE, order(), LATER | {"X-Tenant": "1"})
        await first.idle()
    ehr.on_write = None
    ehr.on_read = job_says(lambda request: outcome(400 if request.headers.get("X-Tenant") == "2" else 404))
    async with in_process(ehr.base, folder, **ENFORCE) as second:
        await second.idle()
        await second.fhir(CREATE, order(), {"X-Tenant": "2"})
        assert await second.verdicts() == ["unverifiable", "confirmed"]


@pytest.mark.parametrize(("status", "sent"), [(202, 1), (403, 2)])
async def test_after_a_restart_a_missed_job_goes_to_a_caller_who_may_ask_it(ehr, folder, status, sent):
    job = Job(ehr, polls=10**6)
    async with in_process(ehr.base, folder, **ENFORCE | {"job_timeout": 0}) as first:
        await miss_the_job(first, ehr, job, b"/MedicationRequest", BODY, b"")
        await first.idle()
    ehr.on_write, ehr.on_read = job.put_off, job_says(lambda request: web.Response(status=status))
    async with in_process(ehr.base, folder, **ENFORCE | {"job_timeout": 0}) as second:
        assert ((await second.fhir(CREATE, BODY, LATER)).status, len(ehr.writes)) == (202, sent)


async def test_a_missed_job_whose_repeat_failed_in_part_is_remembered_across_a_restart(ehr, folder):
    batch = json.dumps(bundle("batch", entry(order()), entry(lab(id="l"), "PUT", "ServiceRequest/l"))).encode()
    async with in_process(ehr.base, folder, **ENFORCE | {"job_timeout": 1}) as first:
        await miss_the_job(first, ehr, Job(ehr, polls=10**6), b"", batch)
        ehr.on_write = lambda request: web.json_response(bundle("batch-response", {"response": {"status": "500"}}))
        await first.fhir("POST", batch, LATER | RUN)
        ehr.seed(order(id="a"), long_ago=False)
        await first.idle()
    ehr.on_write = None
    async with in_process(ehr.base, folder, **ENFORCE) as second:
        await second.fhir("POST", batch, RUN)
    assert len(ehr.orders()) == 1


async def test_a_retry_after_a_restart_does_not_wait_for_the_next_poll(ehr, folder):
    job, ehr.on_read = Job(ehr, polls=0, refusal="422"), job_says(ask_in_an_hour)
    async with in_process(ehr.base, folder, **ENFORCE) as first:
        await first.fhir(CREATE, order(), LATER)
        await until(lambda: ehr.reads)
    ehr.reads.clear()
    async with in_process(ehr.base, folder, **ENFORCE) as second:
        await until(lambda: "job/1" in ehr.reads)
        ehr.on_write, ehr.on_read = None, job.status
        assert (await second.fhir(CREATE, order())).status == 201
        assert await second.verdicts() == ["rejected", "confirmed"]
