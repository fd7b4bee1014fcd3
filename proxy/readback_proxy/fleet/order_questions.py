"""Deals in the leader with what a sidecar cannot know of an order: what the agent or the EHR said through another."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable

import msgspec

from readback_proxy.base.background import BackgroundTasks
from readback_proxy.base.errors import Problem
from readback_proxy.fleet import order_messages
from readback_proxy.fleet.hub_follower import HubFollower
from readback_proxy.fleet.membership import Membership
from readback_proxy.fleet.order_messages import FleetAnswer
from readback_proxy.following import agent_writes
from readback_proxy.following.awaited_calls import AwaitedCalls
from readback_proxy.ledger.hub import sidecars
from readback_proxy.ledger.queries import orders
from readback_proxy.ledger.storage.chain import new_id
from readback_proxy.ledger.storage.of_server import ServerReader
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules import servers
from readback_rules.events import Asked, Consulted, Entry, Event, Ordered, PassedOn, QuestionDetail, Raised, TakenOver
from readback_rules.fhir import bodies
from readback_rules.following import feedback, placing
from readback_rules.following.feedback import Feedback
from readback_rules.verdicts.recent import WINDOW

TYPES = (Consulted.TYPE, PassedOn.TYPE, Raised.TYPE)
_MAX_AT_ONCE = 20
_PAUSE = 0.2
_VERDICT_TIMEOUT = 600.0  # seconds that a change waits for the verdict on an earlier write, which may begin its order

log = logging.getLogger("readback.fleet")


class OrderQuestions:
    def __init__(
        self,
        ledger: Ledger,
        reader: Reader,
        follower: HubFollower,
        until: Callable[[int], Awaitable[Membership]],
        awaited: AwaitedCalls,
    ) -> None:
        """`until` waits until every sidecar's events up to a time are stored."""
        self._ledger, self._reader, self._follower, self._until = ledger, reader, follower, until
        self._awaited = awaited
        self.waiting: dict[asyncio.Task[object], int] = {}  # with the position of the event that started each
        self._tasks = BackgroundTasks(log, "a sidecar's question about an order could not be dealt with")
        self._slots, self._in_turn = asyncio.Semaphore(_MAX_AT_ONCE), asyncio.Lock()

    def consider(self, entries: list[Entry], membership: Membership) -> None:
        for entry in entries:
            event = entry.event
            is_sidecars_finding = (
                isinstance(event, Raised) and event.is_of_order and entry.origin != self._ledger.origin
            )
            if is_sidecars_finding or isinstance(event, Consulted | PassedOn):
                task = self._tasks.start(self._keep_trying(entry.position, membership.heard))
                self.waiting[task] = entry.position
                task.add_done_callback(self.waiting.pop)

    async def stop(self) -> None:
        await self._tasks.cancel()

    async def _keep_trying(self, position: int, heard: int) -> None:
        """The event is read anew for each try, since it may have been erased."""
        is_whole = not (await self._until(heard)).missing(heard)
        while True:
            with contextlib.suppress(Problem):  # The ledger is failing, which is logged already.
                async with self._slots:
                    mark = await self._ledger.erasures.wait()
                    entries = await asyncio.to_thread(self._reader.at, [position], ("detail", "body"))
                    if not entries or await self._deal_with(entries[0], is_whole, mark):
                        return
            await asyncio.sleep(_PAUSE)

    async def _deal_with(self, entry: Entry, is_whole: bool, mark: int) -> bool:
        """Return False if it must be tried again."""
        event, found = entry.event, list[Event]()
        if isinstance(event, Raised):  # If its sidecar has not heard that the hub took over, nobody else resolves it.
            self._tasks.start(self._follower.look_now([event.write]))
            return True
        async with self._in_turn:
            if not await self._ledger.durable():
                return False
            if isinstance(event, Consulted):
                detail = event.detail or QuestionDetail()
                is_busy = bool(detail.resources) and self._awaited.may_touch(
                    next(iter(servers.bare(detail.patients)), None), detail.resources
                )
                found = [await asyncio.to_thread(self._answer, entry.origin, event, is_whole, is_busy)]
            elif isinstance(event, PassedOn) and event.is_feedback and event.body:
                items = msgspec.json.decode(event.body, type=list[Feedback])
                found = await asyncio.to_thread(self._of_feedback, event.subject, items)
                await self._follower.take_over({one.subject for one in found})
            elif event.body:
                [passed] = order_messages.unpack_events(event.body)
                assert isinstance(passed, Ordered)
                if await asyncio.to_thread(self._awaits_its_order, passed):
                    return False
                found = await asyncio.to_thread(self._about_its_order, passed)
                await self._follower.take_over({one.subject for one in found})
            if is_current := self._ledger.erasures.none_since(mark):
                for one in found:
                    self._ledger.append(one)
            return is_current

    def _answer(self, sidecar: str, question: Consulted, is_whole: bool, is_busy: bool) -> Asked:
        reader, detail = self._reader, question.detail or QuestionDetail()
        answer = FleetAnswer(
            is_whole=is_whole, is_busy=is_busy, reordered=agent_writes.reordered(reader, question.retracted)
        )
        if keys := detail.resources:
            patient = next(iter(servers.bare(detail.patients)), None)
            reader = ServerReader(
                reader, detail.server, sidecars.WithAnotherServer.than(sidecar, reader, detail.server)
            )
            answer.writes = agent_writes.recorded(reader, question.resource_type, patient, keys, question.since, True)
            answer.taken = list(orders.of_resources(reader, keys))
        about, body = QuestionDetail(patients=detail.patients), bodies.dump(answer)
        return Asked(
            subject=new_id(), sidecar=sidecar, question="answer", about=question.subject, detail=about, body=body
        )

    def _of_feedback(self, subject: str, items: list[Feedback]) -> list[Event]:
        """Return the events for what is new in one card's feedback, and one by which an erasure finds that feedback."""
        if not (its_orders := orders.load(self._reader, orders.of_card(self._reader, items[0].card, with_hubs=True))):
            return []
        patients = tuple({patient for order in its_orders for patient in order.detail.patients})
        filed = PassedOn(subject=subject, is_feedback=True, detail=QuestionDetail(patients=patients))
        if feedback.is_ambiguous(its_orders):
            log.warning("feedback was not used, since the cards of several patients have the same uuid")
            return [filed]
        first = sidecars.that_began(self._reader, its_orders[0].id)
        return [filed, *feedback.events_of(items, its_orders, time.time(), first.heartbeat.settle if first else 0)]

    def _awaits_its_order(self, change: Ordered) -> bool:
        """Whether an earlier write to the same resource has no verdict yet."""
        if (
            change.detail is None
            or time.time() > change.at + _VERDICT_TIMEOUT
            or orders.of_change(self._reader, change)
        ):
            return False
        key, reader = (
            f"{change.resource_type}/{change.detail.resource_id}",
            ServerReader(self._reader, change.detail.server),
        )
        patient = next(iter(servers.bare(change.detail.patients)), None)
        writes = agent_writes.recorded(reader, change.resource_type, patient, [key], change.at - WINDOW, True)
        return any(write.verdict is None and write.at < change.at for write in writes)

    def _about_its_order(self, passed: Ordered) -> list[Event]:
        """Return the events to append. There are none if an earlier leader has appended them."""
        if not (name := orders.of_change(self._reader, passed)):
            return [passed, TakenOver(subject=passed.subject)]
        known = [order.latest for order in orders.load(self._reader, [name])]
        if any(last.at > passed.at or (last.at, last.outcome) == (passed.at, passed.outcome) for last in known):
            return []
        stored = agent_writes.stored_by(self._reader.about([passed.subject], ("body",)))
        return [placing.as_a_change(passed, name, stored)]
