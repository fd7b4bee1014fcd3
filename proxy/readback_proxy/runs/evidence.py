"""Gathers, from the ledger, all by which a run is weighed. It blocks."""

from collections.abc import Collection
from typing import NamedTuple

from readback_proxy.ledger.queries import run_history
from readback_proxy.ledger.queries.run_history import RunHistory
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.runs.run import Run
from readback_rules.conversation import charts
from readback_rules.conversation.run_history import Record

_NEARBY = 60.0  # seconds before a run in which a write may be one of those that it speaks of


class Evidence(NamedTuple):
    story: RunHistory
    record: Record
    patients: list[str]


def evidence(reader: Reader, run: Run, ids: Collection[str], story: RunHistory, known: list[str]) -> Evidence:
    """`known` are the patients whom the run's traffic has shown."""
    requested_writes = [requested for step in story.steps.values() for requested in step.requested_writes]
    sure = [requested.patient for requested in requested_writes if requested.patient and requested.is_patient_sure]
    patients = list(dict.fromkeys([*sure, *known, *story.patients]))
    is_narrow = patients and all(requested.patient in patients for requested in requested_writes)
    near = patients if is_narrow else None if requested_writes or story.sayings or run.texts else []
    is_timed = run.through == "model" and not story.has_transcript
    record = run_history.record(reader, ids, run.name, run.names.is_named, near, run.since - _NEARBY, is_timed)
    written = [sent.patient for sent in record.writes if sent.is_ours and sent.patient]
    patients = list(dict.fromkeys([*patients, *written]))
    if len(patients) > charts.MAX_PATIENTS:
        patients = list(dict.fromkeys(sure + written)) or patients
    return Evidence(story, record, patients)
