"""What a reviewer can do from the console."""

import pytest

from support.console import Visitor, faulty
from support.fhir import order
from support.product import in_process, readback


async def act(proxy, subject, verb, **fields):
    return await Visitor(proxy).post(f"act/{subject}", do=verb, **fields)


async def test_a_finding_is_closed_only_with_a_reason_and_can_be_reopened(proxy):
    finding = (await faulty(proxy))["id"]
    assert (await act(proxy, finding, "resolve", reason=" ")).status == 400
    assert "marked as a false alarm" in (await act(proxy, finding, "retract", reason="It is there.")).text
    assert await proxy.states() == ["not_stored retracted"]
    await act(proxy, finding, "reopen", reason="It is not.", reached_patient="yes")
    assert [(one["state"], one["reached_patient"]) for one in await proxy.findings()] == [("open", "yes")]


@pytest.mark.parametrize("verb", ["erase", "mode", "drill", ""])
async def test_no_other_action_goes_through_a_form(proxy, verb):
    assert (await act(proxy, (await faulty(proxy))["id"], verb, reason="Because.")).status == 400


async def test_a_whole_cause_is_acknowledged_at_once(proxy):
    await faulty(proxy, "tenfold")
    await faulty(proxy, resource=order(2))
    assert "for 2 findings" in (await act(proxy, (await faulty(proxy, resource=order(3)))["cause"], "acknowledge")).text
    assert await proxy.states() == ["altered open", *["not_stored acknowledged"] * 2]


async def test_a_recheck_says_what_the_record_holds_now(proxy, ehr):
    finding = await faulty(proxy, "tenfold")
    assert "now holds warfarin 50 mg" in (await act(proxy, finding["id"], "recheck")).text
    ehr.seed(order(id=ehr.orders()[0]["id"]), long_ago=False)
    assert "The finding is resolved" in (await act(proxy, finding["id"], "recheck")).text


async def test_a_suppression_hides_only_similar_findings_outlasts_a_restart_and_can_be_lifted(ehr, folder):
    async with in_process(ehr.base, folder) as proxy:
        await faulty(proxy, "tenfold", order(1))
        await faulty(proxy, "drop-route", order(2))
        await act(proxy, (await faulty(proxy, "drop-route", order(3)))["id"], "suppress", reason="Known.", hours=168)
        assert await proxy.states() == ["altered open", *["altered suppressed"] * 2]
    async with in_process(ehr.base, folder) as proxy:
        assert (await faulty(proxy, "drop-route", order(4)))["state"] == "suppressed"
        assert (await faulty(proxy, "tenfold", order(6)))["state"] == "open"
        page = await Visitor(proxy).get("suppressions")
        assert "sent as Oral and stored as nothing Known. the admin token" in page.text
        await act(proxy, page.html.partition("act/")[2].partition('"')[0], "lift")
        assert (await faulty(proxy, "drop-route", order(7)))["state"] == "open"
    async with in_process(ehr.base, folder) as proxy:
        assert (await faulty(proxy, "drop-route", order(8)))["state"] == "open"


@pytest.mark.parametrize("hours", [13, 0, "nan", "soon"])
async def test_hiding_every_lost_order_is_for_hours_at_most(proxy, hours):
    finding = await faulty(proxy)
    assert "This will also hide real errors" in (await Visitor(proxy).get(f"findings/{finding['id']}")).text
    assert (await act(proxy, finding["id"], "suppress", reason="Known.", hours=hours)).status == 400
    assert await proxy.states() == ["not_stored open"]


async def test_a_suppression_never_hides_a_failed_stop(proxy, ehr):
    ehr.seed(order(id="live"))
    await act(proxy, (await faulty(proxy, resource=order(2)))["id"], "suppress", reason="Known.", hours=1)
    await proxy.fhir("PUT MedicationRequest/live", order(id="live", status="stopped"), {"X-Sandbox-Fault": "lose"})
    assert await proxy.states() == ["not_stored suppressed", "not_stored open"]


async def test_a_wrong_dose_is_suppressed_for_hours_at_most_and_for_every_drug_as_the_page_says(proxy):
    finding = (await faulty(proxy, "tenfold"))["id"]
    text = (await Visitor(proxy).get(f"findings/{finding}")).text
    assert ("every drug or test" in text, "hide real errors" in text, "7 days" in text) == (True, True, False)
    assert (await act(proxy, finding, "suppress", reason="A quirk.", hours=168)).status == 400


async def test_a_stale_form_does_not_undo_a_colleagues_review(proxy):
    finding = (await faulty(proxy))["id"]
    await act(proxy, finding, "resolve", reason="Placed.", reached_patient="yes")
    assert (await act(proxy, finding, "retract", reason="It is there.", reached_patient="no")).status == 409
    assert [(one["state"], one["reached_patient"]) for one in await proxy.findings()] == [("resolved", "yes")]


async def test_the_scorecard_counts_findings_whose_harm_is_unknown_and_a_suppression_resolves_nothing(proxy):
    await act(proxy, (await faulty(proxy, "tenfold"))["id"], "suppress", reason="A quirk.", hours=1)
    await act(proxy, (await faulty(proxy, resource=order(2)))["id"], "retract", reason="Odd.", reached_patient="yes")
    assert "Reached a patient 1 not known for 1; 1 not resolved" in (await Visitor(proxy).get("scorecards")).text


async def test_who_saw_a_patient_can_be_listed(proxy):
    ours, _ = await faulty(proxy), await faulty(proxy, resource=order(subject={"reference": "Patient/zed"}))
    for path in (f"findings/{ours['id']}", "scorecards"):
        await Visitor(proxy).get(path)
    await proxy.idle()
    for patient, pages in (("ada-quill", ["api", "findings"]), ("zed", ["api"])):
        seen = await readback("views", "--data-dir", proxy.folder, "--patient", patient, "--json")
        assert [one["page"] for one in seen.json["items"]] == pages
