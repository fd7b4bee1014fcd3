"""One write in full, as the API and the commands show it. This JSON shape is a public interface."""

from typing import Any

from readback_proxy.ledger.queries import order_links, order_views, views
from readback_proxy.ledger.queries.views import Item, last
from readback_proxy.ledger.storage.reader import Reader
from readback_rules import events
from readback_rules.events import Entry
from readback_rules.fhir import bodies, formats
from readback_rules.fhir.values import iso


def write_in_full(reader: Reader, write: str) -> Item | None:
    """Return one write with all that the ledger holds of it."""
    if not (item := next(iter(views.writes(reader, [write])), None)):
        return None
    entries = reader.about({write, events.exchange_of(write)}, ("detail", "body"))
    own = [entry for entry in entries if entry.event.subject == write]
    item |= {"task": None, "request": None, "answer": _answer(write, entries)}
    requested = last(entries, events.Requested)
    if requested and (asked := requested.detail):
        body = _body(requested.body, asked.headers, asked.headers.get("content-encoding", ""))
        item["request"] = {"method": requested.method, "target": asked.target, "headers": asked.headers, "body": body}
        item["task"] = asked.task
    prior_state, judged = last(own, events.ReadEarlier), views.current_verdict(own)
    verdicts = [(entry.time, entry.event.verdict) for entry in own if isinstance(entry.event, events.Judged)]
    return item | {
        "verdicts": [{"time": iso(time), "verdict": verdict} for time, verdict in verdicts],
        "earlier": prior_state and _body(prior_state.body, {}),
        "stored": judged and _body(judged.body, {}),
        "findings": views.findings(reader, reader.findings_of(write)),
        "order": next(iter(order_views.items(reader, list(order_links.orders_of(reader, [write]).values()))), None),
    }


def _answer(write: str, entries: list[Entry]) -> Item | None:
    if not (answered := last(entries, events.Answered)):
        return None
    headers = answered.detail.headers if answered.detail else {}
    answer: Item = {"status": answered.status, "handed": answered.handed, "failure": answered.failure}
    answer |= {"hold": None, "job": None, "headers": headers, "body": _body(answered.body, headers)}
    if finished := last(entries, events.Finished):
        job_headers = finished.detail.headers if finished.detail else {}
        answer["job"] = {"status": finished.status, "headers": job_headers, "body": _body(finished.body, {})}
    if handed := last(entries, events.Handed):
        hold = {"outcome": handed.outcome, "seconds": handed.seconds, "body": _body(handed.body, {})}
        answer.update(handed=handed.status, hold=hold | {"corrected": write in handed.corrected})
    return answer


def _body(body: bytes | None, headers: dict[str, str], content_encoding: str = "") -> Any:
    """Return a body parsed if it is JSON or FHIR XML, and as text otherwise."""
    if not body:
        return None
    try:
        body = bodies.decompress(body, content_encoding)
        return formats.parse(body, headers.get("content-type", ""))
    except bodies.Unreadable:
        return body.decode(errors="backslashreplace")
