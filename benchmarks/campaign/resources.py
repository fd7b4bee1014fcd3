"""Invented patients, orders and results, and the edits that an agent makes to them."""

import uuid
from decimal import Decimal

UCUM, SNOMED, LOINC = "http://unitsofmeasure.org", "http://snomed.info/sct", "http://loinc.org"
DRUG_CODES, NUMBERS = "https://hospital.example/drugs", "https://hospital.example/numbers"
DRUGS = ("morphine", "heparin", "warfarin", "digoxin", "furosemide", "prednisolone", "vancomycin", "metoprolol")
ROUTES = (("26643006", "Oral"), ("47625008", "Intravenous"), ("34206005", "Subcutaneous"))
TESTS = (("2823-3", "Potassium"), ("2160-0", "Creatinine"), ("718-7", "Haemoglobin"), ("2345-7", "Glucose"))
AMOUNTS = tuple(map(Decimal, ("0.125", "0.25", "0.50", "1.0", "2.50", "5", "7.5", "12.5", "40", "100", "1000")))
LONG_DECIMAL = Decimal("70.099999999999994")  # It is the same double as 70.1.
WORDS = ("Nüchtern einnehmen", "Hold if below 50 µmol/L", "Après le repas", "食後に服用", "With water & food")


def new_id(rng):
    return str(uuid.UUID(int=rng.getrandbits(128), version=4))


def number(rng):
    return [{"system": NUMBERS, "value": f"{rng.getrandbits(48):012x}"}]


def condition_for(resource):
    return "identifier={system}|{value}".format(**resource["identifier"][0])


def concept(system, code, display):
    return {"coding": [{"system": system, "code": code, "display": display}], "text": display}


def quantity(value, unit):
    return {"value": value, "unit": unit, "system": UCUM, "code": unit}


def moment(rng):
    zone = rng.choice(("Z", "+01:00", "-05:00", "+05:30"))
    return f"2026-03-{rng.randint(2, 27):02}T{rng.randrange(24):02}:{rng.choice(('00', '30'))}:00{zone}"


def patient(rng):
    name = {"family": rng.choice(("Quill", "Müller-Ash", "Okonkwo", "Núñez")), "given": ["Invented"]}
    return {"resourceType": "Patient", "identifier": number(rng), "name": [name], "birthDate": "1961-04-02"}


def dosage(rng, shape):
    amount, unit = rng.choice(AMOUNTS), rng.choice(("mg", "ug"))
    if shape == "words":
        return {"text": f"{amount} {unit} twice a day. {rng.choice(WORDS)}"}
    dose = {"doseQuantity": quantity(amount, unit)}
    if shape == "range":
        dose = {"doseRange": {"low": quantity(amount, unit), "high": quantity(amount * 2, unit)}}
    elif shape == "rate":
        dose = {"rateRatio": {"numerator": quantity(amount, unit), "denominator": quantity(1, "h")}}
    repeat = {"frequency": rng.randint(1, 4), "period": 1, "periodUnit": "d"}
    line = {"timing": {"repeat": repeat}, "route": concept(SNOMED, *rng.choice(ROUTES)), "doseAndRate": [dose]}
    if shape == "as needed":
        ceiling = {"numerator": quantity(amount * 4, unit), "denominator": quantity(1, "d")}
        line |= {"asNeededBoolean": True, "maxDosePerPeriod": ceiling}
    elif shape == "taper":
        repeat["boundsPeriod"] = {"start": moment(rng)}
    elif shape == "with text":
        line["text"] = sig(line, amount)
    if rng.random() < 0.4:
        line["patientInstruction"] = rng.choice(WORDS)
    return line


def sig(line, amount):
    route = {"Oral": "PO", "Intravenous": "IV", "Subcutaneous": "SC"}[line["route"]["coding"][0]["display"]]
    often = ("daily", "BID", "TID", "QID")[line["timing"]["repeat"]["frequency"] - 1]
    return f"{amount} {line['doseAndRate'][0]['doseQuantity']['unit'].replace('ug', 'mcg')} {route} {often}"


def medication(rng, subject):
    drug = rng.choice(DRUGS)
    coded = concept(DRUG_CODES, drug[:4].upper(), drug)
    contained = {"resourceType": "Medication", "id": "drug", "code": coded}
    named = rng.choice(
        [{"medicationCodeableConcept": coded}] * 4
        + [{"medicationCodeableConcept": {"text": drug}}]
        + [{"contained": [contained], "medicationReference": {"reference": "#drug"}}]
    )
    shape = rng.choice(("plain", "plain", "with text", "with text", "range", "rate", "as needed", "taper", "words"))
    lines = [dosage(rng, shape)]
    if shape == "taper":
        lines = [{"sequence": place, **dosage(rng, shape)} for place in (1, 2, 3)]
    return _order(rng, "MedicationRequest", subject) | named | {"dosageInstruction": lines}


