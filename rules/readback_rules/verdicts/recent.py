"""What the last minutes' writes put in the record: whose each resource is, and which orders are live.

Both are bounded. Past `CAPACITY`, which is about 40 writes a second for the whole window, the oldest go early.
"""

from collections import OrderedDict
from typing import NamedTuple

from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.orders import fingerprints
from readback_rules.fhir.resources import key_of

WINDOW = 600.0
CAPACITY = 25_000
MAX_TWINS = 4


class Order(NamedTuple):
    key: str
    write: str
    at: float


class Recent:
    def __init__(self) -> None:
        self._credits: OrderedDict[str, str] = OrderedDict()
        self._orders: OrderedDict[bytes, tuple[Order, ...]] = OrderedDict()

    def claim(self, key: str, write: str, keep: bool = True) -> bool:
        """Credit a resource or version to a write, unless it is another's."""
        owner = self._credits.setdefault(key, write) if keep else self._credits.get(key, write)
        if len(self._credits) > CAPACITY:
            self._credits.popitem(last=False)
        return owner == write

    def place(self, stored: Resource, write: str, at: float) -> list[Order]:
        """Note what a write stored, and give the same orders that other resources held within the window."""
        order = Order(key_of(stored), write, at)
        twins: dict[str, Order] = {}
        for fingerprint in fingerprints(stored):
            others = [o for o in self._orders.pop(fingerprint, ()) if o.key != order.key and abs(at - o.at) <= WINDOW]
            del others[1 : 1 - MAX_TWINS]  # the first names the finding, and the latest are likeliest to be live
            twins.update({other.key: other for other in others})
            self._orders[fingerprint] = (*others, order)
        while self._orders and (len(self._orders) > CAPACITY or next(iter(self._orders.values()))[-1].at < at - WINDOW):
            self._orders.popitem(last=False)
        return list(twins.values())
