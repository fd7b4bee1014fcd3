"""Following, through the running proxy."""

import asyncio
import copy

import pytest

from readback_proxy.ledger.queries.orders import overdue
from support.fhir import STOP, bundle, entry, order
from support.product import in_process, until
from support.servers import outcome

CREATE, PATCH = "POST MedicationRequest", {"Content-Type": "application/json-patch+json"}
NEVER = (86400,)  # Within a test, only the look at the settle time comes by itself.


async def orders(proxy):
    await proxy.idle()
    return await proxy.items("orders")


async def outcomes(proxy):
    return [one["outcome"] for one in await orders(proxy)]


async def until_read(proxy):
    async def are_read():
        return all(one["last_read"] for one in await orders(proxy))

    await until(are_read)


async def look(proxy):
    for one in await orders(proxy):
        assert (await proxy.api(f"writes/{one['id']}/recheck", {})).status == 200


def clinician(ehr, name, **changes):
    ehr.store.put("MedicationRequest", name, copy.deepcopy(ehr.store.current("MedicationRequest", name)) | changes)


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("none", "active"),
        ("reject", "not_placed"),
        ("lose", "not_placed"),
        ("tenfold", "edited"),
        ("fail-after-store", "active"),
        ("write-only", "unknown"),
    ],
)
async def test_each_verdict_begins_an_order(proxy, fault, expected):
    await proxy.fhir(CREATE, order(), {"X-Sandbox-Fault": fault, "X-Readback-Run": "r"})
    [write], [placed] = await proxy.writes(), await proxy.items("orders?run=r&patient=ada-quill")
    assert (placed["id"], placed["outcome"], placed["source"]) == (write["id"], expected, "fhir")
    assert [(one["path"], one["stored"]) for one in placed["differences"]] == [("dose", "50 mg")] * (fault == "tenfold")


async def test_a_lost_order_that_turns_up_is_followed(start, ehr):
    proxy = await start(ehr.base, follow=NEVER)
    name = (await proxy.fhir(CREATE, order(), {"X-Sandbox-Fault": "lose"})).json["id"]
    assert await outcomes(proxy) == ["not_placed"]
    ehr.seed(order(id=name), long_ago=False)
    await look(proxy)
    await until_read(proxy)
    assert [step["outcome"] for step in (await orders(proxy))[0]["history"]] == ["not_placed", "active"]


@pytest.mark.parametrize("how", ["PUT", "PATCH", "DELETE"])
async def test_an_order_that_the_agent_ends_at_once_is_one_order_and_completed(start, ehr, how):
    proxy = await start(ehr.base, follow=NEVER, settle=3600)
    name = (await proxy.fhir(CREATE, order())).json["id"]
    body = {"PUT": order(id=name, status="stopped"), "PATCH": STOP}.get(how)
    await proxy.fhir(f"{how} MedicationRequest/{name}", body, PATCH if how == "PATCH" else {})
    await look(proxy)
    assert (await outcomes(proxy), await proxy.alarms()) == (["completed"], [])


async def test_a_stop_whose_answer_is_still_on_its_way_is_not_taken_for_someone_elses(start, ehr):
    proxy, answer = await start(ehr.base, follow=NEVER, settle=3600), asyncio.Event()
    name = (await proxy.fhir(CREATE, order())).json["id"]
    [placed] = await orders(proxy)

    async def held(response):
        await answer.wait()

    ehr.on_answer = held
    stopping = asyncio.create_task(proxy.fhir(f"PATCH MedicationRequest/{name}", STOP, PATCH))
    await until(lambda: ehr.orders()[0]["status"] == "stopped")
    await proxy.api(f"writes/{placed['id']}/recheck", {})
    answer.set()
    await stopping
    assert (await outcomes(proxy), await proxy.alarms()) == (["completed"], [])


async def test_the_stat_drafts_of_a_bundle_take_one_search_and_page_once_until_all_are_signed(start, ehr):
    proxy = await start(ehr.base, follow=NEVER, settle=3600, sign_within=0.01)
    await proxy.fhir("POST", bundle("batch", *(entry(order(mg, status="draft", priority="stat")) for mg in (1, 2))))
    await until_read(proxy)
    assert await proxy.states() == ["order_unsigned open"]
    for draft, state in zip(ehr.orders(), ("open", "resolved"), strict=True):
        clinician(ehr, draft["id"], status="active")
        await look(proxy)
        assert await proxy.states() == [f"order_unsigned {state}"]


