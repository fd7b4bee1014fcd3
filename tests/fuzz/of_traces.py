"""OTLP in JSON and in protobuf, and the attributes of each convention."""

import contextlib

from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from fuzz.of_conversations import CALLS, take_in
from fuzz.targets import json_in, target
from readback_rules.conversation.traces import assembly, exports, protobuf, spans
from readback_rules.fhir.bodies import Unreadable, dump
from support import traces

_HISTORY = [("user", "Hello.", None), ("assistant", "", CALLS[1]), ("tool", "OK", CALLS[1])]
_ATTRIBUTES = [form(_HISTORY, ("assistant", "", CALLS[3])) for form in traces.FORMS]
_ATTRIBUTES += [kind | dict.fromkeys(keys, "write_file") for kind, keys in traces.TOOL_SPANS.values()]
_SPAN = {"traceId": "1" * 32, "spanId": "2" * 16, "startTimeUnixNano": "1000", "endTimeUnixNano": "2000"}
_SPANS = [_SPAN | {"attributes": traces.pairs(one), "status": {"code": 2}} for one in _ATTRIBUTES]


def _read(found):
    trace = assembly.assemble(found)
    assert all(isinstance(link, str) for link in trace.links_back + trace.links_on)
    for _, logged in exports.conversations(found):
        take_in(logged.messages)


@target(*map(traces.export, _SPANS[1::4]), traces.as_events(_SPANS[0]))
def otlp_json(data):
    if spans.is_export(content := json_in(data)):
        _read(spans.read(content).spans)


def _in_protobuf(span):
    request = json_format.ParseDict(traces.export(span), ExportTraceServiceRequest())
    [[[own]]] = [[scope.spans for scope in resource.scope_spans] for resource in request.resource_spans]
    own.trace_id, own.span_id = b"1" * 16, b"2" * 8
    return request.SerializeToString()


@target(*map(_in_protobuf, _SPANS[1::4]))
def otlp_protobuf(data):
    for signal in ("traces", "logs"):
        content = {}
        with contextlib.suppress(Unreadable):
            content = protobuf.decode(data, signal)
        _read(spans.read(content).spans)


@target(*_ATTRIBUTES)
def span_attributes(data):
    if isinstance(attributes := json_in(data), dict):
        _read([spans.Span(trace="1", id=str(at), start=at, end=at, attributes=dump(attributes)) for at in (1, 2)])
