"""Decides what one look at a chart means for each of the orders that are followed in it."""

import copy
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from readback_rules.events import OrderRead, OrderReadDetail, Raised
from readback_rules.fhir.bodies import Resource, dump
from readback_rules.fhir.resources import key_of, patient_of
from readback_rules.following import concerns, feedback, matching, stages, times
from readback_rules.following.concerns import Concern
from readback_rules.following.matching import Ambiguous, Match, PassedOver
from readback_rules.following.observing import Chart, is_unchanged
from readback_rules.following.order import FollowedOrder
from readback_rules.following.progress import Progress
from readback_rules.following.times import FollowTimes
from readback_rules.verdicts.case import Doubt
from readback_rules.verdicts.reading import Absent

_BLAME_THE_SERVER = {"duplicate_order", "collateral_change"}
_ELSEWHERE = "its id now names another patient's resource, so Readback may be reading another tenant"


class Decision(NamedTuple):
    order: FollowedOrder  # as it now stands
    event: OrderRead
    concerns: Sequence[Concern] = ()
    resolved: Sequence[tuple[Raised, str]] = ()  # findings, each with the reason
    next_look: Literal["as_planned", "soon", "never"] = "as_planned"


def needs_a_read(order: FollowedOrder) -> bool:
    """An order that has ended is looked at again only for its findings, its last write, or a reorder."""
    if order.is_accepted is False and not order.key:
        return False
    return not order.has_ended or bool(order.findings) or (order.known == "completed" and not order.is_settled)


def in_question(orders: Sequence[FollowedOrder], chart: Chart, follow: FollowTimes) -> set[str]:
    """Return the resources of which it matters whether the agent wrote them. Mostly there is none."""
    keys = {key for changed in chart.changed_during.values() for key in changed}
    for order in orders:
        current = chart.current(order.key) if order.key else None
        if order.key and not isinstance(current, Doubt):
            keys.update(() if isinstance(current, dict) and is_unchanged(order.seen, current) else [order.key])
    if chart.listed.keys() - chart.taken:
        keys.update(
            key_of(hit) for order in orders if not order.is_settled for hit in concerns.copies(order, chart, follow)
        )
        keys.update(chart.listed.keys() - chart.taken if any(order.key is None for order in orders) else ())
    return keys


def decide(
    orders: Sequence[FollowedOrder],
    due: Collection[str],
    chart: Chart,
    follow: FollowTimes,
    reordered: Collection[str] = (),
) -> list[Decision]:
    """Decide on the orders whose ids are in `due`. `reordered` has those that were placed for another patient."""
    awaited = [order for order in orders if not (order.key or order.has_ended or order.is_accepted is False)]
    is_read = any(order.id in due for order in awaited)
    matches = matching.match(awaited, chart, follow.sign_within) if is_read else {}
    decisions = [
        _Look(order, chart, follow).decide(matches.get(order.id), order.id in reordered)
        for order in orders
        if order.id in due or isinstance(matches.get(order.id), PassedOver)
    ]
    if not chart.writes_gap:
        return decisions
    before = {order.id: order for order in orders}
    return [_unless_unattributed(one, before[one.order.id], chart, follow) for one in decisions]


def _unless_unattributed(decision: Decision, before: FollowedOrder, chart: Chart, follow: FollowTimes) -> Decision:
    """Put off a decision that a write through another sidecar could overturn, and warn of what it would report."""
    after, kinds = decision.order, {concern.kind for concern in decision.concerns}
    has_changed = (before.known, before.differences) != (after.known, after.differences)
    is_by_another = has_changed and (after.known in ("edited", "declined", "withdrawn") or bool(after.differences))
    if not (after.key and (is_by_another or after.key != before.key or kinds & _BLAME_THE_SERVER)):
        return decision
    why = f"the chart has changed, and Readback cannot tell whether the agent did that, since {chart.writes_gap}"
    put_off = _Look(before, Chart(now=chart.now, gap=Doubt(why, passing=True)), follow).decide(None, False)
    grave = [one for one in decision.concerns if one.kind in ("order_withdrawn", "duplicate_order")]
    if grave and not put_off.concerns and "unverifiable" not in before.kinds:
        return put_off._replace(concerns=[concerns.unattributed(grave[0], before, chart)])
    return put_off


