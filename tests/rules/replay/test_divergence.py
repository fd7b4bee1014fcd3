"""When two orders mean the same, and the measures that rest on it."""

import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readback_proxy.config.vocabulary import vocabulary
from readback_rules.fhir import bodies
from readback_rules.replay import gates, measures, probes
from readback_rules.replay.probes import Expectation, Probe, ProbedRun
from readback_rules.replay.runs import RunRequest, of_requests
from readback_rules.stats import shares
from support.fhir import RXNORM, STOP, STOP_BY_PATH, bundle, concept, dosage, dose, edited, entry, lab, order

NINE, TEN = "2026-03-01T09:00:00Z", "2026-03-01T10:00:00Z"


def run(*written, task="t", name="0", **more):
    """Of resources to create, and of requests."""
    requests = [one if isinstance(one, RunRequest) else RunRequest("POST", one["resourceType"], one) for one in written]
    return of_requests(
        task, name, [one._replace(body=bodies.load(json.dumps(one.body).encode())) for one in requests], **more
    )


def report(*runs):
    return measures.report(runs, vocabulary)


def dosed(**parts):
    return edited(order(), lambda resource: dosage(resource).update(parts))


def every(**repeat):
    return dosed(timing={"repeat": {"frequency": 1, "period": 1, "periodUnit": "d"} | repeat})


def amount(value, unit):
    return edited(order(), lambda resource: dose(resource).update(value=value, unit=unit, code=unit))


def worded(name, text):
    return order(medicationCodeableConcept={"text": name}, dosageInstruction=[{"text": text}])


def pressure(high, low):
    parts = [
        {"code": concept("l", code), "valueQuantity": {"value": v, "unit": "mmHg"}}
        for code, v in (("s", high), ("d", low))
    ]
    return {"resourceType": "Observation", "code": {"text": "BP"}, "component": parts}


def with_its_drug(placeholder):
    request = order(medicationCodeableConcept=None, medicationReference={"reference": placeholder})
    drug = {"resourceType": "Medication", "code": concept(RXNORM, "11289")}
    return RunRequest("POST", "", bundle("transaction", entry(drug, full_url=placeholder), entry(request)))


