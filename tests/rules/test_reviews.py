"""What a review does to a finding, and which suppressions a reviewer may make."""

import pytest

from readback_rules.events import Cleared, Reviewed
from readback_rules.findings import reviews, suppression_proposals

LOST = {"kind": "not_stored", "severity": "critical", "urgency": "usual", "repeats": None}


def test_acknowledging_never_reopens_a_closed_finding():
    states = [reviews.state_after(state, "acknowledged") for state in ("open", "resolved", "retracted")]
    assert states == ["acknowledged", "resolved", "retracted"]


def test_reopening_a_finding_makes_it_stand_for_all_its_writes_again():
    history = [Cleared(subject=finding, write="w", state="resolved") for finding in ("a", "b")]
    assert reviews.cleared_writes([*history, Reviewed(subject="a", state="open")]) == {("b", "w")}


@pytest.mark.parametrize(
    ("changes", "hours"),
    [
        ({}, 12),
        ({"kind": "unverifiable", "severity": "warning", "urgency": "failed_stop"}, 90 * 24),
        ({"urgency": "failed_stop"}, None),
        ({"kind": "drill"}, None),
    ],
)
def test_the_more_a_suppression_could_hide_the_shorter_it_may_last(changes, hours):
    proposal = suppression_proposals.propose(LOST | changes, [("MedicationRequest", "", [])], is_erased=False)
    assert (None if proposal.obstacle else proposal.max_hours) == hours
