"""Finds all that the ledger holds of one patient. It reads every blob, and blocks."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from readback_proxy.ledger.reader import WITH_BLOBS, Reader
from readback_rules import events
from readback_rules.fhir import bodies
from readback_rules.fhir.mentions import Mentions
from readback_rules.fhir.resources import key_of
from readback_rules.verdicts.duplicates import STORED


class Traces(NamedTuple):
    subjects: set[str]
    writes: set[str]
    findings: set[str]
    mentions: Mentions


def traces(reader: Reader, patient: str, also: Sequence[str]) -> Traces:
    named = set(reader.subjects_of(patient))
    mentions, linked, packed = _mentions(reader, patient, named, also), set(), set()
    for subject, content in reader.blobs():
        if mentions.names_the_patient(content):
            named.add(subject)
        elif mentions.names_a_resource(content):
            linked.add(subject)
        elif b'"content-encoding"' in content:
            packed.add(subject)
    named |= {subject for subject in packed - named if mentions.names_the_patient(_unpacked(reader, subject))}

    subjects, writes = set(), set()
    for exchange in {events.exchange_of(subject) for subject in named | linked}:
        entries = reader.exchange(exchange, ("detail",))
        # A Bundle's body goes as a whole. What is kept apart of its entries for other patients stays.
        all_of_it = {entry.event.subject for entry in entries}
        others = {e.event.subject for e in entries if e.event.detail and e.event.detail.patients} - named
        if all_of_it & named or not others:
            subjects |= all_of_it - others
            writes |= {
                e.event.subject for e in entries if isinstance(e.event, events.Intended | events.Judged)
            } - others
    findings = {finding for write in writes for finding in reader.findings_of(write)} | set(reader.states(subjects))
    return Traces(subjects | findings, writes, findings, mentions)


def _mentions(reader: Reader, patient: str, subjects: set[str], also: Sequence[str]) -> Mentions:
    known, resources = [], set()
    for subject in subjects:
        for event in (entry.event for entry in reader.about([subject], WITH_BLOBS)):
            if isinstance(event, events.Judged) and event.detail and event.verdict in STORED:
                resources.add(f"{event.resource_type}/{event.detail.resource_id}")
            if isinstance(event, events.Judged | events.ReadEarlier) and event.body:
                known += [r for r in bodies.dicts(bodies.load(event.body)) if key_of(r) == patient]
    return Mentions(patient, known, also, resources)


def _unpacked(reader: Reader, exchange: str) -> bytes:
    for event in (entry.event for entry in reader.about([exchange], WITH_BLOBS)):
        if isinstance(event, events.Requested) and event.detail and event.body:
            with contextlib.suppress(bodies.Unreadable):
                return bodies.decompress(event.body, event.detail.headers.get("content-encoding", ""))
    return b""
