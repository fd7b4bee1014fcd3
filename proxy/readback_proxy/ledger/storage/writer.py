"""Appends events from the event loop, and commits them in groups on a thread.

An event is sealed into the chain the moment it is appended, and then waits in memory. It is committed at once if
someone waits for it, and within `COMMIT_DELAY` seconds otherwise. It is *reported*, for metrics and the log, once: when
it is committed, or as soon as the disk fails, so that a failing disk holds back no page.

Overload policy: a working disk drops nothing, and writes wait for `room`. While the disk fails or stalls, nobody is
kept waiting longer than `timeout`, events are held, and the commit is tried again. Past `MAX_HELD` bytes, new events
are dropped and counted: summaries of reads long before the rest, and findings last. A `lost` event marks the gap as
soon as there is room.
"""

import asyncio
import concurrent.futures
import contextlib
import logging
import queue
import sqlite3
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from readback_proxy.base.errors import Problem
from readback_proxy.base.offload import LARGE
from readback_proxy.ledger.storage import damage
from readback_proxy.ledger.storage.chain import Sealed, prepare_blob
from readback_proxy.ledger.storage.clock_steps import ClockSteps
from readback_proxy.ledger.storage.erasures import Erasures
from readback_proxy.ledger.storage.store import Store
from readback_proxy.ledger.storage.unredacted import Unredacted
from readback_rules.events import Cleared, Entry, Event, Lost, Raised, ReadRelayed, Reviewed, Viewed

COMMIT_DELAY = 0.025
RETRY = 0.5
WATCH_INTERVAL = 0.5
MAX_HELD = 256 * 2**20
_ROOM_FOR_FINDINGS = 32 * 2**20  # bytes beyond `MAX_HELD` that only findings may use
_SLOWEST_DISK = 10 * 2**20  # bytes a second
_OVERHEAD = 1000  # bytes of Python objects for each event held
_FINDING_EVENTS = (Raised, Cleared, Reviewed)

T = TypeVar("T")
log = logging.getLogger("readback.ledger")


