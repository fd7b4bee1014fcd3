"""The Compose stack's own files, on a real Prometheus and a real Alertmanager."""

import asyncio
import contextlib
import json
import math
import re
import time
import tomllib
from functools import partial
from pathlib import Path
from string import Template
from urllib.parse import urlencode, urlsplit

import pytest
import yaml
from aiohttp import web
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import generate
from readback_proxy.config import own_token
from support.chart import VALUES, Node, kinds, ready, render
from support.fhir import order
from support.fleet_servers import postgres_server, redis_server
from support.parts import ROOT, free_port, need, program, run, running, type_check
from support.product import as_process, environment, in_process, readback, session, started, until
from support.servers import ehr_server, serving
from support.talk import create

DEPLOY, CHART = ROOT / "deploy", ROOT / "helm/readback"
DASHBOARDS = [json.loads(path.read_text()) for path in sorted(CHART.glob("files/dashboards/*.json"))]


@pytest.fixture
async def stack(tmp_path):
    """Prometheus scrapes `admin` and `hubs`, and what Alertmanager sends is in `pages`."""

    need(Path("/usr/share/prometheus/alertmanager/default.tmpl").exists(), "Alertmanager's templates: see .ci/run")

    class Stack:
        admin, prometheus, alertmanager = (f"127.0.0.1:{free_port()}" for _ in range(3))
        hubs = (f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}")
        pages = []  # noqa: RUF012

        async def query(self, expr):
            async with http.get(f"http://{self.prometheus}/api/v1/query?{urlencode({'query': expr})}") as answer:
                return [float(found["value"][1]) for found in (await answer.json())["data"]["result"]]

    async def pager(request):
        Stack.pages += [alert | {"to": request.path[1:]} for alert in (await request.json())["alerts"]]
        return web.Response()

    def here(name, changes):
        text = re.sub(
            r"((?:scrape|evaluation|group)_(?:interval|wait)): \w+", r"\1: 200ms", (DEPLOY / name).read_text()
        )
        for old, new in changes.items():
            assert old in text
            text = text.replace(old, new)
        (tmp_path / name).write_text(text)
        return f"--config.file={tmp_path / name}"

    async with serving(pager) as origin, session() as http, contextlib.AsyncExitStack() as servers:
        routing = here("alertmanager.yaml", {"http://pager.invalid": origin})
        places = {"readback:9464": Stack.admin, "alertmanager:9093": Stack.alertmanager}
        places["hub:9464"] = '", "'.join(Stack.hubs)
        scraping = here("prometheus.yaml", places | {"/etc/prometheus": f"{CHART}/files"})
        for name, address, flags in (
            (
                "prometheus-alertmanager",
                Stack.alertmanager,
                (routing, "--cluster.listen-address=", f"--storage.path={tmp_path}/a"),
            ),
            (
                "prometheus",
                Stack.prometheus,
                (scraping, f"--storage.tsdb.path={tmp_path}/p", "--rules.alert.resend-delay=1s"),
            ),
        ):
            command = [program(name), f"--web.listen-address={address}", *flags]
            await asyncio.to_thread(servers.enter_context, running(command, f"http://{address}", tmp_path, "-/ready"))
        yield Stack()


def pages(stack, status):
    return [page for page in stack.pages if (page["to"], page["status"]) == ("clinician-on-call", status)]


