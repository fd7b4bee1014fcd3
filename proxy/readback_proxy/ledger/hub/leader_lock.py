"""Elects one leader among the hubs that share a ledger. It blocks."""

import sqlite3
from pathlib import Path

from readback_proxy.ledger.storage.database import Connection, Home

MAX_HANG = 15  # seconds after which a leader that hangs loses the lock

_TAKE = "SELECT pg_try_advisory_lock(hashtext(current_schema), 2)"


class LeaderLock:
    """A PostgreSQL lock that ends with its connection. A ledger in a folder has one hub, which always leads."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._db: Connection | None = None

    def hold(self) -> bool:
        """Take or keep the lock, and return whether this hub has it. Call this about once a second."""
        if isinstance(self._home, Path):
            return True
        try:
            self._db = self._db or self._home.connect()
            self._db.execute(f"SET idle_session_timeout = '{MAX_HANG}s'")
            return bool(self._db.execute(_TAKE).fetchone()[0])
        except sqlite3.Error:
            self.close()
            return False

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None
