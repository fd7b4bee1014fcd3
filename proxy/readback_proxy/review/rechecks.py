"""Rechecks a finding or a write because a person asked for it."""

from collections import defaultdict
from collections.abc import Collection
from typing import Protocol

from readback_proxy.checks.rechecker import Rechecker
from readback_proxy.following.follower import OrderFollower
from readback_proxy.runs.registry import RunRegistry
from readback_rules.events import exchange_of

RecheckResults = dict[str, tuple[str, str | None]]  # by write: why it could not be read, and what the record holds now


class Rechecks(Protocol):
    async def recheck(self, subject: str, writes: Collection[str], run: str | None) -> RecheckResults: ...


class LocalRechecks:
    def __init__(self, rechecker: Rechecker, runs: RunRegistry, follower: OrderFollower) -> None:
        self._rechecker, self._runs, self._follower = rechecker, runs, follower

    async def recheck(self, subject: str, writes: Collection[str], run: str | None) -> RecheckResults:
        by_exchange, results = defaultdict(set), {}
        for write in writes:
            by_exchange[exchange_of(write)].add(write)
        for name, its_writes in by_exchange.items():
            async with self._rechecker.restored(name) as exchange:
                for check in exchange.checks if exchange else ():
                    if check.id in its_writes:
                        results[check.id] = await self._rechecker.recheck(check)
        await self._follower.recheck(writes)
        if run:
            await self._runs.recheck(run)
        return results
