"""What a hub decides about a run that several sidecars each saw a part of."""

from readback_rules.conversation import split_runs
from readback_rules.conversation.evaluation import Evaluation
from readback_rules.conversation.run_history import Chart, Outcome, Step, Violation
from readback_rules.conversation.split_runs import Part, SearchedChart


def contradicted(kind="false_success", patient="1"):
    violation = Violation(kind=kind, severity="critical", layer="harness", summary="", resource={}, patient=patient)
    return Outcome("contradicted", violation)


def test_a_part_continues_another_sidecars_unanswered_call_unless_their_names_differ():
    call, part = Step(subject="r.1", tool="order", requested_writes=[], since=1), Part("a", "run-1", "")
    assert split_runs.continues(part, Part("b", None, ""), call)
    assert not split_runs.continues(part, Part("b", "run-2", ""), call)
    assert not split_runs.continues(part, part, call)
    call.reported = "success"
    assert not split_runs.continues(part, Part("b", None, ""), call)


def test_a_run_goes_on_while_it_is_open_at_a_live_sidecar_and_has_no_final_answer():
    others = [Part("b", None, "")]
    assert split_runs.goes_on_elsewhere(Part("a", None, "silence"), others, live={"b"})
    assert not split_runs.goes_on_elsewhere(Part("a", None, "silence"), others, live={"a"})
    assert not split_runs.goes_on_elsewhere(Part("a", None, "answer"), others, live={"b"})


def test_a_late_write_overturns_only_a_report_that_there_was_none():
    assert split_runs.may_revise("in_doubt", contradicted(), has_late_writes=False)
    assert split_runs.may_revise("borne_out", contradicted("false_failure"), has_late_writes=True)
    assert not split_runs.may_revise("borne_out", contradicted("false_failure"), has_late_writes=False)
    assert not split_runs.may_revise("borne_out", contradicted(), has_late_writes=True)


def test_a_type_or_patient_that_the_sidecar_did_not_search_is_in_doubt():
    def evaluate(chart):
        return Evaluation(
            {one: Outcome("in_doubt") if chart.unread else contradicted(patient=one) for one in "12"}, {}, []
        )

    def weights(types):
        searched = SearchedChart(types, ["1"], Chart())
        evaluation = split_runs.evaluate_with(searched, frozenset(["Task"]), ["1", "2"], evaluate)
        return [outcome.weight for outcome in evaluation.results.values()]

    assert weights(["Task"]) == ["contradicted", "in_doubt"]
    assert weights([]) == ["in_doubt", "in_doubt"]