class Ledger:
    def __init__(
        self,
        store: Store,
        timeout: float,
        *,
        on_commit: Callable[[float], None] = lambda seconds: None,
        on_reported: Callable[[list[Entry]], None] = lambda entries: None,
        on_stored: Callable[[list[Entry]], None] = lambda entries: None,
        on_reopened: Callable[[], None] = lambda: None,
    ) -> None:
        self._chain = store.chain  # the store's chain, except just after the ledger was reopened
        self.committed = store.position  # the last position; other hubs may have gone further
        self.sequence = store.chain.sequence  # of this process's last committed event
        self._on_reported, self._on_stored, self._on_reopened = on_reported, on_stored, on_reopened
        self.unstored: list[Entry] = []  # findings' events that were reported, but are not yet committed
        self.failures = 0
        self.dropped = 0
        self.erasures = Erasures()
        self._store, self._timeout, self._on_commit = store, timeout, on_commit
        self._loop = asyncio.get_running_loop()
        self._waiting: list[Sealed] = []  # all uncommitted events, including the batch under way
        self._reported = 0  # how many of the waiting events were reported
        self._held = 0
        self.clock_steps = ClockSteps()
        self.unredacted = Unredacted()
        self._gap: Lost | None = None  # counts dropped events, until there is room to append it
        self._waiters: list[tuple[int, asyncio.Future[bool]]] = []
        self._timer: asyncio.Handle | None = None
        self._busy = self._is_closed = False
        self._failing = store.failure  # why the ledger is failing; empty if it is not
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._thread = _start_thread(self._work_forever)

    @property
    def origin(self) -> str:
        return self._chain.origin

    @property
    def name(self) -> str:
        return self._store.name

    @property
    def last_gap(self) -> float:
        """When a loss of events was last recorded. Any event from before then may be missing."""
        return self._store.last_gap

    @property
    def healthy(self) -> bool:
        return not self._failing

    @property
    def is_slow(self) -> bool:
        """Whether the ledger counts as failing only because a commit is taking long."""
        return self._failing == "stalled"

    @property
    def uncommitted(self) -> int:
        return len(self._waiting)

    def append(self, event: Event) -> None:
        now = self.clock_steps.now(self.committed + self.uncommitted)
        if self._failing and self._held > _max_held_for(event):
            self.dropped += 1
            self._gap = self._gap or Lost(subject=self.origin, count=0, since=now)
            self._gap.count += 1
            self._on_reported([Entry(0, now, event, "")])
            return
        self._hold(event, now)
        if self._failing:
            self._report_waiting()
        if self._timer is None and not self._busy:
            self._timer = self._loop.call_later(COMMIT_DELAY, self._start_commit)

    async def prepare_body(self, body: bytes | None) -> None:
        """Redact and hash a large body on a thread, just before its event is appended on the event loop."""
        if body and len(body) >= LARGE:
            prepared_blobs = self._chain.prepared_blobs
            prepared_blobs[id(body)] = body, await asyncio.to_thread(prepare_blob, body)
            self._loop.call_later(self._timeout, prepared_blobs.pop, id(body), None)  # in case it is never appended

    def _hold(self, event: Event, now: float) -> None:
        self._waiting.append(sealed := self._chain.seal(event, now))
        if sealed.is_redacted and sealed.entry:
            self.unredacted.keep(sealed.entry, sealed.size)
        self._held += sealed.size + _OVERHEAD

    def with_corrected_times(self, entries: list[Entry]) -> list[Entry]:
        """Return entries with their times corrected for each time that the clock was set since."""
        self.clock_steps.now(self.committed + self.uncommitted)
        return self.clock_steps.adjusted(entries)

    async def room(self) -> None:
        """Wait while too much is uncommitted, unless the ledger is failing."""
        while self._held > MAX_HELD // 4 and await self.durable():
            pass

    async def durable(self) -> bool:
        """Wait until all that was appended is on disk. Return False if the ledger is failing or stalled."""
        if self._failing or not self.uncommitted:
            return not self._failing
        waiter: asyncio.Future[bool] = self._loop.create_future()
        self._waiters.append((self._chain.sequence, waiter))
        if not self._busy and len(self._waiters) == 1:
            if self._timer:
                self._timer.cancel()
            self._timer = self._loop.call_soon(self._start_commit)  # events from this turn of the loop join in
        return await waiter

    async def wait_until_durable(self) -> None:
        """Wait until all that was appended is on disk, for however long the disk fails."""
        while not await self.durable():
            await asyncio.sleep(RETRY)

    async def between_commits(self, job: Callable[[Store], T]) -> T:
        """Run a job on the ledger's thread. Commits wait for it, so it should be short."""
        done: concurrent.futures.Future[T] = concurrent.futures.Future()

        def run() -> None:
            if done.set_running_or_notify_cancel():
                try:
                    done.set_result(self._store.perform(job))
                except (sqlite3.DataError, sqlite3.IntegrityError) as error:  # bad data, so retrying is no use
                    done.set_exception(ValueError(error))
                except sqlite3.Error as error:
                    done.set_exception(Problem(f"the ledger cannot be written ({error}); {self._store.advice}"))
                except Exception as error:
                    done.set_exception(error)

        self._jobs.put(run)
        return await asyncio.wrap_future(done)

    def stored(self, entries: list[Entry], reported: int = 0) -> None:
        """Announce entries that a commit or a job has just stored. The first `reported` were reported before."""
        self.committed = max(self.committed, self._store.position)
        self._on_reported(entries[reported:])
        self._on_stored(entries)

    async def watch(self) -> None:
        """Commit an empty batch now and then, so that the store notices damage even while nothing is written."""
        while True:
            await asyncio.sleep(WATCH_INTERVAL)
            self._start_commit_if_idle()

    async def close(self, timeout: float) -> None:
        """Commit what is waiting, and close the store. Raise `Problem` if events were lost."""
        deadline = self._loop.time() + timeout
        self._on_reopened = lambda: None
        self._start_commit_if_idle()
        while (self._waiting or (self._busy and not self._failing)) and self._loop.time() < deadline:
            await self.durable()
            await asyncio.sleep(0.005)
        self._is_closed = True
        if self._timer:
            self._timer.cancel()
        if lost := self.uncommitted + (self._gap.count if self._gap else 0):
            log.error("events were lost: the ledger could not be written", extra={"count": lost})
            await asyncio.to_thread(_start_thread(partial(self._store.mark_lost, lost)).join, self._timeout)
        self._jobs.put(partial(self._store.close, is_clean=not lost))
        self._jobs.put(None)
        await asyncio.to_thread(self._thread.join, 0 if self.is_slow else timeout + self._timeout)
        if lost:
            raise Problem(f"{lost:,} events were lost, as the ledger could not be written; {self._store.advice}")

    def _start_commit_if_idle(self) -> None:
        if self._timer is None and not self._busy:
            self._start_commit()

    def _start_commit(self) -> None:
        self._busy = True
        self._timer = self._loop.call_later(self._timeout + self._held / _SLOWEST_DISK, self._stall)
        self._jobs.put(partial(self._commit, self._waiting.copy(), bool(self._failing)))

    def _work_forever(self) -> None:
        while job := self._jobs.get():
            job()
            del job

    def _commit(self, batch: list[Sealed], was_failing: bool) -> None:
        """Store a batch. This runs on the ledger's thread, and hands the outcome back to the event loop."""
        store, began = self._store, time.perf_counter()
        try:
            if (store.failure or store.chain is self._chain) and store.record(batch):
                outcome = partial(self._committed, len(batch), time.perf_counter() - began)
                if not (was_failing or self._failing):
                    self._do_upkeep()
            else:
                outcome = partial(self._reopened, store.head(self.origin)[0])
        except Exception as error:
            store.mark_failing()
            outcome = partial(self._failed, damage.cause_in_words(error))
        with contextlib.suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._end_commit, outcome)

    def _do_upkeep(self) -> None:
        try:
            self._store.do_upkeep()
        except Exception:  # a stored batch must not count as failed because of this
            log.exception("the upkeep of the ledger's folder failed")

    def _end_commit(self, outcome: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None
        if not self._is_closed:
            outcome()

    def _committed(self, count: int, seconds: float) -> None:
        if self._failing:
            log.info("the ledger can be written again")
        self._busy, self._failing = False, ""
        if gap := self._gap:
            self._gap, gap.subject = None, self.origin
            self.append(gap)
        if self.uncommitted > count and self._timer is None:
            self._timer = self._loop.call_later(0 if self._waiters else COMMIT_DELAY, self._start_commit)
        if count:
            self._on_commit(seconds)
            self._release(count)

    def _release(self, count: int) -> None:
        """Stop holding the first `count` waiting events, which are now on disk."""
        batch, self._waiting = self._waiting[:count], self._waiting[count:]
        reported, self._reported = min(self._reported, count), max(self._reported - count, 0)
        self.sequence = batch[-1].sequence
        self._held -= sum(sealed.size for sealed in batch) + _OVERHEAD * count
        self._wake(True, up_to=self.sequence)
        entries = _entries(batch)
        del self.unstored[: sum(isinstance(entry.event, _FINDING_EVENTS) for entry in entries[:reported])]
        self.stored(entries, reported)

    def _reopened(self, kept: int) -> None:
        """Seal the waiting events again, in the store's new chain. Those up to the sequence `kept` are stored."""
        if count := sum(sealed.sequence <= kept for sealed in self._waiting):
            self._release(count)
        entries, self._waiting, self._held = _entries(self._waiting), [], 0
        self._chain, self.sequence = self._store.chain, self._store.chain.sequence
        self.committed = max(self.committed, self._store.position)
        for entry in entries:
            self._hold(entry.event, entry.time)
        self._waiters = [(self._chain.sequence, waiter) for _, waiter in self._waiters]
        self._start_commit()
        self._on_reopened()

    def _failed(self, cause: str) -> None:
        self._timer = self._loop.call_later(RETRY, self._start_commit)
        self._fail(cause)

    def _stall(self) -> None:
        _start_thread(self._store.mark_failing)
        self._fail("stalled")

    def _fail(self, cause: str) -> None:
        self.failures += 1
        if not self._failing:
            log.error("the ledger cannot be written", extra={"cause": cause})
        self._failing = cause
        self._wake(False, up_to=self._chain.sequence)
        self._report_waiting()

    def _report_waiting(self) -> None:
        entries, self._reported = _entries(self._waiting[self._reported :]), len(self._waiting)
        self.unstored += [entry for entry in entries if isinstance(entry.event, _FINDING_EVENTS)]
        self._on_reported(entries)

    def _wake(self, durable: bool, up_to: int) -> None:
        for sequence, waiter in self._waiters:
            if sequence <= up_to and not waiter.done():
                waiter.set_result(durable)
        self._waiters = [(sequence, waiter) for sequence, waiter in self._waiters if sequence > up_to]


def _max_held_for(event: Event) -> int:
    if isinstance(event, ReadRelayed | Viewed):
        return MAX_HELD // 16
    return MAX_HELD + _ROOM_FOR_FINDINGS if isinstance(event, _FINDING_EVENTS) else MAX_HELD


def _entries(events: list[Sealed]) -> list[Entry]:
    return [sealed.entry for sealed in events if sealed.entry]


def _start_thread(job: Callable[[], None]) -> threading.Thread:
    """Run a job on a daemon thread, so that a disk that hangs cannot keep the process from ending."""
    (thread := threading.Thread(target=job, name="ledger", daemon=True)).start()
    return thread
