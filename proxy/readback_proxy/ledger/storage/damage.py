"""Tells whether a ledger's files are gone or damaged, and sets them aside. Everything here blocks.

The files are opened only through SQLite, since closing one in any other way would drop this process's locks on it.
"""

import contextlib
import errno
import os
import sqlite3
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from readback_proxy.base.errors import Problem
from readback_proxy.ledger.storage import schema, state_file
from readback_proxy.ledger.storage.encryption import DamagedBlob, Keys
from readback_rules.events import Loss

_SET_ASIDE_PREFIX = "set-aside-"
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_IOERR_SHORT_READ")
_NOT_UTF8 = "Could not decode to UTF-8"  # Python raises this itself, with no error code
_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")  # SQLite reports a full disk as any of these


class Stamp(NamedTuple):
    """The attributes of a file that show whether it was changed or replaced."""

    identity: tuple[int, int]
    size: int
    changed: int


def stamp(path: Path) -> Stamp | None:
    try:
        found = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return Stamp((found.st_dev, found.st_ino), found.st_size, found.st_mtime_ns)


def is_damage(error: BaseException | None) -> bool:
    is_garbled = isinstance(error, sqlite3.OperationalError) and str(error).startswith(_NOT_UTF8)
    return error is not None and (
        is_garbled or _sqlite_error_name(error).startswith(_DAMAGE) or is_damage(error.__cause__)
    )


def may_be_full(error: BaseException | None) -> bool:
    is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    return error is not None and (
        is_full or _sqlite_error_name(error).startswith(_NO_ROOM) or may_be_full(error.__cause__)
    )


def cause_in_words(error: BaseException) -> str:
    """Return the name of the root cause, for the log. Its message is left out, since it may quote data."""
    if error.__cause__:
        return cause_in_words(error.__cause__)
    return _sqlite_error_name(error) or errno.errorcode.get(getattr(error, "errno", 0), type(error).__name__)


def of_files(folder: Path) -> Loss | None:
    """Return a loss that shows without opening the ledger. SQLite would take an empty file for a new ledger."""
    if found := stamp(folder / schema.FILE):  # opening an empty file would also delete its log
        return None if found.size else "damaged"
    return "removed" if state_file.read(folder) or stamp(folder / schema.LOG) else None


def at_first_read(folder: Path, keys: Keys) -> Loss | None:
    """Return a loss that shows on opening the ledger. A wrong key or a newer format raises `Problem` instead."""
    if (loss := of_files(folder)) or not stamp(folder / schema.FILE):
        return loss
    try:
        with contextlib.closing(schema.connect_to_read(folder / schema.FILE)) as db:
            if state_file.read(folder) and db.execute("PRAGMA application_id").fetchone()[0] != schema.APPLICATION_ID:
                return "replaced"
            if schema.version(db):
                keys.unlock(db)
    except sqlite3.Error as error:
        is_malformed = _sqlite_error_name(error) == "SQLITE_ERROR"  # such as a missing table
        return "damaged" if is_damage(error) or is_malformed else None
    except (TypeError, ValueError):  # a row of `meta` is missing or garbled
        return "damaged"
    except Problem as problem:
        if not isinstance(problem.__cause__, DamagedBlob):
            raise
        return "damaged"
    return None


def set_aside(folder: Path) -> str:
    """Move the ledger's files, if there are any, into a new folder that commands can read. Return its name."""
    paths = [folder / f"{schema.FILE}{ending}" for ending in ("", "-wal", "-shm", "-journal")]
    if not (found := [path for path in paths if os.path.lexists(path)]):
        return ""
    kept = Path(
        tempfile.mkdtemp(prefix=time.strftime(f"{_SET_ASIDE_PREFIX}%Y%m%dT%H%M%SZ-", time.gmtime()), dir=folder)
    )
    for path in found:
        path.rename(kept / path.name)
    return kept.name


def keep_blobs(folder: Path, ledger: str, files: dict[str, bytes]) -> str:
    """Write changed blobs durably into this ledger's folder for them, and return the folder's name."""
    (kept := folder / f"{_SET_ASIDE_PREFIX}blobs-{ledger}").mkdir(mode=0o700, exist_ok=True)
    for name, content in files.items():
        with open(kept / name, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    return kept.name


def kept_in(folder: Path) -> list[str]:
    """Return the folders that were set aside. They hold patient data, which erasure and retention do not reach."""
    return sorted(str(path) for path in folder.glob(f"{_SET_ASIDE_PREFIX}*"))


def _sqlite_error_name(error: BaseException) -> str:
    return getattr(error, "sqlite_errorname", None) or ""
