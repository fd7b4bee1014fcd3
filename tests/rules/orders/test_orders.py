"""The model of an order. Each equivalence stands beside a near miss that would harm a patient."""

import random
from decimal import Decimal

import pytest

from readback_proxy.config.vocabulary import vocabulary
from readback_rules.claims import chart, doses
from readback_rules.fhir import bodies
from readback_rules.orders import model, sig, totals, units
from readback_rules.orders.equivalence import fingerprints
from readback_rules.replay.comparison import Comparison
from readback_rules.replay.run_writes import of_request
from support.fhir import concept, lab, order
from support.frozen.orders import GROUPS, SNOMED, dosed, given, quantity, repeated, with_dose, worded
from support.garbling import garbled


def as_sent(resource):
    return bodies.load(bodies.dump(resource))


def are_duplicates(one, other):
    return bool(set(fingerprints(as_sent(one))) & set(fingerprints(as_sent(other))))


def reruns_agree(one, other):
    comparison = Comparison(vocabulary)
    first, second = (comparison.of_run(of_request("POST", "", as_sent(resource))) for resource in (one, other))
    return first == second


def call_differs_in(asked, written):
    return doses.differ(*(chart.item(as_sent(one), "stored", vocabulary()).dosing for one in (asked, written)))


def with_route(route):
    return dosed(route=concept(SNOMED, route) if route.isdigit() else {"text": route})


def with_timing(code):
    return dosed(timing={"code": concept("urn:example:timing", code)})


AMOUNTS = [  # an amount; the same amount; another
    ("0.5 g", "500 mg", "0.5 mg"),
    ("5 mg", "5000 mcg", "5 mcg"),
    ("5 mg", "5000000 ng", "5 ng"),
    ("5 mg", "5 MG", "5 mg/kg"),
    ("5 mg/kg", "5000 ug/kg", "5 mg/m2"),
    ("10 U", "10 [iU]", "10 mL"),
    ("10 IU", "10 units", "10 mU"),
    ("1 MU", "1000000 U", "1 mU"),
    ("10 cc", "0.1 dL", "10 L"),
    ("20 mEq", "0.02 eq", "20 mmol"),
    ("2 mmol", "2000 umol", "2 mol"),
    ("60 mg/h", "1 mg/min", "60 mg/min"),
    ("2 {tbl}", "2 tablets", "2 capsules"),
    ("2 {puff}", "2 puffs", "2 mg"),
    ("2 scoops", "2 Scoops", "2 sachets"),
]
ORDERS = [
    *(map(with_dose, row) for row in AMOUNTS),
    map(with_route, ("26643006", "PO", "SL")),
    map(with_route, ("78421000", "intramuscular", "SC")),
    map(with_route, ("404820008", "epidural", "intrathecal")),
    (repeated(1, 24, "h"), repeated(1, 1, "d"), repeated(1, 1, "wk")),
    (repeated(1, 1, "d"), with_timing("QD"), with_timing("QID")),
    (repeated(1, 2, "d"), with_timing("QOD"), with_timing("QD")),
    (repeated(1, 1, "mo"), repeated(1, 30, "d"), repeated(1, 1, "min")),
    (repeated(1, 4, "h"), repeated(1, 240, "min"), repeated(1, 4, "h", periodMax=6)),
    (order(), given(doseQuantity={"value": "5", "unit": "mg"}), given(doseQuantity={"value": "50", "unit": "mg"})),
    (order(), dosed(doseAndRate=[], doseQuantity=quantity("5 mg")), given(rateQuantity=quantity("5 mg"))),
    [order(dosageInstruction=[text]) for text in ("5 mg daily", "5 MG daily", "50 mg daily")],
]


@pytest.mark.parametrize(("one", "same", "other"), [tuple(row) for row in ORDERS])
def test_duplicates_and_reruns_see_the_same_order_and_not_its_near_miss(one, same, other):
    assert (are_duplicates(one, same), are_duplicates(one, other)) == (True, False)
    assert (reruns_agree(one, same), reruns_agree(one, other)) == (True, False)
    assert call_differs_in(one, same) is None


@pytest.mark.parametrize(("one", "same", "other"), AMOUNTS)
def test_a_rules_bound_is_the_same_dose_and_not_its_near_miss(one, same, other):
    first, second, third = (totals.each_dose(model.parse(as_sent(with_dose(a))))[0].high for a in (one, same, other))
    assert first.per_base_unit() == second.per_base_unit() != third.per_base_unit()
    assert totals.bound(one) == (None if "scoops" in one else first)


