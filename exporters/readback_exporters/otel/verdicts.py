"""Verdicts as evaluation events, through the Logs API. The SDK's batching drops what fails, so it is not used."""

from collections.abc import Sequence
from typing import Any

from opentelemetry.logs import SeverityNumber
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import InMemoryLogRecordExporter, LogRecordExportResult, SimpleLogRecordProcessor
from opentelemetry.sdk.resources import Resource
from opentelemetry.trace import NonRecordingSpan, set_span_in_context

from readback_exporters.otel import common
from readback_exporters.sinks import Sink, Undelivered
from readback_rules.events import Entry, Judged

# 1 if the server's answer was true, and 0 if not. `unverifiable` and `no_effect` could be either, so have no score.
_SCORES = {"confirmed": 1.0, "rejected": 1.0, "not_stored": 0.0, "altered": 0.0, "stored_despite_error": 0.0}


class VerdictSink(Sink):
    """It asks for each event's details only to read `traceparent`, and exports no patient data."""

    name, types, blobs, batch = "otel_verdicts", (Judged.TYPE,), ("detail",), 256

    def __init__(self, resource: Resource, exporter: Any) -> None:
        self._exporter, self._records = exporter, InMemoryLogRecordExporter()
        provider = LoggerProvider(resource, shutdown_on_exit=False)
        provider.add_log_record_processor(SimpleLogRecordProcessor(self._records))
        self._logger = provider.get_logger(common.SCOPE)

    async def send(self, entries: Sequence[Entry]) -> None:
        if await common.in_background(lambda: self._export(entries)) != LogRecordExportResult.SUCCESS:
            raise Undelivered("the OTLP endpoint did not take them")

    async def close(self) -> None:
        self._exporter.shutdown()

    def _export(self, entries: Sequence[Entry]) -> Any:
        self._records.clear()
        for entry in entries:
            event = entry.event
            assert isinstance(event, Judged)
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
        return self._exporter.export(self._records.get_finished_logs())
