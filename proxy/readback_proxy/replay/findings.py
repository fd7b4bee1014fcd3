"""Raises the findings of the mirror and of decision replay."""

import asyncio
import time

from readback_proxy.base.errors import Problem
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.net.run_names import RunNames
from readback_rules.bounded_map import BoundedMap
from readback_rules.conversation.run_history import Violation
from readback_rules.events import Raised
from readback_rules.findings import of_runs

_MAX_REMEMBERED = 10_000
_MAX_SENTENCES = 10  # in one finding; the metrics count the rest
_MAX_EARLIER = 50  # how many of a cause's findings are searched for one to extend


class ReplayFindings:
    """Raises one finding for each run, patient and cause. A further violation adds a sentence to that finding."""

    def __init__(self, config: RuntimeConfig, ledger: Ledger, reader: Reader) -> None:
        self._config, self._ledger, self._reader = config, ledger, reader
        # Each value is a finding's id, and the hashes of its sentences.
        self._findings = BoundedMap[tuple[object, ...], tuple[str, set[int]]](_MAX_REMEMBERED)

    async def __call__(self, violation: Violation, cause: str, replay: str, names: RunNames) -> None:
        now, policy, mark = time.time(), self._config.policy, self._ledger.erasures.mark()
        finding = of_runs.for_violation(violation, replay, now, policy, cause)
        key = names.run, violation.patient, finding.cause, bool(finding.suppressed_by), mark
        if key not in self._findings:
            earlier = await asyncio.to_thread(self._earlier, names.run, violation.patient, finding.cause)
            await self._ledger.erasures.wait()
            if not self._ledger.erasures.none_since(mark):
                return
            subject = of_runs.for_violation(violation, replay, now, policy, cause, earlier).id
            self._findings.setdefault(key, (subject, {_sentence(one) for one in earlier if one.subject == subject}))
        finding.id, sentences = self._findings[key]
        self._findings.move_to_end(key)
        event = of_runs.raised(finding, violation, replay, names.run, names.who, extends=bool(sentences))
        if _sentence(event) not in sentences and len(sentences) < _MAX_SENTENCES:
            self._ledger.append(event)
            sentences.add(_sentence(event))

    def _earlier(self, run: str | None, patient: str | None, cause: str) -> list[Raised]:
        try:
            rows = self._reader.findings(Filter(run, patient, (("cause", cause),)), limit=_MAX_EARLIER, newest=True)
            found = [entry.event for entry in self._reader.about([subject for _, subject in rows])]
        except Problem:  # if the ledger cannot be read, a second finding is better than none
            return []
        return [one for one in found if isinstance(one, Raised) and one.detail and one.detail.run == run]


def _sentence(event: Raised) -> int:
    return hash((event.detail and event.detail.summary, event.about))
