"""Finds misspelt element names, using fhirpathpy's tables for all FHIR releases. The tables load on first use."""

import difflib
import functools
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from readback_rules.fhir.fhirpath import Expression, Node

Focus = frozenset[str]  # the types and backbone elements that a subexpression may yield; empty if unknown

_UNKNOWN = Focus()
_COMMON_ELEMENTS = ("id", "extension", "modifierExtension", "resourceType")
_FILTERS = ("where", "first", "last", "tail", "skip", "take", "single", "distinct")
_PER_ITEM_FUNCTIONS = ("where", "select", "all", "exists")
_TYPE_FUNCTIONS = ("ofType", "as", "is")


def is_element(name: str) -> bool:
    return name.removeprefix("_") in _names()


def warnings_for(expression: Expression, resource_types: Collection[str]) -> list[str]:
    """Return a warning for each name that is not an element of its parent. Without types, any resource is assumed."""
    warnings: list[str] = []
    _follow(expression.tree, Focus(resource_types), warnings)
    return list(dict.fromkeys(warnings))


def _follow(node: Node, focus: Focus, warnings: list[str]) -> Focus:
    """Check the names in a subexpression that is applied to `focus`, and return the types that it may yield."""
    kind, children = node.get("type"), node.get("children", [])
    if kind == "InvocationExpression":
        return _follow(children[1], _follow(children[0], focus, warnings), warnings)
    if kind == "MemberInvocation":
        return _member(children[0]["text"].strip("`"), focus, warnings)
    if kind == "Functn":
        name = children[0]["text"]
        for arguments in children[1:] if name not in _TYPE_FUNCTIONS else ():
            _follow(arguments, focus if name in _PER_ITEM_FUNCTIONS else _UNKNOWN, warnings)
        return focus if name in _FILTERS else _UNKNOWN
    given = [_follow(child, focus, warnings) for child in children]
    passes_on = ("TermExpression", "InvocationTerm", "FunctionInvocation", "ParenthesizedTerm", "IndexerExpression")
    return given[0] if kind in passes_on else _UNKNOWN


def _member(name: str, focus: Focus, warnings: list[str]) -> Focus:
    elements = _elements()
    if name in elements and name[0].isupper():
        return Focus([name])
    known = [elements[one] for one in focus if one in elements and one != "Resource"]
    names = {own for one in known for own in one} if known and "Resource" not in focus else _names()
    if name.removeprefix("_") not in names and name not in _COMMON_ELEMENTS:
        near = "".join(f"; did you mean {one}?" for one in difflib.get_close_matches(name, names, 1))
        warnings.append(f"FHIR has no element {name} there, so it will find nothing{near or '.'}")
    return Focus(kind for one in known for kind in one.get(name, ()))


def _paths() -> Iterator[tuple[str, list[str]]]:
    """Yield each element's path, with the types that it may have."""
    from fhirpathpy.models import models

    for model in models.values():
        for table in ("path2Type", "pathsDefinedElsewhere", "choiceTypePaths"):
            kinds: Any
            for path, kinds in model[table].items():
                yield path, kinds if isinstance(kinds, list) else [kinds]


@functools.cache
def _names() -> frozenset[str]:
    return frozenset(name for path, _ in _paths() for name in path.split(".")[1:]).union(_COMMON_ELEMENTS)


@functools.cache
def _elements() -> dict[str, dict[str, set[str]]]:
    """Map each type and backbone element to its elements, and each of those to the types that it may have."""
    found = defaultdict[str, dict[str, set[str]]](dict)
    for path, kinds in _paths():
        while "." in path:
            parent, _, name = path.rpartition(".")
            found[parent].setdefault(name, set()).update([path, *kinds])
            path, kinds = parent, []
    return dict(found)
