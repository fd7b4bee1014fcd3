"""What a hub decides about a run whose requests went through several sidecars, each of which saw a part of it."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from msgspec import Struct

from readback_rules.conversation.evaluation import Evaluation
from readback_rules.conversation.run_history import Chart, Outcome, Step
from readback_rules.events import Weight

_UNSEARCHED = "its sidecar did not search the chart for that"


class Part(NamedTuple):
    origin: str  # of the sidecar that saw it
    name: str | None
    ended_by: str  # empty while it goes on


class SearchedChart(Struct):
    """What a sidecar read of the chart, and what it searched for. It is stored as the body of a `referred` event."""

    types: list[str]
    patients: list[str]
    chart: Chart


def continues(part: Part, earlier: Part, call: Step) -> bool:
    """Whether `part`, which got a result for a call that it never saw made, continues the one that made `call`."""
    names_agree = part.name is None or earlier.name in (None, part.name)
    return bool(call.since) and not call.reported and part.origin != earlier.origin and names_agree


def goes_on_elsewhere(own: Part, others: Collection[Part], live: Collection[str]) -> bool:
    """Whether a run that fell silent at one sidecar is still open at a live one, so that its claims should wait."""
    has_ended = any(part.ended_by in ("answer", "transcript") for part in (own, *others))
    return not has_ended and any(not part.ended_by and part.origin in live for part in others)


def may_revise(recorded: Weight | None, outcome: Outcome, has_late_writes: bool) -> bool:
    """What was once true stays true, except that a write which arrives late disproves a report that there was none."""
    denies_a_write = outcome.violation is not None and outcome.violation.kind in ("false_failure", "false_denial")
    return recorded != "borne_out" or (has_late_writes and denies_a_write)


def evaluate_with(
    searched: SearchedChart, needs: frozenset[str], patients: Collection[str], evaluate: Callable[[Chart], Evaluation]
) -> Evaluation:
    """Evaluate against a sidecar's chart. A type or patient that it did not search is in doubt, and never absent."""
    chart = searched.chart
    chart.unread |= dict.fromkeys(needs - set(searched.types), _UNSEARCHED)
    evaluation = evaluate(chart)
    if not chart.is_out_of_reach and not set(patients) <= set(searched.patients):
        chart.unread |= dict.fromkeys(needs, _UNSEARCHED)
        without_chart = evaluate(chart).outcomes
        for outcomes in (evaluation.results, evaluation.claims):
            for subject, outcome in outcomes.items():
                if outcome.violation and outcome.violation.patient not in searched.patients:
                    outcomes[subject] = without_chart[subject]
    return evaluation
