"""Schedules every later look at the record: the rechecks of writes, and the following of orders.

A look works from the ledger. So it begins only once all that was appended is on disk, and no erasure is running.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from readback_proxy.base.background import BackgroundTasks
from readback_proxy.ledger.storage.writer import Ledger

MAX_AT_ONCE = 5

Look = Callable[[], Awaitable[None]]

log = logging.getLogger("readback.checks")


class LaterLooks:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._timers: dict[str, tuple[float, asyncio.Handle]] = {}
        self._queued: set[str] = set()
        self._tasks = BackgroundTasks(log, "a later look failed")
        self._slots = asyncio.Semaphore(MAX_AT_ONCE)
        self.is_stopped = False

    @property
    def pending(self) -> int:
        """The number of looks that a write has set off. Scheduled ones do not count."""
        return self._tasks.pending

    def after(self, name: str, delay: float, look: Look) -> None:
        """Make a look after a delay, unless the one of this name is planned for sooner."""
        loop = asyncio.get_running_loop()
        moment, planned = loop.time() + delay, self._timers.get(name)
        if not self.is_stopped and (planned is None or planned[0] > moment):
            self.cancel(name)
            self._timers[name] = moment, loop.call_at(moment, self._fall_due, name, look)

    def now(self, name: str, look: Look, *, is_pending: bool) -> None:
        """Make a look as soon as there is room, unless one of this name is waiting for that already."""
        if not self.is_stopped and name not in self._queued:
            self._queued.add(name)
            self._tasks.start(self._make(name, look), is_pending=is_pending)

    def cancel(self, name: str) -> None:
        if planned := self._timers.pop(name, None):
            planned[1].cancel()

    async def stop(self) -> None:
        self.is_stopped = True
        for name in list(self._timers):
            self.cancel(name)
        await self._tasks.cancel()

    def _fall_due(self, name: str, look: Look) -> None:
        del self._timers[name]
        self.now(name, look, is_pending=False)

    async def _make(self, name: str, look: Look) -> None:
        async with self._slots:
            await self._ledger.wait_until_durable()
            await self._ledger.erasures.wait()
            self._queued.remove(name)
            await look()
