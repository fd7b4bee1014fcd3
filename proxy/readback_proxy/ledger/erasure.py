"""Finds all that the ledger holds of one patient. It reads every blob, and blocks."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from readback_proxy.ledger.reader import WITH_BLOBS, Reader
from readback_rules import events
from readback_rules.fhir import bodies, formats, nesting
from readback_rules.fhir.mentions import Mentions
from readback_rules.fhir.resources import key_of
from readback_rules.verdicts.duplicates import STORED


class Traces(NamedTuple):
    subjects: set[str]
    writes: set[str]
    reviews: set[str]  # other patients' findings, in which a reviewer named this one
    of_others: int  # among the writes
    mentions: Mentions


def traces(reader: Reader, patient: str, also: Sequence[str]) -> Traces:
    own = set(reader.subjects_of(patient))
    named = set(own)
    mentions, linked, packed = _mentions(reader, patient, named, also), set(), set()
    for subject, content in reader.blobs():
        if mentions.names_the_patient(content):
            named.add(subject)
        elif mentions.may_name_the_patient(content):
            linked.add(subject)
        elif b'"content-encoding"' in content:
            packed.add(subject)
    named |= {subject for subject in packed - named if mentions.names_the_patient(_unpacked(reader, subject))}

    subjects, writes, reviews, of_others = set(), set(), set(), set()
    for exchange in {events.exchange_of(subject) for subject in named | linked}:
        found = [entry.event for entry in reader.exchange(exchange, ("detail",))]
        # A Bundle's body goes as a whole. What is kept apart of its entries for other patients stays.
        all_of_it = {event.subject for event in found}
        filed = {event.subject for event in found if event.detail and event.detail.patients}
        raised = [event for event in found if isinstance(event, events.Raised)]
        if raised and exchange not in own and not mentions.names_the_patient(bodies.dump([e.detail for e in raised])):
            reviews |= all_of_it & named
        elif all_of_it & named or not filed:
            subjects |= all_of_it - (filed - named)
            writes |= {
                event.subject for event in found if isinstance(event, events.Intended | events.Judged)
            } & subjects
            of_others |= (filed & writes) - own
    return Traces(subjects, writes, reviews, len(of_others), mentions)


def _mentions(reader: Reader, patient: str, subjects: set[str], also: Sequence[str]) -> Mentions:
    known, resources, numbers = [], set(), set()
    for subject in subjects:
        for event in (entry.event for entry in reader.about([subject], WITH_BLOBS)):
            if isinstance(event, events.Judged) and event.detail and event.verdict in STORED:
                resources.add(f"{event.resource_type}/{event.detail.resource_id}")
            if isinstance(event, events.Judged | events.ReadEarlier) and event.body:
                known += [found for found in bodies.dicts(bodies.load(event.body)) if key_of(found) == patient]
            if isinstance(event, events.Intended) and event.resource_type == "Patient":
                known += _as_sent(reader, subject)
            if isinstance(where := event.detail, events.Whereabouts) and patient in where.patients:
                numbers.add(where.record_number)
    # A name, or a number of digits alone, may well be another's too. Those are for the user to give.
    telling = [number for number in numbers if len(number) >= 6 and not number.isdigit()]
    return Mentions(patient, known, [*also, *telling], resources)


def _as_sent(reader: Reader, write: str) -> list[bodies.Resource]:
    exchange, _, place = write.partition(".")
    with contextlib.suppress(bodies.Unreadable, LookupError, TypeError):
        content = formats.parse(_unpacked(reader, exchange))
        return bodies.dicts(nesting.flat(content)[0][int(place)]["resource"] if place else content)
    return []


def _unpacked(reader: Reader, exchange: str) -> bytes:
    for event in (entry.event for entry in reader.about([exchange], WITH_BLOBS)):
        if isinstance(event, events.Requested) and event.detail and event.body:
            with contextlib.suppress(bodies.Unreadable):
                return bodies.decompress(event.body, event.detail.headers.get("content-encoding", ""))
    return b""
