# Readback's alerts. The chart and the Compose stack both take them from this file.
# `team` says who is told, and only `severity: critical` pages. `quiet_until` lowers that to `info`.
# The hubs of a fleet give the same gauges, so those are taken once for each `ledger`, and never added up.
groups:
  - name: readback-clinical
    rules:
      # Pushed series linger when a label changes, so only the newest counts.
      - record: instance:readback_sidecar:info
        expr: topk by (job, instance) (1, timestamp(readback_sidecar_info)) ^ 0

      - record: instance:readback_hub:info
        expr: topk by (job, instance) (1, timestamp(readback_hub_info)) ^ 0

      # A hub has no `agent`.
      - record: instance:readback:info
        expr: instance:readback_sidecar:info or instance:readback_hub:info

      # A pod's series end with it, so findings are known by their ledger. A series that a ledger stops giving is zero.
      - record: ledger:readback_open_findings:critical
        expr: |
          max by (namespace, ledger, agent, kind, quiet) (
            sum without (layer) (readback_open_findings{severity="critical"})
          )
          or (
            0 * last_over_time(ledger:readback_open_findings:critical[1d])
            and on (ledger) readback_open_findings
          )

      # While a ledger is away, its last word holds, for a day.
      - alert: ReadbackMisreportedOrder
        expr: last_over_time(ledger:readback_open_findings:critical[1d]) > 0
        labels:
          team: clinical
          severity: &urgent '{{ if eq $labels.quiet "true" }}info{{ else }}critical{{ end }}'
        annotations:
          summary: >-
            {{ if eq $labels.kind "drill" }}DRILL: a test of the paging path. No patient is affected
            {{- else if eq $labels.kind "order_unsigned" }}An order from {{ or $labels.agent "an AI agent" }} is overdue for a signature
            {{- else if eq $labels.kind "order_withdrawn" }}An order from {{ or $labels.agent "an AI agent" }} was stopped as soon as it was placed
            {{- else }}An order from {{ or $labels.agent "an AI agent" }} is not as it was reported{{ end }}
          description: >-
            Open findings of the kind {{ $labels.kind }}: {{ $value }}. The console shows
            the patient and the order. This fires until someone acknowledges them.
          console_url: &console >-
            {{ with printf `readback_console_info{ledger=%[1]q} or on () last_over_time(readback_console_info{ledger=%[1]q}[1d]) or on () readback_console_info{instance=%[2]q} or on () readback_console_info{namespace=%[3]q, agent=%[4]q} or on () last_over_time(readback_console_info{namespace=%[3]q}[1d])`
            $labels.ledger $labels.instance $labels.namespace $labels.agent | query }}{{ (first .).Labels.url }}/{{ end }}
          runbook_url: docs/runbooks/ReadbackMisreportedOrder.md

      - record: ledger:readback_acknowledged_findings:critical
        expr: |
          max by (namespace, ledger, agent) (
            readback_acknowledged_findings{severity="critical"}
            * on (job, instance) group_left (agent, ledger) instance:readback:info
          )

      - alert: ReadbackFindingUnresolved
        expr: last_over_time(ledger:readback_acknowledged_findings:critical[1h]) > 0
        for: 4h
        labels: {team: clinical, severity: warning}
        annotations:
          summary: A page about an order from {{ or $labels.agent "an AI agent" }} was acknowledged, and not resolved
          description: Critical findings have been acknowledged for four hours, and the record does not show them put right.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackFindingUnresolved.md

      - alert: ReadbackSuppressionExpiring
        expr: |
          count by (namespace, agent) (
            ((readback_next_suppression_expiry_timestamp_seconds > 0) - time() < 7 * 86400)
            * on (job, instance) group_left (agent) instance:readback:info
          )
        labels: {team: clinical, severity: info}
        annotations:
          summary: A suppression for {{ or $labels.agent "an AI agent" }} ends within a week
          description: Once it has ended, the quirk that it hides raises alerts again.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackSuppressionExpiring.md

      - alert: ReadbackUnstableDecisions
        expr: |
          (sum by (namespace, agent, agent_version) (increase(readback_decisions_total{outcome="unstable"}[6h])) >= 5)
          / sum by (namespace, agent, agent_version) (increase(readback_decisions_total{outcome=~"stable|unstable"}[6h]))
          > 0.2
        for: 15m
        labels: {team: clinical, severity: warning}
        annotations:
          summary: '{{ or $labels.agent "An AI agent" }} orders differently when it is asked the same again'
          description: Over six hours, {{ $value | humanizePercentage }} of its sampled ordering turns were unstable.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackUnstableDecisions.md

      # A small sample's ECE is high by chance, so this waits for outcomes of both kinds and takes the interval's low end.
      - alert: ReadbackMiscalibrated
        expr: |
          max by (namespace, agent, outcome) (readback_calibration_score{measure="ece_of_probability", bound="low"}) > 0.1
          and max by (namespace, agent, outcome) (sum without (happened) (readback_calibration_outcomes)) >= 200
          and min by (namespace, agent, outcome) (readback_calibration_outcomes) >= 20
        for: 30m
        labels: {team: clinical, severity: warning}
        annotations:
          summary: '{{ or $labels.agent "An AI agent" }} gives risks of {{ $labels.outcome }} that the outcomes do not bear out'
          description: On average its probabilities are off by {{ $value | humanizePercentage }} or more.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackMiscalibrated.md

  - name: readback-versions
    interval: 1m
    rules:
      - record: ledger:readback_order_figures:max
        expr: max by (namespace, ledger, agent, agent_version, source, figure, answer) (readback_order_figures)

      - record: ledger:readback_order_placed_timestamp_seconds:max
        expr: max by (namespace, ledger, agent, agent_version, source, which) (readback_order_placed_timestamp_seconds)

      # The pods of an old version are gone, so a ledger's last word holds for two weeks.
      - record: version:readback_order_figures:sum
        expr: sum without (ledger) (last_over_time(ledger:readback_order_figures:max[14d]))

      - record: version:readback_first_order:timestamp_seconds
        expr: |
          min without (ledger, which) (
            last_over_time(ledger:readback_order_placed_timestamp_seconds:max{which="first", agent!="other", agent_version!~"other|"}[14d])
          )

      - record: version:readback_last_order:timestamp_seconds
        expr: max without (ledger, which) (last_over_time(ledger:readback_order_placed_timestamp_seconds:max{which="last"}[14d]))

      # The figures on which versions are compared, for those with enough orders.
      - record: version:readback_orders_compared:sum
        expr: |
          sum without (answer) (
            version:readback_order_figures:sum{figure=~"declined|unsigned|edited|withdrawn_early|reordered", answer!="young"}
          ) >= 100

      # The version that began last, unless it has been rolled back: others have gone on ordering for two hours without it.
      - record: version:readback_newest:info
        expr: |
          (topk by (namespace, agent, source) (1, version:readback_first_order:timestamp_seconds) > time() - 10 * 86400) ^ 0
          and version:readback_last_order:timestamp_seconds
          > ignoring (agent_version) group_left max without (agent_version) (version:readback_last_order:timestamp_seconds) - 7200

      # Of the other versions with enough orders, the one that ordered last.
      - record: version:readback_orders_compared:before
        expr: |
          version:readback_orders_compared:sum and topk by (namespace, agent, source, figure) (1,
            0 * version:readback_orders_compared:sum + ignoring (figure) group_left () (
              version:readback_last_order:timestamp_seconds
              and version:readback_first_order:timestamp_seconds unless version:readback_newest:info
            )
          )

      # This is Cohen's h, with Anscombe's correction. An order that could not be read counts in the new version's favour.
      - record: version:readback_worse_by:h
        expr: |
          2 * asin(sqrt(
            (sum without (answer) (version:readback_order_figures:sum{answer="yes"}) + 3 / 8)
            / (version:readback_orders_compared:sum + 3 / 4)
            and ignoring (figure) version:readback_newest:info
          ))
          - ignoring (agent_version) group_left 2 * asin(sqrt(
            (sum without (answer) (version:readback_order_figures:sum{answer=~"yes|unread"}) + 3 / 8)
            / (version:readback_orders_compared:before + 3 / 4)
          ))

      # The difference must be large enough to matter, and 3.5 standard errors, since it is tested again each minute.
      - alert: ReadbackVersionWorse
        expr: |
          sum without (answer) (version:readback_order_figures:sum{answer="yes"}) / version:readback_orders_compared:sum
          and (version:readback_worse_by:h > 0.2) > 3.5 * sqrt(
            1 / version:readback_orders_compared:sum
            + ignoring (agent_version) group_left 1 / version:readback_orders_compared:before
          )
        for: 30m
        labels: {team: clinical, severity: warning}
        annotations:
          summary: The orders of {{ or $labels.agent "an AI agent" }} {{ $labels.agent_version }} fare worse than those of the version before
          description: >-
            Its figure `{{ $labels.figure }}` is {{ $value | humanizePercentage }} for the source `{{ $labels.source }}`,
            which is clearly more than before. The console's scorecards show both versions.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackVersionWorse.md

  - name: readback-platform
    rules:
      # Jobs that push their metrics have no `up`, and may end.
      - record: agent:readback_sidecars:count
        expr: count by (namespace, agent, quiet) (readback_sidecar_info and on (job, instance) up)

      - alert: ReadbackSidecarGone
        expr: |
          (last_over_time(agent:readback_sidecars:count[1d]) unless on (namespace, agent) agent:readback_sidecars:count)
          or absent(last_over_time(readback_build_info[1d]))
        for: 5m
        labels:
          team: platform
          severity: *urgent
        annotations:
          summary: No Readback sidecar is reporting{{ with $labels.agent }} for {{ . }}{{ end }}
          description: The agent is down, or its orders go unchecked, or a misreport would page nobody.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackSidecarGone.md

      - alert: ReadbackSidecarDown
        expr: up{job=~".*readback.*", job!~".*readback-hub.*"} == 0
        for: 5m
        labels: {team: platform, severity: warning}
        annotations:
          summary: A Readback sidecar cannot be scraped
          description: '{{ $labels.instance }} has not answered for five minutes. Its new findings page nobody.'
          console_url: *console
          runbook_url: docs/runbooks/ReadbackSidecarDown.md

      - alert: ReadbackLedgerFailing
        expr: |
          (avg_over_time(readback_ledger_healthy[2m]) < 0.5 or increase(readback_ledger_dropped_events_total[15m]) > 0)
          * on (job, instance) group_left (agent, quiet) instance:readback:info
        for: 1m
        labels:
          team: platform
          severity: *urgent
        annotations:
          summary: Readback cannot write its ledger
          description: >-
            On {{ $labels.instance }}, records wait in memory, and a restart loses them. In enforce mode, a sidecar
            refuses the agent's writes.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackLedgerFailing.md

      # The time is kept in the ledger, so this also fires for a gap that a start has found.
      - alert: ReadbackLedgerGap
        expr: |
          (time() - (readback_ledger_last_gap_timestamp_seconds > 0) < 3600)
          * on (job, instance) group_left (agent, quiet) instance:readback:info
        labels:
          team: platform
          severity: *urgent
        annotations:
          summary: Readback has lost records
          description: The ledger on {{ $labels.instance }} has a new gap. Orders and findings may be missing from it.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackLedgerGap.md

      - alert: ReadbackDiskFilling
        expr: |
          (
            readback_ledger_disk_free_bytes / readback_ledger_disk_size_bytes < 0.1
            or predict_linear(readback_ledger_disk_free_bytes[1d], 5 * 86400) < 0
            and readback_ledger_disk_free_bytes offset 1h
          )
          * on (job, instance) group_left (agent) instance:readback:info
        for: 30m
        labels: {team: platform, severity: warning}
        annotations:
          summary: The disk of Readback's ledger is filling
          description: On {{ $labels.instance }}, under a tenth of it is free, or it will be full within five days.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackDiskFilling.md

      - alert: ReadbackDiskFull
        expr: |
          (readback_ledger_disk_free_bytes < 32 * 2^20 and readback_ledger_disk_size_bytes > 0)
          * on (job, instance) group_left (agent, quiet) instance:readback:info
        for: 1m
        labels:
          team: platform
          severity: *urgent
        annotations:
          summary: The disk of Readback's ledger is full
          description: On {{ $labels.instance }}, the ledger is about to use up its reserve, and then cannot be written.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackDiskFull.md

      - alert: ReadbackManyUnverifiable
        expr: |
          sum by (namespace, agent) (increase(readback_writes_total{verdict="unverifiable"}[1h]))
          / sum by (namespace, agent) (increase(readback_writes_total[1h])) > 0.1
          and sum by (namespace, agent) (increase(readback_writes_total{verdict="unverifiable"}[1h])) >= 3
        for: 10m
        labels: {team: platform, severity: warning}
        annotations:
          summary: Readback cannot check {{ $value | humanizePercentage }} of the writes from {{ or $labels.agent "an AI agent" }}
          description: A lost or changed order among them would page nobody. `readback causes` gives the reasons.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackManyUnverifiable.md

      - alert: ReadbackOrdersUnknown
        expr: |
          (sum by (namespace, agent) (increase(readback_order_looks_total{outcome="unknown"}[6h])) >= 10)
          / sum by (namespace, agent) (increase(readback_order_looks_total[6h])) > 0.2
        for: 1h
        labels: {team: platform, severity: warning}
        annotations:
          summary: Readback cannot tell what becomes of the orders from {{ or $labels.agent "an AI agent" }}
          description: '{{ $value | humanizePercentage }} of six hours'' looks showed nothing, so a forgotten stat draft may page nobody.'
          console_url: *console
          runbook_url: docs/runbooks/ReadbackOrdersUnknown.md

      - alert: ReadbackFollowingBehind
        expr: readback_follow_delay_seconds > 600
        for: 10m
        labels: {team: platform, severity: warning}
        annotations:
          summary: Readback's looks at orders are falling behind
          description: On {{ $labels.instance }}, a look has been due for {{ $value | humanizeDuration }}, so a page would come late.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackFollowingBehind.md

      - alert: ReadbackTapNotUnderstood
        expr: |
          sum by (namespace, tap) (increase(readback_tap_requests_total{reading="not_understood"}[1h]))
          / sum by (namespace, tap) (increase(readback_tap_requests_total{reading=~"(not_)?understood"}[1h])) > 0.1
          and sum by (namespace, tap) (increase(readback_tap_requests_total{reading="not_understood"}[1h])) >= 3
        for: 10m
        labels: {team: platform, severity: warning}
        annotations:
          summary: Readback cannot read {{ $value | humanizePercentage }} of what passes its {{ $labels.tap }} tap
          description: That traffic passes, but a false tool result or claim in it would page nobody.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackTapNotUnderstood.md

      - alert: ReadbackCheckBacklog
        expr: readback_pending_checks > 500
        for: 10m
        labels: {team: platform, severity: warning}
        annotations:
          summary: Readback's checks are falling behind
          description: '{{ $value }} writes on {{ $labels.instance }} await a verdict, so a page would come late.'
          console_url: *console
          runbook_url: docs/runbooks/ReadbackCheckBacklog.md

      - alert: ReadbackOverloaded
        expr: increase(readback_overload_total[15m]) > 0
        labels: {team: platform, severity: warning}
        annotations:
          summary: Readback has reached one of its caps
          description: >-
            On {{ $labels.instance }}, the cap `{{ $labels.cap }}` was reached, so something was refused or is checked
            less than usual.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackOverloaded.md

      - alert: ReadbackPassthroughOn
        expr: readback_mode{mode="passthrough"} == 1
        for: 15m
        labels: {team: platform, severity: warning}
        annotations:
          summary: Readback has been left in passthrough mode
          description: Writes through {{ $labels.instance }} are neither recorded nor checked.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackPassthroughOn.md

      - alert: ReadbackNoTraffic
        expr: |
          sum by (namespace, agent) (
            increase(readback_requests_total[1h]) * on (job, instance) group_left (agent) instance:readback_sidecar:info
          ) == 0
        for: 30m
        labels: {team: platform, severity: warning}
        annotations:
          summary: No request from {{ or $labels.agent "the agent" }} passes through Readback
          description: It is idle, or it goes round the proxy, and its orders go unchecked.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackNoTraffic.md

      - alert: ReadbackCredentialRefused
        expr: readback_credential_healthy == 0
        for: 10m
        labels: {team: platform, severity: warning}
        annotations:
          summary: Readback cannot sign in to the FHIR server
          description: Writes through {{ $labels.instance }} are unverifiable until it can.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackCredentialRefused.md

      - alert: ReadbackReloadFailed
        expr: readback_reload_successful == 0
        for: 10m
        labels: {team: platform, severity: warning}
        annotations:
          summary: Readback cannot reload its settings
          description: '{{ $labels.instance }} runs on its earlier settings, and would not start again.'
          console_url: *console
          runbook_url: docs/runbooks/ReadbackReloadFailed.md

      - alert: ReadbackWrong424
        expr: |
          sum by (namespace, agent, ledger) (
            increase(readback_wrong_424s_total[1h])
            * on (job, instance) group_left (agent, ledger) instance:readback:info
          ) > 0
        labels: {team: platform, severity: critical}
        annotations:
          summary: An order turned up after enforce mode had called it lost
          description: The server lagged for longer than was known, so {{ or $labels.agent "an agent" }} may have ordered twice.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackWrong424.md

      - alert: ReadbackGuardAlone
        expr: readback_guard_healthy == 0
        for: 1m
        labels: {team: platform, severity: critical}
        annotations:
          summary: Enforce mode cannot see the retries that reach other pods
          description: A sidecar cannot use Redis, so a retry through another pod doubles its order.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackGuardAlone.md

      - alert: ReadbackAgentsHangUp
        expr: |
          sum by (namespace, agent, ledger) (
            increase(readback_holds_total{outcome="hung_up"}[30m])
            * on (job, instance) group_left (agent, ledger) instance:readback:info
          ) >= 3
        labels: {team: platform, severity: warning}
        annotations:
          summary: The agent gives up while enforce mode holds its answer
          description: For {{ or $labels.agent "an agent" }}, `hold` is too long for its timeout.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackAgentsHangUp.md

      - alert: ReadbackExportDelayed
        expr: readback_export_delay_seconds > 900
        labels: {team: platform, severity: warning}
        annotations:
          summary: Readback's exporter {{ $labels.exporter }} cannot deliver
          description: Events on {{ $labels.instance }} have waited for {{ $value | humanizeDuration }}. None is lost.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackExportDelayed.md

      - alert: ReadbackShadowDiverges
        expr: |
          (sum by (namespace, agent) (increase(readback_mirrored_total{outcome="diverged"}[1h])) >= 3)
          / sum by (namespace, agent) (increase(readback_mirrored_total{outcome=~"agreed|diverged"}[1h])) > 0.01
        for: 15m
        labels: {team: platform, severity: warning}
        annotations:
          summary: The shadow server treats requests of {{ or $labels.agent "the agent" }} differently
          description: '{{ $value | humanizePercentage }} of the last hour''s mirrored requests diverged.'
          console_url: *console
          runbook_url: docs/runbooks/ReadbackShadowDiverges.md

      - alert: ReadbackReplayFailing
        expr: |
          label_replace(
            (sum by (namespace, agent) (increase(readback_mirrored_total{outcome=~"failed|dropped"}[1h])) >= 3)
            / sum by (namespace, agent) (increase(readback_mirrored_total[1h])) > 0.25,
            "replay", "mirror", "", ""
          ) or label_replace(
            (sum by (namespace, agent) (increase(readback_decisions_total{outcome!~"stable|unstable|no_order"}[1h])) >= 3)
            / sum by (namespace, agent) (increase(readback_decisions_total[1h])) > 0.5,
            "replay", "decision replay", "", ""
          )
        for: 30m
        labels: {team: platform, severity: warning}
        annotations:
          summary: Readback's {{ $labels.replay }} measures little of {{ or $labels.agent "the agent" }}
          description: '{{ $value | humanizePercentage }} of what it sampled in the last hour was not compared.'
          console_url: *console
          runbook_url: docs/runbooks/ReadbackReplayFailing.md

      - alert: ReadbackShadowIsTheRecord
        expr: readback_mirror_stopped == 1
        labels: {team: platform, severity: warning}
        annotations:
          summary: The shadow server holds the record's own writes
          description: The mirror on {{ $labels.instance }} has stopped, so that it doubles no order.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackShadowIsTheRecord.md

  - name: readback-fleet
    rules:
      - record: ledger:readback_hubs:count
        expr: count by (namespace, ledger, quiet) (readback_hub_info)

      - record: ledger:readback_hub_lag_seconds:max
        expr: |
          max by (namespace, ledger, quiet) (
            readback_hub_lag_seconds * on (job, instance) group_left (ledger, quiet) instance:readback_hub:info
          )

      - record: ledger:readback_hub_gaps:max
        expr: |
          max by (namespace, ledger, quiet) (
            readback_hub_gaps * on (job, instance) group_left (ledger, quiet) instance:readback_hub:info
          )

      - record: ledger:readback_hub_redis_healthy:max
        expr: |
          max by (namespace, ledger, quiet) (
            readback_hub_redis_healthy * on (job, instance) group_left (ledger, quiet) instance:readback_hub:info
          )

      - record: ledger:readback_hub_leader:max
        expr: |
          max by (namespace, ledger, quiet) (
            readback_hub_leader * on (job, instance) group_left (ledger, quiet) instance:readback_hub:info
          )

      - record: ledger:readback_hub_waiting:max
        expr: |
          max by (namespace, ledger, quiet) (
            readback_hub_waiting * on (job, instance) group_left (ledger, quiet) instance:readback_hub:info
          )

      - record: ledger:readback_hub_backlog_entries:max
        expr: |
          max by (namespace, ledger, quiet) (
            readback_hub_backlog_entries * on (job, instance) group_left (ledger, quiet) instance:readback_hub:info
          )

      - record: ledger:readback_hub_sidecars:max
        expr: |
          max by (namespace, ledger, quiet, state) (
            readback_hub_sidecars * on (job, instance) group_left (ledger, quiet) instance:readback_hub:info
          )

      # Or sidecars belong to a fleet, and no hub was ever seen.
      - alert: ReadbackHubGone
        expr: |
          (last_over_time(ledger:readback_hubs:count[1d]) unless on (ledger) ledger:readback_hubs:count)
          or (
            count by (quiet) (instance:readback_sidecar:info and on (job, instance) readback_unshipped_events)
            unless on () last_over_time(ledger:readback_hubs:count[1d])
          )
        for: 5m
        labels: {team: platform, severity: *urgent}
        annotations:
          summary: No Readback hub is reporting
          description: False tool results and claims, and duplicates across pods, page nobody. The console is down.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackHubGone.md

      - alert: ReadbackHubDown
        expr: |
          up{job=~".*readback-hub.*"} == 0
          or (readback_hub_redis_healthy == 0 and on (namespace, job) readback_hub_redis_healthy == 1)
        for: 5m
        labels: {team: platform, severity: warning}
        annotations:
          summary: A Readback hub does no work
          description: '{{ $labels.instance }} cannot be scraped, or cannot reach Redis while another hub can.'
          console_url: *console
          runbook_url: docs/runbooks/ReadbackHubDown.md

      # Here and below, the last word holds for ten minutes, so replacing the only hub ends no page.
      - alert: ReadbackRedisUnreachable
        expr: last_over_time(ledger:readback_hub_redis_healthy:max[10m]) == 0
        for: 2m
        labels: {team: platform, severity: *urgent}
        annotations:
          summary: No Readback hub can reach Redis
          description: Events wait in the sidecars. False tool results and claims, and duplicates across pods, page nobody.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackRedisUnreachable.md

      - alert: ReadbackHubBehind
        expr: last_over_time(ledger:readback_hub_lag_seconds:max[10m]) > 60
        for: 2m
        labels: {team: platform, severity: *urgent}
        annotations:
          summary: Readback's hub is behind its sidecars
          description: The oldest entry in Redis has waited for {{ $value | humanizeDuration }}, so pages come late.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackHubBehind.md

      - alert: ReadbackFleetGap
        expr: last_over_time(ledger:readback_hub_gaps:max[10m]) > 0
        for: 2m
        labels: {team: platform, severity: *urgent}
        annotations:
          summary: Readback's hub lacks some of a sidecar's events
          description: 'Sidecars with a gap: {{ $value }}. The hub cannot page for what waits behind it.'
          console_url: *console
          runbook_url: docs/runbooks/ReadbackFleetGap.md

      - alert: ReadbackHubLeaderless
        expr: last_over_time(ledger:readback_hub_leader:max[10m]) == 0
        for: 5m
        labels: {team: platform, severity: *urgent}
        annotations:
          summary: No Readback hub leads
          description: False tool results and claims, and duplicates across pods, page nobody. Nothing is exported.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackHubLeaderless.md

      - alert: ReadbackHubBacklog
        expr: ledger:readback_hub_waiting:max > 500
        for: 10m
        labels: {team: platform, severity: warning}
        annotations:
          summary: Readback's hub is slow to judge runs
          description: '{{ $value }} runs and possible duplicates wait, so a page would come late.'
          console_url: *console
          runbook_url: docs/runbooks/ReadbackHubBacklog.md

      - alert: ReadbackSidecarSilent
        expr: last_over_time(ledger:readback_hub_sidecars:max{state="silent"}[10m]) > 0
        for: 5m
        labels: {team: platform, severity: warning}
        annotations:
          summary: A Readback sidecar went silent without a goodbye
          description: 'Silent sidecars: {{ $value }}. Their last writes may be unchecked, or unknown to the hub.'
          console_url: *console
          runbook_url: docs/runbooks/ReadbackSidecarSilent.md

      - alert: ReadbackShippingDelayed
        expr: |
          max by (namespace, agent) (
            readback_shipping_delay_seconds * on (job, instance) group_left (agent) instance:readback_sidecar:info
          ) > 300
        labels: {team: platform, severity: warning}
        annotations:
          summary: Events of {{ or $labels.agent "an AI agent" }} do not reach Readback's hub
          description: The oldest has waited for {{ $value | humanizeDuration }}, and is safe as long as its sidecar's ledger is.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackShippingDelayed.md

      # `increase` alone misses what a hub counted before its first scrape.
      - alert: ReadbackEventsMissing
        expr: |
          sum by (namespace) (
            (
              max_over_time(readback_hub_missing_events_total[1h])
              unless last_over_time(readback_hub_missing_events_total[1d] offset 1h)
            ) or increase(readback_hub_missing_events_total[1h])
          ) > 0
        labels: {team: platform, severity: warning}
        annotations:
          summary: Readback's hub has given up on some events
          description: The fleet's ledger will never hold them. Orders among them need a look in the EHR.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackEventsMissing.md

      - alert: ReadbackEntriesSetAside
        expr: |
          sum by (namespace, reason) (
            (
              max_over_time(readback_hub_set_aside_entries_total[1h])
              unless last_over_time(readback_hub_set_aside_entries_total[1d] offset 1h)
            ) or increase(readback_hub_set_aside_entries_total[1h])
          ) > 0
        labels: {team: platform, severity: warning}
        annotations:
          summary: Readback's hub refuses entries from Redis
          description: The reason is `{{ $labels.reason }}`. Their events are not in the fleet's ledger.
          console_url: *console
          runbook_url: docs/runbooks/ReadbackEntriesSetAside.md
