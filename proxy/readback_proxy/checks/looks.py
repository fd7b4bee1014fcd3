"""Carries out the commands that a pure check yields."""

import asyncio
from functools import partial
from typing import Any, TypeVar

from readback_proxy.aside import LARGE, aside, size_of
from readback_proxy.checks.exchange import Check, Exchange
from readback_proxy.checks.reads import Reads
from readback_proxy.checks.rivals import Rivals
from readback_proxy.credentials.caller import Credential
from readback_rules.verdicts.case import Credit, Overlaps, Read, Reply, Steps

_LONGEST_TRAIL = 32

T = TypeVar("T")


class Looks:
    def __init__(self, reads: Reads, rivals: Rivals) -> None:
        self._reads, self._rivals = reads, rivals

    async def run(self, check: Check, steps: Steps[T], settled: bool = False, urgent: bool = False) -> T:
        result: Any = None
        size = check.exchange.share
        while True:
            if isinstance(result, Reply):
                size = max(size, size_of(result.body, result.headers.get("content-encoding", "")))
            command = _step(steps, result) if size < LARGE else await aside(size, partial(_step, steps, result))
            if isinstance(command, StopIteration):
                return command.value  # type: ignore[no-any-return]
            if isinstance(command, Read):
                result = await self._read(check, command.target, settled, urgent)
                if len(check.trail) < _LONGEST_TRAIL and result.ended:
                    check.trail.append((urgent, result.began, result.ended, result.status))
            elif isinstance(command, Credit):
                result = await self._rivals.credit(check, command.key, command.keep)
            else:
                result = await self._rivals.overlaps(check, command.key)

    async def _read(self, check: Check, target: str, settled: bool, urgent: bool) -> Reply:
        exchange = check.exchange
        if exchange.credential is None:
            return Reply(failure="has no credential: the caller's is no longer at hand", has_no_credential=True)
        if urgent or len(exchange.checks) == 1:
            check.reads += 1
            return await self._reads.get(target, exchange.credential, exchange.sent, urgent)
        key, shared = (target, settled), exchange.shared_reads
        if key not in shared:
            check.reads += 1
            shared[key] = asyncio.create_task(self._read_in_turn(exchange, target, exchange.credential))
            shared[key].add_done_callback(lambda _: shared.pop(key))
        return await asyncio.shield(shared[key])

    async def _read_in_turn(self, exchange: Exchange, target: str, credential: Credential) -> Reply:
        async with exchange.read_turns:
            return await self._reads.get(target, credential, exchange.sent)


def _step(steps: Steps[T], result: Any) -> Read | Credit | Overlaps | StopIteration:
    try:
        return steps.send(result)
    except StopIteration as end:
        return end.with_traceback(None)


def without_reads(steps: Steps[T]) -> T:
    """Run steps that only read, as if each read timed out."""
    try:
        next(steps)
        while True:
            steps.send(Reply(failure="timed out"))
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]
