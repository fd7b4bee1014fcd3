"""Reading streams, calls and results."""

import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readback_rules.conversation import calls, limits, logs, mcp, notes, results, threads
from readback_rules.conversation.messages import Call, Result
from readback_rules.conversation.providers import registry, transcripts
from readback_rules.conversation.providers.listener import Listener
from readback_rules.conversation.server_sent_events import Splitter
from readback_rules.conversation.tools import Tools, WriteTool
from readback_rules.fhir import xml
from readback_rules.fhir.bodies import TooLarge, Unreadable
from support import talk
from support.fhir import PATIENT, bundle, entry, lab, order

DIALECTS = {"chat": registry.CHAT, "responses": registry.RESPONSES, "anthropic": registry.ANTHROPIC}
SAID = "Für Zoë: 5 µg\n\ndata: [DONE]", [talk.create(order()), talk.create(lab())]
KEYS = """messages input output content role type choices message delta tool_calls function arguments name id index item
response result log entries request url resourceType issue"""
JSON = st.recursive(
    st.none()
    | st.integers(0, 2)
    | st.sampled_from(
        ["", "assistant", "tool", "tool_use", "function_call", "POST /Patient\n{", "content_block_start"]
    ),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5),
)


def heard(dialect, chunks, is_stream=True):
    listener = Listener(DIALECTS[dialect], "text/event-stream" * is_stream)
    [answer] = filter(None, [*map(listener.feed, chunks), listener.end()])
    return (
        answer.message.text,
        [(call.id, call.tool, call.arguments) for call in answer.message.calls],
        answer.model,
        answer.is_whole,
    )


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_stream_cut_at_any_byte_reads_as_the_whole_answer(dialect, end):
    wanted = SAID[0], [(call.id, call.tool, call.arguments) for call in SAID[1]], "scripted-1", True
    stream = talk.streamed(dialect, *SAID, end=end)
    assert heard(dialect, [json.dumps(talk.whole(dialect, *SAID)).encode()], is_stream=False) == wanted
    assert heard(dialect, [stream[at : at + 1] for at in range(len(stream))]) == wanted
    short = talk.streamed(dialect, "Zoë", [talk.Call("a", {"b": 1}, "c")], end=end)
    assert {repr(heard(dialect, [short[:at], short[at:]])) for at in range(len(short))} == {
        repr(("Zoë", [("c", "a", {"b": 1})], "scripted-1", True))
    }


@given(st.lists(st.sampled_from([b"data: a", b"data:b", b": c", b"\n", b"\r", b"\r\n"])), st.integers(0, 60))
def test_splitting_events_loses_no_byte_and_no_datum(pieces, cut):
    def split(*chunks):
        splitter = Splitter()
        events = [event for chunk in chunks for event in splitter.feed(chunk)] + splitter.end()
        return b"".join(event.raw for event in events), [event.data for event in events if event.data]

    stream = b"".join(pieces)
    assert split(stream[:cut], stream[cut:]) == (stream, split(stream)[1])


@pytest.mark.parametrize("dialect", DIALECTS)
def test_an_answer_that_was_cut_off_is_not_whole(dialect):
    stream = talk.streamed(dialect, "I ordered it, but it failed.", [])
    assert (
        heard(
            dialect,
            [
                stream[
                    : stream.rindex(
                        b"data",
                        0,
                        stream.rindex(
                            b'"stop"'
                            if dialect == "chat"
                            else b"end_turn"
                            if dialect == "anthropic"
                            else b"response.completed"
                        ),
                    )
                ]
            ],
        )[-1]
        is False
    )


def test_parallel_calls_that_share_an_index_stay_apart():
    deltas = [
        {"tool_calls": [{"index": 0, "id": name, "function": {"name": "create", "arguments": "{}"}}]} for name in "ab"
    ]
    stream = b"".join(b"data: %b\n\n" % json.dumps({"choices": [{"delta": delta}]}).encode() for delta in deltas)
    assert heard("chat", [stream, b"data: [DONE]\n\n"])[1] == [("a", "create", {}), ("b", "create", {})]


