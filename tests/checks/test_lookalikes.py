"""What looks like a misreport and is none, and what looks honest and is not."""

import asyncio
import copy

import pytest
from aiohttp import web

from readback_rules.fhir import writes
from support.fhir import STOP, UCUM, bundle, concept, dosage, dose, edited, entry, lab, order
from support.product import until
from support.servers import outcome

LINE = "/dosageInstruction/0"


def replace(path, value):
    return [{"op": "replace", "path": path, "value": value}]


async def test_a_patch_is_not_blamed_for_the_one_before_it(proxy, ehr):
    ehr.seed(order(id="o1"))
    stale = copy.deepcopy(ehr.orders()[0])
    ehr.on_read = lambda request: None if "_history" in request.path else web.json_response(stale)
    for patch in (
        replace(f"{LINE}/doseAndRate/0/doseQuantity/value", 7),
        replace(f"{LINE}/timing/repeat/frequency", 2),
    ):
        await proxy.fhir("PATCH MedicationRequest/o1", patch)
    assert await proxy.verdicts() == ["confirmed"] * 2


@pytest.mark.parametrize("names_a_version", [True, False])
async def test_a_lost_stop_pages_although_another_write_follows(proxy, ehr, names_a_version):
    async def after_both(request):
        if len(ehr.writes) == 1 and len(ehr.reads) == 2:
            await until(lambda: len(ehr.writes) == 2)

    ehr.seed(order(id="o1"))
    ehr.on_read = after_both
    ehr.on_answer = lambda response: None if names_a_version or len(ehr.writes) > 1 else web.Response(status=200)
    await proxy.fhir("PATCH MedicationRequest/o1", STOP, {"X-Sandbox-Fault": "lose"})
    await until(lambda: len(ehr.reads) == 2)
    await proxy.fhir("PATCH MedicationRequest/o1", [{"op": "add", "path": "/note", "value": [{"text": "x"}]}])
    assert await proxy.verdicts() == ["not_stored", "confirmed"]


@pytest.mark.parametrize(
    ("sent", "added", "verdict"),
    [
        ({"unit": "mcg"}, {"system": UCUM, "code": "ug"}, "confirmed"),
        ({"unit": "mcg"}, {"system": UCUM, "code": "mg"}, "altered"),
        ({"code": "ug/min"}, {"unit": "mcg/hr"}, "altered"),
        ({"unit": "units"}, {"code": "[iU]"}, "confirmed"),
        ({"unit": "tablet", "code": "{tbl}"}, {"unit": "tab(s)"}, "confirmed"),
        ({"unit": "mg", "code": "mg"}, {"unit": "g"}, "altered"),
    ],
)
async def test_a_server_may_spell_a_unit_anew_and_not_change_it(proxy, ehr, sent, added, verdict):
    ehr.store.edit = lambda resource: dose(resource).update(added)
    await proxy.fhir(
        "POST MedicationRequest", order(dosageInstruction=[{"doseAndRate": [{"doseQuantity": {"value": 5} | sent}]}])
    )
    assert await proxy.verdicts() == [verdict]


async def test_a_rewrite_that_keeps_the_meaning_is_recorded_with_the_write_and_in_the_profile(proxy, ehr):
    ehr.store.edit = lambda resource: dose(resource).update(value=5000, unit="ug", code="ug")
    await proxy.fhir("POST MedicationRequest", order())
    [write], [profile] = await proxy.writes(), await proxy.items("profiles")
    assert (write["verdict"], write["rewrites"], await proxy.alarms()) == ("confirmed", ["unit"], [])
    assert "unit" in str(profile["rewrites"])


async def test_an_order_placed_twice_pages_where_the_record_names_the_patient_by_number(proxy, ehr):
    number = {"system": "urn:example:mrn", "value": "4471"}
    ehr.seed({"resourceType": "Patient", "id": "ada-quill", "identifier": [number]})
    ehr.store.edit = lambda resource: resource.update(subject={"identifier": number})
    for _ in range(2):
        await proxy.fhir("POST MedicationRequest", order())
    assert await proxy.alarms() == ["critical duplicate_order"]


async def test_a_stop_may_bring_an_orders_end_forward(proxy, ehr):
    def ending(day):
        return lambda resource: dosage(resource)["timing"]["repeat"].update(boundsPeriod={"end": day})

    ehr.seed(edited(order(id="o1"), ending("2027-06-01")))
    ehr.store.edit = ending("2026-12-25T08:50:00Z")
    await proxy.fhir("PATCH MedicationRequest/o1", STOP)
    assert await proxy.verdicts() == ["confirmed"]


