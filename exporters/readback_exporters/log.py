"""Verdicts and findings as log records."""

import logging

from readback_rules.events import Acknowledged, Entry, Judged, Raised

TYPES = (Judged.TYPE, Raised.TYPE, Acknowledged.TYPE)

_LEVELS = {"critical": logging.ERROR, "warning": logging.WARNING, "info": logging.INFO}
_log = logging.getLogger("readback.verdicts")


def export(entry: Entry) -> None:
    event = entry.event
    if isinstance(event, Judged):
        level = logging.DEBUG if event.verdict == "confirmed" else logging.INFO
        if _log.isEnabledFor(level):
            fields = {"verdict": event.verdict, "action": event.action, "resource_type": event.resource_type}
            _log.log(level, "write judged", extra={"write": event.subject, **fields, "agent": event.agent})
    elif isinstance(event, Raised):
        fields = {"kind": event.kind, "severity": event.severity, "layer": event.layer, "write": event.write}
        message = "finding extended" if event.extends else "finding raised"
        _log.log(_LEVELS[event.severity], message, extra={"finding": event.subject, **fields, "agent": event.agent})
    elif isinstance(event, Acknowledged):
        _log.info("finding acknowledged", extra={"finding": event.subject})
