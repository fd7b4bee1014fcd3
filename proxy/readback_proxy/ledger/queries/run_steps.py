"""Reads a run's steps from the ledger, so that users' rules can be checked against them. Everything here blocks.

Requests that name no run count as one run for each patient. Names are reused, so an hour's pause also ends a run.
"""

import contextlib
import math
from collections.abc import Collection
from typing import NamedTuple

from readback_proxy.ledger.queries import run_history
from readback_proxy.ledger.storage.projections import DAY
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Filter, Reader
from readback_rules import events, servers
from readback_rules.events import Entry, exchange_of
from readback_rules.fhir import bodies
from readback_rules.workflows import sessions, steps
from readback_rules.workflows.steps import RunStep

MAX_PAUSE = 3600.0
MAX_STEPS = 500  # writes, and as many reads


class RunKey(NamedTuple):
    """What identifies a run. Exactly one field is set."""

    run: str | None = None
    patient: str | None = None
    write: str | None = None  # for a write that names neither a run nor a patient


class WriteStep(NamedTuple):
    step: RunStep
    key: RunKey
    task: str | None
    who: tuple[str, str]
    is_pending: bool


class RunSteps(NamedTuple):
    steps: list[RunStep]
    others: list[RunStep]  # the same patients' writes of that time
    task: str | None
    who: tuple[str, str]
    last: float  # when it last made a request
    is_pending: bool  # a write has no verdict yet
    goes_on: bool  # its conversation has not been evaluated yet
    is_cut_short: bool  # it has more steps than `MAX_STEPS`


def write_steps(reader: Reader, ids: Collection[str]) -> list[WriteStep]:
    requests, found = dict[str, events.Requested](), dict[str, dict[str, bool | None]]()
    for event in (entry.event for entry in reader.about({*ids, *map(exchange_of, ids)})):
        if isinstance(event, events.Requested):
            requests[event.subject] = event
        elif isinstance(event, events.Followed) and event.detail:
            found[event.subject] = event.detail.found
    result = []
    for sent in run_history.writes(reader, ids):
        if (request := requests.get(exchange_of(sent.id))) and request.detail:
            step = steps.of_sent(sent, request.detail.proxy, found.get(sent.id, {}))
            patient = sent.patient and servers.on(sent.server, sent.patient)
            key = RunKey(sent.run) if sent.run else RunKey(None, patient, None if patient else sent.id)
            who = request.agent, request.agent_version
            result.append(WriteStep(step, key, request.detail.task, who, sent.verdict is None))
    return result


def read_steps(reader: Reader, key: RunKey, at: float, with_reads: bool) -> RunSteps | None:
    """Return the steps of the run with this key that was under way at a time."""
    own, is_cut_short = _own_writes(reader, key, at)
    positions = _read_positions(reader, key)
    reads = reader.at(positions, WITH_BLOBS) if with_reads else reader.at(positions[:1])
    session = sessions.session_at([*(one.step for one in own), *map(_read_step, reads)], at, MAX_PAUSE)
    if not session:
        return None
    start, end = session[0].at, session[-1].at
    own = [one for one in own if start <= one.step.at <= end]
    reads = [one for one in reads if one.time >= start]
    others = _possible_repairs(reader, own, at)
    task, who = _task_and_agent(own, reads)
    runs = {run for _, run in reader.runs(Filter(run=key.run), 0, 5, newest=True)} if key.run else set()
    return RunSteps(
        steps=[step for step in session if step.fate != "read" or with_reads],
        others=[one.step for one in others if one.step.at > start - MAX_PAUSE],
        task=task,
        who=who,
        last=end,
        is_pending=any(one.is_pending for one in (*own, *others)),
        goes_on=bool(runs and runs.intersection(reader.open_runs())),
        is_cut_short=is_cut_short or (with_reads and len(reads) >= MAX_STEPS),
    )


