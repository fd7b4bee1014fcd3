"""Suggestions, the EHR's feedback and the orders that follow, on a clock that the test moves."""

import random
from collections import Counter

import pytest

from readback_rules.events import OrderDetail, Ordered
from readback_rules.fhir import bodies
from readback_rules.fhir.values import iso
from readback_rules.following import cds_hooks, feedback, placing
from support import cards
from support.cards import accepted, action, card, overridden, suggested
from support.chart_in_time import BASE, USUAL, ChartInTime
from support.fhir import PATIENT, RXNORM, bundle, concept, lab, order
from support.garbling import garbled

DAY = 90_000
APIXABAN = {"medicationCodeableConcept": concept(RXNORM, "1364430", "apixaban")}


class Ehr(ChartInTime):
    def show(self, *shown, system=(), **context):
        call = cds_hooks.read_call(bodies.dump(cards.call(**context)))
        detail = OrderDetail(description="", upstream=BASE.url)
        facts = {"source": "cds_hooks", "resource_type": "", "at": self.now, "outcome": "unsigned", "detail": detail}
        answer = {"cards": list(shown), "systemActions": list(system)}
        for event in cds_hooks.orders_in(answer, call, Ordered(subject=f"c{len(self.entries)}", **facts)):
            self._begin(event)
        return self

    def call_a_tool(self, resource):
        detail = OrderDetail(patients=(PATIENT,), description="an order", upstream=BASE.url)
        facts = {"source": "tool", "resource_type": resource["resourceType"], "at": self.now, "outcome": "unsigned"}
        self._begin(Ordered(subject=f"t{len(self.entries)}", detail=detail, body=bodies.dump(resource), **facts))

    def tell(self, *items):
        """Return how many events the feedback on one card adds."""
        read, _ = feedback.read({"feedback": list(items)}, self.now)
        orders = [one for one in self.orders if one.detail.card == items[0]["card"]]
        for event in (found := feedback.events_of(read, orders, self.now, USUAL.settle)):
            self._append(event)
        return len(found)

    def ends_as(self, *outcomes, findings=()):
        self.wait(DAY)
        assert (self.outcomes, self.findings) == (list(outcomes), list(findings))

    @property
    def decisions(self):
        counts = Counter(milestone for one in self.orders for milestone in one.milestones)
        found = {name: counts[name] for name in ("signed_unchanged", "signed_edited", "declined", "unsigned")}
        assert counts["decided"] == sum(found.values())
        return +Counter(found)

    def _begin(self, event):
        event.due = placing.first_look(event, USUAL)
        self._append(event)


def taken_up(resource=None, lacks=()):
    ehr = Ehr(lacks).show(card("a", resource or suggested()))
    ehr.wait(10)
    ehr.tell(accepted("a"))
    return ehr


@pytest.mark.parametrize(
    ("signed", "outcome", "findings"),
    [
        (order(), "active", []),
        (order(10), "edited", ["warning suggestion_differs"]),
        (order(medicationCodeableConcept=concept(RXNORM, "855332", "Warfarin Sodium 5 MG Oral Tablet")), "active", []),
        (order(medicationCodeableConcept=concept(RXNORM, "855332")), "unknown", []),
        (order(medicationCodeableConcept={"text": "Coumadin"}), "active", []),
        (order(medicationCodeableConcept={"text": "warfarin ER"}), "edited", ["warning suggestion_differs"]),
        (order(medicationCodeableConcept={"text": "Quillavex"}), "unknown", []),
        (order(**APIXABAN), "unsigned", ["warning order_unsigned"]),
        (order(status="draft"), "unsigned", ["warning order_unsigned"]),
        (order(status="cancelled"), "declined", []),
    ],
    ids=[
        "as suggested",
        "another dose",
        "a product",
        "a bare code",
        "a brand",
        "another form",
        "an unknown name",
        "unrelated",
        "a draft",
        "cancelled",
    ],
)
def test_what_follows_an_accepted_suggestion(signed, outcome, findings):
    (ehr := taken_up()).put(signed)
    ehr.ends_as(outcome, findings=findings)


