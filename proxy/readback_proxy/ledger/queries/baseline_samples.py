"""Reads the writes and orders that had findings in a ledger's first days, from which a baseline is proposed."""

from collections.abc import Iterator

from readback_proxy.ledger.queries.views import of_type
from readback_proxy.ledger.storage.reader import Reader
from readback_rules.events import OF_RULES, Judged, Ordered, Raised, VerdictDetail
from readback_rules.findings.baseline import Sample


def samples(reader: Reader, until: float) -> Iterator[Sample]:
    """Suppressed findings count too, so that a proposal can replace the suppressions in use."""
    position, end = reader.first_position() - 1, reader.position_before(until, reader.last_position())
    while position < end:
        entries, position = reader.after(position, [Raised.TYPE], ("detail",))
        raised = [entry.event for entry in entries if isinstance(entry.event, Raised) and entry.position <= end]
        about = reader.about({one.write for one in raised})
        verdicts = {event.subject: event for event in of_type(about, Judged)}
        orders = {event.subject: event for event in of_type(about, Ordered)}
        for event in raised:
            if event.is_of_order:
                if event.detail and (order := orders.get(event.write)):
                    yield Sample(event.kind, order.resource_type, event.detail.cause, [])
            elif (judged := verdicts.get(event.write)) and event.kind not in OF_RULES:
                detail = judged.detail or VerdictDetail()
                yield Sample(event.kind, judged.resource_type, detail.reason, detail.differences)
