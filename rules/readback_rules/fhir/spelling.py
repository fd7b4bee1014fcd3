"""Finds misspelt element names, by the definitions of all FHIR releases."""

import difflib
from collections.abc import Collection

from readback_rules.fhir import structure
from readback_rules.fhir.fhirpath import Expression, Node

Focus = frozenset[str]  # the types and backbone elements that a subexpression may yield; empty if unknown

_UNKNOWN = Focus()
_FILTERS = ("where", "first", "last", "tail", "skip", "take", "single", "distinct")
_PER_ITEM_FUNCTIONS = ("where", "select", "all", "exists")
_TYPE_FUNCTIONS = ("ofType", "as", "is")


def is_element(name: str) -> bool:
    return name == "resourceType" or name.removeprefix("_") in structure.names()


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
    if name[:1].isupper() and (structure.is_defined(name) or name in ("Resource", "DomainResource")):
        return Focus([name])
    known = [
        named for parent in focus if structure.is_defined(parent) for named in structure.elements_of(parent).items()
    ]
    names = {one for own, found in known for one in (own, found.choice) if one} or structure.names()
    if name.removeprefix("_") not in names and name != "resourceType":
        near = "".join(f"; did you mean {one}?" for one in difflib.get_close_matches(name, names, 1))
        warnings.append(f"FHIR has no element {name} there, so it will find nothing{near or '.'}")
    return Focus(kind.partition(">")[0] for own, found in known if name in (own, found.choice) for kind in found.types)
