"""What the record and a shadow server each call a resource, and which resources they are known to disagree on."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlencode

from readback_rules.events import MirrorDetail
from readback_rules.fhir.addresses import canonical, parse_address
from readback_rules.fhir.bodies import Resource, text
from readback_rules.fhir.references import conditional
from readback_rules.fhir.resources import key_of

MOST = 200_000  # of each kind; the oldest are forgotten

_BARE = {
    "patient": "Patient",
    "subject": "Patient",
    "encounter": "Encounter",
    "requester": "Practitioner",
    "medication": "Medication",
}


class OutOfStep(Exception):
    """A request names something that the shadow did not get."""


class Ids:
    """A resource that the mirror did not create is taken to have the same id on both."""

    def __init__(self, bases: tuple[str, ...]) -> None:
        """`bases` are those of both servers."""
        self._bases = bases
        self._there: dict[str, str] = {}
        self._here: dict[str, str] = {}
        self._missing: dict[str, None] = {}
        self._unsure: dict[str, None] = {}  # to leave out of reads, as `here` gives them

    def learn(self, detail: MirrorDetail) -> None:
        self._there |= detail.ids
        self._here |= {there: here for here, there in detail.ids.items()} | {key: _foreign(key) for key in detail.extra}
        self._missing |= dict.fromkeys(detail.missing)
        self._unsure |= dict.fromkeys(
            (*detail.missing, *detail.differing, *detail.blurred, *map(_foreign, detail.extra))
        )
        tables: tuple[dict[str, Any], ...] = (self._there, self._here, self._missing, self._unsure)
        for table in (table for table in tables if len(table) > MOST):
            for key in list(table)[: len(table) - MOST * 9 // 10]:
                del table[key]

    def is_unsure(self, key: str, patient: str | None) -> bool:
        return key in self._unsure or group(key.partition("/")[0], patient) in self._unsure

    def there(self, key: str) -> str:
        """The shadow may have given the record's id to something else."""
        if key in self._missing or (key not in self._there and key in self._here):
            raise OutOfStep
        return self._there.get(key, key)

    def here(self, key: str) -> str:
        return self._here.get(key) or (_foreign(key) if key in self._there else key)

    def route(self, route: list[str]) -> list[str]:
        return [*self.there("/".join(route[:2])).split("/", 1), *route[2:]] if len(route) > 1 else route

    def query(self, kind: str, query: str) -> str:
        before, mark, after = query.rpartition("?") if "=" not in query.partition("?")[0] else ("", "", query)
        mapped = [
            (name, ",".join(self._values(kind, name, values)))
            for name, values in parse_qsl(after, keep_blank_values=True)
        ]
        return (before.rpartition("/")[2] + mark if mark else "") + urlencode(mapped, safe="/:,$")

    def for_shadow(self, node: Any, name: str = "") -> Any:
        """A request's content. Versions are each server's own, so they are left out."""
        if isinstance(node, list):
            return [self.for_shadow(item, name) for item in node]
        if isinstance(node, str):
            if name == "reference" and (condition := conditional(node)):
                return f"{condition[0]}?{self.query(*condition)}"
            return self.there(key) if name == "reference" and (key := self._local(node)) else node
        if not isinstance(node, dict):
            return node
        pointed = (text(node, "path") or "").rpartition("/")[2] if "op" in node else ""  # a JSON Patch's step
        return {
            key: self.for_shadow(value, pointed if pointed and key == "value" else key) for key, value in node.items()
        }

    def as_the_records(self, resource: Resource, is_shadows: bool) -> Resource:
        """With the record's ids, and references that name no base and no version."""

        def mapped(node: Any, name: str) -> Any:
            if isinstance(node, dict):
                return {key: mapped(value, key) for key, value in node.items()}
            if isinstance(node, list):
                return [mapped(item, name) for item in node]
            key = self._local(node) if name == "reference" and isinstance(node, str) else None
            return node if key is None else self.here(key) if is_shadows else key

        named = {"id": self.here(key_of(resource)).partition("/")[2]} if is_shadows else {}
        return dict(mapped(resource, "")) | named

    def _values(self, kind: str, parameter: str, values: str) -> Iterator[str]:
        name, _, modifier = parameter.partition(":")
        of_type = (
            kind if name == "_id" else modifier if re.fullmatch("[A-Z][A-Za-z]+", modifier) else _BARE.get(parameter)
        )
        for value in values.split(","):
            if "|" not in value and (key := self._local(value)):
                yield self.there(key)
            else:
                yield self.there(f"{of_type}/{value}").partition("/")[2] if of_type else value

    def _local(self, reference: str) -> str | None:
        address = parse_address(reference)
        return address.key if address and (not address.base or canonical(address.base) in self._bases) else None


def group(resource_type: str, patient: str | None) -> str:
    return f"{resource_type} of {patient}"


def _foreign(key: str) -> str:
    return f"{key} (the shadow's)"
