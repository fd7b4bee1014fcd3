"""Rebuilds a request and its writes from their events, for rechecks, run histories and replays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from readback_rules import events
from readback_rules.events import Entry
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.writes import Intent, Write, read_intent


@dataclass
class RecordedWrite:
    id: str
    write: Write
    intended: events.Intended | None = None
    prior_state: events.ReadEarlier | None = None
    verdicts: list[events.Judged] = field(default_factory=list)  # the last one stands
    call: str | None = None  # the tool call that it was joined to
    patient: str | None = None  # the first whom its events name

    @property
    def is_withheld(self) -> bool:
        """Whether enforce mode took it for a retry, and did not send it."""
        return bool(self.intended and self.intended.repeats)

    def add(self, event: events.Event) -> None:
        if event.detail and event.detail.patients:
            self.patient = self.patient or event.detail.patients[0]
        if isinstance(event, events.Intended):
            self.intended = event
        elif isinstance(event, events.ReadEarlier) and event.body:
            self.prior_state = event
        elif isinstance(event, events.Joined):
            self.call = event.call
        elif isinstance(event, events.Judged) and not (event.presumed and self.verdicts):
            self.verdicts.append(event)  # a verdict that a hub presumed never replaces the sidecar's own


@dataclass
class RecordedExchange:
    request: events.Requested
    detail: events.RequestDetail
    time: float
    intent: Intent
    writes: dict[str, RecordedWrite]
    answered: events.Answered | None = None
    answered_at: float = 0.0
    finished: events.Finished | None = None  # the result of an asynchronous job
    finished_at: float = 0.0
    handed: events.Handed | None = None
    was_released: bool = False
    heard: list[events.Heard] = field(default_factory=list)


def intent_of(request: events.Requested) -> Intent:
    """Parse a recorded request into its writes."""
    detail = request.detail
    assert detail is not None
    base = Base(detail.upstream)
    path, _, query = detail.target.partition("?")
    return read_intent(request.method, base.route(path) or [], query, detail.headers, request.body or b"", base)


def rebuild(
    entries: Sequence[Entry], parse: Callable[[events.Requested], Intent] = intent_of
) -> RecordedExchange | None:
    """Fold the entries of one exchange and its writes. Return None if its request was erased, or cut by retention."""
    request = entries[0].event if entries else None
    if not isinstance(request, events.Requested) or request.detail is None:
        return None
    intent = parse(request)
    writes = [RecordedWrite(events.write_of(request.subject, write.entry), write) for write in intent.writes]
    exchange = RecordedExchange(request, request.detail, entries[0].time, intent, {one.id: one for one in writes})
    for entry in entries:
        event = entry.event
        if isinstance(event, events.Answered):
            exchange.answered, exchange.answered_at = event, entry.time
        elif isinstance(event, events.Finished):
            exchange.finished, exchange.finished_at = event, entry.time
        elif isinstance(event, events.Handed):
            exchange.handed = event
        elif isinstance(event, events.Released):
            exchange.was_released = True
        elif isinstance(event, events.Heard):
            exchange.heard.append(event)
        if write := exchange.writes.get(event.subject):
            write.add(event)
    intent.withheld = frozenset(one.write.entry or 0 for one in writes if one.is_withheld)
    return exchange
