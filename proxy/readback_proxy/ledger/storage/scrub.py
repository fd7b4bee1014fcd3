"""Reads a whole ledger on a thread, to find damage before anything needs the damaged part.

`verify` holds one snapshot, which would keep SQLite's log from being emptied. A scrub reads in short steps instead, and
checks only that each stored row still matches its hash. The ledger can do without a few *changed blobs*. Anything else
that is wrong is *damage*.
"""

import contextlib
import hashlib
import logging
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from readback_proxy.base.errors import Problem
from readback_proxy.ledger.storage import chain, damage, schema
from readback_proxy.ledger.storage.encryption import DamagedBlob, Keys

HEAD_START = 1.0  # seconds at full speed, for which the caller waits; enough for a small ledger
_PAUSE_FACTOR = 19  # after that, it pauses this many times as long as each step took
_MAX_CHANGED_BLOBS = 100  # more than this count as damage
_STEP = 200  # events
_MAX_CHECKED_AT_ONCE = 2**30  # bytes; in a larger file, SQLite reports a damaged index when it is next used

_EVENTS = f"""SELECT events.position, CAST(envelope AS BLOB), CAST(hash AS BLOB),
    name, CAST(salt AS BLOB), key_id, CAST(content AS BLOB)
    FROM events LEFT JOIN blobs ON blobs.position = events.position AND codec != '{schema.ERASED}'
    WHERE events.position >= ? AND events.position < ?"""

log = logging.getLogger("readback.ledger")


class ChangedBlob(NamedTuple):
    position: int
    name: str  # of the blob
    time: float  # of its event


class Scrub:
    def __init__(self, folder: Path, keys: Keys, waits: bool = True) -> None:
        self.found_damage = False
        self.changed_blobs: list[ChangedBlob] = []  # set at the end, and only if there is no damage
        self.began = time.monotonic()
        self._path, self._keys = folder / schema.FILE, keys
        self._is_cancelled, self._no_pauses = False, threading.Event()
        self._thread = threading.Thread(target=self._run, name="scrub", daemon=True)
        self._thread.start()
        self._thread.join(HEAD_START if waits else 0)

    @property
    def has_passed(self) -> bool:
        return not (self._thread.is_alive() or self.found_damage or self.changed_blobs)

    def finish(self) -> None:
        self._no_pauses.set()
        self._thread.join()

    def cancel(self) -> None:
        self._is_cancelled = True
        self._no_pauses.set()
        self._thread.join(HEAD_START)

    def _run(self) -> None:
        changed_blobs: list[ChangedBlob] = []
        try:
            with contextlib.closing(schema.connect_to_read(self._path)) as db:
                self.found_damage = not all(self._checks(db, changed_blobs))
            self.changed_blobs = [] if self.found_damage else changed_blobs
        except ValueError:  # an envelope cannot be parsed
            self.found_damage = True
        except (sqlite3.Error, OSError) as error:
            self.found_damage = damage.is_damage(error)
            log.warning("the ledger could not be read to its end", extra={"cause": damage.cause_in_words(error)})

    def _checks(self, db: sqlite3.Connection, changed_blobs: list[ChangedBlob]) -> Iterator[bool]:
        """Yield whether each part of the ledger is undamaged, and collect the changed blobs."""
        db.text_factory = lambda text: text.decode(errors="replace")
        if self._path.stat().st_size <= _MAX_CHECKED_AT_ONCE:
            # SQLite 3.40 wrongly reports a NULL in each row of `calls`. Damaged pages would be reported before that.
            [(finding,)] = db.execute("PRAGMA quick_check(1)").fetchall()
            yield finding == "ok" or finding.startswith("NULL value in")
        first, last = (db.execute(f"SELECT {end}(position) FROM events").fetchone()[0] or 0 for end in ("min", "max"))
        for start in range(first, last + 1, _STEP):
            began = time.monotonic()
            if self._is_cancelled:
                return
            for position, stored, hashed, name, *blob in db.execute(_EVENTS, (start, start + _STEP)):
                yield hashlib.sha256(stored).hexdigest().encode() == hashed
                if name is not None:
                    envelope = chain.read_envelope(stored)
                    yield name in envelope.blobs and len(changed_blobs) <= _MAX_CHANGED_BLOBS
                    if envelope.blobs[name] != self._digest(*blob):
                        changed_blobs.append(ChangedBlob(position, name, envelope.time / 1e6))
            if began - self.began > HEAD_START and not changed_blobs:
                self._no_pauses.wait(_PAUSE_FACTOR * (time.monotonic() - began))

    def _digest(self, salt: bytes, key_id: str | None, content: bytes) -> str | None:
        try:
            return chain.digest(*self._keys.decrypt(salt, key_id, content))
        except (DamagedBlob, Problem, TypeError):  # the keys unlocked the ledger, so an unknown key id is garbled
            return None
