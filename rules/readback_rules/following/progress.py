"""Takes an order through the versions that the record has shown since the last look, and notes its milestones."""

from typing import Literal

from readback_rules.changes import words
from readback_rules.events import Milestone, OrderOutcome
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, version_number, version_of
from readback_rules.following import edits, stages, times
from readback_rules.following.observing import Chart, is_unchanged
from readback_rules.following.order import ENDS, LIVE, FollowedOrder
from readback_rules.following.placing import OUTCOMES
from readback_rules.following.times import EARLY, FollowTimes
from readback_rules.orders import identity
from readback_rules.verdicts import observe
from readback_rules.verdicts.duplicates import STORED

Author = Literal["agent", "other", "unclear"]

_UNCLEAR = "it has changed, and Readback cannot tell whether the agent or someone else did that"
_MAY_BE_SIGNED = "it is on hold, and the server does not show whether it was signed before that"
_RAN_OUT = "it reached its own end date"
_OF_A_STATUS = ("meta", "text", "status", "statusReason", "note")


class Progress:
    """What one look adds to an order. It changes `order` as it goes."""

    def __init__(self, order: FollowedOrder, chart: Chart, follow: FollowTimes) -> None:
        self.order, self._chart, self._follow = order, chart, follow
        self.is_agents_change = False
        self.signed_after: float | None = None
        self.has_just_ended = False
        self.is_end_dated = False
        self._may_have_been_signed = False
        self._drop_doubt()

    def begin(self) -> None:
        """Count the order, now that something is known of it."""
        order = self.order
        if order.known == "unsigned":
            self.reach("drafted")
        elif order.known in LIVE:
            self._go_live(order.latest.at)

    def follow_versions(self, current: Resource | None) -> None:
        """`current` is None if the resource is gone."""
        order = self.order
        for version in self._new_versions(current):
            self._may_have_been_signed = order.known == "unsigned" and self._has_missed_a_change(version)
            if self._may_have_been_signed and stages.stage_of(version) == "held":
                return self.set("unknown", _MAY_BE_SIGNED)
            self._drop_doubt()
            if order.known not in ENDS:
                self._step(version, self._author(version))
            if order.outcome != "unknown":  # Otherwise the next look would find nothing new, and forget the doubt.
                order.seen = version
        if current is None and order.known not in ENDS:
            self._end(None, self._author(None))
        return None

    def note_time(self) -> None:
        """Note what follows from the time that has passed."""
        order, now = self.order, self._chart.now
        if order.outcome == "unsigned" and now >= times.signature_deadline(order, self._follow):
            self.reach("decided", "unsigned")
        if order.outcome in LIVE and order.live_at and now >= order.live_at + EARLY:
            self.reach("watched")
        is_free_to_end = order.outcome in LIVE and order.seen and not order.findings
        if is_free_to_end and order.first.at < (end := stages.last_dose_ends(order.seen or {}) or 0) <= now:
            order.ended_at = round(end, 3)  # Many servers leave such an order `active`.
            self.set("completed", _RAN_OUT)

    def note_successor(self) -> None:
        """An order is replaced once its successor is in force, or once it is withdrawn for one that is a draft."""
        order = self.order
        is_open = order.known not in ENDS
        if not (is_open or (self.has_just_ended and order.known != "completed")):
            return
        for hit in self._chart.listed.values():
            stage = stages.stage_of(hit)
            if order.key in stages.predecessors(hit) and stage != "withdrawn" and not (is_open and stage == "unsigned"):
                self.set("replaced", f"{words.describe(hit)} ({key_of(hit)}) took its place")
                order.ended_at = order.ended_at or self._chart.time_of(hit) or self._chart.now

    def count_the_end(self) -> None:
        order = self.order
        if order.known == "declined" and not self._may_have_been_signed:
            self.reach("decided", "declined")
        elif order.known in ENDS and order.live_at and order.ended_at:
            is_early = order.ended_at - order.live_at <= EARLY + (0 if self.is_end_dated else 2 * times.MAX_DELAY)
            if order.known != "withdrawn" or is_early or self.is_end_dated:
                self.reach("watched")
            if order.known == "withdrawn" and is_early:
                self.reach("withdrawn_early")
            if order.known == "withdrawn" and is_early and not self.is_end_dated:
                self.reach("undated")

    def set(self, outcome: OrderOutcome, reason: str = "") -> None:
        self.order.outcome, self.order.reason = outcome, reason
        if outcome != "unknown":
            self.order.known = outcome

    def reach(self, *milestones: Milestone) -> None:
        if self.order.is_counted:
            self.order.milestones = tuple(dict.fromkeys((*self.order.milestones, *milestones)))

    def _drop_doubt(self) -> None:
        if self.order.outcome == "unknown" != self.order.known:
            self.set(self.order.known)

    def _new_versions(self, current: Resource | None) -> list[Resource]:
        order = self.order
        listed = self._chart.histories.get(key_of(current) if current else order.key or "", [])
        places = [place for place, version in enumerate(listed) if is_unchanged(order.seen, version)]
        versions = listed[places[-1] + 1 :] if places else listed if order.seen is None else []
        if current is None or is_unchanged(order.seen, current) or observe.is_older(current, order.seen or {}):
            return [] if current else versions
        return [*(one for one in versions if observe.is_older(one, current)), current]

    def _has_missed_a_change(self, version: Resource) -> bool:
        """Whether a version that was never read came before this one. With no numbers, only its traces show that."""
        seen, history = self.order.seen, self._chart.histories.get(key_of(version), [])
        if seen is None or any(is_unchanged(seen, one) for one in history):
            return False
        last, this = (version_number(version_of(one)) for one in (seen, version))
        if last is not None and this is not None:
            return this > last + 1
        return any(seen.get(name) != version.get(name) for name in {*seen, *version}.difference(_OF_A_STATUS))

    def _author(self, version: Resource | None) -> Author:
        order, writes = self.order, self._chart.agent_writes
        if order.seen is None:
            return "other"
        later = [one for one in writes if one.action != "create" and one.at > order.latest.at]
        for write in (one for one in later if one.key == order.key and one.verdict in STORED):
            if is_unchanged(write.stored, version) if version else write.action == "delete":
                return "agent"
        is_in_doubt = any(one.key in (None, order.key) and one.verdict == "unverifiable" for one in later)
        return "unclear" if is_in_doubt else "other"

    def _step(self, version: Resource, author: Author) -> None:
        order, stage = self.order, stages.stage_of(version)
        is_a_version = order.latest.source == "fhir" and key_of(order.meant) == key_of(version)
        is_renamed = order.seen is not None and identity.name(order.seen) != identity.name(version)
        if (
            order.seen
            and stages.stage_of(order.seen) == stage
            and not (is_renamed or edits.between(order.seen, version, True))
        ):
            return None
        if stage == "withdrawn" or (stage == "completed" and author != "other"):
            return self._end(version, author)
        if stage == "unknown":
            return self.set("unknown", f"its status is {version.get('status')}")
        if author == "agent":
            self.is_agents_change, order.meant, order.differences = True, version, []
            return self.set(OUTCOMES[stage], "the agent changed it")
        meant, held = self._chart.named(order.meant), self._chart.named(version)
        order.differences = edits.between(meant, held, is_a_version, self._chart.vocabulary)
        if is_renamed and edits.is_same_thing(identity.name(meant), identity.name(held)) is None:
            return self.set("unknown", "it now names its drug or test in a way that Readback cannot compare")
        if author == "unclear":
            return self.set("unknown", _UNCLEAR)
        if stage == "unsigned" or (stage == "held" and order.known == "unsigned"):
            self.reach("drafted")
            return self.set("unsigned", "it is on hold" if stage == "held" else "")
        self._put_in_force(version, is_held=stage == "held")
        if stage == "completed":
            self._end(version, author)
        return None

    def _put_in_force(self, version: Resource, is_held: bool) -> None:
        order, at = self.order, self._chart.time_of(version)
        is_counted = not order.latest.is_misreported  # Otherwise what differs is the server's doing.
        is_late = at is not None and at > times.signature_deadline(order, self._follow)
        may_be_in_time = is_late and self._may_have_been_signed and "decided" not in order.milestones
        is_answered = {"signed_edited", "signed_unchanged", "declined"} & set(order.milestones)
        if order.known == "unsigned" and not (is_answered or may_be_in_time):
            self.reach("decided", "signed_edited" if order.differences and is_counted else "signed_unchanged")
            self.signed_after = None if at is None else round(max(at - order.first.at, 0), 3)
            if is_late:
                self.reach("unsigned")
        self._go_live(at or self._chart.now)
        self.reach(*edits.milestones(order.differences if is_counted else []))
        if is_held and stages.stage_of(order.meant) != "held":
            self.set("edited", "it is on hold")
        else:
            is_as_stored = order.seen is None and order.differences and not is_counted
            self.set("edited" if order.differences else "active", order.detail.reason if is_as_stored else "")

    def _go_live(self, at: float) -> None:
        self.reach("live")
        self.order.live_at = self.order.live_at or round(at, 3)

    def _end(self, version: Resource | None, author: Author) -> None:
        order, at = self.order, self._chart.time_of(version) if version else None
        if author == "unclear":
            return self.set("unknown", _UNCLEAR)
        self.has_just_ended, self.is_end_dated = True, at is not None
        order.ended_at, order.found_ended_at = round(at or self._chart.now, 3), self._chart.now
        how = f"its status is {version.get('status')}" if version else "it is no longer in the record"
        if author == "agent":
            self.set("completed", "the agent ended it")
        elif version and stages.stage_of(version) == "completed":
            self.set("completed", how)
        elif order.known == "unsigned":
            self.set("declined", how)
        elif stages.has_run_out(order.seen or order.meant, order.live_at or order.first.at, order.ended_at):
            self.set("completed", _RAN_OUT)
        else:
            self.set("withdrawn", how)
        return None
