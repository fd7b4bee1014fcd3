"""Enforce mode's guard, shared through Redis."""

import asyncio
import contextlib

import pytest
from aiohttp import web

from readback_proxy.fleet import shared_attempts, shipper
from readback_proxy.relay.enforce import guard
from support.fhir import bundle, order
from support.product import TIMEOUT, as_process, until
from support.servers import outcome

CREATE = "POST MedicationRequest"
ENFORCE = {"mode": "enforce", "hold": TIMEOUT}


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(shared_attempts, "TIMEOUT", TIMEOUT)
    monkeypatch.setattr(shared_attempts, "POLL", 0.05)
    monkeypatch.setattr(guard, "POLL", 0.05)
    monkeypatch.setattr(shipper, "FLUSH_TIMEOUT", 0)


@pytest.fixture
async def pods(fleet):
    found = await fleet.hub(), await fleet.sidecar(**ENFORCE), await fleet.sidecar(**ENFORCE)
    await fleet.shipped()
    return found


async def hang_up(proxy, ehr):
    async def leave(response):
        sending.cancel()
        await until(lambda: not any(one.transport for one in proxy.sidecar.listeners[0].server.connections))

    ehr.on_answer, sending = leave, asyncio.create_task(proxy.fhir(CREATE, order(), {"Authorization": "old"}))
    await until(lambda: sending.cancelled() and not proxy.sidecar.relays[0].in_flight)
    ehr.on_answer = None


async def test_a_retry_through_another_pod_is_withheld_once_and_ends_the_first_pods_page(fleet, pods, ehr):
    hub, one, other = pods
    await hang_up(one, ehr)
    await fleet.shipped()
    answer = await other.fhir(CREATE, order(), {"Authorization": "renewed"})
    assert (answer.status, [answer.json]) == (201, ehr.orders())

    async def is_settled():
        return await hub.states() == ["stored_despite_error resolved", "withheld_retry open"]

    await until(is_settled)
    await one.fhir(CREATE, order(), {"Authorization": "renewed"})
    assert len(ehr.orders()) == 2


async def test_a_failed_second_order_is_not_answered_with_the_first_that_another_pod_placed(pods, ehr):
    _, one, other = pods

    async def fail_the_second(request):
        if len(ehr.writes) == 1:  # it fails only when the other order, which came later, has succeeded
            await one.fhir(CREATE, order())
            return outcome(503)
        return None

    ehr.on_write = fail_the_second
    assert [(await other.fhir(CREATE, order())).status for _ in range(2)] == [503, 201]
    assert len(ehr.orders()) == 2


async def test_without_redis_a_retry_is_forwarded_and_its_pod_pages_for_the_duplicate(fleet, ehr):
    one, other = await fleet.sidecar(**ENFORCE), await fleet.sidecar(**ENFORCE)
    await hang_up(one, ehr)
    await fleet.redis.kill()
    assert ((await other.fhir(CREATE, order())).status, len(ehr.orders())) == (201, 2)
    assert (await other.alarms(), await other.metric("guard_healthy")) == (["critical duplicate_order"], 0)
    await fleet.redis.start()
    await until(lambda: other.metric("guard_healthy"))


async def test_a_retry_whose_original_pod_was_killed_is_forwarded_and_pages(fleet, ehr, folder):
    async def kill(request):
        with contextlib.suppress(ProcessLookupError):
            one.process.kill()
        await one.process.wait()

    other, ehr.on_read = await fleet.sidecar(mode="enforce", hold=0.5), kill
    async with as_process(
        ehr.base, folder, "--mode", "enforce", "--hold", "60", "--redis", fleet.redis.settings["redis"]
    ) as one:
        await asyncio.gather(one.fhir(CREATE, order()), return_exceptions=True)
    ehr.on_read = None
    assert ((await other.fhir(CREATE, order())).status, await other.alarms()) == (201, ["critical duplicate_order"])


async def test_a_wrong_424_of_one_pod_stops_those_of_the_others(pods, ehr):
    _, one, other = pods
    ehr.on_read = lambda request: web.json_response(bundle("searchset")) if request.query else outcome(404)
    write = (await one.fhir(CREATE, order())).headers["X-Readback-Id"]
    await one.idle()
    ehr.on_read = None
    assert await other.metric("corrects_lost_writes") == 1
    await one.api(f"writes/{write}/recheck", {})

    async def has_stopped():
        return await other.metric("corrects_lost_writes") == 0

    await until(has_stopped)
