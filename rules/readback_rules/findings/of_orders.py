"""Builds the events that record a look at a chart, with the findings that it calls for."""

from collections.abc import Sequence

from readback_rules.events import Cleared, Event, FindingDetail, Raised, ReasonDetail, exchange_of
from readback_rules.findings import ranking, suppressions
from readback_rules.findings.finding import Policy, make_id
from readback_rules.findings.severities import severity_of
from readback_rules.following import times
from readback_rules.following.concerns import Concern
from readback_rules.following.deciding import Decision
from readback_rules.following.order import FollowedOrder, StandingFinding
from readback_rules.following.times import FollowTimes


def events_of(decisions: Sequence[Decision], now: float, follow: FollowTimes, policy: Policy) -> list[Event]:
    """The orders of one Bundle, or of one answer with cards, share a finding of each kind."""
    found: list[Event] = []
    first_of: dict[tuple[str, str, str], FollowedOrder] = {}
    for order, event, concerns, resolved, next_look in decisions:
        cleared = {finding.subject for finding, _ in resolved}
        order.findings = [one for one in order.findings if one.raised.subject not in cleared]
        found.append(event)
        for finding, why in resolved:
            why_cleared = ReasonDetail(reason=why)
            found.append(Cleared(subject=finding.subject, write=order.id, state="resolved", detail=why_cleared))
        for concern in concerns:
            first = first_of.setdefault((exchange_of(order.id), concern.kind, concern.severity), order)
            if first is order or concern.kind != "collateral_change":
                found.append(raised := _raised(order, concern, first, now, policy))
                order.findings += [] if raised.suppressed_by else [StandingFinding(raised, now)]
        due = None if next_look == "never" else times.next_look(order, follow, now, must_retry=next_look == "soon")
        event.due = due and round(due, 3)
    return found


def _raised(order: FollowedOrder, concern: Concern, first: FollowedOrder, now: float, policy: Policy) -> Raised:
    kind, resource_type = concern.kind, order.first.resource_type
    severity = severity_of(kind, resource_type, concern.severity, policy.severities)
    cause = concern.cause.format(type=resource_type)
    urgency = ranking.of_resource(order.meant, policy.high_alert)
    hidden_by, _ = suppressions.apply(policy.suppressions, kind, resource_type, cause, [], now)
    hidden_by = () if urgency == "failed_stop" else hidden_by
    return Raised(
        subject=make_id("f", kind, "order", first.id + first.latest.through, severity, bool(hidden_by)),
        kind=kind,
        severity=severity,
        layer=concern.layer,
        write=order.id,
        cause=make_id("c", kind, cause, severity, concern.layer),
        urgency=urgency,
        suppressed_by=hidden_by,
        extends=first is not order,
        about=None if order.first.source == "fhir" else (),
        is_of_order=True,
        agent=order.first.agent,
        agent_version=order.first.agent_version,
        detail=FindingDetail(
            patients=order.detail.patients,
            summary=concern.summary,
            cause=cause,
            resources=concern.resources,
            run=order.detail.run,
        ),
    )
