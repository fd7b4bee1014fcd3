"""Puts outcomes into the ledger, through whichever process holds it."""

import itertools
from collections.abc import Sequence

from readback_proxy.config.settings import Settings
from readback_proxy.review import client
from readback_rules.events import OutcomeDetail

_BATCH_SIZE = 100  # this many outcomes fit in one request to the API


def keep(settings: Settings, outcomes: Sequence[OutcomeDetail]) -> None:
    def kind(one: OutcomeDetail) -> tuple[str, tuple[str, ...], bool]:
        return one.name, one.predicted_as, one.is_imported

    for (name, aliases, is_imported), alike in itertools.groupby(sorted(outcomes, key=kind), kind):
        items = [
            {"patient": one.patients[0], "encounter": one.encounter, "happened": one.happened, "known": one.known}
            for one in alike
        ]
        for start in range(0, len(items), _BATCH_SIZE):
            some = items[start : start + _BATCH_SIZE]
            client.submit(settings, "outcomes", outcome=name, predicted_as=aliases, is_imported=is_imported, items=some)