async def test_each_write_to_an_order_can_page(start, ehr):
    proxy = await start(ehr.base, follow=NEVER, settle=3600)
    name = (await proxy.fhir(CREATE, order())).json["id"]
    for count in (1, 2):
        await proxy.idle()
        clinician(ehr, name, status="cancelled")
        await look(proxy)
        pages = await proxy.items("findings?kind=order_withdrawn&state=open")
        assert (len(pages), len(await proxy.items("findings?kind=order_withdrawn"))) == (1, count)
        assert (await proxy.api(f"findings/{pages[0]['id']}/resolve", {"by": "me", "reason": "seen"})).status == 200
        await proxy.fhir(f"GET MedicationRequest/{name}")
        await proxy.fhir(f"PUT MedicationRequest/{name}", order(id=name))


@pytest.mark.parametrize("has_own", [True, False], ids=["its own credential", "none"])
async def test_following_goes_on_after_a_restart_with(ehr, folder, tmp_path, has_own):
    (token := tmp_path / "token").write_text("readbacks-own-token")
    own = {"read_token_file": token} if has_own else {}
    ehr.on_read = lambda request: None if "Authorization" in request.headers else outcome(401)
    async with in_process(ehr.base, folder, follow=NEVER, **own) as proxy:
        await proxy.sidecar.services.later_looks.stop()
        await proxy.fhir(CREATE, order(status="draft"), {"Authorization": "Bearer the-agents-token"})
        assert await outcomes(proxy) == ["unsigned"]
    clinician(ehr, ehr.orders()[0]["id"], status="active")
    async with in_process(ehr.base, folder, follow=NEVER, **own) as proxy:

        async def has_changed():
            return await outcomes(proxy) != ["unsigned"]

        await until(has_changed)
        assert await outcomes(proxy) == ["active" if has_own else "unknown"]
        if not has_own:
            assert "credential" in (await orders(proxy))[0]["reason"]
            await proxy.fhir("GET MedicationRequest?patient=ada-quill", None, {"Authorization": "Bearer a-newer-token"})
            await look(proxy)
            assert await outcomes(proxy) == ["active"]


@pytest.mark.logs_an_exception
async def test_a_look_that_fails_is_made_again_and_a_stat_draft_warns_meanwhile(start, ehr, monkeypatch):
    proxy = await start(ehr.base, follow=NEVER, settle=3600, sign_within=0.01)
    with monkeypatch.context() as patch:
        patch.setattr("readback_rules.following.candidates.read_chart", None)
        await proxy.fhir(CREATE, order(status="draft", priority="stat"))
        await until(proxy.alarms)
        assert (await outcomes(proxy), await proxy.alarms()) == (["unknown"], ["warning unverifiable"])

    async def has_paged():
        return "critical order_unsigned" in await proxy.alarms()

    await until(has_paged)


async def test_a_caller_whom_the_server_has_told_to_wait_does_not_hold_up_anothers_page(start, ehr, monkeypatch):
    monkeypatch.setattr("readback_rules.verdicts.schedule.MAX_RETRY_AFTER", 3600)
    proxy = await start(ehr.base, follow=NEVER, settle=3600, sign_within=0.01)
    await proxy.fhir(CREATE, order(), {"Authorization": "Bearer of-a-greedy-caller"})
    await proxy.idle()

    def limited(request):
        if "greedy" in request.headers["Authorization"]:
            (refusal := outcome(429)).headers["Retry-After"] = "3600"
            return refusal
        return None

    ehr.on_read = limited
    await look(proxy)
    [first] = await orders(proxy)

    async def was_tried_again():
        return (await orders(proxy))[0]["next_read"] != first["next_read"]

    await until(was_tried_again)
    stat = order(status="draft", priority="stat", subject={"reference": "Patient/next-bed"})
    await proxy.fhir(CREATE, stat, {"Authorization": "Bearer of-another-caller"})
    await until(proxy.alarms)
    assert (await outcomes(proxy), await proxy.alarms()) == (["unknown", "unsigned"], ["critical order_unsigned"])


@pytest.mark.logs_an_exception
async def test_an_order_that_cannot_be_loaded_does_not_stop_the_following_of_others(start, ehr, monkeypatch):
    monkeypatch.setattr("readback_proxy.following.follower._AFTER_A_FAILURE", 0.05)
    monkeypatch.setattr("readback_proxy.ledger.queries.orders.overdue", lambda *args: ["lost", *overdue(*args)])
    proxy = await start(ehr.base, follow=NEVER, settle=3600, sign_within=0.01)
    await proxy.fhir(CREATE, order(status="draft", priority="stat"))
    assert await until(proxy.alarms) == ["critical order_unsigned"]


