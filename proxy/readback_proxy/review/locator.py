"""Looks up a patient's name and ward on the FHIR server, so that the console can say where to find an order.

For a critical finding this happens at once, while the agent's credential is still valid. For any other finding or
write it happens when someone opens its page.

Overload policy: one look-up runs at a time. If `MAX_WAITING` are queued, a new one is skipped until its page is opened.
"""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from multidict import CIMultiDict

from readback_proxy.base import overload
from readback_proxy.checks.reads import Reads
from readback_proxy.credentials.credential import Credential
from readback_proxy.following.charts import ChartLooks
from readback_proxy.ledger.queries import orders, overviews, run_history
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.runs.recent_traffic import RecentTraffic
from readback_rules import servers
from readback_rules.events import Entry, Located, Raised
from readback_rules.fhir.bodies import Resource
from readback_rules.findings import whereabouts
from readback_rules.verdicts.case import of_no_write

MAX_WAITING = 200
_ANONYMOUS = Credential.of_caller(CIMultiDict())

log = logging.getLogger("readback.checks")


class Locator(ABC):
    """Queues the look-ups. A sidecar reads the server itself, and a hub asks a sidecar to."""

    def __init__(self, ledger: Ledger, reader: Reader) -> None:
        self._ledger, self._reader = ledger, reader
        self._waiting = asyncio.Queue[str](MAX_WAITING)
        self._queued: set[str] = set()

    def consider(self, entry: Entry) -> None:
        event = entry.event
        if isinstance(event, Raised) and event.severity == "critical" and not (event.extends or event.suppressed_by):
            self.enqueue(event.subject)

    def enqueue(self, subject: str) -> None:
        if subject in self._queued:
            return
        if self._waiting.full():
            overload.count("whereabouts")
        else:
            self._queued.add(subject)
            self._waiting.put_nowait(subject)

    async def work(self) -> None:
        while subject := await self._waiting.get():
            try:
                await self.locate(subject)
            except Exception:
                log.exception("a patient could not be looked up", extra={"subject": subject})
            self._queued.remove(subject)

    async def locate(self, subject: str) -> None:
        """Look up the patients of a finding, a write or an order. One that landed in the wrong chart has two."""
        mark = await self._ledger.erasures.wait()
        write = await asyncio.to_thread(overviews.most_urgent, self._reader, subject)
        patients = (await asyncio.to_thread(overviews.patients, self._reader, subject))[:2]
        if patients and self._ledger.erasures.none_since(mark):
            await self.read(subject, patients, write or subject)

    @abstractmethod
    async def read(self, subject: str, patients: Sequence[str], write: str) -> None: ...


class RecordLocator(Locator):
    def __init__(
        self, by_server: Mapping[str, tuple[ChartLooks, Reads]], ledger: Ledger, reader: Reader, traffic: RecentTraffic
    ) -> None:
        super().__init__(ledger, reader)
        self._by_server, self._traffic = by_server, traffic

    async def read(self, subject: str, patients: Sequence[str], write: str) -> None:
        mark = self._ledger.erasures.mark()
        sent = await asyncio.to_thread(run_history.writes, self._reader, [write])
        followed = await asyncio.to_thread(orders.load, self._reader, [write])
        versions = [one.seen or one.meant for one in followed]  # Whoever signs an order may become its prescriber.
        versions += [one.stored or one.resource or one.before or {} for one in sent]
        order: Resource = next(filter(None, versions), {})
        for server, patient in map(servers.split, patients):
            if server not in self._by_server:
                continue
            charts, reads = self._by_server[server]
            own = charts.credentials([one for one in followed if one.make_local() == server])
            credential = self._traffic.for_patient(servers.on(server, patient)) or (own or [_ANONYMOUS])[-1]
            case = of_no_write(charts.base, time.time())
            is_its_order = all(one.server == server for one in sent)
            found, _ = await reads.follow(
                case, whereabouts.read(case, patient, order if is_its_order else {}), credential
            )
            await self._ledger.erasures.wait()
            if self._ledger.erasures.none_since(mark):
                self._ledger.append(servers.stamped(server, Located(subject=subject, detail=found)))
