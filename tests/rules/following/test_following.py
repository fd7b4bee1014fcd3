"""What becomes of an order, on a clock that the test moves."""

from datetime import UTC, datetime

import pytest

from readback_proxy.config.vocabulary import vocabulary
from readback_rules.following import edits
from readback_rules.following.observing import AgentWrite
from support.chart_in_time import START, ChartInTime
from support.fhir import RXNORM, concept, dosage, edited, lab, order

MINUTE, HOUR, DAYS = 60, 3600, 3 * 86400
DRAFT = order(status="draft")
OTHER_DRUG = {"medicationCodeableConcept": concept(RXNORM, "29046", "lisinopril")}
SIGNING = {
    "status": "active",
    "requester": {"reference": "Practitioner/1"},
    "authoredOn": "2027-01-15T08:00:00Z",
    "dispenseRequest": {"quantity": {"value": 30}, "numberOfRepeatsAllowed": 2},
    "medicationCodeableConcept": concept(RXNORM, "855332", "Warfarin Sodium 5 MG Oral Tablet"),
}
SERVERS = [(), ("history",), ("versions", "history"), ("versions", "dates", "history"), ("search",)]


def at(seconds):
    return datetime.fromtimestamp(START + seconds, UTC).isoformat()


def mg(amount):
    return {"dosageInstruction": order(amount)["dosageInstruction"]}


def ref(resource):
    return {"reference": f"{resource['resourceType']}/{resource['id']}"}


def bounded(**bounds):
    return edited(order(), lambda made: dosage(made)["timing"]["repeat"].update(bounds))


@pytest.fixture(params=SERVERS, ids=lambda lacks: "lacks " + " ".join(lacks or ["nothing"]))
def anywhere(request):
    return ChartInTime(request.param)


@pytest.fixture
def chart():
    return ChartInTime()


STAT, STOPPED, CANCELLED = DRAFT | {"priority": "stat"}, {"status": "stopped"}, {"status": "cancelled"}
LIVE, WAITED, WARNS = "live watched", "drafted decided unsigned", ["warning order_unsigned"]
SIGNED, EARLY = f"drafted decided signed_unchanged {LIVE}", f"{LIVE} withdrawn_early"
RAISED = f"drafted decided signed_edited edited edited_dose {LIVE}"
FOR_AN_HOUR, FOR_DAYS = (bounded(boundsPeriod={"end": at(end)}) for end in (HOUR, DAYS))
FOR_TODAY = bounded(boundsPeriod={"end": at(0)[:10]})
FOR_SIX_HOURS = bounded(boundsDuration={"value": 6, "code": "h"})
# What is sent, when someone changes it and how, and then its outcome, findings and milestones.
STORIES = {
    "left alone": (order(), 0, None, "active", [], LIVE),
    "signed, with all that signing adds": (DRAFT, 600, SIGNING, "active", [], SIGNED),
    "signed with another dose": (DRAFT, 600, SIGNING | mg(10), "edited", [], RAISED),
    "changed to another drug": (order(), 600, OTHER_DRUG, "edited", [], f"{LIVE} edited edited_drug"),
    "put on hold": (order(), 600, {"status": "on-hold"}, "edited", [], LIVE),
    "a note is added": (order(), 600, {"note": [{"text": "seen"}]}, "active", [], LIVE),
    "declined": (DRAFT, 600, CANCELLED, "declined", [], "drafted decided declined"),
    "declined at once": (DRAFT, 1, CANCELLED, "declined", [], "drafted decided declined"),
    "forgotten": (DRAFT, 0, None, "unsigned", WARNS, WAITED),
    "a proposal is forgotten": (order(intent="proposal"), 0, None, "unsigned", WARNS, WAITED),
    "a plan needs no signature": (order(intent="plan"), 0, None, "unsigned", [], WAITED),
    "a draft goes on hold": (lab(status="draft"), 5, {"status": "on-hold"}, "unsigned", WARNS, WAITED),
    "stat, and forgotten": (STAT, 0, None, "unsigned", ["critical order_unsigned"], WAITED),
    "stat, and signed in time": (STAT, 890, SIGNING, "active", [], SIGNED),
    "stat, and signed late": (STAT, 1000, SIGNING, "active", ["resolved order_unsigned"], f"{SIGNED} unsigned"),
    "cancelled at once": (order(), 1, CANCELLED, "withdrawn", ["critical order_withdrawn"], EARLY),
    "stopped within the hour": (order(), 1800, STOPPED, "withdrawn", [], EARLY),
    "stopped the next morning": (order(), 12 * HOUR, STOPPED, "withdrawn", [], LIVE),
    "carried out at once": (lab(), 1, {"status": "completed"}, "completed", [], LIVE),
    "shown as stopped at its end date": (FOR_AN_HOUR, HOUR + 1, STOPPED, "completed", [], LIVE),
    "shown as stopped after its course": (FOR_SIX_HOURS, 7 * HOUR, STOPPED, "completed", [], LIVE),
    "left active past its end date": (FOR_AN_HOUR, 0, None, "completed", [], LIVE),
    "shown as stopped on its last day": (FOR_TODAY, 12 * HOUR, STOPPED, "completed", [], LIVE),
    "cancelled at once on its last day": (FOR_TODAY, 1, CANCELLED, "withdrawn", ["critical order_withdrawn"], EARLY),
    "a test is overdue": (lab(occurrencePeriod={"end": at(HOUR)}), 0, None, "active", [], LIVE),
    "stopped before its end date": (FOR_DAYS, HOUR, STOPPED, "withdrawn", [], EARLY),
}


