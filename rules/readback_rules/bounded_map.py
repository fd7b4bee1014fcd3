"""A map that cannot grow without limit. Everything that Readback remembers by key in memory uses it."""

from collections import OrderedDict
from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class BoundedMap(OrderedDict[K, V]):
    """Setting a key makes it the newest. Past `limit` keys, the oldest is dropped and handed to `on_drop`."""

    def __init__(self, limit: int, on_drop: Callable[[K, V], object] | None = None) -> None:
        super().__init__()
        self._limit, self._on_drop = limit, on_drop

    def __setitem__(self, key: K, value: V) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > self._limit:
            dropped = self.popitem(last=False)
            if self._on_drop:
                self._on_drop(*dropped)
