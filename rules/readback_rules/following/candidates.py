"""Whether one of the chart's resources could be the order that followed a suggestion or a tool call."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from readback_rules.fhir.bodies import Resource, text
from readback_rules.fhir.resources import key_of, version_of, what_is_ordered
from readback_rules.fhir.values import timestamp
from readback_rules.following import edits, observing
from readback_rules.following.observing import MAX_HISTORIES, Chart
from readback_rules.following.order import FollowedOrder
from readback_rules.orders import identity
from readback_rules.orders.equivalence import conflict
from readback_rules.orders.identity import OrderName
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Case, Doubt, Steps
from readback_rules.verdicts.reading import GREY_ZONE, Seen

UNANSWERED_WITHIN = 3600.0  # With no feedback, an order that comes later than this has another cause than the card.
EXPECTED_WITHIN = 86400.0
MAX_DRUGS = 10
MAX_FITS = 20  # of one order

_EAST, _WEST = 14 * 3600.0, 36 * 3600.0  # A date begins first at UTC+14, and ends last at UTC-12.
_OF_EACH_COPY = ("id", "meta", "identifier", "text", "authoredOn")  # A server may fill these in anew.
_FOR_EVER = float("inf")


class Fit(NamedTuple):
    order: FollowedOrder
    hit: Resource
    is_exact: bool  # no detail differs
    doubt: str  # why it may be unrelated; empty if its name and time both fit

    @property
    def key(self) -> str:
        return key_of(self.hit)


class _Span(NamedTuple):
    earliest: float
    latest: float
    is_a_date: bool = False


def read_chart(case: Case, orders: Sequence[FollowedOrder]) -> Steps[Chart]:
    """Read the chart, and then the drugs that new or changed orders refer to, and the histories of candidates."""
    chart = yield from observing.read_chart(case, orders)
    awaited = [order for order in orders if not order.key]
    compared = [*(order.meant for order in awaited), *(_recent(awaited, chart) if awaited else ())]
    for order in orders:
        if isinstance(now := chart.current(order.key or ""), dict) and not observing.is_unchanged(order.seen, now):
            compared += [] if what_is_ordered(now) == what_is_ordered(order.meant) else [order.meant, now]
    for key in list(dict.fromkeys(filter(None, map(observing.unnamed_drug, compared))))[:MAX_DRUGS]:
        with contextlib.suppress(Doubt):
            if isinstance(drug := (yield from reading.read(case, "Medication", key.partition("/")[2])), Seen):
                chart.read[key] = drug.resource
    if not awaited:
        return chart
    changed = (fit for fit in fits(awaited, chart) if version_of(fit.hit) != "1" and not _revises(fit.order, fit.hit))
    for key in list({fit.key: None for fit in changed if fit.key not in chart.histories})[:MAX_HISTORIES]:
        yield from observing.read_history(case, chart, key)
    return chart


def fits(orders: Sequence[FollowedOrder], chart: Chart, sign_within: float = 0.0) -> Iterator[Fit]:
    """Yield each pair of an order and a resource that nothing rules out."""
    hits = [(hit, _name(hit, chart)) for hit in _recent(orders, chart)]
    for order in orders:
        yield from itertools.islice(_fits_of(order, hits, chart, max(EXPECTED_WITHIN, sign_within)), MAX_FITS)


def content(resource: Resource) -> Resource:
    """Return what two copies of an order share."""
    return {name: value for name, value in resource.items() if name not in _OF_EACH_COPY}


def _recent(orders: Sequence[FollowedOrder], chart: Chart) -> list[Resource]:
    """Leave out most of a long chart at once. An order may refer to an older resource, or have copied its date."""
    began = min(order.first.at for order in orders) - GREY_ZONE
    keys = {key_of(order.meant) for order in orders}
    dates = {text(order.meant, "authoredOn") for order in orders}
    return [
        hit
        for key, hit in chart.listed.items()
        if (chart.time_of(hit) or began) >= began
        and (key in keys or text(hit, "authoredOn") in dates or _authored(hit, chart).latest >= began)
    ]


def _fits_of(order: FollowedOrder, hits: list[tuple[Resource, OrderName]], chart: Chart, wait: float) -> Iterator[Fit]:
    name = _name(order.meant, chart)
    window = _Span(order.first.at - GREY_ZONE, order.waiting_since + (wait if order.is_expected else UNANSWERED_WITHIN))
    for hit, its_name in hits:
        spans = _written(order, hit, chart, window)
        if not all(span.latest >= window.earliest for span in spans):
            continue
        is_timely = any(window.earliest <= span.earliest <= window.latest for span in spans)
        if not is_timely and any(span.earliest > window.latest for span in spans):
            continue
        if (is_same := _revises(order, hit) or _is_same_thing(order, name, its_name, chart)) is False:
            continue
        is_exact = not edits.between(chart.named(order.meant), chart.named(hit), False, chart.vocabulary)
        if _is_a_revision(order) and not (is_exact or order.is_expected):
            continue  # This is what the clinician meant to order before the card was shown.
        # A date with no time is enough for just the order that was expected on that day.
        is_timely |= is_exact and order.is_expected and any(span.is_a_date for span in spans)
        doubt = "" if is_timely else "the chart does not show whether it is older"
        yield Fit(order, hit, is_exact, doubt if is_same else "Readback cannot compare the two names")


def _is_a_revision(order: FollowedOrder) -> bool:
    """A suggestion's resource has an id only if it is to replace a draft or an order."""
    return order.first.source == "cds_hooks" and "id" in order.meant