@pytest.mark.parametrize("story", STORIES)
def test_an_order_ends_alike_whatever_the_server_lacks(anywhere, story):
    sent, after, change, outcome, findings, milestones = STORIES[story]
    stored = anywhere.place(sent)
    anywhere.wait(after)
    if change:
        anywhere.put(stored, **change)
    anywhere.wait(DAYS)
    [followed] = anywhere.orders
    assert (followed.outcome, anywhere.findings, followed.due) == (outcome, findings, None)
    is_undated = "withdrawn_early" in milestones and "dates" in anywhere.lacks
    assert set(followed.milestones) == {*milestones.split(), *["undated"] * is_undated}


@pytest.mark.parametrize("lacks", [("history",), ("versions", "history")])
@pytest.mark.parametrize(("status", "outcome"), [("on-hold", "unknown"), ("stopped", "declined")])
def test_a_stat_draft_whose_signature_may_have_been_missed_pages_nobody_and_is_not_counted(lacks, status, outcome):
    stored = (chart := ChartInTime(lacks)).place(STAT)
    chart.wait(2 * MINUTE)
    chart.put(chart.put(stored, **SIGNING), status=status)
    chart.wait(DAYS)
    assert (chart.outcomes, chart.orders[0].milestones) == ([outcome], ("drafted",))
    assert chart.findings == ["warning unverifiable"] * (outcome == "unknown")


def test_an_untouched_chart_takes_one_search_at_each_time_however_many_orders_it_has(chart):
    for amount in range(1, 20):
        chart.place(order(amount))
        chart.wait(0.1)
    chart.wait(DAYS)
    assert [read.partition("?")[0] for read in chart.reads] == ["MedicationRequest"] * 4


def test_an_order_that_has_ended_is_read_no_more(chart):
    chart.put(chart.place(lab()), status="completed")
    chart.wait(DAYS)
    assert len(chart.reads) == 1


@pytest.mark.parametrize(("after", "findings"), [(1, ["critical order_withdrawn"]), (HOUR, [])])
def test_a_deleted_order_is_withdrawn(anywhere, after, findings):
    stored = anywhere.place(order())
    anywhere.wait(after)
    anywhere.delete(stored)
    anywhere.wait(DAYS)
    assert (anywhere.outcomes, anywhere.findings) == (["withdrawn"], findings)


