"""The data directory, held by the one process that may append to it. Everything here blocks."""

import fcntl
import os
import sqlite3
import time
from pathlib import Path

from readback_proxy.errors import Problem
from readback_proxy.ledger import projections, schema
from readback_proxy.ledger.batches import insert
from readback_proxy.ledger.chain import Chain, Sealed
from readback_proxy.ledger.reader import Reader
from readback_rules.events import Event

LOCK = "lock"


class InUse(Problem):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"data_dir: another Readback is using {folder}; stop it, or give this one a folder of its own")
        self.admin_url = (folder / LOCK).read_text().strip()


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock = os.open(folder / LOCK, os.O_CREAT | os.O_RDWR, 0o600)
        except OSError as error:
            raise Problem(f"data_dir: cannot write in {folder} ({error.strerror}); choose another folder") from error
        try:
            self._open()
        except BaseException:
            os.close(self._lock)
            raise

    def _open(self) -> None:
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InUse(self.folder) from None
        try:
            os.ftruncate(self._lock, 0)
            self._db = db = schema.open_for_writing(self.folder)
            self._index, origin = projections.Index(db), schema.meta(db, "origin")
            last = "SELECT sequence, hash FROM events WHERE origin = ? ORDER BY sequence DESC LIMIT 1"
            self.chain = Chain(origin, self._last_position(), *(db.execute(last, (origin,)).fetchone() or (0, "")))
        except (sqlite3.Error, OSError) as error:
            fix = "check the disk, or move the folder aside to start a new ledger"
            raise Problem(f"data_dir: cannot open the ledger in {self.folder} ({error}); {fix}") from error
        self._in_doubt = False

    def announce(self, admin_url: str) -> None:
        """Tell commands where to submit events while this process holds the lock."""
        os.pwrite(self._lock, admin_url.encode(), 0)

    def commit(self, batch: list[Sealed]) -> None:
        """Store a batch durably. After a failure, call again with a batch that begins with the same events."""
        db = self._db
        if self._in_doubt:  # a commit can fail after it reached the disk
            db.rollback()
            last = self._last_position()
            batch = [sealed for sealed in batch if sealed.entry.position > last]
        self._in_doubt = True
        with db:
            db.execute("BEGIN IMMEDIATE")
            insert(db, "INSERT INTO events VALUES {}", [sealed.row for sealed in batch])
            insert(db, "INSERT INTO blobs VALUES {}", [blob for sealed in batch for blob in sealed.blobs])
            projections.project(db, self._index, (sealed.entry for sealed in batch))
        self._in_doubt = False

    def append(self, *events: Event) -> None:
        """For a command that holds the lock. A proxy appends through `Ledger`."""
        try:
            self.commit([self.chain.seal(event, time.time()) for event in events])
        except sqlite3.Error as error:
            raise Problem(f"data_dir: cannot write the ledger in {self.folder} ({error}); check the disk") from error

    def rebuild(self) -> None:
        with Reader(self.folder) as reader:
            projections.rebuild(self._db, reader.pages())

    def close(self) -> None:
        self._db.close()
        os.close(self._lock)

    def _last_position(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(position), 0) FROM events").fetchone()[0])
