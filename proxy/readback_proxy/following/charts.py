"""Makes one look at one patient's orders of a type: chooses a credential, reads, and has the rules decide."""

import asyncio
import contextlib
import logging
import time
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence

from multidict import CIMultiDict

from readback_proxy.checks.reads import Reads
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.config.vocabulary import vocabulary
from readback_proxy.credentials.callers import Callers
from readback_proxy.credentials.credential import Credential
from readback_proxy.following.agent_writes import AgentWrites, Busy
from readback_rules import servers
from readback_rules.events import Caller, Event, OrderRead
from readback_rules.fhir.addresses import Base
from readback_rules.findings import of_orders
from readback_rules.following import candidates, deciding, times
from readback_rules.following.deciding import Decision
from readback_rules.following.observing import Chart, is_unchanged
from readback_rules.following.order import FollowedOrder
from readback_rules.following.times import FollowTimes
from readback_rules.verdicts.callers import keys_of
from readback_rules.verdicts.case import Case, Doubt, of_no_write
from readback_rules.verdicts.recent import WINDOW

NO_CREDENTIAL = "the agent's credential is no longer at hand, and Readback has none of its own"
_FAILED = "Readback could not make sense of it; its log has the cause"
_ANONYMOUS = Credential.of_caller(CIMultiDict())

log = logging.getLogger("readback.following")


