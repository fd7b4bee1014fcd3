"""Prometheus metrics. Every label comes from a closed set or is capped, and series for rare events start at zero."""

from collections import Counter as Tally
from collections.abc import Iterable
from typing import NamedTuple, get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, disable_created_metrics
from prometheus_client.exposition import choose_encoder

from readback_rules.events import Entry, Judged, Raised, Verdict
from readback_rules.findings.severities import USUAL

TYPES = (Judged.TYPE, Raised.TYPE)
MOST_AGENTS = 20  # pairs of name and version; the rest are "other"

_LATENCIES = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_WAITS = (0.01, 0.05, 0.25, 1, 2.5, 5, 10, 20, 35, 60, 120, 300)
_TRAFFIC = ("read", "write", "other")
_CLASSES = ("none", "1xx", "2xx", "3xx", "4xx", "5xx")


class State(NamedTuple):
    """What is measured at the moment of a scrape."""

    open_findings: Iterable[tuple[str, str, str, str, int]] | None  # kind, severity, layer, agent, count
    pending_checks: int
    requests_in_flight: int
    ledger_healthy: bool
    ledger_position: int
    ledger_uncommitted: int
    ledger_failures: int
    ledger_dropped: int
    ledger_bytes: int


class Metrics:
    def __init__(self, version: str, agent: str, agent_version: str) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        who = ("agent", "agent_version")
        self._writes = self._counter("writes", "Writes, by first final verdict.", "verdict", "resource_type", *who)
        self._findings = self._counter("findings", "Findings raised.", "kind", "severity", "layer", *who)
        self._open = self._gauge(
            "open_findings", "Findings not yet acknowledged.", "kind", "severity", "layer", "agent"
        )
        requests = self._counter("requests", "The agent's requests, by the status it got.", "traffic", "status")
        latency = self._histogram("request_duration", "From request to end of answer.", _LATENCIES, "traffic")
        self._waits = self._histogram("time_to_verdict", "From the end of an exchange to a verdict.", _WAITS)
        reads = self._counter("extra_reads", "Reads that checks cost the server.", "purpose", "status")
        self._pending = self._gauge("pending_checks", "Writes whose check has not ended.")
        self._in_flight = self._gauge("requests_in_flight", "Requests being relayed.")
        self._healthy = self._gauge("ledger_healthy", "0 while the ledger fails or stalls.")
        self._position = self._gauge("ledger_position", "Events committed, ever.")
        self._uncommitted = self._gauge("ledger_uncommitted_events", "Events waiting in memory.")
        self._bytes = self._gauge("ledger_size_bytes", "The ledger's size on disk.")
        self._failures = self._counter("ledger_failures", "Commits that failed or stalled.")
        self._dropped = self._counter("ledger_dropped_events", "Events dropped while the ledger was failing.")
        self._commits = self._histogram("ledger_commit_duration", "The time that a commit takes.", _LATENCIES)
        self._gauge("build_info", "Always 1.", "version").labels(version).set(1)

        # The request path looks its series up in these, which is several times faster than `labels`.
        self._requests = {traffic: [requests.labels(traffic, c) for c in _CLASSES] for traffic in _TRAFFIC}
        self._latency = {traffic: latency.labels(traffic) for traffic in _TRAFFIC}
        self._reads = {purpose: [reads.labels(purpose, c) for c in _CLASSES] for purpose in ("earlier", "follow_up")}
        self._counted = Tally[str]()
        self._agents: set[tuple[str, str]] = set()
        self._open_series: set[tuple[str, ...]] = set()
        self._admit(agent, agent_version)

    def export(self, entry: Entry) -> None:
        event = entry.event
        if isinstance(event, Judged):
            self._writes.labels(
                event.verdict, event.resource_type, *self._admit(event.agent, event.agent_version)
            ).inc()
            self._waits.observe(event.seconds)
        elif isinstance(event, Raised) and not event.extends:
            who = self._admit(event.agent, event.agent_version)
            self._findings.labels(event.kind, event.severity, event.layer, *who).inc()

    def on_request(self, traffic: str, status: int | None, seconds: float) -> None:
        self._requests[traffic][min((status or 0) // 100, 5)].inc()
        self._latency[traffic].observe(seconds)

    def on_read(self, purpose: str, status: int) -> None:
        self._reads[purpose][min(status // 100, 5)].inc()

    def on_commit(self, seconds: float) -> None:
        self._commits.observe(seconds)

    def render(self, state: State, accept: str = "") -> tuple[bytes, str]:
        """The exposition and its media type. Open findings that could not be read keep their last values."""
        if state.open_findings is not None:
            self._set_open(state.open_findings)
        self._pending.set(state.pending_checks)
        self._in_flight.set(state.requests_in_flight)
        self._healthy.set(state.ledger_healthy)
        self._position.set(state.ledger_position)
        self._uncommitted.set(state.ledger_uncommitted)
        self._bytes.set(state.ledger_bytes)
        for name, counter, total in (
            ("failures", self._failures, state.ledger_failures),
            ("dropped", self._dropped, state.ledger_dropped),
        ):
            counter.inc(total - self._counted[name])
            self._counted[name] = total
        encode, media_type = choose_encoder(accept)
        return encode(self.registry), media_type

    def _set_open(self, counts: Iterable[tuple[str, str, str, str, int]]) -> None:
        tally = Tally[tuple[str, ...]]()
        named = {labels[3] for labels in self._open_series}
        for kind, severity, layer, agent, count in counts:
            if len(named) < MOST_AGENTS:
                named.add(agent)
            tally[kind, severity, layer, agent if agent in named else "other"] += count
        self._open_series |= tally.keys()
        for labels in self._open_series:
            self._open.labels(*labels).set(tally[labels])

    def _admit(self, agent: str, version: str) -> tuple[str, str]:
        who = (agent, version)
        if who not in self._agents and len(self._agents) >= MOST_AGENTS:
            who = ("other", "other")
        if who not in self._agents:
            self._agents.add(who)
            for verdict in get_args(Verdict):
                for resource_type in ("MedicationRequest", "ServiceRequest"):
                    self._writes.labels(verdict, resource_type, *who)
            for usual in USUAL:
                self._findings.labels(*usual, *who)
                self._open_series.add((*usual, who[0]))
        return who

    def _counter(self, name: str, description: str, *labels: str) -> Counter:
        return Counter(f"readback_{name}", description, labels, registry=self.registry)

    def _gauge(self, name: str, description: str, *labels: str) -> Gauge:
        return Gauge(f"readback_{name}", description, labels, registry=self.registry)

    def _histogram(self, name: str, description: str, buckets: tuple[float, ...], *labels: str) -> Histogram:
        return Histogram(f"readback_{name}_seconds", description, labels, registry=self.registry, buckets=buckets)
