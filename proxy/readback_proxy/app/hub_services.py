"""The parts of a hub, and their work in the background."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Sequence
from typing import Any

from readback_exporters.prometheus import Metrics
from readback_exporters.sinks import Sink
from readback_proxy.app.services import Services
from readback_proxy.base.errors import Problem
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.fleet.hub_follower import HubFollower
from readback_proxy.fleet.leader import Leader
from readback_proxy.fleet.membership import SILENT_COUNTED_FOR, Membership, StreamState
from readback_proxy.fleet.protocol import HEARTBEAT, Channel
from readback_proxy.fleet.redis_errors import REDIS_ERRORS
from readback_proxy.fleet.rpc_client import RpcClient
from readback_proxy.fleet.worker import StreamWorker
from readback_proxy.ledger.hub import sidecars
from readback_proxy.ledger.hub.leader_lock import LeaderLock
from readback_proxy.ledger.maintenance.operations import Maintenance
from readback_proxy.ledger.queries import overviews
from readback_proxy.ledger.storage.store import Store
from readback_proxy.workflows import watcher
from readback_rules.events import Entry, Skipped

_TICK = 0.25
_MAX_READ = 30_000  # milliseconds between polling the stream and reading the membership
_BEHIND = 30.0  # seconds

log = logging.getLogger("readback.fleet")


class HubServices(Services):
    def __init__(
        self,
        stack: contextlib.AsyncExitStack,
        config: RuntimeConfig,
        store: Store,
        metrics: Metrics,
        sinks: Sequence[Sink],
        channel: Channel,
    ) -> None:
        store.cursor(watcher.CURSOR)  # before anything is stored
        self._cursors = [sidecars.LEADER, *(sink.name for sink in sinks)]
        self._followed_to = min(store.cursor(name, 0 if name == sidecars.LEADER else None) for name in self._cursors)
        super().__init__(stack, config, store, metrics, sinks)
        self._sinks, self._stream, self._missing = sinks, StreamState(channel), 0
        # A connection of its own, so that storing events never waits for the leader's slow queries.
        self._quick = stack.enter_context(store.reader())
        self.worker = StreamWorker(config, channel, self.ledger, self._quick, metrics.on_set_aside)
        self._rpc_client = RpcClient(self.ledger, self._check_reader)
        self._follower = HubFollower(config, self.ledger, self._check_reader, self._rpc_client, lambda: self.membership)
        self.rechecks = self._follower
        self.locator = self._rpc_client if config.settings.locate_patients else None
        self.membership = self._read_membership()
        self.leader: Leader | None = None
        self._lead, self._leading = LeaderLock(store.home), list[asyncio.Task[None]]()
        self.maintenance = Maintenance(self.ledger, self.reader, lambda: self._followed_to)
        self.work += [self.worker.work, self._follow_membership, self._contend_for_leadership, self._rpc_client.work]
        stack.callback(self._lead.close)
        stack.push_async_callback(self._stop)

    async def status(self) -> dict[str, Any]:
        """Wait for each live sidecar's next heartbeat, so that the status covers all that they had recorded."""
        try:
            moment, deadline = await self._stream.mark(), time.monotonic() + 4 * HEARTBEAT
        except REDIS_ERRORS:
            return {"pending": 1, "redis_healthy": False, "sidecars": len(self.membership.live)}
        while not (is_whole := _covers(self.membership, moment)) and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        live, unjudged = self.membership.live, await asyncio.to_thread(sidecars.unjudged, self.reader)
        if self.leader and self.leader.watcher:
            unjudged += await self.leader.watcher.try_to_catch_up()
        pending = unjudged + (not is_whole) + sum(one.heartbeat.pending for one in live)
        return {"pending": pending, "redis_healthy": True, "sidecars": len(live)}

    def levels(self) -> dict[str, float]:
        membership, stream, worker = self.membership, self._stream, self.worker
        self._metrics.set_sidecars(len(membership.live), len(membership.silent(SILENT_COUNTED_FOR)))
        return {
            "hub_leader": self.leader is not None,
            "hub_waiting": self.leader.waiting if self.leader else 0,
            "hub_redis_healthy": not stream.has_failed,
            "hub_backlog_entries": stream.backlog,
            "hub_lag_seconds": stream.lag,
            "hub_gaps": len(membership.with_gaps()),
            "hub_stored_events_total": worker.stored,
            "hub_repeated_events_total": worker.repeated,
            "hub_taken_over_entries_total": worker.taken_over,
            "hub_missing_events_total": self._missing,
        } | ({} if worker.is_storing else {"ledger_healthy": False})

    def caveat(self) -> str:
        if self._stream.has_failed or self._stream.lag > _BEHIND or self.membership.with_gaps():
            return "Some orders have not reached this hub, so findings may be missing. Tell the platform team."
        is_unchecked = any(one.heartbeat.mode == "passthrough" for one in self.membership.live)
        if is_unchecked:
            return "A sidecar is in passthrough mode. Its orders are neither recorded nor checked."
        if self.membership.has_servers_of_one_name:
            return "Two FHIR servers share a name, so a patient's list may hold another's. Tell the platform team."
        return super().caveat()

    def _on_reopened(self) -> None:
        """Nothing to do: a hub reads its cursors from the ledger on every tick."""

    def _on_stored(self, entries: list[Entry]) -> None:
        for entry in entries:
            if isinstance(event := entry.event, Skipped):
                self._missing += (count := event.head.sequence - event.after)
                log.error("events of a sidecar were given up", extra={"origin": event.subject, "count": count})
            elif self.locator and entry.origin == self.ledger.origin:  # a sidecar locates what it raises
                self.locator.consider(entry)

    def _read_membership(self) -> Membership:
        reader, stream = self._quick, self._stream
        found = sidecars.active(reader, stream.now - SILENT_COUNTED_FOR), sidecars.gaps(reader), reader.last_position()
        return Membership(*found, sidecars.heard(reader, stream.now + _MAX_READ), stream.read_to, stream.since)

    async def _follow_membership(self) -> None:
        reader, stream, failures = self._quick, self._stream, 0

        def read() -> tuple[Membership, list[Entry], int]:
            return (
                self._read_membership(),
                overviews.suppressions(reader, time.time()),
                sidecars.slowest(reader, self._cursors),
            )

        while True:
            await stream.poll(self.worker.failures + failures)
            try:
                self.membership, in_force, self._followed_to = await asyncio.to_thread(read)
                self._config.suppress(in_force)
                self.ledger.committed = max(self.ledger.committed, self.membership.end)
            except Problem:  # which a scrape reports
                failures += 1
            await asyncio.sleep(_TICK)

    async def _contend_for_leadership(self) -> None:
        while True:
            try:
                leads = await asyncio.to_thread(self._lead.hold)
            except Problem:
                leads = False
            if self.leader and (not leads or self._leading[0].done()):
                await self._step_down()
            elif leads and not self.leader:
                log.info("this hub leads")
                self.leader = Leader(
                    self._config,
                    self.ledger,
                    self._check_reader,
                    self.worker,
                    self._rpc_client,
                    self._follower,
                    lambda: self.membership,
                )
                self.export_cursors, on_failure = self.leader.export_cursors, self._metrics.on_export_failure
                self._leading = [asyncio.create_task(self.leader.lead(self._sinks, self.maintenance, on_failure))]
            await asyncio.sleep(1)

    async def _step_down(self) -> None:
        for task in self._leading:
            if not task.cancelling():
                task.cancel()
        await asyncio.shield(asyncio.gather(*self._leading, return_exceptions=True))
        self.leader, self.export_cursors, self._leading = None, [], []

    async def _stop(self) -> None:
        if self.leader:
            self.leader.is_stopping = True
        await asyncio.gather(self._step_down(), self.final_exports.aclose())
        await self.worker.leave()
        if await self.ledger.durable():
            await self.maintenance.log_head()


def _covers(membership: Membership, moment: int) -> bool:
    return membership.read_to >= moment and all(one.passed > moment for one in membership.live)
