"""Turns a tool's plain arguments, such as `drug="warfarin", dose_mg=5`, into resources that the order model reads."""

import re
from decimal import Decimal
from typing import Any

from readback_rules.fhir.bodies import Resource, TooLarge, text
from readback_rules.orders import describing, model, units

Arguments = dict[str, Any]

_MAX_VALUES = 200_000  # in all the orders of one call, each of which repeats what they share
_LABEL = r"s?(?:_(?:name|display|text|code|id|type)s?)?"
# The arguments that say what is ordered, by the type of resource that they suggest. The last ones suggest none.
_WHAT = {
    "MedicationRequest": re.compile(rf"(?:new_)?(?:medication|medicine|med|drug|prescription|vaccine|ndc){_LABEL}"),
    "ServiceRequest": re.compile(rf"(?:(?:lab_)?test|lab|procedure|service|study|imaging|loinc){_LABEL}"),
    "": re.compile(rf"(?:name|display|code|item|order|substance){_LABEL}"),
}
_DOSE = re.compile(r"(?:new_)?(dose|dosage|amount)(?:_(?:value|amount|quantity|text))?(?:_(\w+))?")
_UNIT = re.compile(r"(?:dos(?:e|age)_)?units?")
_HOW = re.compile(r"frequency\w*|route\w*|sig")
_DURATION = re.compile(r"duration(?:_days)?|days(?:_supply)?")
_ELEMENTS = {
    "status": re.compile("status"),
    "intent": re.compile("intent"),
    "priority": re.compile("priority|urgency"),
    "occurrenceDateTime": re.compile(r"(?:occurrence|start|scheduled?|due)_?(?:date)?_?(?:time)?"),
    "bodySite": re.compile(r"(?:body_?)?site|laterality"),
}
_WRAPPERS = ("request", "input", "params", "args", "details", "data", "payload")
_PATIENT = re.compile(r"(?:patient|subject|pt)(?:_?(?:id|ref|reference|mrn|fhir_?id))?|mrn")
_ORDER_ID = re.compile(r"(?:\w*(?:resource|order|request|appointment|prescription)_?)?id")


def split(arguments: Arguments) -> list[Arguments]:
    """Return one flat set of arguments for each order. What stands beside a list of orders holds for each of them."""
    plain = {re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower(): value for name, value in arguments.items()}
    nested = [name for name, value in plain.items() if _holds_orders(name, value)]
    shared = {name: value for name, value in plain.items() if name not in nested}
    orders = []
    for name in nested:
        for item in model.listed(plain[name]):
            if not isinstance(item, dict):
                item = {name: item}
            elif _type_of(name) and "name" in item:  # `drug={"name": ...}` says as much as `drug=...`
                item = {name if key == "name" else key: value for key, value in item.items()}
            orders += [shared | inner for inner in split(item)]
            if len(orders) * len(orders[-1]) > _MAX_VALUES:
                raise TooLarge("has too many orders in one call")
    is_an_order_itself = any(_type_of(name) for name in _labels(shared))
    return [shared] if is_an_order_itself or not orders else orders


def suggested_type(order: Arguments) -> str:
    """Return the type of resource that the arguments' names suggest, or "" if they suggest none."""
    return next(filter(None, map(_type_of, _labels(order))), "")


def as_resource(order: Arguments, resource_type: str) -> Resource:
    """Build a resource from one result of `split`. Arguments that are FHIR's own elements already are kept."""
    plain = _as_text(order)
    elements = {name: value for name, value in order.items() if isinstance(value, dict | list)}
    resource: Resource = {
        re.sub(r"_(\w)", lambda found: found[1].upper(), name): value for name, value in elements.items()
    }
    resource |= {element: plain[name] for element, key in _ELEMENTS.items() for name in plain if key.fullmatch(name)}
    resource |= {"resourceType": resource_type, "subject": {"reference": patient(order)[0]}}
    if (labels := _labels(order).values()) and "medicationCodeableConcept" not in resource:
        codes = [label for label in labels if re.fullmatch(r"[\d.-]+", label)]
        words = ", ".join(label for label in labels if label not in codes)
        resource.setdefault("code", {"text": words, "coding": [{"code": code} for code in codes]})
    if resource_type == "MedicationRequest" and (sig := _sig(order)):
        resource.setdefault("dosageInstruction", [{"text": sig}])
    if resource_type == "Observation" and "value" in plain:
        resource.setdefault("valueQuantity", {"value": order["value"], "unit": plain.get("unit")})
    return resource


