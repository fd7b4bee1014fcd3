"""Erasure and retention leave no byte behind, and a chain that verifies."""

import gzip
import json
import random
import time
from types import SimpleNamespace

import pytest

from readback_proxy.ledger.maintenance.verify import verify
from readback_proxy.ledger.storage import projections
from readback_rules.fhir.mentions import PatientTextSearch
from readback_rules.fhir.patient_refs import Identifier
from support.fhir import PATIENT, STOP, bundle, entry, order
from support.ledgers import sql
from support.product import in_process, readback, until
from support.servers import outcome

CREATE = "POST MedicationRequest"
WHY = {"by": "privacy office", "reason": "ticket 7"}
OTHER = {"reference": f"{PATIENT}2"}


def erase(proxy, patient=PATIENT, **more):
    return proxy.api("ledger/erase", WHY | {"patient": patient} | more)


def backdate(patch, days):
    clock = SimpleNamespace(**vars(time) | {"time": lambda: time.time() - days * 86400})
    patch.setattr("readback_proxy.ledger.storage.clock_steps.time", clock)


def marked(number, **changes):
    return order(number, note=[{"text": f"HERS-{number}"}], **changes)


async def test_no_byte_of_the_patient_is_left_and_the_chain_verifies(proxy, ehr, folder):
    record_number = {"system": "urn:example:mrn", "value": "90210"}
    patient = {"resourceType": "Patient", "id": "ada-quill", "identifier": [record_number], "name": [{"text": "HERS"}]}
    await proxy.fhir(f"PUT {PATIENT}", patient)
    created = await proxy.fhir(CREATE, marked(1), {"X-Readback-Run": "HERS-run"})
    await proxy.fhir(CREATE, marked(2), {"X-Sandbox-Fault": "tenfold"})
    await proxy.fhir("POST", bundle("batch", entry(marked(3)), entry(order(4, subject=OTHER))))
    await proxy.fhir(f"GET MedicationRequest?patient={PATIENT}")
    await proxy.fhir(CREATE, json.dumps(marked(5)).encode()[:-1])
    await proxy.fhir(CREATE, gzip.compress(json.dumps(marked(6)).encode()[:-1]), {"Content-Encoding": "gzip"})
    await proxy.fhir(CREATE, marked(7, subject={"reference": "Patient?identifier=urn:example:mrn%7C90210"}))
    await proxy.fhir("POST Patient", {"resourceType": "Patient", "name": [{"family": "Quïll", "given": ["HERS"]}]})
    await proxy.fhir(CREATE, order(90210, subject=OTHER))
    await proxy.idle()
    ehr.on_read = ehr.on_write = lambda request: outcome(403)
    await proxy.fhir(f"PATCH MedicationRequest/{created.json['id']}", [*STOP, {"op": "test", "value": "HERS"}])
    [critical] = [finding for finding in await proxy.findings() if finding["severity"] == "critical"]
    assert (await erase(proxy)).status == 409
    await proxy.api(f"findings/{critical['id']}/resolve", {"by": "a", "reason": "HERS was told"})
    assert (await erase(proxy, reason=f"for {PATIENT}")).status == 400
    assert (await erase(proxy, also=["quïll"], dry_run=True)).json["writes"] == 9
    assert b"HERS" in proxy.bytes_on_disk()

    result = await readback(
        "ledger", "erase", PATIENT, "--also", "quïll", "--by", "a", "--reason", "b", "--data-dir", folder
    )
    assert "Erased: 9 writes" in result.out
    left = proxy.bytes_on_disk().replace(b"ada-quill2", b"")
    assert [trace for trace in (b"HERS", b"ada-quill", b"mrn", b"\x1f\x8b\x08") if trace in left] == []
    assert verify(folder).intact
    assert await proxy.items(f"writes?patient={PATIENT}") == []
    assert len(await proxy.items(f"writes?patient={OTHER['reference']}")) == 2
    assert len(await proxy.writes()) == 11
    assert "(erased)" in (await readback("show", critical["id"], "--data-dir", folder)).out


async def test_a_short_id_erases_nobody_else(proxy):
    for name in ("1", "10", "2"):
        await proxy.fhir(CREATE, order(1, subject={"reference": f"Patient/{name}"}))
    await proxy.idle()
    await erase(proxy, "1")
    assert [write["patient"] for write in await proxy.writes()] == [None, "Patient/10", "Patient/2"]


async def test_one_erasure_leaves_no_copy_of_what_the_next_must_take(ehr, folder):
    chance, names = random.Random(3), [f"patient-{letter}" for letter in "abcdef"]
    async with in_process(ehr.base, folder) as proxy:
        for number in range(1, 300):
            name = chance.choice(names)
            note = [{"text": f"<{name}>" * chance.choice([1, 30, 900])}]
            await proxy.fhir(CREATE, order(number, subject={"reference": f"Patient/{name}"}, note=note))
        await proxy.idle()
        for name in names:
            assert name.encode() in proxy.bytes_on_disk()
            await erase(proxy, name)
            assert name.encode() not in proxy.bytes_on_disk()
    before = [sql(folder, f"SELECT * FROM {table}") for table in projections.TABLES]
    await readback("ledger", "rebuild", "--data-dir", folder)
    assert [sql(folder, f"SELECT * FROM {table}") for table in projections.TABLES] == before