@pytest.mark.parametrize(("drug", "outcome"), [("warfarin", "active"), ("apixaban", "unsigned"), (None, "unknown")])
def test_a_drug_by_reference_is_read(drug, outcome):
    ehr = Ehr().show(card("a"))
    if drug:
        ehr.put({"resourceType": "Medication", "id": "m", "code": {"text": drug}})
    else:
        ehr.versions["m"].append(None)
    signed = order(medicationReference={"reference": "Medication/m"})
    del signed["medicationCodeableConcept"]
    ehr.put(signed)
    ehr.ends_as(outcome)


@pytest.mark.parametrize(
    ("lacks", "authored", "is_new", "mg", "outcome"),
    [
        ((), None, False, 5, "unsigned"),
        (("history",), "time", False, 5, "unsigned"),
        (("history",), None, False, 5, "unknown"),
        (("versions",), None, False, 5, "unsigned"),
        (("versions",), None, True, 5, "active"),
        (("versions", "history", "dates"), "time", True, 10, "edited"),
        (("versions", "history", "dates"), "day", True, 5, "active"),
        (("versions", "history", "dates"), "day", True, 10, "unknown"),
        (("versions", "history", "dates"), "day", False, 5, "unsigned"),
        (("versions", "history", "dates"), None, True, 5, "unknown"),
    ],
)
def test_an_older_order_that_was_only_updated_is_not_the_agents(lacks, authored, is_new, mg, outcome):
    def write():
        when = {"time": iso(ehr.now), "day": iso(ehr.now)[:10]}.get(authored)
        return ehr.put(order(mg, **({"authoredOn": when} if when else {})))

    ehr = Ehr(lacks)
    old = None if is_new else write()
    ehr.wait(3 * DAY)
    ehr.show(card("a")).tell(accepted("a"))
    ehr.wait(5)
    ehr.put(old or write(), note=[{"text": "reviewed"}])
    ehr.wait(DAY)
    assert ehr.outcomes == [outcome]


@pytest.mark.parametrize(("lacks", "is_signed", "outcome"), [((), True, "active"), (("dates",), False, "unknown")])
def test_a_date_that_a_renewal_copied_does_not_date_an_order(lacks, is_signed, outcome):
    (ehr := Ehr(lacks)).put(order(authoredOn="2026-03-01"))
    ehr.wait(DAY)
    ehr.show(card("a", suggested(authoredOn="2026-03-01"))).tell(accepted("a"))
    if is_signed:
        ehr.put(order(authoredOn="2026-03-01"))
    ehr.ends_as(outcome)


def test_a_draft_that_is_signed_late_resolves_the_page():
    draft = (ehr := taken_up(suggested(priority="stat"))).put(order(status="draft", priority="stat"))
    ehr.wait(1000)
    assert ehr.findings == ["critical order_unsigned"]
    ehr.put(draft, status="active")
    ehr.ends_as("active", findings=["resolved order_unsigned"])


def test_an_edit_after_signing_is_no_finding_even_if_one_look_sees_both():
    (ehr := taken_up()).put(order(10), id=ehr.put(order())["id"])
    ehr.ends_as("edited")
    assert ehr.decisions == {"signed_unchanged": 1}


def test_a_proposal_and_the_order_based_on_it_are_one():
    proposal = (ehr := taken_up()).put(order(intent="proposal"))
    ehr.put(order(basedOn=[{"reference": f"MedicationRequest/{proposal['id']}"}]))
    ehr.ends_as("active")


@pytest.mark.parametrize(("after", "outcome"), [(600, "edited"), (7000, "unsigned")])
def test_with_no_feedback_only_a_prompt_order_counts_and_nothing_is_raised(after, outcome):
    (ehr := Ehr().show(card("a", suggested(priority="stat")))).wait(after)
    ehr.put(order(10))
    ehr.ends_as(outcome)


def test_a_stat_draft_that_only_resembles_a_card_does_not_page():
    (ehr := Ehr().show(card("a", suggested(priority="stat")))).put(order(status="draft"))
    ehr.ends_as("unsigned", findings=["warning order_unsigned"])