def patient(order: Arguments) -> tuple[str | None, bool]:
    """Return whom an order is for, and whether that is surely their FHIR id rather than a record number."""
    for name, value in order.items():
        given = text(value, "reference") or (str(value) if _is_plain(value) else "")
        is_reference = "Patient/" in given
        is_patient = _PATIENT.fullmatch(name) and (is_reference or name != "subject")  # a letter has a subject too
        if is_patient and re.fullmatch(r"(?:\S*Patient/)?[\w.-]{1,64}", given):
            return f"Patient/{given.rpartition('/')[2]}", is_reference
    return None, True


def order_id(order: Arguments) -> str | None:
    ids = (str(value) for name, value in order.items() if _ORDER_ID.fullmatch(name) and _is_plain(value))
    return next((given.rpartition("/")[2] for given in ids), None)


def _type_of(name: str) -> str | None:
    return next((resource_type for resource_type, key in _WHAT.items() if key.fullmatch(name)), None)


def _holds_orders(name: str, value: Any) -> bool:
    if isinstance(value, dict):
        is_fhir_element = not value.keys().isdisjoint(("coding", "text", "reference", "concept"))
        return not is_fhir_element and (name in _WRAPPERS or _type_of(name) is not None)
    return isinstance(value, list) and _type_of(name) is not None


def _labels(order: Arguments) -> dict[str, str]:
    named = (name for name in order if _type_of(name) is not None and not name.endswith(("id", "ids", "type")))
    return {name: str(order[name]) for name in named if _is_plain(order[name])}


def _as_text(order: Arguments) -> dict[str, str]:
    return {name: str(value) for name, value in order.items() if _is_plain(value)}


def _is_plain(value: Any) -> bool:
    return isinstance(value, str | int | float | Decimal) and not isinstance(value, bool) and value != ""


def _sig(order: Arguments) -> str:
    """Write the dosage as a prescriber would, as in "5 mg daily for 7 days"."""
    plain = _as_text(order)
    unit = next((value for name, value in plain.items() if _UNIT.fullmatch(name) and not value[0].isdigit()), "")
    doses = {name: dose for name, value in order.items() if (dose := _dose(name, value, unit))}
    # Beside a dose, an amount is what is dispensed.
    parts = [dose for name, dose in doses.items() if "dos" in name] or list(doses.values())
    parts += [value for name, value in plain.items() if _HOW.fullmatch(name)]
    parts += [f"for {value}{' days' * value.isdigit()}" for name, value in plain.items() if _DURATION.fullmatch(name)]
    return " ".join(parts)


def _dose(name: str, value: Any, unit: str) -> str:
    """Read `dose="5 mg"`, `dose=5` beside a unit, `dose_mg=5`, `dose_mg_per_kg=5` or `dose={"value": 5, ...}`."""
    if not (found := _DOSE.fullmatch(name)):
        return ""
    if isinstance(value, dict):
        return _sig({"dose": value.get("value")} | value)
    written = describing.number(value) if _is_plain(value) else ""
    if not re.fullmatch(r"[\d.]+", written):
        return "" if found[2] else written
    unit = found[2].replace("_per_", "/") if found[2] else unit
    return f"{written} {unit}".strip() if not found[2] or all(map(units.find, unit.split("/"))) else ""
