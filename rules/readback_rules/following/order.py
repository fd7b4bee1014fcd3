"""An order's state, folded from its events."""

from collections.abc import Iterable

from msgspec import Struct

from readback_rules import events, servers
from readback_rules.events import Difference, Entry, Milestone, OrderDetail, OrderOutcome, Raised
from readback_rules.fhir import bodies
from readback_rules.fhir.bodies import Resource
from readback_rules.verdicts.reading import last_updated

ENDS: tuple[OrderOutcome, ...] = ("not_placed", "declined", "withdrawn", "replaced", "completed")
LIVE: tuple[OrderOutcome, ...] = ("active", "edited")


class StandingFinding(Struct, frozen=True):
    raised: Raised
    at: float


class FollowedOrder(Struct, kw_only=True):
    id: str
    first: events.Ordered
    latest: events.Ordered  # the agent's last word on it
    detail: OrderDetail  # that of `latest`
    outcome: OrderOutcome
    known: OrderOutcome  # the last outcome other than `unknown`, if there was one
    reason: str = ""
    differences: list[Difference] = []
    resource_id: str | None = None
    meant: Resource = {}
    seen: Resource | None = None  # the last version that the record showed
    stored_at: float | None = None  # when the agent's last version was stored, by the server's clock
    due: float | None = None
    looked_at: float = 0.0  # the last look, whatever it showed
    is_settled: bool = False  # the chart has shown it since the settle time of `latest`
    is_unlisted: bool = False
    is_accepted: bool | None = None  # by the EHR's feedback on a suggestion, or because it needs no click
    feedback: events.FeedbackGiven | None = None  # the last
    is_feedback_new: bool = False  # the chart has not been read since
    waiting_since: float = 0.0
    live_at: float | None = None
    ended_at: float | None = None
    found_ended_at: float = 0.0  # the look that showed that
    milestones: tuple[Milestone, ...] = ()
    findings: list[StandingFinding] = []  # those that following raised, and that are not cleared
    calls: tuple[str, ...] = ()  # the writes and tool calls by which the agent has changed it
    kinds: frozenset[str] = frozenset()  # of every finding that it or its write has had since `changed_at`
    changed_at: int = 0  # the ledger's position of the agent's last write or call to it, after the first

    @property
    def patient(self) -> str | None:
        return next(iter(self.detail.patients), None)

    def make_local(self) -> str:
        """Name its patients as its server does, and return that server's name."""
        server = servers.of_detail(self.detail)
        for detail in (self.detail, self.first.detail, self.latest.detail, *(f.raised.detail for f in self.findings)):
            servers.make_local(server, detail)
        return server

    @property
    def key(self) -> str | None:
        return self.resource_id and f"{self.first.resource_type}/{self.resource_id}"

    @property
    def has_ended(self) -> bool:
        return self.known in ENDS and not self.is_unlisted

    @property
    def is_expected(self) -> bool:
        """Whether an order should follow. A suggestion may be ignored."""
        return self.first.source != "cds_hooks" or bool(self.is_accepted)

    @property
    def is_stat(self) -> bool:
        """A clinician may lower the priority of a draft that the agent wrote. An EHR may lose a suggestion's."""
        is_as_written = self.latest.source == "fhir" and not self.latest.is_misreported
        is_lowered = is_as_written and (bodies.text(self.seen, "priority") or "stat").lower() != "stat"
        return self.latest.is_stat and not is_lowered

    @property
    def is_counted(self) -> bool:
        """Until one of a card's alternatives is taken up, the first stands for them all in the figures."""
        return not (self.first.choice and self.first.choice[1]) or self.is_expected or bool(self.key)

    @property
    def settles_from(self) -> float:
        return self.latest.at + self.latest.lasted


def begun(event: events.Ordered) -> FollowedOrder:
    """Return an order as one event leaves it, without its resources."""
    detail = event.detail or OrderDetail(description="", upstream="")
    return FollowedOrder(
        id=event.subject,
        first=event,
        latest=event,
        detail=detail,
        outcome=event.outcome,
        known=event.outcome,
        reason=detail.reason,
        differences=detail.differences,
        resource_id=detail.resource_id,
        due=event.due,
        is_accepted=event.is_automatic or None,
        waiting_since=event.at + (event.lasted if event.source == "tool" else 0),
        ended_at=event.at if event.outcome == "completed" else None,
    )


def that_count(entries: Iterable[Entry]) -> list[Entry]:
    """Leave out the looks that a sidecar made at a subject before it heard that the hub had taken it over."""
    found, is_hubs = [], False
    for entry in entries:
        is_hubs |= isinstance(entry.event, events.TakenOver)
        if not isinstance(entry.event, events.OrderRead) or entry.event.is_hubs == is_hubs:
            found.append(entry)
    return found


def fold(entries: Iterable[Entry]) -> FollowedOrder | None:
    """Return the order that one subject's events tell of, or None if they do not hold its beginning."""
    order, stored = None, None
    for entry in that_count(entries):
        event = entry.event
        if isinstance(event, events.Judged):
            stored = event.body
        elif isinstance(event, events.Ordered) and (order or not event.is_change):
            order = _after_the_agent(order, event, None if event.through else stored)
            is_another = event.through and event.through not in (order.first.through, *order.calls[:-1])
            order.changed_at = entry.position if is_another else order.changed_at
        elif isinstance(event, events.FeedbackGiven) and order:
            _after_feedback(order, event)
        elif isinstance(event, events.OrderRead) and order:
            apply(order, event, entry.time)
    return order


def apply(order: FollowedOrder, event: events.OrderRead, at: float) -> None:
    order.outcome, order.due, order.looked_at = event.outcome, event.due, at
    order.known = order.known if event.outcome == "unknown" else event.outcome
    order.milestones += event.reached
    order.live_at, order.ended_at = order.live_at or event.live_at, event.ended_at or order.ended_at
    order.found_ended_at = at if event.ended_at else order.found_ended_at
    order.is_settled |= event.is_settled
    if event.was_read:
        order.is_unlisted, order.is_feedback_new = event.is_unlisted, False
    if event.detail:
        order.reason, order.differences = event.detail.reason, event.detail.differences
        order.resource_id = event.detail.resource_id or order.resource_id
    if event.body:
        order.seen = bodies.load(event.body)
        if event.is_agents_change:
            order.meant, order.stored_at = order.seen, last_updated(order.seen)


def _after_feedback(order: FollowedOrder, event: events.FeedbackGiven) -> None:
    """A suggestion that had ended with no order waits again once it is accepted."""
    order.feedback, order.is_feedback_new, order.is_accepted, order.due = event, True, event.is_accepted, event.due
    if event.is_accepted:
        order.waiting_since = event.at
        if order.has_ended and not order.key:
            order.outcome, order.known, order.reason = "unsigned", "unsigned", ""


def _after_the_agent(earlier: FollowedOrder | None, event: events.Ordered, stored: bytes | None) -> FollowedOrder:
    order = begun(event)
    order.meant = bodies.load(event.body or stored or b"{}")
    if event.source == "fhir" or event.is_change:
        order.seen = bodies.load(stored) if stored and event.body else order.meant or None
        order.stored_at = last_updated(order.seen)
    if earlier:
        order.first, order.milestones, order.live_at = earlier.first, earlier.milestones, earlier.live_at
        order.is_accepted, order.calls = earlier.is_accepted, (*earlier.calls, event.through)
        order.changed_at = earlier.changed_at
        if earlier.known == "unsigned" and (earlier.is_stat or not event.is_stat):
            order.waiting_since = earlier.waiting_since
        order.meant = order.meant or earlier.meant
    return order
