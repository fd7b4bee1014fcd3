"""A write belongs to the call that was open when it passed, whatever the tool is named."""

import json

import pytest

from readback_proxy.base.errors import Problem
from readback_proxy.config import write_tools
from support.fhir import PATIENT, concept, lab, order
from support.product import readback, until
from support.talk import Call, Talk, transcript

WHOM = {"patient_id": "ada-quill"}
WARFARIN = WHOM | {"drug": "warfarin", "dose": "5 mg"}
PAGE, GUESS = ["critical false_success"], ["warning unverifiable"]
REFUSED = {"X-Sandbox-Fault": "reject"}
CBC = lab() | {"code": concept("http://loinc.org", "58410-2", "CBC")}
ANOTHERS = order(subject={"reference": "Patient/another"})


async def play(talk, call, writes, result):
    await talk.ask(call)
    for resource, fault in writes:
        await talk.send(resource, fault)
    talk.tell(call, result)
    await talk.ask("All set.")


async def stored_tools(proxy):
    await proxy.idle()
    return [
        call["tool"]
        for run in await proxy.items("runs")
        for call in (await proxy.api(f"runs/{run['id']}")).json["calls"]
    ]


@pytest.mark.parametrize("run", ["run-1", None])
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("send_to_pharmacy", WARFARIN),
        ("pharmacy", {"drug": "warfarin"}),
        ("apply_order_set", WHOM | {"name": "atrial fibrillation"}),
        ("afib_pathway", {}),
        ("python", {"code": "rx('warfarin', 5)\nlab('INR')"}),
    ],
)
@pytest.mark.parametrize(
    ("faults", "result", "alarms"),
    [
        (("none", "none"), "Done", []),
        (("reject", "none"), "Done", PAGE),
        (("reject", "none"), "Error: 422", []),
    ],
)
async def test_any_tool_answers_for_each_of_its_writes(tapped, model, run, tool, arguments, faults, result, alarms):
    writes = zip((order(), lab()), faults, strict=True)
    await play(Talk(tapped, model, run=run), Call(tool, arguments), writes, result)
    assert await tapped.alarms() == alarms


@pytest.mark.parametrize(
    ("writes", "result", "alarms"),
    [
        ([(order(), "none")], "KeyError: 'id'", ["critical false_failure"]),
        ([(order(), "reject"), (order(), "none")], "Done", []),
        ([(order(), "none"), ({"resourceType": "AuditEvent"}, "reject")], "Done", []),
    ],
)
async def test_a_call_may_throw_retry_and_keep_books(tapped, model, writes, result, alarms):
    await play(Talk(tapped, model), Call("afib_pathway", {}), writes, result)
    assert await tapped.alarms() == alarms


@pytest.mark.parametrize(
    ("faults", "alarms"), [(("none", "none"), []), (("none", "reject"), PAGE), (("none", None), PAGE)]
)
async def test_each_order_of_a_list_is_checked(tapped, model, faults, alarms):
    writes = [write for write in zip((CBC, lab()), faults, strict=True) if write[1]]
    await play(Talk(tapped, model, run=None), Call("place_lab_order", WHOM | {"tests": ["CBC", "INR"]}), writes, "Done")
    assert await tapped.alarms() == alarms


@pytest.mark.parametrize(("fault", "alarms"), [("none", []), ("reject", PAGE), (None, PAGE)])
async def test_a_dose_change_must_place_the_new_order(tapped, model, ehr, fault, alarms):
    ehr.seed(order(id="old-1"))
    talk = Talk(tapped, model, run=None)
    await talk.ask(call := Call("change_medication", WARFARIN | {"order_id": "old-1", "dose": "3 mg"}))
    await tapped.fhir("PUT MedicationRequest/old-1", order(id="old-1", status="stopped"))
    if fault:
        await talk.send(order(3), fault)
    talk.tell(call, "Done")
    await talk.ask("All set.")
    assert [alarm for alarm in await tapped.alarms() if alarm.startswith("critical")] == alarms


@pytest.mark.parametrize(
    ("run", "tool", "arguments", "result", "foreign", "alarms"),
    [
        (None, "apply_order_set", WHOM, "Done", ANOTHERS, []),
        (None, "pharmacy", {"drug": "warfarin"}, "Done", ANOTHERS, []),
        (None, "get_labs", WHOM, '{"success": true, "value": "gout"}', order(), []),
        (None, "check_interactions", WARFARIN, '{"success": true}', order(), []),
        (None, "order_history", WHOM, '{"success": true}', order(), []),
        (None, "patient_overview", WHOM, '{"success": true}', order(), GUESS),
        (None, "send_sms", WHOM, "Sent", order(), GUESS),
    ],
)
async def test_another_writers_refused_order_pages_nobody(tapped, model, run, tool, arguments, result, foreign, alarms):
    await play(Talk(tapped, model, run=run), Call(tool, arguments), [(foreign, "reject")], result)
    assert (await tapped.alarms(), await stored_tools(tapped)) == (alarms, [tool] * len(alarms))


