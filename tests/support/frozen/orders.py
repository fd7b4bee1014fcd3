"""What each comparison of orders says of groups of orders that are nearly alike."""

from readback_proxy.config.vocabulary import vocabulary
from readback_rules.changes import words
from readback_rules.claims import chart
from readback_rules.claims.doses import differ
from readback_rules.fhir import bodies
from readback_rules.orders import model, totals
from readback_rules.orders.equivalence import fingerprints
from readback_rules.replay import comparison as comparing
from readback_rules.replay.run_writes import of_request
from support.fhir import UCUM, concept, dosage, lab, order

SNOMED = "http://snomed.info/sct"
BOUNDS = ("5 mg", "10 mg", "5 mg/kg", "1 mL", "10 units", "10 mEq", "2 tablets")


def dosed(**parts):
    return order(dosageInstruction=[dosage(order()) | parts])


def quantity(written):
    value, unit = written.split(" ", 1)
    return {"value": float(value), "unit": unit, "system": UCUM, "code": unit}


def given(**amounts):
    return dosed(doseAndRate=[amounts])


def repeated(frequency, period, unit, **more):
    return dosed(timing={"repeat": {"frequency": frequency, "period": period, "periodUnit": unit} | more})


def each(build, written):
    return {one: build(one) for one in written.split(", ")}


def with_dose(written):
    return given(doseQuantity=quantity(written))


def worded(text):
    return order(dosageInstruction=[{"text": text}])


