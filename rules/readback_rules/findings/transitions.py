"""Decides how the findings of a tool result or claim may change when it is evaluated, for the first time or again.

The record keeps changing after a run, so a later evaluation may clear a finding or settle a doubt, but adds no doubt.
"""

from typing import Literal, NamedTuple

from readback_rules.conversation.run_history import Outcome, Violation
from readback_rules.events import Weight


class Transition(NamedTuple):
    weight: Weight
    to_raise: Violation | None
    clears_as: Literal["resolved", "retracted"]  # the new state of the findings that stood before
    reason: str
    clears_new: bool = False  # the finding that is raised is resolved at once too


def transition(previous: Weight | None, outcome: Outcome, is_claim: bool, is_out_of_reach: bool) -> Transition | None:
    """Return what to record, or None if all stays as it is. `is_out_of_reach` says that the chart could not be read."""
    weight, violation = outcome.weight, outcome.violation
    if weight is None:
        return None
    # If it is true only now, anyone may have put the record right meanwhile, so the run gets no new finding.
    to_raise = None if previous and weight in (previous, "borne_out") else violation
    if violation and violation.mended:
        return Transition(weight, to_raise, "resolved", violation.mended, clears_new=True)
    is_inconclusive = weight == "in_doubt" or (is_out_of_reach and weight == "contradicted")
    if previous and (weight == previous or is_inconclusive):
        return None
    was_made_true = is_claim and previous == "contradicted"
    reason = f"a recheck found it {weight.replace('_', ' ')}"
    return Transition(weight, to_raise, "resolved" if was_made_true else "retracted", reason)
