"""Prometheus metrics. Every label comes from a closed set or the settings, and series for rare events start at zero."""

import itertools
from collections import Counter as Tally
from collections.abc import Iterable, Mapping
from typing import Literal, get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, disable_created_metrics
from prometheus_client.exposition import choose_encoder

from readback_exporters.calibration import CalibrationGauges
from readback_rules.events import (
    Corrected,
    DecisionReplayed,
    Entry,
    Graded,
    Handed,
    Judged,
    Kind,
    Mirrored,
    Mirroring,
    Mode,
    Outcome,
    Profiled,
    Raised,
    Reached,
    Reviewed,
    Severity,
    Stability,
    Verdict,
    Weighed,
    Weight,
)
from readback_rules.findings.severities import USUAL
from readback_rules.workflows.grading import is_complete

TYPES = (
    Judged.TYPE,
    Raised.TYPE,
    Handed.TYPE,
    Reviewed.TYPE,
    Weighed.TYPE,
    Corrected.TYPE,
    Mirrored.TYPE,
    DecisionReplayed.TYPE,
    Graded.TYPE,
    Profiled.TYPE,
)
MAX_AGENTS = 20  # pairs of name and version; the rest are "other"

_LATENCIES = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_WAITS = (0.01, 0.05, 0.25, 1, 2.5, 5, 10, 20, 35, 60, 120, 300)
_TRAFFIC = ("read", "write", "other")
_READINGS = ("understood", "not_understood", "failed", "other")
_REPLAYS = ("answered", "failed", "rate_limited")
_CLASSES = ("none", "1xx", "2xx", "3xx", "4xx", "5xx")
# What is measured at the moment of a scrape.
_LEVELS = {
    "reload_successful": "0 while the settings' files cannot be reloaded.",
    "suppressions": "Suppressions in force.",
    "next_suppression_expiry_timestamp_seconds": "When the first of them ends; 0 if there is none.",
    "ledger_healthy": "0 while the ledger fails or stalls.",
    "ledger_position": "Events committed, ever.",
    "ledger_uncommitted_events": "Events waiting in memory.",
    "ledger_size_bytes": "The ledger's size on disk.",
    "ledger_oldest_event_timestamp_seconds": "When the oldest event that is kept was recorded.",
    "ledger_failures_total": "Commits that failed or stalled.",
    "ledger_dropped_events_total": "Events dropped while the ledger was failing.",
    "ledger_last_gap_timestamp_seconds": "When a loss of records was last recorded; 0 if none was.",
    "ledger_disk_free_bytes": "What is free on the ledger's disk.",
    "ledger_disk_size_bytes": "The size of that disk; 0 for PostgreSQL.",
    "ledger_reserve_bytes": "Disk space held back for when the disk fills.",
}
_OF_SIDECARS = {
    "pending_checks": "Writes whose check has not ended.",
    "server_lag_seconds": "The longest that the server has taken to show a write, in the last 30 days.",
    "corrects_lost_writes": "1 while enforce mode can answer 424 for a lost write.",
    "guard_healthy": "0 while enforce mode cannot see the retries that reach other sidecars.",
    "open_runs": "Runs that a tap, a transcript or a note has shown, and that have not ended.",
    "mirror_queue": "Requests that wait to be mirrored.",
    "mirror_stopped": "1 once the shadow has proved to be the record itself.",
    "requests_in_flight": "Requests being relayed.",
    "credential_healthy": "0 while Readback's own credential is missing or refused.",
}
_OF_SHIPPING = {
    "unshipped_events": "Events that no hub has confirmed.",
    "shipping_delay_seconds": "The age of the oldest of them.",
    "shipping_failures_total": "Attempts to reach Redis that failed.",
}
_OF_HUBS = {
    "hub_leader": "1 on the hub that judges across sidecars, and runs the exporters.",
    "hub_redis_healthy": "0 while Redis cannot be read.",
    "hub_backlog_entries": "Entries in the stream.",
    "hub_lag_seconds": "The age of the oldest of them.",
    "hub_gaps": "Sidecars of which events are missing.",
    "hub_waiting": "Runs and possible duplicates that the leader has yet to judge.",
    "hub_stored_events_total": "Sidecars' events that this hub stored.",
    "hub_repeated_events_total": "Events that came again, and were left out.",
    "hub_taken_over_entries_total": "Entries that a worker had read, and not finished.",
    "hub_missing_events_total": "Events that were given up for good.",
}

