"""Reads a CDS Hooks call, and finds the orders that the service's answer suggests."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from readback_rules.events import Ordered, write_of
from readback_rules.fhir import bodies
from readback_rules.fhir.addresses import Base, canonical, parse_address
from readback_rules.fhir.bodies import Resource, Unreadable, dicts, dig, text
from readback_rules.fhir.resources import entries_of, key_of, patient_of
from readback_rules.fhir.types import ORDERS
from readback_rules.following import edits, placing, stages

MAX_ORDERS = 200  # of one answer
MAX_NAME = 256
ELSEWHERE = "the call's fhirServer is not the upstream; set upstream to it, or list it in upstream_aliases"

_FIELDS = ("hookInstance", "fhirServer", "fhirAuthorization", "context")
_unparsed = msgspec.json.Decoder(dict[str, msgspec.Raw])


class Call(NamedTuple):
    instance: str
    patient: str | None
    server: str | None
    token: str | None
    drafts: dict[str, Resource]  # the orders that the clinician is writing, by key

    def is_at(self, base: Base) -> bool:
        return self.server is not None and canonical(self.server) in base.names

    def __repr__(self) -> str:
        return "Call(...)"


class _Action(NamedTuple):
    resource: Resource
    card: str = ""
    suggestion: str = ""
    choice: tuple[int, int] | None = None
    is_automatic: bool = False


def read_call(body: bytes) -> Call:
    """The prefetch, which may be most of a chart, is skipped unparsed."""
    try:
        parts = _unparsed.decode(body.removeprefix(b"\xef\xbb\xbf"))
    except (ValueError, RecursionError) as error:
        raise Unreadable("is not a JSON object") from error
    call = {name: bodies.load(bodies.bounded(bytes(parts[name]))) for name in _FIELDS if name in parts}
    if not isinstance(context := call.get("context"), dict):
        raise Unreadable("has no context")
    patient = parse_address(f"Patient/{(text(context, 'patientId') or '').removeprefix('Patient/')}")
    bundles = dicts([context.get(name) for name in ("draftOrders", "medications", "orders")])
    return Call(
        name_in(call, "hookInstance"),
        patient.key if patient and patient.resource_type == "Patient" else None,
        text(call, "fhirServer"),
        text(call, "fhirAuthorization", "access_token"),
        {key_of(draft): draft for bundle in bundles for draft in entries_of(bundle)},
    )


def name_in(node: Any, field: str) -> str:
    return (text(node, field) or "")[:MAX_NAME]


def orders_in(answer: Any, call: Call, common: Ordered) -> list[Ordered]:
    """Return an event for each order. `common` has what they share, and its subject is the call's id."""
    if not isinstance(answer, dict) or not ("cards" in answer or "systemActions" in answer):
        raise Unreadable("has no cards")
    assert common.detail is not None
    found: list[Ordered] = []
    for action in _actions(answer, call):
        if len(found) == MAX_ORDERS:
            raise bodies.TooLarge(f"suggests more than {MAX_ORDERS} orders")
        resource = action.resource
        detail = replace(
            common.detail,
            patients=tuple(filter(None, dict.fromkeys((call.patient, patient_of(resource))))),
            description=placing.described(resource),
            card=action.card,
            suggestion=action.suggestion,
        )
        event = replace(
            common,
            subject=write_of(common.subject, len(found)),
            resource_type=resource["resourceType"],
            is_stat=stages.is_stat(resource),
            is_automatic=action.is_automatic,
            choice=action.choice,
            detail=detail,
            body=bodies.dump(resource),
        )
        found.append(event)
    return found


def _actions(answer: dict[str, Any], call: Call) -> Iterator[_Action]:
    for number, card in enumerate(dicts(answer.get("cards"))):
        suggestions = sorted(dicts(card.get("suggestions")), key=lambda one: one.get("isRecommended") is not True)
        ordering = [(one, orders) for one in suggestions if (orders := _orders(one.get("actions"), call))]
        are_alternatives = card.get("selectionBehavior") != "any"
        for rank, (suggestion, orders) in enumerate(ordering):
            names = name_in(card, "uuid"), name_in(suggestion, "uuid")
            yield from (_Action(order, *names, (number, rank) if are_alternatives else None) for order in orders)
    yield from (_Action(order, is_automatic=True) for order in _orders(answer.get("systemActions"), call))


def _orders(actions: Any, call: Call) -> list[Resource]:
    """Return what the actions would put in place. To end an order, or only to annotate a draft, places nothing."""
    found = []
    for action in dicts(actions):
        resource, kind = dig(action, "resource"), text(action, "type")
        if not isinstance(resource, dict) or not isinstance(its_type := resource.get("resourceType"), str):
            continue
        if its_type not in ORDERS or stages.stage_of(resource) in ("withdrawn", "completed"):
            continue
        draft = call.drafts.get(key_of(resource))
        if kind == "create":  # The EHR chooses its id.
            found.append({name: value for name, value in resource.items() if name != "id"})
        elif kind == "update" and (draft is None or edits.between(draft, resource, is_a_version=True)):
            found.append(resource)
    return found