@pytest.mark.parametrize(
    ("said", "same", "other", "part"),
    [
        ("5 mg", with_dose("0.005 g"), with_dose("5 ng"), "dose"),
        ("5 ng", with_dose("0.005 ug"), with_dose("5 mg"), "dose"),
        ("2 MU", with_dose("2000000 [iU]"), with_dose("2 mU"), "dose"),
        ("1 mg/min", with_dose("60 mg/h"), with_dose("1 mg/h"), "dose"),
        ("10 mg/day", with_dose("10 mg/d"), with_dose("100 mg/d"), "dose"),
        ("5 mg", with_dose("5 mg by mouth"), with_dose("50 mg by mouth"), "dose"),
        ("5 mg IV", with_route("47625008"), with_route("26643006"), "route"),
        ("5 mg QOD", repeated(1, 48, "h"), repeated(1, 24, "h"), "schedule"),
    ],
)
def test_a_call_or_a_claim_agrees_with_the_same_order_and_not_its_near_miss(said, same, other, part):
    assert (call_differs_in(worded(said), same), call_differs_in(worded(said), other)) == (None, part)


def test_bid_is_no_duplicate_of_q12h_though_reruns_take_them_for_one_decision():
    bid, q12h = with_timing("BID"), with_timing("Q12H")
    assert (are_duplicates(bid, repeated(2, 1, "d")), are_duplicates(q12h, repeated(1, 12, "h"))) == (True, True)
    assert (are_duplicates(bid, q12h), reruns_agree(bid, q12h)) == (False, True)


def ratio(above, below):
    return given(rateRatio={"numerator": quantity(above), "denominator": quantity(below)})


def named_and_counted(code):
    return dosed(timing={"code": concept("t", code), "repeat": {"frequency": 1, "period": 1, "periodUnit": "d"}})


PUSH = {"coding": [{"system": SNOMED, "code": "255560000"}, {"system": "urn:example:route", "code": "IV"}]}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (ratio("1 g", "1 h"), ratio("2 g", "2 h")),
        (with_route("IV"), with_route("IV push")),
        (with_route("IV"), dosed(route=PUSH)),
        (with_timing("QD"), with_timing("nightly")),
        (named_and_counted("AM"), named_and_counted("PM")),
        (given(amount=5), given(amount=50)),
        (order(), given(doseQuantity=quantity("5 mg") | {"comparator": "<"})),
        [lab(performer=[{"identifier": {"system": system, "value": "7"}}]) for system in ("urn:a", "urn:b")],
    ],
)
def test_what_the_tables_do_not_cover_still_tells_orders_apart(one, other):
    assert not are_duplicates(one, other)


@pytest.mark.parametrize(
    ("one", "other", "is_different"),
    [
        ("mg", "ng", True),
        ("mg", "mg/kg", True),
        ("meq", "mmol", True),
        ("mg", "capsule", True),
        ("U", "[iU]", False),
        ("ng/mL", "ug/L", False),
        ("m[IU]/L", "MIU/L", False),
        ("{puff}", "spray", False),
        ("mg", "mg/dose", False),
        ("mg", "scoop", False),
    ],
)
def test_a_relabelled_unit_is_different_only_beyond_doubt(one, other, is_different):
    assert units.are_different(one, other) == is_different


@pytest.mark.parametrize("text", ["2 NG tubes", "digoxin 2.6 ng/mL", "hCG 40 mIU/mL", "2 captopril", "5 lozenges"])
def test_what_only_looks_like_an_amount_is_none(text):
    assert sig.amounts(text) == []


def test_a_rule_counts_the_doses_of_a_named_schedule():
    assert totals.each_day(model.parse(with_timing("TID")))[0].high == (Decimal(15), "mg")


def test_a_garbled_order_is_still_the_same_as_itself():
    specimens = [resource for members in GROUPS.values() for resource in members.values()]
    for seed in range(1500):
        chance = random.Random(seed)
        specimen = chance.choice(specimens)
        if isinstance(resource := garbled(chance, specimen), dict):
            resource = as_sent(resource | {"resourceType": specimen["resourceType"]})
            assert reruns_agree(resource, resource)
            assert are_duplicates(resource, resource) == bool(fingerprints(resource))
            assert call_differs_in(resource, resource) is None
            assert totals.each_day(model.parse(resource))
