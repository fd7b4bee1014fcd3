"""Notices when the wall clock is set, so that an event's age stays true. The times in the ledger are never changed."""

import logging
import math
import time
from collections import deque

from msgspec.structs import replace

from readback_rules.events import Entry

_LEAST = 1.0  # seconds
_REMEMBERED = 1000
_STEADY = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)  # a machine that slept has not jumped

log = logging.getLogger("readback.ledger")


class ClockSteps:
    def __init__(self) -> None:
        self.last = -math.inf  # on the monotonic clock
        self._offset = time.time() - time.clock_gettime(_STEADY)
        self._clock_steps: deque[tuple[int, float]] = deque(
            maxlen=_REMEMBERED
        )  # the last position before each, and its size

    def now(self, position: int) -> float:
        """The time of the event that follows this position."""
        began, now, ended = time.clock_gettime(_STEADY), time.time(), time.clock_gettime(_STEADY)
        if abs(jump := now - ended - self._offset) > _LEAST + ended - began:  # the process may be held up between them
            self._offset, self.last = self._offset + jump, time.monotonic()
            self._clock_steps.append((position, jump))
            log.warning("the clock has jumped", extra={"seconds": round(jump, 1)})
        return now

    def undone(self, entries: list[Entry]) -> list[Entry]:
        """With the times that they would have if the clock had always been as it is now."""
        if not self._clock_steps:
            return entries
        return [
            replace(entry, time=entry.time + sum(jump for last, jump in self._clock_steps if entry.position <= last))
            for entry in entries
        ]
