"""Finds the differences between a resource as it was sent and as the record holds it.

The comparison is one-sided. All that was sent must be there, and what an update removed must be gone. The server may
add what `elements.py` allows. It works on the raw JSON, because a parsed model would drop the very elements that a
lenient server drops.
"""

import base64
import re
from typing import Any

from readback_rules.changes import elements
from readback_rules.changes.elements import Position
from readback_rules.changes.pairing import pair
from readback_rules.events import Difference
from readback_rules.fhir import links, urls
from readback_rules.fhir.bodies import Resource, as_list, dicts, dump, text
from readback_rules.fhir.references import References
from readback_rules.fhir.values import same_value, unescaped
from readback_rules.orders import units

MAX_STEPS = 500_000  # about two seconds; pairing two long lists that differ throughout is quadratic

_NOT_COMPARED = {"id": None, "meta": None}
_PLACEHOLDER = re.compile(rb'"((?:urn:|#|[A-Z][A-Za-z]+\?)[^"]*)')
_MARKUP = re.compile(r"<[^<>]*>")


class TooComplex(Exception):
    """The comparison would take too long."""


def compare(
    sent: Resource, stored: Resource, references: References, earlier: Resource | None = None, *, patched: bool = False
) -> list[Difference]:
    """Compare two resources. `earlier` is the prior state, which shows what the write removed.

    `patched` means that each removal was explicit. Then even an element that servers usually restore must be gone.
    """
    if sent | _NOT_COMPARED == stored | _NOT_COMPARED and not _has_a_placeholder(sent, references):
        return []
    try:
        comparison = _Comparison(references, patched, ended=stored.get("status") in elements.ENDED)
        return comparison.resource(_pruned(sent), _pruned(stored), _pruned(earlier), Position())
    except RecursionError as error:
        raise TooComplex from error


def _has_a_placeholder(sent: Resource, references: References) -> bool:
    """Whether the resource has a reference that the server must resolve, so that an identical copy would be wrong."""
    found = _PLACEHOLDER.findall(dump(sent)) if references.resolved else ()
    return any(b"\\" in name or name.decode() in references.resolved for name in found)


def _pruned(node: Any) -> Any:
    """Return the JSON without its empty elements, or None if nothing is left."""
    if isinstance(node, dict):
        return {name: kept for name, value in node.items() if (kept := _pruned(value)) is not None} or None
    if isinstance(node, list):
        return [kept for value in node if (kept := _pruned(value)) is not None] or None
    return None if isinstance(node, str) and not node.strip() else node


def _same_when_redacted(sent: str, stored: str) -> bool:
    return (urls.is_redacted(sent) or urls.is_redacted(stored)) and urls.redact(sent) == urls.redact(stored)


def _same_data_when_redacted(sent: str, stored: str) -> bool:
    """Compare a Binary that was sent in its native format, whose links were redacted like those of any other body."""
    try:
        kept = base64.b64decode(sent)
        return urls.REDACTED.encode() in kept and kept == links.redact(base64.b64decode(stored))
    except ValueError:
        return False


def _visible_text(xhtml: str) -> str:
    return "".join(unescaped(_MARKUP.sub("", xhtml)).split())


