"""Erasure, retention and key rotation, on a ledger that is in use.

Each works in short steps, between which the proxy's own events are committed.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from readback_proxy.base.errors import Conflict, Problem
from readback_proxy.ledger.hub import sidecars
from readback_proxy.ledger.maintenance import erasure
from readback_proxy.ledger.maintenance.verify import format_head
from readback_proxy.ledger.queries import overviews
from readback_proxy.ledger.storage import damage
from readback_proxy.ledger.storage.chain import new_id
from readback_proxy.ledger.storage.encryption import Keys
from readback_proxy.ledger.storage.projections import DAY
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.store import Store
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules import events, servers
from readback_rules.events import UNSETTLED, Asked, Cut, Erased, Head, ReasonDetail, Rekeyed, Reviewed, exchange_of
from readback_rules.fhir.patient_matching import PatientQuery
from readback_rules.fhir.patient_refs import PatientRef

STEP = 500  # events
RETENTION_INTERVAL = 3600
HEAD_INTERVAL = 60
READER_TIMEOUT = 30
MAX_LISTED = 100

_PARKED = "events of a sidecar wait behind a gap, out of reach; see `readback fleet status`, and try again"

log = logging.getLogger("readback.ledger")


class Maintenance:
    def __init__(
        self,
        ledger: Ledger,
        reader: Reader,
        cursor: Callable[[], int] | None = None,
        *,
        is_shipped: Callable[[], bool] | None = None,
        identify: Callable[[PatientQuery], Awaitable[list[PatientRef] | None]] | None = None,
        on_erased: Callable[[str, set[str]], None] = lambda patient, subjects: None,
        drop_mentions: Callable[[Callable[[bytes], bool]], None] | None = None,
    ) -> None:
        """`cursor` returns the position of the slowest reader of the ledger, which retention must not pass.

        `is_shipped`, which only a fleet's sidecar has, tells whether a hub has stored its events. `identify` asks the
        FHIR server for a patient's identifiers, and `on_erased` drops what memory holds of an erased patient.
        `drop_mentions` is given a test for content that names them, and drops any that is not yet in the ledger.
        """
        self._ledger, self._reader, self._cursor = ledger, reader, cursor or (lambda: ledger.committed)
        self._is_shipped, self._identify, self._on_erased = is_shipped, identify, on_erased
        self._drop_mentions = drop_mentions
        self._lock = asyncio.Lock()
        self._logged_head = ""

    @property
    def has_hub(self) -> bool:
        """Whether this is a fleet's sidecar. Its hub owns the findings' states, so those here mean nothing."""
        return self._is_shipped is not None

    async def commit(self, *batch: events.Event) -> None:
        if not self._ledger.healthy:
            raise Problem("the ledger cannot be written, so nothing was done; check the disk")
        for event in batch:
            self._ledger.append(event)
        while not await self._ledger.durable():
            if not self._ledger.is_slow:
                raise Problem("the ledger cannot be written; what was asked is held until it can")
            await asyncio.sleep(0.1)

    async def erase(self, wanted: PatientQuery, why: ReasonDetail, dry_run: bool) -> dict[str, Any]:
        if self._identify:
            wanted = wanted._replace(on_server=await self._identify(wanted))
        async with self._lock:
            with self._ledger.erasures.running():
                await self._ledger.durable()
                found = await asyncio.to_thread(erasure.traces, self._reader, wanted)
                if found.mentions.may_name_the_patient(f"{why.by} {why.reason}".encode(errors="replace")):
                    raise ValueError("`reason` names the patient, and would outlive the erasure; cite a ticket instead")
                await self._ledger.durable()
                findings, to_resolve, obstacle = await asyncio.to_thread(self._findings_to_erase, found)
                if obstacle and not dry_run:
                    raise Conflict(obstacle)
                subjects = sorted(found.subjects | findings)
                asked = await asyncio.to_thread(self._erasure_requests, subjects)
                if not dry_run:  # use one commit, since a second try could not find the rest of a half-done erasure
                    parts = (tuple(subjects[start : start + STEP]) for start in range(0, len(subjects), STEP))
                    erased = [Erased(subject=new_id(), subjects=part, detail=why) for part in parts]
                    if found.reviews:
                        erased.append(Erased(subject=new_id(), subjects=(), reviews=tuple(found.reviews), detail=why))
                    await self.commit(*(Reviewed(subject=one, state="resolved") for one in to_resolve), *erased, *asked)
                    self._ledger.unredacted.erase(found.subjects)
                    self._on_erased(servers.on(wanted.server, found.patient or ""), found.subjects)
                    if self._drop_mentions:
                        self._drop_mentions(found.mentions.may_name_the_patient)
            if not dry_run:
                await self._empty_log()
        counts = {"writes": len(found.writes), "findings": len(findings)}
        return {
            "erased": not dry_run,
            **counts,
            "other": len(subjects) - sum(counts.values()),
            "of_others": found.of_others,
            "unattributed": len(found.unattributed),
            "unattributed_writes": found.unattributed[:MAX_LISTED],
            "sidecars": len({one.sidecar for one in asked}),
            "obstacle": obstacle or None,
            "set_aside": await self._set_aside_folders(),
        }

    async def erase_for_hub(self, subjects: tuple[str, ...]) -> None:
        """Erase a sidecar's copy of what its hub has erased."""
        async with self._lock:
            with self._ledger.erasures.running():
                await self.commit(Erased(subject=new_id(), subjects=subjects, was_asked=True))
                self._ledger.unredacted.erase(set(subjects))
                self._on_erased("", set(subjects))
            await self._empty_log()
        await self._set_aside_folders()

    async def _set_aside_folders(self) -> list[str]:
        home = self._reader.home
        if kept := await asyncio.to_thread(damage.kept_in, home) if isinstance(home, Path) else []:
            log.warning("erasure does not reach the ledgers that were set aside", extra={"count": len(kept)})
        return kept

    async def prune(self, before: float) -> dict[str, Any]:
        """Remove the events from before a time, up to the first that is still needed."""
        async with self._lock:
            await self._ledger.durable()
            start, due, needed = await asyncio.to_thread(self._cuttable, before, self._ledger.committed)
            position, last = start, min(due, needed, self._cursor())
            while position < last:
                position = min(position + STEP, last)
                heads = await asyncio.to_thread(self._heads_after_cut, position)
                await self.commit(Cut(subject=self._ledger.origin, position=position, heads=heads))
            if position > start:
                await self._empty_log()
        return {"cut": position - start, "held_back": max(due - position, 0)}

    async def rekey(self, keys: Keys) -> dict[str, Any]:
        if keys.current is None:
            raise ValueError("encryption_key_file: not set; give a file whose first line is the new key")
        if await asyncio.to_thread(sidecars.gaps, self._reader):
            raise Conflict(_PARKED)
        async with self._lock:
            await self._ledger.between_commits(partial(Store.use_keys, keys=keys))
            await self._ledger.durable()
            done = 0
            for after in range(await asyncio.to_thread(self._reader.first_position) - 1, self._ledger.committed, STEP):
                done += await self._ledger.between_commits(partial(Store.reencrypt, after=after, end=after + STEP))
            await self._ledger.between_commits(Store.drop_plain_text)
            await self._ledger.between_commits(partial(Store.use_keys, keys=keys, alone=True))
            await self.commit(Rekeyed(subject=self._ledger.origin, key_id=keys.current, blobs=done))
            await self._empty_log()
        return {"key_id": keys.current, "blobs": done}

    async def retain(self, days: float) -> None:
        """Prune for ever, a day's events at most each time, so that a clock set ahead cannot empty the ledger."""
        while True:
            try:
                oldest = await asyncio.to_thread(self._reader.time_at, 0)
                result = await self.prune(min(time.time() - days * DAY, oldest + DAY))
                if result["held_back"]:
                    log.warning(
                        "retention waits for a check, an order, an exporter or a critical finding", extra=result
                    )
            except Exception:
                log.exception("retention failed")
            await asyncio.sleep(RETENTION_INTERVAL)

    async def log_heads(self) -> None:
        while True:
            await asyncio.sleep(HEAD_INTERVAL)
            await self.log_head()

    async def log_head(self) -> None:
        """Log the head. Logs are kept elsewhere, so it can later prove that the ledger was cut short."""
        try:
            head = format_head(*await asyncio.to_thread(self._reader.head))
        except Problem:
            return
        if head != self._logged_head:
            self._logged_head = head
            log.info("ledger head", extra={"head": head})

    def _findings_to_erase(self, found: erasure.Traces) -> tuple[set[str], list[str], str]:
        """Return the findings to erase, those of them to resolve first, and why erasure must wait, if so."""
        reader = self._reader
        obstacle = sidecars.obstacle_to_erasure(reader, found.subjects, time.time())
        if any(exchange_of(write) in found.subjects for write in reader.open_writes()):
            obstacle = "a write for this patient is still being checked; try again after the settle time"
        if not set(map(exchange_of, found.subjects)).isdisjoint(reader.open_runs()):
            obstacle = "a run for this patient has not ended; try again after run_idle"
        of_writes = {finding for write in found.writes for finding in reader.findings_of(write)}
        of_runs = reader.findings_in({exchange_of(subject) for subject in found.subjects})
        of_writes |= {row[1] for row in of_runs if ".".join(row[0].split(".")[:2]) in found.subjects}
        states = reader.states(of_writes | found.subjects)
        if self._is_shipped:
            return set(states), [], obstacle if self._is_shipped() else "no hub has stored the latest events; try again"
        if critical := sorted(states.keys() & {finding for finding, _ in reader.unsettled_critical()}):
            obstacle = f"it would take a critical finding that is not resolved; first resolve {', '.join(critical[:5])}"
        return set(states), [finding for finding in of_writes if states[finding][0] in UNSETTLED], obstacle

    def _erasure_requests(self, subjects: list[str]) -> list[Asked]:
        """Return the requests by which a hub has each sidecar erase its own copy."""
        return [
            Asked(subject=new_id(), sidecar=origin, question="erase", subjects=tuple(its[start : start + STEP]))
            for origin, its in sidecars.origins_of(self._reader, subjects).items()
            for start in range(0, len(its), STEP)
        ]

    def _cuttable(self, before: float, end: int) -> tuple[int, int, int]:
        """Return the positions just before the first event, the first too young, and the first needed."""
        reader, start = self._reader, self._reader.first_position() - 1
        critical = [] if self.has_hub else reader.unsettled_critical()
        writes = (*reader.open_writes(), *reader.open_runs(), *(write for _, write in critical))
        writes += tuple(overviews.oldest_followed_order(reader, time.time()))
        subjects = {*writes, *map(exchange_of, writes)}
        needed = min((entry.position - 1 for entry in reader.about(subjects, ())), default=end)
        in_force = (entry.position - 1 for entry in overviews.suppressions(reader, time.time()))
        needed = min([needed, *in_force])
        return start, reader.all_older_until(before, start, end), needed

    def _heads_after_cut(self, position: int) -> dict[str, Head]:
        """Return the head from which each chain goes on, once the events up to a position are removed."""
        cuts = (entry.event for entry in self._reader.latest(Cut.TYPE, 1, only_own=True))
        heads = next((cut.heads for cut in cuts if isinstance(cut, Cut)), {}) | self._reader.heads_at(position)
        for origin, after, head in sidecars.skips(self._reader, position):
            if heads.get(origin, Head(0, "")).sequence == after:
                heads[origin] = head
        for origin in sidecars.wholly_cut(self._reader, heads):
            del heads[origin]  # otherwise each cut would list every sidecar that ever ran
        return heads

    async def _empty_log(self) -> None:
        deadline = time.monotonic() + READER_TIMEOUT
        while not await self._ledger.between_commits(Store.empty_log):
            if time.monotonic() > deadline:
                fix = "run this again once it has ended"
                raise Conflict(f"old copies remain in SQLite's log, which a backup or verify is reading; {fix}")
            await asyncio.sleep(0.2)
