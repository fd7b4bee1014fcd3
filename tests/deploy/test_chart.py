"""The chart, with real Helm and a real kube-apiserver, and its containers as the real command."""

import contextlib
import json
import re
import shutil

import pytest
import yaml

from chart_schema import OF_HUB, SET_BY_CHART
from readback_proxy.config.loading import SETTINGS, load
from support.chart import CHART, EXAMPLES, VALUES, Node, kinds, render, workload_of
from support.cluster import cluster as start_cluster
from support.fhir import order
from support.parts import ROOT, free_port, type_check
from support.product import Proxy, readback, session, until


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with start_cluster(tmp_path_factory.mktemp("cluster")) as made:
        yield made


def pod_of(workload):
    """Pod Security refuses pods, and only warns of their templates."""
    template = workload["spec"]["template"]
    claims = [claim["metadata"]["name"] for claim in workload["spec"].get("volumeClaimTemplates", ())]
    volumes = template["spec"]["volumes"] + [
        {"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims
    ]
    metadata = {"name": "one", "labels": template["metadata"]["labels"]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"] | {"volumes": volumes}}


@pytest.mark.parametrize("name", VALUES)
def test_each_set_of_values_passes_a_strict_dry_run_under_restricted_pod_security(cluster, name):
    manifests = render(*VALUES[name])
    cluster.dry_run(manifests)
    for workload in filter(None, (workload_of(kinds(manifests, part)) for part in ("readback", "hub"))):
        cluster.dry_run(pod_of(workload))


@pytest.mark.parametrize("day", ["2027-03-04", "2027/03/04", "4 Mar 2027"])
def test_a_date_with_one_meaning_is_passed_on(day):
    assert day in render(*VALUES["production"], "--set", f"config.quiet_until={day}")


def test_the_agent_is_given_neither_the_ledger_nor_the_token():
    pod = kinds(render(*VALUES["production"]))["StatefulSet"]["spec"]["template"]["spec"]
    [agent] = pod["containers"]
    assert re.findall("readback-(?:ledger|secrets)|admin.token", json.dumps(agent), re.I) == []
    assert not pod.get("shareProcessNamespace")


def test_the_dry_run_can_fail(cluster):
    assert "unknown field" in cluster.dry_run(render().replace("startupProbe", "startProbe"), ok=False)
    rooted = kinds(render("--set", "agent.securityContext.runAsNonRoot=false"))["StatefulSet"]
    assert "violates PodSecurity" in cluster.dry_run(pod_of(rooted), ok=False)


@pytest.mark.parametrize("native", ["true", "false"])
@pytest.mark.parametrize("kind", ["deployment", "job"])
def test_an_existing_workload_takes_the_patch(cluster, tmp_path, kind, native):
    patch = kinds(render(*VALUES["job" if kind == "job" else "patch"], "--set", f"sidecar.native={native}"))[
        "ConfigMap"
    ]["data"]["patch"]
    (tmp_path / "patch.yaml").write_text(patch)
    flags = ("--local", "--filename", EXAMPLES / f"existing/{kind}.yaml", "--patch-file", tmp_path / "patch.yaml")
    patched = json.loads(cluster.kubectl("patch", *flags, "--output=json"))
    cluster.dry_run(patched)
    cluster.dry_run(pod := pod_of(patched))
    *_, agent = containers = pod["spec"].get("initContainers", []) + pod["spec"]["containers"]
    assert [container["name"] for container in containers] == ["readback", "assistant"]
    assert agent["env"] == [{"name": "FHIR_BASE_URL", "value": "http://127.0.0.1:8080/r4"}]


def test_a_chart_of_ones_own_takes_the_named_templates(cluster, tmp_path):
    own = shutil.copytree(EXAMPLES / "own-chart", tmp_path / "own", ignore=shutil.ignore_patterns("charts", "*.lock"))
    shutil.copytree(CHART, own / "charts/readback")
    cluster.dry_run(manifests := render(chart=own))
    cluster.dry_run(pod_of(next(item for item in yaml.safe_load_all(manifests) if item["kind"] == "Deployment")))


def test_an_upgrade_keeps_the_admin_token_and_restarts_pods_only_where_a_reload_will_not_do(cluster):
    def after(*flags):
        notes = cluster.helm("upgrade", "--install", "kept", CHART, "--set", "persistence.enabled=false", *flags)
        assert "THE LEDGER IS LOST WITH THE POD" in notes
        secret, workload = json.loads(cluster.kubectl("get", "secret/kept-readback", "sts/kept-readback", "-ojson"))[
            "items"
        ]
        return secret["data"], workload["spec"]["template"]

    first = after()
    assert after("--set", "config.mode=passthrough") == first
    token, template = after("--set", "config.read_rate=5")
    assert (token, template != first[1]) == (first[0], True)


def test_the_operators_kinds_fit_its_types_and_the_rules_are_the_charts_own(tmp_path):
    found = kinds(
        render(*VALUES["production"], "--set", "prometheusRule.overrides.ReadbackPassthroughOn.enabled=false")
    )
    source = "".join(
        f"import type {{ I{kind} }} from '@kubernetes-models/prometheus-operator/monitoring.coreos.com/v1/{kind}';\n"
        f"const a{kind}: I{kind} = {json.dumps(found[kind])};\n"
        for kind in ("PodMonitor", "PrometheusRule")
    )
    type_check(tmp_path, source)
    expected = yaml.safe_load((CHART / "files/rules.yaml").read_text())
    for group in expected["groups"]:
        group["rules"] = [rule for rule in group["rules"] if rule.get("alert") != "ReadbackPassthroughOn"]
        for rule in (rule for rule in group["rules"] if "alert" in rule):
            rule["annotations"]["runbook_url"] = f"https://wiki.example.org/readback/runbooks/{rule['alert']}.md"
            rule |= {"for": "12h"} if rule["alert"] == "ReadbackNoTraffic" else {}
    assert found["PrometheusRule"]["spec"] == expected


@pytest.mark.parametrize(
    ("value", "problem"),
    [
        ("config.setle=1", "setle"),
        ("config.mode=enforse", "enforce"),
        ("config.admin_token=x", "admin_token"),
        ("agent.env[0].name=FHIR_BASE_URL,agent.env[0].value=a", "would send the agent round Readback"),
        ("config.webhook_url=https://a.example", "it needs webhook_secret_file"),
        ("config.quiet_until=2027-02-30", "day out of range"),
        ("config.quiet_until=30 Feb 2027", "day out of range"),
        ("config.quiet_until=03/04/2027", "quiet_until"),
        ("config.csv_file=out.csv", "csv_file"),
        ("agent.ports[0].containerPort=8080", "share their ports"),
        ("prometheusRule.overrides.ReadbackNoTraffic.for=12hours", "12hours"),
        ("agent.image=a:1", "config.upstream: not set"),
        ("config.upstream=https://fhir.example.org", "agent.image: not set"),
        ("persistence.storageClass=nfs-client", "network file system"),
        ("persistence.existingClaim=a,workload.replicas=2", "serves one pod"),
        ("prometheusRule.enabled=true,prometheusRule.overrides.NoTraffic.enabled=false", "there is no alert NoTraffic"),
    ],
)
def test_a_wrong_value_is_named(value, problem):
    assert problem in render("--set", value, ok=False)


@pytest.mark.parametrize(
    ("example", "value", "problem"),
    [
        ("default", "hub.enabled=true", "config.redis: not set, and the hub"),
        ("default", "config.fleet=ward", "config.redis: not set, so fleet has no effect"),
        ("default", "sidecar.enabled=false", "runs only the hub"),
        ("member", "config.redis=redis://a:password@redis", "/config/redis"),
        ("member", "config.redis=redis://redis,config.redis_ca=/ca.pem", "the URL is not TLS"),
        ("member", "config.webhook_url=https://a.example", "would go out twice"),
        ("member", "config.database=postgresql://db/readback", "database"),
        ("member", "hub.config.silence=60", "hub.enabled: it is false"),
        ("hub", "agent.image=a:1", "runs only the hub"),
        ("hub", "hub.replicas=2", "SQLite serves one hub"),
        ("hub", "hub.persistence.storageClass=efs", "hub.persistence.storageClass: SQLite's locks"),
        ("hub", "hub.config.mode=enforce", "mode"),
        ("hub", "config.retention_days=30", "move it to hub.config"),
        ("hub", "hub.config.audit_url=https://a.example", "config.upstream: not set"),
        ("member", "config.phoenix_url=https://a.example", "would go out twice"),
        ("hub", "hub.config.langfuse_url=https://a.example", "it needs langfuse_keys_file"),
        ("hub", "hub.config.webhook_url=https://a.example", "it needs webhook_secret_file"),
        ("hub", "hub.config.database_password_file=/password", "it needs database"),
        ("production", "hub.config.database=postgresql://a:password@db/readback", "/hub/config/database"),
        ("production", "hub.config.database=postgresql://db/readback?password=a", "/hub/config/database"),
        ("production", "hub.persistence.existingClaim=a", "the ledger is in PostgreSQL"),
        ("production", "hub.config.csv_file=/var/lib/readback/a.csv", "lost with the pod"),
        ("hub", "hub.config.redis=rediss://other@redis", "a Redis user of its own"),
    ],
)
def test_a_wrong_fleet_is_named(example, value, problem):
    assert problem in render(*VALUES[example], "--set", value, ok=False)


def test_a_hub_and_a_sidecar_each_get_only_their_own_settings_secrets_and_pods():
    manifests = render(*VALUES["production"], "--set", "config.severities.altered=warning")
    sidecar, hub = kinds(manifests), kinds(manifests, "hub")
    of_sidecar, of_hub = (yaml.safe_load(one["ConfigMap"]["data"]["readback.yaml"]) for one in (sidecar, hub))
    assert (of_sidecar["retention_days"], of_hub["retention_days"]) == (2, 365)
    assert of_sidecar["severities"] == of_hub["severities"]
    assert sidecar["ConfigMap"]["data"]["suppressions.yaml"] == hub["ConfigMap"]["data"]["suppressions.yaml"]
    assert ("oauth" in str(hub), "readback-hub-secrets" in str(sidecar)) == (False, False)
    assert workload_of(sidecar)["spec"]["template"]["spec"]["terminationGracePeriodSeconds"] == 30 + 40 + 30 + 10

    labels = hub["Deployment"]["spec"]["template"]["metadata"]["labels"]
    selectors = [hub[kind]["spec"]["selector"]["matchLabels"] for kind in ("PodMonitor", "PodDisruptionBudget")]
    selectors += [hub["Service"]["spec"]["selector"], hub["NetworkPolicy"]["spec"]["podSelector"]["matchLabels"]]
    assert selectors == [labels] * 4
    assert labels.keys().isdisjoint(workload_of(sidecar)["spec"]["template"]["metadata"]["labels"])
    assert hub["PodMonitor"]["spec"]["podMetricsEndpoints"][0]["relabelings"][0]["replacement"] == "readback-hub"


async def test_the_chart_offers_each_setting_of_the_hub():
    flags = {flag.replace("-", "_") for flag in re.findall(r"--([\w-]+)", (await readback("hub", "--help")).out)}
    assert "silence" in flags
    assert flags & SETTINGS.keys() <= OF_HUB | SET_BY_CHART


def test_a_release_may_run_only_the_hub_or_only_sidecars():
    alone = render(*VALUES["hub"])
    assert kinds(alone).keys() == {"PrometheusRule"}
    assert kinds(alone, "hub").keys() == {"ConfigMap", "Secret", "Service", "StatefulSet", "PodMonitor"}
    assert kinds(render(*VALUES["member"]), "hub") == {}
    assert render(*VALUES["member"], "--set", "config.redis=rediss+sentinel://me@a:26379\\,b:26379/ward")


def test_an_upgrade_keeps_the_hubs_token_and_restarts_it_only_for_its_own_settings(cluster):
    def after(*flags):
        fleet = ("--set", "hub.enabled=true,config.redis=redis://redis")
        assert "patient data in the clear" in cluster.helm("upgrade", "--install", "fleet", CHART, *fleet, *flags)
        found = cluster.kubectl("get", "secret/fleet-readback-hub", "sts/fleet-readback-hub", "-ojson")
        secret, workload = json.loads(found)["items"]
        return secret["data"], workload["spec"]["template"]

    first = after()
    assert after("--set", "config.read_rate=5") == first
    token, template = after("--set", "hub.config.silence=60")
    assert (token, template != first[1]) == (first[0], True)


@pytest.mark.parametrize("name", ["default", "first", "classic"])
async def test_the_rendered_containers_start_the_real_command(name, tmp_path, ehr):
    port, admin, sandbox = free_port(), free_port(), free_port()
    flags = ["--set", f"sidecar.port={port},sidecar.adminPort={admin},config.settle=0"]
    flags += ["--set", f"config.upstream={ehr.base}"] * (name != "default")
    node = Node(kinds(render(*VALUES[name], *flags)), tmp_path, {}, {"127.0.0.1:8090": f"127.0.0.1:{sandbox}"})

    async def is_ready():
        assert sidecar.returncode is None, await sidecar.stderr.read()
        with contextlib.suppress(OSError):
            return (
                await proxy.call("GET", proxy.admin + node.containers["readback"]["startupProbe"]["httpGet"]["path"])
            ).status == 200

    async with node.start("readback") as sidecar, session() as http, contextlib.AsyncExitStack() as others:
        proxy = Proxy(http, f"http://127.0.0.1:{port}", f"http://127.0.0.1:{admin}", ehr.base, None)
        await until(is_ready)
        assert (await proxy.api("writes")).status == 401
        proxy.admin_headers = {
            "Authorization": f"Bearer {(tmp_path / 'readback-secrets/admin_token_file').read_text()}"
        }
        if name == "default":
            await others.enter_async_context(node.start("sandbox", "--listen", f"127.0.0.1:{sandbox}"))
            agent = await others.enter_async_context(node.start("agent", "--count", "2", "--pause", "0"))
            assert await agent.wait() == 0
        else:
            base = node.environment("agent")["FHIR_BASE_URL"]
            await proxy.call("POST", f"{base}/MedicationRequest", order(), {"X-Sandbox-Fault": "lose"})
        assert await proxy.alarms() == ["critical not_stored"]
        assert (
            await proxy.metric("writes_total", agent="ward", agent_version="1.1" if name == "default" else "1.4") == 1
        )
        assert (await readback("drill", env=node.environment("readback"))).code == 0  # as `kubectl exec` runs it
        sidecar.terminate()
        assert await sidecar.wait() == 0


def test_a_tap_is_given_to_the_agent_with_its_upstreams_path():
    flags = ("--values", ROOT / "deploy/examples/production.yaml", "--set", "config.mcp_upstream=http://tools:9/mcp")
    rendered = render(*flags, "--set", "sidecar.mcpPort=7000")
    assert all(
        words in rendered
        for words in ("http://127.0.0.1:8081/v1", "http://127.0.0.1:7000/mcp", "mcp_listen: 127.0.0.1:7000")
    )
    assert "round Readback" in render(*flags, "--set", "agent.env[0].name=OPENAI_BASE_URL", ok=False)


def test_named_upstreams_reach_the_settings_and_the_agent(tmp_path):
    lab = {"upstream": "https://lab.test/r4", "upstream_aliases": ["https://a.test", "https://b.test"]}
    secrets = {"read_token_file": {"name": "lab-credential", "key": "token"}}
    upstreams = {
        "lab": {"port": 8090, "urlVariable": "LAB_URL", "config": lab, "secrets": secrets},
        "claude": {"port": 8091, "urlVariable": "ANTHROPIC_BASE_URL", "config": {"model_upstream": "https://c.test"}},
    }
    (tmp_path / "values.yaml").write_text(yaml.safe_dump({"upstreams": upstreams}))
    flags = ("--values", ROOT / "deploy/examples/production.yaml", "--values", tmp_path / "values.yaml")
    rendered = render(*flags)
    assert all(words in rendered for words in ("http://127.0.0.1:8090/r4", "path: lab.read_token_file"))
    files = (one.get("data", {}).get("readback.yaml", "") for one in yaml.safe_load_all(rendered) if one)
    (tmp_path / "readback.yaml").write_text(next(text for text in files if "model_listen" in text))
    settings = load({"config": str(tmp_path / "readback.yaml")}, {})
    settings.check_for_serving()
    assert settings.server_urls["lab"] == ("https://lab.test/r4", "https://a.test", "https://b.test")
    assert [str(one.read_token_file) for one in settings.each("upstream").values()] == [
        "None",
        "/etc/readback/secrets/lab.read_token_file",
    ]
    assert settings.each("model_upstream")["claude"].model_listen == "127.0.0.1:8091"
    assert "share their ports" in render(*flags, "--set", "upstreams.lab.port=8080", ok=False)


def test_the_agent_exports_its_traces_to_the_sidecar_unless_it_has_an_endpoint_of_its_own():
    flags = ("--values", ROOT / "deploy/examples/production.yaml", "--set", "sidecar.receivesTraces=true")
    assert "otlp_listen" not in render(*flags[:2])
    assert all(words in render(*flags) for words in ("otlp_listen: 127.0.0.1:4318", "http://127.0.0.1:4318/v1/logs"))
    assert "/v1/traces" not in render(*flags, "--set", "agent.env[0].name=OTEL_EXPORTER_OTLP_ENDPOINT")
    assert "share their ports" in render(*flags, "--set", "sidecar.otlpPort=8080", ok=False)


def test_the_cds_tap_is_open_to_the_ehr_on_a_port_of_its_own():
    flags = ("--values", ROOT / "deploy/examples/production.yaml", "--set", "config.cds_upstream=http://127.0.0.1:8000")
    rendered = render(*flags, "--set", "networkPolicy.enabled=true")
    wanted = ("cds_listen: 0.0.0.0:8083", "{name: readback-cds, containerPort: 8083}", "ports: [{port: 8083}]")
    assert all(words in rendered for words in wanted)
    assert "cdsPort" in render(*flags, "--set", "agent.ports[0].containerPort=8083", ok=False)
