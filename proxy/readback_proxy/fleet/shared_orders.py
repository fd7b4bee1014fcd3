"""A sidecar's part in following a fleet's orders. It follows its own, and asks the hub what other sidecars have seen.

Overload policy: a look waits a few seconds for the hub. Its orders in question are then `unknown` until it answers.
"""

import asyncio
from collections.abc import Callable, Collection, Sequence

import msgspec

from readback_proxy.fleet import hub_questions, order_messages
from readback_proxy.fleet.order_messages import FleetAnswer, LookWanted
from readback_proxy.fleet.protocol import HubRequest
from readback_proxy.following.agent_writes import AgentWrites, Busy, Known
from readback_proxy.following.follower import OrderFollower
from readback_proxy.ledger.storage.chain import new_id
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules import servers
from readback_rules.events import Consulted, Ordered, PassedOn, QuestionDetail
from readback_rules.fhir import bodies
from readback_rules.following.feedback import Feedback

_MAX_RESUMED = 500  # of one patient's orders


class SharedOrders:
    def __init__(self, ledger: Ledger, reader: Reader, follower: OrderFollower, is_heard: Callable[[], bool]) -> None:
        self._ledger, self._reader, self.follower, self._is_heard = ledger, reader, follower, is_heard
        self._answers: dict[str, asyncio.Future[FleetAnswer]] = {}

    def pass_on(self, news: Ordered | list[Feedback]) -> None:
        """Leave it to the hub to find the order that this is about. The ledger keeps it until one runs."""
        if isinstance(news, list):
            self._ledger.append(PassedOn(subject=new_id(), is_feedback=True, body=bodies.dump(news)))
        else:
            detail = QuestionDetail(patients=news.detail.patients if news.detail else ())
            self._ledger.append(PassedOn(subject=new_id(), detail=detail, body=order_messages.pack_events([news])))

    async def answered(self, ask: HubRequest) -> None:
        if ask.body and (waiting := self._answers.pop(ask.about, None)):
            waiting.set_result(msgspec.json.decode(ask.body, type=FleetAnswer))
        elif ask.patients:  # The hub is back, so the looks that had to do without it need not wait for their next try.
            unknown = Filter(patient=ask.patients[0], equal=(("outcome", "unknown"),))
            found = await asyncio.to_thread(self._reader.orders, unknown, 0, _MAX_RESUMED, True)
            await self.follower.recheck([order for _, order in found])

    async def look(self, ask: HubRequest) -> bytes | None:
        """Look at orders that the hub follows. Return the events for it to append, or None if this sidecar cannot."""
        wanted = msgspec.json.decode(ask.body, type=LookWanted)
        readable = [(charts, its) for charts, its in self.follower.grouped(wanted.orders) if charts.can_read(its)]
        found = [event for charts, orders in readable for event in await charts.look(orders, wanted.asked)]
        return order_messages.pack_events(found) if readable else None

    async def ask(self, question: Consulted) -> FleetAnswer | None:
        """The question is recorded even if no hub listens, since its late answer says that one is back."""
        self._ledger.append(question)
        if not self._is_heard():
            return None
        self._answers[question.subject] = answer = asyncio.get_running_loop().create_future()
        try:
            await asyncio.wait([answer], timeout=hub_questions.TIMEOUT)
            return answer.result() if answer.done() else None
        finally:
            self._answers.pop(question.subject, None)


class FleetAgentWrites:
    """The agent's writes to one server, through every sidecar."""

    def __init__(self, shared: SharedOrders, server: str, own: AgentWrites) -> None:
        self._shared, self._server, self._own = shared, server, own

    async def to(self, resource_type: str, patient: str | None, keys: Collection[str], since: float) -> Known:
        own = await self._own.to(resource_type, patient, keys, since)
        detail = QuestionDetail(patients=(patient,) if patient else (), resources=tuple(keys))
        question = Consulted(subject=new_id(), resource_type=resource_type, since=since, detail=detail)
        if (answer := await self._shared.ask(servers.stamped(self._server, question))) is None:
            return own._replace(gap="no hub answers")
        if answer.is_busy or any(write.verdict is None for write in answer.writes):
            raise Busy
        gap = "" if answer.is_whole else "the hub lacks the latest events of a sidecar"
        return Known(own.writes + answer.writes, own.taken | set(answer.taken), gap)

    async def reordered(self, retracted: Sequence[str]) -> list[str]:
        answer = await self._shared.ask(Consulted(subject=new_id(), retracted=tuple(retracted)))
        return answer.reordered if answer else await self._own.reordered(retracted)
