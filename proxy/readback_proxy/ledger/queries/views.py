"""Writes and findings as the API and the commands show them. These JSON shapes are a public interface."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any, TypeVar

from readback_proxy.ledger.queries import agents, order_links
from readback_proxy.ledger.storage.reader import Reader
from readback_rules import events, servers
from readback_rules.events import Entry, Event
from readback_rules.fhir.values import iso
from readback_rules.findings import ranking

E = TypeVar("E", bound=Event)
Item = dict[str, Any]

ERASED_TEXT = "(erased)"
_MAX_SENTENCES = 10


def writes(reader: Reader, ids: Sequence[str]) -> list[Item]:
    entries_of = _by_subject(reader, ids)
    known = [write for write in ids if of_type(entries_of[write], events.Intended, events.Judged)]
    return with_agents(reader, [(write, _write(write, entries_of[write])) for write in known])


def findings(reader: Reader, ids: Sequence[str]) -> list[Item]:
    entries_of, states = _by_subject(reader, ids), reader.states(ids)
    about = {one for entries in entries_of.values() for one in _subjects(of_type(entries, events.Raised))}
    orders = order_links.orders_of(reader, about)
    found = [
        (raised.write, _finding(name, entries_of[name], orders, *states[name]))
        for name in ids
        if name in states and (raised := last(entries_of[name][::-1], events.Raised))
    ]
    return with_agents(reader, found)


def causes(reader: Reader, states: Collection[str]) -> list[Item]:
    """Return the findings in some states, grouped by cause, the most dangerous first."""
    groups: dict[str, list[list[Any]]] = defaultdict(list)
    for cause, *row in reader.causes(states):
        groups[cause].append(row)
    ranked = {cause: min(rows, key=lambda row: (row[1], -row[3])) for cause, rows in groups.items()}
    items = []
    for first in findings(reader, [row[4] for row in ranked.values()]):
        rows, counts = groups[first["cause"]], Counter[str]()
        for state, urgency, count, *_ in rows:
            counts.update({state: count, urgency: count})
        items.append(
            {"id": first["cause"], "summary": first["cause_summary"]}
            | {name: first[name] for name in ("kind", "severity", "layer", "urgency")}
            | {"findings": sum(row[2] for row in rows), "states": {state: counts[state] for state in states}}
            | {"failed_stops": counts["failed_stop"], "high_alert": counts["high_alert"], "first": first}
        )
    return sorted(items, key=lambda item: (*ranking.rank(item["severity"], item["urgency"]), -item["findings"]))


def configurations(reader: Reader, count: int) -> list[Item]:
    return [
        {"time": iso(entry.time), "mode": event.mode, "through": event.through}
        | {"by": detail.by or None, "reason": detail.reason or None, **detail.settings}
        for entry in reader.latest(events.Configured.TYPE, count)
        if isinstance(event := entry.event, events.Configured)
        and (detail := event.detail or events.ConfigurationDetail())
    ]


def with_agents(reader: Reader, found: list[tuple[str, Item]]) -> list[Item]:
    """Fill in each item's agent. An item is paired with the id of the write, call or claim that it sent."""
    labels = {subject: (item["agent"] or "", item["agent_version"] or "") for subject, item in found}
    given = agents.as_given(reader, labels)
    return [item | agents.fields(labels[subject], given[subject]) for subject, item in found]


def _by_subject(reader: Reader, ids: Collection[str]) -> dict[str, list[Entry]]:
    entries_of = defaultdict(list)
    for entry in reader.about(ids):
        entries_of[entry.event.subject].append(entry)
    return entries_of


def of_type(entries: list[Entry], *kinds: type[E]) -> list[E]:
    return [entry.event for entry in entries if isinstance(entry.event, kinds)]


def details(found: Sequence[Event]) -> list[Any]:
    """Return the details of these events, except for those that were erased."""
    return [event.detail for event in found if event.detail]


def last(entries: list[Entry], kind: type[E]) -> E | None:
    return next(reversed(of_type(entries, kind)), None)


def current_verdict(entries: list[Entry]) -> events.Judged | None:
    """Return the latest verdict. A sidecar's own outranks one that a hub presumed, whichever came first."""
    return min(reversed(of_type(entries, events.Judged)), key=lambda one: one.presumed, default=None)


