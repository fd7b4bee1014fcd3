"""Queries on a ledger, from any process, also while a proxy appends. Everything here blocks."""

import bisect
import contextlib
import sqlite3
import threading
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec

from readback_proxy.errors import Problem
from readback_proxy.ledger import chain, projections, schema
from readback_rules.events import Entry

PAGE = 1000

_BLOB = "(SELECT content FROM blobs WHERE blobs.position = events.position AND name = '{}')"


class Filter(NamedTuple):
    run: str | None = None
    patient: str | None = None
    equal: tuple[tuple[str, str], ...] = ()  # columns of the projection, and their values


class Reader:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        with self._errors():
            self._db = schema.open_for_reading(folder)
            self._index = projections.Index(self._db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def last_position(self) -> int:
        return int(self._rows("SELECT coalesce(max(position), 0) FROM events")[0][0])

    def position_before(self, moment: float, end: int) -> int:
        """About where the ledger stood at a time. Clocks jump, so this is good for a cache and not for a cursor."""

        def time_at(position: int) -> int:
            rows = self._rows("SELECT envelope FROM events WHERE position >= ? ORDER BY position LIMIT 1", (position,))
            return chain.read_envelope(rows[0][0]).time

        return bisect.bisect_left(range(1, end + 1), moment * 1e6, key=time_at)

    def position_of_latest_writes(self, count: int) -> int:
        rows = self._rows("SELECT position FROM writes ORDER BY position DESC LIMIT 1 OFFSET ?", (count,))
        return int(rows[0][0]) if rows else 0

    def position_before_latest(self, kind: str, count: int) -> int:
        rows = self._rows("SELECT position FROM events WHERE type = ? ORDER BY position DESC LIMIT ?", (kind, count))
        return int(rows[-1][0]) - 1 if rows else self.last_position()

    def after(self, position: int, types: Collection[str], blobs: Sequence[str] = ()) -> tuple[list[Entry], int]:
        """The events of some types in the next page of the ledger, and where that page ends."""
        end = min(position + PAGE, self.last_position())
        where, values = f"position > ? AND position <= ? AND type IN ({_marks(types)})", (position, end, *types)
        if blobs:
            return self._entries(where, values, blobs), max(end, position)
        # One row for the whole page, for the reason given in batches.py.
        packed = self._rows(
            f"SELECT json_group_array(json_array(position, envelope)) FROM events WHERE {where}", values
        )
        entries = (chain.unseal(*row) for row in sorted(msgspec.json.decode(packed[0][0])))
        return [entry for entry in entries if entry], max(end, position)

    def pages(self) -> Iterator[list[Entry]]:
        """The whole ledger, with details."""
        for start in range(0, self.last_position(), PAGE):
            yield self._entries("position > ? AND position <= ?", (start, start + PAGE), ("detail",))

    def about(self, subjects: Collection[str], blobs: Sequence[str] = ("detail",)) -> list[Entry]:
        """Every event about some writes, exchanges or findings, in order."""
        listed = msgspec.json.encode(list(subjects)).decode()
        return self._entries("subject IN (SELECT value FROM json_each(?))", (listed,), blobs)

    def writes(self, where: Filter, after: int = 0, limit: int = PAGE, newest: bool = False) -> list[tuple[int, str]]:
        """Positions and ids, oldest first. `newest` takes the page from the end."""
        clauses = {"run": "run = ?", "patient": "id IN (SELECT subject FROM patients WHERE patient = ?)"}
        return self._listed("writes", clauses, where, after, limit, newest)

    def findings(self, where: Filter, after: int = 0, limit: int = PAGE, newest: bool = False) -> list[tuple[int, str]]:
        clauses = {
            "run": "id IN (SELECT finding FROM finding_writes JOIN writes ON writes.id = write WHERE run = ?)",
            "patient": "id IN (SELECT subject FROM patients WHERE patient = ?)",
        }
        return self._listed("findings", clauses, where, after, limit, newest)

    def findings_of(self, write: str) -> list[str]:
        return [row[0] for row in self._rows("SELECT finding FROM finding_writes WHERE write = ?", (write,))]

    def open_writes(self) -> list[str]:
        return [row[0] for row in self._rows("SELECT id FROM writes WHERE open")]

    def open_findings(self) -> list[tuple[str, str, str, str, int]]:
        """How many there are of each kind, severity, layer and agent."""
        columns = "kind, severity, layer, agent"
        return self._rows(f"SELECT {columns}, count(*) FROM findings WHERE state = 'open' GROUP BY {columns}")

    def size(self) -> int:
        total = 0
        for path in self.folder.glob(f"{schema.FILE}*"):
            with contextlib.suppress(FileNotFoundError):
                total += path.stat().st_size
        return total

    def _listed(
        self, table: str, clauses: dict[str, str], where: Filter, after: int, limit: int, newest: bool
    ) -> list[tuple[int, str]]:
        tests: list[tuple[str, Any]] = [("position > ?", after)]
        tests += [(clause, self._index(value)) for name, clause in clauses.items() if (value := getattr(where, name))]
        tests += [(f"{column} IS ?", None if value == "pending" else value) for column, value in where.equal]
        condition, order = " AND ".join(clause for clause, _ in tests), "DESC" if newest else "ASC"
        statement = f"SELECT position, id FROM {table} WHERE {condition} ORDER BY position {order} LIMIT ?"
        return sorted(self._rows(statement, (*(value for _, value in tests), limit)))

    def _entries(self, where: str, values: Sequence[Any], blobs: Sequence[str]) -> list[Entry]:
        columns = ", ".join(_BLOB.format(name) if name in blobs else "NULL" for name in ("detail", "body"))
        rows = self._rows(f"SELECT position, envelope, {columns} FROM events WHERE {where} ORDER BY position", values)
        return [entry for row in rows if (entry := chain.unseal(*row))]

    def _rows(self, statement: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._lock, self._errors():
            return self._db.execute(statement, values).fetchall()

    @contextlib.contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            fix = "check the disk, and run as the user who owns the folder"
            raise Problem(f"data_dir: cannot read the ledger in {self.folder} ({error}); {fix}") from error


def _marks(values: Collection[Any]) -> str:
    return ",".join("?" * len(values))
