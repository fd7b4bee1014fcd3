"""Enforce mode never causes a duplicate."""

import asyncio
import contextlib
import json
import random
import time
from collections import Counter

import pytest
from aiohttp import web

from readback_proxy.relay import attempts
from readback_proxy.sandbox import faults
from readback_proxy.sandbox.server import Sandbox
from support.fhir import STOP, bundle, dose, entry, lab, numbered, order
from support.jobs import Job
from support.product import PATIENCE, as_process, in_process, until
from support.servers import ehr_server, outcome

CREATE = "POST MedicationRequest"


@pytest.fixture
async def proxy(start, ehr):
    return await start(ehr.base, mode="enforce", hold=PATIENCE)


async def hang_up_in_the_hold(proxy, ehr, request=CREATE, body=None, headers=None, then=None):
    gone, seen = asyncio.Event(), len(ehr.reads)

    async def slow(read):
        await gone.wait()
        return then and then(read)

    ehr.on_read = slow
    sending = asyncio.create_task(proxy.fhir(request, body or order(), headers))
    await until(lambda: len(ehr.reads) > seen)
    sending.cancel()
    await until(lambda: not proxy.sidecar.relay.in_flight)
    gone.set()


async def test_a_hang_up_in_the_hold_is_counted_and_pages_until_the_retry_is_answered(proxy, ehr):
    await hang_up_in_the_hold(proxy, ehr)
    assert await proxy.states() == ["stored_despite_error open"]
    assert await proxy.metric("holds_total", outcome="hung_up") == 1

    answer = await proxy.fhir(CREATE, order())
    assert (answer.status, [answer.json], len(ehr.writes)) == (201, ehr.orders(), 1)
    first, repeat = await proxy.writes()
    assert (first["verdict"], repeat["verdict"], repeat["repeats"]) == (
        "stored_despite_error",
        "no_effect",
        first["id"],
    )
    assert await proxy.states() == ["stored_despite_error resolved"]
    assert await proxy.metric("withheld_repeats_total") == 1


async def test_a_create_that_follows_a_success_is_meant_and_is_sent(proxy, ehr):
    await hang_up_in_the_hold(proxy, ehr)
    for _ in range(3):
        await proxy.fhir(CREATE, order())
    assert len(ehr.writes) == 3


async def test_agents_that_are_not_listed_are_not_taken_for_one_caller(proxy, ehr):
    first, second = ({"X-Readback-Run": "1", "X-Readback-Agent": name, "Authorization": name} for name in "ab")
    await hang_up_in_the_hold(proxy, ehr, headers=first)
    await proxy.fhir(CREATE, order(), second)
    assert len(ehr.writes) == 2


async def test_a_success_that_cannot_be_checked_answers_for_its_repeat(proxy, ehr):
    await hang_up_in_the_hold(proxy, ehr, then=lambda read: outcome(403))
    answer = await proxy.fhir(CREATE, order())
    assert (answer.status, answer.headers["X-Readback-Verdict"], len(ehr.writes)) == (201, "unverifiable", 1)
    assert answer.json["id"] == ehr.orders()[0]["id"]


async def test_a_repeat_waits_for_a_first_that_the_server_still_has(proxy, ehr):
    async def slow(request):
        await until(lambda: proxy.sidecar.relay.in_flight == 2)

    ehr.on_write = slow
    first = asyncio.create_task(proxy.fhir(CREATE, order()))
    await until(lambda: ehr.writes)
    first.cancel()
    await until(lambda: not any(c.transport for c in proxy.sidecar.listener.server.connections))
    assert ((await proxy.fhir(CREATE, order())).status, len(ehr.writes)) == (201, 1)


async def test_after_a_424_a_repeat_is_sent_and_resolves_the_finding(proxy, ehr):
    assert (await proxy.fhir(CREATE, order(), {"X-Sandbox-Fault": "lose"})).status == 424
    assert (await proxy.fhir(CREATE, order())).headers["X-Readback-Verdict"] == "confirmed"
    assert (await proxy.verdicts(), await proxy.states()) == (["not_stored", "confirmed"], ["not_stored resolved"])


