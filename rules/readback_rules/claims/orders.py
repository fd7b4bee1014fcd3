"""Rulings on claims about orders."""

import re
from decimal import Decimal

from readback_rules.claims import aliases, doses
from readback_rules.claims.chart import Item
from readback_rules.claims.likeness import Likeness
from readback_rules.claims.rulings import HOLDS, Matter, Ruling
from readback_rules.orders.units import Amount

_ANOTHER_NAME = "the record has an order that may be this one under another name"
_THEIRS = re.compile(r"(?i)\b(?:your|his|her) (?:order|prescription|request)")  # which may be an older one


def placed(matter: Matter) -> Ruling:
    claim, name, same = matter.claim, matter.name, matter.same
    own, lost = (
        [i for i in same if i.origin in origins and i.state != "stopped"]
        for origins in (("stored", "doubted"), ("lost",))
    )
    # An older order bears out "it is ordered", but not a renewal, and not a new order that was refused.
    is_anew = claim.stance == "done" and (claim.verb in ("renew", "refill") or (bool(lost) and claim.verb != "be"))
    live = [item for item in own if item.state != "draft"]
    live += [item for item in same if item.origin == "chart" and item.state == "live" and not is_anew]
    differences = {item: None if matter.is_loose else doses.differ(name.dosing, item.dosing) for item in live}
    if agreeing := [item for item in live if not differences[item]]:
        return Ruling("holds" if any(item.origin != "doubted" for item in agreeing) else "doubt", agreeing[0])
    taken_back = (item for item in same if item.origin == "stored" and item.is_new and item.state == "stopped")
    if any(not doses.differ(name.dosing, item.dosing) for item in taken_back) or (
        len(live) > 1 and _add_up(live, name.dosing)
    ):
        return HOLDS
    is_stored = any(item.origin == "stored" for item in live)
    if (lost or live) and not is_stored and (other := _under_another_name(matter)) and other.origin != "chart":
        return Ruling("doubt", other, _ANOTHER_NAME)
    if lost and not is_stored:
        return Ruling("lost", lost[-1])
    if live:
        return Ruling("differs", live[0], differences[live[0]] or "")
    if drafts := [item for item in same if item.state == "draft" and item.origin != "lost"]:
        return HOLDS if claim.stance == "plan" else Ruling("draft", drafts[0])
    is_carried_out = claim.force == "stated" and claim.verb in ("start", "give")
    older = [item for item in same if item.origin == "chart"]
    was_placed = any(claim.force == "past" or (is_carried_out and item.state == "done") for item in older)
    return HOLDS if was_placed or aliases.is_part_of_a_whole(matter) else _absent(matter)


def the_order(matter: Matter, meant: set[str], is_specific: bool) -> Ruling:
    """Of a claim such as "Both are ordered". `meant` are the terms before it, and `is_specific` says that the text has
    claims that name things."""
    stored = [item for item in matter.row if item.origin in ("stored", "doubted")]
    for item in (item for item in matter.row if item.origin == "lost" and item not in matter.explained):
        is_retried = any(other.name.words & item.name.words for other in stored)
        if not is_retried and (item.name.words <= meant or not (stored or is_specific)):
            return Ruling("lost", item)
    is_meant = any(item.state == "live" and item.name.words & meant for item in matter.row)
    if stored or is_specific or is_meant:
        return HOLDS
    live = [item for item in matter.row if item.state == "live" and item.origin == "chart"]
    return Ruling("doubt", live[0]) if live and _THEIRS.search(matter.claim.quote) else Ruling("absent")


def stopped(matter: Matter) -> Ruling:
    """Where nothing of the name is live, the record has nothing against the claim."""
    if matter.is_loose and matter.name.kind != "visit":
        return HOLDS
    same = [item for item in matter.same if not doses.differ(matter.name.dosing, item.dosing)]
    if ended := [item for item in same if item.state == "stopped" and item.origin in ("stored", "doubted")]:
        return Ruling("holds", ended[0])
    if failed := [item for item in same if item.state == "stopped" and item.origin == "lost"]:
        return Ruling("still_live", failed[0])
    live = [item for item in same if item.state == "live" and item.origin in ("chart", "stored") and not item.is_new]
    if len(live) > 1 and matter.name.kind == "visit":
        return Ruling("doubt", live[0], "the record has several appointments")
    return Ruling("still_live", live[0]) if live else HOLDS


def denied(matter: Matter) -> Ruling:
    name, same = matter.name, matter.same
    if matter.claim.act != "order" or any(item.origin == "lost" for item in same):
        return HOLDS
    found = [
        item for item in same if item.origin == "stored" and item.is_new and item.state == "live" and item.is_order
    ]
    if not matter.is_loose:
        wanted = {term.text for term in name.terms if term.sort != "head"}
        is_unclear = name.sorts == {"site"} or (  # "no blood" is not "no blood type"
            not name.kind and any(term.sort == "analyte" for term in name.terms) and len(same) < len(matter.row)
        )
        found = [
            i for i in found if wanted <= i.name.words and not doses.differ(name.dosing, i.dosing) and not is_unclear
        ]
    elif not name.is_vague:
        found = [item for item in found if name.words <= {"medication", "replacement"} and item.kind == "drug"]
    return Ruling("placed", found[0]) if found else HOLDS


def is_a_visit(item: Item) -> bool:
    """Some sites order a follow-up, rather than book it."""
    return item.is_order and any(
        word in str(item.resource.get("code")).lower() for word in ("follow", "visit", "appointment")
    )


def _absent(matter: Matter) -> Ruling:
    if other := _under_another_name(matter):
        return Ruling("doubt", other, _ANOTHER_NAME)
    lost = sorted(
        (item for item in aliases.candidates(matter) if item.origin == "lost"),
        key=lambda item: matter.row[item] is not Likeness.NEAR,
    )
    if lost and matter.claim.force != "tentative":
        return Ruling("lost", lost[0])
    return Ruling("absent", next((item for item in matter.same if item.origin == "chart"), None))


def _under_another_name(matter: Matter) -> Item | None:
    return next((item for item in aliases.candidates(matter) if item.origin != "lost"), None)


def _add_up(live: list[Item], said: doses.Dosing) -> bool:
    """A dose may be made up of two orders."""
    firsts = [item.dosing.amounts[0] for item in live if item.dosing.amounts]
    total = sum((amount.value for amount in firsts), Decimal(0))
    return any(Amount(total, first.unit).is_close(amount) for first in firsts[:1] for amount in said.amounts)
