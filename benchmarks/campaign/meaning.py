"""What a resource says, by the oracle's own reading. It knows the campaign's resources only.

Readback walks what was sent and asks whether each part survived. This goes another way: both sides are brought to one
normal form, which must then be equal.
"""

import re
from datetime import datetime

_SERVERS_OWN = "https://server.example/"
_USUAL_PRIORITY = "routine priority"  # An order that has no priority is routine.
_NOT_CLINICAL = {_USUAL_PRIORITY, "identifier", "note", "authoredOn", "requester", "name", "birthDate"}
_TIME = re.compile(r"\d{4}-\d\d-\d\dT.*")
_REFERENCE = re.compile(r"(?:http.*/)?([A-Z]\w+/[^/]+)(?:/_history/.*)?")


def normal(node):
    if isinstance(node, list):
        return tuple(sorted(map(normal, node), key=repr))
    if isinstance(node, dict):
        if "coding" in node:
            return normal(
                [[c["system"], c["code"]] for c in node["coding"] if not c["system"].startswith(_SERVERS_OWN)]
            )
        if node.get("unit") == node.get("code") == "mg":
            return normal(node | {"value": node["value"] * 1000, "unit": "ug", "code": "ug"})
        if "reference" in node:
            found = _REFERENCE.fullmatch(node["reference"]) if "?" not in node["reference"] else None
            return found[1] if found else node["reference"]
        return tuple((name, normal(node[name])) for name in sorted(node) if name not in ("id", "meta", "extension"))
    if isinstance(node, str):
        return datetime.fromisoformat(node).timestamp() if _TIME.fullmatch(node) else node
    return node if isinstance(node, bool) else float(node)  # Some of the servers keep doubles.


def differing(wanted, stored):
    """The names of the elements in which two resources differ."""
    one, other = dict(normal(wanted)), dict(normal(stored))
    names = {name for name in one | other if one.get(name) != other.get(name)}
    if "priority" in names and one.get("priority", "routine") == other.get("priority", "routine"):
        return names - {"priority"} | {_USUAL_PRIORITY}
    return names


def is_clinical(names):
    return bool(names - _NOT_CLINICAL)


def live_order(resource):
    """The same for two live orders of one thing, for one patient and time of giving; None for anything else."""
    if resource.get("intent") != "order" or resource["status"] != "active" or resource.get("doNotPerform"):
        return None
    if "Patient/" not in resource["subject"]["reference"]:
        return None  # it is in nobody's chart
    words = {
        "status",
        "priority",
        "patientInstruction",
        "contained",
        "medicationReference",
        "medicationCodeableConcept",
    }
    order = {name: value for name, value in resource.items() if name not in _NOT_CLINICAL | words}
    order["drug"] = resource.get("medicationCodeableConcept") or [
        drug["code"] for drug in resource.get("contained", ())
    ]
    if isinstance(order["drug"], dict):
        order["drug"] = [order["drug"]]
    order["dosageInstruction"] = [
        {name: value for name, value in line.items() if name not in _said_again(line)}
        for line in resource.get("dosageInstruction", ())
    ]
    return normal(order), resource.get("priority", "routine") == "routine"


def _said_again(line):
    """The parts of a dosage that do not make it another one."""
    return {"patientInstruction", "sequence"} | ({"text"} if "doseAndRate" in line else set())


def patient_of(resource):
    return normal(resource.get("subject") or resource.get("patient") or "")