async def test_after_a_424_an_order_that_has_turned_up_answers_for_its_repeat(proxy, ehr):
    ehr.on_read = lambda request: web.json_response(bundle("searchset")) if request.query else outcome(404)
    assert (await proxy.fhir(CREATE, order())).status == 424
    await proxy.idle()
    ehr.on_read = None
    assert ((await proxy.fhir(CREATE, order())).status, len(ehr.writes)) == (201, 1)
    assert (await proxy.verdicts(), await proxy.states()) == (
        ["stored_despite_error", "no_effect"],
        ["not_stored retracted", "stored_despite_error resolved"],
    )


async def test_an_order_that_was_stopped_meanwhile_does_not_answer_for_a_new_one(proxy, ehr):
    await hang_up_in_the_hold(proxy, ehr)
    await proxy.fhir(f"PATCH MedicationRequest/{ehr.orders()[0]['id']}", STOP)
    await proxy.fhir(CREATE, order())
    assert [stored["status"] for stored in ehr.orders()] == ["stopped", "active"]


@pytest.mark.parametrize(
    ("first", "second", "orders"),
    [
        ({"Authorization": "a"}, {"Authorization": "b"}, 2),
        ({"Authorization": "a", "X-Tenant": "1"}, {"Authorization": "a", "X-Tenant": "2"}, 2),
        (
            {"Authorization": "a", "X-Retry-Count": "0"},
            {"Authorization": "a", "X-Retry-Count": "1", "Cookie": "lb=2"},
            1,
        ),
        ({"Authorization": "old", "X-Readback-Run": "r"}, {"Authorization": "new", "X-Readback-Run": "r"}, 1),
    ],
)
async def test_only_the_same_caller_repeats(proxy, ehr, first, second, orders):
    await hang_up_in_the_hold(proxy, ehr, headers=first)
    await proxy.fhir(CREATE, order(), second)
    assert len(ehr.orders()) == orders


async def test_a_batch_that_comes_again_sends_only_what_is_missing(proxy, ehr):
    batch = bundle("batch", entry(order(1)), entry(None, "GET", "metadata"), entry(order(2)))
    ehr.on_answer = lambda response: ehr.store.undo(ehr.store.mark() - (len(ehr.writes) == 1))
    await proxy.fhir("POST", batch)
    answer = await proxy.fhir("POST", batch)
    assert [item["response"]["status"][:3] for item in answer.json["entry"]] == ["201", "200", "201"]
    assert [dose(stored)["value"] for stored in ehr.orders()] == [1, 2]
    assert await proxy.verdicts() == ["confirmed", "not_stored", "no_effect", "confirmed"]


@pytest.mark.parametrize(("lost", "status"), [(0, 200), (1, 424)])
async def test_a_transaction_that_comes_again_is_not_sent_if_any_of_it_is_stored(proxy, ehr, lost, status):
    transaction = bundle("transaction", entry(order(1)), entry(order(2)))
    ehr.on_answer = lambda response: ehr.store.undo(ehr.store.mark() - lost)
    await hang_up_in_the_hold(proxy, ehr, "POST", transaction)
    assert ((await proxy.fhir("POST", transaction)).status, len(ehr.writes)) == (status, 1)


async def test_a_caller_that_leaves_just_as_it_is_answered_may_not_have_heard(proxy, ehr, monkeypatch):
    monkeypatch.setattr(attempts, "SLOW_HOLD", 0)
    monkeypatch.setattr(attempts, "CLOSE_CALL", PATIENCE)
    body = json.dumps(order()).encode()
    reader, writer = await proxy.connect()
    with contextlib.closing(writer):
        writer.write(
            b"POST /fhir/MedicationRequest HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
        )
        await reader.read(1)
    await until(lambda: not any(c.transport for c in proxy.sidecar.listener.server.connections))
    assert ((await proxy.fhir(CREATE, body)).status, len(ehr.writes)) == (201, 1)


