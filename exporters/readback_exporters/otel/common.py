"""What the three signals share: names, the resource, OTLP exporters, and the ids of a write's span."""

import hashlib
import importlib
import uuid
from typing import Any

from opentelemetry.context import Context
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.trace import SpanContext, TraceFlags, get_current_span
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from readback_rules.events import exchange_of

SCOPE = "readback"
# The GenAI conventions are still in development, so their names stand here alone.
EVALUATION = "gen_ai.evaluation.result"
EVALUATION_NAME = "gen_ai.evaluation.name"
EVALUATION_LABEL = "gen_ai.evaluation.score.label"
EVALUATION_SCORE = "gen_ai.evaluation.score.value"
AGENT = "gen_ai.agent.name"
AGENT_VERSION = "gen_ai.agent.version"

PROTOCOLS = {"http/protobuf": "http", "grpc": "grpc"}
_CLASSES = {"traces": ("trace", "Span"), "logs": ("log", "Log"), "metrics": ("metric", "Metric")}


def resource(version: str) -> Resource:
    ours = {"service.name": "readback", "service.version": version, "service.instance.id": str(uuid.uuid4())}
    return Resource.create(ours).merge(OTELResourceDetector().detect())


def exporter(signal: str, protocol: str) -> Any:
    """It reads its endpoint, headers, certificates and timeout from the environment. May raise ImportError."""
    module, name = _CLASSES[signal]
    found = importlib.import_module(f"opentelemetry.exporter.otlp.proto.{PROTOCOLS[protocol]}.{module}_exporter")
    return getattr(found, f"OTLP{name}Exporter")()


def agents_context(traceparent: str | None) -> Context:
    return TraceContextTextMapPropagator().extract({"traceparent": traceparent or ""}, Context())


def span_of(write: str, traceparent: str | None) -> SpanContext:
    """It derives from the write's id, so a verdict that is sent after a restart still points at its span."""
    parent = get_current_span(agents_context(traceparent)).get_span_context()
    trace_id = parent.trace_id if parent.is_valid else _number(exchange_of(write), 16)
    flags = parent.trace_flags if parent.is_valid else TraceFlags(TraceFlags.SAMPLED)
    return SpanContext(trace_id, _number(f"span {write}", 8), is_remote=False, trace_flags=flags)


def attributes(write: str, action: str, resource_type: str, agent: str, agent_version: str) -> dict[str, Any]:
    found = {"readback.write.id": write, "readback.action": action, "readback.resource_type": resource_type}
    return {name: value for name, value in (found | {AGENT: agent, AGENT_VERSION: agent_version}).items() if value}


def _number(name: str, size: int) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:size])
