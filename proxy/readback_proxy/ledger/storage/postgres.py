"""PostgreSQL behind the interface of `sqlite3`, so that the ledger has one set of statements and of tests.

The statements are written in what both understand, but for the few forms in `_FORMS`. Errors come as `sqlite3`'s.
Transactions that write take turns, as in SQLite, so positions are in the order of commits and a cursor misses nothing.
"""

import contextlib
import functools
import itertools
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from readback_proxy.base.errors import Problem
from readback_proxy.base.user_files import read_token
from readback_proxy.ledger.storage.database import Postgres

_EXAMPLE = "postgresql://readback@db.example.org/readback"
_USUAL = {
    "application_name": "readback",
    "client_encoding": "UTF8",
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
_NOT_BY_INDEX = ("enable_seqscan", "enable_hashjoin", "enable_mergejoin", "enable_material", "jit")
_FORMS = (
    ("^BEGIN$", "BEGIN ISOLATION LEVEL REPEATABLE READ"),
    (
        "^BEGIN IMMEDIATE$",
        "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(hashtext(current_schema), 1)",
    ),
    (r"\bINTEGER\b", "BIGINT"),
    (r"CAST\(envelope AS BLOB\)", "convert_to(envelope, 'UTF8')"),
    (r"\bBLOB\b", "BYTEA"),
    (r"\bTEXT\b", 'TEXT COLLATE "C"'),
    (r" WITHOUT ROWID| NOT INDEXED|(?<= )\+(?=[a-z])", ""),  # hints for SQLite's planner
    (r"IN (\(SELECT (?:value|CAST\(value AS BIGINT\)) FROM json_each\(\?\)\))", r"= ANY(ARRAY\1)"),
    (r"json_each\(\?\)", "json_array_elements_text(CAST(? AS json))"),
    (r"json_extract\(envelope, '\$\.time'\)", "CAST(substring(envelope FROM '\"time\":([0-9]+)') AS BIGINT)"),
    (r"json_group_array\(json_array\((.*?)\)\)", r"coalesce(CAST(json_agg(json_build_array(\1)) AS text), '[]')"),
    (r"zeroblob\(length\(\w+\)\)", "''"),
)


class Translated:
    """It connects again when it is next used outside a transaction."""

    def __init__(self, place: Postgres, timeout: int) -> None:
        try:
            if not place.url.startswith(("postgresql://", "postgres://")):
                raise psycopg.ProgrammingError
            self._given: dict[str, Any] = _USUAL | conninfo_to_dict(place.url)
        except psycopg.Error:
            raise Problem(f"database: this is no PostgreSQL URL; write it as in {_EXAMPLE}") from None
        self._place, self._timeout, self._has_begun = place, timeout, False
        with _as_sqlite():
            self._db = self._connect()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: Any, trace: Any) -> None:
        try:
            if kind is None and self._has_begun:
                self.execute("COMMIT")
        finally:
            self.rollback()

    def execute(self, statement: str, values: Sequence[Any] = (), /) -> psycopg.RawCursor[Any]:
        with _as_sqlite():
            try:
                cursor = self._execute(statement, values)
            except psycopg.OperationalError:
                if self._has_begun or not self._db.closed:
                    raise
                self._db = self._connect()
                cursor = self._execute(statement, values)  # outside a transaction, each may be done twice
        self._has_begun = self._db.info.transaction_status != TransactionStatus.IDLE
        return cursor

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]], /) -> None:
        with _as_sqlite():
            psycopg.RawCursor(self._db).executemany(_translated(statement), list(rows))

    def rollback(self) -> None:
        self._has_begun = False
        with contextlib.suppress(psycopg.Error):  # a connection that is lost has been rolled back
            self._db.rollback()

    def close(self) -> None:
        self._db.close()

    def _execute(self, statement: str, values: Sequence[Any]) -> psycopg.RawCursor[Any]:
        # PostgreSQL's text holds no NUL, so nothing that is stored can match one.
        plain = [one.replace("\0", "\ufffd") if type(one) is str else one for one in values]
        return psycopg.RawCursor(self._db).execute(_translated(statement), plain or None)

    def _connect(self) -> psycopg.Connection[Any]:
        path = self._place.password_file
        secret: dict[str, Any] = {"password": read_token("database_password_file", path)} if path else {}
        db = psycopg.connect(autocommit=True, **self._given | secret)
        # Each statement is written for an index. The planner would rather scan a young table, and keep that plan.
        db.execute("; ".join(f"SET {way} = off" for way in _NOT_BY_INDEX))
        db.execute("SET max_parallel_workers_per_gather = 0")
        db.execute("SELECT set_config('idle_in_transaction_session_timeout', %s, false)", (f"{self._timeout}s",))
        if db.execute("SHOW synchronous_commit").fetchone() == ("off",):
            db.execute("SET synchronous_commit = on")
        return db


@functools.lru_cache(2048)
def _translated(statement: str) -> bytes:
    for form, instead in _FORMS:
        statement = re.sub(form, instead, statement)
    numbers = itertools.count(1)
    return re.sub(r"\?(\d*)", lambda mark: f"${mark[1] or next(numbers)}", statement).encode()


@contextlib.contextmanager
def _as_sqlite() -> Iterator[None]:
    """Only the first line of a message is kept, since the rest may quote a row."""
    try:
        yield
    except psycopg.Error as error:
        is_of_data = isinstance(error, psycopg.DataError | psycopg.IntegrityError)
        kind = sqlite3.DataError if is_of_data else sqlite3.OperationalError
        raise kind((error.diag.message_primary or str(error)).partition("\n")[0]) from None