class _Comparison:
    def __init__(self, references: References, patched: bool, ended: bool) -> None:
        self.references, self.patched, self.ended = references, patched, ended
        self.steps = 0

    def resource(self, sent: Any, stored: Any, earlier: Any, at: Position) -> list[Difference]:
        sent, stored, outer = sent or {}, stored or {}, self.references
        found: list[Difference] = []
        if "contained" in sent:
            found = self._contained(dicts(sent["contained"]), dicts(stored.get("contained")), at.field("contained"))
        found += self._fields(sent, stored, earlier, at)
        self.references = outer
        return found

    def _contained(self, sent: list[Resource], stored: list[Resource], at: Position) -> list[Difference]:
        """Pair contained resources by id or, where the server renumbered them, by content."""
        ids = {str(resource.get("id")): index for index, resource in enumerate(stored)}
        partners = {index: ids[str(item.get("id"))] for index, item in enumerate(sent) if str(item.get("id")) in ids}
        if len(partners) < len(sent) or any(self.element(sent[i], stored[j], None, at) for i, j in partners.items()):
            partners = pair(len(sent), len(stored), lambda i, j: len(self.element(sent[i], stored[j], None, at)))
            renamed = {f"#{sent[i].get('id')}": f"#{stored[j].get('id')}" for i, j in partners.items()}
            self.references = References(self.references.bases, {**self.references.resolved, **renamed})
        return [
            difference
            for index, item in enumerate(sent)
            for difference in self.element(
                item, stored[partners[index]] if index in partners else None, None, at.item(index)
            )
        ]

    def element(self, sent: Any, stored: Any, earlier: Any, at: Position) -> list[Difference]:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise TooComplex
        if not self.references.resolved and sent == stored:
            return []
        is_resource = isinstance(sent, dict) and "resourceType" in sent
        if stored is None:
            return [Difference(at.path, sent, None, at.resource(sent).clinical if is_resource else at.clinical)]
        if isinstance(sent, list) or isinstance(stored, list):  # a lenient server fixes a wrong cardinality
            return self._items(as_list(sent), as_list(stored), as_list(earlier), at, isinstance(sent, list))
        if isinstance(sent, dict) and isinstance(stored, dict):
            if is_resource:
                return self.resource(sent, stored, earlier, at.resource(sent))
            return self._fields(sent, stored, earlier, at)
        return [] if self._same(sent, stored, at.name) else [Difference(at.path, sent, stored, at.clinical)]

    def _same(self, sent: Any, stored: Any, name: str) -> bool:
        if isinstance(sent, dict) or isinstance(stored, dict):  # a server may store a string as a concept's text
            return isinstance(sent, str) and same_value(sent, stored.get("text"))
        if not (isinstance(sent, str) and isinstance(stored, str)):
            return same_value(sent, stored)
        if name == "reference":
            is_unresolved = stored in self.references.resolved
            return self.references.same(sent, stored) or (not is_unresolved and _same_when_redacted(sent, stored))
        if urls.is_redacted(sent) or urls.is_redacted(stored):  # the ledger's copy has its links redacted
            if _same_when_redacted(sent, stored):
                return True
            sent, stored = links.without_parameters(sent), links.without_parameters(stored)
        if name == "div":  # servers reserialise XHTML
            return _visible_text(sent) == _visible_text(stored)
        if name == "data":  # servers rewrap base64
            return "".join(sent.split()) == "".join(stored.split()) or _same_data_when_redacted(sent, stored)
        is_link = name in ("url", "fullUrl") or name.endswith(("Uri", "Url"))
        return same_value(sent, stored) or (is_link and self.references.same(sent, stored))

    def _fields(self, sent: dict[str, Any], stored: dict[str, Any], earlier: Any, at: Position) -> list[Difference]:
        earlier = earlier if isinstance(earlier, dict) else {}
        skip = (*elements.label_fields(sent, at), *self._rewritten(sent, stored, at))
        found: list[Difference] = []
        for name, value in sent.items():
            if name not in skip:
                place = at.field(name)
                if name in ("data", "identifier") and name not in stored and ("url" in stored or "reference" in stored):
                    place = place._replace(clinical=False)  # the server stored a link in its place
                found += self.element(value, stored.get(name), earlier.get(name), place)
        for name, value in stored.items():
            if name not in sent and name not in skip and self._is_unexpected(name, value, sent, earlier.get(name), at):
                place = at.field(name)
                found.append(Difference(place.path, None, value, place.clinical))
        return found

    def _rewritten(self, sent: dict[str, Any], stored: dict[str, Any], at: Position) -> tuple[str, ...]:
        """Return the fields that are compared elsewhere, or that the server rewrote without changing their meaning."""
        if at.top:
            regenerated = text(sent, "text", "status") == "generated" and "text" in stored
            return ("contained", "text") if regenerated else ("contained",)
        if "code" in sent and "unit" in sent and "unit" in stored:  # the code carries the meaning
            is_other = any(units.are_different(sent[name], stored["unit"]) for name in ("unit", "code"))
            return () if is_other else ("unit",)
        if self.ended and at.name.endswith("Period") and text(sent, "end") and text(stored, "end"):
            return ("end",) if stored["end"][:10] <= sent["end"][:10] else ()  # a stopped order ends early
        return ()

    def _is_unexpected(self, name: str, value: Any, sent: dict[str, Any], earlier: Any, parent: Position) -> bool:
        """Whether a stored field that was not sent is a difference: the write removed it, or no server may add it."""
        if earlier is not None and self._survived(earlier, value, parent.field(name)):
            may_be_restored = elements.is_default(name, value) or elements.is_server_kept(parent.field(name), parent)
            if self.patched or not may_be_restored:
                return True
        elif self.ended and name in ("boundsPeriod", "end"):  # a server notes when an order ended
            return False
        return not elements.may_add(name, value, sent, parent)

    def _survived(self, earlier: Any, stored: Any, at: Position) -> bool:
        return bool(earlier == stored) or not self.element(earlier, stored, None, at)

    def _items(
        self, sent: list[Any], stored: list[Any], earlier: list[Any], at: Position, indexed: bool
    ) -> list[Difference]:
        if at.name == "coding":  # a code sent twice need only survive once
            sent = list({dump(coding): coding for coding in sent}.values())
        same = {} if self.references.resolved else _identical(sent, stored)
        partners = pair(len(sent), len(stored), lambda i, j: len(self.element(sent[i], stored[j], None, at)), same)
        found: list[Difference] = []
        for index, item in enumerate(sent):
            place, partner = at.item(index) if indexed else at, partners.get(index)
            if partner is None:
                found += self.element(item, None, None, place)
            else:
                at_same_index = earlier[partner] if partner < len(earlier) else None
                before = stored[partner] if stored[partner] in earlier else at_same_index
                found += self.element(item, stored[partner], before, place)
        for index in sorted(set(range(len(stored))) - set(partners.values())):
            if not elements.may_add_item(at) or self._should_be_gone(stored[index], sent, earlier, at):
                found.append(Difference(at.item(index).path, None, stored[index], at.clinical))
        return found

    def _should_be_gone(self, item: Any, sent: list[Any], earlier: list[Any], at: Position) -> bool:
        """Whether a stored list item that was not sent is one that the write should have removed."""
        if not any(self._survived(before, item, at) for before in earlier):
            return False
        if self.patched:
            return True
        if at.name == "coding":  # a server may restore its own code for an unchanged concept
            unchanged = all(any(self._survived(coding, before, at) for before in earlier) for coding in sent)
            return not unchanged or text(item, "system") in {text(coding, "system") for coding in sent}
        return not elements.is_server_kept(at, at)


def _identical(sent: list[Any], stored: list[Any]) -> dict[int, int]:
    """Pair the items that did not change at all, which keeps a long list linear."""
    places: dict[bytes, list[int]] = {}
    for index in reversed(range(len(stored))):
        places.setdefault(dump(stored[index]), []).append(index)
    return {index: skip.pop() for index, item in enumerate(sent) if (skip := places.get(dump(item)))}
