"""Appends events from the event loop, and commits them in groups on a thread.

An event is sealed into the chain the moment it is appended, and then waits in memory. It is committed at once if
someone waits for it, and within `RIDE_ALONG` seconds otherwise.

Overload policy: a working disk drops nothing, and writes wait for `room`. While the disk fails or stalls, nobody is
kept waiting longer than `patience`, events are held, and the commit is tried again. Past `MOST_HELD` bytes, new
events are then dropped (summaries of reads long before the rest) and counted,
and a `lost` event marks the gap as soon as there is room.
"""

import asyncio
import concurrent.futures
import contextlib
import logging
import queue
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from readback_proxy.aside import HUGE
from readback_proxy.errors import Problem
from readback_proxy.ledger.chain import Sealed, as_blob
from readback_proxy.ledger.jumps import Jumps
from readback_proxy.ledger.store import Store
from readback_proxy.ledger.uncut import Uncut
from readback_rules.events import Entry, Event, Lost, ReadRelayed

RIDE_ALONG = 0.025
RETRY = 0.5
MOST_HELD = 256 * 2**20
_SLOWEST_DISK = 10 * 2**20  # bytes a second
_OVERHEAD = 1000  # bytes of Python objects for each event held

T = TypeVar("T")
log = logging.getLogger("readback.ledger")


