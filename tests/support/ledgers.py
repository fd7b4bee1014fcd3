"""A ledger's file, behind the product's back."""

import contextlib
import hashlib
import sqlite3

from readback_proxy.ledger.storage import schema


def sql(folder, statement, *values):
    with contextlib.closing(sqlite3.connect(folder / schema.FILE, isolation_level=None)) as db:
        db.create_function("sha256", 1, lambda text: hashlib.sha256(text.encode()).hexdigest())
        return db.execute(statement, values).fetchall()
