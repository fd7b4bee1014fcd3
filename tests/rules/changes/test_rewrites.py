"""Each rewrite that keeps the meaning is named and pages nobody. Each has a harmful twin, which pages."""

import base64
import hashlib
from decimal import Decimal
from urllib.parse import quote

import pytest

from readback_rules.changes.compare import compare
from readback_rules.fhir import bodies
from readback_rules.fhir.references import References
from readback_rules.orders.equivalence import fingerprints
from readback_rules.verdicts import matching
from readback_rules.verdicts.case import Reply
from support.fhir import PATIENT, RXNORM, UCUM, concept, dosage, lab, order
from support.looks import cases

PAGES, WARNS = "pages", "warns"
SNOMED, HL7 = "http://snomed.info/sct", "http://terminology.hl7.org/CodeSystem/"


def judged(sent, stored, server=None):
    """Return the comparison, and the targets that were read. The server has resources, or statuses, by target."""
    sent, stored = (bodies.load(bodies.dump(side)) for side in (sent, stored))
    [case] = cases(f"POST {sent['resourceType']}", sent, 201)
    steps, reply, asked = matching.comparison(case, stored, case.before), None, []
    try:
        while True:
            asked.append(steps.send(reply).target.removeprefix("/fhir/"))
            held = (server or {}).get(asked[-1], 404)
            status, body = (held, {"resourceType": "OperationOutcome"}) if isinstance(held, int) else (200, held)
            reply = Reply(status=status, body=bodies.dump(body))
    except StopIteration as end:
        return end.value, asked


def outcome(sent, stored, server=None):
    found, _ = judged(sent, stored, server)
    if found.differences:
        return PAGES if any(difference.clinical for difference in found.differences) else WARNS
    return " ".join(found.rewrites)


def quantity(written):
    value, unit = written.split()
    return {"value": Decimal(value), "unit": unit, "system": UCUM, "code": unit}


def ratio(above, below):
    return {"numerator": quantity(above), "denominator": quantity(below)}


def dosed(**parts):
    return order(dosageInstruction=[{name: part for name, part in (dosage(order()) | parts).items() if part != {}}])


def given(**amounts):
    return dosed(doseAndRate=[amounts])


def result(**elements):
    return lab(resourceType="Observation", status="final", intent=None, **elements)


@pytest.mark.parametrize(
    ("sent", "stored", "due"),
    [
        ("0.5 g", "500 mg", "unit"),
        ("0.5 g", "50 mg", PAGES),
        ("0.5 g", "0.5 mg", PAGES),
        ("0.1254 g", "125 mg", PAGES),
        ("250 mcg", "0.25 mg", "unit"),
        ("10 U", "10 [iU]", "unit"),
        ("10 U", "10 mL", PAGES),
        ("10 mU", "10 MU", PAGES),
        ("20 meq", "20 mmol", PAGES),
        ("1 L", "1000 mL", "unit"),
        ("5 ug/kg/min", "0.3 mg/(kg.h)", "unit"),
        ("5 ug/kg/min", "5 ug/min", PAGES),
        ("100 mg/h", "1.67 mg/min", "unit"),
        ("100 mg/h", "2 mg/min", PAGES),
        ("3500 g", "3.5 kg", "unit"),
        ("154 [lb_av]", "69.9 kg", "unit"),
        ("154 [lb_av]", "154 kg", PAGES),
        ("1.8 m", "180 cm", "unit"),
        ("101 [degF]", "38.3 Cel", "unit"),
        ("101 [degF]", "101 Cel", PAGES),
        ("7 10*3/uL", "7 10*9/L", "unit"),
        ("13 g/dL", "130 g/L", "unit"),
        ("13 g/dL", "13 g/L", PAGES),
        ("2 {tbl}", "2 tablets", "unit"),
        ("2 scoops", "2 sachets", PAGES),
    ],
)
def test_an_amount_may_change_its_unit(sent, stored, due):
    assert outcome(given(doseQuantity=quantity(sent)), given(doseQuantity=quantity(stored))) == due
    assert outcome(result(valueQuantity=quantity(sent)), result(valueQuantity=quantity(stored))) == due


def span(low, high):
    return {"low": quantity(low), "high": quantity(high)}


TABLETS = {"medicationCodeableConcept": {"text": "warfarin 2.5 MG Oral Tablet"}}
FIVE = {"doseQuantity": quantity("5 mg")}


