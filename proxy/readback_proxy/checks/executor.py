"""Carries out the commands that a pure check yields."""

import asyncio
import time
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, Protocol, TypeVar

from readback_proxy.base.offload import LARGE, offload, size_of
from readback_proxy.checks.exchange import Check
from readback_proxy.checks.reads import Reads
from readback_proxy.credentials.callers import Callers
from readback_proxy.credentials.credential import Credential
from readback_rules.verdicts.case import (
    Attribute,
    ConcurrentWrite,
    FindConcurrent,
    FindOwner,
    Owner,
    Read,
    Reply,
    Steps,
)

_MAX_TRAIL = 32

T = TypeVar("T")


class OtherWrites(Protocol):
    """Answers the commands `Attribute`, `FindOwner` and `FindConcurrent`."""

    async def attribute(self, check: Check, key: str) -> bool: ...
    async def owner(self, check: Check, key: str) -> Owner | None: ...
    async def concurrent(self, check: Check, key: str) -> list[ConcurrentWrite]: ...


class Executor:
    def __init__(self, reads: Reads, other_writes: OtherWrites, callers: Callers | None) -> None:
        """With `callers`, a read that gets 401 is tried again with that caller's newest credential."""
        self._reads, self._other_writes, self._callers = reads, other_writes, callers

    async def run(
        self,
        check: Check,
        steps: Steps[T],
        settled: bool = False,
        urgent: bool = False,
        prefetch: Iterable[str] = (),
        replies: Mapping[str, Reply] = {},
    ) -> T:
        """Run `steps` to their end, and return their result.

        An `urgent` read delays a write. The targets in `prefetch` are read at once, in case the steps ask for them.
        Those in `replies` have been read already.
        """
        prefetched = {target: asyncio.create_task(self._read(check, target, settled, urgent)) for target in prefetch}
        self._reads.inform(check.case, check.exchange.credential)
        result: Any = None
        size = check.exchange.bytes_per_write
        try:
            while True:
                if isinstance(result, Reply):
                    size = max(size, size_of(result.body, result.headers.get("content-encoding", "")))
                command = _step(steps, result) if size < LARGE else await offload(size, partial(_step, steps, result))
                if isinstance(command, StopIteration):
                    return command.value  # type: ignore[no-any-return]
                if isinstance(command, Read) and command.target in replies:
                    result = replies[command.target]
                elif isinstance(command, Read):
                    begun = prefetched.pop(command.target, None)
                    result = await (begun or self._read(check, command.target, settled, urgent))
                    if len(check.trail) < _MAX_TRAIL and result.ended:
                        check.trail.append((urgent, result.began, result.ended, result.status))
                elif isinstance(command, Attribute):
                    result = await self._other_writes.attribute(check, command.key)
                elif isinstance(command, FindOwner):
                    result = await self._other_writes.owner(check, command.key)
                else:
                    result = await self._other_writes.concurrent(check, command.key)
        finally:
            self._reads.learn(check.case, check.exchange.credential)
            for unused in prefetched.values():
                unused.cancel()

    async def _read(self, check: Check, target: str, settled: bool, urgent: bool) -> Reply:
        exchange = check.exchange
        if urgent or len(exchange.checks) == 1:
            return await self._get(check, target, urgent)
        key, shared = (target, settled), exchange.shared_reads
        if key not in shared:
            shared[key] = asyncio.create_task(self._read_in_turn(check, target))
            shared[key].add_done_callback(lambda _: shared.pop(key))
        return await asyncio.shield(shared[key])

    async def _read_in_turn(self, check: Check, target: str) -> Reply:
        async with check.exchange.read_slots:
            return await self._get(check, target, urgent=False)

    async def _get(self, check: Check, target: str, urgent: bool) -> Reply:
        exchange = check.exchange
        if (credential := exchange.credential) is None:
            return Reply(failure="has no credential: the caller's is no longer at hand", has_no_credential=True)
        check.reads += 1
        self._reads.checked_at = time.monotonic()
        reply = await self._reads.get(target, credential, exchange.sent, urgent)
        if reply.status == 401 and (newer := self._newer_credential(check, credential)):
            check.reads += 1
            again = await self._reads.get(target, newer, exchange.sent, urgent)
            if again.status != 401:
                exchange.read_with(newer)
                return again
        exchange.needs_credential = reply.status == 401
        return reply

    def _newer_credential(self, check: Check, refused: Credential) -> Credential | None:
        hold = check.exchange.hold
        # A held answer is never corrected by what another request's credential can read.
        if self._callers is None or (hold and not hold.is_over.is_set()):
            return None
        newest = self._callers.newest(check.caller_keys)
        return refused.renewed_by(newest) if newest and newest.secrets != refused.secrets else None


def _step(steps: Steps[T], result: Any) -> Read | Attribute | FindOwner | FindConcurrent | StopIteration:
    """Return `StopIteration` instead of raising it, since a future cannot carry that exception."""
    try:
        return steps.send(result)
    except StopIteration as end:
        return end.with_traceback(None)
