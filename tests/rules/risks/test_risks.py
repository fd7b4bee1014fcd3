"""What a prediction is of, what came of it, and whether it counts."""

import pytest

from readback_rules.events import OutcomeDetail
from readback_rules.risks import inputs, outcomes
from readback_rules.risks.joining import Outcomes, join
from readback_rules.risks.predictions import DEATH, Prediction, predictions_in

NOW = outcomes.time_of("2027-03-20")
HOME, DIED = ({"dischargeDisposition": {"coding": [{"code": code}]}} for code in ("home", "exp"))


def stay(end="2027-03-05T12:00:00Z", **more):
    period = {"start": "2027-03-01T12:00:00Z", "end": end}
    return {"id": "e", "status": "finished", "class": {"code": "IMP"}, "period": period} | more


@pytest.mark.parametrize(
    ("prediction", "name"),
    [
        ({"outcome": {"text": "In-hospital mortality"}}, DEATH),
        ({"outcome": {"coding": [{"system": "http://snomed.info/sct", "code": "419620001"}]}}, DEATH),
        ({"outcome": {"text": "30-day mortality", "coding": [{"display": "Death"}]}}, "30_day_mortality"),
        ({"outcome": {"text": "Death"}, "whenRange": {}}, "death"),
        ({"outcome": {"text": "Length of stay >7 days"}}, "stay_over_7_days"),
        ({"outcome": {"text": "ICU stay > 7 days"}}, "icu_stay_>_7_days"),
    ],
)
def test_only_a_clear_name_is_taken_for_a_built_in_outcome(prediction, name):
    [found] = predictions_in({"prediction": [prediction]}, "", "Patient/1", 0, "")
    assert (found.names[0], DEATH in found.names) == (name, name == DEATH)


@pytest.mark.parametrize(
    ("patient", "encounter", "happened"),
    [
        ({}, stay(), False),
        ({}, stay(hospitalization=DIED), True),
        ({}, stay(status="completed", admission=DIED), True),
        ({}, stay(status="in-progress"), None),
        ({}, stay(status="cancelled"), None),
        ({"deceasedDateTime": "2027-03-05T11:00:00Z"}, stay(), True),
        ({"deceasedDateTime": "2027-03-04T11:00:00Z"}, stay(None, status="in-progress"), True),
        ({"deceasedDateTime": "2027-03-09"}, stay(), False),
        ({"deceasedDateTime": "2027-03-05"}, stay(), True),
        ({"deceasedDateTime": "2027-03-05"}, stay(hospitalization=HOME), False),
        ({"deceasedBoolean": True}, stay(), None),
        ({"deceasedDateTime": "2027-03-05T14:00:00Z"}, stay("2027-03-05"), True),
        ({"deceasedDateTime": "2027-03-06T01:00:00Z"}, stay("2027-03-05"), False),
        ({"deceasedDateTime": "2027-03-05"}, stay("2027-03-05T03:00:00+10:00"), True),
    ],
)
def test_a_death_counts_only_within_the_stay(patient, encounter, happened):
    found = outcomes.death(patient, encounter)
    assert (found and found.happened) is happened


def test_a_long_stay_is_known_as_soon_as_it_is_long():
    open_stay = stay(None, status="in-progress")
    assert outcomes.long_stay(open_stay, 7, NOW) == (True, outcomes.time_of("2027-03-08T12:00Z"))
    assert outcomes.long_stay(open_stay, 30, NOW) is None
    assert outcomes.long_stay(stay(), 4, NOW) == (False, outcomes.time_of("2027-03-05T12:00Z"))


@pytest.mark.parametrize(
    ("start", "end", "happened"),
    [
        ("01T08:00:00Z", "07", False),
        ("01T08:00:00Z", "08", None),
        ("01T08:00:00Z", "09", True),
        ("01", "08T09:00:00Z", None),
        ("01", "08", False),
        ("01", "09", True),
    ],
)
def test_a_date_alone_is_a_whole_day_of_a_stay(start, end, happened):
    found = outcomes.long_stay(stay(period={"start": f"2027-03-{start}", "end": f"2027-03-{end}"}), 7, NOW)
    assert (found and found.happened) is happened


def test_an_outcome_is_known_from_its_onset_and_not_from_its_recording():
    sepsis = {"onsetPeriod": {"start": "2027-03-01T13:00:00Z"}, "recordedDate": "2027-03-04"}
    sepsis["encounter"] = {"reference": "Encounter/ward"}
    found = outcomes.occurrence([sepsis], bool, stay(), outcomes.time_of("2027-03-03"), None, NOW, "ward")
    assert found == (True, outcomes.time_of("2027-03-01T13:00Z"))


def test_a_prediction_for_the_next_day_does_not_replace_the_one_for_the_stay():
    whole = {"outcome": {"text": "In-hospital mortality"}, "probabilityDecimal": 90}
    made = predictions_in({"prediction": [whole, whole | {"whenPeriod": {}, "probabilityDecimal": 10}]}, "", "P", 0, "")
    assert [one.number for one in made if DEATH in one.names] == [90]


@pytest.mark.parametrize(
    ("onset", "days", "happened"),
    [("03-03", 7, True), ("03-03", 30, None), ("03-12", 7, False), ("01-01", 7, False), ("03-06", None, False)],
)
def test_a_custom_outcome_counts_within_its_time_once_that_is_over(onset, days, happened):
    resources, since = [{"onsetDateTime": f"2027-{onset}"}], outcomes.time_of("2027-03-02")
    found = outcomes.occurrence(resources, bool, stay(), since, days, NOW)
    assert (found and found.happened) is happened


def joined(*numbers, **scales):
    made = [Prediction("a", "Patient/1", "e", (DEATH,), number, time) for time, number in enumerate(numbers)]
    known = OutcomeDetail(patients=("Patient/1",), encounter="e", name=DEATH, happened=True, known=2)
    rows, left_out, notes = join(made, Outcomes([known]), scales)
    return [row.probability for row in rows], {why: n for why, n in left_out.items() if n}, " ".join(notes)


def test_the_latest_prediction_before_the_outcome_counts():
    assert joined(0.1, 0.4, 1.0, a="fraction") == ([0.4], {"superseded": 1, "made_after_outcome": 1}, "")


def test_a_scale_is_never_guessed_in_silence():
    assert "read as fractions" in joined(0.4)[2]
    assert (joined(40)[0], "read as percentages" in joined(40)[2]) == ([0.4], True)
    assert joined(40, 0.5)[:2] == ([], {"unclear_scale": 2})
    assert joined(40, 0.5, a="percent")[0] == [0.005]
    assert joined(0.5, 40, a="fraction")[:2] == ([0.5], {"out_of_range": 1})


def test_a_searchs_category_becomes_a_word_of_a_closed_set():
    assert inputs.asked_for("Observation", "category=http%3A%2F%2Fx%7Claboratory,Quill") == ("labs", "results")
    assert inputs.asked_for("Condition", "category=laboratory") == ()
