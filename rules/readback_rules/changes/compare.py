"""Finds the differences between a resource as it was sent and as the record holds it.

The comparison is one-sided. All that was sent must be there, and what an update removed must be gone. The server may
add what `additions.py` allows, and write anew what `rewrites` allows. It works on the raw JSON, because a parsed model
would drop the very elements that a lenient server drops.
"""

import base64
import re
from typing import Any, NamedTuple

from msgspec.structs import replace

from readback_rules.changes import additions, elements, security_labels
from readback_rules.changes.elements import Position, is_within
from readback_rules.changes.pairing import pair
from readback_rules.changes.rewrites import RULES, codes
from readback_rules.changes.rewrites.ruling import Pair, RewriteKind, Ruling
from readback_rules.events import Difference
from readback_rules.fhir import code_systems, links, urls
from readback_rules.fhir.bodies import Resource, as_list, dicts, dump, text
from readback_rules.fhir.references import References
from readback_rules.fhir.resources import meanings
from readback_rules.fhir.values import is_identical, moment, same_value, unescaped
from readback_rules.orders import instructions, units

MAX_STEPS = 100_000  # about two seconds; pairing two long lists that differ throughout is quadratic

_NOT_COMPARED = {"id": None, "meta": None}
_PLACEHOLDER = re.compile(rb'"((?:urn:|#|[A-Z][A-Za-z]+\?)[^"]*)')
_MARKUP = re.compile(r"<[^<>]*>")


class TooComplex(Exception):
    """The comparison would take too long."""


class Comparison(NamedTuple):
    differences: list[Difference]
    rewrites: tuple[RewriteKind, ...] = ()  # the kinds of change that kept the meaning, sorted
    unread: tuple[str, ...] = ()  # what `References.targets` lacks, and might settle a difference


def compare(
    sent: Resource, stored: Resource, references: References, earlier: Resource | None = None, *, patched: bool = False
) -> list[Difference]:
    return examine(sent, stored, references, earlier, patched=patched).differences


def examine(
    sent: Resource, stored: Resource, references: References, earlier: Resource | None = None, *, patched: bool = False
) -> Comparison:
    """Compare two resources. `earlier` is the prior state, which shows what the write removed.

    `patched` means that each removal was explicit. Then even an element that servers usually restore must be gone.
    """
    labels = security_labels.lost(sent, stored) if "meta" in sent else []
    if is_identical(sent | _NOT_COMPARED, stored | _NOT_COMPARED) and not _has_a_placeholder(sent, references):
        return Comparison(labels)
    try:
        walk = _Walk(references, patched, ended=stored.get("status") in elements.ENDED)
        found = walk.resource(_pruned(sent), _pruned(stored), _pruned(earlier), Position().resource(sent))
    except RecursionError as error:
        raise TooComplex from error
    return Comparison([*map(_without_signatures, found), *labels], tuple(sorted(walk.rewrites)), tuple(walk.unread))


def _without_signatures(difference: Difference) -> Difference:
    """A signed link is a credential, so a difference never holds one."""
    is_link = difference.path.endswith((".url", ".data")) and isinstance(difference.stored, str)
    return replace(difference, stored=urls.redact(difference.stored)) if is_link else difference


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


