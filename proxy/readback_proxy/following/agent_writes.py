"""Finds the agent's own writes to a chart, so that they are not taken for a clinician's or the server's work."""

import asyncio
from collections.abc import Collection
from typing import Protocol

from readback_proxy.checks.concurrent_writes import ConcurrentWrites
from readback_proxy.ledger.queries import orders
from readback_proxy.ledger.storage.chain import time_of_id
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.events import Entry, Intended, Judged, Requested
from readback_rules.fhir import bodies
from readback_rules.following.observing import AgentWrite

_MAX_WRITES = 1000  # of one patient


class Busy(Exception):
    """A write that may have touched these resources has no verdict yet."""


class AgentWrites(Protocol):
    async def to(
        self, resource_type: str, patient: str | None, keys: Collection[str], since: float
    ) -> list[AgentWrite] | None:
        """Return the writes since a time that may have touched these resources, or None if they cannot be learnt."""


class LocalAgentWrites:
    def __init__(self, ledger: Ledger, reader: Reader, open_writes: ConcurrentWrites) -> None:
        self._ledger, self._reader, self._open_writes = ledger, reader, open_writes

    async def to(
        self, resource_type: str, patient: str | None, keys: Collection[str], since: float
    ) -> list[AgentWrite] | None:
        """The open writes are asked first and the ledger after, so a write that ends meanwhile is in one of them."""
        if self._open_writes.may_touch(resource_type, patient, keys) or not await self._ledger.durable():
            raise Busy
        in_doubt = [
            AgentWrite(write, case.write.action, key, case.sent_at, "unverifiable")
            for key in keys
            for write, case in self._open_writes.in_doubt(key).items()
        ]
        return in_doubt + await asyncio.to_thread(recorded, self._reader, resource_type, patient, keys, since)


def recorded(
    reader: Reader, resource_type: str, patient: str | None, keys: Collection[str], since: float
) -> list[AgentWrite]:
    """Return a ledger's writes that may have touched these resources. This blocks."""
    found = reader.writes(Filter(patient=patient), 0, _MAX_WRITES, newest=True)
    recent = [write for _, write in found if time_of_id(write) >= since - 1]
    # A write that is not in a Bundle shares its subject with its request.
    own = (
        [one for one in its if not isinstance(one.event, Requested)]
        for its in orders.events_of(reader, recent).values()
    )
    writes = (_write(entries, resource_type) for entries in own if entries)
    return [write for write in writes if write and (write.key is None or write.key in keys)]


def _write(entries: list[Entry], resource_type: str) -> AgentWrite | None:
    first, verdicts = entries[0], [entry.event for entry in entries if isinstance(entry.event, Judged)]
    intended, judged = first.event, verdicts[-1] if verdicts else None
    if not isinstance(intended, Intended) or intended.resource_type != resource_type or not intended.detail:
        return None
    resource_id = (judged and judged.detail and judged.detail.resource_id) or intended.detail.resource_id
    key = f"{resource_type}/{resource_id}" if resource_id else None
    stored = bodies.load(judged.body) if judged and judged.body else None
    return AgentWrite(intended.subject, intended.action, key, first.time, judged.verdict if judged else None, stored)
