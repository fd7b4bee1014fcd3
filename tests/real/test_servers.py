"""Real clients, through the real command, to real FHIR servers."""

import asyncio
import itertools
import uuid
from decimal import Decimal

import pytest
from aiohttp import web
from fhirclient.client import FHIRClient
from fhirclient.models.medicationrequest import MedicationRequest
from fhirclient.models.patient import Patient
from fhirclient.models.servicerequest import ServiceRequest
from fhirpy import AsyncFHIRClient, SyncFHIRClient
from fhirpy.base.exceptions import BaseFHIRError
from yarl import URL

from readback_rules.fhir import formats, xml
from readback_rules.verdicts import prior_state
from support import parts
from support.fhir import STOP, bundle, dose, entry, lab, numbered, order
from support.product import TIMEOUT, as_process, in_process, readback, session
from support.servers import outcome, serving

SERVERS = {
    "sekmet": parts.sekmet,
    "sekmet with absolute references": lambda folder: parts.sekmet(folder, absolute_references=True),
    "medplum": parts.medplum,
}


@pytest.fixture(scope="module", params=[*SERVERS, "hapi"])
def server(request, tmp_path_factory, hapi):
    if request.param == "hapi":
        yield hapi()
        return
    with SERVERS[request.param](tmp_path_factory.mktemp("server")) as base:
        yield base


@pytest.fixture
async def proxy(server, folder):
    async with as_process(server, folder, "--settle", "2") as running:
        yield running


@pytest.fixture
async def about(proxy):
    created = await proxy.fhir("POST Patient", {"resourceType": "Patient", "name": [{"family": "Müller-Quill"}]})
    return {"subject": {"reference": f"Patient/{created.json['id']}"}}


def unique():
    return numbered(uuid.uuid4().hex)


async def test_fhirpy_raises_no_false_alarm(proxy, about):
    client, number = AsyncFHIRClient(proxy.base), unique()
    placed = client.resource("MedicationRequest", **order(2.50, authoredOn="2026-03-01T08:00:00+01:00", **about))
    await placed.save()
    dose(placed)["value"] = 7.5
    await placed.save()
    await placed.delete()
    same = client.resources("ServiceRequest").search(identifier="{system}|{value}".format(**number["identifier"][0]))
    await same.update(client.resource("ServiceRequest", **lab(**about, **number)))
    await same.update(client.resource("ServiceRequest", **lab(**about, **number, priority="stat")))
    with pytest.raises(BaseFHIRError):
        await client.execute("MedicationRequest/nothing", "patch", STOP)
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed"] * 6 + ["rejected"], [])


async def test_fhirpy_pages_without_leaving_the_proxy(proxy, server, about):
    def work():
        client = SyncFHIRClient(proxy.base)
        for number in range(5):
            client.resource("ServiceRequest", **lab(f"{number}-0", **about)).save()
        search = client.resources("ServiceRequest").search(subject=about["subject"]["reference"])
        return search.limit(5 if "R4" in server else 2).fetch_all()  # Medplum's router alone gives no paging links

    assert len(await asyncio.to_thread(work)) == 5
    assert await proxy.verdicts() == ["confirmed"] * 6


async def test_fhirclient_raises_no_false_alarm(proxy):
    def work():
        fhir = FHIRClient({"app_id": "test", "api_base": proxy.base}).server
        patient = Patient({"name": [{"family": "Quill"}], "birthDate": "1961-04-02"}).create(fhir)
        about = {"subject": {"reference": f"Patient/{patient['id']}"}}
        created = MedicationRequest(order(0.125, **about)).create(fhir)
        placed = MedicationRequest.read(created["id"], fhir)
        placed.status = "stopped"
        placed.update()
        ServiceRequest.read(ServiceRequest(lab(**about)).create(fhir)["id"], fhir).delete()

    await asyncio.to_thread(work)
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed"] * 5, [])


