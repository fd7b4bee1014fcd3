"""When a write is rechecked, and what follows from a verdict."""

import pytest

from readback_rules.verdicts import consequences, rechecks
from readback_rules.verdicts.case import Judgement, LostUpdate
from support.fhir import order
from support.looks import cases, concurrent_write


def create(status):
    return cases("POST MedicationRequest", order(), status, location="MedicationRequest/1")[0]


@pytest.mark.parametrize(
    ("status", "verdict", "age", "was_denied", "times"),
    [
        (201, "not_stored", 31, False, [60]),
        (201, "not_stored", 2, True, [3, 6, 12, 30, 30.05, 60]),
        (422, "rejected", 0.5, False, [31]),
    ],
)
def test_a_424_brings_early_rechecks_and_a_refusal_only_one(status, verdict, age, was_denied, times):
    assert sorted(rechecks.times(create(status), Judgement(verdict), age, 30, [60], was_denied)) == times


@pytest.mark.parametrize(
    ("action", "came_after", "is_overwritten"),
    [("create", True, True), ("create", False, False), ("update", True, False)],
)
def test_only_a_later_create_can_have_made_what_a_create_lost(action, came_after, is_overwritten):
    request = "POST MedicationRequest" if action == "create" else "PUT MedicationRequest/1"
    other = concurrent_write(request, order(), 201, began=1 if came_after else -1)
    assert rechecks.is_overwritten(create(201), "MedicationRequest/1", [other], []) is is_overwritten


@pytest.mark.parametrize(
    ("verdict", "is_withheld", "may_need"),
    [("confirmed", False, False), ("altered", False, True), ("no_effect", True, True)],
)
def test_a_confirmed_order_needs_no_finding(verdict, is_withheld, may_need):
    assert consequences.may_need_findings(create(201), Judgement(verdict), is_withheld) is may_need


@pytest.mark.parametrize(
    ("revised", "found", "is_proof"), [("not_stored", "1", True), ("not_stored", "2", False), (None, "1", False)]
)
def test_a_loss_was_false_only_if_that_very_write_turns_up(revised, found, is_proof):
    judgement = Judgement("confirmed", stored=order(id=found))
    assert consequences.proves_a_false_loss(create(201), revised, judgement) is is_proof


@pytest.mark.parametrize(
    ("cause", "is_in_a_fleet", "is_certain"),
    [("old_copy", False, True), ("old_copy", True, False), ("ignored_condition", True, True)],
)
def test_in_a_fleet_an_old_copy_may_have_undone_only_the_runs_own_change(cause, is_in_a_fleet, is_certain):
    judgement = Judgement("confirmed", lost_update=LostUpdate(cause, order(), []))
    assert consequences.to_report(judgement, [], is_in_a_fleet).lost_update.is_certain is is_certain
