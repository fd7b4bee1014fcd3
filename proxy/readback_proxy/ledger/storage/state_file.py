"""What a proxy or hub leaves beside its ledger, so that the next start can tell what was lost. Everything here blocks.

The note says how far the ledger had got, and whether the process stopped in order. The mark is there while events wait
for a failing disk. It is an empty file, since a disk that takes no more bytes usually still takes a name.
"""

import contextlib
import os
from pathlib import Path

import msgspec

from readback_rules.events import Lost

NOTE = "note.json"
MARK = "failing"
_SIZE = 256  # bytes; the note is overwritten in place, which needs no free space and no more than one sector


class Note(msgspec.Struct, frozen=True):
    name: str  # of the ledger
    position: int  # all up to here was committed
    time: float  # when that was so
    is_running: bool
    unwritten: int = 0  # events that were lost at the stop

    def is_of(self, name: str, last_position: int) -> bool:
        """False for another ledger, or one that has lost its end."""
        return name == self.name and last_position >= self.position


def read(folder: Path) -> Note | None:
    try:
        return msgspec.json.decode((folder / NOTE).read_bytes(), type=Note)
    except (OSError, ValueError):
        return None


def write(folder: Path, note: Note, syncs: bool) -> bool:
    """False if the disk does not take it."""
    try:
        with os.fdopen(os.open(folder / NOTE, os.O_CREAT | os.O_WRONLY, 0o600), "wb", 0) as file:
            written = file.write(msgspec.json.encode(note).ljust(_SIZE))
            if syncs:
                os.fsync(file.fileno())
    except OSError:
        return False
    return written == _SIZE


def mark_failing(folder: Path) -> None:
    with contextlib.suppress(OSError):
        os.close(os.open(folder / MARK, os.O_CREAT | os.O_WRONLY, 0o600))


def unmark(folder: Path) -> None:
    with contextlib.suppress(OSError):
        (folder / MARK).unlink()


def gaps_of_last_run(folder: Path) -> list[Lost]:
    """What the last process that held the folder could not record itself. They have no subject yet."""
    note = read(folder)
    since, count = (note.time, note.unwritten) if note else (None, 0)
    if count or os.path.lexists(folder / MARK):
        return [Lost(subject="", count=count, cause="unwritten", since=since)]
    return [Lost(subject="", count=0, cause="killed", since=since)] if note and note.is_running else []
