"""Hands a ledger's events to a consumer, in commit order, from a cursor. It reads only what is on disk."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from readback_proxy.base.errors import Problem
from readback_proxy.ledger.storage import damage, schema
from readback_proxy.ledger.storage.reader import Reader
from readback_rules.events import Entry

INTERVAL = 0.2


class Follower:
    def __init__(
        self,
        reader: Reader,
        position: int,
        types: Collection[str],
        consume: Callable[[Entry], None],
        blobs: Sequence[str] = (),
    ) -> None:
        self.position = position
        self._reader, self._types, self._consume, self._blobs = reader, types, consume, blobs
        self._lock = asyncio.Lock()
        self._followed_file = self._file_identity()

    async def catch_up(self) -> None:
        """Consume all that was committed before this call."""
        if self._file_identity() != self._followed_file:
            raise Problem("data_dir: the ledger was removed or replaced; run this again")
        async with self._lock:
            last = await asyncio.to_thread(self._reader.last_position)
            while self.position < last:
                entries, end = await asyncio.to_thread(self._reader.after, self.position, self._types, self._blobs)
                for entry in entries:
                    self.position = entry.position  # so an entry that makes the consumer raise is not offered again
                    self._consume(entry)
                self.position = end

    def _file_identity(self) -> object:
        home = self._reader.home
        return isinstance(home, Path) and (found := damage.stamp(home / schema.FILE)) and found.identity
