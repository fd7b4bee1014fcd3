"""Turns the verdict on a FHIR write into an order, or into a change to one of the agent's earlier orders."""

import asyncio
import logging

from readback_proxy.base.background import BackgroundTasks
from readback_proxy.checks.concurrent_writes import ConcurrentWrites
from readback_proxy.checks.exchange import Check, fhir_version_of
from readback_proxy.following.follower import ServerFollower
from readback_proxy.ledger.queries import orders
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.events import Ordered
from readback_rules.fhir.bodies import Resource
from readback_rules.following import placing
from readback_rules.verdicts.case import Case

log = logging.getLogger("readback.following")


class OrdersOfWrites:
    def __init__(self, ledger: Ledger, reader: Reader, follower: ServerFollower, open_writes: ConcurrentWrites) -> None:
        self._ledger, self._reader, self._follower, self._open_writes = ledger, reader, follower, open_writes
        self._tasks = BackgroundTasks(log, "a change to an order could not be recorded")
        self._in_turn = asyncio.Lock()

    @property
    def pending(self) -> int:
        return self._tasks.pending

    async def stop(self) -> None:
        await self._tasks.cancel()

    def on_verdict(self, check: Check, is_revision: bool) -> None:
        """A new order goes into the verdict's own commit. Anything else needs a query first."""
        case, judgement, exchange = check.case, check.judgement, check.exchange
        if judgement is None or check.repeats or not placing.is_about_an_order(case, judgement):
            return
        event = placing.of_write(check.id, case, judgement, exchange.requested, fhir_version_of(exchange.detail))
        if placing.is_new(case) and not is_revision:
            self._follower.record(event)
        else:
            earlier = self._open_writes.open_before(check)
            self._tasks.start(self._record_change(event, case, judgement.stored, earlier))

    async def _record_change(self, event: Ordered, case: Case, stored: Resource | None, earlier: list[Check]) -> None:
        """If this is lost in a crash, the order's next look still finds the write, and takes it for the agent's."""
        mark = self._ledger.erasures.mark()
        for check in earlier:  # It may be the write that begins the order.
            await check.is_concluded.wait()
        async with self._in_turn:
            if not await self._ledger.durable():
                return
            order = await asyncio.to_thread(orders.of_change, self._reader, event)
            if order and order != event.subject:
                await self._follower.before_a_change(order, case)
            if self._ledger.erasures.none_since(mark):
                event = placing.as_a_change(event, order, stored) if order else event
                self._follower.record(event, may_be_anothers=not (order or placing.is_new(case)))
