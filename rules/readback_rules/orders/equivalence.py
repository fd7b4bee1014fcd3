"""Decides when two resources are the same clinical order, so that one is a duplicate of the other."""

import hashlib
from decimal import Decimal
from typing import Any

from readback_rules.fhir.bodies import Resource, dicts, dig, dump
from readback_rules.fhir.resources import meanings
from readback_rules.fhir.types import ORDERS
from readback_rules.fhir.values import day_of, timestamp
from readback_rules.orders import instructions, model
from readback_rules.orders.model import Dosage, Measure
from readback_rules.orders.schedules import Schedule

_NOT_ORDERS = ("directive", "option", "plan", "proposal")
# Besides the patient, the drug or test and the dosage, these tell one order from another: how much, where, and when.
_ATTRIBUTES = frozenset(
    """
    asNeeded asNeededBoolean asNeededCodeableConcept asNeededFor bodySite bodyStructure effectiveDosePeriod
    enteralFormula lensSpecification occurrenceDateTime occurrencePeriod occurrenceTiming oralDiet orderDetail
    parameter performer performerType quantity quantityQuantity quantityRange quantityRatio specimen supplement
    """.split()  # noqa: SIM905
)
_LABELS = frozenset({"display", "extension", "id", "sequence", "type"})
# These elements are compared in their parsed form. Every other one is compared as it is written.
_IN_A_SCHEDULE = _LABELS | set(model.SCHEDULE)
_IN_A_TIMING = _LABELS | {"code", "repeat"}
_AMOUNTS = ("doseAndRate", "doseQuantity", "doseRange", "rateQuantity", "rateRange", "rateRatio")
_IN_A_DOSAGE = _LABELS | {"route", "timing", "text", "patientInstruction", *_AMOUNTS}


def is_live(resource: Resource) -> bool:
    """Whether a resource is an active order to do something, rather than a plan, a proposal or a prohibition."""
    return (
        resource.get("resourceType") in ORDERS
        and resource.get("status", "active") == "active"
        and resource.get("intent") not in _NOT_ORDERS
        and not resource.get("doNotPerform")
    )


def fingerprints(resource: Resource) -> list[bytes]:
    """Return a hash for each code of a live order. Two orders that share a hash are duplicates."""
    if not is_live(resource) or (order := model.parse(resource)).patient is None:
        return []
    attributes = {name: meaning(resource[name]) for name in sorted(_ATTRIBUTES & resource.keys()) if resource[name]}
    dosages = sorted(map(_dosage, order.dosages))
    # A filler's copy of an order, or one instance of it, must not count as a duplicate of that order.
    derived = resource.get("intent") in ("filler-order", "instance-order", "reflex-order") and resource["intent"]
    starts = meaning(dig(resource, "dispenseRequest", "validityPeriod", "start"))
    # Urgency counts, since a stat order is for now, and a routine one for the next round.
    rest = dump([resource["resourceType"], order.patient, order.is_urgent, derived, starts, attributes])
    codes = sorted(meanings(order.what)) or ([""] if attributes and "code" not in resource else [])
    return [hashlib.blake2b(b"".join([rest, *dosages, code.encode()]), digest_size=12).digest() for code in codes]


def conflict(codes: frozenset[str], others: frozenset[str]) -> bool:
    """Whether the two sets have only different codes in some system. They may still share a code of another."""
    systems = [{code.partition("|")[0] for code in side} for side in (codes, others, codes & others)]
    return bool((systems[0] & systems[1]) - systems[2])


def meaning(node: Any) -> Any:
    """Normalize an element, so that two ways of writing the same thing compare equal."""
    if node is None:
        return None
    if isinstance(node, list):
        return sorted((meaning(item) for item in node), key=dump)
    if isinstance(node, str):
        return timestamp(node) or day_of(node) or " ".join(node.casefold().split())
    if not isinstance(node, dict):
        return _digits(node)
    if "coding" in node or "reference" in node:
        return model.preferred_codes(node)
    if isinstance(node.get("value"), int | Decimal) and (found := model.measure(node)).is_parsed:
        return _measure(found)
    if ("repeat" in node or node.keys() == {"code"}) and (
        schedule := model.schedule(node, repeat := model.repeat_of(node))
    ):
        return _timing(node, repeat, schedule)
    return _fields(node)


def _dosage(dosage: Dosage) -> bytes:
    """Normalize a dosage. Its free text counts only if the dose or the schedule is missing from its structure."""
    line, route, schedule = dosage.written, dosage.route, dosage.schedule
    is_structured = "timing" in line and (dosage.doses or dosage.rates)
    parts = [
        None if is_structured else instructions.of_dosage(line).meaning,
        sorted(map(_measure, dosage.doses)),
        sorted(_measure(rate, rate.is_only_a_rate) for rate in dosage.rates),
        route.name if route else [meaning(line.get("route"))],
        _timing(line["timing"], dosage.repeat, schedule) if schedule else meaning(line.get("timing")),
        _fields(line, _IN_A_DOSAGE),
        [rest for entry in dicts(line.get("doseAndRate")) if (rest := _fields(entry, _IN_A_DOSAGE))],
    ]
    return dump(parts)


def _measure(measure: Measure, is_rate: bool = False) -> str:
    """Only a rate's ratio is divided out. A limit of 4 g in 24 hours is not one of 1 g in 6 hours."""
    if not measure.is_parsed:
        return dump(meaning(measure.written)).decode()
    ends = measure.meaning[1] if is_rate else (measure.low, measure.high, measure.per)
    return "|".join([measure.comparator, *("{} {}".format(*end.reduced()) if end else "" for end in ends)])


def _timing(timing: Any, repeat: dict[str, Any], schedule: Schedule) -> Any:
    """Normalize a Timing. A name such as BID is left out if it says no more than the numbers do."""
    fields = timing if isinstance(timing, dict) else next(iter(dicts(timing)), {})
    name = meaning(fields["code"]) if "code" in fields and model.named_schedule(timing) != schedule else None
    numbers = [part and part.normalize() for part in schedule]
    lasts = [part and part.normalize() for part in model.duration(repeat) or ()]
    rest = _fields(repeat, _IN_A_SCHEDULE | set(model.DURATION) if lasts else _IN_A_SCHEDULE)
    return [numbers, name, lasts, _fields(fields, _IN_A_TIMING), rest]


def _fields(node: dict[str, Any], left_out: frozenset[str] = _LABELS) -> dict[str, Any]:
    if left_out.issuperset(node):
        return {}
    return {name: meaning(node[name]) for name in sorted(node) if name not in left_out and node[name] is not False}


def _digits(value: Any) -> Any:
    if (number := model.number(value)) is not None:
        return str(number.normalize())
    return str(value) if isinstance(value, Decimal) else value
