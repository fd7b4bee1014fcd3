"""The risk predictions and the outcomes in a ledger. Everything here blocks."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from readback_proxy.ledger.queries import agents
from readback_proxy.ledger.storage.database import ALL
from readback_proxy.ledger.storage.dialect import json_list
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Reader
from readback_rules import servers
from readback_rules.events import Entry, Judged, OutcomeDetail
from readback_rules.fhir import bodies
from readback_rules.fhir.resources import patient_of
from readback_rules.labels import OTHER
from readback_rules.risks import inputs
from readback_rules.risks.joining import Outcomes
from readback_rules.risks.predictions import WITHDRAWN, Prediction, predictions_in
from readback_rules.verdicts.duplicates import STORED

_PAGE = 200


class Risks(NamedTuple):
    predictions: list[Prediction]
    outcomes: Outcomes


class _Version(NamedTuple):
    resource_id: str
    made: float
    patient: str | None  # None if this version withdraws the assessment
    predictions: list[Prediction]


def mark(reader: Reader) -> tuple[int, int]:
    """Return a value that changes whenever a prediction or an outcome is added or removed."""
    count, last = reader.rows("SELECT count(*), coalesce(max(position), 0) FROM risks")[0]
    return count, last


def read(reader: Reader, limit: int = ALL) -> Risks:
    """Return the predictions and outcomes in the latest `limit` events that hold either."""
    positions = sorted(reader.column("SELECT position FROM risks ORDER BY position DESC LIMIT ?", (limit,)))
    outcomes, by_write = [], dict[str, _Version | None]()
    for start in range(0, len(positions), _PAGE):
        entries = reader.at(positions[start : start + _PAGE], WITH_BLOBS)
        labels = {e.subject: (e.agent, "") for entry in entries if isinstance(e := entry.event, Judged)}
        read_before, given = _data_read(reader, list(labels)), agents.as_given(reader, labels)
        for entry in entries:
            if isinstance(event := entry.event, Judged) and not event.presumed:  # a later verdict revises an earlier
                agent = given[event.subject][0]
                by_write[event.subject] = _version(entry, event, agent, read_before.get(event.subject, ""))
            elif isinstance(event.detail, OutcomeDetail):
                outcomes.append(event.detail)
    versions = sorted(filter(None, by_write.values()), key=lambda one: one.made)
    # If an assessment was withdrawn, or moved to another patient, its earlier versions count as withdrawn.
    current_patient = {one.resource_id: one.patient for one in versions}
    predictions = [
        prediction if current_patient[one.resource_id] == one.patient else replace(prediction, is_withdrawn=True)
        for one in versions
        for prediction in one.predictions
    ]
    return Risks(predictions, Outcomes(outcomes))


def _version(entry: Entry, judged: Judged, agent: str, read_before: str) -> _Version | None:
    if judged.verdict not in STORED or judged.detail is None:
        return None
    server = servers.of_detail(judged.detail)
    name, made = servers.on(server, judged.detail.resource_id or judged.subject), entry.time - judged.seconds
    stored = next(iter(bodies.dicts(bodies.load(judged.body) if judged.body else None)), {})
    if judged.action == "delete" or stored.get("status") in WITHDRAWN:
        return _Version(name, made, None, [])
    if not (patient := patient_of(stored)):  # the assessment is about a group, or has no subject
        return None
    patient = servers.on(server, patient)
    found = predictions_in(stored, agent, patient, made, read_before)
    return _Version(name, made, patient, [replace(one, is_unlisted=judged.agent == OTHER) for one in found])


def _data_read(reader: Reader, writes: Sequence[str]) -> dict[str, str]:
    """For each write whose run has recorded reads, name the kinds of data that the run read before it."""
    pairs = f"""SELECT id, data, run_inputs.position < writes.position FROM writes JOIN run_inputs USING (run)
        WHERE id {reader.sql.in_list}"""
    found = defaultdict[str, list[str]](list)
    for write, data, is_earlier in reader.rows(pairs, (json_list(writes),)):
        found[write] += [data] if data and is_earlier else []
    return {write: inputs.in_words(kinds) for write, kinds in found.items()}