async def test_a_crash_in_the_hold_causes_no_duplicate(ehr, folder):
    async def crash(request):
        proxy.process.kill()
        await proxy.process.wait()

    ehr.on_read, caller = crash, {"Authorization": "Bearer x"}
    async with as_process(ehr.base, folder, "--mode", "enforce", "--hold", "60") as proxy:
        await asyncio.gather(proxy.fhir(CREATE, order(), caller), return_exceptions=True)
    ehr.on_read = None
    async with in_process(ehr.base, folder, mode="enforce", hold=PATIENCE) as proxy:
        assert ((await proxy.fhir(CREATE, order(), caller)).status, len(ehr.writes)) == (201, 1)


async def test_a_false_424_pages_once_the_order_has_turned_up(proxy, ehr):
    ehr.on_read = lambda request: web.json_response(bundle("searchset")) if request.query else outcome(404)
    write = (await proxy.fhir(CREATE, order())).headers["X-Readback-Id"]
    await proxy.idle()
    ehr.on_read = None
    await proxy.api(f"writes/{write}/recheck", {})
    assert await proxy.states() == ["not_stored retracted", "stored_despite_error open"]
    assert (await proxy.findings())[1]["layer"] == "proxy"


async def test_a_lost_order_that_answered_for_its_repeat_pages(proxy, ehr):
    await hang_up_in_the_hold(proxy, ehr, headers={"X-Sandbox-Fault": "lose"}, then=lambda read: outcome(403))
    assert (await proxy.fhir(CREATE, order())).status == 201
    ehr.on_read = None
    await proxy.api(f"writes/{(await proxy.writes())[0]['id']}/recheck", {})
    assert await proxy.states() == ["unverifiable retracted", "not_stored open"]


async def test_an_order_that_was_seen_stopped_does_not_answer_even_if_reads_fail(proxy, ehr):
    await hang_up_in_the_hold(proxy, ehr)
    await proxy.fhir(f"PATCH MedicationRequest/{ehr.orders()[0]['id']}", STOP)
    await proxy.idle()
    ehr.on_read = lambda request: outcome(403)
    await proxy.fhir(CREATE, order())
    assert len(ehr.orders()) == 2


async def test_a_lost_transaction_can_go_again_although_one_entry_had_nothing_to_do(proxy, ehr):
    ehr.seed(lab(id="s1", **numbered()))
    transaction = bundle("transaction", entry(lab(**numbered()), ifNoneExist="identifier=n1"), entry(order()))
    statuses = [
        (await proxy.fhir("POST", transaction, {"X-Sandbox-Fault": fault})).status for fault in ("lose", "none")
    ]
    assert (statuses, len(ehr.orders())) == ([424, 200], 1)


async def test_a_create_is_guarded_inside_another_transaction_too(proxy, ehr):
    await hang_up_in_the_hold(proxy, ehr)
    answer = await proxy.fhir("POST", bundle("transaction", entry(order(2)), entry(order())))
    assert (answer.status, len(ehr.writes)) == (424, 1)
    assert "do not send them again: entry[1]" in answer.json["issue"][0]["diagnostics"]


async def test_after_a_restart_a_success_stays_heard_and_another_tenant_is_not_answered(ehr, folder):
    async with in_process(ehr.base, folder, mode="enforce", hold=PATIENCE) as proxy:
        await hang_up_in_the_hold(proxy, ehr, body=order(1))
        await proxy.fhir(CREATE, order(1))
        await hang_up_in_the_hold(proxy, ehr, body=order(2), headers={"X-Tenant": "1"})
        await proxy.idle()
    ehr.on_read = lambda request: outcome(403) if request.headers.get("X-Tenant") == "2" else None
    async with in_process(ehr.base, folder, mode="enforce", hold=PATIENCE) as proxy:
        await proxy.fhir(CREATE, order(1))
        await proxy.fhir(CREATE, order(2), {"X-Tenant": "2"})
    assert len(ehr.writes) == 4


FAULTS = ("none", "lag", "lose", "tenfold", "fail-after-store", "disconnect", "reject", "error")
MOMENTS = ("never", "never", "before it is stored", "before the answer", "while it is read back")


