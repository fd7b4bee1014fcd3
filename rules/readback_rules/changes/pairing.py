"""Pairs the items of two lists whose order means nothing."""

import functools
import itertools
from collections.abc import Callable, Iterator


def pair(
    left: int, right: int, distance: Callable[[int, int], int], settled: dict[int, int] | None = None
) -> dict[int, int]:
    """Map indexes on the left to distinct indexes on the right: as many as possible at distance 0, then the nearest.

    Taking the first match is not enough. An item with few fields matches many others, and may take the only match of a
    more specific item. So an earlier pairing is moved if that makes room (Kuhn's augmenting paths).
    """
    measure = functools.cache(distance)
    partners = dict(settled or {})
    reserved = set(partners.values())
    owners: dict[int, int] = {}

    def candidates(i: int) -> Iterator[int]:
        start = min(i, right)  # lists mostly keep their order
        return (j for j in itertools.chain(range(start, right), range(start)) if j not in reserved)

    def assign(i: int, visited: set[int]) -> bool:
        for j in candidates(i):
            if j not in visited and measure(i, j) == 0:
                visited.add(j)
                if j not in owners or assign(owners[j], visited):
                    owners[j] = i
                    return True
        return False

    unassigned = [i for i in range(left) if i not in partners and not assign(i, set())]
    rest = sorted((measure(i, j), abs(i - j), i, j) for i in unassigned for j in candidates(i) if j not in owners)
    partners.update({i: j for j, i in owners.items()})
    for _, _, i, j in rest:
        if i not in partners and j not in owners:
            partners[i], owners[j] = j, i
    return partners
