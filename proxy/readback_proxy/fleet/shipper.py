"""Ships a sidecar's ledger to Redis, until a hub's receipt says that it is stored.

Nothing on the request path waits for it. It resends only what a hub has missed, or what a broken connection may have
lost, so a stream that nobody reads does not fill with copies.

Overload policy: nothing is dropped. Past `WINDOW` unconfirmed bytes, events wait in the ledger, and retention waits for
them.
"""

import asyncio
import contextlib
import logging
import socket
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from readback_proxy import __version__
from readback_proxy.base.errors import Problem
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.fleet import protocol
from readback_proxy.fleet.protocol import HEARTBEAT, TIMEOUT, Channel, HubRequest, Parcel, Receipt, UnreadableMessage
from readback_proxy.fleet.redis_errors import is_disconnection, log_if_new
from readback_proxy.ledger.hub import outbox
from readback_proxy.ledger.hub.sidecars import Heartbeat
from readback_proxy.ledger.storage.store import Store
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.events import Head
from readback_rules.findings.suppressions import Suppression
from readback_rules.following.times import FollowTimes

WINDOW = 8 * 2**20
FLUSH_TIMEOUT = 10.0
STALL = 2.0  # seconds with no progress, after which a later receipt shows that the hub has missed a parcel
_TICK, _POLL, _MAX_PAUSE = 0.05, 0.2, 2.0
_HUB_TIMEOUT = 10.0  # seconds without a new receipt, after which heartbeats slow to one in that time
_SLOWEST_LINK = 2**20  # bytes a second

log = logging.getLogger("readback.fleet")


@dataclass
class _Chain:
    """The progress of one origin's chain. A restored ledger also has earlier origins, whose chains have an `end`."""

    origin: str
    stored: int  # the last sequence that a hub has confirmed
    end: int | None
    sent: int = 0
    saved: int = 0  # the value of `stored` in the ledger's cursor
    in_flight: deque[tuple[int, int]] = field(default_factory=deque)  # the last sequence and the size of each parcel
    progressed: float = field(default_factory=time.monotonic)
    probe: int | None = None  # Redis's time for the first parcel that was sent after a stall
    answered: int = 0  # the `at` of the latest receipt
    cut: Head | None = None  # retention has removed unshipped events up to here
    is_forked: bool = False  # the hub has different events under this origin

    def rewind(self) -> None:
        self.sent, self.probe, self.progressed = self.stored, None, time.monotonic()
        self.in_flight.clear()


