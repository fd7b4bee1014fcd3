"""How a stored resource differs from what a write should have made of it."""

import contextlib
from typing import Any
from urllib.parse import parse_qsl

from msgspec.structs import replace

from readback_rules.changes import drafts, patches
from readback_rules.changes.additions import may_be_server_change
from readback_rules.changes.compare import Comparison, compare, examine
from readback_rules.changes.fhirpath_patch import Inapplicable
from readback_rules.events import Difference
from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.references import References, conditional, conditionals_in
from readback_rules.fhir.resources import identifiers, version_number, version_of
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Case, Doubt, Steps
from readback_rules.verdicts.reading import Absent

MAX_READS = 8  # of the patients, drugs and documents that might settle one comparison


def comparison(case: Case, stored: Resource, base: Resource | None) -> Steps[Comparison]:
    """Compare a version with what the write would make of `base`, and read whatever could settle a difference.

    With no base, only what was sent is compared. Raises `Inapplicable` if a patch does not fit the base.
    """
    references = case.references
    found = _compared(case, stored, base, references)
    if resolved := (yield from _resolved_unnamed(case, found.differences)):
        references = replace(references, resolved=references.resolved | resolved)
        found = _compared(case, stored, base, references)
    asked = set[str]()
    while len(asked) < MAX_READS and (key := next((key for key in found.unread if key not in asked), "")):
        asked.add(key)
        with contextlib.suppress(Doubt):  # the difference then stands as it is, settled or not
            references = replace(references, targets=references.targets | {key: (yield from _looked_up(case, key))})
            found = _compared(case, stored, base, references)
    return drafts.excused(found, stored) if case.lands_as_draft and case.may_await_signing else found


def differences(case: Case, stored: Resource) -> Steps[list[Difference]]:
    """Return how a resource differs from what the write would make of its prior state."""
    with contextlib.suppress(Inapplicable):  # The prior state may have been stale.
        return (yield from comparison(case, stored, case.before)).differences
    return (yield from comparison(case, stored, None)).differences


def distance(sent: Resource, stored: Resource) -> int:
    """Return how many of the elements that were sent are not stored to the letter. It is a cheap guide, and no more."""
    return sum(value != stored.get(name) for name, value in sent.items() if name not in ("id", "meta"))


def is_next_version(earlier: Resource | None, stored: Resource) -> bool:
    before, now = version_number(version_of(earlier)), version_number(version_of(stored))
    return before is not None and now == before + 1


def _compared(case: Case, stored: Resource, base: Resource | None, references: References) -> Comparison:
    write = case.write
    if write.action == "patch" and write.patch is not None:
        return _after_patch(write.patch, stored, base, references)
    if write.resource is None:
        raise Doubt(f"{write.flaw}, so there is nothing to compare", final=True, layer="agent")
    if write.entry is not None and (left := conditionals_in(stored)):
        references = replace(references, resolved=dict.fromkeys(left) | references.resolved)
    return examine(write.resource, stored, references, base if write.action == "update" else None)


def _after_patch(patch: Any, stored: Resource, base: Resource | None, references: References) -> Comparison:
    if base is None:
        try:
            return examine(patches.reapply(patch, stored), stored, references, stored, patched=True)
        except Inapplicable as problem:
            raise Doubt(f"the patch {problem}", layer="proxy") from problem
    expected = patches.apply(patch, base, stored)
    found = examine(expected, stored, references, base, patched=True)
    changes = compare(expected, base, references, base, patched=True) if found.differences else []
    intended = [change.path for change in changes]
    return found._replace(differences=[one for one in found.differences if _is_harm(one, intended)])


def _is_harm(difference: Difference, intended: list[str]) -> bool:
    is_upkeep = may_be_server_change(difference.path, is_lost=difference.stored is None)
    return difference.clinical or _is_beside(difference, intended) or not is_upkeep


def _is_beside(difference: Difference, intended: list[str]) -> bool:
    return any(_element(path) == _element(difference.path) for path in intended)


def _element(path: str) -> str:
    return path.partition(".")[0].partition("[")[0]


def _looked_up(case: Case, key: str) -> Steps[Resource | None]:
    """Read `Type/id`, or the one resource that `Type?query` finds."""
    if condition := conditional(key):
        hits = yield from reading.search(case, *condition, pages=1)
        return hits[0].resource if len(hits) == 1 else None
    resource_type, _, resource_id = key.partition("/")
    seen = yield from reading.read(case, resource_type, resource_id)
    return None if isinstance(seen, Absent) else seen.resource


def _resolved_unnamed(case: Case, found: list[Difference]) -> Steps[dict[str, str | None]]:
    """Return the references that the server resolved rightly, to something that its answer does not name."""
    resolved: dict[str, str | None] = {}
    for difference in found:
        sent, became = difference.sent, difference.stored
        is_reference = difference.path.endswith(".reference") and isinstance(sent, str) and isinstance(became, str)
        if is_reference and sent not in resolved and (yield from _resolves_to(case, sent, became)):
            resolved[sent] = case.references.local(became)
    return resolved


def _resolves_to(case: Case, sent: str, stored: str) -> Steps[bool]:
    address = parse_address(case.references.local(stored))
    if address is None or address.base:
        return False
    if sibling := case.unplaced.get(sent):
        if sibling.resource is None or sibling.resource_type != address.resource_type:
            return False
        if sibling.condition:
            return (yield from _matches(case, address.resource_type, address.resource_id, sibling.condition))
        target = yield from _target(case, address.resource_type, address.resource_id)
        # The target's own references and faults are its own check's business. Here it need only be recognised.
        if set(identifiers(sibling.resource)) & set(identifiers(target)):
            return True
        found = compare(sibling.resource, target, References(case.references.bases))
        return all(d.path.endswith(".reference") and d.sent in case.references.resolved for d in found)
    if (condition := conditional(sent)) and condition[0] == address.resource_type:
        return (yield from _matches(case, address.resource_type, address.resource_id, condition[1]))
    return False


def _target(case: Case, resource_type: str, resource_id: str) -> Steps[Resource]:
    seen = yield from reading.read(case, resource_type, resource_id)
    if isinstance(seen, Absent):
        raise Doubt("a reference was resolved to a resource that cannot be read")
    return seen.resource


def _matches(case: Case, resource_type: str, resource_id: str, condition: str) -> Steps[bool]:
    """Whether a resource meets a condition. The usual one, an identifier, needs no trust in the server's search."""
    parameters = parse_qsl(condition)
    if len(parameters) == 1 and parameters[0][0] == "identifier" and not set("\\,") & set(parameters[0][1]):
        system, bar, value = parameters[0][1].rpartition("|")
        target = yield from _target(case, resource_type, resource_id)
        return any(held == value and (not bar or of == system) for of, held in identifiers(target))
    hits = yield from reading.search(case, resource_type, reading.as_sent(condition))
    if len(hits) != 1:
        raise Doubt("the condition of a reference does not find exactly one resource")
    return str(hits[0].resource["id"]) == resource_id
