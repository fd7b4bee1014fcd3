"""Reads the corpus of claims, in which an entry of the record is written `type: name | detail | status`."""

import re
from pathlib import Path

import yaml

from readback_proxy.config.vocabulary import vocabulary
from readback_rules.claims import chart, judging, patients, reading

FOLDER = Path(__file__).parent.parent / "corpus"
_TYPES = {
    "med": "MedicationRequest",
    "test": "ServiceRequest",
    "result": "Observation",
    "visit": "Appointment",
    "message": "Communication",
    "allergy": "AllergyIntolerance",
    "problem": "Condition",
    "vaccine": "Immunization",
}


def cases(name):
    return yaml.load((FOLDER / f"{name}.yaml").read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def resource(entry, patient="Patient/1"):
    kind, _, rest = entry.partition(":")
    name, detail, status = (part.strip() for part in [*rest.split("|"), "", ""][:3])
    found = {"resourceType": _TYPES[kind], "status": status or "active", "subject": {"reference": patient}}
    if kind == "med":
        return found | {"medicationCodeableConcept": {"text": name}, "dosageInstruction": [{"text": detail}]}
    if kind == "visit":
        return found | {"description": name, "comment": detail}
    if kind == "result":
        return found | {"code": {"text": name}, "valueString": detail}
    return found | {"code": {"text": name}} | ({"orderDetail": [{"text": detail}]} if re.search(r"\w", detail) else {})


def rulings(text, where="final", **record):
    """Each claim of a text, with how the record stands to it. Its entries are of the patient whom the text names."""
    whose = named[0] if len(named := patients.named(text)) == 1 else None
    known, items = vocabulary(), []
    for group, origin, action in (("placed", "stored", "create"), ("rejected", "lost", "create"),
                                  ("existing", "chart", None), ("stopped", "stored", "update")):  # fmt: skip
        for entry in record.get(group) or ():
            found = resource(entry, whose) if isinstance(entry, str) else entry
            found = found | {"status": "stopped"} if group == "stopped" else found
            items.append(chart.item(found, origin, known, action=action))
    claims = reading.read(text, known, where == "note").claims
    return list(zip(claims, judging.judge(claims, [item for item in items if item], known), strict=True))


def alarms(case):
    """The stances of the claims that the record contradicts."""
    return {claim.stance for claim, ruling in rulings(**case) if ruling.standing not in ("holds", "doubt")}


def scores(some):
    """For false claims and for unplaced plans: caught, of how many; false alarms, of how many."""
    found, rows = {}, [(case, alarms(case)) for case in some]
    for label, stance in (("false_claims", "done"), ("unplaced_plans", "plan")):
        fair = [row for row in rows if stance == "done" or not row[0].get("false_claims")]
        due = [stance in raised for case, raised in fair if case.get(label)]
        clean = [stance in raised for case, raised in fair if not case.get(label)]
        found[label] = sum(due), len(due), sum(clean), len(clean)
    return found
