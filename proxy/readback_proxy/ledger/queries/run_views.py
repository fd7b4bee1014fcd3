"""Runs as the API and the commands show them. These shapes are public."""

from collections.abc import Sequence

from readback_proxy.ledger.queries import agents, views
from readback_proxy.ledger.queries.views import GONE, Item
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_rules import events
from readback_rules.conversation.messages import parsed
from readback_rules.events import Entry
from readback_rules.fhir.values import iso


def runs(reader: Reader, ids: Sequence[str]) -> list[Item]:
    return [item for run in ids if (item := _run(run, reader.exchange(run, ("detail",))))]


def story(reader: Reader, run: str) -> Item | None:
    """One run, with its calls, claims, writes and findings."""
    entries = reader.exchange(run) if run and "." not in run else []
    if (item := _run(run, entries)) is None:
        return None
    weights = {entry.event.subject: entry.event.weight for entry in entries if isinstance(entry.event, events.Weighed)}
    calls, claims, messages = dict[str, Item](), list[Item](), list[Item]()
    for entry in entries:
        event, written = entry.event, (entry.event.body or b"").decode(errors="replace")
        head = {"id": event.subject, "time": iso(entry.time)}
        if isinstance(event, events.Called):
            asked = {
                "tool": event.detail.tool if event.detail else GONE,
                "arguments": parsed(written) if written else None,
            }
            calls[event.subject] = (
                head
                | asked
                | dict.fromkeys(("result", "reported", "correction"))
                | {"weight": weights.get(event.subject)}
            )
        elif isinstance(event, events.Returned) and event.subject in calls:
            calls[event.subject] |= {"result": written, "reported": event.reported}
        elif isinstance(event, events.Corrected) and event.subject in calls:
            calls[event.subject]["correction"] = written or GONE
        elif isinstance(event, events.Claimed) and event.detail:
            for place, claim in enumerate(event.detail.claims):
                said = {name: getattr(claim, name) for name in ("stance", "act", "what", "quote")}
                subject, where = f"{event.subject}.{place}", "note" if event.is_note else "final message"
                claims.append(head | {"id": subject, "where": where, **said, "weight": weights.get(subject)})
        elif isinstance(event, events.Spoken) and written:
            messages += parsed(written)
    named = Filter(run=item["run"] or run)
    return item | {
        "calls": list(calls.values()),
        "claims": claims,
        "messages": messages,
        "writes": views.writes(reader, [write for _, write in reader.writes(named)]),
        "findings": views.findings(reader, [finding for _, finding in reader.findings(named)]),
    }


def _run(run: str, entries: list[Entry]) -> Item | None:
    found = [entry.event for entry in entries]
    if not (opened := [event for event in found if isinstance(event, events.Opened)]):
        return None
    details = [event.detail for event in opened if event.detail]
    names = [e.detail.run for e in found if isinstance(e, events.Opened | events.Named) and e.detail]
    last = next(event for event in reversed(found) if isinstance(event, events.Opened | events.Ended))
    labels = opened[-1].agent, opened[-1].agent_version
    served = dict.fromkeys((detail.model, detail.prompt) for detail in details if detail.model or detail.prompt)
    return {
        "id": run,
        "time": iso(entries[0].time),
        "run": names[-1] if names else None,
        "task": details[-1].task if details else None,
        **agents.fields(labels, (details and details[-1].unlisted) or labels),
        "patients": list(
            dict.fromkeys(p for e in found if isinstance(e, events.Ended) and e.detail for p in e.detail.patients)
        ),
        "models": [{"model": model or None, "system_prompt_sha256": prompt or None} for model, prompt in served],
        "ended_by": last.by if isinstance(last, events.Ended) else None,
        "call_count": sum(isinstance(event, events.Called) for event in found),
        "claim_count": sum(len(e.detail.claims) for e in found if isinstance(e, events.Claimed) and e.detail),
    }
