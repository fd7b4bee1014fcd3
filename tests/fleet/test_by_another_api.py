"""A tool's orders by another API, where the agent's conversation passes several sidecars."""

import time

import pytest

from readback_rules.fhir.values import iso
from support.fhir import order
from support.own_api import CLAIM, FAILED, FOLLOW, PAGE, PLACED, TOOLS, WARFARIN, put
from support.product import ANY_PORT, until
from support.talk import Call, Talk


@pytest.fixture
def pods(fleet, model):
    async def started(**given):
        given |= {"model_upstream": model.origin, "model_listen": ANY_PORT, "write_tools": TOOLS} | FOLLOW
        found = await fleet.hub(write_tools=TOOLS), await fleet.sidecar(**given), await fleet.sidecar(**given)
        await fleet.shipped()
        return found

    return started


async def shows(hub, *expected):
    async def is_so():
        return [one["outcome"] for one in await hub.items("orders")] == list(expected)

    await until(is_so)


@pytest.mark.parametrize(
    ("stored", "result", "alarms", "outcome"),
    [
        (order(), PLACED, [], "active"),
        (None, PLACED, PAGE, "not_placed"),
        (order(), FAILED, ["critical false_failure"], "active"),
    ],
)
async def test_a_call_at_one_sidecar_and_its_result_at_another(
    fleet, pods, ehr, model, stored, result, alarms, outcome
):
    hub, a, b = await pods()
    await (talk := Talk(a, model)).ask(call := Call("cpoe", WARFARIN))
    if stored:
        put(ehr, stored)
    talk.proxy = b
    talk.tell(call, result)
    await talk.ask(CLAIM)
    await fleet.shipped()
    assert [alarm for alarm in await hub.alarms() if not alarm.startswith("info")] == alarms
    await shows(hub, outcome)


async def test_a_stop_through_another_sidecar_is_the_agents_own(fleet, pods, ehr, model):
    hub, a, b = await pods(settle=0.2)
    await (talk := Talk(a, model)).ask(call := Call("cpoe", WARFARIN))
    put(ehr, order())
    await (later := Talk(b, model, run="run-2")).ask(stop := Call("stop_order", {"order_id": "m1"}))
    put(ehr, order(status="stopped"))
    await fleet.shipped()
    talk.tell(call, PLACED)
    await talk.ask("Done.")

    async def was_put_off():
        return any((one["next_read"] or "") > iso(time.time() + 0.5) for one in await a.items("orders"))

    await until(was_put_off)
    later.tell(stop, "Order stopped.")
    await later.ask("I stopped the warfarin.")
    await shows(hub, "completed")
    await fleet.shipped()
    assert await hub.alarms() == []
