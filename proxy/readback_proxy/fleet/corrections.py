"""Shares corrections through Redis, so that a conversation keeps them at whichever sidecar its next turn arrives.

Each is filed and encrypted under its mark, which has a call's random id in it. So only someone who holds the
conversation can find or read it. With Redis away, a request goes on with the corrections that this sidecar has.
"""

import asyncio
import contextlib
import hashlib
import logging
import os
from collections.abc import Awaitable, Mapping
from typing import Any

import msgspec

from readback_proxy.fleet.protocol import Channel
from readback_proxy.fleet.redis_errors import TROUBLE
from readback_proxy.ledger.storage.encryption import SALT, Damaged, Keys
from readback_proxy.runs.run import Correction

LIFETIME = 30 * 86400
TIMEOUT = 1.0
_POLL = 0.5

log = logging.getLogger("readback.fleet")


class SharedCorrections:
    def __init__(self, channel: Channel, fleet: str) -> None:
        self.exist = False  # in the whole fleet
        self._redis = channel.redis
        self._prefix = f"{fleet}:{{corrections}}:"  # the braces keep all in one slot of a Cluster
        self._is_failing = False

    async def watch(self) -> None:
        """A fleet that has never corrected a result need not ask Redis about each request."""
        while not self.exist:
            self.exist |= any(await self._ask(self._redis.mget([f"{self._prefix}any"])) or ())
            await asyncio.sleep(_POLL)

    async def exchange(self, marks: list[str], own: Mapping[str, Correction]) -> dict[str, Correction]:
        """Give those that Redis has for these marks. It is given again any of `own` that it has lost."""
        if (values := await self._ask(self._redis.mget([self._key(mark) for mark in marks]))) is None:
            return {}
        found = {}
        for mark, value in zip(marks, values, strict=True):
            with contextlib.suppress(ValueError, Damaged):
                if value:
                    nonce, content = msgspec.msgpack.decode(value, type=tuple[bytes, bytes])
                    _, plain = (keys := _keys(mark)).decrypt(nonce, keys.current, content)
                    found[mark] = msgspec.msgpack.decode(plain, type=Correction)
        if lost := {mark: correction for mark, correction in own.items() if mark not in found}:
            await self.put(lost)
        return found

    async def put(self, corrections: Mapping[str, Correction]) -> None:
        values = {f"{self._prefix}any": b"1"}
        for mark, correction in corrections.items():
            nonce, _, content = _keys(mark).encrypt(os.urandom(SALT), msgspec.msgpack.encode(correction))
            values[self._key(mark)] = msgspec.msgpack.encode((nonce, content))
        await asyncio.gather(*(self._ask(self._redis.set(key, value, ex=LIFETIME)) for key, value in values.items()))

    async def remove(self, mark: str) -> None:
        await self._ask(self._redis.delete(self._key(mark)))

    def _key(self, mark: str) -> str:
        return self._prefix + hashlib.sha256(f"name {mark}".encode()).hexdigest()[:32]

    async def _ask(self, command: Awaitable[Any]) -> Any:
        """None if Redis gave no answer in time."""
        try:
            async with asyncio.timeout(TIMEOUT):
                answer = await command
        except TROUBLE as error:
            if not self._is_failing:
                log.warning("corrections cannot be shared through Redis", extra={"error": type(error).__name__})
            self._is_failing = True
            return None
        self._is_failing = False
        return answer


def _keys(mark: str) -> Keys:
    return Keys([hashlib.sha256(f"key {mark}".encode()).digest()])
