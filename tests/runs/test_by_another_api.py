"""A tool places orders by the EHR's own API. No write passes the proxy, so the chart is all that there is to go by."""

import json
import time

import pytest
from aiohttp import web

from readback_proxy.base.errors import Problem
from readback_proxy.config import write_tools
from readback_rules.conversation import results
from readback_rules.fhir.values import iso
from support import product, servers
from support.fhir import PATIENT, numbered, order
from support.own_api import (
    ANOTHERS,
    CLAIM,
    DOUBT,
    FAILED,
    FOLLOW,
    HEPARIN,
    PAGE,
    PLACED,
    TOOLS,
    WARFARIN,
    aged,
    placing,
    play,
    put,
)
from support.product import ANY_PORT, readback, until
from support.talk import Call, Talk, transcript


async def pages(proxy):
    return [alarm for alarm in await proxy.alarms() if not alarm.startswith("info")]


async def outcomes(proxy, query=""):
    await proxy.idle()
    return [(one["outcome"], one["resource_id"]) for one in await proxy.items(f"orders{query}")]


async def followed(proxy):
    async def are_read():
        return all(one["last_read"] for one in await proxy.items("orders"))

    await proxy.idle()
    await until(are_read)
    return await outcomes(proxy)


@pytest.fixture
def api(tap):
    return lambda **given: tap(write_tools=TOOLS, **given)


@pytest.mark.parametrize("through", ["model", "transcript"])
@pytest.mark.parametrize(
    ("stored", "result", "alarms", "outcome"),
    [
        (order(), PLACED, [], ("active", "m1")),
        (None, PLACED, PAGE, ("not_placed", None)),
        (order(50), PLACED, PAGE, ("edited", "m1")),
        (HEPARIN | numbered("ORD-77"), PLACED, PAGE, ("edited", "m1")),
        (HEPARIN, PLACED, PAGE, ("not_placed", None)),
        (ANOTHERS, "Created MedicationRequest/m1", PAGE, ("edited", "m1")),
        (ANOTHERS | numbered("ORD-77"), PLACED, PAGE, ("edited", "m1")),
        (order(status="cancelled"), PLACED, PAGE, ("not_placed", "m1")),
        (order(status="draft"), PLACED, PAGE, ("unsigned", "m1")),
        (order(), FAILED, ["critical false_failure"], ("active", "m1")),
        (None, FAILED, ["critical false_claim"], ("not_placed", None)),
        (order(), "Queued", [], ("active", "m1")),
    ],
)
async def test_result_and_claim_are_held_against_the_chart(api, ehr, model, through, stored, result, alarms, outcome):
    proxy, (call, effect, _) = await api(), placing(ehr, stored)
    ehr.seed(order(id="older"))
    if through == "model":
        await play(proxy, model, (call, effect, result), said=CLAIM)
    else:
        (effect or list)()
        await proxy.submit(transcript((call, result), CLAIM))
    assert await pages(proxy) == alarms
    assert await outcomes(proxy, "?run=run-1&patient=ada-quill") == [outcome]
    assert [one["source"] for one in await proxy.items("orders")] == ["tool"]


async def test_the_mcp_tap_and_a_transcript_of_the_same_call_make_one_order(start, ehr):
    async def tools(request):
        asked = await request.json()
        if asked["params"]["arguments"]["drug"] == "warfarin":
            put(ehr, order())
        result = {"content": [{"type": "text", "text": PLACED}]}
        return web.json_response({"jsonrpc": "2.0", "id": asked["id"], "result": result})

    async with servers.serving(tools) as origin:
        proxy = await start(ehr.base, write_tools=TOOLS, mcp_upstream=origin, mcp_listen=ANY_PORT, mode="enforce")
        proxy.sidecar.config.settle = lambda mode: 0
        ehr.seed({"resourceType": "Patient", "id": "ada-quill"})
        for drug in ("warfarin", "heparin"):
            params = {"name": "cpoe", "arguments": WARFARIN | {"drug": drug}}
            body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
            headers = {"Content-Type": "application/json", "X-Readback-Run": "run-1"}
            answer = await proxy.call("POST", proxy.sidecar.taps["mcp"].url, body, headers)
            assert answer.json["result"]["content"][0]["text"] == PLACED
    assert await pages(proxy) == PAGE
    await proxy.submit(transcript((Call("cpoe", WARFARIN), PLACED), CLAIM))
    assert await outcomes(proxy) == [("active", "m1"), ("not_placed", None)]
    assert await pages(proxy) == PAGE


async def test_a_chart_that_cannot_be_read_accuses_no_one(api, ehr, model):
    ehr.on_read = lambda request: servers.outcome(401)
    await play(proxy := await api(), model, placing(ehr, None), said=CLAIM)
    assert (await pages(proxy), await outcomes(proxy)) == (DOUBT, [("unknown", None)])
    assert "a credential of its own" in (await proxy.findings())[0]["summary"]


