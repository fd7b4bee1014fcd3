"""What a cap costs is counted, and no request of the agent's fails for it."""

import asyncio
import json
import re
from typing import get_args

import pytest
from aiohttp import web

from readback_exporters.prometheus import Cap
from readback_proxy.checks import recheck_plans
from readback_proxy.relay.enforce import attempts
from readback_proxy.runs import evaluator, recent_traffic, registry
from readback_rules.conversation import limits
from readback_rules.verdicts import recent
from support import parts
from support.fhir import order
from support.product import ANY_PORT, until
from support.talk import ACCEPTED, Talk, create, transcript


def test_each_cap_is_counted_somewhere_and_has_its_line_in_the_runbook():
    source = "".join(path.read_text() for path in (parts.ROOT / "proxy").rglob("*.py"))
    runbook = (parts.ROOT / "docs/runbooks/ReadbackOverloaded.md").read_text()
    listed = re.findall(r"`(\w+)`", "".join(re.findall(r"(?m)^\|[^|]*", runbook)[2:]))
    assert set(re.findall(r'overload\.count\("(\w+)"', source)) == set(listed) == set(get_args(Cap))


@pytest.mark.parametrize(
    ("cap", "module", "name", "fault"),
    [
        ("recent_orders", recent, "CAPACITY", "none"),
        ("later_looks", recheck_plans, "MAX_PLANNED", "lose"),
        ("unheard_creates", attempts, "MAX_KEYS", "reject"),
        ("sightings", recent_traffic, "CAPACITY", "none"),
    ],
)
async def test_what_is_forgotten_early_is_counted(start, ehr, monkeypatch, cap, module, name, fault):
    monkeypatch.setattr(module, name, 2)
    proxy, counts = await start(ehr.base, mode="enforce"), []
    for number in range(3):
        sent = order(subject={"reference": f"Patient/{number}"})
        await proxy.fhir("POST MedicationRequest", sent, {"X-Sandbox-Fault": fault})
        await proxy.idle()
        counts.append(await proxy.metric("overload_total", cap=cap))
    assert counts[0] == 0 < counts[2]


async def test_an_open_run_that_is_ended_early_is_counted_and_an_ended_one_is_not(tap, model, monkeypatch):
    monkeypatch.setattr(registry, "MAX_RUNS", 1)
    tapped = await tap()
    for run, said in enumerate(("Hello.", create(order()), create(order(10)))):
        await Talk(tapped, model, run=f"run-{run}").ask(said)
    assert await tapped.metric("overload_total", cap="open_runs") == await tapped.metric("open_runs") == 1
    assert [(one["run"], "ended early" in one["summary"]) for one in await tapped.findings()] == [("run-1", True)]


@pytest.mark.parametrize("limit", ["MAX_WAITING", "MAX_UNREAD"])
async def test_while_the_evaluator_is_behind_traffic_passes_unread(tapped, model, monkeypatch, limit):
    monkeypatch.setattr(evaluator, limit, 1)
    async with tapped.sidecar.services.evaluator._loading:
        await Talk(tapped, model).ask("I ordered warfarin.")
        await Talk(tapped, model, run="run-2").ask("I ordered warfarin.")
        assert (await tapped.submit(transcript("Done."), "run-3")).status == 503
    await tapped.idle()
    assert await tapped.metric("overload_total", cap="waiting_runs") == 2
    [finding] = await tapped.items("findings?run=run-2")
    assert (finding["severity"], "too many runs waited" in finding["summary"]) == ("warning", True)
    assert (await tapped.submit(transcript("Done."), "run-3")).status == 202


@pytest.mark.parametrize(
    ("limit", "value", "words"),
    [
        ("LARGEST", 500, "is larger than"),
        ("MAX_VALUES", 20, "20 commas and opening brackets"),
        ("MAX_MESSAGES", 4, "4 messages"),
        ("MAX_CALLS", 1, "1 tool calls"),
    ],
)
async def test_a_conversation_beyond_a_limit_passes_unread(tapped, model, monkeypatch, limit, value, words):
    monkeypatch.setattr(limits, limit, value)
    long, talk = transcript(*((create(order(mg)), ACCEPTED) for mg in (1, 2))), Talk(tapped, model)
    refused = await tapped.submit(long)
    assert refused.status == 413
    assert words in refused.json["issue"][0]["diagnostics"]
    talk.history = long["messages"]
    await talk.ask("Done.")
    await until(lambda: tapped.metric("tap_requests_total", tap="model", reading="not_understood"))
    assert await tapped.metric("overload_total", cap="conversation_size") == 2
    said = [one["summary"] for one in await tapped.items("findings?run=run-1")]
    assert [summary.partition(":")[0].rpartition(" of ")[2] for summary in said if words in summary] == [
        "a transcript",
        "an exchange with the model",
    ]
    assert await tapped.alarms() == ["warning unverifiable"] * 2


@pytest.mark.parametrize("media_type", ["application/json", "text/event-stream"])
@pytest.mark.parametrize("path", ["/mcp", "/v1/chat/completions"])
async def test_an_answer_beyond_the_limit_is_not_kept_and_arrives_whole(tap, model, monkeypatch, path, media_type):
    async def at_length(request):
        await (response := web.StreamResponse(headers={"Content-Type": media_type})).prepare(request)
        for letter in b"abcd":
            await response.write(bytes([letter]) * 2000)
            await asyncio.sleep(0.005)
        return response

    monkeypatch.setattr(limits, "LARGEST", 3000)
    proxy, model.instead = await tap(mode="enforce", mcp_upstream=model.origin, mcp_listen=ANY_PORT), at_length
    call = {"name": "create", "arguments": create(order()).arguments}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call} | transcript()).encode()
    answer = await proxy.call("POST", proxy.sidecar.taps["mcp" if path == "/mcp" else "model"].url + path, body)
    assert answer.body == b"".join(bytes([letter]) * 2000 for letter in b"abcd")
    assert await proxy.metric("overload_total", cap="conversation_size") == 1
    assert await proxy.alarms() == ["warning unverifiable"]
