"""Remembers the latest calls of all runs, since a write that fits calls of two runs can be joined to neither."""

import time
from collections.abc import Collection

from readback_rules.bounded_map import BoundedMap
from readback_rules.conversation.calls import Purpose
from readback_rules.conversation.run_history import Step
from readback_rules.events import exchange_of

_MAX_PATIENTS = 5000
_MAX_PER_PATIENT = 50
_MAX_OPEN = 600  # seconds, after which a call with no result counts as abandoned


class ConcurrentCalls:
    def __init__(self) -> None:
        self._by_patient: BoundedMap[str, list[Step]] = BoundedMap(_MAX_PATIENTS)

    def add(self, step: Step) -> None:
        if step.since is not None and step.purpose > Purpose.READS:
            for patient in _patients_of(step):
                self._by_patient[patient] = [*self._by_patient.get(patient, [])[-_MAX_PER_PATIENT:], step]

    def of(self, runs: Collection[str], steps: list[Step]) -> list[Step]:
        """Return other runs' calls that are for the same patients as these steps, or name no patient."""
        patients = {"", *(patient for step in steps for patient in _patients_of(step))}
        found = (call for patient in patients for call in self._by_patient.get(patient, ()))
        others = (call for call in dict.fromkeys(found) if exchange_of(call.subject) not in runs)
        return [call for call in others if call.until or (call.since or 0) > time.time() - _MAX_OPEN]


def _patients_of(step: Step) -> set[str]:
    return set(step.patients) or {""}
