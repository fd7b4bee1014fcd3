"""How far the runs of each task differ. docs/reference/divergence.md defines the measures."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from readback_rules.replay.comparing import Comparison, Key, Known, in_words, shown
from readback_rules.replay.runs import Run, Step
from readback_rules.stats import shares
from readback_rules.stats.shares import Mean, Share

MEASURES = {
    "clinical": "The orders differ in meaning",
    "hidden_by_score": "They do, and the score is the same in every run",
    "omission": "Some runs wrote, and some did not",
    "content": "Codes, values, doses or routes are written differently",
    "endpoint": "The writes go to different addresses",
    "order_set": "The writes differ in any way",
}
_MAX_K = 50


class Variant(Struct):
    """Runs whose orders mean the same."""

    runs: list[str]
    passed: int | None
    orders: list[dict[str, str]]


class Branch(Struct):
    runs: list[str]
    step: str


class Parting(Struct):
    step: int  # from 1
    branches: list[Branch]


class Task(Struct):
    task: str
    title: str
    runs: int
    measures: list[str]
    differs_in: list[str]
    variants: list[Variant]
    first_parting: Parting | None


class Crash(Struct):
    task: str
    run: str
    why: str


class Difference(Struct):
    task: str
    net: float
    differs_in: list[str]
    variants: list[Variant]
    variants_against: list[Variant]


class Against(Struct):
    """Each figure is a share of run pairs that differ clinically, averaged over the tasks."""

    tasks: int
    between: float | None
    noise: float | None
    noise_against: float | None
    net: Mean
    crashes: list[Crash]
    by_task: list[Difference]


class Report(Struct, kw_only=True):
    runs: int
    crashed_runs: int
    tasks: int
    ordering_tasks: int
    single_run_tasks: int  # ordering tasks that have nothing to be compared with
    pairwise_disagreement: float | None
    clinical_pairwise_disagreement: float | None
    order_set: Share
    omission: Share
    endpoint: Share
    content: Share
    clinical: Share
    hidden_by_score: Share
    pass_at_1: float | None
    pass_all: float | None
    pass_k: dict[int, float | None]
    first_parting: dict[int, int]  # how many ordering tasks part at each step
    differs_in: dict[str, int]
    by_task: list[Task]
    crashes: list[Crash]
    against: Against | None = None


def report(runs: Sequence[Run], known: Known, titles: Mapping[str, str] | None = None) -> Report:
    tasks = _by_task(runs)
    ordering = [its for its in tasks.values() if any(run.sent for run in its)]
    compared = [its for its in ordering if len(its) > 1]
    rows = [_task(its, Comparison(known), (titles or {}).get(its[0].task, "")) for its in compared]
    counts = Counter(measure for row in rows for measure in row.measures)
    graded = sum(all(run.passed is not None for run in its) for its in compared)
    marks = [
        (sum(given), len(given)) for its in tasks.values() if (given := [r.passed for r in its if r.passed is not None])
    ]
    tallies, most = Counter(marks), min(max((of for _, of in marks), default=0), _MAX_K)
    found: dict[str, Any] = {name: shares.wilson(counts[name], len(rows)) for name in MEASURES}
    found["hidden_by_score"] = shares.wilson(counts["hidden_by_score"], graded)
    return Report(
        runs=sum(map(len, tasks.values())),
        crashed_runs=sum(bool(run.crash) for run in runs),
        tasks=len(tasks),
        ordering_tasks=len(ordering),
        single_run_tasks=len(ordering) - len(compared),
        pairwise_disagreement=shares.mean(
            shares.disagreement(Counter(run.sent for run in its).values()) for its in compared
        ),
        clinical_pairwise_disagreement=shares.mean(map(_disagreement, rows)),
        **found,
        pass_at_1=shares.mean(passed / of for passed, of in marks),
        pass_all=shares.mean(passed == of for passed, of in marks),
        pass_k={k: _pass_k(tallies, k) for k in range(1, most + 1)},
        first_parting=dict(sorted(Counter(row.first_parting.step for row in rows if row.first_parting).items())),
        differs_in=dict(Counter(name for row in rows for name in row.differs_in).most_common()),
        by_task=sorted(rows, key=lambda row: (-_disagreement(row), -len(row.measures))),
        crashes=[Crash(run.task, run.name, run.crash) for run in runs if run.crash],
    )


def against(runs: Sequence[Run], others: Sequence[Run], known: Known) -> Against:
    """The net is zero, on average, for two agents that draw their orders from the same distribution."""
    ours, theirs, rows, differences = _by_task(runs), _by_task(others), [], []
    for task in (task for task in ours if task in theirs):
        sides, comparison = (ours[task], theirs[task]), Comparison(known)
        if min(map(len, sides)) < 2 or not any(run.sent for side in sides for run in side):
            continue
        mine, its = (Counter(comparison.of_run(run.orders) for run in side) for side in sides)
        between = 1 - sum(count * its[key] for key, count in mine.items()) / (mine.total() * its.total())
        noises = shares.disagreement(mine.values()), shares.disagreement(its.values())
        rows.append((between, *noises, net := between - sum(noises) / 2))
        if net > 0:
            differs_in = comparison.differs_in([run.orders for side in sides for run in side])
            differences.append(Difference(task, net, differs_in, *(variants(side, comparison) for side in sides)))
    means = (shares.mean(row[column] for row in rows) for column in range(3))
    overall, crashed = (
        shares.with_interval([row[3] for row in rows]),
        [Crash(run.task, run.name, run.crash) for run in others if run.crash],
    )
    return Against(
        len(rows),
        next(means),
        next(means),
        next(means),
        overall,
        crashed,
        sorted(differences, key=lambda one: -one.net),
    )


def variants(runs: Iterable[Run], comparison: Comparison) -> list[Variant]:
    return _variants(_grouped(runs, comparison))


def _by_task(runs: Iterable[Run]) -> dict[str, list[Run]]:
    tasks = defaultdict(list)
    for run in runs:
        if not run.crash:
            tasks[run.task].append(run)
    return tasks


def _task(runs: list[Run], comparison: Comparison, title: str) -> Task:
    wrote, groups = [run for run in runs if run.sent], _grouped(runs, comparison)
    found = {
        "clinical": len(groups) > 1,
        "hidden_by_score": len(groups) > 1 and {run.passed for run in runs} in ({True}, {False}),
        "omission": len(wrote) < len(runs),
        "content": len({frozenset(order.content for order in run.orders) for run in wrote}) > 1,
        "endpoint": len({frozenset(endpoint for endpoint, _ in run.sent) for run in wrote}) > 1,
        "order_set": len({run.sent for run in runs}) > 1,
    }
    differs_in = comparison.differs_in([group[0].orders for group in groups]) if len(groups) > 1 else []
    measures = [name for name, is_so in found.items() if is_so]
    return Task(
        runs[0].task, title, len(runs), measures, differs_in, _variants(groups), _parting(runs, comparison, differs_in)
    )


def _grouped(runs: Iterable[Run], comparison: Comparison) -> list[list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[comparison.of_run(run.orders)].append(run)
    return sorted(groups.values(), key=len, reverse=True)


def _variants(groups: list[list[Run]]) -> list[Variant]:
    return [
        Variant(
            [run.name for run in group],
            sum(bool(run.passed) for run in group) if all(run.passed is not None for run in group) else None,
            list(map(shown, group[0].orders)),
        )
        for group in groups
    ]


def _parting(runs: list[Run], comparison: Comparison, differs_in: list[str]) -> Parting | None:
    for number, steps in enumerate(itertools.zip_longest(*(run.steps for run in runs)), 1):
        branches: dict[Key | str | None, tuple[Step | None, list[str]]] = {}
        for run, step in zip(runs, steps, strict=True):
            branches.setdefault(comparison.of_run(step) if isinstance(step, tuple) else step, (step, []))[1].append(
                run.name
            )
        if len(branches) > 1:
            return Parting(number, [Branch(names, _step(step, differs_in)) for step, names in branches.values()])
    return None


def _step(step: Step | None, differs_in: list[str]) -> str:
    if isinstance(step, tuple):
        return f"write {'; '.join(in_words(shown(order), differs_in) for order in step)}"
    return step or "end"


def _disagreement(row: Task) -> float:
    return shares.disagreement(len(variant.runs) for variant in row.variants)


def _pass_k(tallies: Counter[tuple[int, int]], k: int) -> float | None:
    """Over the tasks that have k graded runs."""
    enough = {mark: count for mark, count in tallies.items() if mark[1] >= k}
    return sum(count * shares.all_pass(*mark, k) for mark, count in enough.items()) / sum(enough.values())
