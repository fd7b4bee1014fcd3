"""When to read the chart for an order."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from readback_rules.following.order import FollowedOrder

STAT_WITHIN = 900.0
EARLY = 7200.0  # Of the orders that are stopped this soon, about half were errors (Burlison 2018).
RETRACTED = 600.0  # Retract-and-reorder (NQF 2723) allows this long for each of its two steps.
MAX_DELAY = 60.0
_DELAY = 0.1  # A look may be late by this share of its wait, so that one search serves orders that are close in time.
_MIN_PAUSE = 1.0


class FollowTimes(Struct, frozen=True):
    """The settings, in seconds. With no `follow`, the chart is never read for an order."""

    settle: float
    follow: tuple[float, ...]
    sign_within: float
    later_looks: tuple[float, ...] = ()
    index_lag: float = 0.0  # the longest that a search has been seen to lack an order which it listed in the end


class _Look(NamedTuple):
    earliest: float
    latest: float


def signature_deadline(order: FollowedOrder, times: FollowTimes) -> float:
    return order.waiting_since + (min(times.sign_within, STAT_WITHIN) if order.is_stat else times.sign_within)


def settle_look(times: FollowTimes) -> float:
    """Return how many seconds after a write its first look is made, at the latest."""
    return _after(0, times.settle).latest


def listing_deadline(order: FollowedOrder, times: FollowTimes) -> float:
    """An index may lag behind reads, so a search that lacks an order counts only once twice the time has passed."""
    return order.settles_from + 2 * max(times.settle, times.index_lag, _MIN_PAUSE / 2)


def old_enough(start: float, times: FollowTimes) -> tuple[int, int]:
    """Return by when an order's signature is decided, and by when its last look is over, with time for those reads."""
    if not times.follow:
        return 0, 0
    waits = times.sign_within, max(times.follow)
    decided, followed = (math.ceil(_after(start, wait).latest + min(_DELAY * wait, MAX_DELAY)) for wait in waits)
    return decided, followed


def is_time(order: FollowedOrder, times: FollowTimes, now: float) -> bool:
    """Whether one of an order's times has come since its last look."""
    is_due = order.due is not None and order.due <= now
    return is_due or any(order.looked_at < look.earliest <= now for look in _looks(order, times))


def next_look(order: FollowedOrder, times: FollowTimes, after: float, must_retry: bool = False) -> float | None:
    """Return when to look next, or None if following has ended. `must_retry` says that this look proved nothing."""
    if not times.follow:
        return None
    moments = [look.latest for look in _looks(order, times) if look.earliest > after]
    if must_retry and after < order.settles_from + 2 * max(*times.follow, times.sign_within):
        missed = max((look.earliest for look in _looks(order, times) if look.earliest <= after), default=after)
        moments.append(after + max(after - missed, _MIN_PAUSE))  # So each pause is twice the last.
    return min(moments, default=None)


def _looks(order: FollowedOrder, times: FollowTimes) -> Iterator[_Look]:
    if not order.is_settled and (not order.has_ended or order.known == "completed"):
        yield _after(order.settles_from, times.settle)
    if order.is_unlisted:
        yield _Look(*2 * [listing_deadline(order, times)])
    if not order.has_ended:
        yield from (_after(order.settles_from, wait) for wait in times.follow)
    if order.known == "unsigned":
        yield _Look(*2 * [signature_deadline(order, times)])
    for finding in order.findings:
        yield from (_after(finding.at, wait) for wait in times.later_looks)
    if _was_retracted(order):
        yield _for_a_reorder(order)


def is_time_to_look_for_a_reorder(order: FollowedOrder, now: float) -> bool:
    return _was_retracted(order) and order.looked_at < _for_a_reorder(order).earliest <= now


def _for_a_reorder(order: FollowedOrder) -> _Look:
    """A retraction may be found only after the time for its reorder has passed."""
    return max(_after(order.ended_at or 0, RETRACTED), _after(order.found_ended_at, _MIN_PAUSE))


def _was_retracted(order: FollowedOrder) -> bool:
    """Whether an order went live, and was taken back within minutes, by the agent or by anyone else."""
    is_stopped = order.known == "withdrawn" or (order.known == "completed" and order.latest.is_change)
    is_stopped &= order.first.outcome == "active" or order.live_at is not None
    return is_stopped and order.ended_at is not None and order.ended_at - (order.live_at or order.first.at) <= RETRACTED


def _after(start: float, wait: float) -> _Look:
    return _Look(start + wait, start + wait + min(_DELAY * wait, MAX_DELAY))
