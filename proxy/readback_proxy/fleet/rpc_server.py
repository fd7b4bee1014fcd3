"""Does what a hub asks of a sidecar, which alone has the credential and its own ledger.

A question stands in each receipt until its reply is stored, so it outlasts a restart, and each may be done twice.
"""

import asyncio
import logging
from collections.abc import Callable

from readback_proxy.base.errors import Problem
from readback_proxy.checks.checker import Checker
from readback_proxy.checks.exchange import Check
from readback_proxy.checks.rechecker import Rechecker
from readback_proxy.fleet.protocol import Ask
from readback_proxy.ledger.maintenance.operations import Maintenance
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.review.locator import RecordLocator
from readback_proxy.review.rechecks import Rechecks
from readback_proxy.runs.recent_traffic import RecentTraffic
from readback_rules.events import Found, QuestionDetail, Replied, ReplyDetail, exchange_of
from readback_rules.findings import resolving
from readback_rules.verdicts import duplicates
from readback_rules.verdicts.recent import Order

TIMEOUT = 8.0  # seconds; less than a stop waits for checks
_REMEMBERED = 1000

log = logging.getLogger("readback.fleet")


class HubQuestions:
    """A sidecar's own questions to its hub: which write made a resource that a search has found."""

    def __init__(self, ledger: Ledger, is_heard: Callable[[], bool]) -> None:
        self._ledger, self.is_heard = ledger, is_heard
        self._owners: dict[str, asyncio.Future[str | None]] = {}  # by the write that waits to hear

    async def owner_of(self, check: Check, key: str) -> str | None:
        """With no hub to answer, the write's own finding stands."""
        if not self.is_heard():
            return None
        detail = QuestionDetail(patients=(check.case.patient or "",), resources=(key,))
        self._ledger.append(Found(subject=check.id, detail=detail))
        self._owners[check.id] = owner = asyncio.get_running_loop().create_future()
        try:
            await asyncio.wait([owner], timeout=TIMEOUT)
            return owner.result() if owner.done() else None
        finally:
            del self._owners[check.id]

    def answered(self, write: str, owner: str | None) -> None:
        if (waiting := self._owners.get(write)) and not waiting.done():
            waiting.set_result(owner)


class RpcServer:
    def __init__(
        self,
        ledger: Ledger,
        maintenance: Maintenance,
        checker: Checker,
        rechecker: Rechecker,
        rechecks: Rechecks,
        locator: RecordLocator | None,
        traffic: RecentTraffic,
        questions: HubQuestions,
    ) -> None:
        self._ledger, self._maintenance, self._checker, self._rechecker = ledger, maintenance, checker, rechecker
        self._rechecks, self._locator, self._traffic, self._questions = rechecks, locator, traffic, questions
        self._begun: dict[str, asyncio.Task[None]] = {}

    def take(self, ask: Ask) -> None:
        if ask.id not in self._begun:
            self._begun[ask.id] = asyncio.create_task(self._reply(ask))
            if len(self._begun) > _REMEMBERED:
                self._begun.pop(next(iter(self._begun))).cancel()

    async def stop(self) -> None:
        for task in self._begun.values():
            task.cancel()
        await asyncio.gather(*self._begun.values(), return_exceptions=True)

    async def _reply(self, ask: Ask) -> None:
        ledger, detail = self._ledger, ReplyDetail(patients=ask.patients)
        mark, is_sure = ledger.erasures.mark(), False
        try:
            is_sure = await self._answer(ask, detail)
        except Exception as error:
            log.error("a hub's question could not be answered", exc_info=not isinstance(error, Problem))
            if ask.question == "erase":  # which must be done, so it stays asked
                await asyncio.sleep(10)
                del self._begun[ask.id]
                return
        says = (detail.looked or detail.resources) and ledger.erasures.none_since(mark)
        ledger.append(Replied(subject=ask.id, is_sure=is_sure, detail=detail if says else None))

    async def _answer(self, ask: Ask, detail: ReplyDetail) -> bool:
        if ask.question == "erase":
            await self._maintenance.erase_as_asked(ask.subjects)
        elif ask.question == "credit":
            self._questions.answered(ask.about, next(iter(ask.subjects), None))
        elif ask.question == "recheck":
            detail.looked = await self._rechecks.recheck(ask.about, ask.subjects, ask.run)
        elif ask.question == "locate":
            if self._locator and ask.subjects:
                await self._locator.read(ask.about, ask.patients, ask.subjects[0])
        else:
            caller = self._traffic.for_patient(ask.patients[0]) if ask.patients else None
            async with self._rechecker.restored(exchange_of(ask.about), caller) as exchange:
                check = next((check for check in exchange.checks if check.id == ask.about), None) if exchange else None
                return check is not None and await self._of_a_write(ask, check, detail)
        return True

    async def _of_a_write(self, ask: Ask, check: Check, detail: ReplyDetail) -> bool:
        checker, judgement = self._checker, check.judgement
        if judgement is None or judgement.stored is None:
            return False
        if ask.question == "disown":
            return await self._rechecker.disown(check, ask.subjects[0])
        if ask.question == "settle":
            steps = resolving.look(check.case, judgement, "duplicate_order", ask.resources)
            return bool(await checker.executor.run(check, steps))
        equivalents = [Order(key, "", 0, None) for key in ask.resources]
        live, seen = await checker.executor.run(
            check, duplicates.live_duplicates(check.case, judgement.stored, equivalents, checker.recent)
        )
        detail.resources = tuple(duplicate.key for duplicate in live)
        return seen or not live
