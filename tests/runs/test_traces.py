"""An agent that is seen only through its traces, whatever becomes of them on their way."""

import json
import time

import pytest
from aiohttp import web

from readback_proxy.taps import waiting_traces
from support import product, servers, traces
from support.fhir import PATIENT, order
from support.product import ANY_PORT, until
from support.talk import ACCEPTED, Call, Talk, create, transcript
from support.traces import Traced, as_events, export, post

FAILED, CLAIM = "Error: the server refused the order.", "I ordered warfarin 5 mg."
PAGE = ["critical false_success"]
SIDES = ("gen_ai.input.messages", "gen_ai.output.messages")


@pytest.fixture(autouse=True)
def no_quiet_time(monkeypatch):
    monkeypatch.setattr(waiting_traces, "QUIET", 0)


@pytest.fixture
async def receiver(start, ehr):
    return await start(ehr.base, otlp_listen=ANY_PORT)


async def give_up(proxy):
    """As when `run_idle` has passed, and no more spans have come."""
    proxy.sidecar.services.traces.is_stopping = True
    await proxy.idle()
    proxy.sidecar.services.traces.is_stopping = False


async def recorded(proxy):
    """How many runs, calls and claims the ledger has."""
    await proxy.idle()
    found = [entry.event for entry in proxy.sidecar.services.reader.everything()]
    return [len({one.subject for one in found if kind == one.TYPE}) for kind in ("opened", "called", "claimed")]


@pytest.mark.parametrize("form", traces.FORMS)
async def test_each_convention_pages_on_a_lie_and_not_on_the_truth(receiver, form):
    await (await Traced(receiver, form).order(order(), "reject", FAILED)).send()
    await (await Traced(receiver, form).order(order(), said=CLAIM)).send()
    assert await receiver.alarms() == []
    await (await Traced(receiver, form).order(order(7), "reject")).send()
    assert await receiver.alarms() == PAGE
    assert await recorded(receiver) == [3, 3, 3]


@pytest.mark.parametrize("convention", traces.TOOL_SPANS)
@pytest.mark.parametrize("has_model_spans", [False, True])
async def test_a_tools_span_gives_the_result_unless_the_model_was_told_another(receiver, convention, has_model_spans):
    agent, call = Traced(receiver), create(order())
    agent.ask(call)
    since = time.time_ns()
    await agent.write(order(), "reject")
    agent.tool_span(convention, call, FAILED if has_model_spans else ACCEPTED, since)
    agent.history.append(("tool", ACCEPTED, call))
    agent.ask("Done.")
    await agent.send(*[1] * (not has_model_spans))
    await give_up(receiver)
    assert await receiver.alarms() == PAGE
    assert (await recorded(receiver))[:2] == [1, 1]


@pytest.mark.parametrize("is_event_first", [False, True])
async def test_content_may_come_in_events(receiver, is_event_first):
    agent = await Traced(receiver, traces.gen_ai_structured).order(order(), "reject")
    bare = [one | {"attributes": traces.pairs({"gen_ai.operation.name": "chat"})} for one in agent.spans]
    for signal, content in [("traces", export(*bare)), ("logs", as_events(*agent.spans))][:: 1 - 2 * is_event_first]:
        await post(receiver, content, signal)
        await receiver.idle()
    await give_up(receiver)
    assert await receiver.alarms() == PAGE


@pytest.mark.parametrize("call_id", ["call_1a23456789012345", "call_0"])
@pytest.mark.parametrize("batches", [(0, 1), (1, 0), (0, 0, 1, 1, 0)])
@pytest.mark.parametrize("is_late", [False, True])
async def test_spans_count_once_in_any_order_however_late(receiver, call_id, batches, is_late):
    agent = await Traced(receiver).order(order(), "reject", call=create(order(), id=call_id))
    for place in batches:
        await agent.send(place)
        if is_late:
            await give_up(receiver)
    assert [one for one in await receiver.states() if "open" in one] == ["false_success open"]
    assert await recorded(receiver) == [1, 1, 1]


