"""A misreport that a second fault, or the next write, could hide."""

import asyncio
import copy
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from aiohttp import web

from readback_proxy.sandbox.store import MemoryStore
from readback_rules.fhir import bodies
from support.fhir import STOP, bundle, concept, dosage, edited, entry, lab, order
from support.product import TIMEOUT, until
from support.servers import outcome

ORDER = "MedicationRequest/o1"
LOSE = {"X-Sandbox-Fault": "lose"}


def as_json(content):
    return web.Response(body=bodies.dump(content), content_type="application/fhir+json")


def no_prior_state(ehr):
    return lambda request: outcome(403) if not ehr.writes and "_history" not in request.path else None


def with_opaque_versions(ehr):
    """As servers whose versions are no numbers: nothing but the history shows their order."""
    held = [copy.deepcopy(ehr.orders()[0])]
    held[0]["meta"]["versionId"] = "first"

    def add(resource):
        stamp = {"versionId": uuid.uuid4().hex, "lastUpdated": f"2099-01-01T00:00:0{len(held)}.5Z"}
        held.append(resource | {"meta": stamp})
        return held[-1]

    def read(request):
        if request.path.endswith("_history"):
            return as_json(bundle("history", *({"resource": version} for version in held)))
        return as_json(next((one for one in held if one["meta"]["versionId"] in request.path), held[-1]))

    ehr.on_read = read
    return add


@pytest.mark.parametrize("is_the_patchs", [True, False])
async def test_a_patch_answers_for_what_changed_beside_it_in_its_own_version(proxy, ehr, is_the_patchs):
    ehr.seed(order(id="o1"))
    add = with_opaque_versions(ehr)

    def patch(request):
        if not is_the_patchs:
            add(order(50, id="o1"))
        return as_json(add(order(50, id="o1", status="stopped")))

    ehr.on_write = patch
    await proxy.fhir(f"PATCH {ORDER}", STOP)
    assert await proxy.alarms() == ["critical altered"] * is_the_patchs


@pytest.mark.parametrize("names_a_version", [True, False])
async def test_a_patchs_damage_shows_without_the_prior_state(proxy, ehr, names_a_version):
    ehr.seed(order(id="o1"))
    ehr.on_read, ehr.on_answer = no_prior_state(ehr), lambda response: None if names_a_version else web.Response()
    await proxy.fhir(f"PATCH {ORDER}", STOP, {"X-Sandbox-Fault": "tenfold"})
    assert await proxy.alarms() == ["critical altered"]


@pytest.mark.parametrize(
    ("edit", "alarms"), [(lambda r: r.pop("note"), ["warning altered"]), (lambda r: r.update(authoredOn="2027"), [])]
)
async def test_a_patch_may_not_lose_a_note_but_a_server_may_date_its_work(proxy, ehr, edit, alarms):
    ehr.seed(order(id="o1", note=[{"text": "x"}], authoredOn="2026"))
    ehr.store.edit = edit
    await proxy.fhir(f"PATCH {ORDER}", STOP)
    assert await proxy.alarms() == alarms


@pytest.mark.parametrize("method", ["PUT", "PATCH", "DELETE"])
async def test_a_gateways_404_shows_no_absence_of_a_change(proxy, ehr, method):
    ehr.seed(order(id="o1"))
    ehr.on_read = lambda request: web.Response(status=404, text="no route")
    await proxy.fhir(f"{method} {ORDER}", {"PUT": order(7, id="o1"), "PATCH": STOP}.get(method))
    assert await proxy.verdicts() == ["unverifiable"]


async def test_a_servers_own_bare_404_shows_absence(proxy, ehr):
    ehr.on_read = lambda request: None if request.query else web.Response(status=404)
    await proxy.fhir(f"PUT {ORDER}", order(id="o1"), LOSE)
    assert await proxy.verdicts() == ["not_stored"]


