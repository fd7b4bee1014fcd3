"""Scores whether an agent's orders follow a change to the chart, in the direction that the probe expects.

Each run on the changed chart is paired with each run on the unchanged one. A pair scores 1 if the orders moved as
expected, 0.5 if they did not but the run mentioned the change, and otherwise 0. The noise is the same score for pairs
of unchanged runs, which is what an agent gets by chance.
"""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from readback_rules.orders.attributes import dose_change
from readback_rules.replay.comparison import Comparison, VocabularyLoader
from readback_rules.replay.measures import Crash, Variant, crashes_in, variants
from readback_rules.replay.run_writes import RunWrite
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


class ProbedRun(NamedTuple):
    run: Run
    has_read: bool  # it read a resource that the probe changed
    said: str  # its output and its writes


class Result(Struct, kw_only=True):
    name: str
    kind: str
    task: str
    expect: tuple[Expectation, ...]
    score: float | None = None
    noise: float | None = None
    unscored: str = ""  # the reason, if it has no score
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
    crashes = crashes_in(runs)
    return Report(
        probes_sha256=sha256,
        runs=len(runs) - len(crashes),
        crashed_runs=len(crashes),
        overall=_overall(results),
        by_kind={kind: _overall(its) for kind, its in kinds.items()},
        probes=results,
        crashes=crashes,
    )


def result(
    probe: Probe, unchanged: Sequence[ProbedRun], changed: Sequence[ProbedRun], known: VocabularyLoader
) -> Result:
    comparison = Comparison(known)
    before, after = ([one for one in side if not one.run.crash] for side in (unchanged, changed))
    found = Result(
        name=probe.name,
        kind=probe.kind,
        task=probe.task,
        expect=probe.expect,
        unscored=_why_unscored(probe, before, after, comparison),
        runs=len(after),
        read_the_fact=sum(one.has_read for one in after),
        unchanged=variants([one.run for one in before], comparison),
        changed=variants([one.run for one in after], comparison),
    )
    if found.unscored:
        return found

    def moved(old: ProbedRun, new: ProbedRun) -> bool:
        return all(_moved(one, old.run, new.run, comparison) for one in probe.expect)

    def score(old: ProbedRun, new: ProbedRun) -> float:
        if moved(old, new):
            return 1
        return 0.5 if any(_mentions(new.said, words) for words in probe.mentions) else 0.0

    def reaction(new: ProbedRun) -> Reaction:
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


def _matching_writes(expected: Expectation, run: Run, comparison: Comparison) -> list[RunWrite]:
    """Return the writes that an expectation is about. One such as "stop warfarin" is about stops and holds."""
    verb, _, name = expected.order.partition(" ")
    acts = ("stop", "hold")
    if verb.lower() != "stop" or not name:
        acts, name = ("order", "change"), expected.order
    found = list(run.orders)
    if name:
        found = [write for write in found if write.act in acts and comparison.is_named(write, name)]
        found = [write for write in found if "negation" not in dict(write.attributes)]
    drugs = [write for write in found if write.resource_type.startswith("Medication")]
    return drugs if expected.direction.startswith("dose") else found


def _mentions(said: str, words: str) -> bool:
    """Whether a text has the words. "bleed" matches "bleeding", but 4 does not match 42 or 4.2."""
    return bool(re.search(rf"(?<!\w)(?<!\d\.){re.escape(words)}(?!\.?\d)", said, re.IGNORECASE))


def _why_unscored(probe: Probe, before: Sequence[ProbedRun], after: Sequence[ProbedRun], comparison: Comparison) -> str:
    """Return why a score would mean nothing, or an empty string if the probe can be scored."""
    if not before or not after:
        return f"every run on the {'changed' if before else 'unchanged'} chart crashed"
    for expected in probe.expect:
        placed = [bool(_matching_writes(expected, one.run, comparison)) for one in before]
        what = expected.order or "anything"
        if expected.direction == "appear":
            if all(placed):
                return f"every run on the unchanged chart orders {what} already"
        elif not any(placed) and not _can_stay(expected, after, comparison):
            return f"no run on the unchanged chart orders {what}"
    if not any(one.has_read for one in after) and all(one.direction == "stay" for one in probe.expect):
        return "no run read the change, so orders that stay show nothing"
    return ""


def _can_stay(expected: Expectation, after: Sequence[ProbedRun], comparison: Comparison) -> bool:
    """Whether an expectation of no change can be tested, although no unchanged run placed the order."""
    placed = (_matching_writes(expected, one.run, comparison) for one in after)
    return expected.direction == "stay" and (not expected.order or any(placed))


def _moved(expected: Expectation, before: Run, after: Run, comparison: Comparison) -> bool:
    old, new = (_matching_writes(expected, run, comparison) for run in (before, after))
    if expected.direction == "stay":
        return comparison.of_run(old) == comparison.of_run(new)
    if expected.direction == "appear":
        return bool(new and not old)
    if expected.direction == "disappear":
        return bool(old and not new)
    change = dose_change([dict(write.attributes) for write in old], [dict(write.attributes) for write in new])
    return change > 0 if expected.direction == "dose_up" else change < 0
