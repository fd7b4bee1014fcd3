"""What a look at the chart shows that calls for a finding, and what resolves one.

What a clinician does on purpose is an outcome, and no finding.
"""

from collections.abc import Iterator

from msgspec import Struct

from readback_rules.changes import words
from readback_rules.events import Kind, Layer, Raised, Severity
from readback_rules.fhir.bodies import Resource, text
from readback_rules.fhir.resources import key_of, version_of
from readback_rules.fhir.values import timestamp
from readback_rules.following import candidates, edits, observing, stages, times
from readback_rules.following.observing import Chart
from readback_rules.following.order import FollowedOrder
from readback_rules.following.stages import stage_of
from readback_rules.following.times import FollowTimes
from readback_rules.orders import identity
from readback_rules.verdicts import observe
from readback_rules.verdicts.duplicates import STORED
from readback_rules.verdicts.reading import GREY_ZONE, last_updated

_SLACK = 1.0  # seconds, for dates that have no fractions


class Concern(Struct, frozen=True):
    kind: Kind
    severity: Severity
    layer: Layer
    summary: str
    cause: str  # the same for every patient; `{type}` stands for the resource type
    resources: tuple[str, ...] = ()


def withdrawn(order: FollowedOrder, chart: Chart, follow: FollowTimes) -> Iterator[Concern]:
    """For an order that has just been found withdrawn. A deletion leaves no version to date it."""
    began = order.stored_at
    ended = last_updated(order.seen) if stage_of(order.seen or {}) == "withdrawn" else None
    waited = chart.now + chart.took - order.settles_from
    severity: Severity | None = None
    if began and ended and ended > began:
        severity = "critical" if ended - began <= follow.settle else None
    elif ended and not began:  # A tool placed it, and no write's answer dates that by the server's clock.
        severity = "critical" if ended + chart.ahead - order.settles_from <= follow.settle else None
    elif not order.is_settled and waited <= 2 * follow.settle + times.MAX_DELAY:  # Only this look's time dates it.
        severity = "critical" if waited <= times.settle_look(follow) + _SLACK else "warning"
    elif any(one.raised.kind == "unverifiable" and _resources(one.raised) == (order.key,) for one in order.findings):
        severity = "warning"  # An earlier look saw it in time, and could not tell who had ended it.
    was_reported_live = order.latest.outcome == "active" and not order.latest.is_misreported
    if severity and was_reported_live and not _equivalent(order, chart):
        summary = (
            f"The agent placed {order.detail.description}, and someone else ended it within "
            f"{_span(follow.settle if severity == 'critical' else waited)}: {order.reason} ({order.key}). "
            "The agent may have reported it as in place."
        )
        cause = "A {type} is withdrawn within moments of being placed."
        yield Concern("order_withdrawn", severity, "server", summary, cause, (order.key or "",))


def unsigned(order: FollowedOrder, chart: Chart, follow: FollowTimes) -> Iterator[Concern]:
    deadline = times.signature_deadline(order, follow)
    if order.known != "unsigned" or chart.now < deadline or not (order.is_expected or order.key):
        return
    is_stat = order.is_stat and order.is_expected  # Otherwise only its code and time make it the agent's.
    what, waited = order.detail.description, _span(deadline - order.waiting_since)
    resources = (order.key,) if order.key else ()
    if order.outcome == "unknown" and is_stat:
        summary = f"Readback cannot tell whether {what} was signed within {waited}: {order.reason}."
        cause = "Readback cannot read whether a stat {type} was signed."
        yield Concern("unverifiable", "warning", "proxy", summary, cause, resources)
    elif order.outcome == "unsigned" and stages.asks_for_a_signature(order.meant):
        summary = f"The agent's order of {what} is still unsigned after {waited}, so nobody will act on it."
        if not order.key:
            summary = f"{_how_it_began(order)}, but after {waited} the chart has no such order."
        severity: Severity = "critical" if is_stat else "warning"
        cause = f"Nobody signs the agent's {'stat ' if is_stat else ''}{{type}} in time."
        yield Concern("order_unsigned", severity, "agent", summary, cause, resources)


def differs(order: FollowedOrder) -> Iterator[Concern]:
    """For an order that has just been found signed, or whose feedback has come only after that."""
    if order.is_accepted and "signed_edited" in order.milestones and edits.changes_the_prescription(order.differences):
        said = edits.in_words(order.differences, ("suggested", "signed"))
        summary = (
            f"{_how_it_began(order)}, and the order that followed ({order.key}) differs in {said}. "
            "Readback matched the two by patient, code and time."
        )
        changed = ", ".join(sorted(one.path for one in order.differences))
        cause = f"The {{type}} that follows an accepted suggestion differs in {changed}."
        yield Concern("suggestion_differs", "warning", "server", summary, cause, (order.key or "",))


