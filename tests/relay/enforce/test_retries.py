"""Enforce mode never causes a duplicate."""

import asyncio
import contextlib
import json
import sqlite3
import time

import pytest
from aiohttp import web

from readback_proxy.base.errors import Problem
from readback_proxy.ledger.storage.store import Store
from readback_rules.verdicts import retries, schedule
from support.fhir import STOP, bundle, dose, entry, lab, numbered, order
from support.jobs import Job
from support.product import TIMEOUT, as_process, in_process, until
from support.servers import outcome

CREATE = "POST MedicationRequest"


@pytest.fixture
async def proxy(start, ehr):
    return await start(ehr.base, mode="enforce", hold=TIMEOUT)


async def hang_up_in_the_hold(proxy, ehr, request=CREATE, body=None, headers=None, then=None):
    gone, seen = asyncio.Event(), len(ehr.reads)

    async def slow(read):
        await gone.wait()
        return then and then(read)

    ehr.on_read = slow
    sending = asyncio.create_task(proxy.fhir(request, body or order(), headers))
    await until(lambda: len(ehr.reads) > seen)
    sending.cancel()
    await until(lambda: not proxy.sidecar.relays[0].in_flight)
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
    assert await proxy.states() == ["stored_despite_error resolved", "withheld_retry open"]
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


async def test_a_success_that_cannot_be_checked_answers_for_its_retry(proxy, ehr):
    await hang_up_in_the_hold(proxy, ehr, then=lambda read: outcome(403))
    answer = await proxy.fhir(CREATE, order())
    assert (answer.status, answer.headers["X-Readback-Verdict"], len(ehr.writes)) == (201, "unverifiable", 1)
    assert answer.json["id"] == ehr.orders()[0]["id"]


async def test_a_retry_waits_for_an_original_that_the_server_still_has(proxy, ehr):
    async def slow(request):
        await until(lambda: proxy.sidecar.relays[0].in_flight == 2)

    ehr.on_write = slow
    first = asyncio.create_task(proxy.fhir(CREATE, order()))
    await until(lambda: ehr.writes)
    first.cancel()
    await until(lambda: not any(c.transport for c in proxy.sidecar.listeners[0].server.connections))
    assert ((await proxy.fhir(CREATE, order())).status, len(ehr.writes)) == (201, 1)


async def test_after_a_424_a_retry_is_sent_and_resolves_the_finding(proxy, ehr):
    assert (await proxy.fhir(CREATE, order(), {"X-Sandbox-Fault": "lose"})).status == 424
    assert (await proxy.fhir(CREATE, order())).headers["X-Readback-Verdict"] == "confirmed"
    assert (await proxy.verdicts(), await proxy.states()) == (["not_stored", "confirmed"], ["not_stored resolved"])


async def test_after_a_424_an_order_that_has_turned_up_answers_for_its_retry(proxy, ehr):
    ehr.on_read = lambda request: web.json_response(bundle("searchset")) if request.query else outcome(404)
    assert (await proxy.fhir(CREATE, order())).status == 424
    await proxy.idle()
    ehr.on_read = None
    assert ((await proxy.fhir(CREATE, order())).status, len(ehr.writes)) == (201, 1)
    assert (await proxy.verdicts(), await proxy.states()) == (
        ["confirmed", "no_effect"],
        ["not_stored retracted", "withheld_retry open"],
    )
    assert await proxy.metric("wrong_424s_total") == 1


async def test_an_order_that_was_stopped_meanwhile_does_not_answer_for_a_new_one(proxy, ehr):
    await hang_up_in_the_hold(proxy, ehr)
    await proxy.fhir(f"PATCH MedicationRequest/{ehr.orders()[0]['id']}", STOP)
    await proxy.fhir(CREATE, order())
    assert [stored["status"] for stored in ehr.orders()] == ["stopped", "active"]


@pytest.mark.parametrize(
    ("first", "second", "orders"),
    [
        ({"Authorization": "old"}, {"Authorization": "renewed"}, 1),
        ({"X-Readback-Agent": "one"}, {"X-Readback-Agent": "another"}, 2),
        ({"Authorization": "a", "X-Tenant": "1"}, {"Authorization": "a", "X-Tenant": "2"}, 2),
        (
            {"Authorization": "a", "X-Retry-Count": "0"},
            {"Authorization": "a", "X-Retry-Count": "1", "Cookie": "lb=2"},
            1,
        ),
        ({"Authorization": "old", "X-Readback-Run": "r"}, {"Authorization": "new", "X-Readback-Run": "r"}, 1),
    ],
)
async def test_only_the_same_caller_retries(proxy, ehr, first, second, orders):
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


