"""Transactions and batches."""

import asyncio

import pytest
from aiohttp import web

from support.fhir import bundle, entry, lab, numbered, order
from support.servers import outcome

NEWCOMER = "urn:uuid:0b7d1c52-43e0-4c1f-8a55-5d1f0e9b7a10"
ADMISSION = bundle(
    "transaction",
    entry({"resourceType": "Patient", "name": [{"family": "Quill"}]}, full_url=NEWCOMER),
    entry(order(subject={"reference": NEWCOMER})),
)
UNPATCHABLE = entry({"resourceType": "Parameters"}, "PATCH", "ServiceRequest/nothing")


def pointed_at(reference):
    return lambda resource: "subject" in resource and resource["subject"].update(reference=reference)


@pytest.mark.parametrize("answer", [None, lambda response: web.json_response(bundle("transaction-response"))])
@pytest.mark.parametrize(
    ("edit", "verdict"),
    [(None, "confirmed"), (pointed_at(NEWCOMER), "altered"), (pointed_at("Patient/other"), "altered")],
)
async def test_a_placeholder_must_resolve_to_its_own_entry(proxy, ehr, answer, edit, verdict):
    ehr.seed({"resourceType": "Patient", "id": "other", "name": [{"family": "Other"}]})
    ehr.store.edit, ehr.on_answer = edit, answer
    await proxy.fhir("POST", ADMISSION)
    verdicts = await proxy.verdicts()
    assert verdicts[0] == "confirmed"
    # With no id in the answer, an order on another patient's chart cannot be told from a lost one.
    assert verdicts[1] == verdict or (answer and edit and verdicts[1] == "not_stored")


@pytest.mark.parametrize(("edit", "verdict"), [(None, "confirmed"), (pointed_at("Patient/b"), "altered")])
async def test_a_conditional_reference_must_resolve_to_what_it_describes(proxy, ehr, edit, verdict):
    ehr.seed(*({"resourceType": "Patient", "id": name, **numbered(name)} for name in "ab"))
    ehr.store.edit = edit
    await proxy.fhir("POST", bundle("transaction", entry(order(subject={"reference": "Patient?identifier=a"}))))
    assert await proxy.verdicts() == [verdict]


async def test_a_batch_is_judged_by_each_entrys_own_status(proxy):
    await proxy.fhir("POST", bundle("batch", entry(order()), entry(None, "GET", "Patient"), UNPATCHABLE, entry(lab())))
    writes = await proxy.writes()
    assert [(write["id"][-2:], write["verdict"]) for write in writes] == [
        (".0", "confirmed"),
        (".2", "rejected"),
        (".3", "confirmed"),
    ]


async def test_a_transaction_that_was_rolled_back_is_rejected(proxy):
    await proxy.fhir("POST", bundle("transaction", entry(order()), UNPATCHABLE))
    assert (await proxy.verdicts(), await proxy.alarms()) == (["rejected", "rejected"], [])


async def test_a_failed_transaction_that_was_not_rolled_back_pages(proxy, ehr):
    def half_way(request):
        ehr.seed(order(id="left"), long_ago=False)
        return outcome(400)

    ehr.on_write = half_way
    await proxy.fhir("POST", bundle("transaction", entry(order()), entry(lab())))
    assert await proxy.verdicts() == ["stored_despite_error", "rejected"]


async def test_one_lost_bundle_is_one_page_for_each_patient(proxy, ehr):
    ehr.fault = "lose"
    await proxy.fhir(
        "POST", bundle("batch", entry(order()), entry(lab()), entry(lab(subject={"reference": "Patient/b"})))
    )
    assert sorted(len(finding["writes"]) for finding in await proxy.findings()) == [1, 2]
    assert await proxy.metric("findings_total", kind="not_stored") == 2


async def test_a_transaction_filed_at_bundle_was_never_run(proxy):
    await proxy.fhir("POST Bundle", bundle("transaction", entry(order())))
    await proxy.fhir("POST Bundle", bundle("document", {"resource": order()}))
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed"] * 2, ["critical unexecuted_bundle"])


@pytest.mark.parametrize("entries", [[7], [None], [{}], [{"request": 3}], {"request": {"method": "PUT"}}, "text"])
async def test_entries_that_make_no_sense_are_recorded(proxy, ehr, entries):
    ehr.on_write = lambda request: outcome(400)
    await proxy.fhir("POST", {"resourceType": "Bundle", "type": "batch", "entry": entries})
    assert await proxy.verdicts() == ["rejected"]


async def test_a_large_bundle_keeps_at_most_sixteen_reads_in_flight(proxy, ehr):
    in_flight, seen = set(), []

    async def slowly(request):
        in_flight.add(id(request))
        seen.append(len(in_flight))
        await asyncio.sleep(0.005)
        in_flight.remove(id(request))

    ehr.on_read = slowly
    await proxy.fhir("POST", bundle("batch", *(entry(lab(str(number))) for number in range(300))))
    assert await proxy.verdicts() == ["confirmed"] * 300
    assert max(seen) <= 16


async def test_equal_entries_with_no_ids_each_find_a_resource_of_their_own(start, ehr):
    """The long notes make the search so large that the checks take turns, and reach for the same hits."""
    proxy = await start(ehr.base, mode="enforce", settle=0.2, hold=60)
    ehr.on_answer = lambda response: web.json_response(bundle("transaction-response"))
    answer = await proxy.fhir("POST", bundle("transaction", *[entry(order(note=[{"text": "n" * 3000}]))] * 30))
    found = {write["resource_id"] for write in await proxy.writes() if write["verdict"] == "confirmed"}
    assert (answer.status, b"424" in answer.body, len(found)) == (200, False, 30)
