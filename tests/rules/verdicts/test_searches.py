"""Searches of a patient's chart, on servers that refuse them, withhold results or give no `lastUpdated`."""

from urllib.parse import parse_qsl

import pytest

from readback_rules.events import Profile, Search, SearchForm
from readback_rules.fhir import searching
from readback_rules.fhir.bodies import dump
from readback_rules.verdicts import reading, searches
from readback_rules.verdicts.case import Reply, of_no_write
from readback_rules.verdicts.reading import Refused, Unanswered
from support.fhir import PATIENT, concept, lab, order
from support.looks import BASE, NOW, cases, played

TYPE = "MedicationRequest"
STAMP = {"meta": {"lastUpdated": "2027-01-15T08:00:00.100Z"}}
CHART = [order(id="live", **STAMP), order(id="ended", status="stopped", intent="plan", **STAMP)]
BY_STATUS = SearchForm(filters=("status",))


def issue(code="processing", words="", severity="error"):
    return {"resourceType": "OperationOutcome", "issue": [{"severity": severity, "code": code, "diagnostics": words}]}


def listing(*resources, **more):
    return {"resourceType": "Bundle", "type": "searchset", "entry": [{"resource": one} for one in resources], **more}


def server(objection=lambda given: None, chart=CHART, status=400, statement=None):
    """`objection` is given a search's parameters, and returns the words of a refusal, or None."""

    def answer(target):
        if target == "metadata":
            return (200, statement) if statement else (404, issue())
        parameters = parse_qsl(target.partition("?")[2])
        if (words := objection(dict(parameters))) is not None:
            return status, issue(words=words)
        return 200, listing(*(one for one in chart if searching.matches(one, parameters)))

    return answer


def needs(*names, is_silent=False):
    return lambda given: next(("" if is_silent else f"{name} is required" for name in names if name not in given), None)


def searched(answer, profile=None, since=NOW - 60):
    """Return the ids found, whether they are all, the targets asked for, and the case."""
    case, asked, reply = of_no_write(BASE, NOW), [], None
    case.profile = profile or Profile()
    steps = reading.as_far_as_listed(searches.of_patient(case, TYPE, PATIENT, since))
    try:
        while True:
            asked.append(steps.send(reply).target)
            status, content = answer(asked[-1].removeprefix("/fhir/"))
            reply = Reply(status=status, body=dump(content))
    except StopIteration as end:
        hits, gap = end.value
    assert asked[0] == searches.first_target(case, TYPE, PATIENT, since)
    return sorted(hit.resource["id"] for hit in hits), gap is None, asked, case


@pytest.mark.parametrize(
    ("objection", "reads"),
    [
        (lambda given: None, 1),
        (lambda given: "unknown parameter _lastUpdated; use date or status" if "_lastUpdated" in given else None, 2),
        (lambda given: "invalid id" if "/" in given.get("patient", "/") else None, 3),
        (needs("subject"), 2),
        (needs("subject", is_silent=True), 4),
        (needs("status"), 2),
        (needs("intent", "status"), 3),
        (needs("status", is_silent=True), 6),
        (lambda given: needs("status")(given) or ("no such patient" if "/" in given["patient"] else None), 4),
        (lambda given: "one status is required" if "," in given.get("status", ",") else None, 10),
        (lambda given: None if {"status", "authoredon"} & set(given) else "authoredon or status is required", 2),
    ],
)
def test_a_refused_search_is_made_in_a_form_that_covers_the_whole_chart(objection, reads):
    found, is_whole, asked, _ = searched(server(objection))
    assert (found, is_whole, len(asked)) == (["ended", "live"], True, reads)


@pytest.mark.parametrize("status", [400, 403])
@pytest.mark.parametrize("name", ["category", "authoredon"])
def test_a_form_that_may_leave_some_out_says_so_and_keeps_its_hits(name, status):
    listed = order(id="listed", authoredOn="2027-01-15", category=[concept("urn:x", "inpatient")], **STAMP)
    assert searched(server(needs(name), [*CHART, listed], status))[:2] == (["listed"], False)


def test_a_status_that_the_server_refuses_leaves_the_search_incomplete():
    answer = server(lambda given: None if given.get("status") == "active" else "status must be active")
    assert searched(answer)[:2] == (["live"], False)


def test_the_capability_statement_says_which_guess_comes_first():
    declared = {"type": TYPE, "searchParam": [{"name": "patient"}, {"name": "intent"}]}
    statement = {"resourceType": "CapabilityStatement", "rest": [{"resource": [declared]}]}
    asked = searched(server(needs("intent", is_silent=True), statement=statement))[2]
    assert (asked[-2], "&intent=" in asked[-1]) == ("/fhir/metadata", True)


@pytest.mark.parametrize(("status", "doubt"), [(401, Refused), (403, Refused), (404, Refused), (503, Unanswered)])
def test_no_other_form_is_tried_for_an_outage_a_refused_credential_or_an_unknown_type(status, doubt):
    asked = []
    with pytest.raises(doubt):
        searched(lambda target: asked.append(target) or (status, issue(words="the scope patient/*.read is required")))
    assert len(asked) == 1


def test_a_server_that_refuses_everything_is_asked_a_bounded_number_of_times():
    asked, words = [], "status, intent, category, date, subject and _count are required"
    with pytest.raises(Refused, match="got 400"):
        searched(lambda target: asked.append(target) or (400, issue(words=words)))
    assert len(asked) == searches.MAX_FORMS


