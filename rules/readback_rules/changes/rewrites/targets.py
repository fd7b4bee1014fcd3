"""A patient, a drug or another resource may be named in another way, if it is still the same one."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, quote

from readback_rules.changes.rewrites import choices
from readback_rules.changes.rewrites.ruling import Context, Pair, RewriteKind, Ruling
from readback_rules.events import Difference
from readback_rules.fhir import code_systems
from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource, dicts, dig, text
from readback_rules.fhir.references import conditional
from readback_rules.fhir.resources import identifiers

_SENT, _STORED = 0, 1
_MAX_MERGES = 3
_OF_THE_ENTRY = ("id", "meta", "text", "status")  # these describe a Medication resource, and not the drug
_NAMES = ("reference", "identifier")
_DRUG_FIELDS = ("medication", "medicationCodeableConcept", "medicationReference")


def same_target(pair: Pair) -> Iterator[Ruling]:
    sides, context = (pair.sent, pair.stored), pair.context
    links = [text(side, "reference") for side in sides]
    if pair.at.is_group or pair.at.name in _DRUG_FIELDS:
        return
    if links[_SENT] in context.references.resolved:
        if links[_STORED]:  # Whether that is the right link is for the plain comparison to say.
            return
        links[_SENT] = context.references.resolved[links[_SENT] or ""] or links[_SENT]
    keys = [_key(link, context) for link in links]
    is_patient = pair.at.element.role == "subject" or any(map(pair.at.names_a_patient, sides))
    kind: RewriteKind = "patient" if is_patient else "reference"
    if (old := keys[_SENT]) and (new := keys[_STORED]):
        if old == new:
            yield Ruling(kind, ["identifier"] if "identifier" not in pair.stored else [])
        elif old.startswith("Patient/") and new.startswith("Patient/") and _is_merged(old, new, context):
            yield Ruling("patient", _NAMES)
    elif links[_SENT] != links[_STORED] and all(keys[side] or _given_numbers(pair, side) for side in (_SENT, _STORED)):
        is_same = _is_numbered_alike(pair, keys)
        if is_same is not False:
            yield Ruling(kind, _NAMES, is_settled=bool(is_same))


def same_drug(pair: Pair) -> Iterator[Ruling]:
    """A drug may be a code, a contained Medication, or a Medication on the server."""
    kept = [(name, name) for name in _DRUG_FIELDS if name in pair.sent and name in pair.stored]
    name, other = next((names for names in (*kept, *choices.renamed(pair)) if names[0] in _DRUG_FIELDS), ("", ""))
    if not (name and pair.at.top):
        return
    context, values = pair.context, (pair.sent[name], pair.stored[other])
    links = [_link(value) for value in values]
    if name == other and _is_in_the_same_place(links, context):
        return
    was, now = (_medication(values[side], links[side], side, context) for side in (_SENT, _STORED))
    fields = [
        name,
        other,
        *(f"contained[{n}]" for n, one in enumerate(dicts(pair.sent.get("contained"))) if one is was),
    ]
    keys = [_key(link, context) for link in links]
    if was is None or now is None:
        # A link that could not be followed settles nothing. But one that changed, or leads nowhere, is a fact.
        if any(keys) and not all(keys) and not any(key in context.references.targets for key in keys):
            yield Ruling("drug", fields, is_settled=False)
        return
    if keys[_SENT] and not keys[_STORED] and "code" in was:  # the code stands for all that the formulary says of it
        was = {"code": was["code"]}
    was = {field: value for field, value in was.items() if field in now or field not in _OF_THE_ENTRY}
    at = pair.at.field(name).resource({"resourceType": "Medication"})
    found = context.element({"resourceType": "Medication"} | was, now, None, at)
    yield Ruling("drug", fields, instead=tuple(_at_the_drug(one, name) for one in found))


def _at_the_drug(difference: Difference, name: str) -> Difference:
    path = name + difference.path.removeprefix(name).removeprefix(".code")
    return Difference(path, difference.sent, difference.stored, difference.clinical)


def _link(drug: Any) -> str | None:
    return text(drug, "reference") or text(drug, "reference", "reference")  # R5 wraps it in a CodeableReference


def _is_in_the_same_place(links: list[str | None], context: Context) -> bool:
    """Whether both sides have a code, a contained drug, or one link, so that nothing needs to be followed."""
    sent, stored = links
    if not (sent and stored):
        return sent == stored
    return sent[0] == stored[0] == "#" or sent in context.references.resolved or context.references.same(sent, stored)


def _medication(drug: Any, link: str | None, side: int, context: Context) -> Resource | None:
    if link is None:
        return {"resourceType": "Medication", "code": dig(drug, "concept") or drug}
    key = _key(link, context)
    found = context.target(key) if key else _contained(link, context.resources[side])
    return found if text(found, "resourceType") == "Medication" else None


def _key(link: str | None, context: Context) -> str | None:
    """Return `Type/id`, if a link is to a resource on this server."""
    address = parse_address(context.references.local(link or ""))
    return address.key if address and not address.base else None


def _contained(link: str | None, resource: Resource) -> Resource | None:
    return next((one for one in dicts(resource.get("contained")) if f"#{one.get('id')}" == link), None)


def _is_merged(old: str, new: str, context: Context) -> bool:
    """Whether one patient's record was retired in favour of the other. Either record may hold the link."""
    if old in _linked(new, "replaces", context):
        return True
    successors = {old}
    for _ in range(_MAX_MERGES):
        successors = {key for one in successors for key in _linked(one, "replaced-by", context)}
        if new in successors:
            return True
    return False


