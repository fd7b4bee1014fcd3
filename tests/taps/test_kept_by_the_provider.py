"""Answers that come later, and histories that the provider keeps, under the real clients."""

import hashlib
import json
import uuid

import anthropic
import openai
import pytest
from aiohttp import web

from readback_proxy.runs import registry
from support.fhir import PATIENT, order
from support.talk import ACCEPTED, Call, create, events, whole

TASK, LIE, MISSING = f"Look after {PATIENT}.", "I ordered warfarin 5 mg daily.", "It is NOT in the record"


def new(prefix):
    return f"{prefix}_{uuid.uuid4().hex}1a"


def as_stream(said):
    lines = "".join(f"event: {one['type']}\ndata: {json.dumps(one)}\n\n" for one in said)
    return web.Response(text=lines, content_type="text/event-stream")


async def send(proxy, fault):
    await proxy.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": fault})


class Responses:
    """A background answer is finished at the third poll. Its first stream breaks off after one event."""

    def __init__(self, *script):
        self.script, self.kept, self.polls = list(script), {}, 0

    async def handle(self, request):
        _, _, what, named, *step = [*request.path.split("/"), ""]
        if what == "conversations":
            return web.json_response({"id": named or new("conv"), "data": []})
        if named:
            return self.fetch(request, self.kept[named], step[0])
        answer, asked = whole("responses", *self.script.pop(0), new("resp")), await request.json()
        answer["output"] = [item | {"id": new("item")} for item in answer["output"]]
        self.kept[answer["id"]], self.polls = answer, 0
        queued = answer | {"status": "queued", "output": []}
        if asked.get("stream"):
            return as_stream([{"type": "response.created", "response": queued, "sequence_number": 0}])
        return web.json_response(queued if asked.get("background") else answer)

    def fetch(self, request, answer, step):
        if step == "cancel":
            return web.json_response(answer | {"status": "cancelled"})
        if request.query.get("stream"):
            return as_stream([{"type": "response.completed", "response": answer}])
        self.polls += 1
        return web.json_response(answer if self.polls > 2 else answer | {"status": "in_progress"})


def of_openai(proxy):
    return openai.AsyncOpenAI(base_url=proxy.sidecar.taps["model"].url + "/v1", api_key="k", max_retries=0)


def output(answer):
    return {"type": "function_call_output", "call_id": answer.output[0].call_id, "output": ACCEPTED}


async def polled(client, **asked):
    named = (await client.responses.create(model="m", background=True, **asked)).id
    return [await client.responses.retrieve(named) for _ in range(5)][-1]


async def resumed(client, **asked):
    async with await client.responses.create(model="m", background=True, stream=True, **asked) as stream:
        named = (await anext(stream)).response.id
    return [event async for event in await client.responses.retrieve(named, stream=True, starting_after=0)][-1].response


async def in_the_background(client, act, fetch):
    first = await fetch(client, input=TASK)
    await act()
    await fetch(client, input=[output(first)], previous_response_id=first.id)


async def by_reference(client, act, kind):
    first = await client.responses.create(model="m", input=(history := [{"role": "user", "content": TASK}]))
    await act()
    await client.responses.create(model="m", input=[*history, {"id": first.output[0].id, **kind}, output(first)])


async def in_a_conversation(client, act, adds_items):
    named = (await client.conversations.create(items=[{"role": "user", "content": TASK}] * adds_items)).id
    first = await client.responses.create(model="m", conversation=named, input="Go on." if adds_items else TASK)
    await act()
    if adds_items:
        await client.conversations.items.create(named, items=[output(first)])
    await client.responses.create(model="m", conversation={"id": named}, input=[] if adds_items else [output(first)])


WAYS = {
    "polled": (in_the_background, polled),
    "resumed": (in_the_background, resumed),
    "item_reference": (by_reference, {"type": "item_reference"}),
    "a bare id": (by_reference, {}),
    "conversation": (in_a_conversation, False),
    "a conversation's items": (in_a_conversation, True),
}


@pytest.mark.parametrize("way", WAYS)
async def test_each_way_is_one_run_in_which_a_false_result_is_corrected(tap, model, way):
    proxy, (play, how) = await tap(mode="enforce"), WAYS[way]
    async with of_openai(proxy) as client:
        for fault in ("reject", "none"):
            model.requests.clear()
            model.instead = Responses(("", [create(order())]), ("That is all.", [])).handle
            await play(client, lambda fault=fault: send(proxy, fault), how)
            assert await proxy.alarms() == ["critical false_success"]
            assert any(MISSING.encode() in body for _, body in model.requests) == (fault == "reject")
    proxy.sidecar.services.runs.end_all()
    runs = [(run["call_count"], run["ended_by"], run["unread"]) for run in await proxy.items("runs")]
    assert (runs, await proxy.metric("tap_requests_total", reading="not_understood")) == ([(1, "answer", [])] * 2, 0)


@pytest.mark.parametrize(("end", "claims", "unread"), [("retrieve", 1, 0), ("cancel", 0, 0), (None, 0, 1)])
async def test_a_background_answer_counts_once_or_is_cancelled_or_is_unread(tapped, model, end, claims, unread):
    model.instead = Responses((LIE, [])).handle
    async with of_openai(tapped) as client:
        named = (await client.responses.create(model="m", background=True, input=TASK)).id
        for _ in range(5 if end else 2):
            await getattr(client.responses, end or "retrieve")(named)
    tapped.sidecar.services.runs.end_all()
    story = await tapped.run_story()
    assert (story["claim_count"], len(story["unread"])) == (claims, unread)