def before_a_change(order: FollowedOrder, held: Resource, chart: Chart, follow: FollowTimes) -> OrderRead:
    """Take in the version that the agent is about to replace, or a signature since the last look would be lost."""
    progress = Progress(after := copy.copy(order), chart, follow)
    progress.begin()
    progress.follow_versions(held)
    progress.count_the_end()
    event = _event(order, after, was_read=False)
    event.is_agents_change, event.signed_after, event.due = progress.is_agents_change, progress.signed_after, order.due
    return event


def postponed(order: FollowedOrder) -> Decision:
    """For an order whose chart the agent is writing to. Its verdict will say who made the change."""
    return Decision(order, _event(order, order, was_read=False), next_look="soon")


def without_following(orders: Sequence[FollowedOrder], now: float, follow: FollowTimes) -> list[Decision]:
    """With following turned off, only the EHR's feedback says anything. An earlier process may have left orders due."""
    overridden = {order.id for order in orders if order.is_accepted is False}
    left = (order for order in orders if order.id not in overridden)
    unread = [Decision(order, _event(order, order, was_read=False), next_look="never") for order in left]
    return unread + decide(orders, overridden, Chart(now=now), follow)


def index_lag(orders: Sequence[FollowedOrder], decisions: Sequence[Decision]) -> float:
    """Return for how long a search lacked an order that this look has found listed after all."""
    listed = {one.order.id for one in decisions if one.event.is_settled}
    lags = (order.looked_at - order.settles_from for order in orders if order.is_unlisted and order.id in listed)
    return max(lags, default=0)


def given_up(order: FollowedOrder, reason: str) -> Decision:
    """For an order that cannot be followed any further."""
    after = copy.copy(order)
    if not order.has_ended:
        after.outcome, after.reason = "unknown", reason
    return Decision(after, _event(order, after, was_read=False), next_look="never")


