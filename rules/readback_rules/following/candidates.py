"""Whether one of the chart's resources could be the order that followed a suggestion or a tool call."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from readback_rules.fhir.bodies import Resource, text
from readback_rules.fhir.resources import key_of, version_of
from readback_rules.fhir.values import timestamp
from readback_rules.following import edits, observing
from readback_rules.following.observing import MAX_HISTORIES, Chart
from readback_rules.following.order import FollowedOrder
from readback_rules.orders import identity
from readback_rules.orders.identity import OrderName
from readback_rules.verdicts import reading
from readback_rules.verdicts.case import Case, Doubt, Steps
from readback_rules.verdicts.reading import GREY_ZONE, Seen

UNANSWERED_WITHIN = 3600.0  # With no feedback, an order that comes later than this has another cause than the card.
EXPECTED_WITHIN = 86400.0
MAX_DRUGS = 10

_HOUR = 3600.0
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


def read_chart(case: Case, orders: Sequence[FollowedOrder]) -> Steps[Chart]:
    """Read the chart, and then what names and dates a candidate: the drug that it refers to, and its history."""
    chart = yield from observing.read_chart(case, orders)
    if not (awaited := [order for order in orders if not order.key]):
        return chart
    began = min(order.first.at for order in awaited) - GREY_ZONE
    recent = [hit for hit in chart.listed.values() if (chart.time_of(hit) or began) >= began]
    new = [hit for hit in recent if _written(hit, {}, chart)[-1].latest >= began]
    names = map(identity.name, (*(order.meant for order in awaited), *new))
    drugs = (code for name in names if not name.labels for code in name.codes if code.startswith("Medication/"))
    for key in list(dict.fromkeys(drugs))[:MAX_DRUGS]:
        with contextlib.suppress(Doubt):
            if isinstance(drug := (yield from reading.read(case, "Medication", key.partition("/")[2])), Seen):
                chart.read[key] = drug.resource
    changed = (fit for fit in fits(awaited, chart) if version_of(fit.hit) != "1" and not _revises(fit.order, fit.hit))
    for key in list({fit.key: None for fit in changed if fit.key not in chart.histories})[:MAX_HISTORIES]:
        yield from observing.read_history(case, chart, key)
    return chart


def fits(orders: Sequence[FollowedOrder], chart: Chart, sign_within: float = 0.0) -> Iterator[Fit]:
    """Yield each pair of an order and a resource that nothing rules out."""
    hits = [(hit, _name(hit, chart)) for hit in chart.listed.values()]
    for order in orders:
        name, wait = _name(order.meant, chart), max(EXPECTED_WITHIN, sign_within)
        end = order.waiting_since + (wait if order.is_expected else UNANSWERED_WITHIN)
        for hit, its_name in hits:
            if (is_timely := _is_timely(order, hit, chart, _Span(order.first.at - GREY_ZONE, end))) is False:
                continue
            if (is_same := _revises(order, hit) or _is_same_thing(name, its_name, hit)) is False:
                continue
            is_exact = not edits.between(order.meant, hit, is_a_version=False)
            if _is_a_revision(order) and not (is_exact or order.is_expected):
                continue  # This is what the clinician meant to order before the card was shown.
            # A date with no time is enough for just the order that was expected on that day.
            is_timely = is_timely or (is_exact and order.is_expected and len(text(hit, "authoredOn") or "") == 10)
            doubt = "" if is_timely else "the chart does not show whether it is older"
            yield Fit(order, hit, is_exact, doubt if is_same else "Readback cannot compare the two codes")


def _is_a_revision(order: FollowedOrder) -> bool:
    """A suggestion's resource has an id only if it is to replace a draft or an order."""
    return order.first.source == "cds_hooks" and "id" in order.meant


def _revises(order: FollowedOrder, hit: Resource) -> bool:
    return _is_a_revision(order) and key_of(order.meant) == key_of(hit)


def _name(resource: Resource, chart: Chart) -> OrderName:
    name = identity.name(resource)
    for drug in (found for code in name.codes if isinstance(found := chart.read.get(code), dict)):
        its = identity.name(drug)
        name = OrderName(its.shown, name.codes | its.codes, its.labels)
    return name


def _is_same_thing(one: OrderName, other: OrderName, hit: Resource) -> bool | None:
    """Two drug codes that differ may be an ingredient's and its product's. Only words can tell."""
    is_same = edits.is_same_thing(one, other)
    has_only_codes = hit.get("resourceType") == "MedicationRequest" and not (one.labels and other.labels)
    return None if has_only_codes and not is_same else is_same


def _is_timely(order: FollowedOrder, hit: Resource, chart: Chart, window: _Span) -> bool | None:
    """Whether a resource was made within the window, or None if the chart does not show that."""
    spans = _written(hit, order.meant, chart)
    if _revises(order, hit):
        spans = [_Span(changed, changed)] if (changed := chart.time_of(hit)) else [_Span(0, chart.now)]
    if any(span.latest < window.earliest for span in spans):
        return False
    earliest = max(span.earliest for span in spans)
    if any(window.earliest <= span.earliest <= window.latest for span in spans):
        return True
    return None if earliest <= window.latest else False


def _written(hit: Resource, meant: Resource, chart: Chart) -> list[_Span]:
    """Return when the server first stored a resource, and then when it says that it was authored, if it does."""
    first = next(iter(chart.histories.get(key_of(hit), ())), None)
    stored = chart.time_of(first or hit)
    is_first = version_of(first or hit) == "1" or (first is not None and not (version_of(first) or "").isdigit())
    spans = [_Span(stored if stored and is_first else 0, stored or _FOR_EVER)]
    authored = text(hit, "authoredOn") or ""
    if authored == meant.get("authoredOn"):
        return spans  # The EHR has copied it from the suggestion.
    if at := timestamp(authored):  # Some servers keep only the minute.
        spans.append(_Span(at + chart.ahead, at + chart.ahead + (60 if at % 60 == 0 else 0)))
    elif day := timestamp(f"{authored[:10]}T00:00:00Z"):  # It is a day in any time zone.
        spans.append(_Span(day - 14 * _HOUR, day + 36 * _HOUR))
    return spans