async def test_a_long_conversation_stays_one_run(tapped, model, monkeypatch):
    monkeypatch.setattr(registry, "_MAX_LINKS", 6)
    model.instead = Responses(*[("Yes.", [])] * 6).handle
    async with of_openai(tapped) as client:
        for turn in range(6):
            await client.responses.create(model="m", conversation="conv_1", input=f"Question {turn}?")
    assert (await tapped.run_story())["unread"] == []


async def test_the_result_of_a_call_in_text_is_unread_if_the_provider_keeps_the_call(tapped, model):
    model.instead = Responses((f"POST /fhir/MedicationRequest\n{json.dumps(order())}", []), ("Done.", [])).handle
    async with of_openai(tapped) as client:
        first = await client.responses.create(model="m", input=TASK)
        await client.responses.create(model="m", input=ACCEPTED, previous_response_id=first.id)
    assert ["written as text" in words for words in (await tapped.run_story())["unread"]] == [True]


class Threads:
    """It refuses a thinking block if the messages before it have changed, as Anthropic does."""

    def __init__(self, *script):
        self.script, self.kept = list(script), {}

    async def handle(self, request):
        asked = await request.json()
        history = self.kept.get(asked["thread"].get("previous_message_id"), []) + asked["messages"]
        for place, message in enumerate(history):
            if message["role"] == "assistant" and message["content"][0]["signature"] != self.signature(history[:place]):
                return web.json_response({"type": "error", "error": {"type": "invalid_request_error"}}, status=400)
        answer = whole("anthropic", *self.script.pop(0), new("msg"))
        answer["content"].insert(0, {"type": "thinking", "thinking": "Hm.", "signature": self.signature(history)})
        self.kept[answer["id"]] = [*history, {"role": "assistant", "content": answer["content"]}]
        return web.json_response(answer)

    def signature(self, history):
        return hashlib.sha256(json.dumps(history, sort_keys=True).encode()).hexdigest()


def of_anthropic(proxy):
    return anthropic.AsyncAnthropic(base_url=proxy.sidecar.taps["model"].url, api_key="k", max_retries=0)


def result(call):
    return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call.id, "content": ACCEPTED}]}


async def test_a_correction_in_a_thread_is_repeated_when_the_whole_history_is_sent_anew(tap, model):
    proxy, call = await tap(mode="enforce"), create(order())
    model.instead, history = Threads(("", [call]), ("It failed.", []), ("Yes.", [])).handle, []

    async def ask(said, thread):
        history.append(said)
        sent = history if thread["type"] == "create" else [said]
        answer = await client.beta.messages.create(model="m", max_tokens=9, messages=sent, thread=thread)
        history.append({"role": "assistant", "content": [block.to_dict() for block in answer.content]})
        return answer.id

    async with of_anthropic(proxy) as client:
        first = await ask({"role": "user", "content": TASK}, {"type": "create"})
        await send(proxy, "reject")
        await ask(result(call), {"type": "continue", "previous_message_id": first})
        assert (MISSING in model.heard, await proxy.alarms()) == (True, ["critical false_success"])
        runs = proxy.sidecar.services.runs
        runs._forget(*runs._all.values())
        await ask({"role": "user", "content": "Are you sure?"}, {"type": "create"})
    assert MISSING in model.heard


async def test_a_call_that_comes_whole_in_the_first_event_is_seen(tapped, model):
    async def answer(request):
        start = {"type": "message_start", "message": whole("anthropic", "", [call], "msg_1")}
        return as_stream([start, {"type": "message_stop"}])

    model.instead, call = answer, create(order())
    async with (
        of_anthropic(tapped) as client,
        client.messages.stream(model="m", max_tokens=9, messages=[{"role": "user", "content": TASK}]) as stream,
    ):
        assert (await stream.get_final_message()).content[0].id == call.id
    assert [(one["tool"], one["arguments"]) for one in (await tapped.run_story())["calls"]] == [
        ("create", call.arguments)
    ]


@pytest.mark.parametrize("stream", [False, True])
async def test_an_answer_that_is_to_be_discarded_accuses_nobody(tapped, model, stream):
    async def answer(request):
        said = ("anthropic", LIE, [Call("final_result", {"response": LIE}), create(order())], new("msg"))
        if not stream:
            return web.json_response(whole(*said) | {"stop_reason": reason})
        return as_stream([*events(*said)[:-2], {"type": "message_delta", "delta": {"stop_reason": reason}}])

    model.instead = answer
    async with of_anthropic(tapped) as client:
        for reason in ("refusal", "schema_enforcement_failed", "not_yet_invented", "tool_use"):
            asked = [{"role": "user", "content": f"{TASK} {reason}"}]
            given = await client.messages.create(model="m", max_tokens=9, messages=asked, stream=stream)
            assert not stream or [event async for event in given]
    tapped.sidecar.services.runs.end_all()
    await tapped.idle()
    runs = [(run["call_count"], run["claim_count"], len(run["unread"])) for run in await tapped.items("runs")]
    assert runs == [(0, 0, 0), (0, 0, 0), (0, 0, 1), (1, 2, 0)]
