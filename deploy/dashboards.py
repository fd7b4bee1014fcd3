"""Readback's Grafana dashboards. `generate.py` writes them into the chart, where the Compose stack finds them too."""

from panels import (
    AGENT,
    ALARM,
    BY_SOURCE,
    BY_VERSION,
    CAUTION,
    MISREPORTS,
    OF_A_VERSION,
    bars,
    chosen,
    counted,
    counted_share,
    dashboard,
    figures,
    graph,
    grown,
    of_fleets,
    of_hubs,
    order_share,
    quantile,
    ranged,
    rate,
    share,
    stat,
    steps,
    total,
    weighed,
    writes,
)

REAL = f'{AGENT}, kind!="drill", severity="critical"'
RAISED = grown(f"readback_findings_total{{{REAL}}}")
IN_FLEETS_HANDS = "(ledger:readback_acknowledged_findings:critical and on (ledger) readback_hub_info)"
CHECKED = 'verdict!="unverifiable"'

TRUTHFULNESS = dashboard(
    "readback-truthfulness",
    "Readback: order truthfulness",
    "Whether agents' orders are in the record as reported. Confirmed means stored as sent, and never clinically right.",
    "24h",
    [
        stat(
            "Open now",
            "Critical findings that nobody has acknowledged. Each is paging.",
            f'sum(last_over_time(ledger:readback_open_findings:critical{{{AGENT}, kind!="drill"}}[1d]))',
            ALARM,
        ),
        stat(
            "Acknowledged",
            "Critical findings that are acknowledged, and not yet resolved. A fleet's are those of all its agents.",
            f"sum(ledger:readback_acknowledged_findings:critical{{{AGENT}}} or {IN_FLEETS_HANDS})",
            CAUTION,
        ),
        stat(
            "Critical findings",
            "Raised in this period, suppressed ones included. Prometheus estimates counts.",
            f"sum({RAISED})",
            ALARM,
        ),
        stat(
            "Reached a patient",
            "How often a reviewer said so, in this period.",
            total('readback_reached_patient_total{answer="yes"}'),
            ALARM,
        ),
        stat(
            "Could be checked",
            "The share of writes with a verdict other than unverifiable. Nothing is known of the rest.",
            share(CHECKED),
            steps("red", (0.9, "orange"), (0.99, "green")),
            "percentunit",
        ),
        stat(
            "Writes",
            "In this period. A confirmed one is stored as sent, which is not to say clinically right.",
            writes(),
        ),
    ],
    [
        bars("Critical findings by agent", "Raised in this period.", "{{agent}}", f"sum by (agent) ({RAISED})"),
        bars(
            "Critical findings by layer at fault",
            "The FHIR server, the agent's harness, the agent, or Readback.",
            "{{layer}}",
            f"sum by (layer) ({RAISED})",
        ),
        bars("Critical findings by kind", "What went wrong.", "{{kind}}", f"sum by (kind) ({RAISED})"),
    ],
    [
        bars(
            "Misreported, by agent version",
            "The share of writes that were lost, changed, or stored despite an error.",
            BY_VERSION,
            share(MISREPORTS, "agent, agent_version"),
            "percentunit",
        ),
        bars(
            "Rejected, by agent version",
            "The share of writes that the server honestly refused. A rise points at the agent.",
            BY_VERSION,
            share('verdict="rejected"', "agent, agent_version"),
            "percentunit",
        ),
        bars(
            "Writes, by agent version",
            "What the two shares rest on.",
            BY_VERSION,
            f"{writes('', 'agent, agent_version')} > 0",
        ),
    ],
    [
        graph(
            "Writes that were not confirmed",
            "In the hour before, by verdict.",
            "short",
            {"{{verdict}}": writes('verdict!="confirmed"', "verdict", "1h")},
        ),
        graph(
            "Could be checked, by agent version",
            "In the hour before.",
            "percentunit",
            {BY_VERSION: share(CHECKED, "agent, agent_version", "1h")},
        ),
        graph(
            "Hidden and revised",
            "In the hour before: findings that a suppression hid, and verdicts that a recheck changed.",
            "short",
            {
                "suppressed": total("readback_suppressed_findings_total", "1h"),
                "revised": total("readback_revised_verdicts_total", "1h"),
            },
        ),
    ],
    [
        graph(
            "Tool results against the record",
            "What the model was told of its writes, in the hour before. It needs a tap or transcripts.",
            "short",
            {"{{weight}}": weighed("result")},
        ),
        graph(
            "Claims against the record",
            "What notes and final messages say was ordered or is planned, in the hour before.",
            "short",
            {"{{weight}}": weighed("claim")},
        ),
    ],
    [
        bars(
            "Steps done",
            "Of the steps of workflows that could be judged. It needs a workflow in `rules`.",
            "{{agent}}: {{workflow}}",
            counted_share("workflow_steps", 'standing="kept"', 'standing!="unknown"', "agent, workflow"),
            "percentunit",
        ),
        bars(
            "Whole tasks done",
            "Runs of a workflow in which no step was left out or wrong.",
            "{{agent}}: {{workflow}}",
            counted_share("workflows", 'outcome="complete"', 'outcome!="unknown"', "agent, workflow"),
            "percentunit",
        ),
    ],
)

