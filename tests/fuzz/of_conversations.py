"""Requests to models and their answers, MCP, calls written as text, tool results, notes and claims."""

import contextlib
import json
import struct
import zlib

from fuzz.targets import in_pieces, json_in, target
from readback_proxy.config.vocabulary import vocabulary
from readback_rules.claims import chart, extraction, reading
from readback_rules.claims.verify import rulings
from readback_rules.conversation import calls, evaluation, logs, mcp, notes, results, textual, threads
from readback_rules.conversation.messages import Message, Result
from readback_rules.conversation.providers import bedrock_invoke, gemini, ollama, registry
from readback_rules.conversation.providers.listener import Listener
from readback_rules.conversation.run_history import Record, Sent, Step
from readback_rules.conversation.server_sent_events import Splitter
from readback_rules.conversation.tools import Tools
from readback_rules.fhir.bodies import Unreadable, dump
from support import forms, talk
from support.fhir import PATIENT, order

DIALECTS = (registry.CHAT, registry.RESPONSES, registry.ANTHROPIC)
OTHERS = [forms.FORMS[name] for name in ("Gemini, as an array", "Ollama", "Bedrock Converse")]
TOOLS = Tools({}, frozenset(), frozenset())
FLAT = {"patient_reference": PATIENT, "medication_display": "warfarin", "dose_value": 5, "dose_unit": "mg", "days": 3}
CALLS = [
    talk.create(order(), id="call_0123456789abcdef"),
    talk.Call("fhir_medication_request_create", FLAT, "call_0"),
    talk.Call("http", {"method": "PUT", "url": "{base}/MedicationRequest/1", "body": {"status": "stopped"}}, "call_1"),
    talk.Call("write_file", {"path": "note.md", "content": "Plan: start warfarin."}, "call_2"),
]
_TRACE = {"baggage": "a=b"}
SENT = Sent(id="w", at=0, action="create", resource_type="MedicationRequest", resource=order(), verdict="not_stored")


def take_in(messages):
    """As the intake and the judge do."""
    steps = []
    for pair in threads.pairs(messages):
        if pair.call:
            dump(pair.call.arguments)
            calls.patients_in(pair.call.arguments)
            notes.in_call(pair.call, TOOLS)
            requested_writes = calls.requested_writes(pair.call, TOOLS)
            steps += [
                Step(
                    subject=str(len(steps)),
                    tool=pair.call.tool,
                    requested_writes=requested_writes,
                    since=None,
                    reported="success",
                )
            ]
        assert not pair.result or results.reported(pair.result) in ("success", "error", "unknown")
    steps = [step for step in steps if step.requested_writes]
    assert len(evaluation.evaluate(steps, [], [PATIENT], Record(writes=[SENT]), vocabulary()).results) == len(steps)
    notes.in_transcript(messages, TOOLS)


def _history(dialect, call):
    harness, said = talk.Talk(None, None, dialect), talk.whole(dialect, "I will.", [call])
    harness.history += said.get("output") or [said["choices"][0]["message"] if "choices" in said else said]
    harness.tell(call, talk.ACCEPTED)
    return {"model": "m", "system": "Be careful.", "input" if dialect == "responses" else "messages": harness.history}


@target(
    *(_history(dialect.name, call) for dialect in DIALECTS for call in CALLS),
    *(form.request("Go.", [(CALLS[1], talk.ACCEPTED)]) for form in OTHERS),
    [{"type": "ai", "data": {"content": "", "tool_calls": [{"name": "create", "args": FLAT, "id": "1"}]}}],
)
def question(data):
    content = json_in(data)
    for dialect in registry.DIALECTS:
        with contextlib.suppress(Unreadable):
            if found := registry.question(dialect, content):
                assert all(isinstance(link, str) for link in threads.links_back(found))
                take_in(found.messages)
    with contextlib.suppress(Unreadable):
        for logged in logs.conversations(content):
            take_in(logged.messages)


def _heard(dialect, media_type, pieces):
    listener = Listener(dialect, media_type)
    with contextlib.suppress(Unreadable):
        return next(filter(None, map(listener.feed, pieces)), None) or listener.end()
    return None


@target(
    *(talk.whole(dialect.name, "Done.", CALLS[:1]) for dialect in DIALECTS),
    *(form.whole("Done.", CALLS[1:2]) for form in OTHERS),
)
def whole_answer(data):
    for dialect in registry.DIALECTS:
        if found := _heard(dialect, "", [data]):
            take_in([found.message])


@target(*(form.stream("Done.", CALLS[3:])[1] for form in OTHERS), forms.chunks([{"type": "ping"}])[1])
def other_streams(data):
    """Also in a frame whose checksums are right, since a changed byte would never get past those."""
    types = ("application/x-ndjson", "application/json", forms.FRAMES, forms.FRAMES)
    for media_type, sent in zip(types, (data, data, data, _framed(data)), strict=True):
        for dialect in (gemini.DIALECT, ollama.DIALECT, bedrock_invoke.DIALECT):
            whole, split = (_heard(dialect, media_type, pieces) for pieces in ([sent], in_pieces(sent)))
            assert (whole and whole.message.as_kept()) == (split and split.message.as_kept())


def _framed(data):
    head = min(int.from_bytes(data[4:8]), len(data[12:]))
    start = struct.pack(">II", len(data[12:]) + 16, head)
    whole = start + struct.pack(">I", zlib.crc32(start)) + data[12:]
    return whole + struct.pack(">I", zlib.crc32(whole))


