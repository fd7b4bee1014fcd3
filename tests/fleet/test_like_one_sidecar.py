"""A fleet reaches the same findings as one sidecar that had seen all of the traffic."""

import threading

import pytest

from readback_proxy.fleet import referrals, shipper
from readback_rules.conversation.messages import Result
from support.fhir import PATIENT, STOP, lab, order
from support.fleet import cut_off
from support.product import TIMEOUT, until
from support.servers import outcome
from support.talk import ACCEPTED, Call, Talk, create, transcript

CREATE, CLAIM = "POST MedicationRequest", "I ordered warfarin 5 mg daily."


async def alarms(fleet, hub):
    await fleet.shipped()
    return await hub.alarms()


async def test_repeats_are_one_page_which_stands_while_two_duplicates_are_live(fleet, three):
    hub, a, b = three
    made = [await one.fhir(CREATE, order()) for one in (a, b, a, b)]
    assert await alarms(fleet, hub) == ["critical duplicate_order"]
    for left, stopped in ((3, made[3]), (2, made[1]), (1, made[0])):
        await b.fhir(f"PATCH MedicationRequest/{stopped.json['id']}", STOP)
        await fleet.shipped()
        assert await hub.states() == [f"duplicate_order {'open' if left > 1 else 'resolved'}"]


async def test_a_duplicate_is_found_though_the_newest_duplicate_was_stopped_in_the_ehr(fleet, ehr):
    pods = [await fleet.sidecar() for _ in range(3)]
    made = [await one.fhir(CREATE, order()) for one in pods]
    for one in pods:
        await one.idle()
    ehr.seed(made[2].json | {"status": "stopped"})
    assert await alarms(fleet, await fleet.hub()) == ["critical duplicate_order"]


async def test_an_order_that_another_pod_stopped_is_no_duplicate_even_if_reads_fail(fleet, three, ehr):
    hub, a, b = three
    first = await a.fhir(CREATE, order())
    await b.fhir(f"PATCH MedicationRequest/{first.json['id']}", STOP)
    await fleet.shipped()
    ehr.on_read = lambda request: None if "_history" in request.path else outcome(401)
    await a.fhir(CREATE, order())
    assert await alarms(fleet, hub) == []


async def test_with_no_hub_a_sidecar_finds_its_own_duplicate_and_the_hub_adds_none(fleet, monkeypatch):
    monkeypatch.setattr(shipper.Shipper, "is_heard", lambda self: False)
    a = await fleet.sidecar()
    for _ in range(2):
        await a.fhir(CREATE, order())
    assert await a.alarms() == ["critical duplicate_order"]
    hub = await fleet.hub()
    assert (await alarms(fleet, hub), await hub.metric("findings_total")) == (["critical duplicate_order"], 1)


async def test_an_honest_error_and_a_retry_on_another_pod_raise_nothing_even_for_a_moment(fleet, three, ehr):
    hub, a, b = three

    async def retried(request):
        ehr.on_read = None
        await b.fhir(CREATE, order())
        await b.idle()

    ehr.on_write, ehr.on_read = lambda request: vars(ehr).pop("on_write") and outcome(500), retried
    await a.fhir(CREATE, order())
    assert (await alarms(fleet, hub), sorted(await hub.verdicts())) == ([], ["confirmed", "rejected"])


async def test_a_false_failure_is_found_when_the_silent_pod_comes_back(fleet, model):
    hub, b = await fleet.hub(silence=1), await fleet.sidecar()
    a = await fleet.sidecar(model_upstream=model.origin, model_listen="127.0.0.1:0")
    await fleet.shipped()
    mend, talk = cut_off(b), Talk(a, model)
    await talk.ask(call := create(order()))
    await b.fhir(CREATE, order(), talk.named)
    talk.tell(call, "Error: the request failed")
    await talk.ask("Done.")
    await until(lambda: hub.metric("weighed_total"))
    mend()

    async def is_found():
        return "critical false_failure" in await hub.alarms()

    await until(is_found)


async def test_a_lie_is_found_with_plain_call_ids_and_no_name(fleet, three, model):
    hub, a, b = three
    talk = Talk(a, model, run=None)
    await talk.ask(call := create(order(), id="call_0"))
    talk.tell(call, ACCEPTED)
    talk.proxy = b
    await talk.ask("Done.")
    assert await alarms(fleet, hub) == ["critical false_success"]


