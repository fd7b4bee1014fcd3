"""What an EHR that is a facade may do to any resource. Each rewrite keeps the meaning, and changes it in place.

The tables here are written out apart from the product's own, so that they check it.
"""

import copy
import re
from datetime import datetime, timedelta, timezone
from decimal import Decimal

UCUM = "http://unitsofmeasure.org"
CONVERSIONS = {
    "g": ("mg", 1000),
    "mg": ("ug", 1000),
    "ug": ("mg", Decimal("0.001")),
    "kg": ("g", 1000),
    "mL": ("L", Decimal("0.001")),
    "U": ("[iU]", 1),
    "cm": ("m", Decimal("0.01")),
    "wk": ("d", 7),
    "d": ("h", 24),
    "h": ("min", 60),
    "mmol/L": ("umol/L", 1000),
    "mg/dL": ("g/L", Decimal("0.01")),
    "mL/h": ("L/h", Decimal("0.001")),
}
NAMES = {(1, 1, "d"): "QD", (2, 1, "d"): "BID", (3, 1, "d"): "TID", (4, 1, "d"): "QID", (1, 6, "h"): "Q6H"}
OIDS = {
    "http://loinc.org": "2.16.840.1.113883.6.1",
    "http://snomed.info/sct": "2.16.840.1.113883.6.96",
    "http://www.nlm.nih.gov/research/umls/rxnorm": "2.16.840.1.113883.6.88",
}
WORDINGS = (
    (" PO ", " by mouth "),
    ("BID", "twice a day"),
    ("daily", "every 24 hours"),
    ("q6h", "every six hours"),
    ("prn", "as needed for"),
    ("hold below 100 systolic", "Hold if SBP < 100"),
    ("; ", ". "),
)


def objects(node):
    """Yield every object in the JSON, the innermost first."""
    for inner in list(node.values()) if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from objects(inner)
    if isinstance(node, dict):
        yield node


def convert_a_unit(node, chance):
    if node.get("system") == UCUM and node.get("code") in CONVERSIONS and "value" in node:
        unit, factor = CONVERSIONS[node["code"]]
        node.update(value=node["value"] * factor, unit=unit, code=unit)


def convert_a_period(node, chance):
    if node.get("periodUnit") in CONVERSIONS and "period" in node:
        node["periodUnit"], factor = CONVERSIONS[node["periodUnit"]]
        node.update({name: node[name] * factor for name in ("period", "periodMax") if name in node})


def name_a_schedule(node, chance):
    repeat = node.get("repeat")
    if isinstance(repeat, dict) and "code" not in node and not {"frequencyMax", "periodMax"} & repeat.keys():
        parts = ("frequency", "period", "periodUnit")
        if name := NAMES.get(tuple(map(repeat.get, parts))):
            node["code"] = {"coding": [{"system": "http://hl7.org/fhir/v3/GTSAbbreviation", "code": name}]}
            for part in parts if chance.random() < 0.5 else ():
                del repeat[part]


def reword_a_dosage(node, chance):
    for line in node.get("dosageInstruction", []) if node.get("resourceType") == "MedicationRequest" else ():
        for old, new in WORDINGS if "text" in line else ():
            line["text"] = re.sub(rf"(?<!twice )(?<!times )(?<!once ){old}", new, line["text"])


def use_an_oid(node, chance):
    if isinstance(system := node.get("system"), str) and system in OIDS:
        node["system"] = f"urn:oid:{OIDS[system]}"


def add_a_local_code(node, chance):
    if isinstance(node.get("coding"), list) and any("code" in coding for coding in node["coding"]):
        node["coding"].append({"system": "urn:example:local", "code": "L1"})


def contain_the_drug(node, chance):
    if node.get("resourceType") == "MedicationRequest" and "medicationCodeableConcept" in node:
        drug = {"resourceType": "Medication", "id": "moved", "code": node.pop("medicationCodeableConcept")}
        node.setdefault("contained", []).append(drug)
        node["medicationReference"] = {"reference": "#moved"}


def move_to_another_zone(node, chance):
    for name, value in node.items():
        if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:]{8}(Z|[+-]\d\d:\d\d)", value):
            zone = timezone(timedelta(hours=chance.randint(-11, 11)))
            node[name] = datetime.fromisoformat(value).astimezone(zone).isoformat()


def use_doubles(node, chance):
    node.update({name: Decimal(f"{float(value):.17g}") for name, value in node.items() if isinstance(value, Decimal)})


def map_a_status(node, chance):
    if "resourceType" in node and node.get("status") == "cancelled":
        node["status"] = "stopped"


REWRITES = (
    convert_a_unit,
    convert_a_period,
    name_a_schedule,
    reword_a_dosage,
    use_an_oid,
    add_a_local_code,
    contain_the_drug,
    move_to_another_zone,
    map_a_status,
)


def rewritten(resource, chance, steps=12):
    """Return a copy after a random sequence of rewrites, each applied to about half of the places where it can be."""
    resource = copy.deepcopy(resource)
    for rewrite in (*chance.choices(REWRITES, k=steps), use_doubles):
        for node in [resource] if rewrite is contain_the_drug else list(objects(resource)):
            if chance.random() < 0.5:
                rewrite(node, chance)
    return resource