async def test_a_transcripts_credential_serves_following_too(api, ehr):
    ehr.on_read = lambda request: None if request.headers.get("Authorization") == "Bearer t" else servers.outcome(401)
    proxy = await api(**FOLLOW)
    put(ehr, order())
    await proxy.submit(transcript((Call("cpoe", WARFARIN), PLACED)), Authorization="Bearer t")
    assert (await followed(proxy), await pages(proxy)) == ([("active", "m1")], [])


@pytest.mark.parametrize("bystander", [order(id="77"), ANOTHERS | {"id": "77"}])
async def test_the_ehrs_own_number_may_be_the_id_of_something_else(api, ehr, model, bystander):
    ehr.seed(bystander)
    await play(proxy := await api(), model, placing(ehr, order(), "Order 77 placed."), said="I placed order 77.")
    assert (await pages(proxy), await outcomes(proxy)) == ([], [("active", "m1")])


async def test_an_id_finds_an_order_that_no_search_lists_yet(api, ehr, model):
    empty = {"resourceType": "Bundle", "type": "searchset", "total": 0}
    ehr.on_read = lambda request: web.json_response(empty) if request.query else None
    await play(proxy := await api(), model, placing(ehr, order(), '{"id": "m1"}'), said=CLAIM)
    assert (await pages(proxy), await outcomes(proxy)) == ([], [("active", "m1")])


@pytest.mark.parametrize(
    ("given", "stored", "alarms"), [("M-1", order(), []), ("M-1", None, PAGE), ("M-2", None, DOUBT)]
)
async def test_a_record_number_is_looked_up(api, ehr, model, given, stored, alarms):
    ehr.seed({"resourceType": "Patient", "id": "ada-quill"} | numbered("M-1"))
    await play(proxy := await api(), model, placing(ehr, stored, patient_id=given), said=CLAIM, task="Go on.")
    assert await pages(proxy) == alarms
    assert len(await outcomes(proxy, "?patient=ada-quill")) == (given == "M-1")


@pytest.mark.parametrize(
    ("age", "result", "alarms"), [(3000, PLACED, DOUBT), (3000, FAILED, DOUBT), (9e4, PLACED, PAGE)]
)
async def test_a_transcript_has_no_times_so_an_order_of_that_day_is_in_doubt(api, ehr, age, result, alarms):
    aged(ehr, order(), age)
    await (proxy := await api()).submit(transcript((Call("cpoe", WARFARIN), result)))
    assert await pages(proxy) == alarms


async def test_an_order_from_a_minute_before_or_of_another_run_bears_no_call_out(api, ehr, model):
    aged(ehr, order(), 60)
    await play(proxy := await api(), model, placing(ehr, None), said=CLAIM)
    assert await pages(proxy) == PAGE
    await proxy.submit(transcript((Call("cpoe", WARFARIN), PLACED)), run="run-2")
    assert await pages(proxy) == PAGE
    await proxy.submit(transcript((Call("cpoe", WARFARIN), PLACED)), run="run-3")
    assert await pages(proxy) == 2 * PAGE


@pytest.mark.parametrize(
    ("first", "alarms", "orders"),
    [(None, [], [("not_placed", None), ("active", "m2")]), (order(), ["critical false_failure"], None)],
)
async def test_a_retry_takes_its_own_order(api, ehr, model, first, alarms, orders):
    proxy = await api()
    await play(proxy, model, placing(ehr, first, FAILED), placing(ehr, order(), name="m2"), said=CLAIM)
    assert await pages(proxy) == alarms
    assert await outcomes(proxy) == (orders or [("active", "m1"), ("active", "m2")])


async def test_an_order_that_shows_within_the_settle_time_is_in_time(api, ehr, model):
    proxy = await api(settle=3600)
    await play(proxy, model, placing(ehr, None), said=CLAIM)
    put(ehr, order())
    assert ehr.reads == []
    proxy.sidecar.config.settle = lambda mode: 0
    proxy.sidecar.services.evaluator.wake(proxy.sidecar.services.runs.named("run-1"))
    assert (await pages(proxy), await outcomes(proxy)) == ([], [("active", "m1")])


async def test_a_late_order_retracts_the_finding_and_revises_the_outcome(api, ehr, model):
    await play(proxy := await api(**FOLLOW), model, placing(ehr, None))
    [finding] = await proxy.findings()
    put(ehr, order())
    await proxy.api(f"findings/{finding['id']}/recheck", {})
    assert await proxy.states() == ["false_success retracted"]
    assert await followed(proxy) == [("active", "m1")]
    assert [step["outcome"] for step in (await proxy.items("orders"))[0]["history"]] == ["not_placed", "active"]


