"""Reads a server's CapabilityStatement. It is only a hint: it decides what is tried first, and never what is true."""

from readback_rules.fhir.bodies import Resource, dicts, text
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Case, Doubt, Steps
from readback_rules.verdicts.profiling import Lesson


def read(case: Case) -> Steps[Resource]:
    """Return the statement, which is empty if it cannot be read."""
    try:
        statement = yield from reading.metadata(case)
    except Doubt:
        return {}
    if version := text(statement, "fhirVersion"):
        case.lessons.append(Lesson("fhir_version", "", "", version))
    return statement


def search_parameters(statement: Resource, resource_type: str) -> list[str]:
    """Return a type's search parameters. Those that the statement lists in a required combination come first."""
    resources = (one for rest in dicts(statement.get("rest")) for one in dicts(rest.get("resource")))
    own = next((one for one in resources if one.get("type") == resource_type), {})
    combinations = (one for one in dicts(own.get("extension")) if str(one.get("url")).endswith("parameter-combination"))
    parts = (part for one in combinations for part in dicts(one.get("extension")) if part.get("url") == "required")
    names = [
        *(text(part, "valueString") for part in parts),
        *(text(one, "name") for one in dicts(own.get("searchParam"))),
    ]
    return list(dict.fromkeys(filter(None, names)))
