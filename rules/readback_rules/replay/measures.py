"""How far the runs of each task differ. docs/reference/divergence.md defines the measures."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from readback_rules.replay.comparison import Comparison, VocabularyLoader, in_words, shown
from readback_rules.replay.runs import ReplayStep, Run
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
    """A group of runs whose orders mean the same."""

    runs: list[str]
    passed: int | None
    orders: list[dict[str, str]]


class Branch(Struct):
    runs: list[str]
    step: str


class Fork(Struct):
    """The first step at which the runs of a task did different things."""

    step: int  # from 1
    branches: list[Branch]


class TaskResult(Struct):
    task: str
    title: str
    runs: int
    measures: list[str]
    differs_in: list[str]
    variants: list[Variant]
    first_parting: Fork | None


class Crash(Struct):
    task: str
    run: str
    why: str


class TaskDifference(Struct):
    task: str
    net: float
    differs_in: list[str]
    variants: list[Variant]
    variants_against: list[Variant]


class AgentComparison(Struct):
    """Compares two agents. Each figure is the share of pairs of runs that differ clinically, averaged over tasks."""

    tasks: int
    between: float | None
    noise: float | None
    noise_against: float | None
    net: Mean
    crashes: list[Crash]
    by_task: list[TaskDifference]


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
    first_parting: dict[int, int]  # for each step, the number of tasks whose runs first differ there
    differs_in: dict[str, int]
    by_task: list[TaskResult]
    crashes: list[Crash]
    against: AgentComparison | None = None


def report(runs: Sequence[Run], known: VocabularyLoader, titles: Mapping[str, str] | None = None) -> Report:
    tasks = _by_task(runs)
    ordering = [group for group in tasks.values() if any(run.sent for run in group)]
    compared = [group for group in ordering if len(group) > 1]
    rows = [_task(group, Comparison(known), (titles or {}).get(group[0].task, "")) for group in compared]
    crashes = crashes_in(runs)
    by_payload = (Counter(run.sent for run in group).values() for group in compared)
    return Report(
        runs=len(runs) - len(crashes),
        crashed_runs=len(crashes),
        tasks=len(tasks),
        ordering_tasks=len(ordering),
        single_run_tasks=len(ordering) - len(compared),
        pairwise_disagreement=shares.mean(map(shares.disagreement, by_payload)),
        clinical_pairwise_disagreement=shares.mean(map(_disagreement, rows)),
        **_measure_fields(rows, compared),
        **_pass_fields(tasks.values()),
        first_parting=dict(sorted(Counter(row.first_parting.step for row in rows if row.first_parting).items())),
        differs_in=dict(Counter(name for row in rows for name in row.differs_in).most_common()),
        by_task=sorted(rows, key=lambda row: (-_disagreement(row), -len(row.measures))),
        crashes=crashes,
    )


def against(runs: Sequence[Run], others: Sequence[Run], known: VocabularyLoader) -> AgentComparison:
    """Compare two agents. The net is zero, on average, if both draw their orders from the same distribution."""
    ours, theirs = _by_task(runs), _by_task(others)
    betweens, noises, noises_against, nets, differences = [], [], [], [], []
    for task in ours:
        sides, comparison = (ours[task], theirs.get(task, [])), Comparison(known)
        if min(map(len, sides)) < 2 or not any(run.sent for side in sides for run in side):
            continue
        mine, its = (Counter(comparison.of_run(run.orders) for run in side) for side in sides)
        betweens.append(1 - sum(count * its[key] for key, count in mine.items()) / (mine.total() * its.total()))
        noises.append(shares.disagreement(mine.values()))
        noises_against.append(shares.disagreement(its.values()))
        net = betweens[-1] - (noises[-1] + noises_against[-1]) / 2
        nets.append(net)
        if net > 0:
            differs_in = comparison.differs_in([run.orders for side in sides for run in side])
            differences.append(TaskDifference(task, net, differs_in, *(variants(side, comparison) for side in sides)))
    return AgentComparison(
        tasks=len(nets),
        between=shares.mean(betweens),
        noise=shares.mean(noises),
        noise_against=shares.mean(noises_against),
        net=shares.with_interval(nets),
        crashes=crashes_in(others),
        by_task=sorted(differences, key=lambda one: -one.net),
    )


def crashes_in(runs: Iterable[Run]) -> list[Crash]:
    return [Crash(run.task, run.name, run.crash) for run in runs if run.crash]


def variants(runs: Iterable[Run], comparison: Comparison) -> list[Variant]:
    return _variants(_grouped(runs, comparison))


def _by_task(runs: Iterable[Run]) -> dict[str, list[Run]]:
    tasks = defaultdict(list)
    for run in runs:
        if not run.crash:
            tasks[run.task].append(run)
    return tasks


def _task(runs: list[Run], comparison: Comparison, title: str) -> TaskResult:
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
    fork = _first_fork(runs, comparison, differs_in)
    return TaskResult(runs[0].task, title, len(runs), measures, differs_in, _variants(groups), fork)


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


def _first_fork(runs: list[Run], comparison: Comparison, differs_in: list[str]) -> Fork | None:
    for number, steps in enumerate(itertools.zip_longest(*(run.steps for run in runs)), 1):
        branches: dict[object, tuple[ReplayStep | None, list[str]]] = {}
        for run, step in zip(runs, steps, strict=True):
            key = comparison.of_run(step) if isinstance(step, tuple) else step
            branches.setdefault(key, (step, []))[1].append(run.name)
        if len(branches) > 1:
            return Fork(number, [Branch(names, _step(step, differs_in)) for step, names in branches.values()])
    return None


def _step(step: ReplayStep | None, differs_in: list[str]) -> str:
    if isinstance(step, tuple):
        return f"write {'; '.join(in_words(shown(order), differs_in) for order in step)}"
    return step or "end"


def _disagreement(row: TaskResult) -> float:
    return shares.disagreement(len(variant.runs) for variant in row.variants)


def _measure_fields(rows: list[TaskResult], compared: list[list[Run]]) -> dict[str, Any]:
    """Return the share of tasks that show each measure. `hidden_by_score` is a share of the fully graded tasks."""
    counts = Counter(measure for row in rows for measure in row.measures)
    graded = sum(all(run.passed is not None for run in group) for group in compared)
    return {name: shares.wilson(counts[name], graded if name == "hidden_by_score" else len(rows)) for name in MEASURES}


def _pass_fields(tasks: Iterable[list[Run]]) -> dict[str, Any]:
    grades = ([run.passed for run in group if run.passed is not None] for group in tasks)
    scores = [(sum(given), len(given)) for given in grades if given]  # of each task: passed runs, and graded runs
    tallies, max_k = Counter(scores), min(max((graded for _, graded in scores), default=0), _MAX_K)
    return {
        "pass_at_1": shares.mean(passed / graded for passed, graded in scores),
        "pass_all": shares.mean(passed == graded for passed, graded in scores),
        "pass_k": {k: _pass_k(tallies, k) for k in range(1, max_k + 1)},
    }


def _pass_k(tallies: Counter[tuple[int, int]], k: int) -> float:
    """Return the mean pass^k of the tasks that have at least k graded runs."""
    enough = {score: count for score, count in tallies.items() if score[1] >= k}
    return sum(count * shares.all_pass(*score, k) for score, count in enough.items()) / sum(enough.values())
