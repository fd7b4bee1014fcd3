"""Keeps the calibration gauges up to date. A scrape only reads them."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING

from readback_exporters.calibration import MAX_SERIES, CalibrationGauges
from readback_proxy.base.errors import Problem
from readback_proxy.ledger.queries import risks
from readback_proxy.ledger.storage.reader import Reader
from readback_rules.risks.joining import LeftOut, Scored, join, labelled

if TYPE_CHECKING:
    from readback_rules.stats.scoring import Scores

INTERVAL = 30.0
MAX_EVENTS = 20_000
WINDOW = 1000  # only an agent's latest outcomes count, so that its alert ends once it has been fixed

_IDLE_FACTOR = 100  # sleep this many times as long as the work took, since a busy thread slows the event loop

log = logging.getLogger("readback.calibration")


class GaugeUpdater:
    def __init__(self, reader: Reader, scales: Mapping[str, str], gauges: CalibrationGauges) -> None:
        self._reader, self._scales, self._gauges = reader, scales, gauges
        self._notes: set[str] = set()

    async def work(self) -> None:
        measured_mark = (0, 0)
        while True:
            began = time.monotonic()
            try:
                if (mark := await asyncio.to_thread(risks.mark, self._reader)) != measured_mark:
                    self._gauges.set(*await asyncio.to_thread(self._measure))
                    measured_mark = mark
            except Problem:  # a scrape already reports an unreadable ledger
                began = time.monotonic()
            await asyncio.sleep(max(INTERVAL, _IDLE_FACTOR * (time.monotonic() - began)))

    def _measure(self) -> tuple[dict[tuple[str, str], "Scores"], dict[LeftOut, int]]:
        found = risks.read(self._reader, MAX_EVENTS)
        predictions, scales = labelled(found.predictions, self._scales)
        joined = join(predictions, found.outcomes, scales)
        for note in joined.notes[:MAX_SERIES]:
            if note not in self._notes:
                log.warning("the scale of an agent's risks is not set", extra={"note": note})
        self._notes = set(joined.notes)
        if not joined.rows:
            return {}, joined.left_out
        from readback_rules.stats.calibration import scores

        groups = defaultdict[tuple[str, str], list[Scored]](list)
        for row in joined.rows:
            groups[row.agent, row.outcome].append(row)
        largest = sorted(groups, key=lambda whose: (-len(groups[whose]), whose))[:MAX_SERIES]
        return {whose: scores(groups[whose][-WINDOW:]) for whose in largest}, joined.left_out