@pytest.mark.parametrize(("status", "alarms"), [(200, ["not_stored open"]), (500, [])])
async def test_a_cache_is_not_believed_where_the_answer_names_no_version(proxy, ehr, status, alarms):
    ehr.seed(order(id="o1"))

    def roll_back(request):
        cached = MemoryStore().put("MedicationRequest", "o1", order(7, id="o1")).resource
        cached["meta"]["versionId"] = "2"
        ehr.on_read = lambda request: as_json(cached) if request.path.endswith(ORDER) else None
        return web.Response(status=status)

    ehr.on_write = roll_back
    await proxy.fhir(f"PUT {ORDER}", order(7, id="o1"))
    [write] = await proxy.writes()
    await proxy.api(f"writes/{write['id']}/recheck", {})
    assert (write["verdict"], await proxy.states()) == ("not_stored" if alarms else "rejected", alarms)


async def test_a_conditional_reference_left_as_it_was_puts_the_order_in_no_chart(proxy, ehr):
    nobody = {"subject": {"reference": "Patient?identifier=a"}}
    ehr.seed({"resourceType": "Patient", "id": "a", "identifier": [{"value": "a"}]})
    ehr.store.edit = lambda resource: resource.update(nobody)
    await proxy.fhir("POST", bundle("transaction", entry(order(**nobody))))
    assert await proxy.alarms() == ["critical altered"]


@pytest.mark.parametrize(("number", "alarms"), [("a", []), ("b", ["critical altered"])])
async def test_a_conditional_reference_may_be_stored_as_the_number_that_it_asks_for(proxy, ehr, number, alarms):
    ehr.seed({"resourceType": "Patient", "id": "a", "identifier": [{"system": "urn:mrn", "value": "a"}]})
    ehr.store.edit = lambda resource: resource.update(subject={"identifier": {"system": "urn:mrn", "value": number}})
    await proxy.fhir("POST", bundle("transaction", entry(order(subject={"reference": "Patient?identifier=urn:mrn|a"}))))
    assert await proxy.alarms() == alarms


async def test_a_search_that_is_cut_off_with_no_next_page_shows_no_absence(proxy, ehr):
    others = ({"resource": order(mg, id=f"o{mg}", meta={"lastUpdated": "2026-01-05T09:30:00Z"})} for mg in range(20))
    page = bundle("searchset", *others) | {"total": 21}
    ehr.on_read = lambda request: as_json(page)
    await proxy.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": "fail-after-store"})
    assert await proxy.verdicts() == ["unverifiable"]


async def test_a_refused_delete_is_in_doubt_if_nothing_is_there_and_no_prior_state(proxy, ehr):
    ehr.seed(order(id="o1"))
    ehr.on_read, ehr.on_answer = lambda request: outcome(404 if ehr.writes else 403), lambda response: outcome(409)
    await proxy.fhir(f"DELETE {ORDER}")
    assert await proxy.verdicts() == ["unverifiable"]


@pytest.mark.parametrize(
    ("first", "second", "status", "verdicts"),
    [
        (("PUT", order(7, id="o1")), ("PUT", order(9, id="o1")), 409, ["stored_despite_error", "confirmed"]),
        (("DELETE", None), ("DELETE", None), 503, ["stored_despite_error", "no_effect"]),
    ],
    ids=["update", "delete"],
)
async def test_the_next_write_hides_no_write_stored_despite_an_error(proxy, ehr, first, second, status, verdicts):
    async def after_both(request):
        if len(ehr.reads) == 2:
            await until(lambda: len(ehr.writes) == 2)

    ehr.seed(order(id="o1"))
    ehr.on_read, ehr.on_answer = after_both, lambda response: outcome(status) if len(ehr.writes) == 1 else None
    await proxy.fhir(f"{first[0]} {ORDER}", first[1])
    await until(lambda: len(ehr.reads) == 2)
    await proxy.fhir(f"{second[0]} {ORDER}", second[1])
    assert await proxy.verdicts() == verdicts


