"""Disk space that is held back, and given up when the disk fills, so that events can still be committed. It blocks."""

import contextlib
import os
import shutil
from pathlib import Path

FILE = "reserve"
SIZE = 16 * 2**20
_STEPS = 8  # it is released in parts, since whatever filled the disk would take all of it at once


class Reserve:
    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE

    @property
    def size(self) -> int:
        try:
            return self._path.stat().st_size
        except OSError:
            return 0

    def refill(self) -> None:
        """Grow the reserve to its full size, if the disk then still has as much again free."""
        with contextlib.suppress(OSError):
            disk, size = shutil.disk_usage(self._path.parent), self.size
            if size < (wanted := min(SIZE, disk.total // 8)) and disk.free + size >= 2 * wanted:
                with open(self._path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                    os.posix_fallocate(file.fileno(), 0, wanted)

    def release(self) -> bool:
        """Free a part of the reserve. Return False if none is left."""
        with contextlib.suppress(OSError):
            if size := self.size:
                os.truncate(self._path, max(size - SIZE // _STEPS, 0))
                return True
        return False
