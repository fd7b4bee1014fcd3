"""Writes and findings as the API and the commands show them. These shapes are public."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any, TypeVar

from readback_proxy.ledger.queries import agents
from readback_proxy.ledger.storage.reader import Reader
from readback_rules import events
from readback_rules.events import Entry, Event
from readback_rules.fhir import bodies, formats
from readback_rules.fhir.values import iso
from readback_rules.findings import ranking

E = TypeVar("E", bound=Event)
Item = dict[str, Any]

GONE = "(erased)"
_MAX_SENTENCES = 10


def writes(reader: Reader, ids: Sequence[str]) -> list[Item]:
    stories = _by_subject(reader, ids)
    return _with_agents(reader, [(write, _write(write, stories[write])) for write in ids if stories[write]])


def findings(reader: Reader, ids: Sequence[str]) -> list[Item]:
    stories, states = _by_subject(reader, ids), reader.states(ids)
    found = [
        (raised.write, _finding(name, stories[name], *states[name]))
        for name in ids
        if name in states and (raised := _last(stories[name][::-1], events.Raised))
    ]
    return _with_agents(reader, found)


def causes(reader: Reader, states: Collection[str]) -> list[Item]:
    """Findings in some states, grouped by cause, the most dangerous first."""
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


def story(reader: Reader, write: str) -> Item | None:
    """One write with all that the ledger holds of it."""
    entries = reader.about({write, events.exchange_of(write)}, ("detail", "body"))
    own = [entry for entry in entries if entry.event.subject == write]
    if not _last(own, events.Intended) and not _last(own, events.Judged):
        return None
    requested, answered = _last(entries, events.Requested), _last(entries, events.Answered)
    earlier, judged = _last(own, events.ReadEarlier), _standing(own)
    item: Item = _with_agents(reader, [(write, _write(write, own))])[0] | {
        "task": None,
        "request": None,
        "answer": None,
    }
    if requested and (asked := requested.detail):
        body = _body(requested.body, asked.headers, asked.headers.get("content-encoding", ""))
        item["request"] = {"method": requested.method, "target": asked.target, "headers": asked.headers, "body": body}
        item["task"] = asked.task
    if answered:
        headers = answered.detail.headers if answered.detail else {}
        item["answer"] = {
            "status": answered.status,
            "handed": answered.handed,
            "failure": answered.failure,
            "hold": None,
            "job": None,
            "headers": headers,
            "body": _body(answered.body, headers),
        }
        if finished := _last(entries, events.Finished):
            result = finished.detail.headers if finished.detail else {}
            item["answer"]["job"] = {"status": finished.status, "headers": result, "body": _body(finished.body, {})}
        if handed := _last(entries, events.Handed):
            instead = {"outcome": handed.outcome, "seconds": handed.seconds, "body": _body(handed.body, {})}
            item["answer"].update(handed=handed.status, hold=instead | {"corrected": write in handed.corrected})
    verdicts = [entry for entry in own if isinstance(entry.event, events.Judged)]
    return item | {
        "verdicts": [{"time": iso(entry.time), "verdict": getattr(entry.event, "verdict", None)} for entry in verdicts],
        "earlier": earlier and _body(earlier.body, {}),
        "stored": judged and _body(judged.body, {}),
        "findings": findings(reader, reader.findings_of(write)),
    }


def _with_agents(reader: Reader, found: list[tuple[str, Item]]) -> list[Item]:
    """Each item comes with the write, call or claim whose sender it names."""
    labels = {subject: (item["agent"] or "", item["agent_version"] or "") for subject, item in found}
    given = agents.as_given(reader, labels)
    return [item | agents.fields(labels[subject], given[subject]) for subject, item in found]


def _by_subject(reader: Reader, ids: Collection[str]) -> dict[str, list[Entry]]:
    stories = defaultdict(list)
    for entry in reader.about(ids):
        stories[entry.event.subject].append(entry)
    return stories


def _last(entries: list[Entry], kind: type[E]) -> E | None:
    return next((entry.event for entry in reversed(entries) if isinstance(entry.event, kind)), None)


def _standing(entries: list[Entry]) -> events.Judged | None:
    """A sidecar's own verdict goes before one that a hub presumed, whichever came first."""
    verdicts = [entry.event for entry in reversed(entries) if isinstance(entry.event, events.Judged)]
    return min(verdicts, key=lambda one: one.presumed, default=None)


