"""Remembers what the last minutes' writes put in the record: which write made each resource, and the live orders.

All of it is bounded. Past `CAPACITY`, which is about 40 writes a second for the whole window, the oldest are dropped.
"""

from collections import OrderedDict
from collections.abc import Collection
from typing import NamedTuple

from readback_rules.bounded_map import BoundedMap
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, meanings, what_is_ordered
from readback_rules.orders.equivalence import conflict, fingerprints
from readback_rules.verdicts.case import Owner

WINDOW = 600.0
CAPACITY = 25_000
MAX_DUPLICATES = 4


class RecentOrder(NamedTuple):
    key: str
    write: str
    at: float
    codes: frozenset[str] | None  # what is ordered, if the order has several codes


class RecentWrites:
    def __init__(self) -> None:
        self.forgotten = 0  # This counts the orders that were dropped within their window.
        # For each resource type, this is when a conditional delete last ended whose matches are not known.
        self.deletes_of_unknown_resources: dict[str, float] = {}
        self._attributions = BoundedMap[str, Owner](CAPACITY)  # the write that made each resource or version
        self._orders: OrderedDict[bytes, tuple[RecentOrder, ...]] = OrderedDict()  # by fingerprint, the oldest first
        self._changed = BoundedMap[str, list[bytes]](CAPACITY)  # the fingerprints of each resource after a change
        self._touched = BoundedMap[str, None](CAPACITY)  # the resources whose change no read has shown yet

    def attribute(self, key: str, write: str, run: str | None = None) -> bool:
        """Attribute a resource or version to a write, or return False if it is another's."""
        return self._attributions.setdefault(key, Owner(write, run)).write == write

    def other_owner(self, key: str, write: str) -> Owner | None:
        """Return the write to which a resource or version is attributed, unless it is this one."""
        owner = self._attributions.get(key)
        return owner if owner and owner.write != write else None

    def release(self, key: str, write: str) -> None:
        if not self.other_owner(key, write):
            self._attributions.pop(key, None)

    def reattribute(self, key: str, write: str, owner: str) -> None:
        self.release(key, write)
        self.attribute(key, owner)

    def change(self, key: str, stored: Resource | None) -> None:
        """Note what an update, patch or delete left of a resource."""
        self._touched.pop(key, None)
        self._changed[key] = fingerprints(stored) if stored else []

    def touch(self, key: str) -> None:
        """Note that an update, patch or delete may have changed a resource, though no read has shown that yet."""
        self._touched[key] = None

    def was_touched(self, key: str) -> bool:
        return key in self._touched or key in self._changed

    def may_be_deleted(self, key: str) -> bool:
        """Whether a write is known to have changed this resource, and left no live order."""
        return self._changed.get(key) == []

    def may_hold(self, key: str, prints: Collection[bytes]) -> bool:
        """Return False if a write is known to have stopped this order, or changed it into a different one."""
        return key not in self._changed or any(left in prints for left in self._changed[key])

    def place(self, stored: Resource, write: str, at: float) -> list[RecentOrder]:
        """Note the order that a write stored, and return the equivalent orders that were stored within the window."""
        prints = fingerprints(stored)
        order = RecentOrder(key_of(stored), write, at, meanings(what_is_ordered(stored)) if len(prints) > 1 else None)
        equivalents: dict[str, RecentOrder] = {}
        for fingerprint in prints:
            others = [o for o in self._orders.pop(fingerprint, ()) if o.key != order.key and abs(at - o.at) <= WINDOW]
            others = [other for other in others if self.may_hold(other.key, prints)]
            # Keep the first, which names the finding, and the latest, which are the likeliest to be live.
            del others[1 : 1 - MAX_DUPLICATES]
            equivalents.update({other.key: other for other in others})
            self._orders[fingerprint] = (*others, order)
        self._forget_orders(before=at - WINDOW)
        return [o for o in equivalents.values() if not (o.codes and order.codes and conflict(o.codes, order.codes))]

    def _forget_orders(self, before: float) -> None:
        while self._orders:
            is_expired = next(iter(self._orders.values()))[-1].at < before
            if not is_expired and len(self._orders) <= CAPACITY:
                return
            self._orders.popitem(last=False)
            self.forgotten += not is_expired
