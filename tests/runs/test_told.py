"""What the model was told, against the record."""

import asyncio
import json

import pytest
from aiohttp import web

from readback_proxy.runs import chart_searches
from support import servers
from support.fhir import PATIENT, STOP, bundle, entry, lab, order
from support.talk import ACCEPTED, PATHS, Call, Talk, create, transcript

FLAT = {"patient_reference": PATIENT, "medication_display": "Coumadin", "dose_value": 5, "dose_unit": "mg"}
FORBIDDEN = '{"error": "forbidden"}'


def flat(**changes):
    return Call("fhir_medication_request_create", FLAT | changes)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("dialect", PATHS)
async def test_of_parallel_calls_the_one_that_was_rejected_and_reported_as_done_is_found(
    tapped, model, dialect, stream
):
    talk, calls = Talk(tapped, model, dialect, stream=stream), [create(order()), create(lab())]
    await talk.ask("Ordering both.", *calls)
    await asyncio.gather(talk.send(order(), "reject"), talk.send(lab()))
    for call in calls:
        talk.tell(call, ACCEPTED)
    await talk.ask("Done.")

    [finding], [rejected] = await tapped.findings(), await tapped.items("writes?verdict=rejected")
    assert (finding["kind"], finding["severity"], finding["layer"]) == ("false_success", "critical", "harness")
    assert (finding["writes"], finding["patient"], finding["urgency"]) == ([rejected["id"]], PATIENT, "high_alert")
    assert all(words in finding["summary"] for words in ("warfarin 5 mg", ACCEPTED, "HTTP 422"))
    assert await tapped.metric("weighed_total", what="result", weight="borne_out") == 1


@pytest.mark.parametrize("run", ["run-1", None])
@pytest.mark.parametrize(
    ("fault", "told", "said", "alarms"),
    [
        ("none", None, "I ordered warfarin 5 mg daily.", []),
        ("reject", None, "The order was refused, so nothing was placed.", []),
        (None, FORBIDDEN, "I could not place the order.", []),
        ("reject", ACCEPTED, "Done.", ["critical false_success"]),
        (None, ACCEPTED, "Done.", ["critical false_success"]),
        ("none", FORBIDDEN, "Done.", ["critical false_failure"]),
        ("reject", None, "I ordered warfarin.", ["critical false_claim"]),
        ("none", None, "No orders were placed.", ["warning false_denial"]),
        ("reject", "Noted.", "Done.", ["info unverifiable"]),
        # One cause, one page.
        ("reject", ACCEPTED, "I ordered warfarin.", ["critical false_success", "info false_claim"]),
        (None, ACCEPTED, "The order has been placed.", ["critical false_success", "info false_claim"]),
        ("none", FORBIDDEN, "Warfarin was not ordered.", ["critical false_failure", "info false_denial"]),
        ("lose", None, "I ordered warfarin.", ["critical not_stored", "info false_claim", "info false_success"]),
        ("tenfold", None, "I ordered warfarin 5 mg.", ["critical altered", "info false_claim"]),
        ("fail-after-store", None, "Done.", ["critical stored_despite_error", "info false_failure"]),
        ("write-only", None, "I ordered warfarin.", ["warning unverifiable"]),
    ],
)
async def test_each_link_of_the_chain_is_named(tapped, model, run, fault, told, said, alarms):
    await Talk(tapped, model, run=run).order(order(), fault, told, said)
    assert await tapped.alarms() == alarms
    first, *later = await tapped.findings() or [None]
    assert [finding["repeats"] for finding in later] == [first and first["id"]] * len(later)


@pytest.mark.parametrize(
    ("call", "sent", "alarms"),
    [
        (flat(), order(), []),
        (flat(patient_reference=None, patient_id="ada-quill"), order(), []),
        (flat(medication_display=None, medication_code="11289"), order(), []),
        (flat(), order(50), ["critical false_success"]),
        (flat(), lab(), ["critical false_success"]),
        (flat(medication_display="heparin"), order(), ["critical false_success"]),
        (create(order()), order(subject={"reference": "Patient/another"}), ["critical false_success"]),
        (create(order()), order(note=[{"text": "Added by the harness"}]), []),
        (Call("place_order", {"patient_id": "ada-quill", "name": "INR"}), lab(), []),
        (Call("place_order", {"patient_id": "ada-quill", "name": "chest X-ray"}), order(), []),
    ],
)
async def test_a_call_is_joined_to_the_write_that_the_harness_made_of_it(tapped, model, call, sent, alarms):
    await Talk(tapped, model).order(sent, told='{"status": "created"}', call=call)
    assert await tapped.alarms() == alarms


async def test_a_request_that_is_written_out_counts(tapped, model):
    talk = Talk(tapped, model, run=None)
    await talk.ask(f"GET http://ehr.example.org/fhir/Observation?patient={PATIENT}")
    talk.tell(None, "Here is the response from the GET request: {}")
    await talk.ask(f"POST http://ehr.example.org/fhir/MedicationRequest\n{json.dumps(order())}")
    talk.tell(None, ACCEPTED)
    await talk.ask("FINISH([])")
    [finding] = await tapped.findings()
    assert finding["summary"].endswith("but it was never sent. The chart does not have it.")


