"""Prometheus metrics. Every label comes from a closed set or the settings, and series for rare events start at zero."""

import itertools
from collections import Counter as Tally
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Literal, get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, disable_created_metrics
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector

from readback_exporters.calibration import CalibrationGauges
from readback_rules import events
from readback_rules.events import DecisionReplayed, Graded, Handed, Judged, Mirrored, Raised, Reviewed, Weighed
from readback_rules.findings.severities import USUAL
from readback_rules.stats.outcomes import ByAgent
from readback_rules.workflows.grading import is_complete

# The counted events that name an agent.
_AgentEvent = Judged | Raised | Weighed | Mirrored | DecisionReplayed | Graded | events.OrderRead
TYPES = tuple(one.TYPE for one in (*get_args(_AgentEvent), Handed, Reviewed, events.Corrected, events.Profiled))
MAX_AGENTS = 20  # pairs of name and version; the rest are "other"

_AGENT = ("agent", "agent_version")
_LEDGER = ("ledger", "quiet")
_LATENCIES = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_WAITS = (0.01, 0.05, 0.25, 1, 2.5, 5, 10, 20, 35, 60, 120, 300)
_SIGNING = (30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 28800, 86400)
_TRAFFIC = ("read", "write", "other")
_READINGS = ("understood", "not_understood", "failed", "other")
_REPLAYS = ("answered", "failed", "rate_limited")
_CLASSES = ("none", "1xx", "2xx", "3xx", "4xx", "5xx")
# The help texts of the metrics that are measured at each scrape: in every process, and then in each role.
_LEVELS = {
    "reload_successful": "0 if the last attempt to reload the settings failed.",
    "suppressions": "Active suppressions.",
    "next_suppression_expiry_timestamp_seconds": "When the next suppression expires; 0 if there is none.",
    "ledger_healthy": "0 while writing to the ledger fails or stalls.",
    "ledger_position": "Events ever committed to the ledger.",
    "ledger_uncommitted_events": "Events in memory that are not yet committed to the ledger.",
    "ledger_size_bytes": "The ledger's size on disk.",
    "ledger_oldest_event_timestamp_seconds": "When the oldest event in the ledger was recorded.",
    "ledger_failures_total": "Commits to the ledger that failed or stalled.",
    "ledger_dropped_events_total": "Events dropped while the ledger was failing.",
    "ledger_last_gap_timestamp_seconds": "When the ledger last noted that it had lost records; 0 if it never has.",
    "ledger_disk_free_bytes": "Free space on the ledger's disk.",
    "ledger_disk_size_bytes": "The size of the ledger's disk; 0 for PostgreSQL.",
    "ledger_reserve_bytes": "Disk space that the ledger keeps in reserve for when the disk fills.",
}
_SIDECAR_LEVELS = {
    "pending_checks": "Writes that are still being checked.",
    "server_lag_seconds": "The longest that the FHIR server has taken to show a write, in the last 30 days.",
    "corrects_lost_writes": "1 while enforce mode can answer 424 for a lost write.",
    "guard_healthy": "0 while enforce mode cannot see the retries that reach other sidecars.",
    "open_runs": "Agent runs in progress, as seen in a tap, a transcript or a note.",
    "followed_orders": "Orders whose chart will be read again.",
    "follow_delay_seconds": "For how long the first of the waiting looks at an order has been due.",
    "mirror_queue": "Requests waiting to be mirrored to the shadow server.",
    "mirror_stopped": "1 if mirroring has stopped because the shadow server proved to be the real one.",
    "requests_in_flight": "Requests that are being forwarded.",
    "credential_healthy": "0 while Readback's own credential is missing or refused.",
}
_SHIPPING_LEVELS = {
    "unshipped_events": "Events that no hub has confirmed yet.",
    "shipping_delay_seconds": "The age of the oldest event that no hub has confirmed.",
    "shipping_failures_total": "Failed attempts to send events to Redis.",
}
_HUB_LEVELS = {
    "hub_leader": "1 on the leading hub, which compares across sidecars and runs the exporters.",
    "hub_redis_healthy": "0 while the hub cannot read from Redis.",
    "hub_backlog_entries": "Entries waiting in the Redis stream.",
    "hub_lag_seconds": "The age of the oldest entry in the Redis stream.",
    "hub_gaps": "Sidecars from which the hub is missing events.",
    "hub_waiting": "Runs and possible duplicates that the leading hub has yet to evaluate.",
    "hub_stored_events_total": "Events from sidecars that this hub stored.",
    "hub_repeated_events_total": "Events that the hub received a second time, and ignored.",
    "hub_taken_over_entries_total": "Stream entries taken over from a worker that did not finish them.",
    "hub_missing_events_total": "Missing events that the hub has stopped waiting for.",
}
_ROLE_LEVELS = {"alone": _SIDECAR_LEVELS, "sidecar": _SIDECAR_LEVELS | _SHIPPING_LEVELS, "hub": _HUB_LEVELS}