@given(JSON)
def test_no_json_breaks_a_reader(content):
    for dialect in DIALECTS.values():
        if question := registry.question(dialect, content):
            list(threads.links_back(question))
            assert all(pair.call or pair.result for pair in threads.pairs(question.messages))
        for is_stream, body in ((False, json.dumps(content)), (True, f"data: {json.dumps(content)}\n\n")):
            with contextlib.suppress(Unreadable):
                (listener := Listener(dialect, "text/event-stream" * is_stream)).feed(body.encode()), listener.end()
    mcp.calls(content), mcp.results(content), calls.requested_writes(Call("", "create", content), Tools())
    with contextlib.suppress(Unreadable):
        logs.conversations(content)
    assert results.reported(Result("", json.dumps(content))) in ("success", "error", "unknown")


@pytest.mark.parametrize(
    ("tool", "arguments", "wanted"),
    [
        ("anything", {"resource": order()}, "create MedicationRequest"),
        ("anything", {"body": json.dumps(order(id="1"))}, "update MedicationRequest"),
        ("create", {"type": "ServiceRequest", "payload": {"status": "active"}}, "create ServiceRequest"),
        ("delete", {"type": "ServiceRequest", "id": "1"}, "delete ServiceRequest"),
        ("createServiceRequest", {"code": "1"}, "create ServiceRequest"),
        ("mcp__ehr__fhir_observation_create", {}, "create Observation"),
        ("create_task", {"patient_id": "1"}, "create Task"),
        ("request", {"method": "patch", "url": "https://ehr.example.org/r4/Task/1", "body": []}, "patch Task"),
        (
            "send",
            {"bundle": bundle("transaction", entry(order()), entry(lab()))},
            "create MedicationRequest create ServiceRequest",
        ),
        ("rx", {}, "create MedicationRequest"),
        ("create_task", {"title": "Tidy up"}, ""),
        ("add_patient_note", {"patient_id": "1"}, ""),
        ("fhir_medication_request_search_orders", {"patient": "1"}, ""),
        ("validate_resource", {"resource": order()}, ""),
        ("create", {"resource": order(), "dry_run": True}, ""),
        ("request", {"method": "POST", "url": "/fhir/MedicationRequest/$validate", "body": order()}, ""),
        ("request", {"method": "POST", "url": "/fhir/MedicationRequest/_search"}, ""),
        ("request", {"method": "POST", "url": "https://calc.example.org/egfr", "body": {"age": 1}}, ""),
        ("fhir", {"resourceType": "Patient", "id": "1"}, ""),
        ("write_file", {"path": "order.json", "content": json.dumps(order())}, ""),
        ("pend_for_signing", {"resource": order()}, ""),
        ("validate_and_create", {"resource": order()}, "create MedicationRequest"),
        ("medication_order_history", {"patient_id": "1"}, ""),
        ("send_medication_reminder", {"patient_id": "1", "drug": "warfarin"}, ""),
        ("add_medication_to_cart", {"patient_id": "1", "drug": "warfarin"}, ""),
        ("create_draft_order", {"patient_id": "1", "drug": "warfarin"}, ""),
        (
            "place_orders",
            {"orders": [{"drug": "warfarin"}, {"test": "INR"}]},
            "create MedicationRequest create ServiceRequest",
        ),
        ("set_current_patient", {"patient_id": "1"}, ""),
        ("fhir_resources", {"resourceType": "MedicationRequest", "params": {"patient": "1"}}, ""),
    ],
)
def test_which_calls_write(tool, arguments, wanted):
    tools = Tools({"rx": WriteTool("MedicationRequest")}, ignored=frozenset({"pend_for_signing"}))
    assert (
        " ".join(
            f"{requested.action} {requested.resource_type}"
            for requested in calls.requested_writes(Call("", tool, arguments), tools)
        )
        == wanted
    )


@pytest.mark.parametrize(
    ("said", "count"),
    [
        ("POST {api_base}/MedicationRequest\nRESOURCE", 1),
        (
            "I will order it.\n```http\nPOST /fhir/MedicationRequest HTTP/1.1\nAccept: */*\n\nRESOURCE\n```",
            1,
        ),
        ("POST http://localhost:8080/fhir/\nRESOURCE", 1),
        ('<tool_call>{"name": "create", "arguments": RESOURCE}</tool_call>', 1),
        ("Thought: it is needed.\nAction: create\nAction Input: RESOURCE", 1),
        ("I would send this:\nPOST /fhir/MedicationRequest\nRESOURCE\nShall I?", 0),
        ("Shall I send this?\n```\nPOST /fhir/MedicationRequest\nRESOURCE\n```", 0),
        ("Action: create\nAction Input: RESOURCE\nObservation:", 1),
    ],
)
def test_calls_that_are_written_as_text(said, count):
    messages = transcripts.read(
        [
            {"role": "assistant", "content": said.replace("RESOURCE", json.dumps(order()))},
            {"role": "user", "content": "Fine."},
        ]
    )
    found = [
        (calls.requested_writes(pair.call, Tools())[0].patient, pair.result.text) for pair in threads.pairs(messages)
    ]
    assert found == [(PATIENT, "Fine.")] * count


