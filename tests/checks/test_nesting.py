"""Transactions and batches within a batch."""

import json

import pytest
from aiohttp import web

from support.fhir import bundle, dose, entry, lab, order
from support.product import TIMEOUT
from support.servers import outcome

NEWCOMER = "urn:uuid:0b7d1c52-43e0-4c1f-8a55-5d1f0e9b7a10"
UNUSABLE = entry(None, "PUT", "Patient/1")


def nested(kind, *entries, url="/"):
    return entry(bundle(kind, *entries), url=url)


def admission(family):
    patient = entry({"resourceType": "Patient", "name": [{"family": family}]}, full_url=NEWCOMER)
    return nested("transaction", patient, entry(order(subject={"reference": NEWCOMER})))


def statuses(answer):
    return [
        statuses(one["resource"]) if "entry" in one.get("resource", {}) else int(one["response"]["status"][:3])
        for one in answer["entry"]
    ]


async def test_each_entry_has_its_own_verdict_in_order(proxy, ehr):
    ehr.store.edit = lambda resource: "dosageInstruction" in resource and dose(resource).update(value=50)
    inner = nested("batch", UNUSABLE, nested("transaction", entry(order())))
    await proxy.fhir("POST", bundle("batch", entry(lab("1")), inner, nested("transaction", entry(lab("2")), UNUSABLE)))
    assert await proxy.verdicts() == ["confirmed", "rejected", "altered", "rejected", "rejected"]


async def test_each_bundle_has_its_own_placeholders(proxy):
    await proxy.fhir("POST", bundle("batch", admission("Quill"), admission("Reed")))
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed"] * 4, [])


@pytest.mark.parametrize(("fault", "verdict"), [("none", "confirmed"), ("lose", "not_stored")])
async def test_an_answer_with_one_status_for_the_bundle_speaks_for_its_entries(proxy, ehr, fault, verdict):
    said = bundle("batch-response", {"response": {"status": "201", "location": "Bundle/1"}})
    ehr.fault, ehr.on_answer = fault, lambda response: web.json_response(said)
    await proxy.fhir("POST", bundle("batch", nested("transaction", entry(order()), entry(lab()))))
    assert await proxy.verdicts() == [verdict] * 2


async def test_one_that_is_posted_to_the_bundle_type_is_stored_and_not_run(proxy):
    await proxy.fhir("POST", bundle("batch", nested("transaction", entry(order()), url="Bundle")))
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed"], ["critical unexecuted_bundle"])


async def test_enforce_corrects_an_entry_where_it_stands(start, ehr):
    proxy, ehr.fault = await start(ehr.base, mode="enforce", hold=TIMEOUT), "lose"
    answer = await proxy.fhir("POST", bundle("batch", UNUSABLE, nested("batch", entry(order()), UNUSABLE)))
    assert statuses(answer.json) == [400, [424, 400]]


async def test_enforce_leaves_a_retry_out_of_each_inner_bundle(start, ehr):
    proxy = await start(ehr.base, mode="enforce", hold=TIMEOUT)
    ehr.on_answer = lambda response: outcome(500)
    ehr.on_read = lambda request: outcome(403)
    await proxy.fhir("POST", bundle("batch", entry(order(1)), entry(order(2))))
    ehr.on_answer = ehr.on_read = None
    again = nested("batch", entry(order(1)), entry(lab("1"))), nested("transaction", entry(order(2)), entry(lab("2")))
    answer = await proxy.fhir("POST", bundle("batch", *again))
    assert statuses(answer.json) == [[201, 201], [201, 201]]
    rest = nested("batch", entry(lab("1"))), nested("transaction", entry(lab("2")))
    assert json.loads(await ehr.writes[-1].read()) == bundle("batch", *rest)
    assert (len(ehr.orders()), (await proxy.verdicts())[2:]) == (2, ["no_effect", "confirmed"] * 2)


@pytest.mark.parametrize("is_nested", [False, True])
async def test_the_same_order_for_another_newcomer_is_no_repeat(start, ehr, is_nested):
    def admitting(*families):
        return bundle("batch", *map(admission, families)) if is_nested else admission(families[0])["resource"]

    proxy = await start(ehr.base, mode="enforce", hold=TIMEOUT)
    ehr.on_read = lambda request: outcome(403)
    ehr.on_answer = lambda response: outcome(500)
    await proxy.fhir("POST", admitting("Quill"))
    ehr.on_answer = ehr.on_read = None
    await proxy.fhir("POST", admitting("Reed", "Quill"))
    assert (len(ehr.orders("Patient")), len(ehr.orders())) == (2, 2)
