"""Remembers the last FHIR request of each run and patient: whom it was about, and a credential for searching.

This serves reads that belong to no write. A write's check may borrow only from its own caller: see `Callers`.

Overload policy: past `CAPACITY` runs or patients, the one seen longest ago is forgotten.
"""

import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from multidict import CIMultiDict

from readback_proxy.base import overload
from readback_proxy.credentials.credential import Credential
from readback_proxy.runs.run import MAX_PATIENTS, Run
from readback_rules import servers
from readback_rules.bounded_map import BoundedMap

CAPACITY = 2000
LIFETIME = 3600.0
_ANY_WRITE, _NO_PATIENT = "\0any write", "\0no patient"
_IN_USE = 60.0  # seconds; to forget an older one is no overload, since its run has most likely ended


class _Request(NamedTuple):
    at: float
    headers: CIMultiDict[str]  # parsed into a credential only on demand, since every read passes here
    target: str
    patients: dict[str, None]  # an ordered set, which all requests of a run share


class RecentTraffic:
    def __init__(self, names: Sequence[str]) -> None:
        """`names` are those of the FHIR upstreams. Patients are kept under the names that the ledger gives them."""
        self.names = names
        self._runs: BoundedMap[tuple[str, str], _Request] = BoundedMap(CAPACITY, _count_overload)
        self._patients: BoundedMap[str, _Request] = BoundedMap(CAPACITY, _count_overload)
        # When a write last began, by its run's name and by its patient, and under `_ANY_WRITE` and `_NO_PATIENT`.
        self._written_at: BoundedMap[str, float] = BoundedMap(10 * CAPACITY)
        self._began = time.time()

    def note_write(self, run: str | None, patients: Iterable[str | None]) -> None:
        for key in {_ANY_WRITE, run or _ANY_WRITE, *(patient or _NO_PATIENT for patient in patients)}:
            self._written_at[key] = time.time()

    def may_have_written(self, run: Run, since: float) -> bool:
        """Whether any write since then could be the run's. It spares most calls that only read a look at the ledger."""
        keys = [run.name, *run.patients, _NO_PATIENT if self.patients_of(run) else _ANY_WRITE]
        return since < self._began or any(self._written_at.get(key, 0) >= since for key in keys)

    def note(
        self, server: str, run: str | None, patients: Iterable[str], headers: CIMultiDict[str], target: str
    ) -> None:
        earlier = self._runs.get((server, run)) if run else None
        seen = _Request(time.monotonic(), headers, target, earlier.patients if earlier else {})
        if run:
            self._runs[server, run] = seen
        for patient in (servers.on(server, one) for one in patients):
            self._patients[patient] = seen
            if len(seen.patients) < MAX_PATIENTS:
                seen.patients[patient] = None

    def patients_of(self, run: Run) -> list[str]:
        """Return the run's patients. An id in a call may be a record number, so it counts only once FHIR saw it."""
        own = {server: seen.patients for server in self.names if (seen := self._runs.get((server, run.name)))}
        known = [*(patient for patients in own.values() for patient in patients), *run.charted]
        named = (
            one
            for patient, is_sure in run.patients.items()
            for one in self._meant(run, patient, is_sure, known, bool(own))
        )
        return list(dict.fromkeys([*named, *known]))

    def _meant(self, run: Run, patient: str, is_sure: bool, known: list[str], has_own: bool) -> list[str]:
        """Return whom an id in a conversation may mean: on the servers where the run asked for it, or else on any.

        If no request had the run's name, any request may have been its own.
        """
        possible = [servers.on(server, patient) for server in self.names]
        seen = [one for one in possible if one in self._patients and not (has_own and is_sure)]
        recent = [one for one in seen if self._patients[one].at >= run.began]
        return [one for one in possible if one in known] or recent or seen or possible * is_sure

    def credential(self, run: Run, patients: list[str], server: str) -> Credential | None:
        """Return the run's own credential for a server, or else the last used there for one of its patients."""
        if (seen := self._runs.get((server, run.name))) is None and server in run.credentials:
            return run.credentials[server]
        theirs = (servers.on(server, patient) for patient in servers.only(server, patients))
        seen = seen or next((self._patients[patient] for patient in theirs if patient in self._patients), None)
        return seen and Credential.of_caller(seen.headers, seen.target)

    def for_patient(self, patient: str) -> Credential | None:
        seen = self._patients.get(patient)
        return seen and Credential.of_caller(seen.headers, seen.target)

    def forget(self, patient: str) -> None:
        self._patients.pop(patient, None)
        self._written_at.pop(servers.split(patient)[1], None)
        for seen in self._runs.values():
            seen.patients.pop(patient, None)

    def expire(self) -> None:
        for traffic in (self._runs, self._patients):
            while traffic and next(iter(traffic.values())).at < time.monotonic() - LIFETIME:
                traffic.popitem(last=False)


def _count_overload(_key: object, dropped: _Request) -> None:
    overload.count("sightings", time.monotonic() - dropped.at < _IN_USE)
