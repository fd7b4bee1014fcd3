"""No text of a caller's, a model's or a server's gets where erasure cannot reach it."""

import base64
import contextlib
import json
import sqlite3
from urllib.parse import quote

import pytest
from aiohttp import web

from readback_proxy.ledger.storage import schema
from readback_rules.labels import Agents
from support.console import Visitor, faulty
from support.fhir import PATIENT, order
from support.product import ANY_PORT, as_process, environment, in_process, readback, until
from support.servers import serving
from support.talk import create, transcript

LOSE = {"X-Sandbox-Fault": "lose"}
NAMES = ("Mara-Quill-4711", "mara.quill", "887712340987654321", "assistant for Mara Quill")


@pytest.mark.parametrize("version", ["4711", "1.4711", "1950.02.03", "03.02.50", "1.2.3.4", "1.0-quill", "1\n", "٤"])
def test_a_version_that_could_be_something_else_must_be_listed(version):
    assert (Agents().version_label(version), Agents(versions=(version,)).version_label(version)) == ("other", version)


@pytest.mark.parametrize("version", ["", "2", "0.4", "v1.12.3"])
def test_a_plain_version_need_not_be(version):
    assert Agents().version_label(version) == version


def ways_to_give(name):
    """Each as headers and a path prefix."""
    yield {"X-Readback-Agent": name, "X-Readback-Agent-Version": name}, ""
    yield {"baggage": f"readback.agent={quote(name)},readback.agent_version={quote(name)}"}, ""
    yield {}, f"/_agent/{quote(name)}/_agent-version/{quote(name)}"


async def test_by_no_way_does_it_reach_metrics_logs_exporters_or_envelopes(ehr, model, folder, tmp_path):
    exported = {}

    async def receive(request):
        exported[request.path] = exported.get(request.path, b"") + await request.read()
        return web.Response()

    (secret := tmp_path / "secret").write_bytes(base64.b64encode(bytes(32)))
    flags = ["--settle", "0", "--log-level", "debug", "--model-upstream", model.origin, "--model-listen", ANY_PORT]
    async with contextlib.AsyncExitStack() as stack:
        sink = await stack.enter_async_context(serving(receive))
        flags += ["--webhook-url", f"{sink}/hook", "--webhook-secret-file", secret]
        with_otel = environment(OTEL_EXPORTER_OTLP_ENDPOINT=sink)
        proxy = await stack.enter_async_context(as_process(ehr.base, folder, *flags, env=with_otel))
        tap = next(line for line in map(json.loads, proxy.log.read_text().splitlines()) if "model" in line)["model"]
        for name in NAMES:
            for number, (headers, prefix) in enumerate(ways_to_give(name)):
                named = headers | {"X-Readback-Run": f"{name} {number}", "X-Readback-Task": name}
                named |= {"Content-Type": "application/json"}
                base, sent = proxy.base.replace(proxy.origin, proxy.origin + prefix), order(**{name: name})
                await proxy.call("GET", f"{base}/{quote(name)}/1", None, named)
                await proxy.call("POST", f"{base}/{quote(name)}", {"resourceType": name}, named)
                await proxy.call("POST", f"{base}/MedicationRequest", sent, named | LOSE)
                said = transcript((create(sent), name), f"I ordered apixaban 5 mg for {name}.") | {"model": name}
                await proxy.call("POST", f"{proxy.origin}{prefix}/_readback/transcripts", said, named)
                model.next["key"] = name, [create(sent)]
                named |= {"X-Readback-Run": f"{name} {number} at the tap", "Authorization": "Bearer key"}
                await proxy.call("POST", f"{tap}{prefix}/v1/chat/completions", said, named)
            meta = {"baggage": f"readback.run=mcp {name},readback.agent={name},readback.agent_version={name}"}
            params = {"name": "create_resource", "arguments": {"resource": order()}, "_meta": meta}
            call = {"call": {"id": name, "method": "tools/call", "params": params}}
            assert (await proxy.call("POST", f"{proxy.origin}/_readback/mcp", call)).json["ticket"]
        assert {(run["agent"], run["agent_unlisted"]) for run in await proxy.items("runs")} == {
            (n, True) for n in NAMES
        }
        await until(lambda: "/hook" in exported and "/v1/logs" in exported)
        public = await proxy.metrics()
        proxy.process.terminate()
        await proxy.process.wait()
    with contextlib.closing(sqlite3.connect(folder / schema.FILE)) as db:
        public += "".join(row[0] for row in db.execute("SELECT envelope FROM events"))
    public += proxy.log.read_text() + b"".join(exported.values()).decode("latin-1")
    assert sorted(exported) == ["/hook", "/v1/logs", "/v1/metrics", "/v1/traces"]
    assert [word for word in ("quill", NAMES[2]) if word in public.lower()] == []
    assert proxy.log.read_text().count("agent_versions") == 1


async def test_the_operator_sees_a_name_that_is_not_listed_and_lists_it_without_a_restart(proxy):
    named = {"X-Readback-Agent": "scribe", "X-Readback-Agent-Version": "2026.10"}
    first = await faulty(proxy, **named)
    assert "scribe 2026.10 (not listed)" in (await Visitor(proxy).get()).text
    proxy.settings.update(agents=("scribe",), agent_versions=("2026.10",))
    await proxy.sidecar.config.reload()
    second = await faulty(proxy, resource=order(7), **named)
    seen = [(one["agent"], one["agent_version"], one["agent_unlisted"]) for one in (first, second)]
    assert seen == [("scribe", "2026.10", True), ("scribe", "2026.10", False)]
    for agent, version in (("other", "other"), ("scribe", "2026.10")):
        assert await proxy.metric("findings_total", agent=agent, agent_version=version) == 1


async def test_erasure_takes_a_name_that_is_not_listed(proxy):
    await proxy.fhir("POST MedicationRequest", order(), {"X-Readback-Agent": NAMES[0]})
    await proxy.idle()
    await proxy.api("ledger/erase", {"patient": PATIENT, "by": "privacy office", "reason": "a ticket"})
    assert [write["agent"] for write in await proxy.writes()] == ["other"]
    assert NAMES[0].encode() not in proxy.bytes_on_disk()


async def test_a_stored_name_that_is_listed_no_more_still_pages_as_other(ehr, folder):
    async with in_process(ehr.base, folder, agents=(NAMES[0],)) as proxy:
        await faulty(proxy, **{"X-Readback-Agent": NAMES[0]})
    async with in_process(ehr.base, folder) as proxy:
        assert (await proxy.metric("open_findings", agent="other"), "Quill" in await proxy.metrics()) == (1, False)


async def test_divergence_tells_apart_agents_that_are_not_listed(proxy, folder):
    for number, agent in enumerate(("scribe", "scribe", "planner")):
        named = {"X-Readback-Run": str(number), "X-Readback-Task": "a", "X-Readback-Agent": agent}
        await proxy.fhir("POST MedicationRequest", order(), named)
    await proxy.idle()
    assert (await readback("divergence", "--data-dir", folder, "--agent", "scribe", "--json")).json["runs"] == 2
