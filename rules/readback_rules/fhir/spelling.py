"""Which elements FHIR has, in any release, by fhirpathpy's tables. They are loaded when first needed."""

import difflib
import functools
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from readback_rules.fhir.fhirpath import Expression, Node

Focus = frozenset[str]  # the types and backbone elements that a part of an expression may give; empty if unknown

_UNKNOWN = Focus()
_EVERYWHERE = ("id", "extension", "modifierExtension", "resourceType")
_FILTERS = ("where", "first", "last", "tail", "skip", "take", "single", "distinct")
_OF_EACH_ITEM = ("where", "select", "all", "exists")
_OF_A_TYPE = ("ofType", "as", "is")


def is_element(name: str) -> bool:
    return name.removeprefix("_") in _names()


def doubts(expression: Expression, resource_types: Collection[str]) -> list[str]:
    """A sentence for each name that is no element where it stands. Without types, it may be about any resource."""
    found: list[str] = []
    _follow(expression.tree, Focus(resource_types), found)
    return list(dict.fromkeys(found))


def _follow(node: Node, focus: Focus, found: list[str]) -> Focus:
    kind, children = node.get("type"), node.get("children", [])
    if kind == "InvocationExpression":
        return _follow(children[1], _follow(children[0], focus, found), found)
    if kind == "MemberInvocation":
        return _member(children[0]["text"].strip("`"), focus, found)
    if kind == "Functn":
        name = children[0]["text"]
        for arguments in children[1:] if name not in _OF_A_TYPE else ():
            _follow(arguments, focus if name in _OF_EACH_ITEM else _UNKNOWN, found)
        return focus if name in _FILTERS else _UNKNOWN
    given = [_follow(child, focus, found) for child in children]
    passes_on = ("TermExpression", "InvocationTerm", "FunctionInvocation", "ParenthesizedTerm", "IndexerExpression")
    return given[0] if kind in passes_on else _UNKNOWN


def _member(name: str, focus: Focus, found: list[str]) -> Focus:
    elements = _elements()
    if name in elements and name[0].isupper():
        return Focus([name])
    known = [elements[one] for one in focus if one in elements and one != "Resource"]
    names = {own for one in known for own in one} if known and "Resource" not in focus else _names()
    if name.removeprefix("_") not in names and name not in _EVERYWHERE:
        near = "".join(f"; did you mean {one}?" for one in difflib.get_close_matches(name, names, 1))
        found.append(f"FHIR has no element {name} there, so it will find nothing{near or '.'}")
    return Focus(kind for one in known for kind in one.get(name, ()))


def _paths() -> Iterator[tuple[str, list[str]]]:
    """Each element, with what it may be."""
    from fhirpathpy.models import models

    for model in models.values():
        for table in ("path2Type", "pathsDefinedElsewhere", "choiceTypePaths"):
            kinds: Any
            for path, kinds in model[table].items():
                yield path, kinds if isinstance(kinds, list) else [kinds]


@functools.cache
def _names() -> frozenset[str]:
    return frozenset(name for path, _ in _paths() for name in path.split(".")[1:]).union(_EVERYWHERE)


@functools.cache
def _elements() -> dict[str, dict[str, set[str]]]:
    """For each type and backbone element: its elements, and what each may be."""
    found = defaultdict[str, dict[str, set[str]]](dict)
    for path, kinds in _paths():
        while "." in path:
            parent, _, name = path.rpartition(".")
            found[parent].setdefault(name, set()).update([path, *kinds])
            path, kinds = parent, []
    return dict(found)
