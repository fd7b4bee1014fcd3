"""Finds all that the ledger holds of one patient. It reads every blob twice, and blocks.

The first pass learns which ids and record numbers belong together, and so which patient each write is for. The second
finds everything else that mentions the patient.
"""

import contextlib
from typing import NamedTuple

from readback_proxy.ledger.maintenance.patient_survey import Survey
from readback_proxy.ledger.maintenance.patients_server import narrowed
from readback_proxy.ledger.queries.views import of_type
from readback_proxy.ledger.storage.reader import Reader
from readback_rules import events
from readback_rules.fhir import bodies
from readback_rules.fhir.mentions import PatientTextSearch, readable
from readback_rules.fhir.patient_matching import PatientMatcher, PatientQuery, Whose
from readback_rules.verdicts.duplicates import STORED


class Traces(NamedTuple):
    patient: str | None  # their id, if it is known
    subjects: set[str]
    writes: set[str]
    reviews: set[str]  # other patients' findings, in which a reviewer named this one
    of_others: int  # how many of the writes are other patients'
    unattributed: list[str]  # writes that are kept, although they could be this patient's
    mentions: PatientTextSearch


def traces(reader: Reader, wanted: PatientQuery) -> Traces:
    """Raise ValueError if `wanted` could be either of two patients."""
    survey = Survey(reader := narrowed(reader, wanted))
    person = PatientMatcher(survey.register, wanted)
    own, whose = _attribute(reader, survey, person)
    mentions = PatientTextSearch(person.patient, person.numbers, person.values, wanted.also, _resources(reader, own))
    named, linked = _mentioning(reader, mentions, survey.compressed)
    named |= own

    subjects, writes, reviews, of_others = set(), set(), set(), set()
    for exchange in {events.exchange_of(subject) for subject in named | linked}:
        entries = reader.exchange(exchange, ("detail",))
        parts = {entry.event.subject for entry in entries}
        attributed = {one.event.subject for one in entries if one.event.detail and one.event.detail.patients}
        attributed |= parts & whose.keys()
        if exchange not in own and _is_another_patients_finding(entries, mentions):
            reviews |= parts & named
        elif parts & named or not attributed:
            # A Bundle's body is erased whole. The separate events of its entries for other patients stay.
            subjects |= parts - (attributed - named)
            erased_writes = _writes_in(entries) & subjects
            writes |= erased_writes
            of_others |= {write for write in (attributed & erased_writes) - own if whose.get(write) != Whose.UNKNOWN}
    unattributed = sorted(write for write, its in whose.items() if its is Whose.UNKNOWN and write not in subjects)
    return Traces(person.patient, subjects, writes, reviews, len(of_others), unattributed, mentions)


def _attribute(reader: Reader, survey: Survey, person: PatientMatcher) -> tuple[set[str], dict[str, Whose | None]]:
    """Return the subjects that are certainly this patient's, and for every write whether it is theirs."""
    whose = {write: person.whose(namings) for write, namings in survey.by_write.items()}
    own = {write for write, its in whose.items() if its is Whose.THEIRS}
    own.update(reader.subjects_of(person.patient) if person.patient else ())
    # A tool may put a record number where an id belongs. A write to such an id could also be another patient's.
    # Findings are skipped here, since each is erased or kept together with its write or run.
    for alias in {f"Patient/{value}" for value in person.values} - survey.real_ids - {person.patient}:
        filed = set(reader.subjects_of(alias))
        whose |= dict.fromkeys((filed & whose.keys()) - own, Whose.UNKNOWN)
        own |= filed - whose.keys() - reader.states(filed).keys()
    whose |= dict.fromkeys(_malformed(reader, survey, person) - own, Whose.UNKNOWN)
    return own, whose


def _is_another_patients_finding(entries: list[events.Entry], mentions: PatientTextSearch) -> bool:
    raised = of_type(entries, events.Raised)
    return bool(raised) and not mentions.names_the_patient(bodies.dump([event.detail for event in raised]))


def _writes_in(entries: list[events.Entry]) -> set[str]:
    """Return the writes that are not yet erased."""
    return {event.subject for event in of_type(entries, events.Intended, events.Judged) if event.detail}


def _mentioning(reader: Reader, mentions: PatientTextSearch, compressed: dict[str, str]) -> tuple[set[str], set[str]]:
    """Return the subjects whose blobs name the patient, and those whose blobs may."""
    named, linked = set(), set()
    for subject, content in reader.blobs():
        with contextlib.suppress(bodies.Unreadable):  # only a request's body is compressed, not its answer or detail
            content = content if content[:1] == b"{" else bodies.decompress(content, compressed.get(subject, ""))
        if mentions.names_the_patient(content):
            named.add(subject)
        elif mentions.may_name_the_patient(content):
            linked.add(subject)
    return named, linked


def _malformed(reader: Reader, survey: Survey, person: PatientMatcher) -> set[str]:
    """Return the malformed requests that hold one of the patient's numbers, or all if none is known."""
    if not person.has_known_identifiers:
        return survey.malformed
    found = (entry.event for entry in reader.about(survey.malformed, ("body",)))
    texts = ((event.subject, readable(event.body)) for event in found if event.body)
    return {subject for subject, text in texts if any(value in text for value in person.all_values)}


def _resources(reader: Reader, writes: set[str]) -> set[str]:
    """Return what these writes stored, as `Type/id`."""
    stored = (event for event in of_type(reader.about(writes), events.Judged) if event.verdict in STORED)
    return {f"{event.resource_type}/{event.detail.resource_id}" for event in stored if event.detail}