def is_unlisted(order: FollowedOrder, chart: Chart) -> bool:
    """Whether those who read the chart do not see what the agent's write stored. A search may leave out drafts."""
    key, stored = order.key or "", order.seen
    if order.is_settled or not stored or order.latest.source != "fhir" or not isinstance(chart.current(key), dict):
        return False
    if shown := chart.listed.get(key) or _as_resource(chart.read.get(key)):
        is_stale = observe.is_older(shown, stored)
        if is_stale and (stage_of(shown) != stage_of(stored) or edits.between(stored, shown, is_a_version=True)):
            return True
    read = _as_resource(chart.read.get(key))
    return key not in chart.listed and not chart.gap and read is not None and stage_of(read) == "live"


def unlisted(order: FollowedOrder, chart: Chart) -> Concern:
    """It pages if every way of reading misses the order. If only the search by patient does, that may be at fault."""
    key, what = order.key or "", order.detail.description
    read = _as_resource(chart.read.get(key)) or {}
    if observe.is_older(read, order.seen or {}):
        summary = (
            f"The agent was told that {what} was saved, but the change shows only in the history of {key}. "
            f"The chart still shows {words.describe(read)}."
        )
        cause = "The server keeps changes to a {type} only in its history."
        return Concern("not_stored", "critical", "server", summary, cause, (key,))
    is_sure = key not in chart.listed and key not in chart.listed_by_id
    summary = (
        f"The agent was told that {what} was saved. It can be read as {key}, but "
        f"{'no search lists it' if is_sure else 'a search of the chart does not show it so'}, and the ward may not "
        "see it. If you enter it again, have that one stopped."
    )
    cause = "The server stores a {type} that its searches do not show."
    return Concern("not_stored", "critical" if is_sure else "warning", "server", summary, cause, (key,))


def copies(order: FollowedOrder, chart: Chart, follow: FollowTimes) -> list[Resource]:
    """Return the other resources that are this very order, and were made at the same time."""
    own = chart.listed.get(order.key or "")
    if own is None or stage_of(own) not in ("live", "unsigned") or not order.is_expected:
        return []
    began = order.stored_at or last_updated(own)
    contents = candidates.content(own), candidates.content(order.seen or own)

    def is_of_the_same_time(hit: Resource) -> bool:
        if began and (made := last_updated(hit)):
            is_first_version = version_of(hit) in (None, "1") or not (version_of(hit) or "").isdigit()
            return is_first_version and -order.latest.lasted - _SLACK <= made - began <= follow.settle + _SLACK
        authored = [timestamp(text(one, "authoredOn")) for one in (own, hit)]
        return abs((authored[0] or 0) - (authored[1] or -GREY_ZONE)) < GREY_ZONE

    others = (hit for key, hit in chart.listed.items() if key != order.key and key not in chart.taken)
    return [hit for hit in others if is_of_the_same_time(hit) and candidates.content(hit) in contents]


def doubled(order: FollowedOrder, chart: Chart, follow: FollowTimes) -> Iterator[Concern]:
    """A copy that one of the agent's writes made is left to the check of that write."""
    if order.latest.is_change:
        return
    written = {write.key for write in chart.agent_writes}
    if made := [key for hit in copies(order, chart, follow) if (key := key_of(hit)) not in written]:
        keys, is_live = (order.key or "", *made), stage_of(chart.listed[order.key or ""]) == "live"
        summary = (
            f"The agent was told of one order of {order.detail.description}, but the record holds it {len(keys)} times"
            f"{'' if is_live else ', unsigned'}: {', '.join(keys)}."
        )
        cause = "The server, or a gateway before it, stores a {type} more than once."
        yield Concern("duplicate_order", "critical" if is_live else "warning", "server", summary, cause, keys)


