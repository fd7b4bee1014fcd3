"""Pushes the Prometheus metrics over OTLP. They keep their names, and are cumulative."""

import itertools
import time
from collections import defaultdict
from typing import Any

from opentelemetry.sdk.metrics import export as otel
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from prometheus_client import CollectorRegistry
from prometheus_client.metrics_core import Metric

from readback_exporters.otel import common

_CUMULATIVE = otel.AggregationTemporality.CUMULATIVE


class MetricsPusher:
    def __init__(self, resource: Resource, exporter: Any, registry: CollectorRegistry) -> None:
        self._resource, self._exporter, self._registry = resource, exporter, registry
        self._began = time.time_ns()

    def collect(self) -> otel.MetricsData:
        now, families = time.time_ns(), (family for family in self._registry.collect() if family.samples)
        metrics = [otel.Metric(family.name, family.documentation, "", self._data(family, now)) for family in families]
        scope = otel.ScopeMetrics(InstrumentationScope(common.SCOPE), metrics, "")
        return otel.MetricsData([otel.ResourceMetrics(self._resource, [scope], "")])

    def push(self, data: otel.MetricsData) -> bool:
        """Send the data, and return whether the collector took it. This blocks."""
        return bool(self._exporter.export(data) == otel.MetricExportResult.SUCCESS)

    def _data(self, family: Metric, now: int) -> otel.Sum | otel.Gauge | otel.Histogram:
        if family.type != "histogram":
            points = [otel.NumberDataPoint(sample.labels, self._began, now, sample.value) for sample in family.samples]
            return otel.Sum(points, _CUMULATIVE, True) if family.type == "counter" else otel.Gauge(points)
        series: defaultdict[tuple[tuple[str, str], ...], dict[str, float]] = defaultdict(dict)
        for sample in family.samples:
            labels = tuple((name, value) for name, value in sample.labels.items() if name != "le")
            series[labels][sample.labels.get("le") or sample.name.rpartition("_")[2]] = sample.value
        return otel.Histogram([self._point(dict(labels), parts, now) for labels, parts in series.items()], _CUMULATIVE)

    def _point(self, labels: dict[str, str], parts: dict[str, float], now: int) -> otel.HistogramDataPoint:
        count, total = int(parts.pop("count")), parts.pop("sum")
        counts = [int(upto - below) for below, upto in itertools.pairwise([0, *parts.values()])]
        unknown: Any = None  # Prometheus keeps no minimum or maximum
        bounds = [float(bound) for bound in parts][:-1]
        return otel.HistogramDataPoint(labels, self._began, now, count, total, counts, bounds, unknown, unknown)
