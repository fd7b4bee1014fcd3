"""Counts orders for the figures of their outcomes. Everything here blocks."""

from readback_proxy.ledger.storage.reader import Reader
from readback_rules.stats import outcomes
from readback_rules.stats.outcomes import Alike, ByAgent, Signatures

_PLACED = "placed_at >= ? AND placed_at < ?"


def of_period(reader: Reader, since: float, until: float, now: float) -> ByAgent:
    """Return the figures of the orders that were placed between two times, as they stand now."""
    period = int(since), int(until)
    alike = f"""SELECT agent, agent_version, source, first_outcome, outcome, milestones, decided_by <= ?,
        followed_until <= ?, coalesce(due <= ?, FALSE), count(*), min(placed_at), max(placed_at)
        FROM orders WHERE {_PLACED} GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9"""
    signed = f"""SELECT agent, agent_version, source, signed_after, count(*) FROM orders
        WHERE {_PLACED} AND decided_by <= ? AND signed_after IS NOT NULL AND milestones NOT LIKE ?
        GROUP BY 1, 2, 3, 4"""
    return outcomes.figures(
        (Alike(*row) for row in reader.rows(alike, (int(now), int(now), int(now * 1000), *period))),
        (Signatures(*row) for row in reader.rows(signed, (*period, int(now), "%unsigned%"))),
    )


def followed(reader: Reader) -> int:
    return reader.number("SELECT count(*) FROM orders WHERE due IS NOT NULL")