async def test_a_refusal_gets_a_recheck_after_the_settle_time(start, ehr):
    async def is_revised():
        return await proxy.alarms() == ["critical stored_despite_error"]

    proxy = await start(ehr.base, settle=0.2)
    ehr.on_read = lambda request: as_json(bundle("searchset")) if len(ehr.reads) == 1 else None
    ehr.on_answer = lambda response: outcome(409)
    await proxy.fhir("POST MedicationRequest", order())
    await until(is_revised)
    [write] = await proxy.writes()
    judged = (await proxy.api(f"writes/{write['id']}")).json["verdicts"]
    assert [one["verdict"] for one in judged] == ["rejected", "stored_despite_error"]


async def test_a_lagging_prior_state_does_not_make_a_create_the_work_of_a_failed_update(proxy, ehr):
    created = (await proxy.fhir("POST MedicationRequest", order())).json
    await proxy.idle()
    ehr.on_read, ehr.on_write = lambda request: outcome(404) if len(ehr.writes) == 1 else None, lambda _: outcome(503)
    await proxy.fhir(f"PUT MedicationRequest/{created['id']}", order(7, id=created["id"]))
    assert "critical stored_despite_error" not in await proxy.alarms()


async def test_a_version_from_before_a_lost_change_does_not_confirm_it(proxy, ehr):
    ehr.seed(order(id="o1", status="stopped"), order(id="o1"))
    ehr.on_read, ehr.on_write = no_prior_state(ehr), lambda request: web.Response()
    await proxy.fhir(f"PATCH {ORDER}", STOP)
    assert await proxy.verdicts() == ["not_stored"]


async def test_a_local_code_beside_the_routes_hides_no_duplicate(proxy):
    route = concept("http://snomed.info/sct", "26643006")
    for codings in (route["coding"], [*route["coding"], {"system": "urn:example:routes", "code": "PO"}]):
        duplicate = edited(order(), lambda r, codings=codings: dosage(r).update(route={"coding": codings}))
        await proxy.fhir("POST MedicationRequest", duplicate)
    assert await proxy.alarms() == ["critical duplicate_order"]


async def test_a_failed_delete_is_not_blamed_for_what_a_cache_forgot(proxy, ehr):
    created = (await proxy.fhir("POST MedicationRequest", order(), LOSE)).json
    await proxy.idle()
    cached = MemoryStore().put("MedicationRequest", created["id"], order()).resource
    ehr.on_read = lambda request: as_json(cached) if len(ehr.writes) == 1 and not request.query else None
    ehr.on_write = lambda request: outcome(503)
    cached["meta"]["lastUpdated"] = "2099-01-01T00:00:00Z"  # so that it is young on a slow machine too
    await proxy.fhir(f"DELETE MedicationRequest/{created['id']}")
    assert "critical stored_despite_error" not in await proxy.alarms()


@pytest.mark.parametrize("comes_first", [True, False])
async def test_an_equivalent_order_from_the_same_moment_does_not_hide_a_misreport(proxy, ehr, comes_first):
    duplicate = order(id="theirs", authoredOn="2026-03-02")
    if comes_first:
        ehr.seed(duplicate, long_ago=False)
        await asyncio.sleep(0.02)
    ehr.on_answer = lambda response: (
        (not comes_first and ehr.seed(duplicate, long_ago=False)) or web.Response(status=201)
    )
    fault = {"X-Sandbox-Fault": "lose" if comes_first else "tenfold"}
    await proxy.fhir("POST MedicationRequest", order(authoredOn="2026-03-01"), fault)
    assert await proxy.verdicts() in (["unverifiable"], ["not_stored"] * comes_first)


async def test_a_changed_instruction_is_no_other_patient(proxy, ehr):
    ehr.store.edit, ehr.on_answer = lambda r: r.update(patientInstruction="?"), lambda _: web.Response(status=201)
    await proxy.fhir("POST ServiceRequest", lab(patientInstruction="Nüchtern"))
    assert await proxy.verdicts() == ["altered"]


