"""The parts of a sidecar that need the ledger, and their work in the background. Passthrough mode can do without."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from readback_exporters import prometheus
from readback_exporters.sinks import Sink
from readback_proxy.app.server_services import Fleet, ServerServices, Shared
from readback_proxy.app.services import Services, Unsettled
from readback_proxy.checks import resumption
from readback_proxy.checks.exchange import Check
from readback_proxy.checks.later_looks import LaterLooks
from readback_proxy.checks.reads import Reads
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.following.awaited_calls import AwaitedCalls
from readback_proxy.following.follower import OrderFollower
from readback_proxy.ledger.hub import outbox
from readback_proxy.ledger.maintenance.operations import Maintenance
from readback_proxy.ledger.queries import order_figures
from readback_proxy.ledger.storage.export_cursor import EXPORT_TIMEOUT, ExportCursor
from readback_proxy.ledger.storage.of_server import ServerReader, ledger_of
from readback_proxy.ledger.storage.store import Store
from readback_proxy.replay.decisions import DecisionReplayer
from readback_proxy.replay.findings import ReplayFindings
from readback_proxy.review.locator import RecordLocator
from readback_proxy.review.rechecks import LocalRechecks
from readback_proxy.runs.chart_searches import Server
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
from readback_rules.fhir.patient_matching import PatientQuery
from readback_rules.fhir.patient_refs import PatientRef
from readback_rules.servers import UNKNOWN, on

if TYPE_CHECKING:
    from readback_proxy.fleet.corrections import SharedCorrections
    from readback_proxy.fleet.hub_questions import HubQuestions
    from readback_proxy.fleet.protocol import Channel
    from readback_proxy.fleet.rpc_server import RpcServer
    from readback_proxy.fleet.shipper import Shipper

PAGES_ITSELF_AFTER = 60.0  # seconds for which no hub has stored a finding


class SidecarServices(Services):
    locator: RecordLocator | None = None
    traces: WaitingTraces | None = None

    def __init__(
        self,
        stack: contextlib.AsyncExitStack,
        config: RuntimeConfig,
        store: Store,
        reads: Mapping[str, tuple[RuntimeConfig, Reads]],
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
        ledger, reader = self.ledger, self._check_reader
        self.traffic, self.later_looks = RecentTraffic(list(reads)), LaterLooks(ledger)
        self.follower = OrderFollower(ledger, reader, self.later_looks)
        self.shipper: Shipper | None = None
        fleet, hub, shared_corrections = self._join_fleet(stack, channel) if channel else (None, None, None)
        shared = Shared(ledger, reader, self.follower, AwaitedCalls(config), fleet, on_first_verdict)
        left_open = resumption.open_writes(config, ledger, reader)
        self.servers = {name: ServerServices(*its, shared, left_open[name]) for name, its in reads.items()}
        servers = self.servers.values()
        # What a conversation says of a patient is filed under the one server, or else under none.
        self._of_talk = next(iter(reads)) if len(reads) == 1 else UNKNOWN
        self._build_runs(shared_corrections)
        self._build_review()
        self._build_replays()
        self.watcher = watcher.RuleWatcher(
            config, ledger, reader, rules_cursor, self._look_up, None if channel else lambda moment: True
        )
        stops = [one.shared_attempts.close for one in servers if one.shared_attempts]
        stops += [self._flush, self._finish_rules]
        for one in servers:
            stops += [one.orders_of_writes.stop, one.suggestions.stop, one.checker.stop, one.rechecker.stop]
            stops.append(one.later_looks.stop)
        stops += [self.later_looks.stop, self.evaluator.stop, *(one.guard.stop for one in servers)]
        if fleet and hub:
            stops.append(self._build_rpc_server(hub, fleet).stop)
        stops += [part.stop for part in (*(one.mirror for one in servers), *self.decisions.values()) if part]
        for stop in stops:
            stack.push_async_callback(stop)

        self.work += [self._resume_following, self.runs.watch, self.watcher.work]
        if settings.each("model_upstream") or settings.each("mcp_upstream"):  # now, so that no tool result waits
            self.work.append(self.evaluator.vocabulary)
        self.work += [work for one in servers for work in one.work]
        if self.locator:
            self.work.append(self.locator.work)
        if days := settings.retention_days:
            self.work.append(lambda: self.maintenance.retain(days))

    def _join_fleet(
        self, stack: contextlib.AsyncExitStack, channel: "Channel"
    ) -> "tuple[Fleet, HubQuestions, SharedCorrections | None]":
        # Imported here, so that a sidecar without a fleet does not spend time and memory on the Redis client.
        from readback_proxy.fleet.corrections import SharedCorrections
        from readback_proxy.fleet.hub_questions import HubQuestions
        from readback_proxy.fleet.shared_orders import SharedOrders
        from readback_proxy.fleet.shipper import Shipper

        config, corrections = self._config, None
        self.shipper = Shipper(
            config,
            channel,
            self.store,
            self.ledger,
            lambda ask: self._rpc_server.take(ask),
            lambda: self.pending,
            lambda: self.follower.times,
        )
        stack.push_async_callback(self.shipper.close)
        if config.settings.each("model_upstream"):
            self.work.append((corrections := SharedCorrections(channel, config.settings.fleet)).watch)
        hub = HubQuestions(self.ledger, self.shipper.is_heard)
        orders = SharedOrders(self.ledger, self._check_reader, self.follower, self.shipper.is_heard)
        self.follower.pass_on = orders.pass_on
        return Fleet(channel, hub, orders), hub, corrections

    async def _resume_following(self) -> None:
        if self.shipper:  # The hub may have taken over orders while this sidecar was away.
            await self.shipper.first_receipt()
        await self.follower.resume()

    def _build_runs(self, shared: "SharedCorrections | None") -> None:
        config, ledger, reader, traffic = self._config, self.ledger, self._check_reader, self.traffic
        extractor = ClaimExtractor(config.settings, self._metrics.on_extraction_failure)
        of_talk = ledger_of(ledger, self._of_talk)
        self.corrections = Corrections(of_talk, reader, shared)
        self.evaluator = Evaluator(
            config,
            ledger,
            reader,
            traffic,
            {name: Server(one.config, one.searches, one.orders_of_calls) for name, one in self.servers.items()},
            extractor,
            self.corrections,
            of_talk,
            lambda run: self.runs.index_by_name(run),
        )
        self.runs: RunRegistry = RunRegistry(config, ledger, reader, traffic, self.evaluator, self.corrections)
        self.intake = Intake(config, of_talk, self.runs, traffic, self.evaluator, self.corrections)
        if config.settings.otlp_listen:
            trace_intake = TraceIntake(config, reader, self.intake)
            self.traces = WaitingTraces(config, ledger, self.intake, trace_intake, self._metrics.on_spans)
            self.work.append(self.traces.work)

    def _build_review(self) -> None:
        shipper = self.shipper
        self.rechecks = LocalRechecks([one.rechecker for one in self.servers.values()], self.runs, self.follower)
        if self._config.settings.locate_patients:
            by_server = {name: (one.charts, one.reads) for name, one in self.servers.items()}
            self.locator = RecordLocator(by_server, self.ledger, self._check_reader, self.traffic)
        self.maintenance = Maintenance(
            self.ledger,
            self.reader,
            self._slowest,
            is_shipped=(lambda: not shipper.unshipped) if shipper else None,
            identify=self._identify,
            on_erased=self.runs.erase,
            drop_mentions=self.traces.erase if self.traces else None,
        )

    async def _identify(self, wanted: PatientQuery) -> list[PatientRef] | None:
        if not (server := self.servers.get(wanted.server)):
            return None
        return await server.searches.identify(self.traffic.for_patient(on(wanted.server, wanted.patient or "")), wanted)

    async def _look_up(self, name: str, patient: str | None, wanted: list[str]) -> dict[str, bool | None]:
        if not (server := self.servers.get(name)):
            return dict.fromkeys(wanted)
        return await server.searches.look_up(self.traffic.for_patient(patient or ""), wanted)

    def _build_replays(self) -> None:
        config, reader = self._config, ServerReader(self._check_reader, self._of_talk)
        raise_finding = ReplayFindings(config, ledger_of(self.ledger, self._of_talk), reader)
        self.decisions = {
            name: DecisionReplayer(of_model, self.ledger, raise_finding, self.evaluator.vocabulary)
            for name, of_model in config.each("model_upstream").items()
            if config.settings.replay_decisions
        }

    def _build_rpc_server(self, hub: "HubQuestions", fleet: Fleet) -> "RpcServer":
        from readback_proxy.fleet.rpc_server import RpcServer

        checks = {name: (one.checker, one.rechecker) for name, one in self.servers.items()}
        self._rpc_server: RpcServer = RpcServer(
            self.ledger, self.maintenance, checks, self.rechecks, self.locator, self.traffic, hub, fleet.orders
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
        parts = *self.servers.values(), self.evaluator, self.later_looks, self.traces, *self.decisions.values()
        return sum(part.pending for part in parts if part) + (not self.runs.is_resumed.is_set())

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
        """Of several servers, each level shows the worst, or the sum."""
        servers = self.servers.values()
        profiles, mirrors = [one.config.profile for one in servers], [one.mirror for one in servers if one.mirror]
        return {
            "pending_checks": sum(one.checker.pending for one in servers),
            "server_lag_seconds": max(max(one.read.longest, one.search.longest) for one in profiles),
            "corrects_lost_writes": all(one.config.corrects_lost_writes for one in servers),
            "guard_healthy": self._config.mode != "enforce" or all(one.guard.attempts.is_complete for one in servers),
            "open_runs": self.runs.open,
            "follow_delay_seconds": self.follower.delay,
            "mirror_queue": sum(one.pending for one in mirrors),
            "mirror_stopped": any(one.is_stopped for one in mirrors),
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
        for one in self.servers.values():
            one.profile.record()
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
