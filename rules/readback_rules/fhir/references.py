"""Decides whether two references point at the same resource, and handles placeholder and conditional references."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from readback_rules.fhir.addresses import canonical, parse_address
from readback_rules.fhir.bodies import Resource, dump

_CONDITIONAL = re.compile(r"([A-Z][A-Za-z]+)\?(.+=.*)", re.DOTALL)


class References(Struct):
    bases: tuple[str, ...] = ()  # every URL by which the server is known
    # Maps each placeholder or conditional reference to its `Type/id`, or to None while that is unknown.
    resolved: dict[str, str | None] = {}
    # What reads have shown, by `Type/id` or by a condition that finds one resource. None means that there is none.
    targets: dict[str, Resource | None] = {}

    def local(self, reference: str) -> str:
        """Reduce a reference to this server to `Type/id`. Any other loses only its version, as servers do."""
        address = parse_address(reference)
        if address is None or (address.base.startswith(("http", "urn:")) and canonical(address.base) not in self.bases):
            return reference.partition("/_history/")[0] if address else reference
        return address.key

    def same(self, sent: str, stored: str) -> bool:
        if sent in self.resolved:
            if self.resolved[sent] == self.local(stored):
                return True
            if sent.startswith(("urn:", "#")) or conditional(sent):  # stored unresolved, it points at nothing
                return False
        return sent == stored or self.local(sent) == self.local(stored)


def conditional(reference: str) -> tuple[str, str] | None:
    """Return the type and query of a reference such as `Patient?identifier=...`."""
    found = _CONDITIONAL.fullmatch(reference)
    return (found[1], found[2]) if found else None


def replaced(node: Any, references: Mapping[str, str | None]) -> Any:
    """Return a copy of the JSON in which each placeholder is replaced by the reference that it maps to."""
    if isinstance(node, dict):
        return {name: replaced(value, references) for name, value in node.items()}
    if isinstance(node, list):
        return [replaced(item, references) for item in node]
    return references.get(node, node) if isinstance(node, str) else node


def conditionals_in(resource: Resource) -> list[str]:
    found: list[str] = []
    stack: list[Any] = [resource] if b"?" in dump(resource) and resource.get("resourceType") != "Bundle" else []
    while stack:
        if isinstance(node := stack.pop(), dict):
            if isinstance(reference := node.get("reference"), str) and conditional(reference):
                found.append(reference)
            stack += node.values()
        elif isinstance(node, list):
            stack += node
    return found