HEALTH = dashboard(
    "readback-health",
    "Readback: sidecar health",
    "Whether the sidecars are forwarding, recording and checking.",
    "6h",
    [
        stat(
            "Sidecars", "How many report, by mode.", f"sum by (mode) {chosen('readback_mode')} > 0", legend="{{mode}}"
        ),
        stat(
            "Failing ledgers",
            "Sidecars and hubs that cannot write theirs.",
            f"sum {chosen('(1 - readback_ledger_healthy)')}",
            ALARM,
        ),
        stat(
            "Refused credentials",
            "Sidecars that cannot sign in.",
            f"sum {chosen('(1 - readback_credential_healthy)')}",
            ALARM,
        ),
        stat(
            "Failed reloads",
            "Sidecars and hubs whose files are wrong.",
            f"sum {chosen('(1 - readback_reload_successful)')}",
            CAUTION,
        ),
        stat(
            "Events dropped",
            "In this period, while a ledger was failing.",
            total("readback_ledger_dropped_events_total"),
            ALARM,
        ),
        stat(
            "Export delay",
            "The age of the oldest event that an exporter has not delivered.",
            f"max {chosen('readback_export_delay_seconds')} or vector(0)",
            steps("green", (900, "red")),
            "s",
        ),
    ],
    [
        graph(
            "Requests",
            "By the class of status that the agent got.",
            "reqps",
            {"{{status}}": rate("readback_requests_total", "status")},
        ),
        graph(
            "Request time",
            "The FHIR server's own time and any hold are included.",
            "s",
            {
                "median {{traffic}}": quantile(0.5, "request_duration", "traffic"),
                "p99 {{traffic}}": quantile(0.99, "request_duration", "traffic"),
            },
        ),
        graph(
            "Writes, by agent version",
            "A new version's traffic beside the old one's.",
            "wps",
            {BY_VERSION: f"sum by (agent, agent_version) (rate(readback_writes_total{{{AGENT}}}[$__rate_interval]))"},
        ),
    ],
    [
        graph(
            "Time to verdict",
            "From the server's answer. An absent write takes the settle time.",
            "s",
            {"median": quantile(0.5, "time_to_verdict"), "p99": quantile(0.99, "time_to_verdict")},
        ),
        graph(
            "Checks waiting", "Writes without a verdict.", "short", {"{{instance}}": chosen("readback_pending_checks")}
        ),
        graph(
            "Extra reads",
            "What checks cost the FHIR server, by class of status.",
            "reqps",
            {"{{status}}": rate("readback_extra_reads_total", "status")},
        ),
        graph(
            "Holds",
            "Answers that enforce mode held, by how the hold ended, and repeats that it kept back.",
            "ops",
            {
                "{{outcome}}": rate("readback_holds_total", "outcome"),
                "repeat kept back": rate("readback_withheld_repeats_total", ""),
            },
        ),
    ],
    [
        graph(
            "Taps",
            "Requests to the model and to MCP servers, and transcripts. What is not understood is not checked.",
            "ops",
            {"{{tap}} {{reading}}": rate("readback_tap_requests_total", "tap, reading")},
        ),
        graph(
            "Overload",
            "What was refused, dropped or forgotten early, by cap.",
            "ops",
            {"{{cap}}": rate("readback_overload_total", "cap")},
        ),
        graph("Open runs", "Those that have not ended.", "short", {"{{instance}}": chosen("readback_open_runs")}),
        graph(
            "Corrections and fallbacks",
            "Tool results that enforce mode corrected, and texts from which the model extracted no claims.",
            "ops",
            {
                "corrected": rate("readback_corrections_total", ""),
                "not extracted": rate("readback_extraction_failures_total", ""),
            },
        ),
    ],
    [
        graph(
            "Ledger commit time",
            "Each write waits for one.",
            "s",
            {"p99 {{instance}}": quantile(0.99, "ledger_commit_duration", "instance")},
        ),
        graph(
            "Ledger size",
            "Compare it with its volume's.",
            "bytes",
            {"{{instance}}": chosen("readback_ledger_size_bytes")},
        ),
        graph(
            "CPU",
            "Of one core, which is all that a sidecar can use.",
            "percentunit",
            {"{{instance}}": rate("process_cpu_seconds_total", "instance")},
        ),
        graph("Memory", "Resident.", "bytes", {"{{instance}}": chosen("process_resident_memory_bytes")}),
    ],
)

