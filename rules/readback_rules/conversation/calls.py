"""Which writes a tool call asks for."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from readback_rules.changes.elements import WITHDRAWN
from readback_rules.conversation.messages import Call, parsed
from readback_rules.conversation.tools import Tools
from readback_rules.events import Action
from readback_rules.fhir.addresses import Base, segments, split_origin
from readback_rules.fhir.bodies import MAX_DEPTH, TOO_DEEP, Resource, TooLarge, dump, text
from readback_rules.fhir.resources import patient_of
from readback_rules.fhir.types import RESOURCE_TYPES
from readback_rules.fhir.writes import ACTIONS, Write, read_intent

STOPPED = (*WITHDRAWN, "on-hold")
_STOPPING = "cancel stop discontinue revoke hold"
_ACTIONS: dict[Action | None, str] = {
    "create": "create add post place submit record save write insert order prescribe book schedule send new",
    "update": f"update put upsert modify edit change set amend patch {_STOPPING}",
    "delete": "delete remove",
    None: "search get read list find fetch query lookup retrieve view show check validate verify preview draft build "
    "calculate compute evaluate simulate explain summarize format render convert propose suggest think",
}
_VERBS = {verb: action for action, verbs in _ACTIONS.items() for verb in verbs.split()}
_TYPES = {name.lower(): name for name in RESOURCE_TYPES}
# Other software has these too, so in a tool's name they mean FHIR's only beside "fhir" or a patient.
_EVERYDAY = frozenset(
    """
    Account Appointment Basic Binary Bundle Citation Claim Communication Composition Condition Contract Device Endpoint
    Evidence Flag Goal Group Invoice Library List Location Measure Media Observation Organization Parameters Permission
    Person Procedure Requirements Schedule Sequence Slot Subscription Task Transport
    """.split()  # noqa: SIM905
)
# A call by one of these words may be a write. It counts as one only if it is joined to one.
_LIKELY = {
    **dict.fromkeys(("prescription", "prescribe", "drug", "rx", "med"), "MedicationRequest"),
    **dict.fromkeys(("lab", "imaging", "referral", "test", "service", "consult"), "ServiceRequest"),
    **dict.fromkeys(("vital", "pressure"), "Observation"),
    "allergy": "AllergyIntolerance",
    "order": "",
}
_PATIENT_KEY = re.compile(r"(?i)(?:patient|subject|pt)(?:_?(?:id|ref|reference|mrn|fhir_?id))?|mrn")
_PATIENT = re.compile(
    r"\bPatient/([A-Za-z0-9][A-Za-z0-9.-]{0,63}(?<!\.))|[?&](?:patient|subject)=([A-Za-z0-9.-]{1,64})(?![\w/%])"
)
_NAMING_KEY = re.compile(
    r"(?i)(?!.*(?:reason|route|category|status|system|priority|dos|unit|requester|practitioner|patient|encounter))"
    r".*(?:medication|drug|test|code|name|display|item|procedure|vaccine|service|lab|substance|ndc|loinc)|order$"
)
_DOSING_KEYS = [  # in the order in which a dose is written
    re.compile(rf"(?i){name}")
    for name in (
        r"dos(?:e|age)_?(?:value|amount|quantity|text)?",
        r"(?:dos(?:e|age)_?)?units?",
        r"frequency\w*|route\w*|sig",
    )
]
_ATTRIBUTE_KEY = re.compile(
    r"(?i)(?P<duration>duration(?:_?days)?|days(?:_?supply)?)|(?P<priority>priority|urgency)|(?P<intent>intent)|"
    r"(?P<occurrenceDateTime>(?:occurrence|start|scheduled?|due)_?(?:date)?_?(?:time)?)|(?P<bodySite>(?:body_?)?site|laterality)"
)
_READ_NOUNS = {"history", "status", "details", "info", "summary", "options", "catalog", "template"}
_QUERY_KEYS = {"params", "parameters", "query", "search", "searchParams", "search_params", "filter", "filters"}
# A tool's name may use these words in their everyday sense.
_KIN = {
    "Procedure": ("ServiceRequest",),
    "Immunization": ("MedicationRequest", "ServiceRequest"),
    "Medication": ("MedicationStatement", "MedicationAdministration"),
}
_PAYLOADS = ("payload", "resource", "body", "data", "json", "content")
_NOWHERE = Base("http://nowhere.invalid")


class RequestedWrite(Struct, kw_only=True):
    """One write that a call asks for."""

    action: Action
    resource_type: str  # empty if the call does not say
    resource_id: str | None = None
    resource: Resource  # as the call gave it, or made up from flat arguments
    is_flat: bool = False
    kin: tuple[str, ...] = ()  # other types that may carry it out
    patient: str | None = None
    is_patient_sure: bool = True  # and not an id that may be a record number
    is_sure: bool = True  # that the tool writes to the record

    @property
    def is_stop(self) -> bool:
        return self.action != "create" and self.resource.get("status") in STOPPED


def requested_writes(call: Call, tools: Tools) -> list[RequestedWrite]:
    """Raises `TooLarge`."""
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*", call.tool[:200])]
    configured = tools.knows(call.tool, tools.writing)
    verb = _verb(words, arguments)
    is_trial = any(arguments.get(name) is True for name in ("dry_run", "dryRun", "preview", "validate_only"))
    if (
        tools.knows(call.tool, tools.ignored)
        or is_trial
        or (not configured and ((verb and not _VERBS[verb]) or "file" in words))
    ):
        return []
    if (requested_writes := _requested(arguments, verb)) is not None:
        return requested_writes
    action, named = (
        _VERBS.get(verb),
        next(filter(None, (text(arguments, name) for name in ("resource_type", "resourceType", "type"))), ""),
    )
    named = (
        (configured and tools.writing[configured])
        or (named if named in RESOURCE_TYPES else "")
        or _type_in(words, arguments)
    )
    if found := [
        requested
        for resource in _resources(call.arguments, named, 0)
        for requested in _of_resource(resource, action, arguments)
    ]:
        return found
    if named and (action or configured):
        requested = _flat(
            action or "create", "MedicationRequest" if named == "Medication" else named, arguments, verb, True
        )
        requested.kin = _KIN.get(named, ())
        return [requested]
    likely = next((_LIKELY[word] for word in (word.removesuffix("s") for word in words) if _LIKELY.get(word)), "")
    if configured or (action and (likely or "order" in words)):
        return [_flat(action or "create", likely, arguments, verb, bool(configured))]
    return []


def _verb(words: list[str], arguments: dict[str, Any]) -> str:
    """In `order_history`, "order" is a noun. In `validate_and_create`, the write counts."""
    for name in ("action", "operation", "interaction"):
        if (given := (text(arguments, name) or "").lower()) in _VERBS:
            return given
    verbs = [word for word in words if word in _VERBS]
    plain = [word for word in verbs if word not in ("order", "schedule", "record", "new")]
    if words[-2:] in (["current", "patient"], ["active", "patient"]) or (
        not plain and _READ_NOUNS.intersection(words[-1:])
    ):
        return "get"
    joined = (word for before, word in itertools.pairwise(words) if before in ("and", "then") and _VERBS.get(word))
    return next(joined, None) or next(iter(plain or verbs), "")


def patients_in(content: Any) -> dict[str, bool]:
    """Those that some text or arguments name, and whether that is surely by their id."""
    written = content if isinstance(content, str) else dump(content).decode()
    named = _patient_of(content) if isinstance(content, dict) else (None, False)
    found = {named[0]: named[1]} if named[0] else {}
    may_name = "atient" in written or "subject=" in written  # which is far quicker to find
    for referred, searched in _PATIENT.findall(written) if may_name else ():
        patient = f"Patient/{referred or searched}"
        found[patient] = found.get(patient, False) or bool(referred)
    return found


def _type_in(words: list[str], arguments: dict[str, Any]) -> str:
    spans = ("".join(words[start : start + length]) for length in (3, 2, 1) for start in range(len(words) - length + 1))
    found = [_TYPES[name] for span in spans for name in (span, span.removesuffix("s")) if name in _TYPES]
    is_clinical = "fhir" in words or bool(_patient_of(arguments)[0])
    found = [name for name in found if is_clinical or name not in _EVERYDAY]
    # In `add_patient_note` and `send_patient_message` the patient is only whom it is for.
    return next(
        (name for name in found if name != "Patient" or words[-1] in ("patient", "create", "update", "delete")), ""
    )


def _requested(arguments: dict[str, Any], verb: str) -> list[RequestedWrite] | None:
    """For a tool that makes any HTTP request. None for another."""
    url = next(filter(None, (text(arguments, name) for name in ("url", "path", "endpoint"))), None)
    method = (text(arguments, "method") or (verb if verb.upper() in ACTIONS else "")).upper()
    if method in ("GET", "HEAD"):
        return []
    if url is None or method not in ACTIONS:
        return None
    body = next((parsed(arguments[name]) for name in _PAYLOADS if arguments.get(name)), None)
    return _of_writes(writes_at(method, url, body))


def writes_at(method: str, url: str, body: Any) -> list[Write]:
    """Of a request to a base that is not known."""
    path, _, query = split_origin(url)[1].partition("?")
    route = segments(re.sub(r"^\{\w+\}", "", path))
    below = (place for place, part in enumerate(route) if part in RESOURCE_TYPES or part[0] == "$" or part == "_search")
    route = route[next(below, len(route)) :]
    if not route and text(body, "resourceType") not in RESOURCE_TYPES:
        return []
    return read_intent(method, route, query, {}, dump(body), _NOWHERE).writes


def _resources(node: Any, named: str, depth: int) -> Iterator[Resource]:
    if depth > MAX_DEPTH:
        raise TooLarge(TOO_DEEP)
    node = parsed(node) if isinstance(node, str) and node.lstrip()[:1] in ("{", "<") else node
    if (
        isinstance(node, dict)
        and text(node, "resourceType") in RESOURCE_TYPES
        and not any(name in node for name in _PAYLOADS[:2] if depth == 0 and isinstance(parsed(node.get(name)), dict))
    ):
        if node.keys() - {"resourceType", "id", "action", "operation", *_QUERY_KEYS} and node["resourceType"] not in (
            "Parameters",
            "OperationOutcome",
        ):
            yield node
    elif isinstance(node, dict):
        for name, child in node.items():
            is_payload = depth == 0 and name in _PAYLOADS and named and isinstance(content := parsed(child), dict)
            yield from _resources({"resourceType": named, **content} if is_payload else child, named, depth + 1)
    elif isinstance(node, list):
        for child in node:
            yield from _resources(child, named, depth + 1)


def _of_resource(resource: Resource, action: Action | None, arguments: dict[str, Any]) -> list[RequestedWrite]:
    if resource["resourceType"] == "Bundle" and resource.get("type") in ("transaction", "batch"):
        return _of_writes(read_intent("POST", [], "", {}, dump(resource), _NOWHERE).writes)
    named = text(resource, "id") or _id_in(arguments)
    action = action or ("update" if named else "create")
    write = Write(action=action, resource_type=resource["resourceType"], resource=resource)
    write.resource_id = named if action != "create" else None
    return _of_writes([write])


def _of_writes(writes: list[Write]) -> list[RequestedWrite]:
    return [
        RequestedWrite(
            action=write.action,
            resource_type=write.resource_type,
            resource_id=write.resource_id,
            resource=write.resource or {"resourceType": write.resource_type},
            is_flat=write.resource is None,
            patient=patient_of(write.resource),
        )
        for write in writes
        if write.action != "operation"
    ]


def _flat(action: Action, resource_type: str, arguments: dict[str, Any], verb: str, is_sure: bool) -> RequestedWrite:
    """MedAgentBench's tools take a resource's elements without its type, and PhysicianBench's take plain values."""
    patient, is_patient_sure = _patient_of(arguments)
    plain = {name: str(value) for name, value in arguments.items() if not isinstance(value, dict | list | bool | None)}
    labels = [value for name, value in plain.items() if _NAMING_KEY.match(name) and not name.lower().endswith("id")]
    codings = [{"code": label} for label in labels if re.fullmatch(r"[\d.-]+", label)]
    resource = {name: value for name, value in arguments.items() if isinstance(value, dict | list) or name == "status"}
    resource |= {"resourceType": resource_type or "ServiceRequest", "subject": {"reference": patient}}
    if labels and not any(isinstance(resource.get(name), dict) for name in ("code", "medicationCodeableConcept")):
        resource["code"] = {
            "text": ", ".join(label for label in labels if {"code": label} not in codings),
            "coding": codings,
        }
    dosing = [value for key in _DOSING_KEYS for name, value in plain.items() if key.fullmatch(name)]
    for name, value in plain.items():
        if found := _ATTRIBUTE_KEY.fullmatch(name):
            dosing += [f"for {value}{' days' * value.isdigit()}"] if found.lastgroup == "duration" else []
            resource.update({found.lastgroup: value} if found.lastgroup and found.lastgroup != "duration" else {})
    if dosing and resource_type == "MedicationRequest":
        resource.setdefault("dosageInstruction", [{"text": " ".join(dosing)}])
    if resource_type == "Observation" and "value" in plain:
        resource.setdefault("valueQuantity", {"value": arguments["value"], "unit": plain.get("unit")})
    if verb in _STOPPING.split():
        resource.setdefault("status", "on-hold" if verb == "hold" else "stopped")
    return RequestedWrite(
        action=action,
        resource_type=resource_type,
        resource_id=_id_in(arguments) if action != "create" else None,
        resource=resource,
        is_flat=True,
        patient=patient,
        is_patient_sure=is_patient_sure,
        is_sure=is_sure,
    )


def _patient_of(arguments: dict[str, Any]) -> tuple[str | None, bool]:
    for name, value in arguments.items():
        named = text(value, "reference") or (str(value) if isinstance(value, str | int) else "")
        is_theirs = _PATIENT_KEY.fullmatch(name) and ("Patient/" in named or name.lower() != "subject")  # or a letter's
        if is_theirs and re.fullmatch(r"(?:\S*Patient/)?[\w.-]{1,64}", named):
            return f"Patient/{named.rpartition('/')[2]}", "Patient/" in named
    return None, True


def _id_in(arguments: dict[str, Any]) -> str | None:
    ids = (
        value
        for name, value in arguments.items()
        if re.fullmatch(r"(?i)(?:\w*(?:resource|order|request|appointment)_?)?id", name)
    )
    return next((str(value).rpartition("/")[2] for value in ids if isinstance(value, str | int) and value != ""), None)
