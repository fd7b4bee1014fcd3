"""Follow-up reads for a create, plain or conditional."""

import contextlib
from urllib.parse import parse_qsl

from msgspec.structs import replace

from readback_rules.fhir import searching
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of
from readback_rules.verdicts import charts, decide, matching, reading
from readback_rules.verdicts.case import Case, Doubt, Holds, Observation, Steps
from readback_rules.verdicts.reading import GREY_ZONE, Absent, NoRoute, Refused, Seen, last_updated

_MAX_DRIFT = 120.0  # seconds by which the clock of a server's database may be behind its Date header
_ZONE_STEP, _MAX_ZONE_ERROR = 900, 14 * 3600  # A server that mistakes its time zone is off by quarters of an hour.


def observe(case: Case, settled: bool) -> Steps[Observation]:
    write, answer = case.write, case.answer
    matched = write.condition is not None and (answer.status == 200 or case.already_attributed)
    if answer.resource_id is None:
        if matched and (match := _only((yield from _matches(case)))):
            return (yield from _unchanged(case, match.resource))
        observation = yield from charts.observe_by_search(case, settled)
        if observation.holds is Holds.NOTHING_NEW and write.condition and answer.accepted and settled and not matched:
            return (yield from _matched_after_all(case)) or observation
        return observation

    if matched or case.already_attributed:  # If it is dated after the request, the server may have reused a lost id.
        seen = yield from reading.read(case, write.resource_type, answer.resource_id)
        if isinstance(seen, Seen) and (matched or seen.since is None or seen.is_dated_before):
            return (yield from _unchanged(case, seen.resource))
    observation = yield from decide.by_id(case, answer.resource_id, settled)
    if observation.stored and _was_there_before(case, observation):
        now = yield from reading.read(case, write.resource_type, answer.resource_id)
        return (yield from _unchanged(case, observation.stored if isinstance(now, Absent) else now.resource))
    if observation.holds is Holds.NOTHING_NEW and settled:
        return (yield from _under_another_id(case)) or observation
    return observation


def _was_there_before(case: Case, found: Observation) -> bool:
    """Whether the resource that the answer names is older than the write, rather than misdated."""
    if found.since is None:
        return False
    age, sent_id = -found.since, (case.write.resource or {}).get("id")
    if case.write.condition or case.answer.status == 200 or sent_id == (found.stored or {}).get("id"):
        return age > GREY_ZONE
    is_wrong_zone = age < _MAX_ZONE_ERROR and abs((age + _ZONE_STEP / 2) % _ZONE_STEP - _ZONE_STEP / 2) < GREY_ZONE
    return age > _MAX_DRIFT and not is_wrong_zone


def ignored_matches(case: Case, stored: Resource) -> Steps[list[Resource]]:
    """Return the earlier resources that meet a create's condition, so that the server should have made no other."""
    if not case.write.condition:
        return []
    try:
        hits = [hit.resource for hit in (yield from reading.as_far_as_listed(_matches(case)))[0]]
    except Doubt:
        return []
    own = last_updated(stored) or 0, key_of(stored)
    earlier = [
        hit for hit in hits if key_of(hit) != own[1] and (not own[0] or (last_updated(hit) or 0, key_of(hit)) < own)
    ]
    return [hit for hit in earlier if _meets_the_condition(case, hit)]


def _meets_the_condition(case: Case, hit: Resource) -> bool:
    """Servers ignore the search parameters that they do not know, so a hit alone shows little."""
    with contextlib.suppress(searching.UnsupportedParameter):
        return searching.matches(hit, parse_qsl(case.write.condition or ""))
    return charts.is_same_order(case, case.write.resource or {}, hit)


def _unchanged(case: Case, match: Resource) -> Steps[Observation]:
    return Observation(Holds.NO_CHANGE_LAWFULLY, match, (yield from matching.differences(case, match)))


def _matches(case: Case) -> Steps[list[Seen]]:
    return (yield from reading.search(case, case.write.resource_type, reading.as_sent(case.write.condition or "")))


def _only(hits: list[Seen]) -> Seen | None:
    if len(hits) > 1:
        raise Doubt("the server's answer gives no id, and the request's search finds several entries")
    return hits[0] if hits else None


def _matched_after_all(case: Case) -> Steps[Observation | None]:
    """Some servers answer 201 to a condition that matched. A match that came later is another write's."""
    try:
        hits = yield from _matches(case)
    except Refused:
        return None
    match = _only([hit for hit in hits if hit.is_dated_before and _meets_the_condition(case, hit.resource)])
    return (yield from _unchanged(case, match.resource)) if match else None


def _under_another_id(case: Case) -> Steps[Observation | None]:
    """Calling an order lost invites a second one, so rule out that the answer merely named the wrong id."""
    try:
        observation = yield from charts.observe_by_search(case, settled=True)
    except NoRoute:
        raise
    except Doubt:
        return None
    note = "the record holds it, but not under the id that the server gave"
    return replace(observation, note=note) if observation.holds is Holds.WHAT_WAS_SENT else None
