"""Decides whether a rejected write was repaired, which means that a later write achieved the same thing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from readback_rules.changes.elements import ENDED, WITHDRAWN
from readback_rules.workflows.packs import Selector
from readback_rules.workflows.steps import RunStep

_STOPS = (*ENDED, "on-hold")


def of_rejections(
    selector: Selector, steps: Sequence[RunStep], others: Sequence[RunStep]
) -> Iterator[tuple[RunStep, bool | None]]:
    """Yield each rejected write, and whether it was repaired (None if unknown). Its repeated attempts count once.

    `others` holds other runs' writes for the same patients, since those can repair a write too.
    """
    writes = sorted((step for step in (*steps, *others) if step.fate != "read"), key=lambda step: step.at)
    own = {step for step in steps if selector.covers(step.resource_type) and selector.action in (None, step.action)}
    candidates = _Candidates(writes)
    repaired_at: dict[object, int] = {}  # attempts before this index have already been reported
    for index, step in enumerate(writes):
        if step not in own:
            continue
        if step.fate == "stored" and step.why:  # it may have counted as rejected before, so resolve that finding
            yield step, True
        if step.fate != "rejected" or step.selected(selector) == []:
            continue
        goal = step.resource_type, step.patients, _target(step) or step.names, _is_a_stop(step)
        if index > repaired_at.get(goal, -1):
            repair, is_repaired = _find_repair(step, index, candidates.for_patients(step.patients))
            repaired_at[goal] = len(writes) if repair is None else repair
            yield step, is_repaired


class _Candidates:
    """The writes that were not rejected, each with its index, grouped by patient."""

    def __init__(self, writes: Sequence[RunStep]) -> None:
        self._all = [(index, step) for index, step in enumerate(writes) if step.fate != "rejected"]
        self._by_patients = defaultdict[tuple[str, ...], list[tuple[int, RunStep]]](list)
        for index, step in self._all:
            self._by_patients[step.patients].append((index, step))

    def for_patients(self, patients: tuple[str, ...]) -> list[tuple[int, RunStep]]:
        """A write that names no patient may be for anyone."""
        return self._by_patients[patients] + self._by_patients[()] if patients else self._all


def _find_repair(step: RunStep, index: int, candidates: list[tuple[int, RunStep]]) -> tuple[int | None, bool | None]:
    """Return the index of the first write that repairs a rejected one, if any, and whether it counts as repaired."""
    answers = {at: _repairs(later, step) for at, later in candidates if at > index}
    repair = min((at for at, answer in answers.items() if answer), default=None)
    if repair is not None or _was_not_needed(step, candidates):
        return repair, True
    may_exist_already = step.action == "create" and "412" in step.why.partition(":")[0]
    return None, (None if may_exist_already or None in answers.values() else False)


def _repairs(later: RunStep, step: RunStep) -> bool | None:
    """Whether a later write repairs a rejected one. None if the later one was lost, which has its own finding."""
    if later.resource_type != step.resource_type:
        return False
    if_stored = later.fate == "stored" or None
    if (target := _target(step)) and (step.before or _is_a_stop(step) or _target(later) == target):
        is_as_meant = _is_a_stop(later) == _is_a_stop(step)
        return if_stored if _target(later) == target and is_as_meant else False
    if _is_a_stop(later) != _is_a_stop(step):
        return False
    if not step.names.isdisjoint(later.names):
        return if_stored
    # If either names its drug only by a reference, or not at all, they may still be the same drug.
    is_vague = any(
        not one.names or any(name.startswith(("Medication/", "urn:")) for name in one.names) for one in (step, later)
    )
    return None if is_vague else False


def _was_not_needed(step: RunStep, candidates: list[tuple[int, RunStep]]) -> bool:
    """Whether the server refused to stop an order that was already stopped, or to place one already placed."""
    if _is_a_stop(step):
        stopped = WITHDRAWN if step.action == "delete" else (step.status, *WITHDRAWN)
        return (step.before or {}).get("status") in stopped
    fingerprints = step.fingerprints if step.action == "create" else frozenset()
    latest = {one.resource.get("id"): one for _, one in candidates if fingerprints and one.fate == "stored"}
    return any(one.action != "delete" and not fingerprints.isdisjoint(one.fingerprints) for one in latest.values())


def _target(step: RunStep) -> object:
    return step.resource.get("id") if step.action != "create" and isinstance(step.resource.get("id"), str) else None


def _is_a_stop(step: RunStep) -> bool:
    return step.action == "delete" or (step.action != "create" and step.status in _STOPS)
