"""Writes to a ledger, for the one process that holds its data directory's lock. Everything here blocks.

Several hubs may append to a ledger in PostgreSQL, each under its own origin. Each still locks a data directory, so that
commands on its machine can find it.

A `Store` gives up on a ledger that is damaged or cannot be written. A proxy or hub must not: see resilient_store.py.
"""

import contextlib
import fcntl
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from readback_proxy.base.errors import Problem
from readback_proxy.ledger.storage import projections, removal, schema
from readback_proxy.ledger.storage.batches import insert
from readback_proxy.ledger.storage.chain import CODEC, Chain, Row, Sealed
from readback_proxy.ledger.storage.database import Connection, Home, setting_of
from readback_proxy.ledger.storage.dialect import dialect_of
from readback_proxy.ledger.storage.encryption import DamagedBlob, Keys
from readback_proxy.ledger.storage.reader import Reader
from readback_rules.events import Erased, Event, Lost

LOCK = "lock"
MOUNTS = Path("/proc/self/mounts")
_SET_LAST_GAP = "INSERT INTO meta VALUES ('last_gap', ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value"

T = TypeVar("T")


class Unusable(Problem):
    """The ledger cannot be used, because of its disk or its files."""


class InUse(Unusable):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"data_dir: another Readback is using {folder}; stop it, or give this one a folder of its own")


