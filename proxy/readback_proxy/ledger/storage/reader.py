"""Queries on a ledger, from any process, also while a proxy appends. Everything here blocks."""

import bisect
import contextlib
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec

from readback_proxy.base.errors import Problem
from readback_proxy.ledger.storage import chain, damage, projections, schema
from readback_proxy.ledger.storage.database import ALL, Connection, Home, setting_of
from readback_proxy.ledger.storage.dialect import dialect_of, json_list
from readback_proxy.ledger.storage.encryption import DamagedBlob, Keys
from readback_rules.events import Entry, Head, State, Urgency

PAGE = 1000
_PAGE_WITH_BODIES = 50  # events; fewer, since bodies may be large

WITH_BLOBS = ("detail", "body")

_BLOB = "LEFT JOIN blobs {0} ON {0}.position = events.position AND {0}.name = '{0}' AND {0}.codec != '{1}'"
_RANGE = "events.position > ? AND events.position <= ?"
_PENDING = ("verdict", "pending")

_FINDINGS_OF_RUN = """SELECT finding FROM named JOIN writes USING (run) JOIN finding_writes ON write = writes.id
    UNION SELECT findings.id FROM named JOIN findings USING (run)
    UNION SELECT finding FROM named JOIN runs USING (run)
    JOIN finding_writes ON write > runs.id AND write < runs.id || '/'"""


class Filter(NamedTuple):
    run: str | None = None
    patient: str | None = None
    equal: tuple[tuple[str, str], ...] = ()  # columns of the projection, and their values
    before: int | None = None  # a position