@pytest.mark.parametrize(
    ("lacks", "stopped", "looked", "findings"),
    [
        ((), 1, HOUR, ["critical order_withdrawn"]),
        ((), 40, 50, []),
        (("dates",), 1, 50, ["warning order_withdrawn"]),
        (("dates",), 1, HOUR, []),
    ],
)
def test_a_late_look_pages_only_for_a_stop_that_is_dated_within_the_settle_time(lacks, stopped, looked, findings):
    stored = (chart := ChartInTime(lacks)).place(order())
    chart.now = START + stopped
    chart.put(stored, status="stopped")
    chart.now = START + looked
    chart.wait(DAYS)
    assert (chart.outcomes, chart.findings) == (["withdrawn"], findings)


@pytest.mark.parametrize("edited_at", [20, 950])
@pytest.mark.parametrize("is_deleted", [False, True], ids=["stopped", "deleted"])
def test_the_settle_time_runs_from_the_agents_write_and_not_from_a_clinicians_edit(chart, edited_at, is_deleted):
    stored = chart.place(order())
    chart.wait(edited_at)
    changed = chart.put(stored, **mg(10))
    chart.wait(20)
    chart.delete(changed) if is_deleted else chart.put(changed, status="stopped")
    chart.wait(DAYS)
    assert (chart.outcomes, chart.findings) == (["withdrawn"], [])


def test_a_withdrawn_order_is_resolved_once_someone_enters_it_again_and_that_one_is_not_the_agents(chart):
    stored = chart.place(order())
    chart.wait(1)
    chart.put(stored, status="cancelled")
    chart.wait(MINUTE)
    chart.put(order(10))
    chart.wait(10 * MINUTE)
    assert chart.findings == ["critical order_withdrawn"]
    chart.put(order() | SIGNING)
    chart.wait(DAYS)
    assert (chart.outcomes, chart.findings) == (["withdrawn"], ["resolved order_withdrawn"])


@pytest.mark.parametrize("age", [MINUTE, DAYS])
def test_a_second_order_that_the_ehr_cancels_as_a_duplicate_pages_nobody(chart, age):
    chart.put(order())
    chart.wait(age)
    stored = chart.place(order())
    chart.wait(1)
    chart.put(stored, status="cancelled")
    chart.wait(DAYS)
    assert (chart.outcomes, chart.findings) == (["withdrawn"], [])


def test_the_history_shows_a_draft_that_was_signed_and_stopped_between_two_looks(chart):
    stored = chart.place(DRAFT)
    chart.wait(20 * MINUTE)
    signed = chart.put(stored, **SIGNING)
    chart.wait(20 * MINUTE)
    chart.put(signed, status="stopped")
    chart.wait(DAYS)
    [followed] = chart.orders
    assert followed.outcome == "withdrawn"
    assert {"signed_unchanged", "withdrawn_early"} <= set(followed.milestones)
    assert [e.event.signed_after for e in chart.entries if getattr(e.event, "signed_after", None)] == [20 * MINUTE]


@pytest.mark.parametrize(
    ("status", "successor", "outcome"),
    [
        ("entered-in-error", "active", "replaced"),
        ("stopped", "draft", "replaced"),
        ("active", "active", "replaced"),
        ("active", "draft", "active"),
        ("active", "cancelled", "active"),
    ],
)
def test_an_order_is_replaced_by_one_that_names_it_and_that_pages_nobody(chart, status, successor, outcome):
    stored = chart.place(order())
    chart.wait(1)
    chart.put(stored, status=status)
    chart.put(order(7, status=successor, priorPrescription=ref(stored)))
    chart.wait(DAYS)
    assert (chart.outcomes, chart.findings) == ([outcome], [])


@pytest.mark.parametrize(("drug", "outcome"), [("Coumadin", "active"), ("amlodipine", "edited"), (None, "unknown")])
def test_a_draft_that_is_signed_with_a_bare_reference_is_held_to_that_drug(chart, drug, outcome):
    signed = dict(chart.place(DRAFT), status="active", medicationReference={"reference": "Medication/m"})
    del signed["medicationCodeableConcept"]
    chart.put({"resourceType": "Medication", "id": "m", "code": {"text": drug}}) if drug else chart.delete({"id": "m"})
    chart.wait(MINUTE)
    chart.put(signed)
    chart.wait(DAYS)
    assert chart.outcomes == [outcome]


