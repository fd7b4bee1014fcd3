"""What Readback does not know never counts as understood, and housekeeping never counts as unread."""

import json
import sys

import pytest
from aiohttp import web

from support.console import Visitor
from support.product import readback, until
from support.talk import PATHS, events, whole

ASKED = {"model": "m", "messages": [{"role": "user", "content": "Hello."}], "input": "Hello."}
NEW = {"type": "hologram", "says": "I ordered warfarin."}
CHAT, RESPONSES, ANTHROPIC = PATHS.values()
OF_GEMINI = {"candidates": [{"content": {"parts": [{"hologram": {}}]}, "finishReason": "STOP"}]}
RESULT = {"type": "function_call_output", "call_id": "call_1", "output": "OK"}


def said(dialect):
    return whole(dialect, "Hello.", [])


def stream(*events):
    return "".join(f"data: {one if isinstance(one, str) else json.dumps(one)}\n\n" for one in events)


def with_event(dialect, event):
    first, *rest = events(dialect, "Hello.", [])
    return stream(first, event, *rest)


UNREAD = {
    "endpoint": ("/v2/talk", ASKED, {}),
    "a turn at a path of housekeeping": ("/v1/conversations", {"inputs": "Hello."}, {"outputs": [NEW]}),
    "request": (CHAT, b"{", said("chat")),
    "answer": (CHAT, ASKED, {"reply": "Hello."}),
    "stream": (CHAT, ASKED, stream({"id": "1", "token": "Hello."}, "[DONE]")),
    "broken event": (CHAT, ASKED, with_event("chat", '{"choices": [')),
    "event": (ANTHROPIC, ASKED, with_event("anthropic", NEW)),
    "block": (ANTHROPIC, ASKED, said("anthropic") | {"content": [NEW]}),
    "no call": (ANTHROPIC, ASKED, said("anthropic") | {"stop_reason": "tool_use"}),
    "cut off": (ANTHROPIC, ASKED, said("anthropic") | {"stop_reason": "max_tokens"}),
    "item": (RESPONSES, ASKED, said("responses") | {"output": [NEW]}),
    "status": (RESPONSES, ASKED, said("responses") | {"status": "dreaming"}),
    "item in the history": (RESPONSES, {"input": [NEW]}, said("responses")),
    "part in the history": (CHAT, {"messages": [{"role": "user", "content": [NEW]}]}, said("chat")),
    "Gemini's part": ("/v1beta/models/m:generateContent", {"contents": [{"parts": [{"text": "Hi."}]}]}, OF_GEMINI),
    "Bedrock's block": ("/model/m/converse", ASKED, {"output": {"message": {"content": [{"hologram": {}}]}}}),
    "unseen call": (RESPONSES, {"input": [RESULT], "previous_response_id": "resp_1"}, said("responses")),
}
HOUSEKEEPING = """/v1/conversations /v1/conversations/conv_1 /v1/files /v1/uploads/u/parts /v1/responses/resp_1/cancel
    /v1/responses/input_tokens /v1/messages/count_tokens /v1/vector_stores/vs_1/search /v1/audio/transcriptions
    /v1beta/models/m:countTokens /v1beta/models/m:batchEmbedContents /v1beta/cachedContents /upload/v1beta/files
    /v1/projects/p/locations/l/publishers/google/models/text-embedding-005:predict
    /v1/projects/p/locations/l/publishers/anthropic/models/count-tokens:rawPredict
    /model/m/count-tokens /model/amazon.titan-embed-text-v2%3A0/invoke /api/show /api/embed /api/embeddings /api/pull"""


async def exchange(proxy, model, path, body, answer, status=200, **headers):
    async def give(request):
        if isinstance(answer, str):
            return web.Response(text=answer, content_type="text/event-stream")
        return web.json_response(answer, status=status)

    model.instead, before = give, await proxy.metric("tap_requests_total")
    await proxy.call("POST", proxy.sidecar.taps["model"].url + path, body, headers)

    async def is_counted():
        return await proxy.metric("tap_requests_total") > before

    await until(is_counted)


@pytest.mark.parametrize("mode", ["observe", "enforce"])
async def test_each_unknown_form_marks_its_run_once(tap, model, mode):
    proxy = await tap(mode=mode)
    for name, case in [*UNREAD.items()] * 2:
        await exchange(proxy, model, *case, **{"X-Readback-Run": name})
    proxy.sidecar.services.runs.end_all()
    assert await proxy.alarms() == ["warning unverifiable"] * len(UNREAD)
    assert {run["run"]: len(run["unread"]) for run in await proxy.items("runs")} == dict.fromkeys(UNREAD, 1)


async def test_housekeeping_and_the_providers_errors_are_not_unread(tapped, model):
    for path in HOUSEKEEPING.split():
        await exchange(tapped, model, path, ASKED, {})
    assert await tapped.metric("tap_requests_total", reading="other") == len(HOUSEKEEPING.split())
    await exchange(tapped, model, "/v2/talk", ASKED, {}, 404)
    await exchange(tapped, model, CHAT, b"{", {}, 400)
    await exchange(tapped, model, CHAT, ASKED, {"error": {"message": "Busy."}})
    await exchange(tapped, model, ANTHROPIC, ASKED, stream({"type": "error", "error": {"type": "overloaded_error"}}))
    assert (await tapped.findings(), await tapped.metric("tap_requests_total", reading="failed")) == ([], 4)


async def test_an_agent_in_an_unknown_form_is_no_pass_anywhere(ehr, model, folder, start):
    async def answer(request):
        return web.json_response(NEW)

    agent = """
import os, urllib.request as web
web.urlopen(os.environ["FHIR_BASE_URL"] + "/Condition")
for trace in range(1, 20):
    span = {"traceparent": f"00-{trace:032x}-{trace:016x}-01"}
    web.urlopen(web.Request(os.environ["OPENAI_BASE_URL"] + "/talk", b"{}", span))
"""
    model.instead, flags = answer, ("--upstream", ehr.base, "--model-upstream", model.origin, "--data-dir", folder)
    result = await readback("run", *flags, "--", sys.executable, "-S", "-c", agent)
    proxy = await start(ehr.base)
    runs = await proxy.items("runs")
    assert len(runs) in (1, 2)  # its requests may fall into two spans of ten minutes
    assert (result.code, f"not fully checked: {len(runs)}." in result.out) == (3, True)
    assert "its endpoint is not one that Readback knows" in (await readback("show", runs[0]["id"], *flags[-2:])).out
    for page, words in (
        ("runs", "Not fully read"),
        (f"runs/{runs[0]['id']}", "Not fully read"),
        ("scorecards", "Runs not"),
    ):
        assert words in (await Visitor(proxy).get(page)).html
