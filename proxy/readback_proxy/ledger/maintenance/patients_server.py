"""Narrows the ledger to the records of a patient's own server, so that an erasure takes no other's. It blocks."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from readback_proxy.ledger.hub import sidecars
from readback_proxy.ledger.storage.of_server import OF_ONE_SERVER, ServerReader
from readback_proxy.ledger.storage.reader import Reader
from readback_rules import events, servers
from readback_rules.events import Entry, exchange_of
from readback_rules.fhir.patient_matching import PatientQuery


def narrowed(reader: Reader, wanted: PatientQuery) -> Reader:
    """Raise ValueError if `wanted` does not say whose patient it is. A record of no known server may be anyone's."""
    found = _Homes(reader, wanted.patient)
    if (names := set().union(*found.servers.values())) and wanted.server not in names:
        which = f"named {wanted.server}" if wanted.server else "without a name"
        choices = " or ".join(f"--server {name}" if name else "no --server" for name in sorted(names))
        raise ValueError(f"the ledger has no FHIR upstream {which}; use {choices}")
    # A run on two servers is still another's, if it is known to have met this id only on the other.
    homes = (*found.servers.items(), *found.with_the_id.items())
    foreign = {whole for whole, its in homes if its and wanted.server not in its}
    origins = {whole: origin for whole, origin in found.origins.items() if whole not in foreign}
    suspects = {origin for whole, origin in origins.items() if found.with_the_id[whole] or not wanted.patient}
    apart = _with_another_server(reader, wanted, set(origins.values()), suspects)
    foreign |= {whole for whole, origin in origins.items() if origin in apart}
    foreign |= {finding for finding, whole in found.findings.items() if whole in foreign}
    referring = _referring(reader, wanted.patient, found.urls[wanted.server], foreign - found.findings.keys())
    referring -= {whole for whole, origin in origins.items() if origin in apart}
    return _Narrowed(reader, wanted.server, foreign - referring, referring)


def _referring(reader: Reader, patient: str | None, urls: Collection[str], foreign: Collection[str]) -> set[str]:
    """Return the other servers' records that name the patient by a full URL, which says whose patient it is."""
    if not (patient and urls and foreign):
        return set()
    full = re.compile(rf"(?:{'|'.join(re.escape(f'{url}/{patient}') for url in urls)})(?![\w-]|\.\w)".encode())
    blobs = ((exchange_of(subject), content) for subject, content in reader.blobs())
    return {whole for whole, content in blobs if whole in foreign and full.search(content.replace(b"\\/", b"/"))}


class _Homes:
    """Where each exchange, run or finding belongs, by its id."""

    def __init__(self, reader: Reader, patient: str | None) -> None:
        self.servers, self.with_the_id = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        self.origins: dict[str, str] = {}
        self.urls = defaultdict[str, set[str]](set)  # by server
        self.findings: dict[str, str] = {}  # the exchange or run that each is about
        talks: dict[str, str] = {}  # the name of each run that may have used any of several servers
        asked_on, mentioning = defaultdict[str, set[str]](set), set()  # where the id was asked for, by a run's name
        for entry in (entry for page in reader.pages() for entry in page):
            event, whole = entry.event, exchange_of(entry.event.subject)
            if (detail := event.detail) is None:
                continue
            if isinstance(event, events.Raised):
                self.findings[whole] = exchange_of(event.write)
            if isinstance(detail, events.RequestDetail | events.ProfileDetail):
                self.urls[detail.server].add(detail.upstream)
            self.origins.setdefault(whole, entry.origin)
            known = [pair for pair in map(servers.split, detail.patients) if pair[0] != servers.UNKNOWN]
            self.servers[whole].update(server for server, _ in known)
            self.with_the_id[whole].update(server for server, one in known if one == patient)
            if isinstance(event, (*OF_ONE_SERVER, events.Profiled)) or detail.server not in ("", servers.UNKNOWN):
                self.servers[whole].add(servers.of_detail(detail))
            if patient in servers.bare(detail.patients):
                mentioning.add(whole)
            if isinstance(detail, events.RunDetail | events.JoinDetail) and (
                detail.server == servers.UNKNOWN or whole in talks
            ):
                talks[whole] = detail.run
            elif isinstance(detail, events.ReadDetail | events.WriteDetail | events.JoinDetail) and detail.run:
                asked_on[detail.run] |= self.with_the_id[whole]
        # A run's own events may name a server by a guess. Only its requests show which it was.
        for run in talks.keys() & mentioning:
            self.servers[run] = self.with_the_id[run] = asked_on[talks[run]]


def _with_another_server(reader: Reader, wanted: PatientQuery, origins: set[str], suspects: set[str]) -> set[str]:
    """A fleet's sidecars may have different servers under one name, or under none. `suspects` saw such a patient."""
    beats = {origin: one.heartbeat for origin, one in sidecars.named(reader, origins).items()}
    urls = {origin: beat.servers.get(wanted.server, ()) for origin, beat in beats.items()}
    if wanted.url:
        if not (same := {url for its in urls.values() if wanted.url in its for url in its}):
            raise ValueError("no sidecar reached the patient's server at that `url`; leave it out to see the choices")
        return {origin for origin, beat in beats.items() if beat.differs(wanted.server, same)}
    seen = sorted({its for origin in suspects if (its := urls.get(origin))})
    if any(set(one).isdisjoint(other) for one in seen for other in seen):
        choices = " or ".join(dict.fromkeys(f"--url {its[0]}" for its in seen))
        raise ValueError(f"sidecars saw such a patient on different servers; say whose it is with {choices}")
    return set()


class _Narrowed(ServerReader):
    def __init__(self, whole: Reader, server: str, foreign: Collection[str], referring: Collection[str]) -> None:
        super().__init__(whole, server)
        self._foreign, self._referring = foreign, referring

    def _is_own(self, entry: Entry) -> bool:
        return exchange_of(entry.event.subject) in self._referring or super()._is_own(entry)

    def subjects_of(self, patient: str) -> list[str]:
        found = (*super().subjects_of(patient), *self.whole.subjects_of(servers.on(servers.UNKNOWN, patient)))
        return [subject for subject in found if exchange_of(subject) not in self._foreign]

    def blobs(self) -> Iterator[tuple[str, bytes]]:
        return (blob for blob in self.whole.blobs() if exchange_of(blob[0]) not in self._foreign)

    def _entries(self, where: str, values: Sequence[Any], blobs: Sequence[str]) -> list[Entry]:
        found = super()._entries(where, values, blobs)
        return [entry for entry in found if exchange_of(entry.event.subject) not in self._foreign]
