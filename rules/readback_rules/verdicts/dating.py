"""Tells the age of a resource from its own content, for servers that give no `lastUpdated`.

A writer chooses these dates, so they can show that a resource is old, but never that it is new.
"""

from math import inf

from readback_rules.changes.elements import ENDED
from readback_rules.fhir.bodies import Resource, text
from readback_rules.fhir.searching import span
from readback_rules.fhir.types import ORDERS
from readback_rules.fhir.values import timestamp

# The elements that say when a resource was written, from STU3 to R5. None of them says when care is given.
_WRITTEN = ("authoredOn", "authored", "dateTime", "dateWritten", "recordedDate", "assertedDate", "dateAsserted",
            "recorded", "created", "issued", "sent", "date")  # fmt: skip
_ANY_ZONE = 14 * 3600  # A date may lack its zone, or have the wrong one.
_TOO_SOON_TO_END = 600.0


def written_by(resource: Resource) -> float | None:
    """Return the latest moment at which a resource may have been written, going by its own dates."""
    return max((end + _ANY_ZONE for _, end in _dates(resource)), default=None)


def made_at(order: Resource, is_first_version: bool) -> float | None:
    """Return when an EHR made an order, by its own clock. It may give the time of writing only to the minute."""
    authored, updated = timestamp(text(order, "authoredOn")), timestamp(text(order, "meta", "lastUpdated"))
    if authored is None:
        return updated if is_first_version else None
    return min(authored + (0 if authored % 60 else 59), updated or inf)


def has_a_date_of(resource: Resource, sent: Resource) -> bool:
    """Whether a resource's date may be the one that was sent. An agent may give any date to a new order."""
    return any(
        start - _ANY_ZONE <= sent_end and sent_start <= end + _ANY_ZONE
        for start, end in _dates(resource)
        for sent_start, sent_end in _dates(sent)
    )


def is_older(resource: Resource, sent: Resource, sent_at: float, read_after: float) -> bool:
    """Whether a resource was in the record before `sent` was sent. It was read `read_after` seconds later."""
    if (written := written_by(resource)) is not None:
        return written < sent_at and not has_a_date_of(resource, sent)
    has_ended = resource.get("resourceType") in ORDERS and resource.get("status") in ENDED
    return has_ended and sent.get("status") not in ENDED and read_after < _TOO_SOON_TO_END


def _dates(resource: Resource) -> list[tuple[float, float]]:
    return [found for name in _WRITTEN if isinstance(date := resource.get(name), str) and (found := span(date))]
