"""How a sidecar or a hub is doing, for `/api/v1/status` and `/metrics`."""

import asyncio
import contextlib
import shutil
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from readback_exporters.prometheus import Metrics
from readback_proxy.app.services import Services, Unsettled
from readback_proxy.base import overload
from readback_proxy.base.errors import Problem
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.ledger.storage import pending_findings
from readback_proxy.ledger.storage.database import Home
from readback_proxy.ledger.storage.reserve import Reserve

_READ_TIMEOUT = 5.0


class Health:
    def __init__(
        self,
        config: RuntimeConfig,
        services: Services | None,
        metrics: Metrics,
        levels: Callable[[], dict[str, float]] = dict,
    ) -> None:
        """`levels` gives those that need no ledger."""
        self._config, self._services, self._metrics, self._levels = config, services, metrics, levels
        self._overload_before = overload.counts.copy()
        self._stored: Unsettled | None = None  # as last read from the ledger

    async def status(self) -> dict[str, Any]:
        if (services := self._services) is None:
            return {"pending": 0, "mode": self._config.mode, "ledger_healthy": False}
        status = await services.status()
        if not await services.ledger.durable():  # a verdict shows in the API only once it is committed
            status["pending"] += services.ledger.uncommitted
        return status | {"ledger_healthy": bool(services.levels().get("ledger_healthy", services.ledger.healthy))}

    async def scrape(self, accept: str) -> tuple[bytes, str]:
        await self.measure()
        return self._metrics.render(accept)

    async def measure(self) -> None:
        config, services, now = self._config, self._services, time.time()
        ends = [suppression.expires for suppression in config.policy.suppressions if suppression.expires > now]
        levels = self._levels() | {
            "reload_successful": not config.last_problem,
            "suppressions": len(ends),
            "next_suppression_expiry_timestamp_seconds": min(ends, default=0),
            "ledger_healthy": False,
        }
        entries = list(services.ledger.unstored) if services else []
        waiting = await asyncio.to_thread(pending_findings.unsettled, entries) if entries else {}
        if services:
            levels |= await self._of_services(services, waiting)
        delays = (
            {export_cursor.name: export_cursor.delay for export_cursor in services.export_cursors} if services else {}
        )
        # Read the name after the counts: a new ledger's zero under the old ledger's name would end that one's pages.
        self._metrics.set_sidecar(services.ledger.name if services else "", config.is_quiet, delays)
        if self._stored is not None or waiting:
            self._metrics.set_unsettled([*(self._stored or ()), *waiting.values()])
        self._metrics.set_levels(config.mode, levels)
        self._metrics.set_overload(overload.counts - self._overload_before)

    async def _of_services(self, services: Services, waiting: Collection[str]) -> dict[str, float]:
        """`waiting` are the findings that are counted from memory."""
        ledger, reader, levels = services.ledger, services.reader, dict[str, float]()
        try:
            async with asyncio.timeout(_READ_TIMEOUT):
                levels |= await asyncio.to_thread(_of_disk, reader.home)
                levels |= await asyncio.to_thread(services.stored_levels)
                self._stored = await services.unsettled(but=waiting)
                size, oldest = await asyncio.to_thread(lambda: (reader.size(), reader.time_at(0)))
            levels |= {
                "ledger_healthy": ledger.healthy,
                "ledger_size_bytes": size,
                "ledger_oldest_event_timestamp_seconds": oldest,
            }
        except (Problem, TimeoutError):
            pass  # which the scrape reports, as an unhealthy ledger. Stored findings keep their last counts
        return {
            "ledger_position": ledger.committed,
            "ledger_uncommitted_events": ledger.uncommitted,
            "ledger_failures_total": ledger.failures,
            "ledger_dropped_events_total": ledger.dropped,
            "ledger_last_gap_timestamp_seconds": services.store.last_gap,
            **levels,
            **services.levels(),
        }


def _of_disk(home: Home) -> dict[str, float]:
    with contextlib.suppress(OSError):
        if isinstance(home, Path):
            disk = shutil.disk_usage(home)
            return {
                "ledger_disk_free_bytes": disk.free,
                "ledger_disk_size_bytes": disk.total,
                "ledger_reserve_bytes": Reserve(home).size,
            }
    return {}
