"""Follow-up reads for a create, plain or conditional."""

from msgspec.structs import replace

from readback_rules.verdicts import charts, decide, matching, reading
from readback_rules.verdicts.case import Case, Doubt, Holds, Observation, Steps
from readback_rules.verdicts.reading import Absent, Age, NoRoute, Refused, Seen


def observe(case: Case, settled: bool) -> Steps[Observation]:
    write, answer = case.write, case.answer
    matched = case.already_attributed or (write.condition is not None and answer.status == 200)
    if answer.resource_id is None:
        if matched and (match := _only((yield from _matches(case)))):
            return (yield from _unchanged(case, match))
        observation = yield from charts.observe_by_search(case, settled)
        if observation.holds is Holds.NOTHING_NEW and write.condition and answer.accepted and settled and not matched:
            return (yield from _matched_after_all(case)) or observation
        return observation

    if matched or write.condition:  # some servers answer 201 to a condition that matched
        seen = yield from reading.read(case, write.resource_type, answer.resource_id)
        if not isinstance(seen, Absent) and (matched or seen.age is Age.OLDER):
            return (yield from _unchanged(case, seen))

    observation = yield from decide.by_id(case, answer.resource_id, settled)
    if observation.holds is Holds.NOTHING_NEW and settled:
        return (yield from _under_another_id(case)) or observation
    return observation


def _unchanged(case: Case, match: Seen) -> Steps[Observation]:
    return Observation(
        Holds.NO_CHANGE_LAWFULLY, match.resource, (yield from matching.differences(case, match.resource))
    )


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
    sent = case.write.resource or {}
    match = _only([hit for hit in hits if hit.is_dated_before and charts.is_same_order(case, sent, hit.resource)])
    return (yield from _unchanged(case, match)) if match else None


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
