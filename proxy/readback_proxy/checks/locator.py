"""Reads who and where a patient is: at once for a critical finding, while a credential is at hand, and for any other
finding or write when someone opens its page.

Overload policy: it reads for one at a time. Past `CAPACITY` waiting ones, one goes without until its page is opened.
"""

import asyncio
import logging
import time

from multidict import CIMultiDict

from readback_proxy.checks.reads import Reads
from readback_proxy.credentials.caller import Credential
from readback_proxy.ledger import overviews, stories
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
        self._wanted: set[str] = set()

    def consider(self, entry: Entry) -> None:
        event = entry.event
        if isinstance(event, Raised) and event.severity == "critical" and not (event.extends or event.suppressed_by):
            self.want(event.subject)

    def want(self, subject: str) -> None:
        if subject not in self._wanted and not self._waiting.full():
            self._wanted.add(subject)
            self._waiting.put_nowait(subject)

    async def work(self) -> None:
        while subject := await self._waiting.get():
            try:
                await self.locate(subject)
            except Exception:
                log.exception("a patient could not be looked up", extra={"subject": subject})
            self._wanted.remove(subject)

    async def locate(self, subject: str) -> None:
        """Of a finding or a write."""
        await self._ledger.no_erasure.wait()
        erasures, (patients, order) = self._ledger.erasures, await asyncio.to_thread(self._about, subject)
        for patient in patients:
            credential = self._sightings.for_patient(patient) or Credential.of_caller(CIMultiDict())
            steps = whereabouts.read(of_no_write(self._base, time.time()), patient, order)
            found, _ = await self._reads.follow(steps, credential, time.time())
            await self._ledger.no_erasure.wait()
            if erasures == self._ledger.erasures:
                self._ledger.append(Located(subject=subject, detail=found))

    def _about(self, subject: str) -> tuple[list[str], Resource]:
        write = overviews.foremost_write(self._reader, subject) or subject
        sent = stories.writes(self._reader, [write])
        order = next(filter(None, (one.stored or one.resource or one.before for one in sent)), {})
        return overviews.patients(self._reader, subject)[:2], order