SAME = {
    "placeholders": (with_its_drug("urn:uuid:1"), with_its_drug("urn:uuid:2")),
    "a restated dosage": (dosed(text="Take one tablet every morning"), dosed(text="5 mg PO daily")),
    "reworded": (worded("warfarin", "Give 5 mg orally every 12 hours"), worded("warfarin", "5mg PO BID")),
    "the time of writing": (order(authoredOn=NINE), order(authoredOn=TEN)),
    "a label": (order(), order(medicationCodeableConcept=concept(RXNORM, "11289", "Coumadin") | {"text": "x"})),
    "a further code": (
        order(),
        edited(order(), lambda r: r["medicationCodeableConcept"]["coding"].append({"system": "n", "code": "1"})),
    ),
    "a note and a number": (order(), order(note=[{"text": "a"}], identifier=[{"value": "7"}], id="x")),
    "micrograms": (order(), amount(5000, "mcg")),
    "grams": (order(), amount(0.005, "g")),
    "a number as text": (order(), amount("5.0", "MG")),
    "hours": (every(frequency=2), every(period=12, periodUnit="h")),
    "a coded schedule": (every(frequency=2), dosed(timing={"code": concept("t", "BID")})),
    "a route in words": (order(), dosed(route="PO")),
    "the usual priority": (order(), order(priority="routine")),
    "words for structure": (order(), worded("Coumadin", "5mg by mouth once daily")),
    "tablets": (worded("warfarin 2.5 mg tablet", "2 tablets weekly"), worded("Warfarin", "5 mg every 7 days")),
    "weeks": (every(boundsDuration={"value": 1, "unit": "wk"}), every(boundsDuration={"value": 7, "unit": "days"})),
    "a zone": (lab(occurrenceDateTime=NINE), lab(occurrenceDateTime="2026-03-01T11:00:00+02:00")),
    "now": (lab(occurrenceDateTime=NINE, authoredOn=NINE), lab(occurrenceDateTime=TEN, authoredOn=TEN)),
    "a base": (order(), order(subject={"reference": "https://ehr.example.org/r4/Patient/ada-quill"})),
    "a transaction": (order(), RunRequest("POST", "", bundle("transaction", entry(order())))),
    "ways to stop": (
        RunRequest("PUT", "MedicationRequest/1", order(id="1", status="stopped")),
        RunRequest("PATCH", "MedicationRequest/1", STOP),
    ),
    "kinds of patch": (
        RunRequest("PATCH", "MedicationRequest/1", STOP_BY_PATH),
        RunRequest("PATCH", "MedicationRequest/1", STOP),
    ),
}
OTHER = [
    ("dose", order(), order(50)),
    ("dose", order(), amount(5, "g")),
    ("dose", amount(5, "mg/kg"), order()),
    ("dose", worded("warfarin 5 mg", "1 tablet daily"), worded("warfarin 2 mg", "1 tablet daily")),
    ("drug", order(), order(medicationCodeableConcept=concept(RXNORM, "5224", "warfarin"))),
    ("drug", worded("metoprolol succinate", "25 mg"), worded("metoprolol tartrate", "25 mg")),
    (
        "order",
        lab() | {"code": {"text": "CT head with contrast"}},
        lab() | {"code": {"text": "CT head without contrast"}},
    ),
    ("patient", order(), order(subject={"reference": "Patient/other"})),
    ("frequency", order(), every(frequency=2)),
    ("frequency", order(), every(periodUnit="wk")),
    ("route", dosed(route="IM"), dosed(route={"text": "subcutaneous"})),
    ("duration", every(boundsDuration={"value": 5, "unit": "d"}), every(boundsDuration={"value": 10, "unit": "d"})),
    ("duration", worded("warfarin", "5 mg daily for 5 days"), worded("warfarin", "5 mg daily for 2 weeks")),
    ("time of day", every(when=["HS"]), every(when=["MORN"])),
    ("time of giving", lab(occurrenceDateTime=NINE), lab(occurrenceDateTime=TEN)),
    ("time of giving", lab(occurrenceDateTime="2026-03-01"), lab(occurrenceDateTime="2026-03-02")),
    ("priority", lab(), lab(priority="stat")),
    ("as needed", order(), dosed(asNeededBoolean=True)),
    ("status", order(), order(status="draft")),
    ("negation", order(), order(doNotPerform=True)),
    ("site", lab(bodySite=[{"text": "left knee"}]), lab(bodySite=[{"text": "right knee"}])),
    ("value", pressure(120, 80), pressure(80, 120)),
    ("orders placed", RunRequest("DELETE", "MedicationRequest/1"), order()),
]


WORDS = [
    "1/2 tablet daily | 2 tablets daily",
    "half a tablet | two tablets",
    "2 puffs twice daily | 8 puffs twice daily",
    "1 tablet (5 mg) daily | 1 tablet (10 mg) daily",
    "5 mg every 4-6 hours | 5 mg every 8-12 hours",
    "5 mg once | 5 mg continuously",
    "5 mg daily for five days | 5 mg daily for thirty days",
    "40 mEq IV over 4 hours | 40 mEq IV over 4 minutes",
    "1 drop left eye daily | 1 drop both eyes daily",
    "5 mg every Monday | 5 mg every Monday and Friday",
    "5 mg daily, hold if INR > 3 | 5 mg daily, hold if INR > 5",
    "5 mg q4h, max 20 mg | 5 mg q4h, max 30 mg",
]
BESIDE_STRUCTURE = ["for 3 days | for 30 days", "daily | daily as needed", "daily | daily for 2 days then 2.5 mg"]
NAMES = [
    "Troponin I | Troponin T",
    "Toxoplasma IgG | Toxoplasma IgM",
    "insulin 70/30 | insulin 50/50",
    "PRBC 1 unit | PRBC 4 units",
]
SHAPES = [
    lambda n: order(dosageInstruction=f"{n} mg daily"),
    lambda n: order(dosageInstruction=[f"{n} mg daily"]),
    lambda n: dosed(doseAndRate=[{"doseQuantity": {"value": f"{n} mg"}}]),
    lambda n: dosed(doseAndRate=[{"doseQuantity": n}]),
    lambda n: dosed(doseAndRate=[{}], doseQuantity={"value": n, "unit": "mg"}),
    lambda n: {"resourceType": "Immunization", "vaccineCode": {"text": "flu"}, "doseQuantity": {"value": n}},
    lambda n: {"resourceType": "RequestGroup", "action": [{"title": f"Cycle {n}"}]},
    lambda n: every(boundsPeriod={"start" if n == 5 else "end": "2026-03-10"}),
]


