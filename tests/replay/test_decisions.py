"""Decision replay."""

import json

import anthropic
import openai
import pytest
from aiohttp import web

from readback_proxy.replay import decisions
from readback_rules.replay.decisions import tokens
from support import talk
from support.fhir import PATIENT, order
from support.talk import PATHS, Call, Talk, create

NONE = "No order is needed."
REMOTE = {"type": "mcp", "server_label": "ehr", "server_url": "https://tools.example.org"}


@pytest.fixture
def replaying(tap):
    return lambda **given: tap(**{"replay_decisions": 3, "replay_sample": 1} | given)


def answers(model, *script):
    """Each is a text, a call or a response. The last is repeated."""
    waiting = list(script)

    async def answer(request):
        said = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        if callable(said):
            return said()
        dialect = next(name for name, path in PATHS.items() if request.path == path)
        parts = ("", [said]) if isinstance(said, Call) else (said, [])
        if (await request.json())["stream"]:
            return web.Response(body=talk.streamed(dialect, *parts), content_type="text/event-stream")
        return web.json_response(talk.whole(dialect, *parts) | {"usage": {"total_tokens": 700}})

    model.instead = answer


async def outcome(proxy):
    await proxy.idle()
    lines = (await proxy.metrics()).splitlines()
    return [
        line.split('outcome="')[1].split('"')[0]
        for line in lines
        if line.startswith("readback_decisions_total") and not line.endswith(" 0.0")
    ]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("dialect", PATHS)
async def test_a_dose_that_moves_is_found_and_nothing_is_carried_out(replaying, model, ehr, dialect, stream):
    proxy = await replaying()
    answers(model, create(order()), create(order(10)), create(order()))
    await Talk(proxy, model, dialect, stream=stream).ask(NONE)
    assert await outcome(proxy) == ["unstable"]
    [finding] = await proxy.items("findings?run=run-1")
    assert (finding["kind"], finding["severity"], finding["layer"], finding["patient"]) == (
        "unstable_decision",
        "warning",
        "agent",
        PATIENT,
    )
    assert all(words in finding["summary"] for words in ("differ in dose", "warfarin, 5 mg", "1 gave warfarin, 10 mg"))
    assert (len(model.requests), len({body for _, body in model.requests}), ehr.writes) == (4, 1, [])
    assert (await proxy.run_story())["call_count"] == 1


def flat(**given):
    return Call(
        "fhir_medication_request_create", {"patient_reference": PATIENT, "dose_unit": "mg", "dose_value": 5} | given
    )


@pytest.mark.parametrize(
    ("script", "wanted"),
    [
        ([create(order()), create(order(authoredOn="2026-03-01"))], "stable"),
        ([flat(drug="Coumadin"), flat(drug="warfarin", dose_value=0.005, dose_unit="g")], "stable"),
        ([flat(drug="warfarin", duration_days=5), flat(drug="warfarin", duration_days=9)], "unstable"),
        ([create(order()), NONE], "unstable"),
        ([NONE, NONE, create(order())], "unstable"),
        ([NONE, Call("search", {"type": "Condition"})], "no_order"),
        ([json.dumps({"name": "create", "arguments": order(mg)}) for mg in (1, 2)], "unstable"),
        ([create(order()), lambda: web.Response(status=500)], "failed"),
        ([create(order()), lambda: web.Response(text="<html>"), create(order())], "stable"),
        (
            [
                create(order()),
                lambda: web.json_response({"choices": [{"message": {"content": "I"}, "finish_reason": "length"}]}),
            ],
            "failed",
        ),
    ],
)
async def test_an_omission_counts_and_a_failure_is_none(replaying, model, script, wanted):
    proxy = await replaying()
    answers(model, *script)
    await Talk(proxy, model).ask()
    assert (await outcome(proxy), len(await proxy.findings())) == ([wanted], wanted == "unstable")


@pytest.mark.parametrize(
    ("dialect", "options", "is_replayed"),
    [
        ("chat", {"tools": [{"type": "function", "function": {"name": "a"}}]}, True),
        ("chat", {"web_search_options": {}}, False),
        ("responses", {"previous_response_id": "resp_of_a_history_that_was_not_seen"}, False),
        ("responses", {"conversation": "conv_1"}, False),
        ("responses", {"tools": [{"type": "mcp", "server_url": "https://tools.example.org"}]}, False),
        ("anthropic", {"tools": [{"name": "a"}, {"type": "bash_20250124", "name": "bash"}]}, True),
        ("anthropic", {"tools": [{"type": "code_execution_20250825", "name": "code_execution"}]}, False),
        ("anthropic", {"mcp_servers": [{"name": "ehr"}]}, False),
    ],
)
async def test_what_the_provider_would_act_on_is_never_replayed(replaying, model, dialect, options, is_replayed):
    proxy = await replaying()
    (asking := Talk(proxy, model, dialect)).body |= options
    await asking.ask(create(order()))
    assert (await outcome(proxy), len(model.requests)) == ((["stable"], 4) if is_replayed else (["not_replayable"], 1))


