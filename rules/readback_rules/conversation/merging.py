"""One run's calls, of which several sidecars each saw a part.

A conversation sends its history again, so the sidecar that gets a result also sees the call, and only the one that
saw the model make it knows when that was.
"""

from collections.abc import Mapping

from readback_rules.conversation.run_history import Step
from readback_rules.events import exchange_of


def merge(steps: list[Step], keys: Mapping[str, str]) -> tuple[list[Step], dict[str, str]]:
    """Each call once, under the subject that first had its result; and that subject for each of the others."""
    merged, names = [], dict[str, str]()
    for group in _same_calls(steps, keys):
        kept = next((step for step in group if step.reported), group[0])
        kept.since, kept.is_witnessed = group[0].since, any(step.is_witnessed for step in group)
        names |= {step.subject: kept.subject for step in group}
        merged.append(kept)
    return sorted(merged, key=lambda step: step.since or step.until or 0), names


def _same_calls(steps: list[Step], keys: Mapping[str, str]) -> list[list[Step]]:
    groups: dict[str, list[list[Step]]] = {}
    for step in sorted(steps, key=lambda one: (one.since is None, one.since or one.until or 0)):
        alike = groups.setdefault(keys[step.subject], [])
        free = [group for group in alike if step.since is None and _may_take(group, step)]
        unanswered = [group for group in free if not any(one.reported for one in group)]
        if group := next(iter(unanswered[::-1] or free), None):
            group.append(step)
        else:
            alike.append([step])
    return [group for alike in groups.values() for group in alike]


def _may_take(group: list[Step], step: Step) -> bool:
    is_in_time = step.until is None or (group[0].since or 0) <= step.until
    return is_in_time and exchange_of(step.subject) not in {exchange_of(one.subject) for one in group}
