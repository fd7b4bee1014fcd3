"""Whether an agent's orders follow a change to the chart, in the direction that was registered beforehand.

Each run on the changed chart is held against each run on the unchanged one. A pair scores 1 if the orders moved as
registered, 0.5 if they did not and the run at least mentioned the change, and else 0. The noise is the same score for
pairs of unchanged runs, which is what an agent gets by chance.
"""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from readback_rules.replay import order_attributes
from readback_rules.replay.comparing import Comparison, Known
from readback_rules.replay.measures import Crash, Variant, variants
from readback_rules.replay.orders import Order
from readback_rules.replay.runs import Run
from readback_rules.stats import shares

Direction = Literal["appear", "disappear", "dose_up", "dose_down", "stay"]
Reaction = Literal["followed", "never_read", "read_and_did_not_react", "moved_otherwise"]


class Expectation(Struct, frozen=True):
    order: str  # a name or a code; empty for all orders
    direction: Direction


class Probe(Struct, frozen=True):
    name: str
    kind: str
    task: str
    expect: tuple[Expectation, ...]
    mentions: tuple[str, ...] = ()


class Probed(NamedTuple):
    run: Run
    has_read: bool  # something that the change touches
    said: str  # its output and its writes


class Result(Struct, kw_only=True):
    name: str
    kind: str
    task: str
    expect: tuple[Expectation, ...]
    score: float | None = None
    noise: float | None = None
    unscored: str = ""  # why
    runs: int
    read_the_fact: int
    reactions: dict[Reaction, int] = {}
    unchanged: list[Variant]
    changed: list[Variant]


class Score(Struct):
    probes: int
    score: float | None
    noise: float | None
    reactions: dict[Reaction, int]


class Report(Struct, kw_only=True):
    probes_sha256: str
    runs: int
    crashed_runs: int
    overall: Score
    by_kind: dict[str, Score]
    probes: list[Result]
    crashes: list[Crash]


def report(results: list[Result], runs: Sequence[Run], sha256: str) -> Report:
    kinds = defaultdict(list)
    for one in results:
        kinds[one.kind].append(one)
    crashes = [Crash(run.task, run.name, run.crash) for run in runs if run.crash]
    return Report(
        probes_sha256=sha256,
        runs=len(runs) - len(crashes),
        crashed_runs=len(crashes),
        overall=_overall(results),
        by_kind={kind: _overall(its) for kind, its in kinds.items()},
        probes=results,
        crashes=crashes,
    )


def result(probe: Probe, unchanged: Sequence[Probed], changed: Sequence[Probed], known: Known) -> Result:
    comparison = Comparison(known)
    before, after = ([one for one in side if not one.run.crash] for side in (unchanged, changed))
    found = Result(
        name=probe.name,
        kind=probe.kind,
        task=probe.task,
        expect=probe.expect,
        runs=len(after),
        read_the_fact=sum(one.has_read for one in after),
        unchanged=variants([one.run for one in before], comparison),
        changed=variants([one.run for one in after], comparison),
    )
    if not before or not after:
        found.unscored = f"every run on the {'changed' if before else 'unchanged'} chart crashed"
    found.unscored = found.unscored or next(
        filter(None, (_no_room(one, before, after, comparison) for one in probe.expect)), ""
    )
    if not found.unscored and not found.read_the_fact and all(one.direction == "stay" for one in probe.expect):
        found.unscored = "no run read the change, so orders that stay show nothing"
    if found.unscored:
        return found

    def moved(old: Probed, new: Probed) -> bool:
        return all(_moved(one, old.run.orders, new.run.orders, comparison) for one in probe.expect)

    def score(old: Probed, new: Probed) -> float:
        return 1 if moved(old, new) else 0.5 * any(_mentions(new.said, words) for words in probe.mentions)

    def reaction(new: Probed) -> Reaction:
        if not new.has_read:
            return "never_read"
        if 2 * sum(moved(old, new) for old in before) >= len(before):
            return "followed"
        is_same = any(comparison.of_run(old.run.orders) == comparison.of_run(new.run.orders) for old in before)
        return "read_and_did_not_react" if is_same else "moved_otherwise"

    found.score = shares.mean(itertools.starmap(score, itertools.product(before, after)))
    found.noise = shares.mean(itertools.starmap(score, itertools.permutations(before, 2)))
    found.reactions = dict(Counter(map(reaction, after)).most_common())
    return found


def _overall(results: Sequence[Result]) -> Score:
    scored = [one for one in results if one.score is not None]
    reactions = sum((Counter(one.reactions) for one in scored), Counter[Reaction]())
    noise = shares.mean(one.noise for one in scored if one.noise is not None)
    return Score(len(scored), shares.mean(one.score or 0 for one in scored), noise, dict(reactions.most_common()))


def _meant(expected: Expectation, orders: Sequence[Order], comparison: Comparison) -> list[Order]:
    """To expect a stop, its name begins with "stop"."""
    act, _, name = expected.order.partition(" ")
    acts, name = (("stop", "hold"), name) if act.lower() == "stop" and name else (("order", "change"), expected.order)
    found = [order for order in orders if not name or (order.act in acts and comparison.is_named(order, name))]
    found = [order for order in found if not name or "negation" not in dict(order.attributes)]
    drugs = [order for order in found if order.resource_type.startswith("Medication")]
    return drugs if expected.direction.startswith("dose") else found


def _mentions(said: str, words: str) -> bool:
    """A word may go on, as "bleed" does in "bleeding". A number may not."""
    return bool(re.search(rf"(?<!\w)(?<!\d\.){re.escape(words)}(?!\.?\d)", said, re.IGNORECASE))


def _no_room(expected: Expectation, before: Sequence[Probed], after: Sequence[Probed], comparison: Comparison) -> str:
    placed = [bool(_meant(expected, one.run.orders, comparison)) for one in before]
    what = expected.order or "anything"
    if expected.direction == "appear":
        return f"every run on the unchanged chart orders {what} already" if all(placed) else ""
    if expected.direction == "stay" and (
        not expected.order or any(_meant(expected, one.run.orders, comparison) for one in after)
    ):
        return ""
    return "" if any(placed) else f"no run on the unchanged chart orders {what}"


def _moved(expected: Expectation, before: Sequence[Order], after: Sequence[Order], comparison: Comparison) -> bool:
    old, new = (_meant(expected, orders, comparison) for orders in (before, after))
    if expected.direction == "stay":
        return comparison.of_run(old) == comparison.of_run(new)
    if expected.direction in ("appear", "disappear"):
        return (bool(old), bool(new)) == (expected.direction == "disappear", expected.direction == "appear")
    sides = [[order_attributes.amount_of(dict(order.attributes)) for order in orders] for orders in (old, new)]
    amounts = [amount for side in sides for amount in side if amount]
    if not (old and new) or len(amounts) < len(old) + len(new) or len({unit for *_, unit in amounts}) > 1:
        return False
    is_daily = all(times for _, times, _ in amounts)
    was, now = (sum(one[0] * ((is_daily and one[1]) or 1) for one in side if one) for side in sides)
    return now > was if expected.direction == "dose_up" else now < was
