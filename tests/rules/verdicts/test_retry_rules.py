"""The rules by which enforce mode treats a retry, and learns the server's lag."""

import pytest

from readback_rules.events import Answered, Caller, Lag, Profile
from readback_rules.fhir.answers import Answer
from readback_rules.verdicts import lag, retries
from readback_rules.verdicts.case import Judgement, PriorState
from readback_rules.verdicts.retries import Attempt, Decision
from support.fhir import order
from support.looks import NOW, cases


def attempt(write, **given):
    return Attempt(write=write, request="r", caller=Caller(), run="", began=NOW, sent_at=NOW, **given)


def naming(resource_id):
    return Answer(told="success", status=201, resource_id=resource_id)


def create(status):
    return cases("POST MedicationRequest", order(), status)[0]


@pytest.mark.parametrize(
    ("answer", "others", "was_touched", "decision"),
    [
        (None, [], False, Decision.WITHHOLD),
        (naming("1"), [], True, Decision.FORWARD),
        (naming("1"), [attempt("other")], False, Decision.WITHHOLD),
        (None, [attempt("other", answer=naming("1"))], False, Decision.FORWARD),
        (None, [attempt("other", answer=naming("2"))], False, Decision.WITHHOLD),
        (None, [attempt("other")], False, Decision.FORWARD_AND_PAGE),
        (None, [attempt("other", state="unacknowledged")], False, Decision.WITHHOLD),
    ],
)
def test_a_retry_is_withheld_only_for_an_order_that_is_surely_its_originals(answer, others, was_touched, decision):
    assert retries.decide_ownership(attempt("original", answer=answer), "1", others, "retry", was_touched) is decision


@pytest.mark.parametrize(
    ("status", "handed", "gave_up_after", "is_owed"),
    [(201, 201, None, True), (500, 500, None, False), (201, None, 1.5, True), (201, None, 0.5, False)],
)
def test_a_caller_is_owed_a_success_that_only_readback_kept_from_it(status, handed, gave_up_after, is_owed):
    original, case = attempt("original", gave_up_after=gave_up_after), create(status)
    case.lasted = 1
    original.note_answer(case, Answered(subject="x", status=status, handed=handed), settle=30, waited=2)
    assert original.is_owed is is_owed


def test_after_a_424_nothing_is_owed_and_the_original_gets_twice_the_time():
    original = attempt("original", is_owed=True, settle=2)
    original.note_424()
    assert (original.is_owed, original.was_denied, original.settle) == (False, True, 4)


@pytest.mark.parametrize(
    ("successes", "state"),
    [([], "unacknowledged"), ([False, True], "unacknowledged"), ([True, False], "partly"), ([True], "acknowledged")],
)
def test_an_attempts_state_follows_from_what_its_caller_was_handed(successes, state):
    assert retries.state_after(successes, 0) == state


@pytest.mark.parametrize(
    ("writes", "chosen", "follows_a_424", "may_deny"),
    [(0, None, False, False), (20, None, False, True), (20, None, True, False), (0, 2, True, True)],
)
def test_a_424_needs_a_known_lag_and_a_second_one_needs_the_setting(writes, chosen, follows_a_424, may_deny):
    assert lag.may_deny(Profile(Lag(writes, 0, NOW)), "read", chosen, follows_a_424) is may_deny


def test_only_a_new_version_of_an_accepted_write_shows_the_lag():
    found, unchanged = Judgement("confirmed", stored=order(id="1")), create(200)
    unchanged.prior_state = PriorState([order(id="1")])
    shown = [lag.has_appeared(case, found) for case in (create(201), create(202), create(500), unchanged)]
    assert shown == [True, False, False, False]


@pytest.mark.parametrize(
    ("seconds", "was_missed", "is_first", "counts"),
    [(0.1, False, True, True), (5, True, True, True), (5, False, True, False), (0.1, False, False, False)],
)
def test_a_late_first_read_and_a_bundles_further_writes_are_no_samples(seconds, was_missed, is_first, counts):
    assert lag.counts_as_a_sample(seconds, was_missed, is_first) is counts
