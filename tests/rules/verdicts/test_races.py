"""Looks at a resource that another write changed too, as scripted exchanges."""

import pytest

from readback_rules.verdicts.case import PriorState
from support.fhir import STOP, bundle, entry, numbered, order
from support.looks import cases, concurrent_write, played

ORDER = "MedicationRequest/1"
PUT, LATER = f"PUT {ORDER}", 0.15


def version(number, dose=5, **more):
    stamp = "2026-01-05T09:30:00.100Z" if number == 1 else f"2027-01-15T08:00:00.{number}00Z"
    return order(dose, id="1", meta={"versionId": str(number), "lastUpdated": stamp}, **more)


def holding(*versions):
    def server(target):
        if target.endswith("_history"):
            return 200, bundle("history", *({"resource": one} for one in reversed(versions)))
        if "?" in target:
            return 200, bundle("searchset", {"resource": versions[-1]})
        named = {f"{ORDER}/_history/{one['meta']['versionId']}": one for one in versions} | {ORDER: versions[-1]}
        return (200, named[target]) if target in named else (404, {"resourceType": "OperationOutcome"})

    return server


def after(earlier, method, body, status, **headers):
    [case] = cases(f"{method} {ORDER}", body, status, **headers)
    case.prior_state, case.lasted = PriorState([earlier]), 0.3
    return case


@pytest.mark.parametrize(("own", "stopped"), [(2, {"status": "stopped"}), (3, {"priority": "stat"})])
def test_a_patch_is_not_blamed_at_once_where_a_version_may_yet_show(own, stopped):
    case = after(version(1), "PATCH", STOP, 200, etag=f'W/"{own}"')
    first, between, last = version(1), version(2, **stopped), version(3, status="stopped", priority="stat")
    lagging, _ = played(case, holding(first, last), settled=False)
    caught_up, _ = played(case, holding(first, between, last))
    with_gaps, _ = played(case, holding(first, last))  # some servers number all their versions through
    assert (lagging.final, caught_up.verdict, with_gaps.verdict) == (False, "confirmed", "altered")


def test_a_patch_is_blamed_at_once_where_no_version_can_lie_between():
    case = after(version(1), "PATCH", STOP, 200, etag='W/"3"')
    judgement, _ = played(case, holding(version(1), version(2), version(3, 50, status="stopped")), settled=False)
    assert (judgement.verdict, judgement.final) == ("altered", True)


@pytest.mark.parametrize(("taken", "sent", "verdict"), [([3], 70, "confirmed"), ([2], 7, "unverifiable")])
def test_another_writes_version_does_not_confirm_an_update_that_may_have_made_the_next(taken, sent, verdict):
    case, theirs = after(version(1), "PUT", order(7, id="1"), 200), [f"{ORDER}/_history/{n}" for n in taken]
    server = holding(version(1), version(2, 7), version(3, 70))
    case.lasted, racing = 0.3, concurrent_write(PUT, order(sent, id="1"), 200)
    assert played(case, server, taken=theirs, concurrent=[racing])[0].verdict == verdict


@pytest.mark.parametrize(("left", "verdict"), [({}, "unverifiable"), ({"priority": "stat"}, "rejected")])
def test_a_failed_update_may_have_removed_what_it_left_out(left, verdict):
    earlier = version(1, 70, priority="stat")
    case = after(earlier, "PUT", order(7, id="1"), 500)
    assert played(case, holding(earlier, version(2, 70, **left)))[0].verdict == verdict


@pytest.mark.parametrize(("status", "verdict"), [(502, "unverifiable"), (409, "rejected")])
def test_what_a_quick_retry_saw_does_not_clear_a_failed_delete(status, verdict):
    case, retry = (
        after(version(1), "DELETE", None, status),
        concurrent_write(f"DELETE {ORDER}", None, 200, LATER, version(1)),
    )
    assert played(case, lambda target: (410, {}), concurrent=[retry])[0].verdict == verdict


def phantom():
    """What a cache serves of a write that was rolled back."""
    return version(2, 9) | {"meta": {"versionId": "2", "lastUpdated": "2027-01-15T07:59:59.500Z"}}


def test_a_version_from_before_the_earlier_state_is_not_a_failed_writes():
    case = after(phantom(), "PUT", order(id="1"), 500)
    assert played(case, holding(version(1)))[0].verdict == "rejected"


