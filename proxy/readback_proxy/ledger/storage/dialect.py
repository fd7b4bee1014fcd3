"""The fragments of SQL in which SQLite and PostgreSQL differ. The rest of each statement is valid in both."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path

import msgspec

from readback_proxy.ledger.storage.database import Connection, Home


class Dialect:
    """SQLite's fragments. The `?` in one takes a `json_list`, so that a statement works for any number of values."""

    begin_read = "BEGIN"
    begin_write = "BEGIN IMMEDIATE"
    list_table = "json_each(?)"  # a table whose column `value` holds the list's items
    in_list = f"IN (SELECT value FROM {list_table})"
    in_numbers = f"IN (SELECT CAST(value AS INTEGER) FROM {list_table})"
    event_time = "json_extract(envelope, '$.time')"  # in microseconds
    envelope_bytes = "CAST(envelope AS BLOB)"  # a damaged envelope may not be valid text
    blob_columns = "CAST(salt AS BLOB), key_id, CAST(content AS BLOB)"
    wipe_blob = "salt = zeroblob(length(salt)), content = zeroblob(length(content))"
    envelopes_as_json = "json_group_array(json_array(position, envelope))"
    # These two keep the planner from an index that is slower. The first follows a table, the second precedes a column.
    not_indexed = "NOT INDEXED"
    skip_index = "+"

    def definition(self, statement: str) -> str:
        """Adapt a CREATE statement that is written for SQLite."""
        return statement


class _Postgres(Dialect):
    begin_read = "BEGIN ISOLATION LEVEL REPEATABLE READ"
    # Writers take turns, as in SQLite. So positions are in the order of commits, and a cursor misses no event.
    begin_write = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(hashtext(current_schema), 1)"
    list_table = "json_array_elements_text(CAST(? AS json))"
    in_list = f"= ANY(ARRAY(SELECT value FROM {list_table}))"
    in_numbers = f"= ANY(ARRAY(SELECT CAST(value AS BIGINT) FROM {list_table}))"
    event_time = """CAST(substring(envelope FROM '"time":([0-9]+)') AS BIGINT)"""
    envelope_bytes = "convert_to(envelope, 'UTF8')"
    blob_columns = "salt, key_id, content"
    wipe_blob = "salt = '', content = ''"
    envelopes_as_json = "coalesce(CAST(json_agg(json_build_array(position, envelope)) AS text), '[]')"
    not_indexed = skip_index = ""

    def definition(self, statement: str) -> str:
        typed = statement.replace("INTEGER", "BIGINT").replace("BLOB", "BYTEA").replace("TEXT", 'TEXT COLLATE "C"')
        return typed.removesuffix(" WITHOUT ROWID")


def dialect_of(ledger: Home | Connection) -> Dialect:
    return Dialect() if isinstance(ledger, Path | sqlite3.Connection) else _Postgres()


def json_list(values: Iterable[str | int]) -> str:
    return msgspec.json.encode(list(values)).decode()
