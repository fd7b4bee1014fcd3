"""What the profile learns from replies, what it refuses to learn, and what a check is told of it."""

import msgspec
import pytest

from readback_rules.events import Lag, Profile, Search, SearchForm
from readback_rules.verdicts import lag, profile_words, profiling
from readback_rules.verdicts.profiling import TRUSTED_FOR, Evidence, Lesson

TYPE = "MedicationRequest"
BY_STATUS = Search(SearchForm(filters=("status",)))


class Learner:
    def __init__(self, profile=None):
        self.evidence, self.profile, self.now = Evidence(), profile or Profile(), 0.0

    def learn(self, *lessons, caller="ward"):
        self.profile = self.evidence.learn(self.profile, list(lessons), caller, self.now)

    def vreads(self, shown, about="abc", caller="ward"):
        for name in about:
            self.learn(
                Lesson("has_vread", TYPE, name, shown), Lesson("has_last_updated", TYPE, name, True), caller=caller
            )

    def told(self, caller="ward", resource_type=TYPE):
        return self.evidence.for_caller(self.profile, caller, resource_type, self.now)


@pytest.mark.parametrize(
    ("shown", "about", "learnt"),
    [(True, "a", None), (True, "ab", True), (False, "ab", None), (False, "aaaa", None), (False, "abc", False)],
)
def test_one_reply_or_one_resource_teaches_nothing(shown, about, learnt):
    (learner := Learner()).vreads(shown, about)
    assert learner.profile.has_vread is learnt


def test_the_missing_versions_of_lost_writes_do_not_show_that_the_server_lacks_vread():
    learner = Learner()
    for name in "abcd":
        learner.learn(Lesson("has_vread", TYPE, name, False))
    assert learner.profile == Profile()


def test_a_narrow_credential_does_not_take_away_what_another_has_just_used():
    (learner := Learner()).vreads(True)
    learner.vreads(False, "defg", caller="narrow")
    assert learner.profile.has_vread is True


def test_an_ability_is_lost_and_regained_as_the_server_changes():
    (learner := Learner()).vreads(True)
    learner.now += TRUSTED_FOR
    learner.vreads(False)
    assert learner.profile.has_vread is False
    learner.vreads(True, "d")
    assert (learner.profile.has_vread, learner.told().has_vread) == (False, None)
    learner.vreads(True, "e")
    assert learner.profile.has_vread is True


def test_a_limit_holds_only_for_the_caller_and_type_that_met_it_and_only_for_a_while():
    (learner := Learner()).vreads(False)
    told = learner.told(), learner.told("another"), learner.told(resource_type="Observation")
    assert [profile.has_vread for profile in told] == [False, None, None]
    learner.now += TRUSTED_FOR
    assert (learner.told().has_vread, learner.profile.has_vread) == (None, False)


def test_after_a_restart_each_limit_is_tried_again():
    told = Learner(Profile(has_vread=False, has_history=True, searches={TYPE: BY_STATUS})).told()
    assert (told.has_vread, told.has_history, told.searches[TYPE].is_confirmed) == (None, True, False)


def test_a_form_is_offered_to_its_caller_at_once_and_trusted_after_three_searches():
    learner = Learner()
    learner.learn(Lesson("search", TYPE, "Patient/a", BY_STATUS))
    assert (learner.told().searches[TYPE].is_confirmed, learner.told("another").searches) == (False, {})
    for _ in range(2):
        learner.learn(Lesson("search", TYPE, "Patient/a", BY_STATUS))
    assert (learner.profile.searches, learner.told().searches[TYPE].is_confirmed) == ({TYPE: BY_STATUS}, True)
    for name in "ab":
        learner.learn(Lesson("search", TYPE, f"Patient/{name}", True))
    assert (learner.profile.searches, learner.told().searches) == ({}, {})


def test_one_patient_whom_the_server_refuses_does_not_make_the_type_refused():
    learner = Learner()
    for _ in range(5):
        learner.learn(Lesson("search", TYPE, "Patient/a", Search(refusal=400)))
    assert learner.profile == Profile()


def test_words_that_an_agent_or_a_server_chose_never_reach_the_profile():
    learner = Learner()
    for name in "abc":
        learner.learn(Lesson("search", "AdaQuill", name, Search(refusal=404)), Lesson("fhir_version", "", "", "Ada"))
    assert learner.profile == Profile()
    learner.learn(Lesson("fhir_version", "", "", "4.0.1-ada-quill"))
    assert learner.profile.fhir_version == "4.0.1"


def test_rewrites_are_bounded_and_forgotten_when_they_do_not_recur():
    profile = profiling.after_rewrites(Profile(), ["unit", "time_zone", "Patient/1"], 0)
    assert profiling.after_rewrites(profile, ["unit"], 3600) is profile
    profile = profiling.after_rewrites(profile, ["unit"], 20 * 86400)
    assert list(profiling.after_rewrites(profile, [], 40 * 86400).rewrites) == ["unit"]
    many = ["a" * (number % 50 + 1) + "b" * (number // 50) for number in range(200)]
    assert len(profiling.after_rewrites(Profile(), many, 0).rewrites) == profiling.MAX_REWRITES


def test_a_late_write_resets_only_the_lag():
    profile = Profile(Lag(20, 1, 0), has_vread=True, searches={TYPE: BY_STATUS})
    after = lag.after_a_false_loss(profile, "read", 9, None, 0)
    assert (after.read.writes, after.has_vread, after.searches) == (0, True, profile.searches)


def test_the_time_until_a_recheck_is_not_told_as_the_servers_lag():
    rows = dict(profile_words.rows(lag.after_a_false_loss(Profile(), "search", 79.13, None, 0)))
    assert "found after 79.13 s. It may have been there sooner" in rows["Delay until a search lists it"]
    assert "The count starts again" in rows["Delay until a search lists it"]
    assert rows["Delay until a write can be read"] == "Readback has timed 0 of the 20 writes that it needs."
    assert "some may have been refused" in rows["Searches"]


def test_a_profile_that_was_stored_with_only_its_lag_is_still_read():
    stored = b'{"read": {"writes": 3, "longest": 0.5, "seen_at": 1}, "search": {}, "too_short": null}'
    assert msgspec.json.decode(stored, type=Profile) == Profile(Lag(3, 0.5, 1))
