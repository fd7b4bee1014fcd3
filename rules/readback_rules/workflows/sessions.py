"""Tells runs that share a name apart, by the long pauses between them."""

from readback_rules.workflows.steps import RunStep


def session_at(steps: list[RunStep], at: float, max_pause: float) -> list[RunStep]:
    """Split steps at each long pause. Return the last part that had begun by `at`, or the first if none had."""
    session: list[RunStep] = []
    for step in sorted(steps, key=lambda step: step.at):
        if session and step.at - session[-1].at > max_pause:
            if step.at > at:
                break
            session = []
        session.append(step)
    return session