async def test_a_lost_order_pages_outlasts_its_process_and_resolves_once_acknowledged(stack, ehr, folder):
    async def is_down():
        return await stack.query('max_over_time(up{job="readback"}[2s])') == [0]

    async with as_process(ehr.base, folder, "--settle", "0", "--agent", "ward") as proxy:  # which nothing scrapes
        await proxy.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": "lose"})
        [finding] = await proxy.findings()
    flags = ("--admin-listen", stack.admin, "--agent", "ward")
    async with as_process(ehr.base, folder, *flags):
        [page, *_] = await until(lambda: pages(stack, "firing"))
    assert page["annotations"]["summary"] == "An order from ward is not as it was reported"
    assert page["annotations"]["console_url"] == f"http://{stack.admin}/"
    await until(is_down)
    assert (await stack.query('ALERTS{alertname="ReadbackMisreportedOrder"}'), pages(stack, "resolved")) == ([1], [])
    assert {page["annotations"]["console_url"] for page in pages(stack, "firing")} == {f"http://{stack.admin}/"}

    async with as_process(ehr.base, folder, *flags):
        await readback("ack", finding["id"], "--by", "a", "--reason", "b", "--data-dir", folder)
        await until(lambda: pages(stack, "resolved"))
    assert [word for word in ("ada-quill", "warfarin") if word in str(stack.pages)] == []


async def test_in_the_quiet_days_only_a_drill_pages(stack, ehr, folder):
    async with as_process(
        ehr.base, folder, "--admin-listen", stack.admin, "--settle", "0", "--quiet-until", "2999-01-01"
    ) as proxy:
        await proxy.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": "lose"})
        await until(lambda: [page for page in stack.pages if page["to"] == "safety-inbox"])
        requests = len(ehr.writes)
        drill = (await readback("drill", "--data-dir", folder, "--json")).json
        await until(lambda: pages(stack, "firing"))
        assert "a drill is open already" in (await readback("drill", "--data-dir", folder)).errors
        assert "DRILL" in (await readback("show", drill["id"], "--data-dir", folder)).out
    assert {page["annotations"]["summary"][:6] for page in pages(stack, "firing")} == {"DRILL:"}
    assert (drill["patient"], drill["writes"], len(ehr.writes)) == (None, [], requests)


def all_but(name):
    """Orders take a day to count, so the dashboard of their outcomes is tested on a simulated week."""
    return [board for board in DASHBOARDS if board["uid"] not in (f"readback-{name}", "readback-outcomes")]


async def drawn(stack, boards, agent):
    """Each panel's first values, and the titles of those with a query that gives nothing."""
    given, shown, empty = {"agent": agent, "__range": "1h", "__rate_interval": "5m"}, {}, set()
    for panel in (panel for board in boards for panel in board["panels"]):
        results = [await stack.query(Template(target["expr"]).substitute(given)) for target in panel["targets"]]
        shown[panel["title"]] = results[0]
        empty |= {panel["title"] for values in results if all(map(math.isnan, values))}
    return shown, empty


async def predict_four_risks(ehr, folder):
    """A proxy scores what its ledger holds as it starts, and then only each half minute. One pair is out of order."""
    cases = {"a": (0.1, False), "b": (0.4, True), "c": (0.6, False), "d": (0.9, True)}
    async with in_process(ehr.base, folder, agent="demo") as proxy:
        for name, (probability, _) in cases.items():
            risk = {"resourceType": "RiskAssessment", "status": "final", "subject": {"reference": f"Patient/{name}"}}
            prediction = {"outcome": {"text": "sepsis"}, "probabilityDecimal": probability}
            await proxy.fhir("POST RiskAssessment", risk | {"prediction": [prediction]})
        await proxy.idle()
        items = [{"patient": f"Patient/{name}", "happened": happened} for name, (_, happened) in cases.items()]
        assert (await proxy.api("outcomes", {"outcome": "sepsis", "items": items})).status == 200