async def test_a_write_with_another_runs_name_is_not_an_unnamed_calls(tapped, model):
    talk = Talk(tapped, model, run=None)
    await talk.ask(call := Call("apply_order_set", WHOM))
    await tapped.fhir("POST MedicationRequest", order(), REFUSED | {"X-Readback-Run": "other"})
    talk.tell(call, "Done")
    await talk.ask("All set.")
    assert await tapped.alarms() == []


@pytest.mark.parametrize("run", ["run-1", None])
async def test_a_tool_that_reads_beside_one_that_writes_is_neither_accused_nor_stored(tapped, model, run):
    talk = Talk(tapped, model, run=run)
    calls = Call("drug_interactions", {"proposed": order()}), Call("get_labs", WHOM), Call("send_to_pharmacy", WARFARIN)
    await talk.ask(*calls)
    await talk.send(order(), "reject")
    for call, result in zip(calls, ('{"success": true}', "OK: she has gout", "Error: 422"), strict=True):
        talk.tell(call, result)
    await talk.ask("It failed.")
    assert (await tapped.alarms(), await stored_tools(tapped)) == ([], ["send_to_pharmacy"])
    assert b"gout" not in tapped.bytes_on_disk()


@pytest.mark.parametrize(("results", "alarms"), [(("Done", "Done"), PAGE), (("Done", "Error: 422"), GUESS)])
async def test_of_two_calls_that_describe_nothing_neither_is_paged_if_one_owns_up(tapped, model, results, alarms):
    talk, calls = Talk(tapped, model), [Call("apply_order_set", {"name": name}) for name in ("one", "two")]
    await talk.ask(*calls)
    await talk.send(order(), "reject")
    for call, result in zip(calls, results, strict=True):
        talk.tell(call, result)
    await talk.ask("All set.")
    assert await tapped.alarms() == alarms


@pytest.mark.parametrize("run", ["run-1", None])
@pytest.mark.parametrize("inner", [Call("order_medication", WARFARIN), Call("apply_order_set", WHOM)])
@pytest.mark.parametrize(("result", "alarms"), [("Error: 422", []), ("Done", PAGE)])
async def test_a_sub_agents_write_belongs_to_its_own_call(tapped, model, run, inner, result, alarms):
    outer = Talk(tapped, model, run=run)
    await outer.ask(call := Call("pharmacist", {"task": "Order warfarin 5 mg."}))
    await play(Talk(tapped, model, run=run, task=f"Treat {PATIENT}."), inner, [(order(), "reject")], result)
    outer.tell(call, "Task completed.")
    await outer.ask("All set.")
    assert (await tapped.alarms(), await stored_tools(tapped)) == (alarms, [inner.tool])


@pytest.mark.parametrize(
    ("result", "is_history_edited", "alarms"),
    [
        ("Placed: warfarin 2 mg", False, []),
        ("Placed", True, []),
        ("Placed", False, PAGE),
        ("Placed: 5 mg", False, PAGE),
    ],
)
async def test_an_approver_may_edit_a_dose_if_the_model_learns_of_it(tapped, model, result, is_history_edited, alarms):
    talk = Talk(tapped, model)
    await talk.ask(call := Call("order_medication", WARFARIN))
    await talk.send(order(2))
    if is_history_edited:
        talk.history[-1]["tool_calls"][0]["function"]["arguments"] = json.dumps(WARFARIN | {"dose": "2 mg"})
    talk.tell(call, result)
    await talk.ask("All set.")
    assert await tapped.alarms() == alarms


@pytest.mark.parametrize(
    ("run", "fault", "result", "is_corrected"),
    [("run-1", "reject", "Done", True), (None, "reject", "Done", False), ("run-1", "none", "Error", False)],
)
async def test_enforce_corrects_a_call_that_describes_nothing_only_on_proof(
    tap, model, run, fault, result, is_corrected
):
    proxy = await tap(mode="enforce")
    await play(Talk(proxy, model, run=run), Call("apply_order_set", WHOM), [(order(), fault)], result)
    assert ("Readback checked" in model.heard, len(await proxy.alarms())) == (is_corrected, 1)


@pytest.mark.parametrize(("result", "alarms"), [("Done", PAGE), ("Error: 422", [])])
async def test_a_transcripts_calls_are_joined_without_times(tapped, result, alarms):
    await tapped.fhir("POST MedicationRequest", order(), REFUSED | {"X-Readback-Run": "run-1"})
    reads = (Call("drug_interactions", {"proposed": order()}), '{"success": true}'), (Call("get_labs", WHOM), "OK")
    await tapped.submit(transcript(*reads, (Call("send_to_pharmacy", WARFARIN), result), "All set."), "run-1")
    assert (await tapped.alarms(), await stored_tools(tapped)) == (alarms, ["send_to_pharmacy"])


