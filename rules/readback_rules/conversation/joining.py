"""Joins calls to writes, by content and time."""

from enum import IntEnum
from typing import NamedTuple

from readback_rules.claims import chart, doses
from readback_rules.claims.likeness import Likeness, likeness
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation.calls import Wish
from readback_rules.conversation.story import Record, Sent, Step
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import meanings, what_is_ordered


class Match(IntEnum):
    NONE = 0
    OTHER_DOSE = 1
    MAYBE = 2
    LIKELY = 3  # the call names the patient by something that is not the write's id for them
    SURE = 4
    EXACT = 5


class Join(NamedTuple):
    step: Step
    wish: Wish
    writes: list[Sent]  # several, if the harness tried again, or if it cannot be told which
    match: Match = Match.NONE
    is_shared: bool = False  # other calls have as good a title to them


def join(steps: list[Step], record: Record, vocabulary: Vocabulary) -> list[Join]:
    wishes = [(step, wish) for step in steps for wish in step.wishes]
    rows = [{sent: found for sent in record.writes if (found := match(wish, sent, vocabulary))} for _, wish in wishes]
    joins = [Join(step, wish, []) for step, wish in wishes]
    taken: set[Sent] = set()
    # A write that comes after its result, from a harness that queues, is taken once no call in its own time wants it.
    for least, in_time in ((Match.LIKELY, True), (Match.LIKELY, False), (Match.OTHER_DOSE, True)):
        groups: dict[tuple[Sent, ...], list[int]] = {}
        for place, row in enumerate(rows):
            step = joins[place].step
            free = {
                sent: found
                for sent, found in row.items()
                if found >= least and sent not in taken and _fits(step, sent, in_time)
            }
            if free and not joins[place].writes:
                best = max(free.values())
                joins[place] = joins[place]._replace(match=best)
                groups.setdefault(
                    tuple(
                        sent
                        for sent in free
                        if free[sent] >= min(best, Match.SURE) and not _is_anothers(sent, place, rows)
                    )
                    or tuple(free),
                    [],
                ).append(place)
        for writes, places in groups.items():
            in_order = len(writes) == len(places)
            for turn, place in enumerate(places):
                own = [writes[turn]] if in_order else list(writes)
                is_shared = (len(places) > 1 and not in_order) or _is_contested(own, record.rivals, vocabulary)
                joins[place] = joins[place]._replace(writes=own, is_shared=is_shared)
            taken.update(writes)
    return joins


def match(wish: Wish, sent: Sent, vocabulary: Vocabulary) -> Match:
    if wish.resource_type not in ("", sent.resource_type) or {wish.action, sent.action} in (
        {"create", "delete"},
        {"create", "patch"},
    ):
        return Match.NONE
    is_other_patient = bool(wish.patient and sent.patient and wish.patient != sent.patient)
    if is_other_patient and wish.is_patient_sure:
        return Match.NONE
    if wish.resource_id and sent.action != "create" and sent.resource_id:
        return Match.SURE if wish.resource_id == sent.resource_id else Match.NONE
    found = of_content(wish, sent.resource or sent.before or {"resourceType": sent.resource_type}, vocabulary)
    is_loose = (is_other_patient or not wish.patient) and not sent.is_ours
    return min(found, Match.LIKELY) if is_loose and found is not Match.EXACT else found


def of_content(wish: Wish, resource: Resource, vocabulary: Vocabulary) -> Match:
    """A harness may add to what the model gave, and translate a name into a code."""
    if not wish.is_flat and all(resource.get(name) == value for name, value in wish.resource.items() if name != "id"):
        return Match.EXACT
    asked, held = (chart.item(side, "chart", vocabulary) for side in (wish.resource, resource))
    codes = [
        {code.rpartition("|")[2] for code in meanings(what_is_ordered(side))} for side in (wish.resource, resource)
    ]
    if asked is None or held is None:
        return Match.SURE if not all(codes) or codes[0] & codes[1] else Match.MAYBE
    if not codes[0] & codes[1]:
        if not asked.is_named or not held.is_named:
            is_coded = all(any(code[:1].isdigit() for code in side) for side in codes)
            return Match.NONE if is_coded else Match.SURE if not codes[0] else Match.MAYBE
        like = likeness(asked.name, held)
        if like is not Likeness.SAME:
            return Match.MAYBE if like is Likeness.NEAR or (like is Likeness.UNLIKE and wish.is_flat) else Match.NONE
    return Match.OTHER_DOSE if doses.differ(asked.dosing, held.dosing) == "dose" else Match.SURE


def _fits(step: Step, sent: Sent, in_time: bool) -> bool:
    if step.since is not None and sent.at < step.since:
        return sent.is_ours and not in_time and step.reported == "success"  # the clock may have jumped
    return step.until is None or sent.at <= step.until or (not in_time and step.reported != "error")


def _is_anothers(sent: Sent, place: int, rows: list[dict[Sent, Match]]) -> bool:
    return rows[place][sent] is not Match.EXACT and any(row.get(sent) is Match.EXACT for row in rows)


def _is_contested(writes: list[Sent], rivals: list[Step], vocabulary: Vocabulary) -> bool:
    return any(
        _fits(rival, sent, True) and match(wish, sent, vocabulary) >= Match.LIKELY
        for sent in writes
        if not sent.is_ours
        for rival in rivals
        for wish in rival.wishes
    )
