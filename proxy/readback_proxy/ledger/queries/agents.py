"""Finds the names that agents gave themselves, since an event's facts hold only their labels. It blocks."""

from collections.abc import Mapping

from readback_proxy.ledger.storage.reader import Reader
from readback_rules.events import NamingDetail, exchange_of
from readback_rules.labels import OTHER, Who


def as_given(reader: Reader, labelled: Mapping[str, Who]) -> dict[str, Who]:
    """Return the agent behind each write, run, call or claim. If its name was erased, its label is returned."""
    wanted = {exchange_of(subject) for subject, who in labelled.items() if OTHER in who}
    given = {
        entry.event.subject: detail.unlisted
        for entry in (reader.about(wanted) if wanted else ())
        if isinstance(detail := entry.event.detail, NamingDetail) and detail.unlisted
    }
    return {subject: given.get(exchange_of(subject), who) if OTHER in who else who for subject, who in labelled.items()}


def fields(labels: Who, given: Who) -> dict[str, str | bool | None]:
    """Return the API's fields for the agent of a write, a finding or a run."""
    return {"agent": given[0] or None, "agent_version": given[1] or None, "agent_unlisted": OTHER in labels}