class Store:
    def __init__(
        self, folder: Path | None, keys: Keys | None = None, adopt: bool = False, home: Home | None = None
    ) -> None:
        """Open the ledger in `home`, or else in `folder`. With `adopt`, the first key encrypts from now on."""
        place = home or folder
        assert place is not None
        self.home, self.keys, self._adopts = place, keys or Keys(), adopt
        self.sql = dialect_of(place)
        self.is_shared = not isinstance(place, Path)
        self.advice = "check the database" if self.is_shared else "check the disk"
        self._lock, self._admin_url = take_lock(folder, not self.is_shared) if folder else None, ""
        self.failure = ""  # why the ledger is not open for writing, if it is not
        self.position = 0
        self._end = 0  # the last position within a transaction
        try:
            self._open()
        except BaseException:
            if self._lock is not None:
                os.close(self._lock)
            raise

    def _open(self) -> None:
        try:
            self._db = db = schema.open_for_writing(self.home, self.keys.unlock)
            if not self.is_shared:
                db.execute("PRAGMA busy_timeout = 100")  # only a checkpoint ever waits, and commits wait for it
            (self.keys.adopt if self._adopts else self.keys.use_ledgers_key)(db)
            self._load_state()
        except (sqlite3.Error, OSError) as error:
            fix = self.advice if self.is_shared else f"{self.advice}, or move the folder aside to start a new ledger"
            raise Unusable(
                f"{setting_of(self.home)}: cannot open the ledger in {self.home} ({error}); {fix}"
            ) from error

    def _load_state(self) -> None:
        db = self._db
        self._index = projections.Index(self.keys.unlock(db))
        self.name = schema.meta(db, "name")  # the ledger's first origin, which a restore keeps
        origin = schema.new_origin() if self.is_shared else schema.meta(db, "origin")
        self.chain, self.position = Chain(origin, *self.head(origin)), self._last_position()
        self.is_of_fleet = self.is_shared or bool(db.execute("SELECT 1 FROM sidecars LIMIT 1").fetchone())
        # as at opening
        self.cursors: dict[str, int] = dict(db.execute("SELECT name, position FROM cursors").fetchall())
        self.last_gap = float((db.execute("SELECT value FROM meta WHERE name = 'last_gap'").fetchone() or (0,))[0])
        self._batch_in_doubt = False  # the last batch failed, but may have been stored all the same
        self._transaction_in_doubt = False  # the same, for the last transaction of any kind

    def announce(self, admin_url: str) -> None:
        """Tell commands where to submit events while this process holds the lock."""
        self._admin_url = admin_url
        if self._lock is not None:
            with contextlib.suppress(OSError):  # on a full disk, commands find the folder in use and say so
                os.pwrite(self._lock, admin_url.encode(), 0)

    def reader(self) -> Reader:
        return Reader(self.home, self.keys)

    def starting(self) -> contextlib.AbstractContextManager[None]:
        """Return a context for the reads that a process needs in order to start."""
        return contextlib.nullcontext()

    def record(self, batch: list[Sealed]) -> bool:
        """Commit a batch, which may be empty. Return False if the ledger was reopened instead, with a new `chain`."""
        if batch:
            self.commit(batch)
        return True

    def perform(self, job: Callable[["Store"], T]) -> T:
        return job(self)

    def do_upkeep(self) -> None:
        """Call this after each batch, unless events still wait from a time when the disk was failing."""

    def mark_failing(self) -> None:
        """Tell the next start that events were waiting in memory. Any thread may call this."""

    def mark_lost(self, count: int) -> None:
        """Tell the next start that events were lost. Any thread may call this."""

    def commit(self, batch: list[Sealed]) -> None:
        """Store a batch durably. After a failure, call again with a batch that begins with the same events."""
        was_in_doubt, self._batch_in_doubt = self._batch_in_doubt, True  # a commit can fail after it reached the disk
        with self.transaction():
            last = self.head(self.chain.origin)[0] if was_in_doubt else 0
            self.insert([sealed for sealed in batch if sealed.sequence > last])
        self._batch_in_doubt = False

    @contextlib.contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Run a write transaction. Only this package should call it."""
        was_in_doubt, self._transaction_in_doubt = self._transaction_in_doubt, True
        if was_in_doubt:
            self._db.rollback()
        with self._db as db:
            db.execute(self.sql.begin_write)
            self._end = self.position
            if was_in_doubt or self.is_shared:
                self._end = max(self._last_position(), 0 if self.is_shared else self.position)
            if self.is_shared and (self.keys.current or "") not in (schema.meta(db, "key_ids").split() or [""]):
                raise Problem("encryption_key_file: another hub has changed the ledger's key; restart with the new one")
            yield db
        self.position, self._transaction_in_doubt = self._end, False

    def insert(self, batch: list[Sealed], are_own: bool = True) -> None:
        """Store events at the next positions, and update the projections. Call this within a transaction."""
        db, placed = self._db, list(enumerate(batch, self._end + 1))
        self.is_of_fleet |= not are_own
        arrived, entries = int(time.time() * 1e6) if self.is_of_fleet else None, []
        for position, sealed in placed:
            if sealed.entry:
                sealed.entry.position = position
                entries.append(sealed.entry)
        insert(db, "INSERT INTO events VALUES {}", [(position, *sealed[:6], arrived) for position, sealed in placed])
        blobs = [self._blob_row(position, *blob) for position, sealed in placed for blob in sealed.blobs]
        insert(db, "INSERT INTO blobs VALUES {}", blobs)
        projections.project(db, self._index, entries, self.is_of_fleet)
        for entry in entries:
            if are_own or (isinstance(entry.event, Erased) and entry.event.was_asked):
                removal.apply(db, self.keys, self._index, entry)
            if are_own and isinstance(entry.event, Lost) and entry.event.cause != "killed":
                self.last_gap = entry.time
                db.execute(_SET_LAST_GAP, (str(entry.time),))
        self._end += len(batch)

    def append(self, *events: Event) -> None:
        """Seal and commit events, for a command that holds the lock. A proxy appends through `Ledger` instead."""
        try:
            self.commit([self.chain.seal(event, time.time()) for event in events])
        except sqlite3.Error as error:
            raise Problem(f"cannot write the ledger in {self.home} ({error}); {self.advice}") from error

    def rebuild(self) -> None:
        with Reader(self.home, self.keys) as reader:
            projections.rebuild(self._db, self._index, reader.pages())

    def cursor(self, name: str, start: int | None = None) -> int:
        """Return an exporter's position. A new one begins at `start`, or else at the end of the ledger."""
        first = name, self.position if start is None else start
        self._db.execute("INSERT INTO cursors VALUES (?, ?) ON CONFLICT DO NOTHING", first)
        return int(self._db.execute("SELECT position FROM cursors WHERE name = ?", (name,)).fetchone()[0])

    def move_cursor(self, name: str, position: int) -> None:
        moved = "INSERT INTO cursors VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET position = excluded.position"
        self._db.execute(moved, (name, position))

    def empty_log(self) -> bool:
        """Move SQLite's log into the ledger and truncate it. Return False if a reader still needs it."""
        if self.is_shared:
            self._db.execute("VACUUM blobs, patients")
            return True
        return self._checkpoint("TRUNCATE")

    def _checkpoint(self, mode: str) -> bool:
        """Move SQLite's log into the ledger's own file. Nothing else writes that file while it is open."""
        return not self._db.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()[0]

    def drop_plain_text(self) -> None:
        """Rewrite the whole file, since encrypting a row moves it and may leave a readable copy behind."""
        if schema.meta(self._db, "was_plain"):
            self._db.execute("VACUUM FULL blobs" if self.is_shared else "VACUUM")
            self._db.execute("UPDATE meta SET value = '' WHERE name = 'was_plain'")

    def use_keys(self, keys: Keys, alone: bool = False) -> None:
        keys.adopt(self._db, alone)
        self.keys.switch_to(keys)

    def reencrypt(self, after: int, end: int) -> int:
        """Encrypt the blobs in a range of positions with the current key, and return how many there were."""
        stale = f"""SELECT position, name, salt, key_id, content FROM blobs
            WHERE position > ? AND position <= ? AND coalesce(key_id, '') != ? AND codec != '{schema.ERASED}'"""
        with self.transaction() as db:
            rows = db.execute(stale, (after, end, self.keys.current)).fetchall()
            fresh = ((*self._reencrypted(*blob), position, name) for position, name, *blob in rows)
            db.executemany("UPDATE blobs SET salt = ?, key_id = ?, content = ? WHERE position = ? AND name = ?", fresh)
        return len(rows)

    def take_new_origin(self) -> None:
        """Begin a new chain, since two copies of a ledger must never give one id to different events."""
        self.chain = Chain(schema.new_origin())
        self._db.execute("UPDATE meta SET value = ? WHERE name = 'origin'", (self.chain.origin,))

    def close(self, is_clean: bool = True) -> None:
        """Close the ledger and release its lock. `is_clean` is False if events were lost."""
        self._db.close()
        if self._lock is not None:
            os.close(self._lock)

    def _reencrypted(self, salt: bytes, key_id: str | None, content: bytes) -> tuple[bytes, str | None, bytes]:
        try:
            return self.keys.encrypt(*self.keys.decrypt(salt, key_id, content))
        except DamagedBlob:  # keep it for `verify` to report, but do not let it keep an old key in use
            return salt, self.keys.current, content

    def _blob_row(self, position: int, name: str, salt: bytes, content: bytes) -> Row:
        salt, key_id, content = self.keys.encrypt(salt, content)
        return position, name, salt, CODEC, key_id, content

    def head(self, origin: str) -> tuple[int, str]:
        last = "SELECT sequence, hash FROM events WHERE origin = ? ORDER BY sequence DESC LIMIT 1"
        return self._db.execute(last, (origin,)).fetchone() or (0, "")

    def _last_position(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(position), 0) FROM events").fetchone()[0])