@pytest.mark.parametrize(
    ("sent", "stored", "due"),
    [
        (given(doseRange=span("0.5 g", "1 g")), given(doseRange=span("500 mg", "1000 mg")), "unit"),
        (given(doseRange=span("0.5 g", "1 g")), given(doseQuantity=quantity("1 g")), PAGES),
        (given(doseRange=span("5 mg", "5 mg")), order(), "unit"),
        (given(doseRange={"high": quantity("5 mg")}), order(), PAGES),
        (given(rateRatio=ratio("60 mg", "1 h")), given(rateQuantity=quantity("1 mg/min")), "unit"),
        (given(rateRatio=ratio("60 mg", "1 h")), given(rateQuantity=quantity("60 mg/min")), PAGES),
        (given(rateRatio=ratio("60 mg", "1 h")), given(rateRatio=ratio("1 mg", "1 min")), "unit"),
        (given(rateRatio=ratio("1 g", "1 h")), given(rateRatio=ratio("2 g", "2 h")), WARNS),
        (given(rateQuantity=quantity("5 mg")), order(), PAGES),
        (dosed(maxDosePerPeriod=ratio("4 g", "1 d")), dosed(maxDosePerPeriod=ratio("4000 mg", "24 h")), "unit"),
        (dosed(maxDosePerPeriod=ratio("4 g", "1 d")), dosed(maxDosePerPeriod=ratio("1 g", "6 h")), PAGES),
        (order(), given(doseQuantity=quantity("5000 ug") | {"unit": "mg"}), PAGES),
        (order(), given(doseQuantity=quantity("5000 ug") | {"comparator": "<"}), PAGES),
        (order(1), order(True), PAGES),
        (given(doseQuantity=quantity("2 {tbl}")) | TABLETS, order(5) | TABLETS, "unit"),
        (given(doseQuantity=quantity("1 {tbl}")) | TABLETS, order(5) | TABLETS, PAGES),
        (given(doseQuantity=quantity("2 {tbl}")), order(5), PAGES),
        (order(Decimal("70.099999999999994")), order(Decimal("70.1")), "number"),
        (dosed(doseAndRate={}, **FIVE), order(), "structure"),
        (dosed(doseAndRate={}, **FIVE), order(50), PAGES),
        (order(), dosed(doseAndRate=[FIVE | {"type": {"text": "calculated"}}, FIVE]), "structure"),
        (order(), dosed(doseAndRate=[{"doseQuantity": quantity("1 {tbl}")}, FIVE]), WARNS),
        (order(), dosed(doseAndRate=[{"doseQuantity": quantity("50 mg")}, FIVE]), PAGES),
    ],
)
def test_an_amount_may_change_its_form(sent, stored, due):
    assert outcome(sent, stored) == due


def every(frequency, period, unit, **more):
    return {"repeat": {"frequency": frequency, "period": period, "periodUnit": unit} | more}


def named(code):
    return {"code": concept(f"{HL7}v3-GTSAbbreviation", code)}


@pytest.mark.parametrize(
    ("sent", "stored", "due"),
    [
        (every(1, 1, "d"), every(1, 24, "h"), "schedule"),
        (every(1, 1, "d"), every(1, 12, "h"), PAGES),
        (every(1, 1, "wk"), every(1, 1, "d"), PAGES),
        (every(1, 1, "d"), {"repeat": {"period": 1, "periodUnit": "d"}}, "schedule"),
        (every(2, 1, "d"), {"repeat": {"period": 1, "periodUnit": "d"}}, PAGES),
        (named("BID"), every(2, 1, "d"), "schedule"),
        (named("BID"), named("BID") | every(2, 24, "h"), "schedule"),
        (named("BID"), named("BID") | every(3, 1, "d"), PAGES),
        (named("BID"), named("TID"), PAGES),
        (every(2, 1, "d"), named("BID"), "schedule"),
        (every(2, 1, "d"), named("QD"), PAGES),
        (every(2, 1, "d"), every(2, 1, "d") | named("TID"), PAGES),
        (every(2, 1, "d", when=["AC"]), named("BID"), PAGES),
        (named("QD"), named("Q24H"), "schedule"),
        (named("BID"), every(1, 12, "h"), WARNS),
        (named("BID"), every(2, 1, "d", timeOfDay=["09:00:00", "21:00:00"]), WARNS),
        (named("BID"), every(2, 1, "d", timeOfDay=["09:00:00"]), PAGES),
        ({"code": {"text": "every 4 to 6 hours"}}, every(1, 4, "h", periodMax=6), "schedule"),
        (every(1, 4, "h", periodMax=6), every(1, 240, "min", periodMax=360), "schedule"),
        (every(1, 4, "h", periodMax=6), named("Q4H"), PAGES),
        (every(1, 1, "d", duration=1, durationUnit="h"), every(1, 1, "d", duration=60, durationUnit="min"), "schedule"),
        (every(1, 1, "d", duration=1, durationUnit="h"), every(1, 1, "d", duration=1, durationUnit="min"), PAGES),
        (every(1, 1, "d", boundsDuration=quantity("1 wk")), every(1, 1, "d", boundsDuration=quantity("7 d")), "unit"),
        (every(1, 1, "d"), every(1, 1, "d", boundsPeriod={"start": "2026-03-01T09:00:02Z"}), "default"),
        (every(1, 1, "d"), every(1, 1, "d", boundsPeriod={"start": "2026-03-08T09:00:00Z"}), PAGES),
    ],
)
def test_a_schedule_may_change_its_form(sent, stored, due):
    written = {"authoredOn": "2026-03-01T09:00:00Z"}
    assert outcome(dosed(timing=sent) | written, dosed(timing=stored) | written) == due


