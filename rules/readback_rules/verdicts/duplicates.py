"""Whether an order is live twice.

Agents replace an order by placing the new one and then stopping the old, so twins are looked at again after the
settle time, and count only if both are live then.
"""

from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.orders import fingerprints
from readback_rules.fhir.resources import key_of
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Case, Doubt, Judgement, Steps
from readback_rules.verdicts.reading import Absent
from readback_rules.verdicts.recent import Order, Recent

STORED = ("confirmed", "altered", "stored_despite_error")


def place(recent: Recent, judgement: Judgement, write: str, at: float) -> list[Order]:
    """Note the order that a write put in the record, if it did, and give its twins."""
    if judgement.stored is None or judgement.verdict not in STORED:
        return []
    return recent.place(judgement.stored, write, at)


def live_twin(case: Case, stored: Resource, twins: list[Order]) -> Steps[tuple[Order, bool] | None]:
    """The first twin that is live beside the stored order, and whether reads bore that out."""
    prints = set(fingerprints(stored))
    own = yield from _is_live(case, key_of(stored), prints)
    if own is not False:
        for twin in twins:
            if (other := (yield from _is_live(case, twin.key, prints))) is not False:
                return twin, bool(own and other)
    return None


def _is_live(case: Case, key: str, prints: set[bytes]) -> Steps[bool | None]:
    resource_type, _, resource_id = key.partition("/")
    try:
        seen = yield from reading.read(case, resource_type, resource_id)
    except Doubt:
        return None
    return not isinstance(seen, Absent) and not prints.isdisjoint(fingerprints(seen.resource))
