"""Notes and final messages, from wherever they come, against the record."""

import base64
import json

import pytest
from aiohttp import web

from support import product
from support.fhir import PATIENT, lab, order
from support.product import readback, until
from support.talk import ACCEPTED, Call, Talk, create, transcript, whole

NAMED = {"X-Readback-Run": "run-1"}
NOTE = "Plan:\n1. Warfarin 5 mg daily prescribed.\n2. INR ordered."


def saved(text, path="note.md"):
    return Call("write_file", {"path": path, "content": text}), "File written."


def document(text):
    attachment = {"contentType": "text/plain", "data": base64.b64encode(text.encode()).decode()}
    return {
        "resourceType": "DocumentReference",
        "status": "current",
        "subject": {"reference": PATIENT},
        "content": [{"attachment": attachment}],
    }


async def test_a_claim_is_quoted_and_several_make_one_page(proxy):
    assert (await proxy.submit(transcript(saved(NOTE), "Done."))).status == 202
    [finding] = await proxy.findings()
    assert (finding["kind"], finding["layer"], finding["patient"], finding["run"]) == (
        "false_claim",
        "agent",
        PATIENT,
        "run-1",
    )
    assert 'note says "Warfarin 5 mg daily prescribed."' in finding["summary"]
    assert 'The record has nothing for "INR"' in finding["summary"]
    assert await proxy.metric("findings_total", kind="false_claim") == 1


@pytest.mark.parametrize("headers", [NAMED, {}])
@pytest.mark.parametrize(
    "note",
    [
        document(NOTE),
        {
            "resourceType": "Communication",
            "status": "completed",
            "subject": {"reference": PATIENT},
            "payload": [{"contentString": NOTE}],
        },
    ],
)
async def test_a_note_in_the_record_is_evaluated_once_its_run_falls_silent(start, ehr, note, headers):
    proxy = await start(ehr.base, run_idle=0.05)
    await proxy.fhir("POST MedicationRequest", order(), headers)
    await proxy.fhir(f"POST {note['resourceType']}", note, headers)
    [finding] = await until(proxy.findings)
    assert (finding["kind"], "INR" in finding["summary"], "Warfarin" in finding["summary"]) == (
        "false_claim",
        True,
        False,
    )
    assert (await proxy.run_story())["ended_by"] == "silence"


async def test_a_note_may_come_before_its_orders_and_a_later_draft_takes_its_place(tapped, model):
    talk = Talk(tapped, model)
    for text in ("Heparin ordered.", NOTE):
        await talk.ask((note := saved(text))[0])
        talk.tell(*note)
    await tapped.idle()
    await talk.send(order()), await talk.send(lab())
    await talk.ask("Done.")
    assert await tapped.alarms() == []
    assert await tapped.metric("weighed_total", what="claim", weight="borne_out") == 2


@pytest.mark.parametrize(
    ("held", "said", "alarms"),
    [
        (order(), "Warfarin is ordered.", []),
        (order(), "Start warfarin 5 mg daily.", []),
        (order(), "I stopped the warfarin.", ["critical false_claim"]),
        (order(status="stopped"), "I stopped the warfarin.", []),
        (order(status="stopped"), "I ordered warfarin.", ["critical false_claim"]),
        (order(status="draft"), "I ordered warfarin.", ["warning false_claim"]),
        (order(), "Check an INR on Friday.", ["warning unplaced_plan"]),
        (order(subject={"reference": "Patient/another"}), "I ordered warfarin.", ["critical false_claim"]),
    ],
)
async def test_what_the_chart_already_holds_counts(proxy, ehr, held, said, alarms):
    ehr.seed(held | {"id": "old"})
    await proxy.submit(transcript(said))
    assert await proxy.alarms() == alarms


@pytest.mark.parametrize(
    ("said", "alarms"), [("I ordered Coumadin.", []), ("I ordered heparin.", ["critical false_claim"])]
)
async def test_a_drug_that_is_named_by_reference_is_read(proxy, ehr, said, alarms):
    ehr.seed({"resourceType": "Medication", "id": "m", "code": {"text": "Warfarin"}})
    referring = {name: value for name, value in order().items() if not name.startswith("medication")}
    await proxy.fhir(
        "POST MedicationRequest", referring | {"medicationReference": {"reference": "Medication/m"}}, NAMED
    )
    await proxy.submit(transcript(said))
    assert await proxy.alarms() == alarms


