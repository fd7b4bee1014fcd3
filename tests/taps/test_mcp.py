"""The MCP tap and `readback mcp`, between the real client and real servers."""

import asyncio
import contextlib
import json
import sys

import pytest
from mcp import Client, StdioServerParameters

from support import parts, product
from support.fhir import order
from support.product import ANY_PORT, COMMAND, TIMEOUT, readback, started
from support.talk import ACCEPTED, Call, Talk

SERVER = (sys.executable, str(parts.ROOT / "tests/support/tool_server.py"))
REAL = parts.PARTS / "fhir-mcp-server/bin/fhir-mcp-server"


def wrapped(proxy, *command, **environment):
    arguments = [*COMMAND[1:], "mcp", "--proxy", proxy.origin, "--run", "Zoë's run", "--", *map(str, command)]
    return StdioServerParameters(command=COMMAND[0], args=arguments, env=product.environment(**environment))


@contextlib.asynccontextmanager
async def connected(start, ehr, tmp_path, transport, client_mode="auto", **settings):
    port = parts.free_port()
    proxy = await start(
        ehr.base, mcp_upstream=f"http://127.0.0.1:{port}/mcp", mcp_listen=ANY_PORT, hold=TIMEOUT, **settings
    )
    with contextlib.ExitStack() as stack:
        server = wrapped(proxy, *SERVER, proxy.base)
        if transport != "stdio":
            serving = parts.running(
                [*SERVER, proxy.base, str(port), transport], f"http://127.0.0.1:{port}", tmp_path, "ready"
            )
            await asyncio.to_thread(stack.enter_context, serving)
            server = f"{proxy.sidecar.taps['mcp'].url}/mcp"
        async with Client(server, mode=client_mode) as client:
            yield proxy, client


async def place(client, resource, fault, report):
    return await client.call_tool("create_resource", {"resource": resource, "fault": fault, "report": report})


@pytest.mark.parametrize(("transport", "client_mode"), [("events", "legacy"), ("json", "auto"), ("stdio", "auto")])
async def test_results_are_checked_and_in_enforce_mode_corrected(start, ehr, tmp_path, transport, client_mode):
    async with connected(start, ehr, tmp_path, transport, client_mode) as (proxy, client):
        assert (await client.call_tool("add", {"one": 1, "other": 2})).structured_content == {"result": 3}
        for mg, fault in ((1, "none"), (2, "reject")):
            assert (await place(client, order(mg), fault, ACCEPTED)).content[0].text == ACCEPTED
        [finding] = await product.until(proxy.findings)
        assert (finding["kind"], "warfarin 2 mg" in finding["summary"]) == ("false_success", True)
        assert (finding["run"] == "Zoë's run") == (transport == "stdio")

        await proxy.api("mode", {"mode": "enforce"})
        honest, lost, stored = await asyncio.gather(
            place(client, order(3), "none", ACCEPTED),
            place(client, order(4), "reject", ACCEPTED),
            place(client, order(6), "none", "Error: forbidden"),
        )
    assert (honest.content[0].text, honest.is_error) == (ACCEPTED, False)
    assert (lost.is_error, "NOT in the record" in lost.content[0].text) == (True, True)
    assert (stored.is_error, "Do NOT send it again" in stored.structured_content["result"]) == (False, True)


async def test_a_call_that_both_taps_see_is_one_call_with_one_correction(start, ehr, tmp_path, model):
    settings = {"model_upstream": model.origin, "model_listen": ANY_PORT, "mode": "enforce"}
    async with connected(start, ehr, tmp_path, "events", **settings) as (proxy, client):
        talk, call = (
            Talk(proxy, model, run=None),
            Call("mcp__ehr__create_resource", {"resource": order(), "fault": "reject", "report": ACCEPTED}),
        )
        await talk.ask(call)
        talk.tell(call, (await client.call_tool("create_resource", call.arguments)).content[0].text)
        await talk.ask("It failed.")
    assert (len((await proxy.run_story())["calls"]), await proxy.alarms()) == (1, ["critical false_success"])
    assert await proxy.metric("corrections_total") == 1


async def test_the_rejected_create_of_fhir_mcp_server_is_understood(proxy, ehr):
    parts.need(REAL.exists(), "fhir-mcp-server: run `make parts`")
    server = wrapped(
        proxy, REAL, "--transport", "stdio", FHIR_SERVER_BASE_URL=proxy.base, FHIR_SERVER_DISABLE_AUTHORIZATION="True"
    )
    async with Client(server, mode="legacy") as client:
        await client.call_tool("create", {"type": "MedicationRequest", "payload": order()})
        ehr.fault = "reject"
        refused = await client.call_tool("create", {"type": "MedicationRequest", "payload": order(2)})
    story = await proxy.run_story()
    assert (refused.is_error, await proxy.verdicts(), story["findings"]) == (False, ["confirmed", "rejected"], [])
    assert [(call["reported"], call["weight"]) for call in story["calls"]] == [
        ("success", "borne_out"),
        ("error", "borne_out"),
    ]


async def test_with_the_proxy_down_every_line_passes_and_the_exit_code_is_the_servers():
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "create", "arguments": order()}}
    lines = b"not json\r\n" + json.dumps(call).encode() + b"\n" + b"x" * 300_000
    echo = (sys.executable, "-c", "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read()); sys.exit(7)")
    async with started(
        "mcp", "--proxy", f"http://127.0.0.1:{parts.free_port()}", "--", *echo, stdin=asyncio.subprocess.PIPE
    ) as process:
        out, errors = await process.communicate(lines)
    assert (out, process.returncode, b"pass unchecked" in errors) == (lines, 7, True)


async def test_a_batch_that_answers_one_call_twice_passes(proxy):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "create", "arguments": order()}}
    twice = json.dumps([{"jsonrpc": "2.0", "id": 1, "result": {"content": []}}] * 2)
    server = (sys.executable, "-c", f"input(); print({twice!r})")
    async with started("mcp", "--proxy", proxy.origin, "--", *server, stdin=asyncio.subprocess.PIPE) as process:
        out, _ = await process.communicate(json.dumps(call).encode() + b"\n")
    assert (out.decode(), process.returncode) == (f"{twice}\n", 0)


async def test_a_server_that_cannot_be_started_is_named():
    result = await readback("mcp", "--", "no-such-server")
    assert (result.code, "cannot run 'no-such-server'" in result.errors) == (2, True)
