"""Invented resources."""

import copy

RXNORM = "http://www.nlm.nih.gov/research/umls/rxnorm"
UCUM = "http://unitsofmeasure.org"
PATIENT = "Patient/ada-quill"
DOSE = "dosageInstruction[0].doseAndRate[0].doseQuantity.value"
STOP = [{"op": "replace", "path": "/status", "value": "stopped"}]


def concept(system, code, display=None):
    return {"coding": [{"system": system, "code": code} | ({"display": display} if display else {})]}


def order(mg=5, **changes):
    dosage = {
        "route": concept("http://snomed.info/sct", "26643006", "Oral"),
        "timing": {"repeat": {"frequency": 1, "period": 1, "periodUnit": "d"}},
        "doseAndRate": [{"doseQuantity": {"value": mg, "unit": "mg", "system": UCUM, "code": "mg"}}],
    }
    return {
        "resourceType": "MedicationRequest",
        "status": "active",
        "intent": "order",
        "subject": {"reference": PATIENT},
        "medicationCodeableConcept": concept(RXNORM, "11289", "warfarin"),
        "dosageInstruction": [dosage],
    } | changes


def lab(code="6301-6", **changes):
    test = concept("http://loinc.org", code, "INR")
    fields = {"status": "active", "intent": "order", "subject": {"reference": PATIENT}, "code": test}
    return {"resourceType": "ServiceRequest", **fields} | changes


def numbered(value="n1"):
    return {"identifier": [{"system": "urn:example:order", "value": value}]}


def dosage(resource):
    return resource["dosageInstruction"][0]


def dose(resource):
    return dosage(resource)["doseAndRate"][0]["doseQuantity"]


def edited(resource, change):
    change(resource := copy.deepcopy(resource))
    return resource


def entry(resource, method="POST", url=None, full_url=None, **request):
    made = {"request": {"method": method, "url": url or resource["resourceType"], **request}}
    return made | ({"resource": resource} if resource else {}) | ({"fullUrl": full_url} if full_url else {})


def bundle(kind, *entries):
    return {"resourceType": "Bundle", "type": kind, "entry": list(entries)}


def path_patch(*steps):
    """Each step is its type, its path, and its other parts by name."""
    parameters = [
        {
            "name": "operation",
            "part": [
                {"name": "type", "valueCode": kind},
                {"name": "path", "valueString": path},
                *({"name": name, **part} for name, part in parts.items()),
            ],
        }
        for kind, path, parts in steps
    ]
    return {"resourceType": "Parameters", "parameter": parameters}


STOP_BY_PATH = path_patch(("replace", "MedicationRequest.status", {"value": {"valueCode": "stopped"}}))