@pytest.mark.parametrize("lost", [0, 1])
async def test_a_transaction_that_comes_again_is_sent_without_what_is_stored(proxy, ehr, lost):
    transaction = bundle("transaction", entry(order(1)), entry(order(2)))
    ehr.on_answer = lambda response: ehr.store.undo(ehr.store.mark() - lost)
    await hang_up_in_the_hold(proxy, ehr, "POST", transaction)
    ehr.on_answer = None
    assert ((await proxy.fhir("POST", transaction)).status, len(ehr.writes)) == (200, 1 + lost)
    assert [dose(stored)["value"] for stored in ehr.orders()] == [1, 2]


async def test_the_rest_of_a_transaction_refers_to_the_patient_that_is_stored(proxy, ehr):
    def admission(placeholder):
        patient = entry({"resourceType": "Patient", "name": [{"family": "Quill"}]}, full_url=placeholder)
        return bundle("transaction", patient, entry(order(subject={"reference": placeholder})))

    ehr.on_answer = lambda response: ehr.store.undo(ehr.store.mark() - 1)
    await hang_up_in_the_hold(proxy, ehr, "POST", admission("urn:uuid:1"))
    ehr.on_answer = None
    assert (await proxy.fhir("POST", admission("urn:uuid:2"))).status == 200
    [patient], [placed] = ehr.orders("Patient"), ehr.orders()
    assert (placed["subject"]["reference"], (await proxy.verdicts())[-1]) == (f"Patient/{patient['id']}", "confirmed")


async def test_the_update_in_a_stored_transaction_is_not_sent_again(proxy, ehr):
    ehr.seed(lab(id="l"))
    update = entry(lab(id="l", priority="stat"), "PUT", "ServiceRequest/l", ifMatch='W/"1"')
    ehr.on_answer = lambda response: outcome(504)
    ehr.on_read = lambda request: outcome(403) if ehr.writes else None
    assert (await proxy.fhir("POST", bundle("transaction", entry(order()), update))).status == 504
    ehr.on_answer = ehr.on_read = None
    assert ((await proxy.fhir("POST", bundle("transaction", entry(order()), update))).status, len(ehr.writes)) == (
        200,
        1,
    )


async def test_a_second_order_is_sent_although_its_client_closes_after_each_slow_answer(proxy, ehr):
    ehr.on_read, body = lambda request: asyncio.sleep(0.3), json.dumps(order()).encode()
    for _ in range(2):
        reader, writer = await proxy.connect()
        with contextlib.closing(writer):
            writer.write(
                b"POST /fhir/MedicationRequest HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
            )
            await reader.readuntil(b"}")
    assert len(ehr.orders()) == 2


async def test_two_orders_that_are_alike_are_both_placed_when_both_are_sent_again(proxy, ehr):
    ehr.on_read = lambda request: outcome(403)
    ehr.on_answer = lambda response: ehr.store.undo(ehr.store.mark() - 1) or outcome(504)
    cultures = bundle("batch", entry(lab()), entry(lab()))
    await proxy.fhir("POST", cultures)
    ehr.on_answer = ehr.on_read = None
    answers = await asyncio.gather(*(proxy.fhir("POST ServiceRequest", lab()) for _ in range(2)))
    assert len({answer.json["id"] for answer in answers}) == len(ehr.orders("ServiceRequest")) == 2


async def test_a_retry_with_a_new_timestamp_and_its_fields_in_another_order_is_a_retry(proxy, ehr):
    await hang_up_in_the_hold(proxy, ehr, body=order(authoredOn="2026-03-01T08:00:00Z"))
    await proxy.fhir(CREATE, dict(reversed(order(authoredOn="2026-03-01T08:00:07Z").items())))
    assert len(ehr.writes) == 1


@pytest.mark.parametrize("is_stored", [True, False])
async def test_a_retry_that_cannot_be_checked_is_sent_and_pages_until_only_one_order_is_seen(proxy, ehr, is_stored):
    ehr.on_read, ehr.on_answer = lambda request: outcome(403), lambda response: outcome(504)
    await proxy.fhir(CREATE, order(), {} if is_stored else {"X-Sandbox-Fault": "lose"})
    ehr.on_answer = None
    assert ((await proxy.fhir(CREATE, order())).status, len(ehr.writes)) == (201, 2)
    [page] = [finding for finding in await proxy.findings() if finding["severity"] == "critical"]
    assert (page["kind"], page["summary"].endswith("It may be in the record twice.")) == ("duplicate_order", True)
    ehr.on_read = None
    await proxy.api(f"findings/{page['id']}/recheck", {})
    assert f"duplicate_order {'open' if is_stored else 'resolved'}" in await proxy.states()


