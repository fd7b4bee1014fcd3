"""Verdicts, outcomes and findings as log records."""

import logging

from readback_rules.events import Cleared, Entry, Erased, Judged, Ordered, OrderRead, Raised, Reviewed

TYPES = (Judged.TYPE, Ordered.TYPE, OrderRead.TYPE, Raised.TYPE, Cleared.TYPE, Reviewed.TYPE, Erased.TYPE)

_LEVELS = {"critical": logging.ERROR, "warning": logging.WARNING, "info": logging.INFO}
_log = logging.getLogger("readback.verdicts")


def export(entry: Entry) -> None:
    event = entry.event
    if isinstance(event, Judged):
        level = logging.DEBUG if event.verdict == "confirmed" and not event.revises else logging.INFO
        if _log.isEnabledFor(level):
            fields = {"verdict": event.verdict, "action": event.action, "resource_type": event.resource_type}
            message = "verdict revised" if event.revises else "write judged"
            _log.log(level, message, extra={"write": event.subject, **fields, "agent": event.agent})
    elif isinstance(event, Ordered) or (isinstance(event, OrderRead) and event.is_news):
        is_begun = isinstance(event, Ordered) and not event.is_change
        level = logging.DEBUG if isinstance(event, Ordered) and event.source == "fhir" else logging.INFO  # as its write
        if _log.isEnabledFor(level):
            fields = {"order": event.subject, "outcome": event.outcome, "source": event.source, "agent": event.agent}
            _log.log(level, "order recorded" if is_begun else "order changed", extra=fields)
    elif isinstance(event, Raised):
        fields = {"kind": event.kind, "severity": event.severity, "layer": event.layer, "write": event.write}
        what = "suppressed" if event.suppressed_by else "extended" if event.extends else "raised"
        level = logging.INFO if event.suppressed_by else _LEVELS[event.severity]
        fields |= {"cause": event.cause, "agent": event.agent}
        _log.log(level, f"finding {what}", extra={"finding": event.subject, **fields})
    elif isinstance(event, Cleared | Reviewed):
        _log.info(f"finding {event.TYPE}", extra={"finding": event.subject, "state": event.state})
    elif isinstance(event, Erased):
        _log.info("a patient's data was erased", extra={"subjects": len(event.subjects)})