class _Walk:
    """One comparison, which walks down both resources together."""

    def __init__(self, references: References, patched: bool, ended: bool) -> None:
        self.references, self.patched, self.ended = references, patched, ended
        self.resources: tuple[Resource, Resource] = {}, {}
        self.rewrites = set[RewriteKind]()
        self.unread = dict[str, None]()
        self.steps = 0

    def target(self, key: str) -> Resource | None:
        if key not in self.references.targets:
            self.unread[key] = None
        found: Resource | None = _pruned(self.references.targets.get(key))
        return found

    def resource(self, sent: Any, stored: Any, earlier: Any, at: Position) -> list[Difference]:
        sent, stored, outer = sent or {}, stored or {}, (self.references, self.resources)
        if at.name != "contained":
            self.resources = sent, stored
        found: list[Difference] = []
        if "contained" in sent:
            found = self._contained(dicts(sent["contained"]), dicts(stored.get("contained")), at.field("contained"))
        found = self._by_meaning(Pair(sent, stored, earlier, at, self), found + self._fields(sent, stored, earlier, at))
        self.references, self.resources = outer
        return found

    def _distance(self, sent: Any, stored: Any, at: Position) -> int:
        """Count the differences of two values that may not belong together, so nothing about them is noted."""
        noted, self.rewrites, self.unread = (self.rewrites, self.unread), set(), {}
        found = self.element(sent, stored, None, at)
        self.rewrites, self.unread = noted
        return len(found)

    def _contained(self, sent: list[Resource], stored: list[Resource], at: Position) -> list[Difference]:
        """Pair contained resources by id or, where the server renumbered them, by content."""
        ids = {str(resource.get("id")): index for index, resource in enumerate(stored)}
        partners = {index: ids[str(item.get("id"))] for index, item in enumerate(sent) if str(item.get("id")) in ids}
        if len(partners) < len(sent) or any(self._distance(sent[i], stored[j], at) for i, j in partners.items()):
            partners = pair(len(sent), len(stored), lambda i, j: self._distance(sent[i], stored[j], at))
            renamed = {f"#{sent[i].get('id')}": f"#{stored[j].get('id')}" for i, j in partners.items()}
            self.references = replace(self.references, resolved=self.references.resolved | renamed)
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
        if not self.references.resolved and is_identical(sent, stored):
            return []
        if stored is None:
            return [Difference(at.path, sent, None, at.is_clinical(sent))]
        if isinstance(sent, list) or isinstance(stored, list):  # a lenient server fixes a wrong cardinality
            return self._items(as_list(sent), as_list(stored), as_list(earlier), at, isinstance(sent, list))
        if isinstance(sent, dict) and isinstance(stored, dict):
            if "resourceType" in sent:
                return self.resource(sent, stored, earlier, at.resource(sent))
            if at.names_a_patient(sent) or at.names_a_patient(stored):
                at = at._replace(clinical=True)
            return self._by_meaning(Pair(sent, stored, earlier, at, self), self._fields(sent, stored, earlier, at))
        if not self._same(sent, stored, at.name):
            return [Difference(at.path, sent, stored, at.clinical)]
        if (
            sent != stored
            and str(sent) not in self.references.resolved
            and (kind := _kind_of_rewrite(sent, stored, at))
        ):
            self.rewrites.add(kind)
        return []

    def _by_meaning(self, objects: Pair, found: list[Difference]) -> list[Difference]:
        """Return what is left of two objects' differences once each rule about rewrites has had its say."""
        if found and objects.at.is_instruction:  # reading a text takes about a step for each letter
            texts = (text(side, name) for side in (objects.sent, objects.stored) for name in instructions.TEXTS)
            self.steps += sum(min(len(words or ""), instructions.MAX_LENGTH) for words in texts)
        for rule in RULES:
            for ruling in rule(objects) if found else ():
                found = self._ruled(ruling, objects.at, found)
        return found

    def _ruled(self, ruling: Ruling, at: Position, found: list[Difference]) -> list[Difference]:
        paths = [f"{at.path}.{field}".removeprefix(".") for field in ruling.fields]
        left: list[Difference] = []
        for difference in found:
            is_covered = any(is_within(difference.path, path) for path in paths)
            if not is_covered or "Extension" in difference.path[len(at.path) :]:  # no rule speaks for a modifier
                left.append(difference)
            elif not ruling.is_settled:
                left.append(replace(difference, clinical=False))
        if len(left) < len(found) and not ruling.instead:
            self.rewrites.add(ruling.kind)
        return [*left, *ruling.instead]

    def _same(self, sent: Any, stored: Any, name: str) -> bool:
        if isinstance(sent, dict) or isinstance(stored, dict):  # a server may make a concept of a string
            is_code = isinstance(sent, str) and {code.rpartition("|")[2] for code in meanings(stored)} == {sent}
            is_label = isinstance(sent, str) and codes.is_labelled(stored, sent)
            return is_code or is_label or codes.is_same_route(name, sent, stored)
        if not (isinstance(sent, str) and isinstance(stored, str)):
            return same_value(sent, stored)
        if name == "system" and code_systems.canonical(sent) == code_systems.canonical(stored):
            return True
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
        skip = (*additions.label_fields(sent, stored, at), *self._left_to_the_server(sent, stored, at))
        if at.type == "Timing":  # so that a schedule's name and its numbers can stand in for each other
            sent, stored = {"repeat": {}} | sent, {"repeat": {}} | stored
        found: list[Difference] = []
        for name, value in sent.items():
            if name not in skip:
                found += self.element(value, stored.get(name), earlier.get(name), at.field(name))
        for name, value in stored.items():
            if name not in sent and name not in skip and self._is_unexpected(name, value, sent, earlier.get(name), at):
                place = at.field(name)
                found.append(Difference(place.path, None, value, place.is_clinical(value)))
        return found

    def _left_to_the_server(self, sent: dict[str, Any], stored: dict[str, Any], at: Position) -> tuple[str, ...]:
        """Return the fields that are compared elsewhere, or that the server may fill in as it likes."""
        if at.top:
            regenerated = text(sent, "text", "status") == "generated" and "text" in stored
            return ("contained", "text") if regenerated else ("contained",)
        if "code" in sent and "unit" in stored and "value" in sent:  # the code carries the meaning
            is_other = any(units.are_different(sent.get(name), stored["unit"]) for name in ("unit", "code"))
            return () if is_other else ("unit",)
        if self.ended and at.name.endswith("Period") and text(sent, "end") and text(stored, "end"):
            return ("end",) if stored["end"][:10] <= sent["end"][:10] else ()  # a stopped order ends early
        return ()

    def _is_unexpected(self, name: str, value: Any, sent: dict[str, Any], earlier: Any, parent: Position) -> bool:
        """Whether a stored field that was not sent is a difference: the write removed it, or no server may add it."""
        at = parent.field(name)
        if earlier is not None and self._survived(earlier, value, at):
            if self.patched or not (additions.is_default(name, value) or additions.is_server_kept(at, parent)):
                return True
        elif self.ended and name in ("boundsPeriod", "end"):  # a server notes when an order ended
            return False
        if name in ("unit", "code") and "value" in sent and (given := sent.get("code" if name == "unit" else "unit")):
            return units.are_different(value, given)  # the other spelling of a unit that was sent
        return not additions.may_add(at, value, sent, parent)

    def _survived(self, earlier: Any, stored: Any, at: Position) -> bool:
        return is_identical(earlier, stored) or not self._distance(earlier, stored, at)

    def _items(
        self, sent: list[Any], stored: list[Any], earlier: list[Any], at: Position, indexed: bool
    ) -> list[Difference]:
        if at.name == "coding":  # a code sent twice need only survive once
            sent = list({dump(coding): coding for coding in sent}.values())
        same = {} if self.references.resolved else _identical(sent, stored)
        partners = pair(len(sent), len(stored), lambda i, j: self._distance(sent[i], stored[j], at), same)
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
            item = stored[index]
            if not additions.may_add_item(at, item, sent) or self._should_be_gone(item, sent, earlier, at):
                found.append(Difference(at.item(index).path, None, item, at.is_clinical(item)))
        order = [partners[index] for index in sorted(partners)]
        if at.element.is_ordered and not found and order != sorted(order):
            found.append(Difference(at.path, sent, stored, at.clinical))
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
        return not additions.is_server_kept(at, at)


def _kind_of_rewrite(sent: Any, stored: Any, at: Position) -> RewriteKind | None:
    """Name the way in which a primitive value was spelt anew. Spacing and encoding are not worth a name."""
    if isinstance(sent, dict) or isinstance(stored, dict) or at.name == "system":
        return "code"
    if at.name == "reference":
        return "reference"
    if moment(sent) or moment(stored):
        return "time"
    return None if isinstance(sent, str) and isinstance(stored, str) else "number"


def _identical(sent: list[Any], stored: list[Any]) -> dict[int, int]:
    """Pair the items that did not change at all, which keeps a long list linear."""
    places: dict[bytes, list[int]] = {}
    for index in reversed(range(len(stored))):
        places.setdefault(dump(stored[index]), []).append(index)
    return {index: skip.pop() for index, item in enumerate(sent) if (skip := places.get(dump(item)))}
