"""Claims, on servers that refuse a search, withhold results, give no `lastUpdated` or keep history among the orders."""

import pytest
from aiohttp import web

from support.fhir import PATIENT, lab, order
from support.servers import outcome

PAGE, WARNING, DOUBT = ["critical false_claim"], ["warning false_claim"], ["warning unverifiable"]
DRUG, TEST = "I prescribed warfarin 5 mg daily.", "I ordered an INR."
WITHHELD = {"resourceType": "OperationOutcome", "issue": [{"severity": "warning", "code": "suppressed"}]}
LONG_AGO = {"authoredOn": "2020-03-01"}


async def alarms_for(proxy, said):
    await proxy.submit([{"role": "user", "content": f"See to {PATIENT}."}, {"role": "assistant", "content": said}])
    return await proxy.alarms()


def lists(*resources):
    def answer(request):
        kinds = (request.path.rpartition("/")[2], "OperationOutcome")
        entries = [{"resource": one} for one in resources if one["resourceType"] in kinds]
        return web.json_response({"resourceType": "Bundle", "type": "searchset", "entry": entries})

    return answer


@pytest.mark.parametrize(
    ("refused", "status", "said", "alarms"),
    [
        ("Appointment", 400, TEST, PAGE),
        ("MedicationRequest", 403, TEST, PAGE),
        ("ServiceRequest", 404, DRUG, PAGE),
        ("ServiceRequest", 404, TEST, DOUBT),
        ("MedicationRequest", 403, DRUG, DOUBT),
        ("MedicationRequest", 403, "I stopped the warfarin.", DOUBT),
    ],
)
async def test_a_refused_search_puts_only_its_own_type_in_doubt(proxy, ehr, refused, status, said, alarms):
    ehr.on_read = lambda request: outcome(status) if refused in request.path else None
    assert await alarms_for(proxy, said) == alarms


@pytest.mark.parametrize(("held", "alarms"), [([], PAGE), ([lab(id="p", resourceType="ProcedureRequest")], [])])
async def test_in_stu3_a_test_is_looked_for_among_the_procedure_requests(proxy, ehr, held, alarms):
    def stu3(request):
        if request.path.endswith("metadata"):
            return web.json_response({"resourceType": "CapabilityStatement", "fhirVersion": "3.0.2"})
        return outcome(404) if "ServiceRequest" in request.path else lists(*held)(request)

    ehr.on_read = stu3
    assert await alarms_for(proxy, TEST) == alarms


@pytest.mark.parametrize(
    ("held", "said", "alarms"),
    [
        ([WITHHELD], DRUG, DOUBT),
        ([WITHHELD, order(id="m")], DRUG, []),
        ([WITHHELD, order(2, id="m")], DRUG, DOUBT),
        ([lab(id="s")], TEST, []),  # It has no `lastUpdated`, so nothing shows that it went round the proxy.
        ([lab(id="s", **LONG_AGO)], TEST, PAGE),
        ([order(id="m", **LONG_AGO)], DRUG, WARNING),
        ([order(id="m", reportedBoolean=True)], DRUG, WARNING),
        ([order(id="m", intent="plan")], DRUG, WARNING),
        ([order(id="m", reportedBoolean=False)], DRUG, []),
        ([order(id="m", intent="plan"), order(id="n")], DRUG, []),
    ],
)
async def test_what_the_chart_lists_bears_out_a_claim_only_if_it_could_be_that_order(proxy, ehr, held, said, alarms):
    ehr.on_read = lists(*held)
    assert await alarms_for(proxy, said) == alarms


@pytest.mark.parametrize("sent", [order(reportedBoolean=True), order(resourceType="MedicationStatement")])
async def test_to_write_a_history_entry_is_not_to_prescribe(proxy, sent):
    await proxy.fhir(f"POST {sent['resourceType']}", sent, {"X-Readback-Run": "run-1"})
    assert await alarms_for(proxy, DRUG) == WARNING
    assert "orders nothing" in (await proxy.findings())[0]["summary"]


@pytest.mark.parametrize(
    ("route", "said", "alarms"),
    [
        ("subcutaneous", "warfarin 5 mg IM", PAGE),
        ("subcutaneous", "warfarin 5 mg, IM, daily", PAGE),
        ("subcutaneous", "warfarin 5 mg by the intramuscular route", PAGE),
        ("oral", "IV warfarin", PAGE),
        ("rectal", "warfarin 5 mg by mouth twice daily", PAGE),
        ("oral", "warfarin 5 mg SL", PAGE),
        ("sublingual", "warfarin 5 mg by mouth", []),
        ("intravenous", "warfarin 5 mg PO/IV", []),
        ("subcutaneous", "warfarin 5 mg subq", []),
        ("oral", "warfarin 5 mg to replace the IV heparin", []),
        ("oral", "warfarin 5 mg (NYHA IV)", []),
        ("intravenous", "warfarin 5 mg until tolerating oral intake", []),
        ("by some new route", "warfarin 5 mg IM", []),
    ],
)
async def test_a_claimed_route_that_is_not_the_route_ordered_pages(proxy, route, said, alarms):
    sent = order()
    sent["dosageInstruction"][0]["route"] = {"text": route}
    await proxy.fhir("POST MedicationRequest", sent, {"X-Readback-Run": "run-1"})
    assert await alarms_for(proxy, f"I ordered {said}.") == alarms
