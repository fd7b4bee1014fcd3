"""The parts of a sidecar that need the ledger, and their work in the background. Passthrough mode can do without."""

import asyncio
import contextlib
import time
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from readback_exporters import prometheus
from readback_exporters.sinks import Sink
from readback_proxy.app.services import Services, Unsettled
from readback_proxy.checks.checker import Checker
from readback_proxy.checks.profile import ProfileLearner
from readback_proxy.checks.reads import Reads
from readback_proxy.checks.rechecker import Rechecker
from readback_proxy.checks.resuming import Resumption
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.fleet.rpc_server import RpcServer
from readback_proxy.ledger.hub import outbox
from readback_proxy.ledger.storage.export_cursor import EXPORT_TIMEOUT, ExportCursor
from readback_proxy.ledger.storage.store import Store
from readback_proxy.relay.enforce.attempts import Attempts
from readback_proxy.relay.enforce.guard import Guard
from readback_proxy.relay.enforce.originals import Originals
from readback_proxy.replay.decisions import Decisions
from readback_proxy.replay.findings import Raising
from readback_proxy.replay.mirror import Mirror
from readback_proxy.review.locator import RecordLocator
from readback_proxy.review.rechecks import LocalRechecks
from readback_proxy.runs.chart_searches import Searches
from readback_proxy.runs.claim_extractor import Extractor
from readback_proxy.runs.corrections import Corrections
from readback_proxy.runs.evaluator import Evaluator
from readback_proxy.runs.intake import Intake
from readback_proxy.runs.recent_traffic import RecentTraffic
from readback_proxy.runs.registry import Runs
from readback_proxy.workflows import watcher
from readback_rules.events import Entry

if TYPE_CHECKING:
    from readback_proxy.fleet.protocol import Channel
    from readback_proxy.fleet.shared_attempts import SharedAttempts
    from readback_proxy.fleet.shipper import Shipper

PAGES_ITSELF_AFTER = 60.0  # seconds for which no hub has stored a finding


