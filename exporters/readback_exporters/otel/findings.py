"""Findings on the agent's own trace, as spans and as evaluation events.

What OTLP has delivered cannot be taken back, and a finding may come hours late. So no run is ever sent as a pass.
"""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from opentelemetry.logs import SeverityNumber
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import SpanExportResult
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import NonRecordingSpan, SpanContext, Status, StatusCode, TraceFlags, set_span_in_context

from readback_exporters.otel import common
from readback_exporters.otel.verdicts import EventSink
from readback_exporters.sinks import MarkSink, Undelivered
from readback_rules.events import Cleared, Entry, Event, Raised, Reviewed
from readback_rules.findings.marks import RUN, Mark

_SAMPLED = TraceFlags(TraceFlags.SAMPLED)
_BATCH = 512  # marks in one request
_NAMES = {"agent": common.AGENT, "agent_version": common.AGENT_VERSION, "url": "readback.url"}


class _FindingSink(MarkSink):
    types = Raised.TYPE, Cleared.TYPE, Reviewed.TYPE

    async def news(self, entries: Sequence[Entry]) -> list[Mark]:
        """Return the marks of the findings that began or ceased to stand, and those of their runs."""
        entries = [entry for entry in entries if _is_a_turn(entry.event)]
        findings = {entry.event.subject for entry in entries}
        found = await self.marks(entries) if entries else []
        return [mark for mark in found if (mark.label != "pass" if mark.name == RUN else mark.facts["id"] in findings)]

    def attributes(self, mark: Mark) -> dict[str, Any]:
        found = {_NAMES.get(name, f"{mark.name}.{name}"): value for name, value in self.facts(mark).items()}
        found |= {common.EVALUATION_NAME: mark.name, common.EVALUATION_LABEL: mark.label}
        return found | ({} if mark.score is None else {common.EVALUATION_SCORE: mark.score})


class FindingSpans(_FindingSink):
    """The spans are built whole, since the SDK's tracer would sample them, and drop those that cannot be sent."""

    name = "otel_findings"

    def __init__(self, resource: Resource, exporter: Any) -> None:
        self._resource, self._exporter = resource, exporter

    async def send(self, entries: Sequence[Entry]) -> None:
        spans = [self._span(mark) for mark in await self.news(entries) if mark.name != RUN]
        for start in range(0, len(spans), _BATCH):
            export = partial(self._exporter.export, spans[start : start + _BATCH])
            if await common.in_background(export) != SpanExportResult.SUCCESS:
                raise Undelivered(common.REFUSED)

    async def close(self) -> None:
        self._exporter.shutdown()

    def _span(self, mark: Mark) -> ReadableSpan:
        """It is dated like what it is about, or a late finding would stretch its trace by hours."""
        parent, kind, at = _parent(mark), mark.facts["kind"], int(mark.at * 1e9)
        is_error = mark.label == kind and mark.facts["severity"] != "info"
        return ReadableSpan(
            name=f"finding {kind}" if mark.label == kind else f"retracted {kind}",
            context=SpanContext(parent.trace_id, common.hashed_id(f"{mark.id} {mark.label}", 8), False, _SAMPLED),
            parent=parent if mark.span or mark.is_of_write else None,
            resource=self._resource,
            attributes=self.attributes(mark) | ({"error.type": kind} if is_error else {}),
            status=Status(StatusCode.ERROR, f"{mark.facts['severity']} {kind}") if is_error else Status(),
            start_time=at,
            end_time=at,
            instrumentation_scope=InstrumentationScope(common.SCOPE),
        )


class FindingEvents(_FindingSink, EventSink):
    name = "otel_scores"

    async def send(self, entries: Sequence[Entry]) -> None:
        found = await self.news(entries)
        for start in range(0, len(found), _BATCH):
            await self.deliver(self._emit, found[start : start + _BATCH])

    def _emit(self, mark: Mark) -> None:
        """It is dated when it is sent, so that the latest event with an id is the one that holds."""
        self._logger.emit(
            event_name=common.EVALUATION,
            timestamp=time.time_ns(),
            context=set_span_in_context(NonRecordingSpan(_parent(mark))),
            severity_number=SeverityNumber.WARN if mark.score == 0 else SeverityNumber.INFO,
            attributes=self.attributes(mark) | {"readback.evaluation.id": mark.id},
        )


def _is_a_turn(event: Event) -> bool:
    return not isinstance(event, Cleared | Reviewed) or event.state in ("retracted", "open")


def _parent(mark: Mark) -> SpanContext:
    """Without a trace of the agent's, this is Readback's own span for the write."""
    if mark.span is None:
        return common.span_of(mark.subject, None)
    return SpanContext(int(mark.span.trace, 16), int(mark.span.id, 16), True, _SAMPLED)
