"""Reads what a paged clinician needs to find the patient: name, record number, ward and prescriber."""

import contextlib
import re
import string
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from readback_rules.events import Whereabouts
from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.references import References
from readback_rules.fhir.resources import patient_of
from readback_rules.verdicts import reading, searches
from readback_rules.verdicts.case import Case, Doubt, Steps
from readback_rules.verdicts.reading import Seen

PLACEHOLDERS = ("patient", "record_number", "encounter", "resource_type", "resource_id", "order_number")

_MAX_LENGTH = 120
_ENCOUNTER_OVER = ("finished", "completed", "discharged", "discontinued", "cancelled", "entered-in-error")


def read(case: Case, patient: str, order: Resource) -> Steps[Whereabouts]:
    """A part that cannot be read is left empty, since a credential may well cover patients and not encounters."""
    found = Whereabouts(patients=(patient,))
    try:
        person = yield from _resource(case, {"reference": patient}, "Patient")
        found.name, found.birth_date = name_of(person), (text(person, "birthDate") or "")[:10]
        found.record_number = number_of(person, "MR")
    except Doubt as doubt:
        found.trouble = str(doubt)
    with contextlib.suppress(Doubt):
        encounter = yield from _encounter(case, patient, order)
        found.encounter = str(encounter.get("id", ""))
        found.ward = yield from _ward(case, encounter)
    with contextlib.suppress(Doubt):
        found.prescriber = yield from _prescriber(case, order)
    return found


def name_of(person: Resource) -> str:
    names = [name for name in dicts(person.get("name")) if name.get("use") not in ("old", "maiden")]
    name = next((one for one in names if one.get("use") == "official"), next(iter(names), {}))
    parts = (value if isinstance(value := name.get(part), list) else [value] for part in ("prefix", "given", "family"))
    joined = " ".join(word for words in parts for word in words if isinstance(word, str))
    return (text(name, "text") or joined)[:_MAX_LENGTH]


def number_of(resource: Resource | None, *kinds: str) -> str:
    """Return the identifier of one of these types, or else the only untyped one. Any other could be a national id."""
    given = [one for one in dicts(dig(resource, "identifier")) if text(one, "value") and one.get("use") != "old"]
    typed = (
        one
        for kind in kinds
        for one in given
        if kind in (code.get("code") for code in dicts(dig(one, "type", "coding")))
    )
    plain = [one for one in given if "type" not in one and not re.search("ssn|nhs-number", str(one.get("system")))]
    return str(next(typed, plain[0] if len(plain) == 1 else {}).get("value", ""))[:_MAX_LENGTH]


def flaw_in(template: str) -> str | None:
    try:
        parts = list(string.Formatter().parse(template))
    except ValueError:
        return "a brace is not closed"
    if unknown := [
        name
        for _, name, spec, conversion in parts
        if name is not None and (name not in PLACEHOLDERS or spec or conversion)
    ]:
        return f"there is no {{{unknown[0]}}}; use {', '.join(PLACEHOLDERS)}"
    is_url = re.match(r"(?i)(?!javascript|vbscript|data)[a-z][a-z0-9+.-]*://[^/{?#@]+[/?#]", template)
    return None if is_url else "it must begin with a scheme and a fixed host, with no user name"


def link(template: str, values: Mapping[str, str | None]) -> str | None:
    """Fill in the template, or return None if one of its placeholders has no value."""
    needed = [name for _, name, *_ in string.Formatter().parse(template) if name]
    if not template or not all((values.get(name) or "").strip(".") for name in needed):
        return None
    return template.format(**{name: quote(values[name] or "", safe="") for name in needed})


def _ward(case: Case, encounter: Resource) -> Steps[str]:
    active = [one for one in dicts(encounter.get("location")) if one.get("status") in (None, "active")]
    current = [one.get("location") for one in active if not dig(one, "period", "end")]
    names = []
    for place in current[-3:]:
        names.append(text(place, "display") or text((yield from _resource(case, place, "Location")), "name"))
    return ", ".join(dict.fromkeys(filter(None, names)))[:_MAX_LENGTH]


def _prescriber(case: Case, order: Resource) -> Steps[str]:
    who = dig(order, "requester", "agent") or order.get("requester")
    if not text(who, "display"):
        who = (yield from _resource(case, who, "PractitionerRole")).get("practitioner", who)
    name = text(who, "display") or name_of((yield from _resource(case, who, "Practitioner")))
    return name[:_MAX_LENGTH]


def _encounter(case: Case, patient: str, order: Resource) -> Steps[Resource]:
    """Return the patient's encounter in progress, or else the order's own."""
    with contextlib.suppress(Doubt):
        search = searches.of_patient(case, "Encounter", patient, None, "in-progress", pages=2)
        found = (hit.resource for hit in (yield from reading.as_far_as_listed(search))[0])
        ongoing = (one for one in found if patient_of(one) == patient and one.get("status") == "in-progress")
        if placed := [one for one in ongoing if one.get("location")]:
            return max(placed, key=lambda one: text(one, "period", "start") or text(one, "actualPeriod", "start") or "")
    own = yield from _resource(case, order.get("encounter") or order.get("context"), "Encounter")
    if patient_of(own) != patient:
        return {}
    return {"id": own.get("id", "")} if own.get("status") in _ENCOUNTER_OVER else own


def _resource(case: Case, reference: Any, kind: str) -> Steps[Resource]:
    address = parse_address(References(case.base.names).local(text(reference, "reference") or ""))
    if not address or address.base or address.resource_type != kind:
        return {}
    seen = yield from reading.read(case, kind, address.resource_id)
    return seen.resource if isinstance(seen, Seen) else {}
