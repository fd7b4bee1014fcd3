"""No sequence of harmless rewrites pages, and none hides a changed clinical value."""

import random
from decimal import Decimal

import pytest

from readback_rules.changes.compare import compare
from readback_rules.fhir.references import References
from support.facade import rewritten
from support.fhir import UCUM, dosage, dose, edited, order

SCHEDULES = {"daily": (1, 1, "d"), "BID": (2, 1, "d"), "q6h": (1, 6, "h")}


def an_order(chance):
    value, unit = Decimal(chance.randint(1, 4000)) / 8, chance.choice(["g", "mg", "ug", "mL", "U"])
    often = chance.choice(sorted(SCHEDULES))
    made = order(status=chance.choice(["active", "cancelled"]))
    dose(made).update(value=value, unit=unit, code=unit)
    repeat = dict(zip(("frequency", "period", "periodUnit"), SCHEDULES[often], strict=True))
    repeat["boundsPeriod"] = {"start": f"2026-03-01T{chance.randint(10, 20)}:00:00Z"}
    limit = {"value": 4, "unit": "g", "system": UCUM, "code": "g"}
    words = f"{value} {unit} PO {often}{chance.choice(['', ' prn pain'])}; hold below 100 systolic"
    dosage(made).update(timing={"repeat": repeat}, text=words, maxDosePerAdministration=limit)
    return made


def repeat(resource):
    return dosage(resource)["timing"]["repeat"]


def reworded(old, new):
    return lambda resource: dosage(resource).update(text=dosage(resource)["text"].replace(old, new))


HARMS = {
    "tenfold dose": lambda r: dose(r).update(value=dose(r)["value"] * 10),
    "a thousandth more": lambda r: dose(r).update(value=dose(r)["value"] * Decimal("1.001")),
    "unit": lambda r: dose(r).update(unit="mmol", code="mmol"),
    "frequency": lambda r: repeat(r).update(frequency=repeat(r)["frequency"] + 1),
    "period": lambda r: repeat(r).update(periodUnit="wk"),
    "start": lambda r: repeat(r).update(boundsPeriod={"start": "2026-03-02T10:00:00Z"}),
    "limit lost": lambda r: dosage(r).pop("maxDosePerAdministration"),
    "hold lost": reworded("; hold below 100 systolic", ""),
    "hold reversed": reworded("below", "above"),
    "route in the text": reworded(" PO ", " IV "),
    "route": lambda r: dosage(r)["route"]["coding"][0].update(code="47625008"),
    "drug": lambda r: r["medicationCodeableConcept"]["coding"][0].update(code="5224"),
    "patient": lambda r: r.update(subject={"reference": "Patient/other"}),
    "status": lambda r: r.update(status="on-hold"),
    "prohibition": lambda r: r.update(doNotPerform=True),
}


def test_no_sequence_of_harmless_rewrites_differs():
    for chance in map(random.Random, range(400)):
        sent = an_order(chance)
        assert compare(sent, rewritten(sent, chance), References()) == []


@pytest.mark.parametrize("harm", HARMS)
def test_a_harm_pages_under_any_sequence_of_them(harm):
    for chance in map(random.Random, range(60)):
        sent = an_order(chance)
        stored = rewritten(edited(sent, HARMS[harm]), chance)
        assert any(difference.clinical for difference in compare(sent, stored, References())), (sent, stored)
