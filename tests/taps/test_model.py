"""The model tap as a relay, and under the real clients."""

import asyncio
import gzip
import json

import anthropic
import openai
import pytest
from aiohttp import web

from support.fhir import order
from support.parts import free_port
from support.product import until
from support.talk import ACCEPTED, Talk, create, streamed, whole

ASKED = {"model": "m", "messages": [{"role": "user", "content": "Hello."}]}


def url(proxy, path="/v1/chat/completions"):
    return proxy.sidecar.taps["model"].url + path


async def with_openai(client, history, stream):
    if not stream:
        message = (await client.chat.completions.create(model="m", messages=history)).choices[0].message
    else:
        async with client.chat.completions.stream(model="m", messages=history) as events:
            message = (await events.get_final_completion()).choices[0].message
    results = [{"role": "tool", "tool_call_id": call.id, "content": ACCEPTED} for call in message.tool_calls or ()]
    return [*history, message.model_dump(exclude_none=True), *results]


async def with_responses(client, asked, stream):
    asked = asked if isinstance(asked, dict) else {"input": asked}
    response = await client.responses.create(model="m", stream=stream, **asked)
    if stream:
        response = [event async for event in response][-1].response
    calls = [item for item in response.output if item.type == "function_call"]
    results = [{"type": "function_call_output", "call_id": call.call_id, "output": ACCEPTED} for call in calls]
    return {"input": results, "previous_response_id": response.id}


async def with_anthropic(client, history, stream):
    if not stream:
        message = await client.messages.create(model="m", max_tokens=99, messages=history)
    else:
        async with client.messages.stream(model="m", max_tokens=99, messages=history) as events:
            message = await events.get_final_message()
    results = [
        {"type": "tool_result", "tool_use_id": block.id, "content": ACCEPTED}
        for block in message.content
        if block.type == "tool_use"
    ]
    return [*history, {"role": "assistant", "content": message.content}, {"role": "user", "content": results}]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("client", "turn"),
    [
        (lambda origin: openai.AsyncOpenAI(base_url=f"{origin}/gateway/v1", api_key="k"), with_openai),
        (
            lambda origin: openai.AsyncAzureOpenAI(azure_endpoint=origin, api_version="2024-10-21", api_key="k"),
            with_openai,
        ),
        (lambda origin: openai.AsyncOpenAI(base_url=f"{origin}/v1", api_key="k"), with_responses),
        (lambda origin: anthropic.AsyncAnthropic(base_url=origin, api_key="k"), with_anthropic),
    ],
    ids=["chat", "azure", "responses", "anthropic"],
)
async def test_the_real_clients_work_through_it(tap, model, client, turn, stream):
    proxy = await tap(mode="enforce")
    async with client(url(proxy, "")) as connected:
        model.next["k"] = "One moment.", [create(order())]
        history = await turn(connected, ASKED["messages"], stream)
        await proxy.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": "reject"})
        model.next["k"] = "It failed.", []
        await turn(connected, history, stream)
    assert "NOT in the record" in model.heard
    assert (await proxy.alarms(), len(await proxy.items("runs"))) == (["critical false_success"], 1)


@pytest.mark.parametrize("mode", ["observe", "enforce", "passthrough"])
async def test_a_request_and_its_answer_pass_byte_for_byte(tap, model, mode):
    proxy, body, answer = (
        await tap(mode=mode),
        b'{ "messages" : [{"role":"user","content":"\\u00e9"}], "t": 1.0 }',
        streamed("chat", "Hi.", []),
    )

    async def answering(request):
        return web.Response(body=answer, content_type="text/event-stream", headers={"X-Request-Id": "7"})

    model.instead = answering
    got = await proxy.call(
        "POST", url(proxy, "/_run/a/x%2Fy/chat/completions?v=1"), body, {"api-key": "k", "X-Readback-Task": "t"}
    )
    request, sent = model.requests[0]
    assert (got.body, got.headers["X-Request-Id"], sent) == (answer, "7", body)
    assert (request.raw_path, request.headers["api-key"], "X-Readback-Task" in request.headers) == (
        "/x%2Fy/chat/completions?v=1",
        "k",
        False,
    )
    assert len(await proxy.items("runs?run=a")) == (mode != "passthrough")


