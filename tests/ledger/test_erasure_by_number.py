"""Erasure finds a patient however a record names them, takes nobody else's, and says what it could not tell."""

import gzip
import json

import pytest

from readback_proxy.ledger.maintenance.verify import verify
from readback_rules.fhir import formats
from support.fhir import PATIENT, STOP, bundle, entry, order
from support.product import in_process, readback
from support.servers import outcome
from support.talk import Call, transcript

CREATE = "POST MedicationRequest"
WHY = {"by": "privacy office", "reason": "ticket 7"}
MRN, TOKEN = "urn:example:mrn", "urn:example:mrn|88771234"


def person(value, system=MRN, **more):
    return {"resourceType": "Patient", "identifier": [{"system": system, "value": value}], **more}


def marked(mark, subject, **more):
    return order(note=[{"text": mark}], subject=subject, **more)


def by_number(value, system=MRN):
    return {"identifier": {"system": system, "value": value}}


ADA = person("88771234", id="ada-quill", name=[{"family": "Quill", "given": ["Ada"]}])


async def write_in_every_way(proxy, mark, value):
    token, placeholder = f"{MRN}%7C{value}", "urn:uuid:0b4a2f6e-6d4e-4e0e-9f0c-111111111111"
    created = await proxy.fhir(CREATE, marked(mark, by_number(value), priority="stat"))
    await proxy.fhir(f"PATCH MedicationRequest/{created.json['id']}", [*STOP, {"op": "test", "value": mark}])
    await proxy.fhir(CREATE, marked(mark, {"identifier": {"value": value}}, status="draft"))
    await proxy.fhir(CREATE, marked(mark, {"reference": f"Patient?identifier={token}"}))
    await proxy.fhir(CREATE, marked(mark, {"reference": f"Patient?identifier={value}"}))
    await proxy.fhir(CREATE, marked(mark, {"reference": "#p"}, contained=[person(value, id="p")]))
    await proxy.fhir(
        CREATE, formats.serialise(marked(mark, by_number(value)), formats.XML), {"Content-Type": formats.XML}
    )
    packed = gzip.compress(json.dumps(marked(mark, by_number(value), status="on-hold")).encode())
    await proxy.fhir(CREATE, packed, {"Content-Encoding": "gzip"})
    await proxy.fhir(f"PATCH Task?patient.identifier={token}", [{"op": "add", "path": "/description", "value": mark}])
    parameters = [{"name": mark, "resource": marked(mark, by_number(value))}]
    await proxy.fhir("POST $submit", {"resourceType": "Parameters", "parameter": parameters})
    patient = entry(person(value), full_url=placeholder, ifNoneExist=f"identifier={token}")
    await proxy.fhir("POST", bundle("transaction", patient, entry(marked(mark, {"reference": placeholder}))))


async def settle(proxy):
    for finding in await proxy.findings():
        await proxy.api(f"findings/{finding['id']}/resolve", WHY)


async def erase(folder, *words):
    return await readback("ledger", "erase", *words, "--by", "a", "--reason", "b", "--data-dir", folder, "--json")


def blobs(proxy):
    return [blob for _, blob in proxy.sidecar.services.reader.blobs()]


@pytest.mark.parametrize("source", ["a read", "a search", "the server", "the operator", "the number alone"])
async def test_orders_go_however_they_name_the_patient(proxy, ehr, folder, source):
    ehr.seed(ADA, person("88771235", id="ben"))
    if read := {"a read": PATIENT, "a search": "Patient?_id=ada-quill"}.get(source):
        await proxy.fhir(f"GET {read}"), await proxy.writes()
        assert b"88771234" not in proxy.bytes_on_disk()
    await proxy.fhir(CREATE, marked("HERS", {"reference": f"{ehr.base}/{PATIENT}/_history/1"}))
    await proxy.idle()
    ehr.on_write = lambda request: outcome(422) if request.path.endswith("fhir") else None  # so that no id is given
    await write_in_every_way(proxy, "HERS", "88771234")
    await write_in_every_way(proxy, "HIS", "88771235")
    await settle(proxy)
    his = [blob for blob in blobs(proxy) if b"HIS" in blob]
    if source not in ("the server", "the number alone"):
        ehr.on_read = lambda request: outcome(401)
    words = {"the operator": (PATIENT, "--identifier", TOKEN), "the number alone": (TOKEN,)}.get(source, (PATIENT,))
    result = await erase(folder, *words)
    assert (result.code, result.json["unattributed"], result.json["of_others"]) == (0, 0, 0)
    assert [trace for trace in (b"HERS", b"88771234", b"ada-quill") if trace in proxy.bytes_on_disk()] == []
    assert [blob for blob in blobs(proxy) if b"HIS" in blob] == his
    assert (sum(blob[:2] == b"\x1f\x8b" for blob in blobs(proxy)), verify(folder).intact) == (1, True)