@pytest.mark.parametrize("retries", [1, 2])
@pytest.mark.parametrize(("second", "verdict"), [(phantom(), "rejected"), (version(2, 7), "stored_despite_error")])
def test_an_earlier_state_that_was_never_stored_hides_no_failed_write(second, verdict, retries):
    case, later = after(phantom(), "PUT", order(7, id="1"), 500), [version(3 + n, 7) for n in range(retries)]
    theirs = [f"{ORDER}/_history/{one['meta']['versionId']}" for one in later]
    answers = [concurrent_write(PUT, order(7, id="1"), 200, 0.25, etag=key[-1]) for key in theirs]
    assert played(case, holding(version(1), second, *later), taken=theirs, concurrent=answers)[0].verdict == verdict


def test_a_retry_that_comes_during_a_look_may_own_what_it_finds():
    def server(target):
        if "_history" in target:
            concurrent[:] = [concurrent_write(PUT, order(7, id="1"), 200, LATER)]
        return holding(version(1), version(2, 7))(target)

    case, concurrent = after(version(1), "PUT", order(7, id="1"), 500), []
    assert played(case, server, concurrent=concurrent)[0].verdict == "rejected"


def two_lines(number, *doses):
    lines = [
        {"sequence": line, "route": {"text": f"route {line}"}, "doseAndRate": [{"doseQuantity": {"value": dose}}]}
        for line, dose in doses
    ]
    return version(number) | {"dosageInstruction": lines}


@pytest.mark.parametrize(("dose", "verdict"), [(7, "confirmed"), (70, "altered")])
def test_with_no_earlier_state_the_version_before_shows_which_line_a_patch_meant(dose, verdict):
    patch = [{"op": "replace", "path": "/dosageInstruction/0/doseAndRate/0/doseQuantity/value", "value": 7}]
    [case] = cases(f"PATCH {ORDER}", patch, 200, etag='W/"2"')
    server = holding(two_lines(1, (1, 5), (2, 9)), two_lines(2, (2, 9), (1, dose)))
    assert played(case, server)[0].verdict == verdict


@pytest.mark.parametrize(("is_the_others", "verdict"), [(True, "confirmed"), (False, "altered")])
def test_a_patch_is_not_blamed_for_what_a_racing_write_removed(is_the_others, verdict):
    def unnumbered(number, dose, has_route):
        resource = version(number, dose)
        resource["meta"]["versionId"] = f"v{number}"
        resource["dosageInstruction"][0]["route"] = {"text": "oral"}
        if not has_route:
            del resource["dosageInstruction"][0]["route"]
        return resource

    patch = [{"op": "replace", "path": "/dosageInstruction/0/doseAndRate/0/doseQuantity/value", "value": 7}]
    case = after(first := unnumbered(1, 5, True), "PATCH", patch, 200, etag='W/"v3"')
    server = holding(first, unnumbered(2, 5, not is_the_others), unnumbered(3, 7, False))
    racing = concurrent_write(PUT, unnumbered(2, 5, not is_the_others), 200)
    assert played(case, server, concurrent=[racing])[0].verdict == verdict


@pytest.mark.parametrize(("has_history", "verdict"), [(True, "stored_despite_error"), (False, "unverifiable")])
@pytest.mark.parametrize("earlier", [None, PriorState([version(1)])])
def test_a_racing_write_hides_no_write_stored_despite_a_refusal(earlier, has_history, verdict):
    def server(target):
        is_refused = "_history" in target and not has_history
        return (501, {}) if is_refused else holding(version(1), version(2, 7), version(3, 9))(target)

    [case] = cases(f"PUT {ORDER}", order(7, id="1"), 409)
    case.prior_state, racing = (
        earlier,
        concurrent_write(PUT, order(9, id="1"), 200, etag="3"),
    )
    case.lasted, case.answer.date = 0.3, "Fri, 15 Jan 2027 08:00:00 GMT"
    assert played(case, server, taken=[f"{ORDER}/_history/3"], concurrent=[racing])[0].verdict == verdict


