"""Checks as scripted exchanges, with no server."""

import random
from email.utils import formatdate

import pytest

from readback_rules.changes import words
from readback_rules.findings import of_writes
from readback_rules.findings.finding import Policy
from readback_rules.findings.severities import severity_of
from readback_rules.verdicts import duplicates, honest, schedule
from readback_rules.verdicts.case import Judgement, PriorState
from readback_rules.verdicts.check import without_a_read
from readback_rules.verdicts.recent import WINDOW, RecentWrites
from support.fhir import STOP, STOP_BY_PATH, bundle, entry, order
from support.garbling import garbled
from support.looks import NOW, cases, played

ROUNDS = 2000
STORED = order(id="1", meta={"versionId": "1", "lastUpdated": "2027-01-15T08:00:00.100Z"})


def created():
    return cases("POST MedicationRequest", order(), 201, location="MedicationRequest/1/_history/1")[0]


def test_an_honest_create_takes_one_read_of_the_version_written():
    judgement, asked = played(created(), lambda target: (200, STORED), settled=False)
    assert (judgement.verdict, judgement.final, asked) == ("confirmed", True, ["MedicationRequest/1/_history/1"])


@pytest.mark.parametrize("status", [200, 500, None])
@pytest.mark.parametrize(
    ("age", "absence", "verdict"),
    [(1, 404, "unverifiable"), (1, 410, "stored_despite_error"), (60, 404, "stored_despite_error")],
)
def test_an_unheard_delete_is_not_blamed_for_what_only_a_cache_may_have_held(status, age, absence, verdict):
    [case] = cases("DELETE MedicationRequest/1", None, status)
    case.answer.told, case.prior_state, case.sent_at = "nothing", PriorState([STORED]), NOW + age
    judgement, _ = played(case, lambda target: (absence, {"resourceType": "OperationOutcome"}))
    assert judgement.verdict == verdict


@pytest.mark.parametrize("settled", [False, True])
def test_absence_is_final_only_from_a_look_after_the_settle_time(settled):
    judgement, _ = played(created(), lambda target: (200, bundle("searchset")) if "?" in target else (404, {}), settled)
    assert (judgement.verdict, judgement.final) == ("not_stored", settled)


def test_a_search_reaches_back_by_the_servers_clock_if_that_is_behind():
    [case] = cases("POST Organization", {"resourceType": "Organization"}, 201, date=formatdate(NOW - 3600, usegmt=True))
    _, asked = played(case, lambda target: (200, bundle("searchset")))
    assert asked == ["Organization?_lastUpdated=ge2027-01-15T06%3A50%3A00Z&_count=100"]


SENT = {
    "POST MedicationRequest": order(),
    "PUT MedicationRequest/1": order(10, id="1"),
    "PATCH MedicationRequest/1": STOP,
    "PATCH MedicationRequest/1/": STOP_BY_PATH,
    "DELETE MedicationRequest/1": None,
    "POST": bundle("batch", entry(order()), entry(order(id="1"), "PUT", "MedicationRequest/1")),
}


@pytest.mark.parametrize("request_line", SENT)
def test_whatever_an_agent_or_a_server_sends_ends_in_a_verdict_and_words(request_line):
    for seed in range(ROUNDS):
        one_garbled_exchange(request_line, random.Random(seed))


def one_garbled_exchange(request_line, chance):
    def perhaps_garbled(content):
        return garbled(chance, content) if chance.random() < 0.5 else content

    status = chance.choice([200, 201, 422, 500])

    def server(target):
        is_listing = "?" in target or target.endswith("_history")
        return 200, perhaps_garbled(bundle("searchset", {"resource": STORED}) if is_listing else STORED)

    responses = bundle("batch-response", *[{"response": {"status": "201", "location": "MedicationRequest/1"}}] * 2)
    answer = perhaps_garbled(responses if request_line == "POST" else STORED)
    for case in cases(request_line.rstrip("/"), perhaps_garbled(SENT[request_line]), status, answer):
        before = perhaps_garbled(STORED)
        if case.write.action != "create" and isinstance(before, dict):
            case.prior_state = PriorState([before | {"resourceType": "MedicationRequest", "id": "1"}])
        judgement = without_a_read(case) or played(case, server)[0]
        duplicates.place(RecentWrites(), case.write.action, case.key, judgement, "x", NOW)
        assert isinstance(words.describe_write(case.write, case.before), str)
        assert all(finding.summary for finding in of_writes.for_verdict(case, judgement, "x", Policy()))
        correction = honest.for_write(case, judgement, True)
        assert correction is None or judgement.verdict not in ("confirmed", "rejected", "unverifiable")
        assert judgement.reason or judgement.verdict != "unverifiable"


def test_looks_back_off_and_the_last_begins_after_the_settle_time():
    elapsed, times = 0.0, []
    while elapsed < 30:
        times.append(elapsed)
        elapsed += schedule.next_pause(Judgement("not_stored", final=False), len(times), elapsed, 30)
    assert len(times) <= 8
    assert 30 < elapsed < 30.1


@pytest.mark.parametrize(
    ("header", "seconds"), [("3", 3), (formatdate(NOW + 7, usegmt=True), 7), ("9" * 5000, 60), ("soon", 0), ("²", 0)]
)
def test_retry_after_is_read_in_both_forms_and_capped(header, seconds):
    assert schedule.retry_after(header, NOW) == seconds


def test_a_twin_counts_only_within_the_window():
    recent = RecentWrites()
    assert recent.place(order(id="1"), "a", NOW) == []
    assert [duplicate.write for duplicate in recent.place(order(id="2"), "b", NOW + WINDOW)] == ["a"]
    assert [duplicate.write for duplicate in recent.place(order(id="3"), "c", NOW + WINDOW + 1)] == ["b"]


def test_the_most_particular_severity_wins():
    chosen = {"altered:Observation": "info", "altered": "warning", "*:Observation": "critical"}
    assert severity_of("altered", "Observation", "critical", chosen) == "info"
    assert severity_of("altered", "Task", "critical", chosen) == "warning"
    assert severity_of("unverifiable", "Observation", "warning", chosen) == "critical"
    assert severity_of("not_stored", "Provenance", "critical", {}) == "warning"