def _write(write: str, entries: list[Entry]) -> Item:
    intended, judged = last(entries, events.Intended), current_verdict(entries)
    known, joined = intended or judged, last(entries, events.Joined)
    # These defaults stand in for a detail that was erased, or whose event has not happened.
    unknown: Any = known and known.resource_type
    sent = (intended and intended.detail) or events.WriteDetail(resource_type=unknown, description="")
    found = (judged and judged.detail) or events.VerdictDetail()
    return {
        "id": write,
        "time": iso(entries[0].time),
        "run": joined.detail.run if joined and joined.detail else sent.run,
        "agent": known and known.agent,
        "agent_version": known and known.agent_version,
        "action": known and known.action,
        "resource_type": sent.resource_type,
        "resource_id": found.resource_id or sent.resource_id,
        "server": sent.server or None,
        "patient": next(iter((*found.patients, *sent.patients)), None),
        "description": found.description or sent.description or ERASED_TEXT,
        "repeats": intended and intended.repeats,
        "told": judged and judged.told,
        "verdict": judged.verdict if judged else "pending",
        "reason": found.reason or None,
        "differences": found.differences,
        "rewrites": judged.rewrites if judged else (),
    }


def _subjects(raised: list[events.Raised]) -> list[str]:
    return [subject for event in raised for subject in (event.write, *(event.about or ()))]


def _finding(finding: str, entries: list[Entry], orders: dict[str, str], state: str, urgency: str) -> Item:
    raised = of_type(entries, events.Raised)
    first, known = raised[0], details(raised)
    history = [
        _history_item(entry, event)
        for entry in entries
        if isinstance(event := entry.event, events.Cleared | events.Reviewed)
    ]
    is_of_conversation = first.about is not None and not first.is_filed_by_name
    its_orders = list(dict.fromkeys(orders[subject] for subject in _subjects(raised) if subject in orders))
    return {
        "id": finding,
        "time": iso(entries[0].time),
        "run": known[0].run if known else None,
        "agent": first.agent,
        "agent_version": first.agent_version,
        "server": next((servers.of_detail(detail) for detail in known), "") or None,
        "patient": next((patient for detail in known for patient in detail.patients), None),
        "kind": first.kind,
        "severity": first.severity,
        "layer": first.layer,
        "summary": _summary(first.kind, [detail.summary for detail in known]) or ERASED_TEXT,
        "cause": first.cause,
        "cause_summary": known[0].cause if known else ERASED_TEXT,
        "urgency": urgency,
        "suppressed_by": raised[-1].suppressed_by,
        "writes": list(dict.fromkeys(write for event in raised for write in writes_of(event))),
        "order": next(iter(its_orders), None),
        "orders": its_orders,
        "is_of_order": first.is_of_order,
        "run_id": events.exchange_of(first.write) if is_of_conversation else None,
        "repeats": first.repeats,
        "state": state,
        "reached_patient": next(filter(None, (step["reached_patient"] for step in reversed(history))), None),
        "history": history,
    }


def _summary(kind: events.Kind, sentences: list[str]) -> str:
    """Join the sentences of a finding, which has one for each time that it was raised."""
    if sentences and kind == "duplicate_order":
        return sentences[-1]  # the last one counts the earlier duplicates
    summary = " ".join(dict.fromkeys(sentences[:_MAX_SENTENCES]))
    if len(sentences) > _MAX_SENTENCES:
        summary += f" The same goes for {len(sentences) - _MAX_SENTENCES} more."
    return summary


def writes_of(raised: events.Raised) -> tuple[str, ...]:
    if raised.kind == "drill":
        return ()
    return (raised.write,) if raised.about is None else raised.about


def _history_item(entry: Entry, event: events.Cleared | events.Reviewed) -> Item:
    why = event.detail or events.ReasonDetail(
        reason=ERASED_TEXT, by=ERASED_TEXT if isinstance(event, events.Reviewed) else ""
    )
    return {
        "time": iso(entry.time),
        "state": event.state,
        "by": why.by or None,  # None if Readback cleared it because the record changed
        "token": why.token or None,
        "reason": why.reason,
        "reached_patient": event.reached_patient if isinstance(event, events.Reviewed) else None,
    }
