"""Whether a write that was rejected has been put right."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from readback_rules.changes.elements import ENDED, WITHDRAWN
from readback_rules.workflows.packs import Selector
from readback_rules.workflows.steps import Step

_STOPS = (*ENDED, "on-hold")


def of_rejections(
    selector: Selector, steps: Sequence[Step], others: Sequence[Step]
) -> Iterator[tuple[Step, bool | None]]:
    """Once for all the tries of one write. `others` are other runs' writes for the same patients."""
    writes, own = sorted((one for one in (*steps, *others) if one.fate != "read"), key=lambda one: one.at), set(steps)
    outcomes = defaultdict[tuple[str, ...], list[tuple[int, Step]]](list)  # by patient, and under none for all
    for place, step in enumerate(writes):
        for patients in {step.patients, ("",)} if step.fate != "rejected" else ():
            outcomes[patients].append((place, step))
    told_until: dict[object, int] = {}
    for place, step in enumerate(writes):
        if step not in own or not selector.covers(step.resource_type) or selector.action not in (None, step.action):
            continue
        if step.fate == "stored" and step.why:  # it may once have counted as rejected
            yield step, True
        if step.fate != "rejected" or step.selected(selector) == []:
            continue
        same = step.resource_type, step.patients, _target(step) or step.names, _is_a_stop(step)
        if place > told_until.get(same, -1):
            near = outcomes[step.patients] + outcomes[()] if step.patients else outcomes["",]
            answers = [(at, _repairs(one, step)) for at, one in near if at > place]
            told_until[same] = min((at for at, answer in answers if answer), default=len(writes))
            is_repaired = told_until[same] < len(writes) or _was_not_needed(step, near)
            # A 412 may say that the order is there already.
            is_there = step.action == "create" and "412" in step.why.partition(":")[0]
            may_be = is_there or any(answer is None for _, answer in answers)
            yield step, is_repaired or (None if may_be else False)


def _repairs(later: Step, step: Step) -> bool | None:
    """A try that was lost has a finding of its own, and so leaves this in doubt."""
    if later.resource_type != step.resource_type:
        return False
    is_sure = later.fate == "stored" or None
    if (target := _target(step)) and (step.before or _is_a_stop(step) or _target(later) == target):
        is_as_meant = _is_a_stop(later) == _is_a_stop(step)
        return is_sure if _target(later) == target and is_as_meant else False
    if _is_a_stop(later) != _is_a_stop(step):
        return False
    if not step.names.isdisjoint(later.names):
        return is_sure
    # Where one names its drug by a reference or not at all, they may yet be the same.
    is_vague = any(
        not one.names or any(name.startswith(("Medication/", "urn:")) for name in one.names) for one in (step, later)
    )
    return None if is_vague else False


def _was_not_needed(step: Step, near: list[tuple[int, Step]]) -> bool:
    """A server may refuse to stop what is stopped, or to place what is placed."""
    if _is_a_stop(step):
        return (step.before or {}).get("status") in (
            WITHDRAWN if step.action == "delete" else (step.status, *WITHDRAWN)
        )
    fingerprints = step.fingerprints if step.action == "create" else frozenset()
    latest = {one.resource.get("id"): one for _, one in near if fingerprints and one.fate == "stored"}
    return any(one.action != "delete" and not fingerprints.isdisjoint(one.fingerprints) for one in latest.values())


def _target(step: Step) -> object:
    return step.resource.get("id") if step.action != "create" and isinstance(step.resource.get("id"), str) else None


def _is_a_stop(step: Step) -> bool:
    return step.action == "delete" or (step.action != "create" and step.status in _STOPS)
