"""Rechecks a finding or a write because a person asked for it."""

import itertools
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
    def __init__(self, recheckers: Collection[Rechecker], runs: RunRegistry, follower: OrderFollower) -> None:
        self._recheckers, self._runs, self._follower = recheckers, runs, follower

    async def recheck(self, subject: str, writes: Collection[str], run: str | None) -> RecheckResults:
        by_exchange, results = defaultdict(set), {}
        for write in writes:
            by_exchange[exchange_of(write)].add(write)
        for (name, its_writes), rechecker in itertools.product(by_exchange.items(), self._recheckers):
            async with rechecker.restored(name) as exchange:  # Only its own server's finds it.
                for check in exchange.checks if exchange else ():
                    if check.id in its_writes:
                        results[check.id] = await rechecker.recheck(check)
        await self._follower.recheck(writes)
        if run:
            await self._runs.recheck(run)
        return results