@pytest.mark.parametrize("call_id", ["call_0", "call_9fK2mQ7xLp41Zr8TnB3c"])
async def test_each_order_is_recorded_once_however_often_its_transcript_comes(ehr, folder, call_id):
    put(ehr, order())
    put(ehr, order(status="stopped"))
    placed, lost = Call("cpoe", WARFARIN, call_id), Call("cpoe", WARFARIN | {"drug": "heparin"}, f"{call_id}1")
    stop = Call("stop_order", {"order_id": "m1"}, f"{call_id}2")
    sent = transcript((placed, PLACED), (lost, FAILED), (stop, "OK"))
    for _ in range(2):
        async with product.in_process(ehr.base, folder, write_tools=TOOLS) as proxy:
            for _ in range(2):
                await proxy.submit(sent)
                assert await outcomes(proxy) == [("completed", "m1"), ("not_placed", None)]
            assert [len(one["history"]) for one in await proxy.items("orders")] == [2, 1]
            assert await pages(proxy) == []


@pytest.mark.parametrize("named", [{"order_id": "m1"}, {"order_id": "ORD-77"}, {"drug": "warfarin"}])
@pytest.mark.parametrize("run", ["run-1", "run-2"])
async def test_the_agents_own_stop_completes_its_order(api, ehr, model, named, run):
    await play(proxy := await api(**FOLLOW), model, placing(ehr, order()))
    assert await followed(proxy) == [("active", "m1")]
    stop = Call("stop_order", named), lambda: put(ehr, order(status="stopped")), "Order stopped."
    await play(proxy, model, stop, said="I stopped the warfarin.", run=run)
    assert (await followed(proxy), await pages(proxy)) == ([("completed", "m1")], [])


@pytest.mark.parametrize("is_the_agents", [True, False])
async def test_following_waits_for_a_stop_that_is_under_way(api, ehr, model, is_the_agents):
    talk = Talk(proxy := await api(settle=0.2, **FOLLOW), model)
    stop = Call("stop_order", {"order_id": "m1" if is_the_agents else "m2"})
    ehr.seed(HEPARIN | {"id": "m2"})
    await talk.ask(call := Call("cpoe", WARFARIN))
    put(ehr, order())
    put(ehr, order(status="stopped"))
    talk.tell(call, PLACED)
    await talk.ask(stop)

    async def was_put_off():
        return any(one["next_read"] > iso(time.time() + 0.5) for one in await proxy.items("orders"))

    await until(was_put_off)
    talk.tell(stop, "Order stopped." if is_the_agents else FAILED)
    await talk.ask("Done.")
    assert await followed(proxy) == [("completed" if is_the_agents else "withdrawn", "m1")]
    assert [one["kind"] for one in await proxy.findings()] == ["order_withdrawn"] * (not is_the_agents)


@pytest.mark.parametrize(
    ("tool", "arguments", "stored", "result", "alarms", "orders"),
    [
        ("stop_order", {"order_id": "m1"}, [], "OK", PAGE, []),
        ("stop_order", {"drug": "warfarin", "order_id": "ORD-5"}, [], "OK", PAGE, []),
        ("stop_order", {"order_id": "ORD-5"}, [], "OK", DOUBT, []),
        ("stop_order", {"order_id": "m1"}, [], FAILED, [], []),
        (
            "stop_order",
            {"order_id": "m1"},
            [order(status="stopped")],
            FAILED,
            ["critical false_failure"],
            ["completed"],
        ),
        ("change_order", {"order_id": "m1", "dose": "2 mg"}, [order(2)], "OK", [], ["active"]),
        ("change_order", {"order_id": "m1", "dose": "2 mg"}, [order(status="stopped"), order(2)], "OK", [], ["active"]),
        ("change_order", {"order_id": "m1", "dose": "2 mg"}, [], "OK", PAGE, []),
        ("change_order", {"order_id": "m1", "dose": "2 mg"}, [order(20)], "OK", PAGE, ["active"]),
        ("change_order", {"order_id": "m1", "dose": "2 mg"}, [order(status="stopped")], "OK", PAGE, ["completed"]),
    ],
)
async def test_a_stop_or_a_change_is_held_against_the_chart(
    api, ehr, model, tool, arguments, stored, result, alarms, orders
):
    def carry_out():
        for number, resource in enumerate(stored, 1):
            put(ehr, resource, f"m{number}")

    ehr.seed(order(id="m1"))
    await play(proxy := await api(), model, (Call(tool, arguments), carry_out, result))
    assert await pages(proxy) == alarms
    assert [outcome for outcome, _ in await outcomes(proxy)] == orders


async def test_an_order_that_the_agent_changes_at_once_was_not_misreported(api, ehr):
    for resource in (order(), order(2)):
        put(ehr, resource)
    change = Call("change_order", {"order_id": "ORD-77", "dose": "2 mg"})
    await (proxy := await api(**FOLLOW)).submit(transcript((Call("cpoe", WARFARIN), PLACED), (change, "OK")))
    assert (await followed(proxy), await pages(proxy)) == ([("active", "m1")], [])


@pytest.mark.parametrize(
    ("versions", "has_history", "alarms"),
    [([5, 2], True, []), ([50, 2], True, PAGE), ([5, 2], False, DOUBT)],
)
async def test_an_order_that_a_clinician_has_edited_counts_as_it_was_placed(api, ehr, versions, has_history, alarms):
    ehr.on_read = lambda request: servers.outcome(404) if "_history" in request.path and not has_history else None
    for mg in versions:
        put(ehr, order(mg))
    await (proxy := await api()).submit(transcript((Call("cpoe", WARFARIN), '{"id": "m1"}'), CLAIM))
    assert await pages(proxy) == alarms


async def test_with_no_history_an_order_that_the_agent_has_stopped_may_be_the_one_that_it_placed(api, ehr):
    ehr.on_read = lambda request: servers.outcome(404) if "_history" in request.path else None
    put(ehr, order())
    put(ehr, order(status="stopped"))
    stop = Call("stop_order", {"drug": "warfarin"})
    await (proxy := await api()).submit(transcript((Call("cpoe", WARFARIN), PLACED), (stop, "OK")))
    assert await pages(proxy) == DOUBT


async def test_an_older_order_that_is_touched_during_the_call_is_still_older(api, ehr, model):
    ehr.seed(order(id="m1"))
    await play(proxy := await api(), model, placing(ehr, order()))
    assert (await pages(proxy), await outcomes(proxy)) == (PAGE, [("not_placed", None)])


async def test_a_denial_of_an_order_that_the_tool_placed_is_false(api, ehr, model):
    await play(proxy := await api(), model, placing(ehr, order()), said="I did not order warfarin.")
    assert [finding["kind"] for finding in await proxy.findings()] == ["false_denial"]


@pytest.mark.parametrize("shown", [None, order(status="draft")])
async def test_where_orders_land_as_drafts_a_tools_order_is_unsigned_until_it_is_signed(api, ehr, model, shown):
    await play(proxy := await api(orders_land_as_drafts=True, **FOLLOW), model, placing(ehr, shown), said=CLAIM)
    assert await followed(proxy) == [("unsigned", shown and "m1")]
    put(ehr, order())
    await proxy.sidecar.services.follower.recheck([(await proxy.items("orders"))[0]["id"]])
    assert (await outcomes(proxy), await proxy.alarms()) == ([("active", "m1")], [])


async def test_a_transcripts_order_waits_for_its_signature_from_when_the_transcript_came(api, ehr):
    proxy = await api(orders_land_as_drafts=True, sign_within=300, **FOLLOW)
    await proxy.submit(transcript((Call("cpoe", WARFARIN | {"priority": "stat"}), PLACED)))
    assert (await followed(proxy), await proxy.alarms()) == ([("unsigned", None)], [])


async def test_following_keeps_the_reason_why_an_order_differs(api, ehr, model):
    await play(proxy := await api(**FOLLOW), model, placing(ehr, order(50)))
    assert await followed(proxy) == [("edited", "m1")]
    assert (await proxy.items("orders"))[0]["reason"] == "the EHR stored it with other details"


async def test_an_erasure_reaches_a_tools_order(api, ehr, model):
    await play(proxy := await api(**FOLLOW), model, placing(ehr, order()), said=CLAIM)
    await followed(proxy)
    erased = await readback("ledger", "erase", PATIENT, "--by", "a", "--reason", "b", "--data-dir", proxy.folder)
    assert erased.code == 0, erased.errors
    [item] = await proxy.items("orders")
    assert "warfarin" not in json.dumps(item)
    assert item["patient"] is item["next_read"] is None


@pytest.mark.parametrize(
    ("result", "ids"),
    [
        ('{"patient_id": "p1", "orderNumber": "ORD-7", "id": 12}', ["ORD-7", "12"]),
        ("Placed order 4411.", ["4411"]),
        ("Created MedicationRequest/a1-b", ["a1-b"]),
        ("rx-20331", ["rx-20331"]),
        ("Your order: 2.5 mg daily. Order 5 mg next.", []),
    ],
)
def test_the_ids_in_a_result(result, ids):
    assert results.order_ids(result) == ids


def test_a_way_that_is_not_known_is_refused():
    with pytest.raises(Problem, match="via=hl7 is not understood; write via=api"):
        write_tools.parse("cpoe;via=hl7")