def _own_writes(reader: Reader, key: RunKey, at: float) -> tuple[list[WriteStep], bool]:
    """Return a run's writes near a time, and whether there were too many. If so, the rejected ones are still read."""
    where = Filter(key.run, key.patient)
    ids = [key.write] if key.write else _write_ids(reader, where, at, at + DAY)
    if is_cut_short := len(ids) >= MAX_STEPS:
        ids += _write_ids(reader, where._replace(equal=(("verdict", "rejected"),)), at, at + DAY)
    return [one for one in write_steps(reader, set(ids)) if one.key == key], is_cut_short


def _possible_repairs(reader: Reader, own: list[WriteStep], at: float) -> list[WriteStep]:
    """Return other runs' writes for the patients who had a write of this run rejected."""
    patients = {patient for one in own if one.step.fate == "rejected" for patient in one.step.patients}
    theirs = {write for patient in patients for write in _write_ids(reader, Filter(patient=patient), at, math.inf)}
    return write_steps(reader, theirs - {one.step.id for one in own})


def _task_and_agent(own: list[WriteStep], reads: list[Entry]) -> tuple[str | None, tuple[str, str]]:
    relayed = [entry.event for entry in reads if isinstance(entry.event, events.ReadRelayed)]
    tasks = [one.task for one in own] + [read.detail.task for read in relayed if read.detail]
    who = own[-1].who if own else max(((read.agent, read.agent_version) for read in relayed), default=("", ""))
    return next(filter(None, tasks), None), who


def _write_ids(reader: Reader, where: Filter, at: float, until: float) -> list[str]:
    """Return the latest writes from a day before `at` up to `until`. A write's id begins with its time."""
    found = [write for _, write in reader.writes(where, 0, 20 * MAX_STEPS, newest=True)]
    return [write for write in found if at - DAY < int(write[:8], 16) < until][-MAX_STEPS:]


def _read_positions(reader: Reader, key: RunKey) -> list[int]:
    """Return the positions of a run's reads, the latest first."""
    if not (name := key.run or key.patient):
        return []
    by_run = "SELECT position FROM run_reads WHERE run = ? ORDER BY position DESC LIMIT ?"
    by_patient = f"""SELECT position FROM patients JOIN events USING (subject)
        WHERE patient = ? AND {reader.sql.skip_index}type = 'read' ORDER BY patients.subject DESC LIMIT ?"""
    return reader.column(by_run if key.run else by_patient, (reader.index(name), MAX_STEPS))


def _read_step(entry: Entry) -> RunStep:
    event, answer = entry.event, None
    assert isinstance(event, events.ReadRelayed)
    with contextlib.suppress(bodies.Unreadable):
        answer = bodies.load(event.body) if event.body else None
    patients = event.detail.patients if event.detail else ()
    step = steps.of_read(
        event.resource_type, patients, answer, event.subject, entry.time, servers.of_detail(event.detail)
    )
    if not 200 <= event.status < 400:  # a failed read still counts as a request, but showed the agent nothing
        step.resource_type, step.patients, step.results = "", (), []
    return step


def with_findings(reader: Reader, most: int) -> list[tuple[str, RunKey, float]]:
    """Return the patient, the run and a time within the run, for the latest unsettled findings of rules."""
    filters = (
        Filter(equal=(("kind", kind), ("state", state))) for kind in events.OF_RULES for state in events.UNSETTLED
    )
    found = []
    for entry in reader.about([name for where in filters for _, name in reader.findings(where, 0, most, newest=True)]):
        if isinstance(event := entry.event, events.Raised) and event.detail and event.detail.patients:
            patient, run = event.detail.patients[0], event.detail.run
            found.append((patient, RunKey(run) if run else RunKey(None, patient), int(event.write[:8], 16) + 1.0))
    return found


def with_a_broken_rule(reader: Reader, step: RunStep) -> list[RunStep]:
    """Return the earlier writes to this step's resource that have an unsettled `broken_rule` finding."""
    if step.action == "create" or not (step.key and step.patients):
        return []
    filters = (Filter(None, step.patients[0], (("kind", "broken_rule"), ("state", one))) for one in events.UNSETTLED)
    raised = (entry.event for entry in reader.about([name for one in filters for _, name in reader.findings(one)], ()))
    found = write_steps(reader, {event.write for event in raised if isinstance(event, events.Raised)})
    return [one.step for one in found if one.step.key == step.key and one.step.at < step.at]
