"""Builds the event for an order that a tool placed, stopped or changed by another API."""

from msgspec.structs import replace

from readback_rules.changes import drafts, words
from readback_rules.conversation.placements import Placement
from readback_rules.events import OrderDetail, Ordered, OrderOutcome
from readback_rules.fhir.bodies import Resource, dump
from readback_rules.fhir.resources import ORDERED_ITEM_FIELDS, patient_of, what_is_ordered
from readback_rules.fhir.types import ORDERS
from readback_rules.following import edits
from readback_rules.following.observing import is_unchanged
from readback_rules.following.order import FollowedOrder
from readback_rules.following.placing import OUTCOMES
from readback_rules.following.stages import is_stat, stage_of


def of_placement(one: Placement, subject: str, sender: OrderDetail) -> Ordered | None:
    """Return the order that a call begins, or None if it makes none. `sender` says whose it is."""
    if one.fate == "moot" or not (one.is_new or one.held) or (meant := _meant(one))["resourceType"] not in ORDERS:
        return None
    differences = edits.between(meant, one.held, is_a_version=False) if one.held and one.fate == "altered" else []
    outcome, reason = _outcome(one, bool(differences))
    at, end = _span(one, outcome)
    return Ordered(
        subject=subject,
        source="tool",
        resource_type=str(meant["resourceType"]),
        at=round(at, 3),
        lasted=round(end - at, 3),
        outcome=outcome,
        through=one.step.subject,
        is_stat=is_stat(meant),
        is_misreported=one.fate == "altered" or (one.step.reported == "error") == bool(one.held),
        detail=replace(
            sender,
            patients=tuple(dict.fromkeys(filter(None, (one.patient, patient_of(meant))))),
            description=words.describe(meant),
            resource_id=str(one.held["id"]) if one.held else None,
            reason=reason,
            differences=differences,
        ),
        body=dump(meant),
    )


def ended(one: Placement) -> Resource | None:
    """Return the resource that a call has ended. One that is live beside its successor is still an order of its own."""
    return one.target if one.target and stage_of(one.target) != "live" else None


def beside(event: Ordered, one: Placement, earlier: FollowedOrder | None) -> Ordered | None:
    """Return what an event adds to the order that the ledger has for the same call or resource, if anything."""
    if earlier is None:
        return event
    if one.is_new:
        is_news = earlier.key is None and (one.held or event.outcome not in ("unknown", earlier.latest.outcome))
    else:
        is_news = event.through not in earlier.calls and not is_unchanged(earlier.meant, one.held or {})
    return replace(event, subject=earlier.id, is_change=True) if is_news else None


def _span(one: Placement, outcome: OrderOutcome) -> tuple[float, float]:
    """Return when a call began and ended. Where no tap saw that, its order dates it, or else is looked for widely."""
    if not one.step.since and (one.made_at or outcome == "not_placed"):
        return (at := min(one.made_at or one.end, one.end)), at
    return min(one.start, one.end), one.end


def _meant(one: Placement) -> Resource:
    """Where the EHR has the same thing under its own name and code, those are kept, so that they count as no edit."""
    held, asked = one.held, one.requested.resource
    if held and not (one.is_new and what_is_ordered(asked)):
        return drafts.as_meant(held) if one.is_pended else held
    meant = {"status": "active", "intent": "order"} | asked
    if one.is_patient_sure and len(one.patients) == 1:
        meant["subject"] = {"reference": one.patients[0]}
    elif one.patient:
        meant["subject"] = {"reference": one.patient}
    if held and one.is_same_thing:
        named = ("resourceType", "contained", *ORDERED_ITEM_FIELDS)
        meant = {name: value for name, value in meant.items() if name not in named}
        meant |= {name: value for name, value in held.items() if name in named}
    return meant | ({"resourceType": held["resourceType"]} if held else {})


def _outcome(one: Placement, differs: bool) -> tuple[OrderOutcome, str]:
    if one.fate == "unseen":
        return "unsigned", "the chart does not show it yet"
    if one.held is None:
        why = "the tool reported a failure" if one.step.reported == "error" else "the chart does not show it"
        return ("unknown", one.why) if one.fate == "unknown" else ("not_placed", why)
    outcome = OUTCOMES[stage_of(one.held)]
    if not one.is_new:
        return outcome, "the agent ended it" if outcome == "completed" else "the agent changed it"
    if outcome == "completed":  # If it was live at first, following finds out who ended it.
        return (
            ("not_placed", f"the EHR stored it as {one.held.get('status')}")
            if one.fate == "altered"
            else ("active", "")
        )
    if differs:
        return "edited" if outcome == "active" else outcome, "the EHR stored it with other details"
    return outcome, ""
