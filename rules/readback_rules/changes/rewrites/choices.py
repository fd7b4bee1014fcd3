"""An element may change its type, as when `rateQuantity` becomes `rateRatio`, or a date gains a time."""

import re
from collections.abc import Iterator
from typing import Any

from readback_rules.changes.rewrites import amounts
from readback_rules.changes.rewrites.ruling import Pair, Ruling
from readback_rules.fhir.bodies import as_list, dicts, text
from readback_rules.fhir.resources import meanings
from readback_rules.fhir.values import may_be_on, moment
from readback_rules.orders import model

_KEPT_BY_THE_DAY = ("AllergyIntolerance", "Condition", "Immunization")  # no one acts on the hour of these
_PRESSURE = re.compile(r"(?i)\s*(\d{2,3}) ?/ ?(\d{2,3})(?: ?mm ?hg)?\s*")
_SYSTOLIC_AND_DIASTOLIC = ("http://loinc.org|8480-6", "http://loinc.org|8462-4")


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


def date_for_a_time(pair: Pair) -> Iterator[Ruling]:
    if pair.at.type in _KEPT_BY_THE_DAY:
        yield Ruling(
            "time", [name for name, at in pair.sent.items() if moment(at) and pair.stored.get(name) == at[:10]]
        )


def split_pressure(pair: Pair) -> Iterator[Ruling]:
    """A blood pressure that was sent as "118/77" may be stored as the two components that FHIR asks for."""
    found = _PRESSURE.fullmatch(text(pair.sent, "valueString") or "")
    if not found or any(name.startswith("value") for name in pair.stored):
        return
    parts = dicts(pair.stored.get("component"))
    for code, number in zip(_SYSTOLIC_AND_DIASTOLIC, found.groups(), strict=True):
        held = [part.get("valueQuantity") for part in parts if code in meanings(part.get("code"))]
        if not held or not all(amounts.are_same({"value": int(number), "unit": "mmHg"}, one) for one in held):
            return
    yield Ruling("structure", ["valueString"])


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
    if not isinstance(value, dict):
        return value
    if value.keys() == {"start", "end"} and value["start"] == value["end"]:
        return value["start"]
    repeat = model.repeat_of(value)
    times = [*as_list(value.get("event")), *as_list(repeat.get("boundsPeriod"))]
    is_once = (
        value.keys() <= {"event", "repeat", "code"}
        and model.schedule_name(value).lower() in ("", "once")
        and all(name == "boundsPeriod" or (name in ("count", "frequency") and repeat[name] == 1) for name in repeat)
        and ("event" in value or "count" in repeat or "code" in value)
    )
    if not (is_once and len(times) == 1):
        return value
    return times[0]["start"] if isinstance(times[0], dict) and times[0].keys() == {"start"} else _as_a_moment(times[0])