@pytest.mark.parametrize(("taken", "verdict"), [([ORDER], "unverifiable"), ([], "rejected")])
@pytest.mark.parametrize(("method", "status"), [("PATCH", 422), ("DELETE", 200)])
def test_an_earlier_read_may_have_missed_what_was_just_created(method, status, taken, verdict):
    [case] = cases(f"{method} {ORDER}", STOP if method == "PATCH" else None, status)
    case.prior_state, case.answer.told = PriorState([]), "nothing"
    deleted = [concurrent_write(f"DELETE {ORDER}", None, 200, LATER)] * (method == "PATCH")
    gone = 404, {"resourceType": "OperationOutcome"}
    assert played(case, lambda target: gone, taken=taken, concurrent=deleted)[0].verdict == verdict


def test_a_patch_that_found_nothing_did_not_make_what_is_there_now():
    [case] = cases(f"PATCH {ORDER}", STOP, 404)
    case.prior_state = PriorState([])
    assert played(case, holding(version(2, status="stopped")))[0].verdict == "rejected"


@pytest.mark.parametrize(("dose", "verdict"), [(7, "confirmed"), (70, "altered")])
def test_a_patch_means_the_line_of_a_version_that_the_earlier_read_did_not_show_yet(dose, verdict):
    patch = [{"op": "replace", "path": "/dosageInstruction/0/doseAndRate/0/doseQuantity/value", "value": 7}]
    case = after(lagging := two_lines(1, (1, 5), (2, 9)), "PATCH", patch, 200, etag='W/"3"')
    server = holding(lagging, two_lines(2, (2, 9), (1, 5)), two_lines(3, (2, dose), (1, 5)))
    assert played(case, server)[0].verdict == verdict


@pytest.mark.parametrize(
    ("owner", "verdict"),
    [
        ([], "unverifiable"),
        ([concurrent_write(PUT, order(7, id="1"), 500, -0.01)], "stored_despite_error"),
        ([concurrent_write(PUT, order(7, id="1"), 200, LATER, etag="2")], "rejected"),
    ],
    ids=["ended before, with a forged version", "failed too", "the retry"],
)
def test_a_version_from_a_failed_updates_own_moment_is_anothers_only_by_a_later_answer(owner, verdict):
    case, server = after(version(1), "PUT", order(7, id="1"), 504), holding(version(1), version(2, 7))
    assert played(case, server, taken=[f"{ORDER}/_history/2"], concurrent=owner)[0].verdict == verdict


@pytest.mark.parametrize(("theirs", "verdict"), [(500, "unverifiable"), (429, "unverifiable")])
def test_a_changed_order_is_left_to_the_failed_create_that_is_most_like_it(theirs, verdict):
    [case] = cases("POST MedicationRequest", order(1, priority="stat"), 500)
    rival = concurrent_write("POST MedicationRequest", order(4), theirs)
    stored = order(40, id="1", meta={"versionId": "1", "lastUpdated": "2027-01-15T08:00:00.100Z"})
    assert played(case, holding(stored), concurrent=[rival])[0].verdict == verdict


@pytest.mark.parametrize(
    ("stamp", "taken", "verdict"),
    [("00.100", [], "altered"), ("02.100", [], "altered"), ("02.100", [ORDER], "not_stored")],
)
def test_a_lost_create_does_not_take_what_a_later_one_is_more_like(stamp, taken, verdict):
    [case] = cases("POST MedicationRequest", order(1, priority="stat"), 201)
    later = concurrent_write("POST MedicationRequest", order(4), 500, 2)
    stored = order(40, id="1", meta={"versionId": "1", "lastUpdated": f"2027-01-15T08:00:{stamp}Z"})
    assert played(case, holding(stored), taken=taken, concurrent=[later])[0].verdict == verdict


@pytest.mark.parametrize(
    ("first", "has_history", "verdict"), [(7, True, "confirmed"), (70, True, "altered"), (70, False, "unverifiable")]
)
def test_a_later_write_that_mends_a_create_does_not_confirm_it(first, has_history, verdict):
    def server(target):
        is_refused = "_history/" in target or ("_history" in target and not has_history)
        return (501, {}) if is_refused else holding(made, version(2, 7))(target)

    made = order(first, id="1", meta={"versionId": "1", "lastUpdated": "2027-01-15T08:00:00.001Z"})
    [case] = cases("POST MedicationRequest", order(7), 201, location=f"{ORDER}/_history/1")
    assert played(case, server, taken=[f"{ORDER}/_history/2"])[0].verdict == verdict


