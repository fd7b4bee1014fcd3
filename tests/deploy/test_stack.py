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
from urllib.parse import urlencode

import pytest
import yaml
from aiohttp import web
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import generate
from support.fhir import order
from support.parts import ROOT, free_port, need, program, run, running, type_check
from support.product import as_process, readback, session, until
from support.servers import ehr_server, serving
from support.talk import create

DEPLOY, CHART = ROOT / "deploy", ROOT / "helm/readback"
DASHBOARDS = [json.loads(path.read_text()) for path in sorted(CHART.glob("files/dashboards/*.json"))]


@pytest.fixture
async def stack(tmp_path):
    """Prometheus scrapes `admin`, and what Alertmanager sends is in `pages`."""

    need(Path("/usr/share/prometheus/alertmanager/default.tmpl").exists(), "Alertmanager's templates: see .ci/run")

    class Stack:
        admin, prometheus, alertmanager = (f"127.0.0.1:{free_port()}" for _ in range(3))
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
        return await stack.query("max_over_time(up[2s])") == [0]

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


async def test_each_dashboard_query_gives_data_after_demo_traffic(stack, ehr, model, folder):
    async def is_scraped_since(moment):
        return await stack.query(
            f"timestamp(readback_sidecar_info) > {moment} and count_over_time(readback_sidecar_info[1m]) > 1"
        )

    queries = {target["expr"] for board in DASHBOARDS for panel in board["panels"] for target in panel["targets"]}
    assert len(queries) > 30
    flags = ("--admin-listen", stack.admin, "--settle", "0", "--agent", "demo", "--model-upstream", model.origin)
    flags += ("--model-listen", tap := f"127.0.0.1:{free_port()}", "--replay-decisions", "1", "--replay-sample", "1")
    async with ehr_server() as twin, as_process(ehr.base, folder, *flags, "--shadow-upstream", twin.base) as proxy:
        await until(lambda: is_scraped_since(0))
        model.next["key"], asked = ("", [create(order())]), {"messages": [{"role": "user", "content": "Order it."}]}
        await proxy.call("POST", f"http://{tap}/v1/chat/completions", asked, {"Authorization": "Bearer key"})
        assert (await readback("demo-agent", "--base", proxy.base, "--pause", "0", "--count", "8")).code == 0
        await proxy.idle()
        await until(partial(is_scraped_since, time.time() + 1))
        await until(lambda: stack.query("sum(ledger:readback_open_findings:critical) == 3"))
        for agent in (".*", "demo"):
            given = {"agent": agent, "__range": "1h", "__rate_interval": "5m"}
            results = {query: await stack.query(Template(query).substitute(given)) for query in queries}
            assert [query for query, values in results.items() if all(map(math.isnan, values))] == []
            shown = {
                panel["title"]: results[panel["targets"][0]["expr"]]
                for board in DASHBOARDS
                for panel in board["panels"]
            }
            assert [shown[title] for title in ("Open now", "Critical findings", "Writes", "Could be checked")] == [
                [3],
                [3],
                [8],
                [7 / 8],
            ]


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
    for wanted in map(Requirement, project["dependencies"] + extras["aws"] + extras["grpc"]):
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier
