"""Two files beside the ledger, from which the next start can tell what was lost. Everything here blocks.

The state file says how far the ledger had got, and whether the process stopped cleanly. The marker file exists while
events wait for a failing disk. It is empty, since a disk that takes no more bytes usually still takes a file name.
"""

import contextlib
import os
from pathlib import Path

import msgspec

from readback_rules.events import Lost

STATE_FILE = "note.json"
MARKER_FILE = "failing"
_SIZE = 256  # bytes; the file is overwritten in place, which needs no free space and only one sector


class LedgerState(msgspec.Struct, frozen=True):
    name: str  # of the ledger
    position: int  # all up to here was committed
    time: float  # when that was so
    is_running: bool
    unwritten: int = 0  # events that were lost at the stop

    def is_of(self, name: str, last_position: int) -> bool:
        """Tell whether this describes that ledger, and not another one or one that has lost its end."""
        return name == self.name and last_position >= self.position


def read(folder: Path) -> LedgerState | None:
    try:
        return msgspec.json.decode((folder / STATE_FILE).read_bytes(), type=LedgerState)
    except (OSError, ValueError):
        return None


def write(folder: Path, state: LedgerState, syncs: bool) -> bool:
    """Return False if the file could not be written."""
    try:
        with os.fdopen(os.open(folder / STATE_FILE, os.O_CREAT | os.O_WRONLY, 0o600), "wb", 0) as file:
            written = file.write(msgspec.json.encode(state).ljust(_SIZE))
            if syncs:
                os.fsync(file.fileno())
    except OSError:
        return False
    return written == _SIZE


def mark_failing(folder: Path) -> None:
    with contextlib.suppress(OSError):
        os.close(os.open(folder / MARKER_FILE, os.O_CREAT | os.O_WRONLY, 0o600))


def clear_failing(folder: Path) -> None:
    with contextlib.suppress(OSError):
        (folder / MARKER_FILE).unlink()


def gaps_of_last_run(folder: Path) -> list[Lost]:
    """Return the gaps that the folder's last process could not record itself. They have no subject yet."""
    state = read(folder)
    since, count = (state.time, state.unwritten) if state else (None, 0)
    if count or os.path.lexists(folder / MARKER_FILE):
        return [Lost(subject="", count=count, cause="unwritten", since=since)]
    return [Lost(subject="", count=0, cause="killed", since=since)] if state and state.is_running else []
