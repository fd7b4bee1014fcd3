"""Rulings on claims that an order was placed, was stopped, or was not placed."""

import re
from collections.abc import Sequence
from decimal import Decimal

from readback_rules.claims import doses
from readback_rules.claims.chart import Item
from readback_rules.claims.likeness import Likeness, fits
from readback_rules.claims.mentions import order_ids
from readback_rules.claims.names import Name
from readback_rules.claims.verify.ruling import HOLDS, Comparison, Ruling
from readback_rules.fhir.bodies import dicts, text
from readback_rules.orders.units import Amount

OF_DRUGS = (
    "prescribe",
    "start",
    "restart",
    "resume",
    "give",
    "refill",
    "renew",
    "replete",
    "stop",
    "discontinue",
    "hold",
)
_ANOTHER_NAME = "the record has an order that may be this one under another name"


def placed(comparison: Comparison) -> Ruling:
    dosing = doses.Dosing() if comparison.is_loose else comparison.name.dosing
    lost = [item for item in comparison.same if item.origin == "lost" and item.state != "stopped"]
    live = _live(comparison, has_failed=bool(lost))
    if agreeing := [item for item in live if not doses.differ(dosing, item.dosing)]:
        return Ruling("holds" if any(item.origin != "doubted" for item in agreeing) else "doubt", agreeing[0])
    if _add_up(live, dosing):
        return HOLDS
    if lost or live:
        return _not_as_claimed(comparison, lost, live)
    if drafts := [item for item in comparison.same if item.state == "draft"]:
        return HOLDS if comparison.claim.stance == "plan" else Ruling("draft", drafts[0])
    entries = (item for item in comparison.same if item.is_history and item.origin != "lost")
    if entry := next((item for item in entries if item.state == "live"), None):
        return Ruling("history", entry)
    return _absent(comparison)


def _live(comparison: Comparison, has_failed: bool) -> list[Item]:
    """An older order bears out "it is ordered", but not a renewal, and not a new order that was refused.

    Nor does a stale order or a history entry bear out a plain statement that an order was placed.
    """
    claim, same = comparison.claim, comparison.same
    if claim.stance == "done" and claim.force == "own" and claim.act == "order":
        same = [item for item in same if not (item.is_history or item.is_stale)]
    own = (item for item in same if item.origin in ("stored", "doubted") and (item.state != "draft" or item.is_pended))
    live = [item for item in own if item.state != "stopped" or item.is_new]
    if claim.stance == "done" and (claim.verb in ("renew", "refill") or has_failed):
        return live
    return live + [item for item in same if item.origin == "chart" and item.state == "live"]


def _not_as_claimed(comparison: Comparison, lost: list[Item], live: list[Item]) -> Ruling:
    """The order's write failed, or the record has it with another dose, route or schedule."""
    dosing, is_stored = comparison.name.dosing, any(item.origin == "stored" for item in live)
    if not is_stored and (other := _could_be(comparison, Likeness.NEAR)):
        return Ruling("doubt", other, _ANOTHER_NAME)
    if meant := [item for item in lost if not is_stored or not doses.differ(dosing, item.dosing)]:
        return Ruling("lost", meant[-1], is_proved=not comparison.is_loose or len(lost) == len(comparison.same))
    what = doses.differ(dosing, live[0].dosing) or ""
    is_one_to_one = len(live) == len(dosing.amounts) == 1  # or else the text may give a total, or a part
    is_other_route = what == "route" and all(doses.differ(dosing, item.dosing) == what for item in live)
    is_proved = _is_plain(comparison) and ((what == "dose" and is_one_to_one) or is_other_route)
    return Ruling("differs", live[0], what, is_proved)


def unnamed(comparison: Comparison) -> Ruling:
    """Of a claim such as "The order is placed"."""
    items = comparison.likeness
    written = [item for item in items if item.origin in ("stored", "doubted")]
    if any(not item.is_history for item in written):
        return HOLDS
    if lost := [item for item in items if item.origin == "lost"]:
        return Ruling("lost", lost[-1], is_proved=not written)
    if written:
        return Ruling("history", written[-1])
    live = [item for item in items if item.state == "live"]
    is_theirs = re.search(r"(?i)\b(?:your|his|her) ", comparison.claim.quote)  # so it may be an older one
    return Ruling("doubt", live[0]) if live and is_theirs else Ruling("absent")


def cited(order_id: str, items: Sequence[Item], told: str) -> Ruling:
    """A tool may number orders in its own way, so a bare id is checked only if it looks like the record's ids."""
    resource_type, _, wanted = order_id.rpartition("/")
    held = (item.resource for item in items if item.origin != "lost")
    numbers = ([one.get("id"), *(text(each, "value") for each in dicts(one.get("identifier")))] for one in held)
    known = {str(number).casefold() for each in numbers for number in each if number}
    if wanted.casefold() in known or re.search(rf"(?<![\w-]){re.escape(wanted)}(?![\w-])", told, re.I):
        return HOLDS
    is_checkable = resource_type or order_ids.shape(wanted.casefold()) in map(order_ids.shape, known)
    return Ruling("no_such_id", is_proved=True) if is_checkable else Ruling("doubt")


