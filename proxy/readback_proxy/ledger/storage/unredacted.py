"""Keeps events as they were before credentials were removed from their links, so that a recheck can follow those.

They are in memory only. Overload policy: an event is forgotten after `LIFETIME` seconds, or past `MAX_BYTES`. A recheck
then works from the ledger's copy, as it does after a restart.
"""

import asyncio
from collections import OrderedDict

from readback_rules.events import Answered, Entry, Event, Finished, Judged, ReadEarlier, Requested

LIFETIME = 3600.0
MAX_BYTES = 16 * 2**20
_OVERHEAD = 2000  # bytes of Python objects for each event
_NEEDED_BY_CHECKS = (Requested, ReadEarlier, Answered, Finished, Judged)


class Unredacted:
    def __init__(self) -> None:
        self._events: OrderedDict[str, tuple[Event, int, asyncio.TimerHandle]] = OrderedDict()
        self._size = 0

    def keep(self, entry: Entry, size: int) -> None:
        if isinstance(entry.event, _NEEDED_BY_CHECKS) and size < MAX_BYTES // 2:
            timer = asyncio.get_running_loop().call_later(LIFETIME, self._forget, entry.id)
            self._events[entry.id] = entry.event, size + _OVERHEAD, timer
            self._size += size + _OVERHEAD
            while self._size > MAX_BYTES:
                self._forget(next(iter(self._events)))

    def restore(self, entries: list[Entry]) -> None:
        for entry in entries:
            if known := self._events.get(entry.id):
                entry.event = known[0]

    def erase(self, subjects: set[str]) -> None:
        for name in [name for name, (event, _, _) in self._events.items() if event.subject in subjects]:
            self._forget(name)

    def _forget(self, name: str) -> None:
        _, size, timer = self._events.pop(name)
        self._size -= size
        timer.cancel()
