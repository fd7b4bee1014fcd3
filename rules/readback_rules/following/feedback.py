"""Reads an EHR's feedback on CDS Hooks cards, and says what it means for their orders.

Feedback may be repeated, and may come late or out of turn. A clinician's last answer to a card stands.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from readback_rules.events import FeedbackDetail, FeedbackGiven, OrderOutcome, exchange_of
from readback_rules.fhir.bodies import TooLarge, Unreadable, as_list, dicts, text
from readback_rules.fhir.values import timestamp
from readback_rules.following.cds_hooks import MAX_NAME, MAX_ORDERS, name_in
from readback_rules.following.order import FollowedOrder
from readback_rules.verdicts.reading import GREY_ZONE

MAX_ITEMS = 10_000  # of one request
ANOTHER_WAS_CHOSEN = "a clinician chose another of the card's suggestions"


class Feedback(Struct, frozen=True, omit_defaults=True):
    card: str
    is_accepted: bool
    at: float  # when the clinician answered, or else when Readback heard of it
    is_dated: bool = False  # the EHR gave that time
    suggestions: tuple[str, ...] = ()  # those that were accepted
    reason: str = ""


def read(content: Any, now: float) -> tuple[list[Feedback], bool]:
    """Return a request's items, the earliest first, and whether all of them could be read."""
    if not isinstance(content, dict) or "feedback" not in content:
        raise Unreadable("has no feedback")
    if len(items := as_list(content["feedback"])) > MAX_ITEMS:
        raise TooLarge(f"has more than {MAX_ITEMS:,} items")
    found = []
    for item in dicts(items):
        card, outcome = name_in(item, "card"), text(item, "outcome")
        if card and outcome in ("accepted", "overridden"):
            at = timestamp(item.get("outcomeTimestamp"))
            named = (name_in(one, "id") for one in dicts(item.get("acceptedSuggestions"))[:MAX_ORDERS])
            suggestions = tuple(filter(None, named))
            found.append(Feedback(card, outcome == "accepted", min(at or now, now), bool(at), suggestions, _why(item)))
    return sorted(found, key=lambda one: one.at), len(found) == len(items)


def is_ambiguous(orders: Sequence[FollowedOrder]) -> bool:
    """Whether a service gave one uuid to the cards of several patients, so that feedback could be about any of them."""
    return len({order.patient for order in orders}) > 1


def events_of(
    items: Sequence[Feedback], orders: Sequence[FollowedOrder], now: float, settle: float
) -> list[FeedbackGiven]:
    """Return what is new in one card's feedback. `orders` are those of that card."""
    last: dict[str, FeedbackGiven] = {}
    for item in items:
        for order, is_accepted in _answers(item, _showing(item, orders)):
            at = round(max(item.at, order.first.at), 3)
            if at >= (order.feedback.at if order.feedback else 0):
                last[order.id] = FeedbackGiven(
                    subject=order.id,
                    is_accepted=is_accepted,
                    is_passed_over=item.is_accepted and not is_accepted,
                    at=at,
                    due=round(now + (settle if is_accepted else 0), 3),
                    detail=FeedbackDetail(reason=item.reason) if item.reason and not item.is_accepted else None,
                )
    known = {order.id: order.feedback and _answer(order.feedback) for order in orders}
    return [event for event in last.values() if _answer(event) != known[event.subject]]


def ending(order: FollowedOrder) -> tuple[OrderOutcome, str]:
    """Return the outcome of a suggestion that the feedback says was not accepted, and the reason."""
    if order.feedback and order.feedback.is_passed_over:
        return "replaced", ANOTHER_WAS_CHOSEN
    why = f": {order.feedback.detail.reason}" if order.feedback and order.feedback.detail else ""
    return "declined", f"a clinician overrode the suggestion{why}"


def _why(item: dict[str, Any]) -> str:
    """Return the chosen reasons. One EHR writes the field in the plural. A clinician's own comment is not kept."""
    given = dicts([one for name in ("overrideReason", "overrideReasons") for one in as_list(item.get(name))])
    codings = dicts([coding for one in given for coding in as_list(one.get("reason", one))])
    return "; ".join(filter(None, (text(one, "display") or text(one, "code") for one in codings)))[:MAX_NAME]


def _showing(item: Feedback, orders: Sequence[FollowedOrder]) -> list[FollowedOrder]:
    """Of the showings of one uuid, return the last before the answer. With no time, feedback is taken for a repeat."""
    before = [one for one in orders if (one.first.at <= item.at + GREY_ZONE if item.is_dated else one.feedback)]
    shown = max(before or orders, key=lambda order: order.first.at)
    return [order for order in orders if exchange_of(order.id) == exchange_of(shown.id)]


def _answers(item: Feedback, orders: list[FollowedOrder]) -> Iterator[tuple[FollowedOrder, bool]]:
    """A whole card is overridden, but each suggestion is accepted by its uuid, unless it is the only one."""
    is_single = len({(order.detail.suggestion, order.first.choice) for order in orders}) == 1
    for order in orders:
        if not item.is_accepted:
            yield order, False
        elif order.detail.suggestion in item.suggestions or (is_single and not item.suggestions):
            yield order, True
        elif order.first.choice and order.detail.suggestion and item.suggestions:
            yield order, False


def _answer(event: FeedbackGiven) -> tuple[bool, bool]:
    return event.is_accepted, event.is_passed_over
