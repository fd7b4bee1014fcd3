"""When two references point at the same resource."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from readback_rules.fhir.addresses import canonical, parse_address
from readback_rules.fhir.bodies import Resource, dump

_CONDITIONAL = re.compile(r"([A-Z][A-Za-z]+)\?(.+=.*)", re.DOTALL)


class References(Struct):
    bases: tuple[str, ...] = ()  # every URL by which the server is known
    # What a placeholder or conditional reference stands for; None while that is not known.
    resolved: dict[str, str | None] = {}

    def local(self, reference: str) -> str:
        """`Type/id` for a reference to this server, whatever base and version it names; any other as it is."""
        address = parse_address(reference)
        if address is None or (address.base.startswith(("http", "urn:")) and canonical(address.base) not in self.bases):
            return reference
        return address.key

    def same(self, sent: str, stored: str) -> bool:
        if sent in self.resolved:
            if self.resolved[sent] == self.local(stored):
                return True
            if sent.startswith(("urn:", "#")) or conditional(sent):  # left as it was, it points at nothing
                return False
        return sent == stored or self.local(sent) == self.local(stored)


def conditional(reference: str) -> tuple[str, str] | None:
    """The type and query of a reference such as `Patient?identifier=...`."""
    found = _CONDITIONAL.fullmatch(reference)
    return (found[1], found[2]) if found else None


def replaced(node: Any, references: Mapping[str, str]) -> Any:
    """With each of these references in place of the placeholder that is its key."""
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