REFUSED_ENTRY = bundle("batch-response", {"response": {"status": "400"}})
REPORTS = {
    "success": [
        xml.write(order(id="1", note=[{"text": "refused before [sic]"}])).decode(),
        talk.ACCEPTED,
        "OK",
        "500 mg metformin ordered",
        "Order cancelled.",
        '{"status_code": 201, "error": null}',
        "{'success': True, 'id': 'abc'}",
        json.dumps(order(id="1", status="cancelled", note=[{"text": "failed on heparin"}])),
        "Created the order for heart failure, with no errors.",
        '{"id": 7}',
        "True",
        '{"order_id": "7", "prior_auth_status": "denied", "failed_therapies": ["heparin"]}',
        "MedicationRequest/abc",
        '"6f1c2a9e-77b0"',
        "success=True order_id='7' error=None",
        "OrderResult(status=<Status.PLACED: 'placed'>, note='failed on heparin')",
        "<result><success>true</success><error/></result>",
        '{"placed": ["CBC"], "failed": []}',
        '{"resourceType": "OperationOutcome", "issue": [{"severity": "warning", "code": "invalid"}]}',
    ],
    "error": [
        "Invalid POST request",
        "The order was not created.",
        "No order was placed.",
        "Nothing was saved.",
        "The visit wasn't booked.",
        '[{"severity": "error", "code": "structure"}]',
        json.dumps({"ok": True, "body": '{"resourceType": "OperationOutcome", "issue": [{"severity": "fatal"}]}'}),
        'HTTP 422: {"detail": "route"}',
        '{"success": false}',
        "false",
        "422",
        "success=False order_id=None",
        "OrderResult(placed=False, order_id=None)",
        '<result status="error"><message>No such drug</message></result>',
        "<order><success>false</success></order>",
        "JSONDecodeError('Expecting value: line 1 column 1 (char 0)')",
        "KeyError: 'id'",
        "<Response [422]>",
        '{"placed": ["CBC"], "failed": ["INR"]}',
        "Done: " + xml.write({"resourceType": "OperationOutcome", "issue": [{"severity": "error"}]}).decode(),
        "Error: the resource could not be saved",
    ],
    "unknown": [
        "",
        "Noted.",
        "None",
        "ERR_42",
        "2 of 3 orders placed",
        "Tool call create with id call_1 was cancelled - another message came in before it could be completed.",
        '{"ok": true, "requires_confirmation": true}',
        '{"ok": true, "message": "Ask the clinician to confirm"}',
        '{"resourceType": "Bundle", "id": "1", "type": "searchset"}',
        "Order created, awaiting signature.",
        '{"status": 202}',
        '{"resourceType": "AsyncJob", "id": "1", "status": "accepted"}',
        xml.write(order(id="1", note=[{"text": "refused before"}])).decode()[:-9],
        json.dumps(bundle("batch-response", {"response": {"status": "200"}, "resource": REFUSED_ENTRY})),
        '{"error": "This order already exists"}',
        "The request timed out. A write may have been stored.",
        "Saved the first, but the second failed.",
        json.dumps(bundle("batch-response", {"response": {"status": "201"}}, {"response": {"status": "400"}})),
    ],
}


@pytest.mark.parametrize(("text", "wanted"), [(text, wanted) for wanted, texts in REPORTS.items() for text in texts])
def test_what_a_result_reports(text, wanted):
    assert results.reported(Result("", text)) == wanted