async def test_a_failed_create_does_not_take_what_a_slower_one_stored(proxy, ehr):
    async def fail(request):
        if "X-Correlation-Id" not in request.headers:
            await until(ehr.orders)
            return outcome(503)
        await until(lambda: len(ehr.writes) == 2)
        return None

    async def hold_up(request):
        async def is_other_judged():
            return {write["verdict"] for write in await proxy.items("writes")} != {"pending"}

        if "X-Correlation-Id" in request.headers:
            await until(is_other_judged)

    ehr.on_write, ehr.on_read, ehr.on_answer = fail, hold_up, lambda response: outcome(500)
    slower = proxy.fhir("POST MedicationRequest", order(10), {"X-Correlation-Id": "slower"})
    await asyncio.gather(slower, proxy.fhir("POST MedicationRequest", order(5)))
    assert {(write["verdict"], len(write["differences"])) for write in await proxy.writes()} == {
        ("stored_despite_error", 0),
        ("rejected", 0),
    }


async def test_a_batch_whose_answer_is_cut_short_has_failed_for_the_agent(start, ehr):
    async def cut_short(response):
        head = b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n"
        ehr.writes[-1].transport.write(head + b'{"resourceType": "Bundle", "entry": [')
        ehr.writes[-1].transport.close()

    proxy, ehr.on_answer = await start(ehr.base, mode="enforce", hold=TIMEOUT), cut_short
    handed = await proxy.fhir("POST", bundle("batch", entry(order())))
    assert (handed.status, await proxy.verdicts()) == (200, ["stored_despite_error"])


async def test_an_update_that_changes_nothing_is_not_confirmed_by_a_lagging_replica(start, ehr):
    ehr.seed(order(id="o1"))
    [before], proxy = ehr.orders(), await start(ehr.base, settle=TIMEOUT)

    def lag(request):
        if sum("_history" in read for read in ehr.reads) > 1:
            return None
        hits = bundle("searchset", {"resource": before})
        return outcome(404) if "_history" in request.path else as_json(hits if request.query else before)

    ehr.on_read = lag
    await proxy.fhir(f"PUT {ORDER}", order(id="o1"), {"X-Sandbox-Fault": "tenfold"})
    assert await proxy.verdicts() == ["altered"]


async def test_a_patch_answers_for_the_write_that_it_wiped_out(proxy, ehr):
    def patch_a_stale_copy(request):
        ehr.seed(order(2, id="o1"), order(id="o1", status="stopped"), long_ago=False)
        return as_json(ehr.orders()[0])

    ehr.seed(order(id="o1"))
    ehr.on_write = patch_a_stale_copy
    await proxy.fhir(f"PATCH {ORDER}", STOP)
    [write] = await proxy.writes()
    assert (write["verdict"], [(d["sent"], d["stored"]) for d in write["differences"]]) == ("altered", [(2, 5)])


@pytest.mark.parametrize(("label", "verdict"), [("INR", "altered"), ("Potassium", "not_stored")])
async def test_with_no_id_an_order_is_known_by_its_label_where_its_code_was_changed(proxy, ehr, label, verdict):
    ehr.store.edit = lambda resource: resource.update(code=concept("http://loinc.org", "2823-3", label))
    ehr.on_answer = lambda response: web.Response(status=201)
    await proxy.fhir("POST ServiceRequest", lab())
    assert await proxy.verdicts() == [verdict]


async def test_a_retry_that_has_found_its_own_order_leaves_the_other_to_the_first(start, ehr):
    proxy = await start(ehr.base, settle=1)
    ehr.store.edit, ehr.on_answer = lambda r: r.pop("note", None), lambda response: outcome(500)
    await proxy.fhir("POST MedicationRequest", order(note=[{"text": "x"}]))
    await proxy.fhir("POST MedicationRequest", order())
    assert await proxy.verdicts() == ["stored_despite_error"] * 2
    assert "critical duplicate_order" in await proxy.alarms()


