"""Finds the resource that the EHR made of a suggestion or a tool call, which gave no id: by patient, code and time."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from msgspec import Struct

from readback_rules.events import exchange_of
from readback_rules.fhir.bodies import Resource
from readback_rules.following import candidates, stages
from readback_rules.following.candidates import Fit
from readback_rules.following.feedback import ANOTHER_WAS_CHOSEN
from readback_rules.following.observing import Chart
from readback_rules.following.order import FollowedOrder
from readback_rules.orders import attributes, identity, model


class Ambiguous(Struct, frozen=True):
    reason: str


class PassedOver(Struct, frozen=True):
    """A suggestion for which another of the agent's orders stands, so that it was neither declined nor ignored."""

    reason: str


Match = Resource | Ambiguous | PassedOver


def match(orders: Sequence[FollowedOrder], chart: Chart, sign_within: float) -> dict[str, Match]:
    """Return what the chart says of each order, by its id. `orders` are those that have no resource yet."""
    fits = list(candidates.fits(orders, chart, sign_within))
    taken = chart.taken | {write.key for write in chart.agent_writes or () if write.action == "create" and write.key}
    meanings = {order.id: _meaning(order) for order in orders}
    found: dict[str, Match] = {}
    owners: dict[str, FollowedOrder] = {}
    free = sorted(_without_copies(_beginnings([fit for fit in fits if fit.key not in taken]), chart), key=_rank)
    for _, equals in itertools.groupby(free, _rank):
        left = _latest([fit for fit in equals if fit.order.id not in found and fit.key not in owners], meanings)
        found |= _among_equals(left)
        owners |= {fit.key: fit.order for fit in left if not fit.doubt}
    for order, reason in _answered_by_others(orders, fits, taken, owners, found, meanings):
        found.setdefault(order.id, PassedOver(reason))
    if not chart.gap:
        waiting = [order for order in orders if order.id not in found]
        found |= dict.fromkeys(_repeats(waiting, meanings, sign_within), PassedOver("the agent suggested it twice"))
    return found


def _rank(fit: Fit) -> tuple[bool, bool, bool]:
    """What is sure comes first, then what the EHR's feedback bears out, and then what agrees in every detail."""
    return bool(fit.doubt), not fit.order.is_expected, not fit.is_exact


def _meaning(order: FollowedOrder) -> Hashable:
    """Return what two showings of a suggestion share. Each tool call is an order of its own."""
    if order.first.source != "cds_hooks":
        return order.id
    name = identity.name(order.meant)
    details = attributes.of_order(model.parse(order.meant), name.shown)
    return order.detail.sender, name.codes or name.labels, frozenset((details | {"instructions": ""}).items())


def _beginnings(fits: list[Fit]) -> list[Fit]:
    """Of a chain of orders, keep the one that was signed: not its proposal, and not its successor."""
    keys = {fit.key for fit in fits}
    signed = (fit.hit for fit in fits if stages.stage_of(fit.hit) != "unsigned")
    proposals = {key for hit in signed for key in stages.named_in(hit, "basedOn")}
    return [fit for fit in fits if fit.key not in proposals and keys.isdisjoint(stages.predecessors(fit.hit))]


def _without_copies(fits: list[Fit], chart: Chart) -> list[Fit]:
    """If the EHR made an expected order twice at once, the first stands for it, and the other is a duplicate."""
    rivals, kept = Counter(fit.key for fit in fits if fit.order.is_expected), list[Fit]()

    def is_a_copy(fit: Fit, first: Fit) -> bool:
        times = chart.time_of(fit.hit), chart.time_of(first.hit)
        is_at_once = times[0] is not None and times[1] is not None and abs(times[0] - times[1]) <= 1
        return first.order is fit.order and is_at_once and candidates.content(first.hit) == candidates.content(fit.hit)

    for fit in fits:
        if not (fit.order.is_expected and rivals[fit.key] == 1 and any(is_a_copy(fit, first) for first in kept)):
            kept.append(fit)
    return kept


def _latest(fits: list[Fit], meanings: dict[str, Hashable]) -> list[Fit]:
    """Of the showings of one suggestion, the last before an order was made is the one that led to it."""
    last = {(fit.key, meanings[fit.order.id]): fit.order for fit in sorted(fits, key=lambda fit: fit.order.first.at)}
    return [fit for fit in fits if fit.doubt or _is_of_one_answer(fit.order, last[fit.key, meanings[fit.order.id]])]


def _among_equals(fits: list[Fit]) -> dict[str, Match]:
    """A pair is a match only if neither of the two is in another pair."""
    found: dict[str, Match] = {}
    rivals = Counter(fit.key for fit in fits)
    for fit in fits:
        if fit.doubt:
            found[fit.order.id] = Ambiguous(f"{fit.key} could be this order, but {fit.doubt}")
        elif fit.order.id in found:
            found[fit.order.id] = Ambiguous(f"{fit.key} could be this order, and so could another in the chart")
        elif rivals[fit.key] > 1:
            found[fit.order.id] = Ambiguous(f"{fit.key} could be this order, or another of the agent's")
        else:
            found[fit.order.id] = fit.hit
    return found


def _answered_by_others(
    orders: Sequence[FollowedOrder],
    fits: list[Fit],
    taken: set[str],
    owners: dict[str, FollowedOrder],
    found: dict[str, Match],
    meanings: dict[str, Hashable],
) -> Iterator[tuple[FollowedOrder, str]]:
    """Yield the suggestions for which another was taken up. One that was accepted is met only by its equal."""
    chosen = {_card(order) for order in orders if isinstance(found.get(order.id), dict)} - {None}
    yield from ((order, ANOTHER_WAS_CHOSEN) for order in orders if not order.is_expected and _card(order) in chosen)
    for fit in fits:
        order, owner = fit.order, owners.get(fit.key)
        is_met = not order.is_expected or fit.is_exact or (owner and meanings[owner.id] == meanings[order.id])
        if order.first.source == "cds_hooks" and not fit.doubt and (owner or fit.key in taken) and is_met:
            yield order, f"{fit.key} followed another of the agent's orders"


def _repeats(waiting: list[FollowedOrder], meanings: dict[str, Hashable], sign_within: float) -> Iterator[str]:
    """Of a suggestion's showings, the first that was accepted stands for all, or else the last."""
    alike = defaultdict(list)
    for order in waiting:
        alike[meanings[order.id]].append(order)
    for showings in alike.values():
        standing, *others = sorted(
            showings, key=lambda one: (0, one.first.at) if one.is_expected else (1, -one.first.at)
        )
        for order in others:
            if abs(order.first.at - standing.first.at) > sign_within:
                standing = order
            elif not _is_of_one_answer(order, standing):
                yield order.id


def _card(order: FollowedOrder) -> tuple[str, int] | None:
    return order.first.choice and (exchange_of(order.id), order.first.choice[0])


def _is_of_one_answer(one: FollowedOrder, other: FollowedOrder) -> bool:
    return exchange_of(one.id) == exchange_of(other.id)
