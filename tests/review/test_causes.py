"""One quirk is one thing to look at, the most dangerous comes first, and people close what they have dealt with."""

import pytest

from readback_rules.findings import ranking
from support.fhir import RXNORM, STOP, concept, lab, order
from support.parts import ROOT
from support.product import readback

CREATE = "POST MedicationRequest"
LOSE = {"X-Sandbox-Fault": "lose"}
WHY = {"by": "night pharmacist", "reason": "called the ward"}


def mild(patient="ada-quill", **changes):
    drug = concept(RXNORM, "29046", "lisinopril")
    return order(medicationCodeableConcept=drug, subject={"reference": f"Patient/{patient}"}, **changes)


async def causes(proxy):
    await proxy.idle()
    return await proxy.items("causes")


async def test_one_quirk_on_many_orders_is_one_cause_and_is_closed_at_once(proxy, folder):
    for number in range(30):
        await proxy.fhir(CREATE, mild(f"p{number}"), {"X-Sandbox-Fault": "drop-route"})
    await proxy.fhir(CREATE, mild(), {"X-Sandbox-Fault": "tenfold"})
    quirk, other = await causes(proxy)
    assert (quirk["findings"], other["findings"]) == (30, 1)
    assert quirk["summary"] == "In MedicationRequest writes, the server drops dosageInstruction.route."
    assert len(await proxy.items(f"findings?cause={quirk['id']}")) == 30
    assert (await proxy.metric("open_findings"), await proxy.metric("open_causes")) == (31, 2)
    assert "30 open" in (await readback("causes", "--data-dir", folder)).out

    result = await readback(
        "resolve", quirk["id"], "--by", "a", "--reason", "the vendor fixed it", "--data-dir", folder
    )
    assert "Recorded for 30 of" in result.out
    assert [cause["id"] for cause in await causes(proxy)] == [other["id"]]


async def test_failed_stops_and_high_alert_drugs_rank_first(proxy, ehr):
    ehr.seed(mild(id="o1"))
    for number in range(3):
        await proxy.fhir("POST ServiceRequest", lab(f"{number}"), LOSE)
    await proxy.fhir(CREATE, order(), LOSE)
    await proxy.fhir(CREATE, mild("other"), LOSE)
    await proxy.fhir("PATCH MedicationRequest/o1", STOP, LOSE)
    found = await causes(proxy)
    assert [(cause["urgency"], cause["findings"]) for cause in found] == [
        ("failed_stop", 1),
        ("high_alert", 2),
        ("usual", 3),
    ]
    assert "warfarin" in found[1]["first"]["summary"]


@pytest.mark.parametrize(
    ("chosen", "urgencies"),
    [
        (("default",), ["high_alert", "usual"]),
        (("default", "-Warfarin", "Lisinopril"), ["usual", "high_alert"]),
        ((f"{RXNORM}|29046",), ["usual", "high_alert"]),
        (("pril",), ["usual", "usual"]),
    ],
)
async def test_users_edit_the_high_alert_list(start, ehr, chosen, urgencies):
    proxy = await start(ehr.base, high_alert_drugs=chosen)
    for resource in (order(), mild()):
        await proxy.fhir(CREATE, resource, LOSE)
        await proxy.idle()
    assert [finding["urgency"] for finding in await proxy.findings()] == urgencies


def test_the_manual_lists_the_high_alert_drugs():
    manual = " ".join((ROOT / "docs/reference/findings.md").read_text().split())
    assert ", ".join(ranking.HIGH_ALERT) in manual


async def test_acknowledged_and_resolved_differ_and_a_reviewer_says_whether_it_reached_the_patient(proxy):
    await proxy.fhir(CREATE, order(), LOSE)
    route = f"findings/{(await proxy.findings())[0]['id']}"
    assert (await proxy.api(f"{route}/acknowledge", WHY)).json["state"] == "acknowledged"
    assert (await proxy.metric("open_findings"), await proxy.metric("acknowledged_findings")) == (0, 1)
    assert len(await causes(proxy)) == 1
    assert (await proxy.api(f"{route}/resolve", WHY)).json["reached_patient"] is None
    afterwards = (await proxy.api(f"{route}/acknowledge", WHY | {"reached_patient": "yes"})).json
    assert (afterwards["state"], afterwards["reached_patient"], await causes(proxy)) == ("resolved", "yes", [])
    assert await proxy.metric("reached_patient_total", answer="yes") == 1
    assert (await proxy.api(f"{route}/resolve", WHY | {"reached_patient": "perhaps"})).status == 400
    assert (await proxy.api(f"{route}/reopen", WHY)).json["state"] == "open"
    assert await proxy.metric("open_findings") == 1
    assert (await proxy.api("findings/nothing/resolve", WHY)).status == 404