async def test_each_dashboard_query_gives_data_after_demo_traffic(stack, ehr, model, folder, tmp_path):
    async def is_scraped_since(moment):
        return await stack.query(
            f"timestamp(readback_sidecar_info) > {moment} and count_over_time(readback_sidecar_info[1m]) > 1"
        )

    flags = ("--admin-listen", stack.admin, "--settle", "0", "--agent", "demo", "--model-upstream", model.origin)
    flags += ("--model-listen", tap := f"127.0.0.1:{free_port()}", "--replay-decisions", "1", "--replay-sample", "1")
    (pack := tmp_path / "ours.yaml").write_text(
        "pack: ours\nwhen: {task: look}\nrules:\n- {id: lab, reason: Needed., require: {write: ServiceRequest}}\n"
    )
    flags += ("--rules", str(pack), "--run-idle", "1")
    await predict_four_risks(ehr, folder)
    async with (
        ehr_server() as duplicate,
        as_process(ehr.base, folder, *flags, "--shadow-upstream", duplicate.base) as proxy,
    ):
        await until(lambda: is_scraped_since(0))
        model.next["key"], asked = ("", [create(order())]), {"messages": [{"role": "user", "content": "Order it."}]}
        await proxy.call("POST", f"http://{tap}/v1/chat/completions", asked, {"Authorization": "Bearer key"})
        assert (await readback("demo-agent", "--base", proxy.base, "--pause", "0", "--count", "8")).code == 0
        names = {"X-Readback-Run": "looking", "X-Readback-Task": "look"}
        await proxy.fhir("GET MedicationRequest?patient=ada-quill", None, names)
        await until(lambda: stack.query("readback_workflows_total > 0"))
        await until(lambda: stack.query("readback_calibration_score{measure='auroc', bound='value'} == 0.75"))
        await proxy.idle()
        await until(partial(is_scraped_since, time.time() + 1))
        await until(lambda: stack.query("sum(ledger:readback_open_findings:critical) == 3"))
        for agent in (".*", "demo"):
            shown, empty = await drawn(stack, all_but("fleet"), agent)
            assert (len(shown) > 30, empty) == (True, set())
            assert [shown[title] for title in ("Open now", "Critical findings", "Writes", "Could be checked")] == [
                [3],
                [3],
                [8],
                [7 / 8],
            ]


LOSE = {"X-Sandbox-Fault": "lose"}
SIDECAR_SECRETS = {"ledger.keys": "ab" * 32, "fleet.keys": "cd" * 32, "admin.token": "sesame", "tokens.yaml": "[]"}
HUB_SECRETS = {"admin.token": "barley", "database.password": "oats", "webhook.secret": "rye" * 12}
SECRETS = {
    (name, key): value.encode()
    for name, held in (("readback-secrets", SIDECAR_SECRETS), ("readback-hub-secrets", HUB_SECRETS))
    for key, value in (held | {"redis.password": f"of-{name}"}).items()
}
DATABASE = "postgresql://readback@db.example.org:5432/readback?sslmode=verify-full&sslrootcert=system"
USERS = "user sidecar on >of-readback-secrets ~* +@all\nuser hub on >of-readback-hub-secrets ~* +@all"


