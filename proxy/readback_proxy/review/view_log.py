"""Records who saw which writes, findings and runs, in the console or through the API."""

import time
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import Any

from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.events import ReasonDetail, Viewed

SAME_VIEW = 600  # seconds in which seeing the same again is not recorded again
_MAX_REMEMBERED = 20_000
_NESTED = ("items", "first", "finding", "findings", "writes")  # the fields of the API's answers that hold further items


class Views:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._recorded: OrderedDict[int, float] = OrderedDict()

    async def record(self, who: ReasonDetail, address: str, page: str, subject: str, shown: Sequence[str]) -> None:
        """Only what is new to this viewer at this address is recorded, so that polling does not fill the ledger.

        `page`, `subject` and `shown` go into the envelope, and must be Readback's own words and ids.
        """
        new = [one for one in shown or [""] if self._is_new(hash((who.by, address, one)))]
        if new:
            self._ledger.append(
                Viewed(subject=f"seen-{subject}", page=page, shown=tuple(filter(None, new)), detail=who)
            )
            await self._ledger.durable()  # a failing ledger must not hide a finding, so the page is shown anyway

    def _is_new(self, view: int) -> bool:
        now = time.monotonic()
        if view in self._recorded and now - self._recorded[view] < SAME_VIEW:
            return False
        self._recorded[view] = now
        self._recorded.move_to_end(view)
        if len(self._recorded) > _MAX_REMEMBERED:
            self._recorded.popitem(last=False)
        return True


def shown_in(content: Any) -> Iterator[str]:
    """The ids of the writes, findings and runs in an answer of the API. Each of those has a field for its patient."""
    for item in content if isinstance(content, list) else [content]:
        if isinstance(item, dict):
            if "id" in item and ("patient" in item or "patients" in item):
                yield item["id"]
            for name in _NESTED:
                yield from shown_in(item.get(name))