@pytest.mark.parametrize(("is_confirmed", "reads", "is_confirmed_again"), [(True, 1, False), (False, 2, True)])
def test_a_remembered_form_goes_first_only_while_it_is_confirmed(is_confirmed, reads, is_confirmed_again):
    profile = Profile(searches={TYPE: Search(BY_STATUS, is_confirmed=is_confirmed)})
    _, _, asked, case = searched(server(needs("status", is_silent=True)), profile)
    assert (len(asked), any(one.topic == "search" for one in case.lessons)) == (reads, is_confirmed_again)


@pytest.mark.parametrize(
    "wrong",
    [
        Search(SearchForm(filters=("category",)), is_confirmed=True),
        Search(SearchForm(patient="subject"), is_confirmed=True),
        Search(refusal=400, is_confirmed=True),
        Search(refusal=404),
    ],
)
def test_a_wrong_profile_changes_no_result(wrong):
    assert searched(server(needs("patient")), Profile(searches={TYPE: wrong}))[:2] == (["ended", "live"], True)


@pytest.mark.parametrize(
    ("page", "is_whole"),
    [
        *((listing(CHART[0], issue(code, severity="warning")), False) for code in ("suppressed", "incomplete")),
        (listing(CHART[0], issue("too-costly", severity="information")), False),
        (listing(CHART[0], issue("business-rule")), False),
        (listing(CHART[0], issues=issue("timeout", severity="warning")), False),
        (listing(CHART[0], meta={"security": [{"code": "REDACTED"}]}), False),
        (listing(CHART[0], total=2), False),
        (listing(CHART[0], issue("processing", "This may not be the entire record.", "warning")), True),
        (listing(CHART[0], issue("not-supported", "A parameter was ignored.", "warning"), total=2), True),
        (listing(CHART[0], issue("not-found")), True),
    ],
)
def test_only_a_page_that_says_that_results_are_missing_is_incomplete(page, is_whole):
    assert searched(lambda target: (200, page))[:2] == (["live"], is_whole)


@pytest.mark.parametrize(
    ("words", "is_whole"),
    [
        ("The client is not authorized for a sub-resource. Results of this sub-type will not be returned.", False),
        ("Some records have been withheld", False),
        ("2 entries were filtered out, which you may ask to see.", False),
        (
            "This response includes information available to the authorized user at the time of the request. "
            "It may not contain the entire record available in the system.",
            True,
        ),
        ("Some results may not be returned.", True),
        ("No results were omitted.", True),
        ("If a chart is restricted, its results are not shown.", True),
        ("The parameter _sort was excluded.", True),
    ],
)
def test_a_warning_counts_if_it_plainly_says_that_results_are_left_out(words, is_whole):
    in_details = issue("processing", "", "warning")
    in_details["issue"][0]["details"] = {"text": words}
    for warning in (issue("processing", words, "warning"), in_details):
        assert searched(lambda target, one=warning: (200, listing(CHART[0], one)))[:2] == (["live"], is_whole)


@pytest.mark.parametrize("has_last_updated", [None, False])
def test_a_server_that_finds_nothing_by_last_updated_is_searched_without_it(has_last_updated):
    assert searched(server(chart=[order(id="live")]), Profile(has_last_updated=has_last_updated))[0] == ["live"]


def verdict(sent, status, answer):
    [case] = cases(f"POST {sent['resourceType']}", sent, status)
    return played(case, answer)[0].verdict


@pytest.mark.parametrize(("listed", "expected"), [(CHART[:1], "stored_despite_error"), ([], "unverifiable")])
def test_a_search_that_withholds_results_shows_a_write_but_never_its_absence(listed, expected):
    page = listing(*listed, issue("suppressed", severity="warning"))
    assert verdict(order(), 504, lambda target: (200, page)) == expected


@pytest.mark.parametrize(("dated", "expected"), [({"authoredOn": "2027-01-15"}, "not_stored"), ({}, "unverifiable")])
def test_a_filter_shows_the_absence_of_a_write_that_it_would_have_listed(dated, expected):
    assert verdict(order(**dated), 201, server(needs("authoredon"), chart=[])) == expected


@pytest.mark.parametrize(
    ("sent", "held", "expected"),
    [
        ({}, {"authoredOn": "2026-03-01T09:00:00Z"}, "rejected"),
        ({"authoredOn": "2027-01-15"}, {"authoredOn": "2025"}, "rejected"),
        ({}, {"status": "completed"}, "rejected"),
        ({}, {}, "unverifiable"),
        ({}, {"authoredOn": "2027-01-15T01:00:00"}, "unverifiable"),
        ({"authoredOn": "2023-11-13T10:15:00Z"}, {"authoredOn": "2023-11-13T10:15:00Z"}, "unverifiable"),
    ],
)
def test_with_no_last_updated_an_order_is_old_only_if_its_own_dates_or_status_show_it(sent, held, expected):
    assert verdict(lab(**sent), 422, lambda target: (200, listing(lab(id="old", **held)))) == expected


def test_a_retry_does_not_take_its_backdated_original_for_an_old_order():
    [case] = cases("POST ServiceRequest", lab(), 504)
    case.lacks_dates = True
    assert (
        played(case, lambda target: (200, listing(lab(id="s", authoredOn="2023-11-13"))))[0].verdict == "unverifiable"
    )