@pytest.mark.parametrize(
    ("sent", "stored", "due"),
    [
        ("5 mg PO daily", "5 mg, Oral, Daily", "dosage_text"),
        ("Warfarin 0.005 g p.o. q24h", "Take 1 tablet (5 mg total) by mouth once a day.", "dosage_text"),
        ("5 mg PO daily", "", "dosage_text"),
        ("", "5 mg, Oral, Daily", "dosage_text"),
        ("", "50 mg, Oral, Daily", PAGES),
        ("5 mg PO daily", "5 mg, IV, Daily", PAGES),
        ("5 mg PO daily", "5 mg, Oral, BID", PAGES),
        ("5 mg PO daily", "5 mg, Oral, Daily, PRN", PAGES),
        ("5 mg PO daily", "5 mg, Oral, Daily for 3 days", PAGES),
        ("5 mg PO daily", "Do not take 5 mg by mouth daily", PAGES),
        ("5 mg PO daily", "5 mg, Oral, Daily, # 30 tab, 0 Refill(s)", WARNS),
        ("5 mg PO daily for 7 days", "5 mg, Oral, Daily x 1 week", "dosage_text"),
        ("5 mg PO daily for 7 days", "5 mg, Oral, Daily", PAGES),
        ("5 mg PO daily with food", "5 mg, Oral, Daily", PAGES),
        ("5 mg PO at bedtime", "5 mg, Oral, Daily, in the morning", PAGES),
        ("5 mg daily; hold below 100 systolic", "5 mg, Oral, Daily. Hold if SBP < 100", "dosage_text"),
        ("5 mg daily; hold below 100 systolic", "5 mg, Oral, Daily", PAGES),
        ("5 mg daily; hold below 100 systolic", "5 mg daily; hold above 100 systolic", PAGES),
        ("5 mg daily; hold below 100 systolic", "5 mg daily; hold below 90 systolic", PAGES),
        ("5 mg daily; hold below 100 systolic", "5 mg daily; do not hold below 100 systolic", PAGES),
        ("hold if SBP < 100 or HR < 60", "hold if SBP < 60 or HR < 100", PAGES),
        ("5 mg daily, do not crush", "5 mg daily, crush", PAGES),
        ("increase by 5 mg weekly", "increase to 5 mg weekly", PAGES),
        ("5 mg daily prn pain", "5 mg daily as needed for pain", "dosage_text"),
        ("5 mg daily prn pain", "5 mg daily as needed for nausea", PAGES),
        ("5 mg qam and 10 mg qhs", "5 mg every morning and 10 mg at bedtime", "dosage_text"),
        ("5 mg qam and 10 mg qhs", "10 mg every morning and 5 mg at bedtime", PAGES),
        ("1 drop in the left eye", "1 drop in the right eye", PAGES),
        ("5 mg täglich nüchtern", "5 mg täglich", PAGES),
    ],
)
def test_a_dosage_text_may_be_written_anew(sent, stored, due):
    assert outcome(dosed(text=sent), dosed(text=stored)) == due


def worded(text, **parts):
    return order(dosageInstruction=[{"text": text} | parts])


@pytest.mark.parametrize(
    ("sent", "stored", "due"),
    [
        (worded("5 mg PO daily"), dosed(text="5 mg PO daily"), "structure"),
        (worded("50 mg PO daily"), dosed(text="50 mg PO daily"), PAGES),
        (worded("5 mg PO"), dosed(text="5 mg PO"), PAGES),
        (worded("5 mg daily, then stop"), worded("5 mg daily", patientInstruction="Then stop."), "dosage_text"),
        (
            dosed(text="with water"),
            dosed(text="5 mg", additionalInstruction=[{"text": "With water"}]),
            "dosage_text structure",
        ),
        (dosed(text="max 4 g in 24 hours"), dosed(maxDosePerPeriod=ratio("4 g", "1 d")), "dosage_text structure"),
        (dosed(text="max 4 g in 24 hours"), dosed(maxDosePerPeriod=ratio("6 g", "1 d")), PAGES),
        (dosed(route="PO"), order(), "code"),
        (dosed(route={"text": "by mouth"}), order(), "route"),
        (dosed(route=concept(f"{HL7}v3-RouteOfAdministration", "PO")), order(), "route"),
        (dosed(route={"text": "IV"}), order(), PAGES),
        (dosed(asNeededBoolean=False), order(), "default"),
        (dosed(asNeededBoolean=True), order(), PAGES),
    ],
)
def test_what_a_dosage_says_may_move_between_its_text_and_its_structure(sent, stored, due):
    assert outcome(sent, stored) == due


def drug(*codings):
    return order(medicationCodeableConcept={"coding": [concept(*coding)["coding"][0] for coding in codings]})


WARFARIN, HEPARIN, LOCAL = (RXNORM, "11289", "warfarin"), (RXNORM, "5224", "heparin"), ("urn:ward", "7", "Warfarin")


