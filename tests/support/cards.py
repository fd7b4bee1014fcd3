"""Invented CDS Hooks calls, cards and feedback."""

from readback_rules.fhir.values import iso
from support.fhir import PATIENT, order


def suggested(mg=5, **changes):
    """Like many services' orders, it names no patient."""
    resource = order(mg, **{"status": "draft", "intent": "proposal"} | changes)
    return {name: value for name, value in resource.items() if name != "subject"}


def action(resource, kind="create"):
    return {"type": kind, "description": "Order it", "resource": resource}


def card(name, *resources, kind="create", **fields):
    """Each resource is a suggestion, whose uuid is the card's with its number."""
    suggestions = [
        {"uuid": f"{name}-{number}", "label": "Order it", "actions": [action(resource, kind)]}
        for number, resource in enumerate(resources or [suggested()])
    ]
    usual = {"uuid": name, "summary": "Advice", "indicator": "info", "selectionBehavior": "at-most-one"}
    return usual | {"suggestions": suggestions} | fields


def call(server=None, token=None, patient=PATIENT, **context):
    context = {"userId": "Practitioner/1", "patientId": patient.partition("/")[2], **context}
    made = {"hook": "patient-view", "hookInstance": "instance-1", "context": context}
    grant = {
        "access_token": token,
        "token_type": "Bearer",
        "expires_in": 300,
        "scope": "patient/*.read",
        "subject": "a",
    }
    return made | ({"fhirServer": server} if server else {}) | ({"fhirAuthorization": grant} if token else {})


def accepted(name, number=0, at=None):
    return overridden(name, at) | {"outcome": "accepted", "acceptedSuggestions": [{"id": f"{name}-{number}"}]}


def overridden(name, at=None, **fields):
    return {"card": name, "outcome": "overridden", **({"outcomeTimestamp": iso(at)} if at else {}), **fields}
