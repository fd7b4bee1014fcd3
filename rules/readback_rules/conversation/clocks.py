"""A trace has the times of the agent's clock, and writes have those of Readback's. This finds the difference."""

import math
from typing import NamedTuple

from msgspec.structs import replace

from readback_rules.conversation.matching import Match, Matcher
from readback_rules.conversation.run_history import Sent, Step

MAX_SKEW = 300.0  # seconds
_MAX_TRIED = 200


class _Fit(NamedTuple):
    """A write that a call describes, and the shifts of the agent's clock at which the call was open when it passed."""

    step: Step
    sent: Sent
    least: float
    most: float


def aligned(steps: list[Step], writes: list[Sent], matcher: Matcher) -> list[Step]:
    """Move all traced calls by the one shift at which most of them meet their writes. None is preferred."""
    traced = [step for step in steps if step.is_traced and not step.is_by_api]
    own = [sent for sent in writes if sent.has_run_name] or writes
    fits = [
        _Fit(step, sent, sent.at - (step.until or math.inf), sent.at - step.since)
        for step in traced
        if step.since
        for sent in own
        if any(matcher.of_write(asked, sent) >= Match.LIKELY for asked in step.requested_writes)
    ]

    def met_at(shift: float) -> list[_Fit]:
        return [fit for fit in fits if fit.least <= shift <= fit.most]

    def count(shift: float) -> int:
        return len({one for fit in met_at(shift) for one in (fit.step, fit.sent)})

    edges = sorted((edge for fit in fits for edge in (fit.least, fit.most) if abs(edge) <= MAX_SKEW), key=abs)
    if not (best := max([0.0, *edges[:_MAX_TRIED]], key=count)):
        return steps
    least, most = max(fit.least for fit in met_at(best)), min(fit.most for fit in met_at(best))
    shift = (max(least, -MAX_SKEW) + min(most, MAX_SKEW)) / 2
    return [_moved(step, shift) if step in traced else step for step in steps]


def _moved(step: Step, shift: float) -> Step:
    since, until = (time and time + shift for time in (step.since, step.until))
    return replace(step, since=since, until=until, is_moved=True)
