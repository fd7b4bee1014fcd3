"""The store of a proxy or hub whose ledger is in a folder. It survives a failing disk, and damage to its files.

There is one rule: before and after each write, the files must be as this process left them. If they are gone or
damaged, what remains is set aside, a ledger with a new origin takes its place, and its first event records the gap. If
only some blobs have changed, only those are set aside, so that the ledger's findings go on paging. While no ledger can
be opened for writing, every commit tries to open one, and fails as it would on a full disk.

Everything here blocks.
"""

import contextlib
import errno
import logging
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from readback_proxy.base.errors import Problem
from readback_proxy.ledger.storage import damage, schema, state_file
from readback_proxy.ledger.storage.chain import Sealed
from readback_proxy.ledger.storage.database import Connection
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.reserve import Reserve
from readback_proxy.ledger.storage.scrub import ChangedBlob, Scrub
from readback_proxy.ledger.storage.store import LOCK, Store, Unusable, take_lock
from readback_rules.events import Loss, Lost

UPKEEP_INTERVAL = 1.0
SCRUB_INTERVAL = 86400.0
_LOG_SIZE = 4 * 2**20  # at which SQLite's log is moved into the ledger, as SQLite itself would do
_PAUSE = 0.25  # seconds for whoever is removing or replacing the folder to finish
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO)
_NOT_ALLOWED = (errno.EACCES, errno.EPERM)
_FAILURES = (sqlite3.Error, OSError, Problem)

T = TypeVar("T")
log = logging.getLogger("readback.ledger")


class FoundDamaged(Problem):
    """Damage was found during the start. The ledger is set aside as its store closes, so a restart succeeds."""


