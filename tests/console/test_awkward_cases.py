"""Pages that must not mislead: two patients, several writes, and a record that has moved on."""

import pytest
from aiohttp import web

from support.console import ADA, STAY, WARD, Visitor, faulty
from support.fhir import PATIENT, bundle, entry, numbered, order
from support.product import until
from support.servers import outcome
from support.talk import create, transcript

SENNA = {"medicationCodeableConcept": {"text": "senna"}}
LOSE = {"X-Sandbox-Fault": "lose"}
BO = {"resourceType": "Patient", "id": "bo-other", "name": [{"text": "Bo Other"}], "identifier": [{"value": "MR-B"}]}


async def page_with(proxy, path, words):
    async def is_there():
        return words in (text := (await Visitor(proxy).get(path)).text) and text

    return await until(is_there)


async def act(proxy, subject, verb, **fields):
    return await Visitor(proxy).post(f"act/{subject}", do=verb, **fields)


async def test_an_order_on_the_wrong_patient_shows_both_and_never_mixes_their_names(start, ehr):
    ehr.seed(*WARD, BO)
    ehr.store.edit = lambda resource: resource.update(subject={"reference": "Patient/bo-other"})
    proxy = await start(ehr.base, locate_patients=True)
    await proxy.fhir("POST MedicationRequest", order())
    [finding] = await proxy.findings()
    text = await page_with(proxy, f"findings/{finding['id']}", "Bo Other")
    assert "Stored for another patient" in text
    assert "It is in the chart of Patient Bo Other" in text
    assert "It was meant for Patient Ada Quill" in text
    for given, name, other in (("bo-other", "Bo Other", "Ada Quill"), ("ada-quill", "Ada Quill", "Bo Other")):
        page = await Visitor(proxy).post("find", what=given)
        assert (f"<h1>{name}</h1>" in page.html, other in page.html) == (True, False)


async def test_a_bundles_finding_leads_with_its_failed_stop_and_each_entry_has_its_own_advice(proxy, ehr):
    ehr.seed(order(id="live"))
    stop = entry(order(id="live", status="stopped"), "PUT", "MedicationRequest/live")
    await proxy.fhir("POST", bundle("transaction", stop, entry(order(2, **SENNA))), LOSE)
    [finding] = await proxy.findings()
    first = (await Visitor(proxy).get(f"findings/{finding['id']}")).text
    assert ("An order was not stopped" in first, "Sent Update to warfarin" in first) == (True, True)
    second = (await Visitor(proxy).get(f"writes/{(await proxy.writes())[1]['id']}")).text
    assert ("ask the prescriber to enter it" in second, "meant to stop" in second) == (True, False)


async def test_an_entry_that_is_still_wrong_is_shown_before_one_that_was_fixed(proxy, ehr):
    await proxy.fhir("POST", bundle("batch", entry(order(2, **SENNA)), entry(order(7))), {"X-Sandbox-Fault": "tenfold"})
    [finding], [_, warfarin] = await proxy.findings(), await proxy.writes()
    ehr.seed(order(7, id=warfarin["resource_id"]), long_ago=False)
    await act(proxy, finding["id"], "recheck")
    text = (await Visitor(proxy).get(f"findings/{finding['id']}")).text
    assert [words in text for words in ("Sent senna", "One of its writes: Resolved", "Fixed since")] == [True] * 3
    own = (await Visitor(proxy).get(f"writes/{warfarin['id']}")).text
    assert ("The record held" in own, "What to do next" in own) == (True, False)


async def test_an_entry_that_the_server_refused_is_not_said_to_be_saved(proxy, ehr):
    answer = {"resourceType": "Bundle", "type": "batch-response", "entry": [{"response": {"status": "500"}}]}
    ehr.on_write = lambda request: web.json_response(answer, content_type="application/fhir+json")
    ehr.on_read = lambda request: outcome(403)
    await proxy.fhir("POST", bundle("batch", entry(order())))
    [write] = await proxy.writes()
    assert "The EHR answered with an error" in (await Visitor(proxy).get(f"writes/{write['id']}")).text


async def test_an_order_that_is_stored_despite_an_error_and_changed_is_to_be_corrected(proxy, ehr):
    ehr.on_answer = lambda request: outcome(500)
    finding = await faulty(proxy, "tenfold", order(**numbered()))
    assert finding["kind"] == "stored_despite_error"
    assert "correct that order" in (await Visitor(proxy).get(f"findings/{finding['id']}")).text


async def test_a_ward_that_the_patient_has_left_is_not_shown(start, ehr):
    ehr.seed(ADA, STAY | {"status": "finished"}, WARD[2])
    proxy = await start(ehr.base, locate_patients=True)
    finding = await faulty(proxy, resource=order(encounter={"reference": "Encounter/stay"}))
    assert "Ward 4B" not in await page_with(proxy, f"findings/{finding['id']}", "Ada Quill")


async def test_reruns_whose_bundles_have_empty_entries_still_stand_side_by_side(proxy):
    for run in ("a", "b"):
        odd = {"resourceType": "Bundle", "type": "batch", "entry": [1, None, entry(order(9))]}
        await proxy.fhir("POST", odd, {"X-Readback-Run": run, "X-Readback-Task": "t"})
    await proxy.idle()
    [link] = [link for link in (await Visitor(proxy).get("reruns")).links if "/reruns/" in link]
    assert (await Visitor(proxy).get(link.removeprefix(f"{proxy.admin}/"))).status == 200


@pytest.mark.parametrize(("status", "headers", "hours"), [("draft", {}, 168), ("active", LOSE, 1)])
async def test_a_mild_finding_is_no_way_to_hide_critical_ones_for_long(proxy, status, headers, hours):
    await proxy.fhir("POST MedicationRequest", order(status=status), {"X-Readback-Run": "run-1"} | headers)
    await proxy.submit(transcript((create(order(status=status)), "Created."), "I ordered warfarin 5 mg daily."))
    mild = [one for one in await proxy.findings() if one["severity"] != "critical"]
    assert {(await act(proxy, one["id"], "suppress", reason="Noise.", hours=hours)).status for one in mild} == {400}


async def test_an_erasure_that_takes_a_suppressions_reason_ends_it_and_leaves_no_copy(start, ehr):
    ehr.seed(*WARD)
    proxy = await start(ehr.base, locate_patients=True)
    finding = await faulty(proxy, "drop-route")
    await page_with(proxy, f"findings/{finding['id']}", "Ada Quill")
    await act(proxy, finding["id"], "suppress", reason="Checked for Ada Quill, MR 47/11", hours=168)
    assert (await proxy.api("ledger/erase", {"patient": PATIENT, "by": "a", "reason": "b"})).json["erased"]
    assert (await faulty(proxy, "drop-route", order(3, subject={"reference": "Patient/zed"})))["state"] == "open"
    await proxy.api("mode", {"mode": "enforce", "by": "a", "reason": "b"})
    await proxy.idle()
    assert b"Quill" not in proxy.bytes_on_disk()