@target(
    *(talk.events(dialect.name, "Done.", CALLS[3:]) for dialect in DIALECTS),
    forms.gemini_events("Done.", CALLS[3:]),
    [forms.gemini_answer([{"functionCall": {"name": "a", "partialArgs": [{"jsonPath": "$.b[0]", "numberValue": 1}]}}])],
    [{kind: event} for kind, event in forms.converse_events("Done.", CALLS[3:])],
    [forms.ollama_whole("Done.", CALLS[3:])],
)
def answer_events(data):
    if isinstance(events := json_in(data), list):
        for dialect in registry.DIALECTS:
            if found := _heard(dialect, forms.EVENTS, [b"data: %b\n\n" % dump(event) for event in events]):
                take_in([found.message])


@target(
    *(talk.streamed(one.name, "Done.", [], end=end) for one, end in zip(DIALECTS, ("\r\n", "\r", "\n"), strict=True))
)
def event_stream(data):
    def split(pieces):
        splitter = Splitter()
        return [event for piece in pieces for event in splitter.feed(piece)] + splitter.end()

    whole, streamed = split([data]), split(in_pieces(data))
    assert b"".join(event.raw for event in streamed) == data
    assert [event.data for event in streamed if event.data] == [event.data for event in whole if event.data]
    for dialect in DIALECTS:
        _heard(dialect, forms.EVENTS, in_pieces(data))


@target(
    [
        {"id": 1, "method": "tools/call", "params": {"name": call.tool, "arguments": call.arguments, "_meta": _TRACE}}
        for call in CALLS
    ],
    {"id": "a", "result": {"content": [{"type": "text", "text": "OK"}], "structuredContent": {"result": {"ok": 1}}}},
    [{"id": 1, "error": {"message": "No."}}, {"id": 2, "result": {"tools": [{"name": "a", "outputSchema": {"a": 1}}]}}],
)  # fmt: skip
def mcp_message(data):
    content = json_in(data)
    mcp.typed_tools(content)
    take_in([Message("assistant", calls=[call for call, _ in mcp.calls(content)])])
    for result in mcp.results(content)[:3]:
        mcp.correct(content, result.call, "It is NOT in the record.", True, True)
        assert any(now.is_error and now.call == result.call for now in mcp.results(content))


@target(
    "Thought: order it.\nAction: POST http://ehr/fhir/MedicationRequest\n"
    f"Content-Type: a/b\n```json\n{json.dumps(order())}\n```",
    "<think>Look first.</think>\nGET /fhir/Patient?name=Ada\nDELETE {base}/MedicationRequest/1",
    f'<tool_call>{{"name": "order_drug", "arguments": {json.dumps(FLAT)}}}</tool_call>',
    f'```json\n{{"name": "create_prescription", "parameters": {json.dumps(FLAT)}}}\n```',
    f"Action: order_drug\nAction Input: {json.dumps(FLAT)}",
)  # fmt: skip
def written_call(data):
    textual.find_calls(messages := [Message("assistant", data.decode(errors="replace")), Message("user", "Done.")])
    take_in(messages)


@target(
    talk.ACCEPTED,
    'Error 422: {"resourceType": "OperationOutcome", "issue": [{"severity": "error", "diagnostics": "None placed"}]}',
    "{'success': True, 'status_code': 201, 'data': {'order_id': 7, 'needsApproval': False}}",
    {"resourceType": "Bundle", "type": "batch-response", "entry": [{"response": {"status": "201"}}]},
    {"status": "The call was cancelled", "message": "HTTP/1.1 500, with no errors", "isError": False},
)  # fmt: skip
def tool_result(data):
    assert results.reported(Result("", data.decode(errors="replace"), True)) in ("error", "unknown")


@target(
    {"resourceType": "DocumentReference", "content": [{"attachment": {"contentType": "text/html", "data": "YQ=="}}]},
    {"resourceType": "Composition", "section": [{"title": "Plan", "text": {"div": "<div>A &amp; B &#66;</div>"}}]},
    talk.whole("chat", '{"claims": [{"quote": "I ordered it", "stance": "done", "act": "order", "what": "it"}]}', []),
)  # fmt: skip
def note(data):
    if isinstance(resource := json_in(data), dict):
        notes.in_resource(resource).encode(errors="replace")
    with contextlib.suppress(Unreadable):
        extraction.claims(data.decode(errors="replace"), "I ordered it.", ["warfarin"])


@target(
    "I ordered warfarin 5 mg PO daily x 7 days and a CBC, but did not stop the aspirin; I'll refer her to cardiology.",
    "## Plan\n1. **Start** lisinopril 10-20 mg q12h PRN (if K < 5.0)\n   - [x] BMP in 2 weeks\n- [ ] Hold metformin",
    "| Order | Dose | Status |\n|---|---|---|\n| Insulin | 0.2 units/kg | placed |\n\nNo other orders were placed.",
    '<h2>Orders placed:</h2><ul><li>KCl 40 mEq IV over 4 h for Patient/1</li></ul> {"ordered": ["INR", "CT head"]}',
    "BP 118/77 was recorded. Increased furosemide from 20 to 1,000.5 mg b.i.d. Shall I book a visit on 3/4 at 9:30?",
)  # fmt: skip
def claims(data):
    known = vocabulary()
    for is_note in (False, True):
        found = reading.read(data.decode(errors="replace"), known, is_note).claims
        assert len(rulings.judge(found, [chart.item(order(), "stored", known, action="create")], known)) == len(found)
        dump(found)
