"""Reads what trace viewers are told of the runs that some events touch. Everything here blocks.

It reads the ledger as it is now, and not as it was at those events, so their order does not matter. A run is all that
shares a name. Names are reused, so an hour's pause ends it.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from readback_proxy.ledger.queries.run_steps import MAX_PAUSE
from readback_proxy.ledger.storage.chain import time_of_id
from readback_proxy.ledger.storage.dialect import json_list
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.schema import RARE_TYPES
from readback_rules import events
from readback_rules.events import Entry, exchange_of
from readback_rules.findings import marks
from readback_rules.findings.marks import Mark, RunFinding, TracedRun

MAX_ROWS = 1000  # of each table, before a part and after it; a longer run counts as unchecked

_TIME = "(SELECT max({time}) FROM events WHERE subject = {table}.id)"
# For each table: a row's subject; its latest time, if that matters; whether it is pending; whether it is unchecked.
_COLUMNS = {
    "writes": "id, 0, open = 1, verdict = 'unverifiable'",
    "runs": f"id, {_TIME}, open = 1, FALSE",
    "orders": "id, 0, outcome = 'unsigned', outcome = 'unknown' AND first_outcome = 'unsigned'",
    "findings": f"(SELECT min(write) FROM finding_writes WHERE finding = findings.id), {_TIME}, FALSE, FALSE",
}


class _Row(NamedTuple):
    start: float
    end: float
    table: str
    subject: str
    is_pending: bool
    is_unchecked: bool


def marks_of(reader: Reader, entries: Sequence[Entry]) -> list[Mark]:
    found: dict[str, Mark] = {}
    done: set[str] = set()
    erased = _erased_pages(reader)
    for part in _touched(reader, entries):
        if part not in done:
            run = _run_of(reader, part, erased)
            done |= run.pages.keys()
            found |= {mark.id: mark for mark in marks.marks(run)}
    return list(found.values())


def _erased_pages(reader: Reader) -> list[float]:
    """Return when the critical findings of the latest erasures were raised. Nothing says any more whose they were."""
    latest = f"SELECT position FROM events WHERE {RARE_TYPES} AND type = 'erased' ORDER BY position DESC LIMIT 100"
    erasures = (entry.event for entry in reader.at(reader.column(latest, ()), ()))
    subjects = [one for event in erasures if isinstance(event, events.Erased) for one in event.subjects]
    raised = f"""SELECT (SELECT {reader.sql.event_time} FROM events WHERE position = findings.position) / 1000000
        FROM findings WHERE id {reader.sql.in_list} AND severity = 'critical' AND run IS NULL"""
    return reader.column(raised, (json_list(subjects),)) if subjects else []


def _touched(reader: Reader, entries: Sequence[Entry]) -> list[str]:
    of_findings = (events.Raised, events.Cleared, events.Reviewed)
    findings = json_list({entry.event.subject for entry in entries if isinstance(entry.event, of_findings)})
    subjects = [entry.event.subject for entry in entries if not isinstance(entry.event, of_findings)]
    for table in ("finding_writes", "finding_links"):
        subjects += reader.column(f"SELECT write FROM {table} WHERE finding {reader.sql.in_list}", (findings,))
    calls = _calls_of_orders(reader, subjects)
    return list(dict.fromkeys(exchange_of(calls.get(subject, subject)) for subject in subjects))


def _calls_of_orders(reader: Reader, subjects: Collection[str]) -> dict[str, str]:
    """Return the call that placed each of these, if it is a tool's order."""
    of_tools = f"SELECT position FROM orders WHERE source = 'tool' AND id {reader.sql.in_list}"
    begun = (entry.event for entry in reader.at(reader.column(of_tools, (json_list(subjects),)), ()))
    return {event.subject: event.through for event in begun if isinstance(event, events.Ordered)}


def _run_of(reader: Reader, part: str, erased: list[float]) -> TracedRun:
    """What is pending is read before the findings, since a check ends only after it has raised its own."""
    name, position = _place(reader, part)
    if name is None:
        own = (_rows(reader, table, "id >= ? AND id < ?", (part, f"{part}/")) for table in _COLUMNS)
        rows = [row for some in own for row in some]
    else:
        rows = _around(_named(reader, name, position, _COLUMNS), part)
    conversations = {row.subject for row in rows if row.table == "runs"}
    exchanges = {exchange_of(row.subject) for row in rows if row.table == "writes"}
    said = [entry for conversation in conversations for entry in reader.exchange(conversation, ("detail",))]
    # A conversation may take the name of its writes. What was filed under its first name stays there.
    names = {entry.event.detail.run for entry in said if isinstance(entry.event.detail, events.RunDetail)}
    for former in set(map(reader.index, names)) - {name}:
        rows = _around([*rows, *_named(reader, former, position, ("orders", "findings"))], part)

    run = TracedRun({part: ""} | {exchange_of(row.subject): "" for row in rows})
    run.pages |= {exchange_of(row.subject): f"/writes/{row.subject}" for row in rows[::-1] if row.table == "writes"}
    run.pages |= {conversation: f"/runs/{conversation}" for conversation in conversations}
    run.is_pending, run.is_unchecked = any(row.is_pending for row in rows), any(row.is_unchecked for row in rows)
    if name and rows:  # an erased finding of that time may have been this run's
        run.is_unchecked |= any(rows[0].start - MAX_PAUSE < at < rows[-1].start + MAX_PAUSE for at in erased)
    of_exchanges = f"subject {reader.sql.in_list} AND {reader.sql.skip_index}type = 'requested'"
    requests = reader.at(reader.column(f"SELECT position FROM events WHERE {of_exchanges}", (json_list(exchanges),)))
    _add_events(run, sorted([*said, *requests], key=lambda entry: entry.position))
    run.findings = _findings(reader, run.pages)
    return run


