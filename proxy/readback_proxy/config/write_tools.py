"""Parses an entry of the `write_tools` setting, such as `rx:MedicationRequest;what=item;failure=NAK|AE`."""

from readback_proxy.base.errors import Problem
from readback_rules.conversation.tools import WriteTool
from readback_rules.fhir.types import RESOURCE_TYPES

# Each key that names an argument, and the usual name under which that argument is then read.
_ARGUMENTS = {"what": "name", "dose": "dose", "unit": "unit", "patient": "patient_id", "id": "order_id"}
_KEYS = (*_ARGUMENTS, "via", "success", "failure")


def parse(entry: str) -> tuple[str, WriteTool]:
    head, *options = entry.split(";")
    name, has_type, resource_type = head.partition(":")
    if has_type and resource_type not in RESOURCE_TYPES:
        raise Problem(f"write_tools: {resource_type!r} is not a FHIR resource type; write it like rx:MedicationRequest")
    given = {}
    for option in options:
        key, _, value = map(str.strip, option.partition("="))
        if key not in _KEYS or not value.strip("| "):
            raise Problem(f"write_tools: {option!r} is not understood; write KEY=VALUE, with one of {', '.join(_KEYS)}")
        given[key] = value
    success, failure = (tuple(filter(None, map(str.strip, given.pop(key, "").split("|")))) for key in _KEYS[-2:])
    if (via := given.pop("via", "fhir")) not in ("fhir", "api"):
        raise Problem(f"write_tools: via={via} is not understood; write via=api for another API than FHIR, or via=fhir")
    renames = {value: _ARGUMENTS[key] for key, value in given.items()}
    return name, WriteTool(resource_type, renames, success, failure, is_by_api=via == "api")
