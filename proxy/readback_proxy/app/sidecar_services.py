"""The parts of a sidecar that need the ledger, and their work in the background. Passthrough mode can do without."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any

from readback_exporters import prometheus
from readback_exporters.sinks import Sink
from readback_proxy.app.services import Services, Unsettled
from readback_proxy.checks.checker import Checker
from readback_proxy.checks.conclusions import Hub, Observers
from readback_proxy.checks.exchange import Check
from readback_proxy.checks.later_looks import LaterLooks
from readback_proxy.checks.profile import ProfileLearner
from readback_proxy.checks.reads import Reads
from readback_proxy.checks.rechecker import Rechecker
from readback_proxy.checks.resumption import Resumption
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.following.agent_writes import AgentWrites, LocalAgentWrites
from readback_proxy.following.awaited_calls import AwaitedCalls
from readback_proxy.following.charts import ChartLooks
from readback_proxy.following.follower import OrderFollower
from readback_proxy.following.from_calls import OrdersOfCalls
from readback_proxy.following.from_suggestions import OrdersOfSuggestions
from readback_proxy.following.from_writes import OrdersOfWrites
from readback_proxy.ledger.hub import outbox
from readback_proxy.ledger.maintenance.operations import Maintenance
from readback_proxy.ledger.queries import order_figures
from readback_proxy.ledger.storage.export_cursor import EXPORT_TIMEOUT, ExportCursor
from readback_proxy.ledger.storage.store import Store
from readback_proxy.relay.enforce.attempts import Attempts
from readback_proxy.relay.enforce.guard import Guard
from readback_proxy.relay.enforce.originals import Originals
from readback_proxy.replay.decisions import DecisionReplayer
from readback_proxy.replay.findings import ReplayFindings
from readback_proxy.replay.mirror import Mirror
from readback_proxy.review.locator import RecordLocator
from readback_proxy.review.rechecks import LocalRechecks
from readback_proxy.runs.chart_searches import ChartSearches
from readback_proxy.runs.claim_extractor import ClaimExtractor
from readback_proxy.runs.corrections import Corrections
from readback_proxy.runs.evaluator import Evaluator
from readback_proxy.runs.intake import Intake
from readback_proxy.runs.recent_traffic import RecentTraffic
from readback_proxy.runs.registry import RunRegistry
from readback_proxy.runs.trace_intake import TraceIntake
from readback_proxy.taps.waiting_traces import WaitingTraces
from readback_proxy.workflows import watcher
from readback_rules.events import Entry

if TYPE_CHECKING:
    from readback_proxy.fleet.corrections import SharedCorrections
    from readback_proxy.fleet.hub_questions import HubQuestions
    from readback_proxy.fleet.protocol import Channel
    from readback_proxy.fleet.rpc_server import RpcServer
    from readback_proxy.fleet.shared_attempts import SharedAttempts
    from readback_proxy.fleet.shipper import Shipper

PAGES_ITSELF_AFTER = 60.0  # seconds for which no hub has stored a finding

log = logging.getLogger("readback")


class SidecarServices(Services):
    locator: RecordLocator | None = None
    traces: WaitingTraces | None = None

    def __init__(
        self,
        stack: contextlib.AsyncExitStack,
        config: RuntimeConfig,
        store: Store,
        reads: Reads,
        metrics: prometheus.Metrics,
        sinks: Sequence[Sink],
        channel: "Channel | None",
        on_first_verdict: Callable[[Check], None] | None,
    ) -> None:
        """The parts stop in the reverse of the order in which they are pushed on `stack`."""
        settings, cursors = config.settings, [store.cursor(sink.name) for sink in sinks]
        rules_cursor = store.cursor(watcher.CURSOR)
        super().__init__(stack, config, store, metrics, sinks)
        self._opened_at = self.ledger.committed
        self.export_cursors = [
            ExportCursor(sink, cursor, self.ledger, self._check_reader, metrics.on_export_failure)
            for sink, cursor in zip(sinks, cursors, strict=True)
        ]
        self.profile = ProfileLearner(config, self.ledger, self._check_reader)
        reads = reads.of_server(self.profile)
        self.traffic = RecentTraffic()
        self.shipper: Shipper | None = None
        hub, shared_attempts, shared_corrections = self._join_fleet(stack, channel) if channel else (None, None, None)
        self._build_checks(reads, hub, shared_attempts, on_first_verdict)
        self._build_following(reads)
        searches = ChartSearches(self.checker.base, reads)
        self._build_runs(searches, shared_corrections)
        self._build_review(reads, searches)
        self._build_replays()
        self.watcher = watcher.RuleWatcher(
            config,
            self.ledger,
            self._check_reader,
            rules_cursor,
            lambda patient, wanted: searches.look_up(self.traffic.for_patient(patient or ""), wanted),
            None if channel else lambda moment: True,
        )
        for stop in (
            self._flush,
            self._finish_rules,
            self.orders_of_writes.stop,
            self.suggestions.stop,
            self.checker.stop,
            self.rechecker.stop,
            self.later_looks.stop,
            self.evaluator.stop,
            self.guard.stop,
        ):
            stack.push_async_callback(stop)
        if hub:
            stack.push_async_callback(self._build_rpc_server(hub).stop)
        for part in self._replays:
            stack.push_async_callback(part.stop)

        resumption = Resumption(config, self.ledger, self._check_reader, self.checker)
        self.work += [self.rechecker.resume, self._resume_following, self.runs.watch, self.watcher.work]
        if settings.each("model_upstream") or settings.each("mcp_upstream"):  # now, so that no tool result waits
            self.work.append(self.evaluator.vocabulary)
        self.work += [lambda: resumption.run(self.guard.remember), lambda: self.profile.read_version(reads)]
        self.work += [
            part.work for part in (self.mirror, self.locator, self.guard, self.profile, shared_attempts) if part
        ]
        if days := settings.retention_days:
            self.work.append(lambda: self.maintenance.retain(days))

    def _join_fleet(
        self, stack: contextlib.AsyncExitStack, channel: "Channel"
    ) -> "tuple[HubQuestions, SharedAttempts, SharedCorrections | None]":
        # Imported here, so that a sidecar without a fleet does not spend time and memory on the Redis client.
        from readback_proxy.fleet.corrections import SharedCorrections
        from readback_proxy.fleet.hub_questions import HubQuestions
        from readback_proxy.fleet.shared_attempts import SharedAttempts
        from readback_proxy.fleet.shipper import Shipper

        config, corrections = self._config, None
        self.shipper = Shipper(
            config,
            channel,
            self.store,
            self.ledger,
            lambda ask: self._rpc_server.take(ask),
            lambda: self.pending,
            lambda: self.follower.charts.times,
        )
        stack.push_async_callback(self.shipper.close)
        stack.push_async_callback((attempts := SharedAttempts(channel, config, self.profile)).close)
        if config.settings.each("model_upstream"):
            self.work.append((corrections := SharedCorrections(channel, config.settings.fleet)).watch)
        return HubQuestions(self.ledger, self.shipper.is_heard), attempts, corrections

    def _build_checks(
        self,
        reads: Reads,
        hub: Hub | None,
        shared: "SharedAttempts | None",
        on_first_verdict: Callable[[Check], None] | None,
    ) -> None:
        config, ledger, attempts = self._config, self.ledger, Attempts(shared)

        def on_verdict(check: Check, is_revision: bool) -> None:
            try:
                self.orders_of_writes.on_verdict(check, is_revision)
            except Exception:  # The verdict stands, whatever becomes of following.
                log.exception("an order could not be recorded", extra={"write": check.id})
            if on_first_verdict and not is_revision:
                on_first_verdict(check)

        observers = Observers(lambda check, findings: self.rechecker.on_conclusion(check, findings), on_verdict)
        self.checker = Checker(config, ledger, reads, self.profile, hub, observers)
        self.later_looks = LaterLooks(ledger)
        self.rechecker: Rechecker = Rechecker(config, ledger, self._check_reader, self.checker, self.later_looks)
        originals = Originals(self.checker.base, reads.as_the_caller(), self.checker.recent, attempts)
        self.guard = Guard(config, ledger, self.checker, self.rechecker, attempts, originals)

    def _build_following(self, reads: Reads) -> None:
        ledger, reader, open_writes = self.ledger, self._check_reader, self.checker.concurrent_writes
        awaited = AwaitedCalls(self._config)
        agent_writes: AgentWrites = LocalAgentWrites(ledger, reader, open_writes, awaited)
        if self.shipper:
            from readback_proxy.fleet.shared_orders import SharedOrders

            agent_writes = self._shared_orders = SharedOrders(ledger, reader, agent_writes, self.shipper.is_heard)
        charts = ChartLooks(self._config, reads, self.checker.callers, agent_writes)
        self.follower: OrderFollower = OrderFollower(ledger, reader, self.later_looks, charts)
        if self.shipper:
            self._shared_orders.follower, self.follower.pass_on = self.follower, self._shared_orders.pass_on
        self.orders_of_writes: OrdersOfWrites = OrdersOfWrites(ledger, reader, self.follower, open_writes)
        self.suggestions = OrdersOfSuggestions(ledger, reader, self.follower, borrows=not reads.own)
        self._orders_of_calls = OrdersOfCalls(ledger, reader, self.follower, awaited)

    async def _resume_following(self) -> None:
        if self.shipper:  # The hub may have taken over orders while this sidecar was away.
            await self.shipper.first_receipt()
        await self.follower.resume()

    def _build_runs(self, searches: ChartSearches, shared: "SharedCorrections | None") -> None:
        config, ledger, reader, traffic = self._config, self.ledger, self._check_reader, self.traffic
        extractor = ClaimExtractor(config.settings, self._metrics.on_extraction_failure)
        self.corrections = Corrections(ledger, reader, shared)
        self.evaluator = Evaluator(
            config,
            ledger,
            reader,
            traffic,
            searches,
            extractor,
            self.corrections,
            self._orders_of_calls,
            lambda run: self.runs.index_by_name(run),
        )
        self.runs: RunRegistry = RunRegistry(config, ledger, reader, traffic, self.evaluator, self.corrections)
        self.intake = Intake(config, ledger, self.runs, traffic, self.evaluator, self.corrections)
        if config.settings.otlp_listen:
            trace_intake = TraceIntake(config, reader, self.intake)
            self.traces = WaitingTraces(config, ledger, self.intake, trace_intake, self._metrics.on_spans)
            self.work.append(self.traces.work)

    def _build_review(self, reads: Reads, searches: ChartSearches) -> None:
        shipper, traffic = self.shipper, self.traffic
        self.rechecks = LocalRechecks(self.rechecker, self.runs, self.follower)
        if self._config.settings.locate_patients:
            self.locator = RecordLocator(self.follower.charts, reads, self.ledger, self._check_reader, traffic)
        self.maintenance = Maintenance(
            self.ledger,
            self.reader,
            self._slowest,
            is_shipped=(lambda: not shipper.unshipped) if shipper else None,
            identify=lambda wanted: searches.identify(traffic.for_patient(wanted.patient or ""), wanted),
            on_erased=self.runs.erase,
            drop_mentions=self.traces.erase if self.traces else None,
        )

    def _build_replays(self) -> None:
        config, ledger, settings = self._config, self.ledger, self._config.settings
        raise_finding = ReplayFindings(config, ledger, self._check_reader)
        self.mirror = Mirror(config, ledger, self._check_reader, raise_finding) if settings.shadow_upstream else None
        self.decisions = {
            name: DecisionReplayer(of_model, ledger, raise_finding, self.evaluator.vocabulary)
            for name, of_model in config.each("model_upstream").items()
            if settings.replay_decisions
        }
        self._replays = [part for part in (self.mirror, *self.decisions.values()) if part]

    def _build_rpc_server(self, hub: "HubQuestions") -> "RpcServer":
        from readback_proxy.fleet.rpc_server import RpcServer

        self._rpc_server: RpcServer = RpcServer(
            self.ledger,
            self.maintenance,
            self.checker,
            self.rechecker,
            self.rechecks,
            self.locator,
            self.traffic,
            hub,
            self._shared_orders,
        )
        return self._rpc_server

    def start(self) -> None:
        """Start the parts that must outlast all others at a stop, so that the last events are exported."""
        for export_cursor in self.export_cursors:
            export_cursor.start()
        if self.shipper:
            self.shipper.start()

    @property
    def pending(self) -> int:
        checking = self.checker.pending + self.rechecker.pending + self.guard.pending + self.evaluator.pending
        checking += self.later_looks.pending + self.orders_of_writes.pending + self.suggestions.pending
        checking += self.traces.pending if self.traces else 0
        return checking + sum(part.pending for part in self._replays) + (not self.runs.is_resumed.is_set())

    async def status(self) -> dict[str, Any]:
        if not (pending := self.pending) and await self.ledger.durable():
            pending = await self.watcher.try_to_catch_up() + self.pending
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
            "follow_delay_seconds": self.follower.delay,
            "mirror_queue": self.mirror.pending if self.mirror else 0,
            "mirror_stopped": bool(self.mirror and self.mirror.is_stopped),
        } | (self.shipper.levels() if self.shipper else {})

    def stored_levels(self) -> dict[str, float]:
        return {"followed_orders": order_figures.followed(self.reader)}

    def caveat(self) -> str:
        if self.shipper:
            return "This is one sidecar of a fleet, and shows a part. Use the hub's console."
        return super().caveat()

    def _slowest(self) -> int:
        """The position up to which every follower has read. Retention removes nothing beyond it."""
        shipped = [self.shipper.position] if self.shipper else []
        return min([self.ledger.committed, *(export_cursor.saved for export_cursor in self.export_cursors), *shipped])

    def _on_stored(self, entries: list[Entry]) -> None:
        if self.locator:
            for entry in entries:
                self.locator.consider(entry)

    def _on_reopened(self) -> None:
        """A reopened ledger has its own cursors, and a new one lacks the server's profile."""
        self.profile.record()
        self.watcher.skip_to(self.store.cursors[watcher.CURSOR])
        for export_cursor in self.export_cursors:
            export_cursor.skip_to(self.store.cursors[export_cursor.name])
        if self.shipper:
            self.shipper.follow(self.store.cursors)

    async def _finish_rules(self) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(EXPORT_TIMEOUT):
                if await self.ledger.durable():
                    await self.watcher.catch_up()
                    await self.watcher.save()

    async def _flush(self) -> None:
        if self.ledger.committed + self.ledger.uncommitted > self._opened_at and await self.ledger.durable():
            await self.maintenance.log_head()
        await asyncio.gather(
            self.final_exports.aclose(), *(export_cursor.close(EXPORT_TIMEOUT) for export_cursor in self.export_cursors)
        )
