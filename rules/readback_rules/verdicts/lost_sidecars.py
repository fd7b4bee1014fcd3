"""What a hub concludes when a sidecar is gone and has left its work unfinished."""

from readback_rules.events import Head, Intended, Judged, VerdictDetail, WriteDetail

_REASON = "its sidecar fell silent before the check ended"


def is_gap_lost(gap_end: Head, stored: int, pruned_to: Head | None, is_retired: bool) -> bool:
    """Whether to give up the events after sequence `stored`: only if the sidecar has pruned them, or was retired."""
    is_pruned = pruned_to is not None and pruned_to.sequence >= gap_end.sequence
    return gap_end.sequence > stored and (is_retired or is_pruned)


def presumed_verdict(write: Intended, age: float, reason: str = _REASON) -> Judged:
    """Return the verdict that stands for a write until its sidecar comes back with the real one."""
    what = write.detail or WriteDetail(resource_type="", description="")
    return Judged(
        subject=write.subject,
        verdict="unverifiable",
        told="unknown",
        action=write.action,
        resource_type=write.resource_type,
        seconds=round(max(age, 0), 4),
        reads=0,
        presumed=True,
        agent=write.agent,
        agent_version=write.agent_version,
        detail=VerdictDetail(
            patients=what.patients, server=what.server, reason=reason, description=what.description, run=what.run
        ),
    )
