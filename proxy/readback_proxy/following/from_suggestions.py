"""Records the orders that a CDS service suggests, and the EHR's feedback on them.

Overload policy: feedback waits in memory while the ledger cannot be written. Past `MAX_WAITING` items, it is dropped.
"""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Collection, Sequence

from multidict import CIMultiDict

from readback_proxy.base import overload
from readback_proxy.base.background import BackgroundTasks
from readback_proxy.credentials.credential import Credential
from readback_proxy.following.follower import ServerFollower
from readback_proxy.ledger.queries import orders
from readback_proxy.ledger.storage.chain import new_id
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.net.run_names import RunNames
from readback_rules.events import Caller, OrderDetail, Ordered
from readback_rules.following import cds_hooks, feedback
from readback_rules.following.cds_hooks import Call
from readback_rules.following.feedback import Feedback
from readback_rules.following.order import FollowedOrder
from readback_rules.verdicts.callers import key_of_resource

MAX_WAITING = 50_000
# An EHR's token may be good for one patient only, and may see another record than the agent's own. So it is kept under
# a tenant that no caller has, and serves only that patient's suggestions.
_EHR = Caller(tenant="cds_hooks")

log = logging.getLogger("readback.following")


class OrdersOfSuggestions:
    def __init__(self, ledger: Ledger, reader: Reader, follower: ServerFollower, borrows: bool) -> None:
        """`borrows` says that Readback has no credential of its own, and so needs the EHR's token."""
        self._ledger, self._reader, self._follower, self._borrows = ledger, reader, follower, borrows
        self._tasks = BackgroundTasks(log, "feedback on a card could not be recorded")
        self._in_turn = asyncio.Lock()
        self._waiting = 0

    @property
    def pending(self) -> int:
        return self._tasks.pending

    async def stop(self) -> None:
        await self._tasks.cancel()

    def on_answer(self, call: Call, answer: object, names: RunNames, at: float) -> None:
        """An answer with no order still renews the token with which that patient's chart is read."""
        charts, sender = self._follower.charts, (names.unlisted or names.who)[0]
        is_elsewhere = call.server is not None and not call.is_at(charts.base)
        detail = OrderDetail(
            description="",
            upstream="" if is_elsewhere else charts.base.url,
            run=names.run if names.is_named else call.instance or names.run,
            reason=cds_hooks.ELSEWHERE if is_elsewhere else "",
            sender=sender,
        )
        if self._borrows and call.token and call.patient and call.is_at(charts.base):
            detail.caller = _EHR
            credential = Credential.of_caller(CIMultiDict(Authorization=f"Bearer {call.token}"))
            charts.callers.keep([key_of_resource(sender, _EHR, call.patient)], credential)
        common = Ordered(
            subject=new_id(),
            source="cds_hooks",
            resource_type="",
            at=round(at, 3),
            outcome="unknown" if is_elsewhere else "unsigned",
            agent=names.agent,
            agent_version=names.agent_version,
            detail=detail,
        )
        for event in cds_hooks.orders_in(answer, call, common):
            self._follower.record(event)

    def on_feedback(self, items: Sequence[Feedback]) -> None:
        if self._waiting + len(items) > MAX_WAITING:
            overload.count("feedback", len(items))
        else:
            self._waiting += len(items)
            self._tasks.start(self._take(items))

    async def record_feedback(self, items: Sequence[Feedback]) -> None:
        """Record what is new in feedback. An unknown card suggested no order, was erased, or is another sidecar's."""
        by_card = defaultdict(list)
        for item in items:
            by_card[item.card].append(item)
        async with self._in_turn:  # Otherwise a repeat would not see the first.
            known = await self._orders_of(by_card)
            for card, its_orders in known.items():
                if feedback.is_ambiguous(its_orders):
                    log.warning("feedback was not used, since the cards of several patients have the same uuid")
                    continue
                for event in feedback.events_of(
                    by_card[card], its_orders, time.time(), self._follower.charts.times.settle
                ):
                    self._follower.record(event)
            for card in by_card.keys() - known.keys():
                if self._follower.pass_on:
                    self._follower.pass_on(by_card[card])

    async def _take(self, items: Sequence[Feedback]) -> None:
        try:
            await self.record_feedback(items)
        finally:
            self._waiting -= len(items)

    async def _orders_of(self, cards: Collection[str]) -> dict[str, list[FollowedOrder]]:
        def load() -> dict[str, list[FollowedOrder]]:
            ids = {card: orders.of_card(self._reader, card) for card in cards}
            return {card: found for card in cards if ids[card] and (found := orders.load(self._reader, ids[card]))}

        while True:
            mark = await self._ledger.erasures.wait()
            await self._ledger.wait_until_durable()
            known = await asyncio.to_thread(load)
            if self._ledger.erasures.none_since(mark):
                return known