def _write(write: str, entries: list[Entry]) -> Item:
    intended, judged = _last(entries, events.Intended), _standing(entries)
    known, joined = intended or judged, _last(entries, events.Joined)
    sent, found = intended and intended.detail, judged and judged.detail
    patients = (*(found.patients if found else ()), *(sent.patients if sent else ()))
    return {
        "id": write,
        "time": iso(entries[0].time),
        "run": joined.detail.run if joined and joined.detail else sent.run if sent else None,
        "agent": (known and known.agent) or None,
        "agent_version": (known and known.agent_version) or None,
        "action": known and known.action,
        "resource_type": sent.resource_type if sent else known and known.resource_type,
        "resource_id": (found and found.resource_id) or (sent and sent.resource_id),
        "patient": patients[0] if patients else None,
        "description": (found and found.description) or (sent and sent.description) or GONE,
        "repeats": intended and intended.repeats,
        "told": judged and judged.told,
        "verdict": judged.verdict if judged else "pending",
        "reason": (found and found.reason) or None,
        "differences": found.differences if found else [],
    }


def _finding(finding: str, entries: list[Entry], state: str, urgency: str) -> Item:
    raised = [entry.event for entry in entries if isinstance(entry.event, events.Raised)]
    details = [event.detail for event in raised if event.detail]
    summary = " ".join(dict.fromkeys(detail.summary for detail in details[:_MAX_SENTENCES]))
    if details and raised[0].kind == "duplicate_order":
        summary = details[-1].summary  # which counts the earlier ones
    elif len(details) > _MAX_SENTENCES:
        summary += f" The same goes for {len(details) - _MAX_SENTENCES} more."
    history = [
        _step(entry, event) for entry in entries if isinstance(event := entry.event, events.Cleared | events.Reviewed)
    ]
    return {
        "id": finding,
        "time": iso(entries[0].time),
        "run": details[0].run if details else None,
        "agent": raised[0].agent or None,
        "agent_version": raised[0].agent_version or None,
        "patient": next((patient for detail in details for patient in detail.patients), None),
        "kind": raised[0].kind,
        "severity": raised[0].severity,
        "layer": raised[0].layer,
        "summary": summary or GONE,
        "cause": raised[0].cause,
        "cause_summary": details[0].cause if details else GONE,
        "urgency": urgency,
        "suppressed_by": raised[-1].suppressed_by,
        "writes": list(
            dict.fromkeys(write for event in raised if event.kind != "drill" for write in _writes_of(event))
        ),
        "run_id": events.exchange_of(raised[0].write)
        if raised[0].about is not None and not raised[0].is_filed_by_name
        else None,
        "repeats": raised[0].repeats,
        "state": state,
        "reached_patient": next(filter(None, (step["reached_patient"] for step in reversed(history))), None),
        "history": history,
    }


def _writes_of(raised: events.Raised) -> tuple[str, ...]:
    return (raised.write,) if raised.about is None else raised.about


def _step(entry: Entry, event: events.Cleared | events.Reviewed) -> Item:
    why = event.detail or events.ReasonDetail(reason=GONE, by=GONE if isinstance(event, events.Reviewed) else "")
    return {
        "time": iso(entry.time),
        "state": event.state,
        "by": why.by or None,  # nobody, where the record changed
        "token": why.token or None,
        "reason": why.reason,
        "reached_patient": event.reached_patient if isinstance(event, events.Reviewed) else None,
    }


def _body(body: bytes | None, headers: dict[str, str], content_encoding: str = "") -> Any:
    """As JSON where it is JSON or FHIR XML, and as text otherwise."""
    if not body:
        return None
    try:
        body = bodies.decompress(body, content_encoding)
        return formats.parse(body, headers.get("content-type", ""))
    except bodies.Unreadable:
        return body.decode(errors="backslashreplace")