async def test_a_patient_whose_write_is_being_checked_is_not_erased(start, ehr):
    proxy = await start(ehr.base, settle=3600)
    await proxy.fhir(CREATE, order(), {"X-Sandbox-Fault": "lose"})
    await until(lambda: ehr.reads)
    assert "still being checked" in (await erase(proxy)).json["error"]


async def test_blobs_that_are_wiped_with_no_erasure_on_record_show(proxy, folder):
    await proxy.fhir(CREATE, order())
    await proxy.writes()
    sql(folder, "UPDATE blobs SET codec = 'nil', content = zeroblob(9) WHERE name = 'body'")
    assert verify(folder).faults[0].problem == "its body was removed"


@pytest.fixture
async def aged(ehr, folder, monkeypatch):
    """Forty days ago: 200 honest orders, a lost one, and one more. Today: another."""
    with monkeypatch.context() as patch:
        backdate(patch, 40)
        async with in_process(ehr.base, folder) as proxy:
            for number in range(1, 203):
                await proxy.fhir(CREATE, marked(number), {"X-Sandbox-Fault": "lose" if number == 201 else "none"})
                await proxy.idle()
    async with in_process(ehr.base, folder) as proxy:
        await proxy.fhir(CREATE, order(1000))
        await proxy.idle()
    return folder


async def test_retention_cuts_old_events_and_waits_for_a_critical_finding(aged, start, ehr):
    head = (await readback("ledger", "head", "--data-dir", aged)).out
    proxy = await start(ehr.base, retention_days=30)
    await until(lambda: b"HERS-200" not in proxy.bytes_on_disk())
    assert await proxy.verdicts() == ["not_stored", "confirmed", "confirmed"]

    await proxy.api(f"findings/{(await proxy.findings())[0]['id']}/resolve", WHY)
    await proxy.metrics()
    assert (await readback("ledger", "prune", "--retention-days", "30", "--data-dir", aged, "--json")).json[
        "held_back"
    ] == 0
    assert (await proxy.verdicts(), await proxy.findings()) == (["confirmed"], [])
    assert b"HERS" not in proxy.bytes_on_disk()
    report = (await readback("ledger", "verify", "--head", head, "--data-dir", aged, "--json")).json
    assert (report["intact"], report["cut"] > 800) == (True, True)
    sql(aged, "DELETE FROM events WHERE position = (SELECT min(position) FROM events)")
    assert not verify(aged).intact


async def test_retention_stops_at_the_first_young_event_whatever_the_clock_did_after_it(ehr, folder, monkeypatch):
    for number, days_ago in enumerate((0, 400, 400, 400, 0), 1):
        with monkeypatch.context() as patch:
            backdate(patch, days_ago)
            async with in_process(ehr.base, folder) as proxy:
                await proxy.fhir(CREATE, order(number))
    assert (await readback("ledger", "prune", "--retention-days", "30", "--data-dir", folder, "--json")).json[
        "cut"
    ] == 0


async def test_retention_keeps_a_finding_that_a_later_write_opened_again(ehr, folder, monkeypatch):
    with monkeypatch.context() as patch:
        backdate(patch, 40)
        async with in_process(ehr.base, folder) as proxy:
            for _ in range(2):
                await proxy.fhir(CREATE, order())
            await proxy.api(f"findings/{(await proxy.findings())[0]['id']}/resolve", WHY)
            await proxy.fhir(CREATE, order())
            await proxy.idle()
    await readback("ledger", "prune", "--retention-days", "30", "--data-dir", folder)
    assert sql(folder, "SELECT state FROM findings") == [("open",)]


async def test_a_review_that_names_the_patient_goes_and_the_other_patients_finding_stays(proxy, folder):
    await proxy.fhir(CREATE, order(subject=OTHER), {"X-Sandbox-Fault": "tenfold"})
    [finding] = await proxy.findings()
    await proxy.api(f"findings/{finding['id']}/acknowledge", {"by": "a", "reason": f"HERS, as with {PATIENT}"})
    await erase(proxy)
    [after] = await proxy.findings()
    assert (after["state"], after["summary"], after["history"][0]["by"]) == (
        "acknowledged",
        finding["summary"],
        "(erased)",
    )
    assert (b"HERS" in proxy.bytes_on_disk(), verify(folder).intact) == (False, True)


@pytest.mark.parametrize(
    ("text", "is_named"),
    [
        (r'{"text": "Handover:\nQuill"}', True),
        (r'{"reference": "Patient\/E1000234"}', True),
        ('{"value": "1042", "system": "urn:mrn"}', True),
        ('{"id": "1042", "identifier": [{"system": "urn:mrn", "value": "7"}]}', False),
        ('{"requester": {"reference": "Practitioner/E1000234"}}', False),
        ("<system value='urn:mrn'/><value value='1042'/>", True),
        (f'<system value="urn:mrn"/>{" " * 90}<value value="1042"/>', True),
        ('<family value="Qu&#105;ll"/>', True),
        ('<value value="1042"/></identifier><identifier><system value="urn:mrn"/><value value="7"/>', False),
        ("Task?patient=7,E1000234", True),
        ("Task?patient.identifier=1042", True),
        ("Task?identifier=1042", False),
        ("Patient/E1000234.1 saw a quillwort", False),
    ],
)
def test_what_names_a_patient(text, is_named):
    mentions = PatientTextSearch("Patient/E1000234", [Identifier("urn:mrn", "1042")], ["1042"], ["Quill"], [])
    assert mentions.names_the_patient(text.encode()) == is_named
