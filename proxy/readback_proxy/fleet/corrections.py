"""Shares corrections through Redis, so that a conversation keeps them at whichever sidecar its next turn arrives.

Each is stored and encrypted under keys derived from its mark, which contains a call's random id. So only someone who
has the conversation can find or read it. If Redis is down, a request gets this sidecar's own corrections.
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
from readback_proxy.fleet.redis_errors import REDIS_ERRORS
from readback_proxy.ledger.storage.encryption import SALT, DamagedBlob, Keys
from readback_proxy.runs.run import Correction

LIFETIME = 30 * 86400
TIMEOUT = 1.0
_POLL = 0.5

log = logging.getLogger("readback.fleet")


class SharedCorrections:
    def __init__(self, channel: Channel, fleet: str) -> None:
        self.exist = False  # whether any sidecar of the fleet has made a correction
        self._redis = channel.redis
        self._prefix = f"{fleet}:{{corrections}}:"  # the braces keep all in one slot of a Cluster
        self._is_failing = False

    async def watch(self) -> None:
        """Poll until the fleet has a correction. Until then, no request needs to wait for Redis."""
        while not self.exist:
            self.exist |= any(await self._execute(self._redis.mget([f"{self._prefix}any"])) or ())
            await asyncio.sleep(_POLL)

    async def exchange(self, marks: list[str], own: Mapping[str, Correction]) -> dict[str, Correction]:
        """Return the corrections that Redis has for these marks, and store again any of `own` that it has lost."""
        if (values := await self._execute(self._redis.mget([self._redis_key(mark) for mark in marks]))) is None:
            return {}
        found = {}
        for mark, value in zip(marks, values, strict=True):
            with contextlib.suppress(ValueError, DamagedBlob):
                if value:
                    nonce, content = msgspec.msgpack.decode(value, type=tuple[bytes, bytes])
                    keys = _encryption_keys(mark)
                    _, plain = keys.decrypt(nonce, keys.current, content)
                    found[mark] = msgspec.msgpack.decode(plain, type=Correction)
        if lost := {mark: correction for mark, correction in own.items() if mark not in found}:
            await self.put(lost)
        return found

    async def put(self, corrections: Mapping[str, Correction]) -> None:
        values = {f"{self._prefix}any": b"1"}
        for mark, correction in corrections.items():
            nonce, _, content = _encryption_keys(mark).encrypt(os.urandom(SALT), msgspec.msgpack.encode(correction))
            values[self._redis_key(mark)] = msgspec.msgpack.encode((nonce, content))
        commands = (self._redis.set(key, value, ex=LIFETIME) for key, value in values.items())
        await asyncio.gather(*map(self._execute, commands))

    async def remove(self, mark: str) -> None:
        await self._execute(self._redis.delete(self._redis_key(mark)))

    def _redis_key(self, mark: str) -> str:
        return self._prefix + hashlib.sha256(f"name {mark}".encode()).hexdigest()[:32]

    async def _execute(self, command: Awaitable[Any]) -> Any:
        """Return Redis's reply, or None if it failed or was too slow."""
        try:
            async with asyncio.timeout(TIMEOUT):
                answer = await command
        except REDIS_ERRORS as error:
            if not self._is_failing:
                log.warning("corrections cannot be shared through Redis", extra={"error": type(error).__name__})
            self._is_failing = True
            return None
        self._is_failing = False
        return answer


def _encryption_keys(mark: str) -> Keys:
    return Keys([hashlib.sha256(f"key {mark}".encode()).digest()])
