"""Runs across restarts, slow extraction and erasure."""

import asyncio

import pytest
from aiohttp import web

from readback_proxy.runs import registry
from readback_proxy.taps import submissions
from support import product, servers
from support.fhir import lab, order
from support.talk import ACCEPTED, Call, Talk, create, transcript

FORBIDDEN = '{"error": "forbidden"}'


@pytest.fixture
def started(ehr, model, folder):
    given = {"model_upstream": model.origin, "model_listen": product.ANY_PORT, "hold": product.TIMEOUT}
    return lambda **more: product.in_process(ehr.base, folder, mode="enforce", **given | more)


@pytest.fixture
async def stalled_extractor():
    may_answer = asyncio.Event()

    async def stall(request):
        await may_answer.wait()
        return web.Response(status=500)

    async with servers.serving(stall, None) as origin:
        yield {"claims_url": origin, "claims_model": "slow"}
        may_answer.set()


async def test_a_correction_outlasts_an_orderly_stop(started, model):
    async with started() as first:
        talk = Talk(first, model, run=None)
        await talk.ask(call := create(order()))
        await talk.send(order())
        talk.tell(call, FORBIDDEN)
        await talk.ask(read := Call("search", {"type": "Condition"}))
        await first.sidecar.drain(asyncio.Event())
    async with started() as talk.proxy:
        talk.tell(read, "None.")
        await talk.ask("Done.")
    assert ("forbidden" in model.heard, "Do NOT send it again" in model.heard) == (False, True)


async def test_a_run_that_was_cut_short_by_a_stop_may_still_place_its_order(started, model):
    async with started() as first:
        talk = Talk(first, model)
        await talk.ask(Call("write_file", {"path": "note.md", "content": "I ordered warfarin 5 mg daily."}))
        await first.sidecar.drain(asyncio.Event())
    async with started() as talk.proxy:
        assert await talk.proxy.states() == ["false_claim open"]
        await talk.send(order())
        assert await talk.proxy.states() == ["false_claim resolved"]


async def test_an_earlier_run_of_the_same_name_lends_no_write(started, model):
    async with started() as first:
        await Talk(first, model).order(order(), "reject")
        await first.idle()
    async with started() as second:
        await Talk(second, model).order(order(), None, ACCEPTED)
        [finding] = await second.findings()
    assert (finding["writes"], "never sent" in finding["summary"]) == ([], True)


async def test_a_recheck_of_an_old_run_leaves_its_name_to_the_one_that_goes_on(started, model, monkeypatch):
    async with started() as first:
        await Talk(first, model).order(lab(), "reject", ACCEPTED)
        [old] = await first.findings()
    monkeypatch.setattr(registry, "_MAX_RESUMED", 0)
    async with started() as second:
        talk = Talk(second, model)
        await talk.order(order(), "none", FORBIDDEN)
        assert (await second.api(f"findings/{old['id']}/recheck", {})).status == 200
        talk.tell(None, "Are you sure?")
        await talk.ask("Yes.")
    assert "forbidden" not in model.heard


async def test_a_slow_extractor_delays_no_correction(started, model, stalled_extractor):
    async with started(**stalled_extractor) as proxy:
        talk = Talk(proxy, model)
        await talk.ask("Shall I order warfarin?")
        talk.tell(None, "Yes.")
        await talk.order(order(), "none", FORBIDDEN)
    assert "Do NOT send it again" in model.heard


async def test_claims_that_wait_for_an_extractor_are_not_lost_at_a_stop(started, stalled_extractor, monkeypatch):
    monkeypatch.setattr(submissions, "_TIMEOUT", 0.05)
    async with started(**stalled_extractor) as first:
        assert (await first.submit(transcript("I ordered a CBC."))).status == 503
    async with started() as second:
        assert await second.alarms() == ["critical false_claim"]


async def test_a_finding_that_comes_after_the_last_recheck_gets_its_own(tap, model, ehr):
    async def searches(kind, count):
        async def have_come():
            return sum(request.path.endswith(kind) for request in ehr.requests) >= count

        await product.until(have_come)

    proxy = await tap(later_looks=(0.05,))
    talk = Talk(proxy, model)
    for resource in (order(), lab()):
        await talk.order(resource, None, ACCEPTED)
        await proxy.idle()
        await searches(resource["resourceType"], 2)  # one for the finding, and one for the recheck
        talk.tell(None, "Next.")
    assert await proxy.states() == ["false_success open"]


async def test_erasure_waits_for_a_run_that_names_the_patient_only_in_a_later_call(tapped, model):
    talk = Talk(tapped, model)
    await talk.ask(read := Call("search", {"type": "Condition"}))
    talk.tell(read, "None.")
    await talk.ask(create(order(subject={"reference": "Patient/bob-stone"})))
    asked = {"by": "a test", "reason": "ticket 1", "patient": "Patient/bob-stone"}
    assert "has not ended" in (await tapped.api("ledger/erase", asked)).json["error"]


async def test_a_credential_in_a_claim_is_not_kept(tapped, model):
    await Talk(tapped, model).order(order(), said="I ordered a CBC with Bearer abcdefghijklmnopqrstuvwxyz.")
    assert (await tapped.alarms(), b"abcdefghijk" in tapped.bytes_on_disk()) == (["critical false_claim"], False)