def test_a_proposal_is_signed_as_an_order_that_is_based_on_it(chart):
    proposal = chart.place(order(intent="proposal"))
    chart.wait(MINUTE)
    signed = chart.put(order(10, basedOn=[ref(proposal)]))
    chart.wait(DAYS)
    [followed] = chart.orders
    assert (followed.outcome, followed.resource_id, chart.findings) == ("edited", signed["id"], [])


@pytest.mark.parametrize("is_recorded", [True, False], ids=["recorded", "lost in a crash"])
@pytest.mark.parametrize(("change", "outcome"), [({"status": "stopped"}, "completed"), (mg(10), "active")])
def test_what_the_agent_does_to_its_own_order_is_not_held_against_it(anywhere, change, outcome, is_recorded):
    stored = anywhere.place(order())
    anywhere.wait(1)
    anywhere.place(stored, of="w0", **change)
    if not is_recorded:
        anywhere.entries.pop()
    anywhere.wait(DAYS)
    [followed] = anywhere.orders
    assert (followed.outcome, followed.differences, anywhere.findings) == (outcome, [], [])
    assert not {"edited", "withdrawn_early"} & set(followed.milestones)


@pytest.mark.parametrize("status", ["stopped", "unknown"])
def test_a_change_that_cannot_be_explained_stays_unknown(anywhere, status):
    stored = anywhere.place(order())
    anywhere.wait(1)
    anywhere.agent_writes.append(AgentWrite("w", "patch", ref(stored)["reference"], anywhere.now, "unverifiable"))
    anywhere.put(stored, status=status)
    anywhere.wait(DAYS)
    assert (anywhere.outcomes, anywhere.findings) == (["unknown"], [])


def test_a_note_on_someone_elses_order_begins_no_order(chart):
    chart.place(chart.put(DRAFT), note=[{"text": "reviewed"}])
    assert chart.orders == []


def test_an_outage_makes_an_order_unknown_until_the_server_is_back_and_is_tried_less_and_less(chart):
    chart.place(order())
    chart.status = 503
    chart.wait(10 * MINUTE)
    assert (chart.outcomes, len(chart.reads) < 12) == (["unknown"], True)
    chart.status = 200
    chart.wait(10 * MINUTE)
    assert (chart.outcomes, chart.findings) == (["active"], [])


def test_following_ends_even_if_the_server_never_comes_back(chart):
    chart.place(order())
    chart.status = 503
    chart.wait(10 * DAYS)
    assert ([(one.outcome, one.due, one.milestones) for one in chart.orders], len(chart.reads) < 60) == (
        [("unknown", None, ())],
        True,
    )


def test_a_stat_draft_that_cannot_be_read_warns_and_pages_once_it_can(chart):
    chart.place(DRAFT | {"priority": "stat"})
    chart.status = 401
    chart.wait(16 * MINUTE)
    assert (chart.outcomes, chart.findings) == (["unknown"], ["warning unverifiable"])
    chart.status = 200
    chart.wait(5 * MINUTE)
    assert chart.findings == ["resolved unverifiable", "critical order_unsigned"]


@pytest.mark.parametrize(("age", "before"), [(HOUR, []), (5 * HOUR, WARNS)])
def test_a_draft_that_the_agent_makes_stat_pages_15_minutes_later(chart, age, before):
    draft = chart.place(DRAFT)
    chart.wait(age)
    chart.place(draft, of="w0", priority="stat")
    chart.wait(14 * MINUTE)
    assert chart.findings == before
    chart.wait(2 * MINUTE)
    assert chart.findings == [*before, "critical order_unsigned"]


def test_a_stat_draft_that_a_clinician_makes_routine_pages_nobody(anywhere):
    draft = anywhere.place(STAT)
    anywhere.wait(5 * MINUTE)
    anywhere.put(draft, priority="routine")
    anywhere.wait(3 * HOUR)
    assert anywhere.findings == []
    anywhere.wait(DAYS)
    assert anywhere.findings == WARNS