@pytest.mark.parametrize(
    ("dose", "taken", "verdict"), [(5, [], "confirmed"), (50, [], "unverifiable"), (50, [3], "confirmed")]
)
def test_a_patch_that_names_no_version_may_have_come_after_a_like_one(dose, taken, verdict):
    case, theirs = after(version(1), "PATCH", STOP, 200), [f"{ORDER}/_history/{n}" for n in taken]
    server = holding(version(1), version(2, status="stopped"), version(3, dose, status="stopped"))
    assert (
        played(
            case,
            server,
            taken=theirs,
            concurrent=[concurrent_write(f"PATCH {ORDER}", STOP, 200, etag="3" if taken else "")],
        )[0].verdict
        == verdict
    )


@pytest.mark.parametrize(
    ("own", "theirs", "dose", "verdict"),
    [(500, 504, 7, "unverifiable"), (504, 500, 7, "stored_despite_error"), (500, 504, 9, "stored_despite_error")],
)
def test_of_two_like_updates_the_one_that_got_no_answer_is_taken_for_stored(own, theirs, dose, verdict):
    case = after(version(1), "PUT", order(7, id="1"), own)
    rival = concurrent_write(PUT, order(dose, id="1"), theirs)
    assert played(case, holding(version(1), version(2, 7)), concurrent=[rival])[0].verdict == verdict


@pytest.mark.parametrize(("lasted", "verdict"), [(0.3, "unverifiable"), (0.1, "rejected")])
def test_a_later_write_does_not_own_a_version_that_was_made_before_it_was_sent(lasted, verdict):
    case = after(version(1), "PUT", order(7, id="1"), 500)
    case.lasted, skipped = lasted, concurrent_write(PUT, order(7, id="1"), 200, lasted + 0.01, etag="2")
    server = holding(version(1), version(2, 70))
    assert played(case, server, taken=[f"{ORDER}/_history/2"], concurrent=[skipped])[0].verdict == verdict


@pytest.mark.parametrize(("held", "verdict"), [(phantom(), "rejected"), (version(2, 7), "unverifiable")])
def test_a_cache_that_serves_a_rivals_lost_version_hides_no_failed_write(held, verdict):
    def server(target):
        return (200, phantom()) if target == ORDER else holding(version(1), held)(target)

    case = after(version(1), "PUT", order(7, id="1"), 502)
    assert played(case, server, taken=[f"{ORDER}/_history/2"])[0].verdict == verdict


@pytest.mark.parametrize(
    ("answer", "saw", "verdict"),
    [(200, 1, "unverifiable"), (200, 2, "stored_despite_error"), (502, 2, "stored_despite_error")],
)
def test_a_retry_did_not_make_the_version_that_its_earlier_read_showed(answer, saw, verdict):
    case, held = after(version(1), "PUT", order(7, id="1"), 500), [version(1), version(2, 7)]
    retry = concurrent_write(PUT, order(7, id="1"), answer, 0.35, held[saw - 1])
    assert played(case, holding(*held), concurrent=[retry])[0].verdict == verdict


@pytest.mark.parametrize(
    ("status", "theirs", "verdict"), [(412, 3, "rejected"), (500, 9, "rejected"), (500, 3, "rejected")]
)
def test_the_loser_of_a_race_is_not_blamed_for_the_version_that_the_winner_names(status, theirs, verdict):
    def server(target):
        return (501, {}) if target.endswith("_history") else holding(version(1), version(2, 9))(target)

    case = after(version(1), "PUT", order(7, id="1"), status)
    case.lasted, winner = 0.3, concurrent_write(PUT, order(theirs, id="1"), 200, etag="2")
    assert played(case, server, taken=[f"{ORDER}/_history/2"], concurrent=[winner])[0].verdict == verdict


