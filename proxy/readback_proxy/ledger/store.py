"""The data directory, held by the one process that may append to it. Everything here blocks."""

import fcntl
import os
import sqlite3
import time
from pathlib import Path

from readback_proxy.errors import Problem
from readback_proxy.ledger import projections, removal, schema
from readback_proxy.ledger.batches import insert
from readback_proxy.ledger.chain import CODEC, Chain, Row, Sealed
from readback_proxy.ledger.keys import Damaged, Keys
from readback_proxy.ledger.reader import Reader
from readback_rules.events import Event

LOCK = "lock"
MOUNTS = Path("/proc/self/mounts")


class Unusable(Problem):
    """The disk or the file is at fault."""


class InUse(Unusable):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"data_dir: another Readback is using {folder}; stop it, or give this one a folder of its own")
        self.admin_url = (folder / LOCK).read_text().strip()


class Store:
    def __init__(self, folder: Path, keys: Keys | None = None, adopt: bool = False) -> None:
        """With `adopt`, the first of the keys encrypts from now on."""
        self.folder, self.keys, self._adopts = folder, keys or Keys(), adopt
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock = os.open(folder / LOCK, os.O_CREAT | os.O_RDWR, 0o600)
        except OSError as error:
            raise Unusable(f"data_dir: cannot write in {folder} ({error.strerror}); choose another folder") from error
        try:
            self._open()
        except BaseException:
            os.close(self._lock)
            raise

    def _open(self) -> None:
        if _is_on_network(self.folder):
            raise Unusable(
                f"data_dir: {self.folder} is on a network file system, where SQLite's locks fail; use a disk"
            )
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InUse(self.folder) from None
        try:
            os.ftruncate(self._lock, 0)
            self._db = db = schema.open_for_writing(self.folder, self.keys.unlock)
            db.execute("PRAGMA busy_timeout = 100")  # only a checkpoint ever waits, and commits wait for it
            (self.keys.adopt if self._adopts else self.keys.follow)(db)
            self._index, origin = projections.Index(self.keys.unlock(db)), schema.meta(db, "origin")
            self.name = schema.meta(db, "name")  # its first origin, which a restore keeps
            last = "SELECT sequence, hash FROM events WHERE origin = ? ORDER BY sequence DESC LIMIT 1"
            self.chain = Chain(origin, self._last_position(), *(db.execute(last, (origin,)).fetchone() or (0, "")))
        except (sqlite3.Error, OSError) as error:
            fix = "check the disk, or move the folder aside to start a new ledger"
            raise Unusable(f"data_dir: cannot open the ledger in {self.folder} ({error}); {fix}") from error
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
            insert(
                db, "INSERT INTO blobs VALUES {}", [self._stored(*blob) for sealed in batch for blob in sealed.blobs]
            )
            projections.project(db, self._index, (sealed.entry for sealed in batch))
            for sealed in batch:
                removal.apply(db, self.keys, self._index, sealed.entry)
        self._in_doubt = False

    def append(self, *events: Event) -> None:
        """For a command that holds the lock. A proxy appends through `Ledger`."""
        try:
            self.commit([self.chain.seal(event, time.time()) for event in events])
        except sqlite3.Error as error:
            raise Problem(f"data_dir: cannot write the ledger in {self.folder} ({error}); check the disk") from error

    def rebuild(self) -> None:
        with Reader(self.folder, self.keys) as reader:
            projections.rebuild(self._db, self._index, reader.pages())

    def cursor(self, name: str) -> int:
        """Where an exporter has got to. A new one begins at the end."""
        self._db.execute("INSERT OR IGNORE INTO cursors VALUES (?, ?)", (name, self.chain.position))
        return int(self._db.execute("SELECT position FROM cursors WHERE name = ?", (name,)).fetchone()[0])

    def move_cursor(self, name: str, position: int) -> None:
        self._db.execute("UPDATE cursors SET position = ? WHERE name = ?", (position, name))

    def empty_log(self) -> bool:
        """Move SQLite's log into the ledger and cut it to nothing. False if a reader still needs it."""
        return not self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def drop_plain_text(self) -> None:
        """Rows that were first encrypted grew, and moved, and may have left a copy. So write the whole file anew."""
        if schema.meta(self._db, "was_plain"):
            self._db.execute("VACUUM")
            self._db.execute("UPDATE meta SET value = '' WHERE name = 'was_plain'")

    def use_keys(self, keys: Keys, alone: bool = False) -> None:
        keys.adopt(self._db, alone)
        self.keys.take_over(keys)

    def encrypt_again(self, after: int, end: int) -> int:
        """Put some events' blobs under the current key, and count them."""
        stale = f"""SELECT rowid, salt, key_id, content FROM blobs
            WHERE position > ? AND position <= ? AND key_id IS NOT ? AND codec != '{schema.ERASED}'"""
        with self._db as db:
            db.execute("BEGIN IMMEDIATE")
            rows = db.execute(stale, (after, end, self.keys.current)).fetchall()
            fresh = ((*self._encrypted_again(*blob), rowid) for rowid, *blob in rows)
            db.executemany("UPDATE blobs SET salt = ?, key_id = ?, content = ? WHERE rowid = ?", fresh)
        return len(rows)

    def begin_anew(self) -> None:
        """Take a new origin. Two copies of a ledger must never give one identity to different events."""
        self.chain = Chain(schema.new_origin(), self.chain.position, 0, "")
        self._db.execute("UPDATE meta SET value = ? WHERE name = 'origin'", (self.chain.origin,))

    def close(self) -> None:
        self._db.close()
        os.close(self._lock)

    def _encrypted_again(self, salt: bytes, key_id: str | None, content: bytes) -> tuple[bytes, str | None, bytes]:
        try:
            return self.keys.encrypt(*self.keys.decrypt(salt, key_id, content))
        except Damaged:  # it stays as it is, for `verify` to report, and keeps no old key in use
            return salt, self.keys.current, content

    def _stored(self, position: int, name: str, salt: bytes, content: bytes) -> Row:
        salt, key_id, content = self.keys.encrypt(salt, content)
        return position, name, salt, CODEC, key_id, content

    def _last_position(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(position), 0) FROM events").fetchone()[0])


def _is_on_network(folder: Path) -> bool:
    try:
        mounts = [line.split()[1:3] for line in MOUNTS.read_text(errors="replace").splitlines()]
    except OSError:
        return False
    above = [(len(place), n, kind) for n, (place, kind) in enumerate(mounts) if folder.resolve().is_relative_to(place)]
    return bool(above) and max(above)[2] in ("nfs", "nfs4", "cifs", "smb3")
