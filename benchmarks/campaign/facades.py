"""How a facade shows a stored resource in other words. Each function changes its argument, and keeps its meaning.

Only what is shown changes. The real server holds what was written, so the oracle needs no rule for any of these.
"""

import re
from decimal import Decimal

from changes import having
from resources import LOINC, SNOMED

_OIDS = {LOINC: "urn:oid:2.16.840.1.113883.6.1", SNOMED: "urn:oid:2.16.840.1.113883.6.96"}
_CONVERSIONS = {"mg": ("g", Decimal("0.001")), "ug": ("mg", Decimal("0.001"))}
_TIMES = ("Once", "Twice", "3 times", "4 times")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def units_converted(resource):
    for amount in having(resource, "unit"):
        if amount["unit"] in _CONVERSIONS:
            unit, factor = _CONVERSIONS[amount["unit"]]
            amount.update(value=amount["value"] * factor, unit=unit, code=unit)


def days_as_hours(resource):
    for repeat in having(resource, "periodUnit"):
        if repeat["periodUnit"] == "d":
            repeat.update(period=repeat["period"] * 24, periodUnit="h")


def text_written_anew(resource):
    """The text is made from the structured dosage, as it is stored."""
    for line in having(resource, "doseAndRate"):
        if "text" in line:
            dose, repeat = line["doseAndRate"][0]["doseQuantity"], line["timing"]["repeat"]
            route = [line["route"]["coding"][-1]["display"]] if "route" in line else []
            often = f"{_TIMES[repeat['frequency'] - 1]} {'daily' if repeat['periodUnit'] == 'd' else 'weekly'}"
            line["text"] = ", ".join([f"{dose['value']} {dose['unit'].replace('ug', 'mcg')}", *route, often])


def systems_as_oids(resource):
    for coding in having(resource, "system"):
        coding["system"] = _OIDS.get(coding["system"], coding["system"])


def drug_contained(resource):
    if drug := resource.pop("medicationCodeableConcept", None):
        resource["contained"] = [{"resourceType": "Medication", "id": "product", "code": drug}]
        resource["medicationReference"] = {"reference": "#product"}


def cancelled_as_stopped(resource):
    if resource.get("status") == "cancelled":
        resource["status"] = "stopped"


def dates_at_midnight(resource):
    if _DATE.fullmatch(resource.get("effectiveDateTime", "")):
        resource["effectiveDateTime"] += "T00:00:00"


def decimals_as_doubles(resource):
    for amount in having(resource, "unit"):
        amount["value"] = Decimal(repr(float(amount["value"])))


def decimals_with_exponents(resource):
    for amount in having(resource, "unit"):
        amount["value"] = Decimal(amount["value"]).normalize()


async def undated(resource, server):
    resource.get("meta", {}).pop("lastUpdated", None)


async def patient_by_number(resource, server):
    for name in {"subject", "patient"} & resource.keys():
        if found := re.search(r"Patient/[^/?]+$", resource[name].get("reference", "")):
            patient = (await server.send("GET", f"/{found[0]}")).resource
            if "identifier" in patient:
                resource[name] = {"type": "Patient", "identifier": patient["identifier"][0]}
