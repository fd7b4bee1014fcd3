"""The key that a create shares with its retry: a digest of the order, without the parts that change on each attempt."""

import hashlib
from collections.abc import Mapping
from typing import Any

from readback_rules.fhir import nesting
from readback_rules.fhir.bodies import Resource, dump
from readback_rules.fhir.writes import Intent, Write

_VARIES_BY_ATTEMPT = ("id", "meta", "authoredOn", "created", "recorded", "recordedDate")
_PLACEHOLDERS_FOLLOWED = 2  # An order names an encounter, which names a patient.


def without_what_varies(resource: Resource) -> Resource:
    return {name: value for name, value in resource.items() if name not in _VARIES_BY_ATTEMPT}


def keys(intent: Intent, caller: tuple[str, ...]) -> tuple[str, dict[int, str]]:
    """Return the request's key, and each guarded write's key by its index. Different callers get different keys.

    A create is guarded, since no other write can add a second order. So is everything else in its transaction, which a
    retry must not repeat in part.
    """
    creates = {write.entry or 0 for write in intent.writes if write.action == "create"}
    if not creates:
        return "", {}
    guarded = nesting.with_their_transactions(intent.nest, creates) if intent.nest else creates
    placeholders, contents = _placeholders(intent), dict[int | None, str]()
    for _ in range(_PLACEHOLDERS_FOLLOWED + 1 if placeholders else 1):
        contents = {one.entry: _content(one, placeholders.get(one.entry, {}), contents) for one in intent.writes}
    own = [_digest(caller, contents[write.entry]) for write in intent.writes]
    request = _digest(own)
    return request, {
        index: own[index] if write.action == "create" else _digest(request, index)
        for index, write in enumerate(intent.writes)
        if (write.entry or 0) in guarded and (write.resource or write.action != "create")
    }


def _placeholders(intent: Intent) -> dict[int | None, Mapping[str, Write]]:
    """Return, for each entry, the writes that it can name by a placeholder. An inner Bundle's hide an outer one's."""
    by_entry, found = {write.entry: write for write in intent.writes}, dict[int | None, Mapping[str, Write]]()
    for nest in nesting.within(intent.nest) if intent.nest else ():
        writes = (by_entry[part] for part in nest.parts if isinstance(part, int) and part in by_entry)
        named = {write.full_url: write for write in writes if write.full_url and write.full_url.startswith("urn:")}
        if named:
            visible = {**found.get(nest.numbers[0], {}), **named}
            found |= dict.fromkeys(nest.numbers, visible)
    return found


def _content(write: Write, placeholders: Mapping[str, Write], contents: Mapping[int | None, str]) -> str:
    """Return a digest of a write, in which each placeholder is replaced by the `contents` of the entry that it names.

    The placeholder itself says nothing: agents reuse one for patient after patient, or make a new one on each attempt.
    """

    def canonical(node: Any) -> Any:
        if isinstance(node, dict):
            return {name: canonical(node[name]) for name in sorted(node)}
        if isinstance(node, list):
            return [canonical(item) for item in node]
        if isinstance(node, str) and node in placeholders:
            return contents.get(placeholders[node].entry, "")
        return node

    resource = without_what_varies(write.resource) if write.resource else None
    return _digest(
        write.action, write.resource_type, write.resource_id, write.condition, canonical([resource, write.patch])
    )


def _digest(*parts: Any) -> str:
    return hashlib.blake2b(dump(parts), digest_size=16).hexdigest()
