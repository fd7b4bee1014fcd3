"""Raises the findings of the mirror and of decision replay."""

import time
from collections import OrderedDict

from readback_proxy.ledger.writer import Ledger
from readback_proxy.live import Live
from readback_proxy.relay.naming import Names
from readback_rules.conversation.story import Charge
from readback_rules.findings import raising

_REMEMBERED = 10_000
_MOST_SENTENCES = 10  # of one finding; the metrics count the rest


class Raising:
    """All that one run shows of one cause, about one patient, is one finding."""

    def __init__(self, live: Live, ledger: Ledger) -> None:
        self._live, self._ledger = live, ledger
        self._said: OrderedDict[str, set[int]] = OrderedDict()

    def __call__(self, charge: Charge, cause: str, replay: str, names: Names) -> None:
        finding = raising.for_charge(charge, f"{names.run} {cause}", time.time(), self._live.policy, cause)
        said = self._said[finding.id] = self._said.pop(finding.id, set())
        if len(self._said) > _REMEMBERED:
            self._said.popitem(last=False)
        if (sentence := hash((charge.summary, charge.writes))) in said or len(said) >= _MOST_SENTENCES:
            return
        self._ledger.append(raising.raised(finding, charge, replay, names.run, names.who, extends=bool(said)))
        said.add(sentence)
