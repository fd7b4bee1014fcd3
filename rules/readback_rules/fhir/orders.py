"""When two resources are the same clinical order."""

import hashlib
from decimal import Decimal
from typing import Any

from readback_rules.fhir.bodies import Resource, dicts, dig, dump
from readback_rules.fhir.resources import meanings, patient_of, what_is_ordered
from readback_rules.fhir.types import ORDERS
from readback_rules.fhir.values import timestamp, unit_name

_NOT_ORDERS = ("directive", "option", "plan", "proposal")
# Besides the patient and the drug or test, these tell one order from another: how much, where, and when.
_PARTICULARS = frozenset(
    """
    asNeeded asNeededBoolean asNeededCodeableConcept asNeededFor bodySite bodyStructure effectiveDosePeriod
    enteralFormula lensSpecification occurrenceDateTime occurrencePeriod occurrenceTiming oralDiet orderDetail
    parameter performer performerType quantity quantityQuantity quantityRange quantityRatio specimen supplement
    """.split()  # noqa: SIM905
)
_LABELS = ("display", "extension", "id", "sequence", "type")
_SCALES = {"ug": ("mg", Decimal("0.001")), "g": ("mg", Decimal(1000)), "l": ("ml", Decimal(1000))}
_HOURS = {"h": 1, "d": 24, "wk": 168}


def is_live(resource: Resource) -> bool:
    return (
        resource.get("resourceType") in ORDERS
        and resource.get("status", "active") == "active"
        and resource.get("intent") not in _NOT_ORDERS
        and not resource.get("doNotPerform")
    )


def fingerprints(resource: Resource) -> list[bytes]:
    """One for each code of a live order. Orders that share one are the same order, for the same time of giving."""
    patient = patient_of(resource) if is_live(resource) else None
    if patient is None:
        return []
    particulars = {name: meaning(resource[name]) for name in sorted(_PARTICULARS & resource.keys()) if resource[name]}
    dosage = sorted(dump(_dosage(line)) for line in dicts(resource.get("dosageInstruction")))
    # A stat order is for now, and a routine one for the next round.
    urgent = resource.get("priority") in ("stat", "asap", "urgent")
    # A filler's copy of an order, or one instance of it, is that order and no second one.
    derived = resource.get("intent") in ("filler-order", "instance-order", "reflex-order") and resource["intent"]
    starts = meaning(dig(resource, "dispenseRequest", "validityPeriod", "start"))
    rest = dump([resource["resourceType"], patient, urgent, derived, starts, particulars]) + b"".join(dosage)
    codes = sorted(meanings(what_is_ordered(resource))) or ([""] if particulars and "code" not in resource else [])
    return [hashlib.blake2b(rest + code.encode(), digest_size=12).digest() for code in codes]


def conflict(codes: frozenset[str], others: frozenset[str]) -> bool:
    """Whether some code system tells apart two things, which may share a broader code from another."""
    systems = [{code.partition("|")[0] for code in side} for side in (codes, others, codes & others)]
    return bool((systems[0] & systems[1]) - systems[2])


def _dosage(line: dict[str, Any]) -> Any:
    """The instruction's words count only where its structure leaves the dose or the schedule unsaid."""
    structured = "timing" in line and any(name.startswith(("dose", "rate")) for name in line)
    words = ("text", "patientInstruction") if structured else ()
    return meaning({name: value for name, value in line.items() if name not in words})


def meaning(node: Any) -> Any:
    """The same for two ways of writing one element."""
    if isinstance(node, list):
        return sorted((meaning(item) for item in node), key=dump)
    if isinstance(node, str):
        return timestamp(node) or " ".join(node.casefold().split())
    if not isinstance(node, dict):
        return _amount(node)
    if "coding" in node or "reference" in node:
        codes = sorted(meanings(node))  # beside a standard code, a local one may come and go
        return [code for code in codes if code.startswith("http://snomed.info/sct|")] or codes
    if isinstance(node.get("value"), int | Decimal):
        unit = unit_name(str(node.get("code") or node.get("unit") or ""))
        unit, scale = _SCALES.get(unit, (unit, Decimal(1)))
        return [_amount(node["value"], scale), unit, node.get("comparator")]
    if "period" in node and str(node.get("periodUnit")) in _HOURS and "periodMax" not in node:
        node = {
            "frequency": 1,
            **node,
            "period": _amount(node["period"], _HOURS[node["periodUnit"]]),
            "periodUnit": "h",
        }
    return {name: meaning(node[name]) for name in sorted(node) if name not in _LABELS and node[name] is not False}


def _amount(value: Any, scale: Decimal | int = 1) -> Any:
    if isinstance(value, bool) or not isinstance(value, int | Decimal):
        return value
    try:
        return str((Decimal(value) * scale).normalize())
    except ArithmeticError:
        return str(value)