async def ward(folder, seed, mode, hold):
    """Thirty agents each place one order, and try again until they hear of a success. Give each order's copies.

    Each try meets the same fault, and times out at the same step, in both modes.
    """
    chance = random.Random(seed)
    scripts = {
        f"p{n}": [(chance.choice(FAULTS), chance.choice(MOMENTS)) for _ in range(3)] + [("none", "never")]
        for n in range(30)
    }
    may_read = {patient: chance.random() < 0.8 for patient in scripts}
    tries, arrived = {}, set()

    async def time_out(request, moment):
        sending, its_moment = tries[request.headers["Authorization"]]
        if its_moment == moment and sending in arrived and sending.cancel():
            await asyncio.wait([sending])
            await asyncio.sleep(0.005 + chance.random() / 20)

    async def on_write(request):
        arrived.add(tries[request.headers["Authorization"]][0])
        await time_out(request, "before it is stored")
        if request.headers["X-Sandbox-Fault"] == "error":
            return outcome(503)
        response = await Sandbox.handle(ehr, request)
        await time_out(request, "before the answer")
        return response

    async def on_read(request):
        if mode == "enforce" and hold == PATIENCE:  # a short hold may be over, and then the caller has its answer
            await time_out(request, "while it is read back")
        if not may_read[request.headers["Authorization"]]:
            return outcome(403)
        return await Sandbox.handle(ehr, request)

    async def agent(patient):
        for fault, moment in scripts[patient]:
            headers = {"Authorization": patient, "X-Sandbox-Fault": fault}
            sending = asyncio.create_task(
                proxy.fhir(CREATE, order(subject={"reference": f"Patient/{patient}"}), headers)
            )
            tries[patient] = sending, moment
            await asyncio.wait([sending])
            if not sending.cancelled() and sending.result().status < 300:
                return

    async with ehr_server() as ehr, in_process(ehr.base, folder / mode, mode=mode, hold=hold, settle=0.2) as proxy:
        ehr.on_write, ehr.on_read = on_write, on_read
        await asyncio.gather(*map(agent, scripts))
        await proxy.idle()
        return Counter(stored["subject"]["reference"].removeprefix("Patient/") for stored in ehr.orders()), may_read


@pytest.mark.parametrize("hold", [PATIENCE, 0.01], ids=["long hold", "hold runs out"])
@pytest.mark.parametrize("seed", range(3))
async def test_enforce_never_leaves_more_orders_than_observe_would(tmp_path, monkeypatch, seed, hold):
    monkeypatch.setattr(faults, "LAG", 0.15)
    (observed, _), (enforced, may_read) = [await ward(tmp_path, seed, mode, hold) for mode in ("observe", "enforce")]
    assert max(observed.values()) > 1
    # Where observe leaves an order lost, enforce has it placed: once.
    assert {patient: n for patient, n in enforced.items() if n > max(observed[patient], 1)} == {}
    if hold == PATIENCE:
        assert {enforced[patient] for patient in may_read if may_read[patient]} == {1}


async def test_a_repeat_waits_for_a_check_that_is_slower_than_hold_and_settle(start, ehr):
    proxy, may_read = await start(ehr.base, mode="enforce", hold=0.01), asyncio.Event()

    async def slow(read):
        await may_read.wait()

    ehr.on_read = slow
    assert (await proxy.fhir(CREATE, order(), {"X-Sandbox-Fault": "fail-after-store"})).status == 500
    again = asyncio.create_task(proxy.fhir(CREATE, order()))
    await asyncio.wait([again], timeout=0.3)
    may_read.set()
    assert ((await again).status, len(ehr.writes)) == (201, 1)


async def test_a_repeat_waits_out_a_settle_time_that_is_longer_than_the_upstream_timeout(start, ehr):
    proxy = await start(ehr.base, mode="enforce", hold=0.01, settle=PATIENCE, upstream_timeout=0.5)
    ehr.on_read = lambda request: web.json_response(bundle("searchset"))
    assert (await proxy.fhir(CREATE, order(), {"X-Sandbox-Fault": "fail-after-store"})).status == 500
    again = asyncio.create_task(proxy.fhir(CREATE, order()))
    await asyncio.wait([again], timeout=1)
    ehr.on_read = None
    assert ((await again).status, len(ehr.writes)) == (201, 1)


