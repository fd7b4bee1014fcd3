"""What the FHIR traffic of the last minutes shows of each run and patient, and a credential with which to search.

Overload policy: past `CAPACITY` runs or patients, the one seen longest ago is forgotten.
"""

import time
from collections import OrderedDict
from collections.abc import Iterable
from typing import NamedTuple

from multidict import CIMultiDict

from readback_proxy.base import overload
from readback_proxy.credentials.caller import Credential
from readback_proxy.runs.run import MAX_PATIENTS, Run

CAPACITY = 2000
LIFETIME = 3600.0
_IN_USE = 60.0  # seconds; to forget an older one is no overload, since its run has most likely ended


class _Request(NamedTuple):
    at: float
    headers: CIMultiDict[str]  # a credential is made of them only when one is needed, since this is on every read
    query: str
    patients: dict[str, None]


class RecentTraffic:
    def __init__(self) -> None:
        self._runs: OrderedDict[str, _Request] = OrderedDict()
        self._patients: OrderedDict[str, _Request] = OrderedDict()

    def note(self, run: str | None, patients: Iterable[str], headers: CIMultiDict[str], target: str) -> None:
        earlier = self._runs.get(run) if run else None
        seen = _Request(time.monotonic(), headers, target, earlier.patients if earlier else {})
        if run:
            _put(self._runs, run, seen)
        for patient in patients:
            _put(self._patients, patient, seen)
            if len(seen.patients) < MAX_PATIENTS:
                seen.patients[patient] = None

    def patients_of(self, run: Run) -> list[str]:
        """An id in a call's arguments may be a record number, so it counts once the server has been asked for it."""
        named = (patient for patient, is_sure in run.patients.items() if is_sure or patient in self._patients)
        return list(dict.fromkeys([*named, *(own.patients if (own := self._runs.get(run.name)) else ())]))

    def credential(self, run: Run, patients: list[str]) -> Credential | None:
        """The run's own, or else the last that was used for one of its patients."""
        if (seen := self._runs.get(run.name)) is None and run.credential:
            return run.credential
        seen = seen or next((self._patients[patient] for patient in patients if patient in self._patients), None)
        return seen and Credential.of_caller(seen.headers, seen.query)

    def for_patient(self, patient: str) -> Credential | None:
        seen = self._patients.get(patient)
        return seen and Credential.of_caller(seen.headers, seen.query)

    def forget(self, patient: str) -> None:
        self._patients.pop(patient, None)
        for seen in self._runs.values():
            seen.patients.pop(patient, None)

    def expire(self) -> None:
        for traffic in (self._runs, self._patients):
            while traffic and next(iter(traffic.values())).at < time.monotonic() - LIFETIME:
                traffic.popitem(last=False)


def _put(traffic: OrderedDict[str, _Request], key: str, seen: _Request) -> None:
    traffic[key] = seen
    traffic.move_to_end(key)
    if len(traffic) > CAPACITY:
        _, oldest = traffic.popitem(last=False)
        overload.count("sightings", seen.at - oldest.at < _IN_USE)
