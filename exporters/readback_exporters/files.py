"""Verdicts, outcomes and findings as JSON Lines or CSV, a row for each event. They hold patient data."""

import asyncio
import codecs
import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from readback_exporters.sinks import Sink, Undelivered
from readback_rules.events import Cleared, Entry, Event, Judged, Ordered, OrderRead, Raised, Reviewed
from readback_rules.fhir.bodies import dump
from readback_rules.fhir.values import iso

TYPES = (Judged.TYPE, Ordered.TYPE, OrderRead.TYPE, Raised.TYPE, Cleared.TYPE, Reviewed.TYPE)

_FACTS = ("agent", "agent_version", "action", "resource_type", "verdict", "revises", "kind", "severity", "layer",
          "cause", "urgency", "state", "reached_patient")  # fmt: skip
_DETAILS = ("run", "resource_id", "summary", "reason", "by", "differences")
COLUMNS = ("id", "time", "event", "write", "finding", *_FACTS, "patient", *_DETAILS, "order", "source", "outcome")
CSV_HEAD = codecs.BOM_UTF8 + ",".join(COLUMNS).encode() + b"\r\n"  # without a BOM, Excel garbles accents

# Text that a spreadsheet would run as a formula. One that expects another separator starts a new cell after any of
# these separators, even inside quotes.
_FORMULA = re.compile(r"""(^|[;,\t\r\n])([\s"]*+[=+\-@＝＋－＠])""")  # noqa: RUF001


def row(entry: Entry) -> dict[str, Any]:
    event, detail = entry.event, entry.event.detail
    write, finding, order = _ids(event)
    found = {
        "id": entry.id,
        "time": iso(entry.time),
        "event": event.TYPE,
        "write": write,
        "finding": finding,
        **{name: getattr(event, name, None) for name in _FACTS},
        "patient": next(iter(detail.patients), None) if detail else None,
        **{name: getattr(detail, name, None) for name in _DETAILS},
        "order": order,
        **{name: getattr(event, name, None) for name in ("source", "outcome")},
    }
    if isinstance(event, Raised):
        found["state"] = "suppressed" if event.suppressed_by else "open"
    return {name: value or None for name, value in found.items()}


def _ids(event: Event) -> tuple[str | None, str | None, str | None]:
    """Return the write, the finding and the order that a row is about."""
    if isinstance(event, Judged):
        return event.subject, None, None
    if isinstance(event, Ordered):
        return (event.through or event.subject) if event.source == "fhir" else None, None, event.subject
    if isinstance(event, OrderRead):
        return None, None, event.subject
    write = getattr(event, "write", None)
    return write, event.subject, write if isinstance(event, Raised) and event.is_of_order else None


def as_jsonl(entries: Iterable[Entry]) -> bytes:
    return b"".join(dump(row(entry)) + b"\n" for entry in entries)


def as_csv(entries: Iterable[Entry], columns: Sequence[str] = COLUMNS) -> bytes:
    out = io.StringIO()
    csv.writer(out).writerows([_cell(cells[name]) for name in columns] for cells in map(row, entries))
    return out.getvalue().encode(errors="replace")


def _cell(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else dump(value).decode()
    return _FORMULA.sub(r"\1'\2", text.replace("\0", ""))


class FileSink(Sink):
    """Appends to a file. The file is reopened for each batch, so it can be rotated at any time."""

    blobs, batch = ("detail",), 1000

    def __init__(
        self, name: str, path: Path, encoder: Callable[[Sequence[Entry]], bytes], types: tuple[str, ...]
    ) -> None:
        self.name, self.types, self._path, self._encoder = name, types, path, encoder

    async def send(self, entries: Sequence[Entry]) -> None:
        try:
            await asyncio.to_thread(self._append, entries)
        except OSError as error:
            raise Undelivered(f"the file cannot be written: {error.strerror}") from error

    def _encode(self, entries: Sequence[Entry], file: int) -> bytes:
        return self._encoder(entries)

    def _append(self, entries: Sequence[Entry]) -> None:
        with open(self._path, "a+b", 0, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            size = file.seek(0, os.SEEK_END)
            prefix = b""
            if size and os.pread(file.fileno(), 1, size - 1) != b"\n":  # a crash cut the last row short
                prefix = b"\n"
            rest = memoryview(prefix + self._encode(entries, file.fileno()))
            try:
                while rest:
                    rest = rest[file.write(rest) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(size)
                raise


class CsvSink(FileSink):
    def __init__(self, path: Path) -> None:
        super().__init__("csv_file", path, as_csv, TYPES)

    def _encode(self, entries: Sequence[Entry], file: int) -> bytes:
        """A file that an earlier release began keeps its columns, since many readers refuse a longer row."""
        if not (start := os.pread(file, len(CSV_HEAD), 0)):
            return CSV_HEAD + as_csv(entries)
        head, is_whole, _ = start.partition(b"\r\n")
        is_ours = is_whole and CSV_HEAD.startswith(head)
        return as_csv(entries, COLUMNS[: head.count(b",") + 1] if is_ours else COLUMNS)
