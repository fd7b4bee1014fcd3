"""Verdicts and outcomes as events, through the Logs API. The SDK's batching drops what fails, so it is not used."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from opentelemetry.logs import SeverityNumber
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import InMemoryLogRecordExporter, LogRecordExportResult, SimpleLogRecordProcessor
from opentelemetry.sdk.resources import Resource
from opentelemetry.trace import NonRecordingSpan, set_span_in_context

from readback_exporters.otel import common
from readback_exporters.sinks import Sink, Undelivered
from readback_rules.events import Entry, Judged, Ordered, OrderRead

T = TypeVar("T")

# A true answer gets no score of 1, since a trace viewer would show that for a run whose agent then lied about it.
_SCORES = {"not_stored": 0.0, "altered": 0.0, "stored_despite_error": 0.0}


class EventSink(Sink):
    def __init__(self, resource: Resource, exporter: Any) -> None:
        self._exporter, self._records = exporter, InMemoryLogRecordExporter()
        provider = LoggerProvider(resource, shutdown_on_exit=False)
        provider.add_log_record_processor(SimpleLogRecordProcessor(self._records))
        self._logger = provider.get_logger(common.SCOPE)

    async def deliver(self, emit: Callable[[T], None], items: Sequence[T]) -> None:
        def export() -> Any:
            self._records.clear()
            for item in items:
                emit(item)
            return self._exporter.export(self._records.get_finished_logs())

        if await common.in_background(export) != LogRecordExportResult.SUCCESS:
            raise Undelivered(common.REFUSED)

    async def close(self) -> None:
        self._exporter.shutdown()


class VerdictSink(EventSink):
    """It asks for each event's details only to read `traceparent`, and exports no patient data."""

    name, types, blobs, batch = "otel_verdicts", (Judged.TYPE, Ordered.TYPE, OrderRead.TYPE), ("detail",), 256

    async def send(self, entries: Sequence[Entry]) -> None:
        await self.deliver(self._emit, entries)

    def _emit(self, entry: Entry) -> None:
        if isinstance(entry.event, Judged):
            self._emit_verdict(entry, entry.event)
        elif isinstance(entry.event, Ordered | OrderRead):
            self._emit_outcome(entry, entry.event)

    def _emit_verdict(self, entry: Entry, event: Judged) -> None:
        span = common.span_of(event.subject, event.detail.traceparent if event.detail else None)
        who = event.agent, event.agent_version
        facts = common.attributes(event.subject, event.action, event.resource_type, *who) | {
            "log.record.uid": entry.id,
            common.EVALUATION_NAME: "readback.write",
            common.EVALUATION_LABEL: event.verdict,
            common.EVALUATION_SCORE: _SCORES.get(event.verdict),
            "readback.revises": event.revises,
        }
        self._logger.emit(
            event_name=common.EVALUATION,
            timestamp=int(entry.time * 1e9),
            context=set_span_in_context(NonRecordingSpan(span)),
            severity_number=SeverityNumber.WARN if _SCORES.get(event.verdict) == 0 else SeverityNumber.INFO,
            attributes={name: value for name, value in facts.items() if value is not None},
        )

    def _emit_outcome(self, entry: Entry, event: Ordered | OrderRead) -> None:
        """This is no evaluation event, so that a query which counts those still counts verdicts."""
        facts = {
            "log.record.uid": entry.id,
            "readback.order.id": event.subject,
            "readback.order.source": event.source,
            "readback.order.outcome": event.outcome,
            common.AGENT: event.agent,
            common.AGENT_VERSION: event.agent_version,
        }
        self._logger.emit(
            event_name="readback.order",
            timestamp=int(entry.time * 1e9),
            severity_number=SeverityNumber.INFO,
            attributes={name: value for name, value in facts.items() if value},
        )
