"""Reads a whole ledger on a thread, to find damage before anything needs the damaged part.

`verify` holds one snapshot, which would keep SQLite's log from being emptied. This reads in short steps, and asks only
whether what is there is as it was written.
"""

import contextlib
import hashlib
import logging
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from readback_proxy.errors import Problem
from readback_proxy.ledger import chain, damage, schema
from readback_proxy.ledger.keys import Damaged, Keys

HEAD_START = 1.0  # seconds at full speed, for which the caller waits; enough for a small ledger
_REST = 19  # times as long as it worked, from then on
_STEP = 200  # events
_MAX_CHECKED_AT_ONCE = 2**30  # bytes; in a larger file, SQLite reports a damaged index when it is next used

_EVENTS = f"""SELECT CAST(envelope AS BLOB), CAST(hash AS BLOB), name, CAST(salt AS BLOB), key_id, CAST(content AS BLOB)
    FROM events LEFT JOIN blobs ON blobs.position = events.position AND codec != '{schema.ERASED}'
    WHERE events.position >= ? AND events.position < ?"""

log = logging.getLogger("readback.ledger")


class Scrub:
    def __init__(self, folder: Path, keys: Keys, waits: bool = True) -> None:
        self.found_damage = False
        self.began = time.monotonic()
        self._path, self._keys = folder / schema.FILE, keys
        self._is_cancelled, self._hurries = False, threading.Event()
        self._thread = threading.Thread(target=self._run, name="scrub", daemon=True)
        self._thread.start()
        self._thread.join(HEAD_START * waits)

    @property
    def has_passed(self) -> bool:
        return not (self._thread.is_alive() or self.found_damage)

    def finish(self) -> None:
        self._hurries.set()
        self._thread.join()

    def cancel(self) -> None:
        self._is_cancelled = True
        self._hurries.set()
        self._thread.join(HEAD_START)

    def _run(self) -> None:
        try:
            with contextlib.closing(schema.connect_to_read(self._path)) as db:
                self.found_damage = not all(self._steps(db))
        except (sqlite3.Error, OSError) as error:
            self.found_damage = damage.is_damage(error)
            log.warning("the ledger could not be read to its end", extra={"cause": damage.cause_in_words(error)})

    def _steps(self, db: sqlite3.Connection) -> Iterator[bool]:
        """Whether each part is sound."""
        db.text_factory = lambda text: text.decode(errors="replace")
        if self._path.stat().st_size <= _MAX_CHECKED_AT_ONCE:
            # Damaged pages are reported first. SQLite 3.40 then finds a NULL in each sound row of the table `calls`.
            [(first_flaw,)] = db.execute("PRAGMA quick_check(1)").fetchall()
            yield first_flaw == "ok" or first_flaw.startswith("NULL value in")
        first, last = (db.execute(f"SELECT {end}(position) FROM events").fetchone()[0] or 0 for end in ("min", "max"))
        for start in range(first, last + 1, _STEP):
            began = time.monotonic()
            if self._is_cancelled:
                return
            yield all(self._is_as_written(*row) for row in db.execute(_EVENTS, (start, start + _STEP)))
            if began - self.began > HEAD_START:
                self._hurries.wait(_REST * (time.monotonic() - began))

    def _is_as_written(
        self, envelope: bytes, hashed: bytes, name: str | None, salt: bytes, key_id: str | None, content: bytes
    ) -> bool:
        try:
            if hashlib.sha256(envelope).hexdigest().encode() != hashed:
                return False
            if name is None:
                return True
            return chain.read_envelope(envelope).blobs.get(name) == chain.digest(
                *self._keys.decrypt(salt, key_id, content)
            )
        except (Damaged, Problem, TypeError, ValueError):  # the keys have unlocked the ledger, so none is missing
            return False
