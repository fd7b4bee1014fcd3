"""A hub's worker in the consumer group. It stores entries first, and only then takes them off the stream.

A worker that dies in between leaves entries that another takes over, and what they hold is then known by its origin
and sequence. So each event is stored once.
"""

import asyncio
import contextlib
import logging
import os
import socket
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from readback_exporters.prometheus import SetAside
from readback_proxy.base.errors import Problem
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.fleet import protocol, redis_errors
from readback_proxy.fleet.protocol import GROUP, TIMEOUT, Ask, Channel, Parcel, Receipt, Unreadable
from readback_proxy.fleet.redis_errors import TROUBLE
from readback_proxy.ledger.hub import ingest, sidecars
from readback_proxy.ledger.hub.ingest import Arrival, Taken
from readback_proxy.ledger.storage import chain
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.events import Head

TAKE_OVER_AFTER = 5.0  # seconds
KEPT_FOR = 7 * 86400  # the entries that are set aside
MAX_SET_ASIDE = 100

_FEWEST, _MOST = 8, 500  # entries in a batch
_BATCH_BYTES = 4 * 2**20
_RECEIPT_KEPT_FOR = 3600
_VOUCHED_FOR = 5
_BLOCK = 500  # milliseconds
_FORGOTTEN_AFTER = 3_600_000  # a consumer that is idle for so many milliseconds
_WHY: dict[SetAside, str] = {
    "unreadable": "it is damaged, or from a later release; upgrade the hubs first",
    "key": "its sidecar has another fleet_key_file than this hub",
    "chain": "its sidecar's ledger was copied or rolled back",
}

Streamed = tuple[bytes, dict[bytes, bytes]]

log = logging.getLogger("readback.fleet")


