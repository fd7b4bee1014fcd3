"""Builds the event that begins an order, or by which the agent changes one of its own."""

from readback_rules import events
from readback_rules.changes import drafts, words
from readback_rules.events import OrderDetail, Ordered, OrderOutcome
from readback_rules.fhir.bodies import Resource, dump
from readback_rules.fhir.resources import patient_of
from readback_rules.fhir.types import ORDERS
from readback_rules.following import edits, times
from readback_rules.following.order import begun
from readback_rules.following.stages import Stage, is_stat, stage_of
from readback_rules.following.times import FollowTimes
from readback_rules.orders import identity
from readback_rules.verdicts.case import Case, Judgement
from readback_rules.verdicts.duplicates import STORED

OUTCOMES: dict[Stage, OrderOutcome] = {
    "unsigned": "unsigned",
    "live": "active",
    "held": "active",
    "withdrawn": "completed",
    "completed": "completed",
    "unknown": "unknown",
}


def is_about_an_order(case: Case, judgement: Judgement) -> bool:
    """Whether a write begins an order or changes one. A change that failed, or that kept the meaning, does neither."""
    write, before, stored = case.write, case.before, judgement.stored
    if write.resource_type not in ORDERS or write.action == "operation" or judgement.verdict == "no_effect":
        return False
    if is_new(case):
        return True
    if judgement.verdict not in STORED:
        return False
    if before is None or stored is None or write.action == "delete":
        return True
    is_renamed = identity.name(before).codes != identity.name(stored).codes
    return is_renamed or stage_of(before) != stage_of(stored) or bool(edits.between(before, stored, is_a_version=True))


def described(resource: Resource) -> str:
    """Describe an order without "draft", which would stay beside its outcome once it is signed."""
    return words.describe(
        resource | {"status": "active", "intent": "order"} if stage_of(resource) == "unsigned" else resource
    )


def is_new(case: Case) -> bool:
    is_put_in_place = case.write.action == "update" and case.prior_state and not case.prior_state.resources
    return case.write.action == "create" or bool(is_put_in_place)


def of_write(write: str, case: Case, judgement: Judgement, requested: events.Requested, fhir_version: str) -> Ordered:
    """Return the order that a write begins. If it turns out to change an earlier one, pass it to `as_a_change`."""
    assert requested.detail is not None
    stored = judgement.stored if judgement.verdict in STORED and case.write.action != "delete" else None
    sent = case.write.resource or stored or {}
    is_altered = bool(stored) and any(difference.clinical for difference in judgement.differences)
    differences = edits.between(sent, stored, is_a_version=True) if stored and is_altered else []
    outcome, reason = _after_a_write(judgement, sent, stored, bool(differences))
    patients = dict.fromkeys((patient_of(stored), case.patient))
    meant = sent if differences or (judgement.stored and not stored) else None
    if stored and not meant and drafts.REWRITE in judgement.rewrites:
        meant = drafts.as_meant(stored)
    return Ordered(
        subject=write,
        source="fhir",
        resource_type=case.write.resource_type,
        at=round(case.sent_at, 3),
        lasted=round(case.lasted, 3),
        outcome=outcome,
        is_stat=is_stat(sent),
        is_misreported=is_altered or judgement.verdict not in ("confirmed", "altered"),
        scoped=requested.scoped,
        agent=requested.agent,
        agent_version=requested.agent_version,
        detail=OrderDetail(
            patients=tuple(filter(None, patients)),
            description=described(sent) if sent else words.describe_write(case.write, case.before),
            upstream=case.base.url,
            resource_id=str(stored["id"]) if stored else case.resource_id if judgement.verdict in STORED else None,
            run=case.run,
            reason=reason,
            differences=differences,
            sender=requested.sender,
            caller=requested.detail.caller if requested.credentialed else None,
            fhir_version=fhir_version,
        ),
        body=None if meant is None else dump(meant),
    )


def as_a_change(event: Ordered, order: str, stored: Resource | None) -> Ordered:
    """Make a write's event one about the agent's earlier order, which then stands as the record holds it."""
    assert event.detail is not None
    if order != event.subject and event.source == "fhir":
        event.through, event.body = event.subject, dump(stored) if stored else None
    event.subject = order
    if event.outcome == "completed":
        event.detail.reason = event.detail.reason or "the agent ended it"
    event.is_change = True
    return event


def first_look(event: Ordered, follow: FollowTimes) -> float | None:
    """Return when to read the chart for an order first, or None if there is nothing to look for."""
    assert event.detail is not None
    if event.outcome == "not_placed" or (event.source == "fhir" and event.detail.resource_id is None):
        return None  # A recheck of the write may still revise that.
    due = times.next_look(begun(event), follow, after=event.at - 1)
    return due and round(due, 3)


def _after_a_write(
    judgement: Judgement, sent: Resource, stored: Resource | None, differs: bool
) -> tuple[OrderOutcome, str]:
    if judgement.verdict == "unverifiable":
        return "unknown", judgement.reason
    if judgement.verdict not in STORED:
        return "not_placed", "the server refused it" if judgement.verdict == "rejected" else "the record lacks it"
    if stored is None:
        return "completed", "the agent deleted it"
    outcome = OUTCOMES[stage_of(stored)]
    if outcome == "completed" and OUTCOMES[stage_of(sent)] != outcome:
        return "not_placed", f"the server stored it as {stored.get('status')}"
    if differs:
        return "edited" if outcome == "active" else outcome, "the server stored it with other details"
    return outcome, ""