def test_an_overdue_draft_that_the_agent_edits_is_not_raised_again(chart):
    draft = chart.place(STAT)
    chart.wait(HOUR)
    chart.place(draft, of="w0", **mg(10))
    chart.wait(DAYS)
    assert chart.findings == ["critical order_unsigned"]


def test_a_stat_draft_is_read_by_id_so_that_a_stale_index_pages_nobody(chart):
    draft = chart.place(STAT)
    chart.wait(10 * MINUTE)
    chart.stale_in_search.add(chart.put(draft, status="active")["id"])
    chart.wait(HOUR)
    assert (chart.outcomes, chart.findings) == (["active"], [])


def test_a_second_copy_pages_until_one_is_stopped(chart):
    stored = chart.place(order())
    copy = chart.put(stored, id="copy", identifier=[{"value": "its own"}])
    chart.wait(MINUTE)
    assert chart.findings == ["critical duplicate_order"]
    chart.put(copy, status="cancelled")
    chart.wait(DAYS)
    assert (chart.outcomes, chart.findings) == (["active"], ["resolved duplicate_order"])


def test_a_second_copy_is_seen_although_the_first_was_touched_at_once(chart):
    chart.put(stored := chart.place(order()), id="copy")
    chart.wait(1)
    chart.put(stored, note=[{"text": "verified"}])
    chart.wait(DAYS)
    assert chart.findings == ["critical duplicate_order"]


def test_a_second_copy_still_pages_after_the_first_was_touched(chart):
    chart.put(stored := chart.place(order()), id="copy")
    chart.wait(14 * MINUTE)
    chart.put(stored, note=[{"text": "seen"}])
    chart.wait(DAYS)
    assert chart.findings == ["critical duplicate_order"]


@pytest.mark.parametrize(
    ("authored", "findings"),
    [({"authoredOn": at(0)}, ["critical duplicate_order"]), ({}, [])],
    ids=["timed", "untimed"],
)
def test_on_a_server_with_no_dates_only_the_time_of_writing_shows_a_copy(authored, findings):
    chart = ChartInTime(("versions", "dates", "history"))
    chart.put(chart.place(order(**authored)), id="copy")
    chart.wait(MINUTE)
    assert chart.findings == findings


def test_no_copy_is_seen_in_an_older_order_a_clinicians_own_or_the_agents_next(chart):
    chart.put(order())
    chart.wait(5 * MINUTE)
    chart.place(order())
    chart.put(order(requester={"reference": "Practitioner/1"}))
    chart.place(order())
    chart.wait(DAYS)
    assert chart.findings == []


@pytest.mark.parametrize("lacks", [(), ("history",)])
def test_another_order_that_ends_during_the_write_warns(lacks):
    other = (chart := ChartInTime(lacks)).put(order(**OTHER_DRUG))
    chart.wait(HOUR)
    chart.place(order())
    chart.put(other, status="stopped")
    chart.wait(DAYS)
    assert chart.findings == ["warning collateral_change"]


@pytest.mark.parametrize(("age", "finding"), [(MINUTE, "warning collateral_change"), (1, "critical order_withdrawn")])
def test_the_order_that_ends_during_the_write_may_be_one_that_the_agent_placed(chart, age, finding):
    other = chart.place(order(**OTHER_DRUG))
    chart.wait(age)
    chart.place(order())
    chart.put(other, status="stopped")
    chart.wait(DAYS)
    assert chart.findings == [finding]


@pytest.mark.parametrize("how", ["later", "by the agent", "as the order said", "with no change of meaning"])
def test_another_order_may_change(chart, how):
    other = chart.put(order(**OTHER_DRUG))
    chart.wait(HOUR)
    chart.place(order(priorPrescription=ref(other)) if how == "as the order said" else order())
    chart.wait(10 if how == "later" else 0.1)
    change = {"note": [{"text": "seen"}]} if how == "with no change of meaning" else {"status": "stopped"}
    (chart.place if how == "by the agent" else chart.put)(other, **change)
    chart.wait(DAYS)
    assert chart.findings == []