@pytest.mark.parametrize(
    ("held", "settled", "verdict"),
    [
        ([numbered()], True, "no_effect"),
        ([numbered(), {}], True, "no_effect"),
        ([numbered()], False, "not_stored"),
        ([{}], True, "not_stored"),
        ([{"subject": {"reference": "Patient/other"}}] * 2, True, "not_stored"),
    ],
)
def test_a_bare_201_is_taken_for_a_match_only_of_the_same_order_and_in_the_end(held, settled, verdict):
    [case] = cases("POST MedicationRequest", order(7, **numbered()), 201)
    case.write.condition = "identifier=n1"  # which this server ignores
    hits = ({"resource": version(1, 7, **more) | {"id": str(number)}} for number, more in enumerate(held))
    found = bundle("searchset", *hits)
    judgement, _ = played(case, lambda target: (200, found), settled=settled)
    assert (judgement.verdict, judgement.final) == (verdict, settled)


def test_a_bare_201_may_hide_a_match_that_is_numbered_otherwise():
    [case] = cases("POST MedicationRequest", order(7, **numbered("new")), 201)
    case.write.condition = "patient=ada-quill&status=active"
    assert played(case, holding(version(1, 7, **numbered("old"))))[0].verdict == "no_effect"


def dated(resource, stamp):
    return resource | {"meta": resource["meta"] | {"lastUpdated": stamp}}


def without_history(*versions):
    return lambda target: (501, {}) if "_history" in target else holding(*versions)(target)


@pytest.mark.parametrize(("status", "verdict"), [(200, "confirmed"), (504, "stored_despite_error")])
def test_a_version_that_follows_the_prior_state_is_new_although_its_date_is_old(status, verdict):
    own = dated(version(2, 7), "2027-01-15T07:59:50.100Z")
    edited = dated(version(3, 7, status="on-hold"), "2027-01-15T07:59:50.400Z")
    case = after(version(1), "PUT", order(7, id="1"), status)
    assert played(case, holding(version(1), own, edited))[0].verdict == verdict


def test_an_update_is_not_lost_if_the_record_is_past_the_version_that_its_answer_names():
    [case] = cases(PUT, order(7, id="1"), 200, etag='W/"2"')
    assert played(case, without_history(dated(version(3, 7, status="on-hold"), None)))[0].verdict == "unverifiable"


@pytest.mark.parametrize("location", ["", ORDER])
@pytest.mark.parametrize("name", ["2", "opaque"])
def test_a_create_that_was_edited_later_is_in_doubt_with_no_history(name, location):
    [case] = cases("POST MedicationRequest", order(), 201, location=location)
    edited = order(id="1", status="on-hold", meta={"versionId": name, "lastUpdated": "2027-01-15T08:00:08.100Z"})
    assert played(case, without_history(edited))[0].verdict == "unverifiable"


def test_a_write_is_found_early_in_a_long_history():
    later = (dated(version(number, number), "2027-01-15T08:00:00.250Z") for number in range(3, 1000))
    case = after(version(1), "PUT", order(1007, id="1"), 504)
    assert played(case, holding(version(1), version(2, 1007), *later))[0].verdict == "stored_despite_error"


@pytest.mark.parametrize(("was_lost", "verdict"), [(True, "confirmed"), (False, "unverifiable")])
def test_a_retry_with_no_id_does_not_leave_its_order_to_an_original_that_was_called_lost(was_lost, verdict):
    [case], original = (
        cases("POST MedicationRequest", order(), 201),
        concurrent_write("POST MedicationRequest", order(), 201, -2),
    )
    case.lasted, original.was_lost = 0.3, was_lost
    assert (
        played(case, holding(dated(version(1), "2027-01-15T08:00:00.100Z")), concurrent=[original])[0].verdict
        == verdict
    )


def test_a_skipped_update_is_not_made_good_by_what_only_a_cache_holds():
    def server(target):
        return (200, version(2, 7)) if target == ORDER else holding(version(1))(target)

    assert played(after(version(1), "PUT", order(7, id="1"), 200, etag='W/"1"'), server)[0].verdict == "not_stored"


def test_a_bare_404_shows_no_absence_of_what_a_search_lists():
    [case] = cases("POST MedicationRequest", order(), 201, location=ORDER)
    judgement, _ = played(case, lambda target: holding(version(2))(target) if "?" in target else (404, {}))
    assert (judgement.verdict, judgement.passing) == ("unverifiable", True)


def test_a_transactions_412_does_not_clear_its_other_entries():
    [case] = cases("POST", bundle("transaction", entry(order())), 412)
    assert played(case, holding(order(id="1", meta={"versionId": "1"})))[0].verdict == "unverifiable"
