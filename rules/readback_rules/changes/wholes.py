"""Finds the whole element that a difference lies in, such as a concept, a quantity or a timing, on each side.

A difference is a leaf of JSON, and its path counts a list's items as one side has them. The other side may have them
in another order, so an element is taken only if it holds the values that the differences give.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from readback_rules.events import Difference
from readback_rules.fhir.bodies import Resource, as_list

Path = tuple[str | int, ...]

_MAX_ITEMS = 50  # of a list that may have been reordered
# A person reads an element with one of these fields as one thing.
_FIELDS_OF_A_WHOLE = {"coding", "concept", "reference", "repeat", "value", "low", "high", "numerator", "contentType"}
_CHOICE = re.compile(
    r"(?<=[a-z])(Age|Attachment|Boolean|CodeableConcept|DateTime|Duration|Integer|Period|Quantity|Range|Ratio"
    r"|Reference|String|Timing)$"
)


class Leaf(NamedTuple):
    """One side of a difference."""

    path: Path  # from the whole element
    value: Any
    other: Any  # the value on the other side


def steps(path: str) -> Path:
    return tuple(name or int(index) for index, name in re.findall(r"\[(\d{1,9})\]|([^.\[]+)", path))


def stem(name: str) -> str:
    """Return the name of a choice element without its type, as `rate` for `rateRatio`."""
    return _CHOICE.sub("", name)


def around(difference: Difference, sent: Resource | None, stored: Resource | None) -> Path:
    """Return the path of the outermost whole around a difference. An item that only one side has is in its list."""
    path = steps(difference.path)
    start = max((n for n, step in enumerate(path) if str(step).lower().endswith("extension")), default=0)
    for end in range(start + 1, len(path)):
        if any(_is_whole(next(_at(side, path[:end]), None)) for side in (sent, stored)):
            return path[:end]
    is_lone_item = path and isinstance(path[-1], int) and None in (difference.sent, difference.stored)
    return path[:-1] if is_lone_item else path


def find(resource: Resource | None, path: Path, leaves: Sequence[Leaf], other: Resource | None) -> Any:
    """Return the element at a path that has these leaves, or None. One that `other` has unchanged is tried last."""
    nodes = list(_at(resource, path))
    if len(path) == 1 and str(path[0]).startswith("medication"):  # A difference in a contained drug has this path.
        nodes += _at(resource, ("contained", 0, "code"))
    fitting = [node for node in nodes if all(_has(node, leaf) for leaf in leaves)]
    unchanged = list(_at(other, path)) if len(fitting) > 1 else []
    return min(fitting, key=lambda node: node in unchanged, default=None)


def in_place_of(resource: Resource | None, path: Path) -> Any:
    """Return what a resource has in place of an element that it lacks: the same choice with another type."""
    parents = list(_at(resource, path[:-1]))
    if not path or len(parents) != 1 or not isinstance(parent := parents[0], dict):
        return None
    name = str(path[-1])
    others = (value for field, value in parent.items() if field != name and stem(field) == stem(name))
    return next(others, parent.get("component") if stem(name) == "value" else None)


def _is_whole(node: Any) -> bool:
    if not isinstance(node, dict) or "resourceType" in node:
        return False
    return bool(node.keys() & _FIELDS_OF_A_WHOLE)


def _at(node: Any, path: Path) -> Iterator[Any]:
    """Yield what a path may lead to if lists were reordered, beginning with what it leads to if they were not."""
    found = [] if node is None else [node]
    for step in path:
        if isinstance(step, int):
            lists = map(as_list, found)
            items = (itertools.chain(one[step : step + 1], one[:step], one[step + 1 :]) for one in lists)
            found = list(itertools.islice(itertools.chain.from_iterable(items), _MAX_ITEMS))
        else:
            found = [one[step] for one in found if isinstance(one, dict) and one.get(step) is not None]
    return iter(found)


def _has(node: Any, leaf: Leaf) -> bool:
    held = list(_at(node, leaf.path))
    if leaf.value is not None:
        return leaf.value in held
    return leaf.other not in held if any(isinstance(step, int) for step in leaf.path) else not held
