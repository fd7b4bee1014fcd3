"""Inserts many rows with few statements.

Python gives up the interpreter lock for each step of a statement, and a thread can wait milliseconds to get it back
from a busy event loop. `executemany` takes a step for each row; one statement with many rows takes one.
"""

import functools
import itertools
from collections.abc import Sequence

from readback_proxy.ledger.storage.chain import Row
from readback_proxy.ledger.storage.database import Connection

_MAX_ROWS = 64


def insert(db: Connection, statement: str, rows: Sequence[Row]) -> None:
    """Run a statement in which `VALUES {}` stands for the rows."""
    for start in range(0, len(rows), _MAX_ROWS):
        some = rows[start : start + _MAX_ROWS]
        db.execute(_expanded(statement, len(some[0]), len(some)), tuple(itertools.chain.from_iterable(some)))


@functools.cache
def _expanded(statement: str, columns: int, rows: int) -> str:
    return statement.format(",".join([f"({','.join('?' * columns)})"] * rows))
