"""What clinicians did with an agent's orders, as shares. The scorecard, the report and the metrics all show these.

Quick outcomes arrive first, so an order counts only from an age that was fixed when it was placed. An order that could
not be read is in no share, and each interval allows for its having gone either way.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import accumulate
from typing import Literal, NamedTuple

from msgspec import Struct

from readback_rules.events import Milestone, OrderOutcome, OrderSource
from readback_rules.following.order import LIVE
from readback_rules.stats.shares import Z, wilson

OF_DRAFTS: tuple[Milestone, ...] = ("signed_unchanged", "signed_edited", "declined", "unsigned")
OF_EDITS: tuple[Milestone, ...] = ("edited", "edited_dose", "edited_drug", "edited_route", "edited_schedule")
OF_LIVE: tuple[Milestone, ...] = (*OF_EDITS, "withdrawn_early", "reordered")

Answer = Literal["yes", "no", "unread", "young"]


class Alike(NamedTuple):
    """A number of orders that the figures cannot tell apart."""

    agent: str
    agent_version: str
    source: OrderSource
    first_outcome: OrderOutcome | Literal[""]  # empty for an alternative, which counts only once it is taken up
    outcome: OrderOutcome
    milestones: str  # with a space after each
    is_old_for_signing: bool
    is_old_for_the_rest: bool
    is_overdue: bool  # a look has fallen due, and has not been made
    number: int
    first_placed: int
    last_placed: int


class Signatures(NamedTuple):
    """A number of drafts that were signed in time, after the same wait, and are old enough to count."""

    agent: str
    agent_version: str
    source: OrderSource
    seconds: int
    number: int


class Rate(Struct):
    count: int
    of: int  # the orders that are old enough, and whose answer is known
    low: float
    high: float
    unread: int
    young: int

    @property
    def value(self) -> float | None:
        return self.count / self.of if self.of else None


class Wait(Struct):
    """A quantile in seconds, with its 95% interval. A bound is None if too few were signed to give it."""

    value: int
    low: int | None
    high: int | None
    of: int


class Outcomes(Struct, kw_only=True):
    """The figures of one agent, version and source. Sources are never added up, since most suggestions get no click."""

    orders: int
    not_placed: int
    first_placed: int
    last_placed: int
    rates: dict[Milestone, Rate]  # only those that some order belongs in
    time_to_signature: dict[str, Wait]


ByAgent = dict[tuple[str, str], dict[OrderSource, Outcomes]]  # by an agent's name and version


def figures(orders: Iterable[Alike], signatures: Iterable[Signatures]) -> ByAgent:
    groups = defaultdict[tuple[str, str, OrderSource], list[Alike]](list)
    waits = defaultdict[tuple[str, str, OrderSource], Counter[int]](Counter)
    for alike in orders:
        groups[alike[:3]].append(alike)
    for signed in signatures:
        waits[signed[:3]][signed.seconds] += signed.number
    found = defaultdict[tuple[str, str], dict[OrderSource, Outcomes]](dict)
    for key in sorted(groups):
        found[key[:2]][key[2]] = _outcomes(groups[key], waits[key])
    return dict(found)


def _outcomes(orders: list[Alike], waits: Counter[int]) -> Outcomes:
    answers = {figure: Counter[Answer]() for figure in (*OF_DRAFTS, *OF_LIVE)}
    for alike in orders:
        if not ((reached := set(alike.milestones.split())) or alike.first_outcome):
            continue
        for figure, answer in (_of_signing(alike, reached) | _of_being_live(alike, reached)).items():
            answers[figure][answer] += alike.number
    return Outcomes(
        orders=sum(alike.number for alike in orders),
        not_placed=sum(alike.number for alike in orders if alike.outcome == "not_placed"),
        first_placed=min(alike.first_placed for alike in orders),
        last_placed=max(alike.last_placed for alike in orders),
        rates={figure: _rate(counts) for figure, counts in answers.items() if counts},
        time_to_signature={"median": _quantile(waits, 0.5), "p90": _quantile(waits, 0.9)} if waits else {},
    )


def _of_signing(alike: Alike, reached: set[str]) -> dict[Milestone, Answer]:
    """A draft counts as what it was at its deadline. One that was replaced, or that the agent ended, is left out."""
    may_be_a_draft = "drafted" in reached or (not reached and alike.first_outcome in ("unsigned", "unknown"))
    is_dropped = alike.outcome in ("not_placed", "replaced", "completed") and "live" not in reached
    if "decided" not in reached and (is_dropped or not may_be_a_draft):
        return {}
    if not alike.is_old_for_signing or "decided" not in reached:
        return dict.fromkeys(OF_DRAFTS, "unread" if alike.is_old_for_signing else "young")
    decision = "unsigned" if "unsigned" in reached else next(one for one in OF_DRAFTS if one in reached)
    return {figure: "yes" if figure == decision else "no" for figure in OF_DRAFTS}


def _of_being_live(alike: Alike, reached: set[str]) -> dict[Milestone, Answer]:
    """That an order was never edited is known only if its last look could read it."""
    is_lost_from_sight = alike.outcome == "unknown" or alike.is_overdue or not reached
    may_be_live = "live" in reached or alike.first_outcome in LIVE or alike.outcome in (*LIVE, "unknown")
    is_lost_from_sight |= (may_have_been_signed := alike.outcome == "declined" and "declined" not in reached)
    if alike.outcome == "not_placed" or not (may_be_live or may_have_been_signed):
        return {}
    if not alike.is_old_for_the_rest:
        return dict.fromkeys(OF_LIVE, "young")
    found: dict[Milestone, Answer] = {}
    for figure in OF_LIVE:
        is_known = not is_lost_from_sight if figure in OF_EDITS else "watched" in reached
        is_known &= not (figure == "reordered" and "undated" in reached)
        found[figure] = "yes" if figure in reached else "no" if is_known else "unread"
    return found


def _rate(answers: Counter[Answer]) -> Rate:
    count, of, unread = answers["yes"], answers["yes"] + answers["no"], answers["unread"]
    low, high = wilson(count, of + unread).low, wilson(count + unread, of + unread).high
    return Rate(count, of, low, high, unread, answers["young"])


def _quantile(waits: Counter[int], part: float) -> Wait:
    """The bounds are the waits at the ranks that hold the quantile 95 times in 100, whatever the distribution."""
    seconds, total = sorted(waits), waits.total()
    ranks = list(accumulate(waits[one] for one in seconds))
    middle, width = part * total, Z * math.sqrt(total * part * (1 - part))
    low, high = (
        seconds[bisect_left(ranks, rank)] if 1 <= rank <= total else None
        for rank in (math.floor(middle - width), math.ceil(middle + width) + 1)
    )
    return Wait(seconds[bisect_left(ranks, middle)], low, high, total)
