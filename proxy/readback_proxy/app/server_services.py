"""The parts of a sidecar of which each FHIR upstream has its own. None of them can reach another's."""

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from readback_proxy.app.services import Work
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
from readback_proxy.following.follower import OrderFollower, ServerFollower
from readback_proxy.following.from_calls import OrdersOfCalls
from readback_proxy.following.from_suggestions import OrdersOfSuggestions
from readback_proxy.following.from_writes import OrdersOfWrites
from readback_proxy.ledger.storage.of_server import ServerReader, ledger_of
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.relay.enforce.attempts import Attempts
from readback_proxy.relay.enforce.guard import Guard
from readback_proxy.relay.enforce.originals import Originals
from readback_proxy.replay.findings import ReplayFindings
from readback_proxy.replay.mirror import Mirror
from readback_proxy.runs.chart_searches import ChartSearches

if TYPE_CHECKING:
    from readback_proxy.fleet.protocol import Channel
    from readback_proxy.fleet.shared_attempts import SharedAttempts
    from readback_proxy.fleet.shared_orders import SharedOrders

log = logging.getLogger("readback")


class Fleet(NamedTuple):
    channel: "Channel"
    hub: Hub
    orders: "SharedOrders"


class Shared(NamedTuple):
    """What all of a sidecar's servers have in common."""

    ledger: Ledger
    reader: Reader
    follower: OrderFollower
    awaited: AwaitedCalls
    fleet: Fleet | None
    on_first_verdict: Callable[[Check], None] | None


class ServerServices:
    def __init__(self, config: RuntimeConfig, reads: Reads, shared: Shared, left_open: list[str]) -> None:
        """`left_open` are this server's writes that an earlier process had not finished with."""
        self.config, self._shared, name = config, shared, config.settings.server
        self.ledger, self._reader = ledger, reader = ledger_of(shared.ledger, name), ServerReader(shared.reader, name)
        self.profile = ProfileLearner(config, ledger, reader)
        self.reads = reads.of_server(self.profile)
        self.shared_attempts: SharedAttempts | None = None
        self._build_checks()
        self._build_following()
        self.searches = ChartSearches(self.checker.base, self.reads)
        has_shadow = config.settings.shadow_upstream
        self.mirror = Mirror(config, ledger, reader, ReplayFindings(config, ledger, reader)) if has_shadow else None
        resumption = Resumption(config, ledger, reader, self.checker, left_open)
        self.work: list[Work] = [self.rechecker.resume, lambda: resumption.run(self.guard.remember)]
        self.work.append(lambda: self.profile.read_version(self.reads))
        self.work += [part.work for part in (self.mirror, self.guard, self.profile, self.shared_attempts) if part]

    def _build_checks(self) -> None:
        config, ledger, fleet = self.config, self.ledger, self._shared.fleet
        if fleet:
            from readback_proxy.fleet.shared_attempts import SharedAttempts

            self.shared_attempts = SharedAttempts(fleet.channel, config, self.profile)
        attempts = Attempts(self.shared_attempts)
        observers = Observers(lambda check, findings: self.rechecker.on_conclusion(check, findings), self._on_verdict)
        self.checker = Checker(config, ledger, self.reads, self.profile, fleet and fleet.hub, observers)
        self.later_looks = LaterLooks(ledger)
        self.rechecker: Rechecker = Rechecker(config, ledger, self._reader, self.checker, self.later_looks)
        originals = Originals(self.checker.base, self.reads.as_the_caller(), self.checker.recent, attempts)
        self.guard = Guard(config, ledger, self.checker, self.rechecker, attempts, originals)

    def _on_verdict(self, check: Check, is_revision: bool) -> None:
        try:
            self.orders_of_writes.on_verdict(check, is_revision)
        except Exception:  # The verdict stands, whatever becomes of following.
            log.exception("an order could not be recorded", extra={"write": check.id})
        if self._shared.on_first_verdict and not is_revision:
            self._shared.on_first_verdict(check)

    def _build_following(self) -> None:
        ledger, reader, shared, open_writes = self.ledger, self._reader, self._shared, self.checker.concurrent_writes
        agent_writes: AgentWrites = LocalAgentWrites(ledger, reader, open_writes, shared.awaited)
        if shared.fleet:
            from readback_proxy.fleet.shared_orders import FleetAgentWrites

            agent_writes = FleetAgentWrites(shared.fleet.orders, reader.server, agent_writes)
        self.charts = ChartLooks(self.config, self.reads, self.checker.callers, agent_writes)
        follower = ServerFollower(shared.follower, self.charts)
        self.orders_of_writes: OrdersOfWrites = OrdersOfWrites(ledger, reader, follower, open_writes)
        self.suggestions = OrdersOfSuggestions(ledger, reader, follower, borrows=not self.reads.own)
        self.orders_of_calls = OrdersOfCalls(ledger, reader, follower, shared.awaited)

    @property
    def pending(self) -> int:
        parts = self.checker, self.rechecker, self.guard, self.later_looks, self.orders_of_writes, self.suggestions
        return sum(part.pending for part in parts) + (self.mirror.pending if self.mirror else 0)
