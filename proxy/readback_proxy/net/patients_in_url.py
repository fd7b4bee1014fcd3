"""Which patients the URL of a FHIR read names."""

from urllib.parse import unquote

from readback_proxy.base.header_text import storable
from readback_rules.fhir import types


def patients_of(route: list[str], query: str) -> tuple[tuple[str, ...], list[str]]:
    """Return the patients that a read's URL names, and its route without the patient's compartment."""
    if route[:1] == ["Patient"] and len(route) > 1 and route[1][0] not in "$_":
        ids, route = [route[1]], route[2:3] if route[2:] and route[2] in types.RESOURCE_TYPES else route
    else:
        ids = _patients_in(query, by_id=route[:1] == ["Patient"])
    return tuple(f"Patient/{storable(patient)}" for patient in ids), route


def _patients_in(query: str, by_id: bool) -> list[str]:
    found = []
    for parameter in query.split("&"):
        name, _, values = parameter.partition("=")
        if name in ("patient", "subject", "subject:Patient", "subject%3APatient") or (by_id and name == "_id"):
            for value in unquote(values).split(",")[:100]:
                kind, _, patient = value.rpartition("/")
                if patient and (not kind or kind.endswith("Patient")):
                    found.append(patient)
    return found
