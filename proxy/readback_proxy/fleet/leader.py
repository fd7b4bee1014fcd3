"""The leading hub of a fleet, which checks across sidecars, runs the exporters, and applies retention.

Its saved cursor in the ledger stays before any event whose work is unfinished, so the next leader resumes there.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from readback_exporters.sinks import Sink
from readback_proxy.base.errors import Problem
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.fleet import duplicates, lost_sidecars, order_questions, referrals
from readback_proxy.fleet.duplicates import FleetDuplicates
from readback_proxy.fleet.hub_follower import HubFollower
from readback_proxy.fleet.membership import Membership
from readback_proxy.fleet.redis_errors import REDIS_ERRORS
from readback_proxy.fleet.rpc_client import RpcClient
from readback_proxy.fleet.worker import StreamWorker
from readback_proxy.ledger.hub import ingest, sidecars
from readback_proxy.ledger.hub.ingest import ReceivedBatch
from readback_proxy.ledger.maintenance.operations import Maintenance
from readback_proxy.ledger.storage.export_cursor import EXPORT_TIMEOUT, ExportCursor
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Reader
from readback_proxy.ledger.storage.store import Store
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.workflows import watcher

_TICK = 0.1
_LOOKBACK = 600.0  # seconds of old calls that a new leader reads, since they may be concurrent with new ones

log = logging.getLogger("readback.fleet")


class Leader:
    def __init__(
        self,
        config: RuntimeConfig,
        ledger: Ledger,
        reader: Reader,
        worker: StreamWorker,
        rpc_client: RpcClient,
        follower: HubFollower,
        membership: Callable[[], Membership],
    ) -> None:
        self._config, self._ledger, self._reader = config, ledger, reader
        self._worker, self._follower, self._latest = worker, follower, membership
        self._referrals = referrals.Referrals(config, ledger, reader)
        self._duplicates = FleetDuplicates(config, ledger, reader, rpc_client, self._until)
        self._orders = order_questions.OrderQuestions(ledger, reader, follower, self._until, self._referrals.awaited)
        self._membership: Membership | None = None  # the newest whose events have all been followed
        self._followed = asyncio.Condition()
        self._position = self._saved = self._began_at = 0
        self.export_cursors: list[ExportCursor] = []
        self.watcher: watcher.RuleWatcher | None = None
        self.is_stopping = False  # if False when it is cancelled, another hub may lead, so exporters stop at once

    @property
    def waiting(self) -> int:
        return len(self._referrals.waiting) + len(self._duplicates.waiting) + len(self._orders.waiting)

    async def lead(self, sinks: Sequence[Sink], maintenance: Maintenance, on_failure: Callable[[str], None]) -> None:
        """Do the leader's work until this task is cancelled."""
        ledger, days = self._ledger, self._config.settings.retention_days
        self._began_at = await ledger.between_commits(partial(Store.cursor, name=sidecars.LEADER, start=0))
        self._saved = self._began_at
        moment = await asyncio.to_thread(self._reader.time_at, self._saved) or time.time()
        self._position = await asyncio.to_thread(self._reader.position_before, moment - _LOOKBACK, self._saved)
        judged_to = await ledger.between_commits(partial(Store.cursor, name=watcher.CURSOR))
        self.watcher = watcher.RuleWatcher(self._config, ledger, self._reader, judged_to, None, self._has_all)
        try:
            for sink in sinks:
                cursor = await ledger.between_commits(partial(Store.cursor, name=sink.name))
                self.export_cursors.append(ExportCursor(sink, cursor, ledger, self._reader, on_failure))
                self.export_cursors[-1].start()
            async with asyncio.TaskGroup() as group:
                group.create_task(_repeat(self._follow, _TICK))
                group.create_task(_repeat(self._evaluate, _TICK))
                group.create_task(_repeat(self._follow_orders, _TICK))
                group.create_task(_repeat(self._tidy, 0.5))
                group.create_task(_repeat(self._remove_dead_workers, 600))
                group.create_task(self.watcher.work())
                if days:
                    group.create_task(maintenance.retain(days))
        finally:
            await self._duplicates.stop()
            await self._orders.stop()
            timeout = EXPORT_TIMEOUT if self.is_stopping else 0
            with contextlib.suppress(Problem):
                await asyncio.gather(*(export_cursor.close(timeout) for export_cursor in self.export_cursors))

    async def _follow(self) -> None:
        membership, types = self._latest(), (*duplicates.TYPES, *referrals.TYPES, *order_questions.TYPES)
        if membership.since is None:  # Redis's time is not known
            return
        while self._position < membership.end:
            entries, end = await asyncio.to_thread(self._reader.after, self._position, types, WITH_BLOBS)
            entries, end = [entry for entry in entries if entry.position <= membership.end], min(end, membership.end)
            new = [entry for entry in entries if entry.position > self._began_at]
            await self._duplicates.consider(new, membership)
            self._orders.consider(new, membership)
            self._referrals.consider(entries, membership, self._began_at)
            self._position = end
        async with self._followed:
            self._membership = membership
            self._followed.notify_all()

    async def _until(self, moment: int) -> Membership:
        async with self._followed:
            while not (self._membership and self._membership.is_due(moment, self._config.settings.silence)):
                await self._followed.wait()
            return self._membership

    def _has_all(self, moment: float) -> bool:
        """Whether all up to a local time is stored and evaluated. The clock is near enough to Redis's for this."""
        membership, until = self._membership, int(moment * 1000)
        is_evaluated = not any(one.subjects is None and one.moment <= until for one in self._referrals.waiting)
        return bool(is_evaluated and membership and membership.is_due(until, self._config.settings.silence))

    async def _evaluate(self) -> None:
        if self._membership:
            await self._referrals.evaluate_due(self._membership)

    async def _follow_orders(self) -> None:
        """A hub that has just come back waits for the sidecars, since it would find none to ask."""
        if self._membership and self._membership.since is not None:
            await self._until(self._membership.since)
            await self._follower.look_at_what_is_due()

    async def _tidy(self) -> None:
        """Mark silent sidecars, close what they have left open, and save the cursor."""
        membership, ledger = self._latest(), self._ledger
        before = membership.silent_before(self._config.settings.silence)
        if before and any(one.heard < before for one in membership.live):
            for origin in await ledger.between_commits(partial(ingest.mark_silent, before=before)):
                log.warning("a sidecar fell silent", extra={"origin": origin})
        if membership.gaps:  # storing an empty arrival releases the parcels behind a gap that has been given up
            await self._worker.store([ReceivedBatch(origin, 0, None, []) for origin in membership.gaps])
        await ledger.erasures.wait()
        if not await ledger.durable():
            return
        for event in await asyncio.to_thread(lost_sidecars.loose_ends, self._reader, membership, self._config.policy):
            ledger.append(event)
        self._referrals.adopt(await asyncio.to_thread(sidecars.left_open, self._reader, "runs", 500), membership)
        waiting = [*self._duplicates.waiting.values(), *self._orders.waiting.values()]
        waiting += filter(None, (one.position for one in self._referrals.waiting))
        done = max(min([self._position, *(position - 1 for position in waiting)]), self._began_at)
        if done != self._saved and await ledger.durable():
            await ledger.between_commits(partial(Store.move_cursor, name=sidecars.LEADER, position=done))
            self._saved = done

    async def _remove_dead_workers(self) -> None:
        with contextlib.suppress(*REDIS_ERRORS):
            await self._worker.remove_dead_workers()


async def _repeat(step: Callable[[], Awaitable[None]], pause: float) -> None:
    while True:
        try:
            await step()
        except Problem:  # the ledger is failing, which the metrics already show
            await asyncio.sleep(1)
        except Exception:
            log.exception("the leader failed, and tries again")
            await asyncio.sleep(5)
        await asyncio.sleep(pause)