@pytest.mark.parametrize(
    ("sent", "stored", "due"),
    [
        (drug(("urn:oid:2.16.840.1.113883.6.88", "11289")), order(), "code"),
        (drug(("2.16.840.1.113883.6.88", "11289")), order(), "code"),
        (drug(("urn:oid:2.16.840.1.113883.6.96", "11289", "warfarin")), order(), PAGES),
        (drug(("http://hl7.org/fhir/v3/NullFlavor2", "a")), drug((f"{HL7}v3-NullFlavor2", "a")), "code"),
        (drug(("https://snomed.info/sct/", "1")), drug((SNOMED, "1")), "code"),
        (order(), drug(LOCAL, WARFARIN), ""),
        (order(), drug((RXNORM, "855332", "warfarin sodium 5 MG Oral Tablet"), WARFARIN), "code"),
        (order(), drug((RXNORM, "1", "aspirin / warfarin"), WARFARIN), PAGES),
        (order(), drug(HEPARIN, WARFARIN), PAGES),
        (order(), drug(WARFARIN, HEPARIN), WARNS),
        (order(), drug(("urn:ward", "8", "Heparin"), WARFARIN), WARNS),
        (drug(WARFARIN, LOCAL), order(), WARNS),
        (order(), drug(LOCAL), WARNS),
        (order(), drug(("urn:ward", "8", "Heparin")), PAGES),
        (order(medicationCodeableConcept={"text": "Warfarin"}), order(), "code"),
        (order(medicationCodeableConcept={"text": "Heparin"}), order(), PAGES),
    ],
)
def test_a_concept_may_be_coded_in_another_way(sent, stored, due):
    assert outcome(sent, stored) == due


@pytest.mark.parametrize(
    ("earlier", "sent", "stored", "pages"),
    [
        (drug(WARFARIN, LOCAL), drug(HEPARIN), drug(HEPARIN, LOCAL), True),
        (drug(WARFARIN, LOCAL), drug(WARFARIN), drug(WARFARIN, LOCAL), False),
        (dosed(text="hold if INR > 3"), order(), dosed(text="hold if INR > 3"), True),
        (dosed(text="5 mg, Oral, Daily"), order(), dosed(text="5 mg, Oral, Daily"), False),
        (order(), dosed(timing=named("QD")), order(), False),
    ],
)
def test_a_rewrite_does_not_excuse_what_an_update_removed(earlier, sent, stored, pages):
    assert [one.clinical for one in compare(sent, stored, References(), earlier)] == [True] * pages


def allergy(**states):
    coded = {name: concept(f"{HL7}allergy", code) for name, code in states.items()}
    return {"resourceType": "AllergyIntolerance", "patient": {"reference": PATIENT}, "code": {"text": "latex"}} | coded


def visit(*actors):
    participants = [{"actor": {"reference": actor}, "status": "accepted"} for actor in actors]
    return {"resourceType": "Appointment", "status": "booked", "participant": participants}


def labelled(*codes):
    return order(meta={"security": [{"system": f"{HL7}v3-Confidentiality", "code": code} for code in codes]})


def consent(kind):
    return {"resourceType": "Consent", "status": "active", "provision": {"type": kind}}


ADA = {"resourceType": "Patient", "id": "ada-quill", "name": [{"given": ["Ada", "May"]}]}


@pytest.mark.parametrize(
    ("sent", "stored", "due"),
    [
        (order(status="cancelled"), order(status="stopped"), "status"),
        (order(status="cancelled"), order(status="completed"), PAGES),
        (order(status="stopped"), order(status="on-hold"), PAGES),
        (order(status="entered-in-error"), order(status="cancelled"), WARNS),
        (order(), order(intent="original-order"), "status"),
        (order(priority="routine"), order(), WARNS),
        (order(priority="stat"), order(), PAGES),
        (order(substitution={"allowedBoolean": False}), order(), PAGES),
        (allergy(), allergy(verificationStatus="confirmed", clinicalStatus="active"), ""),
        (allergy(), allergy(verificationStatus="refuted"), PAGES),
        (allergy(), allergy(clinicalStatus="resolved"), PAGES),
        (ADA, ADA | {"active": True}, ""),
        (ADA, ADA | {"active": False}, PAGES),
        (ADA, ADA | {"deceasedBoolean": True}, PAGES),
        (ADA, ADA | {"name": [{"given": ["Ada", "May"], "use": "official"}]}, ""),
        (ADA, ADA | {"name": [{"given": ["May", "Ada"]}]}, WARNS),
        (consent("deny"), consent("permit"), PAGES),
        (visit(PATIENT), visit(PATIENT, "Location/1"), ""),
        (visit(PATIENT), visit(PATIENT, "Patient/2"), PAGES),
        (visit(PATIENT), visit("Patient/2"), PAGES),
        (visit(PATIENT, "Practitioner/1"), visit("Practitioner/1"), PAGES),
        (visit(PATIENT, "Practitioner/1"), visit(PATIENT, "Practitioner/2"), WARNS),
        (labelled("R"), labelled("V"), ""),
        (labelled("R"), labelled("N"), WARNS),
        (labelled("R"), order(), WARNS),
        (result(effectiveDateTime="2026-03-02"), result(effectiveDateTime="2026-03-02T00:00:00"), "time"),
        (result(effectiveDateTime="2026-03-02"), result(effectiveDateTime="2026-03-01T22:00:00Z"), WARNS),
        (result(effectiveDateTime="2026-03-02"), result(effectiveDateTime="2026-03-01T00:00:00Z"), PAGES),
        (lab(occurrenceDateTime="2026-03-02"), lab(occurrenceTiming={"event": ["2026-03-02"]}), "structure"),
        (lab(occurrenceDateTime="2026-03-02"), lab(occurrenceTiming={"event": ["2026-03-03"]}), PAGES),
        (result(valueString="positive"), result(valueCodeableConcept={"text": "Positive"}), "code structure"),
        (result(valueString="positive"), result(valueCodeableConcept={"text": "Negative"}), PAGES),
    ],
)
def test_states_patients_labels_and_times_follow_the_definitions(sent, stored, due):
    assert outcome(sent, stored) == due


