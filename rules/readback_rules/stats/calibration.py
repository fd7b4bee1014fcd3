"""The report on a set of predictions whose outcomes are known: as a whole, in groups, and for agents combined."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct, structs

from readback_rules.risks.joining import LeftOut, Scored
from readback_rules.stats.scoring import Scores, score

MAX_GROUPS = 50


class Group(Scores, kw_only=True):
    name: str


class Ensemble(Struct):
    """Several agents, their average and their vote, all scored on the same cases."""

    cases: int
    agents: list[Group]
    average: Scores
    vote: Scores  # its probability is the share of the agents that predicted more than 0.5


class Report(Scores, kw_only=True):
    left_out: dict[LeftOut, int]
    by_outcome: list[Group]
    by_agent: list[Group]
    by_inputs: list[Group]
    ensemble: Ensemble | None
    notes: list[str]


def report(rows: Sequence[Scored], left_out: Mapping[LeftOut, int], given_notes: Sequence[str] = ()) -> Report:
    whole, notes = scores(rows), list(given_notes)

    def by(what: str, name_of: Callable[[Scored], str], nameless: str) -> list[Group]:
        groups = defaultdict[str, list[Scored]](list)
        for row in rows:
            groups[name_of(row)].append(row)
        if len(groups) > MAX_GROUPS:
            notes.append(f"Only the {MAX_GROUPS} largest of {len(groups):,} groups by {what} are given.")
        largest = sorted(groups, key=lambda name: (-len(groups[name]), name))[:MAX_GROUPS] if any(groups) else []
        return [
            _named(name or nameless, scores(groups[name]) if len(groups) > 1 else whole)
            for name in sorted(largest, key=lambda name: (not name, name))
        ]

    by_outcome = by("outcome", lambda row: row.outcome, "unnamed")
    if len(by_outcome) > 1:
        notes.append("The figures for all pool several outcomes. Read those by outcome, or choose one with --outcome.")
    if rows and whole.auroc.value is None:
        notes.append("Every outcome is the same, so AUROC and AUPRC are undefined.")
    return Report(
        **structs.asdict(whole),
        left_out=dict(left_out),
        by_outcome=by_outcome,
        by_agent=by("agent", lambda row: row.agent, "unnamed"),
        by_inputs=by("inputs", lambda row: row.inputs, "unknown"),
        ensemble=_ensemble(rows, notes),
        notes=notes,
    )


def scores(rows: Sequence[Scored]) -> Scores:
    cases: list[int] = []
    if any(row.case for row in rows):
        names = [row.case or f"\0{place}" for place, row in enumerate(rows)]
        numbers = {name: number for number, name in enumerate(sorted(set(names)))}
        cases = [numbers[name] for name in names]
    return score([row.probability for row in rows], [row.happened for row in rows], cases)


def _named(name: str, found: Scores) -> Group:
    return Group(name=name, **structs.asdict(found))


def _ensemble(rows: Sequence[Scored], notes: list[str]) -> Ensemble | None:
    """Score the set of agents that most often predicted the same case, singly and combined. May add to `notes`."""
    panels, disputed = defaultdict[tuple[str, str], dict[str, Scored]](dict), set()
    for row in rows:
        if row.case and row.agent:
            panel = panels[row.case, row.outcome]
            if panel and next(iter(panel.values())).happened != row.happened:
                disputed.add((row.case, row.outcome))
            panel[row.agent] = row
    if disputed:
        notes.append(f"Cases whose rows disagree on the outcome are not in the average or the vote: {len(disputed):,}.")
    shared = [panel for case, panel in panels.items() if 1 < len(panel) <= MAX_GROUPS and case not in disputed]
    if not (sets := Counter(tuple(sorted(panel)) for panel in shared)):
        return None
    agents = max(sorted(sets), key=lambda names: (sets[names], len(names)))
    cases = [[panel[agent] for agent in agents] for panel in shared if all(agent in panel for agent in agents)]

    def combined(of: Callable[[float], float]) -> Scores:
        # Without rounding, float error would break ties, and move a mean off the edge of its bin.
        means = (round(math.fsum(of(row.probability) for row in case) / len(case), 12) for case in cases)
        return scores([structs.replace(case[0], probability=mean) for case, mean in zip(cases, means, strict=True)])

    alone = [_named(agent, scores([case[place] for case in cases])) for place, agent in enumerate(agents)]
    return Ensemble(len(cases), alone, combined(float), combined(lambda probability: probability > 0.5))