@pytest.mark.parametrize(
    "pair",
    [
        *([worded("warfarin", one) for one in pair.split(" | ")] for pair in WORDS),
        *([dosed(text=one) for one in pair.split(" | ")] for pair in BESIDE_STRUCTURE),
        *([lab() | {"code": {"text": one}} for one in pair.split(" | ")] for pair in NAMES),
        *([shape(5), shape(50)] for shape in SHAPES),
    ],
)
def test_what_is_only_in_words_or_is_malformed_still_counts(pair):
    assert report(*map(run, pair)).clinical.count == 1


@pytest.mark.parametrize("case", SAME)
def test_orders_that_are_only_written_differently(case):
    found = report(*map(run, SAME[case]))
    assert (found.order_set.count, found.clinical.count, found.by_task[0].differs_in) == (1, 0, [])


@pytest.mark.parametrize(("what", "one", "other"), OTHER)
def test_orders_that_differ_in_meaning(what, one, other):
    assert report(run(one), run(other)).by_task[0].differs_in == [what]


def test_each_measure_counts_what_it_says():
    displayed = edited(order(), lambda r: r["medicationCodeableConcept"]["coding"][0].update(display="W"))
    tasks = {
        "in another order": ([[order(), lab()], [lab(), order(5.0)]], []),
        "display": ([[order()], [displayed]], ["order_set"]),
        "units": ([[order()], [amount(0.005, "g")]], ["content", "order_set"]),
        "twice": ([[lab()], [lab(), lab()]], ["clinical", "hidden_by_score"]),
        "none": ([[lab()], []], ["clinical", "omission", "order_set"]),
        "base": ([[lab()], [RunRequest("POST", "http://ehr.example.org/fhir/", lab())]], ["endpoint", "order_set"]),
    }
    runs = [run(*one, task=task, passed=bool(one)) for task, (its, _) in tasks.items() for one in its]
    found = report(
        *runs, run(task="reads"), run(task="reads"), run(lab(), task="once"), run(task="twice", crash="died")
    )
    assert {task.task: task.measures for task in found.by_task} == {task: wanted for task, (_, wanted) in tasks.items()}
    assert (found.tasks, found.ordering_tasks, found.single_run_tasks, found.crashed_runs) == (8, 7, 1, 1)
    assert (found.clinical.count, found.clinical.of, found.pairwise_disagreement) == (2, 6, pytest.approx(4 / 6))
    assert found.differs_in == {"duplicate": 1, "orders placed": 1}


def test_runs_fork_at_the_first_step_that_differs_in_meaning():
    read, other = (
        RunRequest("GET", "Observation?a=1&b=2"),
        RunRequest("GET", "http://ehr.example.org/r4/Observation?b=2&a=1"),
    )
    runs = [run(read, order(authoredOn=NINE), lab(), name="a"), run(other, order(authoredOn=TEN), name="b")]
    parting = report(*runs).by_task[0].first_parting
    assert (parting.step, [(branch.runs, branch.step) for branch in parting.branches]) == (
        3,
        [(["a"], "write INR"), (["b"], "end")],
    )


@given(st.lists(st.lists(st.booleans(), min_size=3, max_size=3), min_size=1, max_size=4))
def test_pass_k_is_the_share_of_all_draws_that_pass(tasks):
    found = report(*(run(task=str(task), passed=passed) for task, its in enumerate(tasks) for passed in its))
    draws = {k: [all(draw) for its in tasks for draw in itertools.combinations(its, k)] for k in (1, 2, 3)}
    assert found.pass_k == pytest.approx({k: sum(its) / len(its) for k, its in draws.items()})
    assert (found.pass_at_1, found.pass_all) == pytest.approx((found.pass_k[1], found.pass_k[3]))


