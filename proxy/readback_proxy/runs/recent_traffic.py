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


class _Sighting(NamedTuple):
    at: float
    headers: CIMultiDict[str]  # a credential is made of them only when one is needed, since this is on every read
    query: str
    patients: dict[str, None]


class Sightings:
    def __init__(self) -> None:
        self._runs: OrderedDict[str, _Sighting] = OrderedDict()
        self._patients: OrderedDict[str, _Sighting] = OrderedDict()

    def note(self, run: str | None, patients: Iterable[str], headers: CIMultiDict[str], target: str) -> None:
        earlier = self._runs.get(run) if run else None
        sighting = _Sighting(time.monotonic(), headers, target, earlier.patients if earlier else {})
        if run:
            _put(self._runs, run, sighting)
        for patient in patients:
            _put(self._patients, patient, sighting)
            if len(sighting.patients) < MAX_PATIENTS:
                sighting.patients[patient] = None

    def patients_of(self, run: Run) -> list[str]:
        """An id in a call's arguments may be a record number, so it counts once the server has been asked for it."""
        named = (patient for patient, is_sure in run.patients.items() if is_sure or patient in self._patients)
        return list(dict.fromkeys([*named, *(own.patients if (own := self._runs.get(run.name)) else ())]))

    def credential(self, run: Run, patients: list[str]) -> Credential | None:
        """The run's own, or else the last that was used for one of its patients."""
        if (sighting := self._runs.get(run.name)) is None and run.credential:
            return run.credential
        sighting = sighting or next(
            (self._patients[patient] for patient in patients if patient in self._patients), None
        )
        return sighting and Credential.of_caller(sighting.headers, sighting.query)

    def for_patient(self, patient: str) -> Credential | None:
        sighting = self._patients.get(patient)
        return sighting and Credential.of_caller(sighting.headers, sighting.query)

    def forget(self, patient: str) -> None:
        self._patients.pop(patient, None)
        for sighting in self._runs.values():
            sighting.patients.pop(patient, None)

    def expire(self) -> None:
        for sightings in (self._runs, self._patients):
            while sightings and next(iter(sightings.values())).at < time.monotonic() - LIFETIME:
                sightings.popitem(last=False)


def _put(sightings: OrderedDict[str, _Sighting], key: str, sighting: _Sighting) -> None:
    sightings[key] = sighting
    sightings.move_to_end(key)
    if len(sightings) > CAPACITY:
        _, oldest = sightings.popitem(last=False)
        overload.count("sightings", sighting.at - oldest.at < _IN_USE)
