"""Orders that are live twice, through any sidecars; and one resource that two sidecars each took for their own.

Each verdict is held against the patient's other writes of that time, from the ledger, so it does not matter how late
a sidecar's events come.
"""

import asyncio
import contextlib
import itertools
import logging
from collections import OrderedDict, defaultdict
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from readback_proxy.base import overload
from readback_proxy.base.errors import Problem
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.fleet.membership import Membership
from readback_proxy.fleet.rpc_client import RpcClient
from readback_proxy.ledger.hub import sidecars
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Filter, Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.events import UNSETTLED, Entry, FindingDetail, Found, Judged, Raised, exchange_of
from readback_rules.findings import building
from readback_rules.verdicts import across_sidecars
from readback_rules.verdicts.across_sidecars import Stored
from readback_rules.verdicts.lag import USUAL_SETTLE
from readback_rules.verdicts.recent import WINDOW

TYPES = (Judged.TYPE, Found.TYPE)
_MAX_NEARBY = 2000  # of one patient's writes
_REMEMBERED = 25_000
_MAX_AT_ONCE = 20
_TO_A_VERDICT = 1000  # milliseconds that another sidecar's check is given

log = logging.getLogger("readback.fleet")


class _Lead(NamedTuple):
    position: int
    patient: str
    own: Stored
    settle: float = 0


