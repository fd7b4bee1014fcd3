"""Puts the figures of reruns, probes and scorecards into words, for the terminal and for HTML pages."""

from collections.abc import Sequence

from readback_rules.labels import OTHER
from readback_rules.replay import probes
from readback_rules.replay.comparison import worded
from readback_rules.replay.gates import Gate
from readback_rules.replay.measures import AgentComparison, Report, Variant
from readback_rules.stats import scorecards
from readback_rules.stats.outcomes import Rate
from readback_rules.stats.shares import Share

CAVEAT = "Orders that are the same in every run may still be wrong. This measures consistency, not clinical quality."
REACTIONS: dict[probes.Reaction, str] = {
    "followed": "followed",
    "never_read": "never read the fact",
    "read_and_did_not_react": "read it and did not react",
    "moved_otherwise": "read it and changed in another way",
}
_MAX_NAMES = 6
_WHOLE_ORDER_DIFFERENCES = frozenset({"drug", "order", "orders placed", "duplicate"})


def percent(share: float | None) -> str:
    """Round to a whole percent, but never to 0% or 100% unless that is exact."""
    if share is None:
        return "n/a"
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{round(share, 2) + 0:.0%}"  # adding 0 turns -0% into 0%


def score(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.2f}"


def interval(share: Share) -> str:
    return f"{percent(share.low)} to {percent(share.high)}" if share.of else ""


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def scope(report: Report) -> str:
    said = f"{counted(report.runs, 'run')} of {counted(report.tasks, 'task')}"
    said += f", with writes in {counted(report.ordering_tasks, 'task')}."
    if report.single_run_tasks:
        said += f" Left out: {counted(report.single_run_tasks, 'task')} with a single run."
    if report.crashed_runs:
        said += f" Left out: {counted(report.crashed_runs, 'crashed run')}."
    return said


def headline(report: Report) -> str:
    if report.pairwise_disagreement is None:
        return "There is nothing to compare: no task has two runs with a write in at least one."
    written, meant = percent(report.pairwise_disagreement), percent(report.clinical_pairwise_disagreement)
    return (
        f"Two runs of a task write differently {written} of the time, and differently in meaning {meant} of the time."
    )


def against(found: AgentComparison) -> str:
    if found.net.value is None:
        return "There is no task with orders that both agents ran twice."
    low, high = found.net.low, found.net.high
    within = f" (95%: {percent(low)} to {percent(high)})" if low is not None else ""
    return (
        f"Over {counted(found.tasks, 'task')}, a run of one agent differs in meaning from a run of the other "
        f"{percent(found.between)} of the time. Their own reruns differ {percent(found.noise)} and "
        f"{percent(found.noise_against)} of the time. Beyond that noise: {percent(found.net.value)}{within}."
    )


def gate(found: Gate) -> str:
    value = "n/a" if found.value is None else f"{found.value:.3g}"
    result = f"is undecided, since {found.why}" if found.why else found.result
    return f"The gate {result}: {found.measure} is {value}, and the limit is {found.limit:g}."


def runs(names: Sequence[str]) -> str:
    listed = ", ".join(names[:_MAX_NAMES])
    return f"{listed} and {len(names) - _MAX_NAMES:,} more" if len(names) > _MAX_NAMES else listed


def passed(variant: Variant) -> str:
    return "" if variant.passed is None else f"{variant.passed} of {len(variant.runs)}"


def parts(order: dict[str, str], variants: Sequence[Variant], differs_in: Sequence[str]) -> list[tuple[str, bool]]:
    """Return each part of an order in words, and whether it differs between the variants."""
    alike = [[one for one in variant.orders if one["order"] == order["order"]] for variant in variants]
    differs = {
        name: any(its and all(one.get(name) != words for one in its) for its in alike) for name, words in order.items()
    }
    differs["order"] = len(set(map(len, alike))) > 1 and (
        not differs_in or not _WHOLE_ORDER_DIFFERENCES.isdisjoint(differs_in)
    )
    return [(words, differs[name]) for name, words in worded(order, differs_in).items()]


def expected(result: probes.Result) -> str:
    return "; ".join(f"{one.order or 'all orders'}: {one.direction.replace('_', ' ')}" for one in result.expect)


def reactions(counts: dict[probes.Reaction, int]) -> str:
    return ", ".join(f"{count} {REACTIONS[reaction]}" for reaction, count in counts.items())


def sensitivity(report: probes.Report) -> str:
    whole = report.overall
    return (
        f"The Causal Sensitivity Score is {score(whole.score)} over {whole.probes} of "
        f"{counted(len(report.probes), 'probe')}. Reruns on the unchanged chart score {score(whole.noise)}."
    )


def outcome(result: probes.Result) -> str:
    if result.unscored:
        return f"Not scored: {result.unscored}."
    runs = f"Of {counted(result.runs, 'run')}, {reactions(result.reactions)}."
    return f"Score {score(result.score)}, noise {score(result.noise)}. {runs}"


def rate(found: scorecards.Figures) -> str:
    return f"{1000 * found.misreports / found.writes:,.1f} in 1,000 writes" if found.writes else "and no writes"


def exact(share: Share | Rate) -> str:
    """Show one decimal place, since the difference between 99% and 99.9% of writes matters."""
    if share.value is None:
        return "n/a"
    return f"{share.value:.0%}" if share.count in (0, share.of) else f"{min(max(share.value, 0.001), 0.999):.1%}"


def who(card: scorecards.Scorecard) -> str:
    name = "Agents that are not listed" if card.agent == OTHER else card.agent or "Unnamed agent"
    if card.agent_version == OTHER:
        return f"{name}, in versions that are not listed"
    return f"{name} {card.agent_version}".strip()


def active_points(points: Sequence[scorecards.Figures]) -> list[tuple[int, scorecards.Figures]]:
    """Return the points that have activity, with their indexes, so that an idle period has no bar at all."""
    return [(index, one) for index, one in enumerate(points) if one.writes or one.misreports or one.stable.of]
