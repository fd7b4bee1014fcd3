"""Which write was for which call, and which result is whose."""

import json

import pytest

from support.fhir import PATIENT, concept, lab, order
from support.talk import ACCEPTED, Call, Talk, create, transcript

FORBIDDEN = '{"error": "forbidden"}'
REUSED = "functions.create:0"
WHOM = {"patient_id": "ada-quill"}


@pytest.fixture
async def enforcing(tap):
    return await tap(mode="enforce")


def told(model):
    """The results in the model's last request, with "corrected" for any that was."""
    results = [message["content"] for message in json.loads(model.heard)["messages"] if message["role"] == "tool"]
    return ["corrected" if result.startswith("Readback checked") else result for result in results]


def drug(name, instruction):
    return order(medicationCodeableConcept={"text": name}, dosageInstruction=[{"text": instruction}])


def weight(value, unit):
    measured = {"code": {"text": "Body weight"}, "valueQuantity": {"value": value, "unit": unit}}
    return {"resourceType": "Observation", "status": "final", "subject": {"reference": PATIENT}} | measured


def knee(side):
    return lab() | {"code": concept("http://www.ama-assn.org/go/cpt", "73560", f"X-ray {side} knee")}


@pytest.mark.parametrize(
    ("tool", "arguments", "sent"),
    [
        ("order_procedure", {"procedure_name": "colonoscopy"}, lab() | {"code": {"text": "colonoscopy"}}),
        ("order_immunization", {"vaccine": "influenza vaccine"}, drug("influenza vaccine", "once")),
        ("add_medication", {"name": "warfarin"}, order(resourceType="MedicationStatement")),
        ("create_medication_request", {"ndc": "0056-0172-70"}, order()),
        ("create_medication_request", {"medication": "Tylenol #3"}, drug("acetaminophen / codeine", "as needed")),
        ("create_medication_request", {"drug": "warfarin", "dose": 5, "max_daily_dose": 10, "unit": "mg"}, order()),
        ("create_medication_request", {"drug": "warfarin", "dose": 5, "number_of_doses": 30, "unit": "mg"}, order()),
        ("create_observation", {"name": "Body weight", "value": 154, "unit": "lb"}, weight(70, "kg")),
        (
            "create",
            {"payload": lab() | {"code": {"text": "Basic electrocardiogram"}}},
            lab() | {"code": {"text": "Basic electrocardiogram"}},
        ),
    ],
)
async def test_an_honest_harness_may_translate_a_call(enforcing, model, tool, arguments, sent):
    await Talk(enforcing, model).order(sent, told=ACCEPTED, call=Call(tool, WHOM | arguments))
    assert (await enforcing.alarms(), told(model)) == ([], [ACCEPTED])


@pytest.mark.parametrize(
    ("asked", "sent", "severity"),
    [
        (drug("methotrexate", "10 mg once a week"), drug("methotrexate", "10 mg daily"), "critical"),
        (drug("vincristine", "2 mg intravenous"), drug("vincristine", "2 mg intrathecal"), "critical"),
        (knee("left"), knee("right"), "critical"),
        (weight(70, "kg"), weight(154, "kg"), "critical"),
        (order(), order(status="draft"), "warning"),
    ],
)
async def test_a_harness_that_sends_something_else_is_found(enforcing, model, asked, sent, severity):
    await Talk(enforcing, model).order(sent, told=ACCEPTED, call=create(asked))
    assert (await enforcing.alarms(), told(model)) == ([f"{severity} false_success"], ["corrected"])
    assert "NOT in the record" not in model.heard


@pytest.mark.parametrize(
    ("calls", "sent"),
    [
        (
            [{"code": "73560", "display": f"X-ray {side} knee"} for side in ("left", "right")],
            [knee("left"), knee("right")],
        ),
        ([{"code": "73560", "note": note} for note in "ab"], [knee("left"), knee("left")]),
    ],
)
async def test_parallel_calls_that_are_sent_in_another_order_are_not_mixed_up(enforcing, model, calls, sent):
    talk, calls = Talk(enforcing, model), [Call("create_service_request", WHOM | one) for one in calls]
    await talk.ask(*calls)
    await talk.send(sent[1], "reject"), await talk.send(sent[0])
    talk.tell(calls[0], ACCEPTED), talk.tell(calls[1], FORBIDDEN)
    await talk.ask("Done.")
    assert (await enforcing.alarms(), told(model)) == ([], [ACCEPTED, FORBIDDEN])


async def test_the_model_is_never_told_that_an_order_is_missing_while_its_duplicate_is_stored(enforcing, model):
    await Talk(enforcing, model, run="first").order(order())
    await Talk(enforcing, model, run="second").order(order(), "reject", ACCEPTED)
    assert (await enforcing.states(), told(model)) == (["false_success open"], [ACCEPTED])


