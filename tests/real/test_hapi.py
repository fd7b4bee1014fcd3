"""What only HAPI shows: other versions of FHIR, and its own habits."""

import uuid

import pytest

from readback_rules.fhir import formats, xml
from support.fhir import STOP, bundle, dosage, entry, lab, numbered, order
from support.product import TIMEOUT

CREATE = "POST MedicationRequest"


def order_in(version, mg=5, **changes):
    made = order(mg, **changes)
    if version == "R5":
        made["medication"] = {"concept": made.pop("medicationCodeableConcept")}
    if version == "STU3":
        dosage(made).update(dosage(made).pop("doseAndRate")[0])
    return made


async def new_patient(proxy):
    created = await proxy.fhir("POST Patient", {"resourceType": "Patient"})
    return {"subject": {"reference": f"Patient/{created.json['id']}"}}


@pytest.fixture(params=["STU3", "R5"])
def version(request):
    return request.param


@pytest.fixture
async def proxy(start, hapi, version):
    return await start(hapi(version, any_reference=True), read_timeout=TIMEOUT)


async def test_each_kind_of_write_is_confirmed_in(proxy, version):
    about, number, newcomer = await new_patient(proxy), uuid.uuid4().hex, f"urn:uuid:{uuid.uuid4()}"
    sent, condition = order_in(version, **about, **numbered(number)), {"If-None-Exist": f"identifier={number}"}
    placed = (await proxy.fhir(CREATE, sent, condition)).json["id"]
    admission = (
        entry({"resourceType": "Patient"}, full_url=newcomer),
        entry(sent | {"subject": {"reference": newcomer}}),
    )
    for write in (
        (CREATE, sent, condition),
        (f"PUT MedicationRequest/{placed}", order_in(version, 7.5, id=placed, **about)),
        (f"PATCH MedicationRequest/{placed}", STOP, {"Content-Type": "application/json-patch+json"}),
        (f"DELETE MedicationRequest/{placed}",),
        ("POST", bundle("transaction", *admission)),
        (CREATE, xml.write(order_in(version, 2.5, **about)), {"Content-Type": formats.XML, "Accept": formats.XML}),
    ):
        await proxy.idle()
        await proxy.fhir(*write)
    assert await proxy.verdicts() == ["confirmed", "confirmed", "no_effect", *["confirmed"] * 6]
    assert await proxy.alarms() == []


async def test_an_order_in_the_form_of_r4_pages_for_what_it_loses_in(proxy, version):
    assert (await proxy.fhir(CREATE, order(**await new_patient(proxy)))).status == 201
    lost = {"STU3": "dosageInstruction[0].doseAndRate", "R5": "medicationCodeableConcept"}[version]
    [difference] = (await proxy.writes())[1]["differences"]
    assert (difference["path"].startswith(lost), await proxy.alarms()) == (True, ["critical altered"])


async def test_a_reference_to_nothing_is_rejected_and_pages_nobody(start, hapi):
    proxy = await start(hapi(), read_timeout=TIMEOUT)
    assert (await proxy.fhir(CREATE, order(subject={"reference": "Patient/nobody"}))).status == 400
    assert (await proxy.verdicts(), await proxy.alarms()) == (["rejected"], [])


async def test_a_cached_search_does_not_hide_a_conditional_write(start, hapi):
    proxy = await start(hapi(), read_timeout=TIMEOUT)
    about, number = await new_patient(proxy), uuid.uuid4().hex
    search = f"ServiceRequest?identifier={number}"
    await proxy.fhir(f"GET {search}")  # HAPI now keeps its empty result for a minute
    for code in ("6301-6", "2823-3"):
        await proxy.fhir(f"PUT {search}", lab(code, **about, **numbered(number)))
        await proxy.idle()
    await proxy.fhir(f"DELETE {search}")
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed"] * 4, [])


async def test_the_links_of_a_compressed_page_lead_to_the_proxy(start, hapi):
    proxy = await start(hapi(), read_timeout=TIMEOUT)
    for _ in range(2):
        await new_patient(proxy)
    search, headers = "Patient?_count=1", {"Accept-Encoding": "gzip", "Cache-Control": "no-cache"}
    assert (await proxy.call("GET", f"{hapi()}/{search}", None, headers)).headers["Content-Encoding"] == "gzip"
    links = (await proxy.fhir(f"GET {search}", None, headers)).json["link"]
    assert {link["relation"]: link["url"].startswith(proxy.base) for link in links} == {"self": True, "next": True}
