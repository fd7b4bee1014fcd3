"""Each alert fires when it should, and is quiet otherwise, by promtool."""

import pytest
import yaml

import dashboards
from support.parts import ROOT, program, run
from support.promtool import RULES, promtool

ALERTS = {
    rule["alert"]: rule
    for group in yaml.safe_load(RULES.read_text())["groups"]
    for rule in group["rules"]
    if "alert" in rule
}
POD, NEW_POD = 'job="readback", instance="a"', 'job="readback", instance="b"'
HUB, OTHER_HUB = 'job="readback-hub", instance="h"', 'job="readback-hub", instance="i"'
WHO = 'agent="ward", ledger="L", quiet="false"'
LOST = f'kind="not_stored", severity="critical", layer="server", {WHO}'
NONE_ELSE = LOST.replace("not_stored", "altered")
IN_FLEET = LOST.replace('"L"', '"F"')


def of(name, labels="", pod=POD):
    return f"readback_{name}{{{', '.join(filter(None, (pod, labels)))}}}"


def sidecar(values="1x400", pod=POD, who=WHO):
    return {of("sidecar_info", who, pod): values, of("build_info", pod=pod): values, f"up{{{pod}}}": values}


def hubs(values="1x400", pods=(HUB, OTHER_HUB), quiet="false", **metrics):
    """Hubs of one fleet, which each give these metrics."""
    own = {of("hub_info", f'ledger="F", quiet="{quiet}"', pod): values for pod in pods}
    own |= {name: values for pod in pods for name in (of("build_info", pod=pod), f"up{{{pod}}}")}
    return own | on_hubs(pods=pods, **metrics)


def on_hubs(labels="", pods=(HUB, OTHER_HUB), **metrics):
    return {of(name, labels, pod): values for name, values in metrics.items() for pod in pods}


def tapped(bad, good):
    readings = (("not_understood", bad), ("understood", good))
    return {of("tap_requests_total", f'tap="model", reading="{reading}"'): values for reading, values in readings}


def disk(free, size=10**7):
    return sidecar() | {of("ledger_disk_free_bytes"): free, of("ledger_disk_size_bytes"): f"{size}x400"}


def unverifiable(bad, good):
    return {
        of("writes_total", f'agent="ward", verdict="{verdict}"'): values
        for verdict, values in (("unverifiable", bad), ("confirmed", good))
    }


def outcomes(name, **values):
    return {of(f"{name}_total", f'agent="ward", outcome="{outcome}"'): series for outcome, series in values.items()}


def calibrated(error, yes, no):
    whose, series = 'agent="ward", outcome="in_hospital_death"', {}
    for happened, values in (("true", yes), ("false", no)):
        series |= on_hubs(f'{whose}, happened="{happened}"', calibration_outcomes=values)
    return series | on_hubs(f'{whose}, measure="ece_of_probability", bound="low"', calibration_score=error)


def version(name, declined, of_drafts, first, last, pods=(POD,), ledger=None, until=90, unread=0, source="fhir"):
    """`first` and `last` are when it ordered, in hours from the test's start. With no `last` it orders on."""
    whose = f'agent="ward", agent_version="{name}", source="{source}", ledger="{ledger or name}"'
    answers = {"yes": declined, "no": of_drafts - declined, "unread": unread, "young": 500}
    given = {("order_figures", f'figure="declined", answer="{one}"'): count for one, count in answers.items()}
    given["order_placed_timestamp_seconds", 'which="first"'] = first * 3600
    given["order_placed_timestamp_seconds", 'which="last"'] = "0+60" if last is None else last * 3600
    return {
        of(metric, f"{whose}, {labels}", pod): f"{value}x{until} stale"
        for (metric, labels), value in given.items()
        for pod in pods
    }


def in_fleet(*versions):
    return {k: v for one in versions for k, v in version(*one, pods=(HUB, OTHER_HUB), ledger="F").items()}


OLD, WORSE = version("1", 100, 1000, -300, -24, until=3), version("2", 50, 200, -24, None, [NEW_POD])
ONE_CUT_OFF = hubs(hub_redis_healthy="1x20") | on_hubs(pods=[HUB], hub_redis_healthy="0x20")

