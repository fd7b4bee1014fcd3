"""Finds each place where a write or a resource identifies a patient: by id, identifier, name or birth date."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from readback_rules.fhir import urls
from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.references import conditional
from readback_rules.fhir.resources import SUBJECT_FIELDS, key_of, subject_of
from readback_rules.fhir.writes import Write

_PATIENT_PARAMETER = re.compile(r"(?:patient|subject|beneficiary)(?::Patient)?(?:[.:](.+))?")
_TITLES = frozenset(("mr", "mrs", "ms", "miss", "dr", "patient"))


class Identifier(NamedTuple):
    """An identifier, such as a record number."""

    system: str  # empty if it was not given
    value: str

    @classmethod
    def of_token(cls, token: str) -> "Identifier":
        """Parse a search token, which is `SYSTEM|VALUE` or `VALUE`."""
        *system, value = (re.sub(r"\\(.)", r"\1", part) for part in re.split(r"(?<!\\)\|", token, maxsplit=1))
        return cls("".join(system), value)

    def sealed(self, patient: str) -> str:
        """Return a digest by which to recognise this identifier without storing it. It is still patient data."""
        digest = hashlib.blake2b(f"{patient} {self.value}".encode(errors="replace"), digest_size=8)
        return f"{self.system}|{digest.hexdigest()}"


class PatientRef(NamedTuple):
    """What one reference, condition or Patient resource says about who a patient is. Every field may be empty."""

    patient: str | None = None  # `Patient/ID`
    numbers: tuple[Identifier, ...] = ()
    names: frozenset[str] = frozenset()  # the words of their names, in lower case
    birth_date: str = ""


def in_resource(node: Any, has_own_id: bool = True) -> Iterator[PatientRef]:
    """Yield the patients named at any depth. A contained or newly sent Patient's id is not the server's id."""
    for one in dicts(node):
        if one.get("resourceType") == "Patient":
            yield of_patient(one, key_of(one) if has_own_id and text(one, "id") else None)
        for name, value in one.items():
            is_subject = name in SUBJECT_FIELDS
            if isinstance(value, dict | list):
                yield from filter(None, (_of_reference(item, is_subject) for item in dicts(value)))
                yield from in_resource(value, has_own_id and name != "contained" and not _is_document(one))
            elif is_subject and isinstance(value, str) and (naming := _of_reference({"reference": value}, True)):
                yield naming


def of_patient(resource: Resource, patient: str | None) -> PatientRef:
    parts = (name.get(part) for name in dicts(resource.get("name")) for part in ("text", "family", "given"))
    names = " ".join(str(part) for part in parts if part)
    return PatientRef(patient, _identifiers(resource), _name_words(names), text(resource, "birthDate") or "")


def in_writes(writes: Sequence[Write]) -> list[list[PatientRef]]:
    """Return the patients that each write names. A placeholder reference stands for the Patient in its entry."""
    own = [list(_in_write(write)) for write in writes]
    by_full_url: dict[str | None, list[PatientRef]] = {}
    for write, namings in zip(writes, own, strict=True):
        if write.resource_type == "Patient" and write.full_url:
            by_full_url.setdefault(write.full_url, []).extend(namings)
    return [found + by_full_url.get(subject_of(write.resource), []) for write, found in zip(writes, own, strict=True)]


def _in_write(write: Write) -> Iterator[PatientRef]:
    content = write.resource or write.patch
    condition = _of_condition(write.resource_type, write.condition) if write.condition else None
    if write.resource_type == "Patient":
        sent = of_patient(write.resource or {}, f"Patient/{write.resource_id}" if write.resource_id else None)
        if condition and not write.resource:
            yield condition
        else:
            yield sent._replace(numbers=sent.numbers + (condition.numbers if condition else ()))
    else:
        yield from filter(None, [condition])
        yield from in_resource(content, has_own_id=False)


def _is_document(node: dict[str, Any]) -> bool:
    """Whether this is a Bundle that is stored whole, so that its entries keep the ids that its author gave them."""
    return node.get("resourceType") == "Bundle" and node.get("type") in ("document", "message", "collection")


def _of_reference(node: dict[str, Any], is_subject: bool) -> PatientRef | None:
    reference, kind = text(node, "reference") or "", text(node, "type")
    if "resourceType" in node or not (is_subject or kind == "Patient" or "Patient" in reference):
        return None
    stated = PatientRef(None, _identifiers(node), _name_words(text(node, "display") or ""))
    if condition := conditional(reference):
        return _of_condition(*condition) if condition[0] == "Patient" else None
    if address := parse_address(reference):
        return stated._replace(patient=address.key) if address.resource_type == "Patient" else None
    if reference.startswith(("#", "urn:")):  # its target is read separately
        return stated if stated.numbers else None
    if reference:  # a bare id or number
        return stated._replace(numbers=(*stated.numbers, Identifier.of_token(reference)))
    return stated if kind in (None, "Patient") and (stated.numbers or stated.names) else None


def _of_condition(resource_type: str, query: str) -> PatientRef | None:
    """Return the patient that a search query names, or None if it has no parameter about a patient."""
    stated: dict[str, str] = {}
    for name, value in parse_qsl(query):
        if resource_type == "Patient":
            stated[name.partition(":")[0]] = value
        elif chain := _PATIENT_PARAMETER.fullmatch(name):
            stated[chain[1] or "_id"] = value
    if not stated:
        return None
    stated = {name: value for name, value in stated.items() if value != urls.REDACTED}
    tokens = re.split(r"(?<!\\),", stated.get("identifier", ""))
    return PatientRef(
        f"Patient/{stated['_id'].rpartition('/')[2]}" if "_id" in stated else None,
        tuple(number for number in map(Identifier.of_token, tokens) if number.value),
        _name_words(" ".join(stated.get(name, "") for name in ("name", "family", "given"))),
        stated.get("birthdate", "").removeprefix("eq"),
    )


def _identifiers(node: dict[str, Any]) -> tuple[Identifier, ...]:
    """Return a node's identifiers. Agents sometimes send the value as a JSON number."""
    given = ((text(one, "system") or "", dig(one, "value")) for one in dicts(node.get("identifier")))
    return tuple(Identifier(system, str(value)) for system, value in given if value and isinstance(value, str | int))


def _name_words(names: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W\d]{2,}", names.casefold())) - _TITLES
