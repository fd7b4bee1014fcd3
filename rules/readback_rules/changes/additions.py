"""What a server may add to a resource, restore after an update, or label in its own way.

It may add anything, except what changes the meaning of the rest: a modifier with an unusual value, another patient,
another thing that is ordered, or any part of an instruction. The rules in `rewrites` allow an addition to an
instruction if it only says again what was sent.
"""

import re
from typing import Any

from readback_rules.changes.elements import Position, without_indexes
from readback_rules.fhir.bodies import dicts, text
from readback_rules.fhir.resources import code_of, is_real_code, labels_of, meanings

# A resource that is sent without a status, an intent or a priority is taken to have one of these.
_USUAL = {
    "priority": {"routine", "r"},
    "intent": {"order", "original-order"},
    "status": {"active", "available", "booked", "completed", "current", "final", "requested"},
    "clinicalStatus": {"active"},
    "verificationStatus": {"confirmed", "unconfirmed", "presumed", "provisional"},
}
_INSTRUCTION_LABELS = re.compile("coding|display|userSelected|system|type|sequence")
# Servers put these back whenever a resource is saved, so their survival says nothing about an update.
_SERVER_KEPT = re.compile(r"id|extension|_\w+|identifier|display|type|system|unit|version|sequence|size|hash")


def label_fields(sent: dict[str, Any], at: Position) -> tuple[str, ...]:
    """Return the fields of an object that may change, because a code or reference beside them carries the meaning."""
    if at.top:
        return ("id", "meta")
    if "coding" in sent:
        return ("text",) if any(coding.get("code") for coding in dicts(sent["coding"])) else ()
    if isinstance(sent.get("reference"), str) or isinstance(sent.get("identifier"), dict):
        return ("display", "type")
    return ("display", "userSelected") if isinstance(sent.get("code"), str | int) and "value" not in sent else ()


def is_server_kept(at: Position, parent: Position) -> bool:
    return bool(_SERVER_KEPT.fullmatch(at.name)) or (parent.top and at.name == "text")


def may_be_server_change(path: str, is_lost: bool) -> bool:
    """Whether a server may make this change on its own. It may note who saved a resource and when, but drops no
    data."""
    names = without_indexes(path).split(".")
    return names[0] == "text" or "extension" in names or not (is_lost or names[0] == "note")


def is_default(name: str, value: Any) -> bool:
    """Whether a value means the same as leaving the element out."""
    if isinstance(value, bool):
        return value is (name == "active")
    codes = {code.rpartition("|")[2].lower() for code in meanings(value)}
    return bool(codes) and codes <= _USUAL.get(name, set())


def may_add(at: Position, value: Any, sent: dict[str, Any], parent: Position) -> bool:
    """Whether a server may add a field to an object that was sent without it."""
    if not at.clinical:
        return True
    is_modifier = at.name in ("modifierExtension", "comparator") or (parent.is_group and at.element.is_modifier)
    if is_modifier or (parent.top and at.name in _USUAL):
        return is_default(at.name, value)
    if at.name == "reference" and "identifier" in sent:  # `rewrites` checks that it leads to that identifier
        return False
    is_label = _INSTRUCTION_LABELS.fullmatch(at.name) or (at.name == "text" and parent.type == "CodeableConcept")
    return not at.is_instruction or value is False or (bool(is_label) and not parent.is_group)


def may_add_item(at: Position, item: Any, sent: list[Any]) -> bool:
    """Whether a server may add an item to a list that was sent."""
    if at.name == "coding":  # it may translate a code into another system, but a second code may mean something else
        systems = {code_of(coding).partition("|")[0] for coding in dicts(sent) if is_real_code(coding)}
        is_second = isinstance(item, dict) and is_real_code(item) and code_of(item).partition("|")[0] in systems
        return not (at.clinical and ((is_second and text(item, "system")) or may_be_another_drug(at, item, sent)))
    if at.names_a_patient(item) and any(map(at.names_a_patient, sent)):
        return False
    is_the_thing = at.element.role == "what" or at.name in ("ingredient", "bodySite")
    return not (at.clinical and (at.is_instruction or at.element.is_modifier or is_the_thing))


def may_be_another_drug(at: Position, coding: Any, sent: Any) -> bool:
    """Whether the label of a drug's added code shares no word with the labels of the codes that were sent."""
    if not at.path.startswith("medication"):
        return False
    added, known = (
        set(re.findall(r"[^\W\d]{4,}", " ".join(labels_of({"coding": codings})).casefold()))
        for codings in (coding, sent)
    )
    return bool(added and known) and added.isdisjoint(known)
