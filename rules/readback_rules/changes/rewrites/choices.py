"""An element may change its type, as when `rateQuantity` becomes `rateRatio`, or a date gains a time."""

from collections.abc import Iterator
from typing import Any

from readback_rules.changes.rewrites import amounts
from readback_rules.changes.rewrites.ruling import Pair, Ruling
from readback_rules.fhir.bodies import as_list
from readback_rules.fhir.values import may_be_on, moment


def same_in_another_type(pair: Pair) -> Iterator[Ruling]:
    for name, other in renamed(pair):
        sent, stored = pair.sent[name], pair.stored[other]
        if amounts.are_same(_as_a_quantity(sent), _as_a_quantity(stored)):
            has_a_dose = any(field.startswith("dose") for field in pair.sent)
            yield Ruling("unit", [name, other], is_settled=has_a_dose or amounts.are_rates(sent, stored))
        elif not name.startswith("medication") and not pair.differences(name, _as_a_moment(sent), _as_a_moment(stored)):
            yield Ruling("structure", [name, other])


def time_for_a_date(pair: Pair) -> Iterator[Ruling]:
    """A server that gave a date a time of its own, or moved its midnight to UTC, may or may not have kept the day."""
    stored = pair.stored
    names = [name for name, value in pair.sent.items() if isinstance(value, str) and moment(stored.get(name))]
    yield Ruling("time", [name for name in names if may_be_on(pair.sent[name], stored[name])], is_settled=False)


def renamed(pair: Pair) -> Iterator[tuple[str, str]]:
    """Yield each element that is stored only under another type's name, as its two names."""
    stored = {_stem(pair, name): name for name in pair.stored if name not in pair.sent}
    for name in pair.sent:
        if name not in pair.stored and (other := stored.get(_stem(pair, name))):
            yield name, other


def _stem(pair: Pair, name: str) -> str:
    return pair.at.field(name).element.choice or name


def _as_a_quantity(value: Any) -> Any:
    return value if isinstance(value, dict | str) else {"value": value}


def _as_a_moment(value: Any) -> Any:
    """Reduce a Period that ends as it starts, or a Timing of one event, to that moment."""
    if isinstance(value, dict) and value.keys() == {"start", "end"} and value["start"] == value["end"]:
        return value["start"]
    is_one_event = isinstance(value, dict) and value.keys() == {"event"} and len(as_list(value["event"])) == 1
    return as_list(value["event"])[0] if is_one_event else value