def lock_holder(folder: Path) -> str:
    """Return the admin address of the process that has locked a folder, or "" if none has."""
    with contextlib.suppress(OSError), (folder / LOCK).open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return lock.read().strip()
    return ""


def take_lock(folder: Path, holds_the_ledger: bool) -> int:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if holds_the_ledger and _is_on_network(folder):
            raise Unusable(f"data_dir: {folder} is on a network file system, where SQLite's locks fail; use a disk")
        lock = os.open(folder / LOCK, os.O_CREAT | os.O_RDWR, 0o600)
    except OSError as error:
        raise Unusable(f"data_dir: cannot write in {folder} ({error.strerror}); choose another folder") from error
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.ftruncate(lock, 0)
    except OSError as error:
        os.close(lock)
        if isinstance(error, BlockingIOError):
            raise InUse(folder) from None
        raise Unusable(f"data_dir: cannot lock {folder} ({error.strerror}); choose another folder") from error
    return lock


def _is_on_network(folder: Path) -> bool:
    try:
        mounts = [line.split()[1:3] for line in MOUNTS.read_text(errors="replace").splitlines()]
    except OSError:
        return False
    above = [(len(place), n, kind) for n, (place, kind) in enumerate(mounts) if folder.resolve().is_relative_to(place)]
    return bool(above) and max(above)[2] in ("nfs", "nfs4", "cifs", "smb3")
