"""A probe's change to one resource."""

import copy
import re
from decimal import Decimal
from typing import Any

from msgspec import Struct

from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of

_STEP = re.compile(r"\[(\d{1,4})\]|([^.\[\]]+)")


class Edit(Struct, kw_only=True):
    target: str = ""  # `Type/id`, or a search
    removes: bool = False
    add: Resource | None = None
    set: dict[str, Any] = {}  # values by path; the path must exist, and None removes the element
    insert: dict[str, Any] = {}  # values by path; the path is created if it is missing


class InvalidEdit(Exception):
    """An edit does not fit its resource. The message tells the user why."""


def applied(edit: Edit, resource: Resource) -> Resource:
    result = copy.deepcopy(resource)
    for paths, must_exist in ((edit.set, True), (edit.insert, False)):
        for path, value in paths.items():
            try:
                _put(result, path.removeprefix(f"{resource['resourceType']}."), value, must_exist)
            except (LookupError, TypeError, AttributeError) as error:
                fix = "check the path, or use `insert` for a new element"
                raise InvalidEdit(f"{key_of(resource)} has no {path}; {fix}") from error
    if key_of(result) != key_of(resource):
        raise InvalidEdit("a resource's type and id cannot be changed; use `remove` and `add`")
    return result


def _put(resource: Resource, path: str, value: Any, must_exist: bool) -> None:
    """Set the element at a path. A list of one item needs no index in the path."""
    *parents, last = [int(index) if index else name for index, name in _STEP.findall(path)] or [""]
    node: Any = resource
    for step in parents:
        node = _single_item(node, step, path)
        node = node[step] if must_exist or isinstance(step, int) else node.setdefault(step, {})
    node = _single_item(node, last, path)
    old = node[last] if must_exist else None
    if value is None:
        del node[last]
    elif isinstance(old, int | Decimal) and not isinstance(old, bool) and not isinstance(value, int | Decimal):
        raise InvalidEdit(f"{path} is a number, and {value!r} is not; write it as in 4.2")
    elif old is not None and any(isinstance(old, shape) != isinstance(value, shape) for shape in (dict, list)):
        raise InvalidEdit(f"{path} holds another kind of value; give one of the same shape, or a longer path")
    else:
        node[last] = str(value) if isinstance(old, str) else value


def _single_item(node: Any, step: str | int, path: str) -> Any:
    if isinstance(node, list) and isinstance(step, str) and len(node) > 1:
        raise InvalidEdit(f"{path} goes through a list of {len(node)}; say which, as in component[0]")
    return node[0] if isinstance(node, list) and isinstance(step, str) else node
