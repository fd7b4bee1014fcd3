"""A large Bundle is verified with a few searches, once the server has shown that they are as good as reads."""

import itertools
import json

import pytest
from aiohttp import web

from readback_proxy.sandbox.server import Sandbox
from support.fhir import bundle, dose, entry, lab, order
from support.servers import outcome

_codes = itertools.count(1)


def labs(count):
    return [entry(lab(str(next(_codes)))) for _ in range(count)]


def orders(count):
    return [entry(order(next(_codes))) for _ in range(count)]


def updates(ehr, count, kind="ServiceRequest"):
    return [entry(one | {"priority": "stat"}, "PUT", f"{kind}/{one['id']}") for one in ehr.orders(kind)[:count]]


async def send(proxy, ehr, entries):
    """Return the verdicts on a Bundle's writes, and the reads that they took."""
    before = len(ehr.reads)
    await proxy.fhir("POST", bundle("transaction", *entries))
    return (await proxy.verdicts())[-len(entries) :], ehr.reads[before:]


def on_search(ehr, change):
    """`change` edits the page of each search, or gives another answer."""

    async def answer(read):
        if "_id" in read.query and "," in read.query["_id"]:
            page = json.loads((await Sandbox.handle(ehr, read)).body)
            return other if isinstance(other := change(page), web.Response) else web.json_response(page)
        return None

    ehr.on_read = answer


def without(name):
    return lambda page: [hit["resource"].pop(name, None) for hit in page["entry"]]


@pytest.fixture
async def taught(proxy, ehr):
    verdicts, reads = await send(proxy, ehr, labs(10) + orders(10))
    assert (verdicts, len(reads)) == (["confirmed"] * 20, 22)
    return proxy


async def test_a_hundred_creates_take_two_reads_and_their_updates_four(taught, ehr):
    for entries, count in ((lambda: labs(100), 2), (lambda: updates(ehr, 100), 4)):
        verdicts, reads = await send(taught, ehr, entries())
        assert (verdicts, len(reads)) == (["confirmed"] * 100, count)


async def test_a_type_is_read_singly_until_its_own_searches_have_been_compared(taught, ehr):
    patients = [entry({"resourceType": "Patient", "birthDate": f"19{year}"}) for year in range(50, 60)]
    assert [len((await send(taught, ehr, patients))[1]) for _ in range(2)] == [11, 1]


async def test_an_altered_order_is_judged_by_a_single_read(taught, ehr):
    sent = orders(20)
    ehr.store.edit = lambda resource: dose(resource) == dose(sent[7]["resource"]) and dose(resource).update(value=0)
    verdicts, reads = await send(taught, ehr, sent)
    assert (verdicts, await taught.alarms()) == (
        ["confirmed"] * 7 + ["altered"] + ["confirmed"] * 12,
        ["critical altered"],
    )
    assert {read for read in reads if "/" in read} == {f"MedicationRequest/{ehr.orders()[17]['id']}/_history/1"}


async def test_lost_orders_page(taught, ehr):
    ehr.fault = "lose"
    assert (await send(taught, ehr, orders(10)))[0] == ["not_stored"] * 10


async def test_a_prior_state_from_a_search_shows_what_an_update_failed_to_remove(taught, ehr):
    await send(taught, ehr, updates(ehr, 10))
    routine = [entry(dict(one), "PUT", f"ServiceRequest/{one['id']}") for one in ehr.orders("ServiceRequest")]
    for one in routine:
        del one["resource"]["priority"]
    ehr.store.edit = lambda resource: resource.update(priority="stat")
    verdicts, reads = await send(taught, ehr, routine)
    assert (set(verdicts) & {"confirmed", "unverifiable"}, "_id=" in reads[0]) == (set(), True)


async def test_a_page_that_is_cut_is_followed_by_a_search_for_the_rest(taught, ehr):
    on_search(ehr, lambda page: page.update(entry=page["entry"][:20], link=[{"relation": "next", "url": "elsewhere"}]))
    verdicts, reads = await send(taught, ehr, labs(50))
    assert (verdicts, len(reads)) == (["confirmed"] * 50, 3)


UNSOUND = {
    "abridges": without("code"),
    "lags": lambda page: page["entry"].pop(),
    "ignores the list": lambda page: page["entry"].append({"resource": lab(id="another")}),
    "refuses": lambda page: outcome(400),
    "has no versions": without("meta"),
}


@pytest.mark.parametrize("server", UNSOUND)
@pytest.mark.parametrize("was_sound", [False, True])
async def test_a_search_that_is_unlike_a_read_pages_nobody_and_is_not_used_again(proxy, ehr, server, was_sound):
    if was_sound:
        await send(proxy, ehr, labs(10))
    on_search(ehr, UNSOUND[server])
    assert (await send(proxy, ehr, labs(10)))[0] == ["confirmed"] * 10
    verdicts, reads = await send(proxy, ehr, labs(10))
    assert (verdicts, [read for read in reads if "_id=" in read], await proxy.alarms()) == (["confirmed"] * 10, [], [])


async def test_hits_that_say_they_are_abridged_hide_no_modifier(taught, ehr):
    def abridge(page):
        for hit in page["entry"]:
            del hit["resource"]["doNotPerform"]
            hit["resource"]["meta"]["tag"] = [{"code": "SUBSETTED"}]

    ehr.store.edit = lambda resource: resource.update(doNotPerform=True)
    on_search(ehr, abridge)
    assert (await send(taught, ehr, labs(10)))[0] == ["altered"] * 10


async def test_a_search_that_fails_for_a_while_is_tried_again(taught, ehr):
    on_search(ehr, lambda page: outcome(500))
    assert (await send(taught, ehr, labs(10)))[0] == ["confirmed"] * 10
    ehr.on_read = None
    assert len((await send(taught, ehr, labs(10)))[1]) == 1
