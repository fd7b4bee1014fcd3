"""Records orders, and looks at their charts when they fall due.

The ledger holds when each order is due, so following survives a restart, and takes no memory for an open order.

Overload policy: one page of charts is read at a time. If orders fall due faster than that, their looks come late, and
those of stat orders come first.
"""

import asyncio
import contextlib
import functools
import itertools
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence

from readback_proxy.checks.later_looks import LaterLooks
from readback_proxy.following.charts import ChartLooks
from readback_proxy.ledger.queries import orders
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules import servers
from readback_rules.events import FeedbackGiven, Ordered, OrderRead, TakenOver
from readback_rules.following import placing, times
from readback_rules.following.feedback import Feedback
from readback_rules.following.order import FollowedOrder
from readback_rules.following.times import FollowTimes
from readback_rules.verdicts.case import Case

MAX_AT_ONCE = 4
_NAME = "orders"
_MAX_SLEEP = 60.0  # The clock may be set meanwhile.
_AFTER_A_FAILURE = 5.0
_MAX_PAGE_TIME = 5.0  # The charts that are left then go into the next page, behind any stat order that has fallen due.

log = logging.getLogger("readback.following")


class OrderFollower:
    def __init__(self, ledger: Ledger, reader: Reader, later_looks: LaterLooks) -> None:
        self._ledger, self._reader, self._later_looks = ledger, reader, later_looks
        self.charts: dict[str, ChartLooks] = {}  # by server
        self.pass_on: Callable[[Ordered | list[Feedback]], None] | None = None  # in a fleet, to the hub
        self._is_working = False
        self._changed: list[set[str]] = []  # for each look under way, the orders that got an event meanwhile
        self._first_due: float | None = None

    @property
    def delay(self) -> float:
        """For how many seconds the first of the waiting looks has been due."""
        return max(time.time() - self._first_due, 0) if self._first_due else 0

    async def resume(self) -> None:
        self._wake_at(time.time())

    @property
    def times(self) -> FollowTimes:
        return max((one.times for one in self.charts.values()), key=lambda one: one.settle)

    def grouped(self, found: Sequence[FollowedOrder]) -> list[tuple[ChartLooks, list[FollowedOrder]]]:
        """Group orders by chart. Any server's looks can give up an order whose own server is no longer configured."""
        by_server, first = defaultdict(list), next(iter(self.charts.values()))
        for order in found:
            by_server[order.make_local()].append(order)
        its = ((self.charts.get(server, first), orders) for server, orders in by_server.items())
        return [(charts, one_chart) for charts, orders in its for one_chart in charts.grouped(orders)]

    def record(self, charts: ChartLooks, event: Ordered | FeedbackGiven, may_be_anothers: bool = False) -> None:
        """Append what the agent ordered, or the EHR's feedback on it, and follow the order from then on."""
        if isinstance(event, Ordered):
            event.due = placing.first_look(event, charts.times)
            event.decided_by, event.followed_until = times.old_enough(event.at + event.lasted, charts.times)
            if may_be_anothers and self.pass_on:
                self.pass_on(servers.stamped(charts.server, event))
                return
        event = servers.stamped(charts.server, event)
        self._ledger.append(event)
        self._mark(event.subject)
        if event.due is not None:
            self._wake_at(event.due)

    def leave(self, ids: Collection[str]) -> None:
        """Stop following orders that a hub has taken over."""
        for order in ids:
            self._ledger.append(TakenOver(subject=order))
            self._mark(order)

    async def before_a_change(self, order: str, case: Case) -> None:
        """Record what the agent's write found of one of its orders. That takes no further read."""
        mark = self._ledger.erasures.mark()
        with self._noting_changes() as changed:
            found = await asyncio.to_thread(orders.load, self._reader, [order]) if self.times.follow else []
            seen = [(charts, await charts.before_a_change(its[0], case)) for charts, its in self.grouped(found)]
        for charts, event in seen:
            if event and order not in changed and self._ledger.erasures.none_since(mark):
                self._ledger.append(servers.stamped(charts.server, event))

    async def recheck(self, ids: Collection[str]) -> None:
        """Look at some orders now, because a person asked. Ids that are of no order are passed over."""
        if not self.times.follow:
            return
        with self._noting_changes() as changed:
            await self._ledger.durable()
            found = await asyncio.to_thread(orders.with_their_neighbours, self._reader, ids, time.time())
            await self._look(found, changed, asked=ids)

    def _wake_at(self, moment: float) -> None:
        self._later_looks.after(_NAME, min(moment - time.time(), _MAX_SLEEP), self._work)

    async def _work(self) -> None:
        if self._is_working:
            return self._wake_at(time.time() + _AFTER_A_FAILURE)
        self._is_working, due = True, time.time() + _AFTER_A_FAILURE
        try:
            with self._noting_changes() as changed:
                await self._look(await asyncio.to_thread(orders.overdue, self._reader, time.time()), changed)
            await self._ledger.wait_until_durable()
            self._first_due = await asyncio.to_thread(orders.next_due, self._reader)
            due = self._first_due or time.time() + _MAX_SLEEP
        finally:
            self._is_working = False
            self._wake_at(due)
        return None

    async def _look(self, ids: list[str], changed: set[str], asked: Collection[str] = ()) -> None:
        mark, slots = self._ledger.erasures.mark(), asyncio.Semaphore(MAX_AT_ONCE)
        found = await asyncio.to_thread(orders.load, self._reader, ids) if ids else []
        page_ends = time.monotonic() + _MAX_PAGE_TIME

        async def look(charts: ChartLooks, its_orders: list[FollowedOrder]) -> None:
            async with slots, contextlib.nullcontext() if asked else charts.in_turn(its_orders):
                if not asked and time.monotonic() > page_ends:
                    return
                events = await charts.look(its_orders, asked)
            # What was decided on an older state is dropped. The orders are still due, so the next page has them.
            if self._ledger.erasures.none_since(mark) and changed.isdisjoint(order.id for order in its_orders):
                for event in events:
                    self._ledger.append(event)
                    if isinstance(event, OrderRead):
                        self._mark(event.subject)
                        self._wake_at(event.due or time.time() + _MAX_SLEEP)

        await asyncio.gather(*itertools.starmap(look, self.grouped(found)))
        if unreadable := set(ids) - {order.id for order in found}:
            raise LookupError(f"{len(unreadable)} orders have no events; run `readback ledger rebuild`")

    def _mark(self, order: str) -> None:
        for changed in self._changed:
            changed.add(order)

    @contextlib.contextmanager
    def _noting_changes(self) -> Iterator[set[str]]:
        self._changed.append(changed := set[str]())
        try:
            yield changed
        finally:
            self._changed = [other for other in self._changed if other is not changed]


class ServerFollower:
    """The follower, as those who record one server's orders use it."""

    def __init__(self, whole: OrderFollower, charts: ChartLooks) -> None:
        self.charts = whole.charts[charts.server] = charts
        self.record, self.before_a_change = functools.partial(whole.record, charts), whole.before_a_change
        self.pass_on = whole.pass_on