class ChartLooks:
    def __init__(self, config: RuntimeConfig, reads: Reads, callers: Callers, agent_writes: AgentWrites) -> None:
        self._config, self._reads, self._agent_writes = config, reads, agent_writes
        self.callers, self.base = callers, Base(config.settings.upstream, config.settings.upstream_aliases)
        self.server, self._index_lag = config.settings.server, 0.0

    @property
    def times(self) -> FollowTimes:
        settings, settle = self._config.settings, self._config.settle("observe")
        return FollowTimes(settle, settings.follow, settings.sign_within, settings.later_looks, self._index_lag)

    def key_of(self, order: FollowedOrder) -> Hashable:
        """Orders with the same key are served by one search. Another caller may be shown another record."""
        detail, caller = order.detail, order.detail.caller
        who = caller and (caller.tenant if self._reads.own else (detail.sender, caller.tenant, _account(order)))
        return order.first.resource_type, order.patient or order.id, detail.upstream, detail.fhir_version, who or None

    def grouped(self, orders: Sequence[FollowedOrder]) -> list[list[FollowedOrder]]:
        by_chart = defaultdict(list)
        for order in orders:
            by_chart[self.key_of(order)].append(order)
        return list(by_chart.values())

    def in_turn(self, orders: Sequence[FollowedOrder]) -> contextlib.AbstractAsyncContextManager[None]:
        """Wait for a turn to look at a chart. A stat order waits for nothing."""
        return contextlib.nullcontext() if any(order.latest.is_stat for order in orders) else self._reads.giving_way()

    def can_read(self, orders: Sequence[FollowedOrder]) -> bool:
        """An order with no upstream is known to be on another server, and needs no read."""
        can_read = self._is_here(orders[0]) and bool(self._reads.own or self.credentials(orders))
        return not orders[0].detail.upstream or can_read

    def _is_here(self, order: FollowedOrder) -> bool:
        return (order.detail.upstream, order.detail.server) == (self.base.url, self.server)

    async def look(self, orders: Sequence[FollowedOrder], asked: Collection[str]) -> list[Event]:
        """Return the events to append. `asked` has the ids of orders to look at even if their time has not come."""
        now, follow = time.time(), self.times
        due = [order for order in orders if order.id in asked or times.is_time(order, follow, now)]
        try:
            if not self._is_here(orders[0]):
                why = "its chart is not on the configured upstream"
                decisions = [deciding.given_up(order, why if order.detail.upstream else order.reason) for order in due]
            elif not follow.follow:
                decisions = deciding.without_following(due, now, follow)
            else:
                decisions = await self._decide(orders, due, now, follow)
        except Busy:
            decisions = [deciding.postponed(order) for order in due]
        except Exception:
            log.exception("an order could not be followed", extra={"write": orders[0].id})
            decisions = [_after_a_failure(order, now, follow) for order in due]
        found = of_orders.events_of(decisions, now, follow, self._config.policy)
        return [servers.stamped(orders[0].detail.server, event) for event in found]

    async def before_a_change(self, order: FollowedOrder, case: Case) -> OrderRead | None:
        """Return what others had done to an order, as the read before the agent's own write to it showed."""
        held, key = case.before, order.key
        if not (held and key and order.seen) or order.has_ended or is_unchanged(order.seen, held):
            return None
        try:
            known = await self._agent_writes.to(order.first.resource_type, order.patient, [key], order.latest.at)
        except Busy:
            return None
        chart = Chart(now=case.sent_at, ahead=case.ahead, agent_writes=known.writes)
        return None if known.gap else deciding.before_a_change(order, held, chart, self.times)

    async def _decide(
        self, orders: Sequence[FollowedOrder], due: Sequence[FollowedOrder], now: float, follow: FollowTimes
    ) -> list[Decision]:
        to_read = list(filter(deciding.needs_a_read, due))
        chart = await self._read(to_read, now) if to_read else Chart(now=now)
        chart.taken = {order.key for order in orders if order.key}
        if keys := deciding.in_question(to_read, chart, follow):
            first, since = orders[0], min(order.first.at for order in to_read) - WINDOW
            known = await self._agent_writes.to(first.first.resource_type, first.patient, keys, since)
            chart.agent_writes, chart.writes_gap, chart.taken = known.writes, known.gap, chart.taken | known.taken
            chart.vocabulary = await asyncio.to_thread(vocabulary, self._config.synonyms)
        retracted = [order.id for order in due if times.is_time_to_look_for_a_reorder(order, now)]
        reordered = await self._agent_writes.reordered(retracted) if retracted else []
        decisions = deciding.decide(orders, {order.id for order in due}, chart, follow, reordered)
        self._index_lag = max(self._index_lag, deciding.index_lag(orders, decisions))
        return decisions

    async def _read(self, due: Sequence[FollowedOrder], now: float) -> Chart:
        credentials = self.credentials(due) or [_ANONYMOUS] * bool(self._reads.own)
        chart = Chart(now=now, gap=Doubt(NO_CREDENTIAL))
        for credential in credentials:
            if self._reads.pause_for(credential) > self._config.settings.read_timeout:  # All other charts would wait.
                return Chart(now=now, gap=Doubt("the server has asked Readback to wait", passing=True))
            case = of_no_write(self.base, now)
            case.may_be_elsewhere = not credential.is_scoped and any(order.latest.scoped for order in due)
            credential = credential.for_fhir_version(due[0].detail.fhir_version)
            chart, _ = await self._reads.follow(case, candidates.read_chart(case, due), credential)
            chart.took = time.time() - now
            if self._reads.own or not (chart.gap and chart.gap.is_locked_out):
                break
        return chart

    def credentials(self, orders: Sequence[FollowedOrder]) -> list[Credential]:
        """Return those to try: at a write's first look its own, and then the newest of the same caller."""
        if not (details := [(order.detail, order.detail.caller) for order in orders if order.detail.caller]):
            return [_ANONYMOUS]
        detail, caller = details[0]
        own = self.callers.newest(keys_of(detail.sender, caller, None, ())) if _is_first_look(orders[0]) else None
        newest = self.callers.newest(
            key for detail, caller in details for key in keys_of(detail.sender, caller, detail.run, detail.patients)
        )
        return list({one.secrets: one for one in (own, newest) if one}.values())


def _after_a_failure(order: FollowedOrder, now: float, follow: FollowTimes) -> Decision:
    """The cause may pass, or lie in another of the chart's resources, so this counts as a read that failed."""
    try:
        return deciding.decide([order], [order.id], Chart(now=now, gap=Doubt(_FAILED, passing=True)), follow)[0]
    except Exception:
        return deciding.given_up(order, _FAILED)


def _is_first_look(order: FollowedOrder) -> bool:
    return order.latest.source == "fhir" and not order.looked_at


def _account(order: FollowedOrder) -> str:
    """An opaque token may choose a tenant. The first look can page for an order that is gone, so it uses that token."""
    caller = order.detail.caller or Caller()
    return caller.account or (caller.fingerprint if _is_first_look(order) else "")