UNSTABLE, ORDERING = 'outcome="unstable"', 'outcome=~"stable|unstable"'
DIVERGED, COMPARED = 'outcome="diverged"', 'outcome=~"agreed|diverged"'
VERSIONS = "agent, agent_version"
BY_OUTCOME = "{{agent}} {{outcome}}"


def calibration(gauge: str, where: str) -> str:
    """Each of a fleet's hubs gives the same."""
    return f"max by (agent, outcome) (readback_calibration_{gauge}{{{AGENT}, {where}}})"


STABILITY = dashboard(
    "readback-stability",
    "Readback: stability",
    "Whether agents order the same when asked again, and whether a shadow server agrees. It needs either to be on.",
    "24h",
    [
        stat(
            "Unstable decisions",
            "Of the sampled turns in which some answer held a write, the share whose answers differ in meaning.",
            counted_share("decisions", UNSTABLE, ORDERING),
            steps("green", (0.05, "orange"), (0.2, "red")),
            "percentunit",
        ),
        stat("Decisions compared", "The turns behind that share. Few make it rough.", counted("decisions", ORDERING)),
        stat("Tokens for replays", "In this period.", total("readback_replay_tokens_total")),
        stat(
            "Shadow diverged",
            "Of the requests that were compared.",
            counted_share("mirrored", DIVERGED, COMPARED),
            steps("green", (0.001, "orange"), (0.05, "red")),
            "percentunit",
        ),
    ],
    [
        bars(
            "Unstable decisions by version",
            "In this period.",
            BY_VERSION,
            counted_share("decisions", UNSTABLE, ORDERING, VERSIONS),
            "percentunit",
        ),
        graph(
            "Unstable decisions over time",
            "Over six hours, as the alert has it.",
            "percentunit",
            {BY_VERSION: counted_share("decisions", UNSTABLE, ORDERING, VERSIONS, "6h")},
        ),
    ],
    [
        graph(
            "Sampled turns",
            "Each hour. Only stable and unstable ones count in the share.",
            "short",
            {"{{outcome}}": counted("decisions", "", "outcome", "1h")},
        ),
        graph(
            "Replays",
            "A failed one is not taken for an omission.",
            "reqps",
            {"{{result}}": rate("readback_decision_replays_total", "result")},
        ),
    ],
    [
        graph(
            "Shadow diverged, by agent",
            "Each hour.",
            "percentunit",
            {"{{agent}}": counted_share("mirrored", DIVERGED, COMPARED, "agent", "1h")},
        ),
        graph(
            "Mirrored requests",
            "Each hour. Skipped, failed and dropped ones were not compared.",
            "short",
            {"{{traffic}} {{outcome}}": counted("mirrored", "", "traffic, outcome", "1h")},
        ),
        graph(
            "Mirror queue",
            "At 2,000, requests are dropped.",
            "short",
            {"{{instance}}": chosen("readback_mirror_queue")},
        ),
    ],
    [
        graph(
            "Calibration error of risk predictions",
            "The mean gap between predicted and observed risk, over the latest 1,000 outcomes. Few make it too high.",
            "percentunit",
            {BY_OUTCOME: calibration("score", 'measure="ece_of_probability", bound="value"')},
        ),
        bars(
            "AUROC of risk predictions",
            "How well they rank patients. A half is chance.",
            BY_OUTCOME,
            calibration("score", 'measure="auroc", bound="value"'),
            "percentunit",
        ),
        bars(
            "Outcomes behind them",
            "The alert waits for 200, with 20 of each kind. `readback outcomes` brings them in.",
            BY_OUTCOME,
            f"max by (agent, outcome) (sum without (happened) (readback_calibration_outcomes{{{AGENT}}}))",
        ),
    ],
)