async def test_patches_conditions_and_bundles_raise_no_false_alarm(proxy, about):
    number, newcomer = unique(), f"urn:uuid:{uuid.uuid4()}"
    condition = {"If-None-Exist": "identifier={system}|{value}".format(**number["identifier"][0])}
    placed = await proxy.fhir("POST MedicationRequest", order(**about, **number), condition)
    await proxy.idle()
    await proxy.fhir("POST MedicationRequest", order(**about, **number), condition)
    await proxy.idle()
    await proxy.fhir(
        f"PATCH MedicationRequest/{placed.json['id']}", STOP, {"Content-Type": "application/json-patch+json"}
    )
    admission = entry({"resourceType": "Patient"}, full_url=newcomer), entry(order(subject={"reference": newcomer}))
    await proxy.fhir("POST", bundle("transaction", *admission))
    await proxy.fhir("POST", bundle("batch", entry(lab(**about)), entry(order(9, **about))))
    assert await proxy.verdicts() == ["confirmed", "confirmed", "no_effect", *["confirmed"] * 5]
    assert await proxy.alarms() == []


async def test_a_failed_transaction_pages_only_where_it_is_partly_applied(proxy, server, about):
    placed = await placed_directly(server, lab(**about))
    stale = entry(lab("1", id=placed.split("/")[1], **about), "PUT", placed, ifMatch='W/"9"')
    answer = await proxy.fhir("POST", bundle("transaction", entry(order(**about)), stale))
    left = (await proxy.fhir(f"GET MedicationRequest?subject={about['subject']['reference']}")).json.get("entry", [])
    assert (answer.status >= 400, len(left)) == (True, 1 if "R4" in server else 0)
    assert await proxy.verdicts() == ["confirmed", "stored_despite_error" if left else "rejected", "rejected"]
    assert await proxy.metric("open_findings", severity="critical") == len(left)


async def test_the_doctor_finds_the_server_fit(proxy, server, about, folder):
    await proxy.fhir("POST MedicationRequest", order(**about))
    result = await readback(
        "doctor", "--upstream", server, "--type", "MedicationRequest", "--data-dir", folder, "--json"
    )
    assert (result.code, [check["state"] for check in result.json["checks"]]) == (0, ["ok"] * 6)


async def test_xml_is_verified_where_the_server_takes_it(proxy, about, server):
    headers = {"Content-Type": formats.XML, "Accept": formats.XML}
    sent = bundle("transaction", entry(order(Decimal("2.50"), **about)), entry(lab(**about)), entry(lab("1", **about)))
    answer = await proxy.fhir("POST", xml.write(sent), headers)
    if "R4" in server:  # Medplum's router takes only JSON
        assert (answer.status, await proxy.verdicts()) == (400, ["confirmed"] + ["rejected"] * 3)
        return
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed"] * 4, [])
    search = f"GET ServiceRequest?patient={about['subject']['reference']}&_count=1"
    as_xml, as_json = xml.read((await proxy.fhir(search, None, headers)).body), (await proxy.fhir(search)).json
    assert all(link["url"].startswith(proxy.base) for link in as_xml["link"])
    assert as_xml["entry"][0]["resource"] | {"meta": None} == as_json["entry"][0]["resource"] | {"meta": None}


async def test_a_transaction_within_a_batch_raises_no_false_alarm(proxy, about):
    inner = entry(bundle("transaction", entry(order(**about)), entry(lab(**about))), url="/")
    answer = await proxy.fhir("POST", bundle("batch", entry(lab("1", **about)), inner))
    verdict = "confirmed" if answer.json["entry"][1]["response"]["status"].startswith("2") else "rejected"
    assert (await proxy.verdicts(), await proxy.alarms()) == (["confirmed"] * 2 + [verdict] * 2, [])


