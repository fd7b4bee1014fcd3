"""The queries behind the console's pages. None reads more of a large ledger than it shows. Everything here blocks."""

import time
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import msgspec

from readback_proxy.ledger.queries import order_figures, views
from readback_proxy.ledger.storage.projections import DAY
from readback_proxy.ledger.storage.reader import Reader
from readback_rules import events
from readback_rules.events import Entry, Severity, Urgency
from readback_rules.findings import ranking
from readback_rules.findings.suppressions import Suppression
from readback_rules.stats import scorecards
from readback_rules.stats.scorecards import DailyCount, Reviews

Equal = Sequence[tuple[str, str]]  # columns of the findings' projection, and their values

_RECENT_RUNS = 5000
_MAX_SUPPRESSIONS = 1000


class Cause(NamedTuple):
    id: str
    severity: Severity
    urgency: Urgency
    states: Counter[str]


def causes(reader: Reader, states: Collection[str], equal: Equal) -> list[Cause]:
    """Return the causes, the most dangerous first. Of equally dangerous ones, those with open findings lead."""
    where, values = _where(states, equal)
    columns, found = "cause, severity, urgency, state", dict[str, Cause]()
    for cause, severity, urgency, state, count in reader.rows(
        f"SELECT {columns}, count(*) FROM findings WHERE {where} GROUP BY {columns}", values
    ):
        known = found.setdefault(cause, Cause(cause, severity, urgency, Counter()))
        known.states[state] += count
        # urgencies sort by name, the most urgent first
        found[cause] = known._replace(urgency=min(known.urgency, urgency))
    return sorted(
        found.values(),
        key=lambda one: (*ranking.rank(one.severity, one.urgency), not one.states["open"], -one.states.total()),
    )


def findings(reader: Reader, states: Collection[str], equal: Equal, limit: int, offset: int = 0) -> list[str]:
    where, values = _where(states, equal)
    ranked = f"SELECT id FROM findings WHERE {where} ORDER BY urgency, state != 'open', position DESC LIMIT ? OFFSET ?"
    return reader.column(ranked, (*values, limit, offset))


def most_urgent(reader: Reader, finding: str) -> str | None:
    """Return the most urgent write or order that a finding is not cleared for, and of several such the latest."""
    raised = views.of_type(reader.about([finding], ()), events.Raised)
    cleared = set(
        reader.column("SELECT write FROM finding_writes WHERE finding = ? AND cleared IS NOT NULL", (finding,))
    )
    raised.reverse()
    for event in sorted(raised, key=lambda one: (one.write in cleared, one.urgency)):
        if about := (event.write,) if event.is_of_order else views.writes_of(event):
            return about[-1]
    return None


def patients(reader: Reader, subject: str) -> list[str]:
    """Return the patients of any subject. If an order went to the wrong one, the intended is first."""
    details = (entry.event.detail for entry in reader.about([subject]))
    return list(dict.fromkeys(patient for detail in details if detail for patient in detail.patients))


def oldest_followed_order(reader: Reader, now: float) -> list[str]:
    """Return one id, or none. An overdue order does not count, since its sidecar may be gone for good."""
    return reader.column("SELECT id FROM orders WHERE due > ? ORDER BY position + 0 LIMIT 1", (int(now * 1000),))


def paging(reader: Reader) -> int:
    """Count the critical findings that nobody has acknowledged."""
    return reader.number("SELECT count(*) FROM findings WHERE state = 'open' AND severity = 'critical'")


def agents(reader: Reader) -> list[str]:
    return reader.column("SELECT DISTINCT agent FROM tallies WHERE agent != '' ORDER BY 1 LIMIT 100")


def report(reader: Reader, first: int, last: int) -> scorecards.Report:
    """Return the scorecards from day `first` to day `last`. Days count from 1970, in UTC."""
    counted = reader.rows(
        "SELECT agent, agent_version, day, what, count FROM tallies WHERE day BETWEEN ? AND ?", (first, last)
    )
    columns = "agent, agent_version, day, kind, state, review, reached"
    critical = "severity = 'critical' AND kind != 'drill' AND day BETWEEN ? AND ?"
    reviews = reader.rows(
        f"SELECT {columns}, count(*) FROM findings WHERE {critical} GROUP BY {columns}", (first, last)
    )
    orders = order_figures.of_period(reader, first * DAY, (last + 1) * DAY, time.time())
    tallies = (DailyCount(*row) for row in counted)
    return scorecards.report(tallies, (Reviews(*row) for row in reviews), orders, first, last)


def rerun_tasks(reader: Reader, limit: int) -> list[tuple[str, int]]:
    """For each recent task with several runs, return the subject of an event that names it, and how many runs."""
    recent = f"SELECT * FROM task_runs ORDER BY position DESC LIMIT {_RECENT_RUNS}"
    grouped = f"""SELECT count(*) AS many, max(position) AS last FROM ({recent}) AS recent
        GROUP BY task HAVING count(*) > 1 ORDER BY 2 DESC LIMIT ?"""
    named = f"SELECT subject, many FROM ({grouped}) AS g JOIN task_runs ON position = last ORDER BY last DESC"
    return reader.rows(named, (limit,))


def runs_of_task(reader: Reader, task: str, limit: int) -> list[str]:
    """For each of a task's latest runs, oldest first, return the subject of an event that names the run."""
    latest = "SELECT subject FROM task_runs WHERE task = ? ORDER BY position DESC LIMIT ?"
    return reader.column(latest, (reader.index(task), limit))[::-1]


def suppressions(reader: Reader, now: float) -> list[Entry]:
    """Return the suppressions that were made in the console and are still in force."""
    last = {entry.event.subject: entry for entry in reader.latest(events.Suppressed.TYPE, _MAX_SUPPRESSIONS)}
    return [
        entry
        for entry in last.values()
        if isinstance(event := entry.event, events.Suppressed) and event.until > now and event.detail
    ]


def suppressions_in(entry: Entry) -> list[Suppression]:
    """Return the suppressions that a `Suppressed` event made."""
    detail = entry.event.detail
    listed = detail.suppressions if isinstance(detail, events.SuppressionDetail) else []
    return [msgspec.convert(fields | {"expires": float(fields["expires"])}, Suppression) for fields in listed]


def last_views(reader: Reader, subjects: Collection[str], limit: int) -> list[Entry]:
    latest = "SELECT position FROM events WHERE subject = ? ORDER BY position + 0 DESC LIMIT ?"
    return reader.at([row[0] for subject in subjects for row in reader.rows(latest, (f"seen-{subject}", limit))])


def _where(states: Collection[str], equal: Equal) -> tuple[str, list[str]]:
    clauses = [f"state IN ({','.join('?' * len(states))})", *(f"{column} = ?" for column, _ in equal)]
    return " AND ".join(clauses), [*states, *(value for _, value in equal)]
