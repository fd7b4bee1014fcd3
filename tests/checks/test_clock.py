"""The proxy's clock is set while the server's is not."""

import asyncio
import time
from types import SimpleNamespace

import aiohttp.helpers
import pytest

from readback_rules.fhir.values import http_date
from support.fhir import order
from support.product import TIMEOUT
from support.servers import outcome
from support.talk import ACCEPTED, Talk, create

CREATE = "POST MedicationRequest"

pytestmark = pytest.mark.parametrize("seconds", [-7200, 7200])


@pytest.fixture
def jump(monkeypatch, seconds):
    real = time.time
    monkeypatch.setattr(aiohttp.helpers, "time", SimpleNamespace(**vars(time)))  # which gives the server its Date
    return lambda by=seconds: monkeypatch.setattr(time, "time", lambda: real() + by)


async def test_a_retry_is_still_kept_back(start, ehr, jump):
    proxy = await start(ehr.base, mode="enforce", hold=TIMEOUT)
    ehr.on_read = lambda request: outcome(403)
    assert (await proxy.fhir(CREATE, order(), {"X-Sandbox-Fault": "fail-after-store"})).status == 500
    await proxy.idle()
    ehr.on_read = None
    jump()
    again = await proxy.fhir(CREATE, order())
    assert abs(http_date(again.headers["Date"]) - time.time()) > 7000
    assert (again.status, len(ehr.orders())) == (201, 1)


async def test_a_duplicate_is_still_found(proxy, jump):
    await proxy.fhir(CREATE, order())
    await proxy.idle()
    jump()
    await proxy.fhir(CREATE, order())
    assert await proxy.alarms() == ["critical duplicate_order"]


@pytest.mark.parametrize("before", ["the write", "the result"])
async def test_an_honest_run_pages_nobody(tapped, model, jump, before):
    talk = Talk(tapped, model)
    await talk.ask(call := create(order()))
    if before == "the write":
        jump()
    result = await talk.send(order())
    jump()
    talk.tell(call, result)
    await talk.ask("I ordered warfarin 5 mg daily.")
    assert set(await tapped.alarms()) <= {"warning unverifiable"}


async def test_a_false_result_is_in_doubt_across_a_jump_and_paged_after_it(tapped, model, jump):
    talk = Talk(tapped, model)
    await talk.ask(call := create(order()))
    jump()
    talk.tell(call, ACCEPTED)
    await talk.ask("Done.")
    assert await tapped.alarms() == ["warning unverifiable"]
    await Talk(tapped, model, run="run-2").order(order(10), None, ACCEPTED)
    assert await tapped.alarms() == ["critical false_success", "warning unverifiable"]


async def test_a_write_with_no_answer_is_found_although_the_clocks_are_days_apart(proxy, jump, seconds):
    jump(100 * seconds)
    assert (await proxy.fhir(CREATE, order(), {"X-Sandbox-Fault": "disconnect"})).status == 502
    assert await proxy.verdicts() == ["stored_despite_error"]


async def test_a_recheck_does_not_page_for_what_a_clock_step_left_in_doubt(tap, model, jump):
    proxy = await tap(run_idle=0.25, later_looks=(1.1,))
    talk = Talk(proxy, model)
    await talk.ask(call := create(order()))
    jump()
    talk.tell(call, await talk.send(order()))
    await talk.ask("Done.")
    await proxy.idle()
    await asyncio.sleep(1.3)
    assert set(await proxy.alarms()) <= {"warning unverifiable"}


async def test_a_clock_that_is_set_and_set_back_shows_no_write_that_went_round(tapped, model, jump):
    talk = Talk(tapped, model)
    await talk.ask(call := create(order()))
    jump()
    talk.tell(call, await talk.send(order()))
    jump(0)
    await talk.ask("Done.")
    assert set(await tapped.alarms()) <= {"warning unverifiable"}