async def test_a_retry_of_a_create_whose_answer_was_missed_is_answered_from_the_record(server, folder):
    async def gateway(request):
        """It gives up on each write that it has passed on, and lets no read of the first caller's through."""
        if request.method == "GET" and request.headers["X-Correlation-Id"] == "first":
            return outcome(403)
        url, headers = URL(server).origin().join(request.rel_url), {"Content-Type": "application/fhir+json"}
        async with (
            session() as http,
            http.request(request.method, url, data=await request.read(), headers=headers) as got,
        ):
            passed.append(request.method)
            return (
                web.json_response(await got.json(content_type=None), status=got.status)
                if request.method == "GET"
                else outcome(504)
            )

    passed, sent = [], order(subject={"reference": await new_patient(server)})
    async with (
        serving(gateway) as origin,
        in_process(
            origin + URL(server).path, folder, mode="enforce", hold=TIMEOUT, upstream_aliases=(server,)
        ) as proxy,
    ):
        answers = [
            await proxy.fhir("POST MedicationRequest", sent, {"X-Correlation-Id": name}) for name in ("first", "again")
        ]
    assert ([answer.status for answer in answers], passed.count("POST")) == ([504, 201], 1)
    assert answers[1].json["subject"]["reference"].endswith(sent["subject"]["reference"])


async def test_a_conditional_delete_whose_earlier_state_was_not_read_is_found_in_the_history(
    server, folder, monkeypatch, request
):
    monkeypatch.setattr(prior_state, "is_needed", lambda write: False)
    number, about = unique(), {"subject": {"reference": await new_patient(server)}}
    async with in_process(server, folder) as proxy:
        await proxy.fhir("POST MedicationRequest", order(**about, **number))
        await proxy.idle()
        await proxy.fhir(f"DELETE MedicationRequest?identifier={number['identifier'][0]['value']}")
        # Medplum's router keeps no history of what it has deleted, and HAPI's history does not say when.
        is_dated = request.node.callspec.params["server"].startswith("sekmet")
        assert await proxy.verdicts() == ["confirmed", "confirmed" if is_dated else "unverifiable"]


@pytest.mark.parametrize("running", [parts.sekmet, parts.medplum, parts.hapi])
async def test_a_bundle_of_a_hundred_takes_at_most_five_reads(running, start, tmp_path):
    amounts, reads = itertools.count(1), []

    def result(value):
        return {"resourceType": "Observation", "status": "final", "code": lab()["code"], "valueInteger": value}

    def creates(orders, labs, results):
        makers = [order] * orders + [lambda code: lab(str(code))] * labs + [result] * results
        return [entry(make(next(amounts)) | about) for make in makers]

    def updates(stored, priority):
        return [entry(one | {"priority": priority}, "PUT", f"MedicationRequest/{one['id']}") for one in stored]

    async def send(entries):
        answer = await proxy.fhir("POST", bundle("batch", *entries), {"Prefer": "return=representation"})
        assert set(await proxy.verdicts()) == {"confirmed"}
        reads.append(await proxy.metric("extra_reads_total") - sum(reads))
        return [one["resource"] for one in answer.json["entry"]]

    with running(tmp_path) as base:
        proxy, about = await start(base), {"subject": {"reference": await new_patient(base)}}
        await send(creates(4, 4, 4))
        stored = await send(creates(100, 0, 0))
        stored = await send(updates(stored, "urgent"))
        await send(updates(stored[:15], "stat") + creates(15, 30, 40))
    histories = 12 if running is parts.medplum else 0  # Its versions do not show whether a create replaced a resource.
    assert (reads, await proxy.alarms()) == ([12 + 3 + histories, 2, 4, 4], [])


async def placed_directly(server, resource):
    kind, headers = resource["resourceType"], {"Content-Type": formats.JSON}
    async with session() as http, http.post(f"{server}/{kind}", json=resource, headers=headers) as created:
        return f"{kind}/{(await created.json(content_type=None))['id']}"


def new_patient(server):
    return placed_directly(server, {"resourceType": "Patient"})
