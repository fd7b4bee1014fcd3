"""The hub's side of its questions to sidecars.

A hub has no credential, so it asks a sidecar for each read. Both the question and the reply are ledger events.
"""

import asyncio
import time
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from readback_proxy.ledger.hub import sidecars
from readback_proxy.ledger.queries import overviews
from readback_proxy.ledger.storage.chain import new_id
from readback_proxy.ledger.storage.reader import WITH_BLOBS, Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.review.locator import Locator
from readback_proxy.review.rechecks import RecheckResults
from readback_rules import events
from readback_rules.bounded_map import BoundedMap
from readback_rules.events import UNSETTLED, Question, Raised, Replied, exchange_of
from readback_rules.findings import resolving

TIMEOUT = 20.0
_POLL = 0.2
_MAX_REMEMBERED = 2000
_GONE = "its sidecar, which had the credential, is gone or did not answer"


class RpcClient(Locator):
    def __init__(self, ledger: Ledger, reader: Reader) -> None:
        super().__init__(ledger, reader)
        self.looked_by = BoundedMap[str, str](
            _MAX_REMEMBERED
        )  # the sidecar that last read an order's chart for the hub

    async def ask(
        self, sidecar: str, question: Question, patients: Sequence[str], resources: Sequence[str] = (), **facts: Any
    ) -> Replied | None:
        """Ask a sidecar and return its reply, or None if it is gone or takes too long."""
        name = await self._send(sidecar, question, patients, resources, facts)
        deadline = time.monotonic() + TIMEOUT
        is_live = bool(name)
        while name and is_live and time.monotonic() < deadline:
            await asyncio.sleep(_POLL)
            is_live = await self._is_live(sidecar)
            for entry in await asyncio.to_thread(self._reader.about, [name], WITH_BLOBS):
                if isinstance(entry.event, Replied):
                    return entry.event
        return None

    async def tell(self, sidecar: str, question: Question, **facts: Any) -> None:
        await self._send(sidecar, question, (), (), facts)

    async def read(self, subject: str, patients: Sequence[str], write: str) -> None:
        """Ask for a patient to be located by a sidecar that saw the write, or else the run or the chart."""
        raised = await self._raised(subject)
        origins = await self._origins([write]) | await self._origins(one.write for one in raised)
        for origin in (*origins, self.looked_by.get(write, "")):
            if await self._send(origin, "locate", patients, (), {"about": subject, "subjects": (write,)}):
                return

    async def recheck(self, subject: str, writes: Collection[str], run: str | None) -> RecheckResults:
        patients = await asyncio.to_thread(overviews.patients, self._reader, subject)
        sent = await asyncio.to_thread(sidecars.origins_of, self._reader, [*writes, *filter(None, [run])])
        asks = [
            self.ask(origin, "recheck", patients, subjects=tuple(set(its) - {run}), run=run if run in its else "")
            for origin, its in sent.items()
        ]
        *replies, _ = await asyncio.gather(*asks, self.settle(subject))
        if run:  # wait for the leader to evaluate the run again
            end, deadline = await asyncio.to_thread(self._reader.last_position), time.monotonic() + TIMEOUT
            while await asyncio.to_thread(sidecars.slowest, self._reader, [sidecars.LEADER]) < end:
                if time.monotonic() > deadline:
                    break
                await asyncio.sleep(_POLL)
        looked: RecheckResults = dict.fromkeys(writes, (_GONE, None))
        for reply in replies:
            looked |= reply.detail.looked if isinstance(reply, Replied) and reply.detail else {}
        return looked

    async def settle(self, finding: str) -> None:
        """Resolve a duplicate, if the record now holds the order once."""
        raised = await self._raised(finding)
        if not raised or (last := raised[-1]).kind != "duplicate_order" or not last.detail:
            return
        if (await asyncio.to_thread(self._reader.states, [finding]))[finding][0] not in UNSETTLED:
            return
        for origin in await self._origins([last.write]):
            reply = await self.ask(origin, "settle", last.detail.patients, last.detail.resources, about=last.write)
            if reply and reply.is_sure:
                await self.resolve(finding, [one.write for one in raised])

    async def resolve(self, finding: str, writes: Collection[str]) -> None:
        await self._ledger.durable()
        why = events.ReasonDetail(reason=resolving.ONE_LEFT)
        for write, standing in await asyncio.to_thread(self._reader.uncleared, writes):
            if standing == finding:
                self._ledger.append(events.Cleared(subject=finding, write=write, state="resolved", detail=why))

    async def _is_live(self, sidecar: str) -> bool:
        known = (await asyncio.to_thread(sidecars.named, self._reader, [sidecar])).get(sidecar)
        return known is not None and known.state == "live"

    async def _origins(self, writes: Iterable[str]) -> dict[str, list[str]]:
        return await asyncio.to_thread(sidecars.origins_of, self._reader, [exchange_of(write) for write in writes])

    async def _raised(self, finding: str) -> list[Raised]:
        entries = await asyncio.to_thread(self._reader.about, [finding])
        return [entry.event for entry in entries if isinstance(entry.event, Raised)]

    async def _send(
        self, sidecar: str, question: Question, patients: Sequence[str], resources: Sequence[str], facts: dict[str, Any]
    ) -> str | None:
        """Record a question and return its id, or None if the sidecar is not live."""
        mark = self._ledger.erasures.mark()
        if not await self._is_live(sidecar) or (facts.get("body") and not self._ledger.erasures.none_since(mark)):
            return None
        detail = events.QuestionDetail(patients=tuple(patients), resources=tuple(resources))
        asked = events.Asked(subject=new_id(), sidecar=sidecar, question=question, detail=detail, **facts)
        self._ledger.append(asked)
        return asked.subject
