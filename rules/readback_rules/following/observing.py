"""Reads one patient's orders of a type: one search, and further reads only for what it lacks or shows to be changed."""

import contextlib
from collections.abc import Sequence

from msgspec import Struct

from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.events import Action, Verdict
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, patient_of, version_number, version_of
from readback_rules.following.order import FollowedOrder
from readback_rules.following.stages import stage_of
from readback_rules.orders import identity
from readback_rules.verdicts import observe, reading, searches
from readback_rules.verdicts.case import Case, Doubt, Steps
from readback_rules.verdicts.charts import PATIENT_WINDOW
from readback_rules.verdicts.reading import Absent, Refused, Seen, Unanswered, last_updated
from readback_rules.verdicts.recent import WINDOW

MAX_PAGES = 10
MAX_HISTORIES = 10  # of other orders that changed during a write


class AgentWrite(Struct, frozen=True):
    """One of the agent's own writes to the chart, which must not be taken for someone else's work."""

    id: str
    action: Action
    key: str | None  # None if the resource is not known
    at: float
    verdict: Verdict | None  # None while it is being checked
    stored: Resource | None = None


class Chart(Struct, kw_only=True):
    now: float  # when the look began
    took: float = 0.0  # seconds until its last read ended
    listed: dict[str, Resource] = {}  # the search's hits, by key
    gap: Doubt | None = None  # why the search does not show what is absent
    read: dict[str, Resource | Absent | Doubt] = {}  # what was read by id
    histories: dict[str, list[Resource]] = {}  # oldest first
    listed_by_id: set[str] = set()  # those that only a search for their id lists
    changed_during: dict[str, list[str]] = {}  # by an order's id, the others that changed during its write
    ahead: float = 0.0  # seconds by which Readback's clock is ahead of the server's
    # The rest does not come from the server.
    agent_writes: list[AgentWrite] = []
    writes_gap: str = ""  # why those through other sidecars may be missing
    vocabulary: Vocabulary | None = None  # It is loaded only if something has changed.
    taken: set[str] = set()  # the hits that are already some order's resource

    def current(self, key: str) -> Resource | Absent | Doubt:
        return self.read.get(key) or self.listed.get(key) or self.gap or Doubt("the search did not list it")

    def named(self, resource: Resource) -> Resource:
        """Return an order with its drug in place of a bare reference to that, if the drug was read."""
        drug = self.read.get(unnamed_drug(resource) or "")
        return resource | {"medicationCodeableConcept": drug.get("code")} if isinstance(drug, dict) else resource

    def time_of(self, resource: Resource) -> float | None:
        """Return when a version was written, by Readback's clock."""
        stamp = last_updated(resource)
        return None if stamp is None else stamp + self.ahead


def unnamed_drug(resource: Resource) -> str | None:
    name = identity.name(resource)
    return None if name.labels else next((code for code in name.codes if code.startswith("Medication/")), None)


def is_unchanged(seen: Resource | None, current: Resource) -> bool:
    version = version_of(current)
    return seen is not None and (seen == current or (version is not None and version == version_of(seen)))


def read_chart(case: Case, orders: Sequence[FollowedOrder]) -> Steps[Chart]:
    chart, first = Chart(now=case.sent_at), orders[0]
    case.write.resource_type = first.first.resource_type
    try:
        if first.patient is None:
            raise Doubt("the order does not name its patient by id")
        search = searches.of_patient(case, first.first.resource_type, first.patient, _since(orders), pages=MAX_PAGES)
        hits, chart.gap = yield from reading.as_far_as_listed(search)
        chart.listed = _of_patient(hits, first.patient)
    except Doubt as doubt:
        chart.gap = doubt
    chart.ahead = case.ahead
    for order in orders:
        if order.key and not _stops_every_read(chart.gap):
            yield from _read_order(case, chart, order, order.key)
    if not chart.gap and any(_may_be_withdrawn_at_once(order, chart) for order in orders):
        yield from _list_older_orders(case, chart, first)
    chart.changed_during = _changed_during_writes(chart, orders)
    for key in sorted({key for keys in chart.changed_during.values() for key in keys})[:MAX_HISTORIES]:
        yield from read_history(case, chart, key)
    return chart


