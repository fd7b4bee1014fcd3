"""Connects OpenTelemetry's three signals to the proxy. It is imported only if the environment asks for one."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from readback_exporters.otel import common
from readback_exporters.otel.findings import FindingEvents, FindingSpans
from readback_exporters.otel.metrics import MetricsPusher
from readback_exporters.otel.spans import SpanExporter, TracedWrite
from readback_exporters.otel.verdicts import VerdictSink
from readback_exporters.prometheus import Metrics
from readback_exporters.sinks import Sink
from readback_proxy import __version__
from readback_proxy.base.errors import Problem
from readback_proxy.checks.exchange import Check
from readback_proxy.ledger.storage.export_cursor import EXPORT_TIMEOUT
from readback_rules.fhir import types

PUSH_INTERVAL = 60_000  # milliseconds, as the specification has it

log = logging.getLogger("readback.exporters")


class Telemetry:
    def __init__(self, wanted: Mapping[str, str], metrics: Metrics) -> None:
        resource, exporters = common.resource(__version__), {s: _exporter(s, p) for s, p in wanted.items()}
        self.sinks: list[Sink] = []
        # Each sink has its own exporter and cursor, since a trace viewer may take spans and refuse logs.
        if "logs" in wanted:
            scores = FindingEvents(resource, _exporter("logs", wanted["logs"]))
            self.sinks += [VerdictSink(resource, exporters["logs"]), scores]
        if "traces" in wanted:
            self.sinks.append(FindingSpans(resource, _exporter("traces", wanted["traces"])))
        self._spans = SpanExporter(resource, exporters["traces"]) if "traces" in wanted else None
        self._pusher = MetricsPusher(resource, exporters["metrics"], metrics.registry) if "metrics" in wanted else None
        self._on_failure = metrics.on_export_failure
        interval = os.environ.get("OTEL_METRIC_EXPORT_INTERVAL", "").strip()
        self._interval = (int(interval) if interval.isdecimal() and int(interval) else PUSH_INTERVAL) / 1000

    def trace(self, check: Check) -> None:
        case, exchange = check.case, check.exchange
        if self._spans is None or check.judgement is None:
            return
        who = (exchange.requested.agent, exchange.requested.agent_version)
        what = (check.id, case.write.action, types.label(case.write.resource_type), *who, check.judgement.verdict)
        parent = exchange.detail.headers.get("traceparent")
        try:
            self._spans.export(TracedWrite(*what, case.answer.status, parent, case.sent_at, case.lasted, check.trail))
        except Exception:
            log.exception("a span could not be made", extra={"write": check.id})

    async def push_forever(self, measure: Callable[[], Awaitable[None]]) -> None:
        """The first push is at once, so that counters are seen at zero."""
        while self._pusher:
            await self._push(measure)
            await asyncio.sleep(self._interval)

    async def close(self, measure: Callable[[], Awaitable[None]]) -> None:
        steps = [self._push(measure), *([common.in_background(self._spans.close)] if self._spans else [])]
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(EXPORT_TIMEOUT):
                await asyncio.gather(*steps)

    async def _push(self, measure: Callable[[], Awaitable[None]]) -> None:
        if self._pusher:
            await measure()
            with contextlib.suppress(Exception):
                if await common.in_background(partial(self._pusher.push, self._pusher.collect())):
                    return
            self._on_failure("otel_metrics")
            log.warning("metrics could not be pushed")


def _exporter(signal: str, protocol: str) -> Any:
    if protocol not in common.PROTOCOLS:
        raise Problem(f"OTEL_EXPORTER_OTLP_PROTOCOL: {protocol!r} is not offered; use http/protobuf or grpc")
    try:
        return common.exporter(signal, protocol)
    except ImportError as error:
        raise Problem(
            "OTEL_EXPORTER_OTLP_PROTOCOL: grpc needs the extra `grpc`; install it, or use http/protobuf"
        ) from error
    except (ValueError, OSError) as error:
        raise Problem(f"OTEL_EXPORTER_OTLP_*: the exporter for {signal} cannot be made; check its variables") from error
