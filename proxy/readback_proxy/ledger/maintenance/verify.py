"""Checks that no event or blob was changed, removed or reordered, except by erasure and retention.

It also lists the gaps. A ledger with gaps is still intact if what it does hold is as it was written.
"""

import contextlib
import functools
import hashlib
import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, convert

from readback_proxy.base.errors import Problem
from readback_proxy.ledger.storage import chain, damage, projections, schema, state_file
from readback_proxy.ledger.storage.database import Connection, Home
from readback_proxy.ledger.storage.dialect import dialect_of
from readback_proxy.ledger.storage.encryption import DamagedBlob, Keys
from readback_proxy.ledger.storage.store import lock_holder
from readback_rules.events import Cut, Envelope, Erased, Head, Loss, Lost, Restored, Skipped
from readback_rules.fhir.values import iso

_MAX_FAULTS = 20
_HEAD = re.compile(r"([0-9a-f]{16}):(\d{1,18}):([0-9a-f]{64})")


class Fault(Struct):
    position: int | None
    problem: str


class Gap(Struct):
    """A span in which records were or may have been lost."""

    cause: Loss | Literal["skipped"]
    since: str | None = None  # None if it may reach back to the ledger's first event
    until: str | None = None  # None until a proxy or hub has recorded it
    events: int | None = None  # None if their number is not known
    origin: str | None = None
    kept: str | None = None  # the folder in the data directory that holds the files which were set aside

    @classmethod
    def of(cls, lost: Lost, until: float | None = None) -> "Gap":
        since, end = (iso(moment) if moment else None for moment in (lost.since, until))
        return cls(lost.cause, since, end, lost.count or None, lost.subject or None, lost.kept or None)


class VerifyReport(Struct):
    intact: bool = True
    events: int = 0
    lost: int = 0  # events that the proxy itself recorded as lost
    skipped: int = 0  # events of sidecars that a hub gave up
    erased: int = 0  # events whose blobs were erased
    cut: int = 0  # events that retention removed
    heads: dict[str, Head] = {}  # by origin
    faults: list[Fault] = []
    gaps: list[Gap] = []


def format_head(origin: str, head: Head) -> str:
    return f"{origin}:{head.sequence}:{head.hash}"


def heads_in(words: str) -> list[tuple[str, Head]]:
    """Return every head in a text, such as a log."""
    return [(origin, Head(int(sequence), digest)) for origin, sequence, digest in _HEAD.findall(words.lower())]


def verify(home: Home, keys: Keys | None = None, kept: Sequence[tuple[str, Head]] = ()) -> VerifyReport:
    """Verify a ledger. `kept` are heads that were saved elsewhere, each of which must still be in the chain."""
    report = VerifyReport()
    state, unrecorded = None, []
    if isinstance(home, Path) and os.access(home, os.X_OK) and home.is_dir():
        # Read the state file first, since a running proxy could otherwise move it past the ledger's snapshot.
        state, is_held = state_file.read(home), lock_holder(home)
        unrecorded = [
            Gap.of(gap) for gap in state_file.gaps_of_last_run(home) if not (is_held and gap.cause == "killed")
        ]
        if loss := damage.of_files(home):
            fault = Fault(None, f"{schema.FILE} was {'removed' if loss == 'removed' else 'emptied'}")
            return VerifyReport(intact=False, faults=[fault], gaps=[*unrecorded, Gap(loss)])
    try:
        with contextlib.closing(schema.open_for_reading(home)) as db:
            db.execute(dialect_of(db).begin_read)  # read one snapshot, whatever is appended meanwhile
            last = db.execute("SELECT coalesce(max(position), 0) FROM events").fetchone()[0]
            if state and not state.is_of(schema.meta(db, "name"), last):
                unrecorded.append(Gap("replaced"))
            for fault in _Verifier(db, keys or Keys(), report).faults(kept):
                report.faults.append(fault)
                if len(report.faults) == _MAX_FAULTS:
                    break
    except sqlite3.DatabaseError as error:
        report.faults.append(Fault(None, f"the database cannot be read: {error}"))
        if damage.is_damage(error):
            unrecorded.append(Gap("damaged"))
    report.gaps += unrecorded
    report.intact = not report.faults
    return report


