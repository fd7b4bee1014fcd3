"""Lists the findings that wait in memory for a failing disk, as the ledger will show them later. It blocks."""

import contextlib
from collections.abc import Sequence

from msgspec.structs import replace

from readback_proxy.ledger.storage import projections, schema
from readback_rules.events import Entry

_UNSETTLED = f"SELECT id, {schema.FINDING_GROUP}, 1 FROM findings WHERE {schema.IS_UNSETTLED}"


def unsettled(entries: Sequence[Entry]) -> dict[str, tuple[str, str, str, str, str, str, int]]:
    """Return each unsettled finding by its id, in the form of a row of `Reader.unsettled_findings`."""
    with contextlib.closing(schema.in_memory()) as db:
        placed = [replace(entry, position=position) for position, entry in enumerate(entries, 1)]
        projections.project(db, projections.Index(b""), placed)
        return {row[0]: row[1:] for row in db.execute(_UNSETTLED)}