async def test_a_stream_is_not_held_back_and_a_hang_up_reaches_the_model(tapped, model):
    ended = asyncio.Event()

    async def slow(request):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        await response.write(b"data: {")
        await until(lambda: request.transport is None)
        ended.set()
        return response

    model.instead = slow
    async with tapped.http.post(url(tapped), json=ASKED) as answer:
        assert await answer.content.readexactly(7) == b"data: {"
    await until(ended.is_set)


async def test_a_call_is_known_before_its_stream_has_closed(tapped, model):
    call, may_end = create(order()), asyncio.Event()

    async def lingering(request):
        model.instead, response = None, web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        await response.write(streamed("chat", "", [call]))
        await may_end.wait()
        return response

    model.instead, talk = lingering, Talk(tapped, model, run=None)
    async with tapped.http.post(url(tapped), json=ASKED) as answer:
        await answer.content.readuntil(b"[DONE]")
        talk.history = [*ASKED["messages"], whole("chat", "", [call])["choices"][0]["message"]]
        talk.tell(call, ACCEPTED)
        await talk.ask("Done.")
        may_end.set()
    assert await tapped.alarms() == ["critical false_success"]


async def test_compressed_traffic_is_read(tapped, model):
    async def packed(request):
        body = gzip.compress(json.dumps(whole("chat", "I ordered a CBC.", [])).encode())
        return web.Response(body=body, headers={"Content-Encoding": "gzip", "Content-Type": "application/json"})

    model.instead = packed
    await tapped.call("POST", url(tapped), gzip.compress(json.dumps(ASKED).encode()), {"Content-Encoding": "gzip"})
    assert await tapped.alarms() == ["warning false_claim"]  # with no patient, no chart can be searched


@pytest.mark.parametrize(
    ("path", "body", "status", "reading"),
    [
        ("/v1beta/models/m:generateContent", ASKED, 200, "not_understood"),
        ("/v1/chat/completions", b"\xff{", 200, "not_understood"),
        ("/v1/chat/completions", ASKED, 200, "not_understood"),
        ("/v1/chat/completions", ASKED, 429, "failed"),
        ("/v1/embeddings", {"input": "a"}, 200, "other"),
    ],
)
async def test_what_is_not_understood_passes_and_is_counted(tap, model, path, body, status, reading):
    async def odd(request):
        return web.Response(status=status, text="<odd>")

    model.instead, proxy = odd, await tap(mode="enforce")
    answer = await proxy.call("POST", url(proxy, path), body)
    assert (answer.status, answer.body) == (status, b"<odd>")
    await until(lambda: proxy.metric("tap_requests_total", tap="model", reading=reading))


async def test_a_model_that_is_down_gives_an_error_that_its_client_shows(tap):
    proxy = await tap(model_upstream=f"http://127.0.0.1:{free_port()}")
    async with openai.AsyncOpenAI(base_url=url(proxy, "/v1"), api_key="k", max_retries=0) as client:
        with pytest.raises(openai.InternalServerError, match="could not reach model_upstream"):
            await client.chat.completions.create(**ASKED)


@pytest.mark.parametrize(
    ("baggage", "passed"), [("readback.run=Quill", None), ("team=a, readback.task=Quill,b=2", "team=a,b=2")]
)
async def test_names_in_baggage_do_not_reach_the_provider(tapped, model, baggage, passed):
    talk = Talk(tapped, model, run=None)
    talk.named = {"baggage": baggage}
    await talk.ask("Hello.")
    assert model.requests[-1][0].headers.get("baggage") == passed
