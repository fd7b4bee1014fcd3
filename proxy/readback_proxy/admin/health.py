"""How a sidecar or a hub is doing, for `/api/v1/status` and `/metrics`."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from readback_exporters.prometheus import Metrics
from readback_proxy import overload
from readback_proxy.books import Books
from readback_proxy.errors import Problem
from readback_proxy.live import Live

_READ_PATIENCE = 5.0


class Health:
    def __init__(
        self, live: Live, books: Books | None, metrics: Metrics, levels: Callable[[], dict[str, float]] = dict
    ) -> None:
        """`levels` gives those that need no ledger."""
        self._live, self._books, self._metrics, self._levels = live, books, metrics, levels
        self._overload_before = overload.counts.copy()

    async def status(self) -> dict[str, Any]:
        if (books := self._books) is None:
            return {"pending": 0, "mode": self._live.mode, "ledger_healthy": False}
        status = await books.status()
        if not await books.ledger.durable():  # a verdict shows in the API only once it is committed
            status["pending"] += books.ledger.uncommitted
        return status | {"ledger_healthy": bool(books.levels().get("ledger_healthy", books.ledger.healthy))}

    async def scrape(self, accept: str) -> tuple[bytes, str]:
        await self.measure()
        return self._metrics.render(accept)

    async def measure(self) -> None:
        live, books, now = self._live, self._books, time.time()
        delays = {outlet.name: outlet.delay for outlet in books.outlets} if books else {}
        self._metrics.set_sidecar(books.ledger.name if books else "", live.is_quiet, delays)
        ends = [suppression.expires for suppression in live.policy.suppressions if suppression.expires > now]
        levels = self._levels() | {
            "reload_successful": not live.last_problem,
            "suppressions": len(ends),
            "next_suppression_expiry_timestamp_seconds": min(ends, default=0),
            "ledger_healthy": False,
        }
        if self._books:
            levels |= await self._of_books(self._books)
        self._metrics.set_levels(live.mode, levels)
        self._metrics.set_overload(overload.counts - self._overload_before)

    async def _of_books(self, books: Books) -> dict[str, float]:
        ledger, reader, levels = books.ledger, books.reader, {}
        try:
            async with asyncio.timeout(_READ_PATIENCE):
                self._metrics.set_unsettled(await books.unsettled())
                size, oldest = await asyncio.to_thread(lambda: (reader.size(), reader.time_at(0)))
            levels = {
                "ledger_healthy": ledger.healthy,
                "ledger_size_bytes": size,
                "ledger_oldest_event_timestamp_seconds": oldest,
            }
        except (Problem, TimeoutError):
            pass  # which the scrape reports, as an unhealthy ledger. Open findings keep their last values
        return {
            "ledger_position": ledger.committed,
            "ledger_uncommitted_events": ledger.uncommitted,
            "ledger_failures_total": ledger.failures,
            "ledger_dropped_events_total": ledger.dropped,
            **levels,
            **books.levels(),
        }
