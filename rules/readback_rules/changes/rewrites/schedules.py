"""A schedule may be given by name or by numbers, in any unit of time."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from readback_rules.changes import additions
from readback_rules.changes.elements import ENDED
from readback_rules.changes.rewrites import choices
from readback_rules.changes.rewrites.ruling import Pair, Ruling
from readback_rules.fhir.bodies import as_list, dig, text
from readback_rules.fhir.values import day_of, moment, timestamp
from readback_rules.orders import model
from readback_rules.orders.schedules import DAY, Schedule

_MOMENTS_OF_WRITING = (("authoredOn",), ("meta", "lastUpdated"))
_NOW = 15 * 60  # seconds
_SOON = 2 * DAY  # the next round or working day, in any time zone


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
        if _are_spread(hours, now) and not {"timeOfDay", "when"} & model.repeat_of(sent).keys():
            yield Ruling("schedule", ["repeat.timeOfDay"], is_settled=False)  # the ward's own rounds, most likely
    elif was.per_day == now.per_day and not any((*was[2:], *now[2:])):
        # Twice a day and every 12 hours give as much, but a ward may give them at other hours.
        yield Ruling("schedule", fields, is_settled=False)


def noted_start(pair: Pair) -> Iterator[Ruling]:
    """An order that names no start begins when it is placed, and a server may say so."""
    bounds = pair.stored.get("boundsPeriod")
    if not isinstance(bounds, dict) or dig(pair.sent, "boundsPeriod", "start") or not (start := text(bounds, "start")):
        return
    if _is_now(start, pair):
        yield Ruling("default", ["boundsPeriod" if bounds.keys() == {"start"} else "boundsPeriod.start"])


def noted_window(pair: Pair) -> Iterator[Ruling]:
    """A server may say when an order is valid or due, unless that puts the order off or has it expire at once."""
    for name in pair.stored.keys() - pair.sent.keys() - {other for _, other in choices.renamed(pair)}:
        window = additions.window(name, pair.stored[name], pair.at)
        earlier = dig(pair.earlier, name)
        if not window or (earlier and not pair.differences(name, earlier, pair.stored[name])):  # the write removed it
            continue
        start, end = text(window, "start") or text(window), text(window, "end")
        wait, left = _from_now(start, pair), _from_now(end, pair)
        if pair.context.resources[1].get("status") in ENDED:  # a server notes when an order ran
            yield Ruling("default", [name])
        elif (wait or 0) <= _SOON and (left or 0) >= -_SOON:
            has_begun = not start or _is_now(start, pair) or (isinstance(window, dict) and (wait or 0) < 0)
            yield Ruling("default", [name], is_settled=has_begun and (not end or (left or 0) > 0))


def dated_course(pair: Pair) -> Iterator[Ruling]:
    """A course of so many days may be given its dates, if it starts when it is ordered."""
    spans = [span.value for span in model.measure(pair.sent.get("boundsDuration")).amounts if span.unit == "h"]
    start, end = (text(pair.stored, "boundsPeriod", name) or "" for name in ("start", "end"))
    first, last = _seconds(start), _seconds(end)
    if not spans or "boundsDuration" in pair.stored or first is None or last is None:
        return
    # A Period includes the whole of its last day. But a server may name the last dose, or the day after it.
    excess = abs(last + DAY * (len(end) == 10) - first - float(spans[0]) * 3600)
    if excess <= min(DAY, float(spans[0]) * 3600 / 4) and abs(_from_now(start, pair) or 0) <= _SOON:
        is_exact = excess <= _NOW and _is_now(start, pair)
        yield Ruling("schedule", ["boundsDuration", "boundsPeriod"], is_settled=is_exact)


def _are_spread(hours: list[Any], schedule: Schedule) -> bool:
    """Whether there is an hour for each dose, and no two are closer than a quarter of the even interval."""
    times = sorted(time for hour in hours if (time := _seconds(f"2000-01-01T{hour}")))
    if not times or not len(hours) == len(times) == schedule.per_day:
        return False
    return all(later - time >= DAY / len(times) / 4 for time, later in pairwise([*times, times[0] + DAY]))


def _moments_of_writing(pair: Pair) -> list[str]:
    return [found for path in _MOMENTS_OF_WRITING if (found := text(pair.context.resources[1], *path))]


def _is_now(start: str, pair: Pair) -> bool:
    return any(_is_at(start, written) for written in _moments_of_writing(pair))


def _is_at(start: str, written: str) -> bool:
    one, other = timestamp(start), timestamp(written)
    return day_of(start) == written[:10] or (one is not None and other is not None and abs(one - other) <= _NOW)


def _from_now(when: str | None, pair: Pair) -> float | None:
    """Return how many seconds after the write a time is, if the record shows when it was written."""
    written = _moments_of_writing(pair)
    then, now = _seconds(when or ""), _seconds(written[-1]) if written else None
    return None if then is None or now is None else then - now


def _seconds(when: str) -> float | None:
    """Place a date or a time roughly. One that has no zone is taken to be in UTC."""
    return timestamp(when) or timestamp(f"{when}Z" if moment(when) else f"{when}T00:00Z")


def _schedule(timing: dict[str, Any]) -> Schedule | None:
    """Return a Timing's schedule, unless its name and its numbers give different amounts in a day."""
    named, found = model.named_schedule(timing), model.schedule(timing, model.repeat_of(timing))
    return None if named and found and named.per_day != found.per_day else found