@pytest.mark.parametrize("status", [401, 422, 429])
async def test_a_retry_after_a_refusal_pages_nobody_although_nothing_can_be_read(proxy, ehr, status):
    ehr.on_read, ehr.on_write = lambda request: outcome(403), lambda request: outcome(status)
    await proxy.fhir(CREATE, order())
    ehr.on_write = None
    assert (await proxy.fhir(CREATE, order())).status == 201
    assert [alarm for alarm in await proxy.alarms() if "critical" in alarm] == []


@pytest.mark.parametrize(
    ("reply", "sent"), [(403, 1), (404, 2), (401, 2)], ids=["write-only", "another tenant", "unknown"]
)
async def test_a_token_that_cannot_read_the_original_is_not_shown_it(proxy, ehr, reply, sent):
    ehr.store.edit = lambda resource: resource.update(note=[{"text": "added by the pharmacy"}])
    await hang_up_in_the_hold(proxy, ehr, headers={"Authorization": "first"})
    await proxy.idle()
    ehr.on_read = lambda request: (
        web.json_response(bundle("searchset")) if reply == 404 and request.query else outcome(reply)
    )
    ehr.store.edit, first = None, ehr.orders()[0]["id"]
    answer = await proxy.fhir(CREATE, order(), {"Authorization": "second"})
    assert (len(ehr.writes), b"pharmacy" in answer.body, first in str(answer)) == (sent, False, False)


async def test_a_crash_in_the_hold_causes_no_duplicate(ehr, folder):
    async def crash(request):
        proxy.process.kill()
        await proxy.process.wait()

    ehr.on_read, caller = crash, {"Authorization": "Bearer x"}
    async with as_process(ehr.base, folder, "--mode", "enforce", "--hold", "60") as proxy:
        await asyncio.gather(proxy.fhir(CREATE, order(), caller), return_exceptions=True)
    ehr.on_read = None
    async with in_process(ehr.base, folder, mode="enforce", hold=TIMEOUT) as proxy:
        assert ((await proxy.fhir(CREATE, order(), caller)).status, len(ehr.writes)) == (201, 1)


async def test_a_false_424_pages_once_the_order_has_turned_up(proxy, ehr):
    ehr.on_read = lambda request: web.json_response(bundle("searchset")) if request.query else outcome(404)
    write = (await proxy.fhir(CREATE, order())).headers["X-Readback-Id"]
    await proxy.idle()
    ehr.on_read = None
    await proxy.api(f"writes/{write}/recheck", {})
    assert await proxy.states() == ["not_stored retracted", "stored_despite_error open"]
    assert (await proxy.findings())[1]["layer"] == "proxy"


async def test_a_lost_order_that_answered_for_its_retry_pages(proxy, ehr):
    await hang_up_in_the_hold(proxy, ehr, headers={"X-Sandbox-Fault": "lose"}, then=lambda read: outcome(403))
    assert (await proxy.fhir(CREATE, order())).status == 201
    ehr.on_read = None
    await proxy.api(f"writes/{(await proxy.writes())[0]['id']}/recheck", {})
    assert await proxy.states() == ["unverifiable retracted", "withheld_retry open", "not_stored open"]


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
    assert (answer.status, [dose(stored)["value"] for stored in ehr.orders()]) == (200, [5, 2])


async def test_after_a_restart_a_success_stays_acknowledged_and_another_tenant_is_not_answered(ehr, folder):
    async with in_process(ehr.base, folder, mode="enforce", hold=TIMEOUT) as proxy:
        await hang_up_in_the_hold(proxy, ehr, body=order(1))
        await proxy.fhir(CREATE, order(1))
        await hang_up_in_the_hold(proxy, ehr, body=order(2), headers={"X-Tenant": "1"})
        await proxy.idle()
    ehr.on_read = lambda request: outcome(403) if request.headers.get("X-Tenant") == "2" else None
    async with in_process(ehr.base, folder, mode="enforce", hold=TIMEOUT) as proxy:
        await proxy.fhir(CREATE, order(1))
        await proxy.fhir(CREATE, order(2), {"X-Tenant": "2"})
    assert len(ehr.writes) == 4


