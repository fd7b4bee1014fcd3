"""A hub's worker in the consumer group. It stores entries first, and only then takes them off the stream.

If a worker dies in between, another takes its entries over, and recognises the stored events by their origin and
sequence. So each event is stored once.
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
from readback_proxy.fleet import protocol
from readback_proxy.fleet.protocol import GROUP, TIMEOUT, Channel, HubRequest, Parcel, Receipt, UnreadableMessage
from readback_proxy.fleet.redis_errors import REDIS_ERRORS, log_if_new
from readback_proxy.ledger.hub import ingest, sidecars
from readback_proxy.ledger.hub.ingest import IngestResult, ReceivedBatch
from readback_proxy.ledger.storage import chain
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.events import Head

TAKE_OVER_AFTER = 5.0  # seconds
SET_ASIDE_LIFETIME = 7 * 86400
MAX_SET_ASIDE = 100

_MIN_BATCH, _MAX_BATCH = 8, 500  # entries in a batch
_BATCH_BYTES = 4 * 2**20
_RECEIPT_LIFETIME = 3600
_RESERVED_FOR = 5  # seconds for which the stream stays reserved for this ledger
_BLOCK = 500  # milliseconds
_MAX_IDLE = 3_600_000  # milliseconds after which an idle worker is removed from the group
_SET_ASIDE_CAUSES: dict[SetAside, str] = {
    "unreadable": "it is damaged, or from a later release; upgrade the hubs first",
    "key": "its sidecar has another fleet_key_file than this hub",
    "chain": "its sidecar's ledger was copied or rolled back",
}

StreamEntry = tuple[bytes, dict[bytes, bytes]]

log = logging.getLogger("readback.fleet")


class StreamWorker:
    def __init__(
        self,
        config: RuntimeConfig,
        channel: Channel,
        ledger: Ledger,
        reader: Reader,
        on_set_aside: Callable[[SetAside], None],
    ) -> None:
        self._config, self._ledger, self._reader = config, ledger, reader
        self._channel, self._redis, self._on_set_aside = channel, channel.redis, on_set_aside
        self._name = f"{socket.gethostname()}-{os.urandom(4).hex()}"
        self.stored = self.repeated = self.taken_over = 0
        self.failures = 0  # during a failure no sidecar can be heard, so none may be counted as silent
        self.is_storing = True
        self._batch_size, self._claimed_at, self._has_group = _MIN_BATCH, 0.0, False
        self._timeout, self._reserved_at = TIMEOUT, 0.0
        self._last_failure, self._warned = "", dict[SetAside, float]()

    async def work(self) -> None:
        pause = 0.05
        while True:
            try:
                await self._turn()
                if self._last_failure:
                    log.info("the hub stores again")
                self._last_failure, pause = "", 0.05
            except Exception as error:
                self._fail(error)
                await asyncio.sleep(pause := min(2 * pause, 1))

    async def remove_dead_workers(self) -> None:
        async with asyncio.timeout(TIMEOUT):
            for one in await self._redis.xinfo_consumers(self._channel.stream, GROUP):
                if not one["pending"] and one["idle"] > _MAX_IDLE:
                    await self._redis.xgroup_delconsumer(self._channel.stream, GROUP, one["name"])

    async def leave(self) -> None:
        """Release this ledger's reservation of the stream, so that a hub with another ledger need not wait."""
        with contextlib.suppress(*REDIS_ERRORS):
            async with asyncio.timeout(1):
                if time.monotonic() - self._reserved_at < _RESERVED_FOR:
                    await self._redis.expire(self._channel.ledger_key, 0)

    async def store(self, arrived: list[ReceivedBatch]) -> IngestResult:
        try:
            taken = await self._ledger.between_commits(partial(ingest.store_batches, arrivals=arrived))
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
        if isinstance(error, TimeoutError):  # the entries may be large, so read fewer and wait longer
            self._batch_size, self._timeout = 1, min(2 * self._timeout, 120)
        self._last_failure = log_if_new(error, self._last_failure, "the hub cannot store, and keeps trying")

    async def _turn(self) -> None:
        async with asyncio.timeout(self._timeout):
            entries = await self._next()
        if not entries:
            self._timeout = TIMEOUT
            return
        size = sum(len(value) for _, fields in entries for value in fields.values())
        fitting = _BATCH_BYTES * len(entries) // (size + 1)
        self._batch_size = min(max(fitting, _MIN_BATCH), 2 * self._batch_size, _MAX_BATCH)
        read = await asyncio.to_thread(lambda: [(entry, self._read(entry)) for entry in entries])
        arrived = {entry[0]: one for entry, one in read if isinstance(one, ReceivedBatch)}
        refused = {entry[0]: one for entry, one in read if isinstance(one, str)}
        if arrived:
            await self._store_or_refuse(arrived, refused)
        async with asyncio.timeout(TIMEOUT + size / 2**20):
            for name, fields in (entry for entry in entries if entry[0] in refused):
                await self._set_aside(fields, refused[name])
            names = [name for name, _ in entries]
            await self._redis.xdel(self._channel.stream, *names)  # before the ack, as a takeover drops deleted entries
            await self._redis.xack(self._channel.stream, GROUP, *names)

    async def _next(self) -> list[StreamEntry]:
        redis, stream = self._redis, self._channel.stream
        if time.monotonic() - self._reserved_at > 1:
            await self._reserve_stream()
        if not self._has_group:
            try:
                await redis.xgroup_create(stream, GROUP, "0", mkstream=True)
            except REDIS_ERRORS as error:
                if "BUSYGROUP" not in str(error):
                    raise
            if own := await self._unread("0", None):  # entries that this worker read before a failure
                return own
            self._has_group = True
        if time.monotonic() - self._claimed_at > 1:
            idle = int(TAKE_OVER_AFTER * 1000)
            left = (await redis.xautoclaim(stream, GROUP, self._name, idle, count=self._batch_size))[1]
            if left := [entry for entry in left if entry[0]]:
                self.taken_over += len(left)
                return left
            self._claimed_at = time.monotonic()
        return await self._unread(">", _BLOCK)

    async def _reserve_stream(self) -> None:
        """Reserve the stream for this ledger. Two ledgers that each took a part of it would both be full of gaps."""
        if await self._redis.get(self._channel.ledger_key) not in (None, self._ledger.name.encode()):
            raise Problem("a hub with another ledger reads this fleet; give both one database, or each its own fleet")
        with contextlib.suppress(*REDIS_ERRORS):  # a Redis that is full must still be emptied
            await self._redis.set(self._channel.ledger_key, self._ledger.name, ex=_RESERVED_FOR)
        self._reserved_at = time.monotonic()

    async def _unread(self, after: str, block: int | None) -> list[StreamEntry]:
        found = await self._redis.xreadgroup(GROUP, self._name, {self._channel.stream: after}, self._batch_size, block)
        return [(name, fields or {}) for name, fields in found[0][1]] if found else []

    def _read(self, entry: StreamEntry) -> ReceivedBatch | SetAside | None:
        name, fields = entry
        if not fields or b"mark" in fields:
            return None
        try:
            parcel, key_id = self._channel.unpack(fields.get(b"parcel", b""), Parcel)
            events = [chain.received(*one) for one in parcel.events]
        except UnreadableMessage as error:
            return error.reason
        except (ValueError, RecursionError):
            return "unreadable"
        if not chain.is_unbroken(parcel.origin, events):
            return "unreadable"
        return ReceivedBatch(parcel.origin, protocol.time_of(name), parcel.heartbeat, events, key_id)

    async def _store_or_refuse(self, arrived: dict[bytes, ReceivedBatch], refused: dict[bytes, SetAside]) -> None:
        """If a batch cannot be stored, try each entry alone, so that a bad one does not hold up the others."""
        try:
            taken = await self.store(list(arrived.values()))
        except Problem:
            raise
        except Exception:
            if len(arrived) == 1:
                log.exception("an entry could not be stored")
                refused |= dict.fromkeys(arrived, "unreadable")
            else:
                for name, one in arrived.items():
                    await self._store_or_refuse({name: one}, refused)
            return
        forked = set(map(id, taken.forked))
        refused |= {name: "chain" for name, one in arrived.items() if id(one) in forked}
        await self._write_receipts(taken, {one.origin: one for one in arrived.values()})

    async def _write_receipts(self, taken: IngestResult, latest: dict[str, ReceivedBatch]) -> None:
        asked = await asyncio.to_thread(sidecars.questions, self._reader, latest)
        suppressions = [protocol.raw(one) for one in self._config.from_console]
        pipeline = self._redis.pipeline(transaction=False)
        for origin, sidecar in taken.sidecars.items():
            asks = [protocol.raw(HubRequest.of(one)) for one in asked.get(origin, ())]
            receipt = Receipt(origin, Head(sidecar.sequence, sidecar.hash), latest[origin].at, asks, suppressions)
            packed = self._channel.pack(receipt, latest[origin].key_id)
            pipeline.set(self._channel.receipt_key(origin), packed, ex=_RECEIPT_LIFETIME)
        with contextlib.suppress(
            *REDIS_ERRORS
        ):  # a full Redis must still be emptied, and the next receipt replaces this
            async with asyncio.timeout(TIMEOUT):
                await pipeline.execute()

    async def _set_aside(self, fields: dict[bytes, Any], reason: SetAside) -> None:
        """Keep a refused entry for inspection. Nothing is lost: its sidecar has the events, and resends them."""
        self._on_set_aside(reason)
        if time.monotonic() - self._warned.get(reason, -60) >= 60:
            self._warned[reason] = time.monotonic()
            log.error("an entry was set aside", extra={"reason": reason, "cause": _SET_ASIDE_CAUSES[reason]})
        with contextlib.suppress(*REDIS_ERRORS):  # a Redis that is full must still be emptied
            kept = {b"reason": reason, **{name: value[: 2**21] for name, value in fields.items()}}
            await self._redis.xadd(self._channel.set_aside, kept, maxlen=MAX_SET_ASIDE, approximate=False)
            await self._redis.expire(self._channel.set_aside, SET_ASIDE_LIFETIME)
