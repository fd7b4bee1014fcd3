"""The OTLP receiver's side of the protocol, and its limits."""

import base64
import gzip
import json
import re

import pytest
from google.protobuf import json_format
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2

from readback_proxy.taps import otlp, waiting_traces
from readback_rules.conversation.traces import protobuf, spans
from support import traces
from support.fhir import order
from support.product import ANY_PORT, until
from support.traces import JSON, Traced, as_events, export, post

PROTOBUF = {"Content-Type": "application/x-protobuf"}


@pytest.fixture
async def receiver(start, ehr, monkeypatch):
    monkeypatch.setattr(waiting_traces, "QUIET", 0)
    return await start(ehr.base, otlp_listen=ANY_PORT)


def in_protobuf(content):
    """As the protobuf library writes it. Its JSON has ids in base64."""
    written = re.sub(
        r'(?<=Id": ")\w+', lambda found: base64.b64encode(bytes.fromhex(found[0])).decode(), json.dumps(content)
    )
    kind = ExportLogsServiceRequest if "resourceLogs" in content else trace_service_pb2.ExportTraceServiceRequest
    return json_format.Parse(written, kind()).SerializeToString()


async def test_protobuf_is_read_as_its_json_is():
    agent = await Traced(form=traces.gen_ai_structured).order(order(-5), None)
    agent.spans[0] |= {"status": {"code": 2, "message": "No."}, "droppedAttributesCount": 2, "name": "chat", "flags": 1}
    agent.spans[1] |= {"attributes": [], "events": [{"name": traces.EVENT, "attributes": agent.spans[1]["attributes"]}]}
    for signal, content in (
        ("traces", export(*agent.spans, resource={"readback.run": "é"})),
        ("logs", as_events(agent.spans[0])),
    ):
        read = spans.read(protobuf.decode(in_protobuf(content), signal))
        assert read == spans.read(content)
        assert (read.ignored, read.malformed) == (0, 0)


async def test_protobuf_in_gzip_is_answered_in_protobuf_with_what_was_rejected(receiver):
    agent = await Traced(receiver).order(order(), "reject")
    old = (await Traced(skew=-4000).order(order(), None)).spans[0]
    body = gzip.compress(in_protobuf(export(*agent.spans, old, agent.spans[0] | {"spanId": "00" * 8})))
    answer = await post(receiver, body, headers=PROTOBUF | {"Content-Encoding": "gzip"})
    assert (answer.status, answer.headers["Content-Type"]) == (200, PROTOBUF["Content-Type"])
    assert trace_service_pb2.ExportTraceServiceResponse.FromString(answer.body).partial_success.rejected_spans == 2
    assert await receiver.alarms() == ["critical false_success", "warning unverifiable"]
    assert await receiver.metric("received_spans_total", reading="rejected") == 2


def nested(levels):
    value = b""
    for tag in (b"\x0a", b"\x2a") * levels + (b"\x12", b"\x0a", b"\x0a", b"\x0a"):
        value = tag + bytes([len(value) & 0x7F | 0x80, len(value) >> 7]) + value
    return value


async def test_a_bad_request_is_refused_counted_and_reported(receiver, monkeypatch):
    monkeypatch.setattr(protobuf, "MAX_FIELDS", 1000)
    refused = [
        (400, b"{", JSON),
        (400, b'{"resourceSpansV2": []}', JSON),
        (400, b"\x0a\x05ab", PROTOBUF),
        (400, b"{}", JSON | {"Content-Encoding": "gzip"}),
        (413, b"[" * 500 + b"]" * 500, JSON),
        (413, gzip.compress(bytes(2**25 + 1), 1), PROTOBUF | {"Content-Encoding": "gzip"}),
        (413, b"\x0a\x00" * 1001, PROTOBUF),
        (413, nested(100), PROTOBUF),
        (415, b"{}", {"Content-Type": "text/plain"}),
    ]
    for status, body, headers in refused:
        answer = await post(receiver, body, headers=headers)
        message = answer.json["message"] if answer.json else Status.FromString(answer.body).message
        assert (answer.status, message[:9]) == (status, "The body ")
    assert await receiver.metric("tap_requests_total", tap="otlp", reading="not_understood") == len(refused)
    assert set(await receiver.alarms()) == {"warning unverifiable"}
    assert (await post(receiver, {}, "metrics")).status == 404


async def test_other_spans_and_empty_exports_leave_no_mark(receiver):
    agent = Traced(receiver)
    agent.span({"http.request.method": "GET"})
    agent.span({"gen_ai.operation.name": "embeddings"})
    agent.span({"gen_ai.operation.name": "invoke_agent", "gen_ai.output.messages": "[]"})
    await agent.send()
    assert (await post(receiver, b"", "logs", PROTOBUF)).status == 200
    assert await receiver.items("runs") == []
    assert await receiver.metric("received_spans_total", reading="ignored") == 3


async def test_a_sender_is_asked_to_retry_while_too_much_waits(receiver, monkeypatch):
    agent = await Traced(receiver).order(order(), "reject")
    with monkeypatch.context() as patch:
        patch.setattr(otlp, "MAX_AT_ONCE", 0)
        answer = await post(receiver, export(*agent.spans))
    assert (answer.status, answer.headers["Retry-After"]) == (503, "1")
    await agent.send(0)
    assert await receiver.items("runs") == []
    monkeypatch.setattr(waiting_traces, "MAX_BYTES", 100)
    await until(lambda: receiver.items("runs"))  # The partial trace makes room, and is not lost.
    await agent.send(1)
    assert await receiver.alarms() == ["critical false_success"]


async def test_passthrough_mode_accepts_spans_and_keeps_nothing(start, ehr):
    proxy = await start(ehr.base, otlp_listen=ANY_PORT, mode="passthrough")
    await (await Traced(proxy).order(order(), "reject")).send()
    assert b"warfarin" not in proxy.bytes_on_disk()
