"""Shares enforce mode's attempts among a fleet's sidecars, in one Redis hash for each key.

A write waits for Redis for at most `TIMEOUT`. After a failure none waits, until `work` has reached Redis again.
"""

import asyncio
import contextlib
import logging
import math
from collections.abc import Callable, Collection
from typing import Any

from msgspec.structs import replace

from readback_proxy.base.errors import Problem
from readback_proxy.checks.profile import ProfileLearner
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.fleet import redis_errors
from readback_proxy.fleet.protocol import Channel, UnreadableMessage
from readback_proxy.relay.enforce.attempts import MAX_KEYS, AttemptHistory
from readback_rules import servers
from readback_rules.bounded_map import BoundedMap
from readback_rules.fhir import urls
from readback_rules.fhir.addresses import Base
from readback_rules.verdicts.recent import WINDOW
from readback_rules.verdicts.retries import Attempt

TIMEOUT = 0.5
POLL = 1.0
_PER_COMMAND = 0.0002  # seconds on top of that, so that a large Bundle does not look like an outage
_CLAIM = "claim "  # the prefix of a claim's field in a hash. The other fields are attempts, named by their writes
_WRONG_424S = "wrong-424s"  # for each order that was wrongly reported lost: when it appeared, and how long it took

log = logging.getLogger("readback.fleet")


class SharedAttempts:
    def __init__(self, channel: Channel, config: RuntimeConfig, profile: ProfileLearner) -> None:
        self.is_healthy, self._cause = True, ""
        self._channel, self._config, self._profile = channel, config, profile
        self._urls = Base(config.settings.upstream, config.settings.upstream_aliases).names
        self._wrong_424s = channel.attempts_key(servers.on(config.settings.server, _WRONG_424S))
        self._unsent: BoundedMap[tuple[str, str], Attempt] = BoundedMap(MAX_KEYS)
        self._has_unsent = asyncio.Event()
        self._lock = asyncio.Lock()  # so that an older state of an attempt never arrives after a newer one

    def publish(self, key: str, attempt: Attempt) -> None:
        self._unsent[key, attempt.write] = attempt
        self._has_unsent.set()

    async def histories(self, keys: Collection[str]) -> dict[str, AttemptHistory] | None:
        names = [self._channel.attempts_key(key) for key in keys]
        if (hashes := await self._ask(lambda commands: [commands.hgetall(name) for name in names])) is None:
            return None
        found = [self._history(fields) for fields in hashes]
        stale: dict[str, list[str]] = {}
        for name, history in zip(names, found, strict=True):
            writes, claims = history.trim()
            if writes:
                stale[name] = [*writes, *(_CLAIM + claim for claim in claims)]
        if stale:
            await self._ask(lambda commands: [commands.hdel(name, *fields) for name, fields in stale.items()])
        return dict(zip(keys, found, strict=True))

    async def claim(self, key: str, name: str, write: str) -> str | None:
        hash_name, field = self._channel.attempts_key(key), _CLAIM + self._channel.digest(name)

        def claim(commands: Any) -> None:
            commands.hsetnx(hash_name, field, write).expire(hash_name, int(WINDOW)).hget(hash_name, field)

        replies = await self._ask(claim)
        return replies[-1].decode() if replies and replies[-1] else None

    async def work(self) -> None:
        """Send the attempts that no request has sent, notice when Redis is back, and share any wrong 424."""
        loop, polled = asyncio.get_running_loop(), -math.inf
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(POLL):
                    await self._has_unsent.wait()
            self._has_unsent.clear()
            if self._config.mode == "enforce" and loop.time() - polled >= POLL:
                polled = loop.time()
                await self._share_wrong_424s()
            elif self._unsent:
                await self._ask(lambda commands: None)

    async def close(self) -> None:
        if self._unsent:
            await self._ask(lambda commands: None)

    async def _share_wrong_424s(self) -> None:
        name, own = self._wrong_424s, self._profile.wrong_424_at
        longest = max(self._config.profile.read.longest, self._config.profile.search.longest)
        replies = await self._ask(lambda commands: commands.hgetall(name), is_a_probe=True)
        known = {float(at): float(seconds) for at, seconds in (replies[0] if replies else {}).items()}
        if known and max(known) > own:
            self._profile.turned_up_elsewhere(max(known), known[max(known)])
        elif replies and own > max(known, default=0):
            await self._ask(lambda commands: commands.hset(name, repr(own), longest).expire(name, 86400))

    async def _ask(self, add: Callable[[Any], object], is_a_probe: bool = False) -> list[Any] | None:
        """Send the unsent attempts, then the commands that `add` queues. Return their replies, or None on failure."""
        if not (self.is_healthy or is_a_probe):
            return None
        async with self._lock:
            return await self._execute(add) if self.is_healthy or is_a_probe else None

    async def _execute(self, add: Callable[[Any], object]) -> list[Any] | None:
        commands = self._channel.redis.pipeline(transaction=False)
        sending, self._unsent = self._unsent, BoundedMap(MAX_KEYS)
        for (key, write), attempt in sending.items():
            name = self._channel.attempts_key(key)
            packed = self._channel.pack(replace(_without_credentials(attempt), urls=self._urls))
            commands.hset(name, write, packed).expire(name, int(WINDOW))
        add(commands)
        try:
            async with asyncio.timeout(TIMEOUT + _PER_COMMAND * len(commands)):
                replies: list[Any] = (await commands.execute())[2 * len(sending) :]
        except (*redis_errors.REDIS_ERRORS, Problem) as error:
            if self.is_healthy or redis_errors.cause(error) != self._cause:
                self._cause = redis_errors.cause(error)
                log.error("enforce mode cannot see other sidecars' retries", extra={"cause": self._cause})
            sending.update(self._unsent)  # all wait for the next try, each in its newest state
            self.is_healthy, self._unsent = False, sending
            return None
        self.is_healthy = True
        return replies

    def _history(self, fields: dict[bytes, bytes]) -> AttemptHistory:
        history = AttemptHistory()
        for field, value in fields.items():
            if (name := field.decode()).startswith(_CLAIM):
                history.claims[name.removeprefix(_CLAIM)] = value.decode()
            else:
                with contextlib.suppress(UnreadableMessage):  # under a key that this sidecar lacks
                    attempt = self._channel.unpack(value, Attempt)[0]
                    if not attempt.urls or set(attempt.urls) & set(self._urls):  # or else it went to another server
                        history.attempts[name] = attempt
        return history


def _without_credentials(attempt: Attempt) -> Attempt:
    """Cut any credential from a job's URL. Such a URL no longer works, so it is owed to no retry."""
    answer = attempt.answer
    if answer and answer.job and (job := urls.redact(answer.job)) != answer.job:
        return replace(attempt, answer=replace(answer, job=job), is_owed=False)
    return attempt