class Worker:
    def __init__(
        self,
        config: RuntimeConfig,
        through: Channel,
        ledger: Ledger,
        reader: Reader,
        on_set_aside: Callable[[SetAside], None],
    ) -> None:
        self._config, self._channel, self._redis, self._ledger, self._reader = (
            config,
            through,
            through.redis,
            ledger,
            reader,
        )
        self._on_set_aside, self._name = on_set_aside, f"{socket.gethostname()}-{os.urandom(4).hex()}"
        self.stored = self.repeated = self.taken_over = 0
        self.failures = 0  # of any kind. While they go on, no sidecar can be heard
        self.is_storing = True
        self._count, self._claimed_at, self._has_group = _FEWEST, 0.0, False
        self._timeout, self._vouched_at = TIMEOUT, 0.0
        self._trouble, self._warned = "", dict[SetAside, float]()

    async def work(self) -> None:
        pause = 0.05
        while True:
            try:
                await self._turn()
                if self._trouble:
                    log.info("the hub stores again")
                self._trouble, pause = "", 0.05
            except Exception as error:
                self._fail(error)
                await asyncio.sleep(pause := min(2 * pause, 1))

    async def forget_the_dead(self) -> None:
        async with asyncio.timeout(TIMEOUT):
            for one in await self._redis.xinfo_consumers(self._channel.stream, GROUP):
                if not one["pending"] and one["idle"] > _FORGOTTEN_AFTER:
                    await self._redis.xgroup_delconsumer(self._channel.stream, GROUP, one["name"])

    async def leave(self) -> None:
        """So that a hub with another ledger need not wait."""
        with contextlib.suppress(*TROUBLE):
            async with asyncio.timeout(1):
                if time.monotonic() - self._vouched_at < _VOUCHED_FOR:
                    await self._redis.expire(self._channel.ledger_key, 0)

    async def store(self, arrived: list[Arrival]) -> Taken:
        try:
            taken = await self._ledger.between_commits(partial(ingest.take, arrivals=arrived))
        except Problem:
            self.is_storing = False
            raise
        self.is_storing = True
        self.stored += len(taken.stored)
        self.repeated += taken.repeated
        self._ledger.stored([one.entry for one in taken.stored if one.entry])
        return taken

    def _fail(self, error: Exception) -> None:
        self.failures, self._has_group = self.failures + 1, False
        if isinstance(error, TimeoutError):  # the entries may be large
            self._count, self._timeout = 1, min(2 * self._timeout, 120)
        if (cause := redis_errors.cause(error)) != self._trouble:
            words = "the hub cannot store, and keeps trying"
            log.warning(words, extra={"cause": cause}, exc_info=not isinstance(error, (*TROUBLE, Problem)))
        self._trouble = cause

    async def _turn(self) -> None:
        async with asyncio.timeout(self._timeout):
            entries = await self._next()
        if not entries:
            self._timeout = TIMEOUT
            return
        size = sum(len(value) for _, fields in entries for value in fields.values())
        self._count = min(max(_BATCH_BYTES * len(entries) // (size + 1), _FEWEST), 2 * self._count, _MOST)
        read = await asyncio.to_thread(lambda: [(entry, self._read(entry)) for entry in entries])
        arrived = {entry[0]: one for entry, one in read if isinstance(one, Arrival)}
        refused = {entry[0]: one for entry, one in read if isinstance(one, str)}
        if arrived:
            await self._store_or_refuse(arrived, refused)
        async with asyncio.timeout(TIMEOUT + size / 2**20):
            for name, fields in (entry for entry in entries if entry[0] in refused):
                await self._set_aside(fields, refused[name])
            names = [name for name, _ in entries]
            await self._redis.xdel(self._channel.stream, *names)  # first, since a takeover forgets what is deleted
            await self._redis.xack(self._channel.stream, GROUP, *names)

    async def _next(self) -> list[Streamed]:
        redis, stream = self._redis, self._channel.stream
        if time.monotonic() - self._vouched_at > 1:
            await self._vouch()
        if not self._has_group:
            try:
                await redis.xgroup_create(stream, GROUP, "0", mkstream=True)
            except TROUBLE as error:
                if "BUSYGROUP" not in str(error):
                    raise
            if own := await self._unread("0", None):  # which a failure left
                return own
            self._has_group = True
        if time.monotonic() - self._claimed_at > 1:
            idle = int(TAKE_OVER_AFTER * 1000)
            left = (await redis.xautoclaim(stream, GROUP, self._name, idle, count=self._count))[1]
            if left := [entry for entry in left if entry[0]]:
                self.taken_over += len(left)
                return left
            self._claimed_at = time.monotonic()
        return await self._unread(">", _BLOCK)

    async def _vouch(self) -> None:
        """Two ledgers that each took a part of the stream would both be full of gaps."""
        if await self._redis.get(self._channel.ledger_key) not in (None, self._ledger.name.encode()):
            raise Problem("a hub with another ledger reads this fleet; give both one database, or each its own fleet")
        with contextlib.suppress(*TROUBLE):  # a Redis that is full must still be emptied
            await self._redis.set(self._channel.ledger_key, self._ledger.name, ex=_VOUCHED_FOR)
        self._vouched_at = time.monotonic()

    async def _unread(self, after: str, block: int | None) -> list[Streamed]:
        found = await self._redis.xreadgroup(GROUP, self._name, {self._channel.stream: after}, self._count, block)
        return [(name, fields or {}) for name, fields in found[0][1]] if found else []

    def _read(self, entry: Streamed) -> Arrival | SetAside | None:
        name, fields = entry
        if not fields or b"mark" in fields:
            return None
        try:
            parcel, key_id = self._channel.unpack(fields.get(b"parcel", b""), Parcel)
            events = [chain.received(*one) for one in parcel.events]
        except Unreadable as error:
            return error.reason
        except (ValueError, RecursionError):
            return "unreadable"
        if not chain.is_unbroken(parcel.origin, events):
            return "unreadable"
        return Arrival(parcel.origin, protocol.time_of(name), parcel.heartbeat, events, key_id)

    async def _store_or_refuse(self, arrived: dict[bytes, Arrival], refused: dict[bytes, SetAside]) -> None:
        """An entry that the ledger chokes on must not hold up the others."""
        try:
            taken = await self.store(list(arrived.values()))
        except Problem:
            raise
        except Exception:
            if len(arrived) == 1:
                log.exception("an entry could not be stored")
                refused |= dict.fromkeys(arrived, "unreadable")
            for name, one in arrived.items() if len(arrived) > 1 else ():
                await self._store_or_refuse({name: one}, refused)
            return
        forked = set(map(id, taken.forked))
        refused |= {name: "chain" for name, one in arrived.items() if id(one) in forked}
        await self._give_receipts(taken, {one.origin: one for one in arrived.values()})

    async def _give_receipts(self, taken: Taken, latest: dict[str, Arrival]) -> None:
        asked = await asyncio.to_thread(sidecars.questions, self._reader, latest)
        suppressions, pipeline = [protocol.raw(one) for one in self._config.from_console], self._redis.pipeline(False)
        for origin, sidecar in taken.sidecars.items():
            asks = [protocol.raw(Ask.of(one)) for one in asked.get(origin, ())]
            receipt = Receipt(origin, Head(sidecar.sequence, sidecar.hash), latest[origin].at, asks, suppressions)
            pipeline.set(
                self._channel.receipt_key(origin),
                self._channel.pack(receipt, latest[origin].key_id),
                ex=_RECEIPT_KEPT_FOR,
            )
        with contextlib.suppress(*TROUBLE):  # a Redis that is full must still be emptied; the next receipt says it all
            async with asyncio.timeout(TIMEOUT):
                await pipeline.execute()

    async def _set_aside(self, fields: dict[bytes, Any], reason: SetAside) -> None:
        """Its sidecar still has the events, and sends them again."""
        self._on_set_aside(reason)
        if time.monotonic() - self._warned.get(reason, -60) >= 60:
            self._warned[reason] = time.monotonic()
            log.error("an entry was set aside", extra={"reason": reason, "cause": _WHY[reason]})
        with contextlib.suppress(*TROUBLE):  # a Redis that is full must still be emptied
            kept = {b"reason": reason, **{name: value[: 2**21] for name, value in fields.items()}}
            await self._redis.xadd(self._channel.set_aside, kept, maxlen=MAX_SET_ASIDE, approximate=False)
            await self._redis.expire(self._channel.set_aside, KEPT_FOR)
