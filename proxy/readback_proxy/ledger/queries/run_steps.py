"""Reads a run's steps from the ledger, for rules. Everything here blocks.

A run with no name is all that was done for one patient without one. Names are used again, so a pause of an hour ends
a run too.
"""

import contextlib
import itertools
import math
from collections.abc import Collection
from typing import NamedTuple

from readback_proxy.ledger.queries import run_history
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Filter, Reader
from readback_rules import events
from readback_rules.events import Entry, exchange_of
from readback_rules.fhir import bodies
from readback_rules.workflows import steps
from readback_rules.workflows.steps import Step

MAX_PAUSE = 3600.0
MAX_STEPS = 500  # of each kind
_DAY = 86400


class Key(NamedTuple):
    """One of these."""

    run: str | None = None
    patient: str | None = None
    write: str | None = None  # that names neither


class Written(NamedTuple):
    step: Step
    key: Key
    task: str | None
    who: tuple[str, str]
    is_pending: bool


class RunSteps(NamedTuple):
    steps: list[Step]
    others: list[Step]  # the same patients' writes of that time
    task: str | None
    who: tuple[str, str]
    last: float  # when it last made a request
    is_pending: bool  # a write has no verdict yet
    goes_on: bool  # its conversation has not been weighed
    is_cut_short: bool  # it has more steps than were read


def written(reader: Reader, ids: Collection[str]) -> list[Written]:
    asked, found = dict[str, events.Requested](), dict[str, dict[str, bool | None]]()
    for event in (entry.event for entry in reader.about({*ids, *map(exchange_of, ids)})):
        if isinstance(event, events.Requested):
            asked[event.subject] = event
        elif isinstance(event, events.Followed) and event.detail:
            found[event.subject] = event.detail.found
    result = []
    for sent in run_history.writes(reader, ids):
        if (request := asked.get(exchange_of(sent.id))) and request.detail:
            step = steps.of_sent(sent, request.detail.proxy, found.get(sent.id, {}))
            key = Key(sent.run) if sent.run else Key(None, sent.patient, None if sent.patient else sent.id)
            who = request.agent, request.agent_version
            result.append(Written(step, key, request.detail.task, who, sent.verdict is None))
    return result


def episode(reader: Reader, key: Key, at: float, with_reads: bool) -> RunSteps | None:
    """The one that went on at a time."""
    where = Filter(key.run, key.patient)
    ids = [key.write] if key.write else _writes(reader, where, at, at + _DAY)
    if is_cut_short := len(ids) >= MAX_STEPS:
        ids += _writes(reader, where._replace(equal=(("verdict", "rejected"),)), at, at + _DAY)
    own, positions = [one for one in written(reader, set(ids)) if one.key == key], _read_positions(reader, key)
    reads = reader.at(positions, WITH_BLOBS) if with_reads else reader.at(positions[:1])
    every = sorted([*(one.step for one in own), *map(_step, reads)], key=lambda step: step.at)
    breaks = [place for place, (a, b) in enumerate(itertools.pairwise(every), 1) if b.at - a.at > MAX_PAUSE]
    spells = [every[start:end] for start, end in itertools.pairwise([0, *breaks, len(every)]) if end > start]
    if not (spell := next((one for one in reversed(spells) if one[0].at <= at), next(iter(spells), None))):
        return None
    own, reads = (
        [one for one in own if spell[0].at <= one.step.at <= spell[-1].at],
        [one for one in reads if one.time >= spell[0].at],
    )
    patients = {patient for one in own if one.step.fate == "rejected" for patient in one.step.patients}
    names = {one.step.id for one in own}
    theirs = {write for patient in patients for write in _writes(reader, Filter(patient=patient), at, math.inf)}
    others = written(reader, theirs - names)
    runs = [run for _, run in reader.runs(Filter(run=key.run), 0, 5, newest=True)] if key.run else []
    tasks = (one.event.detail.task for one in reads if isinstance(one.event.detail, events.ReadDetail))
    agents = ((one.event.agent, one.event.agent_version) for one in reads if isinstance(one.event, events.ReadRelayed))
    return RunSteps(
        steps=[step for step in spell if step.fate != "read" or with_reads],
        others=[one.step for one in others if one.step.at > spell[0].at - MAX_PAUSE],
        task=next(filter(None, (*(one.task for one in own), *tasks)), None),
        who=own[-1].who if own else max(agents, default=("", "")),
        last=spell[-1].at,
        is_pending=any(one.is_pending for one in (*own, *others)),
        goes_on=bool(runs and set(runs) & set(reader.open_runs())),
        is_cut_short=is_cut_short or (with_reads and len(reads) >= MAX_STEPS),
    )


def _writes(reader: Reader, where: Filter, at: float, until: float) -> list[str]:
    """The latest from a day before a time on. An id begins with its time."""
    found = [write for _, write in reader.writes(where, 0, 20 * MAX_STEPS, newest=True)]
    return [write for write in found if at - _DAY < int(write[:8], 16) < until][-MAX_STEPS:]


def _read_positions(reader: Reader, key: Key) -> list[int]:
    """Return the positions of a run's reads, the latest first."""
    if not (name := key.run or key.patient):
        return []
    by_run = "SELECT position FROM run_reads WHERE run = ? ORDER BY position DESC LIMIT ?"
    by_patient = f"""SELECT position FROM patients JOIN events USING (subject)
        WHERE patient = ? AND {reader.sql.skip_index}type = 'read' ORDER BY patients.subject DESC LIMIT ?"""
    return reader.column(by_run if key.run else by_patient, (reader.index(name), MAX_STEPS))


def _step(entry: Entry) -> Step:
    event, answer = entry.event, None
    assert isinstance(event, events.ReadRelayed)
    with contextlib.suppress(bodies.Unreadable):
        answer = bodies.load(event.body) if event.body else None
    patients = event.detail.patients if event.detail else ()
    step = steps.of_read(event.resource_type, patients, answer, event.subject, entry.time)
    if not 200 <= event.status < 400:  # it counts as a request, and showed nothing
        step.resource_type, step.patients, step.results = "", (), []
    return step


def with_findings(reader: Reader, most: int) -> list[tuple[str, Key, float]]:
    """For the latest unsettled findings of rules: the patient, the run, and a time at which that went on."""
    filters = (
        Filter(equal=(("kind", kind), ("state", state))) for kind in events.OF_RULES for state in events.UNSETTLED
    )
    found = []
    for entry in reader.about([name for where in filters for _, name in reader.findings(where, 0, most, newest=True)]):
        if isinstance(event := entry.event, events.Raised) and event.detail and event.detail.patients:
            patient, run = event.detail.patients[0], event.detail.run
            found.append((patient, Key(run) if run else Key(None, patient), int(event.write[:8], 16) + 1.0))
    return found


def with_a_broken_rule(reader: Reader, step: Step) -> list[Step]:
    """The earlier writes of the same resource for which a finding of a rule stands."""
    if step.action == "create" or not (step.key and step.patients):
        return []
    filters = (Filter(None, step.patients[0], (("kind", "broken_rule"), ("state", one))) for one in events.UNSETTLED)
    raised = (entry.event for entry in reader.about([name for one in filters for _, name in reader.findings(one)], ()))
    found = written(reader, {event.write for event in raised if isinstance(event, events.Raised)})
    return [one.step for one in found if one.step.key == step.key and one.step.at < step.at]