def medication(coding, resource_id="m", **elements):
    return {"resourceType": "Medication", "id": resource_id, "code": concept(*coding)} | elements


def linked(link, *contained):
    return order(medicationCodeableConcept=None, medicationReference={"reference": link}, contained=list(contained))


def in_r5(**medication):
    return order(medicationCodeableConcept=None, medication=medication)


FORMULARY = {
    "Medication/w": medication(WARFARIN, "w", form={"text": "tablet"}),
    "Medication/w2": medication(WARFARIN, "w2", form={"text": "tablet"}),
    "Medication/h": medication(HEPARIN, "h"),
    "Medication/closed": 403,
}
MIXTURE = medication(WARFARIN, ingredient=[{"itemCodeableConcept": concept(*HEPARIN)}])


@pytest.mark.parametrize(
    ("sent", "stored", "due"),
    [
        (order(), linked("#m", medication(WARFARIN)), "drug"),
        (order(), linked("#m", medication(HEPARIN)), PAGES),
        (order(), linked("#gone"), PAGES),
        (linked("#m", medication(WARFARIN, status="active")), order(), "drug"),
        (linked("#m", MIXTURE), order(), PAGES),
        (order(), linked("Medication/w"), "drug"),
        (order(), linked("Medication/h"), PAGES),
        (order(), linked("Medication/gone"), PAGES),
        (order(), linked("Medication/closed"), WARNS),
        (linked("Medication/w"), order(), "drug"),
        (linked("Medication/h"), order(), PAGES),
        (linked("#m", medication(WARFARIN)), linked("Medication/w"), "drug"),
        (linked("Medication/w"), linked("Medication/w2"), "drug"),
        (linked("Medication/w"), linked("Medication/h"), PAGES),
        (linked("Medication/w"), linked("Medication/closed"), PAGES),
        (in_r5(concept=concept(*WARFARIN)), in_r5(reference={"reference": "Medication/w"}), "drug"),
        (in_r5(concept=concept(*WARFARIN)), in_r5(reference={"reference": "Medication/h"}), PAGES),
        (order(), in_r5(concept=concept(*WARFARIN)), "drug"),
    ],
)
def test_a_drug_may_move(sent, stored, due):
    assert outcome(sent, stored, FORMULARY) == due


def test_a_page_about_a_drug_that_moved_names_both_codes():
    [difference] = judged(order(), linked("Medication/h"), FORMULARY)[0].differences
    assert (difference.path, difference.sent, difference.stored) == (
        "medicationCodeableConcept.coding[0].code",
        "11289",
        "5224",
    )


def number(value, system="urn:ward:mrn"):
    return {"identifier": {"system": system, "value": value}}


def patient(resource_id, mrn, **links):
    link = [{"type": kind.replace("_", "-"), "other": {"reference": other}} for kind, other in links.items()]
    return {"resourceType": "Patient", "id": resource_id, "identifier": [number(mrn)["identifier"]], "link": link}


def to(resource_id):
    return {"reference": f"Patient/{resource_id}"}


STRANGER = patient("b", "2") | {"identifier": [number("x", "urn:visit")["identifier"]]}
PATIENTS = {
    "Patient/a": patient("a", "1", seealso="Patient/b"),
    "Patient/b": patient("b", "2", replaces="Patient/gone"),
    "Patient/old": patient("old", "3", replaced_by="Patient/newer"),
    "Patient/newer": patient("newer", "4", replaced_by="Patient/a"),
    "Patient/closed": 403,
    f"Patient?identifier={quote('urn:visit|x', safe='')}": {
        "resourceType": "Bundle",
        "entry": [{"resource": STRANGER}],
    },
}


@pytest.mark.parametrize(
    ("sent", "stored", "due"),
    [
        (to("a"), {"reference": "https://ehr.example/fhir/Patient/a"}, "reference"),
        (to("a"), {"reference": "https://other.example/fhir/Patient/a"}, PAGES),
        (to("a"), number("1"), "patient"),
        (to("a"), number("2"), PAGES),
        (to("a"), number("x", "urn:visit"), PAGES),
        (to("a"), number("y", "urn:visit"), WARNS),
        (to("closed"), number("1"), WARNS),
        (to("closed") | number("1"), number("1"), "patient"),
        (number("1"), to("a"), "patient"),
        (number("1"), to("b"), PAGES),
        (number("1"), to("b") | number("1"), PAGES),
        (to("old"), to("a"), "patient"),
        (to("gone"), to("b"), "patient"),
        (to("a"), to("old"), PAGES),
        (to("a"), to("b"), PAGES),
        (to("closed"), to("b"), PAGES),
    ],
)
def test_a_patient_may_be_named_in_another_way(sent, stored, due):
    assert outcome(order(subject=sent), order(subject=stored), PATIENTS) == due


def encoded(content):
    return base64.b64encode(content).decode()


def note(**attachment):
    content = [{"attachment": {"contentType": "text/plain"} | attachment}]
    return {"resourceType": "DocumentReference", "status": "current", "content": content}


