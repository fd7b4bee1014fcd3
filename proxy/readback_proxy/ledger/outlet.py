"""Feeds one sink from a cursor that is kept in the ledger.

Overload policy: nothing is queued and nothing is dropped. While a sink fails, its events wait in the ledger, and
retention waits for them. An event is delivered at least once; after a crash or a lost answer, it may be twice.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable
from functools import partial

from readback_exporters.sinks import Sink, Undelivered
from readback_proxy.ledger.follower import INTERVAL
from readback_proxy.ledger.reader import Reader
from readback_proxy.ledger.store import Store
from readback_proxy.ledger.writer import Ledger

BACKOFF = 2
LONGEST_PAUSE = 30.0
SAVE_INTERVAL = 1.0

log = logging.getLogger("readback.exporters")


class Outlet:
    def __init__(
        self, sink: Sink, position: int, ledger: Ledger, reader: Reader, on_failure: Callable[[str], None]
    ) -> None:
        self.name, self.saved = sink.name, position
        self._sink, self._ledger, self._reader, self._on_failure = sink, ledger, reader, on_failure
        self._position = max(position, reader.first_position() - 1)
        self._oldest: float | None = None
        self._saved_at = 0.0
        self._is_closing = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    @property
    def delay(self) -> float:
        return max(time.time() - self._oldest, 0) if self._oldest else 0

    def start(self) -> None:
        self._task = asyncio.create_task(self._follow())

    async def close(self, patience: float) -> None:
        """Give a sink that works the time to catch up."""
        deadline = time.monotonic() + patience
        self._is_closing.set()
        while self._task and self._position < self._ledger.committed and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        if self._task:
            self._task.cancel()
            await asyncio.gather(self._task, return_exceptions=True)
        if self._position < self._ledger.committed and self._task:
            log.warning("an exporter is behind, and goes on at the next start", extra={"exporter": self.name})
        if self._ledger.healthy:
            await self._save()

    async def _follow(self) -> None:
        pause = INTERVAL
        while True:
            try:
                await self._catch_up()
                if pause > INTERVAL:
                    log.info("an exporter delivers again", extra={"exporter": self.name})
                pause = INTERVAL
            except Exception as error:
                self._on_failure(self.name)
                if pause == INTERVAL:
                    cause = str(error) if isinstance(error, Undelivered) else type(error).__name__
                    log.warning(
                        "an exporter cannot deliver, and keeps trying", extra={"exporter": self.name, "cause": cause}
                    )
                pause = min(BACKOFF * pause, LONGEST_PAUSE)
            await asyncio.sleep(INTERVAL)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(pause - INTERVAL):
                    await self._is_closing.wait()

    async def _catch_up(self) -> None:
        sink = self._sink
        while self._position < self._ledger.committed:
            entries, end = await asyncio.to_thread(self._reader.after, self._position, sink.types, sink.blobs)
            for start in range(0, len(entries), sink.batch):
                some = entries[start : start + sink.batch]
                self._oldest = some[0].time
                await sink.send(some)
                await self._move(some[-1].position)
            await self._move(end)
        self._oldest = None
        await self._move(self._position)

    async def _move(self, position: int) -> None:
        self._position = position
        if time.monotonic() - self._saved_at > SAVE_INTERVAL:
            await self._save()

    async def _save(self) -> None:
        if (position := self._position) != self.saved:
            await self._ledger.between_commits(partial(Store.move_cursor, name=self.name, position=position))
            self.saved, self._saved_at = position, time.monotonic()
