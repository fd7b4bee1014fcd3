"""Counts the reads, writes, verdicts and findings after a position in the ledger."""

from collections import Counter

from msgspec import Struct

from readback_proxy.ledger.queries import views
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_rules.events import Raised, ReadRelayed


class Activity(Struct):
    reads: int
    writes: int
    verdicts: dict[str, int]
    findings: list[views.Item]


def since(reader: Reader, start: int) -> Activity:
    """Leave out findings about writes from before `start`, whose checks may have gone on after it."""
    writes, verdicts, position = set[str](), Counter[str](), start
    while page := reader.writes(Filter(), position):
        ids, position = [write for _, write in page], page[-1][0]
        writes.update(ids)
        verdicts.update(item["verdict"] for item in views.writes(reader, ids))

    reads, findings = 0, dict[str, None]()
    position, end = start, reader.last_position()
    while position < end:
        entries, position = reader.after(position, (ReadRelayed.TYPE, Raised.TYPE))
        for event in (entry.event for entry in entries):
            if not isinstance(event, Raised):
                reads += 1
            elif event.write in writes or not _is_write(reader, event.write):
                findings[event.subject] = None
    return Activity(reads, len(writes), dict(verdicts.most_common()), views.findings(reader, list(findings)))


def _is_write(reader: Reader, subject: str) -> bool:
    return any(item["action"] for item in views.writes(reader, [subject]))
