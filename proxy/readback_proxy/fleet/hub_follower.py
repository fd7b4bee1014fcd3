"""Follows the orders that no one sidecar can: those whose sidecar is gone, and those that another has heard more of.

The hub keeps their state and their times. It has no credential, so for each look it sends the orders to a live sidecar,
which reads and decides as it would for its own, and replies with the events.

Overload policy: as on a sidecar, one page of charts is read at a time, and stat orders come first.
"""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import Callable, Collection

from msgspec.structs import replace

from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.fleet import order_messages
from readback_proxy.fleet.membership import Membership
from readback_proxy.fleet.rpc_client import RpcClient
from readback_proxy.ledger.hub import sidecars
from readback_proxy.ledger.hub.sidecars import SidecarRecord
from readback_proxy.ledger.queries import orders
from readback_proxy.ledger.storage.chain import new_id
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.review.rechecks import RecheckResults
from readback_rules import servers
from readback_rules.events import Asked, Cleared, Event, OrderRead, Raised, TakenOver
from readback_rules.findings import of_orders
from readback_rules.following import deciding, times
from readback_rules.following.observing import Chart
from readback_rules.following.order import FollowedOrder
from readback_rules.following.times import FollowTimes
from readback_rules.verdicts.case import Doubt

_MAX_TAKEN = 500  # at once
_MAX_SENT = 100  # orders in one question, which each receipt repeats
_MAX_TRIED = 3  # sidecars for one look, and looks for one recheck
_NOBODY = "the hub follows it now, and found no live sidecar with a credential for its chart"


class HubFollower:
    def __init__(
        self,
        config: RuntimeConfig,
        ledger: Ledger,
        reader: Reader,
        rpc_client: RpcClient,
        membership: Callable[[], Membership],
    ) -> None:
        self._config, self._ledger, self._reader = config, ledger, reader
        self._rpc_client, self._membership = rpc_client, membership
        self._in_turn = asyncio.Lock()

    async def look_at_what_is_due(self) -> None:
        """Only the leader calls this."""
        await self._ledger.erasures.wait()
        await self.take_over(await asyncio.to_thread(sidecars.orders_left, self._reader, time.time(), _MAX_TAKEN))
        if await self._ledger.durable():
            await self._look(await asyncio.to_thread(orders.overdue, self._reader, time.time(), True), ())

    async def recheck(self, subject: str, writes: Collection[str], run: str | None) -> RecheckResults:
        """Have the sidecars recheck what they follow, and look at the other orders from here."""
        followers = await asyncio.to_thread(sidecars.followers_of, self._reader, writes)
        await self.take_over([order for order, sidecar in followers.items() if sidecar.state != "live"])
        return (await asyncio.gather(self._rpc_client.recheck(subject, writes, run), self.look_now(writes)))[0]

    async def look_now(self, ids: Collection[str]) -> None:
        """Ids that are not of an order which the hub follows are passed over."""
        for _ in range(_MAX_TRIED):
            await self._ledger.durable()
            found = await asyncio.to_thread(orders.with_their_neighbours, self._reader, ids, time.time(), True)
            if await self._look(found, ids):
                return

    async def take_over(self, ids: Collection[str]) -> None:
        """A sidecar that is away gets the word when it comes back."""
        by_sidecar = defaultdict(list)
        for order, sidecar in (await asyncio.to_thread(sidecars.followers_of, self._reader, ids)).items():
            by_sidecar[sidecar.origin].append(order)
            self._ledger.append(TakenOver(subject=order))
        for origin, its in by_sidecar.items():
            self._ledger.append(Asked(subject=new_id(), sidecar=origin, question="leave", subjects=tuple(its)))

    async def _look(self, ids: list[str], asked: Collection[str]) -> bool:
        """Return whether every look was recorded. The orders of one that was not are still due."""
        if not ids:
            return True
        mark, end = self._ledger.erasures.mark(), await asyncio.to_thread(self._reader.last_position)
        by_chart = defaultdict(list)
        for order in await asyncio.to_thread(orders.load, self._reader, ids):
            by_chart[order.first.resource_type, order.patient or order.id, order.detail.upstream].append(order)

        async def look(its_orders: list[FollowedOrder]) -> bool:
            its_orders = sorted(its_orders, key=lambda one: (one.id not in asked, one.due or 0))[:_MAX_SENT]
            found, names = await self._decide(its_orders, asked, mark), [one.id for one in its_orders]
            async with self._in_turn:  # What was decided on an older state is dropped.
                await self._ledger.wait_until_durable()
                is_stale = await asyncio.to_thread(orders.have_changed, self._reader, names, end)
                if is_stale or not self._ledger.erasures.none_since(mark):
                    return False
                for event in found:
                    self._ledger.append(replace(event, is_hubs=True) if isinstance(event, OrderRead) else event)
                return True

        return all(await asyncio.gather(*map(look, by_chart.values())))

    async def _decide(self, left: list[FollowedOrder], asked: Collection[str], mark: int) -> list[Event]:
        """Orders of several callers may need several sidecars. What none of them can read is decided here."""
        first = await asyncio.to_thread(sidecars.that_began, self._reader, left[0].id)
        likeliest, now = self._likeliest(left[0], first), time.time()
        known = (one.heartbeat.times for one in (first, *likeliest) if one)
        follow = next(filter(None, known), FollowTimes(0, (), 0))
        due = {order.id for order in left if order.id in asked or times.is_time(order, follow, now)}
        found, may_recover = list[Event](), not likeliest
        for sidecar in likeliest:
            if not self._ledger.erasures.none_since(mark):
                return []
            body = order_messages.look_wanted(left, due)
            reply = await self._rpc_client.ask(sidecar.origin, "look", left[0].detail.patients, body=body)
            replied = order_messages.unpack_events(reply.body) if reply and reply.body else []
            found += [event for event in replied if isinstance(event, OrderRead | Raised | Cleared)]
            self._rpc_client.looked_by.update({one.write: sidecar.origin for one in replied if isinstance(one, Raised)})
            seen, may_recover = {event.subject for event in found}, may_recover or reply is None
            left, due = [order for order in left if order.id not in seen], due - seen
            if not due:
                return found
        unread = Chart(now=(now := time.time()), gap=Doubt(_NOBODY, passing=may_recover))
        own = of_orders.events_of(deciding.decide(left, due, unread, follow), now, follow, self._config.policy)
        return found + [servers.stamped(left[0].detail.server, event) for event in own]

    def _likeliest(self, order: FollowedOrder, first: SidecarRecord | None) -> list[SidecarRecord]:
        """Return the sidecars to ask: the one that saw the order, then those of its agent, then others."""
        live = [one for one in self._membership().live if one.heartbeat.times and one.heartbeat.times.follow]
        origin, agent = first and first.origin, order.first.agent
        live.sort(key=lambda one: (one.origin != origin, one.heartbeat.agent != agent, random.random()))
        return live[:_MAX_TRIED]