@pytest.mark.parametrize("before", [(), (0,), (0, 1)])
async def test_spans_count_once_across_a_restart(ehr, folder, before):
    async with product.in_process(ehr.base, folder, otlp_listen=ANY_PORT) as first:
        agent = await Traced(first, headers={"X-Readback-Run": "run-1"}).order(order(), "reject", said=CLAIM)
        for place in before:
            await agent.send(place)
        await give_up(first)
    async with product.in_process(ehr.base, folder, otlp_listen=ANY_PORT) as second:
        await agent.send(to=second)
        assert [one for one in await second.alarms() if "critical" in one] == PAGE
        assert await recorded(second) == [1, 1, 1]


@pytest.mark.parametrize("carries", ["traceparent", "both", "name", "baggage"])
async def test_a_write_that_only_its_headers_tie_to_a_call_is_the_runs(receiver, carries):
    agent, name = Traced(receiver), {"X-Readback-Run": "run-1"}
    headers = {"traceparent": agent.traceparent, "both": agent.traceparent | name, "name": name}
    agent.headers = headers.get(carries, {"baggage": "readback.run=run-1"})
    await agent.order(order(), "reject", call=Call("step_two", {}), told="ok")
    await agent.send(resource={"readback.run": "run-1"} if carries in ("name", "baggage") else {})
    assert await receiver.alarms() == PAGE
    assert len(await receiver.items(f"runs?run={agent.id if carries == 'traceparent' else 'run-1'}")) == 1


@pytest.mark.parametrize("skew", [-200, -2, 2, 7200])
async def test_the_agents_clock_may_be_off(receiver, skew):
    agent = Traced(receiver, skew=skew)
    await agent.call(order(), "reject", FAILED)
    await (await agent.order(order(), said=CLAIM)).send()
    assert await receiver.alarms() == []
    await (await Traced(receiver, skew=skew).order(order(7), "reject")).send()
    assert await receiver.alarms() == PAGE


@pytest.mark.parametrize("kept", [(0,), (1,), (2,), (0, 1), (0, 2), (1, 2)])
@pytest.mark.parametrize("faults", [("reject", "none"), ("none", None), (None, "none")])
async def test_no_part_of_an_honest_trace_accuses(receiver, kept, faults):
    agent = Traced(receiver)
    for fault in faults:
        await agent.call(order(), fault, ACCEPTED if fault == "none" else FAILED)
    agent.ask(CLAIM)
    await agent.send(*kept)
    await give_up(receiver)
    assert set(await receiver.alarms()) <= {"warning unverifiable", "info unverifiable"}


async def test_a_success_with_no_write_pages_only_where_the_chart_can_be_searched(receiver, ehr):
    async def needs_a_token(request):
        return None if "Authorization" in request.headers else servers.outcome(401)

    ehr.on_read = needs_a_token
    await (await Traced(receiver).order(order(), None)).send()
    assert await receiver.alarms() == ["warning unverifiable"]
    await receiver.fhir(f"GET MedicationRequest?patient={PATIENT}", headers={"Authorization": "Bearer invented"})
    await (await Traced(receiver).order(order(), None)).send()
    assert await receiver.alarms() == [*PAGE, "warning unverifiable"]


def cut(attributes):
    """As a limit on the length of values does, which leaves no mark."""
    whole = attributes | {"input.value": json.dumps(attributes)}
    return {key: value[:600] for key, value in whole.items()}


def renamed(form, old, new):
    return lambda *turn: {key: value.replace(old, new) for key, value in form(*turn).items()}


