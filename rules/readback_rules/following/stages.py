"""Where an order's resource is in its life, in any FHIR version."""

from typing import Literal

from readback_rules.changes.elements import ENDED, WITHDRAWN
from readback_rules.fhir.addresses import parse_address
from readback_rules.fhir.bodies import Resource, as_list, dig, text
from readback_rules.fhir.values import timestamp
from readback_rules.orders import model, units

Stage = Literal["unsigned", "live", "held", "withdrawn", "completed", "unknown"]

_DRAFTS = ("draft", "proposed", "planned")
_HELD = ("on-hold", "suspended")
_ONLY_AN_IDEA = ("plan", "option")
_DAY_ENDS = 36 * 3600  # seconds from a date's midnight in UTC until it has ended everywhere
_SHORTEST_COURSE = 7200


def stage_of(resource: Resource) -> Stage:
    status = text(resource, "status") or "active"
    if status in ENDED:
        return "withdrawn" if status in WITHDRAWN else "completed"
    if status in _HELD:
        return "held"
    if status in _DRAFTS or text(resource, "intent") in ("proposal", *_ONLY_AN_IDEA):
        return "unsigned"
    return "live" if status == "active" else "unknown"


def asks_for_a_signature(resource: Resource) -> bool:
    """An active plan is complete as it is, although nobody will carry it out."""
    return not (text(resource, "intent") in _ONLY_AN_IDEA and text(resource, "status") == "active")


def is_stat(resource: Resource) -> bool:
    return (text(resource, "priority") or "").lower() == "stat"


def has_run_out(resource: Resource, began: float, moment: float) -> bool:
    """Whether an order that began at one time had reached its own end by another. Some servers then say `stopped`."""
    order = model.parse(resource)
    stated = [end for is_end, end in order.times if is_end]
    stated += filter(None, [text(resource, "dispenseRequest", "validityPeriod", "end")])
    ends = [timestamp(end) or _earliest_on(end, began) for end in stated]
    durations = [model.measure(dosage.repeat.get("boundsDuration")).low for dosage in order.dosages]
    if hours := [float(one.value) for one in durations if one and one.unit == units.ONE_DAY.unit]:
        ends.append(began + 3600 * sum(hours))
    return began < max(filter(None, ends), default=0) <= moment


def last_dose_ends(resource: Resource) -> float | None:
    """Return when the last of an order's dosages has surely ended, if each says when. A test may just be overdue."""
    stated = [text(dosage.repeat, "boundsPeriod", "end") for dosage in model.parse(resource).dosages]
    stated = [end] if (end := text(resource, "effectiveDosePeriod", "end")) else stated
    ends = [timestamp(end) or ((day := timestamp(f"{end}T00:00:00Z")) and day + _DAY_ENDS) for end in stated]
    return max(filter(None, ends)) if ends and all(ends) else None


def _earliest_on(date: str, began: float) -> float | None:
    """A date with no time may end an order at any hour, but not one that was placed on that day just before."""
    day = timestamp(f"{date}T00:00:00Z")
    return max(day, began + _SHORTEST_COURSE) if day and began < day + _DAY_ENDS else None


def named_in(resource: Resource, *elements: str) -> set[str]:
    """Return the resources to which these elements refer, as `Type/id`."""
    references = (text(one, "reference") for name in elements for one in as_list(dig(resource, name)))
    return {address.key for one in references if one and (address := parse_address(one))}


def predecessors(resource: Resource) -> set[str]:
    return named_in(resource, "replaces", "priorPrescription", "priorRequest")
