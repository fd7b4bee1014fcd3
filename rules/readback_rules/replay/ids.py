"""Maps resource ids between the record and a shadow server, and remembers on which resources the two disagree."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlencode

from readback_rules.bounded_map import BoundedMap
from readback_rules.events import MirrorDetail
from readback_rules.fhir.addresses import canonical, parse_address
from readback_rules.fhir.bodies import Resource, text
from readback_rules.fhir.references import conditional
from readback_rules.fhir.resources import key_of

MAX_IDS = 200_000  # in each map; the oldest are forgotten

_TYPE_OF_PARAMETER = {
    "patient": "Patient",
    "subject": "Patient",
    "encounter": "Encounter",
    "requester": "Practitioner",
    "medication": "Medication",
}


class NotOnShadow(Exception):
    """A request refers to a resource that the shadow server never got."""


class IdMap:
    """Keys have the form `Type/id`. A resource that the mirror did not create is assumed to have one id on both."""

    def __init__(self, bases: tuple[str, ...]) -> None:
        self._bases = bases  # of both servers
        self._shadow_keys = BoundedMap[str, str](MAX_IDS)  # by the record's key
        self._record_keys = BoundedMap[str, str](MAX_IDS)  # by the shadow's key
        self._missing = BoundedMap[str, None](MAX_IDS)  # what the shadow never got
        self._unsure = BoundedMap[str, None](MAX_IDS)  # record keys and patient groups to leave out of compared reads

    def learn(self, detail: MirrorDetail) -> None:
        self._shadow_keys.update(detail.ids)
        self._record_keys.update({shadow_key: key for key, shadow_key in detail.ids.items()})
        self._record_keys.update({key: _shadow_only(key) for key in detail.extra})
        self._missing.update(dict.fromkeys(detail.missing))
        unsure = (*detail.missing, *detail.differing, *detail.blurred, *map(_shadow_only, detail.extra))
        self._unsure.update(dict.fromkeys(unsure))

    def is_unsure(self, key: str, patient: str | None) -> bool:
        return key in self._unsure or patient_group(key.partition("/")[0], patient) in self._unsure

    def shadow_key(self, key: str) -> str:
        """Raise `NotOnShadow` if the shadow lacks the resource, or has given its id to a different one."""
        if key in self._missing or (key not in self._shadow_keys and key in self._record_keys):
            raise NotOnShadow
        return self._shadow_keys.get(key, key)

    def record_key(self, key: str) -> str:
        return self._record_keys.get(key) or (_shadow_only(key) if key in self._shadow_keys else key)

    def route(self, route: list[str]) -> list[str]:
        return [*self.shadow_key("/".join(route[:2])).split("/", 1), *route[2:]] if len(route) > 1 else route

    def query(self, kind: str, query: str) -> str:
        """Rewrite a search, which may begin with `Type?`, to use the shadow's ids."""
        before, mark, after = query.rpartition("?") if "=" not in query.partition("?")[0] else ("", "", query)
        parameters = parse_qsl(after, keep_blank_values=True)
        mapped = [(name, ",".join(self._search_values(kind, name, values))) for name, values in parameters]
        return before.rpartition("/")[2] + mark + urlencode(mapped, safe="/:,$")

    def for_shadow(self, node: Any, name: str = "") -> Any:
        """Rewrite references to use the shadow's ids. Versions are dropped, since each server has its own."""
        if isinstance(node, list):
            return [self.for_shadow(item, name) for item in node]
        if isinstance(node, str):
            if name == "reference" and (condition := conditional(node)):
                return f"{condition[0]}?{self.query(*condition)}"
            return self.shadow_key(key) if name == "reference" and (key := self._key_of_reference(node)) else node
        if not isinstance(node, dict):
            return node
        pointed = (text(node, "path") or "").rpartition("/")[2] if "op" in node else ""  # a JSON Patch's step
        return {
            key: self.for_shadow(value, pointed if pointed and key == "value" else key) for key, value in node.items()
        }

    def with_record_ids(self, resource: Resource, is_from_shadow: bool) -> Resource:
        """Rewrite a resource to use the record's ids, in references that have no base and no version."""

        def mapped(node: Any, name: str) -> Any:
            if isinstance(node, dict):
                return {key: mapped(value, key) for key, value in node.items()}
            if isinstance(node, list):
                return [mapped(item, name) for item in node]
            key = self._key_of_reference(node) if name == "reference" and isinstance(node, str) else None
            if key is None:
                return node
            return self.record_key(key) if is_from_shadow else key

        named = {"id": self.record_key(key_of(resource)).partition("/")[2]} if is_from_shadow else {}
        return dict(mapped(resource, "")) | named

    def _search_values(self, kind: str, parameter: str, values: str) -> Iterator[str]:
        name, _, modifier = parameter.partition(":")
        named_type = modifier if re.fullmatch("[A-Z][A-Za-z]+", modifier) else _TYPE_OF_PARAMETER.get(parameter)
        of_type = kind if name == "_id" else named_type
        for value in values.split(","):
            if "|" not in value and (key := self._key_of_reference(value)):
                yield self.shadow_key(key)
            else:
                yield self.shadow_key(f"{of_type}/{value}").partition("/")[2] if of_type else value

    def _key_of_reference(self, reference: str) -> str | None:
        address = parse_address(reference)
        return address.key if address and (not address.base or canonical(address.base) in self._bases) else None


def patient_group(resource_type: str, patient: str | None) -> str:
    """Name all of one patient's resources of one type, for when the id of an affected one is not known."""
    return f"{resource_type} of {patient}"


def _shadow_only(key: str) -> str:
    return f"{key} (the shadow's)"