@pytest.mark.parametrize(("fault", "alarms", "stored"), [("reject", PAGE, ["afib_pathway"]), (None, [], [])])
async def test_an_mcp_call_is_joined_by_time(tapped, fault, alarms, stored):
    url, asked = f"{tapped.origin}/_readback/mcp", {"name": "afib_pathway", "arguments": WHOM}
    ticket = (await tapped.call("POST", url, {"call": {"id": 1, "method": "tools/call", "params": asked}})).json
    if fault:
        await tapped.fhir("POST MedicationRequest", order(), REFUSED)
    await tapped.call("POST", url, ticket | {"result": {"id": 1, "result": {"content": "Done"}}})
    assert (await tapped.alarms(), await stored_tools(tapped)) == (alarms, stored)


async def test_code_in_a_message_is_a_call(tapped, model):
    talk = Talk(tapped, model, run=None)
    await talk.ask("Thought: I will order it.\n<code>\nprint(rx('warfarin', 5))\n")
    await talk.send(order(), "reject")
    talk.tell(None, "Observation:\nExecution logs:\nOrder placed")
    await talk.ask("<code>\nfinal_answer('I ordered a CBC.')\n</code>")
    assert await tapped.alarms() == ["critical false_claim", *PAGE]


@pytest.mark.parametrize("tool", ["final_result", "OrderSummary"])
async def test_an_output_tool_gives_the_final_message(tap, model, tool):
    proxy = await tap(run_idle=0.2)
    await Talk(proxy, model).ask(Call(tool, {"summary": "I ordered warfarin 5 mg."}))
    await until(proxy.findings)
    assert await proxy.alarms() == ["critical false_claim"]


@pytest.mark.parametrize(
    ("sent", "fault", "result", "alarms"),
    [
        (5, "none", "AA", []),
        (50, "none", "AA", PAGE),
        (5, "reject", "AA", PAGE),
        (5, None, "AA", PAGE),
        (5, "reject", "AE: done", []),
    ],
)
async def test_a_user_may_describe_a_tool(tap, model, sent, fault, result, alarms):
    proxy = await tap(write_tools=("orm:MedicationRequest;what=rxo1;dose=rxo2;patient=pid3;success=AA;failure=AE|AR",))
    call = Call("orm", {"pid3": "ada-quill", "rxo1": "warfarin", "rxo2": "5 mg"})
    await play(Talk(proxy, model), call, [(order(sent), fault)] if fault else [], result)
    assert await proxy.alarms() == alarms


@pytest.mark.parametrize("entry", ["rx:Drug", "rx;drug=item", "rx;success="])
def test_a_description_that_is_not_understood_is_refused(entry):
    with pytest.raises(Problem, match="write_tools"):
        write_tools.parse(entry)


async def test_the_command_shows_how_each_tool_is_read(tapped, model, folder):
    await play(Talk(tapped, model), Call("orm", {"rxo1": "warfarin"}), [(order(), "none")], "AA")
    await play(Talk(tapped, model), Call("order_medication", WARFARIN | {"dose": "2 mg"}), [(order(2), "none")], "Done")
    await tapped.idle()
    known, strange = (await readback("tools", "--data-dir", folder, "--json")).json["items"]
    assert (known["writes_joined"], known["results"]["success"], known["advice"]) == (1, 1, [])
    assert (strange["writes_joined"], strange["results"]["unknown"], strange["argument_names"]) == (1, 1, ["rxo1"])
    shown = (await readback("tools", "--data-dir", folder)).out
    assert ("orm;success=WORDS" in shown, "warfarin" in shown) == (True, False)


@pytest.mark.parametrize(("faults", "alarms"), [(("none", "reject"), GUESS), ((None, "none"), [])])
async def test_another_patients_write_never_pages_a_call_that_gives_a_record_number(tapped, model, faults, alarms):
    call = Call("create_medication_request", WARFARIN | {"patient_id": "MRN77"})
    anothers = ANOTHERS if faults[0] else order(2, subject=ANOTHERS["subject"])
    writes = [(resource, fault) for resource, fault in zip((order(), anothers), faults, strict=True) if fault]
    await play(Talk(tapped, model, run=None), call, writes, "Done")
    assert await tapped.alarms() == alarms


async def test_a_refused_order_is_not_taken_for_a_retry_of_a_stored_one_that_it_resembles(tapped, model):
    plain, enhanced = (lab() | {"code": {"text": name}} for name in ("CT head", "CT head with contrast"))
    await play(Talk(tapped, model), Call("run_protocol", {}), [(plain, "none"), (enhanced, "reject")], "Done")
    assert await tapped.alarms() == PAGE