WELL, UNWELL = encoded(b"Feels well."), encoded(b"Feels unwell.")
SIGNED = "https://files.example/binary/well/1?Expires=9&Signature=HUSH"
BINARIES = {
    f"Binary/{name}": {"resourceType": "Binary", "id": name, "contentType": "text/plain", "data": data}
    for name, data in (("well", WELL), ("copy", WELL), ("unwell", UNWELL))
}


@pytest.mark.parametrize(
    ("sent", "stored", "due"),
    [
        (note(data=WELL), note(url="Binary/well"), "attachment"),
        (note(data=WELL), note(url="Binary/unwell"), PAGES),
        (note(data=WELL), note(url="Binary/gone"), WARNS),
        (note(data=WELL), note(data=UNWELL), PAGES),
        (note(data=WELL), note(title="A note"), PAGES),
        (note(data=WELL), note(data=WELL, contentType="text/plain; charset=utf-8"), "attachment"),
        (note(data=WELL), note(url="Binary/pdf", contentType="application/pdf"), WARNS),
        (note(data=WELL), note(url=SIGNED), WARNS),
        (note(data=WELL), note(url=SIGNED, hash=encoded(hashlib.sha1(b"Feels well.").digest())), "attachment"),
        (note(url="Binary/well"), note(url=SIGNED), "attachment"),
        (note(url="Binary/unwell"), note(url=SIGNED), PAGES),
        (note(url="Binary/well"), note(url="https://files.example/3f9a?Signature=HUSH"), WARNS),
        (note(url="Binary/well"), note(url="Binary/copy"), "attachment"),
        (note(url="Binary/well"), note(url="Binary/unwell"), PAGES),
        (note(url="Binary/well"), note(data=WELL), "attachment"),
        (note(url="Binary/well"), note(data=UNWELL), PAGES),
    ],
)
def test_a_document_may_move_and_no_signature_is_kept(sent, stored, due):
    assert outcome(sent, stored, BINARIES) == due
    assert b"HUSH" not in bodies.dump(judged(sent, stored, BINARIES)[0])


@pytest.mark.parametrize(
    ("sent", "stored"),
    [
        (order(), order()),
        (order(), order(50)),
        (note(data=WELL), note(url="https://other.example/fhir/Binary/well")),
        (order(), linked("https://other.example/fhir/Medication/w")),
    ],
)
def test_nothing_is_read_that_is_elsewhere_or_would_settle_nothing(sent, stored):
    assert judged(sent, stored, BINARIES)[1] == []


def test_the_reads_for_one_comparison_are_bounded():
    sent, stored = (visit(*(f"Patient/{side}{n}" for n in range(20))) for side in "ab")
    found, asked = judged(sent, stored)
    assert (len(asked), len(found.differences)) == (matching.MAX_READS, 20)


@pytest.mark.parametrize(
    ("one", "same", "other"),
    [
        (
            given(rateRatio=ratio("60 mg", "1 h")),
            given(rateQuantity=quantity("1 mg/min")),
            given(rateQuantity=quantity("1 mg/h")),
        ),
        (order(), drug(("urn:oid:2.16.840.1.113883.6.88", "11289")), drug(("urn:oid:1.2", "11289"))),
        (order(), linked("#m", medication(WARFARIN)), linked("#m", medication(HEPARIN))),
        (worded("5 mg PO daily"), worded("Take 5 mg by mouth once a day."), worded("5 mg PO daily prn")),
        (
            lab(occurrenceTiming=named("BID")),
            lab(occurrenceTiming=every(2, 24, "h")),
            lab(occurrenceTiming=named("QD")),
        ),
        (
            lab(occurrenceDateTime="2026-03-02"),
            lab(occurrenceDateTime="2026-03-02T00:00:00"),
            lab(occurrenceDateTime="2026-03-03"),
        ),
    ],
)
def test_what_is_the_same_when_stored_is_a_duplicate_when_sent(one, same, other):
    assert fingerprints(one) == fingerprints(same) != fingerprints(other)


def called(text, *codings):
    return {"text": text, "coding": [concept(*coding)["coding"][0] for coding in codings]}


def prescribed(text, *codings):
    return order(medicationCodeableConcept=called(text, *codings))


def at_site(text, *codings):
    return lab(bodySite=[called(text, *codings)])


METOPROLOL = (RXNORM, "866924", "metoprolol tartrate 25 MG Oral Tablet")
UNKNOWN = (f"{HL7}v3-NullFlavor", "UNK")
HYDRALAZINE = "hydralazine 25 mg tablet"
LEFT, RIGHT = ((SNOMED, side, f"Structure of {side} knee region") for side in ("left", "right"))