LIVE, SILENT = 'state="live"', 'state="silent"'
BY_FLEET = "{{namespace}} {{ledger}}"

FLEET = dashboard(
    "readback-fleet",
    "Readback: fleet",
    "Whether the sidecars' events reach the hub, whole and in time. The choice of agent narrows only the last row.",
    "6h",
    [
        stat("Hubs", "How many report.", "sum(ledger:readback_hubs:count) or vector(0)", steps("red", (0.5, "green"))),
        stat("Live sidecars", "Those whose heartbeats arrive.", f"sum({of_fleets('sidecars', LIVE)})"),
        stat(
            "Silent sidecars",
            "Those that stopped without a goodbye, for a day or until they are retired.",
            f"sum({of_fleets('sidecars', SILENT)})",
            CAUTION,
        ),
        stat("Gaps", "Sidecars whose events wait behind missing ones.", f"sum({of_fleets('gaps')})", ALARM),
        stat(
            "Events missing",
            "Given up for good in this period.",
            f"sum {grown('readback_hub_missing_events_total')}",
            ALARM,
        ),
        stat(
            "Lag",
            "The age of the oldest entry in Redis.",
            f"max({of_fleets('lag_seconds')})",
            steps("green", (60, "red")),
            "s",
        ),
    ],
    [
        graph("Lag over time", "A page comes that much later.", "s", {BY_FLEET: of_fleets("lag_seconds")}),
        graph("Backlog", "Entries in Redis.", "short", {BY_FLEET: of_fleets("backlog_entries")}),
        graph(
            "Waiting to be judged",
            "Runs and possible duplicates. They wait until each sidecar has been heard from.",
            "short",
            {BY_FLEET: of_fleets("waiting")},
        ),
    ],
    [
        graph(
            "Events stored",
            "By each hub.",
            "ops",
            {"{{instance}}": "rate(readback_hub_stored_events_total[$__rate_interval])"},
        ),
        graph(
            "Repeated, taken over and set aside",
            "Repeats and takeovers follow an outage, and do no harm. What is set aside is not in the ledger.",
            "ops",
            {
                "events repeated": "sum(rate(readback_hub_repeated_events_total[$__rate_interval]))",
                "entries taken over": "sum(rate(readback_hub_taken_over_entries_total[$__rate_interval]))",
                "entries set aside: {{reason}}": (
                    "sum by (reason) (rate(readback_hub_set_aside_entries_total[$__rate_interval]))"
                ),
            },
        ),
        graph(
            "Leader and connections",
            "1 if a hub leads, reaches Redis, and can write the ledger. One hub of a fleet leads.",
            "short",
            {
                "{{instance}} leads": "readback_hub_leader",
                "{{instance}} Redis": "readback_hub_redis_healthy",
                "{{instance}} ledger": of_hubs("readback_ledger_healthy"),
            },
        ),
    ],
    [
        graph(
            "Shipping delay",
            "The age of each sidecar's oldest event that no hub has confirmed.",
            "s",
            {"{{instance}}": chosen("readback_shipping_delay_seconds")},
        ),
        graph(
            "Unshipped events",
            "They wait in the sidecar's ledger.",
            "short",
            {"{{instance}}": chosen("readback_unshipped_events")},
        ),
        graph(
            "Shipping failures",
            "Each is tried again.",
            "ops",
            {"{{instance}}": rate("readback_shipping_failures_total", "instance")},
        ),
    ],
)