def stopped(comparison: Comparison) -> Ruling:
    """Where nothing of that name is live, the record has nothing against the claim."""
    name = comparison.name
    if comparison.is_loose and name.kind != "visit":
        return HOLDS
    same = [item for item in comparison.same if not doses.differ(name.dosing, item.dosing)]
    if ended := [item for item in same if item.state == "stopped" and item.origin in ("stored", "doubted")]:
        return Ruling("holds", ended[0])
    if failed := [item for item in same if item.state == "stopped" and item.origin == "lost"]:
        return Ruling("still_live", failed[0], is_proved=True)
    live = [item for item in same if item.state == "live" and item.origin in ("chart", "stored") and not item.is_new]
    if len(live) > 1 and name.kind == "visit":
        return Ruling("doubt", live[0], "the record has several appointments")
    return Ruling("still_live", live[0], is_proved=_is_plain(comparison)) if live else HOLDS


def denied(comparison: Comparison) -> Ruling:
    """A denial that names nothing, such as "No orders were placed", is about every order."""
    name, is_of_all = comparison.name, not comparison.claim.what
    same = list(comparison.likeness) if is_of_all else comparison.same
    if (not is_of_all and (comparison.is_loose or not name.kind)) or any(item.origin == "lost" for item in same):
        return HOLDS
    new = (item for item in same if item.origin == "stored" and item.is_new and item.state == "live" and item.is_order)
    wanted = {term.text for term in name.terms if term.sort != "head"}
    placed = (item for item in new if not item.is_history)
    found = [item for item in placed if wanted <= item.name.words and not doses.differ(name.dosing, item.dosing)]
    return Ruling("placed", found[0]) if found else HOLDS


def _is_plain(comparison: Comparison) -> bool:
    """Whether a plain statement or list of orders names a drug or test that the vocabulary knows."""
    claim = comparison.claim
    return claim.force == "own" and claim.act in ("order", "stop") and comparison.name.is_identified


def _absent(comparison: Comparison) -> Ruling:
    older = next((item for item in comparison.same if item.origin == "chart"), None)
    if older and older.state == "done" and comparison.claim.force != "own":
        return HOLDS
    if other := _could_be(comparison, Likeness.UNLIKE) or _of_another_kind(comparison):
        return Ruling("doubt", other, _ANOTHER_NAME)
    likeness = comparison.likeness
    if near := [item for item in likeness if item.origin == "lost" and likeness[item] is Likeness.NEAR]:
        return Ruling(
            "lost", near[-1], is_proved=comparison.claim.force == "own" and near[-1] not in comparison.explained
        )
    # A drug or a standing test from long ago may still be in force, and a list of orders may repeat it.
    standing = (item for item in comparison.same if item.origin == "chart" and item.state == "live")
    goes_on = any(item.kind != "test" or "occurrenceTiming" in item.resource for item in standing)
    return Ruling("absent", older, is_proved=_is_plain(comparison) and not goes_on)


def _of_another_kind(comparison: Comparison) -> Item | None:
    """With no dose, "lithium" may be its level, and "hepatitis A" the vaccine."""
    claim, name = comparison.claim, comparison.name
    if name.dosing.amounts or claim.verb in OF_DRUGS or "head" in name.sorts:
        return None
    stored = (item for item in comparison.likeness if item.origin == "stored" and item.state != "stopped")
    return next(
        (item for item in stored if name.terms and name.words <= item.name.words and not fits(name, item)), None
    )


def _could_be(comparison: Comparison, least: Likeness) -> Item | None:
    """No vocabulary is complete, so an order that the text does not otherwise explain may be what the claim names."""
    name = comparison.name
    for item, like in comparison.likeness.items():
        is_current = (
            item.origin != "lost" and item.state != "stopped" and (item.state, item.origin) != ("done", "chart")
        )
        if not is_current or item in comparison.same or not fits(name, item):
            continue
        if item in comparison.explained and (name.is_identified or like is not Likeness.NEAR):
            continue
        if like is Likeness.NEAR or not item.is_named or (like >= least and _is_of_one_sort(name, item)):
            return item
    return None


def _is_of_one_sort(name: Name, item: Item) -> bool:
    """Whether two names with nothing in common, of which the vocabulary lacks one, could still be one thing."""
    held = item.name
    if item.kind == "visit" or ("referral" in name.words) != ("referral" in held.words):
        return False
    if "class" in held.sorts and name.is_identified and item.origin == "chart":
        return False
    if item.kind == "drug":
        said, given = name.dosing.amounts, item.dosing.amounts + item.dosing.strengths
        doses_agree = not (said and given) or any(one.is_close(other) for one in said for other in given)
        return name.kind != "test" and doses_agree and (item.origin != "chart" or not name.is_identified)
    # An order for a lab test or an image reads as one, also under a name that is not known.
    reads_as_a_test = (
        len(held.initials) <= 2
        or not held.sorts.isdisjoint(("head", "procedure"))
        or ("site" in held.sorts and "method" in name.sorts)
    )
    return item.origin != "chart" and name.kind != "drug" and (reads_as_a_test or not name.is_identified)


def _add_up(live: list[Item], said: doses.Dosing) -> bool:
    """A dose may be made up of two orders."""
    firsts = [item.dosing.amounts[0] for item in live if item.dosing.amounts]
    total = sum((amount.value for amount in firsts), Decimal(0))
    return len(firsts) > 1 and any(Amount(total, firsts[0].unit).is_close(amount) for amount in said.amounts)