class Reader:
    server = ""  # see `ServerReader`

    def __init__(
        self,
        home: Home,
        keys: Keys | None = None,
        connect: Callable[[], Connection] | None = None,
        on_error: Callable[[Exception], None] = lambda error: None,
    ) -> None:
        self.home, self._keys, self._on_error = home, keys or Keys(), on_error
        self._connect = connect or (lambda: schema.open_for_reading(home))
        self._lock, self._is_closed = threading.Lock(), False
        self.sql = dialect_of(home)
        self._open()

    def _open(self) -> None:
        with self._errors():
            self._db = self._connect()
            self.index = projections.Index(self._keys.unlock(self._db))

    @contextlib.contextmanager
    def reconnecting(self) -> Iterator[None]:
        """Hold queries back while the ledger is reopened. If that fails, they fail until the next try."""
        with self._lock:
            self._db.close()
            try:
                yield
            finally:
                if not self._is_closed:
                    self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._db.close()

    def last_position(self) -> int:
        return self.number("SELECT coalesce(max(position), 0) FROM events")

    def first_position(self) -> int:
        return self.number("SELECT coalesce(min(position), 1) FROM events")

    def time_at(self, position: int) -> float:
        """Return the time of the first event at or after a position."""
        rows = self.rows("SELECT envelope FROM events WHERE position >= ? ORDER BY position LIMIT 1", (position,))
        return chain.read_envelope(rows[0][0]).time / 1e6 if rows else 0

    def head(self) -> tuple[str, Head]:
        """Return this ledger's own origin and head. If hubs share the ledger, return those of the last event."""
        origin = self.rows("SELECT value FROM meta WHERE name = 'origin'")[0][0]
        if not isinstance(self.home, Path):
            origin = next(iter(self.rows("SELECT origin FROM events ORDER BY position DESC LIMIT 1")), (origin,))[0]
        last = "SELECT sequence, hash FROM events WHERE origin = ? ORDER BY sequence DESC LIMIT 1"
        return origin, Head(*next(iter(self.rows(last, (origin,))), (0, "")))

    def heads_at(self, position: int) -> dict[str, Head]:
        """Return each origin's head as it was at a position."""
        ends = f"SELECT max(position) FROM events {self.sql.not_indexed} WHERE position <= ? GROUP BY origin"
        rows = self.rows(f"SELECT origin, sequence, hash FROM events WHERE position IN ({ends})", (position,))
        return {origin: Head(*head) for origin, *head in rows}

    def latest(self, kind: str, count: int, only_own: bool = False) -> list[Entry]:
        """Return the last events of one of the types in `schema.RARE_TYPES`."""
        which = f"{schema.RARE_TYPES} AND {schema.OWN}" if only_own else schema.RARE_TYPES
        last = f"SELECT position FROM events WHERE {which} AND type = ? ORDER BY position DESC LIMIT ?"
        return self._entries(f"events.position IN ({last})", (kind, count), ("detail",))

    def position_before(self, moment: float, end: int) -> int:
        """Estimate the last position before a time. Clocks can be set, so never use this as a cursor."""
        return bisect.bisect_left(range(1, end + 1), moment, key=self._stored_at)

    def all_older_until(self, moment: float, start: int, end: int) -> int:
        """Return the last position up to which every event is older than a time, whatever the clock did."""
        newer = f"""SELECT position FROM events WHERE {_RANGE}
            AND {self.sql.event_time} >= ? ORDER BY position LIMIT 1"""
        for after in range(start, end, PAGE):
            if rows := self.rows(newer, (after, min(after + PAGE, end), int(moment * 1e6))):
                return int(rows[0][0]) - 1
        return end

    def position_of_latest_writes(self, count: int) -> int:
        return self.number("SELECT position FROM writes ORDER BY position DESC LIMIT 1 OFFSET ?", (count,))

    def position_before_latest(self, kind: str, count: int) -> int:
        rows = self.rows("SELECT position FROM events WHERE type = ? ORDER BY position DESC LIMIT ?", (kind, count))
        return int(rows[-1][0]) - 1 if rows else self.last_position()

    def after(self, position: int, types: Collection[str], blobs: Sequence[str] = ()) -> tuple[list[Entry], int]:
        """Return the events of some types in the next page of the ledger, and the position where that page ends."""
        end = min(position + PAGE, self.last_position())
        where, values = (
            f"{_RANGE} AND {self.sql.skip_index}type IN ({','.join('?' * len(types))})",
            (position, end, *types),
        )
        if blobs:
            return self._entries(where, values, blobs), max(end, position)
        # One row for the whole page, for the reason given in batches.py.
        packed = self.rows(f"SELECT {self.sql.envelopes_as_json} FROM events WHERE {where}", values)
        entries = (chain.unseal(*row) for row in sorted(msgspec.json.decode(packed[0][0])))
        return [entry for entry in entries if entry], max(end, position)

    def pages(self) -> Iterator[list[Entry]]:
        """Yield the whole ledger a page at a time, with details but without bodies."""
        for start in range(self.first_position() - 1, self.last_position(), PAGE):
            yield self._entries(_RANGE, (start, start + PAGE), ("detail",))

    def everything(self) -> Iterator[Entry]:
        """Yield the whole ledger, with details and bodies."""
        for start in range(self.first_position() - 1, self.last_position(), _PAGE_WITH_BODIES):
            yield from self._entries(_RANGE, (start, start + _PAGE_WITH_BODIES), WITH_BLOBS)

    def blobs(self) -> Iterator[tuple[str, bytes]]:
        """Yield every blob, with its event's subject."""
        rows = f"""SELECT subject, salt, key_id, content FROM events JOIN blobs USING (position)
            WHERE {_RANGE} AND codec != '{schema.ERASED}'"""
        for start in range(self.first_position() - 1, self.last_position(), _PAGE_WITH_BODIES):
            for subject, *blob in self.rows(rows, (start, start + _PAGE_WITH_BODIES)):
                yield subject, self._content(*blob) or b""

    def about(self, subjects: Collection[str], blobs: Sequence[str] = ("detail",)) -> list[Entry]:
        """Return every event about these subjects, in order."""
        return self._entries(f"subject {self.sql.in_list}", (json_list(subjects),), blobs)

    def at(self, positions: Collection[int], blobs: Sequence[str] = ("detail",)) -> list[Entry]:
        return self._entries(f"events.position {self.sql.in_numbers}", (json_list(positions),), blobs)

    def exchange(self, exchange: str, blobs: Sequence[str] = WITH_BLOBS) -> list[Entry]:
        """Return every event about an exchange or its writes, or about a run or its calls and claims, in order."""
        return self._entries("subject >= ? AND subject < ?", (exchange, f"{exchange}/"), blobs)

    def parts_of(self, whole: str, kind: str, limit: int) -> list[str]:
        """Return the subjects of the first events of one type whose subject is `whole`, a dot and more."""
        parts = f"""SELECT subject FROM events WHERE subject > ? AND subject < ? AND {self.sql.skip_index}type = ?
            ORDER BY position + 0 LIMIT ?"""
        return self.column(parts, (whole, f"{whole}/", kind, limit))

    def subjects_of(self, patient: str) -> list[str]:
        return self.column("SELECT subject FROM patients WHERE patient = ?", (self.index(patient),))

    def writes(self, where: Filter, after: int = 0, limit: int = PAGE, newest: bool = False) -> list[tuple[int, str]]:
        """Return a page of positions and ids, oldest first. With `newest`, it is the last page."""
        clauses = {"run": "run = ?", "patient": "id IN (SELECT subject FROM patients WHERE patient = ?)"}
        return self._page("writes", clauses, where, after, limit, newest)

    def findings(self, where: Filter, after: int = 0, limit: int = PAGE, newest: bool = False) -> list[tuple[int, str]]:
        clauses = {
            "run": f"id IN (WITH named (run) AS (SELECT ?) {_FINDINGS_OF_RUN})",
            "patient": "id IN (SELECT subject FROM patients WHERE patient = ?)",
        }
        return self._page("findings", clauses, where, after, limit, newest)

    def runs(self, where: Filter, after: int = 0, limit: int = PAGE, newest: bool = False) -> list[tuple[int, str]]:
        clauses = {"run": "run = ?", "patient": "id IN (SELECT substr(subject, 1, 20) FROM patients WHERE patient = ?)"}
        return self._page("runs", clauses, where, after, limit, newest)

    def orders(self, where: Filter, after: int = 0, limit: int = PAGE, newest: bool = False) -> list[tuple[int, str]]:
        clauses = {"run": "run = ?", "patient": "id IN (SELECT subject FROM patients WHERE patient = ?)"}
        return self._page("orders", clauses, where, after, limit, newest)

    def open_runs(self) -> list[str]:
        return self.column("SELECT id FROM runs WHERE open = 1")

    def runs_with_findings(self, since: float, limit: int) -> list[str]:
        """Return the runs of the latest findings, the oldest run first."""
        latest = """SELECT runs.id FROM (SELECT id FROM findings WHERE position > ? ORDER BY position DESC LIMIT ?) AS f
            JOIN finding_writes ON finding = f.id JOIN runs ON runs.id = substr(write, 1, 20)
            GROUP BY runs.position, runs.id ORDER BY runs.position"""
        return self.column(latest, (self.position_before(since, self.last_position()), limit))

    def findings_of(self, write: str) -> list[str]:
        """Return a write's findings, including those about tool results and claims that concern it."""
        both = """SELECT finding FROM finding_writes WHERE write = ?1
            UNION ALL SELECT finding FROM finding_links WHERE write = ?1"""
        return self.column(both, (write,))

    def findings_in(self, subjects: Collection[str]) -> list[tuple[str, str, str, str, bool]]:
        """Return the findings about the writes of these exchanges, or the calls and claims of these runs.

        A row holds the write, call or claim; the finding; its kind; its severity; and whether it is not yet cleared.
        """
        rows = f"""SELECT write, finding, kind, severity, cleared IS NULL FROM {self.sql.list_table}
            JOIN finding_writes ON write >= value AND write < value || '/' JOIN findings ON findings.id = finding"""
        return self.rows(rows, (json_list(subjects),))

    def uncleared(self, writes: Collection[str]) -> list[tuple[str, str]]:
        """Return each pair of a write and an unsettled finding that has not been cleared for it."""
        pairs = f"""SELECT write, finding FROM finding_writes JOIN findings ON id = finding
            WHERE write {self.sql.in_list} AND cleared IS NULL AND {self.sql.skip_index}{schema.IS_UNSETTLED}"""
        return self.rows(pairs, (json_list(writes),))

    def unsettled_writes(self, severities: Collection[str], limit: int = ALL) -> list[str]:
        """Return the writes that have an unsettled finding which is not cleared for them, the latest first."""
        writes = f"""SELECT write FROM findings JOIN finding_writes ON id = finding WHERE {schema.IS_UNSETTLED}
            AND cleared IS NULL AND severity {self.sql.in_list} ORDER BY position DESC LIMIT ?"""
        return self.column(writes, (json_list(severities), limit))

    def unsettled_critical(self) -> list[tuple[str, str]]:
        """Return each pair of an unsettled critical finding and one of its writes."""
        pairs = "SELECT finding, write FROM findings JOIN finding_writes ON id = finding"
        return self.rows(f"{pairs} WHERE {schema.IS_UNSETTLED} AND severity = 'critical'")

    def states(self, findings: Collection[str]) -> dict[str, tuple[State, Urgency]]:
        rows = self.rows(f"SELECT id, state, urgency FROM findings WHERE id {self.sql.in_list}", (json_list(findings),))
        return {finding: (state, urgency) for finding, state, urgency in rows}

    def causes(self, states: Collection[str]) -> list[tuple[str, str, str, int, int, str]]:
        """For each cause, state and urgency, return how many findings it has, and the latest's position and id."""
        columns = "cause, state, urgency"
        groups = f"""SELECT {columns}, count(*) AS many, max(position) AS last FROM findings
            WHERE state {self.sql.in_list} GROUP BY {columns}"""
        return self.rows(f"SELECT g.*, id FROM ({groups}) AS g JOIN findings ON position = last", (json_list(states),))

    def open_writes(self) -> list[str]:
        return self.column("SELECT id FROM writes WHERE open = 1")

    def unsettled_findings(self, but: Collection[str] = ()) -> list[tuple[str, str, str, str, str, str, int]]:
        """Count the unsettled findings, except for the ids in `but`, by `schema.FINDING_GROUP`."""
        counts = f"""SELECT {schema.FINDING_GROUP}, count(*) FROM findings
            WHERE {schema.IS_UNSETTLED} AND NOT (id {self.sql.in_list}) GROUP BY {schema.FINDING_GROUP}"""
        return self.rows(counts, (json_list(but),))

    def size(self) -> int:
        if not isinstance(self.home, Path):
            return self.number("SELECT pg_database_size(current_database())")
        total = 0
        for path in self.home.glob(f"{schema.FILE}*"):
            with contextlib.suppress(FileNotFoundError):
                total += path.stat().st_size
        return total

    def _stored_at(self, position: int) -> float:
        when = f"coalesce(arrived, {self.sql.event_time})"
        return (
            self.number(f"SELECT {when} FROM events WHERE position >= ? ORDER BY position LIMIT 1", (position,)) / 1e6
        )

    def _page(
        self, table: str, clauses: dict[str, str], where: Filter, after: int, limit: int, newest: bool
    ) -> list[tuple[int, str]]:
        # One patient has few rows. `+ 0` keeps the planner from reading everyone's in the order of position.
        position = "position + 0" if where.patient or (where.run and table == "findings") else "position"
        tests: list[tuple[str, Any]] = [(f"{position} > ?", after)]
        if where.before is not None:
            tests.append((f"{position} < ?", where.before))
        tests += [(clause, self.index(value)) for name, clause in clauses.items() if (value := getattr(where, name))]
        tests += [(f"{column} = ?", value) for column, value in where.equal if (column, value) != _PENDING]
        condition, order = " AND ".join(clause for clause, _ in tests), "DESC" if newest else "ASC"
        if _PENDING in where.equal:
            condition += " AND verdict IS NULL AND position IN (SELECT position FROM writes WHERE open = 1)"
        elif dict(where.equal).get("verdict", "confirmed") != "confirmed":
            condition += " AND verdict != 'confirmed'"  # this lets the planner use the index `unconfirmed_writes`
        statement = f"SELECT position, id FROM {table} WHERE {condition} ORDER BY {position} {order} LIMIT ?"
        return sorted(self.rows(statement, (*(value for _, value in tests), limit)))

    def _entries(self, where: str, values: Sequence[Any], blobs: Sequence[str]) -> list[Entry]:
        columns = (
            f"{name}.salt, {name}.key_id, {name}.content" if name in blobs else "0, 0, NULL" for name in WITH_BLOBS
        )
        tables = " ".join(["events", *(_BLOB.format(name, schema.ERASED) for name in blobs)])
        statement = f"SELECT events.position, envelope, {', '.join(columns)} FROM {tables} WHERE {where} ORDER BY 1"
        entries = (
            chain.unseal(row[0], row[1], self._content(*row[2:5]), self._content(*row[5:]))
            for row in self.rows(statement, values)
        )
        return [entry for entry in entries if entry]

    def _content(self, salt: bytes, key_id: str | None, content: bytes | None) -> bytes | None:
        return None if content is None or not (plain := self.decrypt(salt, key_id, content)) else plain[1]

    def decrypt(self, salt: bytes, key_id: str | None, content: bytes) -> tuple[bytes, bytes] | None:
        """Return a blob's salt and content, or None if it is damaged. Only this package should call it."""
        try:
            return self._keys.decrypt(salt, key_id, content)
        except DamagedBlob:  # `verify` reports this, and one damaged blob must not hide the rest
            return None

    def rows(self, statement: str, values: Sequence[Any] = ()) -> list[Any]:
        """Run a query. Only this package should call this, `column` and `number`, since all SQL is kept here."""
        with self._lock, self._errors():
            return self._db.execute(statement, values).fetchall()

    def column(self, statement: str, values: Sequence[Any] = ()) -> list[Any]:
        return [row[0] for row in self.rows(statement, values)]

    def number(self, statement: str, values: Sequence[Any] = ()) -> int:
        """Return the first value of the first row, or 0 if there is no row."""
        return int(next(iter(self.column(statement, values)), 0))

    @contextlib.contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self._on_error(error)
            is_local = isinstance(self.home, Path)
            fix = "check the disk, and run as the user who owns the folder" if is_local else "check the database"
            fix = "run `readback ledger verify`" if damage.is_damage(error) else fix
            raise Problem(f"{setting_of(self.home)}: cannot read the ledger in {self.home} ({error}); {fix}") from error
