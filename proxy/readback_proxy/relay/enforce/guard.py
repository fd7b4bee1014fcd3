"""Keeps a retry from duplicating an order. `verdicts/retries.py` has the rules, and explains the words.

The recorder calls the guard at each step of a request, from `screen` to `end`, and the guard keeps the request's
attempts up to date, so that a later retry can be recognised.
"""

import asyncio
import logging
import time
from collections.abc import Callable

from multidict import CIMultiDict

from readback_proxy.base.background import BackgroundTasks
from readback_proxy.checks.checker import Checker
from readback_proxy.checks.exchange import Check, Exchange
from readback_proxy.checks.rechecker import Rechecker
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.credentials.credential import Credential
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.relay.enforce.attempts import Attempts, GuardedRequest
from readback_proxy.relay.enforce.originals import Originals
from readback_proxy.relay.enforce.screening import Screener, Screening
from readback_proxy.relay.enforce.unacknowledged import Unacknowledged
from readback_proxy.relay.enforce.unchecked_retries import UncheckedRetries
from readback_rules.events import Released
from readback_rules.fhir import urls
from readback_rules.verdicts import lag, rechecks, retries
from readback_rules.verdicts.duplicates import STORED
from readback_rules.verdicts.retries import Attempt, Decision, State

POLL = 1.0

log = logging.getLogger("readback.relay")