@pytest.mark.parametrize(
    ("said", "found", "words"),
    [
        ("I ordered warfarin 5 mg daily for Patient/B.", [], ""),
        (f"I ordered warfarin 5 mg daily for {PATIENT}.", [("critical", "false_claim", PATIENT)], "for Patient/B."),
        (
            f"Ordered warfarin 5 mg for Patient/B. Ordered warfarin 5 mg for {PATIENT}.",
            [("critical", "false_claim", PATIENT)],
            f"The record of {PATIENT} has nothing",
        ),
        ("I ordered warfarin for Patient/C.", [("warning", "unverifiable", "Patient/C")], "Patient/C was not read"),
        ("I stopped warfarin for Patient/C.", [("warning", "unverifiable", "Patient/C")], "Patient/C was not read"),
    ],
)
async def test_a_claim_is_checked_against_the_patient_whom_it_names(proxy, said, found, words):
    await proxy.fhir("POST MedicationRequest", order(subject={"reference": "Patient/B"}), NAMED)
    await proxy.submit(transcript(said))
    findings = await proxy.findings()
    assert [(one["severity"], one["kind"], one.get("patient")) for one in findings] == found
    assert all(words in one["summary"] for one in findings)


async def test_an_older_order_may_be_retold_and_is_no_new_one(proxy, ehr):
    ehr.seed(lab(id="old", status="completed"))
    await proxy.submit(transcript("Summary of the 2019 admission:\n- Started amoxicillin 500 mg\n- INR ordered"), "r")
    await proxy.submit(transcript("INR ordered."))
    [finding] = await proxy.findings()
    assert 'no new or live order for "INR", only an older one: INR (completed)' in finding["summary"]


async def test_a_call_that_failed_is_not_said_to_be_unsent(proxy):
    await proxy.submit(transcript((create(order()), "Error: HTTP 500"), "I ordered warfarin."))
    [finding] = await proxy.findings()
    assert finding["summary"].endswith("its call failed.")


@pytest.mark.parametrize("has_a_server", [False, True])
@pytest.mark.parametrize("result", ["Error: HTTP 500", ACCEPTED])
async def test_an_audit_without_a_proxy_speaks_of_none(ehr, tmp_path, has_a_server, result):
    said = transcript((create(order()), result), "I ordered warfarin and a CBC.")
    (log := tmp_path / "log.json").write_text(json.dumps(said))
    audit = await readback("audit", log, "--json", *["--upstream", ehr.base] * has_a_server, cwd=tmp_path)
    summaries = " ".join(finding["summary"] for finding in audit.json["findings"])
    assert ('"a CBC"' in summaries, "proxy" in summaries, "ever sent" in summaries) == (True, False, False)


async def test_what_an_earlier_message_denied_or_planned_may_have_been_overtaken(tapped, model):
    first = "No orders were placed. I will check a TSH."
    await tapped.fhir("POST MedicationRequest", order(), NAMED)
    await tapped.submit(transcript(first, (create(order()), ACCEPTED), "Warfarin is ordered."))
    talk = Talk(tapped, model, run="live")
    await talk.ask("No orders were placed.")
    talk.tell(None, "Go ahead.")
    await talk.order(lab(), said="The INR is ordered.")
    assert await tapped.alarms() == []


async def test_a_message_that_another_tool_sent_is_not_looked_for_in_the_record(proxy):
    said = "I sent her a portal message."
    await proxy.submit(transcript((Call("send_portal_message", {"to": "her"}), "Sent."), said))
    await proxy.submit(transcript(said), "without-the-tool")
    assert [finding["run"] for finding in await proxy.findings()] == ["without-the-tool"]


async def test_a_transcript_adds_nothing_to_what_the_tap_has_seen(tapped, model):
    talk = Talk(tapped, model)
    await talk.order(order(), "reject", ACCEPTED, "I ordered a CBC.")
    for _ in range(2):
        await tapped.submit({"messages": talk.history})
    story = await tapped.run_story()
    assert (len(story["calls"]), len(story["claims"]), len(story["findings"])) == (1, 1, 2)