# The alert, its series at one sample a minute, and its severity at some minutes.
CASES = {
    "a finding from before the first scrape pages until it is acknowledged": (
        "MisreportedOrder",
        {of("open_findings", LOST): "1x10 0x10"},
        {0: "critical", 10: "critical", 12: None},
    ),
    "a warning pages nobody": (
        "MisreportedOrder",
        {of("open_findings", LOST.replace("critical", "warning")): "1x10"},
        {5: None},
    ),
    "the page outlasts its pod, and an acknowledgement outlasts the next": (
        "MisreportedOrder",
        {of("open_findings", LOST): "1x4 stale", of("open_findings", LOST, NEW_POD): "_x120 1x9 0x9 stale"},
        {6: "critical", 100: "critical", 125: "critical", 135: None, 200: None},
    ),
    "a finding that was closed while its pod was away ends its page": (
        "MisreportedOrder",
        {of("open_findings", LOST): "1x4 stale", of("open_findings", NONE_ELSE, NEW_POD): "_x20 0x9 stale"},
        {15: "critical", 22: None, 60: None},
    ),
    "a new and empty ledger does not end the page": (
        "MisreportedOrder",
        {of("open_findings", LOST): "1x4 stale", of("open_findings", LOST.replace('"L"', '"M"'), NEW_POD): "_x6 0x60"},
        {50: "critical"},
    ),
    "the quiet days page nobody, and then what is still open does": (
        "MisreportedOrder",
        {of("open_findings", LOST.replace("false", "true")): "1x9 stale", of("open_findings", LOST): "_x10 1x9"},
        {5: "info", 15: "critical"},
    ),
    "left in hand": (
        "FindingUnresolved",
        sidecar() | {of("acknowledged_findings", 'severity="critical"'): "1x250 0x20"},
        {230: None, 245: "warning", 260: None},
    ),
    "left in hand across a new pod": (
        "FindingUnresolved",
        sidecar("1x99 stale")
        | sidecar("_x105 1x200", NEW_POD)
        | {of("acknowledged_findings", 'severity="critical"'): "1x99 stale"}
        | {of("acknowledged_findings", 'severity="critical"', NEW_POD): "_x105 1x200"},
        {245: "warning"},
    ),
    "a suppression ends": (
        "SuppressionExpiring",
        sidecar() | {of("next_suppression_expiry_timestamp_seconds"): "0x9 9000000x9 90000x9"},
        {5: None, 15: None, 25: "info"},
    ),
    "the last sidecar goes": (
        "SidecarGone",
        sidecar("1x9 stale"),
        {9: None, 12: None, 20: "critical", 600: "critical"},
    ),
    "a sidecar is replaced": (
        "SidecarGone",
        sidecar("1x9 stale") | sidecar("_x12 1x60", NEW_POD),
        {16: None, 40: None},
    ),
    "gone in the quiet days": ("SidecarGone", sidecar("1x9 stale", who=WHO.replace("false", "true")), {20: "info"}),
    "none was ever scraped": ("SidecarGone", {"up": "1x20"}, {10: "critical"}),
    "a job that pushed has ended": (
        "SidecarGone",
        {of("sidecar_info", WHO): "1x3 stale", of("build_info"): "1x3 stale"},
        {30: None},
    ),
    "down": (
        "SidecarDown",
        {f"up{{{POD}}}": "1x9 0x20", 'up{job="other"}': "0x30"},
        {9: None, 12: None, 20: "warning"},
    ),
    "a failing ledger": (
        "LedgerFailing",
        sidecar() | {of("ledger_healthy"): "1x4 0 1x9 0x9"},
        {6: None, 7: None, 20: "critical"},
    ),
    "dropped events": (
        "LedgerFailing",
        sidecar() | {of("ledger_dropped_events_total"): "0x9 7x60"},
        {9: None, 13: "critical", 40: None},
    ),
    "a gap, also from before the first scrape": (
        "LedgerGap",
        sidecar() | {of("ledger_last_gap_timestamp_seconds"): "0x9 300x90"},
        {5: None, 11: "critical", 60: "critical", 70: None},
    ),
    "a disk that will be full in four days": ("DiskFilling", disk("5760000-1000x200"), {60: None, 100: "warning"}),
    "a disk that will last": ("DiskFilling", disk("5760000-100x200"), {200: None}),
    "little is free": ("DiskFilling", disk("900000x200"), {40: "warning"}),
    "a full disk": ("DiskFull", disk("90000000x9 1000x9"), {9: None, 12: "critical"}),
    "a hub with PostgreSQL has no disk to fill": ("DiskFull", disk("0x20", size=0), {10: None}),
    "much is unverifiable": ("ManyUnverifiable", unverifiable("0+1x60", "0+4x60"), {5: None, 30: "warning"}),
    "little is unverifiable": ("ManyUnverifiable", unverifiable("0+1x60", "0+40x60"), {30: None}),
    "one write is unverifiable": ("ManyUnverifiable", unverifiable("0x4 1x60", "0x64"), {30: None}),
    "a tap is blind": ("TapNotUnderstood", tapped("0+1x60", "0+4x60"), {5: None, 30: "warning"}),
    "a tap misses little": ("TapNotUnderstood", tapped("0+1x60", "0+40x60"), {30: None}),
    "unstable": (
        "UnstableDecisions",
        outcomes("decisions", unstable="0+1x60", stable="0+2x60", no_order="0+50x60"),
        {5: None, 30: "warning"},
    ),
    "seldom unstable": ("UnstableDecisions", outcomes("decisions", unstable="0+1x60", stable="0+9x60"), {50: None}),
    "unstable once": ("UnstableDecisions", outcomes("decisions", unstable="0x4 1x60", stable="0x64"), {50: None}),
    "risks are off, and outcomes come in": (
        "Miscalibrated",
        calibrated("0.3x120", "30x120", "100x59 170x60"),
        {55: None, 80: None, 95: "warning"},
    ),
    "risks are off, with few deaths": ("Miscalibrated", calibrated("0.3x60", "12x60", "900x60"), {50: None}),
    "risks are borne out": ("Miscalibrated", calibrated("0.04x60", "90x60", "900x60"), {50: None}),
    "a worse version, when the pods of the old one are gone": ("VersionWorse", OLD | WORSE, {20: None, 60: "warning"}),
    "too few orders": ("VersionWorse", OLD | version("2", 90, 99, -24, None), {60: None}),
    "too few before": ("VersionWorse", version("1", 0, 99, -300, -24) | WORSE, {60: None}),
    "an equal version": ("VersionWorse", OLD | version("2", 26, 200, -24, None), {60: None}),
    "a better version": ("VersionWorse", OLD | version("2", 2, 400, -24, None), {60: None}),
    "sure, but slight": (
        "VersionWorse",
        in_fleet(("1", 9000, 90000, -300, -24), ("2", 9900, 90000, -24, None)),
        {60: None},
    ),
    "two pods' ledgers add up": (
        "VersionWorse",
        OLD | version("2", 20, 60, -24, None) | version("2", 20, 60, -20, None, [NEW_POD], "other"),
        {60: "warning"},
    ),
    "a worse version in a fleet": (
        "VersionWorse",
        in_fleet(("1", 100, 1000, -300, -24), ("2", 50, 200, -24, None)),
        {60: "warning"},
    ),
    "two hubs double no order": (
        "VersionWorse",
        in_fleet(("1", 100, 1000, -300, -24), ("2", 30, 60, -24, None)),
        {60: None},
    ),
    "a canary beside the old version": ("VersionWorse", version("1", 100, 1000, -300, None) | WORSE, {60: "warning"}),
    "a rollback ends it": (
        "VersionWorse",
        version("1", 100, 1000, -300, None) | version("2", 50, 200, -24, -1, [NEW_POD], until=3),
        {50: "warning", 65: None},
    ),
    "a rollback from a better version is no new version": (
        "VersionWorse",
        OLD | version("2", 2, 400, -24, -9, until=3) | version("1", 30, 200, -9, None, [NEW_POD], "again"),
        {60: None},
    ),
    "a version that hardly ran is passed over": (
        "VersionWorse",
        OLD | version("1.5", 5, 9, -25, -23) | WORSE,
        {60: "warning"},
    ),
    "only the last version counts": ("VersionWorse", OLD | version("1.5", 90, 400, -99, -23) | WORSE, {60: None}),
    "the old version's orders were not read": (
        "VersionWorse",
        version("1", 80, 800, -300, -24, unread=200) | WORSE,
        {60: None},
    ),
    "suggestions are not held against drafts": (
        "VersionWorse",
        OLD | version("2", 150, 200, -24, None, source="cds_hooks"),
        {60: None},
    ),
    "looks show nothing": (
        "OrdersUnknown",
        outcomes("order_looks", unknown="0+1x90", active="0+3x90"),
        {60: None, 80: "warning"},
    ),
    "few do": ("OrdersUnknown", outcomes("order_looks", unknown="0+1x90", active="0+9x90"), {80: None}),
    "looks are late": (
        "FollowingBehind",
        {of("follow_delay_seconds"): "0+60x30 0x9"},
        {15: None, 25: "warning", 35: None},
    ),
    "the shadow differs": (
        "ShadowDiverges",
        outcomes("mirrored", diverged="0+1x60", agreed="0+9x60"),
        {5: None, 30: "warning"},
    ),
    "it seldom does": ("ShadowDiverges", outcomes("mirrored", diverged="0+1x60", agreed="0+900x60"), {30: None}),
    "the shadow is down": (
        "ReplayFailing",
        outcomes("mirrored", failed="0+1x60", agreed="0x60"),
        {20: None, 45: "warning"},
    ),
    "the budget is spent": (
        "ReplayFailing",
        outcomes("decisions", over_budget="0+3x60", stable="0+1x60"),
        {45: "warning"},
    ),
    "a few replays fail": ("ReplayFailing", outcomes("decisions", failed="0+1x60", no_order="0+9x60"), {45: None}),
    "the shadow is the record": ("ShadowIsTheRecord", {of("mirror_stopped"): "0x9 1x9"}, {5: None, 15: "warning"}),
    "a backlog": ("CheckBacklog", {of("pending_checks"): "900x3 5x9 900x20"}, {12: None, 30: "warning"}),
    "a cap is reached, and then no more": (
        "Overloaded",
        {of("overload_total", 'cap="connections"'): "0x9 3x40"},
        {5: None, 12: "warning", 30: None},
    ),
    "passthrough": (
        "PassthroughOn",
        {of("mode", 'mode="passthrough"'): "0x20 1x30"},
        {20: None, 30: None, 40: "warning"},
    ),
    "traffic stops": (
        "NoTraffic",
        sidecar() | {of("requests_total"): "0+5x60 300x200"},
        {60: None, 130: None, 160: "warning"},
    ),
    "traffic never begins": ("NoTraffic", sidecar() | {of("requests_total"): "0x60"}, {20: None, 40: "warning"}),
    "a refused credential": ("CredentialRefused", {of("credential_healthy"): "1x15 0x20"}, {15: None, 30: "warning"}),
    "a bad reload": ("ReloadFailed", {of("reload_successful"): "1x15 0x20"}, {15: None, 30: "warning"}),
    "a wrong 424": ("Wrong424", sidecar() | {of("wrong_424s_total"): "0x9 1x99"}, {5: None, 12: "critical", 80: None}),
    "a guard without Redis": ("GuardAlone", {of("guard_healthy"): "1x4 0x5 1x5"}, {4: None, 8: "critical", 13: None}),
    "hang-ups": (
        "AgentsHangUp",
        sidecar() | {of("holds_total", 'outcome="hung_up"'): "0x9 1x9 6x9"},
        {18: None, 25: "warning"},
    ),
    "an exporter is behind": ("ExportDelayed", {of("export_delay_seconds"): "0+60x30"}, {10: None, 20: "warning"}),
    "two hubs page once, across their replacement, until it is acknowledged": (
        "MisreportedOrder",
        on_hubs(IN_FLEET, open_findings="1x9 stale")
        | on_hubs(IN_FLEET, [HUB.replace('"h"', '"j"')], open_findings="_x15 1x9 0x9"),
        {5: "critical", 12: "critical", 20: "critical", 30: None},
    ),
    "a hub that takes over a sidecar's finding ends the sidecar's page": (
        "MisreportedOrder",
        {of("open_findings", LOST): "1x9 0x4 stale"} | on_hubs(IN_FLEET, open_findings="0x9 1x9 0x9"),
        {5: "critical", 12: "critical", 17: "critical", 25: None},
    ),
    "left in hand in a fleet": (
        "FindingUnresolved",
        hubs() | on_hubs('severity="critical"', acknowledged_findings="1x250 0x20"),
        {230: None, 245: "warning", 260: None},
    ),
    "a hub's suppression ends": (
        "SuppressionExpiring",
        hubs(next_suppression_expiry_timestamp_seconds="0x9 90000x9"),
        {5: None, 15: "info"},
    ),
    "hang-ups that two hubs counted": (
        "AgentsHangUp",
        hubs() | on_hubs('outcome="hung_up"', holds_total="0x9 1x9 2x9"),
        {18: None, 25: "warning"},
    ),
    "a hub's database fails": (
        "LedgerFailing",
        hubs(pods=[HUB], ledger_healthy="1x9 0x9"),
        {9: None, 15: "critical"},
    ),
    "the last hub goes": ("HubGone", hubs("1x9 stale"), {12: None, 20: "critical", 90: "critical"}),
    "it goes in the quiet days": ("HubGone", hubs("1x9 stale", quiet="true"), {20: "info"}),
    "a hub is replaced": (
        "HubGone",
        hubs("1x9 stale", [HUB]) | hubs("_x12 1x60", [OTHER_HUB]),
        {16: None, 40: None},
    ),
    "a fleet's hub was never scraped": (
        "HubGone",
        sidecar() | {of("unshipped_events"): "0x60"} | hubs("_x20 1x40"),
        {10: "critical", 30: None},
    ),
    "a hub is down": ("HubDown", {f"up{{{HUB}}}": "1x9 0x20", f"up{{{POD}}}": "0x30"}, {12: None, 20: "warning"}),
    "a hub is no sidecar": ("SidecarDown", {f"up{{{HUB}}}": "0x20"}, {15: None}),
    "one hub cannot reach Redis": ("HubDown", ONE_CUT_OFF, {15: "warning"}),
    "the other one can": ("RedisUnreachable", ONE_CUT_OFF, {15: None}),
    "no hub can": (
        "RedisUnreachable",
        hubs(hub_redis_healthy="1x4 0 1x9 0x9"),
        {6: None, 8: None, 20: "critical"},
    ),
    "a hub is behind": (
        "HubBehind",
        hubs(hub_lag_seconds="40x9 200 1x9 90x9 1x9"),
        {9: None, 13: None, 25: "critical", 35: None},
    ),
    "a gap": ("FleetGap", hubs(hub_gaps="0x9 1x9 0x9"), {9: None, 15: "critical", 25: None}),
    "a gap's page outlasts the only hub": (
        "FleetGap",
        hubs("1x9 stale", [HUB], hub_gaps="1x9 stale") | hubs("_x14 1x9", [OTHER_HUB], hub_gaps="_x14 1x9"),
        {9: "critical", 12: "critical", 15: "critical"},
    ),
    "nobody leads": (
        "HubLeaderless",
        hubs(hub_leader="0x40") | on_hubs(pods=[HUB], hub_leader="1x9 0 1x9 0x20"),
        {16: None, 30: "critical"},
    ),
    "much waits to be judged": ("HubBacklog", hubs(hub_waiting="300x19 900x20"), {19: None, 35: "warning"}),
    "a silent sidecar": (
        "SidecarSilent",
        hubs() | on_hubs('state="live"', hub_sidecars="3x40") | on_hubs('state="silent"', hub_sidecars="0x9 1x9 0x9"),
        {9: None, 17: "warning", 25: None},
    ),
    "a sidecar cannot ship": (
        "ShippingDelayed",
        sidecar() | {of("shipping_delay_seconds"): "0+60x30"},
        {4: None, 10: "warning"},
    ),
    "events are given up": (
        "EventsMissing",
        on_hubs(hub_missing_events_total="0x99 4x99"),
        {99: None, 102: "warning", 170: None},
    ),
    "entries were set aside before the first scrape": (
        "EntriesSetAside",
        on_hubs('reason="key"', hub_set_aside_entries_total="2x99")
        | on_hubs('reason="chain"', hub_set_aside_entries_total="0x99"),
        {2: "warning", 70: None},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_an_alert(tmp_path, case):
    name, series, severities = CASES[case]
    firing = f'count by (severity) (ALERTS{{alertname="Readback{name}", alertstate="firing"}})'
    expected = [
        {
            "expr": firing,
            "eval_time": f"{minute}m",
            "exp_samples": [{"labels": f'{{severity="{severity}"}}', "value": 1}] * bool(severity),
        }
        for minute, severity in severities.items()
    ]
    promtool(tmp_path, series, promql_expr_test=expected)


@pytest.mark.parametrize(
    ("kind", "summary"),
    [("order_unsigned", "is overdue for a signature"), ("order_withdrawn", "was stopped as soon as it was placed")],
)
def test_a_page_about_an_outcome_goes_to_a_clinician_and_says_what_happened(tmp_path, kind, summary):
    labels = {
        "team": "clinical",
        "severity": "critical",
        "kind": kind,
        "agent": "ward",
        "ledger": "L",
        "quiet": "false",
    }
    annotations = {
        "summary": f"An order from ward {summary}",
        "description": ALERTS["ReadbackMisreportedOrder"]["annotations"]["description"]
        .replace("{{ $labels.kind }}", kind)
        .replace("{{ $value }}", "1"),
        "console_url": "",
        "runbook_url": "docs/runbooks/ReadbackMisreportedOrder.md",
    }
    page = {"exp_labels": labels, "exp_annotations": annotations}
    expected = [{"alertname": "ReadbackMisreportedOrder", "eval_time": "1m", "exp_alerts": [page]}]
    promtool(tmp_path, {of("open_findings", LOST.replace("not_stored", kind)): "1x2"}, alert_rule_test=expected)


@pytest.mark.parametrize("is_fleet", [False, True])
def test_nothing_fires_while_all_is_well_and_a_pod_is_replaced(tmp_path, is_fleet):
    series = sidecar("1x9 stale") | sidecar("_x11 1x60", NEW_POD, WHO.replace('"L"', '"M"'))
    series |= {of("requests_total", pod=NEW_POD): "_x11 0+5x60", of("open_findings", LOST): "0x9 stale"}
    if is_fleet:
        series |= {of("unshipped_events", pod=NEW_POD): "_x11 3x60"}
        series |= hubs(hub_redis_healthy="1x70", hub_leader="0x70", hub_gaps="0x70", hub_missing_events_total="0x70")
        series |= on_hubs(pods=[HUB], hub_leader="1x70")
    quiet = [{"expr": 'ALERTS{alertstate="firing"}', "eval_time": f"{minute}m"} for minute in (11, 20, 60)]
    promtool(tmp_path, series, promql_expr_test=quiet)


def test_the_calibration_panels_count_a_fleets_hubs_once(tmp_path):
    whose, series = 'agent="ward", outcome="in_hospital_death"', calibrated("0.1", "30", "170")
    for measure, value in (("ece_of_probability", "0.25"), ("auroc", "0.75")):
        series |= on_hubs(f'{whose}, measure="{measure}", bound="value"', calibration_score=value)
    queries = [panel["targets"][0]["expr"].replace("$agent", "ward") for panel in dashboards.STABILITY["panels"]]
    expected = [
        {"expr": query, "eval_time": "0m", "exp_samples": [{"labels": f"{{{whose}}}", "value": value}]}
        for query, value in zip((one for one in queries if "calibration" in one), (0.25, 0.75, 200), strict=True)
    ]
    promtool(tmp_path, series, promql_expr_test=expected)


@pytest.mark.parametrize("alert", ALERTS)
def test_each_alert_is_tested_firing_and_quiet_and_has_its_runbook(alert):
    states = {
        bool(severity) for name, _, at in CASES.values() if f"Readback{name}" == alert for severity in at.values()
    }
    assert states == {True, False}
    assert ALERTS[alert]["annotations"]["runbook_url"] == f"docs/runbooks/{alert}.md"
    assert "readback_console_info" in ALERTS[alert]["annotations"]["console_url"]
    assert "**Tell**" in (ROOT / f"docs/runbooks/{alert}.md").read_text()
    assert f"runbooks/{alert}.md" in (ROOT / "docs/reference/alerts.md").read_text()


@pytest.mark.parametrize(
    ("labels", "receiver"),
    [
        ("team=clinical severity=critical", "clinician-on-call"),
        ("team=clinical severity=warning", "safety-inbox"),
        ("team=clinical severity=info", "safety-inbox"),
        ("team=platform severity=critical", "platform-on-call"),
        ("team=platform severity=warning", "platform-inbox"),
    ],
)
def test_clinical_and_platform_alerts_reach_different_people(labels, receiver):
    routed = run(
        program("amtool"), "config", "routes", "test", f"--config.file={ROOT}/deploy/alertmanager.yaml", *labels.split()
    )
    assert routed.strip() == receiver