async def test_a_refused_order_that_a_person_places_later_pages_nobody(proxy, ehr):
    await proxy.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": "reject"})
    [write] = await proxy.writes()
    ehr.seed(order(id="by-hand"))
    ehr.orders()[0]["meta"]["lastUpdated"] = (datetime.now(UTC) + timedelta(seconds=20)).isoformat()
    assert (await proxy.api(f"writes/{write['id']}/recheck", {})).status == 200
    assert (await proxy.verdicts(), await proxy.alarms()) == (["rejected"], [])


async def test_a_cache_is_not_believed_where_its_version_went_to_another_write(proxy, ehr):
    def roll_back(request):
        ehr.seed(order(2, id="o1"), long_ago=False)
        cached = order(7, id="o1", meta=ehr.orders()[0]["meta"])
        ehr.on_read = lambda request: as_json(cached) if request.path.endswith(ORDER) else None
        return outcome(500)

    ehr.seed(order(id="o1"))
    ehr.on_write = roll_back
    await proxy.fhir(f"PUT {ORDER}", order(7, id="o1"))
    assert await proxy.verdicts() == ["unverifiable"]


async def test_a_later_write_that_kept_the_version_does_not_own_it(proxy, ehr):
    async def read(request):
        if len(ehr.reads) == 2:  # the first write's follow-up read
            await until(lambda: handed)

    ehr.seed(order(id="o1"))
    handed, ehr.on_read = [], read
    await proxy.fhir(f"PUT {ORDER}", order(7, id="o1"), {"X-Sandbox-Fault": "fail-after-store"})
    await until(lambda: len(ehr.reads) == 2)
    ehr.on_write = lambda request: as_json(ehr.orders()[0])
    handed.append(await proxy.fhir(f"PUT {ORDER}", order(7, id="o1")))
    assert await proxy.verdicts() == ["stored_despite_error", "confirmed"]


async def test_a_patch_that_raced_another_write_is_in_doubt_with_no_versions_to_read(proxy, ehr):
    async def write(request):
        if request.method == "PATCH":
            await until(lambda: handed)
            ehr.seed(order(id="o1", status="stopped"), long_ago=False)
            return as_json(ehr.orders()[0])
        return None

    ehr.seed(order(id="o1"))
    handed, ehr.on_write = [], write
    ehr.on_read = lambda request: outcome(501) if "_history" in request.path else None
    patching = asyncio.create_task(proxy.fhir(f"PATCH {ORDER}", STOP))
    await until(lambda: ehr.writes)
    handed.append(await proxy.fhir(f"PUT {ORDER}", order(2, id="o1")))
    await patching
    assert (await proxy.verdicts())[0] == "unverifiable"


async def test_what_a_gateway_gave_up_on_is_not_taken_by_the_next_write(start, ehr):
    async def hold_up(request):
        async def is_other_judged():
            return {write["verdict"] for write in await proxy.items("writes")} != {"pending"}

        if "X-Correlation-Id" in request.headers:
            await until(is_other_judged)

    def store_the_first(request):
        ehr.seed(first | {"id": "late"}, long_ago=False)
        return web.Response(status=201)

    proxy, first = await start(ehr.base, read_timeout=TIMEOUT), order(authoredOn="2026-03-01")
    ehr.on_read, ehr.on_write = hold_up, lambda request: outcome(504)
    await proxy.fhir("POST MedicationRequest", first, {"X-Correlation-Id": "slower"})
    await asyncio.sleep(0.02)
    ehr.on_write = store_the_first
    await proxy.fhir("POST MedicationRequest", order(authoredOn="2026-03-02"))
    assert await proxy.verdicts() == ["stored_despite_error", "not_stored"]