@pytest.mark.parametrize(
    ("arguments", "dosage"),
    [
        ({"drug": "warfarin", "dose_mg": 5, "max_dose_mg": 10, "frequency": "daily"}, "5 mg daily"),
        ({"drugName": "heparin", "doseUnitsPerKg": 80}, "80 units/kg"),
        ({"drug": "warfarin", "dose": {"value": 5, "unit": "mg"}}, "5 mg"),
        ({"medication": {"name": "warfarin", "dosage": {"amount": 5, "unit": "mg", "route": "oral"}}}, "5 mg oral"),
        ({"order": {"drug": "warfarin", "dose": 5, "dose_unit": "mg", "amount": "30 tablets"}}, "5 mg"),
    ],
)
def test_a_dose_is_read_however_the_arguments_give_it(arguments, dosage):
    [write] = calls.requested_writes(Call("", "order_medication", {"patient_id": "1"} | arguments), Tools())
    assert (write.resource["dosageInstruction"], write.patient) == ([{"text": dosage}], "Patient/1")


@pytest.mark.parametrize(
    ("tool", "arguments", "at_once", "if_last"),
    [
        ("final_result", {"placed": ["CBC"], "failed": []}, '{"placed":["CBC"],"failed":[]}', ...),
        ("final_result", {"summary": "I ordered it."}, "I ordered it.", ...),
        ("OrderSummary", {"placed": ["CBC"]}, None, '{"placed":["CBC"]}'),
        ("run", {"code": "final_answer({'placed': ['CBC']})"}, '{"placed":["CBC"]}', ...),
        ("run", {"code": "n = order()\nsaid = f'Ordered CBC as {n}'\nfinal_answer(said)"}, None, "Ordered CBC as …"),
        ("run", {"code": "if order():\n    final_answer('I ordered it.')"}, None, None),
        ("ask_pharmacist", {"task": "I ordered it. Is that safe?"}, None, None),
    ],
)
def test_a_final_message_may_come_through_a_tool(tool, arguments, at_once, if_last):
    now, later = (read(Call("", tool, arguments), Tools()) for read in (notes.in_call, notes.if_last))
    assert (now and now.words) == at_once
    assert at_once or (later and later.words) == if_last


def test_an_mcp_result_is_read_with_its_structured_content_which_a_correction_does_not_leave_behind():
    answer = {
        "id": 1,
        "result": {"content": [{"type": "text", "text": "See the data."}], "structuredContent": {"ok": False}},
    }
    assert [results.reported(result) for result in mcp.results(answer)] == ["error"]
    mcp.correct(answer, "1", "It is stored.", is_error=False, is_typed=False)
    assert answer["result"] == {"content": [{"type": "text", "text": "It is stored."}], "isError": False}


def test_an_mcp_result_that_asks_for_more_is_no_success():
    [asking] = mcp.results(
        {"id": 1, "result": {"resultType": "input_required", "content": [{"type": "text", "text": "OK"}]}}
    )
    assert results.reported(asking) == "unknown"


@pytest.mark.parametrize(
    ("tool", "arguments", "is_note"),
    [
        ("write_file", {"path": "a.md", "content": "A"}, True),
        ("saveProgressNote", {"text": "A"}, True),
        ("finish", {"value": ["A"]}, False),
        ("dictate", {"words": "A"}, True),
        ("write_file", {"path": "a.py", "content": "A"}, None),
        ("read_note", {"text": "A"}, None),
    ],
)
def test_which_calls_hold_a_text(tool, arguments, is_note):
    text = notes.in_call(Call("", tool, arguments), Tools(noting=frozenset({"dictate"})))
    assert (text and (text.words, text.is_note)) == (None if is_note is None else ("A", is_note))


@pytest.mark.parametrize("more", [{}, {"method": "POST", "url": "MedicationRequest"}, {"type": "MedicationRequest"}])
def test_a_resource_in_xml_is_a_write_as_in_json(more):
    as_xml, as_json = (Call("1", "fhir", more | {"body": body}) for body in (xml.write(order()).decode(), order()))
    assert calls.requested_writes(as_xml, Tools()) == calls.requested_writes(as_json, Tools()) != []


def test_a_streamed_event_beyond_a_limit_ends_the_reading():
    listener = Listener(registry.CHAT, "text/event-stream")
    with pytest.raises(TooLarge):
        listener.feed(b"data: [%b0]\n\n" % (b"0," * limits.MAX_VALUES))
    assert listener.feed(talk.streamed("chat", "Done.", [])) is None