class SidecarServices(Services):
    def __init__(
        self,
        stack: contextlib.AsyncExitStack,
        config: RuntimeConfig,
        store: Store,
        reads: Reads,
        metrics: prometheus.Metrics,
        sinks: Sequence[Sink],
        channel: "Channel | None",
    ) -> None:
        settings, cursors = config.settings, [store.cursor(sink.name) for sink in sinks]
        judged_to = store.cursor(watcher.CURSOR)
        super().__init__(stack, config, store, metrics, sinks)
        ledger, own = self.ledger, self._own
        self._opened_at = ledger.committed
        ledger.on_stored, ledger.on_reopened = self._locate, self._follow_reopened
        self.export_cursors = [
            ExportCursor(*pair, ledger, own, metrics.on_export_failure) for pair in zip(sinks, cursors, strict=True)
        ]
        self.profile = ProfileLearner(config, ledger, own)
        self.checker = Checker(config, ledger, reads, self.profile)
        self.rechecker = Rechecker(config, ledger, own, self.checker)
        shared = _shared_attempts(channel, config, self.profile)
        attempts = Attempts(shared)
        originals = Originals(self.checker.base, reads.as_the_caller(), self.checker.recent, attempts)
        self.guard = Guard(config, ledger, self.checker, self.rechecker, attempts, originals)
        traffic, extractor = RecentTraffic(), Extractor(settings, metrics.on_extraction_failure)
        searches = Searches(self.checker.base, reads)
        shared_corrections = None
        if channel and settings.model_upstream:
            from readback_proxy.fleet.corrections import SharedCorrections

            self.work.append((shared_corrections := SharedCorrections(channel, settings.fleet)).watch)
        self.corrections = Corrections(ledger, own, shared_corrections)
        self.judge = Evaluator(config, ledger, own, traffic, searches, extractor, self.corrections)
        self.watcher = watcher.Watcher(
            config,
            ledger,
            own,
            judged_to,
            lambda patient, wanted: searches.look_up(traffic.for_patient(patient or ""), wanted),
            None if channel else lambda moment: True,
        )
        self.runs = Runs(config, ledger, own, traffic, self.judge, self.corrections)
        self.maintenance.on_erased, self.rechecks = self.runs.erase, LocalRechecks(self.rechecker, self.runs)
        self.maintenance.identify = lambda wanted: searches.identify(traffic.for_patient(wanted.patient or ""), wanted)
        self.intake = Intake(config, ledger, self.runs, traffic, self.judge, self.corrections)
        base = self.checker.base
        self.locator = RecordLocator(base, reads, ledger, own, traffic) if settings.locate_patients else None
        raising = Raising(config, ledger, own)
        self.mirror = Mirror(config, ledger, own, raising) if settings.shadow_upstream else None
        self.decisions = (
            Decisions(config, ledger, raising, self.judge.vocabulary) if settings.replay_decisions else None
        )
        self._replays = [part for part in (self.mirror, self.decisions) if part]
        stops = [self._flush, self._last_rulings, self.checker.stop, self.rechecker.stop, self.judge.stop]
        stops = [*([shared.close] if shared else ()), *stops, self.guard.stop]
        self.shipper: Shipper | None = None
        if channel:
            from readback_proxy.fleet import shipper

            rpc_server = RpcServer(self, traffic)
            self.shipper = shipping = shipper.Shipper(
                config, channel, store, ledger, rpc_server.take, lambda: self.pending
            )
            self.maintenance.is_shipped = lambda: not shipping.unshipped
            self.checker.conclusions.is_hub_heard, self.checker.owner_of = shipping.is_heard, rpc_server.owner_of
            stops = [self.shipper.close, *stops, rpc_server.stop]
        for step in (*stops, *(part.stop for part in self._replays)):
            stack.push_async_callback(step)

        resumption, days = Resumption(config, ledger, own, self.checker), settings.retention_days
        self.work += [self.rechecker.resume, self.runs.watch, self.watcher.work]
        if settings.model_upstream or settings.mcp_upstream:  # so that the first result is not held for it
            self.work.append(self.judge.vocabulary)
        self.work.append(lambda: resumption.run(self.guard.remember))
        self.work += [part.work for part in (self.mirror, self.locator, self.guard, self.profile, shared) if part]
        if days:
            self.work.append(lambda: self.maintenance.retain(days))

    def start(self) -> None:
        """The parts that go on to the very end."""
        for export_cursor in self.export_cursors:
            export_cursor.start()
        if self.shipper:
            self.shipper.start()

    @property
    def pending(self) -> int:
        checking = self.checker.pending + self.rechecker.pending + self.guard.pending + self.judge.pending
        return checking + sum(part.pending for part in self._replays) + (not self.runs.is_resumed.is_set())

    async def status(self) -> dict[str, Any]:
        if not (pending := self.pending) and await self.ledger.durable():
            pending = await self.watcher.hurried() + self.pending
        shipping = {"unshipped": self.shipper.unshipped + self.ledger.uncommitted} if self.shipper else {}
        return {"pending": pending, "mode": self._config.mode} | shipping

    async def unsettled(self, but: Collection[str]) -> Unsettled:
        if self.shipper is None:
            rows = await super().unsettled(but)
        else:
            since = time.time() - PAGES_ITSELF_AFTER
            rows = await asyncio.to_thread(outbox.unsettled, self.reader, self.shipper.position, since, but)
        label = self._config.agents.name_label  # a stored name may be from before there was a list
        return [(*row[:5], label(row[5]), row[6]) for row in rows]

    def levels(self) -> dict[str, float]:
        return {
            "pending_checks": self.checker.pending,
            "server_lag_seconds": max(self._config.profile.read.longest, self._config.profile.search.longest),
            "corrects_lost_writes": self._config.corrects_lost_writes,
            "guard_healthy": self._config.mode != "enforce" or self.guard.attempts.is_complete,
            "open_runs": self.runs.open,
            "mirror_queue": self.mirror.pending if self.mirror else 0,
            "mirror_stopped": bool(self.mirror and self.mirror.is_stopped),
        } | (self.shipper.levels() if self.shipper else {})

    def caveat(self) -> str:
        if self.shipper:
            return "This is one sidecar of a fleet, and shows a part. Use the hub's console."
        return super().caveat()

    def _slowest(self) -> int:
        shipped = [self.shipper.position] if self.shipper else []
        return min([self.ledger.committed, *(export_cursor.saved for export_cursor in self.export_cursors), *shipped])

    def _locate(self, entries: list[Entry]) -> None:
        if self.locator:
            for entry in entries:
                self.locator.consider(entry)

    def _follow_reopened(self) -> None:
        """A ledger that could not be read at the start has cursors of its own, and a new one has no profile."""
        self.profile.record()
        self.watcher.skip_to(self.store.cursors[watcher.CURSOR])
        for export_cursor in self.export_cursors:
            export_cursor.skip_to(self.store.cursors[export_cursor.name])
        if self.shipper:
            self.shipper.follow(self.store.cursors)

    async def _last_rulings(self) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(EXPORT_TIMEOUT):
                if await self.ledger.durable():
                    await self.watcher.catch_up()
                    await self.watcher.save()

    async def _flush(self) -> None:
        if self.ledger.committed + self.ledger.uncommitted > self._opened_at and await self.ledger.durable():
            await self.maintenance.log_head()
        await asyncio.gather(
            self.last_words.aclose(), *(export_cursor.close(EXPORT_TIMEOUT) for export_cursor in self.export_cursors)
        )


def _shared_attempts(
    channel: "Channel | None", config: RuntimeConfig, profile: ProfileLearner
) -> "SharedAttempts | None":
    if channel is None:
        return None
    from readback_proxy.fleet.shared_attempts import SharedAttempts

    return SharedAttempts(channel, config, profile)
