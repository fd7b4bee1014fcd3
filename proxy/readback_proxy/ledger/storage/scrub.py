"""Reads a whole ledger on a thread, to find damage before anything needs the damaged part.

`verify` holds one snapshot, which would keep SQLite's log from being emptied. This reads in short steps, and asks only
whether what is there is as it was written.

A blob that has changed is a *flaw*: the ledger can do without it. Anything else that is wrong is *damage*.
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
from readback_proxy.ledger.storage.encryption import Damaged, Keys

HEAD_START = 1.0  # seconds at full speed, for which the caller waits; enough for a small ledger
_REST = 19  # after that, it rests this many times as long as each step took
_MAX_FLAWS = 100  # more count as damage
_STEP = 200  # events
_MAX_CHECKED_AT_ONCE = 2**30  # bytes; in a larger file, SQLite reports a damaged index when it is next used

_EVENTS = f"""SELECT events.position, CAST(envelope AS BLOB), CAST(hash AS BLOB),
    name, CAST(salt AS BLOB), key_id, CAST(content AS BLOB)
    FROM events LEFT JOIN blobs ON blobs.position = events.position AND codec != '{schema.ERASED}'
    WHERE events.position >= ? AND events.position < ?"""

log = logging.getLogger("readback.ledger")


class Flaw(NamedTuple):
    position: int
    name: str  # of the blob
    time: float  # of its event


class Scrub:
    def __init__(self, folder: Path, keys: Keys, waits: bool = True) -> None:
        self.found_damage = False
        self.flaws: list[Flaw] = []  # set at the end, and only if there is no damage
        self.began = time.monotonic()
        self._path, self._keys = folder / schema.FILE, keys
        self._is_cancelled, self._hurries = False, threading.Event()
        self._thread = threading.Thread(target=self._run, name="scrub", daemon=True)
        self._thread.start()
        self._thread.join(HEAD_START * waits)

    @property
    def has_passed(self) -> bool:
        return not (self._thread.is_alive() or self.found_damage or self.flaws)

    def finish(self) -> None:
        self._hurries.set()
        self._thread.join()

    def cancel(self) -> None:
        self._is_cancelled = True
        self._hurries.set()
        self._thread.join(HEAD_START)

    def _run(self) -> None:
        flaws: list[Flaw] = []
        try:
            with contextlib.closing(schema.connect_to_read(self._path)) as db:
                self.found_damage = not all(self._steps(db, flaws))
            self.flaws = [] if self.found_damage else flaws
        except ValueError:  # an envelope that is none
            self.found_damage = True
        except (sqlite3.Error, OSError) as error:
            self.found_damage = damage.is_damage(error)
            log.warning("the ledger could not be read to its end", extra={"cause": damage.cause_in_words(error)})

    def _steps(self, db: sqlite3.Connection, flaws: list[Flaw]) -> Iterator[bool]:
        """Whether each part is free of damage. It adds to `flaws`."""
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
                    yield name in envelope.blobs and len(flaws) <= _MAX_FLAWS
                    if envelope.blobs[name] != self._digest(*blob):
                        flaws.append(Flaw(position, name, envelope.time / 1e6))
            if began - self.began > HEAD_START and not flaws:
                self._hurries.wait(_REST * (time.monotonic() - began))

    def _digest(self, salt: bytes, key_id: str | None, content: bytes) -> str | None:
        try:
            return chain.digest(*self._keys.decrypt(salt, key_id, content))
        except (Damaged, Problem, TypeError):  # the keys have unlocked the ledger, so an unknown one is a garbled id
            return None
