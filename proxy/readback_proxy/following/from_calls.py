"""Records the orders that tools place, stop and change by another API, each once."""

import asyncio
from collections.abc import Callable, Collection, Sequence

from readback_proxy.following.awaited_calls import AwaitedCalls
from readback_proxy.following.follower import ServerFollower
from readback_proxy.ledger.queries import orders
from readback_proxy.ledger.storage.chain import new_id
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.conversation.placements import MAX_AGE, Placement
from readback_rules.events import OrderDetail, Ordered, exchange_of
from readback_rules.fhir.resources import key_of
from readback_rules.following import from_calls
from readback_rules.following.order import FollowedOrder


class OrdersOfCalls:
    def __init__(self, ledger: Ledger, reader: Reader, follower: ServerFollower, awaited: AwaitedCalls) -> None:
        self._ledger, self._reader, self.follower, self.awaited = ledger, reader, follower, awaited
        self._in_turn = asyncio.Lock()

    async def record(
        self, placements: Sequence[tuple[Placement, OrderDetail]], finish: Callable[[Ordered], Ordered], mark: int
    ) -> bool:
        """Record what the ledger lacks of these, each with its sender. Return False if that must be tried again."""
        async with self._in_turn:
            for one, sender in placements:
                if not (event := from_calls.of_placement(one, new_id(), sender)):
                    continue
                if not await self._ledger.durable():
                    return False
                earlier = await asyncio.to_thread(self._earlier, one, sender.card)
                if not self._ledger.erasures.none_since(mark):
                    return False
                if news := from_calls.beside(finish(event), one, earlier):
                    self.follower.record(news, may_be_anothers=not (earlier or one.is_new))
        return True

    def of_other_runs(self, run: str, keys: Collection[str]) -> set[str]:
        """Return those of these resources that a tool has placed in a run with another name. This blocks."""
        found = orders.load(self._reader, orders.of_resources(self._reader, keys).values())
        placed = (order for order in found if order.first.source == "tool" and order.first.outcome != "completed")
        return {
            order.key or ""
            for order in placed
            if order.first.detail and order.first.detail.run not in (run, exchange_of(order.first.through))
        }

    def _earlier(self, one: Placement, card: str) -> FollowedOrder | None:
        """A run's name and a call's id may both be used again, so an order from before the call is another."""
        since = one.step.since or one.end - MAX_AGE
        of_call = orders.load(self._reader, orders.of_card(self._reader, card)[-1:]) if one.is_new else []
        if of_call and of_call[0].first.at >= since - 1:
            return of_call[0]
        keys = [key_of(held) for held in (from_calls.ended(one), one.held) if held]
        known = orders.of_resources(self._reader, keys)
        return next(iter(orders.load(self._reader, list(known.values())[-1:])), None)