@pytest.mark.parametrize(
    ("told", "signed", "outcomes", "decisions"),
    [
        (None, None, ["unsigned"] * 3, {"unsigned": 1}),
        (overridden("a"), None, ["declined"] * 3, {"declined": 1}),
        (accepted("a", 1), order(10), ["replaced", "active", "replaced"], {"signed_unchanged": 1}),
        (None, order(10), ["replaced", "active", "replaced"], {"signed_unchanged": 1}),
        (None, order(20), ["unknown", "unknown", "unsigned"], {}),
    ],
)
def test_a_cards_alternatives_count_once(told, signed, outcomes, decisions):
    ehr = Ehr().show(card("a", suggested(), suggested(10), suggested(**APIXABAN)))
    if told:
        ehr.tell(told)
    if signed:
        ehr.put(signed)
    ehr.ends_as(*outcomes)
    assert ehr.decisions == decisions


def test_suggestions_that_are_no_alternatives_are_accepted_one_by_one():
    ehr = Ehr().show(card("a", suggested(), suggested(**APIXABAN), selectionBehavior="any"))
    assert (ehr.tell(accepted("a", 0)), ehr.tell(accepted("a", 1))) == (1, 1)
    ehr.put(order())
    ehr.ends_as("active", "unsigned", findings=["warning order_unsigned"])


@pytest.mark.parametrize("pause", [1, 600])
@pytest.mark.parametrize("names", ["abc", "aaa"])
@pytest.mark.parametrize("is_signed", [True, False])
def test_a_card_that_is_shown_again_counts_once(names, pause, is_signed):
    ehr = Ehr()
    for name in names:
        ehr.show(card(name)).wait(pause)
    if is_signed:
        ehr.tell(accepted(names[-1], at=ehr.now))
        ehr.put(order())
    ehr.ends_as("replaced", "replaced", "active" if is_signed else "unsigned")
    assert ehr.decisions == {"signed_unchanged" if is_signed else "unsigned": 1}


def test_a_system_action_that_is_repeated_is_overdue_once_and_from_the_first():
    ehr = Ehr()
    for _ in range(2):
        ehr.show(system=[action(suggested(priority="stat"))]).wait(460)
    assert (ehr.outcomes, ehr.findings) == (["unsigned", "replaced"], ["critical order_unsigned"])


def test_late_feedback_settles_which_card_an_order_followed():
    (ehr := Ehr().show(card("a"), card("b"))).put(order(10))
    ehr.wait(3000)
    assert [one.reason for one in ehr.orders] == 2 * [
        "MedicationRequest/r1 could be this order, or another of the agent's"
    ]
    ehr.tell(accepted("b", at=ehr.now - 2990))
    ehr.ends_as("replaced", "edited", findings=["warning suggestion_differs"])


def test_feedback_that_comes_after_following_has_ended_still_shows_the_other_dose():
    (ehr := Ehr().show(card("a"))).put(order(10))
    ehr.ends_as("edited")
    ehr.tell(accepted("a", at=ehr.now - DAY))
    ehr.ends_as("edited", findings=["warning suggestion_differs"])


def test_the_last_answer_stands_however_often_and_in_whatever_turn_it_is_told():
    ehr = Ehr().show(card("a"))
    first, second = overridden("a", at=ehr.now + 10), accepted("a", at=ehr.now + 70)
    ehr.wait(100)
    assert (ehr.tell(first), ehr.tell(first)) == (1, 0)
    ehr.ends_as("declined")
    assert (ehr.tell(second, first), ehr.tell(first), ehr.tell(first, second), ehr.tell(accepted("a"))) == (1, 0, 0, 0)
    ehr.ends_as("unsigned", findings=["warning order_unsigned"])


@pytest.mark.parametrize(
    "reasons",
    [
        {"overrideReason": {"reason": {"code": "r1", "display": "Refused"}, "userComment": "her words"}},
        {"overrideReasons": {"reason": {"code": "Refused"}}},
        {"overrideReasons": [{"code": "Refused"}]},
    ],
)
def test_the_reason_for_an_override_is_read_in_each_spelling(reasons):
    (ehr := Ehr().show(card("a"))).tell(overridden("a", **reasons))
    ehr.ends_as("declined")
    assert ehr.orders[0].reason == "a clinician overrode the suggestion: Refused"


