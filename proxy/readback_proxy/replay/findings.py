"""Raises the findings of the mirror and of decision replay."""

import asyncio
import time
from collections import OrderedDict

from readback_proxy.base.errors import Problem
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.net.run_names import Names
from readback_rules.conversation.run_history import Violation
from readback_rules.events import Raised
from readback_rules.findings import building

_REMEMBERED = 10_000
_MAX_SENTENCES = 10  # of one finding; the metrics count the rest
_MAX_EARLIER = 50  # findings of a cause, among which the one to extend is looked for


class Raising:
    """All that one run shows of one cause, about one patient, is one finding."""

    def __init__(self, config: RuntimeConfig, ledger: Ledger, reader: Reader) -> None:
        self._config, self._ledger, self._reader = config, ledger, reader
        self._said: OrderedDict[tuple[object, ...], tuple[str, set[int]]] = OrderedDict()  # the finding, and sentences

    async def __call__(self, violation: Violation, cause: str, replay: str, names: Names) -> None:
        now, policy, mark = time.time(), self._config.policy, self._ledger.erasures.mark()
        finding = building.for_violation(violation, replay, now, policy, cause)
        about = names.run, violation.patient, finding.cause, bool(finding.suppressed_by), mark
        if about not in self._said:
            earlier = await asyncio.to_thread(self._earlier, names.run, violation.patient, finding.cause)
            await self._ledger.erasures.wait()
            if not self._ledger.erasures.none_since(mark):
                return
            subject = building.for_violation(violation, replay, now, policy, cause, earlier).id
            said = {_sentence(one) for one in earlier if one.subject == subject}
            self._said.setdefault(about, (subject, said))
        finding.id, said = self._said[about]
        self._said.move_to_end(about)
        if len(self._said) > _REMEMBERED:
            self._said.popitem(last=False)
        event = building.raised(finding, violation, replay, names.run, names.who, extends=bool(said))
        if _sentence(event) not in said and len(said) < _MAX_SENTENCES:
            self._ledger.append(event)
            said.add(_sentence(event))

    def _earlier(self, run: str | None, patient: str | None, cause: str) -> list[Raised]:
        try:
            rows = self._reader.findings(Filter(run, patient, (("cause", cause),)), limit=_MAX_EARLIER, newest=True)
            found = [entry.event for entry in self._reader.about([subject for _, subject in rows])]
        except Problem:  # a second finding is better than none
            return []
        return [one for one in found if isinstance(one, Raised) and one.detail and one.detail.run == run]


def _sentence(event: Raised) -> int:
    return hash((event.detail and event.detail.summary, event.about))
