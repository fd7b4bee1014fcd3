"""A gate is an upper limit on one measure of a report, which a release must stay within."""

from typing import Literal

from msgspec import Struct

from readback_rules.replay.measures import MEASURES, Report

FIGURES = (*MEASURES, "pairwise_disagreement", "clinical_pairwise_disagreement", "net")


class Gate(Struct):
    measure: str
    limit: float
    value: float | None = None
    result: Literal["passed", "failed", "undecided"] = "undecided"
    why: str = ""  # the reason, if it is undecided


def decided(gate: Gate, report: Report, is_finished: bool = True) -> Gate:
    """Return the gate with its result. Crashed runs are not measured, so a report that has any cannot pass."""
    if gate.measure == "net":
        value = report.against.net.value if report.against else None
    else:
        value = getattr(report, gate.measure).value if gate.measure in MEASURES else getattr(report, gate.measure)
    if value is not None and value > gate.limit + 1e-12:
        return Gate(gate.measure, gate.limit, value, "failed")
    if not is_finished:
        why = "the trial has not ended"
    elif report.crashes or (report.against and report.against.crashes):
        why = "some runs crashed"
    else:
        why = "no task has two runs to measure it on" if value is None else ""
    return Gate(gate.measure, gate.limit, value, "undecided" if why else "passed", why)
