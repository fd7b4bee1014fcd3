"""The chart, with real Helm and a real kube-apiserver, and its containers as the real command."""

import base64
import contextlib
import json
import shutil

import pytest
import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support.cluster import cluster as start_cluster
from support.fhir import order
from support.parts import ROOT, free_port, program, run, type_check
from support.product import Proxy, environment, readback, session, started, until

CHART, EXAMPLES = ROOT / "helm/readback", ROOT / "deploy/examples"
VALUES = {"default": [], **{path.stem: ["--values", path] for path in sorted(EXAMPLES.glob("*.yaml"))}}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with start_cluster(tmp_path_factory.mktemp("cluster")) as made:
        yield made


def render(*flags, chart=CHART, ok=True):
    return run(program("helm"), "template", "ward", chart, *flags, ok=ok)


def kinds(manifests):
    found = [item for item in yaml.safe_load_all(manifests) if item]
    return {item["kind"]: item for item in found if not item["metadata"]["name"].endswith("-dashboards")}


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
    if workload := kinds(manifests).get("StatefulSet"):
        cluster.dry_run(pod_of(workload))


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
    cluster.dry_run(pod_of(kinds(manifests)["Deployment"]))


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


class Node:
    """Does what a kubelet would with a pod's volumes and containers, in a folder and on loopback."""

    def __init__(self, found, folder, secrets, addresses):
        self.spec, self._changes = found["StatefulSet"]["spec"]["template"]["spec"], dict(addresses)
        self.containers = {one["name"]: one for one in self.spec.get("initContainers", []) + self.spec["containers"]}
        if "Secret" in found:
            secrets |= {
                (found["Secret"]["metadata"]["name"], k): base64.b64decode(v)
                for k, v in found["Secret"]["data"].items()
            }
        self._changes |= {
            m["mountPath"]: f"{folder}/{m['name']}"
            for m in self.containers["readback"]["volumeMounts"]
            if m["mountPath"] != "/tmp"
        }
        for volume in self.spec["volumes"]:
            (place := folder / volume["name"]).mkdir()
            for name, text in found["ConfigMap"]["data"].items() if "configMap" in volume else ():
                (place / name).write_text(self._here(text))
            for secret in (source["secret"] for source in volume.get("projected", {}).get("sources", ())):
                (place / secret["items"][0]["path"]).write_bytes(secrets[secret["name"], secret["items"][0]["key"]])

    def _here(self, text):
        for old, new in self._changes.items():
            text = text.replace(old, new)
        return text

    def environment(self, name):
        return environment(**{item["name"]: self._here(item["value"]) for item in self.containers[name].get("env", ())})

    def start(self, name, *more):
        return started(*self.containers[name]["args"], *more, env=self.environment(name))


@pytest.mark.parametrize("name", ["default", "first", "classic", "production"])
async def test_the_rendered_containers_start_the_real_command(name, tmp_path, ehr, issuer, wire):
    port, admin, sandbox, key = free_port(), free_port(), free_port(), ec.generate_private_key(ec.SECP384R1())
    flags = ["--set", f"sidecar.port={port},sidecar.adminPort={admin},config.settle=0,config.hold=60"]
    flags += ["--set", "config.oauth_client_id=readback-monitor,config.oauth_key_id=key-1"] * (name == "production")
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    files = {"key.pem": pem, "ledger.keys": b"ab" * 32, "admin.token": b"sesame", "tokens.yaml": b"[]"}
    issuer.public_key, wire.reply = key.public_key(), b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"
    addresses = {
        "0.0.0.0": "127.0.0.1",
        "127.0.0.1:8090": f"127.0.0.1:{sandbox}",
        "https://auth.example.org/token": issuer.url,
        "http://collector.example.org:4318": wire.base,
    }
    flags += ["--set", f"config.upstream={ehr.base}"] * (name != "default")
    flags += ["--set", f"config.model_upstream={wire.base},sidecar.modelPort={free_port()}"] * (name == "production")
    node = Node(
        kinds(render(*VALUES[name], *flags)),
        tmp_path,
        {("readback-secrets", k): v for k, v in files.items()},
        addresses,
    )
    assert "example.org" not in (tmp_path / "readback-config/readback.yaml").read_text() + str(
        node.environment("readback")
    )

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
