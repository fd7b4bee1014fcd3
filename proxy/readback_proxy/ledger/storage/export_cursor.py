"""Feeds one exporter's sink from a cursor that is kept in the ledger.

Overload policy: nothing is dropped here. While a sink fails, its events wait in the ledger, and retention waits for
them. An event is delivered at least once; after a crash or a lost answer, it may be twice. If a sink queues events,
the saved cursor stays before them. While the disk fails, a sink that pages gets new findings from memory, and does not
get them again once they are stored.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from readback_exporters.sinks import Sink, Undelivered, is_news
from readback_proxy.base.errors import Problem
from readback_proxy.ledger.storage.follower import INTERVAL
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.store import Store
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.events import Entry, Raised

EXPORT_TIMEOUT = 5.0  # seconds that a stop gives exporters to catch up
BACKOFF = 2
MAX_PAUSE = 30.0
SAVE_INTERVAL = 1.0

log = logging.getLogger("readback.exporters")


class ExportCursor:
    def __init__(
        self, sink: Sink, position: int, ledger: Ledger, reader: Reader, on_failure: Callable[[str], None]
    ) -> None:
        self.name, self.saved = sink.name, position
        self._sink, self._ledger, self._reader, self._on_failure = sink, ledger, reader, on_failure
        self._position = max(position, reader.first_position() - 1)
        self._oldest: float | None = None
        self._saved_at = 0.0
        self._sent_early: set[tuple[str, str] | None] = set()  # the finding and write of each sent from memory
        self._is_closing = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    @property
    def delay(self) -> float:
        oldest = self._sink.overdue_since or self._oldest
        return max(time.time() - oldest, 0) if oldest else 0

    @property
    def _delivered(self) -> int:
        return self._position if (held := self._sink.held_from) is None else min(self._position, held - 1)

    def skip_to(self, position: int) -> None:
        self._position = max(self._position, position)

    def start(self) -> None:
        self._sink.begin()
        self._task = asyncio.create_task(self._follow())

    async def close(self, timeout: float) -> None:
        """Give the sink up to `timeout` seconds to catch up, then stop and save the cursor."""
        deadline = time.monotonic() + timeout
        self._is_closing.set()
        while self._task and self._delivered < self._ledger.committed and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        if self._task:
            self._task.cancel()
            await asyncio.gather(self._task, return_exceptions=True)
        if self._delivered < self._ledger.committed and self._task:
            log.warning("an exporter is behind, and goes on at the next start", extra={"exporter": self.name})
        await self._save()

    async def _follow(self) -> None:
        pause = INTERVAL
        while True:
            try:
                await self._page_from_memory()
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
                pause = min(BACKOFF * pause, MAX_PAUSE)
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
                if due := [entry for entry in some if is_news(entry) and _key(entry) not in self._sent_early]:
                    await sink.send(due)
                self._sent_early -= set(map(_key, some))
                await self._move(some[-1].position)
            await self._move(end)
        self._oldest = None
        await sink.flush()
        await self._move(self._position)

    async def _page_from_memory(self) -> None:
        """Send uncommitted findings under new ids, since their own may yet go to other events."""
        for entry in list(self._ledger.unstored) if self._sink.pages else ():
            if (key := _key(entry)) and key not in self._sent_early:
                await self._sink.send([replace(entry, id=f"{entry.id}-{int(entry.time * 1e6)}")])
                self._sent_early.add(key)

    async def _move(self, position: int) -> None:
        self.skip_to(position)
        if time.monotonic() - self._saved_at > SAVE_INTERVAL:
            await self._save()

    async def _save(self) -> None:
        if (position := self._delivered) != self.saved and self._ledger.healthy:
            with contextlib.suppress(Problem):  # a failure of the ledger must not count against the sink
                await self._ledger.between_commits(partial(Store.move_cursor, name=self.name, position=position))
                self.saved, self._saved_at = position, time.monotonic()


def _key(entry: Entry) -> tuple[str, str] | None:
    return (entry.event.subject, entry.event.write) if isinstance(entry.event, Raised) else None