def test_an_order_that_no_search_lists_pages_until_one_does(chart):
    chart.unlisted.add(chart.place(order())["id"])
    chart.wait(45)
    assert chart.findings == []
    chart.wait(20)
    assert (chart.outcomes, chart.findings) == (["not_placed"], ["critical not_stored"])
    chart.unlisted.clear()
    chart.wait(DAYS)
    assert (chart.outcomes, chart.findings) == (["active"], ["resolved not_stored"])


def test_an_index_that_is_a_little_late_and_a_search_that_leaves_out_drafts_raise_nothing(chart):
    late, draft = chart.place(order())["id"], chart.place(order(7, status="draft"))["id"]
    chart.unlisted |= {late, draft}
    chart.wait(45)
    chart.unlisted.remove(late)
    chart.wait(HOUR)
    assert (chart.outcomes, chart.findings) == (["active", "unsigned"], [])


@pytest.mark.parametrize("change", [mg(10), {"status": "stopped"}], ids=["a dose", "a stop"])
def test_a_change_that_shows_only_in_the_history_pages(chart, change):
    stored = chart.put(order())
    chart.wait(HOUR)
    chart.stale.add(chart.place(stored, **change)["id"])
    chart.wait(2 * MINUTE)
    assert (chart.outcomes, chart.findings) == (["not_placed"], ["critical not_stored"])


def named(text):
    return order(medicationCodeableConcept={"text": text})


TWO_TIMES = ["09:00:00", "21:00:00"]


def service(text):
    return lab() | {"code": {"text": text}}


def written(text):
    return order(dosageInstruction=[{"text": text}])


@pytest.mark.parametrize(
    ("meant", "held", "paths"),
    [
        (written("5 mg by mouth daily"), order(), []),
        (order(), written("Take 5 mg PO once a day"), []),
        (written("5 mg by mouth twice a day"), order(), ["frequency"]),
        (written("5 mg IV daily"), order(), ["route"]),
        (written("5 mg PO daily as needed"), order(), ["as needed"]),
        (order(2.5), order(), ["dose"]),
        (order(), order(priority="stat"), ["priority"]),
        (order(), order(subject={"reference": "Patient/another"}), ["patient"]),
        (named("lisinopril"), named("Lisinopril 5 MG Oral Tablet"), []),
        (named("lisinopril"), named("lisinopril / hydrochlorothiazide"), ["drug"]),
        (named("metoprolol tartrate"), named("metoprolol succinate"), ["drug"]),
        (named("Lasix"), named("furosemide 40 mg tablet"), []),
        (named("insulin glargine"), named("Lantus"), []),
        (named("insulin glargine"), named("Humalog"), ["drug"]),
        (named("oxycodone"), named("Percocet"), ["drug"]),
        (named("metoprolol tartrate"), named("Lopressor"), []),
        (named("metoprolol tartrate"), named("Toprol XL"), ["drug"]),
        (written("5 mg twice a day"), order(dosageInstruction=[{"timing": {"repeat": {"timeOfDay": TWO_TIMES}}}]), []),
        (order(), order(dosageInstruction=[{"timing": {"repeat": {"timeOfDay": TWO_TIMES}}}]), ["frequency"]),
        (service("Basic metabolic panel"), service("BMP"), []),
        (service("Chest X-ray"), service("XR CHEST 1 VIEW"), []),
        (service("CT head without contrast"), service("CT HEAD WO CONTRAST"), []),
        (service("CT head without contrast"), service("CT HEAD W CONTRAST"), ["item"]),
        (service("CT head"), service("MRI head"), ["item"]),
        (service("Left knee X-ray"), service("XR KNEE RIGHT"), ["item"]),
        (service("Potassium"), service("BMP"), ["item"]),
        (named("hydroxyzine"), named("hydralazine"), ["drug"]),
    ],
)
def test_an_edit_is_a_change_of_meaning_and_never_of_form(meant, held, paths):
    meant, held = (ChartInTime().put(one) for one in (meant, held))
    assert [one.path for one in edits.between(meant, held, False, vocabulary())] == paths
