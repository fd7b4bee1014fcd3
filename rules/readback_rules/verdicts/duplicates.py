"""Whether an order is live twice.

Agents replace an order by placing the new one and then stopping the old one. So equivalent orders are read again after
the settle time, and are duplicates only if both are live then.
"""

from readback_rules.events import Action, Judged
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import SUBJECT_FIELDS, key_of, patient_of
from readback_rules.orders.equivalence import fingerprints
from readback_rules.verdicts import charts, observe, reading
from readback_rules.verdicts.case import Case, Doubt, FindOwner, Judgement, Steps
from readback_rules.verdicts.reading import Absent, Seen
from readback_rules.verdicts.recent import WINDOW, RecentOrder, RecentWrites

STORED = ("confirmed", "altered", "stored_despite_error")


def place(
    recent: RecentWrites,
    action: Action,
    key: str | None,
    judgement: Judgement,
    write: str,
    at: float,
    patient: str | None = None,
) -> list[RecentOrder]:
    """Note what a write did to the record's orders, and return those that are equivalent to the one that it stored.

    `patient` is given if the record names them in another way than the write did.
    """
    if judgement.verdict not in STORED:
        return []
    stored = judgement.stored and for_patient(judgement.stored, patient)
    if key and action != "create":
        recent.change(key, stored)
    return recent.place(stored, write, at) if stored else []


def renamed_patient(judged: Judged) -> str | None:
    return next(iter(judged.detail.patients), None) if judged.detail and "patient" in judged.rewrites else None


def for_patient(order: Resource, patient: str | None) -> Resource:
    """Return an order that is known to be a patient's with their id, where the record has only their number."""
    name = next((name for name in SUBJECT_FIELDS if name in order), None)
    return order | {name: {"reference": patient}} if patient and name and patient_of(order) is None else order


def live_duplicates(
    case: Case, stored: Resource, duplicates: list[RecentOrder], recent: RecentWrites
) -> Steps[tuple[list[RecentOrder], bool]]:
    """Return the duplicates that may be live beside the stored order, and whether reads confirmed all of that."""
    prints = set(fingerprints(for_patient(stored, case.patient)))
    is_confirmed = yield from _is_live(case, key_of(stored), prints, recent)
    if is_confirmed is False:
        return [], False
    live = []
    for duplicate in duplicates:
        is_live = yield from _is_live(case, duplicate.key, prints, recent)
        if is_live is not False:
            live.append(duplicate)
            is_confirmed = is_confirmed and is_live
    return live, bool(is_confirmed)


def unknown_duplicates(case: Case, stored: Resource) -> Steps[list[str]]:
    """Search the chart for earlier duplicates of a live order that no write through this sidecar has made."""
    prints, duplicates = set(fingerprints(stored)), []
    try:
        hits = (yield from reading.as_far_as_listed(charts.chart(case, stored)))[0] if prints else []
    except Doubt:
        return []
    equivalents = {key_of(hit.resource): hit.resource for hit in hits if is_among(hit.resource, prints)}
    if key_of(stored) not in equivalents:
        return []
    for key, equivalent in equivalents.items():
        written, own = (reading.last_updated(one) or case.sent_at for one in (equivalent, stored))
        # Only the later order's sidecar pages.
        is_before = own - WINDOW < written and (written, key) < (own, key_of(stored))
        if is_before and not (yield FindOwner(key)):
            duplicates.append(key)
    return duplicates


def _is_live(case: Case, key: str, prints: set[bytes], recent: RecentWrites) -> Steps[bool | None]:
    """Whether a resource still holds the order, or None if it cannot be read."""
    if not recent.may_hold(key, prints):
        return False
    resource_type, _, resource_id = key.partition("/")
    try:
        seen = yield from reading.read(case, resource_type, resource_id)
        if isinstance(seen, Seen) and not is_among(for_patient(seen.resource, case.patient), prints):
            seen = yield from observe.confirmed(case, seen)  # The stop that it shows may be only in a cache.
    except Doubt:
        return None
    return not isinstance(seen, Absent) and is_among(for_patient(seen.resource, case.patient), prints)


def is_among(resource: Resource, prints: set[bytes]) -> bool:
    return not prints.isdisjoint(fingerprints(resource))
