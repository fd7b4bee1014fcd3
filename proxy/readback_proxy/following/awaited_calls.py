"""The stops and changes that tools are making by another API, until the ledger has what came of them.

Following waits for these, so that it does not take the agent's own work for someone else's.

Overload policy: past `CAPACITY` such calls, the oldest is forgotten.
"""

import time
from collections.abc import Collection

from readback_proxy.config.runtime import RuntimeConfig
from readback_rules.bounded_map import BoundedMap
from readback_rules.conversation.run_history import Step

CAPACITY = 5000
_PATIENCE = 60  # seconds beyond the settle time, from a call and again from its result


class AwaitedCalls:
    def __init__(self, config: RuntimeConfig) -> None:
        """A hub takes the usual settle time."""
        self.is_resuming = False  # The calls of an earlier process are still being read from the ledger.
        self._config = config
        self._calls: BoundedMap[Step, float] = BoundedMap(CAPACITY)  # each with the time at which it was seen
        self._first_asked: BoundedMap[frozenset[str], float] = BoundedMap(CAPACITY)

    def expect(self, step: Step) -> None:
        self._expire()
        if step.is_by_api and any(requested.action != "create" for requested in step.requested_writes):
            self._calls[step] = time.time()

    def forget(self, calls: Collection[str]) -> None:
        for step in [step for step in self._calls if step.subject in calls]:
            del self._calls[step]

    def may_touch(self, patient: str | None, keys: Collection[str]) -> bool:
        """A call may name its order and patient in the EHR's own way, so it takes a sure patient to rule one out.

        Calls that begin while a look waits do not hold it up, or on a busy ward it would wait for ever.
        """
        if self.is_resuming and any(tool.is_by_api for tool in self._config.tools.writing.values()):
            return True
        self._expire()
        asked = self._first_asked.setdefault(frozenset(keys), time.time())
        awaited = (one for step, at in self._calls.items() if at <= asked for one in step.requested_writes)
        if any(not one.is_patient_sure or one.patient in (None, patient) for one in awaited):
            return True
        del self._first_asked[frozenset(keys)]
        return False

    def _expire(self) -> None:
        for seen in (self._calls, self._first_asked):
            while seen and next(iter(seen.values())) < time.time() - _PATIENCE - self._config.settle("observe"):
                seen.popitem(last=False)
