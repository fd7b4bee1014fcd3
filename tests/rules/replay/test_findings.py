"""What decision replay and the mirror report, and which patients the mirror takes."""

from readback_proxy.config.vocabulary import vocabulary
from readback_rules.replay.decisions import Decision, instability
from readback_rules.replay.divergences import Divergence
from readback_rules.replay.mirroring import is_sampled
from readback_rules.replay.run_writes import of_request
from support.fhir import order


def ordering(dose):
    return Decision(of_request("POST", "MedicationRequest", order(dose)), may_order_later=False)


def test_answers_that_order_the_same_are_stable():
    assert instability(ordering(5), [ordering(5)], vocabulary) is None


def test_an_unstable_decision_names_the_patient_even_if_only_a_replay_ordered():
    found = instability(Decision([], may_order_later=False), [ordering(5)], vocabulary)
    assert (found.kind, found.severity, found.patient) == ("unstable_decision", "warning", "Patient/ada-quill")


def test_a_divergence_is_a_warning_about_the_server():
    found = Divergence("summary", "cause", "MedicationRequest", "Patient/a", ("w1",)).violation()
    assert (found.severity, found.layer, found.patient, found.writes) == ("warning", "server", "Patient/a", ("w1",))


def test_a_larger_sample_keeps_the_patients_of_a_smaller_one():
    none, some, more, everyone = (
        {n for n in range(200) if is_sampled(f"Patient/{n}", share, "salt")} for share in (0, 0.2, 0.6, 1)
    )
    assert set() == none < some < more < everyone == set(range(200))
