"""Tasks that nobody awaits. asyncio would let such a task be garbage-collected, and would hide its exception."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any


class BackgroundTasks:
    def __init__(self, log: logging.Logger, failure: str) -> None:
        """If a task raises an exception, `failure` is logged with it."""
        self.pending = 0  # the running tasks that a graceful stop should wait for
        self._log, self._failure = log, failure
        self._tasks: set[asyncio.Task[object]] = set()

    def start(self, work: Coroutine[Any, Any, object], *, is_pending: bool = True) -> asyncio.Task[object]:
        def ended(task: asyncio.Task[object]) -> None:
            self._tasks.discard(task)
            self.pending -= is_pending
            if not task.cancelled() and (error := task.exception()):
                self._log.error(self._failure, exc_info=error)

        self.pending += is_pending
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(ended)
        return task

    async def cancel(self) -> None:
        """Cancel every task, and wait until each has ended."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