Role = Literal["alone", "sidecar", "hub"]  # "alone" is a sidecar that is in no fleet
SetAside = Literal["unreadable", "key", "chain"]
SpanReading = Literal["read", "unread", "duplicate", "ignored", "rejected"]
Cap = Literal[
    "connections",
    "request_bytes",
    "slow_clients",
    "open_checks",
    "recent_orders",
    "later_looks",
    "feedback",
    "unheard_creates",
    "whereabouts",
    "open_runs",
    "waiting_runs",
    "waiting_spans",
    "sightings",
    "calls",
    "conversation_size",
    "workflow_runs",
    "fleet_comparisons",
]


class ServerCounts:
    """Counts the requests to one FHIR upstream. It keeps its series, which is several times faster than `labels`."""

    def __init__(self, requests: Counter, latency: Histogram, reads: Counter, upstream: str) -> None:
        self._requests = {traffic: [requests.labels(traffic, c, upstream) for c in _CLASSES] for traffic in _TRAFFIC}
        self._latency = {traffic: latency.labels(traffic, upstream) for traffic in _TRAFFIC}
        self._reads = {why: [reads.labels(why, c, upstream) for c in _CLASSES] for why in ("earlier", "follow_up")}

    def on_request(self, traffic: str, status: int | None, seconds: float) -> None:
        self._requests[traffic][min((status or 0) // 100, 5)].inc()
        self._latency[traffic].observe(seconds)

    def on_read(self, purpose: str, status: int) -> None:
        self._reads[purpose][min(status // 100, 5)].inc()


class Metrics:
    def __init__(self, version: str, agent: str, agent_version: str, role: Role = "alone") -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry, self._role = CollectorRegistry(), role
        self.console = ""  # the console's URL, once its port is bound
        self.counts_events = role != "sidecar"
        self.calibration = CalibrationGauges(self.registry) if self.counts_events else None
        ProcessCollector(registry=self.registry)
        self._gauge("build_info", "Always 1. Its label is Readback's version.", "version").labels(version).set(1)
        self._define_event_metrics()
        self._define_order_metrics()
        self._define_state_metrics()
        of_sidecars, of_hubs = self._define_sidecar_metrics(), self._define_hub_metrics()
        for metric in of_sidecars if role == "hub" else of_hubs:
            self.registry.unregister(metric)
        self._last_totals: dict[str, float] = {}
        self._agents: set[tuple[str, str]] = set()
        self._open_series: set[tuple[str, ...]] = set()
        self._own_agent = self._admit(agent, agent_version)
        self._ledger, self._quiet = "", "false"

    def _define_event_metrics(self) -> None:
        """Define the metrics that count the ledger's events."""
        counter, histogram = self._counter, self._histogram
        self._writes = counter("writes", "Writes, by their first verdict.", "verdict", "resource_type", *_AGENT)
        self._revisions = counter("revised_verdicts", "Verdicts that a recheck changed.", "was", "verdict")
        self._waits = histogram("time_to_verdict", "Time from the end of a write's request to its verdict.", _WAITS)
        self._findings = counter("findings", "Findings raised.", "kind", "severity", "layer", *_AGENT)
        self._suppressed = counter("suppressed_findings", "Findings that a suppression hid.", "kind")
        self._reached = counter("reached_patient", "Reviewers' answers: did the error reach the patient?", "answer")
        self._holds = counter("holds", "Answers that enforce mode held, by how the hold ended.", "outcome")
        self._hold_times = histogram("hold_duration", "How long enforce mode held an answer.", _LATENCIES)
        self._retries = counter("withheld_repeats", "Retries that enforce mode answered without sending them.")
        self._wrong_424s = counter("wrong_424s", "Writes that appeared after enforce mode had reported them lost.")
        self._corrections = counter("corrections", "Tool results that enforce mode corrected.")
        self._evaluated = counter("weighed", "Tool results and claims that were checked.", "what", "weight", *_AGENT)
        self._mirrored = counter("mirrored", "Requests sampled for the shadow server.", "traffic", "outcome", *_AGENT)
        self._decisions = counter("decisions", "Model turns sampled for replay, by outcome.", "outcome", *_AGENT)
        self._replays = counter("decision_replays", "Requests that Readback sent to the model again.", "result")
        self._tokens = counter("replay_tokens", "Model tokens used by decision replays.")
        self._workflows = counter("workflows", "Runs of a workflow, as first graded.", "workflow", "outcome", *_AGENT)
        self._steps = counter("workflow_steps", "Steps of workflows, as first graded.", "workflow", "standing", *_AGENT)
        _start_at_zero(self._revisions, ["not_stored"], ["confirmed"])
        _start_at_zero(self._suppressed, get_args(events.Kind))
        _start_at_zero(self._reached, get_args(events.Reached))
        _start_at_zero(self._holds, get_args(events.Outcome))
        _start_at_zero(self._replays, _REPLAYS)

    def _define_order_metrics(self) -> None:
        counter, whose = self._counter, (*_AGENT, "source")
        self._looks = counter("order_looks", "Looks at orders, by the outcome that each showed.", "outcome", *_AGENT)
        self._milestones = counter("order_milestones", "What orders came to, as it is learnt.", "milestone", *whose)
        self._signing = self._histogram("time_to_signature", "How long a signed draft waited.", _SIGNING, *whose)
        about = "The orders of the last two weeks, as the scorecard counts them."
        self._figures = self._gauge("order_figures", about, "figure", "answer", *whose, "ledger")
        about = "When a version placed its first and its last order of the last two weeks."
        self._placed = self._gauge("order_placed_timestamp_seconds", about, "which", *whose, "ledger")

    def _define_state_metrics(self) -> None:
        """Define the metrics that say how the process and its findings stand now."""
        counter, gauge = self._counter, self._gauge
        levels = (_LEVELS | _ROLE_LEVELS[self._role]).items()
        self._levels = {name: gauge(name, text) for name, text in levels if not name.endswith("_total")}
        self._totals = {name: counter(name, text) for name, text in levels if name.endswith("_total")}
        labels = ("kind", "severity", "layer", "agent", *_LEDGER)
        self._open = gauge("open_findings", "Findings that nobody has acknowledged or closed.", *labels)
        self._acknowledged = gauge("acknowledged_findings", "Findings acknowledged, but not yet resolved.", "severity")
        self._causes = gauge("open_causes", "The distinct causes of open findings.", "severity")
        self._console = gauge("console_info", "Always 1. Gives alerts the console's URL.", "agent", "ledger", "url")
        self._delays = gauge("export_delay_seconds", "The age of the oldest event not yet exported.", "exporter")
        self._undelivered = counter("export_failures", "Failed attempts to export, which are retried.", "exporter")
        self._given_up = counter("export_dropped", "Annotations and scores that were given up.", "exporter")
        self._overload = counter("overload", "Work that was refused or dropped because a cap was reached.", "cap")
        self._commits = self._histogram("ledger_commit_duration", "How long a commit to the ledger takes.", _LATENCIES)

    def _define_sidecar_metrics(self) -> list[Collector]:
        counter, gauge = self._counter, self._gauge
        self._sidecar = gauge("sidecar_info", "Always 1. Its labels identify this sidecar.", *_AGENT, *_LEDGER)
        self._mode = gauge("mode", "1 for the current mode, and 0 for the others.", "mode")
        self._tapped = counter(
            "tap_requests", "Tapped requests, by whether they were understood.", "tap", "reading", "upstream"
        )
        self._extractions = counter("extraction_failures", "Texts on which the model at claims_url failed.")
        about = "The agent's requests, by the status that it got."
        self._requests = counter("requests", about, "traffic", "status", "upstream")
        about = "Time from request to end of answer."
        self._latency = self._histogram("request_duration", about, _LATENCIES, "traffic", "upstream")
        self._reads = counter(
            "extra_reads", "Readback's own reads of the FHIR server.", "purpose", "status", "upstream"
        )
        _start_at_zero(self._tapped, ("model", "mcp", "cds", "transcript", "otlp"), _READINGS, [""])
        self._spans = counter("received_spans", "Spans and events that came by OTLP, by their fate.", "reading")
        _start_at_zero(self._spans, get_args(SpanReading))
        of_servers = self._requests, self._latency, self._reads
        return [self._sidecar, self._mode, self._tapped, self._spans, self._extractions, *of_servers]

    def _define_hub_metrics(self) -> list[Collector]:
        self._hub = self._gauge("hub_info", "Always 1. Its labels identify this hub's ledger.", *_LEDGER)
        self._sidecars = self._gauge("hub_sidecars", "Sidecars that have not shut down, live or silent.", "state")
        self._set_aside = self._counter("hub_set_aside_entries", "Stream entries that could not be stored.", "reason")
        _start_at_zero(self._set_aside, get_args(SetAside))
        return [self._hub, self._sidecars, self._set_aside]

    def export(self, entry: events.Entry) -> None:
        """Count an event. In a fleet, the hub that stores an event counts it, and the sidecar does not."""
        if not self.counts_events:
            return
        match event := entry.event:
            case Judged() if event.revises:
                self._revisions.labels(event.revises, event.verdict).inc()
            case Judged():
                self._writes.labels(event.verdict, event.resource_type, *self._agent_of(event)).inc()
                self._waits.observe(event.seconds)
            case Raised() if not event.extends:
                self._findings.labels(event.kind, event.severity, event.layer, *self._agent_of(event)).inc()
                self._suppressed.labels(event.kind).inc(bool(event.suppressed_by))
            case Weighed() if not event.revises:
                self._evaluated.labels(event.what, event.weight, *self._agent_of(event)).inc()
            case Mirrored():
                traffic = "write" if event.exchange else "read"
                self._mirrored.labels(traffic, event.outcome, *self._agent_of(event)).inc()
            case DecisionReplayed():
                self._decisions.labels(event.outcome, *self._agent_of(event)).inc()
                self._tokens.inc(event.tokens)
                for result in _REPLAYS:
                    self._replays.labels(result).inc(getattr(event, result))
            case Graded() if event.revises is None:
                self._count_workflow(event)
            case events.OrderRead():
                self._count_look(event)
            case events.Profiled():
                self._wrong_424s.inc(event.is_after_a_424)
            case events.Corrected():
                self._corrections.inc()
            case Handed():
                self._holds.labels(event.outcome).inc()
                self._hold_times.observe(event.seconds)
                self._retries.inc(event.repeats)
            case Reviewed() if event.reached_patient:
                self._reached.labels(event.reached_patient).inc()

    def _count_workflow(self, event: Graded) -> None:
        agent, outcome = self._agent_of(event), is_complete(*event.counts)
        for value, name in ((True, "complete"), (False, "incomplete"), (None, "unknown")):
            self._workflows.labels(event.workflow, name, *agent).inc(outcome is value)
        for standing, count in zip(("kept", "broken", "unknown"), event.counts, strict=True):
            self._steps.labels(event.workflow, standing, *agent).inc(count)

    def _count_look(self, event: events.OrderRead) -> None:
        agent = self._agent_of(event)
        if event.was_read or event.outcome == "unknown":  # Any other look was put off, or needed no read.
            self._looks.labels(event.outcome, *agent).inc()
        for milestone in event.reached:
            self._milestones.labels(milestone, *agent, event.source).inc()
        if event.signed_after is not None:
            self._signing.labels(*agent, event.source).observe(event.signed_after)

    def set_order_figures(self, ledger: str, found: ByAgent) -> None:
        """Only the versions that ordered last have series, since figures of several as `other` would mean nothing."""
        self._figures.clear()
        self._placed.clear()
        for who in sorted(found, key=lambda who: max(one.last_placed for one in found[who].values()))[-MAX_AGENTS:]:
            for source, one in found[who].items():
                self._placed.labels("first", *who, source, ledger).set(one.first_placed)
                self._placed.labels("last", *who, source, ledger).set(one.last_placed)
                for figure, rate in one.rates.items():
                    counts = {"yes": rate.count, "no": rate.of - rate.count, "unread": rate.unread, "young": rate.young}
                    for answer, count in counts.items():
                        self._figures.labels(figure, answer, *who, source, ledger).set(count)

    def of_server(self, upstream: str) -> "ServerCounts":
        return ServerCounts(self._requests, self._latency, self._reads, upstream)

    def on_tap(self, tap: str, reading: str, upstream: str = "") -> None:
        self._tapped.labels(tap, reading, upstream).inc()

    def of_tap(self, tap: str, upstream: str) -> Callable[[str, str], None]:
        _start_at_zero(self._tapped, [tap], _READINGS, [upstream])
        return partial(self.on_tap, upstream=upstream)

    def on_spans(self, reading: SpanReading, count: int) -> None:
        self._spans.labels(reading).inc(count)

    def on_extraction_failure(self) -> None:
        self._extractions.inc()

    def on_export_drop(self, exporter: str, count: int) -> None:
        self._given_up.labels(exporter).inc(count)

    def on_export_failure(self, exporter: str) -> None:
        self._undelivered.labels(exporter).inc()

    def on_set_aside(self, reason: SetAside) -> None:
        self._set_aside.labels(reason).inc()

    def set_sidecars(self, live: int, silent: int) -> None:
        self._sidecars.labels("live").set(live)
        self._sidecars.labels("silent").set(silent)

    def on_commit(self, seconds: float) -> None:
        self._commits.observe(seconds)

    def render(self, accept: str = "") -> tuple[bytes, str]:
        """Return the body of a scrape, and its media type."""
        encode, media_type = choose_encoder(accept)
        return encode(self.registry), media_type

    def set_sidecar(self, ledger: str, is_quiet: bool, delays: Mapping[str, float]) -> None:
        """Alerts identify a finding by its ledger's name, since that stays the same across pods and restores."""
        self._ledger, self._quiet = ledger, str(is_quiet).lower()
        self._sidecar.clear()
        self._sidecar.labels(*self._own_agent, ledger, self._quiet).set(1)
        self._hub.clear()
        self._hub.labels(ledger, self._quiet).set(1)
        self._console.labels(self._own_agent[0], ledger, self.console).set(1)
        self._delays.clear()  # a hub that no longer leads has none
        for exporter, seconds in delays.items():
            self._delays.labels(exporter).set(seconds)
            self._undelivered.labels(exporter)

    def set_levels(self, mode: events.Mode, levels: Mapping[str, float]) -> None:
        """A level that is not given keeps its last value."""
        for known in get_args(events.Mode):
            self._mode.labels(known).set(known == mode)
        for name, level in levels.items():
            if name in self._totals:
                self._totals[name].inc(level - self._last_totals.get(name, 0))
                self._last_totals[name] = level
            else:
                self._levels[name].set(level)

    def set_overload(self, counts: Mapping[Cap, int]) -> None:
        for cap in get_args(Cap):
            self._overload.labels(cap).inc(counts.get(cap, 0) - self._last_totals.get(cap, 0))
            self._last_totals[cap] = counts.get(cap, 0)

    def set_unsettled(self, counts: Iterable[tuple[str, str, str, str, str, str, int]]) -> None:
        """Set the gauges of open and acknowledged findings. Each count follows the labels that it counts."""
        tally, acknowledged, causes = Tally[tuple[str, ...]](), Tally[str](), set()
        named = {agent for *_, agent in self._open_series}
        for state, cause, kind, severity, layer, agent, count in counts:
            if state == "acknowledged":
                acknowledged[severity] += 0 if kind == "drill" else count
                continue
            if len(named) < MAX_AGENTS:
                named.add(agent)
            tally[kind, severity, layer, agent if agent in named else "other"] += count
            causes.add((severity, cause))
        self._open_series |= tally.keys()
        self._open.clear()
        for kind, severity, layer, agent in self._open_series:
            quiet = "false" if kind == "drill" else self._quiet  # a drill must page even before `quiet_until`
            self._open.labels(kind, severity, layer, agent, self._ledger, quiet).set(
                tally[kind, severity, layer, agent]
            )
            if self._role == "hub":
                self._console.labels(agent, self._ledger, self.console).set(1)
        for severity in get_args(events.Severity):
            self._acknowledged.labels(severity).set(acknowledged[severity])
            self._causes.labels(severity).set(sum(of == severity for of, _ in causes))

    def _agent_of(self, event: _AgentEvent) -> tuple[str, str]:
        return self._admit(event.agent, event.agent_version)

    def _admit(self, agent: str, version: str) -> tuple[str, str]:
        """Return an agent's labels, which are "other" past `MAX_AGENTS`. A new agent's series start at zero."""
        if (agent, version) not in self._agents and len(self._agents) >= MAX_AGENTS:
            agent = version = "other"
        if (agent, version) not in self._agents:
            self._agents.add((agent, version))
            _start_at_zero(
                self._writes, get_args(events.Verdict), ("MedicationRequest", "ServiceRequest"), [agent], [version]
            )
            _start_at_zero(self._evaluated, ("result", "claim"), get_args(events.Weight), [agent], [version])
            _start_at_zero(self._mirrored, ("read", "write"), get_args(events.Mirroring), [agent], [version])
            _start_at_zero(self._decisions, get_args(events.Stability), [agent], [version])
            _start_at_zero(self._looks, get_args(events.OrderOutcome), [agent], [version])
            for usual in USUAL:
                self._findings.labels(*usual, agent, version)
                self._open_series.add((*usual, agent))
        return agent, version

    def _counter(self, name: str, description: str, *labels: str) -> Counter:
        return Counter(f"readback_{name}", description, labels, registry=self.registry)

    def _gauge(self, name: str, description: str, *labels: str) -> Gauge:
        return Gauge(f"readback_{name}", description, labels, registry=self.registry)

    def _histogram(self, name: str, description: str, buckets: tuple[float, ...], *labels: str) -> Histogram:
        return Histogram(f"readback_{name}_seconds", description, labels, registry=self.registry, buckets=buckets)


def _start_at_zero(counter: Counter, *label_values: Iterable[str]) -> None:
    """Create a series for each combination of values, since `increase()` misses a series that first appears at 1."""
    for labels in itertools.product(*label_values):
        counter.labels(*labels)
