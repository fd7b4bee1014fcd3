"""Reads who and where the patient of a critical finding is, while a credential is at hand.

Overload policy: it reads for one finding at a time. Past `CAPACITY` waiting ones, a finding goes without, until someone
rechecks it.
"""

import asyncio
import contextlib
import logging
import time

from multidict import CIMultiDict

from readback_proxy.checks.reads import Reads
from readback_proxy.credentials.caller import Credential
from readback_proxy.ledger import stories, views
from readback_proxy.ledger.reader import Reader
from readback_proxy.ledger.writer import Ledger
from readback_proxy.runs.sightings import Sightings
from readback_rules.events import Entry, Located, Raised
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.bodies import Resource
from readback_rules.findings import whereabouts
from readback_rules.verdicts.case import of_no_write

CAPACITY = 200

log = logging.getLogger("readback.checks")


class Locator:
    def __init__(self, base: Base, reads: Reads, ledger: Ledger, reader: Reader, sightings: Sightings) -> None:
        self._base, self._reads, self._ledger, self._reader, self._sightings = base, reads, ledger, reader, sightings
        self._waiting = asyncio.Queue[str](CAPACITY)

    def consider(self, entry: Entry) -> None:
        event = entry.event
        if isinstance(event, Raised) and event.severity == "critical" and not (event.extends or event.suppressed_by):
            with contextlib.suppress(asyncio.QueueFull):
                self._waiting.put_nowait(event.subject)

    async def work(self) -> None:
        while finding := await self._waiting.get():
            try:
                await self.locate(finding)
            except Exception:
                log.exception("a finding's patient could not be looked up", extra={"finding": finding})

    async def locate(self, finding: str) -> None:
        await self._ledger.no_erasure.wait()
        erasures, (patient, order) = self._ledger.erasures, await asyncio.to_thread(self._about, finding)
        if patient is None:
            return
        credential = self._sightings.for_patient(patient) or Credential.of_caller(CIMultiDict())
        steps = whereabouts.read(of_no_write(self._base, time.time()), patient, order)
        found, _ = await self._reads.follow(steps, credential, time.time())
        await self._ledger.no_erasure.wait()
        if erasures == self._ledger.erasures:
            self._ledger.append(Located(subject=finding, detail=found))

    def _about(self, finding: str) -> tuple[str | None, Resource]:
        item = next(iter(views.findings(self._reader, [finding])), None)
        sent = stories.writes(self._reader, item["writes"][:1]) if item else []
        orders = (one.stored or one.resource or one.before for one in sent)
        return item["patient"] if item else None, next(filter(None, orders), {})
