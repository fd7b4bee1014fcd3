"""What the result of a rule does to its finding."""

import pytest

from readback_rules.workflows.grading import finding_change
from readback_rules.workflows.rule_checks import CheckResult


@pytest.mark.parametrize(
    ("result", "state", "change"),
    [
        (CheckResult("broken"), None, "broken"),
        (CheckResult("broken"), "resolved", None),
        (CheckResult("kept"), None, None),
        (CheckResult("kept"), "acknowledged", "resolved"),
        (CheckResult("kept"), "suppressed", None),
        (CheckResult("unknown"), "open", None),
        (CheckResult("unknown", is_unevaluated=True), None, "not_evaluated"),
        (CheckResult("unknown", is_unevaluated=True), "open", None),
    ],
)
def test_a_finding_is_raised_once_and_resolved_only_while_it_is_unsettled(result, state, change):
    assert finding_change(result, state) == change