async def test_what_could_be_theirs_is_reported_until_the_operator_says_more(ehr, folder):
    async with in_process(ehr.base, folder) as proxy:
        for subject in ({"reference": PATIENT}, by_number("88771234"), by_number("1"), by_number("2", "urn:other")):
            await proxy.fhir(CREATE, order(subject=subject))
        writes = [write["id"] for write in await proxy.writes()]
    first = await readback("ledger", "erase", "--identifier", TOKEN, "--dry-run", "--data-dir", folder)
    assert (first.code, "NOT COMPLETE: 2 other writes" in first.out, writes[0] in first.out) == (1, True, True)
    result = await erase(folder, PATIENT)
    assert (result.code, result.json["writes"], result.json["unattributed_writes"]) == (1, 1, sorted(writes[1:]))
    result = await erase(folder, PATIENT, "--identifier", "88771234")
    assert (result.code, result.json["writes"], result.json["unattributed_writes"]) == (1, 1, writes[3:])
    result = await erase(folder, PATIENT, "--identifier", TOKEN, "--identifier", "urn:other|")
    assert (result.code, result.json["writes"]) == (0, 0)


async def test_a_resolved_condition_shows_whose_a_number_is(ehr, folder):
    ehr.seed(ADA)
    async with in_process(ehr.base, folder) as proxy:
        await proxy.fhir(
            "POST", bundle("transaction", entry(order(subject={"reference": f"Patient?identifier={TOKEN}"})))
        )
        await proxy.fhir(CREATE, order(2, subject=by_number("88771234")))
        await proxy.idle()
    result = await erase(folder, PATIENT)
    assert (result.code, result.json["writes"]) == (0, 2)


async def test_a_number_that_two_patients_share_erases_neither(proxy, ehr, folder):
    await proxy.fhir(f"PUT {PATIENT}", ADA)
    await proxy.fhir("PUT Patient/twin", person("88771234", id="twin", name=[{"text": "TWIN"}]))
    await proxy.fhir(CREATE, marked("WHOSE", by_number("88771234")))
    await proxy.idle()
    assert "belongs to Patient/ada-quill, Patient/twin" in (await erase(folder, TOKEN)).errors
    result = await erase(folder, PATIENT)
    assert (result.code, result.json["writes"], result.json["unattributed"]) == (1, 1, 1)
    assert [word in proxy.bytes_on_disk() for word in (b"TWIN", b"WHOSE", b"Quill")] == [True, True, False]


async def test_another_patients_records_stay_though_they_hold_the_same_digits(proxy, ehr, folder):
    ehr.seed(ADA)
    await proxy.fhir(CREATE, marked("BY-ID", {"reference": "Patient/88771234"}))
    await proxy.fhir(CREATE, marked("BY-NAME", {"display": "Ben Stone"}))
    await proxy.fhir(CREATE, marked("BY-NUMBER 88771234", by_number("5")))
    await proxy.fhir("POST", bundle("batch", entry(order(3)), entry(marked("IN-A-BUNDLE", by_number("6")))))
    await proxy.idle()
    result = await erase(folder, PATIENT)
    assert (result.code, result.json["writes"]) == (0, 1)
    assert all(word in proxy.bytes_on_disk() for word in (b"BY-ID", b"BY-NAME", b"BY-NUMBER", b"IN-A-BUNDLE"))


async def test_an_order_that_mixes_two_patients_up_gives_neither_the_others_number(proxy, ehr, folder):
    ehr.seed(ADA)
    await proxy.fhir(CREATE, order(subject={"reference": PATIENT} | by_number("5")))
    await proxy.fhir(CREATE, marked("HIS", by_number("5"))), await proxy.idle()
    result = await erase(folder, PATIENT)
    assert (result.json["writes"], result.json["unattributed"], b"HIS" in proxy.bytes_on_disk()) == (1, 1, True)


async def test_a_name_is_a_doubt_and_never_proof(proxy, ehr, folder):
    ehr.seed(ADA)
    await proxy.fhir(CREATE, order(subject={"display": "Ms Quill"})), await proxy.idle()
    assert (await erase(folder, PATIENT)).json["unattributed"] == 1
    result = await erase(folder, PATIENT, "--also", "Quill")
    assert (result.code, b"Quill" in proxy.bytes_on_disk()) == (0, False)


@pytest.mark.parametrize("field", ["mrn", "patient_id"])
async def test_a_tool_call_that_gives_the_number_goes(proxy, ehr, folder, field):
    ehr.seed(ADA)
    call = Call("create_medication_order", {field: "88771234", "drug": "HERS"})
    await proxy.submit({"messages": transcript((call, "error: refused"))["messages"][1:]})
    await settle(proxy)
    assert b"HERS" in proxy.bytes_on_disk()
    assert ((await erase(folder, PATIENT)).code, b"HERS" in proxy.bytes_on_disk()) == (0, False)


@pytest.mark.parametrize(("value", "code"), [("4712", 0), ("4711", 1)])
async def test_a_malformed_request_is_in_doubt_only_if_it_holds_a_number_of_theirs(proxy, folder, value, code):
    await proxy.fhir(CREATE, order())
    await proxy.fhir(CREATE, json.dumps(order(subject={"identifier": {"value": value}})).encode()[:-1])
    await settle(proxy)
    assert (await erase(folder, PATIENT, "--identifier", f"{MRN}|4711")).code == code
