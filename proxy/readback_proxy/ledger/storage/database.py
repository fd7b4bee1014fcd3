"""Where a ledger is, which is a folder or a PostgreSQL database, and what this package needs of a connection."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from readback_proxy.base.errors import Problem, install_advice

ALL = sys.maxsize  # a LIMIT that leaves nothing out


class Rows(Protocol):
    def fetchone(self) -> Any: ...
    def fetchall(self) -> list[Any]: ...
    def __iter__(self) -> Iterator[Any]: ...


class Connection(Protocol):
    """A `sqlite3.Connection`, or one that acts like it. As a context manager, it commits or rolls back."""

    def execute(self, statement: str, values: Sequence[Any] = ..., /) -> Rows: ...
    def executemany(self, statement: str, rows: Iterable[Sequence[Any]], /) -> object: ...
    def rollback(self) -> None: ...
    def close(self) -> None: ...
    def __enter__(self) -> "Connection": ...
    def __exit__(self, kind: Any, error: Any, trace: Any, /) -> bool | None: ...


class Postgres(NamedTuple):
    url: str
    password_file: Path | None = None

    def __repr__(self) -> str:
        return "PostgreSQL"  # the URL may hold a password

    def connect(self, timeout: int = 0) -> Connection:
        """Connect. The server ends the connection if it is idle in a transaction for `timeout` seconds."""
        try:
            from readback_proxy.ledger.storage.postgres import PostgresConnection
        except ImportError as error:
            raise Problem(f"database: it needs the extra `postgres`; {install_advice('postgres')}") from error
        return PostgresConnection(self, timeout)


Home = Path | Postgres


def setting_of(home: Home) -> str:
    return "data_dir" if isinstance(home, Path) else "database"
