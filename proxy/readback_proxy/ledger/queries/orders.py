"""Finds orders, and folds each from its events."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from readback_proxy.ledger.storage.dialect import json_list
from readback_proxy.ledger.storage.of_server import ServerReader
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Reader
from readback_rules import servers
from readback_rules.events import Entry, Ordered, Raised
from readback_rules.following.order import FollowedOrder, StandingFinding, fold
from readback_rules.following.times import MAX_DELAY

_MAX_CHARTS = 50
_MAX_ORDERS = 500  # of one chart, and about as many of one page


def events_of(reader: Reader, ids: Collection[str], blobs: Sequence[str] = WITH_BLOBS) -> dict[str, list[Entry]]:
    entries_of = defaultdict(list)
    for entry in reader.about(ids, blobs):
        entries_of[entry.event.subject].append(entry)
    return entries_of


def load(reader: Reader, ids: Collection[str]) -> list[FollowedOrder]:
    """Return these orders with their resources and findings."""
    orders = {name: order for name, entries in events_of(reader, ids).items() if (order := fold(entries))}
    of_orders = f"""SELECT write, finding, kind, position, cleared IS NULL AND state IN ('open', 'acknowledged')
        FROM finding_writes JOIN findings ON id = finding WHERE write {reader.sql.in_list}"""
    standing = set()
    for name, finding, kind, position, is_standing in reader.rows(of_orders, (json_list(orders),)):
        orders[name].kinds |= {kind} if position > orders[name].changed_at else set()
        standing |= {(name, finding)} if is_standing else set()
    for entry in reader.about({finding for _, finding in standing}) if standing else ():
        if isinstance(event := entry.event, Raised) and event.is_of_order and (event.write, event.subject) in standing:
            orders[event.write].findings.append(StandingFinding(event, entry.time))
    return list(orders.values())


def next_due(reader: Reader) -> float | None:
    firsts = (reader.rows(f"SELECT min(due) FROM orders WHERE {_followed(is_stat)}")[0][0] for is_stat in (1, 0))
    return min((first / 1000 for first in firsts if first is not None), default=None)


def overdue(reader: Reader, now: float, is_hubs: bool = False) -> list[str]:
    """Return the first orders that are due, stat ones first, and the others of their charts that may be due soon."""
    first = "SELECT chart FROM orders WHERE {} AND due <= ? ORDER BY due LIMIT ?"
    values = int(now * 1000), _MAX_CHARTS
    charts = [chart for is_stat in (1, 0) for chart in reader.column(first.format(_followed(is_stat, is_hubs)), values)]
    ids: list[str] = []
    for chart in dict.fromkeys(charts):
        ids += _of_chart(reader, chart, now, is_hubs) if len(ids) < _MAX_ORDERS else []
    return ids


def with_their_neighbours(reader: Reader, ids: Collection[str], now: float, is_hubs: bool = False) -> list[str]:
    """Return those ids that are of orders which are not erased, and the orders that are followed in their charts."""
    own = f"SELECT id, chart FROM orders WHERE id {reader.sql.in_list} AND chart IS NOT NULL AND is_hubs = ?"
    charts = dict(reader.rows(own, (json_list(ids), int(is_hubs))))
    return [*charts, *(one for chart in set(charts.values()) for one in _of_chart(reader, chart, now, is_hubs))]


def of_resources(reader: Reader, keys: Collection[str]) -> dict[str, str]:
    """Return the id of the latest order of each of these resources that has one, by `Type/id`."""
    found = {}
    for key in keys:
        resource_type, _, resource_id = key.partition("/")
        latest = "SELECT id FROM orders WHERE resource = ? AND resource_type = ? ORDER BY position DESC LIMIT 1"
        for order in reader.column(latest, (reader.index(servers.on(reader.server, resource_id)), resource_type)):
            found[key] = order
    return found


def of_card(reader: Reader, card: str, with_hubs: bool = False) -> list[str]:
    """Return the latest orders of a card. A service may give each showing of it the same uuid."""
    latest = "SELECT id FROM orders WHERE card = ? AND is_hubs + 0 <= ? ORDER BY position DESC LIMIT ?"
    return reader.column(latest, (reader.index(card), int(with_hubs), _MAX_ORDERS))


def is_known(reader: Reader, order: str) -> bool:
    return bool(reader.rows("SELECT 1 FROM orders WHERE id = ?", (order,)))


def of_change(reader: Reader, event: Ordered) -> str | None:
    """Return the order that a write's event changes: that of an earlier verdict on it, or that of its resource."""
    key = f"{event.resource_type}/{event.detail and event.detail.resource_id}"
    its = ServerReader(reader, reader.server or servers.of_detail(event.detail))
    return event.subject if is_known(reader, event.subject) else of_resources(its, [key]).get(key)


def have_changed(reader: Reader, ids: Collection[str], since: int) -> bool:
    """Whether any of these orders has an event after a position that may change its state."""
    later = f"""SELECT 1 FROM events WHERE subject {reader.sql.in_list} AND position + 0 > ?
        AND {reader.sql.skip_index}type IN ('ordered', 'feedback_given', 'order_read') LIMIT 1"""
    return bool(reader.rows(later, (json_list(ids), since)))


def placed_for_others(reader: Reader, order: str, since: float, until: float) -> list[str]:
    """Return the orders of the same type that an order's agent placed for other patients between two times."""
    others = """SELECT other.id FROM orders AS own JOIN orders AS other ON other.position > own.position
        WHERE own.id = ? AND other.agent = own.agent AND other.resource_type = own.resource_type
        AND other.chart != own.chart AND other.outcome != 'not_placed' AND other.placed_at BETWEEN ? AND ?
        ORDER BY other.position LIMIT ?"""
    return reader.column(others, (order, int(since), int(until), _MAX_ORDERS))


def _followed(is_stat: int, is_hubs: bool = False) -> str:
    return f"is_hubs = {int(is_hubs)} AND is_stat = {is_stat} AND due IS NOT NULL"


def _of_chart(reader: Reader, chart: bytes, now: float, is_hubs: bool) -> list[str]:
    """Those with no resource yet are always among them, since a new resource could be any of theirs."""
    followed = """SELECT id FROM orders WHERE chart = ? AND due IS NOT NULL AND (due <= ? OR resource IS NULL)
        AND is_hubs + 0 = ? ORDER BY due LIMIT ?"""
    return reader.column(followed, (chart, int((now + MAX_DELAY) * 1000), int(is_hubs), _MAX_ORDERS))