async def test_a_later_look_for_a_lost_order_does_not_take_its_repeats(start, ehr):
    async def slow_for_the_repeat(request):
        if request.headers.get("X-Correlation-Id") == "again" and ehr.orders():
            await until(lambda: has_looked)

    proxy, has_looked = await start(ehr.base, mode="enforce", hold=PATIENCE, read_timeout=PATIENCE), []
    ehr.on_read, ehr.on_answer = slow_for_the_repeat, lambda response: web.Response(status=201)
    assert (await proxy.fhir(CREATE, order(), {"X-Sandbox-Fault": "lose"})).status == 424
    [lost] = await proxy.writes()
    repeat = asyncio.create_task(proxy.fhir(CREATE, order(), {"X-Correlation-Id": "again"}))
    await until(lambda: ehr.orders() and ehr.requests[-1].method == "GET")
    recheck = asyncio.create_task(proxy.api(f"writes/{lost['id']}/recheck", {}))
    await asyncio.wait([recheck], timeout=0.5)  # it is to wait for the repeat's search
    has_looked.append(True)
    await recheck
    assert ((await repeat).status, await proxy.verdicts()) == (201, ["not_stored", "confirmed"])


async def test_a_repeat_with_a_new_token_waits_out_the_settle_time_of_a_first_that_could_not_be_read(start, ehr):
    def read(request):
        if request.headers["Authorization"] == "Bearer expired":
            return outcome(401)
        if time.monotonic() - began >= settle and not ehr.orders():  # the server went on with the first
            ehr.seed(order(id="late"), long_ago=False)
        return None

    settle = 0.5
    proxy = await start(ehr.base, mode="enforce", hold=PATIENCE, settle=settle)
    ehr.on_read, ehr.on_write, began = read, lambda request: outcome(504), time.monotonic()
    await proxy.fhir(CREATE, order(), {"Authorization": "Bearer expired", "X-Readback-Run": "r"})
    repeat = await proxy.fhir(CREATE, order(), {"Authorization": "Bearer renewed", "X-Readback-Run": "r"})
    assert (repeat.status, len(ehr.writes)) == (201, 1)


@pytest.mark.parametrize("how", ["corrected", "put off", "heard through a repeat"])
async def test_a_create_that_follows_a_success_is_meant_after_a_restart_too(ehr, folder, how):
    async with in_process(ehr.base, folder, mode="enforce", hold=PATIENCE) as first:
        if how == "corrected":
            ehr.on_answer = lambda response: outcome(500)
        elif how == "put off":
            Job(ehr, polls=1)
        else:
            await hang_up_in_the_hold(first, ehr)
        assert (await first.fhir(CREATE, order())).status in (201, 202)
        await first.idle()
    ehr.on_write = ehr.on_answer = None
    async with in_process(ehr.base, folder, mode="enforce", hold=PATIENCE) as second:
        assert ((await second.fhir(CREATE, order())).status, len(ehr.orders())) == (201, 2)


@pytest.mark.parametrize(("again", "orders"), [("batch", 1), ("create", 2)])
async def test_a_batch_whose_update_failed_is_guarded_after_a_restart(ehr, folder, again, orders):
    ehr.seed(lab(id="l"))
    stale = entry(lab(id="l", priority="stat"), "PUT", "ServiceRequest/l", ifMatch='W/"9"')
    batch = bundle("batch", entry(order()), stale)
    async with in_process(ehr.base, folder, mode="enforce", hold=PATIENCE) as first:
        await first.fhir("POST", batch)
        assert await first.verdicts() == ["confirmed", "rejected"]
    async with in_process(ehr.base, folder, mode="enforce", hold=PATIENCE) as second:
        await second.fhir(*(("POST", batch) if again == "batch" else (CREATE, order())))
    assert len(ehr.orders()) == orders
