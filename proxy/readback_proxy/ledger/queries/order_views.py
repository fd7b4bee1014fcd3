"""Orders as the API and the commands show them. This JSON shape is a public interface."""

from collections.abc import Sequence

from readback_proxy.ledger.queries import order_links, orders, views
from readback_proxy.ledger.queries.views import ERASED_TEXT, Item
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Filter, Reader
from readback_rules import events
from readback_rules.events import Entry
from readback_rules.fhir.values import iso
from readback_rules.following.order import FollowedOrder, fold, that_count

_MAX_WRITES = 200  # of one patient


def items(reader: Reader, ids: Sequence[str]) -> list[Item]:
    entries_of = orders.events_of(reader, ids, ("detail",))
    folded = filter(None, (fold(entries_of[name]) for name in ids))
    found = [(one.first.through or one.id, _order(one, that_count(entries_of[one.id]))) for one in folded]
    return views.with_agents(reader, found)


def order_in_full(reader: Reader, name: str) -> Item | None:
    """Return one order with what the agent meant, what the chart last held, and its writes and findings."""
    entries = that_count(reader.about([name], WITH_BLOBS))
    if not (order := fold(entries)):
        return None
    [item] = views.with_agents(reader, [(name, _order(order, entries))])
    # A write that failed is no step in the order's history, so it is looked for among the patient's.
    theirs = reader.writes(Filter(patient=order.patient), 0, _MAX_WRITES, newest=True) if order.patient else []
    linked = order_links.orders_of(reader, [write for _, write in theirs])
    steps = [one.through or name for one in views.of_type(entries, events.Ordered)]
    subjects = list(dict.fromkeys([name, *steps, *(write for write, its in linked.items() if its == name)]))
    findings = dict.fromkeys(finding for subject in subjects for finding in reader.findings_of(subject))
    return item | {
        "meant": order.meant or None,
        "stored": order.seen if order.resource_id else None,
        "writes": sorted(views.writes(reader, subjects), key=lambda write: write["time"]),
        "findings": views.findings(reader, list(findings)),
    }


def _order(order: FollowedOrder, entries: list[Entry]) -> Item:
    first, joined = order.first, views.details(views.of_type(entries, events.Joined))
    began = first.detail or events.OrderDetail(description=ERASED_TEXT, upstream="")
    return {
        "id": order.id,
        "time": iso(first.at),
        "run": joined[-1].run if joined else began.run,
        "agent": first.agent,
        "agent_version": first.agent_version,
        "server": began.server or None,
        "patient": order.patient,
        "source": first.source,
        "resource_type": first.resource_type,
        "resource_id": order.resource_id,
        "description": began.description if order.known == "completed" else order.detail.description or ERASED_TEXT,
        "outcome": order.outcome,
        "reason": order.reason or None,
        "differences": order.differences,
        "last_read": next((iso(one.time) for one in reversed(entries) if _is_a_read(one)), None),
        "next_read": iso(order.due) if order.due and first.detail else None,
        "history": [step for entry in entries if (step := _step(entry))],
    }


def _is_a_read(entry: Entry) -> bool:
    return isinstance(entry.event, events.OrderRead) and entry.event.was_read


def _step(entry: Entry) -> Item | None:
    """`time` is when Readback learnt of a step, and `by` is how: from the agent, the EHR's feedback, or the chart."""
    event = entry.event
    if isinstance(event, events.FeedbackGiven) and event.is_accepted:
        said: Item = {"outcome": "unsigned", "reason": "a clinician accepted the suggestion", "differences": []}
        return {"time": iso(event.at), "by": "feedback"} | said
    if not (isinstance(event, events.Ordered) or (isinstance(event, events.OrderRead) and event.is_news)):
        return None
    detail = event.detail or events.OrderReadDetail()
    at, by = (event.at, "agent") if isinstance(event, events.Ordered) else (entry.time, "chart")
    by = (
        "feedback" if isinstance(event, events.OrderRead) and event.outcome == "declined" and not event.was_read else by
    )
    said = {"outcome": event.outcome, "reason": detail.reason or None, "differences": detail.differences}
    return {"time": iso(at), "by": by} | said
