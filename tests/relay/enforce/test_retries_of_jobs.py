"""A create that was answered with 202. A job that was handed over is a success, and what follows it is forwarded."""

import asyncio

import pytest

from support.fhir import bundle, entry, lab, order
from support.jobs import LATER, Job
from support.product import TIMEOUT, in_process, until
from support.servers import outcome

CREATE = "POST MedicationRequest"
ENFORCE = {"mode": "enforce", "hold": TIMEOUT, "job_timeout": 3600, "read_timeout": TIMEOUT}


async def hang_up_while_the_job_runs(proxy, ehr):
    sending = asyncio.create_task(proxy.fhir(CREATE, order(), LATER))
    await until(lambda: "job/1" in ehr.reads)
    sending.cancel()
    await until(lambda: not proxy.sidecar.relays[0].in_flight)


@pytest.mark.parametrize(("refusal", "verdict"), [(None, "confirmed"), ("422", "rejected")])
async def test_a_job_that_the_hold_kept_from_its_caller_is_handed_to_the_retry(start, ehr, refusal, verdict):
    proxy, job = await start(ehr.base, **ENFORCE), Job(ehr, polls=10**6, refusal=refusal)
    await hang_up_while_the_job_runs(proxy, ehr)
    again = await proxy.fhir(CREATE, order(), LATER)
    assert (again.status, again.headers["Content-Location"], len(ehr.writes)) == (202, f"{proxy.base}/job/1", 1)
    job.polls = 0
    assert ((await proxy.verdicts())[0], await proxy.alarms()) == (verdict, ["warning withheld_retry"])


async def test_such_a_job_is_also_handed_over_after_a_restart(ehr, folder):
    Job(ehr, polls=10**6)
    async with in_process(ehr.base, folder, **ENFORCE) as first:
        await hang_up_while_the_job_runs(first, ehr)
    async with in_process(ehr.base, folder, **ENFORCE) as second:
        assert ((await second.fhir(CREATE, order(), LATER)).status, len(ehr.writes)) == (202, 1)


async def test_a_create_that_follows_a_handed_job_is_sent_and_pages_if_both_are_stored(start, ehr):
    proxy, job = await start(ehr.base, **ENFORCE | {"hold": 0.2}), Job(ehr, polls=10**6)
    assert (await proxy.fhir(CREATE, order(), LATER)).status == 202
    ehr.on_write = None
    assert ((await proxy.fhir(CREATE, order())).status, len(ehr.writes)) == (201, 2)
    job.polls = 0
    assert await proxy.alarms() == ["critical duplicate_order"]


async def test_a_batch_that_is_sent_in_part_asks_for_no_job(start, ehr):
    """The job's result would have fewer entries than the agent sent."""
    proxy = await start(ehr.base, mode="enforce", hold=TIMEOUT)
    ehr.on_answer, ehr.on_read = lambda response: outcome(500), lambda request: outcome(403)
    await proxy.fhir("POST", bundle("batch", entry(order())))
    ehr.on_answer = ehr.on_read = None
    prefer = {"Prefer": "respond-async, return=minimal"}
    await proxy.fhir("POST", bundle("batch", entry(order()), entry(lab())), prefer)
    assert (ehr.writes[-1].headers["Prefer"], len(ehr.orders())) == ("return=minimal", 1)