GROUPS = {
    "mass": each(with_dose, "5 mg, 5 MG, 0.005 g, 5000 ug, 5000 mcg, 5000000 ng, 5 mcg, 5 ng, 5 g, 5 mg/kg, 5 mg/d"),
    "units": each(with_dose, "10 U, 10 [iU], 10 IU, 10 units, 10 mU, 10 MU, 10000000 U, 10 mL, 10 cc, 0.01 L, 0.1 dL"),
    "salts": each(with_dose, "10 meq, 10 mEq, 0.01 eq, 10 mmol, 10000 umol, 10 scoops"),
    "pieces": each(with_dose, "2 {tbl}, 2 tablets, 2 tab, 1 tablet, 2 capsules, 2 cap, 2 puffs, 2 {puff}, 2 drops"),
    "rate": each(lambda one: given(rateQuantity=quantity(one)), "60 mg/h, 60 mg/hr, 1 mg/min, 1440 mg/d, 60 mg/min")
    | {
        f"{above} per {below}": given(rateRatio={"numerator": quantity(above), "denominator": quantity(below)})
        for above, below in (("60 mg", "1 h"), ("60 mg", "60 min"), ("120 mg", "2 h"))
    },
    "shape": {
        "plain": order(),
        "range": given(doseRange={"low": quantity("5 mg"), "high": quantity("10 mg")}),
        "open range": given(doseRange={"high": quantity("10 mg")}),
        "below": given(doseQuantity=quantity("5 mg") | {"comparator": "<"}),
        "number as text": given(doseQuantity={"value": "5", "unit": "mg"}),
        "no unit": given(doseQuantity={"value": 5}),
        "local code": given(doseQuantity={"value": 5, "unit": "mg", "system": SNOMED, "code": "258684004"}),
        "label against code": given(doseQuantity=quantity("5 mg") | {"unit": "g"}),
        "STU3": dosed(doseAndRate=[], doseQuantity=quantity("5 mg")),
        "5 mg as a string": order(dosageInstruction=["5 mg daily"]),
        "50 mg as a string": order(dosageInstruction=["50 mg daily"]),
        "two lines": order(dosageInstruction=[dosage(order()), dosage(order(10))]),
        "as needed": dosed(asNeededBoolean=True),
        "capped": dosed(maxDosePerPeriod={"numerator": quantity("4 mg"), "denominator": quantity("24 h")}),
        "stat": order(priority="stat"),
        "draft": order(status="draft"),
        "another patient": order(subject={"reference": "Patient/bo-reed"}),
    },
    "route": each(lambda one: dosed(route={"text": one}), "oral, PO, IV, intravenous, IV push, IM, SC, SL, epidural")
    | each(lambda one: dosed(route=concept(SNOMED, one)), "26643006, 47625008, 78421000, 404820008, 46713006"),
    "schedule": {
        " ".join(map(str, parts)): repeated(*parts)
        for parts in (
            *((1, 1, "d"), (1, 24, "h"), (2, 1, "d"), (1, 12, "h"), (1, 720, "min"), (1, 18, "h"), (1, 2, "d")),
            *((1, 1, "wk"), (1, 7, "d"), (2, 1, "wk"), (2, 7, "d"), (1, 1, "mo"), (1, 30, "d")),
        )
    }
    | each(lambda one: dosed(timing={"code": concept("urn:example:timing", one)}), "QD, BID, Q12H, QOD, AM")
    | {
        "1 to 2 a day": repeated(1, 1, "d", frequencyMax=2),
        "4 to 6 hours": repeated(1, 4, "h", periodMax=6),
        "at bedtime": repeated(1, 1, "d", when=["HS"]),
        "for 1 wk": repeated(1, 1, "d", boundsDuration=quantity("1 wk")),
        "for 7 d": repeated(1, 1, "d", boundsDuration=quantity("7 d")),
    },
    "words": each(
        worded,
        "5 mg PO daily, 0.005 g by mouth q24h, 5 ng PO daily, 5 mcg PO daily, 5 mg/kg PO daily, 5 mg IV daily, "
        "5 mg PO BID, 5 mg PO q12h, 5 mg PO QOD, 5 mg PO every other day, 5 mg PO daily for 5 days, 5 mg PO daily prn, "
        "10 U SC daily, 10 IU IM daily, 2 tablets daily, two pills daily, 1-2 tablets daily, 2 drops daily",
    ),
    "test": {
        "plain": lab(),
        "routine": lab(priority="routine"),
        "stat": lab(priority="stat"),
        "another": lab("2823-3"),
        "at nine": lab(occurrenceDateTime="2027-03-01T09:00:00Z"),
        "at nine, in another zone": lab(occurrenceDateTime="2027-03-01T11:00:00+02:00"),
        "daily": lab(occurrenceTiming={"repeat": {"period": 1, "periodUnit": "d"}}),
        "every 24 hours": lab(occurrenceTiming={"repeat": {"frequency": 1, "period": 24, "periodUnit": "h"}}),
        "left": lab(bodySite=[{"text": "left knee"}]),
        "right": lab(bodySite=[{"text": "right knee"}]),
    },
}


def results():
    """A class of equivalent orders goes by the name of its first. Calls and claims are compared with the group's."""
    for group, members in GROUPS.items():
        comparison, duplicates, reruns, first = comparing.Comparison(vocabulary), {}, {}, None
        for name, written in members.items():
            resource = bodies.load(bodies.dump(written))
            [rerun] = of_request("POST", resource["resourceType"], resource)
            dosing = chart.item(resource, "stored", vocabulary()).dosing
            first = first or dosing
            yield {
                "id": f"{group}: {name}",
                "described": words.describe(resource),
                "duplicates": duplicates.setdefault(tuple(fingerprints(resource)), name),
                "rerun": reruns.setdefault(comparison.key(rerun), name),
                "rerun in words": comparing.in_words(parts := comparing.shown(rerun), parts.keys() - {"patient"}),
                "call differs in": differ(dosing, first),
                "a dose": _against_bounds(totals.each_dose(model.parse(resource))),
                "a day": _against_bounds(totals.each_day(model.parse(resource))),
            }


def _against_bounds(spans):
    """How the top of each span stands to each bound that a rule could hold it against."""
    pairs = ((span.high, totals.bound(bound), bound) for span in spans if span.high for bound in BOUNDS)
    return [
        f"{'<=>'[1 + (high.value > limit.value) - (high.value < limit.value)]} {bound}"
        for high, limit, bound in pairs
        if high.unit == limit.unit
    ]
