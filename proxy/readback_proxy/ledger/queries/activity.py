"""Counts the reads, writes, orders and findings after a position in the ledger."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from readback_proxy.ledger.queries import views
from readback_proxy.ledger.queries.filters import ORDERS, WRITES, Listing
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_rules.events import LeftUnread, Opened, Raised, ReadRelayed


class Activity(Struct):
    reads: int
    writes: int
    verdicts: dict[str, int]
    outcomes: dict[str, int]  # of the orders, so far
    runs: int
    unread_runs: int
    findings: list[views.Item]


def since(reader: Reader, start: int) -> Activity:
    """Leave out findings about writes and orders from before `start`, whose checks may have gone on after it."""
    writes = {item["id"]: item["verdict"] for item in _items(reader, WRITES, start)}
    orders = {item["id"]: item["outcome"] for item in _items(reader, ORDERS, start)}

    reads, runs, unread, findings = 0, set[str](), set[str](), dict[str, None]()
    position, end = start, reader.last_position()
    while position < end:
        entries, position = reader.after(position, (ReadRelayed.TYPE, Opened.TYPE, LeftUnread.TYPE, Raised.TYPE))
        for event in (entry.event for entry in entries):
            if isinstance(event, LeftUnread):
                unread.add(event.subject)
            elif isinstance(event, Opened):
                runs.add(event.subject)
            elif not isinstance(event, Raised):
                reads += 1
            elif event.write in writes or event.write in orders or not _is_of_a_write_or_order(reader, event):
                findings[event.subject] = None
    verdicts, outcomes = (dict(Counter(found.values()).most_common()) for found in (writes, orders))
    found = views.findings(reader, list(findings))
    return Activity(reads, len(writes), verdicts, outcomes, len(runs), len(unread), found)


def _items(reader: Reader, listing: Listing, position: int) -> Iterator[views.Item]:
    while page := listing.find(reader, Filter(), position):
        yield from listing.view(reader, [name for _, name in page])
        position = page[-1][0]


def _is_of_a_write_or_order(reader: Reader, event: Raised) -> bool:
    return event.is_of_order or bool(views.writes(reader, [event.write]))
