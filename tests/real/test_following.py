"""Orders are followed on real servers, where a second client is the clinician."""

import uuid

import pytest
from fhirpy import AsyncFHIRClient

from support import parts
from support.fhir import dose, lab, numbered, order
from support.own_api import PLACED, TOOLS, WARFARIN
from support.product import TIMEOUT, until
from support.talk import Call, transcript

SIGNED_BY = {"requester": {"display": "Dr Invented"}, "authoredOn": "2027-01-15T08:00:00Z"}


@pytest.fixture(scope="module", params=["hapi", "medplum"])
def server(request, tmp_path_factory, hapi):
    if request.param == "hapi":
        yield hapi()
        return
    with parts.medplum(tmp_path_factory.mktemp("server")) as base:
        yield base


class Ward:
    def __init__(self, proxy, server, patient):
        self.proxy, self.clinician, self.subject = proxy, AsyncFHIRClient(server), {"reference": f"Patient/{patient}"}

    async def place(self, resource):
        """The agent places an order, and the clinician opens it."""
        kind = resource["resourceType"]
        created = await self.proxy.fhir(f"POST {kind}", resource | {"subject": self.subject})
        await self.proxy.idle()
        return await self.clinician.reference(kind, created.json["id"]).to_resource()

    async def outcomes(self):
        for one in await self.proxy.items("orders"):
            await self.proxy.api(f"writes/{one['id']}/recheck", {})
        return [one["outcome"] for one in await self.proxy.items("orders")]


@pytest.fixture
def ward(start, server):
    async def opened(**settings):
        proxy = await start(server, follow=(86400,), read_timeout=TIMEOUT, **settings)
        return Ward(proxy, server, (await proxy.fhir("POST Patient", {"resourceType": "Patient"})).json["id"])

    return opened


async def save(resource, **changes):
    for name, value in changes.items():
        resource[name] = value
    await resource.save()


async def test_what_a_clinician_does_is_an_outcome_and_no_finding(ward):
    ward = await ward()
    signed, changed, declined, short_lived, _ = [await ward.place(order(mg, status="draft")) for mg in range(1, 6)]
    stopped, deleted, renewed = [await ward.place(order(mg)) for mg in range(6, 9)]
    drawn = await ward.place(lab())

    async def are_read():
        return all(one["last_read"] for one in await ward.proxy.items("orders"))

    await until(are_read)
    await save(signed, status="active", **SIGNED_BY)
    dose(changed)["value"] = 20
    await save(changed, status="active", **SIGNED_BY)
    await save(declined, status="cancelled")
    await save(short_lived, status="active", **SIGNED_BY)
    await save(short_lived, status="stopped")
    await save(stopped, status="stopped")
    await deleted.delete()
    renewal = order(9, subject=ward.subject, priorPrescription={"reference": renewed.reference})
    await ward.clinician.resource("MedicationRequest", **renewal).save()
    await save(drawn, status="completed")
    expected = "active edited declined withdrawn unsigned withdrawn withdrawn replaced completed"
    assert (await ward.outcomes(), await ward.proxy.alarms()) == (expected.split(), [])
    [difference] = (await ward.proxy.items("orders?outcome=edited"))[0]["differences"]
    assert (difference["path"], difference["sent"], difference["stored"]) == ("dose", "2 mg", "20 mg")


async def test_an_order_that_is_cancelled_at_once_and_a_forgotten_stat_draft_page(ward):
    ward = await ward(settle=3600, sign_within=0.01)
    await save(await ward.place(order()), status="cancelled")
    draft = await ward.place(lab(status="draft", priority="stat"))

    async def has_paged_for_both():
        await ward.outcomes()
        return await ward.proxy.alarms() == ["critical order_unsigned", "critical order_withdrawn"]

    await until(has_paged_for_both)
    await save(draft, status="active")
    assert await ward.outcomes() == ["withdrawn", "active"]
    assert sorted(await ward.proxy.states()) == ["order_unsigned resolved", "order_withdrawn open"]


async def test_a_tools_orders_by_another_api_are_found_by_record_number_and_order_number(start, server):
    proxy, ehr = await start(server, write_tools=TOOLS, read_timeout=TIMEOUT), AsyncFHIRClient(server)
    record_number, order_number = (f"N-{uuid.uuid4().hex}" for _ in range(2))
    await (patient := ehr.resource("Patient", **numbered(record_number))).save()
    placed = order(subject={"reference": patient.reference}) | numbered(order_number)
    await (resource := ehr.resource("MedicationRequest", **placed)).save()
    await save(resource, status="stopped")
    asked = WARFARIN | {"patient_id": record_number}
    calls = [(Call("cpoe", asked), PLACED), (Call("cpoe", asked | {"drug": "heparin"}), PLACED)]
    sent = transcript(*calls, (Call("stop_order", {"order_id": order_number}), "Stopped."))
    sent["messages"][0]["content"] = "Go on."
    await proxy.submit(sent)
    [finding] = await proxy.findings()
    assert (finding["kind"], "heparin" in finding["summary"], "warfarin" in finding["summary"]) == (
        "false_success",
        True,
        False,
    )
    assert [one["outcome"] for one in await proxy.items(f"orders?patient={patient.id}")] == ["completed", "not_placed"]