async def test_a_lost_removal_shows_without_the_prior_state(proxy, ehr):
    ehr.seed(lab(id="s1", occurrenceDateTime="2027-03-01T06:00:00Z"))
    ehr.on_read = lambda request: None if ehr.writes else outcome(503)
    ehr.on_write = lambda request: web.Response(status=200)
    await proxy.fhir("PUT ServiceRequest/s1", lab(id="s1"))
    assert await proxy.verdicts() == ["not_stored"]


async def test_an_answer_that_names_an_old_duplicate_confirms_nothing(proxy, ehr):
    ehr.seed(lab(id="old"))
    ehr.on_write = lambda request: web.json_response(lab(id="old"), status=201)
    await proxy.fhir("POST ServiceRequest", lab())
    assert (await proxy.verdicts(), await proxy.alarms()) == (["no_effect"], ["warning no_effect"])


async def test_a_refusal_is_believed_beside_a_duplicate_from_a_moment_ago(proxy, ehr):
    ehr.seed(order(id="theirs"), long_ago=False)
    await asyncio.sleep(0.02)
    await proxy.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": "reject"})
    assert "critical stored_despite_error" not in await proxy.alarms()


async def test_a_gateway_that_passes_no_reads_shows_no_absence(proxy, ehr):
    ehr.on_read = lambda request: web.json_response({"message": "no route"}, status=404)
    await proxy.fhir("POST MedicationRequest", order())
    assert await proxy.verdicts() == ["unverifiable"]


async def test_an_order_that_is_hidden_once_withdrawn_is_not_lost(proxy, ehr):
    ehr.seed(order(id="o1"))
    ehr.on_read = lambda request: outcome(404) if ehr.writes else None
    await proxy.fhir("PUT MedicationRequest/o1", order(id="o1", status="entered-in-error"))
    assert await proxy.verdicts() == ["unverifiable"]


async def test_an_order_that_was_seen_stopped_is_no_duplicate_even_if_reads_then_fail(proxy, ehr):
    first = await proxy.fhir("POST MedicationRequest", order())
    await proxy.fhir(f"PATCH MedicationRequest/{first.json['id']}", STOP)
    await proxy.idle()
    ehr.on_read = lambda request: None if "_history" in request.path else outcome(401)
    await proxy.fhir("POST MedicationRequest", order())
    assert await proxy.alarms() == []


@pytest.mark.parametrize(
    "told_apart_by",
    [
        lambda name: {"performerType": {"text": name}},
        lambda name: {"code": concept("http://terminology.hl7.org/CodeSystem/v3-NullFlavor", "UNK") | {"text": name}},
        lambda name: {"code": {"coding": [{"system": "urn:a", "code": name}, {"system": "urn:b", "code": "any test"}]}},
    ],
    ids=["performer", "text beside an unknown code", "the narrower code"],
)
async def test_orders_that_share_a_code_may_be_different(proxy, told_apart_by):
    for name in ("heart", "kidney"):
        await proxy.fhir("POST ServiceRequest", lab() | told_apart_by(name))
    assert await proxy.alarms() == []


async def test_reads_that_wait_their_turn_obey_retry_after(proxy, ehr):
    ehr.on_read = lambda request: outcome(429, **{"Retry-After": "60"})
    await proxy.fhir("POST", bundle("transaction", *(entry(order(mg)) for mg in range(1, 100))))
    await until(lambda: ehr.reads)
    await asyncio.sleep(0.3)
    assert len(ehr.reads) <= 16


async def test_a_bundle_with_too_many_entries_is_one_unverifiable_write(proxy, ehr, monkeypatch):
    monkeypatch.setattr(writes, "MAX_ENTRIES", 2)
    await proxy.fhir("POST", bundle("batch", *(entry(order(mg)) for mg in (1, 2, 3))))
    assert [(w["verdict"], w["reason"]) for w in await proxy.writes()] == [
        ("unverifiable", "the batch has more than 2 entries")
    ]
    assert len(ehr.orders()) == 3


async def test_an_unexecuted_bundle_names_its_patient_and_its_orders(proxy):
    await proxy.fhir("POST Bundle", bundle("transaction", entry(order())))
    [finding] = await proxy.findings()
    assert finding["patient"] == order()["subject"]["reference"]
    assert finding["summary"].endswith("None of it was carried out: warfarin 5 mg oral once a day.")
