"""What a server may add to a resource, restore after an update, or label in its own way.

It may add anything, except what changes the meaning of the rest: a modifier with an unusual value, another patient,
another thing that is ordered, a first code, a time for an order, an end to a condition, or any part of an instruction.
The rules in `rewrites` allow such an addition if it only says again what was sent.
"""

import re
from typing import Any

from readback_rules.changes import names
from readback_rules.changes.elements import Position, without_indexes
from readback_rules.fhir import types
from readback_rules.fhir.bodies import dicts, dig, text
from readback_rules.fhir.resources import code_of, is_real_code, labels_of, meanings

# A resource that is sent without a status, an intent or a priority is taken to have one of these.
_USUAL = {
    "priority": {"routine", "r"},
    "intent": {"order", "original-order"},
    "status": {"active", "available", "booked", "completed", "current", "final", "requested"},
    "clinicalStatus": {"active"},
    "verificationStatus": {"confirmed", "unconfirmed", "presumed", "provisional"},
}
_NO_CODE = (None, "OTH", "UNK", "unknown")  # what stands beside a text that its author could not code
_ABATED = {"inactive", "remission", "resolved"}
_WINDOWS = ("occurrenceDateTime", "occurrencePeriod", "effectiveDosePeriod", "validityPeriod")
_INSTRUCTION_LABELS = re.compile("coding|display|userSelected|system|type|sequence")
# Servers put these back whenever a resource is saved, so their survival says nothing about an update.
_SERVER_KEPT = re.compile(r"id|extension|_\w+|identifier|display|type|system|unit|version|sequence|size|hash")


def label_fields(sent: dict[str, Any], stored: dict[str, Any], at: Position) -> tuple[str, ...]:
    """Return the fields of an object that may change, because a code or reference beside them carries the meaning."""
    if at.top:
        return ("id", "meta")
    if "coding" in sent:
        is_coded = any(coding.get("code") for coding in dicts(sent["coding"]))
        return ("text",) if is_coded and not is_at_odds(at, text(stored, "text"), sent) else ()
    if isinstance(sent.get("reference"), str) or isinstance(sent.get("identifier"), dict):
        return ("display", "type")
    return ("display", "userSelected") if isinstance(sent.get("code"), str | int) and "value" not in sent else ()


def is_server_kept(at: Position, parent: Position) -> bool:
    return bool(_SERVER_KEPT.fullmatch(at.name)) or (parent.top and at.name == "text")


def may_be_server_change(path: str, is_lost: bool) -> bool:
    """Whether a server may make this change on its own. It may note who saved a resource and when, but drops no
    data."""
    steps = without_indexes(path).split(".")
    return steps[0] == "text" or "extension" in steps or not (is_lost or steps[0] == "note")


def is_default(name: str, value: Any) -> bool:
    """Whether a value means the same as leaving the element out."""
    if isinstance(value, bool):
        return value is (name == "active")
    codes = _bare_codes(value)
    return bool(codes) and codes <= _USUAL.get(name, set())


def _bare_codes(value: Any) -> set[str]:
    return {code.rpartition("|")[2].lower() for code in meanings(value)}


def window(name: str, value: Any, parent: Position) -> Any:
    """Return the moment or the Period within which this field of an order lets it be carried out, if it has one."""
    if parent.type.partition(".")[0] not in types.ORDERS:
        return None
    return dig(value, "validityPeriod") if name == "dispenseRequest" else value if name in _WINDOWS else None


def may_add(at: Position, value: Any, sent: dict[str, Any], parent: Position) -> bool:
    """Whether a server may add a field to an object that was sent without it."""
    if not at.clinical:
        return True
    is_modifier = at.name in ("modifierExtension", "comparator") or (parent.is_group and at.element.is_modifier)
    if is_modifier or (parent.top and at.name in _USUAL):
        return is_default(at.name, value)
    if at.name == "reference" and "identifier" in sent:  # `rewrites` checks that it leads to that identifier
        return False
    if at.name.startswith("abatement"):
        return value is False or bool(_bare_codes(sent.get("clinicalStatus")) & _ABATED)
    if window(at.name, value, parent):
        return False
    if parent.type == "CodeableConcept" and at.name == "coding":  # `rewrites` checks it against the text
        return not (labels_of(sent) and any(map(is_real_code, dicts(value))))
    if at.name == "text" and is_at_odds(parent, value, sent):
        return False
    is_label = _INSTRUCTION_LABELS.fullmatch(at.name) or (at.name == "text" and parent.type == "CodeableConcept")
    return not at.is_instruction or value is False or (bool(is_label) and not parent.is_group)


def may_add_item(at: Position, item: Any, sent: list[Any]) -> bool:
    """Whether a server may add an item to a list that was sent."""
    if at.name == "coding":  # it may translate a code into another system, but a second code may mean something else
        systems = {code_of(coding).partition("|")[0] for coding in dicts(sent) if is_real_code(coding)}
        is_code = isinstance(item, dict) and is_real_code(item)
        is_second = is_code and text(item, "system") and code_of(item).partition("|")[0] in systems
        is_first = is_code and all(text(coding, "code") in _NO_CODE for coding in dicts(sent)) and not systems
        is_in_doubt = is_first or is_at_odds(at, text(item, "display"), {"coding": sent})
        return not (at.clinical and (is_second or is_in_doubt))
    if at.names_a_patient(item) and any(map(at.names_a_patient, sent)):
        return False
    is_the_thing = at.element.role == "what" or at.name in ("ingredient", "bodySite")
    return not (at.clinical and (at.is_instruction or at.element.is_modifier or is_the_thing))


def is_at_odds(at: Position, label: Any, sent: dict[str, Any]) -> bool:
    """Whether a label that a concept has gained names the other side of the body, or may name another drug."""
    said = labels_of(sent)
    if not (at.clinical and isinstance(label, str)) or label in said:
        return False
    is_a_drug = at.path.startswith("medication")
    return names.is_other_side(label, said) or (is_a_drug and names.may_be_another_drug(label, said))