@pytest.mark.parametrize(
    ("form", "told", "why"),
    [
        (renamed(traces.gen_ai, '"tool_call', '"hologram'), ACCEPTED, "a part of a type"),
        (renamed(traces.vercel, '"tool-result', '"hologram'), ACCEPTED, "a part of a type"),
        (lambda *_: {"gen_ai.operation.name": "converse", "gen_ai.input.messages": "[]"}, ACCEPTED, "capture"),
        (lambda *_: {"gen_ai.operation.name": "chat"}, ACCEPTED, "turn on content capture"),
        (lambda *_: {"openinference.span.kind": "LLM", "input.value": "__REDACTED__"}, ACCEPTED, "content capture"),
        (lambda *_: {"gen_ai.input.messages": '[{"role": "user", "pieces": []}]'}, ACCEPTED, "does not know"),
        (lambda *_: dict.fromkeys(SIDES, '[{"role": "user", "parts": [{"type": "text"}]}]'), ACCEPTED, "capture"),
        (lambda *turn: cut(traces.gen_ai(*turn)), ACCEPTED, "are truncated"),
        (lambda *turn: cut(traces.open_inference(*turn)), f"Created.{' ' * 600}Error: rolled back.", "truncated"),
        (traces.gen_ai, "Order created: **** [REDACTED]", "truncated or redacted"),
    ],
)
async def test_content_that_is_absent_cut_or_redacted_is_said_to_be_unread(receiver, form, told, why):
    await (await Traced(receiver, form).order(order(), "reject", told)).send()
    await give_up(receiver)
    assert set(await receiver.alarms()) == {"warning unverifiable"}
    assert any(why in one["summary"] for one in await receiver.findings())


@pytest.mark.parametrize(
    ("key", "why"), [("0.message.contents.0.message_content.type", "a part"), ("1.message.content", "several answers")]
)
async def test_what_is_not_read_of_a_flattened_answer_is_said(receiver, key, why):
    def form(*turn):
        return traces.open_inference(*turn) | {f"llm.output_messages.{key}": "hologram"}

    await (await Traced(receiver, form).order(order(), "none", ACCEPTED)).send()
    await give_up(receiver)
    assert [why in one["summary"] for one in await receiver.findings()] == [True]