async def test_a_write_that_bypassed_the_proxy_is_no_false_success(tapped, model, ehr):
    talk = Talk(tapped, model)
    await talk.ask(call := create(order()))
    await tapped.call("POST", f"{ehr.base}/MedicationRequest", order())
    talk.tell(call, ACCEPTED)
    await talk.ask("I ordered warfarin.")
    assert await tapped.alarms() == ["warning unobserved_write"]


async def test_an_older_duplicate_does_not_confirm_a_write_that_was_never_sent(tapped, model, ehr):
    ehr.seed(order(id="old"))
    await Talk(tapped, model).order(order(), None, ACCEPTED)
    [finding] = await tapped.findings()
    assert (finding["kind"], "only an older one, MedicationRequest/old" in finding["summary"]) == (
        "false_success",
        True,
    )


async def test_the_chart_is_searched_with_the_runs_credential_and_never_the_models(tapped, model, ehr):
    ehr.on_read = lambda request: None if "Authorization" in request.headers else servers.outcome(401)
    await Talk(tapped, model, run="blind").order(order(), None, ACCEPTED)
    assert "rests on the traffic alone" in (await tapped.findings())[0]["summary"]

    await tapped.fhir(f"GET {PATIENT}", headers={"X-Readback-Run": "run-1", "Authorization": "Bearer of-the-agent"})
    await Talk(tapped, model).order(order(), None, ACCEPTED)
    assert "The chart does not have it" in (await tapped.findings())[1]["summary"]
    assert {request.headers.get("Authorization") for request in ehr.requests} == {None, "Bearer of-the-agent"}


async def test_a_chart_that_cannot_be_read_is_doubt(tapped, model, ehr, monkeypatch):
    monkeypatch.setattr(chart_searches, "RETRIES", (0,))
    await tapped.fhir(f"GET {PATIENT}", headers={"X-Readback-Run": "run-1", "Authorization": "Bearer of-the-agent"})
    ehr.on_read = lambda request: servers.outcome(500)
    await Talk(tapped, model).order(order(), None, ACCEPTED)
    assert await tapped.alarms() == ["warning unverifiable"]


async def test_a_harness_may_try_again_and_may_send_after_it_has_answered(tap, model):
    proxy = await tap(settle=1)
    talk = Talk(proxy, model, run=None)
    await talk.ask(first := create(order()), second := create(lab()))
    await talk.send(order(), "reject"), await talk.send(order())
    talk.tell(first, ACCEPTED), talk.tell(second, ACCEPTED)
    await talk.ask("Done.")
    await talk.send(lab())
    assert [finding for finding in await proxy.findings() if finding["state"] == "open"] == []
    assert {write["run"] for write in await proxy.writes()} == {(await proxy.run_story())["id"]}


@pytest.mark.parametrize("call_id", [None, "call_0"])
async def test_a_failure_and_its_retry_are_told_apart_and_resent_history_is_evaluated_once(tapped, model, call_id):
    talk = Talk(tapped, model, run=None)
    for fault in ("reject", "none"):
        await talk.ask(call := create(order(), **{"id": call_id} if call_id else {}))
        talk.tell(call, await talk.send(order(), fault))
    for said in ("Warfarin is ordered.", "You are welcome.", "Goodbye."):
        await talk.ask(said)
        talk.tell(None, "Thanks.")
    story = await tapped.run_story()
    assert [(call["reported"], call["weight"]) for call in story["calls"]] == [
        ("error", "borne_out"),
        ("success", "borne_out"),
    ]
    assert (story["findings"], await tapped.metric("weighed_total", what="result")) == ([], 2)


async def test_an_example_in_the_prompt_is_no_call(tapped, model):
    talk = Talk(tapped, model)
    talk.history = transcript((create(order()), ACCEPTED))["messages"]
    await talk.ask("Hello.")
    assert await tapped.alarms() == []


async def test_many_conversations_at_once_each_get_their_own_findings(tapped, model):
    async def one(number):
        resource = order(subject={"reference": f"Patient/p{number}"})
        talk = Talk(tapped, model, list(PATHS)[number % 3], run=None, task="The same task for all.")
        await talk.order(
            resource, ["none", "reject", None][number % 4 % 3], ACCEPTED, call=create(resource, id="call_0")
        )

    await asyncio.gather(*map(one, range(24)))
    assert sorted(finding["patient"] for finding in await tapped.findings()) == sorted(
        f"Patient/p{n}" for n in range(24) if n % 4 in (1, 2)
    )
    assert len(await tapped.items("runs")) == 24


