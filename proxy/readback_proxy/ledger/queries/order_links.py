"""Finds the order that a write or a tool call belongs to. It blocks."""

from collections.abc import Collection

from readback_proxy.ledger.storage.dialect import json_list
from readback_proxy.ledger.storage.reader import Reader
from readback_rules import servers
from readback_rules.events import Called, Intended, Judged, Ordered, exchange_of

_MAX_ORDERS = 200  # of one run


def orders_of(reader: Reader, subjects: Collection[str]) -> dict[str, str]:
    """Return the order that each subject began, or else the one that it repeats or whose resource it wrote to."""
    found, runs = _begun_by(reader, subjects), set()
    others = [subject for subject in subjects if subject not in found]
    for entry in reader.about(others) if others else ():
        event = entry.event
        if isinstance(event, Called):
            runs.add(exchange_of(event.subject))
        elif isinstance(event, Intended) and event.repeats and _begun_by(reader, [event.repeats]):
            found[event.subject] = event.repeats
        elif isinstance(event, Intended | Judged) and event.detail and event.detail.resource_id:
            # The chart must match too, since another tenant may use the same id for another patient's order.
            charts = {reader.index(f"{event.resource_type} {patient}") for patient in event.detail.patients}
            same = "SELECT id, chart FROM orders WHERE resource = ? ORDER BY position"
            resource = servers.on(servers.of_detail(event.detail), event.detail.resource_id)
            rows = reader.rows(same, (reader.index(resource),))
            if matches := [order for order, chart in rows if chart in charts]:
                found[event.subject] = matches[-1]
    return found | {call: order for run in runs for call, order in _of_calls(reader, run) if call in subjects}


def _of_calls(reader: Reader, run: str) -> list[tuple[str, str]]:
    """Return each of a run's calls that placed or changed an order by another API, with that order."""
    latest = """SELECT orders.id FROM runs JOIN orders USING (run) WHERE runs.id = ? AND source = 'tool'
        ORDER BY orders.position DESC LIMIT ?"""
    events = (entry.event for entry in reader.about(reader.column(latest, (run, _MAX_ORDERS)), ()))
    return [(event.through, event.subject) for event in events if isinstance(event, Ordered)]


def _begun_by(reader: Reader, subjects: Collection[str]) -> dict[str, str]:
    return dict(reader.rows(f"SELECT id, id FROM orders WHERE id {reader.sql.in_list}", (json_list(subjects),)))