async def test_the_production_fleet_pages_once_outlasts_a_sidecar_and_a_hub_and_fills_the_dashboards(
    stack, ehr, issuer, wire, tmp_path
):
    key, port = ec.generate_private_key(ec.SECP384R1()), free_port()
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    issuer.public_key, wire.reply = key.public_key(), b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"
    flags = f"sidecar.port={port},sidecar.modelPort={free_port()},sidecar.adminPort=9000,config.settle=0,config.hold=60"
    flags += f",config.upstream={ehr.base},config.model_upstream={wire.base}"
    manifests = render(
        *VALUES["production"], "--set", f"{flags},config.oauth_client_id=readback-monitor,config.oauth_key_id=key-1"
    )

    async with contextlib.AsyncExitStack() as pods:
        redis = await pods.enter_async_context(redis_server(tmp_path, password="other", config=USERS))
        addresses = {
            "127.0.0.1:9000": stack.admin,
            "rediss://": "redis://",
            "redis.example.org:6379": f"127.0.0.1:{redis.port}",
            DATABASE: pods.enter_context(postgres_server()).new_database(),
            "https://auth.example.org/token": issuer.url,
            "https://readback.example.org": "https://console.invalid",
            **dict.fromkeys(("http://collector.example.org:4318", "https://pager.example.org"), wire.base),
        }

        def pod(part, name, admin, token):
            secrets = SECRETS | {("readback-secrets", "key.pem"): pem}
            node = Node(kinds(manifests, part), tmp_path / name, secrets, addresses | {"127.0.0.1:9464": admin})
            return pods.enter_async_context(ready(node.start("readback"), admin, token))

        sidecar, first, second = await asyncio.gather(
            pod("readback", "sidecar", stack.admin, "sesame"),
            *(pod("hub", f"hub-{n}", admin, "barley") for n, admin in enumerate(stack.hubs)),
        )
        await until(lambda: stack.query("count(count_over_time(readback_build_info[1m]) > 1) == 3"))
        await sidecar.call("POST", f"http://127.0.0.1:{port}{urlsplit(ehr.base).path}/MedicationRequest", order(), LOSE)
        [page, *_] = await until(lambda: pages(stack, "firing"))
        assert page["annotations"]["console_url"] == "https://console.invalid/"
        await until(lambda: stack.query("sum(readback_open_findings) == 2 and sum(readback_writes_total) == 1"))
        await until(lambda: stack.query("ledger:readback_hub_leader:max == 1"))
        for agent in (".*", "ward"):
            shown, empty = await drawn(stack, all_but("stability"), agent)
            assert empty == {"Steps done", "Whole tasks done"}  # these values name no workflow
            ones = ("Open now", "Critical findings", "Sidecars", "Live sidecars", "Writes")
            assert [shown[title] for title in (*ones, "Hubs", "Gaps")] == [[1]] * 5 + [[2], [0]]

        for gone in (sidecar, first):
            gone.process.terminate()
            assert await gone.process.wait() == 0
        await until(lambda: stack.query("sum(max_over_time(up[1s])) == 1"))
        assert (await stack.query('ALERTS{alertstate="firing", team="clinical", severity="critical"}')) == [1]
        assert (len({page["fingerprint"] for page in pages(stack, "firing")}), pages(stack, "resolved")) == (1, [])
        [finding] = await second.items("findings")
        await second.api(f"findings/{finding['id']}/acknowledge", {"by": "a", "reason": "b"})
        await until(lambda: pages(stack, "resolved"))
        assert (await drawn(stack, DASHBOARDS, "ward"))[0]["Acknowledged"] == [1]


async def test_a_sidecar_of_one_release_joins_the_hub_of_another_and_a_drill_reaches_it(ehr, tmp_path):
    admin, hubs_port = free_port(), free_port()
    flags = f"sidecar.port={free_port()},sidecar.adminPort={admin},config.upstream={ehr.base}"
    async with redis_server(tmp_path, password="other", config=USERS) as redis:
        addresses = {"rediss://": "redis://", "redis.example.org:6379": f"127.0.0.1:{redis.port}"}
        addresses["https://readback.example.org"] = "https://console.invalid"
        member = Node(kinds(render(*VALUES["member"], "--set", flags)), tmp_path / "a", dict(SECRETS), addresses)
        found = kinds(render(*VALUES["hub"], "--set", f"hub.port={hubs_port}"), "hub")
        central = Node(found, tmp_path / "b", dict(SECRETS), addresses)
        token = (tmp_path / "b/readback-secrets/admin_token_file").read_text()
        async with (
            ready(central.start("readback"), f"127.0.0.1:{hubs_port}", token) as hub,
            ready(member.start("readback"), f"127.0.0.1:{admin}", ""),
        ):
            assert (await readback("drill", env=member.environment("readback"))).code == 0
            assert await hub.alarms() == ["critical drill"]
            status = await readback("fleet", "status", "--json", env=central.environment("readback"))
            assert [(one["agent"], one["state"]) for one in status.json["items"]] == [("ward", "live")]


