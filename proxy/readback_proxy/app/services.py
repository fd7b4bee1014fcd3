"""The parts that a sidecar and a hub both build on an open ledger."""

import asyncio
import contextlib
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Coroutine, Sequence
from functools import partial
from typing import Any

from readback_exporters import log as log_exporter
from readback_exporters import prometheus
from readback_exporters.prometheus import Metrics
from readback_exporters.sinks import MarkSink, Sink
from readback_proxy.base.errors import Problem
from readback_proxy.calibration.gauges import GaugeUpdater
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.ledger.maintenance.operations import Maintenance
from readback_proxy.ledger.queries import order_figures, overviews, traced_runs
from readback_proxy.ledger.storage.export_cursor import ExportCursor
from readback_proxy.ledger.storage.store import Store
from readback_proxy.ledger.storage.writer import WATCH_INTERVAL, Ledger
from readback_proxy.review.actions import Actions
from readback_proxy.review.locator import Locator
from readback_proxy.review.rechecks import Rechecks
from readback_rules.events import Entry

_REPORTED = frozenset((*prometheus.TYPES, *log_exporter.TYPES))
_GAP = "Records were lost within the last day, so findings may be missing. Ask the platform team."
_RECENT = 86400  # seconds for which the console tells of a gap
_FIGURES_COVER = 14 * 86400  # seconds; the alert rules rely on this
_FIGURES_EVERY = 60.0
_IDLE_FACTOR = 100  # sleep this many times as long as counting took, since a busy thread slows the event loop

Work = Callable[[], Coroutine[Any, Any, object]]
Unsettled = list[tuple[str, str, str, str, str, str, int]]

log = logging.getLogger("readback")


class Services(ABC):
    rechecks: Rechecks
    maintenance: Maintenance
    locator: Locator | None = None

    def __init__(
        self,
        stack: contextlib.AsyncExitStack,
        config: RuntimeConfig,
        store: Store,
        metrics: Metrics,
        sinks: Sequence[Sink],
    ) -> None:
        """The parts are closed as `stack` unwinds."""
        self._config, self._metrics, timeout = config, metrics, config.settings.ledger_timeout
        for sink in sinks:
            stack.push_async_callback(sink.close)
        self.store = store
        self.ledger = ledger = Ledger(
            store,
            timeout,
            on_commit=metrics.on_commit,
            on_reported=self._report,
            on_stored=self._on_stored,
            on_reopened=self._on_reopened,
        )
        stack.push_async_callback(ledger.close, 5 * timeout)
        # People's queries have a connection of their own, so that a slow one holds up no check.
        self._check_reader, self.reader = (stack.enter_context(store.reader()) for _ in range(2))
        for sink in sinks:
            if isinstance(sink, MarkSink):
                sink.read_marks = partial(traced_runs.marks_of, stack.enter_context(store.reader()))
                sink.on_dropped, sink.console = metrics.on_export_drop, config.settings.console_link
                metrics.on_export_drop(sink.name, 0)
        self.export_cursors: list[ExportCursor] = []
        self.work: list[Work] = [lambda: self.maintenance.log_heads(), ledger.watch, self._follow_suppressions]
        if metrics.calibration:
            self.work.append(GaugeUpdater(self.reader, config.settings.risk_scales(), metrics.calibration).work)
        if metrics.counts_events:
            self.work.append(self._update_order_figures)
        self.final_exports = contextlib.AsyncExitStack()  # unwinds after the last verdict, while the ledger is open
        self._first_name = ledger.name
        config.suppress(overviews.suppressions(self._check_reader, time.time()))

    def actions(self) -> Actions:
        return Actions(
            self._config.settings, (self.reader, self.maintenance), self._config, self.rechecks, self.locator
        )

    async def unsettled(self, but: Collection[str]) -> Unsettled:
        """The stored findings for which this process pages, except those whose ids are in `but`."""
        return await asyncio.to_thread(self.reader.unsettled_findings, but)

    async def count_orders(self) -> None:
        """Give the metrics the figures of recent orders. A scrape only reads them."""
        now, ledger = time.time(), self.ledger.name
        found = await asyncio.to_thread(order_figures.of_period, self.reader, now - _FIGURES_COVER, now + 1, now)
        agents = self._config.agents  # A stored name may be from before there was a list.
        listed = {
            who: one for who, one in found.items() if who == (agents.name_label(who[0]), agents.version_label(who[1]))
        }
        self._metrics.set_order_figures(ledger, listed)

    async def _update_order_figures(self) -> None:
        while True:
            took, began = 0.0, time.monotonic()
            with contextlib.suppress(Problem):  # a scrape already reports an unreadable ledger
                await self.count_orders()
                took = time.monotonic() - began
            await asyncio.sleep(max(_FIGURES_EVERY, _IDLE_FACTOR * took))

    async def _follow_suppressions(self) -> None:
        """When the ledger is replaced, drop the suppressions that it held, since nobody could end them any more."""
        read_from = self._first_name
        while True:
            await asyncio.sleep(WATCH_INTERVAL)
            if (name := self.ledger.name) != read_from:
                with contextlib.suppress(Problem):
                    self._config.suppress(
                        await asyncio.to_thread(overviews.suppressions, self._check_reader, time.time())
                    )
                    read_from = name

    def _report(self, entries: list[Entry]) -> None:
        for entry in entries:
            if entry.event.TYPE in _REPORTED:
                try:
                    self._metrics.export(entry)
                    log_exporter.export(entry)
                except Exception:
                    log.exception("an exporter failed on an event")

    @abstractmethod
    async def status(self) -> dict[str, Any]:
        """Return the body of `/api/v1/status`. It always has `pending`."""

    @abstractmethod
    def levels(self) -> dict[str, float]: ...

    def stored_levels(self) -> dict[str, float]:
        """Return the levels that take a query. This blocks."""
        return {}

    def caveat(self) -> str:
        """Return a warning for the console if findings may be missing from it."""
        has_gap = time.time() - self.store.last_gap < _RECENT
        return _GAP if has_gap else ""

    @abstractmethod
    def _on_stored(self, entries: list[Entry]) -> None: ...

    @abstractmethod
    def _on_reopened(self) -> None:
        """The ledger was replaced, or has become readable."""
