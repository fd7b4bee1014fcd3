"""Answers a hub's questions in a sidecar, which alone has the credential and its own ledger.

Each receipt repeats a question until its reply is stored. So a question survives a restart, and may be handled twice.
"""

import asyncio
import logging
from collections.abc import Mapping

from readback_proxy.base.errors import Problem
from readback_proxy.checks.checker import Checker
from readback_proxy.checks.exchange import Check
from readback_proxy.checks.rechecker import Rechecker
from readback_proxy.fleet.hub_questions import HubQuestions
from readback_proxy.fleet.protocol import HubRequest
from readback_proxy.fleet.shared_orders import SharedOrders
from readback_proxy.ledger.maintenance.operations import Maintenance
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.review.locator import RecordLocator
from readback_proxy.review.rechecks import Rechecks
from readback_proxy.runs.recent_traffic import RecentTraffic
from readback_rules import servers
from readback_rules.bounded_map import BoundedMap
from readback_rules.events import Replied, ReplyDetail, exchange_of
from readback_rules.findings import resolving
from readback_rules.verdicts import duplicates
from readback_rules.verdicts.recent import RecentOrder

_MAX_REMEMBERED = 1000

log = logging.getLogger("readback.fleet")


class RpcServer:
    def __init__(
        self,
        ledger: Ledger,
        maintenance: Maintenance,
        checks: Mapping[str, tuple[Checker, Rechecker]],
        rechecks: Rechecks,
        locator: RecordLocator | None,
        traffic: RecentTraffic,
        questions: HubQuestions,
        orders: SharedOrders,
    ) -> None:
        self._orders = orders
        self._ledger, self._maintenance, self._checks = ledger, maintenance, checks
        self._rechecks, self._locator, self._traffic, self._questions = rechecks, locator, traffic, questions
        self._tasks: BoundedMap[str, asyncio.Task[None]] = BoundedMap(_MAX_REMEMBERED, lambda _, task: task.cancel())

    def take(self, ask: HubRequest) -> None:
        if ask.id not in self._tasks:
            self._tasks[ask.id] = asyncio.create_task(self._reply(ask))

    async def stop(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _reply(self, ask: HubRequest) -> None:
        ledger, detail = self._ledger, ReplyDetail(patients=ask.patients)
        mark, is_sure, body = ledger.erasures.mark(), False, None
        try:
            if ask.question == "look":
                is_sure = bool(body := await self._orders.look(ask))
            else:
                is_sure = await self._answer(ask, detail)
        except Exception as error:
            log.error("a hub's question could not be answered", exc_info=not isinstance(error, Problem))
            if ask.question == "erase":  # an erasure must not be dropped, so a later receipt starts it again
                await asyncio.sleep(10)
                del self._tasks[ask.id]
                return
        reply = Replied(subject=ask.id, is_sure=is_sure)
        if (detail.looked or detail.resources or body) and ledger.erasures.none_since(mark):
            reply.detail, reply.body = detail, body
        ledger.append(reply)

    async def _answer(self, ask: HubRequest, detail: ReplyDetail) -> bool:
        """Do what was asked, and put any results in `detail`. Return whether the answer is certain."""
        if ask.question == "erase":
            await self._maintenance.erase_for_hub(ask.subjects)
        elif ask.question == "credit":
            self._questions.answered(ask.about, next(iter(ask.subjects), None))
        elif ask.question == "answer":
            await self._orders.answered(ask)
        elif ask.question == "leave":
            self._orders.follower.leave(ask.subjects)
        elif ask.question == "recheck":
            detail.looked = await self._rechecks.recheck(ask.about, ask.subjects, ask.run)
        elif ask.question == "locate":
            if self._locator and ask.subjects:
                await self._locator.read(ask.about, ask.patients, ask.subjects[0])
        elif not (checks := self._checks.get(servers.split(ask.patients[0])[0] if ask.patients else "")):
            return False
        else:
            caller = self._traffic.for_patient(ask.patients[0]) if ask.patients else None
            async with checks[1].restored(exchange_of(ask.about), caller) as exchange:
                check = next((check for check in exchange.checks if check.id == ask.about), None) if exchange else None
                return check is not None and await self._answer_about_write(ask, check, detail)
        return True

    async def _answer_about_write(self, ask: HubRequest, check: Check, detail: ReplyDetail) -> bool:
        (checker, rechecker), judgement = self._checks[check.exchange.detail.server], check.judgement
        if judgement is None or judgement.stored is None:
            return False
        if ask.question == "disown":
            return await rechecker.disown(check, ask.subjects[0])
        if ask.question == "settle":
            steps = resolving.why_resolved(check.case, judgement, "duplicate_order", ask.resources)
            return bool(await checker.executor.run(check, steps))
        equivalents = [RecentOrder(key, "", 0, None) for key in ask.resources]
        live, seen = await checker.executor.run(
            check, duplicates.live_duplicates(check.case, judgement.stored, equivalents, checker.recent)
        )
        detail.resources = tuple(duplicate.key for duplicate in live)
        return seen or not live