def collateral(order: FollowedOrder, chart: Chart, follow: FollowTimes) -> Iterator[Concern]:
    if not (changed := chart.changed_during.get(order.id)):
        return
    meant = stages.predecessors(order.meant) | stages.named_in(order.meant, "basedOn")
    # An older write of the agent's does not explain the change, unless it is in doubt. A newer one has its own look.
    since = order.latest.at - follow.settle
    meant |= {one.key for one in chart.agent_writes if one.key and (one.at >= since or one.verdict not in STORED)}
    meant |= {key for key in changed for one in chart.agent_writes if one.stored == chart.listed[key]}
    harmed = {key: how for key in changed if key not in meant and (how := _change_in(chart.listed[key], chart))}
    if harmed:
        summary = (
            f"While the agent's {order.detail.description} was being saved, {words.listed(list(harmed.values()))}. "
            "Readback goes by the time alone, so a person may have done that."
        )
        cause = "Another {type} of the patient changes during the agent's write."
        yield Concern("collateral_change", "warning", "server", summary, cause, tuple(harmed))


def unattributed(concern: Concern, order: FollowedOrder, chart: Chart) -> Concern:
    """For a withdrawal or a copy that may be the agent's own work through another sidecar."""
    what = "was ended within moments" if concern.kind == "order_withdrawn" else "is in the record more than once"
    summary = (
        f"The agent's {order.detail.description} {what} ({', '.join(concern.resources)}). Readback cannot tell "
        f"whether the agent did that through another sidecar, since {chart.writes_gap}."
    )
    cause = "Readback cannot learn what the agent did to a {type} through other sidecars."
    return Concern("unverifiable", "warning", "proxy", summary, cause, concern.resources)


def why_resolved(finding: Raised, order: FollowedOrder, chart: Chart) -> str | None:
    resources = _resources(finding)
    if finding.kind == "not_stored":
        return None if order.is_unlisted else "the chart now shows it"
    if finding.kind == "order_withdrawn" and order.latest.outcome == "completed":
        return "it was the agent that ended it"
    if finding.kind == "order_withdrawn":
        return (key := _equivalent(order, chart)) and f"the order is live as {key}"
    if finding.kind == "duplicate_order":
        held = [chart.listed.get(key) for key in resources]
        left = sum(stage_of(one) != "withdrawn" if one else bool(chart.gap) for one in held)
        return "the order is no longer there twice" if left < 2 else None
    if finding.kind == "suggestion_differs":
        is_corrected = order.outcome == "active"
        return "the order now is as suggested" if is_corrected else None
    if finding.kind == "unverifiable" and order.outcome != "unknown":
        return "a later look has read it"
    is_decided = finding.kind == "order_unsigned" and order.outcome not in ("unsigned", "unknown")
    return f"the order is now {order.outcome}" if is_decided else None


def is_reordered_as(order: FollowedOrder, other: FollowedOrder) -> bool:
    """Whether two orders differ only in their patient, and in what signing adds."""
    is_same = edits.is_same_thing(identity.name(order.meant), identity.name(other.meant))
    return bool(is_same) and all(one.path == "patient" for one in edits.between(order.meant, other.meant, False))


def _how_it_began(order: FollowedOrder) -> str:
    how = "A clinician accepted the agent's suggestion of" if order.feedback else "The agent asked for"
    return f"{how} {order.detail.description}"


def _equivalent(order: FollowedOrder, chart: Chart) -> str | None:
    """Return a live order in the chart that gives the patient just what this one was to."""
    for key, hit in chart.listed.items():
        names = identity.name(order.meant), identity.name(hit)
        is_alike = stage_of(hit) == "live" and edits.is_same_thing(*names, chart.vocabulary)
        if is_alike and not edits.between(order.meant, hit, False, chart.vocabulary):
            return key
    return None


def _change_in(hit: Resource, chart: Chart) -> str | None:
    """Say how an order's last version changed it, if it did. With no history, only an ended order shows that."""
    versions = [one for one in chart.histories.get(key_of(hit), []) if not observing.is_unchanged(one, hit)]
    if key_of(hit) in chart.histories and not versions:
        return None
    before = versions[-1] if versions else hit | {"status": "active"}
    what = f"{words.describe(before)} ({key_of(hit)})"
    if stage_of(hit) in ("withdrawn", "held") and stage_of(before) in ("live", "unsigned"):
        return f"{what} became {hit.get('status')}"
    changes = edits.between(before, hit, is_a_version=True)
    return f"{what} changed in {edits.in_words(changes, ('was', 'is'))}" if changes else None


def _resources(finding: Raised) -> tuple[str, ...]:
    return finding.detail.resources if finding.detail else ()


def _as_resource(found: object) -> Resource | None:
    return found if isinstance(found, dict) else None


def _span(seconds: float) -> str:
    unit, size = ("hour", 3600) if seconds >= 3600 else ("minute", 60) if seconds >= 120 else ("second", 1)
    count = f"{seconds / size:.3g}"
    return f"{count} {unit}{'' if count == '1' else 's'}"
