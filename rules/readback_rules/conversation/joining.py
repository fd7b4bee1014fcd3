"""Joins calls to writes, by content and time."""

from collections.abc import Iterable
from typing import NamedTuple

from readback_rules.conversation.calls import RequestedWrite
from readback_rules.conversation.matching import Match, Matcher
from readback_rules.conversation.run_history import Record, Sent, Step

# The least match, and whether the write came before the result. One that came after it, from a harness that queues,
# is taken once no call in its own time wants it.
_ROUNDS = ((Match.LIKELY, True), (Match.LIKELY, False), (Match.ALTERED, True))


class Join(NamedTuple):
    step: Step
    requested: RequestedWrite
    writes: list[Sent]  # several, if the harness tried again, or if it cannot be told which
    match: Match = Match.NONE
    is_shared: bool = False  # other calls have as good a title to them
    is_guessed: bool = False  # paired with a write of several that fit, or left beside one that no call explains


def join(steps: list[Step], record: Record, matcher: Matcher) -> list[Join]:
    """Of the calls that have a result."""
    joins = [Join(step, requested, []) for step in steps if step.reported for requested in step.requested_writes]
    running, taken = [step for step in steps if not step.reported], set[Sent]()
    for least, in_time in _ROUNDS:
        free = [sent for sent in record.writes if sent not in taken]
        rows = {place: _row(one, free, least, in_time, matcher) for place, one in enumerate(joins) if not one.writes}
        for writes, places in _groups(rows).items():
            pairing = _paired(joins, places, writes)
            for place in places:
                step, own = joins[place].step, [pairing[place]] if pairing else list(writes)
                rivals = [one for one in running if step.since is not None and (one.since or 0) >= step.since]
                rivals += record.rivals if not all(sent.is_ours for sent in own) else []
                joins[place] = joins[place]._replace(
                    writes=own,
                    match=max(rows[place].values()),
                    is_shared=(len(places) > 1 and not pairing) or _is_contested(own, rivals, matcher),
                    is_guessed=len(places) > 1 and len({sent.is_stored for sent in writes}) > 1,
                )
            taken.update(writes)
    strays = [sent for sent in record.writes if sent.is_stored and sent not in taken]
    return [one if one.writes else one._replace(is_guessed=_has_stray(one, strays)) for one in joins]


def _row(one: Join, writes: list[Sent], least: Match, in_time: bool, matcher: Matcher) -> dict[Sent, Match]:
    matches = ((sent, matcher.of_write(one.requested, sent)) for sent in writes if _fits(one.step, sent, in_time))
    return {sent: found for sent, found in matches if found >= least}


def _groups(rows: dict[int, dict[Sent, Match]]) -> dict[tuple[Sent, ...], list[int]]:
    """The calls that want the same writes. A write that is exactly one call's is no other's."""
    exact = {sent for row in rows.values() for sent, found in row.items() if found is Match.EXACT}
    groups: dict[tuple[Sent, ...], list[int]] = {}
    for place, row in rows.items():
        if row:
            least = min(max(row.values()), Match.SURE)
            best = (
                sent for sent, found in row.items() if found is Match.EXACT or (found >= least and sent not in exact)
            )
            groups.setdefault(tuple(best) or tuple(row), []).append(place)
    return groups


def _paired(joins: list[Join], places: list[int], writes: tuple[Sent, ...]) -> dict[int, Sent]:
    """Parallel calls may be sent in any order, so a failure that was reported goes with a write that failed."""
    if len(places) != len(writes):
        return {}
    calls = sorted(places, key=lambda place: joins[place].step.reported == "error")
    return dict(zip(calls, sorted(writes, key=lambda sent: sent.is_lost), strict=True))


def _fits(step: Step, sent: Sent, in_time: bool) -> bool:
    if step.since is not None and sent.at < step.since:
        return False
    return step.until is None or sent.at <= step.until or (not in_time and step.reported != "error")


def _has_stray(one: Join, strays: list[Sent]) -> bool:
    patient = one.requested.patient if one.requested.is_patient_sure else None
    return any(_fits(one.step, sent, False) and patient in (None, sent.patient) for sent in strays)


def _is_contested(writes: list[Sent], rivals: Iterable[Step], matcher: Matcher) -> bool:
    return any(
        _fits(rival, sent, True) and matcher.of_write(requested, sent) >= Match.LIKELY
        for rival in rivals
        for sent in writes
        for requested in rival.requested_writes
    )