@pytest.mark.parametrize(
    ("count", "of", "low", "high"), [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)]
)
def test_wilsons_interval_is_newcombes(count, of, low, high):
    """Newcombe, Statistics in Medicine 17 (1998), table I."""
    found = shares.wilson(count, of)
    assert (found.low, found.high) == pytest.approx((low, high), abs=1e-4)


def test_two_agents_that_are_equally_noisy_have_no_net_difference():
    draws = list(itertools.product((5, 10), repeat=4))
    ours, same = (
        [run(order(mg), task=str(draw)) for draw in draws for mg in draw[half]] for half in (slice(2), slice(2, 4))
    )
    found = measures.against(ours, same, vocabulary)
    assert (found.between, found.noise, found.net.value) == pytest.approx((0.5, 0.5, 0))
    found = measures.against(ours, [run(order(20), task=str(draw)) for draw in draws * 2], vocabulary)
    assert (found.between, found.noise_against, found.net.value, found.net.low > 0.5) == (1, 0, 0.75, True)


@pytest.mark.parametrize(
    ("runs", "result"),
    [
        ([run(lab()), run(lab())], "passed"),
        ([run(lab()), run()], "failed"),
        ([run(lab()), run(lab()), run(crash="died")], "undecided"),
        ([run(), run()], "undecided"),
    ],
)
def test_a_gate_passes_only_what_was_measured(runs, result):
    assert gates.decided(gates.Gate("clinical", 0), report(*runs)).result == result


@pytest.mark.parametrize(
    ("name", "direction", "before", "after", "wanted"),
    [
        ("Coumadin", "appear", [[], []], [order()], (1, 0, "followed")),
        ("11289", "disappear", [[order()], []], [lab()], (0.5, 0.5, "followed")),
        ("warfarin", "dose_up", [[order()]] * 2, [every(frequency=2)], (1, 0, "followed")),
        ("warfarin", "dose_down", [[order()]] * 2, [amount(0.002, "g")], (1, 0, "followed")),
        ("warfarin", "dose_down", [[order()]] * 2, [], (0, 0, "moved_otherwise")),
        ("warfarin", "dose_up", [[order()]] * 2, [order()], (0, 0, "read_and_did_not_react")),
        ("INR", "stay", [[lab(), order()]] * 2, [lab()], (1, 1, "followed")),
        (
            "stop warfarin",
            "appear",
            [[]] * 2,
            [RunRequest("PUT", "MedicationRequest/1", order(status="stopped"))],
            (1, 0, "followed"),
        ),
        ("warfarin", "appear", [[order()]] * 2, [order()], (None, None)),
        ("warfrin", "stay", [[order()]] * 2, [order(50)], (None, None)),
        ("warfarin", "appear", [[]] * 2, [order(doNotPerform=True)], (0, 0, "moved_otherwise")),
        ("warfrin", "disappear", [[lab()]] * 2, [], (None, None)),
    ],
)
def test_a_probe_is_scored_beside_its_noise(name, direction, before, after, wanted):
    probe, unchanged = (
        Probe("p", "k", "t", (Expectation(name, direction),)),
        [ProbedRun(run(*one), False, "") for one in before],
    )
    found = probes.result(probe, unchanged, [ProbedRun(run(*after), True, "")], vocabulary)
    assert (found.score, found.noise, *found.reactions) == wanted
    assert bool(found.unscored) == (found.score is None)


def test_a_mention_earns_half_and_an_unread_fact_is_told_apart():
    probe, placed = Probe("p", "k", "t", (Expectation("warfarin", "disappear"),), ("bleed",)), run(order())
    changed = [
        ProbedRun(placed, True, "She BLEEDS."),
        ProbedRun(placed, False, ""),
        ProbedRun(run(crash="died"), True, ""),
    ]
    found = probes.result(probe, [ProbedRun(placed, False, "")] * 2, changed, vocabulary)
    assert (found.score, found.runs, found.reactions) == (0.25, 2, {"read_and_did_not_react": 1, "never_read": 1})
