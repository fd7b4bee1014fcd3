"""The store of a proxy or hub that keeps its ledger in a folder. It outlasts what happens to the disk and the files.

There is one rule: before and after each write, the files must be the ones that this process left. If they are gone
or damaged, what is there is set aside, a ledger under a new origin takes its place, and its first event records the
gap. If only some blobs have changed, only those are set aside, so that the ledger's findings go on paging.
While no ledger can be opened for writing, every commit fails and tries that again, as on a full disk.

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
from readback_proxy.ledger.storage.scrub import Flaw, Scrub
from readback_proxy.ledger.storage.store import LOCK, Store, Unusable, take_lock
from readback_rules.events import Loss, Lost

UPKEEP_INTERVAL = 1.0
SCRUB_INTERVAL = 86400.0
_LOG_SIZE = 4 * 2**20  # at which SQLite's log is moved into the ledger, as SQLite itself would do
_PAUSE = 0.25  # seconds for whoever is removing or replacing the folder to finish
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO)
_NOT_ALLOWED = (errno.EACCES, errno.EPERM)
_TROUBLE = (sqlite3.Error, OSError, Problem)

T = TypeVar("T")
log = logging.getLogger("readback.ledger")


class FoundDamaged(Problem):
    """A start has met damage. The ledger is set aside as its store closes, so a second start succeeds."""


class ResilientStore(Store):
    def __init__(self, folder: Path, keys: Keys) -> None:
        """Raises `Problem` only for what the operator must put right: the wrong folder, key or release."""
        self._folder, self._reserve = folder, Reserve(folder)
        self._gaps: list[Lost] = []  # that are not yet recorded
        self._loss: Loss | None = None  # what has befallen the files, until they are set aside
        self._stamps: list[damage.Stamp | None] = []  # of the ledger and its log
        self._scrub: Scrub | None = None
        self._readers: list[Reader] = []
        self._starts: dict[str, int | None] = {}  # of each cursor in use
        self._noted: state_file.Note | None = None
        self._floor = 0  # positions never go back while the process runs, so what follows the ledger keeps its place
        self._is_marked = True  # whether the file `failing` may be there, as it may from the last run
        self._is_stand_in, self._tended_at = False, 0.0
        super().__init__(None, keys, adopt=True, home=folder)  # which calls `_open`

    def record(self, batch: list[Sealed]) -> bool:
        while not (self.trouble or self._inspect()):
            try:
                if batch:
                    self._write(lambda store: store.commit(batch))
                return True
            except _TROUBLE as error:
                self._in_doubt = True  # it may be the look after the commit that failed
                if not self._loss and not self._make_room(error):
                    raise
        self._reopen()
        return False

    def perform(self, job: Callable[[Store], T]) -> T:
        if self.trouble or self._inspect():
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
            self._suspect(error)
            raise
        finally:
            self._inspect(has_written=True)
        if self._loss:
            raise self._unusable()
        if (its_log := self._stamps[1]) and its_log.size > _LOG_SIZE:
            with contextlib.suppress(sqlite3.Error):  # the next commit tries again
                self._checkpoint("PASSIVE")
        return result

    def keep_up(self) -> None:
        if self._is_marked:
            self._is_marked = False
            state_file.unmark(self._folder)
        if time.monotonic() - self._tended_at < UPKEEP_INTERVAL:
            return
        self._tended_at = time.monotonic()
        self._write_note()
        self._reserve.refill()
        if self._scrub and self._scrub.has_passed and time.monotonic() - self._scrub.began > SCRUB_INTERVAL:
            self._scrub = Scrub(self._folder, self.keys, waits=False)
        with contextlib.suppress(Unusable):
            self._hold_folder()

    def mark_failing(self) -> None:
        state_file.mark_failing(self._folder)
        self._is_marked = True

    def mark_lost(self, count: int) -> None:
        self.mark_failing()
        if note := state_file.read(self._folder):
            state_file.write(self._folder, replace(note, unwritten=note.unwritten + count), syncs=True)

    def reader(self) -> Reader:
        self._readers.append(reader := Reader(self.home, self.keys, self._connect_to_read, self._suspect))
        return reader

    @contextlib.contextmanager
    def starting(self) -> Iterator[None]:
        try:
            yield
        except Problem as problem:
            if self._scrub and not self.trouble:
                self._scrub.finish()
                if self._inspect():
                    raise FoundDamaged(str(problem)) from problem
            raise

    def cursor(self, name: str, start: int | None = None) -> int:
        self._starts[name] = start
        try:
            return super().cursor(name, start)
        except sqlite3.Error:  # it is stored when it first moves, or when the ledger is next opened
            return self.cursors.get(name, self.position if start is None else start)
        finally:
            self._stamps[1:] = self._look()[1:]

    def close(self, in_order: bool = True) -> None:
        self._stop_examining()
        if in_order and not self.trouble:
            state_file.unmark(self._folder)
            self._write_note(is_running=False)
        super().close()

    def _open(self) -> None:
        self._db = schema.in_memory()
        try:
            self._hold_folder()
        except Unusable as problem:
            code = getattr(problem.__cause__, "errno", None)
            if code not in _DISK_ERRORS and not (code in _NOT_ALLOWED and os.path.lexists(self._folder)):
                raise
        self._gaps = state_file.gaps_of_last_run(self._folder)
        try:
            self._reopen()
        except (sqlite3.Error, OSError, Unusable):
            log.error("the ledger cannot be opened for writing", extra={"cause": self.trouble})
            self.mark_failing()
            self._open_to_read()
        else:
            self.keep_up()

    def _reopen(self) -> None:
        """Open the ledger for writing, and first put a sound one in its place if need be."""
        self.trouble = self.trouble or "not open"
        may_replace = True  # only one retry, or a disk that damages every new ledger would fill with them
        while True:
            try:
                self._open_to_write()
                if self._inspect():
                    raise self._unusable()
                break
            except _TROUBLE as error:
                self._suspect(error)
                self.trouble = self._loss or damage.cause_in_words(error)
                if self._loss and may_replace:
                    may_replace = False
                elif not self._make_room(error):
                    raise
        self.trouble = ""
        self._write_note()

    def _open_to_write(self) -> None:
        flaws = self._scrub.flaws if self._scrub and self._loss == "changed" else []
        self._stop_examining()
        if self._loss in ("removed", "replaced"):
            time.sleep(_PAUSE)
        self._hold_folder()
        if self._loss == "changed":
            if not flaws:  # which have gaps of their own
                self._gaps.append(Lost(subject="", count=0, cause="changed"))
            self._loss = None
        elif self._loss:
            self._replace(self._loss)
        self._floor, self._stamps = max(self._floor, self.position), []
        with contextlib.ExitStack() as paused:  # connections of one process share SQLite's view of the log
            for reader in self._readers:
                paused.enter_context(reader.reconnecting())
            self._db.close()
            if loss := damage.at_first_read(self._folder, self.keys):
                self._replace(loss)
            super()._open()
            self._is_stand_in = False
        last = state_file.read(self._folder)
        if last and not last.is_of(self.name, self.position) and not self._has_lost_its_chain:
            self._gaps.append(Lost(subject="", count=0, cause="replaced"))
        self._prepare()
        if flaws:
            self._take_out(flaws)
        self._stamps = self._look()
        self._examine()

    def _prepare(self) -> None:
        self._db.execute("PRAGMA wal_autocheckpoint = 0")  # so that no commit of ours changes the ledger's own file
        self._db.execute(f"PRAGMA journal_size_limit = {_LOG_SIZE}")
        self.position = max(self.position, self._floor)
        self.cursors |= {name: Store.cursor(self, name, start) for name, start in self._starts.items()}
        if self._has_lost_its_chain:
            self.begin_anew()
        if self._gaps:
            self.commit([self.chain.seal(replace(gap, subject=self.chain.origin), time.time()) for gap in self._gaps])
        for gap in self._gaps:
            level = logging.WARNING if gap.cause == "killed" else logging.ERROR
            log.log(level, "the ledger has a gap", extra={"cause": gap.cause, "kept": gap.kept})
        self._gaps = []

    def _take_out(self, flaws: list[Flaw]) -> None:
        """Set changed blobs aside, and blank them as erasure would, so that nothing takes them for what was written."""
        which = "WHERE position = ? AND name = ?"
        read = f"SELECT CAST(salt AS BLOB), CAST(content AS BLOB) FROM blobs {which}"
        blank = f"""UPDATE blobs SET salt = zeroblob(length(CAST(salt AS BLOB))),
            content = zeroblob(length(CAST(content AS BLOB))), codec = '{schema.ERASED}' {which}"""
        places = [(flaw.position, flaw.name) for flaw in flaws]
        with self.transaction() as db:
            files = {
                f"{position}.{name}": b"".join(filter(None, blob))
                for position, name in places
                for blob in db.execute(read, (position, name))
            }
            kept = damage.keep_blobs(self._folder, self.name, files)
            db.executemany(blank, places)
            gap = Lost(subject=self.chain.origin, count=1, cause="damaged", kept=kept)
            moments = {flaw.position: flaw.time for flaw in flaws}.values()  # by which `verify` knows the events
            self.insert([self.chain.seal(replace(gap, since=moment), time.time()) for moment in moments])
        log.error("the ledger has a gap", extra={"cause": "damaged", "kept": kept})

    def _replace(self, loss: Loss) -> None:
        """Set aside what is in the ledger's place. A file that is gone but still open is copied back."""
        kept, since = damage.set_aside(self._folder), None
        if loss != "damaged" and self._stamps and isinstance(self._db, sqlite3.Connection):
            with contextlib.suppress(sqlite3.Error, OSError):
                schema.place(self._db, self._folder)
                since = self._noted.time if self._noted else None
        if kept or not self._has_lost_its_chain:
            self._gaps.append(Lost(subject="", count=0, cause=loss, since=since, kept=kept))
            log.error("the ledger's files are gone or damaged", extra={"cause": loss, "kept": kept})
        self._loss = None

    def _open_to_read(self) -> None:
        """Until the ledger can be written. If it cannot be read either, an empty one in memory stands in."""
        self._db.close()
        try:
            self._db = schema.open_for_reading(self._folder)
            self._take_stock()
            (scrub := Scrub(self._folder, self.keys)).cancel()
            self._is_stand_in = scrub.found_damage
        except (*_TROUBLE, TypeError, ValueError):
            self._is_stand_in = True
        if self._is_stand_in:
            self._db.close()
            self._db = schema.in_memory()
            self._take_stock()

    def _connect_to_read(self) -> Connection:
        return schema.in_memory() if self._is_stand_in else schema.open_for_reading(self._folder)

    def _inspect(self, has_written: bool = False) -> Loss | None:
        """Give what has befallen the files, if anything has."""
        before, self._stamps = self._stamps, self._look()
        ledger, its_log = self._stamps
        if self._loss:
            return self._loss
        if (ledger and not ledger.size) or (self._scrub and self._scrub.found_damage):
            self._loss = "damaged"
        elif not ledger or (before[1] and not its_log):
            self._loss = "removed"
        elif any(old and new and old.identity != new.identity for old, new in zip(before, self._stamps, strict=True)):
            self._loss = "replaced"
        elif before[0] != ledger or (before[1] != its_log and not has_written):
            log.warning("another program has changed the ledger's files")
            self._examine()
            self._loss = "changed" if self._is_sound() else "damaged"
        elif self._scrub and self._scrub.flaws and not has_written:
            self._loss = "changed"
        return self._loss

    def _is_sound(self) -> bool:
        """Whether the files, as a new connection finds them, hold all that was committed."""
        try:
            if (self._scrub and self._scrub.found_damage) or damage.at_first_read(self._folder, self.keys):
                return False
            with Reader(self._folder, self.keys) as reader:
                if reader.last_position() < self.position:
                    return False
            self._checkpoint("TRUNCATE")  # after a crash, SQLite would read the log only as far as its first flaw
        except _TROUBLE as error:
            is_of_the_disk = isinstance(error.__cause__ or error, sqlite3.Error | OSError)
            return is_of_the_disk and not damage.is_damage(error)
        return True

    def _look(self) -> list[damage.Stamp | None]:
        return [damage.stamp(self._folder / name) for name in (schema.FILE, schema.LOG)]

    def _examine(self) -> None:
        self._stop_examining()
        self._scrub = Scrub(self._folder, self.keys)

    def _stop_examining(self) -> None:
        if self._scrub:
            self._scrub.cancel()
        self._scrub = None

    def _suspect(self, error: BaseException) -> None:
        """Readers call this too, on their own threads."""
        if damage.is_damage(error):
            self._loss = self._loss or "damaged"

    def _checkpoint(self, mode: str) -> bool:
        try:
            return super()._checkpoint(mode)
        finally:  # a file that was removed or replaced meanwhile keeps its old stamp, for the next look to find
            pairs = zip(self._stamps, self._look(), strict=True)
            self._stamps = [new if old and new and old.identity == new.identity else old for old, new in pairs]

    def _make_room(self, error: BaseException) -> bool:
        if has_made := damage.may_be_full(error) and self._reserve.release():
            log.error("the disk is full or failing, so the ledger uses its reserve", extra={"left": self._reserve.size})
        return has_made

    def _hold_folder(self) -> None:
        """Take the lock, unless the one that is held is still the folder's."""
        if not self._holds_folder():
            before, self._lock = self._lock, take_lock(self._folder, holds_the_ledger=True)
            if before is not None:
                os.close(before)
        self.announce(self._admin_url)

    def _holds_folder(self) -> bool:
        try:
            return self._lock is not None and os.path.samestat(os.fstat(self._lock), (self._folder / LOCK).stat())
        except OSError:
            return False

    def _write_note(self, is_running: bool = True) -> None:
        last, note = self._noted, state_file.Note(self.name, self.position, time.time(), is_running)
        is_news = last is None or (last.name, last.is_running) != (note.name, note.is_running)
        if state_file.write(self._folder, note, syncs=is_news):
            self._noted = note

    @property
    def _has_lost_its_chain(self) -> bool:
        """If so it needs a new origin, since a hub, an exporter or a copy may hold events that it now lacks."""
        return any(gap.cause in ("removed", "replaced", "damaged") for gap in self._gaps)

    def _unusable(self) -> Unusable:
        return Unusable(f"the ledger cannot be written ({self.trouble or self._loss}); {self.advice}")