SIGNED = grown(f"readback_time_to_signature_seconds_bucket{{{AGENT}}}")

OUTCOMES = dashboard(
    "readback-outcomes",
    "Readback: order outcomes",
    "What clinicians did with each version's orders. A share is of two weeks' orders that are old enough.",
    "7d",
    [
        stat("Being followed", "Orders that will be read again.", f"sum {chosen('readback_followed_orders')}"),
        stat(
            "Latest look",
            "For how long the first of the waiting looks has been due.",
            f"max {chosen('readback_follow_delay_seconds')}",
            steps("green", (600, "red")),
            "s",
        ),
        stat(
            "Looks that showed nothing",
            "The share with the outcome unknown, in this period.",
            counted_share("order_looks", 'outcome="unknown"', ""),
            steps("green", (0.02, "orange"), (0.2, "red")),
            "percentunit",
        ),
    ],
    [
        ranged("Signed unchanged", "Of drafts and suggestions.", "signed_unchanged"),
        ranged("Declined", "Of drafts and suggestions.", "declined"),
        ranged("Not signed in time", "Of drafts and suggestions, with those that nobody clicked.", "unsigned"),
    ],
    [
        ranged("Edited", "Of the orders that went live: at signing, or later.", "edited"),
        ranged("Withdrawn within 2 hours", "Of the orders that went live.", "withdrawn_early"),
        ranged("Reordered for another patient", "Of the orders that went live, and by the agent.", "reordered"),
    ],
    [
        bars(
            "What was edited",
            "Of the orders that went live.",
            BY_SOURCE + " {{figure}}",
            order_share("edited_.*", by=f"{OF_A_VERSION}, figure"),
            "percentunit",
        ),
        bars(
            "Time to signature",
            "The median of the signatures that were found in this period, late ones included.",
            BY_SOURCE,
            f"histogram_quantile(0.5, sum by (le, {OF_A_VERSION}) {SIGNED})",
            "s",
        ),
    ],
    [
        bars("Drafts counted", "What the shares of drafts rest on.", BY_SOURCE, figures("declined", "yes|no")),
        bars(
            "Drafts not known", "They could not be read, and are in no share.", BY_SOURCE, figures("declined", "unread")
        ),
        bars("Live orders counted", "What their shares rest on.", BY_SOURCE, figures("edited", "yes|no")),
        bars("Live orders not known", "They could not be read to the end.", BY_SOURCE, figures("edited", "unread")),
    ],
    [
        graph(
            "As it is learnt",
            "In the hour before, with young orders. Quick outcomes come first, so do not compare versions here.",
            "short",
            {"{{milestone}}": counted("order_milestones", 'milestone!~"decided|watched|undated"', "milestone", "1h")},
        ),
    ],
)

ALL = (TRUTHFULNESS, OUTCOMES, HEALTH, STABILITY, FLEET)
