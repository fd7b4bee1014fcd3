"""Finds all that the ledger holds of one patient. It reads every blob twice, and blocks.

The first pass learns which ids and numbers belong together, and so whose each write is. The second finds whatever else
mentions the patient.
"""

import contextlib
from typing import NamedTuple

from readback_proxy.ledger.maintenance.patient_survey import Survey
from readback_proxy.ledger.storage.reader import Reader
from readback_rules import events
from readback_rules.fhir import bodies
from readback_rules.fhir.mentions import Mentions, readable
from readback_rules.fhir.person import Person, Wanted, Whose
from readback_rules.verdicts.duplicates import STORED


class Traces(NamedTuple):
    patient: str | None  # their id, if it is known
    subjects: set[str]
    writes: set[str]
    reviews: set[str]  # other patients' findings, in which a reviewer named this one
    of_others: int  # among the writes
    unattributed: list[str]  # writes that stay, and could be this patient's
    mentions: Mentions


def traces(reader: Reader, wanted: Wanted) -> Traces:
    """Raises ValueError if `wanted` could be two patients."""
    survey = Survey(reader)
    person = Person(survey.register, wanted)
    whose = {write: person.whose(namings) for write, namings in survey.by_write.items()}
    own = {write for write, its in whose.items() if its is Whose.THEIRS}
    own.update(reader.subjects_of(person.patient) if person.patient else ())
    # A tool may take a record number where an id belongs. A write to such an id could also be another's.
    for alias in {f"Patient/{value}" for value in person.values} - survey.real - {person.patient}:
        filed = set(reader.subjects_of(alias))
        whose |= dict.fromkeys((filed & whose.keys()) - own, Whose.UNKNOWN)
        own |= {subject for subject in filed - whose.keys() if not _is_finding(reader, subject)}

    whose |= dict.fromkeys(_malformed(reader, survey, person) - own, Whose.UNKNOWN)

    mentions = Mentions(person.patient, person.numbers, person.values, wanted.also, _resources(reader, own))
    named, linked = _mentioning(reader, mentions, survey.compressed)
    named |= own

    subjects, writes, reviews, of_others = set(), set(), set(), set()
    for exchange in {events.exchange_of(subject) for subject in named | linked}:
        found = [entry.event for entry in reader.exchange(exchange, ("detail",))]
        # A Bundle's body goes as a whole. What is kept apart of its entries for other patients stays.
        all_of_it = {event.subject for event in found}
        filed = {event.subject for event in found if event.detail and event.detail.patients} | (
            all_of_it & whose.keys()
        )
        raised = [event for event in found if isinstance(event, events.Raised)]
        if raised and exchange not in own and not mentions.names_the_patient(bodies.dump([e.detail for e in raised])):
            reviews |= all_of_it & named
        elif all_of_it & named or not filed:
            subjects |= all_of_it - (filed - named)
            its_writes = {
                one.subject for one in found if isinstance(one, events.Intended | events.Judged) and one.detail
            }
            writes |= its_writes & subjects
            of_others |= {write for write in (filed & its_writes & subjects) - own if whose.get(write) != Whose.UNKNOWN}
    unattributed = sorted(write for write, its in whose.items() if its is Whose.UNKNOWN and write not in subjects)
    return Traces(person.patient, subjects, writes, reviews, len(of_others), unattributed, mentions)


def _mentioning(reader: Reader, mentions: Mentions, compressed: dict[str, str]) -> tuple[set[str], set[str]]:
    """The subjects that name the patient, and those that may."""
    named, linked = set(), set()
    for subject, content in reader.blobs():
        with contextlib.suppress(bodies.Unreadable):  # such as a detail, or the answer
            content = content if content[:1] == b"{" else bodies.decompress(content, compressed.get(subject, ""))
        if mentions.names_the_patient(content):
            named.add(subject)
        elif mentions.may_name_the_patient(content):
            linked.add(subject)
    return named, linked


def _malformed(reader: Reader, survey: Survey, person: Person) -> set[str]:
    """The malformed requests that could be the patient's: all, or if their numbers are known, those that hold one."""
    if not person.has_known_numbers:
        return survey.malformed
    found = (entry.event for entry in reader.about(survey.malformed, ("body",)))
    texts = ((event.subject, readable(event.body)) for event in found if event.body)
    return {subject for subject, text in texts if any(value in text for value in person.all_values)}


def _resources(reader: Reader, writes: set[str]) -> set[str]:
    """The keys of what these writes stored."""
    verdicts = (entry.event for entry in reader.about(writes))
    return {
        f"{event.resource_type}/{event.detail.resource_id}"
        for event in verdicts
        if isinstance(event, events.Judged) and event.detail and event.verdict in STORED
    }


def _is_finding(reader: Reader, subject: str) -> bool:
    """Which goes with its write or its run, or stays with it."""
    return bool(reader.states([subject]))