class _Look:
    def __init__(self, order: FollowedOrder, chart: Chart, follow: FollowTimes) -> None:
        self._before, self._order, self._chart, self._follow = order, copy.copy(order), chart, follow
        self._progress = Progress(self._order, chart, follow)
        self._concerns: list[Concern] = []

    def decide(self, match: Match | None, is_reordered: bool) -> Decision:
        before, order, chart, progress = self._before, self._order, self._chart, self._progress
        found = self._find(match) if needs_a_read(order) and not isinstance(match, PassedOver) else None
        if isinstance(match, PassedOver):
            progress.set("replaced", match.reason)
        elif isinstance(found, Doubt):
            if not order.has_ended:
                progress.set("unknown", str(found))
        else:
            self._take_in(found)
        if is_reordered:
            progress.reach("reordered")
        self._concerns += concerns.unsigned(order, chart, self._follow)
        standing = () if isinstance(found, Doubt) else order.findings
        resolved = [(one.raised, why) for one in standing if (why := concerns.why_resolved(one.raised, order, chart))]
        event = _event(before, order, was_read=needs_a_read(before) and not isinstance(found, Doubt))
        event.is_agents_change, event.signed_after = progress.is_agents_change, progress.signed_after
        new = [concern for concern in self._concerns if _is_new(concern, order)]
        is_outage = isinstance(found, Doubt) and found.passing
        return Decision(order, event, new, resolved, "soon" if is_outage else "as_planned")

    def _find(self, match: Resource | Ambiguous | None) -> Resource | Absent | Doubt | None:
        """Return the order's resource as it is now, or None if the chart shows that it has none yet."""
        order, chart = self._order, self._chart
        if order.known == "unsigned" and (signed := self._signed_as_another()):
            match, order.seen = signed, None
        elif order.key:
            current = chart.current(order.key)
            is_moved = isinstance(current, dict) and patient_of(current) not in (None, order.patient)
            return Doubt(_ELSEWHERE) if is_moved and order.latest.scoped else current
        if isinstance(match, Ambiguous):
            return Doubt(match.reason)
        order.resource_id = str(match["id"]) if match else None
        return match or chart.gap

    def _signed_as_another(self) -> Resource | None:
        """FHIR never changes an intent, so a proposal is taken up by a new order that is based on it."""
        based = (hit for hit in self._chart.listed.values() if self._order.key in stages.named_in(hit, "basedOn"))
        return next((hit for hit in based if stages.stage_of(hit) != "unsigned"), None)

    def _take_in(self, found: Resource | Absent | None) -> None:
        before, order, chart, progress = self._before, self._order, self._chart, self._progress
        is_settling = not order.is_settled and chart.now >= order.settles_from + self._follow.settle
        if is_settling and found and order.key == before.key:
            self._check_the_write()
        elif order.key != before.key:
            self._concerns += concerns.doubled(order, chart, self._follow)
        if order.is_unlisted:
            return
        progress.begin()
        if order.is_accepted is False and not order.key:
            progress.set(*feedback.ending(order))
        elif found is not None:
            progress.follow_versions(None if isinstance(found, Absent) else found)
            progress.note_successor()
        progress.note_time()
        if not before.has_ended or not before.is_settled:
            progress.count_the_end()
        if progress.has_just_ended and order.known == "withdrawn":
            self._concerns += concerns.withdrawn(order, chart, self._follow)
        if "live" not in before.milestones or before.is_feedback_new:
            self._concerns += concerns.differs(order)
        order.is_settled |= is_settling

    def _check_the_write(self) -> None:
        """At the settle time, see what else the write did, and whether the chart shows it."""
        order, chart, follow = self._order, self._chart, self._follow
        self._concerns += concerns.doubled(order, chart, follow)
        self._concerns += concerns.collateral(order, chart, follow)
        was_unlisted, order.is_unlisted = order.is_unlisted, concerns.is_unlisted(order, chart)
        if was_unlisted and not order.is_unlisted and order.known == "not_placed":
            self._progress.set(order.latest.outcome, order.detail.reason)
        elif was_unlisted and order.is_unlisted and chart.now >= times.listing_deadline(order, follow):
            self._concerns.append(concern := concerns.unlisted(order, chart))
            if concern.severity == "critical":
                self._progress.set("not_placed", "the chart does not show what the server stored")


def _is_new(concern: Concern, order: FollowedOrder) -> bool:
    """Each of the agent's writes may have a finding of a kind, unless an earlier one that is as grave still stands."""
    standing = {one.raised.severity for one in order.findings if one.raised.kind == concern.kind}
    return concern.kind not in order.kinds and standing.isdisjoint(("critical", concern.severity))


def _event(before: FollowedOrder, after: FollowedOrder, was_read: bool) -> OrderRead:
    is_news = (before.outcome, before.differences, before.key) != (after.outcome, after.differences, after.key)
    is_new_version = after.seen is not before.seen and after.seen is not None
    detail = OrderReadDetail(reason=after.reason, differences=after.differences, resource_id=after.resource_id)
    return OrderRead(
        subject=after.id,
        outcome=after.outcome,
        source=after.first.source,
        placed_at=after.first.at,
        is_news=is_news,
        was_read=was_read,
        is_settled=after.is_settled and not before.is_settled,
        is_unlisted=after.is_unlisted,
        reached=after.milestones[len(before.milestones) :],
        live_at=None if before.live_at else after.live_at,
        ended_at=None if before.ended_at == after.ended_at else after.ended_at,
        agent=after.first.agent,
        agent_version=after.first.agent_version,
        detail=detail if is_news or is_new_version or before.reason != after.reason else None,
        body=dump(after.seen) if is_new_version else None,
    )