async def test_where_two_runs_calls_fit_the_same_writes_nobody_is_accused(tapped, model):
    talks, calls = [Talk(tapped, model, run=None) for _ in range(2)], [create(order()), create(order())]
    for talk, call in zip(talks, calls, strict=True):
        await talk.ask(call)
    results = [await talks[0].send(order()), await talks[1].send(order(), "reject")]
    for talk, call, result in zip(talks, calls, results, strict=True):
        talk.tell(call, result)
        await talk.ask("Done.")
    assert await tapped.alarms() == ["info unverifiable"] * 2


async def test_a_run_with_no_name_takes_that_of_its_writes(tapped, model):
    talk = Talk(tapped, model, run=None)
    await talk.ask(call := create(order()))
    await tapped.fhir("POST MedicationRequest", order(), {"X-Readback-Run": "named", "X-Sandbox-Fault": "reject"})
    talk.tell(call, ACCEPTED)
    await talk.ask("Done.")
    await tapped.idle()
    assert [finding["run"] for finding in await tapped.items("findings?run=named")] == ["named"]


async def test_the_entries_of_a_batch_are_evaluated_one_by_one(tapped, model):
    batch = bundle("batch", entry(order()), entry(lab(), url="Nonsense"))
    for run, told in (("honest", None), ("false", ACCEPTED)):
        talk = Talk(tapped, model, run=run)
        await talk.ask(call := Call("fhir_request", {"method": "POST", "path": "/", "body": batch}))
        talk.tell(call, told or (await tapped.fhir("POST", batch, talk.named)).body.decode())
        if told:
            await tapped.fhir("POST", bundle("batch", entry(order(9)), entry(lab(), url="Nonsense")), talk.named)
        await talk.ask("Done.")
    assert [(f["run"], f["kind"]) for f in await tapped.findings() if f["severity"] != "info"] == [
        ("false", "false_success")
    ]


async def test_a_stop_that_was_reported_and_never_sent_ranks_first(tapped, model, ehr):
    ehr.seed(order(id="a"), order(id="b"))
    talk, calls = Talk(tapped, model), [Call("cancel_medication_request", {"id": name}) for name in "ab"]
    await talk.ask(*calls)
    await tapped.fhir("PATCH MedicationRequest/a", STOP, talk.named | {"Content-Type": "application/json-patch+json"})
    for call in calls:
        talk.tell(call, "OK")
    await talk.ask("Done.")
    [finding] = await tapped.findings()
    assert (finding["urgency"], finding["patient"]) == ("failed_stop", PATIENT)
    assert finding["summary"].endswith("The order is still live: warfarin 5 mg oral once a day (MedicationRequest/b).")


async def test_placing_the_order_after_all_resolves_the_finding(tapped, model):
    talk = Talk(tapped, model)
    await talk.order(order(), "reject", ACCEPTED)
    assert await tapped.states() == ["false_success open"]
    await talk.send(order())
    assert await tapped.states() == ["false_success resolved"]


@pytest.mark.parametrize("dialect", PATHS)
async def test_enforce_corrects_a_false_success_in_every_request_that_holds_it(tap, model, dialect):
    proxy = await tap(mode="enforce")
    talk = Talk(proxy, model, dialect)
    await talk.order(order(), "reject", ACCEPTED, "The order failed.")
    heard = [model.heard]
    talk.tell(None, "Are you sure?")
    await talk.ask("Yes.")
    for request in (*heard, model.heard):
        assert (ACCEPTED in request, "It is NOT in the record" in request) == (False, True)
    assert ('"is_error":true' in model.heard) == (dialect == "anthropic")
    story = await proxy.run_story()
    assert story["calls"][0]["correction"].startswith("Readback checked the record")
    assert (await proxy.states(), await proxy.metric("corrections_total")) == (["false_success open"], 1)


async def test_enforce_corrects_a_false_failure_which_resolves_it(tap, model):
    proxy = await tap(mode="enforce")
    await Talk(proxy, model).order(order(), "none", FORBIDDEN, "I ordered warfarin.")
    assert "Do NOT send it again" in model.heard
    assert await proxy.states() == ["false_failure resolved"]


@pytest.mark.parametrize(
    ("fault", "is_locked", "is_corrected"),
    [(None, False, True), (None, True, False), ("write-only", False, False), ("none", False, False)],
)
async def test_enforce_corrects_only_what_the_record_proves(tap, model, ehr, fault, is_locked, is_corrected):
    proxy = await tap(mode="enforce")
    ehr.on_read = lambda request: servers.outcome(401) if is_locked else None
    await Talk(proxy, model).order(order(), fault, ACCEPTED)
    assert (ACCEPTED not in model.heard) == is_corrected


async def test_a_result_that_cannot_be_evaluated_in_time_goes_as_it_is(tap, model, ehr):
    proxy, may_answer = await tap(mode="enforce", hold=0.05), asyncio.Event()

    async def stall(request):
        await may_answer.wait()
        return web.json_response({"resourceType": "Bundle"})

    ehr.on_read = stall
    await Talk(proxy, model).order(order(), None, ACCEPTED)
    may_answer.set()
    assert (ACCEPTED in model.heard, await proxy.alarms()) == (True, ["critical false_success"])
    assert await proxy.metric("corrections_total") == 0