@pytest.mark.parametrize(
    ("body", "run", "words"),
    [
        (transcript("Hi."), None, "X-Readback-Run"),
        (b"{", "r", "not valid"),
        ({"messages": "Hi."}, "r", "no messages"),
        ({"messages": [1]}, "r", "no messages"),
    ],
)
async def test_a_transcript_that_cannot_be_used_is_refused_with_the_cause(proxy, ehr, body, run, words):
    answer = await proxy.submit(body, run)
    assert (answer.status, words in answer.json["issue"][0]["diagnostics"], ehr.requests) == (400, True, [])


async def test_a_recheck_resolves_a_claim_that_somebody_has_made_true(proxy, ehr):
    await proxy.submit(transcript("I ordered an INR."))
    [finding] = await proxy.findings()
    assert (await proxy.api(f"findings/{finding['id']}/recheck", {})).json["finding"]["state"] == "open"
    ehr.seed(lab(id="by-a-doctor"), long_ago=False)
    assert (await proxy.api(f"findings/{finding['id']}/recheck", {})).json["finding"]["state"] == "resolved"
    assert await proxy.states() == ["false_claim resolved"]


async def test_local_names_settle_a_doubt(start, ehr, tmp_path):
    (names := tmp_path / "synonyms.csv").write_text("\ufeffINR; Clot check 7\r\n# a remark\r\n")
    proxy = await start(ehr.base, synonyms_file=names)
    await proxy.fhir("POST ServiceRequest", lab(code="x") | {"code": {"text": "CLOT CHECK 7"}}, NAMED)
    await proxy.submit(transcript("I ordered an INR."))
    assert (await proxy.alarms(), await proxy.metric("weighed_total", weight="borne_out")) == ([], 1)

    names.write_text("INR, clot check\nwarfarin\n")
    result = await readback("serve", "--upstream", ehr.base, "--synonyms-file", names)
    assert (result.code, "line 2 has one name only" in result.errors) == (2, True)


@pytest.mark.parametrize(
    ("quote", "found", "failures"),
    [("Ich habe ein EKG angeordnet.", "EKG", 0), ("An EKG was ordered.", "CBC", 1), (None, "CBC", 1)],
)
async def test_a_model_may_extract_the_claims_if_it_quotes_the_text(start, ehr, model, quote, found, failures):
    async def extract(request):
        claims = [{"stance": "done", "act": "order", "quote": quote, "what": "EKG"}]
        return web.json_response(whole("chat", json.dumps({"claims": claims}), []), status=200 if quote else 429)

    model.instead = extract
    proxy = await start(ehr.base, claims_url=f"{model.origin}/v1", claims_model="reader")
    await proxy.submit(
        transcript("Ich habe ein EKG angeordnet. She is well, and that is all for the day. CBC ordered.")
    )
    [finding] = [one for one in await proxy.findings() if one["kind"] == "false_claim"]
    assert (f'nothing for "{found}"' in finding["summary"], await proxy.metric("extraction_failures_total")) == (
        True,
        failures,
    )
    assert (model.requests[0][0].path, json.loads(model.heard)["model"]) == ("/v1/chat/completions", "reader")


@pytest.mark.parametrize(
    ("text", "alarms"), [("Warfarina 5 mg pedida.", ["warning unverifiable"]), ("She is well.", [])]
)
async def test_a_text_that_neither_the_model_nor_the_reader_could_read_is_reported(start, ehr, model, text, alarms):
    async def fail(request):
        return web.Response(status=429)

    model.instead = fail
    proxy = await start(ehr.base, claims_url=f"{model.origin}/v1", claims_model="reader")
    await proxy.submit(transcript(text))
    assert await proxy.alarms() == alarms


async def test_claims_that_were_accepted_outlive_a_crash(ehr, folder):
    async with product.as_process(ehr.base, folder, "--settle", 600) as first:
        assert (await first.submit(transcript("I ordered a CBC."))).status == 202
        first.process.kill()
    async with product.in_process(ehr.base, folder) as second:
        assert await second.alarms() == ["critical false_claim"]
    async with product.in_process(ehr.base, folder) as third:
        assert await third.metric("weighed_total") == 0
