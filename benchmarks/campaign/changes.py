"""What a server makes of a resource before it stores it. Each function changes its argument, where it can."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal

OWN = "https://server.example/"  # the server's own codes and extensions
_TIME = re.compile(r"\d{4}-\d\d-\d\dT.*")


def nodes(node):
    """Each object in a resource, outermost first."""
    if isinstance(node, dict):
        yield node
    for child in list(node.values()) if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from nodes(child)


def having(resource, name):
    return [node for node in nodes(resource) if name in node]


def dose(resource):
    for amount in having(resource, "unit")[:1]:
        amount["value"] *= 10


def rounding(resource):
    for amount in having(resource, "unit"):
        amount["value"] = Decimal(amount["value"]).quantize(Decimal("0.1"))


def unit(resource):
    for amount in having(resource, "unit"):
        if amount["unit"] == "ug":
            amount.update(unit="mg", code="mg")


def patient(resource):
    for name in {"subject", "patient"} & resource.keys():
        resource[name] = {"reference": "Patient/bystander"}


def code(resource):
    """The label stays, as when a code is mapped wrongly."""
    for holder in (resource, *resource.get("contained", ())):
        for name in {"code", "medicationCodeableConcept"} & holder.keys():
            for coding in holder[name].get("coding", ()):
                coding["code"] += "9"


def route(resource):
    for line in having(resource, "route")[-1:]:
        line["route"]["coding"][-1].update(code="72607000", display="Intrathecal")


def status(resource):
    if "status" in resource:
        resource["status"] = "preliminary" if resource["resourceType"] == "Observation" else "draft"


def frequency(resource):
    for repeat in having(resource, "periodUnit")[-1:]:
        repeat["periodUnit"] = "wk"


def time_of_giving(resource):
    for name in ("occurrenceDateTime", "effectiveDateTime", "start"):
        for holder in (holder for holder in having(resource, name) if "T" in holder[name]):
            holder[name] = (datetime.fromisoformat(holder[name]) + timedelta(hours=1)).isoformat()


def modifier(resource):
    if resource["resourceType"] == "ServiceRequest":
        resource["doNotPerform"] = True
    for line in having(resource, "doseAndRate"):
        line["asNeededBoolean"] = True


def element_dropped(resource):
    if len(resource.get("dosageInstruction", ())) > 1:
        resource["dosageInstruction"].pop()
        return
    for name in ("maxDosePerPeriod", "route", "occurrenceDateTime", "valueQuantity", "criticality"):
        for holder in having(resource, name)[-1:]:
            del holder[name]
            return


def priority_ignored(resource):
    if "intent" in resource:
        resource.pop("priority", None)
        resource.pop("identifier", None)


def note_dropped(resource):
    resource.pop("note", None)


def garbled(resource):
    for name in ("text", "patientInstruction", "family"):
        for holder in having(resource, name):
            holder[name] = holder[name].encode("ascii", "replace").decode()


def in_utc(resource):
    for node in nodes(resource):
        for name, value in node.items():
            if isinstance(value, str) and _TIME.fullmatch(value):
                node[name] = f"{datetime.fromisoformat(value).astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z"


def enriched(resource):
    for concept in having(resource, "coding"):
        first = concept["coding"][0]
        first["display"] = concept["text"] = first.get("display", first["code"]).upper()
        concept["coding"].insert(0, {"system": f"{OWN}codes", "code": f"local-{first['code']}"})
    if resource["resourceType"] != "Bundle":
        resource["extension"] = [{"url": f"{OWN}entered-by", "valueString": "interface"}]


def versions_stripped(resource):
    for reference in having(resource, "reference"):
        reference["reference"] = reference["reference"].partition("/_history/")[0]
        reference["display"] = "Looked up by the server"


def reordered(resource):
    for name in ("dosageInstruction", "component"):
        resource.get(name, []).reverse()
