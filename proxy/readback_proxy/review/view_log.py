"""Records who saw which writes, orders, findings and runs, in the console or through the API."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.bounded_map import BoundedMap
from readback_rules.events import ReasonDetail, Viewed

_REPEAT_SECONDS = 600  # a repeat view within this time is not recorded again
_MAX_REMEMBERED = 20_000
# The fields of the API's answers that hold further items.
_NESTED = ("items", "first", "finding", "findings", "writes", "order", "orders")


class ViewLog:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._recorded_at = BoundedMap[int, float](_MAX_REMEMBERED)

    async def record(self, who: ReasonDetail, address: str, page: str, subject: str, shown: Sequence[str]) -> None:
        """Record only what is new to this viewer at this address, so that polling does not fill the ledger.

        `page`, `subject` and `shown` survive an erasure, so they must be Readback's own words and ids.
        """
        new = [one for one in shown or [""] if self._is_new(hash((who.by, address, one)))]
        if new:
            ids = tuple(filter(None, new))
            self._ledger.append(Viewed(subject=f"seen-{subject}", page=page, shown=ids, detail=who))
            await self._ledger.durable()  # a failing ledger must not hide a finding, so the page is shown anyway

    def _is_new(self, view: int) -> bool:
        now = time.monotonic()
        if view in self._recorded_at and now - self._recorded_at[view] < _REPEAT_SECONDS:
            return False
        self._recorded_at[view] = now
        return True


def shown_in(content: Any) -> Iterator[str]:
    """Yield the ids of the writes, orders, findings and runs in an API answer: the items that have a patient field."""
    for item in content if isinstance(content, list) else [content]:
        if isinstance(item, dict):
            if "id" in item and ("patient" in item or "patients" in item):
                yield item["id"]
            for name in _NESTED:
                yield from shown_in(item.get(name))
