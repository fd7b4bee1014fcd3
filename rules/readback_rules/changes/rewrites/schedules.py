"""A schedule may be given by name or by numbers, in any unit of time."""

from collections.abc import Iterator
from typing import Any

from readback_rules.changes.rewrites.ruling import Pair, Ruling
from readback_rules.fhir.bodies import as_list, dig, text
from readback_rules.fhir.values import day_of, timestamp
from readback_rules.orders import model
from readback_rules.orders.schedules import Schedule

_MOMENTS_OF_WRITING = (("authoredOn",), ("meta", "lastUpdated"))
_NOW = 15 * 60  # seconds


def same_schedule(pair: Pair) -> Iterator[Ruling]:
    sent, stored = pair.sent, pair.stored
    if pair.at.type != "Timing" and "repeat" not in sent:
        return
    lasted, lasts = (model.duration(model.repeat_of(timing)) for timing in (sent, stored))
    if lasted and lasted == lasts:
        yield Ruling("schedule", [f"repeat.{name}" for name in model.DURATION])
    was, now = _schedule(sent), _schedule(stored)
    if was is None or now is None:
        return
    fields = [f"repeat.{name}" for name in model.SCHEDULE]
    is_named = [model.named_schedule(timing) is not None for timing in (sent, stored) if "code" in timing]
    if "code" not in sent or (all(is_named) and model.schedule_name(sent) != model.schedule_name(stored)):
        fields.append("code")
    if was == now:
        yield Ruling("schedule", fields)
        hours = as_list(dig(stored, "repeat", "timeOfDay"))
        if len(hours) == now.per_day and not {"timeOfDay", "when"} & model.repeat_of(sent).keys():
            yield Ruling("schedule", ["repeat.timeOfDay"], is_settled=False)  # the ward's own rounds, most likely
    elif was.per_day == now.per_day and not any((*was[2:], *now[2:])):
        # Twice a day and every 12 hours give as much, but a ward may give them at other hours.
        yield Ruling("schedule", fields, is_settled=False)


def noted_start(pair: Pair) -> Iterator[Ruling]:
    """An order that names no start begins when it is placed, and a server may say so."""
    bounds = pair.stored.get("boundsPeriod")
    if not isinstance(bounds, dict) or dig(pair.sent, "boundsPeriod", "start") or not (start := text(bounds, "start")):
        return
    if any(_is_at(start, text(pair.context.resources[1], *path) or "") for path in _MOMENTS_OF_WRITING):
        yield Ruling("default", ["boundsPeriod" if bounds.keys() == {"start"} else "boundsPeriod.start"])


def _is_at(start: str, written: str) -> bool:
    one, other = timestamp(start), timestamp(written)
    return day_of(start) == written[:10] or (one is not None and other is not None and abs(one - other) <= _NOW)


def _schedule(timing: dict[str, Any]) -> Schedule | None:
    """Return a Timing's schedule, unless its name and its numbers give different amounts in a day."""
    named, found = model.named_schedule(timing), model.schedule(timing, model.repeat_of(timing))
    return None if named and found and named.per_day != found.per_day else found