def _may_be_withdrawn_at_once(order: FollowedOrder, chart: Chart) -> bool:
    if order.is_settled or order.has_ended or order.latest.outcome != "active" or not order.key:
        return False
    current = chart.current(order.key)
    return isinstance(current, Absent) or (isinstance(current, dict) and stage_of(current) == "withdrawn")


def _list_older_orders(case: Case, chart: Chart, order: FollowedOrder) -> Steps[None]:
    """An EHR may cancel an order because the patient has it already, and that one may be of any age."""
    with contextlib.suppress(Doubt):
        search = searches.of_patient(case, order.first.resource_type, order.patient or "", None, "active", MAX_PAGES)
        hits, _ = yield from reading.as_far_as_listed(search)
        older = {key: hit for key, hit in _of_patient(hits, order.patient).items() if key not in chart.read}
        chart.listed = older | chart.listed


def _of_patient(hits: list[Seen], patient: str | None) -> dict[str, Resource]:
    return {key_of(hit.resource): hit.resource for hit in hits if patient_of(hit.resource) == patient}


def _changed_during_writes(chart: Chart, orders: Sequence[FollowedOrder]) -> dict[str, list[str]]:
    """Return, for each order, the patient's others whose last change was made within a second of its FHIR write."""
    known = {order.key for order in orders if is_unchanged(order.seen, chart.listed.get(order.key or "", {}))}
    changed = {
        key: last_updated(hit) for key, hit in chart.listed.items() if key not in known and version_of(hit) != "1"
    }
    found = {}
    for order in orders if changed else ():
        if not order.is_settled and order.latest.source == "fhir" and (own := order.stored_at):
            reach = order.latest.lasted + 1
            found[order.id] = [key for key, at in changed.items() if at and key != order.key and abs(at - own) <= reach]
    return found


def _since(orders: Sequence[FollowedOrder]) -> float | None:
    """A finding may be about an older resource, and an order may be unlisted only because the server misdates it."""
    if any(order.is_unlisted or order.findings for order in orders):
        return None
    return min((last_updated(order.seen) or order.first.at - PATIENT_WINDOW) - WINDOW for order in orders)


def _stops_every_read(gap: Doubt | None) -> bool:
    return isinstance(gap, Unanswered) or (isinstance(gap, Refused) and gap.status == 401)


def _read_order(case: Case, chart: Chart, order: FollowedOrder, key: str) -> Steps[None]:
    resource_type, _, resource_id = key.partition("/")
    hit = chart.listed.get(key)
    may_page = order.known == "unsigned" and order.is_stat  # An index may still lack its signature.
    if hit is None or may_page or observe.is_older(hit, order.seen or {}):
        try:
            found = yield from reading.read(case, resource_type, resource_id)
        except Doubt as doubt:
            chart.read[key] = doubt
            chart.gap = doubt if _stops_every_read(doubt) else chart.gap
            return
        chart.read[key] = found.resource if isinstance(found, Seen) else found
        if order.is_unlisted and hit is None:
            with contextlib.suppress(Doubt):
                by_id = yield from reading.search(case, resource_type, reading.query(("_id", resource_id)), pages=1)
                chart.listed_by_id |= {key_of(one.resource) for one in by_id}
    if _may_have_missed_a_version(order, chart.current(key)):
        yield from read_history(case, chart, key)


def _may_have_missed_a_version(order: FollowedOrder, current: Resource | Absent | Doubt) -> bool:
    """A draft that is found stopped may have been signed in between, and a live order edited."""
    if order.has_ended or not isinstance(current, dict):
        return isinstance(current, Absent) and order.known == "unsigned"
    last, now = (version_number(version_of(one)) for one in (order.seen, current))
    return not is_unchanged(order.seen, current) and version_of(current) is not None and now != (last or 0) + 1


def read_history(case: Case, chart: Chart, key: str) -> Steps[None]:
    if case.profile.has_history is not False:
        with contextlib.suppress(Doubt):
            if versions := (yield from observe.history(case, key.partition("/")[2])):
                chart.histories[key] = [seen.resource for seen in versions]
