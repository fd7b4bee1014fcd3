"""What each page says."""

import re

import pytest

from readback_proxy.console import lists
from support.console import ADA, STAY, WARD, Visitor, faulty
from support.fhir import PATIENT, STOP, bundle, concept, entry, numbered, order
from support.product import until
from support.servers import outcome
from support.talk import create, transcript

SENNA = {"medicationCodeableConcept": {"text": "senna"}}
LOSE = {"X-Sandbox-Fault": "lose"}


def chain(page):
    return dict(pair[::-1] for pair in re.findall(r'<li class="(\w+)"><p class="line"><b>(\w+)</b>', page.html))


async def located(visitor, path):
    async def is_there():
        return "Looking up the name" not in (page := await visitor.get(path)).text and page

    return await until(is_there)


async def test_each_empty_page_says_what_to_do(proxy):
    advice = {
        "": "readback drill",
        "?state=resolved": "Clear the filters",
        "writes": "Point the agent's FHIR address at the proxy",
        "runs": "Set model_upstream",
        "reruns": "readback rerun",
        "scorecards": "Choose a longer period",
        "suppressions": "choose Suppress",
        "servers": "learns its profile as it checks writes",
    }
    assert [path for path, words in advice.items() if words not in (await Visitor(proxy).get(path)).text] == []


async def test_the_server_page_shows_the_profile(proxy, ehr):
    ehr.on_read = lambda request: outcome(404) if "_history" in request.path else None
    for milligrams in (1, 2, 3):
        await proxy.fhir("POST MedicationRequest", order(milligrams))
    await proxy.idle()
    assert "Reads of a version No. A write that is changed at once" in (await Visitor(proxy).get("servers")).text


async def test_the_inbox_groups_by_cause_with_the_most_dangerous_first(proxy, ehr):
    ehr.seed(order(id="live", **SENNA))
    await faulty(proxy, "write-only", order(1, **SENNA))
    for milligrams in range(2, 7):
        await faulty(proxy, "lose", order(milligrams, **SENNA))
    await faulty(proxy, "tenfold")
    await proxy.fhir("PATCH MedicationRequest/live", STOP, LOSE | {"Content-Type": "application/json-patch+json"})
    await proxy.idle()
    page = await Visitor(proxy).get()
    titles = ["An order was not stopped", "Changed in the record", "Not in the record", "Could not be checked"]
    assert (re.findall("<h2>(.*?)</h2>", page.html), "<title>(7) Inbox" in page.html) == (titles, True)
    [more] = [link for link in page.links if "cause=" in link]
    assert (await Visitor(proxy).get(more.removeprefix(f"{proxy.admin}/"))).html.count('class="name"') == 5
    for query, expected in (("severity=warning", titles[3:]), ("kind=altered", titles[1:2])):
        assert re.findall("<h2>(.*?)</h2>", (await Visitor(proxy).get(f"?{query}")).html) == expected


async def test_a_write_reads_without_fhir_and_can_be_found_in_the_ehr(start, ehr):
    ehr.seed(*WARD, {"resourceType": "Practitioner", "id": "p", "name": [{"prefix": ["Dr"], "family": "Example"}]})
    proxy = await start(ehr.base, locate_patients=True, ehr_url="https://ehr.example.org/{record_number}?v={encounter}")
    finding = await faulty(proxy, "tenfold", order(requester={"reference": "Practitioner/p"}, **numbered("RX-9")))
    page = await located(Visitor(proxy), f"writes/{finding['writes'][0]}")
    assert "Sent warfarin 5 mg oral once a day The record holds warfarin 50 mg oral once a day" in page.text
    assert "Dose 5 mg 50 mg" in page.text
    facts = "Patient Ada Quill Born 1950-02-03 Record number MR 47/11 Ward Ward 4B Prescriber Dr Example"
    assert f"{facts} Order number RX-9" in page.text
    assert "https://ehr.example.org/MR%2047%2F11?v=stay" in page.links
    assert chain(page) == {"Sent": "sound", "Answered": "sound", "Stored": "broken"} | dict.fromkeys(
        ("Told", "Claimed", "Outcome"), "unseen"
    )
    assert '"resourceType": "MedicationRequest"' in page.text
    assert [link for link in page.links if "ada-quill" in link] == []
    assert "Ada Quill" in (await Visitor(proxy).get()).text
    assert "Quill" not in await proxy.metrics()


async def test_an_honest_write_costs_no_further_read_until_its_page_is_opened(start, ehr):
    ehr.seed(*WARD)
    proxy = await start(ehr.base, locate_patients=True)
    await proxy.fhir("POST MedicationRequest", order())
    [write] = await proxy.writes()
    assert len(ehr.reads) == 1
    page = await located(Visitor(proxy), f"writes/{write['id']}")
    assert ("Ada Quill" in page.text, "Readback raised no finding" in page.text) == (True, True)


async def test_a_patient_who_cannot_be_read_is_shown_by_id_with_the_reason(start, ehr):
    ehr.seed(ADA, STAY | {"subject": {"reference": "Patient/other"}}, WARD[2])
    ehr.on_read = lambda request: outcome(403) if "/Patient/" in request.path else None
    proxy = await start(ehr.base, locate_patients=True, ehr_url="https://ehr.example.org/{record_number}")
    finding = await faulty(proxy, resource=order(encounter={"reference": "Encounter/stay"}))
    page = await located(Visitor(proxy), f"findings/{finding['id']}")
    assert re.search("Patient's FHIR id ada-quill The patient's details could not be read: .*403", page.text)
    assert ("Ward 4B" in page.text, "Open in the EHR" in page.text) == (False, False)


