"""A server may answer a Bundle's entries in another order. That pages nobody, and hides nothing."""

import asyncio
import json

import pytest
from aiohttp import web

from support.fhir import bundle, dose, entry, lab, numbered, order
from support.product import TIMEOUT, until
from support.servers import outcome

INVALID = {"status": "422 Unprocessable Entity"}


def reordering(returns_resources, before=lambda entries: None):
    """`before` changes the entries while they are in the request's order. They are then reversed."""

    def answer(response):
        content = json.loads(response.body)
        before(entries := content["entry"])
        if not returns_resources:
            entries = [{"response": one["response"]} for one in entries]
        return web.json_response(content | {"entry": entries[::-1]})

    return answer


@pytest.fixture(params=[True, False], ids=["with resources", "with locations only"])
def reverse(request, ehr):
    ehr.on_answer = reordering(request.param)
    return lambda before: setattr(ehr, "on_answer", reordering(request.param, before))


def losing(ehr, number, instead=None):
    def lose(entries):
        stored = entries[number]["resource"]
        del ehr.store._types[stored["resourceType"]][stored["id"]]
        if instead:
            entries[number] = {"response": instead}

    return lose


def doses_by_write(ehr, writes):
    held = {one["id"]: dose(one)["value"] for one in ehr.orders()}
    return [held.get(write["resource_id"]) for write in writes]


async def test_each_write_gets_its_own_resource(proxy, ehr, reverse):
    ehr.seed(lab("1", id="a"), lab("2", id="b"), lab("3", id="c"))
    updates = (
        entry(lab(code, id=name, priority="stat"), "PUT", f"ServiceRequest/{name}") for code, name in ("1a", "2b")
    )
    others = entry(None, "DELETE", "ServiceRequest/c"), entry(lab("4")), entry(None, "GET", "ServiceRequest/a")
    await proxy.fhir("POST", bundle("transaction", *(entry(order(mg)) for mg in (1, 2, 3)), *updates, *others))
    writes = await proxy.writes()
    assert ([write["verdict"] for write in writes], await proxy.alarms()) == (["confirmed"] * 7, [])
    assert doses_by_write(ehr, writes[:3]) == [1, 2, 3]


async def test_a_resource_that_was_read_to_be_recognised_is_not_read_again(proxy, ehr, reverse):
    await proxy.fhir("POST", bundle("batch", *(entry(order(mg)) for mg in (1, 2, 3))))
    assert (await proxy.verdicts(), len(ehr.reads)) == (["confirmed"] * 3, 3)


async def test_a_write_that_says_less_does_not_take_the_resource_of_one_that_says_more(proxy, reverse):
    await proxy.fhir("POST", bundle("batch", entry(lab()), entry(lab(note=[{"text": "Fasting"}]))))
    assert await proxy.verdicts() == ["confirmed"] * 2


async def test_many_similar_orders_are_told_apart(proxy, reverse):
    labs = (lab(str(code), subject={"reference": f"Patient/p{number}"}) for code in range(12) for number in range(12))
    await proxy.fhir("POST", bundle("batch", *map(entry, labs)))
    assert await proxy.verdicts() == ["confirmed"] * 144


def admissions(*orders):
    patients = [entry({"resourceType": "Patient", **numbered(name)}, full_url=f"urn:uuid:{name}") for name in "ab"]
    placed = (one | {"subject": {"reference": f"urn:uuid:{name}"}} for one, name in zip(orders, "ab", strict=True))
    return bundle("transaction", *patients, *map(entry, placed))


async def test_placeholders_resolve_to_the_resources_that_were_recognised(proxy, ehr, reverse):
    await proxy.fhir("POST", admissions(order(), order()))
    writes = await proxy.writes()
    subjects = {one["id"]: one["subject"]["reference"] for one in ehr.orders()}
    assert [write["verdict"] for write in writes] == ["confirmed"] * 4
    assert [subjects[write["resource_id"]] for write in writes[2:]] == [
        f"Patient/{one['id']}" for one in ehr.orders("Patient")
    ]


@pytest.mark.parametrize("element", ["dosageInstruction", "subject"])
@pytest.mark.parametrize("is_reversed", [True, False])
async def test_two_orders_whose_doses_or_patients_were_really_swapped_page(proxy, ehr, reverse, element, is_reversed):
    def swap(entries):
        one, other = ehr.orders()
        one[element], other[element] = other[element], one[element]
        entries[2]["resource"], entries[3]["resource"] = one, other
        if not is_reversed:
            entries.reverse()

    reverse(swap)
    await proxy.fhir("POST", admissions(order(5), order(50, medicationCodeableConcept={"text": "heparin"})))
    assert await proxy.verdicts() == ["confirmed", "confirmed", "altered", "altered"]
    assert set(await proxy.alarms()) == {"critical altered"}


async def test_a_lost_entry_is_pinned_on_its_own_write(proxy, ehr, reverse):
    reverse(losing(ehr, 0))
    await proxy.fhir("POST", bundle("batch", *(entry(order(mg)) for mg in (1, 2, 3))))
    assert await proxy.verdicts() == ["not_stored", "confirmed", "confirmed"]
    assert await proxy.alarms() == ["critical not_stored"]


