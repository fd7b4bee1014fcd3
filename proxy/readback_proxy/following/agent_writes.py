"""Finds the agent's own writes to a chart, so that they are not taken for a clinician's or the server's work."""

import asyncio
from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from readback_proxy.checks.concurrent_writes import ConcurrentWrites
from readback_proxy.following.awaited_calls import AwaitedCalls
from readback_proxy.ledger.queries import orders
from readback_proxy.ledger.storage.chain import time_of_id
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules import servers
from readback_rules.events import Entry, Intended, Judged
from readback_rules.fhir import bodies
from readback_rules.following import concerns, times
from readback_rules.following.observing import AgentWrite

_MAX_WRITES = 1000  # of one patient


class Busy(Exception):
    """A write that may have touched these resources has no verdict yet."""


class Known(NamedTuple):
    writes: list[AgentWrite]
    taken: set[str]  # those of the resources that are some order's
    gap: str = ""  # why writes through other sidecars may be missing


class AgentWrites(Protocol):
    async def to(self, resource_type: str, patient: str | None, keys: Collection[str], since: float) -> Known:
        """Return the writes since a time that may have touched these resources."""

    async def reordered(self, retracted: Sequence[str]) -> list[str]:
        """Return those of these orders that the agent placed again for another patient."""


class LocalAgentWrites:
    def __init__(self, ledger: Ledger, reader: Reader, open_writes: ConcurrentWrites, awaited: AwaitedCalls) -> None:
        self._ledger, self._reader, self._open_writes = ledger, reader, open_writes
        self._awaited = awaited

    async def to(self, resource_type: str, patient: str | None, keys: Collection[str], since: float) -> Known:
        """The open writes are asked first and the ledger after, so a write that ends meanwhile is in one of them."""
        if self._awaited.may_touch(patient, keys):
            raise Busy
        if self._open_writes.may_touch(resource_type, patient, keys) or not await self._ledger.durable():
            raise Busy
        writes = [
            AgentWrite(write, case.write.action, key, case.sent_at, "unverifiable")
            for key in keys
            for write, case in self._open_writes.in_doubt(key).items()
        ]
        writes += await asyncio.to_thread(recorded, self._reader, resource_type, patient, keys, since)
        return Known(writes, set(await asyncio.to_thread(orders.of_resources, self._reader, keys)))

    async def reordered(self, retracted: Sequence[str]) -> list[str]:
        return await asyncio.to_thread(reordered, self._reader, retracted)


def recorded(
    reader: Reader, resource_type: str, patient: str | None, keys: Collection[str], since: float, is_hub: bool = False
) -> list[AgentWrite]:
    """Return a ledger's writes that may have touched these resources. This blocks.

    A patch or a delete that is open or in doubt may name no patient. A sidecar has those in memory, and a hub does not.
    """
    unsure = [Filter(equal=(("verdict", verdict),)) for verdict in ("pending", "unverifiable") if is_hub]
    found = (row for where in (*unsure, Filter(patient=patient)) for row in reader.writes(where, 0, _MAX_WRITES, True))
    recent = {write for _, write in found if time_of_id(write) >= since - 1}
    writes = (_write(entries, resource_type, patient) for entries in orders.events_of(reader, recent).values())
    return [write for write in writes if write and (write.key is None or write.key in keys)]


def reordered(reader: Reader, retracted: Collection[str]) -> list[str]:
    """Return those of a ledger's orders that the agent placed again for another patient. This blocks."""
    found = []
    for order in orders.load(reader, retracted):
        ended = order.ended_at or 0
        others = orders.load(reader, orders.placed_for_others(reader, order.id, ended, ended + times.RETRACTED))
        others = [one for one in others if servers.of_detail(one.detail) == servers.of_detail(order.detail)]
        found += [order.id] if any(concerns.is_reordered_as(order, other) for other in others) else []
    return found


def stored_by(entries: list[Entry]) -> bodies.Resource | None:
    """Return the resource as a write's last verdict found it."""
    body = next((one.event.body for one in reversed(entries) if isinstance(one.event, Judged)), None)
    return bodies.load(body) if body else None


def _write(entries: list[Entry], resource_type: str, patient: str | None) -> AgentWrite | None:
    # A write that is not in a Bundle shares its subject with its request.
    first = next((entry for entry in entries if isinstance(entry.event, Intended)), entries[0])
    verdicts = [entry.event for entry in entries if isinstance(entry.event, Judged)]
    intended, judged = first.event, verdicts[-1] if verdicts else None
    if not isinstance(intended, Intended) or intended.resource_type != resource_type or not intended.detail:
        return None
    resource_id = (judged and judged.detail and judged.detail.resource_id) or intended.detail.resource_id
    if not resource_id and patient and patient not in (intended.detail.patients or [patient]):
        return None
    key, verdict = f"{resource_type}/{resource_id}" if resource_id else None, judged.verdict if judged else None
    return AgentWrite(intended.subject, intended.action, key, first.time, verdict, stored_by(entries))