class ResilientStore(Store):
    def __init__(self, folder: Path, keys: Keys) -> None:
        """Raise `Problem` only for what the operator must put right: the wrong folder, key or release."""
        self._folder, self._reserve = folder, Reserve(folder)
        self._gaps: list[Lost] = []  # gaps that are not yet recorded
        self._loss: Loss | None = None  # what happened to the files, until it has been dealt with
        self._stamps: list[damage.Stamp | None] = []  # of the ledger and its log
        self._scrub: Scrub | None = None
        self._readers: list[Reader] = []
        self._cursor_starts: dict[str, int | None] = {}  # where each cursor in use would begin if it were new
        self._saved_state: state_file.LedgerState | None = None
        self._min_position = 0  # positions never go back while the process runs, so cursors stay valid
        self._may_be_marked = True  # the marker file `failing` may exist, perhaps from the last run
        self._is_in_memory, self._last_upkeep = False, 0.0
        super().__init__(None, keys, adopt=True, home=folder)  # this calls `_open`

    def record(self, batch: list[Sealed]) -> bool:
        while not (self.failure or self._detect_loss()):
            try:
                if batch:
                    self._write(lambda store: store.commit(batch))
                return True
            except _FAILURES as error:
                self._batch_in_doubt = True  # the commit may have succeeded, and only the check after it failed
                if not self._loss and not self._make_room(error):
                    raise
        self._reopen()
        return False

    def perform(self, job: Callable[[Store], T]) -> T:
        if self.failure or self._detect_loss():
            raise self._unusable()
        try:
            return self._write(job)
        except sqlite3.Error as error:
            self._make_room(error)  # so that the caller's next try may succeed
            raise

    def _write(self, job: Callable[[Store], T]) -> T:
        try:
            result = job(self)
        except sqlite3.Error as error:
            self._note_error(error)
            raise
        finally:
            self._detect_loss(has_written=True)
        if self._loss:
            raise self._unusable()
        if (wal := self._stamps[1]) and wal.size > _LOG_SIZE:
            with contextlib.suppress(sqlite3.Error):  # the next commit tries again
                self._checkpoint("PASSIVE")
        return result

    def do_upkeep(self) -> None:
        if self._may_be_marked:
            self._may_be_marked = False
            state_file.clear_failing(self._folder)
        if time.monotonic() - self._last_upkeep < UPKEEP_INTERVAL:
            return
        self._last_upkeep = time.monotonic()
        self._save_state()
        self._reserve.refill()
        if self._scrub and self._scrub.has_passed and time.monotonic() - self._scrub.began > SCRUB_INTERVAL:
            self._scrub = Scrub(self._folder, self.keys, waits=False)
        with contextlib.suppress(Unusable):
            self._lock_folder()

    def mark_failing(self) -> None:
        state_file.mark_failing(self._folder)
        self._may_be_marked = True

    def mark_lost(self, count: int) -> None:
        self.mark_failing()
        if state := state_file.read(self._folder):
            state_file.write(self._folder, replace(state, unwritten=state.unwritten + count), syncs=True)

    def reader(self) -> Reader:
        self._readers.append(reader := Reader(self.home, self.keys, self._connect_to_read, self._note_error))
        return reader

    @contextlib.contextmanager
    def starting(self) -> Iterator[None]:
        try:
            yield
        except Problem as problem:
            if self._scrub and not self.failure:
                self._scrub.finish()
                if self._detect_loss():
                    raise FoundDamaged(str(problem)) from problem
            raise

    def cursor(self, name: str, start: int | None = None) -> int:
        self._cursor_starts[name] = start
        try:
            return super().cursor(name, start)
        except sqlite3.Error:  # the cursor is stored when it first moves, or when the ledger is next opened
            return self.cursors.get(name, self.position if start is None else start)
        finally:
            self._stamps[1:] = self._read_stamps()[1:]

    def close(self, is_clean: bool = True) -> None:
        self._stop_scrub()
        if is_clean and not self.failure:
            state_file.clear_failing(self._folder)
            self._save_state(is_running=False)
        super().close()

    def _open(self) -> None:
        self._db = schema.in_memory()
        try:
            self._lock_folder()
        except Unusable as problem:
            code = getattr(problem.__cause__, "errno", None)
            if code not in _DISK_ERRORS and not (code in _NOT_ALLOWED and os.path.lexists(self._folder)):
                raise
        self._gaps = state_file.gaps_of_last_run(self._folder)
        try:
            self._reopen()
        except (sqlite3.Error, OSError, Unusable):
            log.error("the ledger cannot be opened for writing", extra={"cause": self.failure})
            self.mark_failing()
            self._open_to_read()
        else:
            self.do_upkeep()

    def _reopen(self) -> None:
        """Open the ledger for writing, after replacing it if it is gone or damaged."""
        self.failure = self.failure or "not open"
        may_replace = True  # only one retry, or a disk that damages every new ledger would fill with them
        while True:
            try:
                self._open_to_write()
                if self._detect_loss():
                    raise self._unusable()
                break
            except _FAILURES as error:
                self._note_error(error)
                self.failure = self._loss or damage.cause_in_words(error)
                if self._loss and may_replace:
                    may_replace = False
                elif not self._make_room(error):
                    raise
        self.failure = ""
        self._save_state()

    def _open_to_write(self) -> None:
        changed_blobs = self._scrub.changed_blobs if self._scrub and self._loss == "changed" else []
        self._stop_scrub()
        if self._loss in ("removed", "replaced"):
            time.sleep(_PAUSE)
        self._lock_folder()
        if self._loss == "changed":
            if not changed_blobs:  # each changed blob gets a gap of its own
                self._gaps.append(Lost(subject="", count=0, cause="changed"))
            self._loss = None
        elif self._loss:
            self._replace(self._loss)
        self._min_position, self._stamps = max(self._min_position, self.position), []
        with contextlib.ExitStack() as paused:  # connections of one process share SQLite's view of the log
            for reader in self._readers:
                paused.enter_context(reader.reconnecting())
            self._db.close()
            if loss := damage.at_first_read(self._folder, self.keys):
                self._replace(loss)
            super()._open()
            self._is_in_memory = False
        last = state_file.read(self._folder)
        if last and not last.is_of(self.name, self.position) and not self._has_lost_its_chain:
            self._gaps.append(Lost(subject="", count=0, cause="replaced"))
        self._prepare()
        if changed_blobs:
            self._set_blobs_aside(changed_blobs)
        self._stamps = self._read_stamps()
        self._start_scrub()

    def _prepare(self) -> None:
        self._db.execute("PRAGMA wal_autocheckpoint = 0")  # so that no commit of ours changes the ledger's own file
        self._db.execute(f"PRAGMA journal_size_limit = {_LOG_SIZE}")
        self.position = max(self.position, self._min_position)
        self.cursors |= {name: Store.cursor(self, name, start) for name, start in self._cursor_starts.items()}
        if self._has_lost_its_chain:
            self.take_new_origin()
        if self._gaps:
            self.commit([self.chain.seal(replace(gap, subject=self.chain.origin), time.time()) for gap in self._gaps])
        for gap in self._gaps:
            level = logging.WARNING if gap.cause == "killed" else logging.ERROR
            log.log(level, "the ledger has a gap", extra={"cause": gap.cause, "kept": gap.kept})
        self._gaps = []

    def _set_blobs_aside(self, changed_blobs: list[ChangedBlob]) -> None:
        """Copy changed blobs out and wipe them, so that nothing takes them for what was written."""
        which = "WHERE position = ? AND name = ?"
        read = f"SELECT CAST(salt AS BLOB), CAST(content AS BLOB) FROM blobs {which}"
        blank = f"""UPDATE blobs SET salt = zeroblob(length(CAST(salt AS BLOB))),
            content = zeroblob(length(CAST(content AS BLOB))), codec = '{schema.ERASED}' {which}"""
        places = [(changed.position, changed.name) for changed in changed_blobs]
        with self.transaction() as db:
            files = {
                f"{position}.{name}": b"".join(filter(None, blob))
                for position, name in places
                for blob in db.execute(read, (position, name))
            }
            kept = damage.keep_blobs(self._folder, self.name, files)
            db.executemany(blank, places)
            gap = Lost(subject=self.chain.origin, count=1, cause="damaged", kept=kept)
            # `verify` recognises the events by these times.
            moments = {changed.position: changed.time for changed in changed_blobs}.values()
            self.insert([self.chain.seal(replace(gap, since=moment), time.time()) for moment in moments])
        log.error("the ledger has a gap", extra={"cause": "damaged", "kept": kept})

    def _replace(self, loss: Loss) -> None:
        """Set aside the files in the ledger's place. If the ledger is gone but still open, copy it back."""
        kept, since = damage.set_aside(self._folder), None
        if loss != "damaged" and self._stamps and isinstance(self._db, sqlite3.Connection):
            with contextlib.suppress(sqlite3.Error, OSError):
                schema.install_copy(self._db, self._folder)
                since = self._saved_state.time if self._saved_state else None
        if kept or not self._has_lost_its_chain:
            self._gaps.append(Lost(subject="", count=0, cause=loss, since=since, kept=kept))
            log.error("the ledger's files are gone or damaged", extra={"cause": loss, "kept": kept})
        self._loss = None

    def _open_to_read(self) -> None:
        """Open a ledger that cannot be written. If it cannot be read either, use an empty one."""
        self._db.close()
        try:
            self._db = schema.open_for_reading(self._folder)
            self._load_state()
            (scrub := Scrub(self._folder, self.keys)).cancel()
            self._is_in_memory = scrub.found_damage
        except (*_FAILURES, TypeError, ValueError):
            self._is_in_memory = True
        if self._is_in_memory:
            self._db.close()
            self._db = schema.in_memory()
            self._load_state()

    def _connect_to_read(self) -> Connection:
        return schema.in_memory() if self._is_in_memory else schema.open_for_reading(self._folder)

    def _detect_loss(self, has_written: bool = False) -> Loss | None:
        """Compare the files with how this process left them, and return what happened to them, if anything."""
        before, self._stamps = self._stamps, self._read_stamps()
        ledger, wal = self._stamps
        if self._loss:
            return self._loss
        if (ledger and not ledger.size) or (self._scrub and self._scrub.found_damage):
            self._loss = "damaged"
        elif not ledger or (before[1] and not wal):
            self._loss = "removed"
        elif any(old and new and old.identity != new.identity for old, new in zip(before, self._stamps, strict=True)):
            self._loss = "replaced"
        elif before[0] != ledger or (before[1] != wal and not has_written):
            log.warning("another program has changed the ledger's files")
            self._start_scrub()
            self._loss = "changed" if self._is_sound() else "damaged"
        elif self._scrub and self._scrub.changed_blobs and not has_written:
            self._loss = "changed"
        return self._loss

    def _is_sound(self) -> bool:
        """Tell whether the files, as a new connection finds them, hold all that was committed."""
        try:
            if (self._scrub and self._scrub.found_damage) or damage.at_first_read(self._folder, self.keys):
                return False
            with Reader(self._folder, self.keys) as reader:
                if reader.last_position() < self.position:
                    return False
            self._checkpoint("TRUNCATE")  # after a crash, SQLite would stop reading the log at its first fault
        except _FAILURES as error:
            is_of_the_disk = isinstance(error.__cause__ or error, sqlite3.Error | OSError)
            return is_of_the_disk and not damage.is_damage(error)
        return True

    def _read_stamps(self) -> list[damage.Stamp | None]:
        return [damage.stamp(self._folder / name) for name in (schema.FILE, schema.LOG)]

    def _start_scrub(self) -> None:
        self._stop_scrub()
        self._scrub = Scrub(self._folder, self.keys)

    def _stop_scrub(self) -> None:
        if self._scrub:
            self._scrub.cancel()
        self._scrub = None

    def _note_error(self, error: BaseException) -> None:
        """Remember an error that means damage. Readers call this too, on their own threads."""
        if damage.is_damage(error):
            self._loss = self._loss or "damaged"

    def _checkpoint(self, mode: str) -> bool:
        try:
            return super()._checkpoint(mode)
        finally:  # a file that was removed or replaced meanwhile keeps its old stamp, so the next check notices
            pairs = zip(self._stamps, self._read_stamps(), strict=True)
            self._stamps = [new if old and new and old.identity == new.identity else old for old, new in pairs]

    def _make_room(self, error: BaseException) -> bool:
        if has_made := damage.may_be_full(error) and self._reserve.release():
            log.error("the disk is full or failing, so the ledger uses its reserve", extra={"left": self._reserve.size})
        return has_made

    def _lock_folder(self) -> None:
        """Take the folder's lock, unless this process holds it and the lock file is still in place."""
        if not self._has_lock():
            before, self._lock = self._lock, take_lock(self._folder, holds_the_ledger=True)
            if before is not None:
                os.close(before)
        self.announce(self._admin_url)

    def _has_lock(self) -> bool:
        try:
            return self._lock is not None and os.path.samestat(os.fstat(self._lock), (self._folder / LOCK).stat())
        except OSError:
            return False

    def _save_state(self, is_running: bool = True) -> None:
        last, state = self._saved_state, state_file.LedgerState(self.name, self.position, time.time(), is_running)
        has_changed = last is None or (last.name, last.is_running) != (state.name, state.is_running)
        if state_file.write(self._folder, state, syncs=has_changed):
            self._saved_state = state

    @property
    def _has_lost_its_chain(self) -> bool:
        """Whether it needs a new origin, as a hub, exporter or copy may hold events it now lacks."""
        return any(gap.cause in ("removed", "replaced", "damaged") for gap in self._gaps)

    def _unusable(self) -> Unusable:
        return Unusable(f"the ledger cannot be written ({self.failure or self._loss}); {self.advice}")