async def test_an_altered_entry_is_pinned_on_its_own_write(proxy, ehr, reverse):
    ehr.store.edit = lambda resource: resource["code"]["coding"][0]["code"] == "1" and resource.update(status="draft")
    await proxy.fhir("POST", bundle("batch", *(entry(lab(code)) for code in "123")))
    assert await proxy.verdicts() == ["altered", "confirmed", "confirmed"]


@pytest.mark.parametrize("other", [order(2), lab()], ids=["of one type", "of two types"])
async def test_a_failure_in_the_place_of_a_success_leaves_in_doubt_what_the_agent_believes(proxy, ehr, reverse, other):
    reverse(losing(ehr, 0, INVALID))
    await proxy.fhir("POST", bundle("batch", entry(order(1)), entry(other)))
    assert (await proxy.verdicts(), await proxy.alarms()) == (["unverifiable", "confirmed"], ["warning unverifiable"])


async def test_a_failure_that_keeps_its_place_is_a_refusal(proxy, ehr, reverse):
    reverse(losing(ehr, 1, INVALID))
    await proxy.fhir("POST", bundle("batch", *(entry(order(mg)) for mg in (1, 2, 3))))
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed", "rejected", "confirmed"], [])


async def test_a_failure_that_may_be_either_of_two_writes_pages_for_neither(proxy, ehr, reverse):
    ehr.seed(lab(id="gone"))
    reverse(losing(ehr, 0, INVALID))
    writes = entry(order()), entry(None, "DELETE", "ServiceRequest/gone"), entry({"resourceType": "Patient"})
    await proxy.fhir("POST", bundle("batch", *writes))
    assert await proxy.verdicts() == ["unverifiable", "confirmed", "confirmed"]


async def test_a_nested_response_is_found_wherever_it_stands(proxy, ehr):
    ehr.on_answer = reordering(returns_resources=True)
    inner = entry(bundle("transaction", entry(order(1)), entry(order(2))), url="/")
    await proxy.fhir("POST", bundle("batch", entry(order(3)), inner))
    assert doses_by_write(ehr, await proxy.writes()) == [3, 1, 2]


async def test_the_refusal_of_a_nested_bundle_is_found_wherever_it_stands(proxy, ehr):
    def refuse_the_nested(request):
        ehr.seed(order(3, id="placed"), long_ago=False)
        created = {"status": "201 Created", "location": "MedicationRequest/placed/_history/1"}
        return web.json_response(bundle("batch-response", {"response": INVALID}, {"response": created}))

    ehr.on_write = refuse_the_nested
    inner = entry(bundle("transaction", entry(order(1)), entry(lab())), url="/")
    await proxy.fhir("POST", bundle("batch", entry(order(3)), inner))
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed", "rejected", "rejected"], [])


async def test_resources_that_appear_late_are_recognised_before_a_verdict_stands(start, ehr):
    proxy, seen = await start(ehr.base, settle=TIMEOUT), set()
    ehr.on_answer = reordering(returns_resources=False)
    ehr.on_read = lambda read: None if read.path_qs in seen else seen.add(read.path_qs) or outcome(404)
    await proxy.fhir("POST", bundle("batch", entry(order(1)), entry(order(2))))
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed"] * 2, [])


async def test_a_recheck_recognises_what_the_first_check_could_not_read(start, ehr):
    proxy = await start(ehr.base, later_looks=(0.05, 0.1))
    ehr.on_answer, ehr.on_read = reordering(returns_resources=False), lambda read: outcome(500)
    await proxy.fhir("POST", bundle("batch", entry(order(1)), entry(order(2))))
    assert await proxy.verdicts() == ["unverifiable"] * 2
    ehr.on_read = None

    async def decided():
        return "unverifiable" not in (verdicts := await proxy.verdicts()) and verdicts

    assert await until(decided) == ["confirmed"] * 2


async def test_enforce_mode_corrects_the_right_entry_in_the_order_of_the_request(start, ehr, reverse):
    proxy = await start(ehr.base, mode="enforce", hold=TIMEOUT)
    reverse(losing(ehr, 0))
    answer = await proxy.fhir("POST", bundle("batch", *(entry(order(mg)) for mg in (1, 2, 3))))
    lost, *stored = (one["response"] for one in answer.json["entry"])
    assert lost["status"].startswith("424")
    assert [one["location"].split("/")[-3] for one in stored] == [one["id"] for one in ehr.orders()]


async def test_enforce_mode_answers_a_retry_with_each_writes_own_resource(start, ehr, reverse):
    proxy, gone = await start(ehr.base, mode="enforce", hold=TIMEOUT), asyncio.Event()
    sent = bundle("batch", *(entry(order(mg)) for mg in (1, 2, 3)))

    async def slowly(read):
        await gone.wait()

    reverse(losing(ehr, 0, INVALID))
    ehr.on_read = slowly
    sending = asyncio.create_task(proxy.fhir("POST", sent))
    await until(lambda: ehr.reads)
    sending.cancel()
    await until(lambda: not proxy.sidecar.relays[0].in_flight)
    gone.set()
    await proxy.idle()
    ehr.on_answer = None
    answer = await proxy.fhir("POST", sent)
    assert [dose(one["resource"])["value"] for one in answer.json["entry"]] == [1, 2, 3]
    assert sorted(dose(one)["value"] for one in ehr.orders()) == [1, 2, 3]