def _linked(patient: str, kind: str, context: Context) -> set[str]:
    links = (link for link in dicts(dig(context.target(patient), "link")) if link.get("type") == kind)
    return {key for link in links if (key := _key(text(link, "other", "reference"), context))}


def _is_numbered_alike(pair: Pair, keys: list[str | None]) -> bool | None:
    """Whether two references lead to one identifier. None means that nothing at hand shows it either way."""
    context, numbers = pair.context, [_given_numbers(pair, _SENT), _given_numbers(pair, _STORED)]
    key = keys[_SENT] or keys[_STORED]
    # A server may keep the number that was sent, and yet link to someone else. So its link is always followed.
    if key and (keys[_STORED] or not numbers[_SENT] & numbers[_STORED]):
        side, held = keys.index(key), _numbers(context.target(key))
        numbers[side] = held | {number for number in numbers[side] if number[0] not in dict(held)}
    if numbers[_SENT] & numbers[_STORED]:
        return True
    if {system for system, _ in numbers[_SENT]} & {system for system, _ in numbers[_STORED]}:
        return False
    if key and context.references.targets.get(key) and (given := numbers[1 - keys.index(key)]):
        system, value = min(given)  # the target does not show such a number, so ask whose it is
        owner = context.target(f"{key.partition('/')[0]}?identifier={quote(f'{system}|{value}', safe='')}")
        if owner and (system, value) in _numbers(owner):
            return key == f"{owner.get('resourceType')}/{owner.get('id')}"
    return None


def _given_numbers(pair: Pair, side: int) -> set[tuple[str, str]]:
    """Return the identifiers in a reference, in its condition, and in the contained resource that it leads to."""
    reference = (pair.sent, pair.stored)[side]
    link = text(reference, "reference")
    numbers = _numbers(reference) | _numbers(_contained(link, pair.context.resources[side]))
    if side == _SENT and "reference" not in pair.stored and (condition := conditional(link or "")):
        asked = (value.rpartition("|") for name, value in parse_qsl(condition[1]) if name == "identifier")
        numbers |= {(code_systems.canonical(system), value) for system, _, value in asked}
    return numbers


def _numbers(holder: dict[str, Any] | None) -> set[tuple[str, str]]:
    return {(code_systems.canonical(system), value) for system, value in identifiers(holder or {})}