def service(rng, subject):
    what = {"code": concept(LOINC, *rng.choice(TESTS)), "occurrenceDateTime": moment(rng)}
    words = {"patientInstruction": rng.choice(WORDS)} if rng.random() < 0.4 else {}
    return _order(rng, "ServiceRequest", subject) | what | words


def observation(rng, subject):
    value = rng.choice((*AMOUNTS, LONG_DECIMAL, LONG_DECIMAL))
    result = {"code": concept(LOINC, *rng.choice(TESTS)), "valueQuantity": quantity(value, "mg/dL")}
    if rng.random() < 0.3:
        parts = (("8480-6", "Systolic", rng.randint(95, 180)), ("8462-4", "Diastolic", rng.randint(50, 94)))
        pressures = [
            {"code": concept(LOINC, code, name), "valueQuantity": quantity(value, "mm[Hg]")}
            for code, name, value in parts
        ]
        result = {"code": concept(LOINC, "85354-9", "Blood pressure"), "component": pressures}
    taken = moment(rng).partition("T")[0] if rng.random() < 0.25 else moment(rng)
    about = {"status": "final", "subject": {"reference": subject}, "effectiveDateTime": taken}
    return _record(rng, "Observation") | about | result


def allergy(rng, subject):
    drug = rng.choice(DRUGS)
    return _record(rng, "AllergyIntolerance") | {
        "clinicalStatus": concept("http://terminology.hl7.org/CodeSystem/allergyintolerance-clinical", "active", "Now"),
        "criticality": "high",
        "code": concept(DRUG_CODES, drug[:4].upper(), drug),
        "patient": {"reference": subject},
    }


MAKERS = {
    "MedicationRequest": medication,
    "ServiceRequest": service,
    "Observation": observation,
    "AllergyIntolerance": allergy,
}


def anything(rng, subject):
    return rng.choices(list(MAKERS.values()), (9, 5, 4, 2))[0](rng, subject)


def _order(rng, kind, subject):
    order = _record(rng, kind) | {"status": "active", "intent": "order", "subject": {"reference": subject}}
    order |= {"authoredOn": moment(rng), "requester": {"reference": "Practitioner/prescriber/_history/1"}}
    return order | ({"priority": rng.choice(("routine", "stat"))} if rng.random() < 0.5 else {})


def _record(rng, kind):
    record = {"resourceType": kind} | ({"identifier": number(rng)} if rng.random() < 0.5 else {})
    return record | ({"note": [{"text": rng.choice(WORDS)}]} if rng.random() < 0.4 else {})


def edit(rng, resource):
    """A JSON Patch that changes something."""
    kind, edits = resource["resourceType"], []

    def replace(path, value):
        edits.append([{"op": "replace", "path": path, "value": value}])

    def other(choices, present):
        return rng.choice([choice for choice in choices if choice != present])

    if kind == "AllergyIntolerance":
        replace("/criticality", other(("low", "high"), resource["criticality"]))
    elif kind == "Observation":
        replace("/status", other(("amended", "entered-in-error"), resource["status"]))
        if "valueQuantity" in resource:
            replace("/valueQuantity/value", other(AMOUNTS, resource["valueQuantity"]["value"]))
    else:
        replace("/status", other(("on-hold", ending(resource)), resource["status"]))
        edits.append([{"op": "add", "path": "/priority", "value": other(("asap", "stat"), resource.get("priority"))}])
    if kind == "ServiceRequest":
        replace("/occurrenceDateTime", moment(rng).replace(":00:", ":15:").replace(":30:", ":45:"))
    line = resource.get("dosageInstruction", [{}])[0]
    if dose := line.get("doseAndRate", [{}])[0].get("doseQuantity"):
        replace("/dosageInstruction/0/doseAndRate/0/doseQuantity/value", amount := other(AMOUNTS, dose["value"]))
        if "text" in line:
            edits[-1].append({"op": "replace", "path": "/dosageInstruction/0/text", "value": sig(line, amount)})
        edits.append(edits[0] + edits[-1])
    if "patientInstruction" in line:
        edits.append([{"op": "remove", "path": "/dosageInstruction/0/patientInstruction"}])
    return rng.choice(edits)


def ending(order):
    """Each order can end in one way only, since a facade may show two ways as the same."""
    if order["resourceType"] == "ServiceRequest":
        return "revoked"
    return "cancelled" if ":30:" in order["authoredOn"] else "stopped"