async def test_an_erased_order_is_followed_no_further_and_nothing_of_it_comes_back(start, ehr):
    proxy = await start(ehr.base, follow=NEVER)
    name = (await proxy.fhir(CREATE, order(status="draft"))).json["id"]
    await until_read(proxy)
    clinician(ehr, name, status="active")
    await look(proxy)
    assert (await proxy.api("ledger/erase", {"patient": "ada-quill", "by": "me", "reason": "asked"})).json["erased"]
    await look(proxy)
    [erased] = await orders(proxy)
    assert (erased["patient"], erased["description"], erased["next_read"]) == (None, "(erased)", None)
    assert [word for word in (b"ada-quill", b"warfarin") if word in proxy.bytes_on_disk()] == []


@pytest.mark.parametrize(("again", "is_counted"), [(order(), True), (order(10), False)], ids=["the same", "another"])
async def test_an_order_that_is_retracted_and_placed_for_another_patient_is_counted(
    start, ehr, monkeypatch, again, is_counted
):
    proxy = await start(ehr.base, follow=NEVER, settle=3600)
    name = (await proxy.fhir(CREATE, order())).json["id"]
    await proxy.fhir(f"PATCH MedicationRequest/{name}", STOP, PATCH)
    await proxy.fhir(CREATE, again | {"subject": {"reference": "Patient/next-bed"}})
    monkeypatch.setattr("readback_rules.following.times.is_time_to_look_for_a_reorder", lambda one, now: one.has_ended)
    await look(proxy)
    milestones = proxy.sidecar.services.reader.column("SELECT milestones FROM orders ORDER BY position")
    assert ["reordered" in one for one in milestones] == [is_counted, False]


async def test_an_order_is_first_looked_for_with_its_own_token_since_another_may_see_another_record(start, ehr):
    proxy, tenants = await start(ehr.base, follow=NEVER, settle=3600), {}

    def as_its_tenant(request):
        ehr.store = tenants.setdefault(request.headers["Authorization"], type(ehr.store)())

    ehr.on_read = ehr.on_write = as_its_tenant
    for amount, token in ((1, "of-one-tenant"), (2, "of-another")):
        await proxy.fhir(CREATE, order(amount), {"Authorization": f"Bearer {token}"})
        await proxy.idle()
    await look(proxy)
    assert (await outcomes(proxy), await proxy.alarms()) == (["active", "active"], [])


@pytest.mark.parametrize("is_the_agents", [True, False], ids=["the agent's", "someone else's"])
async def test_a_stop_just_before_a_write_is_collateral_unless_it_is(start, ehr, is_the_agents):
    proxy = await start(ehr.base, follow=NEVER)
    await proxy.sidecar.services.later_looks.stop()
    ehr.seed(order(1, id="old"))
    if is_the_agents:
        await proxy.fhir("PATCH MedicationRequest/old", STOP, PATCH)
    else:
        clinician(ehr, "old", status="stopped")
    name = (await proxy.fhir(CREATE, order(2))).json["id"]
    await proxy.idle()
    old, new = (ehr.store.current("MedicationRequest", one)["meta"] for one in ("old", name))
    old["lastUpdated"] = new["lastUpdated"]
    await proxy.sidecar.services.follower.recheck([(await orders(proxy))[-1]["id"]])
    assert await proxy.alarms() == ([] if is_the_agents else ["warning collateral_change"])


async def test_while_writes_are_being_checked_only_one_chart_is_searched_at_a_time(start, ehr, monkeypatch):
    monkeypatch.setattr("readback_proxy.checks.reads._BUSY_FOR", 3600)
    proxy, searching, counts = await start(ehr.base, follow=NEVER), set(), []

    async def slow_search(request):
        if "patient" in request.query:
            searching.add(request.path_qs)
            await asyncio.sleep(0.02)
            counts.append(len(searching))
            searching.remove(request.path_qs)

    ehr.on_read = slow_search
    await proxy.fhir("POST", bundle("batch", *(entry(order(subject={"reference": f"Patient/{n}"})) for n in range(6))))
    await until_read(proxy)
    assert counts == [1] * 6
