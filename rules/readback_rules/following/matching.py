"""Finds the resource that the EHR made of a suggestion or a tool call, which gave no id: by patient, code and time."""

from collections.abc import Sequence

from msgspec import Struct

from readback_rules.fhir.bodies import Resource, text
from readback_rules.fhir.resources import key_of, version_of
from readback_rules.fhir.values import timestamp
from readback_rules.following import edits
from readback_rules.following.observing import Chart
from readback_rules.following.order import FollowedOrder
from readback_rules.orders import identity
from readback_rules.verdicts.reading import GREY_ZONE


class Ambiguous(Struct, frozen=True):
    reason: str


def match(orders: Sequence[FollowedOrder], chart: Chart) -> dict[str, Resource | Ambiguous]:
    """Return the resource of each order that has one, by the order's id. `orders` are those that have none yet."""
    written = {write.key for write in chart.agent_writes or () if write.action == "create"}
    free = [hit for key, hit in chart.listed.items() if key not in chart.taken and key not in written]
    fitting = {order.id: [hit for hit in free if _fits(order, hit, chart)] for order in orders}
    found: dict[str, Resource | Ambiguous] = {}
    for order, hits in fitting.items():
        if len(hits) > 1:
            found[order] = Ambiguous(f"several orders could be this one: {', '.join(map(key_of, hits))}")
        elif hits and sum(hits[0] in others for others in fitting.values()) > 1:
            found[order] = Ambiguous(f"{key_of(hits[0])} could be this one, or another of the agent's")
        elif hits:
            found[order] = hits[0]
    return found


def _fits(order: FollowedOrder, hit: Resource, chart: Chart) -> bool:
    made = timestamp(text(hit, "authoredOn")) or (chart.time_of(hit) if version_of(hit) in (None, "1") else None)
    is_new = made is not None and made >= order.first.at - GREY_ZONE
    return is_new and bool(edits.is_same_thing(identity.name(order.meant), identity.name(hit)))
