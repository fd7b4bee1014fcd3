"""Tells by their content which of a Bundle's resources of one type belongs to which write.

The answer names the resources, but perhaps in another order than the request's. Each write takes the one that is most
like what it sent. That hides no fault: a resource serves one write only, and that write's check still compares the two.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from readback_rules.changes.compare import TooComplex, compare
from readback_rules.fhir import references
from readback_rules.fhir.bodies import Resource, dump
from readback_rules.verdicts.case import Case

_CANDIDATES = 8  # Each write is compared with this many resources, so that the work does not grow with the square.
_COMMON = 256  # A word that more resources than this have in common does not help to tell them apart.
_WORD = re.compile(rb"[^{}\[\],/]+")  # In JSON, that is a name with its value, or a part of a reference.

Distance = tuple[int, int]  # the clinical differences, and all differences
_EQUAL, _UNKNOWN = (0, 0), (sys.maxsize, 0)


def interchangeable(cases: Iterable[Case]) -> list[list[Case]]:
    """Return the groups of writes among which only the order of the answer says whose resource is whose."""
    by_type = defaultdict[str, list[Case]](list)
    for case in cases:
        write = case.write
        if write.resource and write.action != "operation" and not (write.resource_id or case.answer.never_left):
            by_type[write.resource_type].append(case)
    return [group for group in by_type.values() if len(group) > 1]


def named_key(case: Case) -> str | None:
    return case.answer.resource_id and f"{case.write.resource_type}/{case.answer.resource_id}"


def recognise(groups: Iterable[Sequence[Case]], known: Mapping[str, Resource]) -> dict[int, str]:
    """Return the key of each write's resource, by the number of its entry. `known` has the content that was seen."""
    return {number: key for group in groups for number, key in _within(group, known).items()}


def _within(group: Sequence[Case], known: Mapping[str, Resource]) -> dict[int, str]:
    held = {key: known[key] for case in group if (key := named_key(case)) and key in known}
    own = {case.write.entry or 0: key for case in group if (key := named_key(case)) and key in held}
    cases = {case.write.entry or 0: case for case in group}
    distances = {(number, key): _distance(cases[number], held[key]) for number, key in own.items()}
    if all(distance == _EQUAL for distance in distances.values()):
        return own

    holders = defaultdict[bytes, list[str]](list)
    for key, resource in held.items():
        for word in _words(resource):
            holders[word].append(key)
    for number, case in cases.items():
        for key in _candidates(case, holders):
            distances[number, key] = distances.get((number, key)) or _distance(case, held[key])

    # A write that says less also fits the resource of one that says more, so the longer write chooses first.
    lengths = {number: len(dump(case.write.resource)) for number, case in cases.items()}
    ranked = ((distance, -lengths[n], own.get(n) != key, n, key) for (n, key), distance in distances.items())
    found, free = dict[int, str](), set(held)
    for *_, number, key in sorted(ranked):
        if number not in found and key in free:
            found[number] = key
            free.remove(key)
    return found


def _candidates(case: Case, holders: Mapping[bytes, list[str]]) -> list[str]:
    """Return the resources that share the most words with what a write sent."""
    resolved = case.references.resolved
    shared = (holders.get(word, ()) for word in _words(references.replaced(case.write.resource, resolved)))
    counts = Counter(key for keys in shared if len(keys) <= _COMMON for key in keys)
    return [key for key, _ in counts.most_common(_CANDIDATES)]


def _words(resource: Resource) -> list[bytes]:
    return list(dict.fromkeys(_WORD.findall(dump(resource))))


def _distance(case: Case, resource: Resource) -> Distance:
    try:
        differences = compare(case.write.resource or {}, resource, case.references)
    except TooComplex:
        return _UNKNOWN
    return sum(difference.clinical for difference in differences), len(differences)