async def test_composes_sidecar_and_hub_find_a_lost_order(ehr, tmp_path):
    compose = yaml.safe_load(
        run(program("docker-compose"), "--file", DEPLOY / "compose.yaml", "config", env=environment())
    )
    services, listen = compose["services"], f"127.0.0.1:{free_port()}"
    async with contextlib.AsyncExitStack() as containers:
        redis = await containers.enter_async_context(redis_server(tmp_path, *services["redis"]["command"][1:]))
        changes = {
            "http://sandbox:8090/fhir": ehr.base,
            "redis://redis:6379": redis.url,
            "postgresql://readback@postgres:5432/readback": containers.enter_context(postgres_server()).new_database(),
            "/run/secrets/password": compose["secrets"]["password"]["file"],
            "/tmp/hub": str(tmp_path / "scratch"),
            "0.0.0.0:8080": listen,
        }

        async def container(name):
            admin, given = f"127.0.0.1:{free_port()}", services[name]["environment"]
            here = {key: (changes | {"0.0.0.0:9464": admin}).get(value, value) for key, value in given.items()}
            starting = started(*services[name]["command"], env=environment(**here), cwd=tmp_path)
            api = await containers.enter_async_context(ready(starting, admin, given["READBACK_ADMIN_TOKEN"]))
            assert (await api.api("findings")).status == 401, "the agent's container must know no token"
            token = own_token.read(tmp_path / here.get("READBACK_DATA_DIR", "readback-data"))
            api.admin_headers = {"Authorization": f"Bearer {token}"}
            return api

        sidecar, hub = await asyncio.gather(container("readback"), container("hub"))
        await sidecar.call("POST", f"http://{listen}{urlsplit(ehr.base).path}/MedicationRequest", order(), LOSE)
        await until(lambda: hub.items("findings"))
        assert await hub.alarms() == ["critical not_stored"]
    assert "volumes" not in services["agent"]


def test_the_dashboards_fit_grafanas_own_types(tmp_path):
    """JSON has only strings where the types have enums, so the enums are turned into their values."""
    modules = {"stat": "Stat", "bargauge": "BarGauge", "timeseries": "TimeSeries"}
    lines = [
        "import type { Dashboard } from '@grafana/schema';",
        "type Plain<T> = T extends string ? `${T}` : T extends (infer I)[] ? Plain<I>[]",
        "  : T extends object ? { [K in keyof T]: Plain<T[K]> } : T;",
        "type Some<T> = T extends (infer I)[] ? Some<I>[] : T extends object ? { [K in keyof T]?: Some<T[K]> } : T;",
    ]
    for kind, name in modules.items():
        module = f"@grafana/schema/dist/esm/raw/composable/{kind}/panelcfg/x/{name}PanelCfg_types.gen"
        options = [panel["options"] for board in DASHBOARDS for panel in board["panels"] if panel["type"] == kind]
        lines += [
            f"import type {{ Options as {name} }} from '{module}';",
            f"const {kind}: Some<Plain<{name}>>[] = {json.dumps(options)};",
        ]
    source = "\n".join([*lines, f"const boards: Plain<Dashboard>[] = {json.dumps(DASHBOARDS)};"])
    assert {panel["type"] for board in DASHBOARDS for panel in board["panels"]} == modules.keys()
    type_check(tmp_path, source)
    assert "gridPoss" in type_check(tmp_path, source.replace("gridPos", "gridPoss", 1), ok=False)


def test_the_generated_files_are_current():
    assert [path.name for path, content in generate.files().items() if path.read_text() != content] == []


def test_the_compose_file_is_valid_and_what_it_mounts_is_there():
    services = yaml.safe_load(run(program("docker-compose"), "--file", DEPLOY / "compose.yaml", "config"))["services"]
    mounted = [
        volume["source"]
        for service in services.values()
        for volume in service.get("volumes", ())
        if volume["type"] == "bind"
    ]
    assert {f"{CHART}/files/rules.yaml", f"{CHART}/files/dashboards"} <= set(mounted)
    assert [source for source in mounted if not (ROOT / source).exists()] == []
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {"127.0.0.1"}


def test_the_image_pins_each_dependency_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = dict(re.findall(r"^([\w.-]+)==(\S+)", (DEPLOY / "requirements.txt").read_text(), re.M))
    extras = project["optional-dependencies"]
    for wanted in map(Requirement, project["dependencies"] + extras["aws"] + extras["grpc"] + extras["postgres"]):
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier
