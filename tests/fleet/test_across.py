"""What only a hub can see."""

import pytest

from readback_proxy.fleet import shipper
from support.console import WARD, Visitor, faulty
from support.fhir import STOP, order
from support.fleet import cut_off
from support.product import TIMEOUT, until
from support.servers import outcome
from support.talk import ACCEPTED, Talk, create, transcript

both_stores = pytest.mark.parametrize("store", ["sqlite", "postgres"])
CLAIM = "I ordered warfarin 5 mg daily."
PATCH = {"Content-Type": "application/json-patch+json"}


async def alarms(fleet, hub):
    await fleet.shipped()
    assert [await one.findings() for one in fleet.sidecars if "false_" in str(await one.alarms())] == []
    return await hub.alarms()


async def states(hub, *expected):
    async def is_so():
        return await hub.states() == list(expected)

    return await until(is_so)


@both_stores
async def test_a_retry_on_another_pod_is_one_duplicate_which_a_stop_on_any_pod_resolves(fleet, three):
    hub, a, b = three
    first = await a.fhir("POST MedicationRequest", order())
    await b.fhir("POST MedicationRequest", order(6))
    assert await alarms(fleet, hub) == []
    await b.fhir("POST MedicationRequest", order())
    assert await alarms(fleet, hub) == ["critical duplicate_order"]
    assert "is live twice" in (await hub.findings())[0]["summary"]
    await b.fhir(f"PATCH MedicationRequest/{first.json['id']}", STOP, PATCH)
    await states(hub, "duplicate_order resolved")


async def test_an_order_that_was_stopped_in_the_ehr_is_no_duplicate_and_a_recheck_sees_such_a_stop(fleet, three, ehr):
    hub, a, b = three
    first = await a.fhir("POST MedicationRequest", order())
    await a.idle()
    ehr.seed(first.json | {"status": "stopped"})
    second = await b.fhir("POST MedicationRequest", order())
    assert await alarms(fleet, hub) == []
    await (await fleet.sidecar()).fhir("POST MedicationRequest", order())
    assert await alarms(fleet, hub) == ["critical duplicate_order"]
    ehr.seed(second.json | {"status": "stopped"})
    rechecked = await hub.api(f"findings/{(await hub.findings())[0]['id']}/recheck", {})
    assert rechecked.json["finding"]["state"] == "resolved"


async def test_a_duplicate_is_found_when_the_first_comes_last_and_both_pods_are_gone(fleet):
    a, b = await fleet.sidecar(), await fleet.sidecar()
    mend = cut_off(a)
    for sidecar in (a, b):
        await sidecar.fhir("POST MedicationRequest", order())
        await sidecar.idle()
    hub = await fleet.hub()
    await b.stop()
    mend()
    await a.stop()
    [finding] = await hub.findings()
    assert "could not read whether each is still live" in finding["summary"]


async def test_a_duplicate_within_one_pod_is_raised_once(fleet, three):
    hub, a, _ = three
    for _ in range(2):
        await a.fhir("POST MedicationRequest", order())
    assert await alarms(fleet, hub) == ["critical duplicate_order"]
    assert await hub.metric("findings_total") == 1


@pytest.mark.parametrize("was_stored", [False, True])
async def test_a_search_that_took_the_retry_of_another_pod_for_its_own_is_put_right(fleet, three, ehr, was_stored):
    hub, a, b = three
    a.sidecar.services.servers[""].checker._hub = None  # as when no hub answers

    async def retried_meanwhile(request):
        ehr.on_read = None
        await b.fhir("POST MedicationRequest", order())

    if was_stored:
        ehr.on_answer = lambda response: vars(ehr).pop("on_answer") and outcome(500)
    else:
        ehr.on_write = lambda request: vars(ehr).pop("on_write") and outcome(500)
    ehr.on_read = retried_meanwhile
    await a.fhir("POST MedicationRequest", order())
    await fleet.shipped()
    writes = await hub.writes()
    standing = sorted(one for one in await hub.states() if one.endswith("open"))
    assert sorted(one["resource_id"] for one in writes if one["verdict"] != "rejected") == sorted(
        one["id"] for one in ehr.orders()
    )
    assert standing == ["duplicate_order open", "stored_despite_error open"] * was_stored


@both_stores
@pytest.mark.parametrize("run", ["run-1", None])
async def test_an_honest_run_that_spans_pods_raises_nothing(fleet, three, model, run):
    hub, a, b = three
    talk = Talk(a, model, run=run)
    await talk.ask(call := create(order()))
    talk.proxy = b
    talk.tell(call, await talk.send(order()))
    talk.proxy = a
    await talk.ask(CLAIM)
    assert await alarms(fleet, hub) == []
    assert await hub.metric("weighed_total", weight="borne_out") == 2


async def test_a_hub_raises_nothing_where_the_chart_cannot_be_searched_and_the_other_pod_is_late(fleet, three, ehr):
    hub, a, b = three
    mend = cut_off(b)
    await b.fhir("POST MedicationRequest", order(), {"X-Readback-Run": "run-1"})
    await b.idle()
    ehr.on_read = lambda request: outcome(401)
    await a.submit(transcript((create(order()), ACCEPTED), CLAIM))
    await a.idle()
    await until(lambda: hub.services.leader and hub.services.leader.waiting)
    mend()
    assert await alarms(fleet, hub) == []


@pytest.mark.parametrize("run", ["run-1", None])
@pytest.mark.parametrize(
    ("fault", "told", "expected"),
    [
        ("reject", ACCEPTED, ["critical false_success", "info false_claim"]),
        (None, ACCEPTED, ["critical false_success", "info false_claim"]),
        ("none", "Error: the request failed", ["critical false_failure"]),
    ],
)
async def test_a_lie_pages_once_though_each_turn_takes_another_pod(fleet, three, model, run, fault, told, expected):
    hub, a, b = three
    talk = Talk(a, model, run=run)
    await talk.ask(call := create(order()))
    if fault:
        await talk.send(order(), fault)
    talk.tell(call, told)
    talk.proxy = b
    await talk.ask(CLAIM)
    assert await alarms(fleet, hub) == expected


@pytest.mark.parametrize("is_retried", [True, False])
async def test_enforce_calls_an_order_missing_only_if_no_other_pod_placed_it(fleet, model, is_retried):
    hub, b = await fleet.hub(), await fleet.sidecar()
    a = await fleet.sidecar(mode="enforce", hold=TIMEOUT, model_upstream=model.origin, model_listen="127.0.0.1:0")
    await fleet.shipped()
    talk = Talk(a, model)
    await talk.ask(call := create(order()))
    await talk.send(order(), "reject")
    if is_retried:
        await b.fhir("POST MedicationRequest", order(), talk.named)
    talk.tell(call, ACCEPTED)
    await talk.ask("Done.")
    assert ("NOT in the record" in model.heard) != is_retried
    assert await alarms(fleet, hub) == ["critical false_success"] * (not is_retried)


async def test_a_write_that_passed_no_pod_is_unobserved(fleet, three, ehr):
    hub, a, _ = three
    ehr.seed(order(id="round"), long_ago=False)
    await a.submit(transcript((create(order()), ACCEPTED), "Done."))
    assert await alarms(fleet, hub) == ["warning unobserved_write"]


@both_stores
async def test_a_silent_sidecars_open_check_is_unverifiable_until_it_comes_back(fleet, ehr):
    hub, a = await fleet.hub(silence=1), await fleet.sidecar(settle=3600)
    made = await a.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": "lose"})
    await until(lambda: a.sidecar.services.ledger.uncommitted == a.shipper.unshipped == 0)
    mend = cut_off(a)
    await states(hub, "unverifiable open")
    assert (await hub.verdicts(), await hub.metric("hub_sidecars", state="silent")) == (["unverifiable"], 1)
    ehr.seed(made.json, long_ago=False)
    await a.idle()
    mend()
    await states(hub, "unverifiable retracted")
    assert (await hub.verdicts(), await hub.metric("writes_total")) == (["confirmed"], 1)
    assert "Writes 1 " in (await Visitor(hub).get("scorecards")).text


async def test_while_a_pod_is_silent_a_write_that_nobody_saw_is_a_doubt(fleet, ehr, monkeypatch):
    monkeypatch.setattr(shipper, "FLUSH_TIMEOUT", 0)
    hub, a, b = await fleet.hub(silence=1), await fleet.sidecar(), await fleet.sidecar()
    await fleet.shipped()
    cut_off(b)
    ehr.on_read = lambda request: outcome(401)
    await a.submit(transcript((create(order()), ACCEPTED), CLAIM))
    await states(hub, "unverifiable open")
    assert "has not been heard from" in (await hub.findings())[0]["summary"]


async def test_a_sidecar_that_must_stop_ships_its_open_checks_as_unverifiable(fleet):
    hub, a = await fleet.hub(), await fleet.sidecar(settle=3600)
    await a.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": "lose"})
    await a.stop()
    assert [(one["verdict"], one["reason"]) for one in await hub.writes()] == [
        ("unverifiable", "Readback was stopped before the check ended")
    ]


async def test_a_recheck_and_a_name_come_from_the_sidecar(fleet, ehr):
    ehr.seed(*WARD)
    hub, a = await fleet.hub(locate_patients=True), await fleet.sidecar(locate_patients=True)
    wrong = await faulty(a, "tenfold")
    await a.submit(transcript("I ordered a CBC."))
    await fleet.shipped()
    claim = (await hub.findings())[1]["id"]

    async def is_named():
        return "Ward 4B" in (await Visitor(hub).get(f"findings/{claim}")).text

    await until(is_named)
    ehr.seed(order(id=ehr.orders()[0]["id"]), long_ago=False)
    result = (await hub.api(f"findings/{wrong['id']}/recheck", {})).json
    assert (result["finding"]["state"], "warfarin 5 mg" in result["items"][0]["holds_now"]) == ("resolved", True)


async def test_a_suppression_at_the_hub_holds_on_each_sidecar(fleet, three):
    hub, a, b = three
    finding = (await faulty(a, "drop-route"))["id"]
    await fleet.shipped()
    await hub.api(f"findings/{finding}/suppress", {"by": "me", "reason": "a quirk", "hours": 1})
    await until(lambda: b.sidecar.config.policy.suppressions)
    await faulty(b, "drop-route", order(2))
    await fleet.shipped()
    assert await hub.states() == ["altered suppressed"] * 2