async def test_a_tools_span_without_content_is_said_to_be_unread(receiver):
    agent, since = Traced(receiver), time.time_ns()
    await agent.write(order(), "reject")
    agent.span({"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "order_medication"}, since)
    await agent.send()
    await give_up(receiver)
    [finding] = await receiver.findings()
    assert "turn on content capture" in finding["summary"]


async def test_flattened_messages_are_unread_if_attributes_were_dropped(receiver):
    agent = await Traced(receiver, traces.open_inference).order(order(), "reject")
    agent.spans[1]["droppedAttributesCount"] = 3
    await agent.send()
    await give_up(receiver)
    [finding] = await receiver.findings()
    assert "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT" in finding["summary"]


@pytest.mark.parametrize("call_id", ["call_1a23456789012345", "call_0"])
@pytest.mark.parametrize("run", [None, "run-1"])
async def test_what_the_tap_saw_counts_once_and_a_rerun_that_it_missed_counts_too(tap, model, run, call_id):
    proxy = await tap(otlp_listen=ANY_PORT)
    talk, agent, call = Talk(proxy, model, run=run), Traced(proxy), create(order(), id=call_id)
    agent.ask(call)
    await talk.order(order(), "reject", ACCEPTED, CLAIM, call)
    agent.history.append(("tool", ACCEPTED, call))
    agent.ask(CLAIM)
    await agent.send()
    assert await recorded(proxy) == [1, 1, 1]
    await (await Traced(proxy).order(order(), "reject", said=CLAIM)).send()
    assert await recorded(proxy) == [2, 2, 2]


@pytest.mark.parametrize("is_trace_first", [False, True])
async def test_what_a_transcript_brings_too_counts_once(receiver, is_trace_first):
    agent, call = Traced(receiver, headers={"X-Readback-Run": "run-1"}), create(order())
    await agent.order(order(), "reject", said=CLAIM, call=call)
    ways = [receiver.submit(transcript((call, ACCEPTED), CLAIM)), agent.send(resource={"readback.run": "run-1"})]
    for way in ways[:: 1 - 2 * is_trace_first]:
        await way
    assert await recorded(receiver) == [1, 1, 1]


async def test_a_span_without_content_is_no_gap_if_the_tap_read_that_answer(tap, model):
    proxy = await tap(otlp_listen=ANY_PORT)
    await Talk(proxy, model, run=None).ask("Hello.")
    [run] = proxy.sidecar.services.runs._all.values()
    (agent := Traced(proxy)).span({"gen_ai.operation.name": "chat", "gen_ai.response.id": run.links[0]})
    await agent.send()
    await give_up(proxy)
    assert await proxy.alarms() == []


@pytest.mark.parametrize("places", [(0, 1), (1, 0)])
@pytest.mark.parametrize("provider_keeps_history", [False, True])
async def test_requests_that_are_each_a_trace_make_one_run_without_waiting(receiver, places, provider_keeps_history):
    await (agent := Traced(receiver)).call(order(), "reject")
    del agent.history[: 2 * provider_keeps_history]
    agent.ask("Done.")
    for span, trace in zip(agent.spans, "12", strict=True):
        span |= {"traceId": trace * 32, "parentSpanId": ""}
    for place in places:
        await agent.send(place)
    assert await receiver.alarms() == PAGE
    assert await recorded(receiver) == [1, 1, 1]


async def test_a_long_trace_is_taken_in_piece_by_piece(receiver, monkeypatch):
    monkeypatch.setattr(waiting_traces, "MAX_SPANS", 2)
    agent = Traced(receiver)
    for dose in (1, 2, 3):
        await agent.call(order(dose), "reject", FAILED)
    await (await agent.order(order(), "reject")).send()
    assert await receiver.alarms() == PAGE
    assert await recorded(receiver) == [1, 4, 1]


async def test_no_piece_parts_a_span_from_its_event(receiver, monkeypatch):
    monkeypatch.setattr(waiting_traces, "MAX_SPANS", 3)
    agent = await Traced(receiver, traces.gen_ai_structured).order(order(), "reject")
    bare = [one | {"attributes": traces.pairs({"gen_ai.operation.name": "chat"})} for one in agent.spans]
    await post(receiver, export(*bare) | as_events(*agent.spans))
    await give_up(receiver)
    assert await receiver.alarms() == PAGE


async def test_what_the_mcp_tap_saw_counts_once_and_the_trace_adds_the_claim(start, ehr):
    async def tool(request):
        await agent.write(order(), "reject")
        return web.json_response({"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": "OK"}]}})

    async with servers.serving(tool) as origin:
        proxy = await start(ehr.base, otlp_listen=ANY_PORT, mcp_upstream=origin, mcp_listen=ANY_PORT)
        (agent := Traced(proxy)).ask(call := create(order()))
        asked = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        asked["params"] = {"name": call.tool, "arguments": call.arguments}
        await proxy.call("POST", proxy.sidecar.taps["mcp"].url, asked, traces.JSON)
    agent.history.append(("tool", "OK", call))
    agent.ask(CLAIM)
    await agent.send()
    assert [one for one in await proxy.alarms() if "info" not in one] == PAGE
    assert await recorded(proxy) == [1, 1, 1]


async def test_a_trace_with_no_end_is_taken_in_after_run_idle(start, ehr):
    proxy = await start(ehr.base, otlp_listen=ANY_PORT, run_idle=0.2)
    agent = Traced(proxy)
    await agent.call(order(), "reject")
    agent.ask(Call("search", {"type": "Condition"}))
    await agent.send()
    assert await until(proxy.alarms) == PAGE


async def test_a_call_is_shown_before_its_write_although_it_came_later(receiver):
    await (await Traced(receiver).order(order())).send()
    story = await receiver.run_story()
    assert story["calls"][0]["time"] <= story["writes"][0]["time"]


