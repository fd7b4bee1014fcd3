"""MCP calls whose results come with a later request: tasks, and calls that ask for input."""

import json
import sys
from typing import Any, Literal

import pytest
from aiohttp import web
from mcp import Client
from mcp.client.extension import ClientExtension, ResultClaim
from mcp_types import CallToolResult, GetTaskRequest, GetTaskRequestParams, Result
from pydantic import TypeAdapter

from support.fhir import order
from support.product import ANY_PORT, TIMEOUT, started
from support.talk import ACCEPTED

DONE = {"content": [{"type": "text", "text": ACCEPTED}], "resultType": "complete"}
TASK = {"taskId": "t1", "status": "working", "createdAt": "2027-01-01T00:00:00Z", "ttl": None}
CALL = {"name": "create_resource", "arguments": {"resource": order()}}
MISSING = "It is NOT in the record"


class NewTask(Result):
    result_type: Literal["task"]
    task_id: str


class Tasks(ClientExtension):
    """The SDK leaves the polling to an extension. This one asks once more than it needs to."""

    identifier = "io.modelcontextprotocol/tasks"

    def claims(self):
        return [ResultClaim(result_type="task", model=NewTask, resolve=self.poll)]

    async def poll(self, task, context):
        asked = GetTaskRequest(params=GetTaskRequestParams(task_id=task.task_id))
        polls = [await context.session.send_request(asked, TypeAdapter(dict[str, Any])) for _ in range(3)]
        assert polls[1] == polls[2]
        return CallToolResult.model_validate(polls[-1]["result"])


@pytest.fixture
async def scripted(start, ehr, model):
    """The server gives these results in turn, and its tool writes just before the one at `writes_at`."""
    proxy = await start(ehr.base, mcp_upstream=model.origin, mcp_listen=ANY_PORT, mode="enforce", hold=TIMEOUT)

    def script(results, fault="reject", writes_at=1):
        turns = enumerate(results)

        async def answer(request):
            asked = await request.json()
            if asked["method"] == "tools/list":
                listed = {"tools": [], "resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
                return web.json_response({"jsonrpc": "2.0", "id": asked["id"], "result": listed})
            turn, result = next(turns)
            if turn == writes_at:
                await proxy.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": fault})
            return web.json_response({"jsonrpc": "2.0", "id": asked["id"], "result": result})

        model.instead = answer
        return proxy, proxy.sidecar.taps["mcp"].url + "/mcp"

    return script


async def ask(proxy, url, *requests):
    sent = [{"jsonrpc": "2.0", "id": 1, "method": method, "params": params} for method, params in requests]
    return [(await proxy.call("POST", url, one)).json["result"] for one in sent]


FINISHED = TASK | {"resultType": "complete", "status": "completed", "result": DONE}
LATER = {
    "a task": ([TASK | {"resultType": "task"}, TASK | {"resultType": "complete"}, FINISHED, FINISHED], 1),
    "input": ([{"resultType": "input_required", "requestState": "s"}, DONE], 0),
}


@pytest.mark.parametrize("fault", ["none", "reject"])
@pytest.mark.parametrize("way", LATER)
async def test_the_real_client_gets_one_checked_result(scripted, way, fault):
    proxy, url = scripted(LATER[way][0], fault, LATER[way][1])
    async with Client(url, mode="2026-07-28", extensions=[Tasks()]) as client:
        told = await client.call_tool(CALL["name"], CALL["arguments"])
    proxy.sidecar.services.runs.end_all()
    is_false, story = fault == "reject", await proxy.run_story()
    assert (MISSING in told.content[0].text, len(story["calls"]), story["unread"]) == (is_false, 1, [])
    assert await proxy.alarms() == ["critical false_success"] * is_false


OLDER = [("tools/call", CALL | {"task": {}}), ("tasks/get", {"taskId": "t1"}), ("tasks/result", {"taskId": "t1"})]
OLDER_RESULTS = [{"task": TASK}, TASK | {"status": "completed"}, DONE]


async def test_a_task_of_the_older_protocol_is_followed(scripted):
    proxy, url = scripted(OLDER_RESULTS)
    *before, told = await ask(proxy, url, *OLDER)
    assert (before, MISSING in str(told), await proxy.alarms()) == (OLDER_RESULTS[:2], True, ["critical false_success"])


async def test_a_task_is_followed_over_stdio(scripted):
    proxy, _ = scripted([])
    answers = [json.dumps({"jsonrpc": "2.0", "id": place, "result": one}) for place, one in enumerate(OLDER_RESULTS)]
    server = (sys.executable, "-S", "-c", f"for line in {answers!r}: input(); print(line, flush=True)")
    async with started("mcp", "--proxy", proxy.origin, "--", *server, stdin=-1) as process:
        for place, (method, params) in enumerate(OLDER):
            asked = {"jsonrpc": "2.0", "id": place, "method": method, "params": params}
            process.stdin.write(json.dumps(asked).encode() + b"\n")
            told = await process.stdout.readline()
            if not place:
                await proxy.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": "reject"})
    assert (MISSING.encode() in told, await proxy.alarms()) == (True, ["critical false_success"])


@pytest.mark.parametrize(
    ("requests", "results", "why"),
    [
        (OLDER[:2], OLDER_RESULTS, "never came through the tap"),
        ([OLDER[0], ("tasks/cancel", {"taskId": "t1"})], [{"task": TASK}, {}], None),
        (OLDER[:1], [{"resultType": "promise"}], "does not know"),
        ([("tools/run", CALL)], [DONE], "does not know"),
    ],
)
async def test_a_result_that_is_not_read_is_reported(scripted, requests, results, why):
    proxy, url = scripted(results, writes_at=None)
    await ask(proxy, url, *requests)
    proxy.sidecar.services.runs.end_all()
    assert [why in words for words in (await proxy.run_story())["unread"]] == [True] * bool(why)