class Shipper:
    def __init__(
        self,
        config: RuntimeConfig,
        channel: Channel,
        store: Store,
        ledger: Ledger,
        on_ask: Callable[[HubRequest], None],
        pending: Callable[[], int],
        times: Callable[[], FollowTimes],
    ) -> None:
        self._config, self._channel, self._ledger = config, channel, ledger
        self._on_ask, self._pending, self._times = on_ask, pending, times
        self._reader = store.reader()
        self._chains: list[_Chain] = []
        self.position = 0  # a hub has stored every event up to here
        self._oldest: float | None = None
        self.follow(store.cursors)
        self._failures = self._number = self._first_sent = 0
        self._last_failure, self._is_closing, self._has_said_goodbye = "", False, False
        self._clock: tuple[int, float] | None = None  # Redis's time, and a moment at which it was at least that
        self._sent_at = self._polled_at = self._saved_at = 0.0
        self._answered_at = time.monotonic()
        self._task: asyncio.Task[None] | None = None

    def follow(self, cursors: Mapping[str, int]) -> None:
        """Load the chains from the ledger, at start-up and whenever the ledger is reopened."""
        ends: dict[str, int | None] = {**outbox.chains(self._reader), self._ledger.origin: None}
        for chain in self._chains:  # so that a turn in progress sends no more of the old chains
            chain.end = chain.stored
        self._chains = [_Chain(name, cursors.get(f"fleet {name}", 0), end) for name, end in ends.items()]
        for chain in self._chains:
            chain.sent = chain.saved = chain.stored
        self._measure_backlog()

    @property
    def unshipped(self) -> int:
        return sum(max(self._end(chain) - chain.stored, 0) for chain in self._chains)

    def is_heard(self) -> bool:
        """Whether a hub has answered recently, or has not yet had time to."""
        is_forked = any(chain.is_forked for chain in self._chains)
        return not (self._last_failure or is_forked) and time.monotonic() - self._answered_at < _HUB_TIMEOUT

    async def first_receipt(self) -> None:
        """Wait until a hub has answered this process and its questions are taken, or until none is likely to."""
        deadline, own = time.monotonic() + _HUB_TIMEOUT, self._chains[-1]
        while self.is_heard() and time.monotonic() < deadline and not 0 < self._first_sent <= own.answered:
            await asyncio.sleep(_TICK)
        await asyncio.sleep(_TICK)

    def levels(self) -> dict[str, float]:
        delay = max(time.time() - self._oldest, 0) if self._oldest and self.unshipped else 0
        return {
            "unshipped_events": self.unshipped,
            "shipping_delay_seconds": delay,
            "shipping_failures_total": self._failures,
        }

    def start(self) -> None:
        self._task = asyncio.create_task(self._ship_forever())

    async def close(self) -> None:
        if self._task:
            await self._ledger.durable()
            self._is_closing, deadline = True, time.monotonic() + FLUSH_TIMEOUT
            while (self.unshipped or not self._has_said_goodbye) and time.monotonic() < deadline:
                await asyncio.sleep(0.02)
            self._task.cancel()
            await asyncio.gather(self._task, return_exceptions=True)
            if self.unshipped:
                words = "no hub has confirmed the last events; keep data_dir, and they go at the next start"
                log.error(words, extra={"count": self.unshipped})
            if self._ledger.healthy:
                await self._save()
        self._reader.close()

    async def _ship_forever(self) -> None:
        pause, was_heard = _TICK, True
        while True:
            try:
                await self._turn()
                if self._last_failure:
                    log.info("the ledger is shipped again")
                self._last_failure, pause = "", _TICK
                if was_heard and not self.is_heard():
                    log.warning("no hub answers; see that one runs, with this redis, fleet and fleet_key_file")
                was_heard = self.is_heard()
            except Exception as error:
                self._fail(error)
                pause = min(2 * pause, _POLL if self._is_closing else _MAX_PAUSE)
            if time.monotonic() - self._saved_at > 1 and self._ledger.healthy:
                with contextlib.suppress(Problem):
                    await self._save()
            await asyncio.sleep(pause)

    def _fail(self, error: Exception) -> None:
        self._failures += 1
        self._last_failure = log_if_new(error, self._last_failure, "the ledger cannot be shipped, and its events wait")
        if is_disconnection(error):
            self._clock, self._answered_at, self._has_said_goodbye = None, time.monotonic(), False
            for chain in self._chains:
                chain.rewind()

    async def _turn(self) -> None:
        now, is_closing = time.monotonic(), self._is_closing
        polls = is_closing or now - self._polled_at >= (_POLL if self.unshipped else HEARTBEAT)
        interval = HEARTBEAT if now - self._answered_at < _HUB_TIMEOUT else _HUB_TIMEOUT
        if polls:
            self._polled_at = now
        for chain in self._chains:
            if chain.end is not None and chain.stored >= chain.end:
                continue
            if polls:
                await self._poll(chain)
            while chain.sent < self._end(chain) and not chain.is_forked and self._has_room(chain):
                await self._send(chain, with_events=True)
                if chain.sent + outbox.MAX_EVENTS > self._end(chain):
                    break  # the rest goes with the next turn, in one parcel
            owes_goodbye = is_closing and chain.end is None and not self._has_said_goodbye
            if owes_goodbye or now - self._sent_at >= interval:
                await self._send(chain, with_events=False)

    def _has_room(self, chain: _Chain) -> bool:
        """A sidecar that is stopping may never come back, so it ignores the window and sends all that it has."""
        return self._is_closing or sum(size for _, size in chain.in_flight) < WINDOW

    async def _send(self, chain: _Chain, with_events: bool) -> None:
        beat = self._heartbeat(chain)

        def pack() -> tuple[bytes, int]:
            events, last = outbox.events(self._reader, chain.origin, chain.sent, beat.committed)
            if not events and (kept := outbox.first(self._reader, chain.origin, chain.sent)):
                _, _, chain.cut = kept
                last = chain.cut.sequence
            return self._channel.pack(Parcel(chain.origin, beat, events)), last

        bare = Parcel(chain.origin, beat)
        packed, last = await asyncio.to_thread(pack) if with_events else (self._channel.pack(bare), chain.sent)
        async with asyncio.timeout(TIMEOUT + len(packed) / _SLOWEST_LINK):
            at = protocol.time_of(await self._channel.redis.xadd(self._channel.stream, {"parcel": packed}))
        self._sent_at = now = time.monotonic()
        self._clock, self._first_sent = (at, now), self._first_sent or at
        self._has_said_goodbye |= beat.is_last and chain.end is None
        chain.answered = min(chain.answered, at)  # or receipts would be ignored after Redis's clock went back
        if chain.stored >= chain.sent:
            chain.progressed = now
        elif chain.probe is None and now - chain.progressed > STALL:
            chain.probe = at
        if last > chain.sent:
            chain.sent = last
            chain.in_flight.append((last, len(packed)))

    def _heartbeat(self, chain: _Chain) -> Heartbeat:
        self._number += 1
        is_own, settings = chain.end is None, self._config.settings
        return Heartbeat(
            committed=self._end(chain),
            number=self._number if is_own else 0,
            after=self._clock[0] + int((time.monotonic() - self._clock[1]) * 1000) if self._clock else 0,
            cut=chain.cut,
            is_forked=chain.is_forked,
            is_last=self._is_closing or not is_own,
            pending=self._pending() + self._ledger.uncommitted if is_own else 0,
            settle=self._config.settle("observe"),
            times=None if self._config.mode == "passthrough" else self._times(),
            mode=self._config.mode,
            host=socket.gethostname(),
            agent=settings.agent,
            version=__version__,
            servers=settings.server_urls,
        )

    async def _poll(self, chain: _Chain) -> None:
        async with asyncio.timeout(TIMEOUT):
            packed = await self._channel.redis.get(self._channel.receipt_key(chain.origin))
        try:
            receipt = packed and self._channel.unpack(packed, Receipt)[0]
        except UnreadableMessage:  # a hub writes a new one for the next parcel that it can read
            return
        if not receipt or receipt.origin != chain.origin or receipt.at < chain.answered:
            return
        if receipt.at > chain.answered:
            chain.answered, self._answered_at = receipt.at, time.monotonic()
        await self._confirm(chain, receipt)
        if chain.end is None and not self._is_closing:
            self._config.set_console_suppressions(protocol.decode_known(receipt.suppressions, Suppression))
            for ask in protocol.decode_known(receipt.asks, HubRequest):
                self._on_ask(ask)

    async def _confirm(self, chain: _Chain, receipt: Receipt) -> None:
        head = receipt.head
        if head.sequence == chain.stored:
            if chain.probe is not None and receipt.at >= chain.probe:
                chain.rewind()
            return
        is_beyond = chain.end is not None and head.sequence > chain.end  # the hub has more than a restored backup
        if not is_beyond and not await asyncio.to_thread(outbox.holds, self._reader, chain.origin, head):
            if not chain.is_forked:
                log.error("the hub has other events under this ledger's origin; was its folder copied, or rolled back?")
            chain.is_forked = True
            return
        has_lost = head.sequence < chain.stored
        chain.stored, chain.sent = head.sequence, max(chain.sent, head.sequence)
        chain.is_forked, chain.probe, chain.progressed = False, None, time.monotonic()
        while chain.in_flight and chain.in_flight[0][0] <= chain.stored:
            chain.in_flight.popleft()
        if has_lost:  # the hub's ledger is new, or from a backup
            chain.rewind()

    async def _save(self) -> None:
        self._saved_at = time.monotonic()
        await asyncio.to_thread(self._measure_backlog)
        for chain in (chain for chain in self._chains if chain.saved != chain.stored):
            move = partial(Store.move_cursor, name=f"fleet {chain.origin}", position=(stored := chain.stored))
            await self._ledger.between_commits(move)
            chain.saved = stored

    def _measure_backlog(self) -> None:
        end = self._ledger.committed
        waiting = [found for chain in self._chains if (found := outbox.first(self._reader, chain.origin, chain.stored))]
        self.position = min([end, *(position - 1 for position, *_ in waiting)])
        self._oldest = min((moment for _, moment, _ in waiting), default=None)

    def _end(self, chain: _Chain) -> int:
        return self._ledger.sequence if chain.end is None else chain.end