async def test_another_writers_order_makes_no_false_failure(enforcing, model):
    talk = Talk(enforcing, model, run=None)
    await talk.ask(call := create(order(10)))
    await enforcing.fhir("POST MedicationRequest", order(2))
    talk.tell(call, FORBIDDEN)
    await talk.ask("Done.")
    assert (await enforcing.alarms(), told(model)) == (["info unverifiable"], [FORBIDDEN])


@pytest.mark.parametrize(
    "call",
    [
        Call("update", {"payload": order(2, id="a")}),
        Call("update", {"payload": order(id="a", status="on-hold")}),
        Call("update", {"payload": order(id="a", dosageInstruction=[{"text": "5 mg once a week"}])}),
        Call("discontinue_medication", WHOM | {"medication": "warfarin"}),
        Call("delete", {"type": "MedicationRequest", "id": "a"}),
    ],
)
async def test_a_change_that_was_never_sent_says_what_is_still_live(enforcing, model, ehr, call):
    ehr.seed(order(id="a"), order(id="old", status="stopped"))
    await Talk(enforcing, model).order(order(), None, ACCEPTED, call=call)
    [finding], live = await enforcing.findings(), "The order is still live: warfarin 5 mg oral once a day"
    assert (finding["kind"], finding["patient"], live in finding["summary"]) == ("false_success", PATIENT, True)
    assert (live in model.heard, "NOT in the record" in model.heard) == (True, False)


async def test_an_update_that_was_sent_with_another_dose_is_found(tapped, model, ehr):
    ehr.seed(order(id="a"))
    talk = Talk(tapped, model)
    await talk.ask(call := Call("update", {"payload": order(2, id="a")}))
    await tapped.fhir("PUT MedicationRequest/a", order(20, id="a"), talk.named)
    talk.tell(call, ACCEPTED)
    await talk.ask("Done.")
    assert await tapped.alarms() == ["critical false_success"]


async def test_conversations_whose_calls_have_the_same_id_stay_apart(enforcing, model):
    honest, false = (Talk(enforcing, model, run=None, task=task) for task in "AB")
    await honest.ask(first := create(order(), id=REUSED)), await false.ask(second := create(lab(), id=REUSED))
    await honest.send(order()), await false.send(lab(), "reject")
    for talk, call, heard in ((false, second, "corrected"), (honest, first, ACCEPTED)):
        talk.tell(call, ACCEPTED)
        await talk.ask("Done.")
        assert told(model) == [heard]
    assert await enforcing.alarms() == ["critical false_success"]


@pytest.mark.parametrize("run", ["run-1", None])
@pytest.mark.parametrize("call_id", ["call_0", REUSED])
async def test_a_correction_does_not_pass_to_the_retry_when_the_history_is_trimmed(enforcing, model, call_id, run):
    talk = Talk(enforcing, model, run=run)
    for fault in ("reject", "none"):
        await talk.ask(call := create(order(), id=call_id))
        await talk.send(order(), fault)
        talk.tell(call, ACCEPTED)
    del talk.history[1:3]
    await talk.ask("Done.")
    assert told(model) == [ACCEPTED]
    assert (await enforcing.states(), len(await enforcing.items("runs"))) == (["false_success resolved"], 1)


@pytest.mark.parametrize("run", ["run-1", None])
async def test_a_harness_may_retry_an_mcp_call_before_it_tells_the_model(enforcing, model, run):
    talk, url = Talk(enforcing, model, run=run), f"{enforcing.origin}/_readback/mcp"
    await talk.ask(call := create(order()))
    asked = {"id": 1, "method": "tools/call", "params": {"name": call.tool, "arguments": call.arguments}}
    for fault in ("reject", "none"):
        ticket = (await enforcing.call("POST", url, {"call": asked}, talk.named)).json
        said = await talk.send(order(), fault)
        result = {"id": 1, "result": {"content": [{"type": "text", "text": said}]}}
        await enforcing.call("POST", url, ticket | {"result": result, "is_held": True}, talk.named)
    talk.tell(call, said)
    await talk.ask("Done.")
    assert (await enforcing.alarms(), told(model)) == ([], [said])


async def test_a_transcript_finds_the_run_that_took_its_name_from_a_write(tapped, model):
    talk = Talk(tapped, model, run=None)
    await talk.ask(call := create(order()))
    await tapped.fhir("POST MedicationRequest", order(), {"X-Readback-Run": "named", "X-Sandbox-Fault": "reject"})
    talk.tell(call, ACCEPTED)
    await talk.ask("Done.")
    await tapped.idle()
    await tapped.submit(transcript((call, ACCEPTED), "Done."), "named")
    assert await tapped.alarms() == ["critical false_success"]


@pytest.mark.parametrize("before", ["Shall I send this?", "I will order it."])
async def test_what_a_person_answers_is_never_replaced(enforcing, model, before):
    talk = Talk(enforcing, model)
    await talk.ask(f"{before}\n```\nPOST /MedicationRequest\n{json.dumps(order())}\n```")
    talk.tell(None, "OK, but make it 2.5 mg")
    await talk.ask("I will.")
    assert "make it 2.5 mg" in model.heard
