"""Learns the server's profile from the checks, and keeps it in the ledger."""

import asyncio
import hashlib
import logging
import math
import time
from collections import deque

from multidict import CIMultiDict

from readback_proxy.base.errors import Problem
from readback_proxy.checks.exchange import Check
from readback_proxy.checks.known_server import KnownServer
from readback_proxy.checks.reads import Reads
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.credentials.credential import Credential
from readback_proxy.ledger.storage.reader import Reader
from readback_proxy.ledger.storage.writer import Ledger
from readback_rules.events import Profile, Profiled, ProfileDetail
from readback_rules.fhir.addresses import Base, canonical
from readback_rules.verdicts import batched_reads, capabilities, lag, profiling
from readback_rules.verdicts.case import Judgement, of_no_write

VERSION_READ_AFTER = 60.0  # seconds from the first write's check, so that a short job never asks for it
_RECORDED_EVERY = 12 * 3600  # Retention keeps at least a day.

log = logging.getLogger("readback.checks")


class ProfileLearner(KnownServer):
    """Keeps `config.profile` up to date. `verdicts/lag.py` and `verdicts/profiling.py` have the rules."""

    def __init__(self, config: RuntimeConfig, ledger: Ledger, reader: Reader) -> None:
        super().__init__(config.settings.orders_land_as_drafts)
        self.wrong_424_at = 0.0  # when an order last turned up after a 424, here or elsewhere in the fleet
        self._config, self._ledger = config, ledger
        self._has_checked = asyncio.Event()
        self._missing: dict[str, float] = {}  # when each accepted write that has not appeared yet was answered
        self._uncounted = deque[tuple[float, lag.Lookup]](maxlen=2 * lag.ENOUGH_WRITES)  # See `forget`.
        self._detail = ProfileDetail(upstream=canonical(config.settings.upstream))
        self._subject = f"{Profiled.SUBJECTS}-{hashlib.sha256(self._detail.upstream.encode()).hexdigest()[:12]}"
        self._has_a_name_to_keep = bool(config.settings.server) or len(config.settings.each("upstream")) > 1
        for entry in (recorded := reader.about([self._subject]))[-1:]:
            if isinstance(event := entry.event, Profiled):
                if event.detail and (known_as := event.detail.server) != config.settings.server:
                    was = f"as {known_as}" if known_as else "with no name"
                    fix = f"give it as {known_as}{'=' * bool(known_as)}{self._detail.upstream}, or use a new data_dir"
                    raise Problem(f"upstream: the ledger holds this server's patients {was}; {fix}")
                self.profile = config.profile = event.profile
                self.wrong_424_at = event.wrong_424_at
        self._is_recorded = bool(recorded)

    def missed(self, check: Check) -> None:
        """Note that a follow-up read did not find a write, and that there will be another read."""
        if lag.is_measurable(check.case):
            self._missing.setdefault(check.id, check.exchange.ended or 0)

    def ended(self, check: Check, judgement: Judgement, seconds: float) -> None:
        """Learn from a check whose last round of reads began `seconds` after the server's answer."""
        case, exchange = check.case, check.exchange
        self._has_checked.set()
        self._update(profiling.after_rewrites(self.profile, judgement.rewrites, time.time()))
        if lag.has_appeared(case, judgement):
            lookup, was_missed = lag.lookup_of(case), check.id in self._missing
            if was_missed:
                self._update(lag.after_a_write(self.profile, lookup, seconds, False, time.time()))
            if lag.counts_as_a_sample(seconds, was_missed, case.write is exchange.intent.writes[0]):
                self._uncounted.append((exchange.ended or 0, lookup))
        self.forget(check)

    def forget(self, check: Check) -> None:
        """Stop waiting for a write, and count the quicker writes that came after it.

        Quick writes end first. If they were counted ahead of an earlier, slow one, the lag would be bounded too soon.
        """
        self._missing.pop(check.id, None)
        oldest_missing = next(iter(self._missing.values()), math.inf)
        for answered_at, lookup in [sample for sample in self._uncounted if sample[0] <= oldest_missing]:
            self._uncounted.remove((answered_at, lookup))
            self._update(lag.after_a_write(self.profile, lookup, 0, True, time.time()))

    def searched(self, resource_type: str, has_agreed: bool) -> None:
        """Note whether a search by a list of ids showed what single reads showed."""
        self._update(batched_reads.after_a_search(self.profile, resource_type, has_agreed))

    def turned_up(self, check: Check) -> None:
        """Distrust the measured lag, because a write that was called lost is in the record after all."""
        seconds = time.monotonic() - (check.exchange.ended or 0)
        self._distrust(lag.lookup_of(check.case), seconds, time.time() if check.was_denied else None, check.was_denied)

    def turned_up_elsewhere(self, at: float, seconds: float) -> None:
        """Distrust the measured lag, because a write turned up after another sidecar's 424."""
        if at > self.wrong_424_at:
            self._distrust("read", seconds, at, is_own_424=False)

    def _distrust(self, lookup: lag.Lookup, seconds: float, wrong_424_at: float | None, is_own_424: bool) -> None:
        if wrong_424_at:
            self.wrong_424_at = wrong_424_at
            log.error("an order turned up after a 424, so there are no more until the server's lag is learnt anew")
        profile = lag.after_a_false_loss(self.profile, lookup, seconds, self._config.chosen_settle, time.time())
        self._update(profile, is_own_424)

    def _update(self, profile: Profile, is_after_a_424: bool = False) -> None:
        if profile != self.profile or is_after_a_424:
            self.profile = self._config.profile = profile
            self.record(is_after_a_424)

    def record(self, is_after_a_424: bool = False) -> None:
        if (profile := self.profile) != Profile() or self._has_a_name_to_keep:
            event = Profiled(
                subject=self._subject, profile=profile, wrong_424_at=self.wrong_424_at, detail=self._detail
            )
            event.is_after_a_424 = is_after_a_424
            self._ledger.append(event)

    async def work(self) -> None:
        """Record the profile at intervals, so that retention never removes its last copy."""
        if not self._is_recorded:  # By this, a later start and an erasure know the server's name.
            self.record()
        while True:
            await asyncio.sleep(_RECORDED_EVERY)
            self.record()

    async def read_version(self, reads: Reads) -> None:
        """Ask the server for its FHIR version at intervals, once there are writes to check."""
        await self._has_checked.wait()
        await asyncio.sleep(VERSION_READ_AFTER)
        while True:
            if self._config.mode != "passthrough":
                case = of_no_write(Base(self._config.settings.upstream), time.time())
                await reads.follow(case, capabilities.read(case), Credential.of_caller(CIMultiDict()))
            await asyncio.sleep(_RECORDED_EVERY)