async def test_a_retry_waits_for_a_check_that_is_slower_than_hold_and_settle(start, ehr):
    proxy, may_read = await start(ehr.base, mode="enforce", hold=0.01), asyncio.Event()

    async def slow(read):
        await may_read.wait()

    ehr.on_read = slow
    assert (await proxy.fhir(CREATE, order(), {"X-Sandbox-Fault": "fail-after-store"})).status == 500
    again = asyncio.create_task(proxy.fhir(CREATE, order()))
    await asyncio.wait([again], timeout=0.3)
    may_read.set()
    assert ((await again).status, len(ehr.writes)) == (201, 1)


async def test_a_recheck_for_a_lost_order_does_not_take_its_retries(start, ehr):
    async def slow_for_the_repeat(request):
        if request.headers.get("X-Correlation-Id") == "again" and ehr.orders():
            await until(lambda: has_looked)

    proxy, has_looked = await start(ehr.base, mode="enforce", hold=TIMEOUT, read_timeout=TIMEOUT), []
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


async def test_a_retry_with_a_new_token_waits_out_the_settle_time_of_an_original_that_could_not_be_read(start, ehr):
    def read(request):
        if request.headers["Authorization"] == "Bearer expired":
            return outcome(401)
        if time.monotonic() - began >= settle and not ehr.orders():  # the server went on with the first
            ehr.seed(order(id="late"), long_ago=False)
        return None

    settle = 0.5
    proxy = await start(ehr.base, mode="enforce", hold=TIMEOUT, settle=settle)
    ehr.on_read, ehr.on_write, began = read, lambda request: outcome(504), time.monotonic()
    await proxy.fhir(CREATE, order(), {"Authorization": "Bearer expired", "X-Readback-Run": "r"})
    repeat = await proxy.fhir(CREATE, order(), {"Authorization": "Bearer renewed", "X-Readback-Run": "r"})
    assert (repeat.status, len(ehr.writes)) == (201, 1)


@pytest.mark.parametrize("how", ["corrected", "put off", "heard through a repeat"])
async def test_a_create_that_follows_a_success_is_meant_after_a_restart_too(ehr, folder, how):
    async with in_process(ehr.base, folder, mode="enforce", hold=TIMEOUT) as first:
        if how == "corrected":
            ehr.on_answer = lambda response: outcome(500)
        elif how == "put off":
            Job(ehr, polls=1)
        else:
            await hang_up_in_the_hold(first, ehr)
        assert (await first.fhir(CREATE, order())).status in (201, 202)
        await first.idle()
    ehr.on_write = ehr.on_answer = None
    async with in_process(ehr.base, folder, mode="enforce", hold=TIMEOUT) as second:
        assert ((await second.fhir(CREATE, order())).status, len(ehr.orders())) == (201, 2)


@pytest.mark.parametrize(("again", "orders"), [("batch", 1), ("create", 2)])
async def test_a_batch_whose_update_failed_is_guarded_after_a_restart(ehr, folder, again, orders):
    ehr.seed(lab(id="l"))
    stale = entry(lab(id="l", priority="stat"), "PUT", "ServiceRequest/l", ifMatch='W/"9"')
    batch = bundle("batch", entry(order()), stale)
    async with in_process(ehr.base, folder, mode="enforce", hold=TIMEOUT) as first:
        await first.fhir("POST", batch)
        assert await first.verdicts() == ["confirmed", "rejected"]
    async with in_process(ehr.base, folder, mode="enforce", hold=TIMEOUT) as second:
        await second.fhir(*(("POST", batch) if again == "batch" else (CREATE, order())))
    assert len(ehr.orders()) == orders


def hidden(request):
    return web.json_response(bundle("searchset")) if request.query else outcome(404)


async def test_an_order_that_was_stopped_is_placed_again_although_reads_still_show_it_active(start, ehr):
    proxy = await start(ehr.base, mode="enforce", hold=0.2, settle=3600)
    ehr.on_read, ehr.on_answer = hidden, lambda response: outcome(504)
    await proxy.fhir(CREATE, order())
    [first], ehr.on_answer = ehr.orders(), None
    ehr.on_read = lambda request: web.json_response(
        bundle("searchset", {"resource": first}) if request.query else first
    )
    await proxy.fhir(f"PUT MedicationRequest/{first['id']}", first | {"status": "stopped"})
    await proxy.fhir(CREATE, order())
    assert [stored["status"] for stored in ehr.orders()] == ["stopped", "active"]