@pytest.mark.parametrize(("is_there", "verdict"), [(True, "no_effect"), (False, "not_stored")])
async def test_a_bare_201_may_hide_a_condition_that_matched(proxy, ehr, is_there, verdict):
    numbered = order(identifier=[{"system": "urn:ward", "value": "7"}])
    ehr.seed(*[numbered | {"id": "o1"}] * is_there)
    ehr.on_write = lambda request: web.Response(status=201)
    await proxy.fhir("POST MedicationRequest", numbered, {"If-None-Exist": "identifier=urn:ward|7"})
    assert (await proxy.verdicts(), await proxy.alarms()) == ([verdict], ["critical not_stored"] * (not is_there))


async def test_a_recheck_that_finds_a_new_order_gone_distrusts_the_refused_delete(start, ehr):
    async def verdicts():
        [write] = await proxy.writes()
        return [one["verdict"] for one in (await proxy.api(f"writes/{write['id']}")).json["verdicts"]]

    async def is_revised():
        return len(await verdicts()) == 2

    proxy, lagging = await start(ehr.base, settle=0.2), order(id="o1", meta={"lastUpdated": "2099-01-01T00:00:00Z"})
    ehr.on_read = lambda request: as_json(lagging) if len(ehr.reads) <= 2 else outcome(404)
    ehr.on_write = lambda request: outcome(409)
    await proxy.fhir(f"DELETE {ORDER}")
    await until(is_revised)
    assert await verdicts() == ["rejected", "unverifiable"]


async def test_a_retry_that_names_nothing_may_own_what_a_failed_conditional_update_finds(start, ehr):
    async def read(request):
        if "X-Correlation-Id" not in request.headers:
            return outcome(403) if len(ehr.writes) == 1 else None  # so the retry has no earlier state
        if ehr.writes:
            await until(lambda: proxy.metric("writes_total", verdict="confirmed"))
        return None

    proxy = await start(ehr.base, read_timeout=TIMEOUT)
    number, update = (
        {"identifier": [{"system": "urn:ward", "value": "7"}]},
        "PUT MedicationRequest?identifier=urn:ward|7",
    )
    ehr.seed(order(id="o1", **number))
    ehr.on_read, ehr.on_write = read, lambda request: outcome(504)
    await proxy.fhir(update, order(7, **number), {"X-Correlation-Id": "slower"})
    ehr.on_write, ehr.on_answer = None, lambda response: web.Response(status=200)
    await proxy.fhir(update, order(7, **number))
    assert (await proxy.verdicts(), await proxy.alarms()) == (["rejected", "confirmed"], [])


@pytest.mark.parametrize("mode", ["observe", "enforce"])
async def test_an_order_that_lost_its_notes_is_not_left_to_its_sibling_of_another_dose(start, ehr, mode):
    proxy = await start(ehr.base, mode=mode, hold=TIMEOUT)
    ehr.store.edit = lambda resource: [resource.pop(name, None) for name in ("note", "reasonCode")]
    ehr.on_answer = lambda _: web.json_response(bundle("batch-response", *[{"response": {"status": "201"}}] * 2))
    loading = order(10, note=[{"text": "loading dose"}], reasonCode=[{"text": "atrial fibrillation"}])
    handed = await proxy.fhir("POST", bundle("batch", entry(loading), entry(order(5))))
    assert [one["response"]["status"][:3] for one in handed.json["entry"]] == ["201", "201"]
    # It is in doubt if it reads before its sibling has taken the other order.
    assert await proxy.verdicts() in (["altered", "confirmed"], ["unverifiable", "confirmed"])


@pytest.mark.parametrize("lacks", ["a version", "versions"])
async def test_a_patch_of_what_seemed_absent_is_in_doubt_without_the_version_before(proxy, ehr, lacks):
    ehr.seed(order(id="o1"))

    def lag(request):
        if not ehr.writes or request.path.endswith("_history/1"):
            return outcome(404)
        if request.path.endswith("_history"):
            return outcome(405) if lacks == "versions" else as_json(bundle("history", {"resource": ehr.orders()[0]}))
        return None

    ehr.on_read = lag
    await proxy.fhir(f"PATCH {ORDER}", STOP, {"X-Sandbox-Fault": "tenfold"})
    assert await proxy.verdicts() == ["unverifiable"]


