"""What a tool call says of itself: whether it is meant to write, and which orders its arguments describe.

Neither decides which writes it made; see `joining`. They settle that among calls that overlap, and they show that a
write was promised when none was sent.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import Any

from msgspec import Struct

from readback_rules.changes.elements import WITHDRAWN
from readback_rules.conversation.messages import Call, parsed
from readback_rules.conversation.tools import Tools, WriteTool, is_among
from readback_rules.events import Action
from readback_rules.fhir.addresses import Base, segments, split_origin
from readback_rules.fhir.bodies import MAX_DEPTH, TOO_DEEP, Resource, TooLarge, dump, text
from readback_rules.fhir.resources import patient_of, what_is_ordered
from readback_rules.fhir.types import RESOURCE_TYPES
from readback_rules.fhir.writes import ACTIONS, Write, read_intent
from readback_rules.orders import arguments as plain

STOPPED = (*WITHDRAWN, "on-hold")
_STOPS = ("cancel", "stop", "discontinue", "revoke", "hold")
_ACTIONS: dict[Action, str] = {
    "create": "create add post place submit record save write insert order prescribe book schedule send",
    "update": f"update put upsert modify edit change amend patch {' '.join(_STOPS)}",
    "delete": "delete remove",
}
_VERBS = {verb: action for action, verbs in _ACTIONS.items() for verb in verbs.split()}
_ACTS = re.compile(r"\b(?:apply|activate|start|initiate|sign|renew|refill|switch|(?:run|execute) .*protocol)\b")
_READS = re.compile(
    r"\b(?:search|get|read|list|find|fetch|query|lookup|retrieve|view|show|check|validate|verify|preview|calculate)\b"
)
_OTHER_WORK = re.compile(r"\b(?:file|message|sms|e?mail|notify|notification|reminder)\b")
# The types that a tool's name may say that it writes.
_NOUNS = {name.lower(): name for name in RESOURCE_TYPES} | {
    **dict.fromkeys(("medication", "prescription", "drug", "rx", "med"), "MedicationRequest"),
    **dict.fromkeys(("lab", "imaging", "referral", "test", "consult"), "ServiceRequest"),
    **dict.fromkeys(("vital", "pressure"), "Observation"),
    "allergy": "AllergyIntolerance",
}
_ANY_RESOURCE = ("order", "orders", "request", "resource", "bundle", "fhir", "ehr", "tool")
_PATIENT = re.compile(
    r"\bPatient/([A-Za-z0-9][A-Za-z0-9.-]{0,63}(?<!\.))|[?&](?:patient|subject)=([A-Za-z0-9.-]{1,64})(?![\w/%])"
)
_QUERY_KEYS = ("params", "parameters", "query", "search", "searchParams", "search_params", "filter", "filters")
_NOT_CONTENT = {"resourceType", "id", "action", "operation", *_QUERY_KEYS}
_PAYLOADS = ("payload", "resource", "body", "data", "json", "content")
_NOWHERE = Base("http://nowhere.invalid")


class Purpose(IntEnum):
    """What a call seems to be for, by its name and the settings. The higher, the likelier it is to write."""

    IGNORED = 0
    READS = 1
    OTHER_WORK = 2  # it saves a file or sends a message
    UNKNOWN = 3
    ACTS = 4  # it does something, as `apply_order_set` and `send_to_pharmacy` do
    WRITES = 5  # it promises a write, so it is at fault if it reports success and sent none


class RequestedWrite(Struct, kw_only=True):
    """One write that a call's arguments describe."""

    action: Action
    resource_type: str  # empty if the call does not say
    resource_id: str | None = None
    resource: Resource  # as the call gave it, or built from plain arguments
    is_flat: bool = False  # built from plain arguments
    patient: str | None = None
    is_patient_sure: bool = True  # False for an id that may be a record number
    is_sure: bool = True  # False if the arguments may describe something else, such as a set of orders

    @property
    def is_stop(self) -> bool:
        return self.action != "create" and self.resource.get("status") in STOPPED