class _Verifier:
    def __init__(self, db: Connection, keys: Keys, report: VerifyReport) -> None:
        keys.unlock(db)
        self._db, self._keys, self._report, self._sql = db, keys, report, dialect_of(db)
        self._erased: dict[str, int] = {}  # for each subject, the position before which its blobs are gone
        # the same, for blobs that a sidecar may have erased before shipping
        self._erased_by_sidecar: dict[str, int] = {}
        self._has_cut = False
        self._sidecars = {row[0] for row in db.execute("SELECT origin FROM sidecars")}
        rare = f"SELECT position, origin, envelope FROM events WHERE {schema.RARE_TYPES} ORDER BY position"
        for position, origin, envelope in db.execute(rare):
            with contextlib.suppress(Problem):  # `faults` reports an unreadable event when it gets there
                event = entry.event if (entry := chain.unseal(position, envelope)) else None
                if isinstance(event, Erased) and origin in self._sidecars and not event.was_asked:
                    self._erased_by_sidecar |= dict.fromkeys((*event.subjects, *event.reviews), position)
                elif isinstance(event, Erased):
                    self._erased |= dict.fromkeys(event.subjects, position)
                    self._erased |= dict.fromkeys((f"{subject} reviewed" for subject in event.reviews), position)
                elif isinstance(event, Cut) and origin not in self._sidecars:
                    report.heads, self._has_cut = dict(event.heads), True
        self._cut = dict(report.heads)
        report.cut = sum(head.sequence for head in self._cut.values())

    def faults(self, kept: Sequence[tuple[str, Head]]) -> Iterator[Fault]:
        db, previous = self._db, 0
        for page in self._pages(f"origin, sequence, type, subject, {self._sql.envelope_bytes}, hash"):
            for position, *row in page:
                if previous and position != previous + 1 and self._sidecars:
                    yield Fault(position, "events before this one were removed")
                previous = position
                self._report.events += 1
                for problem in self._problems(position, row):
                    yield Fault(position, problem)
        for origin, *end in db.execute("SELECT origin, sequence, hash FROM sidecars WHERE sequence > 0"):
            if self._report.heads.get(origin) != Head(*end) and not self._is_forgotten(origin):
                yield Fault(None, f"events were cut off the end of the chain of the sidecar {origin}")
        for table in ("blobs", "writes", "findings"):
            if db.execute(f"SELECT 1 FROM {table} WHERE position > ? LIMIT 1", (previous,)).fetchone():
                yield Fault(previous + 1, "events were cut off the end")
                break
        yield from self._hidden_findings()
        yield from self._missing_heads(kept)

    def _missing_heads(self, kept: Sequence[tuple[str, Head]]) -> Iterator[Fault]:
        checkable = [
            (origin, head)
            for origin, head in kept
            if head.sequence >= self._cut.get(origin, Head(1, "")).sequence and not self._is_forgotten(origin)
        ]
        if kept and not checkable:
            yield Fault(None, "retention has cut the events up to that head, so it proves nothing; give a newer one")
        for origin, head in checkable:
            row = self._db.execute("SELECT hash FROM events WHERE origin = ? AND sequence = ?", (origin, head.sequence))
            if row.fetchone() != (head.hash,) and self._cut.get(origin) != head:
                problem = "it was cut short or written anew, or this is another ledger or an older backup"
                yield Fault(None, f"the ledger lacks the kept head {origin}:{head.sequence}: {problem}")

    def _hidden_findings(self) -> Iterator[Fault]:
        """Rebuild the findings' projection and compare, since pages come from it and no hash covers it."""
        unsettled = f"SELECT id, state FROM findings WHERE {schema.IS_UNSETTLED} AND severity = 'critical'"
        with contextlib.closing(sqlite3.connect("", isolation_level=None)) as again, contextlib.suppress(Problem):
            schema.migrate(again, schema.MIGRATIONS)
            again.execute("BEGIN")
            for page in self._pages("envelope", f"{self._sql.skip_index}type IN ('raised', 'cleared', 'reviewed')"):
                entries = list(filter(None, (chain.unseal(*row) for row in page)))
                projections.project(again, projections.Index(b""), entries)
            for finding, state in sorted({*again.execute(unsettled)} - {*self._db.execute(unsettled)}):
                yield Fault(None, f"the index hides that finding {finding} is {state}; run `readback ledger rebuild`")

    def _is_forgotten(self, origin: str) -> bool:
        """Tell whether retention cut the start of a departed sidecar's chain without recording its head.

        For such a sidecar, only a hole among the positions shows that events were removed.
        """
        return self._has_cut and origin in self._sidecars and origin not in self._report.heads

    def _pages(self, columns: str, where: str = "true") -> Iterator[list[Any]]:
        rows = f"SELECT position, {columns} FROM events WHERE position > ? AND {where} ORDER BY 1 LIMIT 1000"
        position = -1
        while page := self._db.execute(rows, (position,)).fetchall():
            yield page
            position = page[-1][0]

    def _problems(self, position: int, row: list[Any]) -> Iterator[str]:
        origin, sequence, kind, subject, stored, recorded = row
        heads = self._report.heads
        is_forgotten = self._is_forgotten(origin)
        head, heads[origin] = heads.get(origin, Head(0, "")), Head(sequence, recorded)
        if hashlib.sha256(stored).hexdigest() != recorded:
            yield "the event was changed"
            return
        try:
            envelope = chain.read_envelope(stored)
        except ValueError:
            yield "the event is no envelope"
            return
        if (envelope.origin, envelope.sequence, envelope.type, envelope.subject) != (origin, sequence, kind, subject):
            yield "the event is filed under another name than its own"
        if is_forgotten:
            head = Head(envelope.sequence - 1, envelope.previous)
        if envelope.sequence != head.sequence + 1:
            yield f"sequence {envelope.sequence} follows {head.sequence}: events were removed or reordered"
        elif envelope.previous != head.hash:
            yield "the event before this one was replaced"
        self._note_gap(envelope)
        is_restored = envelope.type == Restored.TYPE and origin not in self._sidecars
        began_from = envelope.facts.get("heads", {}) if is_restored else {}
        if any(heads.get(before) != Head(**end) for before, end in began_from.items()):
            yield "events were removed from the end of the backup that this ledger was restored from"
        yield from self._blob_problems(position, envelope)

    def _note_gap(self, envelope: Envelope) -> None:
        subject, heads = envelope.subject, self._report.heads
        if envelope.type == Lost.TYPE:
            lost = convert(envelope.facts | {"subject": subject}, Lost)
            self._report.lost += lost.count
            self._report.gaps.append(Gap.of(lost, envelope.time / 1e6))
        if envelope.type == Skipped.TYPE:
            after, end = envelope.facts["after"], Head(**envelope.facts["head"])
            if heads.get(subject, Head(0, "")).sequence == after:
                heads[subject] = end
                self._report.skipped += end.sequence - after
                self._report.gaps.append(Gap("skipped", None, iso(envelope.time / 1e6), end.sequence - after, subject))

    def _blob_problems(self, position: int, envelope: Envelope) -> Iterator[str]:
        subject, time = envelope.subject, envelope.time / 1e6
        digests = self._digests(position)
        is_erased = position < max(self._erased.get(name, 0) for name in (subject, f"{subject} {envelope.type}"))
        self._report.erased += is_erased and bool(envelope.blobs)
        if is_erased and digests:
            yield "it is recorded as erased, and is still there"
        for name in () if is_erased else sorted(digests.keys() | envelope.blobs.keys()):
            if name in digests:
                if digests[name] != envelope.blobs.get(name):
                    yield f"its {name} was changed"
            elif position >= self._erased_by_sidecar.get(subject, 0) and time not in self._times_of_changed_blobs:
                yield f"its {name} was removed"

    @functools.cached_property
    def _times_of_changed_blobs(self) -> set[float]:
        """Return the times of events whose blobs were set aside. Each has a gap from its time."""
        times = set()
        for (stored,) in self._db.execute(
            f"SELECT {self._sql.envelope_bytes} FROM events WHERE type = ?", (Lost.TYPE,)
        ):
            with contextlib.suppress(ValueError, KeyError):
                if (facts := chain.read_envelope(stored).facts)["cause"] == "damaged":
                    times.add(facts["since"])
        return times

    def _digests(self, position: int) -> dict[str, str]:
        blobs = f"SELECT name, {self._sql.blob_columns} FROM blobs WHERE position = ? AND codec != ?"
        digests = {}
        for name, *blob in self._db.execute(blobs, (position, schema.ERASED)):
            try:
                digests[name] = chain.digest(*self._keys.decrypt(*blob))
            except (DamagedBlob, Problem):
                digests[name] = ""
        return digests