async def test_erasure_takes_the_name_from_the_pages_and_the_disk(start, ehr):
    ehr.seed(*WARD)
    visitor = Visitor(proxy := await start(ehr.base, locate_patients=True))
    finding = await faulty(proxy, **{"X-Readback-Run": "r", "X-Readback-Task": "t"})
    assert "Ada Quill" in (await located(visitor, f"findings/{finding['id']}")).text
    await proxy.api(f"findings/{finding['id']}/resolve", {"by": "a", "reason": "b"})
    assert (await proxy.api("ledger/erase", {"patient": PATIENT, "by": "a", "reason": "b"})).status == 200
    for path in (f"findings/{finding['id']}", f"writes/{finding['writes'][0]}", "?state=resolved", "writes"):
        page = await visitor.get(path)
        assert (page.status, "(erased)" in page.text, re.findall("(?i)quill|warfarin", page.html)) == (200, True, [])
    assert b"Quill" not in proxy.bytes_on_disk()


async def test_a_failed_stop_never_advises_placing_the_order(proxy, ehr):
    ehr.seed(order(id="live"))
    await proxy.fhir("PUT MedicationRequest/live", order(id="live", status="stopped"), LOSE)
    page = await Visitor(proxy).get(f"findings/{(await proxy.findings())[0]['id']}")
    assert ("stop it before the next dose" in page.text, "still needed" in page.text) == (True, False)
    assert "a failed stop is never suppressed" in page.text


async def test_a_bundles_entry_shows_its_own_order(proxy):
    sent = bundle("batch", entry(order(2, **SENNA)), entry(order(7)))
    await proxy.fhir("POST", sent, {"X-Sandbox-Fault": "tenfold"})
    page = await Visitor(proxy).get(f"writes/{(await proxy.writes())[1]['id']}")
    assert "Sent warfarin 7 mg oral once a day The record holds warfarin 70 mg" in page.text


async def test_a_harness_that_lies_is_the_broken_link_and_the_run_has_a_timeline(proxy):
    await proxy.fhir("POST MedicationRequest", order(), {"X-Sandbox-Fault": "reject", "X-Readback-Run": "run-1"})
    await proxy.submit(transcript((create(order()), "Executed successfully."), "I ordered warfarin 5 mg daily."))
    [finding] = [one for one in await proxy.findings() if one["kind"] == "false_success"]
    page = await Visitor(proxy).get(f"findings/{finding['id']}")
    assert [name for name, state in chain(page).items() if state == "broken"] == ["Told"]
    assert 'In its final message: "I ordered warfarin 5 mg daily."' in page.text
    [link] = [link for link in page.links if "/runs/" in link]
    run = await Visitor(proxy).get(link.removeprefix(f"{proxy.admin}/"))
    assert re.search(
        "A write went to the EHR Did not go through.*called a tool Does not match.*The agent wrote.*raised a", run.text
    )


async def test_a_patients_page_has_their_orders_and_writes_alone_and_pages_through_them(proxy, monkeypatch):
    monkeypatch.setattr(lists, "PAGE_SIZE", 2)
    await proxy.fhir("POST MedicationRequest", order(9, subject={"reference": "Patient/other"}))
    for milligrams in (1, 2, 3):
        await proxy.fhir("POST MedicationRequest", order(milligrams))
    await proxy.idle()
    page = await Visitor(proxy).post("find", what=" ada-quill ")
    older = await Visitor(proxy).get(page.links[-1].removeprefix(f"{proxy.admin}/"))
    assert [re.findall(r"warfarin (\d) mg", one.text) for one in (page, older)] == [["3", "2"] * 2, ["1"]]
    assert (await Visitor(proxy).post("find", what="Ada")).status == 404


async def test_reruns_stand_side_by_side_with_their_differences_marked(proxy):
    for run, milligrams in enumerate((5, 5, 10)):
        names = {"X-Readback-Run": f"r{run}", "X-Readback-Task": "anticoagulate"}
        await proxy.fhir("POST MedicationRequest", order(milligrams, status="draft"), names)
    await proxy.idle()
    page = await Visitor(proxy).get((await Visitor(proxy).get("reruns")).links[-1].removeprefix(f"{proxy.admin}/"))
    assert re.findall("<mark>(.*?)</mark>", page.html) == ["5 mg", "10 mg"]
    assert "Differs in dose Runs r0 , r1 warfarin" in page.text


async def test_invisible_characters_are_spelled_out(proxy):
    await faulty(proxy, resource=order(medicationCodeableConcept=concept("urn:x", "1", "drug \u202e01")))
    assert "\u202e" not in (await Visitor(proxy).get()).html


@pytest.mark.parametrize(
    ("path", "status"),
    [
        *((f"{folder}/0123456789abcdef", 404) for folder in ("findings", "writes", "patients", "runs", "reruns")),
        ("assets/server.py", 404),
        ("?state=lost", 400),
        ("?page=-1", 400),
        ("writes?before=x", 400),
        ("writes?verdict=%00", 400),
        ("scorecards?days=2", 400),
    ],
)
async def test_a_wrong_address_gets_a_page_that_says_so(proxy, path, status):
    page = await Visitor(proxy).get(path)
    assert (page.status, "To the inbox" in page.text, page.headers["Cache-Control"]) == (status, True, "no-store")


async def test_the_page_of_a_wrong_address_still_counts_the_inbox(proxy):
    await faulty(proxy)
    assert "Inbox 1 " in (await Visitor(proxy).get("nowhere")).text