def _revises(order: FollowedOrder, hit: Resource) -> bool:
    return _is_a_revision(order) and key_of(order.meant) == key_of(hit)


def _name(resource: Resource, chart: Chart) -> OrderName:
    name = identity.name(chart.named(resource))
    return name._replace(codes=name.codes | identity.name(resource).codes)


def _is_same_thing(order: FollowedOrder, one: OrderName, other: OrderName, chart: Chart) -> bool | None:
    """Two drug codes that differ may be an ingredient's and its product's. Only words can tell.

    An order that is expected may also come in another form, or under a name that Readback does not know.
    """
    is_same = edits.is_same_thing(one, other, chart.vocabulary)
    if is_same or not (one.labels and other.labels):
        return None if not is_same and order.first.resource_type == "MedicationRequest" else is_same
    is_akin = order.is_expected and edits.is_akin(one, other, chart.vocabulary)
    return False if is_akin is None and conflict(one.codes, other.codes) else is_akin


def _written(order: FollowedOrder, hit: Resource, chart: Chart, window: _Span) -> list[_Span]:
    """Return what each of a resource's dates says of when it became this order."""
    if _revises(order, hit):
        return [_Span(changed, changed)] if (changed := chart.time_of(hit)) else []
    first = next(iter(chart.histories.get(key_of(hit), ())), None)
    at, version = chart.time_of(first or hit), version_of(first or hit) or ""
    is_first = version == "1" or (first is not None and not version.isdigit())
    stored, authored = _Span(at if at and is_first else 0, at or _FOR_EVER), _authored(hit, chart)
    # An EHR may copy an old date from the suggestion.
    is_copied = authored.latest < window.earliest and hit.get("authoredOn") == order.meant.get("authoredOn")
    return [stored] if is_copied else [stored, authored]


def _authored(hit: Resource, chart: Chart) -> _Span:
    authored = text(hit, "authoredOn") or ""
    if at := timestamp(authored):  # Some servers keep only the minute.
        return _Span(at + chart.ahead, at + chart.ahead + (60 if at % 60 == 0 else 0))
    if day := timestamp(f"{authored[:10]}T00:00:00Z"):
        return _Span(day - _EAST, day + _WEST, is_a_date=True)
    return _Span(0, _FOR_EVER)
