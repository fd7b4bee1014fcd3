"""Reads the whole ledger, and notes the ids and record numbers by which each event names a patient. It blocks."""

import contextlib
from collections import defaultdict

from readback_proxy.ledger.queries.recorded_writes import intent_of
from readback_proxy.ledger.storage.reader import Reader
from readback_rules import events
from readback_rules.fhir import bodies, formats, patient_refs
from readback_rules.fhir.patient_matching import IdentifierIndex
from readback_rules.fhir.patient_refs import Identifier, PatientRef
from readback_rules.verdicts.duplicates import STORED

_WITH_SERVERS_BODY = (events.Judged, events.ReadEarlier, events.Answered, events.Finished, events.ReadRelayed,
                  events.Frozen, events.Referred)  # fmt: skip


class Survey:
    def __init__(self, reader: Reader) -> None:
        self.register = IdentifierIndex()
        self.by_write: dict[str, set[PatientRef]] = defaultdict(set)
        self.real_ids: set[str] = set()  # ids that the server has shown to be a patient's
        self.compressed: dict[str, str] = {}  # the content encoding of each compressed request
        self.malformed: set[str] = set()  # requests that cannot be parsed, and may name a patient by a number
        self._interned: dict[PatientRef, PatientRef] = {}  # equal namings share one object, to save memory
        for entry in reader.everything():
            with contextlib.suppress(RecursionError):
                self._read_event(entry.event)

    def _read_event(self, event: events.Event) -> None:
        detail = event.detail
        for patient in detail.patients if detail else ():
            self.register.note(PatientRef(patient))
        if isinstance(event, events.Requested) and event.detail:
            self._read_request(event, event.detail)
        elif isinstance(event, events.Judged) and event.detail:
            self._read_verdict(event, event.detail.patients)
        elif isinstance(event, events.ReadRelayed) and event.detail:
            for patient, sealed in event.detail.numbers.items():
                self.register.note_digests(patient, sealed)
                self.real_ids.add(patient)
        elif isinstance(detail, events.Whereabouts) and detail.record_number:
            self.register.note(PatientRef(detail.patients[0], (Identifier("", detail.record_number),)))
        body = event.body if event.body and isinstance(event, _WITH_SERVERS_BODY) else b""
        if b"identifier" in body or b"Patient" in body:
            for naming in patient_refs.in_resource(_parsed(body)):
                self.register.note(naming)
                if isinstance(event, events.Judged | events.ReadEarlier):
                    self._add_to_write(event.subject, naming)

    def _read_request(self, request: events.Requested, detail: events.RequestDetail) -> None:
        body = request.body or b""
        if coding := detail.headers.get("content-encoding", ""):
            self.compressed[request.subject] = coding
        writes = intent_of(request).writes
        for write, its in zip(writes, patient_refs.in_writes(writes), strict=True):
            if write.entry is None and not (write.resource or write.patch):  # an operation, or a malformed body
                content = _parsed(body, coding)
                its += patient_refs.in_resource(content, has_own_id=False)
                if content is None and body and b"Patient/" not in body:
                    if coding:  # a compressed body that cannot be read could name anyone
                        its.append(PatientRef())
                    elif b"identifier" in body:
                        self.malformed.add(request.subject)
            for naming in its:
                self.register.note(naming)
                self._add_to_write(events.write_of(request.subject, write.entry), naming)

    def _read_verdict(self, verdict: events.Judged, patients: tuple[str, ...]) -> None:
        """If a write that named its patient by record number was stored as sent, link number and id."""
        if verdict.verdict in STORED:
            self.real_ids.update(patients)
        is_new = verdict.resource_type == "Patient" and verdict.verdict in ("unverifiable", "stored_despite_error")
        is_same = is_new or verdict.verdict == "confirmed"
        without_id = [naming for naming in self.by_write.get(verdict.subject, ()) if not naming.patient]
        if is_same and len(patients) == len(without_id) == 1 and verdict.resource_type != "Bundle":
            if verdict.resource_type == "Patient" or len(without_id[0].numbers) == 1:
                self.register.note(without_id[0]._replace(patient=patients[0]))
            self.by_write[verdict.subject].remove(without_id[0])
            self._add_to_write(verdict.subject, PatientRef(patients[0]))

    def _add_to_write(self, write: str, naming: PatientRef) -> None:
        self.by_write[write].add(self._interned.setdefault(naming, naming))


def _parsed(body: bytes, coding: str = "") -> object:
    with contextlib.suppress(bodies.Unreadable):
        return formats.parse(body, "", coding)
    return None