def _place(reader: Reader, part: str) -> tuple[bytes | None, int]:
    """Return the hash of the name of a part's run, and the part's position."""
    places = [f"SELECT run, position FROM {table} WHERE id >= ?1 AND id < ?2" for table in ("writes", "runs", "orders")]
    places.append("SELECT run, position FROM finding_writes JOIN findings ON id = finding WHERE write = ?1")
    named = f"SELECT * FROM ({' UNION ALL '.join(places)}) AS places WHERE run IS NOT NULL ORDER BY position LIMIT 1"
    return next(((bytes(name), position) for name, position in reader.rows(named, (part, f"{part}/"))), (None, 0))


def _named(reader: Reader, name: bytes, position: int, tables: Collection[str]) -> list[_Row]:
    sides = ("position < ? ORDER BY position DESC", "position >= ? ORDER BY position")
    pages = (_rows(reader, table, f"run = ? AND {side}", (name, position)) for table in tables for side in sides)
    return [row for page in pages for row in page]


def _rows(reader: Reader, table: str, where: str, values: Sequence[object]) -> list[_Row]:
    """The last row of a page that leaves some out is unchecked, and so is a run that reaches it."""
    columns = _COLUMNS[table].format(time=reader.sql.event_time, table=table)
    found: list[_Row] = []
    for subject, last, is_pending, is_unchecked in reader.rows(
        f"SELECT {columns} FROM {table} WHERE {where} LIMIT {MAX_ROWS + 1}", values
    ):
        # The subject of a rule that was not judged is a finding's id, which reads as a time in the far future.
        start = min(time_of_id(subject), last / 1e6) if last else time_of_id(subject)
        end = (math.inf if is_pending else last / 1e6) if table == "runs" else start
        found.append(_Row(start, end, table, subject, bool(is_pending), bool(is_unchecked) or len(found) == MAX_ROWS))
    return found


def _around(rows: list[_Row], part: str) -> list[_Row]:
    """Return the rows that no long pause separates from a part."""
    together: list[_Row] = []
    end = -math.inf
    for row in sorted(rows):
        if row.start > end + MAX_PAUSE:
            if any(exchange_of(one.subject) == part for one in together):
                break
            together = []
        together.append(row)
        end = max(end, row.end)
    return together


def _add_events(run: TracedRun, entries: list[Entry]) -> None:
    weights: dict[str, events.Weight] = {}
    referred: dict[str, events.Weight] = {}
    for entry in entries:
        event, detail, traceparent = entry.event, entry.event.detail, None
        if isinstance(detail, events.RequestDetail):
            traceparent = detail.headers.get("traceparent")
        elif isinstance(detail, events.CallDetail | events.ClaimsDetail):
            traceparent = detail.traceparent
        elif isinstance(event, events.Weighed):
            weights[event.subject] = event.weight
        elif isinstance(event, events.Referred):
            referred |= event.weights
        if span := marks.agent_span(traceparent, entry.time):
            run.spans.setdefault(event.subject, span)
    run.is_unchecked |= "in_doubt" in weights.values()
    # A sidecar closes its run before the hub has had the last word on what it doubted.
    run.is_pending |= any(weight != "borne_out" and subject not in weights for subject, weight in referred.items())


def _findings(reader: Reader, parts: Collection[str]) -> list[RunFinding]:
    """A call and its write may bear different names, so each also answers for the other's findings."""
    sql = reader.sql
    within = f"{sql.list_table} JOIN {{}} ON write >= value AND write < value || '/'"
    linked = reader.column(f"SELECT finding FROM {within.format('finding_links')}", (json_list(parts),))
    own = reader.findings_in(parts)
    about = defaultdict(list)
    links = f"SELECT finding, write FROM finding_links WHERE finding {sql.in_list} ORDER BY write"
    for finding, write in reader.rows(links, (json_list({*linked, *(row[1] for row in own)}),)):
        about[finding].append(write)
    own += reader.findings_in({exchange_of(write) for writes in about.values() for write in writes} - set(parts))
    pairs = {(finding, subject) for subject, finding, *_ in own}
    calls = _calls_of_orders(reader, [subject for _, subject in pairs])
    rows = f"""SELECT id, write, kind, severity, layer, agent, agent_version,
        CASE WHEN state = 'retracted' THEN state ELSE coalesce(cleared, state) END,
        cleared IS NOT NULL AND coalesce(review, '') NOT IN ('resolved', 'retracted'),
        (SELECT {sql.event_time} FROM events WHERE position = findings.position) / 1000000
        FROM findings JOIN finding_writes ON finding = id WHERE id {sql.in_list}"""
    found = reader.rows(rows, (json_list({*linked, *(finding for finding, _ in pairs)}),))
    return [
        RunFinding._make([*row, (calls[row[1]],) if row[1] in calls else tuple(about[row[0]])])
        for row in found
        if row[0] in linked or (row[0], row[1]) in pairs
    ]
