"""PostgreSQL behind the interface of `sqlite3`, so that the ledger has one set of statements and of tests.

Parameters are marked with `?`, and errors are raised as `sqlite3`'s. dialect.py has the SQL that differs.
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
_DEFAULT_OPTIONS = {
    "application_name": "readback",
    "client_encoding": "UTF8",
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
_DISABLED_PLANS = ("enable_seqscan", "enable_hashjoin", "enable_mergejoin", "enable_material", "jit")


class PostgresConnection:
    """A connection that, if it is lost, reconnects when it is next used outside a transaction."""

    def __init__(self, database: Postgres, timeout: int) -> None:
        try:
            if not database.url.startswith(("postgresql://", "postgres://")):
                raise psycopg.ProgrammingError
            self._options: dict[str, Any] = _DEFAULT_OPTIONS | conninfo_to_dict(database.url)
        except psycopg.Error:
            raise Problem(f"database: this is no PostgreSQL URL; write it as in {_EXAMPLE}") from None
        self._database, self._timeout, self._in_transaction = database, timeout, False
        with _errors_as_sqlite():
            self._db = self._connect()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: Any, trace: Any) -> None:
        try:
            if kind is None and self._in_transaction:
                self.execute("COMMIT")
        finally:
            self.rollback()

    def execute(self, statement: str, values: Sequence[Any] = (), /) -> psycopg.RawCursor[Any]:
        with _errors_as_sqlite():
            try:
                cursor = self._execute(statement, values)
            except psycopg.OperationalError:
                if self._in_transaction or not self._db.closed:
                    raise
                self._db = self._connect()
                cursor = self._execute(statement, values)  # any statement outside a transaction is safe to repeat
        self._in_transaction = self._db.info.transaction_status != TransactionStatus.IDLE
        return cursor

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]], /) -> None:
        with _errors_as_sqlite():
            psycopg.RawCursor(self._db).executemany(_with_dollar_parameters(statement), list(rows))

    def rollback(self) -> None:
        self._in_transaction = False
        with contextlib.suppress(psycopg.Error):  # the server rolls back a lost connection itself
            self._db.rollback()

    def close(self) -> None:
        self._db.close()

    def _execute(self, statement: str, values: Sequence[Any]) -> psycopg.RawCursor[Any]:
        # PostgreSQL's text holds no NUL, so nothing that is stored can match one.
        plain = [one.replace("\0", "\ufffd") if type(one) is str else one for one in values]
        return psycopg.RawCursor(self._db).execute(_with_dollar_parameters(statement), plain or None)

    def _connect(self) -> psycopg.Connection[Any]:
        path = self._database.password_file
        secret: dict[str, Any] = {"password": read_token("database_password_file", path)} if path else {}
        db = psycopg.connect(autocommit=True, **self._options | secret)
        # Each statement is written for an index. The planner would rather scan a young table, and keep that plan.
        db.execute("; ".join(f"SET {plan} = off" for plan in _DISABLED_PLANS))
        db.execute("SET max_parallel_workers_per_gather = 0")
        db.execute("SELECT set_config('idle_in_transaction_session_timeout', %s, false)", (f"{self._timeout}s",))
        if db.execute("SHOW synchronous_commit").fetchone() == ("off",):
            db.execute("SET synchronous_commit = on")
        return db


@functools.lru_cache(2048)
def _with_dollar_parameters(statement: str) -> bytes:
    """Turn SQLite's `?` and `?1` into PostgreSQL's `$1`."""
    numbers = itertools.count(1)
    return re.sub(r"\?(\d*)", lambda mark: f"${mark[1] or next(numbers)}", statement).encode()


@contextlib.contextmanager
def _errors_as_sqlite() -> Iterator[None]:
    """Raise psycopg's errors as sqlite3's, with only their first line, since the rest may quote a row."""
    try:
        yield
    except psycopg.Error as error:
        is_bad_data = isinstance(error, psycopg.DataError | psycopg.IntegrityError)
        kind = sqlite3.DataError if is_bad_data else sqlite3.OperationalError
        raise kind((error.diag.message_primary or str(error)).partition("\n")[0]) from None
