"""What the last minutes' writes put in the record: whose each resource is, and which orders are live.

All of it is bounded. Past `CAPACITY`, which is about 40 writes a second for the whole window, the oldest go early.
"""

from collections import OrderedDict
from collections.abc import Collection
from typing import NamedTuple

from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, meanings, what_is_ordered
from readback_rules.orders.equivalence import conflict, fingerprints

WINDOW = 600.0
CAPACITY = 25_000
MAX_DUPLICATES = 4


class Order(NamedTuple):
    key: str
    write: str
    at: float
    codes: frozenset[str] | None  # if it has several


class Recent:
    def __init__(self) -> None:
        self.forgotten = 0  # orders that went early
        self.unaimed_deletes: dict[str, float] = {}  # by type, when a delete last ended whose matches are not known
        self._attributions: OrderedDict[str, str] = OrderedDict()
        self._orders: OrderedDict[bytes, tuple[Order, ...]] = OrderedDict()
        self._touched: OrderedDict[str, None] = OrderedDict()  # those that are not yet in `_changed`
        self._changed: OrderedDict[str, list[bytes]] = OrderedDict()  # the fingerprints that a change left

    def attribute(self, key: str, write: str, keep: bool = True) -> bool:
        """Credit a resource or version to a write, unless it is another's."""
        owner = self._attributions.setdefault(key, write) if keep else self._attributions.get(key, write)
        if len(self._attributions) > CAPACITY:
            self._attributions.popitem(last=False)
        return owner == write

    def release(self, key: str, write: str) -> None:
        """A server may give the id or version of a write that it lost to the next."""
        if self._attributions.get(key) == write:
            del self._attributions[key]

    def change(self, key: str, stored: Resource | None) -> None:
        """Note what an update, patch or delete left of a resource."""
        self._touched.pop(key, None)
        self._changed[key] = fingerprints(stored) if stored else []
        self._changed.move_to_end(key)
        if len(self._changed) > CAPACITY:
            self._changed.popitem(last=False)

    def touch(self, key: str) -> None:
        """Note that an update, patch or delete may have changed a resource, though no read has shown that yet."""
        self._touched[key] = None
        self._touched.move_to_end(key)
        if len(self._touched) > CAPACITY:
            self._touched.popitem(last=False)

    def was_touched(self, key: str) -> bool:
        return key in self._touched or key in self._changed

    def may_be_deleted(self, key: str) -> bool:
        """Whether a write is known to have changed this resource, and left no live order."""
        return self._changed.get(key) == []

    def may_hold(self, key: str, prints: Collection[bytes]) -> bool:
        """False if a write is known to have stopped this order, or made it another."""
        return key not in self._changed or any(left in prints for left in self._changed[key])

    def place(self, stored: Resource, write: str, at: float) -> list[Order]:
        """Note what a write stored, and give the same orders that other resources held within the window."""
        prints = fingerprints(stored)
        order = Order(key_of(stored), write, at, meanings(what_is_ordered(stored)) if len(prints) > 1 else None)
        duplicates: dict[str, Order] = {}
        for fingerprint in prints:
            others = [o for o in self._orders.pop(fingerprint, ()) if o.key != order.key and abs(at - o.at) <= WINDOW]
            others = [other for other in others if self.may_hold(other.key, prints)]
            del others[1 : 1 - MAX_DUPLICATES]  # the first names the finding, and the latest are likeliest to be live
            duplicates.update({other.key: other for other in others})
            self._orders[fingerprint] = (*others, order)
        while self._orders and (len(self._orders) > CAPACITY or next(iter(self._orders.values()))[-1].at < at - WINDOW):
            self.forgotten += self._orders.popitem(last=False)[1][-1].at >= at - WINDOW
        return [
            duplicate
            for duplicate in duplicates.values()
            if not (duplicate.codes and order.codes and conflict(duplicate.codes, order.codes))
        ]