Role = Literal["alone", "sidecar", "hub"]  # the last two are of a fleet
SetAside = Literal["unreadable", "key", "chain"]
Cap = Literal[
    "connections",
    "request_bytes",
    "slow_clients",
    "open_checks",
    "recent_orders",
    "later_looks",
    "unheard_creates",
    "whereabouts",
    "open_runs",
    "waiting_runs",
    "sightings",
    "calls",
    "conversation_size",
    "workflow_runs",
    "fleet_comparisons",
]


class Metrics:
    def __init__(self, version: str, agent: str, agent_version: str, role: Role = "alone") -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry, self._role = CollectorRegistry(), role
        ProcessCollector(registry=self.registry)
        who = ("agent", "agent_version")
        self._writes = self._counter("writes", "Writes, by first final verdict.", "verdict", "resource_type", *who)
        self._findings = self._counter("findings", "Findings raised.", "kind", "severity", "layer", *who)
        of_sidecar = ("ledger", "quiet")
        self._open = self._gauge(
            "open_findings", "Findings that nobody has in hand.", "kind", "severity", "layer", "agent", *of_sidecar
        )
        self._sidecar = self._gauge("sidecar_info", "Always 1.", *who, *of_sidecar)
        self._console = self._gauge("console_info", "Always 1.", "agent", "ledger", "url")
        self.console = ""  # its address
        self._delays = self._gauge("export_delay_seconds", "The age of the oldest event not yet delivered.", "exporter")
        self._undelivered = self._counter("export_failures", "Deliveries that failed, and are tried again.", "exporter")
        requests = self._counter("requests", "The agent's requests, by the status it got.", "traffic", "status")
        latency = self._histogram("request_duration", "From request to end of answer.", _LATENCIES, "traffic")
        self._waits = self._histogram("time_to_verdict", "From the end of an exchange to a verdict.", _WAITS)
        reads = self._counter("extra_reads", "Reads that checks cost the server.", "purpose", "status")
        levels = _LEVELS | {"alone": _OF_SIDECARS, "sidecar": _OF_SIDECARS | _OF_SHIPPING, "hub": _OF_HUBS}[role]
        self._levels = {name: self._gauge(name, text) for name, text in levels.items() if not name.endswith("_total")}
        self._totals = {name: self._counter(name, text) for name, text in levels.items() if name.endswith("_total")}
        self._mode = self._gauge("mode", "1 for the mode that is on.", "mode")
        self._acknowledged = self._gauge("acknowledged_findings", "Findings in hand, and not yet resolved.", "severity")
        self._causes = self._gauge("open_causes", "The distinct causes of open findings.", "severity")
        self._suppressed = self._counter("suppressed_findings", "Findings that a suppression hid.", "kind")
        self._revisions = self._counter("revised_verdicts", "Verdicts that a later look changed.", "was", "verdict")
        self._holds = self._counter("holds", "Answers that enforce mode held, by how the hold ended.", "outcome")
        self._hold_times = self._histogram("hold_duration", "How long an answer was held.", _LATENCIES)
        self._repeats = self._counter("withheld_repeats", "Repeated writes that were answered from the record.")
        self._wrong_424s = self._counter("wrong_424s", "Writes that turned up after enforce mode had called them lost.")
        self._reached = self._counter("reached_patient", "Reviewers' answers to whether an error did.", "answer")
        self._weighed = self._counter(
            "weighed", "Tool results and claims, by how the record stood to them.", "what", "weight", *who
        )
        self._corrections = self._counter("corrections", "Tool results that enforce mode corrected.")
        self._extractions = self._counter(
            "extraction_failures", "Texts from which the model got no claims, and the reader did."
        )
        self._mirrored = self._counter(
            "mirrored", "Sampled requests, by how the shadow compared.", "traffic", "outcome", *who
        )
        self._decisions = self._counter("decisions", "Sampled turns, by how their replays compared.", "outcome", *who)
        self._replays = self._counter("decision_replays", "Requests that asked the model again.", "result")
        self._workflows = self._counter(
            "workflows", "Runs of a workflow, as first graded.", "workflow", "outcome", *who
        )
        self._steps = self._counter("workflow_steps", "Their steps.", "workflow", "standing", *who)
        self._tokens = self._counter("replay_tokens", "What those cost.")
        for result in _REPLAYS:
            self._replays.labels(result)
        self._tapped = self._counter("tap_requests", "Requests at the taps, by how they were read.", "tap", "reading")
        for labels in itertools.product(("model", "mcp", "transcript"), _READINGS):
            self._tapped.labels(*labels)
        for counter, values in ((self._suppressed, Kind), (self._holds, Outcome), (self._reached, Reached)):
            for value in get_args(values):
                counter.labels(value)
        self._revisions.labels("not_stored", "confirmed")
        self._overload = self._counter("overload", "What was refused, dropped or forgotten early at a cap.", "cap")
        self.calibration = None if role == "sidecar" else CalibrationGauges(self.registry)
        self._commits = self._histogram("ledger_commit_duration", "The time that a commit takes.", _LATENCIES)
        self._gauge("build_info", "Always 1.", "version").labels(version).set(1)
        self._hub = self._gauge("hub_info", "Always 1.", *of_sidecar)
        self._sidecars = self._gauge("hub_sidecars", "Sidecars that have said no goodbye.", "state")
        self._set_aside = self._counter("hub_set_aside_entries", "Entries that could not be stored.", "reason")
        for reason in get_args(SetAside):
            self._set_aside.labels(reason)
        of_traffic = (self._sidecar, self._mode, self._tapped, self._extractions, requests, latency, reads)
        for metric in of_traffic if role == "hub" else (self._hub, self._sidecars, self._set_aside):
            self.registry.unregister(metric)

        # The request path looks its series up in these, which is several times faster than `labels`.
        self._requests = {traffic: [requests.labels(traffic, c) for c in _CLASSES] for traffic in _TRAFFIC}
        self._latency = {traffic: latency.labels(traffic) for traffic in _TRAFFIC}
        self._reads = {purpose: [reads.labels(purpose, c) for c in _CLASSES] for purpose in ("earlier", "follow_up")}
        self._counted: dict[str, float] = {}
        self._agents: set[tuple[str, str]] = set()
        self._open_series: set[tuple[str, ...]] = set()
        self._who = self._admit(agent, agent_version)
        self._ledger, self._quiet = "", "false"

    def export(self, entry: Entry) -> None:
        """In a fleet, an event is counted by the hub that stores it."""
        event = entry.event
        if self._role == "sidecar":
            return
        if isinstance(event, Judged) and event.revises:
            self._revisions.labels(event.revises, event.verdict).inc()
        elif isinstance(event, Judged):
            who = self._admit(event.agent, event.agent_version)
            self._writes.labels(event.verdict, event.resource_type, *who).inc()
            self._waits.observe(event.seconds)
        elif isinstance(event, Raised) and not event.extends:
            who = self._admit(event.agent, event.agent_version)
            self._findings.labels(event.kind, event.severity, event.layer, *who).inc()
            self._suppressed.labels(event.kind).inc(bool(event.suppressed_by))
        elif isinstance(event, Weighed) and not event.revises:
            self._weighed.labels(event.what, event.weight, *self._admit(event.agent, event.agent_version)).inc()
        elif isinstance(event, Mirrored):
            traffic = "write" if event.exchange else "read"
            self._mirrored.labels(traffic, event.outcome, *self._admit(event.agent, event.agent_version)).inc()
        elif isinstance(event, DecisionReplayed):
            self._decisions.labels(event.outcome, *self._admit(event.agent, event.agent_version)).inc()
            self._tokens.inc(event.tokens)
            for result in _REPLAYS:
                self._replays.labels(result).inc(getattr(event, result))
        elif isinstance(event, Graded) and event.revises is None:
            who, outcome = self._admit(event.agent, event.agent_version), is_complete(*event.counts)
            for value, name in ((True, "complete"), (False, "incomplete"), (None, "unknown")):
                self._workflows.labels(event.workflow, name, *who).inc(outcome is value)
            for standing, count in zip(("kept", "broken", "unknown"), event.counts, strict=True):
                self._steps.labels(event.workflow, standing, *who).inc(count)
        elif isinstance(event, Profiled):
            self._wrong_424s.inc(event.is_after_a_424)
        elif isinstance(event, Corrected):
            self._corrections.inc()
        elif isinstance(event, Handed):
            self._holds.labels(event.outcome).inc()
            self._hold_times.observe(event.seconds)
            self._repeats.inc(event.repeats)
        elif isinstance(event, Reviewed) and event.reached_patient:
            self._reached.labels(event.reached_patient).inc()

    def on_request(self, traffic: str, status: int | None, seconds: float) -> None:
        self._requests[traffic][min((status or 0) // 100, 5)].inc()
        self._latency[traffic].observe(seconds)

    def on_tap(self, tap: str, reading: str) -> None:
        self._tapped.labels(tap, reading).inc()

    def on_extraction_failure(self) -> None:
        self._extractions.inc()

    def on_read(self, purpose: str, status: int) -> None:
        self._reads[purpose][min(status // 100, 5)].inc()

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
        """The exposition and its media type."""
        encode, media_type = choose_encoder(accept)
        return encode(self.registry), media_type

    def set_sidecar(self, ledger: str, is_quiet: bool, delays: Mapping[str, float]) -> None:
        """A ledger's name outlives a pod and a restore, so alerts know a finding by it."""
        self._ledger, self._quiet = ledger, str(is_quiet).lower()
        self._sidecar.clear()
        self._sidecar.labels(*self._who, ledger, self._quiet).set(1)
        self._hub.clear()
        self._hub.labels(ledger, self._quiet).set(1)
        self._console.labels(self._who[0], ledger, self.console).set(1)
        self._delays.clear()  # a hub that no longer leads has none
        for exporter, seconds in delays.items():
            self._delays.labels(exporter).set(seconds)
            self._undelivered.labels(exporter)

    def set_levels(self, mode: Mode, levels: Mapping[str, float]) -> None:
        """A level that is not given keeps its last value."""
        for known in get_args(Mode):
            self._mode.labels(known).set(known == mode)
        for name, level in levels.items():
            if name in self._totals:
                self._totals[name].inc(level - self._counted.get(name, 0))
                self._counted[name] = level
            else:
                self._levels[name].set(level)

    def set_overload(self, counts: Mapping[Cap, int]) -> None:
        for cap in get_args(Cap):
            self._overload.labels(cap).inc(counts.get(cap, 0) - self._counted.get(cap, 0))
            self._counted[cap] = counts.get(cap, 0)

    def set_unsettled(self, counts: Iterable[tuple[str, str, str, str, str, str, int]]) -> None:
        """Each count is of one state, cause, kind, severity, layer and agent."""
        tally, acknowledged, causes = Tally[tuple[str, ...]](), Tally[str](), set()
        named = {labels[3] for labels in self._open_series}
        for state, cause, kind, severity, layer, agent, count in counts:
            if state == "acknowledged":
                acknowledged[severity] += count * (kind != "drill")
                continue
            if len(named) < MAX_AGENTS:
                named.add(agent)
            tally[kind, severity, layer, agent if agent in named else "other"] += count
            causes.add((severity, cause))
        self._open_series |= tally.keys()
        self._open.clear()
        for agent in {labels[3] for labels in self._open_series} if self._role == "hub" else ():
            self._console.labels(agent, self._ledger, self.console).set(1)
        for labels in self._open_series:  # a drill pages also in the quiet days, which is when a team needs one
            self._open.labels(*labels, self._ledger, "false" if labels[0] == "drill" else self._quiet).set(
                tally[labels]
            )
        for severity in get_args(Severity):
            self._acknowledged.labels(severity).set(acknowledged[severity])
            self._causes.labels(severity).set(sum(of == severity for of, _ in causes))

    def _admit(self, agent: str, version: str) -> tuple[str, str]:
        who = (agent, version)
        if who not in self._agents and len(self._agents) >= MAX_AGENTS:
            who = ("other", "other")
        if who not in self._agents:
            self._agents.add(who)
            for verdict in get_args(Verdict):
                for resource_type in ("MedicationRequest", "ServiceRequest"):
                    self._writes.labels(verdict, resource_type, *who)
            for labels in itertools.product(("result", "claim"), get_args(Weight)):
                self._weighed.labels(*labels, *who)
            for labels in itertools.product(("read", "write"), get_args(Mirroring)):
                self._mirrored.labels(*labels, *who)
            for outcome in get_args(Stability):
                self._decisions.labels(outcome, *who)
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
