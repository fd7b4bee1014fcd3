"""Gathers from the ledger what a run is evaluated against. Sidecars and hubs both use it, and it blocks."""

from collections.abc import Collection
from typing import NamedTuple

from readback_proxy.ledger.queries import run_history
from readback_proxy.ledger.queries.run_history import RunHistory
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.runs.run import Run
from readback_rules import servers
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation import charts
from readback_rules.conversation.clocks import MAX_SKEW
from readback_rules.conversation.evaluation import Evaluation, evaluate
from readback_rules.conversation.run_history import Record, Saying

_LOOKBACK = 60.0  # a run may speak of writes from this many seconds before it began


class Evidence(NamedTuple):
    history: RunHistory
    record: Record
    patients: list[str]

    def evaluate(self, sayings: list[Saying], vocabulary: Vocabulary) -> Evaluation:
        return evaluate(list(self.history.steps.values()), sayings, self.patients, self.record, vocabulary)


def gather(
    reader: Reader,
    run: Run,
    run_ids: Collection[str],
    history: RunHistory,
    in_traffic: list[str],
    names: Collection[str],
) -> Evidence:
    """`run_ids` has an id for each sidecar that saw the run, and `in_traffic` the patients of its FHIR requests.

    `names` are those of the FHIR upstreams.
    """
    requested = [write for step in history.steps.values() for write in step.requested_writes]
    known, ids = (
        [*in_traffic, *history.patients],
        [write.patient for write in requested if write.patient and write.is_patient_sure],
    )
    sure = [servers.on(server, one) for one in ids for server in names if servers.may_be_on(server, one, known)]
    patients = list(dict.fromkeys([*sure, *known]))
    # A write that names no run may be this one's on any server.
    ids_written = _whose_writes(run, history, servers.bare(patients))
    whose_writes = ids_written and [servers.on(server, one) for one in ids_written for server in names]
    is_timed = run.through in ("model", "trace") and not history.has_transcript
    since, traces = run.since - _LOOKBACK, set[str | None]()
    if run.through == "trace" or any(step.is_traced for step in history.steps.values()):
        since, traces = run.since - MAX_SKEW, {*history.traces, run_history.trace_id(run.traceparent)}
    is_named = run.names.is_named
    record = run_history.read_record(reader, run_ids, run.name, is_named, whose_writes, since, is_timed, traces)
    written = [servers.on(sent.server, sent.patient) for sent in record.writes if sent.is_ours and sent.patient]
    patients = list(dict.fromkeys([*patients, *written]))
    if len(patients) > charts.MAX_PATIENTS:
        patients = list(dict.fromkeys(sure + written)) or patients
    return Evidence(history, record, patients)


def _whose_writes(run: Run, history: RunHistory, patients: list[str]) -> list[str] | None:
    """Return the patients whose writes may be the run's. None stands for everyone's."""
    steps = history.steps.values()
    named = {write.patient for step in steps for write in step.requested_writes}.union(*(one.patients for one in steps))
    if patients and named <= set(patients):
        return patients
    return None if steps or history.sayings or run.texts else []
