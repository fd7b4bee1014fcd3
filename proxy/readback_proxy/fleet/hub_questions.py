"""Lets a sidecar ask its hub whether a resource that a search has found was made by another sidecar's write."""

import asyncio
from collections.abc import Callable

from readback_proxy.checks.exchange import Check
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules import servers
from readback_rules.events import Found, QuestionDetail

TIMEOUT = 8.0  # seconds; shorter than a graceful stop waits for checks


class HubQuestions:
    def __init__(self, ledger: Ledger, is_heard: Callable[[], bool]) -> None:
        self._ledger, self.is_heard = ledger, is_heard
        self._owners: dict[str, asyncio.Future[str | None]] = {}  # by the write that is asking

    async def owner_of(self, check: Check, key: str) -> str | None:
        """Return the write that made the resource, or None if there is no other or no hub answers."""
        if not self.is_heard():
            return None
        detail = QuestionDetail(patients=(check.case.patient or "",), resources=(key,))
        self._ledger.append(servers.stamped(check.exchange.detail.server, Found(subject=check.id, detail=detail)))
        self._owners[check.id] = owner = asyncio.get_running_loop().create_future()
        try:
            await asyncio.wait([owner], timeout=TIMEOUT)
            return owner.result() if owner.done() else None
        finally:
            del self._owners[check.id]

    def answered(self, write: str, owner: str | None) -> None:
        if (waiting := self._owners.get(write)) and not waiting.done():
            waiting.set_result(owner)
