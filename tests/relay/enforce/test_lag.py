"""Enforce mode answers 424 only where it knows how long the server lags."""

import asyncio
import subprocess
import time

import pytest
from aiohttp import web

from readback_rules.events import Lag, Profile
from readback_rules.fhir.values import iso
from readback_rules.verdicts import lag
from support.fhir import STOP, bundle, entry, order
from support.product import TIMEOUT, in_process, readback, until
from support.servers import outcome

CREATE, LOSE = "POST MedicationRequest", {"X-Sandbox-Fault": "lose"}
NOW = 1_800_000_000


@pytest.fixture(autouse=True)
def short_times(monkeypatch):
    for name, value in {"USUAL_SETTLE": 0.3, "MIN_BOUND": 0.1, "ENOUGH_WRITES": 3, "PROMPT": TIMEOUT}.items():
        monkeypatch.setattr(lag, name, value)


def hidden(request):
    return web.json_response(bundle("searchset")) if request.query else outcome(404)


async def teach(proxy, first=10):
    for mg in range(first, first + lag.ENOUGH_WRITES):
        await proxy.fhir(CREATE, order(mg))
    await proxy.idle()


async def test_a_lost_order_pages_and_its_answer_passes_until_the_lag_is_known(start, ehr):
    proxy = await start(ehr.base, mode="enforce", settle=None, hold=TIMEOUT)
    assert (await proxy.fhir(CREATE, order(1), LOSE)).status == 201
    assert (await proxy.alarms(), await proxy.metric("corrects_lost_writes")) == (["critical not_stored"], 0)
    await teach(proxy)
    assert ((await proxy.fhir(CREATE, order(2), LOSE)).status, await proxy.metric("corrects_lost_writes")) == (424, 1)


async def test_the_lag_is_learnt_in_observe_mode_and_kept_for_its_upstream_alone(ehr, folder):
    async with in_process(ehr.base, folder, settle=None) as proxy:
        await teach(proxy)
    shown = (await readback("profile", "--json", "--data-dir", folder)).json["items"]
    assert [(one["upstream"], one["read"]["writes"]) for one in shown] == [(ehr.base, 3)]
    for base, status in ((ehr.base, 424), (ehr.base.replace("127.0.0.1", "localhost"), 201)):
        async with in_process(base, folder, mode="enforce", settle=None, hold=TIMEOUT) as proxy:
            assert (await proxy.fhir(CREATE, order(status), LOSE)).status == status


async def test_quick_reads_by_id_say_nothing_of_a_write_that_only_a_search_can_find(start, ehr):
    proxy = await start(ehr.base, mode="enforce", settle=None, hold=TIMEOUT)
    await teach(proxy)
    ehr.on_answer = lambda response: web.Response(status=201)
    assert (await proxy.fhir(CREATE, order(), LOSE)).status == 201


async def test_quick_writes_do_not_count_while_an_earlier_one_has_not_shown(start, ehr, monkeypatch):
    monkeypatch.setattr(lag, "USUAL_SETTLE", TIMEOUT)
    proxy, ehr.on_read = await start(ehr.base, settle=None), lambda r: hidden(r) if "X-Slow" in r.headers else None
    await proxy.fhir(CREATE, order(), {"X-Slow": "1"})
    await until(lambda: len(ehr.reads) > 2)
    for mg in range(10, 15):
        await proxy.fhir(CREATE, order(mg))
    await until(lambda: proxy.sidecar.services.servers[""].checker.pending == 1)
    assert proxy.sidecar.config.profile.read.writes == 0
    ehr.on_read = None
    await proxy.idle()
    assert (await proxy.metric("server_lag_seconds") > 0, proxy.sidecar.config.profile.read.writes) == (True, 3)


async def test_a_bundle_counts_as_one_write(start, ehr):
    proxy = await start(ehr.base, mode="enforce", settle=None, hold=TIMEOUT)
    await proxy.fhir("POST", bundle("batch", *(entry(order(mg)) for mg in range(10, 20))))
    assert (await proxy.fhir(CREATE, order(), LOSE)).status == 201


async def test_an_order_that_is_missing_again_after_its_424_gets_no_second_one(start, ehr):
    proxy = await start(ehr.base, mode="enforce", settle=None, hold=TIMEOUT)
    await teach(proxy)
    assert [(await proxy.fhir(CREATE, order(), LOSE)).status for _ in range(2)] == [424, 201]