class Ledger:
    def __init__(
        self, store: Store, patience: float, on_commit: Callable[[float], None] = lambda seconds: None
    ) -> None:
        self.origin, self.name = store.chain.origin, store.name
        self.committed = store.position  # in a ledger that hubs share, as far as this one knows
        self.sequence = store.chain.sequence  # of the last of its own events that is committed
        self.on_stored: Callable[[list[Entry]], None] = lambda entries: None
        self.failures = 0
        self.dropped = 0
        self.erasures = 0  # that have ended
        self.no_erasure = asyncio.Event()
        self.no_erasure.set()
        self._store, self._patience, self._on_commit = store, patience, on_commit
        self._loop = asyncio.get_running_loop()
        self._waiting: list[Sealed] = []
        self._held = 0
        self.jumps = Jumps()
        self.uncut = Uncut()
        self._unmarked = 0
        self._waiters: list[tuple[int, asyncio.Future[bool]]] = []
        self._timer: asyncio.Handle | None = None
        self._busy = False
        self._failing = ""  # the cause
        self._batches: queue.SimpleQueue[list[Sealed] | Callable[[], None] | None] = queue.SimpleQueue()
        # A daemon, so that a disk that hangs cannot keep the process from ending.
        threading.Thread(target=self._commit_forever, name="ledger", daemon=True).start()

    @property
    def healthy(self) -> bool:
        return not self._failing

    @property
    def is_slow(self) -> bool:
        """Whether the trouble is a commit that takes long, and has not failed."""
        return self._failing == "stalled"

    @property
    def uncommitted(self) -> int:
        return self._store.chain.sequence - self.sequence

    def append(self, event: Event) -> None:
        if self._failing and self._held > (MOST_HELD // 16 if isinstance(event, ReadRelayed) else MOST_HELD):
            self.dropped += 1
            self._unmarked += 1
        else:
            self._hold(event)

    async def digest_ahead(self, body: bytes | None) -> None:
        """Spare the event loop the hashing of a huge body, whose event is about to be appended."""
        if body and len(body) >= HUGE:
            ahead = self._store.chain.ahead
            ahead[id(body)] = await asyncio.to_thread(as_blob, body)
            self._loop.call_later(self._patience, ahead.pop, id(body), None)  # in case it never is

    def _hold(self, event: Event) -> None:
        sealed = self._store.chain.seal(event, self.jumps.now(self.committed + self.uncommitted))
        self._waiting.append(sealed)
        if sealed.is_cut and sealed.entry:
            self.uncut.keep(sealed.entry, sealed.size)
        self._held += sealed.size + _OVERHEAD
        if self._timer is None and not self._busy:
            self._timer = self._loop.call_later(RIDE_ALONG, self._begin)

    def by_the_present_clock(self, entries: list[Entry]) -> list[Entry]:
        self.jumps.now(self.committed + self.uncommitted)
        return self.jumps.undone(entries)

    @contextlib.contextmanager
    def erasing(self) -> Iterator[None]:
        self.no_erasure.clear()
        try:
            yield
        finally:
            self.erasures += 1
            self.no_erasure.set()

    async def room(self) -> None:
        while self._held > MOST_HELD // 4 and await self.durable():
            pass

    async def durable(self) -> bool:
        """Wait until all that was appended is on disk. False if the ledger is failing or stalled."""
        if self._failing or not self.uncommitted:
            return not self._failing
        waiter: asyncio.Future[bool] = self._loop.create_future()
        self._waiters.append((self._store.chain.sequence, waiter))
        if not self._busy and len(self._waiters) == 1:
            if self._timer:
                self._timer.cancel()
            self._timer = self._loop.call_soon(self._begin)  # the rest of this turn of the loop joins the group
        return await waiter

    async def between_commits(self, job: Callable[[Store], T]) -> T:
        """Run a job on the ledger's thread. Commits wait for it, so it should be short."""
        done: concurrent.futures.Future[T] = concurrent.futures.Future()

        def run() -> None:
            if done.set_running_or_notify_cancel():
                try:
                    done.set_result(job(self._store))
                except (
                    sqlite3.DataError,
                    sqlite3.IntegrityError,
                ) as error:  # of what was given, so that trying again is no use
                    done.set_exception(ValueError(error))
                except sqlite3.Error as error:
                    done.set_exception(Problem(f"the ledger cannot be written ({error}); {self._store.advice}"))
                except Exception as error:
                    done.set_exception(error)

        self._batches.put(run)
        return await asyncio.wrap_future(done)

    def stored(self, entries: list[Entry]) -> None:
        """Note what a commit or a job has just stored."""
        self.committed = max(self.committed, self._store.position)
        self.on_stored(entries)

    async def close(self, patience: float) -> None:
        deadline = self._loop.time() + patience
        while self.uncommitted and self._loop.time() < deadline:
            if not await self.durable():
                await asyncio.sleep(0.05)
        if self._timer:
            self._timer.cancel()
        if self.uncommitted:
            log.error("events were lost: the ledger could not be written", extra={"count": self.uncommitted})
        else:
            await self.between_commits(Store.close)
        self._batches.put(None)

    def _begin(self) -> None:
        batch, self._waiting, self._busy = self._waiting, [], True
        self._timer = self._loop.call_later(self._patience + self._held / _SLOWEST_DISK, self._fail, "stalled")
        self._batches.put(batch)

    def _commit_forever(self) -> None:
        while (batch := self._batches.get()) is not None:
            if callable(batch):
                batch()
                continue
            began, error = time.perf_counter(), None
            try:
                self._store.commit(batch)
            except Exception as failure:
                error = getattr(failure, "sqlite_errorname", type(failure).__name__)
            with contextlib.suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(self._end, batch, error, time.perf_counter() - began)
            del batch

    def _end(self, batch: list[Sealed], error: str | None, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None
        if error:
            self._fail(error)
            self._timer = self._loop.call_later(RETRY, self._retry, batch)
            return
        if self._failing:
            log.info("the ledger can be written again")
        self._busy, self._failing = False, ""
        self.sequence = batch[-1].sequence
        self._held -= sum(sealed.size for sealed in batch) + _OVERHEAD * len(batch)
        self._on_commit(seconds)
        self._wake(True, up_to=self.sequence)
        if self._unmarked:
            self._hold(Lost(subject=self.origin, count=self._unmarked))
            self._unmarked = 0
        if self._waiting and self._timer is None:
            self._timer = self._loop.call_later(0 if self._waiters else RIDE_ALONG, self._begin)
        self.stored([sealed.entry for sealed in batch if sealed.entry])

    def _retry(self, batch: list[Sealed]) -> None:
        self._waiting[:0] = batch
        self._begin()

    def _fail(self, cause: str) -> None:
        self.failures += 1
        if not self._failing:
            log.error("the ledger cannot be written", extra={"cause": cause})
        self._failing = cause
        self._wake(False, up_to=self._store.chain.sequence)

    def _wake(self, durable: bool, up_to: int) -> None:
        for sequence, waiter in self._waiters:
            if sequence <= up_to and not waiter.done():
                waiter.set_result(durable)
        self._waiters = [(sequence, waiter) for sequence, waiter in self._waiters if sequence > up_to]