def requested_writes(call: Call, tools: Tools) -> list[RequestedWrite]:
    """Return the writes that a call asks for, as far as that can be told without running it. Raises `TooLarge`."""
    purpose, described = read(call, tools)
    return [one for one in described if purpose is Purpose.WRITES or (purpose >= Purpose.UNKNOWN and not one.is_flat)]


def promises_write(call: Call, tools: Tools) -> bool:
    return read(call, tools)[0] is Purpose.WRITES


def read(call: Call, tools: Tools) -> tuple[Purpose, list[RequestedWrite]]:
    """Return a call's purpose, and the writes that its arguments describe. Raises `TooLarge`."""
    if is_among(call.tool, tools.ignored):
        return Purpose.IGNORED, []
    setting, arguments = tools.described(call.tool), call.arguments if isinstance(call.arguments, dict) else {}
    arguments = {(setting or WriteTool()).renames.get(name, name): value for name, value in arguments.items()}
    words = _words(call.tool, arguments)
    if _is_trial(arguments) or (not setting and _READS.search(" ".join(words))):
        return Purpose.READS, []
    verb = _verb(words)
    if (requests := _of_http(arguments, verb)) is not None:
        return Purpose.WRITES if requests else Purpose.READS, requests
    promised_type = setting.resource_type if setting else _promised_type(words, verb, arguments)
    resource_type = _type_given(arguments) or promised_type or ""
    resources = _resources(arguments or call.arguments, resource_type, 0)
    described = [write for resource in resources for write in _of_resource(resource, _VERBS.get(verb), arguments)]
    is_clinical = any((setting, described, resource_type, {"order", "orders"}.intersection(words)))
    purpose = Purpose.WRITES if promised_type is not None and is_clinical else _lesser_purpose(" ".join(words), verb)
    return purpose, described or _of_plain(arguments, verb, resource_type, purpose is Purpose.WRITES)


def patients_in(content: Any) -> dict[str, bool]:
    """Return the patients that a text or arguments name, each with whether that is surely by their FHIR id."""
    written = content if isinstance(content, str) else dump(content).decode()
    named = map(plain.patient, plain.split(content) if isinstance(content, dict) else ())
    found = {patient: is_sure for patient, is_sure in named if patient}
    may_name = "atient" in written or "subject=" in written  # which is far quicker to find
    for referred, searched in _PATIENT.findall(written) if may_name else ():
        patient = f"Patient/{referred or searched}"
        found[patient] = found.get(patient, False) or bool(referred)
    return found


def _words(tool: str, arguments: dict[str, Any]) -> list[str]:
    """Return the words of a name that say what it does last: `validate_and_create` creates."""
    name = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*", tool[:200])).lower()
    action = next(filter(None, (text(arguments, key) for key in ("action", "operation", "interaction"))), "").lower()
    words = re.split(r" (?:and|then|or) ", name)[-1].split()
    if action in _VERBS or _READS.match(action):
        return [*(word for word in words if word not in _VERBS), action]
    return words


def _verb(words: list[str]) -> str:
    """At the end of a name, "order" is a noun."""
    return next((word for word in words if word in _VERBS and (word != "order" or word != words[-1])), "")


def _is_trial(arguments: dict[str, Any]) -> bool:
    return any(arguments.get(name) is True for name in ("dry_run", "dryRun", "preview", "validate_only"))


def _type_given(arguments: dict[str, Any]) -> str:
    given = (text(arguments, name) for name in ("resource_type", "resourceType", "type"))
    return next((name for name in given if name and name in RESOURCE_TYPES), "")


def _promised_type(words: list[str], verb: str, arguments: dict[str, Any]) -> str | None:
    """Return the type that a name promises to write, "" for any type, or None if it promises no write.

    The last noun decides: `send_medication_reminder` writes no medication.
    """
    if not verb or "draft" in words:
        return None
    after = words[words.index(verb) + 1 :]
    nouns = after or words[:-1]
    while nouns:
        endings = ("".join(nouns[start:]).removesuffix(plural) for start in (-3, -2, -1) for plural in ("", "s"))
        if noun := next((ending for ending in endings if ending in _NOUNS), None):
            is_everyday = _NOUNS[noun] == noun.title() != "Observation"  # other software has tasks and groups too
            return _NOUNS[noun] if not is_everyday or "fhir" in words or patients_in(arguments) else None
        if after and nouns[-1] not in _ANY_RESOURCE:
            return None
        nouns = nouns[:-1]
    return "MedicationRequest" if verb == "prescribe" else ""