@pytest.mark.parametrize(
    ("sent", "stored", "due"),
    [
        (prescribed("warfarin"), prescribed("warfarin", WARFARIN), "code"),
        (prescribed("warfarin"), prescribed("warfarin", HEPARIN), WARNS),
        (prescribed("warfarin", UNKNOWN), prescribed("warfarin", UNKNOWN, WARFARIN), "code"),
        (prescribed("warfarin", UNKNOWN), prescribed("warfarin", UNKNOWN, HEPARIN), WARNS),
        (prescribed("warfarin"), prescribed("warfarin", (RXNORM, "5224")), WARNS),
        (prescribed(HYDRALAZINE), prescribed(HYDRALAZINE, (RXNORM, "1", "hydroxyzine 25 MG Oral Tablet")), WARNS),
        (prescribed(HYDRALAZINE), prescribed("hydrALAZINE (APRESOLINE) tablet 25 mg"), "code"),
        (prescribed(HYDRALAZINE), prescribed("hydrALAZINE (APRESOLINE) tablet 50 mg"), PAGES),
        (prescribed(HYDRALAZINE), prescribed("hydrOXYzine (ATARAX) tablet 25 mg"), PAGES),
        (prescribed(HYDRALAZINE), prescribed("hydralazine 25 mg extended release tablet"), WARNS),
        (lab() | {"code": called("INR")}, lab() | {"code": called("INR", ("urn:lab", "1", "INR in Blood"))}, "code"),
        (lab() | {"code": called("INR")}, lab() | {"code": called("INR", ("urn:lab", "2", "Potassium"))}, WARNS),
        (at_site("left knee"), at_site(None, LEFT), "code"),
        (at_site("left knee"), at_site("left knee", RIGHT), PAGES),
        (at_site("left knee"), at_site("knee"), PAGES),
        (result(valueCodeableConcept=called("detected")), result(valueCodeableConcept=called("not detected")), PAGES),
        (dosed(route=called("IV")), dosed(route=called("IV", (SNOMED, "26643006", "Oral"))), PAGES),
        (drug(METOPROLOL), prescribed("Metoprolol 25 mg", METOPROLOL), ""),
        (drug(METOPROLOL), prescribed("Metoprolol 100 mg", METOPROLOL), WARNS),
        (prescribed("metoprolol", METOPROLOL), prescribed("methotrexate tablet", METOPROLOL), WARNS),
        (prescribed("metoprolol", METOPROLOL), prescribed("methotrexate 2.5 mg tablet", METOPROLOL), PAGES),
        (prescribed("Lopressor 50 mg"), prescribed("Lopressor 50 mg", METOPROLOL), WARNS),
        (at_site(None, LEFT), at_site("Knee, left", LEFT), ""),
        (at_site(None, LEFT), at_site("Knee, right", LEFT), PAGES),
        (drug(METOPROLOL), drug(("urn:ward", "1", "LOPRESSOR 25 MG TABLET"), METOPROLOL), WARNS),
        (drug(METOPROLOL), drug(("urn:ward", "2", "METHOTREXATE 2.5 MG TABLET"), METOPROLOL), PAGES),
    ],
)
def test_a_new_label_must_name_what_was_sent(sent, stored, due):
    assert outcome(sent, stored) == due


SAVED = {"meta": {"lastUpdated": "2026-03-01T09:00:00Z"}}
A_WEEK = dosed(timing=every(1, 1, "d", boundsDuration=quantity("7 d")))
SIX = "2026-03-02T06:00:00Z"


def valid(start, end):
    return order(dispenseRequest={"validityPeriod": {"start": start, "end": end}})


def course(start, end):
    return dosed(timing=every(1, 1, "d", boundsPeriod={"start": start, "end": end}))


def counted(count, at):
    return lab(occurrenceTiming={"repeat": {"count": count, "boundsPeriod": {"start": at, "end": at}}})


def condition(state, **elements):
    return {"resourceType": "Condition", "clinicalStatus": concept(f"{HL7}condition-clinical", state)} | elements


def vaccinated(at):
    return {"resourceType": "Immunization", "status": "completed", "occurrenceDateTime": at}


@pytest.mark.parametrize(
    ("sent", "stored", "due"),
    [
        (lab(), lab(occurrenceDateTime="2026-03-01T09:00:05Z"), "default"),
        (lab(), lab(occurrenceDateTime=SIX), WARNS),
        (lab(), lab(occurrenceDateTime="2026-09-01T09:00:00Z"), PAGES),
        (order(), valid("2026-03-01", "2027-03-01"), "default"),
        (order(), valid("2025-01-01", "2025-02-01"), PAGES),
        (order(), valid("2026-06-01", "2027-03-01"), PAGES),
        (condition("resolved"), condition("resolved", abatementDateTime="2026-03-01"), ""),
        (condition("active"), condition("active", abatementDateTime="2021-01-01"), PAGES),
        (A_WEEK, course("2026-03-01", "2026-03-07"), "schedule"),
        (A_WEEK, course("2026-03-01", "2026-03-08"), WARNS),
        (A_WEEK, course("2026-03-01", "2026-03-04"), PAGES),
        (A_WEEK, course("2026-04-01", "2026-04-07"), PAGES),
        (lab(occurrenceDateTime=SIX), counted(1, SIX), "structure"),
        (lab(occurrenceDateTime=SIX), counted(2, SIX), PAGES),
        (lab(occurrenceDateTime=SIX), counted(1, "2026-03-03T06:00:00Z"), PAGES),
        (vaccinated(SIX), vaccinated("2026-03-02"), "time"),
        (vaccinated(SIX), vaccinated("2026-02-02"), PAGES),
        (lab(occurrenceDateTime=SIX), lab(occurrenceDateTime="2026-03-02"), PAGES),
        (dosed(timing=named("BID")), dosed(timing=every(2, 1, "d", timeOfDay=["08:00:00", "14:00:00"])), WARNS),
        (dosed(timing=named("BID")), dosed(timing=every(2, 1, "d", timeOfDay=["09:00:00", "09:05:00"])), PAGES),
    ],
)
def test_a_server_may_give_dates_that_change_nothing(sent, stored, due):
    assert outcome(sent, stored | SAVED) == due


