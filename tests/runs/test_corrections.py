"""What the model has got of a result, corrected or not, it gets again in every later request."""

import contextlib
import json
import time

import pytest
from aiohttp import web

from readback_proxy.runs import corrections, evaluator, registry
from readback_rules.bounded_map import BoundedMap
from readback_rules.conversation import limits
from support import product
from support.fhir import PATIENT, order
from support.talk import ACCEPTED, PATHS, Talk, create

MISSING = "It is NOT in the record"
both_ids = pytest.mark.parametrize("ids", [{}, {"id": "call_0"}], ids=["unique", "repeated"])


class Ward:
    """One proxy, and all that may happen to it between two turns."""

    def __init__(self, stack, start, monkeypatch):
        self._stack, self._start, self._patch = stack, start, monkeypatch.setattr

    async def restart(self, mode="enforce"):
        await self._stack.aclose()
        self.proxy = await self._stack.enter_async_context(self._start(mode=mode))

    async def observe(self):
        await self.proxy.api("mode", {"mode": "observe"})

    async def passthrough(self):
        await self.proxy.api("mode", {"mode": "passthrough"})

    async def enforce(self):
        await self.proxy.api("mode", {"mode": "enforce"})

    async def silence(self):
        await self.proxy.idle()
        runs = self.proxy.sidecar.services.runs
        for run in runs._all.values():
            run.last_seen -= 7 * 86400
        await product.until(lambda: not runs._all)
        self._patch(corrections, "MAX_IN_USE", 0)
        self.proxy.sidecar.services.corrections._in_use = BoundedMap(0)

    async def late_restart(self):
        await self.silence()
        self._patch(registry, "_MAX_RESUMED", 0)
        await self.restart("observe")

    async def rebuild(self):
        await self.late_restart()
        await self._stack.aclose()
        assert (await product.readback("ledger", "rebuild", "--data-dir", self.proxy.folder)).code == 0
        await self.restart("passthrough")

    async def overload(self):
        self._patch(evaluator, "MAX_WAITING", 0)

    async def growth(self):
        self._patch(limits, "MAX_MESSAGES", 2)


@pytest.fixture
async def ward(ehr, model, folder, monkeypatch):
    given = {"model_upstream": model.origin, "model_listen": product.ANY_PORT, "hold": product.TIMEOUT}
    async with contextlib.AsyncExitStack() as stack:
        found = Ward(stack, lambda **more: product.in_process(ehr.base, folder, **given | more), monkeypatch)
        await found.restart()
        yield found


def history(model):
    sent = json.loads(model.heard)
    return sent.get("messages") or sent["input"]


async def goes_on(talk, ward, model):
    """Return whether the history that the model had last is the start of the next."""
    before, talk.proxy = history(model), ward.proxy
    talk.tell(None, "Are you sure?")
    await talk.ask("Yes.")
    return json.dumps(history(model)[: len(before)]) == json.dumps(before)


@both_ids
@pytest.mark.parametrize(
    "event", ["observe", "passthrough", "silence", "restart", "late_restart", "rebuild", "overload", "growth"]
)
async def test_a_correction_lasts(ward, model, event, ids):
    talk = Talk(ward.proxy, model, "anthropic")
    await talk.order(order(), "reject", ACCEPTED, call=create(order(), **ids))
    assert MISSING in model.heard
    await getattr(ward, event)()
    assert [await goes_on(talk, ward, model) for _ in range(2)] == [True, True]


@pytest.mark.parametrize("dialect", PATHS)
async def test_a_request_that_is_sent_again_is_corrected_again_and_raises_nothing_new(ward, model, dialect):
    talk = Talk(ward.proxy, model, dialect, run=None)
    await talk.order(order(), "reject", ACCEPTED)
    first, _ = model.heard, talk.history.pop()
    await ward.silence()
    await talk.ask("Done.")
    assert (model.heard, MISSING in first, await ward.proxy.alarms()) == (first, True, ["critical false_success"])


async def test_a_count_of_tokens_has_the_same_history(ward, model):
    talk = Talk(ward.proxy, model, "anthropic")
    await talk.order(order(), "reject", ACCEPTED)
    url = ward.proxy.sidecar.taps["model"].url + "/v1/messages/count_tokens"

    async def count(request):
        return web.json_response({"input_tokens": 1})

    model.instead = count
    await ward.proxy.call("POST", url, {"messages": talk.history}, talk.named)
    assert MISSING in model.heard


@both_ids
@pytest.mark.parametrize("mode", ["observe", "passthrough"])
async def test_a_result_that_the_model_has_seen_is_never_corrected(ward, model, mode, ids):
    talk = Talk(ward.proxy, model, "anthropic")
    await talk.ask(call := create(order(), **ids))
    await talk.send(order(), "reject")
    talk.tell(call, ACCEPTED)
    await getattr(ward, mode)()
    await talk.ask("Done.")
    await ward.enforce()
    talk.history.pop()
    await talk.ask("Done.")
    assert ACCEPTED in model.heard
    await ward.restart()
    assert await goes_on(talk, ward, model)


@pytest.mark.parametrize(
    ("ids", "mode"), [("call_0", "observe"), ("call_0", "passthrough"), ("call_4f9a1c2e7b3d5a60", "observe")]
)
async def test_a_rerun_whose_order_is_stored_does_not_inherit_a_correction(ward, model, ids, mode):
    await Talk(ward.proxy, model, run=None).order(order(), "reject", ACCEPTED, call=create(order(), id=ids))
    assert MISSING in model.heard
    await ward.silence()
    await getattr(ward, mode)()
    await (rerun := Talk(ward.proxy, model, run=None)).order(order(), "none", ACCEPTED, call=create(order(), id=ids))
    assert ACCEPTED in model.heard
    await ward.late_restart()
    assert await goes_on(rerun, ward, model)


async def test_of_two_identical_results_only_the_false_one_stays_corrected(ward, model):
    talk = Talk(ward.proxy, model)
    for fault in ("reject", "none"):
        await talk.order(order(), fault, ACCEPTED, call=create(order(), id="call_0"))
    assert (model.heard.count(MISSING), model.heard.count(ACCEPTED)) == (1, 1)
    await ward.late_restart()
    assert await goes_on(talk, ward, model)


async def test_erasure_takes_a_correction_from_memory_too(ward, model):
    talk = Talk(ward.proxy, model)
    await talk.order(order(), "none", '{"error": "forbidden"}')
    await ward.proxy.idle()
    assert (await ward.proxy.api("ledger/erase", {"patient": PATIENT, "by": "me", "reason": "ticket 1"})).json["erased"]
    await ward.passthrough()
    assert (await goes_on(talk, ward, model), "Readback checked" in model.heard) == (False, False)


async def test_retention_spares_a_correction_that_is_in_use(ward, model):
    talk = Talk(ward.proxy, model)
    await talk.order(order(), "none", '{"error": "forbidden"}')
    await ward.proxy.idle()
    assert (await ward.proxy.sidecar.services.maintenance.prune(time.time() + 1))["cut"]
    await ward.passthrough()
    assert await goes_on(talk, ward, model)