@pytest.mark.parametrize(("sees_it", "sent"), [(True, 1), (False, 2)], ids=["renewed", "another tenant"])
async def test_another_token_waits_until_a_lagging_order_shows_whose_it_is(start, ehr, sees_it, sent):
    proxy = await start(ehr.base, mode="enforce", hold=TIMEOUT, settle=TIMEOUT)
    await hang_up_in_the_hold(proxy, ehr, headers={"Authorization": "first"}, then=hidden)
    again = asyncio.create_task(proxy.fhir(CREATE, order(), {"Authorization": "second"}))
    await until(lambda: sum(request.headers["Authorization"] == "second" for request in ehr.requests) > 6)
    ehr.on_read = lambda r: (
        None if sees_it or len(ehr.writes) > 1 or r.headers["Authorization"] == "first" else hidden(r)
    )
    assert ((await again).status, len(ehr.writes)) == (201, sent)


async def test_an_original_whose_retry_was_answered_before_it_raises_no_page(proxy, ehr):
    async def only_after_the_retry(response):
        first.cancel()
        await until(lambda: answers)

    ehr.on_answer, answers, first = only_after_the_retry, [], asyncio.create_task(proxy.fhir(CREATE, order()))
    await until(first.cancelled)
    answers.append((await proxy.fhir(CREATE, order())).status)
    assert (answers, await proxy.alarms(), await proxy.verdicts()) == (
        [201],
        ["warning withheld_retry"],
        ["confirmed", "no_effect"],
    )


async def test_a_forwarded_retry_pages_nobody_once_the_original_proves_absent(start, ehr, monkeypatch):
    monkeypatch.setattr(retries, "may_wait", lambda *_: False)
    proxy, ehr.on_write = await start(ehr.base, mode="enforce", hold=TIMEOUT, settle=1), lambda request: outcome(504)
    ehr.on_read = lambda request: outcome(403) if request.headers["Authorization"] == "write-only" else None
    await proxy.fhir(CREATE, order(), {"Authorization": "write-only"})
    ehr.on_write = None
    assert (await proxy.fhir(CREATE, order(), {"Authorization": "renewed"})).status == 201
    assert await proxy.alarms() == ["warning unverifiable"]


@pytest.mark.parametrize(("elapsed", "held"), [(0, 3), (1.5, 3), (2.5, 2), (9, 0)])
def test_the_hold_is_shorter_where_the_answer_was_slow(elapsed, held):
    assert schedule.hold_after(elapsed, 3) == held


async def test_a_success_that_a_failing_disk_did_not_record_is_not_taken_for_a_missed_one(ehr, folder, monkeypatch):
    def full(store, batch):
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch, pytest.raises(Problem, match="lost"):  # noqa: PT012
        ehr.on_write = lambda request: patch.setattr(Store, "commit", full)
        async with in_process(ehr.base, folder, mode="enforce", hold=TIMEOUT, ledger_timeout=0.5) as first:
            assert (await first.fhir(CREATE, order())).status == 201
    ehr.on_write = None
    async with in_process(ehr.base, folder, mode="enforce", hold=0.5) as second:
        await second.fhir(CREATE, order())
        assert (len(ehr.orders()), await second.alarms()) == (2, ["critical duplicate_order"])


async def test_a_stored_entry_is_withheld_although_a_lost_one_is_for_the_same_drug(proxy, ehr):
    taper = bundle("batch", entry(order(10)), entry(order(5)))
    ehr.on_write = lambda request: ehr.seed(order(5, id="second"), long_ago=False) or outcome(504)
    await proxy.fhir("POST", taper)
    await proxy.idle()
    ehr.on_write = None
    await proxy.fhir("POST", taper)
    assert sorted(dose(stored)["value"] for stored in ehr.orders()) == [5, 10]


async def test_a_retry_waits_for_a_server_that_hangs(start, ehr):
    proxy, goes_on = await start(ehr.base, mode="enforce", hold=0.01, read_timeout=0.05), asyncio.Event()

    async def hang(request):
        await goes_on.wait()

    ehr.on_read, ehr.on_answer = hang, lambda response: outcome(504)
    await proxy.fhir(CREATE, order())
    await proxy.idle()
    reads, again = len(ehr.reads), asyncio.create_task(proxy.fhir(CREATE, order()))
    await until(lambda: len(ehr.reads) > reads + 2 or again.done())
    goes_on.set()
    assert ((await again).status, len(ehr.writes)) == (201, 1)
