"""Compares one patient's writes from several sidecars, which may reach the hub in any order."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from readback_rules.changes.elements import WITHDRAWN
from readback_rules.events import Entry, Judged, Replied
from readback_rules.fhir import bodies
from readback_rules.fhir.resources import meanings, what_is_ordered
from readback_rules.orders.equivalence import conflict, fingerprints
from readback_rules.verdicts.duplicates import STORED, for_patient, renamed_patient
from readback_rules.verdicts.recent import MAX_DUPLICATES, WINDOW


class Stored(NamedTuple):
    """What a write left in the record."""

    at: float
    write: str
    origin: str
    key: str  # Type/id
    is_create: bool
    was_told: bool  # that it succeeded
    is_withdrawn: bool
    prints: frozenset[bytes]  # equivalent orders have a fingerprint in common
    codes: frozenset[str] | None  # only if it has several fingerprints


def stored(entry: Entry) -> Stored | None:
    """Return what a verdict says was stored, or None if nothing was."""
    event = entry.event
    if not isinstance(event, Judged) or event.verdict not in STORED or not (event.detail and event.detail.resource_id):
        return None
    resource = next(iter(bodies.dicts(bodies.load(event.body))), {}) if event.body else {}
    resource = for_patient(resource, renamed_patient(event))
    prints = frozenset(fingerprints(resource) if resource else ())
    return Stored(
        at=entry.time - event.seconds,
        write=event.subject,
        origin=entry.origin,
        key=f"{event.resource_type}/{event.detail.resource_id}",
        is_create=event.action == "create",
        was_told=event.told == "success",
        is_withdrawn=event.action == "delete" or resource.get("status") in WITHDRAWN,
        prints=prints,
        codes=meanings(what_is_ordered(resource)) if len(prints) > 1 else None,
    )


def found(entry: Entry, key: str) -> Stored:
    """Return a resource that a failed create's search has found, as if that create had made it."""
    return Stored(entry.time, entry.event.subject, entry.origin, key, True, False, False, frozenset(), None)


def competing_create(own: Stored, others: Iterable[Stored]) -> Stored | None:
    """Return another sidecar's create to which the same resource is attributed. Only one of them made it."""
    competing = (one for one in others if one.key == own.key and one.is_create and one.origin != own.origin)
    return next(competing, None) if own.is_create else None


def least_likely_first(own: Stored, other: Stored) -> list[tuple[Stored, Stored]]:
    """Pair each of two competing creates with the other. The one that was not acknowledged, or is older, leads."""
    first, second = sorted((own, other), key=lambda one: (one.was_told, one.at))
    return [(first, second), (second, first)]


def not_ruled_out(duplicates: list[Stored], reply: Replied | None) -> list[Stored]:
    """Return the duplicates that a sidecar found still live. If it could not tell, all count, so none is missed."""
    if not reply or not (reply.is_sure or reply.detail):
        return duplicates
    return [one for one in duplicates if reply.detail and one.key in reply.detail.resources]


def duplicates_of(own: Stored, others: Collection[Stored]) -> list[Stored]:
    """Return a write for each resource that still holds this order, as far as the writes show, oldest first."""
    equivalent = [
        one
        for one in others
        if not own.prints.isdisjoint(one.prints)
        and abs(one.at - own.at) <= WINDOW
        and not (one.codes and own.codes and conflict(one.codes, own.codes))
    ]
    if len(equivalent) < 2:
        return equivalent
    latest = {one.key: one for one in sorted(others)}
    live = [one for one in equivalent if not own.prints.isdisjoint(latest[one.key].prints)]
    found = sorted({one.key: one for one in sorted(live, reverse=True)}.values())
    del found[1:-MAX_DUPLICATES]  # keep the first, which gives the finding its id, and the newest
    return found if not own.prints.isdisjoint(latest.get(own.key, own).prints) else []


def is_one_left(keys: Collection[str], writes: Iterable[Stored]) -> bool:
    """Whether the writes have withdrawn all of these duplicates, or all but one."""
    latest = {one.key: one for one in sorted(writes)}
    live = [key for key in keys if key not in latest or not latest[key].is_withdrawn]
    return len(keys) > 1 and len(live) <= 1
