"""A limit on a report, for a release to pass."""

from typing import Literal

from msgspec import Struct

from readback_rules.replay.measures import MEASURES, Report

FIGURES = (*MEASURES, "pairwise_disagreement", "clinical_pairwise_disagreement", "net")


class Gate(Struct):
    measure: str
    limit: float
    value: float | None = None
    result: Literal["passed", "failed", "undecided"] = "undecided"
    why: str = ""  # it is undecided


def decided(gate: Gate, report: Report, is_finished: bool = True) -> Gate:
    """Crashed runs are left out of the measures, so an agent that crashes must not pass on the few that are left."""
    if gate.measure == "net":
        value = report.against.net.value if report.against else None
    else:
        value = getattr(report, gate.measure).value if gate.measure in MEASURES else getattr(report, gate.measure)
    if value is not None and value > gate.limit + 1e-12:
        return Gate(gate.measure, gate.limit, value, "failed")
    has_crashes = report.crashes or (report.against and report.against.crashes)
    why = "some runs crashed" if has_crashes else "no task has two runs to measure it on" if value is None else ""
    why = why if is_finished else "the trial has not ended"
    return Gate(gate.measure, gate.limit, value, "undecided" if why else "passed", why)
