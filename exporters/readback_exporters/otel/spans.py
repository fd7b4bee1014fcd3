"""A span for each write, under the agent's trace, and one for each of its reads. Spans that fail are not resent."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.trace import Link, SpanContext, SpanKind, StatusCode, set_span_in_context

from readback_exporters.otel import common

_MISREPORTS = ("not_stored", "altered", "stored_despite_error")


class TracedWrite(NamedTuple):
    """What a span says of a write. It has no URL, since that could name a patient."""

    write: str
    action: str
    resource_type: str
    agent: str
    agent_version: str
    verdict: str
    status: int | None
    traceparent: str | None
    began: float
    lasted: float
    reads: Sequence[tuple[bool, float, float, int]]  # is of the prior state; start and end, after `began`; status


class _Ids(RandomIdGenerator):
    """Gives a span the ids in `given`, since the SDK has no other way to choose them."""

    given: SpanContext | None = None

    def generate_span_id(self) -> int:
        return self.given.span_id if self.given else super().generate_span_id()

    def generate_trace_id(self) -> int:
        return self.given.trace_id if self.given else super().generate_trace_id()


class SpanExporter:
    def __init__(self, resource: Resource, exporter: Any) -> None:
        self._ids = _Ids()
        self._provider = TracerProvider(resource=resource, id_generator=self._ids, shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(exporter))
        self._tracer = self._provider.get_tracer(common.SCOPE)

    def export(self, traced: TracedWrite) -> None:
        def at(seconds: float) -> int:
            return int((traced.began + seconds) * 1e9)

        facts = common.attributes(*traced[:5]) | {"readback.verdict": traced.verdict} | _status(traced.status)
        self._ids.given = common.span_of(traced.write, traced.traceparent)
        parent, name = common.agent_context(traced.traceparent), f"{traced.action} {traced.resource_type}"
        span = self._tracer.start_span(name, parent, SpanKind.CLIENT, facts, start_time=at(0))
        self._ids.given = None
        if traced.verdict in _MISREPORTS:
            span.set_attribute("error.type", traced.verdict)
            span.set_status(StatusCode.ERROR)
        span.end(at(traced.lasted))

        within, links = set_span_in_context(span), [Link(span.get_span_context())]
        for is_earlier, began, ended, status in traced.reads:
            name = "read earlier state" if is_earlier else "follow-up read"
            self._tracer.start_span(name, within, SpanKind.CLIENT, _status(status), links, at(began)).end(at(ended))

    def close(self) -> None:
        """Send the last spans. This blocks."""
        self._provider.shutdown()


def _status(status: int | None) -> dict[str, int]:
    return {"http.response.status_code": status} if status else {}
