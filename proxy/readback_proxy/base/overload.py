"""Counts what was lost to a full queue or another cap, for `readback_overload_total`, and logs it.

The counts are global to the process, like the log, so that any part can report without being wired to the metrics.
"""

import logging
import math
import time
from collections import Counter

from readback_exporters.prometheus import Cap

_LOG_INTERVAL = 60.0  # seconds between two lines about one cap

log = logging.getLogger("readback")
counts = Counter[Cap]()
_logged: dict[Cap, float] = {}


def count(cap: Cap, times: int = 1) -> None:
    if not times:
        return
    counts[cap] += times
    if (now := time.monotonic()) - _logged.get(cap, -math.inf) > _LOG_INTERVAL:
        _logged[cap] = now
        log.warning("a cap was reached", extra={"cap": cap})