class Guard:
    def __init__(
        self,
        config: RuntimeConfig,
        ledger: Ledger,
        checker: Checker,
        rechecker: Rechecker,
        attempts: Attempts,
        originals: Originals,
    ) -> None:
        self.attempts = attempts
        self._config, self._ledger, self._checker, self._originals = config, ledger, checker, originals
        self._tasks = BackgroundTasks(log, "a retry could not be followed up")
        self._screener = Screener(config, attempts, originals)
        self._unacknowledged = Unacknowledged(ledger, rechecker, attempts, self._tasks)
        self._unchecked_retries = UncheckedRetries(config, checker, attempts, originals)

    @property
    def pending(self) -> int:
        return self._tasks.pending

    async def screen(self, guarded: GuardedRequest, is_caller_there: Callable[[], bool]) -> Screening:
        """Decide which of a request's writes are withheld. Call `end` afterwards, whatever happens."""
        screening, began = Screening(guarded), time.monotonic()
        if guarded.keys:
            await self._checker.has_resumed.wait()
            await self._screener.fill_in(screening, is_caller_there)
            screening.waited = time.monotonic() - began
        return screening

    def sending(self, screening: Screening, exchange: Exchange) -> None:
        for index, attempt in screening.guarded.attempts.items():
            check = exchange.checks[index]
            attempt.repeats, attempt.settle = check.repeats, exchange.settle
            attempt.sent_at = None if check.repeats else check.case.sent_at
        self.attempts.save_all(screening.guarded)

    async def answered(self, screening: Screening, checks: list[Check]) -> None:
        guarded = screening.guarded
        for index, attempt in guarded.attempts.items():
            self._note_answer(attempt, checks[index], screening.waited)
        self.attempts.save_all(guarded)
        abandoned = [index for index, attempt in guarded.attempts.items() if attempt.state == "unacknowledged"]
        for index in abandoned:
            self._unacknowledged.add(guarded.keys[index], guarded.attempts[index], checks[index])
        if abandoned:  # A retry may have been answered while the server still had this request.
            await self._unacknowledged.notice_retries({guarded.keys[index] for index in abandoned})

    def may_deny(self, screening: Screening, checks: list[Check], index: int) -> bool:
        config, lookup = self._config, lag.lookup_of(checks[index].case)
        return lag.may_deny(config.profile, lookup, config.chosen_settle, index in screening.after_a_424)

    async def before_handing_over(self, screening: Screening, exchange: Exchange) -> None:
        """Keep an error from being turned into a success by an order that another sidecar's write has made."""
        assert exchange.hold is not None
        guarded, judgements = screening.guarded, exchange.hold.judgements
        for index, attempt in guarded.attempts.items():
            found = judgements.get(attempt.write)
            if found and found.stored and rechecks.was_found_by_search(exchange.checks[index].case, found):
                decision = await self._originals.claim(guarded, index, attempt, str(found.stored["id"]), attempt.write)
                if decision is not Decision.WITHHOLD:
                    del judgements[attempt.write]
        self._ledger.append(Released(subject=exchange.id))
        await self._ledger.durable()  # After a crash, an exchange without this event is known to have had no success.
        screening.stop_watching()  # A caller that closes its connection from now on may have had its answer.

    def end(self, screening: Screening, checks: list[Check], successes: list[bool]) -> None:
        """`successes` says for each write whether the caller was handed a success. It is empty if it got nothing."""
        guarded = screening.guarded
        screening.stop_watching()
        for index, attempt in guarded.attempts.items():
            if not successes and attempt.gave_up_after is None:
                attempt.gave_up_after = time.time() - attempt.began
            self._end(guarded.keys[index], attempt, checks[index], retries.state_after(successes, index))
        if screening.withheld:
            keys = {guarded.keys[index] for index in screening.withheld}
            self._tasks.start(self._unacknowledged.notice_retries(keys))
        for index, last in screening.unchecked.items():
            self._tasks.start(self._unchecked_retries.report(guarded, index, last, checks[index]))
        if screening.missed_other_sidecars:
            for index in guarded.keys.keys() - screening.unchecked.keys():
                self._tasks.start(self._unchecked_retries.search_the_chart(checks[index]))

    def remember(self, exchange: Exchange) -> None:
        """Rebuild the attempts of an exchange that an earlier process held."""
        began, handed = exchange.checks[0].case.sent_at, exchange.handed
        guarded = GuardedRequest.of(exchange.requested, exchange.intent, Credential.of_caller(CIMultiDict()), began)
        successes = [check.id not in handed.failed for check in exchange.checks] if handed and handed.status else []
        for index, attempt in guarded.attempts.items():
            check = exchange.checks[index]
            attempt.follows, attempt.repeats = check.follows, check.repeats
            attempt.sent_at = None if check.repeats else attempt.began
            attempt.gave_up_after = check.case.lasted + handed.seconds if handed and not successes else None
            self._note_answer(attempt, check)
            if urls.is_redacted(check.case.answer.job or ""):  # A job whose address was redacted cannot be handed over.
                attempt.is_owed = False
            state = "unknown" if exchange.was_released and not handed else retries.state_after(successes, index)
            self._end(guarded.keys[index], attempt, check, state)

    async def work(self) -> None:
        while True:
            await asyncio.sleep(POLL)
            await self._unacknowledged.poll()

    async def stop(self) -> None:
        await self._tasks.cancel()

    def _note_answer(self, attempt: Attempt, check: Check, waited: float = 0) -> None:
        attempt.note_answer(check.case, check.exchange.answered, self._checker.settle_of(check), waited)

    def _end(self, key: str, attempt: Attempt, check: Check, state: State) -> None:
        attempt.state = state
        if check.exchange.finished or check.exchange.intent.recognised:  # Its answer has changed during the hold.
            self._note_answer(attempt, check)
        if check.was_denied:
            attempt.note_424()
        self.attempts.save(key, attempt)
        if state == "unacknowledged":
            self._unacknowledged.add(key, attempt, check)
        if attempt.may_be_stored and (state != "acknowledged" or attempt.resource_id is None):
            self._tasks.start(self._note_verdict(key, attempt, check), is_pending=False)

    async def _note_verdict(self, key: str, attempt: Attempt, check: Check) -> None:
        await check.is_concluded.wait()
        self._unacknowledged.check_ended(key, attempt)
        if check.exchange.intent.recognised and not attempt.was_denied:  # Its entry may have been another write's.
            self._note_answer(attempt, check)
        if judgement := check.judgement:
            attempt.verdict = judgement.verdict
            attempt.found = str(judgement.stored["id"]) if judgement.verdict in STORED and judgement.stored else None
            self.attempts.save(key, attempt)
