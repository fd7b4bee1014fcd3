"""Turns the results of rules into ledger events. Everything here blocks.

An event that the ledger already has is not made again, so it is safe to evaluate a run twice.
"""

import hashlib
import time
from collections.abc import Iterable

from readback_proxy.ledger.queries import views
from readback_proxy.ledger.queries.run_steps import MAX_STEPS, RunKey, RunSteps
from readback_proxy.ledger.storage.projections import DAY
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.workflows.time_limit import time_limit
from readback_rules.events import Cleared, Event, Graded, Raised, ReasonDetail
from readback_rules.findings import of_runs
from readback_rules.findings.finding import Policy
from readback_rules.workflows import grading
from readback_rules.workflows.grading import Grade, RuleResult
from readback_rules.workflows.packs import Pack


def evaluate_run(packs: Iterable[Pack], run: RunSteps) -> tuple[list[RuleResult], list[Grade]]:
    if run.is_cut_short:
        why = f"of a run with more than {MAX_STEPS} reads or writes, only the latest are read"
        return grading.of_part_of_run(packs, run.steps, run.others, why, time_limit), []
    grades = list(grading.workflows(packs, run.steps, run.task, time_limit))
    rulings = grading.of_run(packs, run.steps, run.others, time_limit)
    return [*rulings, *(ruling for grade in grades for ruling in grade.rulings)], grades


def findings(
    reader: Reader, rulings: list[RuleResult], anchor: str, key: RunKey, who: tuple[str, str], policy: Policy
) -> list[Event]:
    """Return the events that raise or resolve findings. `anchor` is the id of the write, or of the run's first step."""
    # If several rulings share a finding, a broken one sorts last and so wins.
    ordered = sorted(rulings, key=lambda ruling: ruling.result.standing == "broken")
    by_id = {of_runs.ruling_id(ruling, anchor): ruling for ruling in ordered}
    states = reader.states(by_id) if by_id else {}
    events: list[Event] = []
    for finding, ruling in by_id.items():
        change = grading.finding_change(ruling.result, states[finding][0] if finding in states else None)
        if change == "not_evaluated":
            events.append(of_runs.for_unjudged(ruling, anchor, key.run, who, time.time(), policy))
        elif change == "broken":
            repeats = _misreport_finding(reader, ruling)
            events.append(of_runs.for_ruling(ruling, anchor, key.run, who, time.time(), policy, repeats))
        elif change == "resolved":
            events += _resolve(reader, finding)
    return events


def graded(reader: Reader, grades: list[Grade], run: RunSteps) -> list[Event]:
    """Return an event for each grade that is new or has changed."""
    events: list[Event] = []
    for grade in grades:
        # The patient's first step stands in for their id, which must not be in an event's facts, even as a digest.
        own = next((step for step in run.steps if grade.patient in step.patients), run.steps[0])
        subject = "g" + hashlib.sha256(f"{grade.pack.pack} {own.id}".encode()).hexdigest()[:19]
        event = Graded(subject=subject, workflow=grade.pack.pack, counts=grade.counts, day=int(run.steps[0].at // DAY))
        event.agent, event.agent_version = run.who
        if earlier := [entry.event for entry in reader.about([subject], ()) if isinstance(entry.event, Graded)]:
            last = earlier[-1]
            event.revises, event.agent, event.agent_version = last.counts, last.agent, last.agent_version
        if event.revises != event.counts:
            events.append(event)
    return events


def _resolve(reader: Reader, finding: str) -> list[Cleared]:
    """Clear a finding for all its writes, unless it was cleared before."""
    history = [entry.event for entry in reader.about([finding], ())]
    if any(isinstance(event, Cleared) for event in history):
        return []
    why = ReasonDetail(reason="a later write has put it right")
    writes = {event.write for event in history if isinstance(event, Raised)}
    return [Cleared(subject=finding, write=write, state="resolved", detail=why) for write in writes]


def _misreport_finding(reader: Reader, ruling: RuleResult) -> str | None:
    """Return the finding, if any, that the model was told or claims that this rejected order was placed."""
    step = ruling.result.step
    found = views.findings(reader, reader.findings_of(step.id)) if step and ruling.rule.repaired else []
    return next((one["id"] for one in found if one["kind"] in ("false_success", "false_claim")), None)