class FleetDuplicates:
    def __init__(
        self,
        config: RuntimeConfig,
        ledger: Ledger,
        reader: Reader,
        rpc_client: RpcClient,
        until: Callable[[int], Awaitable[Membership]],
    ) -> None:
        """`until` waits for all sidecars to be accounted for, up to a time."""
        self._config, self._ledger, self._reader, self._rpc_client, self._until = (
            config,
            ledger,
            reader,
            rpc_client,
            until,
        )
        self._known: OrderedDict[str, Stored | None] = OrderedDict()
        self.waiting: dict[asyncio.Task[None], int] = {}  # with the position that led to each
        self._later: set[asyncio.Task[None]] = set()
        self._room = asyncio.Semaphore(_MAX_AT_ONCE)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()  # by patient

    async def consider(self, entries: list[Entry], membership: Membership) -> None:
        for work, lead in await asyncio.to_thread(self._leads, entries):
            if sidecar := membership.sidecars.get(lead.own.origin):
                lead = lead._replace(settle=sidecar.heartbeat.settle)
            self.waiting[task := asyncio.create_task(self._persist(work, lead, membership.heard))] = lead.position
            task.add_done_callback(self.waiting.pop)

    def stop(self) -> None:
        for task in (*self.waiting, *self._later):
            task.cancel()

    def _leads(self, entries: list[Entry]) -> list[tuple["_Work", _Lead]]:
        by_patient, found = defaultdict(list), list[tuple[_Work, _Lead]]()
        for entry in entries:
            if isinstance(event := entry.event, Found) and event.detail and event.detail.patients:
                own = across_sidecars.found(entry, event.detail.resources[0])
                found.append((self._attribute, _Lead(entry.position, event.detail.patients[0], own)))
            stored = self._remember(entry) if isinstance(event, Judged) and not event.presumed else None
            if stored and event.detail and event.detail.patients:
                patient = event.detail.patients[-1]  # the one whose chart holds it
                by_patient[patient].append(_Lead(entry.position, patient, stored))
        spans = {name: _span([lead.own for lead in its]) for name, its in by_patient.items()}
        for patient, writes in sidecars.writes_between(self._reader, spans, _MAX_NEARBY).items():
            overload.count("fleet_comparisons", len(writes) >= _MAX_NEARBY)
            nearby = self._load(writes) if len(writes) > 1 else []
            for lead in by_patient[patient]:
                if across_sidecars.rival(lead.own, nearby):
                    found.append((self._part_rivals, lead))
                elif len(across_sidecars.copies(lead.own, nearby)) > 1:
                    found.append((self._watch, lead))
                if lead.own.is_withdrawn and self._standing(patient):
                    found.append((self._settle, lead))
        return found

    async def _persist(self, work: "_Work", lead: _Lead, heard: int) -> None:
        while True:
            try:
                return await work(lead, heard)
            except Problem:  # the ledger's, which is logged
                await asyncio.sleep(1)
            except Exception:
                return log.exception("an order could not be held against its twins", extra={"write": lead.own.write})

    async def _part_rivals(self, lead: _Lead, heard: int) -> None:
        async with self._turns.setdefault(lead.patient, asyncio.Lock()):
            nearby = await asyncio.to_thread(self._nearby, lead)
            if lead.own in nearby and (other := across_sidecars.rival(lead.own, nearby)):
                pair = sorted((lead.own, other), key=lambda one: (one.was_told, one.at))
                for one, owner in (pair, pair[::-1]):
                    facts = {"about": one.write, "subjects": (owner.write,)}
                    if (
                        not (reply := await self._rpc_client.ask(one.origin, "disown", [lead.patient], **facts))
                        or reply.is_sure
                    ):
                        break
        await self._watch(lead, heard)

    async def _attribute(self, lead: _Lead, heard: int) -> None:
        """Tell a sidecar whose the resource is that its search has found, before it pages for it."""
        await self._until(heard + _TO_A_VERDICT)
        other = across_sidecars.rival(lead.own, await asyncio.to_thread(self._nearby, lead))
        await self._rpc_client.tell(
            lead.own.origin, "credit", about=lead.own.write, subjects=(other.write,) if other else ()
        )

    async def _watch(self, lead: _Lead, heard: int) -> None:
        """An agent may replace an order by placing the new one first, so both must be live after the settle time."""
        await self._until(heard + int(1000 * lead.settle))
        async with self._turns.setdefault(lead.patient, asyncio.Lock()), self._room:
            await self._ledger.durable()
            copies = across_sidecars.copies(lead.own, await asyncio.to_thread(self._nearby, lead))
            while len(copies) > 1 and not await asyncio.to_thread(self._is_known, copies):
                *duplicates, last = copies
                keys, copies = [duplicate.key for duplicate in duplicates], duplicates
                reply = await self._rpc_client.ask(last.origin, "twins", [lead.patient], keys, about=last.write)
                if reply and (reply.is_sure or reply.detail):
                    duplicates = [
                        duplicate
                        for duplicate in duplicates
                        if reply.detail and duplicate.key in reply.detail.resources
                    ]
                if duplicates:
                    await self._raise(last, duplicates, seen=bool(reply and reply.is_sure))
                    return

    async def _raise(self, last: Stored, duplicates: list[Stored], seen: bool) -> None:
        await self._ledger.erasures.wait()
        entries = await asyncio.to_thread(self._reader.about, [last.write], WITH_BLOBS)
        verdicts = [entry.event for entry in entries if isinstance(entry.event, Judged) and entry.event.body]
        is_known = await asyncio.to_thread(self._is_known, [*duplicates, last])
        if is_known or not verdicts:
            return
        earlier = await asyncio.to_thread(self._findings_of, [*duplicates, last])
        raised = building.for_copies(verdicts[-1], last, duplicates, seen, self._config.policy)
        raised.subject, raised.extends = next(iter(earlier), raised.subject), bool(earlier)
        self._ledger.append(raised)
        if not earlier:
            self._later.add(task := asyncio.create_task(self._look_later(raised.subject)))
            task.add_done_callback(self._later.discard)

    async def _look_later(self, finding: str) -> None:
        for before, moment in itertools.pairwise([0, *sorted(self._config.settings.later_looks)]):
            await asyncio.sleep(moment - before)
            with contextlib.suppress(Problem):
                await self._rpc_client.settle(finding)

    async def _settle(self, lead: _Lead, heard: int) -> None:
        for finding, raised in (await asyncio.to_thread(self._standing, lead.patient)).items():
            keys = raised[-1].detail.resources if raised[-1].detail else ()
            if lead.own.key in keys:
                span = {lead.patient: (int(raised[0].write[:8], 16) - WINDOW, lead.own.at + WINDOW)}
                writes = await asyncio.to_thread(sidecars.writes_between, self._reader, span, _MAX_NEARBY)
                if across_sidecars.is_one_left(keys, await asyncio.to_thread(self._load, writes[lead.patient])):
                    await self._rpc_client.resolve(finding, [one.write for one in raised])

    def _standing(self, patient: str) -> dict[str, list[Raised]]:
        filters = (Filter(patient=patient, equal=(("kind", "duplicate_order"), ("state", one))) for one in UNSETTLED)
        found = defaultdict(list)
        for entry in self._reader.about([finding for where in filters for _, finding in self._reader.findings(where)]):
            if isinstance(entry.event, Raised):
                found[entry.event.subject].append(entry.event)
        return found

    def _findings_of(self, copies: list[Stored]) -> list[str]:
        writes = {one.write for one in copies}
        rows = self._reader.findings_in(set(map(exchange_of, writes)))
        return sorted({row[1] for row in rows if row[0] in writes and row[2] == "duplicate_order"})

    def _is_known(self, copies: list[Stored]) -> bool:
        """Whether a finding names them all."""
        details = (entry.event.detail for entry in self._reader.about(self._findings_of(copies)))
        keys = {one.key for one in copies}
        return any(isinstance(detail, FindingDetail) and keys <= set(detail.resources) for detail in details)

    def _nearby(self, lead: _Lead) -> list[Stored]:
        first, last = _span([lead.own])
        found = sidecars.writes_between(self._reader, {lead.patient: (first, last + 3600)}, _MAX_NEARBY)
        return self._load(found[lead.patient])

    def _load(self, writes: list[str]) -> list[Stored]:
        known = {write: self._known.get(write) for write in writes if write in self._known}
        for entry in self._reader.about([write for write in writes if write not in known], WITH_BLOBS):
            if isinstance(entry.event, Judged) and not entry.event.presumed:
                known[entry.event.subject] = self._remember(entry)
        return list(filter(None, known.values()))

    def _remember(self, entry: Entry) -> Stored | None:
        self._known[entry.event.subject] = own = across_sidecars.stored(entry)
        if len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)
        return own


_Work = Callable[[_Lead, int], Coroutine[Any, Any, None]]


def _span(writes: list[Stored]) -> tuple[float, float]:
    """A write's id begins with the time of its request, which may be well before that of its answer."""
    began = [int(one.write[:8], 16) for one in writes]
    return min(began) - WINDOW - USUAL_SETTLE, max(one.at for one in writes) + WINDOW
