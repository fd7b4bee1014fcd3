"""How the proxy is doing, for `/api/v1/status` and `/metrics`."""

import asyncio
import time
from typing import Any

from readback_exporters.prometheus import Metrics
from readback_proxy.books import Books
from readback_proxy.credentials.own import Own
from readback_proxy.errors import Problem
from readback_proxy.live import Live
from readback_proxy.relay.server import Relay

_READ_PATIENCE = 5.0


class Health:
    def __init__(self, live: Live, books: Books | None, relay: Relay, own: Own[Any] | None, metrics: Metrics) -> None:
        self._live, self._books, self._relay, self._own, self._metrics = live, books, relay, own, metrics

    async def status(self) -> dict[str, Any]:
        books, pending = self._books, self._books.pending if self._books else 0
        if books and not await books.ledger.durable():  # a verdict shows in the API only once it is committed
            pending += books.ledger.uncommitted
        return {"pending": pending, "mode": self._live.mode, "ledger_healthy": bool(books and books.ledger.healthy)}

    async def scrape(self, accept: str) -> tuple[bytes, str]:
        await self.measure()
        return self._metrics.render(accept)

    async def measure(self) -> None:
        live, books, now = self._live, self._books, time.time()
        delays = {outlet.name: outlet.delay for outlet in books.outlets} if books else {}
        self._metrics.set_sidecar(books.ledger.name if books else "", live.is_quiet, delays)
        ends = [suppression.expires for suppression in live.policy.suppressions if suppression.expires > now]
        levels: dict[str, float] = {
            "requests_in_flight": self._relay.in_flight,
            "reload_successful": not live.last_problem,
            "credential_healthy": self._own is None or self._own.is_healthy,
            "suppressions": len(ends),
            "next_suppression_expiry_timestamp_seconds": min(ends, default=0),
            "ledger_healthy": False,
        }
        if self._books:
            levels |= await self._of_books(self._books)
        self._metrics.set_levels(live.mode, levels)

    async def _of_books(self, books: Books) -> dict[str, float]:
        ledger, reader, levels = books.ledger, books.reader, {}
        try:
            async with asyncio.timeout(_READ_PATIENCE):
                await books.follower.catch_up()
                found, size, oldest = await asyncio.to_thread(
                    lambda: (reader.unsettled_findings(), reader.size(), reader.time_at(0))
                )
            self._metrics.set_unsettled(found)
            levels = {
                "ledger_healthy": ledger.healthy,
                "ledger_size_bytes": size,
                "ledger_oldest_event_timestamp_seconds": oldest,
            }
        except (Problem, TimeoutError):
            pass  # which the scrape reports, as an unhealthy ledger. Open findings keep their last values
        return levels | {
            "pending_checks": books.checker.pending,
            "open_runs": books.runs.open,
            "mirror_queue": books.mirror.pending if books.mirror else 0,
            "mirror_stopped": bool(books.mirror and books.mirror.is_stopped),
            "ledger_position": ledger.committed,
            "ledger_uncommitted_events": ledger.uncommitted,
            "ledger_failures": ledger.failures,
            "ledger_dropped_events": ledger.dropped,
        }