@pytest.mark.parametrize("write", ["PATCH", "DELETE"])
async def test_a_lost_stop_that_someone_then_makes_has_not_turned_up(start, ehr, write):
    proxy = await start(ehr.base, mode="enforce", hold=TIMEOUT)
    ehr.seed(order(id="o1"))
    answer = await proxy.fhir(f"{write} MedicationRequest/o1", STOP if write == "PATCH" else None, LOSE)
    await proxy.idle()
    if stopped := ehr.store.put(
        "MedicationRequest", "o1", order(status="stopped") if write == "PATCH" else None
    ).resource:
        stopped["meta"]["lastUpdated"] = iso(time.time() + 8)
    await proxy.api(f"writes/{answer.headers['X-Readback-Id']}/recheck", {})
    assert (answer.status, await proxy.states()) == (424, ["not_stored resolved"])
    assert await proxy.metric("corrects_lost_writes") == 1


@pytest.mark.parametrize("settle", [None, 0.1])
async def test_an_order_that_turns_up_after_a_424_stops_them_until_the_lag_is_learnt_anew(ehr, folder, settle):
    given = {"mode": "enforce", "settle": settle, "hold": TIMEOUT}
    async with in_process(ehr.base, folder, later_looks=(0.05,), **given) as proxy:
        await teach(proxy)
        ehr.on_read = hidden
        assert (await proxy.fhir(CREATE, order(1))).status == 424
        ehr.on_read = None
        await until(lambda: proxy.metric("wrong_424s_total"))
    async with in_process(ehr.base, folder, **given) as proxy:
        assert (await proxy.fhir(CREATE, order(2), LOSE)).status == 201
        await teach(proxy, 20)
        assert (await proxy.fhir(CREATE, order(3), LOSE)).status == 424


@pytest.mark.parametrize(("write", "body", "reads"), [(CREATE, order(), 3), ("PATCH MedicationRequest/o1", STOP, 2)])
async def test_the_reads_that_decide_a_424_do_not_wait_for_each_other(start, ehr, write, body, reads):
    proxy, together = await start(ehr.base, mode="enforce", settle=2, hold=TIMEOUT), []

    async def slow(request):
        together.append(request)
        await asyncio.sleep(0.3)
        most.append(len(together))
        together.remove(request)

    ehr.seed(order(7, id="o1"))
    ehr.on_read, most = slow, []
    assert ((await proxy.fhir(write, body, LOSE)).status, max(most)) == (424, reads)


@pytest.mark.parametrize(
    ("profile", "chosen", "bound", "settle"),
    [
        (Profile(), None, None, 0.3),
        (Profile(), 2, 2, 2),
        (Profile(Lag(3, 6, NOW)), None, 12, 12),
        (Profile(Lag(3, 600, NOW)), None, 1200, lag.MAX_SETTLE),
        (Profile(Lag(0, 6, NOW), too_short=2), 2, None, 2),
        (Profile(Lag(3, 6, NOW), too_short=2), 2, 12, 2),
        (Profile(Lag(0, 6, NOW), too_short=2), 8, 8, 8),
    ],
)
def test_the_times_follow_from_the_profile_and_the_operators_choice(profile, chosen, bound, settle):
    assert (lag.bound(profile, "read", chosen), lag.settle(profile, chosen)) == (bound, settle)


@pytest.mark.parametrize(("days", "learnt"), [(29, (3, 6)), (31, (1, 0))])
def test_a_long_lag_that_does_not_come_again_is_learnt_anew(days, learnt):
    after = lag.after_a_write(Profile(Lag(3, 6, NOW)), "read", 0, True, NOW + days * 86400).read
    assert (after.writes, after.longest) == learnt


async def test_the_profile_outlasts_a_ledger_that_was_emptied(ehr, folder):
    async with in_process(ehr.base, folder, settle=None) as proxy:
        await teach(proxy)
        subprocess.run(["truncate", "--size=0", folder / "ledger.sqlite3"], check=True)
        await until(lambda: proxy.metric("ledger_last_gap_timestamp_seconds"))
        await proxy.idle()
    async with in_process(ehr.base, folder, mode="enforce", settle=None) as proxy:
        assert await proxy.metric("corrects_lost_writes") == 1
