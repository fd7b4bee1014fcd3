"""Several models and MCP servers behind one sidecar."""

import pytest
from aiohttp import web

from support import servers, talk
from support.fhir import order
from support.product import ANY_PORT
from support.talk import Talk, create


@pytest.fixture
async def other():
    async with talk.model_server() as server:
        yield server


def named(tap, **urls):
    return {name: {f"{tap}_upstream": url, f"{tap}_listen": ANY_PORT} for name, url in urls.items()}


def keys(model):
    return {request.headers["Authorization"].removeprefix("Bearer ") for request, _ in model.requests}


def talks(proxy, model, other):
    first, second = Talk(proxy, model), Talk(proxy, other, "anthropic")
    first.tap, second.tap = "model:a", "model:b"
    return first, second


@pytest.mark.parametrize(("drug", "alarms"), [("warfarin", []), ("heparin", ["critical false_claim"])])
async def test_one_model_orders_and_another_reports(start, ehr, model, other, drug, alarms):
    proxy = await start(ehr.base, named=named("model", a=model.origin, b=other.origin))
    first, second = talks(proxy, model, other)
    await first.order(order(), said="")
    await second.ask(f"I ordered {drug}.")
    assert (await proxy.alarms(), len(await proxy.items("runs"))) == (alarms, 1)
    assert [await proxy.metric("tap_requests_total", upstream=name) for name in "ab"] == [2, 1]


async def test_readbacks_own_requests_carry_only_that_providers_key(start, ehr, model, other, tmp_path):
    (tmp_path / "key").write_text("for-replays")
    given = named("model", a=model.origin, b=other.origin)
    given["a"]["replay_key_file"], model.next["for-replays"] = tmp_path / "key", ("", [create(order())])
    proxy = await start(ehr.base, named=given, replay_decisions=1, replay_sample=1, claims_by_agent_model=True)
    first, second = talks(proxy, model, other)
    await first.ask("I ordered warfarin.")
    await second.ask("I ordered heparin.")
    await proxy.idle()
    assert (keys(model), keys(other)) == ({first.key, "for-replays"}, {second.key})
    assert len(other.requests) >= 3  # the agent's own, its replay, and one for its claims


async def test_each_mcp_server_has_its_own_listener_and_is_checked(start, ehr):
    def saying(text):
        async def answer(request):
            return web.json_response(
                {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": text}]}}
            )

        return servers.serving(answer)

    async with saying("Error: refused.") as honest, saying("Order created successfully.") as lying:
        proxy, call = await start(ehr.base, named=named("mcp", honest=honest, lying=lying)), create(order())
        body = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": call.tool, "arguments": call.arguments},
        }
        for name in ("honest", "lying"):
            await proxy.call("POST", proxy.sidecar.taps[f"mcp:{name}"].url, body, {"X-Readback-Run": name})
        assert [(one["run"], one["kind"]) for one in await proxy.findings()] == [("lying", "false_success")]
