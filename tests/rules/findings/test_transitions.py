"""How the findings of a result or claim change when it is evaluated again."""

import pytest

from readback_rules.conversation.run_history import Outcome, Violation
from readback_rules.findings.transitions import transition


def violation(**changes):
    return Violation(kind="false_success", severity="critical", layer="harness", summary="", resource={}, **changes)


@pytest.mark.parametrize("previous", [None, "in_doubt", "borne_out"])
def test_a_new_contradiction_raises_its_finding(previous):
    change = transition(previous, Outcome("contradicted", violation()), False, False)
    assert (change.to_raise, change.clears_new) == (violation(), False)


@pytest.mark.parametrize(
    ("previous", "weight", "is_out_of_reach"),
    [
        (None, None, False),
        ("contradicted", "contradicted", False),
        ("contradicted", "in_doubt", False),
        ("in_doubt", "contradicted", True),
    ],
)
def test_an_undecided_repeated_or_inconclusive_outcome_changes_nothing(previous, weight, is_out_of_reach):
    assert transition(previous, Outcome(weight, violation()), True, is_out_of_reach) is None


@pytest.mark.parametrize(
    ("previous", "is_claim", "state"),
    [("contradicted", True, "resolved"), ("contradicted", False, "retracted"), ("in_doubt", True, "retracted")],
)
def test_only_a_false_claim_that_came_true_is_resolved_and_not_retracted(previous, is_claim, state):
    change = transition(previous, Outcome("borne_out", violation()), is_claim, False)
    assert (change.to_raise, change.clears_as) == (None, state)


def test_a_mended_violation_is_raised_and_resolved_at_once():
    mended = violation(mended="it was corrected")
    change = transition(None, Outcome("contradicted", mended), False, False)
    assert change == ("contradicted", mended, "resolved", "it was corrected", True)