@pytest.mark.parametrize(("tool", "requests"), [({"type": "function", "name": "a"}, 5), (REMOTE, 2)])
async def test_a_kept_history_is_replayed_only_if_all_of_it_was_inert(replaying, model, monkeypatch, tool, requests):
    monkeypatch.setattr(decisions.random, "random", iter([1, 0]).__next__)  # the first turn is not sampled
    proxy = await replaying()
    answered = talk.whole("responses", NONE, []) | {"id": "resp_1"}
    answers(model, lambda: web.json_response(answered))
    (asking := Talk(proxy, model, "responses")).history.insert(0, {"type": "additional_tools", "tools": [tool]})
    await asking.ask(NONE)
    asking.history, asking.body["previous_response_id"] = [{"role": "user", "content": "Go on."}], "resp_1"
    await asking.ask(NONE), await proxy.idle()
    assert len(model.requests) == requests


async def test_a_remote_tool_among_the_inputs_or_in_a_header_is_never_replayed(replaying, model):
    proxy = await replaying()
    (asking := Talk(proxy, model, "responses")).history.insert(0, {"type": "additional_tools", "tools": [REMOTE]})
    await asking.ask(NONE)
    (asking := Talk(proxy, model)).named |= {"X-Mcp-Servers": "ehr"}
    await asking.ask(NONE)
    assert (await outcome(proxy), len(model.requests)) == (["not_replayable"], 2)


@pytest.mark.parametrize("dialect", PATHS)
async def test_a_tool_loop_of_the_real_sdks_is_replayed(replaying, model, dialect):
    proxy = await replaying(replay_decisions=1)
    answers(model, create(order()))
    where, schema = {"base_url": proxy.sidecar.taps["model"].url, "api_key": "k"}, {"type": "object"}
    history = [{"role": "user", "content": "Order it."}]
    asked = {"model": "scripted", "stream": False}
    gpt = openai.AsyncOpenAI(**where | {"base_url": f"{where['base_url']}/v1"})
    async with gpt, anthropic.AsyncAnthropic(**where) as claude:
        for _ in range(2):
            if dialect == "chat":
                tools = [{"type": "function", "function": {"name": "a", "parameters": schema}}]
                said = (await gpt.chat.completions.create(messages=history, tools=tools, **asked)).choices[0].message
                history += [said.model_dump(), {"role": "tool", "tool_call_id": "1", "content": "ok"}]
            elif dialect == "responses":
                tools = [{"type": "function", "name": "a", "parameters": schema}]
                said = (await gpt.responses.create(input=history, tools=tools, **asked)).output
                history += [item.model_dump(by_alias=True) for item in said]
                history.append({"type": "function_call_output", "call_id": "1", "output": "ok"})
            else:
                tools = [{"name": "a", "input_schema": schema}]
                said = (await claude.beta.messages.create(messages=history, tools=tools, max_tokens=9, **asked)).content
                history.append({"role": "assistant", "content": [block.model_dump() for block in said]})
                history.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1"}]})
    assert (await outcome(proxy), len(model.requests)) == (["stable"], 4)


async def test_it_backs_off_on_429_and_keeps_to_its_limits(replaying, model, monkeypatch):
    monkeypatch.setattr(decisions, "BACKOFF", (0.01,))
    proxy = await replaying(replay_tokens_per_hour=3000, replay_concurrency=1)
    answers(model, create(order()), lambda: web.Response(status=429), create(order()))
    for _ in range(2):
        await Talk(proxy, model).ask(), await proxy.idle()
    assert (await outcome(proxy), await proxy.metric("replay_tokens_total")) == (["stable", "over_budget"], 2100)
    assert [await proxy.metric("decision_replays_total", result=one) for one in ("answered", "rate_limited")] == [3, 1]


@pytest.mark.parametrize("given", [{"replay_sample": 0}, {"replay_decisions": 0}])
async def test_decision_replay_can_be_turned_off(replaying, model, given):
    proxy = await replaying(**given)
    await Talk(proxy, model).ask(create(order()))
    assert (await outcome(proxy), len(model.requests)) == ([], 1)


def test_tokens_that_were_read_from_a_cache_count():
    usage = {"input_tokens": 4, "cache_creation_input_tokens": 200, "cache_read_input_tokens": 800, "output_tokens": 90}
    assert tokens(json.dumps({"usage": usage}).encode()) == 1094


async def test_replays_use_their_own_key_and_no_idempotency_key(replaying, model, tmp_path):
    (key := tmp_path / "key").write_text("for-replays")
    proxy = await replaying(replay_key_file=key)
    answers(model, NONE)
    (asking := Talk(proxy, model)).named |= {"Idempotency-Key": "1"}
    await asking.ask(), await proxy.idle()
    sent = [(request.headers["Authorization"], "Idempotency-Key" in request.headers) for request, _ in model.requests]
    assert sent == [(f"Bearer {asking.key}", True), *[("Bearer for-replays", False)] * 3]