def test_an_added_date_is_unsettled_if_the_record_does_not_show_when_it_was_written():
    assert outcome(lab(), lab(occurrenceDateTime=SIX)) == WARNS


TABLET, SYRUP = "warfarin 5 MG Oral Tablet", "warfarin 2.5 MG/ML Oral Suspension"


@pytest.mark.parametrize(
    ("name", "sent", "stored", "due"),
    [
        (TABLET, worded("5 mg PO BID"), worded("Take 5 mg by mouth 2 (two) times a day"), "dosage_text"),
        (TABLET, worded("5 mg PO BID"), worded("Take 5 mg by mouth 2 (three) times a day"), PAGES),
        (TABLET, worded("5 mg PO BID"), worded("5 mg, Oral, 2 times daily, Until Discontinued"), "dosage_text"),
        (TABLET, worded("5 mg BID x 7 days"), worded("5 mg BID x 7 days, Until Discontinued"), PAGES),
        (TABLET, worded("5 mg PO BID"), worded("Take 1 tablet by mouth twice a day"), "dosage_text"),
        (TABLET, worded("5 mg PO BID"), worded("Take 2 tablets by mouth twice a day"), PAGES),
        (TABLET, order(), dosed(patientInstruction="Take 1 tablet by mouth daily"), "dosage_text"),
        (TABLET, order(), dosed(patientInstruction="Take 4 tablets by mouth daily"), PAGES),
        ("warfarin 5 mg", order(), dosed(patientInstruction="Take 2 tablets by mouth daily"), WARNS),
        (TABLET, order(), dosed(doseAndRate=[FIVE, {"doseQuantity": quantity("1 {tbl}")}]), "structure unit"),
        (TABLET, order(), dosed(doseAndRate=[FIVE, {"doseQuantity": quantity("4 {tbl}")}]), PAGES),
        (SYRUP, order(), given(doseQuantity=quantity("2 mL")), "unit"),
        (SYRUP, order(), given(doseQuantity=quantity("5 mL")), PAGES),
        (TABLET, order(), given(doseQuantity=quantity("1 mL")), PAGES),
        (TABLET, order(), dosed(method=concept(SNOMED, "419652001", "Take")), "structure"),
        (TABLET, order(), dosed(method={"text": "Inject"}), PAGES),
        (TABLET, order(), dosed(method={"text": "Chew"}), PAGES),
    ],
)
def test_a_dose_may_be_put_in_a_patients_terms(name, sent, stored, due):
    product = {"medicationCodeableConcept": {"text": name}}
    assert outcome(sent | product, stored | product) == due


def task(description="Call about INR 5.2: hold warfarin", status="requested"):
    return {"resourceType": "Task", "status": status, "description": description}


def plan(description):
    return {"resourceType": "CarePlan", "activity": [{"detail": {"description": description}}]}


def page(markup):
    return note(data=encoded(markup), contentType="text/html")


def pressure(*values):
    parts = zip(("8480-6", "8462-4"), values, strict=True)
    return result(
        component=[
            {"code": concept("http://loinc.org", code), "valueQuantity": quantity(f"{value} mm[Hg]")}
            for code, value in parts
        ]
    )


ADVICE = note(data=encoded(b"1. BP < 120.\n2. Continue aspirin."))


@pytest.mark.parametrize(
    ("sent", "stored", "due"),
    [
        (task(), task("CALL ABOUT INR 5.2 - HOLD WARFARIN."), "structure"),
        (task(), task("Pool 3: Call about INR 5.2: hold warfarin"), WARNS),
        (task(), task("Call about INR 5.2"), PAGES),
        (task(), task("Call about INR 5.2: do not hold warfarin"), PAGES),
        (task(), task(status="accepted"), "status"),
        (task(), task(status="completed"), PAGES),
        (task(status="accepted"), task(), PAGES),
        (plan("Weigh daily"), plan("Weigh every day"), WARNS),
        (plan("Restrict fluid to 1.5 L"), plan("Restrict fluid to 15 L"), PAGES),
        (ADVICE, page(b"<ol><li>BP &lt; 120.</li><li><b>C</b>ontinue aspirin.</li></ol>"), "attachment"),
        (ADVICE, page(b"<h1>Ward 3</h1><p>BP &lt; 120.</p><p>Continue aspirin.</p>Do not reply."), WARNS),
        (ADVICE, page(b"<p>BP &lt; 120.</p><p>Stop aspirin.</p>"), PAGES),
        (ADVICE, page(b"<p>BP &lt; 120.</p><p><del>Continue aspirin.</del></p>"), PAGES),
        (result(valueString="118/77 mmHg"), pressure(118, 77), "structure"),
        (result(valueString="118/77 mmHg"), pressure(77, 118), PAGES),
    ],
)
def test_words_that_are_acted_on_may_be_laid_out_anew(sent, stored, due):
    assert outcome(sent, stored) == due
