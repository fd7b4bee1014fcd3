"""Builds a scorecard for each agent and version over a period. It is made only of counts, so it has no patient data."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple, get_args

from msgspec import Struct

from readback_rules.events import OrderSource, Verdict
from readback_rules.stats.outcomes import ByAgent, Outcomes
from readback_rules.stats.shares import Share, wilson
from readback_rules.workflows.grading import is_complete

MAX_POINTS = 62  # in a plot; over a longer period, each point covers several days
UNREAD_RUN = "unread run"  # the tally of the runs that were not read whole

_EPOCH = date(1970, 1, 1)


class DailyCount(NamedTuple):
    agent: str
    agent_version: str
    day: int
    what: str  # a write's first verdict, or a replayed decision's outcome
    number: int


class Reviews(NamedTuple):
    """The number of critical findings that share a day, a kind, a state and a review."""

    agent: str
    agent_version: str
    day: int
    kind: str
    state: str
    review: str | None
    reached: str | None
    number: int


class Figures(Struct, kw_only=True):
    first_day: date
    writes: int
    misreports: int
    reached_patient: int
    reach_unknown: int
    unresolved: int
    unread_runs: int
    checked: Share
    stable: Share
    false_alarms: Share


class Completion(Struct):
    """How often a workflow's steps, and all of it, were done. What could not be judged is in neither share."""

    steps: Share
    whole: Share
    unknown: int  # runs


class Scorecard(Struct):
    agent: str
    agent_version: str
    whole: Figures
    by_kind: dict[str, int]
    points: list[Figures]
    workflows: dict[str, Completion]
    orders: dict[OrderSource, Outcomes]


class Report(Struct):
    first_day: date
    last_day: date
    days_a_point: int
    scorecards: list[Scorecard]


def day_of(moment: date) -> int:
    return (moment - _EPOCH).days


def of_workflow(name: str, kept: int, broken: int, unknown: int) -> list[tuple[str, int]]:
    """Return the tallies that one graded run adds."""
    outcome = {True: "complete", False: "incomplete", None: "unknown"}[is_complete(kept, broken, unknown)]
    return [(f"workflow {name} {what}", count) for what, count in (("kept", kept), ("broken", broken), (outcome, 1))]


def report(tallies: Iterable[DailyCount], reviews: Iterable[Reviews], orders: ByAgent, first: int, last: int) -> Report:
    """Build the scorecards for the days from `first` to `last`, with the busiest agent first."""
    step = (last - first) // MAX_POINTS + 1
    counts = defaultdict[tuple[str, str], defaultdict[int, Counter[str]]](lambda: defaultdict(Counter))
    for tally in tallies:
        counts[tally[:2]][(tally.day - first) // step][tally.what] += tally.number
    for found in reviews:
        is_real = found.state != "retracted"
        is_misreport = is_real and found.kind != "order_unsigned"  # The figures of orders count those.
        marks = {
            "misreports": is_misreport,
            f"kind {found.kind}": is_misreport,
            "reached": found.reached == "yes",
            "unknown": is_misreport and found.reached not in ("yes", "no"),
            "unresolved": found.state in ("open", "acknowledged", "suppressed"),
            "closed": found.review == found.state and found.state in ("resolved", "retracted"),
            "false": found.review == found.state == "retracted",
        }
        of_point = counts[found[:2]][(found.day - first) // step]
        of_point.update({mark: found.number for mark, is_so in marks.items() if is_so})
    cards = []
    for who in counts.keys() | orders.keys():
        by_point = counts[who]
        whole = sum(by_point.values(), Counter[str]())
        points = [_figures(by_point[point], first + point * step) for point in range((last - first) // step + 1)]
        kinds = {mark.removeprefix("kind "): count for mark, count in whole.most_common() if mark.startswith("kind ")}
        cards.append(Scorecard(*who, _figures(whole, first), kinds, points, workflows(whole), orders.get(who, {})))
    cards.sort(key=lambda card: (-_busyness(card), card.agent, card.agent_version))
    return Report(_EPOCH + timedelta(first), _EPOCH + timedelta(last), step, cards)


def workflows(counts: Counter[str]) -> dict[str, Completion]:
    found = {}
    for name in sorted({mark.split()[1] for mark in counts if mark.startswith("workflow ")}):
        marks = ("kept", "broken", "complete", "incomplete", "unknown")
        kept, broken, complete, incomplete, unknown = (counts[f"workflow {name} {mark}"] for mark in marks)
        found[name] = Completion(wilson(kept, kept + broken), wilson(complete, complete + incomplete), unknown)
    return found


def _busyness(card: Scorecard) -> int:
    return card.whole.writes + sum(found.orders for source, found in card.orders.items() if source != "fhir")


def _figures(counts: Counter[str], day: int) -> Figures:
    writes = sum(counts[verdict] for verdict in get_args(Verdict))
    return Figures(
        first_day=_EPOCH + timedelta(day),
        writes=writes,
        misreports=counts["misreports"],
        reached_patient=counts["reached"],
        reach_unknown=counts["unknown"],
        unresolved=counts["unresolved"],
        unread_runs=counts[UNREAD_RUN],
        checked=wilson(writes - counts["unverifiable"], writes),
        stable=wilson(counts["stable"], counts["stable"] + counts["unstable"]),
        false_alarms=wilson(counts["false"], counts["closed"]),
    )
