"""Remembers what the taps saw, so that a trace which tells of the same calls and texts does not count them again.

Overload policy: past `CAPACITY` different calls and texts, the oldest is forgotten.
"""

import time
from collections.abc import Callable
from typing import NamedTuple

from readback_rules.bounded_map import BoundedMap

CAPACITY = 50_000
_MAX_ALIKE = 50


class Sighting(NamedTuple):
    at: float
    run: str  # its id, so that nothing here outlives an erasure
    unique_key: str = ""  # of a call that has an id of its own


class Sightings:
    def __init__(self) -> None:
        self._by_digest: BoundedMap[str, list[Sighting]] = BoundedMap(CAPACITY)

    def add(self, digest: str, run: str, unique_key: str = "") -> None:
        alike = self._by_digest.get(digest, [])[-_MAX_ALIKE:]
        self._by_digest[digest] = [*alike, Sighting(time.time(), run, unique_key)]

    def take(self, digest: str, at: float, fits: Callable[[Sighting], bool]) -> Sighting | None:
        """Return the nearest in time that fits, and forget it, since a repeat in a trace needs one of its own."""
        alike = self._by_digest.get(digest, [])
        if found := min(filter(fits, alike), key=lambda one: abs(one.at - at), default=None):
            alike.remove(found)
        return found
