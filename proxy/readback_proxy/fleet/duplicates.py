"""Finds duplicate orders across a fleet, and resources that two sidecars each attribute to a write of their own.

Each verdict is compared with the patient's other writes of that time, from the ledger, so it does not matter how late a
sidecar's events arrive.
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
from readback_proxy.base.background import BackgroundTasks
from readback_proxy.base.errors import Problem
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.fleet.membership import Membership
from readback_proxy.fleet.rpc_client import RpcClient
from readback_proxy.ledger.hub import sidecars
from readback_proxy.ledger.storage.chain import time_of_id
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Filter, Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules import servers
from readback_rules.events import UNSETTLED, Entry, FindingDetail, Found, Judged, Raised, exchange_of
from readback_rules.findings import of_writes
from readback_rules.verdicts import across_sidecars
from readback_rules.verdicts.across_sidecars import Stored
from readback_rules.verdicts.lag import USUAL_SETTLE
from readback_rules.verdicts.recent import WINDOW

TYPES = (Judged.TYPE, Found.TYPE)
_MAX_NEARBY = 2000  # of one patient's writes
_MAX_REMEMBERED = 25_000
_MAX_AT_ONCE = 20
_VERDICT_TIMEOUT = 1000  # milliseconds to wait for the verdict of another sidecar's check

log = logging.getLogger("readback.fleet")


class _Suspect(NamedTuple):
    """A write that needs a closer comparison with its patient's other writes."""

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
        """`until` waits until every sidecar's events up to a time are stored."""
        self._config, self._ledger, self._reader = config, ledger, reader
        self._rpc_client, self._until = rpc_client, until
        self._known: OrderedDict[str, Stored | None] = OrderedDict()  # not a BoundedMap, since several threads use it
        self.waiting: dict[asyncio.Task[object], int] = {}  # with the position of the event that started each
        self._tasks = BackgroundTasks(log, "a duplicate order could not be rechecked")
        self._slots = asyncio.Semaphore(_MAX_AT_ONCE)
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()  # by patient

    async def consider(self, entries: list[Entry], membership: Membership) -> None:
        for work, suspect in await asyncio.to_thread(self._suspects, entries):
            if sidecar := membership.sidecars.get(suspect.own.origin):
                suspect = suspect._replace(settle=sidecar.heartbeat.settle)
            task = self._tasks.start(self._keep_trying(work, suspect, membership.heard))
            self.waiting[task] = suspect.position
            task.add_done_callback(self.waiting.pop)

    async def stop(self) -> None:
        await self._tasks.cancel()

    def _suspects(self, entries: list[Entry]) -> list[tuple["_Work", _Suspect]]:
        by_patient, found = defaultdict(list), list[tuple[_Work, _Suspect]]()
        for entry in entries:
            if isinstance(event := entry.event, Found) and event.detail and event.detail.patients:
                own = across_sidecars.found(entry, event.detail.resources[0])
                found.append((self._attribute, _Suspect(entry.position, event.detail.patients[0], own)))
            stored = self._remember(entry) if isinstance(event, Judged) and not event.presumed else None
            if stored and event.detail and event.detail.patients:
                patient = event.detail.patients[-1]  # the last is the one whose chart holds the resource
                by_patient[patient].append(_Suspect(entry.position, patient, stored))
        spans = {name: _span([suspect.own for suspect in theirs]) for name, theirs in by_patient.items()}
        for patient, writes in sidecars.writes_between(self._reader, spans, _MAX_NEARBY).items():
            overload.count("fleet_comparisons", len(writes) >= _MAX_NEARBY)
            loaded = self._load(writes) if len(writes) > 1 else []
            for suspect in by_patient[patient]:
                nearby = self._on_its_server(suspect, loaded)
                if across_sidecars.competing_create(suspect.own, nearby):
                    found.append((self._reattribute, suspect))
                elif len(across_sidecars.duplicates_of(suspect.own, nearby)) > 1:
                    found.append((self._check_for_duplicates, suspect))
                if suspect.own.is_withdrawn and self._open_findings(patient):
                    found.append((self._resolve_if_withdrawn, suspect))
        return found

    async def _keep_trying(self, work: "_Work", suspect: _Suspect, heard: int) -> None:
        while True:
            try:
                return await work(suspect, heard)
            except Problem:  # the ledger is failing, which is logged already
                await asyncio.sleep(1)
            except Exception:
                return log.exception("an order could not be checked for duplicates", extra={"write": suspect.own.write})

    async def _reattribute(self, suspect: _Suspect, heard: int) -> None:
        """Ask the sidecars of two creates with the same resource, in turn, to give it up until one does."""
        async with self._locks.setdefault(suspect.patient, asyncio.Lock()):
            nearby = await asyncio.to_thread(self._nearby, suspect)
            if suspect.own in nearby and (other := across_sidecars.competing_create(suspect.own, nearby)):
                for one, owner in across_sidecars.least_likely_first(suspect.own, other):
                    reply = await self._rpc_client.ask(
                        one.origin, "disown", [suspect.patient], about=one.write, subjects=(owner.write,)
                    )
                    if not reply or reply.is_sure:
                        break
        await self._check_for_duplicates(suspect, heard)

    async def _attribute(self, suspect: _Suspect, heard: int) -> None:
        """Tell a sidecar whether the resource that its search found is another's, before it pages for it."""
        await self._until(heard + _VERDICT_TIMEOUT)
        other = across_sidecars.competing_create(suspect.own, await asyncio.to_thread(self._nearby, suspect))
        owners = (other.write,) if other else ()
        await self._rpc_client.tell(suspect.own.origin, "credit", about=suspect.own.write, subjects=owners)

    async def _check_for_duplicates(self, suspect: _Suspect, heard: int) -> None:
        """An agent may replace an order by placing the new one first, so both must be live after the settle time."""
        await self._until(heard + int(1000 * suspect.settle))
        async with self._locks.setdefault(suspect.patient, asyncio.Lock()), self._slots:
            await self._ledger.durable()
            duplicates = across_sidecars.duplicates_of(suspect.own, await asyncio.to_thread(self._nearby, suspect))
            while len(duplicates) > 1 and not await asyncio.to_thread(self._is_known, duplicates):
                *duplicates, last = duplicates
                keys = [one.key for one in duplicates]
                reply = await self._rpc_client.ask(last.origin, "twins", [suspect.patient], keys, about=last.write)
                if live := across_sidecars.not_ruled_out(duplicates, reply):
                    await self._raise(last, live, seen=bool(reply and reply.is_sure))
                    return

    async def _raise(self, last: Stored, duplicates: list[Stored], seen: bool) -> None:
        await self._ledger.erasures.wait()  # a later one is refused until the leader's cursor has passed this write
        entries = await asyncio.to_thread(self._reader.about, [last.write], WITH_BLOBS)
        verdicts = [entry.event for entry in entries if isinstance(entry.event, Judged) and entry.event.body]
        if not verdicts or await asyncio.to_thread(self._is_known, [*duplicates, last]):
            return
        earlier = await asyncio.to_thread(self._findings_of, [*duplicates, last])
        raised = of_writes.for_fleet_duplicate(verdicts[-1], last, duplicates, seen, self._config.policy)
        if earlier:  # another duplicate extends the finding, and does not page again
            raised.subject, raised.extends = earlier[0], True
        else:
            self._tasks.start(self._recheck_later(raised.subject))
        self._ledger.append(raised)

    async def _recheck_later(self, finding: str) -> None:
        for before, moment in itertools.pairwise([0, *sorted(self._config.settings.later_looks)]):
            await asyncio.sleep(moment - before)
            with contextlib.suppress(Problem):
                await self._rpc_client.settle(finding)

    async def _resolve_if_withdrawn(self, suspect: _Suspect, heard: int) -> None:
        """Resolve the duplicate findings of which this write, by withdrawing an order, leaves at most one live."""
        for finding, raised in (await asyncio.to_thread(self._open_findings, suspect.patient)).items():
            keys = raised[-1].detail.resources if raised[-1].detail else ()
            if suspect.own.key in keys:
                span = {suspect.patient: (time_of_id(raised[0].write) - WINDOW, suspect.own.at + WINDOW)}
                writes = await asyncio.to_thread(sidecars.writes_between, self._reader, span, _MAX_NEARBY)
                loaded = await asyncio.to_thread(self._load, writes[suspect.patient])
                if across_sidecars.is_one_left(keys, await asyncio.to_thread(self._on_its_server, suspect, loaded)):
                    await self._rpc_client.resolve(finding, [one.write for one in raised])

    def _open_findings(self, patient: str) -> dict[str, list[Raised]]:
        filters = (Filter(patient=patient, equal=(("kind", "duplicate_order"), ("state", one))) for one in UNSETTLED)
        found = defaultdict(list)
        for entry in self._reader.about([finding for where in filters for _, finding in self._reader.findings(where)]):
            if isinstance(entry.event, Raised):
                found[entry.event.subject].append(entry.event)
        return found

    def _findings_of(self, duplicates: list[Stored]) -> list[str]:
        writes = {one.write for one in duplicates}
        rows = self._reader.findings_in(set(map(exchange_of, writes)))
        return sorted({row[1] for row in rows if row[0] in writes and row[2] == "duplicate_order"})

    def _is_known(self, duplicates: list[Stored]) -> bool:
        """Whether one finding already names all of these resources."""
        details = (entry.event.detail for entry in self._reader.about(self._findings_of(duplicates)))
        keys = {one.key for one in duplicates}
        return any(isinstance(detail, FindingDetail) and keys <= set(detail.resources) for detail in details)

    def _nearby(self, suspect: _Suspect) -> list[Stored]:
        first, last = _span([suspect.own])
        found = sidecars.writes_between(self._reader, {suspect.patient: (first, last + 3600)}, _MAX_NEARBY)
        return self._on_its_server(suspect, self._load(found[suspect.patient]))

    def _on_its_server(self, suspect: _Suspect, writes: list[Stored]) -> list[Stored]:
        """Sidecars that were given different servers under one name, or none, have different patients of one id."""
        origin, server = suspect.own.origin, servers.split(suspect.patient)[0]
        if all(one.origin == origin for one in writes):
            return writes
        apart = sidecars.WithAnotherServer.than(origin, self._reader, server)
        return [one for one in writes if one.origin not in apart]

    def _load(self, writes: list[str]) -> list[Stored]:
        known = {write: self._known.get(write) for write in writes if write in self._known}
        for entry in self._reader.about([write for write in writes if write not in known], WITH_BLOBS):
            if isinstance(entry.event, Judged) and not entry.event.presumed:
                known[entry.event.subject] = self._remember(entry)
        return list(filter(None, known.values()))

    def _remember(self, entry: Entry) -> Stored | None:
        self._known[entry.event.subject] = own = across_sidecars.stored(entry)
        if len(self._known) > _MAX_REMEMBERED:
            self._known.popitem(last=False)
        return own


_Work = Callable[[_Suspect, int], Coroutine[Any, Any, None]]


def _span(writes: list[Stored]) -> tuple[float, float]:
    """Return the period in which a duplicate of these writes may have been sent."""
    first_sent = min(time_of_id(one.write) for one in writes)  # which may be well before `at`, the time of the answer
    return first_sent - WINDOW - USUAL_SETTLE, max(one.at for one in writes) + WINDOW