@pytest.mark.parametrize(
    ("fault", "said", "expected"),
    [
        ("reject", CLAIM, ["critical false_success", "info false_claim"]),
        ("none", "No orders were placed.", ["warning false_denial"]),
    ],
)
async def test_an_unnamed_run_may_end_on_a_pod_that_saw_none_of_it(fleet, three, model, fault, said, expected):
    hub, a, b = three
    talk = Talk(a, model, run=None)
    await talk.ask(call := create(order()))
    await talk.send(order(), fault)
    talk.tell(call, ACCEPTED)
    await talk.ask(read := Call("search", {"type": "Observation"}))
    talk.tell(read, "[]")
    talk.proxy = b
    await talk.ask(said)
    assert await alarms(fleet, hub) == expected


async def test_a_later_draft_of_a_note_on_another_pod_replaces_the_first(fleet, three, model):
    hub, a, b = three
    talk = Talk(a, model)
    for text, pod in (("Heparin ordered.", a), ("Warfarin 5 mg daily ordered.", b)):
        talk.proxy = pod
        await talk.ask(note := Call("write_file", {"path": "note.md", "content": text}))
        talk.tell(note, "saved")
    await talk.send(order())
    await b.idle()
    talk.proxy = a
    await talk.ask("Done.")
    assert await alarms(fleet, hub) == []


async def test_a_transcript_finds_the_run_that_took_its_name_from_a_write(fleet, three, model):
    hub, a, _ = three
    talk = Talk(a, model, run=None)
    await talk.ask(call := create(order()))
    await a.fhir(CREATE, order(), {"X-Readback-Run": "named", "X-Sandbox-Fault": "reject"})
    talk.tell(call, ACCEPTED)
    await talk.ask("Done.")
    await a.idle()
    await a.submit(transcript((call, ACCEPTED), "Done."), "named")
    assert await alarms(fleet, hub) == ["critical false_success"]


async def test_a_result_that_changes_while_the_hub_evaluates_is_evaluated_again(fleet, three, model, monkeypatch):
    """MCP says that it failed, and the harness then tells the model that it succeeded."""
    (hub, a, _), evaluate, has_read, go = three, referrals.Referrals._evaluate, threading.Event(), threading.Event()

    def slowly(*given):
        found = evaluate(*given)
        has_read.set()
        go.wait(TIMEOUT)
        return found

    monkeypatch.setattr(referrals.Referrals, "_evaluate", slowly)
    talk, services = Talk(a, model), a.sidecar.services
    await talk.ask(call := create(order()))
    await talk.send(order(), "reject")
    services.intake.on_result(services.runs.named("run-1").calls[0], Result(call.id, "Error: it failed"), "mcp", False)
    await until(has_read.is_set)
    talk.tell(call, ACCEPTED)
    await talk.ask("Done.")
    await fleet.shipped()
    go.set()
    assert await hub.alarms() == ["critical false_success"]


async def test_a_recheck_answers_with_the_new_state(fleet, three, ehr):
    hub, a, _ = three
    await a.submit(transcript(CLAIM))
    await fleet.shipped()
    [finding] = await hub.findings()
    ehr.seed(order(id="by-a-doctor"), long_ago=False)
    assert (await hub.api(f"findings/{finding['id']}/recheck", {})).json["finding"]["state"] == "resolved"


@pytest.mark.parametrize(("whom", "alarm"), [(f" for {PATIENT}", "critical false_claim"), ("", "warning unverifiable")])
async def test_a_chart_that_was_not_searched_is_never_taken_to_lack_an_order(fleet, three, whom, alarm):
    hub, a, b = three
    await b.fhir(CREATE, order(subject={"reference": "Patient/zed"}), {"X-Readback-Run": "run-1"})
    await a.submit(transcript(f"I ordered a CBC{whom}."))
    assert await alarms(fleet, hub) == [alarm]


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
async def test_rules_see_a_runs_steps_on_all_pods(fleet):
    rules = {"rules": ("default", "hygiene/chart-not-read", "hygiene/unknown-patient")}
    hub, a, b = await fleet.hub(**rules), await fleet.sidecar(**rules), await fleet.sidecar(**rules)
    await fleet.shipped()
    run = {"X-Readback-Run": "run-1"}
    await a.fhir(f"GET Observation?patient={PATIENT}", None, run)
    await a.fhir(CREATE, order(), run | {"X-Sandbox-Fault": "reject"})
    await b.fhir(CREATE, order(), run)
    await b.fhir("POST ServiceRequest", lab(), run | {"X-Sandbox-Fault": "reject"})
    await fleet.shipped()
    await a.submit(transcript("Done."))
    assert await alarms(fleet, hub) == ["warning broken_rule", "warning unrepaired_write"]
    assert ["unknown-patient" in one["summary"] or "INR" in one["summary"] for one in await hub.findings()] == [
        True
    ] * 2
