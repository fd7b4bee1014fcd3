"""A concept may be coded in another way, and a status may go by another name.

Readback has no terminology server. So two codes are the same only if they are equal, or are in its table of routes or
of statuses. Where labels alone suggest that they are, it says that it cannot tell.
"""

from collections.abc import Iterator
from typing import Any

from readback_rules.changes import names
from readback_rules.changes.additions import is_at_odds
from readback_rules.changes.elements import WITHDRAWN
from readback_rules.changes.rewrites.ruling import Pair, Ruling
from readback_rules.fhir.bodies import dicts, dig, text
from readback_rules.fhir.resources import code_of, is_real_code, labels_of
from readback_rules.orders import model

# Releases and EHRs have different names for one state. R5's `ended` does not say whether an order ran its course.
_SAME_STATES = (
    {"aborted", "cancelled", "discontinued", "ended", "revoked", "stopped"},
    {"completed", "ended", "finished"},
    {"on-hold", "onleave", "suspended"},
    {"order", "original-order"},
)
_TAKEN_UP = ("received", "accepted", "ready")  # a Task that was requested, and is still to be done
_FALSE_IF_ABSENT = ("asNeeded", "asNeededBoolean", "doNotPerform", "notDone", "notGiven")


def same_status(pair: Pair) -> Iterator[Ruling]:
    sent, stored = pair.sent, pair.stored
    yield Ruling("default", [name for name in _FALSE_IF_ABSENT if sent.get(name) is False and name not in stored])
    if pair.at.type == "Task" and sent.get("status") == "requested" and stored.get("status") in _TAKEN_UP:
        yield Ruling("status", ["status"])
    for name in ("status", "intent", "priority") if pair.at.top else ():
        both = {(text(side, name) or "").lower() for side in (sent, stored)}
        if "" not in both and (len(both) == 1 or any(both <= state for state in _SAME_STATES)):
            yield Ruling("status", [name])
        # Either way the order is off. And an order with no priority is most likely treated as routine.
        elif both <= set(WITHDRAWN) or (both == {"routine", ""} and name not in stored):
            yield Ruling("status", [name], is_settled=False)


def same_concept(pair: Pair) -> Iterator[Ruling]:
    sent, stored = pair.sent, pair.stored
    if pair.at.type != "CodeableConcept" and "coding" not in sent and "coding" not in stored:
        return
    was, now = _codes(sent), _codes(stored)
    systems = [{code.partition("|")[0] for code in codes} for codes in (was, now, was.keys() - now.keys())]
    if systems[1] & systems[2]:  # a code was changed within its system
        return
    before = _codes(pair.earlier).keys()
    if before & (now.keys() - was.keys()) and not was.keys() <= before:  # the old concept's code outlived an update
        return
    if is_same_route(pair.at.name, sent, stored) and all(
        code in was for code in now if code.partition("|")[0] in systems[0]
    ):
        yield Ruling("route", ["coding", "text"])
    elif not was:
        yield from _from_words(pair, now)
    elif was.keys() & now.keys():
        yield from _beside_a_kept_code(pair, was, now)
    elif now and not _values(was) & _values(now) and any(is_labelled(stored, label) for label in labels_of(sent)):
        yield Ruling("code", ["coding", "text"], is_settled=False)  # it was translated into another system


def is_same_route(name: str, sent: Any, stored: Any) -> bool:
    return name.startswith("route") and (route := model.route_of(sent)) is not None and route == model.route_of(stored)


def is_labelled(concept: Any, words: str) -> bool:
    """Whether a concept's text, or else one of its displays, is these words."""
    labels = labels_of(concept)[: 1 if text(concept, "text") else None]
    return any(label.casefold().split() == words.casefold().split() for label in labels)


def _from_words(pair: Pair, now: dict[str, Any]) -> Iterator[Ruling]:
    """Judge a concept that was sent with no code: its words must be kept, and each code must be labelled like them."""
    said = labels_of(pair.sent)
    if any(_contradicts(pair, label) for label in labels_of(pair.stored)):
        return
    shown = labels_of(pair.stored)[: 1 if text(pair.stored, "text") else None]
    if said and "coding" not in pair.sent and any(names.says_all(label, said[0]) for label in shown):
        yield Ruling("code", ["text"], is_settled=any(names.is_same(label, said[0]) for label in shown))
    routes = {model.route_of(side) for side in (pair.sent, pair.stored) if pair.at.name.startswith("route")}
    if now and len(routes - {None}) < 2 and not _codes(pair.earlier).keys() & now.keys():
        labels = (text(coding, "display") or str(coding["code"]) for coding in now.values())
        yield Ruling("code", ["coding"], is_settled=all(names.is_akin(label, said) for label in labels))


def _contradicts(pair: Pair, label: str) -> bool:
    said = labels_of(pair.sent)
    is_a_drug = pair.at.path.startswith("medication")
    return names.is_other_side(label, said) or (is_a_drug and names.is_another_drug(label, said))


def _beside_a_kept_code(pair: Pair, was: dict[str, Any], now: dict[str, Any]) -> Iterator[Ruling]:
    """Judge the codes that were lost, and those that were added in a system that the concept already had.

    EHRs add a drug's ingredient and its product. But readers take a system's first code, so that must be no other drug.
    """
    if pair.at.element.is_modifier and now.keys() - was.keys():
        return
    first = {code.partition("|")[0]: code for code in reversed(now)}
    systems = {code.partition("|")[0] for code in was}
    strangers = [
        code
        for code in now.keys() - was.keys()
        if code.partition("|")[0] in systems
        and not names.is_akin(text(now[code], "display") or "", labels_of(pair.sent))
    ]
    if strangers and (pair.at.is_instruction or set(strangers) & set(first.values())):
        return
    if _values(was.keys() - now.keys()) & _values(now.keys() - was.keys()):  # a code was moved into another system
        return
    added = {code: text(now[code], "display") for code in now.keys() - was.keys()}
    shown = text(pair.stored, "text"), added.get(next(iter(now)))  # what a reader sees first
    if any(_contradicts(pair, label) for label in shown if label):
        return
    is_in_doubt = any(is_at_odds(pair.at, label, pair.sent) for label in added.values())
    yield Ruling("code", ["coding"], is_settled=not (strangers or is_in_doubt) and was.keys() <= now.keys())
    yield Ruling("code", ["text"], is_settled=False)


def _codes(concept: Any) -> dict[str, Any]:
    return {code_of(coding): coding for coding in dicts(dig(concept, "coding")) if is_real_code(coding)}


def _values(codes: Any) -> set[str]:
    return {code.partition("|")[2] for code in codes}
