"""The events that rules call for, given what the ledger has already. So to judge twice does no harm. It blocks."""

import hashlib
import time
from collections.abc import Iterable

from readback_proxy.ledger.queries import views
from readback_proxy.ledger.queries.run_steps import MAX_STEPS, Key, RunSteps
from readback_proxy.ledger.storage.projections import DAY
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.workflows.time_limit import time_limit
from readback_rules.events import UNSETTLED, Cleared, Event, Graded, Raised, ReasonDetail
from readback_rules.findings import building
from readback_rules.findings.building import Policy
from readback_rules.workflows import grading
from readback_rules.workflows.grading import Grade, Ruling
from readback_rules.workflows.packs import Pack


def evaluate_run(packs: Iterable[Pack], run: RunSteps) -> tuple[list[Ruling], list[Grade]]:
    if run.is_cut_short:
        why = f"of a run with more than {MAX_STEPS} reads or writes, only the latest are read"
        return grading.of_part_of_run(packs, run.steps, run.others, why, time_limit), []
    grades = list(grading.workflows(packs, run.steps, run.task, time_limit))
    rulings = grading.of_run(packs, run.steps, run.others, time_limit)
    return [*rulings, *(one for its in grades for one in its.rulings)], grades


def findings(
    reader: Reader, rulings: list[Ruling], anchor: str, key: Key, who: tuple[str, str], policy: Policy
) -> list[Event]:
    by_id = {
        building.ruling_id(one, anchor): one for one in sorted(rulings, key=lambda one: one.result.standing == "broken")
    }
    states, found = reader.states(by_id) if by_id else {}, list[Event]()
    for finding, ruling in by_id.items():
        if ruling.result.is_capped and finding not in states:
            found.append(building.for_unjudged(ruling, anchor, key.run, who, time.time(), policy))
        elif ruling.result.standing == "broken" and finding not in states:
            found.append(
                building.for_ruling(
                    ruling, anchor, key.run, who, time.time(), policy, _misreport_finding(reader, ruling)
                )
            )
        elif ruling.result.standing == "kept" and finding in states and states[finding][0] in UNSETTLED:
            why = ReasonDetail(reason="a later write has put it right")
            writes = {entry.event.write for entry in reader.about([finding], ()) if isinstance(entry.event, Raised)}
            was_cleared = any(isinstance(entry.event, Cleared) for entry in reader.about([finding], ()))
            found += [
                Cleared(subject=finding, write=one, state="resolved", detail=why) for one in writes if not was_cleared
            ]
    return found


def graded(reader: Reader, grades: list[Grade], run: RunSteps) -> list[Event]:
    found, first = list[Event](), run.steps[0]
    for grade in grades:
        # Its own first step stands for the patient, whose id must not be in an event's facts, even as a digest.
        own = next((step for step in run.steps if grade.patient in step.patients), first)
        subject = "g" + hashlib.sha256(f"{grade.pack.pack} {own.id}".encode()).hexdigest()[:19]
        earlier = [entry.event for entry in reader.about([subject], ()) if isinstance(entry.event, Graded)]
        if (was := earlier[-1].counts if earlier else None) != grade.counts:
            agent, version = (earlier[-1].agent, earlier[-1].agent_version) if earlier else run.who
            name, day = grade.pack.pack, int(first.at // DAY)
            found.append(
                Graded(
                    subject=subject,
                    workflow=name,
                    counts=grade.counts,
                    revises=was,
                    day=day,
                    agent=agent,
                    agent_version=version,
                )
            )
    return found


def _misreport_finding(reader: Reader, ruling: Ruling) -> str | None:
    """The finding that says already that this order is missing: the model was told, or says, that it is placed."""
    step = ruling.result.step
    found = views.findings(reader, reader.findings_of(step.id)) if step and ruling.rule.repaired else []
    return next((one["id"] for one in found if one["kind"] in ("false_success", "false_claim")), None)
