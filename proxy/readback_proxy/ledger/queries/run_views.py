"""Runs as the API and the commands show them. These JSON shapes are a public interface."""

from collections.abc import Sequence

from readback_proxy.ledger.queries import agents, order_views, views
from readback_proxy.ledger.queries.views import ERASED_TEXT, Item, of_type
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_rules import events
from readback_rules.conversation.messages import parsed
from readback_rules.events import Entry
from readback_rules.fhir.values import iso


def runs(reader: Reader, ids: Sequence[str]) -> list[Item]:
    return [item for run in ids if (item := _run(run, reader.exchange(run, ("detail",))))]


def run_in_full(reader: Reader, run: str) -> Item | None:
    """Return one run with its calls, claims, messages, writes, orders and findings."""
    entries = reader.exchange(run) if run and "." not in run else []
    if (item := _run(run, entries)) is None:
        return None
    weights = {event.subject: event.weight for event in of_type(entries, events.Weighed)}
    spoken = [event.body.decode(errors="replace") for event in of_type(entries, events.Spoken) if event.body]
    named = Filter(run=item["run"] or run)
    return item | {
        "calls": _calls(entries, weights),
        "claims": _claims(entries, weights),
        "messages": [message for text in spoken for message in parsed(text)],
        "writes": views.writes(reader, [write for _, write in reader.writes(named)]),
        "orders": order_views.items(reader, [order for _, order in reader.orders(named)]),
        "findings": views.findings(reader, [finding for _, finding in reader.findings(named)]),
    }


def _calls(entries: list[Entry], weights: dict[str, events.Weight]) -> list[Item]:
    calls: dict[str, Item] = {}
    for entry in entries:
        event, text = entry.event, (entry.event.body or b"").decode(errors="replace")
        if isinstance(event, events.Called):
            calls[event.subject] = {
                "id": event.subject,
                "time": iso(event.since if event.through == "trace" and event.since else entry.time),  # spans come late
                "tool": event.detail.tool if event.detail else ERASED_TEXT,
                "arguments": parsed(text) if text else None,
                **dict.fromkeys(("result", "reported", "correction")),
                "weight": weights.get(event.subject),
            }
        elif isinstance(event, events.Returned) and event.subject in calls:
            calls[event.subject] |= {"result": text, "reported": event.reported}
        elif isinstance(event, events.Corrected) and event.subject in calls:
            calls[event.subject]["correction"] = text or ERASED_TEXT
    return list(calls.values())


def _claims(entries: list[Entry], weights: dict[str, events.Weight]) -> list[Item]:
    claims = []
    for entry in entries:
        if isinstance(event := entry.event, events.Claimed) and event.detail:
            source = {"time": iso(entry.time), "where": "note" if event.is_note else "final message"}
            for number, claim in enumerate(event.detail.claims):
                subject = f"{event.subject}.{number}"
                said = {name: getattr(claim, name) for name in ("stance", "act", "what", "quote")}
                claims.append({"id": subject, **source, **said, "weight": weights.get(subject)})
    return claims


def _run(run: str, entries: list[Entry]) -> Item | None:
    if not (opened := of_type(entries, events.Opened)):
        return None
    details = views.details(opened)
    names = [detail.run for detail in views.details(of_type(entries, events.Opened, events.Named))]
    patients = [patient for detail in views.details(of_type(entries, events.Ended)) for patient in detail.patients]
    last = of_type(entries, events.Opened, events.Ended)[-1]
    labels = opened[-1].agent, opened[-1].agent_version
    models = dict.fromkeys((detail.model, detail.prompt) for detail in details if detail.model or detail.prompt)
    return {
        "id": run,
        "time": iso(entries[0].time),
        "run": names[-1] if names else None,
        "task": details[-1].task if details else None,
        **agents.fields(labels, (details and details[-1].unlisted) or labels),
        "patients": list(dict.fromkeys(patients)),
        "models": [{"model": model or None, "system_prompt_sha256": prompt or None} for model, prompt in models],
        "ended_by": last.by if isinstance(last, events.Ended) else None,
        "call_count": len({event.subject for event in of_type(entries, events.Called)}),
        "claim_count": sum(len(detail.claims) for detail in views.details(of_type(entries, events.Claimed))),
        "unread": [one.detail.words if one.detail else ERASED_TEXT for one in of_type(entries, events.LeftUnread)],
    }
