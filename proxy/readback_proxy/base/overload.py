"""Counts what a full queue or a cap has cost, for `readback_overload_total`, and says so in the log.

Like the log, the count belongs to the process, so a part needs no wiring to be heard.
"""

import logging
import math
import time
from collections import Counter

from readback_exporters.prometheus import Cap

_QUIET = 60.0  # seconds between two lines about one cap

log = logging.getLogger("readback")
counts = Counter[Cap]()
_logged: dict[Cap, float] = {}


def count(cap: Cap, times: int = 1) -> None:
    if not times:
        return
    counts[cap] += times
    if (now := time.monotonic()) - _logged.get(cap, -math.inf) > _QUIET:
        _logged[cap] = now
        log.warning("a cap was reached", extra={"cap": cap})
