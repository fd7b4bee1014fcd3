"""What a hub concludes from several sidecars' writes, and from a sidecar that is gone."""

from readback_rules.events import Head, Intended, Replied, ReplyDetail
from readback_rules.verdicts import across_sidecars
from readback_rules.verdicts.lost_sidecars import is_gap_lost, presumed_verdict

FIRST = across_sidecars.Stored(1, "w1", "a", "MedicationRequest/1", True, True, False, frozenset([b"order"]), None)
SECOND = FIRST._replace(at=2, write="w2", origin="b", key="MedicationRequest/2")


def test_equivalent_orders_are_duplicates_until_one_is_withdrawn():
    stop = FIRST._replace(at=3, write="w3", is_create=False, is_withdrawn=True, prints=frozenset())
    assert across_sidecars.duplicates_of(SECOND, [SECOND, FIRST]) == [FIRST, SECOND]
    assert across_sidecars.duplicates_of(SECOND, [SECOND, FIRST, stop]) == [SECOND]
    assert not across_sidecars.is_one_left([FIRST.key, SECOND.key], [FIRST, SECOND])
    assert across_sidecars.is_one_left([FIRST.key, SECOND.key], [FIRST, SECOND, stop])


def test_of_two_creates_with_one_resource_the_unacknowledged_one_gives_it_up_first():
    failed = SECOND._replace(key=FIRST.key, was_told=False)
    assert across_sidecars.competing_create(FIRST, [FIRST, failed]) == failed
    assert across_sidecars.least_likely_first(FIRST, failed) == [(failed, FIRST), (FIRST, failed)]


def test_only_a_sidecar_that_could_tell_rules_out_a_duplicate():
    def left(reply):
        return across_sidecars.not_ruled_out([FIRST, SECOND], reply)

    assert left(None) == left(Replied(subject="q", is_sure=False)) == [FIRST, SECOND]
    assert left(Replied(subject="q", is_sure=True)) == []
    assert left(Replied(subject="q", is_sure=False, detail=ReplyDetail(resources=(FIRST.key,)))) == [FIRST]


def test_a_gap_is_given_up_only_if_its_events_can_never_arrive():
    end = Head(9, "")
    assert is_gap_lost(end, 5, None, is_retired=True)
    assert is_gap_lost(end, 5, end, is_retired=False)
    assert not is_gap_lost(end, 5, Head(8, ""), is_retired=False)
    assert not is_gap_lost(end, 9, end, is_retired=True)


def test_the_unchecked_write_of_a_lost_sidecar_is_presumed_unverifiable():
    write = Intended(subject="w1", action="create", resource_type="MedicationRequest", agent="a", agent_version="1")
    verdict = presumed_verdict(write, age=-1)
    assert (verdict.verdict, verdict.presumed, verdict.seconds) == ("unverifiable", True, 0)
