"""A difference is told as the whole element that it lies in, on each side, and once."""

import base64

import pytest

from readback_rules.changes import words
from readback_rules.changes.compare import compare
from readback_rules.events import Difference
from readback_rules.fhir.references import References
from support.fhir import order

UCUM = "http://unitsofmeasure.org"
DOSE = "dosageInstruction[0].doseAndRate[0].doseQuantity"


def coded(code, display=None, **more):
    return {"coding": [{"system": "urn:invented", "code": code} | ({"display": display} if display else {})], **more}


def line(**fields):
    return order(dosageInstruction=[fields])


def drug(concept):
    return order(medicationCodeableConcept=concept)


def amount(value, unit="mg", **more):
    return {"doseAndRate": [{"doseQuantity": {"value": value, "unit": unit, **more}}]}


def every(unit, **more):
    return line(timing={"repeat": {"frequency": 1, "period": 1, "periodUnit": unit, **more}})


def result(**more):
    return {"resourceType": "Observation", "valueQuantity": {"value": 180, "unit": "mg/dL", **more}}


def note(content, media_type="text/plain"):
    attachment = {"contentType": media_type, "data": base64.b64encode(content).decode()}
    return {"resourceType": "DocumentReference", "content": [{"attachment": attachment}]}


def contained(concept):
    held = order(contained=[{"resourceType": "Medication", "id": "m", "code": concept}])
    del held["medicationCodeableConcept"]
    return held | {"medicationReference": {"reference": "#m"}}


def site(concept):
    return {"resourceType": "ServiceRequest", "bodySite": [concept]}


def told(sent, stored):
    return words.describe_differences(compare(sent, stored, References()), sent, stored)


@pytest.mark.parametrize(
    ("sent", "stored", "name", "was", "now"),
    [
        (line(route=coded("1", "IV")), line(route=coded("2", "Intrathecal")), "Route", "IV", "Intrathecal"),
        (drug(coded("1", "senna")), drug(coded("2", "warfarin")), "Drug", "senna", "warfarin"),
        (drug(coded("1", "senna")), drug(coded("2", "senna")), "Drug", "senna (code 1)", "senna (code 2)"),
        (every("wk"), every("d"), "Schedule", "once a week", "once a day"),
        (every("d", count=3), every("wk"), "Schedule", "once a day, count 3", "once a week"),
        (result(), result(comparator="<"), "Value", "180 mg/dL", "<180 mg/dL"),
        (line(**amount(50, system=UCUM, code="mg")), line(**amount(1, "tablet")), "Dose", "50 mg", "1 tablet"),
        (note(b"Take aspirin."), note(b"Stop aspirin."), "Content", '"Take aspirin."', '"Stop aspirin."'),
        (note(b"Rest."), note(b"\xff\x00", "image/png"), "Content", '"Rest."', "a file of type image/png"),
        (drug(coded("1", "senna")), contained(coded("2", "warfarin")), "Drug", "senna", "warfarin"),
        (order(), order(doNotPerform=True), "Do not perform", "nothing", "yes"),
        (
            line(timing={"repeat": {"boundsDuration": {"value": 7, "unit": "d"}}}),
            line(timing={"repeat": {"boundsPeriod": {"start": "2027-01-01", "end": "2027-03-07"}}}),
            "Schedule",
            "for 7 d",
            "from 2027-01-01 until 2027-03-07",
        ),
    ],
)
def test_the_whole_element_is_told_once(sent, stored, name, was, now):
    assert told(sent, stored) == f"{name}: sent {was}, the record holds {now}"


def test_a_concept_that_lost_its_text_is_not_called_nothing():
    lost = [Difference("bodySite[0].text", "left knee", None, False)]
    said = words.describe_differences(lost, site(coded("7", text="left knee")), site(coded("7")))
    assert said == "Body site: sent left knee, the record holds code 7"


def test_a_reordered_list_does_not_lend_another_items_words():
    first, second = amount(5) | {"text": "mornings"}, amount(5, "mL") | {"text": "evenings"}
    stored = order(dosageInstruction=[second, first | amount(50)])
    assert told(order(dosageInstruction=[first, second]), stored) == "Dose: sent 5 mg, the record holds 50 mg"


def test_long_texts_are_shown_where_they_differ():
    said = told(*(note(b"Feels well. " * 50 + end) for end in (b"Take aspirin.", b"Stop aspirin.")))
    assert ("Take aspirin" in said, "Stop aspirin" in said, len(said) < 200) == (True, True, True)


def test_a_patch_is_told_as_what_it_asked_for_and_not_as_the_prior_state():
    patch = [{"op": "replace", "path": "/dosageInstruction/0/doseAndRate/0/doseQuantity/value", "value": 2}]
    stored = line(**amount(2, "g"))
    sent = words.as_patched(patch, line(**amount(5)), stored)
    said = words.describe_differences([Difference(f"{DOSE}.unit", "mg", "g", True)], sent, stored)
    assert said == "Dose: sent 2 mg, the record holds 2 g"
