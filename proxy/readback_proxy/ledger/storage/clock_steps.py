"""Notices when the wall clock is set, so that events' ages stay true. The times in the ledger are never changed."""

import logging
import math
import time
from collections import deque

from msgspec.structs import replace

from readback_rules.events import Entry

_MIN_STEP = 1.0  # seconds
_MAX_STEPS = 1000
_STEADY = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)  # it counts sleep, so waking up is no step

log = logging.getLogger("readback.ledger")


class ClockSteps:
    def __init__(self) -> None:
        self.last = -math.inf  # when the last step was noticed, on the monotonic clock
        self._offset = time.time() - time.clock_gettime(_STEADY)
        self._steps = deque[tuple[int, float]](maxlen=_MAX_STEPS)  # the last position before each, and its seconds

    def now(self, position: int) -> float:
        """Return the time for the event after this position, and note whether the clock was set since the last."""
        began, now, ended = time.clock_gettime(_STEADY), time.time(), time.clock_gettime(_STEADY)
        # Allow for a pause of the process between the three readings.
        if abs(step := now - ended - self._offset) > _MIN_STEP + ended - began:
            self._offset, self.last = self._offset + step, time.monotonic()
            self._steps.append((position, step))
            log.warning("the clock has jumped", extra={"seconds": round(step, 1)})
        return now

    def adjusted(self, entries: list[Entry]) -> list[Entry]:
        """Return entries with the times that they would have if the clock had always been set as it is now."""
        if not self._steps:
            return entries
        return [
            replace(entry, time=entry.time + sum(step for last, step in self._steps if entry.position <= last))
            for entry in entries
        ]
