"""The parts that need the ledger, and their work in the background. Passthrough mode can run without them."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from readback_exporters import log as log_exporter
from readback_exporters import prometheus
from readback_exporters.sinks import Sink
from readback_proxy.checks.checker import Checker
from readback_proxy.checks.locator import Locator
from readback_proxy.checks.reads import Reads
from readback_proxy.checks.resuming import Resumption
from readback_proxy.checks.revisits import Revisits
from readback_proxy.ledger import overviews
from readback_proxy.ledger.follower import Follower
from readback_proxy.ledger.keeper import Keeper
from readback_proxy.ledger.outlet import Outlet
from readback_proxy.ledger.reader import Reader
from readback_proxy.ledger.store import Store
from readback_proxy.ledger.writer import Ledger
from readback_proxy.live import Live
from readback_proxy.relay.guard import Guard
from readback_proxy.replay.decisions import Decisions
from readback_proxy.replay.mirror import Mirror
from readback_proxy.replay.raising import Raising
from readback_proxy.runs.extractor import Extractor
from readback_proxy.runs.intake import Intake
from readback_proxy.runs.judge import Judge
from readback_proxy.runs.registry import Runs
from readback_proxy.runs.searches import Searches
from readback_proxy.runs.sightings import Sightings
from readback_rules.events import Entry

EXPORT_PATIENCE = 5.0  # seconds that a stop gives exporters to catch up

Work = Callable[[], Coroutine[Any, Any, object]]


class Books:
    def __init__(
        self,
        stack: contextlib.AsyncExitStack,
        live: Live,
        store: Store,
        reads: Reads,
        metrics: prometheus.Metrics,
        sinks: Sequence[Sink],
    ) -> None:
        """They are closed as `stack` unwinds."""
        settings, self._metrics = live.settings, metrics
        cursors = [store.cursor(sink.name) for sink in sinks]
        self.ledger = ledger = Ledger(store, settings.ledger_timeout, metrics.on_commit)
        stack.push_async_callback(ledger.close, 5 * settings.ledger_timeout)
        # People's queries have a connection of their own, so that a slow one holds up no check.
        own, self.reader = (stack.enter_context(Reader(store.home, store.keys)) for _ in range(2))
        self._opened_at = ledger.committed
        self.follower = Follower(own, ledger.committed, {*prometheus.TYPES, *log_exporter.TYPES}, self._export)
        self.outlets = [
            Outlet(*pair, ledger, own, metrics.on_export_failure) for pair in zip(sinks, cursors, strict=True)
        ]
        self.keeper = Keeper(
            ledger, self.reader, lambda: min([self.follower.position, *(o.saved for o in self.outlets)])
        )
        self.checker = Checker(live, ledger, reads)
        self.revisits = Revisits(live, ledger, own, self.checker)
        self.guard = Guard(live, self.checker, self.revisits)
        sightings, extractor = Sightings(), Extractor(settings, metrics.on_extraction_failure)
        self.judge = Judge(live, ledger, own, sightings, Searches(self.checker.base, reads), extractor)
        self.runs = Runs(live, ledger, own, sightings, self.judge)
        self.keeper.on_erased = self.runs.erase
        self.intake = Intake(live, ledger, self.runs, sightings, self.judge)
        self.locator = Locator(self.checker.base, reads, ledger, own, sightings) if settings.locate_patients else None
        live.suppress(overviews.suppressions(own, time.time()))
        raising = Raising(live, ledger)
        self.mirror = Mirror(live, ledger, own, raising) if settings.shadow_upstream else None
        self.decisions = Decisions(live, ledger, raising, self.judge.vocabulary) if settings.replay_decisions else None
        self._replays = [part for part in (self.mirror, self.decisions) if part]
        self.last_words = contextlib.AsyncExitStack()  # unwinds after the last verdict, while the ledger is open
        for step in (
            self._flush,
            self.checker.stop,
            self.revisits.stop,
            self.judge.stop,
            *(part.stop for part in self._replays),
        ):
            stack.push_async_callback(step)

        resumption, days = Resumption(live, ledger, own, self.checker), settings.retention_days
        self.work: list[Work] = [self.follower.follow, self.keeper.log_heads, self.revisits.resume, self.runs.watch]
        if settings.model_upstream or settings.mcp_upstream:  # so that the first result is not held for it
            self.work.append(self.judge.vocabulary)
        self.work.append(lambda: resumption.run(self.guard.remember))
        self.work += [part.work for part in (self.mirror, self.locator) if part]
        if days:
            self.work.append(lambda: self.keeper.retain(days))

    @property
    def pending(self) -> int:
        checking = self.checker.pending + self.revisits.pending + self.judge.pending
        return checking + sum(part.pending for part in self._replays) + (not self.runs.is_resumed.is_set())

    def _export(self, entry: Entry) -> None:
        self._metrics.export(entry)
        log_exporter.export(entry)
        if self.locator:
            self.locator.consider(entry)

    async def _flush(self) -> None:
        if self.ledger.committed + self.ledger.uncommitted > self._opened_at and await self.ledger.durable():
            await self.follower.catch_up()
            await self.keeper.log_head()
        await asyncio.gather(self.last_words.aclose(), *(outlet.close(EXPORT_PATIENCE) for outlet in self.outlets))
