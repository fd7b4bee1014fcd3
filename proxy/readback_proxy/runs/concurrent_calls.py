"""The latest calls of all runs. A write that two runs' calls both fit can be joined to neither."""

from collections import OrderedDict
from collections.abc import Collection

from readback_rules.conversation.run_history import Step
from readback_rules.events import exchange_of

_MAX_PATIENTS = 5000
_MAX_EACH = 50


class ConcurrentCalls:
    def __init__(self) -> None:
        self._by_patient: OrderedDict[str, list[Step]] = OrderedDict()

    def add(self, step: Step) -> None:
        for patient in _filed_under(step) if step.since is not None else ():
            self._by_patient[patient] = [*self._by_patient.pop(patient, [])[-_MAX_EACH:], step]
        while len(self._by_patient) > _MAX_PATIENTS:
            self._by_patient.popitem(last=False)

    def of(self, runs: Collection[str], steps: list[Step]) -> list[Step]:
        patients = {"", *(patient for step in steps for patient in _filed_under(step))}
        found = (rival for patient in patients for rival in self._by_patient.get(patient, ()))
        return [rival for rival in found if exchange_of(rival.subject) not in runs]


def _filed_under(step: Step) -> set[str]:
    return {requested.patient or "" for requested in step.requested_writes}
