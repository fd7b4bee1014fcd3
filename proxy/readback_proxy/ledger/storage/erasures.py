"""Keeps erased patient data from being written back.

Background work reads the ledger, awaits something, and appends what it concluded. If a patient is erased meanwhile,
that conclusion would put their data back. So such work takes a mark before it reads, and appends only if
`none_since(mark)` holds, with no await between the test and the append.
"""

import asyncio
import contextlib
from collections.abc import Iterator


class Erasures:
    def __init__(self) -> None:
        self._ended = 0
        self._is_idle = asyncio.Event()
        self._is_idle.set()

    @property
    def is_running(self) -> bool:
        return not self._is_idle.is_set()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        self._is_idle.clear()
        try:
            yield
        finally:
            self._ended += 1
            self._is_idle.set()

    def mark(self) -> int:
        return self._ended

    def none_since(self, mark: int) -> bool:
        return mark == self._ended and not self.is_running

    async def wait(self) -> int:
        """Wait until no erasure is running, and return a mark."""
        await self._is_idle.wait()
        return self._ended