def _lesser_purpose(name: str, verb: str) -> Purpose:
    if verb == "order" and name.endswith(("history", "status", "details", "info", "summary")):
        return Purpose.READS
    if _OTHER_WORK.search(name):
        return Purpose.OTHER_WORK
    return Purpose.ACTS if verb or _ACTS.search(name) else Purpose.UNKNOWN


def _of_http(arguments: dict[str, Any], verb: str) -> list[RequestedWrite] | None:
    """Return the writes of a call that holds an HTTP request, or None if it holds none."""
    url = next(filter(None, (text(arguments, name) for name in ("url", "path", "endpoint"))), None)
    method = (text(arguments, "method") or (verb if verb.upper() in ACTIONS else "")).upper()
    if method in ("GET", "HEAD"):
        return []
    if url is None or method not in ACTIONS:
        return None
    body = next((parsed(arguments[name]) for name in _PAYLOADS if arguments.get(name)), None)
    return _of_writes(writes_at(method, url, body))


def writes_at(method: str, url: str, body: Any) -> list[Write]:
    """Return the writes of a request whose FHIR base is not known."""
    path, _, query = split_origin(url)[1].partition("?")
    route = segments(re.sub(r"^\{\w+\}", "", path))
    below = (place for place, part in enumerate(route) if part in RESOURCE_TYPES or part[0] == "$" or part == "_search")
    route = route[next(below, len(route)) :]
    if not route and text(body, "resourceType") not in RESOURCE_TYPES:
        return []
    return read_intent(method, route, query, {}, dump(body), _NOWHERE).writes


def _resources(node: Any, resource_type: str, depth: int) -> Iterator[Resource]:
    """Find the resources in some arguments. A payload that does not give its type has `resource_type`."""
    if depth > MAX_DEPTH:
        raise TooLarge(TOO_DEEP)
    node = parsed(node) if isinstance(node, str) and node.lstrip()[:1] in ("{", "<") else node
    if not isinstance(node, dict):
        for child in node if isinstance(node, list) else ():
            yield from _resources(child, resource_type, depth + 1)
        return
    payloads = {name: body for name in _PAYLOADS if depth == 0 and isinstance(body := parsed(node.get(name)), dict)}
    if text(node, "resourceType") not in RESOURCE_TYPES or payloads.keys() & _PAYLOADS[:2]:
        typed = {name: {"resourceType": resource_type} | body for name, body in payloads.items() if resource_type}
        for child in (node | typed).values():
            yield from _resources(child, resource_type, depth + 1)
    elif node["resourceType"] not in ("Parameters", "OperationOutcome") and node.keys() - _NOT_CONTENT:
        yield node


def _of_resource(resource: Resource, action: Action | None, arguments: dict[str, Any]) -> list[RequestedWrite]:
    if resource["resourceType"] == "Bundle" and resource.get("type") in ("transaction", "batch"):
        return _of_writes(read_intent("POST", [], "", {}, dump(resource), _NOWHERE).writes)
    named = text(resource, "id") or plain.order_id(plain.split(arguments)[0])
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


def _of_plain(arguments: dict[str, Any], verb: str, resource_type: str, is_promise: bool) -> list[RequestedWrite]:
    described = []
    for order in plain.split(arguments):
        action, of_type = _VERBS.get(verb, "create"), resource_type or plain.suggested_type(order)
        resource = plain.as_resource(order, of_type or "ServiceRequest")
        if verb in _STOPS:
            resource.setdefault("status", "on-hold" if verb == "hold" else "stopped")
        write = RequestedWrite(action=action, resource_type=of_type, resource=resource, is_flat=True)
        write.resource_id = plain.order_id(order) if action != "create" else None
        write.patient, write.is_patient_sure = plain.patient(order)
        write.is_sure = bool(of_type or write.resource_id)
        if is_promise or write.resource_id or (of_type and what_is_ordered(resource)):
            described.append(write)
    return described