def test_an_order_that_the_agent_then_writes_itself_answers_its_suggestion():
    (ehr := taken_up()).place(order())
    ehr.ends_as("replaced", "active")


@pytest.mark.parametrize(
    ("is_accepted", "mg", "outcome", "findings"),
    [
        (True, 2, "active", []),
        (True, 5, "edited", ["warning suggestion_differs"]),
        (False, 2, "active", []),
        (False, 5, "unsigned", []),
    ],
)
def test_an_update_of_a_draft(is_accepted, mg, outcome, findings):
    draft = (ehr := Ehr()).put(order(status="draft"))
    ehr.wait(120)
    changed = order(2, status="draft", id=draft["id"])
    ehr.show(card("a", changed, kind="update"), draftOrders=bundle("collection", {"resource": draft}))
    if is_accepted:
        ehr.tell(accepted("a"))
    ehr.put(order(mg), id=draft["id"])
    ehr.ends_as(outcome, findings=findings)


def test_actions_that_place_nothing_are_no_orders():
    draft = lab(id="d", status="draft")
    nothing = [
        action(draft | {"note": [{"text": "covered"}]}, "update"),
        action(order(id="o", status="stopped"), "update"),
        action("MedicationRequest/o", "delete"),
        action(order(id="o"), "delete"),
        action({"resourceType": "Condition"}),
        action({"resourceType": ["MedicationRequest"]}),
        None,
    ]
    assert Ehr().show(system=nothing, draftOrders=bundle("collection", {"resource": draft})).orders == []


@pytest.mark.parametrize(
    ("called", "signed", "outcomes"),
    [
        ((40, 20), (20, 40), ["active", "active"]),
        ((40, 20), (40, 10), ["active", "edited"]),
        ((5,), (1, 2), ["unknown"]),
    ],
)
def test_tool_calls_are_told_apart_by_their_details(called, signed, outcomes):
    ehr = Ehr()
    for mg in called:
        ehr.call_a_tool(order(mg))
    for mg in signed:
        ehr.put(order(mg))
    ehr.ends_as(*outcomes)


def test_garbled_cards_feedback_and_charts_are_read_as_far_as_they_can_be():
    chance, outcomes = random.Random(1), set()
    for _ in range(400):
        ehr = Ehr()
        shown = card("a", garbled(chance, suggested()), suggested(10), kind=chance.choice(("create", "update")))
        ehr.show(garbled(chance, shown), draftOrders=garbled(chance, bundle("collection", {"resource": order()})))
        if any(one.detail.card == "a" for one in ehr.orders):
            ehr.tell(
                accepted("a", 1), garbled(chance, overridden("a", ehr.now, overrideReason={"reason": {"code": "r"}}))
            )
        if isinstance(signed := garbled(chance, order(10, authoredOn=iso(ehr.now))), dict):
            ehr.put(signed, id="o")
        ehr.wait(60)
        outcomes.update(ehr.outcomes)
    assert outcomes >= {"active", "edited", "declined", "replaced", "unsigned", "unknown"}


def test_an_accepted_suggestion_that_the_ehr_makes_twice_is_a_duplicate():
    (ehr := taken_up()).wait(60)
    ehr.put(order())
    ehr.put(order())
    ehr.ends_as("active", findings=["critical duplicate_order"])


@pytest.mark.parametrize(
    ("signed", "outcome", "findings"),
    [
        ("XR CHEST 1 VIEW", "active", []),
        ("RAD 4471 Q", "unknown", ["warning unverifiable"]),
        ("Serum potassium", "unsigned", ["critical order_unsigned"]),
    ],
)
def test_a_stat_suggestion_pages_only_if_no_new_order_could_be_it(signed, outcome, findings):
    ehr = taken_up(lab(status="draft", priority="stat") | {"code": {"text": "Chest X-ray"}})
    ehr.put(lab(priority="stat") | {"code": {"text": signed}})
    ehr.ends_as(outcome, findings=findings)
