"""What the three signals share: names, the resource, OTLP exporters, and the ids of a write's span."""

import asyncio
import hashlib
import importlib
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from opentelemetry.context import Context
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.trace import SpanContext, TraceFlags, get_current_span
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from readback_rules.events import exchange_of

T = TypeVar("T")

SCOPE = "readback"
# The GenAI conventions are still in development, so their names are kept in this one place.
EVALUATION = "gen_ai.evaluation.result"
EVALUATION_NAME = "gen_ai.evaluation.name"
EVALUATION_LABEL = "gen_ai.evaluation.score.label"
EVALUATION_SCORE = "gen_ai.evaluation.score.value"
AGENT = "gen_ai.agent.name"
AGENT_VERSION = "gen_ai.agent.version"

REFUSED = "the OTLP endpoint did not take them"
PROTOCOLS = {"http/protobuf": "http", "grpc": "grpc"}
_CLASSES = {"traces": ("trace", "Span"), "logs": ("log", "Log"), "metrics": ("metric", "Metric")}


def resource(version: str) -> Resource:
    ours = {"service.name": "readback", "service.version": version, "service.instance.id": str(uuid.uuid4())}
    return Resource.create(ours).merge(OTELResourceDetector().detect())


def exporter(signal: str, protocol: str) -> Any:
    """Return an OTLP exporter that takes its settings from the environment. Raise ImportError if none is installed."""
    module, name = _CLASSES[signal]
    found = importlib.import_module(f"opentelemetry.exporter.otlp.proto.{PROTOCOLS[protocol]}.{module}_exporter")
    make = getattr(found, f"OTLP{name}Exporter")
    if signal == "metrics" or protocol == "grpc":
        return make()
    import requests

    def refuse_redirect(response: requests.Response, **_: Any) -> None:
        if 300 <= response.status_code < 400:  # the exporter would count a redirect to a sign-in page as delivered
            response.status_code = 400

    session = requests.Session()
    session.hooks["response"].append(refuse_redirect)
    return make(session=session)


async def in_background(work: Callable[[], T]) -> T:
    """Run blocking work on a daemon thread, so that an unresponsive collector cannot delay Readback's exit."""
    done: Future[T] = Future()

    def run() -> None:
        if done.set_running_or_notify_cancel():
            try:
                done.set_result(work())
            except Exception as error:
                done.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(done)


def agent_context(traceparent: str | None) -> Context:
    return TraceContextTextMapPropagator().extract({"traceparent": traceparent or ""}, Context())


def span_of(write: str, traceparent: str | None) -> SpanContext:
    """Derive a write's span from its id, so that a verdict sent after a restart still points at that span."""
    parent = get_current_span(agent_context(traceparent)).get_span_context()
    trace_id = parent.trace_id if parent.is_valid else hashed_id(exchange_of(write), 16)
    flags = parent.trace_flags if parent.is_valid else TraceFlags(TraceFlags.SAMPLED)
    return SpanContext(trace_id, hashed_id(f"span {write}", 8), is_remote=False, trace_flags=flags)


def attributes(write: str, action: str, resource_type: str, agent: str, agent_version: str) -> dict[str, Any]:
    found = {"readback.write.id": write, "readback.action": action, "readback.resource_type": resource_type}
    return {name: value for name, value in (found | {AGENT: agent, AGENT_VERSION: agent_version}).items() if value}


def hashed_id(name: str, size: int) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:size])