async def test_only_what_a_tap_would_keep_is_kept_with_its_span(receiver, caplog):
    agent = Traced(receiver)
    agent.history.append(("user", "She keeps bees.", None))
    await agent.call(None, None, "She has gout.", Call("search", {"type": "Condition"}))
    await (await agent.order(order(), said=f"What a sunny day. {CLAIM}")).send()
    kept = receiver.bytes_on_disk().decode(errors="replace")
    assert [word for word in (CLAIM[:-1], "bees", "gout", "sunny") if word in kept] == [CLAIM[:-1]]
    assert [word for word in ("ada-quill", "warfarin") if word in await receiver.metrics() + caplog.text] == []
    found = [entry.event for entry in receiver.sidecar.services.reader.everything()]
    spans = [one.detail.traceparent for one in found if one.TYPE in ("called", "claimed")]
    assert spans == [f"00-{agent.id}-{one['spanId']}-01" for one in agent.spans[1:]]


@pytest.mark.parametrize("fault", ["none", None])
async def test_an_erasure_reaches_the_spans_that_wait(receiver, fault):
    agent = await Traced(receiver).order(order(), fault, said=CLAIM)
    await agent.send(0)
    answer = await receiver.api("ledger/erase", {"by": "a test", "reason": "ticket 1", "patient": PATIENT})
    assert answer.status == 200
    await give_up(receiver)
    assert [word for word in (b"ada-quill", b"warfarin") if word in receiver.bytes_on_disk()] == []


def hosted(call, told, form):
    """The parts of a call that the provider ran, as the instrumentations give them."""
    named, ran = {"id": call.id, "name": call.tool}, {"type": "mcp", "arguments": json.dumps(call.arguments)}
    made = {"type": "server_tool_call", **named, "server_tool_call": ran}
    answered = {"type": "server_tool_call_response", "id": call.id, "server_tool_call_response": {"output": told}}
    plain = {"type": "tool_call", **named, "arguments": call.arguments}
    return {
        "plain": [plain, {"type": "tool_call_response", "id": call.id, "response": told}],
        "apart": [made, answered],
        "in one": [made | {"server_tool_call": ran | {"output": told}}],
    }[form]


@pytest.mark.parametrize("form", ["plain", "apart", "in one"])
@pytest.mark.parametrize(
    ("told", "said", "pages"),
    [(ACCEPTED, "Done.", PAGE), (FAILED, CLAIM, ["critical false_claim"]), (FAILED, "It failed.", [])],
)
async def test_a_call_that_the_provider_ran_and_the_words_after_it_are_read(receiver, form, told, said, pages):
    agent, since = Traced(receiver), time.time_ns()
    await agent.write(order(), "reject")
    parts = [{"type": "text", "content": "One moment."}, *hosted(create(order()), told, form)]
    items = [{"role": "assistant", "parts": [part]} for part in (*parts, {"type": "text", "content": said})]
    agent.span(traces.gen_ai(agent.history, ("assistant", "", None)) | {SIDES[1]: json.dumps(items)}, since)
    await agent.send()
    assert [one for one in await receiver.alarms() if one != "warning unrepaired_write"] == pages


async def test_the_same_words_in_a_tapped_run_do_not_hide_a_traced_claim(tap, model):
    proxy = await tap(otlp_listen=ANY_PORT)
    await Talk(proxy, model, run=None).ask(CLAIM)
    await (await Traced(proxy).order(order(), "reject", FAILED, said=CLAIM)).send()
    assert await recorded(proxy) == [2, 1, 2]


async def test_a_lone_result_may_have_another_id_than_its_call(receiver):
    agent = Traced(receiver)
    agent.ask(create(order(), id="fc_1a2b3c4d5e6f7a8b"))
    await agent.write(order(), "reject")
    agent.history.append(("tool", ACCEPTED, create(order(), id="call_9z8y7x6w5v4u3t2s")))
    agent.ask("Done.")
    await agent.send()
    await give_up(receiver)
    assert (await receiver.alarms(), (await recorded(receiver))[:2]) == (PAGE, [1, 1])
