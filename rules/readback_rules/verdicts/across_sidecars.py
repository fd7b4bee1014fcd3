"""What only shows when several sidecars' writes for one patient stand side by side. They may come in any order."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from readback_rules.changes.elements import WITHDRAWN
from readback_rules.events import Entry, Judged
from readback_rules.fhir import bodies
from readback_rules.fhir.resources import meanings, what_is_ordered
from readback_rules.orders.equivalence import conflict, fingerprints
from readback_rules.verdicts.duplicates import STORED
from readback_rules.verdicts.recent import MAX_DUPLICATES, WINDOW


class Stored(NamedTuple):
    """What a write left in the record."""

    at: float
    write: str
    origin: str
    key: str
    is_create: bool
    was_told: bool
    is_withdrawn: bool
    prints: frozenset[bytes]
    codes: frozenset[str] | None  # if it has several


def stored(entry: Entry) -> Stored | None:
    event = entry.event
    if not isinstance(event, Judged) or event.verdict not in STORED or not (event.detail and event.detail.resource_id):
        return None
    held = next(iter(bodies.dicts(bodies.load(event.body))), {}) if event.body else {}
    prints = frozenset(fingerprints(held) if held else ())
    return Stored(
        at=entry.time - event.seconds,
        write=event.subject,
        origin=entry.origin,
        key=f"{event.resource_type}/{event.detail.resource_id}",
        is_create=event.action == "create",
        was_told=event.told == "success",
        is_withdrawn=event.action == "delete" or held.get("status") in WITHDRAWN,
        prints=prints,
        codes=meanings(what_is_ordered(held)) if len(prints) > 1 else None,
    )


def found(entry: Entry, key: str) -> Stored:
    """As if the create whose search has found this resource had made it."""
    return Stored(entry.time, entry.event.subject, entry.origin, key, True, False, False, frozenset(), None)


def rival(own: Stored, others: Iterable[Stored]) -> Stored | None:
    """Another sidecar's create that is credited with the same resource. One of the two found the other's."""
    rivals = (one for one in others if one.key == own.key and one.is_create and one.origin != own.origin)
    return next(rivals, None) if own.is_create else None


def copies(own: Stored, others: Collection[Stored]) -> list[Stored]:
    """A write for each resource that holds this order, as far as writes tell, the oldest first."""
    alike = [
        one
        for one in others
        if not own.prints.isdisjoint(one.prints)
        and abs(one.at - own.at) <= WINDOW
        and not (one.codes and own.codes and conflict(one.codes, own.codes))
    ]
    if len(alike) < 2:
        return alike
    latest = {one.key: one for one in sorted(others)}
    live = [one for one in alike if not own.prints.isdisjoint(latest[one.key].prints)]
    found = sorted({one.key: one for one in sorted(live, reverse=True)}.values())
    del found[1:-MAX_DUPLICATES]  # the first names the finding, and the latest are likeliest to be live
    return found if not own.prints.isdisjoint(latest.get(own.key, own).prints) else []


def is_one_left(keys: Collection[str], writes: Iterable[Stored]) -> bool:
    latest = {one.key: one for one in sorted(writes)}
    return sum(key not in latest or not latest[key].is_withdrawn for key in keys) < 2 <= len(keys)