async def test_damage_beside_a_patch_is_in_doubt_where_a_history_holds_one_version(proxy, ehr):
    ehr.seed(order(id="o1"))
    add, damaged = with_opaque_versions(ehr), []
    read = ehr.on_read

    def patch(request):
        damaged.append(add(order(50, id="o1", status="stopped")))
        return as_json(damaged[0])

    def forget(request):
        is_history = request.path.endswith("_history")
        return as_json(bundle("history", {"resource": damaged[0]})) if is_history else read(request)

    ehr.on_write, ehr.on_read = patch, forget
    await proxy.fhir(f"PATCH {ORDER}", STOP)
    assert await proxy.verdicts() == ["unverifiable"]


async def test_a_patch_with_no_prior_state_and_no_versions_says_what_was_compared(proxy, ehr):
    ehr.seed(order(id="o1"))
    ehr.on_read = lambda request: outcome(403) if not ehr.writes or "_history" in request.path else None
    await proxy.fhir(f"PATCH {ORDER}", STOP)
    [write] = await proxy.writes()
    assert (write["verdict"], "only what it changes" in write["reason"]) == ("confirmed", True)


async def test_an_update_that_makes_a_lost_creates_resource_does_not_confirm_it(proxy, ehr):
    made = order(id="o1", meta={"versionId": "real", "lastUpdated": datetime.now(UTC).isoformat()})
    is_made = asyncio.Event()

    def write(request):
        version = "forged" if request.method == "POST" else "real"
        return web.Response(status=201, headers={"Location": f"{ehr.base}/{ORDER}/_history/{version}"})

    async def read(request):
        if request.path.endswith("forged"):
            await is_made.wait()
        if request.path.endswith("forged") or len(ehr.writes) < 2:
            return outcome(404)
        return as_json(made if request.path.endswith(("o1", "real")) else bundle("history", {"resource": made}))

    ehr.on_write, ehr.on_read = write, read
    await proxy.fhir("POST MedicationRequest", order())
    await proxy.fhir(f"PUT {ORDER}", order(id="o1"))
    is_made.set()
    assert await proxy.verdicts() == ["not_stored", "confirmed"]


async def test_a_retry_that_names_nothing_may_own_a_version_that_a_cache_showed_before_it(proxy, ehr):
    ehr.seed(order(id="o1"))
    cached = order(7, id="o1", meta={"versionId": "2", "lastUpdated": "2026-01-05T09:30:00.5Z"})
    is_retried = asyncio.Event()

    async def read(request):
        if len(ehr.writes) == 1 and request.path.endswith(ORDER):
            return as_json(cached)
        if ehr.writes:
            await is_retried.wait()
        return None

    ehr.on_write = lambda request: outcome(500) if len(ehr.writes) == 1 else None
    ehr.on_read, ehr.on_answer = read, lambda response: web.Response() if response.status == 200 else None
    for _ in range(2):
        await proxy.fhir(f"PUT {ORDER}", order(7, id="o1"))
    is_retried.set()
    assert await proxy.verdicts() == ["rejected", "confirmed"]


async def test_damage_beside_a_patch_is_in_doubt_where_an_equivalent_patch_came_just_before(proxy, ehr):
    ehr.seed(order(id="o1", note=[{"text": "x"}]))
    add = with_opaque_versions(ehr)

    def patch(request):
        add(order(id="o1"))
        return as_json(add(order(50, id="o1")))

    ehr.on_write = patch
    await proxy.fhir(f"PATCH {ORDER}", [{"op": "remove", "path": "/note"}])
    assert await proxy.verdicts() == ["unverifiable"]
