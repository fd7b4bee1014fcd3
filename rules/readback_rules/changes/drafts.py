"""At some sites every new order lands as a draft for signing. There, that is a rewrite and no difference."""

from readback_rules.changes.compare import Comparison
from readback_rules.changes.rewrites.ruling import RewriteKind
from readback_rules.events import Difference
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.types import ORDERS

REWRITE: RewriteKind = "draft"
ADVICE = " If every order waits for a signature at this site, set orders_land_as_drafts."
_ORDERING = ("order", "original-order", "reflex-order", "filler-order", "instance-order")
# For each element, the values with which an order is in force, and those with which it waits.
_ELEMENTS = {"status": (("active",), ("draft",)), "intent": (_ORDERING, ("proposal", "plan"))}


def is_draft(resource: Resource) -> bool:
    is_waiting = any(resource.get(name) in waiting for name, (_, waiting) in _ELEMENTS.items())
    return is_waiting and resource.get("resourceType") in ORDERS and resource.get("status") in ("active", "draft")


def is_drafting(difference: Difference) -> bool:
    in_force, waiting = _ELEMENTS.get(difference.path, ((), ()))
    return difference.sent in in_force and difference.stored in waiting


def excused(found: Comparison, stored: Resource) -> Comparison:
    """Take out of a comparison that an order was stored as a draft."""
    left = [one for one in found.differences if not is_drafting(one)]
    if len(left) == len(found.differences) or not is_draft(stored):
        return found
    return found._replace(differences=left, rewrites=tuple(sorted((*found.rewrites, REWRITE))))


def as_meant(stored: Resource) -> Resource:
    return stored | {
        name: in_force[0] for name, (in_force, waiting) in _ELEMENTS.items() if stored.get(name) in waiting
    }
